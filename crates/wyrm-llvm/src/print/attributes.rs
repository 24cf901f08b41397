//! Attributes, calling conventions and function types.

use std::fmt::{self, Display};

use wyrm_ir::{
    Access, CallConv, FnAttrs, FnFlags, MemoryEffects, MemoryKind, Param, ParamFlags, Signature,
};

use super::{Printer, commas, optional, quoted, when};
use crate::vocabulary::attributes::{ACCESSES, ATTRIBUTES, MEMORY_KINDS, Meaning};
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
    pub(super) fn param_attributes(&self, Param { ty, attrs }: &Param) -> impl Display {
        fmt::from_fn(move |f| {
            let mut left = attrs.flags - ParamFlags::SPLIT;
            let mut access = Access::all();
            access.set(Access::READ, !left.contains(ParamFlags::NO_READ));
            access.set(Access::WRITE, !left.contains(ParamFlags::NO_WRITE));
            for attribute in ATTRIBUTES {
                let (name, flag) = match attribute.meaning {
                    _ if left.is_empty() => break,
                    Meaning::Param(flag) | Meaning::Pointee(flag) => (attribute.name, flag),
                    Meaning::NoFree => (attribute.name, ParamFlags::NOFREE),
                    Meaning::Captures => ("captures(none)", ParamFlags::NOCAPTURE),
                    Meaning::Only(allowed) if allowed == access => {
                        (attribute.name, ParamFlags::NO_READ | ParamFlags::NO_WRITE)
                    }
                    _ => continue,
                };
                if left.intersects(flag) {
                    left -= flag;
                    write!(f, " {name}")?;
                    if let Meaning::Pointee(_) = attribute.meaning {
                        write!(f, "({})", self.ty(attrs.pointee))?;
                    }
                }
            }
            optional(" align ", attrs.align.map(|align| align.bytes())).fmt(f)?;
            let sizes = [
                ("alignstack", attrs.stack_align.map_or(0, |align| align.bytes())),
                ("dereferenceable", attrs.dereferenceable),
                ("dereferenceable_or_null", attrs.dereferenceable_or_null),
            ];
            for (name, bytes) in sizes.into_iter().filter(|&(_, bytes)| bytes != 0) {
                write!(f, " {name}({bytes})")?;
            }
            attrs.range.as_ref().map_or(Ok(()), |range| {
                write!(
                    f,
                    " range({} {}, {})",
                    ty.scalar(),
                    range.start.signed(),
                    range.end.signed()
                )
            })
        })
    }

    /// ` #N` for these attributes and `extra`, or nothing if there are none.
    pub(super) fn attribute_group(&self, attrs: &FnAttrs, extra: FnFlags) -> impl Display {
        let text = fmt::from_fn(|f| function_attributes(f, attrs, attrs.flags | extra)).to_string();
        optional(" #", (!text.is_empty()).then(|| self.attribute_groups.borrow_mut().number(text)))
    }
}

fn function_attributes(f: &mut fmt::Formatter, attrs: &FnAttrs, flags: FnFlags) -> fmt::Result {
    if !flags.is_empty() {
        for attribute in ATTRIBUTES {
            let flag = match attribute.meaning {
                Meaning::Function(flag) => flag,
                Meaning::NoFree => FnFlags::NOFREE,
                Meaning::UnwindTable => FnFlags::UWTABLE | FnFlags::UWTABLE_SYNC,
                _ => continue,
            };
            if flags.intersects(flag) {
                let sync = when(flags & flag == FnFlags::UWTABLE_SYNC, "(sync)");
                write!(f, " {}{sync}", attribute.name)?;
            }
        }
    }
    if attrs.memory != MemoryEffects::UNKNOWN {
        write!(f, " memory({})", commas(memory_parts(attrs.memory)))?;
    }
    if let Some((size, count)) = attrs.alloc_size {
        write!(f, " allocsize({size}{})", optional(",", count))?;
    }
    optional(" alignstack=", attrs.stack_align.map(|align| align.bytes())).fmt(f)?;
    attrs.strings.iter().try_for_each(|(key, value)| {
        let value = (!value.is_empty()).then(|| quoted(value.as_bytes()));
        write!(f, " {}{}", quoted(key.as_bytes()), optional("=", value))
    })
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
