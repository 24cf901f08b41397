//! Finds the calls that are meant to be optimized away, and were not.
//!
//! C's `error` and `warning` attributes, which are `"dontcall-error"` and `"dontcall-warn"` in IR,
//! let a header check what only the optimizer can work out.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use wyrm_ir::{Function, GlobalId, Module};

const ATTRIBUTES: [(&str, bool); 2] = [("dontcall-error", true), ("dontcall-warn", false)];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ForbiddenCall {
    pub caller: Box<[u8]>,
    pub callee: Box<[u8]>,
    pub is_error: bool,
    reason: String,
}

impl fmt::Display for ForbiddenCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [caller, callee] = [&self.caller, &self.callee].map(|it| String::from_utf8_lossy(it));
        let (kind, reason) = (if self.is_error { "error" } else { "warning" }, &self.reason);
        write!(f, "in '{caller}', call to '{callee}' declared with '{kind}' attribute: {reason}")
    }
}

#[derive(Default)]
pub struct ForbiddenCalls(Mutex<Vec<ForbiddenCall>>);

impl ForbiddenCalls {
    /// Whether the module has any function that must not be called.
    pub fn are_possible(module: &Module) -> bool {
        module.globals.ids().any(|id| prohibition(module, id).is_some())
    }

    /// Notes those in a function that has been optimized.
    pub fn find(&self, module: &Module, caller: GlobalId, f: &Function) {
        let calls = f.blocks().flat_map(|it| f.insts(it)).filter(|&&it| f.opcode(it).is_call());
        for callee in calls.filter_map(|&call| f.direct_callee(call)) {
            if let Some((reason, is_error)) = prohibition(module, callee) {
                let [caller, callee] =
                    [caller, callee].map(|it| module.globals[it].name[..].into());
                let call = ForbiddenCall { caller, callee, is_error, reason: reason.to_owned() };
                self.0.lock().unwrap_or_else(PoisonError::into_inner).push(call);
            }
        }
    }

    /// Each once, in an order that does not depend on threads.
    pub fn take(&self) -> Vec<ForbiddenCall> {
        let mut calls = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        calls.sort();
        calls.dedup();
        calls
    }
}

fn prohibition(module: &Module, function: GlobalId) -> Option<(&str, bool)> {
    let attrs = &module.signature_of(function)?.attrs;
    ATTRIBUTES.iter().find_map(|&(key, is_error)| Some((attrs.string(key)?, is_error)))
}
