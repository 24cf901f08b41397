//! Reads constants from the initializers of constant globals.

use smallvec::SmallVec;
use wyrm_analysis::{Address, Base};
use wyrm_ir::{Data, Function, GlobalId, Module, RelocationTarget, Type, Value};

/// Wider loads are not folded.
const MAX_BYTES: u64 = 256;

/// The initializer of `global`, if it never changes and has `size` bytes at `offset`.
pub(crate) fn bytes_of(module: &Module, global: GlobalId, offset: i64, size: u64) -> Option<&Data> {
    let global = &module.globals[global];
    let data = global.constant_data()?;
    let end = u64::try_from(offset).ok()?.checked_add(size)?;
    (end <= module.types.alloc_size(global.as_variable()?.ty)).then_some(data)
}

/// The scalar or vector of type `ty` that is `offset` bytes into `global`.
pub(crate) fn load(
    module: &Module,
    f: &mut Function,
    ty: Type,
    (global, offset): (GlobalId, i64),
) -> Option<Value> {
    let size = Some(module.types.store_size(ty)).filter(|&size| size <= MAX_BYTES)?;
    let data = bytes_of(module, global, offset, size)?;
    let offset = offset as u64;
    match data.relocations_in(offset, size) {
        [] => {
            let bytes: SmallVec<[u8; 16]> =
                (offset..offset + size).map(|at| data.byte(at)).collect();
            from_bytes(f, ty, &bytes)
        }
        [field] if (field.offset, field.size, field.relative_to) == (offset, 8, None) => {
            match field.target {
                _ if ty != Type::PTR => None,
                RelocationTarget::Global(target) => (module.globals[target].address_space == 0)
                    .then(|| f.global(ty, target, field.addend)),
                // Only its own function may hold a label, or that could not be dropped or copied.
                RelocationTarget::Block(..) => None,
            }
        }
        _ => None,
    }
}

/// The bytes before the first zero from `pointer` on, if they never change.
pub(crate) fn string<'a>(module: &'a Module, f: &Function, pointer: Value) -> Option<&'a [u8]> {
    let Address { base: Base::Global(global), offset } = Address::of(f, pointer) else {
        return None;
    };
    let data = bytes_of(module, global, offset, 1).filter(|data| data.relocations.is_empty())?;
    let rest = data.bytes.get(offset as usize..).unwrap_or_default();
    let text = rest.split(|&byte| byte == 0).next()?;
    bytes_of(module, global, offset, text.len() as u64 + 1).map(|_| text)
}

/// The scalar or vector that has these bytes in memory.
pub(crate) fn from_bytes(f: &mut Function, ty: Type, bytes: &[u8]) -> Option<Value> {
    if ty.is_vector() && ty.scalar_bits().is_multiple_of(8) {
        let lanes = bytes.chunks(ty.scalar_bits() as usize / 8);
        let lanes: Option<SmallVec<[Value; 16]>> =
            lanes.map(|lane| from_bytes(f, ty.scalar(), lane)).collect();
        return Some(f.composite(ty, &lanes?));
    }
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let words: SmallVec<[u64; 2]> = bytes.chunks(8).map(word).collect();
    ty.is_scalar().then(|| f.words(ty, &words))
}
