//! The keyword attributes that spell what wyrm knows of a function or a parameter.

use wyrm_ir::{Access, FnAttrs, FnFlags, MemoryEffects, ParamAttrs, ParamFlags};

use crate::vocabulary::attributes::{ATTRIBUTES, Attribute, Meaning, Payload};

pub type Keywords = Vec<(&'static Attribute, Payload)>;

fn meaning(meaning: Meaning, payload: Option<Payload>) -> Option<(&'static Attribute, Payload)> {
    let payload = payload?;
    Some((ATTRIBUTES.iter().find(|row| row.meaning == meaning)?, payload))
}

fn size(bytes: u64) -> Option<Payload> {
    (bytes != 0).then_some(Payload::Number(bytes))
}

pub fn of_param(attrs: &ParamAttrs) -> Keywords {
    let (mut keywords, mut left) = (Vec::new(), attrs.flags - ParamFlags::SPLIT);
    let mut access = Access::all();
    access.set(Access::READ, !left.contains(ParamFlags::NO_READ));
    access.set(Access::WRITE, !left.contains(ParamFlags::NO_WRITE));
    for attribute in ATTRIBUTES {
        let (flag, payload) = match attribute.meaning {
            _ if left.is_empty() => break,
            Meaning::Param(flag) => (flag, Payload::None),
            Meaning::Pointee(flag) => (flag, Payload::Type(attrs.pointee)),
            Meaning::NoFree => (ParamFlags::NOFREE, Payload::None),
            Meaning::Captures => (ParamFlags::NOCAPTURE, Payload::Number(0)),
            Meaning::Only(allowed) if allowed == access => {
                (ParamFlags::NO_READ | ParamFlags::NO_WRITE, Payload::None)
            }
            _ => continue,
        };
        if left.intersects(flag) {
            left -= flag;
            keywords.push((attribute, payload));
        }
    }
    let rest = [
        meaning(Meaning::Align, attrs.align.and_then(|align| size(align.bytes()))),
        meaning(Meaning::StackAlign, attrs.stack_align.and_then(|align| size(align.bytes()))),
        meaning(Meaning::Dereferenceable, size(attrs.dereferenceable)),
        meaning(Meaning::DereferenceableOrNull, size(attrs.dereferenceable_or_null)),
        meaning(Meaning::Range, attrs.range.as_ref().map(|range| Payload::Range(Some(**range)))),
    ];
    keywords.extend(rest.into_iter().flatten());
    keywords
}

/// Those of `attrs` and `extra`. The strings need no translation.
pub fn of_function(attrs: &FnAttrs, extra: FnFlags) -> Keywords {
    let (mut keywords, flags) = (Vec::new(), attrs.flags | extra);
    for attribute in ATTRIBUTES.iter().filter(|_| !flags.is_empty()) {
        let (flag, payload) = match attribute.meaning {
            Meaning::Function(flag) => (flag, Payload::None),
            Meaning::NoFree => (FnFlags::NOFREE, Payload::None),
            Meaning::UnwindTable if flags.contains(FnFlags::UWTABLE) => {
                (FnFlags::UWTABLE, Payload::Number(2))
            }
            Meaning::UnwindTable => (FnFlags::UWTABLE_SYNC, Payload::Number(1)),
            _ => continue,
        };
        if flags.intersects(flag) {
            keywords.push((attribute, payload));
        }
    }
    let memory = Some(attrs.memory).filter(|&memory| memory != MemoryEffects::UNKNOWN);
    let factors = attrs.alloc_size.map(|(size, count)| {
        Payload::Number(u64::from(size) << 32 | count.map_or(u32::MAX.into(), u64::from))
    });
    let rest = [
        meaning(Meaning::Memory, memory.map(Payload::Memory)),
        meaning(Meaning::AllocSize, factors),
        meaning(Meaning::StackAlign, attrs.stack_align.and_then(|align| size(align.bytes()))),
    ];
    keywords.extend(rest.into_iter().flatten());
    keywords
}
