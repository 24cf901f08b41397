//! Applies attributes to functions and parameters.

use wyrm_ir::{Access, Align, FnAttrs, FnFlags, MemoryEffects, ParamAttrs, ParamFlags};

use crate::error::{Fault, Result, bail};
use crate::vocabulary::attributes::{Attribute, Meaning, Payload};

fn alignment(bytes: u64) -> Result<Option<Align>> {
    match Align::from_bytes(bytes) {
        None => bail!("an alignment must be a power of two, up to {}", Align::MAX.bytes()),
        align => Ok(align),
    }
}

fn refuse(attribute: &Attribute, place: &str) -> Fault {
    match attribute.meaning {
        Meaning::Unsupported => {
            Fault::unsupported(format_args!("the attribute `{}`", attribute.name))
        }
        _ => Fault::new(format_args!("`{}` does not apply to {place}", attribute.name)),
    }
}

pub fn apply_to_param(attrs: &mut ParamAttrs, attribute: &Attribute, with: Payload) -> Result<()> {
    match (attribute.meaning, with) {
        (Meaning::Param(flag), _) => attrs.flags |= flag,
        (Meaning::NoFree, _) => attrs.flags |= ParamFlags::NOFREE,
        (Meaning::Pointee(flag), Payload::Type(ty)) => {
            attrs.flags |= flag;
            attrs.pointee = ty;
        }
        (Meaning::Only(access), _) => {
            for (kind, flag) in
                [(Access::READ, ParamFlags::NO_READ), (Access::WRITE, ParamFlags::NO_WRITE)]
            {
                if !access.contains(kind) {
                    attrs.flags |= flag;
                }
            }
        }
        (Meaning::Align, Payload::Number(bytes)) => attrs.align = alignment(bytes)?,
        (Meaning::StackAlign, Payload::Number(bytes)) => attrs.stack_align = alignment(bytes)?,
        (Meaning::Dereferenceable, Payload::Number(bytes)) => attrs.dereferenceable = bytes,
        (Meaning::DereferenceableOrNull, Payload::Number(bytes)) => {
            attrs.dereferenceable_or_null = bytes;
        }
        (Meaning::Range, Payload::Range(range)) => attrs.range = range.map(Box::new),
        (Meaning::Captures, Payload::Number(0)) => attrs.flags |= ParamFlags::NOCAPTURE,
        (Meaning::Captures | Meaning::Hint, _) => {}
        _ => return Err(refuse(attribute, "a parameter or a return value")),
    }
    Ok(())
}

pub fn apply_to_function(attrs: &mut FnAttrs, attribute: &Attribute, with: Payload) -> Result<()> {
    match (attribute.meaning, with) {
        (Meaning::Function(flag), _) => attrs.flags |= flag,
        (Meaning::NoFree, _) => attrs.flags |= FnFlags::NOFREE,
        (Meaning::Only(access), _) => {
            attrs.memory = attrs.memory.intersection(MemoryEffects::everywhere(access));
        }
        (Meaning::Within(effects), _) | (Meaning::Memory, Payload::Memory(effects)) => {
            attrs.memory = attrs.memory.intersection(effects);
        }
        (Meaning::StackAlign, Payload::Number(bytes)) => attrs.stack_align = alignment(bytes)?,
        (Meaning::AllocSize, Payload::Number(packed)) => {
            let (size, count) =
                ((packed >> 32) as u32, Some(packed as u32).filter(|&it| it != u32::MAX));
            attrs.alloc_size = size.try_into().ok().zip(count.map(u8::try_from).transpose().ok());
        }
        (Meaning::UnwindTable, Payload::Number(1)) => attrs.flags |= FnFlags::UWTABLE_SYNC,
        (Meaning::UnwindTable, _) => attrs.flags |= FnFlags::UWTABLE,
        (Meaning::Hint, _) => {}
        _ => return Err(refuse(attribute, "a function")),
    }
    Ok(())
}

/// String attributes that ask for code which wyrm does not generate.
const UNSUPPORTED_STRINGS: &[&str] = &[
    "split-stack",
    "patchable-function",
    "patchable-function-entry",
    "patchable-function-prefix",
    "instrument-function-entry",
    "instrument-function-entry-inlined",
    "instrument-function-exit",
    "instrument-function-exit-inlined",
    "function-instrument",
    "xray-instruction-threshold",
    "fentry-call",
    "zero-call-used-regs",
    "no_caller_saved_registers",
    "no_callee_saved_registers",
    "indirect-tls-seg-refs",
    "stack-probe-size",
    "bss-section",
    "data-section",
    "rodata-section",
    "relro-section",
    "implicit-section-name",
];

/// Adds or replaces a `"key"="value"` attribute.
pub fn set_string(attrs: &mut FnAttrs, key: &[u8], value: &[u8]) -> Result<()> {
    let [key, value] = [key, value].map(|text| Box::<str>::from(String::from_utf8_lossy(text)));
    let is_off = ["0", "false", "skip", "xray-never"].contains(&&*value);
    // Those of AArch64 are about the state of its matrix extension.
    if !is_off && (UNSUPPORTED_STRINGS.contains(&&*key) || key.starts_with("aarch64_")) {
        return Err(Fault::unsupported(format_args!("the attribute \"{key}\"")));
    }
    // These go with `allockind`, which is a hint that is dropped.
    if key.starts_with("alloc-") {
        return Ok(());
    }
    match attrs.strings.binary_search_by(|(known, _)| known.cmp(&key)) {
        Ok(index) => attrs.strings[index].1 = value,
        Err(index) => attrs.strings.insert(index, (key, value)),
    }
    Ok(())
}
