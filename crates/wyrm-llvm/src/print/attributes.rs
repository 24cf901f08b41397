//! Attributes, calling conventions and function types.

use std::fmt::{self, Display};

use wyrm_ir::{CallConv, FnAttrs, FnFlags, MemoryEffects, MemoryKind, Param, Signature};

use super::{Printer, commas, optional, quoted, when};
use crate::express::attributes::{of_function, of_param};
use crate::vocabulary::attributes::{ACCESSES, Attribute, MEMORY_KINDS, Meaning, Payload};
use crate::vocabulary::{CONVENTIONS, name_of};

/// With a space before it, unless it is C's.
pub fn convention(convention: CallConv) -> impl Display {
    fmt::from_fn(move |f| match name_of(CONVENTIONS, convention) {
        _ if convention == CallConv::C => Ok(()),
        Some(name) => write!(f, " {name}"),
        None => write!(f, " cc {}", convention.0),
    })
}

/// A parameter list, with `...` if the function is variadic.
pub fn parameters(signature: &Signature, params: impl Iterator<Item: Display>) -> impl Display {
    let rest = match signature.variadic_after {
        None => "",
        Some(0) => "...",
        Some(_) => ", ...",
    };
    let params = commas(params);
    fmt::from_fn(move |f| write!(f, "({params}{rest})"))
}

impl Printer<'_> {
    pub(super) fn function_type(&self, signature: &Signature) -> impl Display {
        fmt::from_fn(move |f| {
            let params = signature.fixed_params().iter().map(|param| self.ty(param.ty));
            write!(f, "{} {}", self.ty(signature.result.ty), parameters(signature, params))
        })
    }

    /// The type and then the attributes.
    pub(super) fn param(&self, param: &Param) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}{}", self.ty(param.ty), self.param_attributes(param)))
    }

    /// Each with a space before it.
    pub(super) fn param_attributes(&self, Param { attrs, .. }: &Param) -> impl Display {
        fmt::from_fn(move |f| of_param(attrs).iter().try_for_each(|it| self.keyword(f, it)))
    }

    /// ` #N` for these attributes and `extra`, or nothing if there are none.
    pub(super) fn attribute_group(&self, attrs: &FnAttrs, extra: FnFlags) -> impl Display {
        let text = fmt::from_fn(|f| {
            of_function(attrs, extra).iter().try_for_each(|keyword| match keyword {
                (Attribute { meaning: Meaning::StackAlign, name, .. }, Payload::Number(bytes)) => {
                    write!(f, " {name}={bytes}")
                }
                _ => self.keyword(f, keyword),
            })?;
            attrs.strings.iter().filter(|_| !self.is_brief).try_for_each(|(key, value)| {
                let value = (!value.is_empty()).then(|| quoted(value.as_bytes()));
                write!(f, " {}{}", quoted(key.as_bytes()), optional("=", value))
            })
        });
        let text = text.to_string();
        if self.is_brief || text.is_empty() {
            return text;
        }
        format!(" #{}", self.attribute_groups.borrow_mut().number(text))
    }

    fn keyword(&self, f: &mut fmt::Formatter, keyword: &(&Attribute, Payload)) -> fmt::Result {
        write!(f, " {}", keyword.0.name)?;
        match (keyword.0.meaning, &keyword.1) {
            (Meaning::Captures, _) => f.write_str("(none)"),
            (Meaning::Align, Payload::Number(bytes)) => write!(f, " {bytes}"),
            (Meaning::UnwindTable, &Payload::Number(kind)) => {
                f.write_str(when(kind == 1, "(sync)"))
            }
            (Meaning::AllocSize, &Payload::Number(factors)) => {
                let count = Some(factors as u32).filter(|&count| count != u32::MAX);
                write!(f, "({}{})", factors >> 32, optional(",", count))
            }
            (_, Payload::Number(number)) => write!(f, "({number})"),
            (_, &Payload::Type(ty)) => write!(f, "({})", self.ty(ty)),
            (_, &Payload::Memory(effects)) => write!(f, "({})", commas(memory_parts(effects))),
            (_, Payload::Range(Some(it))) => {
                write!(f, "(i{} {}, {})", it.start.width(), it.start.signed(), it.end.signed())
            }
            (_, Payload::None | Payload::Range(None)) => Ok(()),
        }
    }
}

fn memory_parts(effects: MemoryEffects) -> Vec<String> {
    let name = |kind| name_of(ACCESSES, effects.on(kind)).unwrap_or_default();
    let default = name(MemoryKind::Other);
    let exceptions = MEMORY_KINDS.iter().filter(|&&(kind, _)| name(kind) != default);
    let mut parts: Vec<_> =
        exceptions.map(|&(kind, key)| format!("{key}: {}", name(kind))).collect();
    if parts.is_empty() || !effects.on(MemoryKind::Other).is_empty() {
        parts.insert(0, default.to_owned());
    }
    parts
}
