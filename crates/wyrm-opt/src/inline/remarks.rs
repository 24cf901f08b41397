//! The inliner's decisions, in words.

use std::fmt;

use wyrm_ir::{Function, GlobalId, Value};

use crate::remarks::Remarks;

/// Why a call stays a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    NoBody,
    Interposable,
    Variadic,
    Recursive,
    /// A label whose address is taken, `setjmp`, `musttail` and their like.
    TiedToItself,
    NoInline,
    Unoptimized,
    Protected,
    LargeFrame,
    OddCall,
    OtherAttributes,
    CallerTooLarge,
    Bisected,
    TooCostly {
        cost: u32,
        limit: u32,
        is_cold: bool,
    },
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match *self {
            Self::NoBody => "its definition is not in this module",
            Self::Interposable => "another definition may replace it when it is linked or loaded",
            Self::Variadic => "it takes a variable number of arguments",
            Self::Recursive => "it is recursive",
            Self::TiedToItself => {
                "it needs a frame or an address of its own, as for setjmp, musttail or a computed goto"
            }
            Self::NoInline => "it or the call is marked noinline",
            Self::Unoptimized => "the caller is not optimized",
            Self::Protected => "it has a stack protector that the caller lacks",
            Self::LargeFrame => "its stack frame is large or varies in size",
            Self::OddCall => "the call does not match its type, is musttail or has operand bundles",
            Self::OtherAttributes => {
                "its processor features, floating-point mode, builtins or exception handling differ from the caller's"
            }
            Self::CallerTooLarge => "the caller has grown too large",
            Self::Bisected => "it is past the limit of the bisection",
            Self::TooCostly { cost, limit, is_cold } => {
                let site = if is_cold { "a call that rarely runs" } else { "this call" };
                return write!(f, "it costs {cost}, and the limit for {site} is {limit}");
            }
        })
    }
}

impl Remarks<'_> {
    fn quoted(self, global: GlobalId) -> impl fmt::Display {
        format!("'{}'", String::from_utf8_lossy(&self.module.globals[global].name))
    }

    /// A forced call has no `limit`.
    #[cold]
    pub(super) fn inlined(self, f: &Function, call: Value, cost: u32, limit: Option<u32>) {
        let Some(callee) = f.direct_callee(call) else { return };
        let [callee, caller] = [callee, self.global].map(|it| self.quoted(it));
        let reason = limit.map_or("it is marked always_inline".into(), |limit| {
            format!("it costs {cost}, and the limit for this call is {limit}")
        });
        self.done(f, f[call].loc, format_args!("{callee} inlined into {caller}: {reason}"));
    }

    #[cold]
    pub(super) fn not_inlined(self, f: &Function, call: Value, refusal: Refusal) {
        let (loc, caller) = (f[call].loc, self.quoted(self.global));
        match f.direct_callee(call).map(|it| self.quoted(it)) {
            Some(callee) => {
                self.missed(f, loc, format_args!("{callee} not inlined into {caller}: {refusal}"))
            }
            None if f.is_constant(f.callee(call)) => {}
            None => self.missed(
                f,
                loc,
                format_args!("call not inlined into {caller}: it goes through a pointer"),
            ),
        }
    }
}
