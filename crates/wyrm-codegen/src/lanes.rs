//! Recognizes what legalization has made of operations on the lanes of a vector.

use wyrm_ir::{Function, Intrinsic, Opcode, Value};

/// A shuffle that interleaves one half of a vector with zeros or with its own signs, and so extends
/// those lanes to twice their size.
#[derive(Clone, Copy)]
pub struct Widening {
    pub source: Value,
    pub is_signed: bool,
    pub is_upper_half: bool,
}

impl Widening {
    pub fn of(f: &Function, shuffle: Value) -> Option<Self> {
        let inst = &f[shuffle];
        let [source, fill] = (inst.opcode == Opcode::Shuffle).then(|| inst.args())?;
        let is_signed = signs_of(f, fill) == Some(source);
        (inst.ty.scalar_bits() < 64 && (is_signed || f.is_zero(fill))).then_some(())?;
        let (mask, count) = (f.shuffle_mask(inst), inst.ty.lanes());
        let starts_at = |first| {
            (0..).zip(&mask).all(|(to, &from)| from == Some(first + to / 2 + to % 2 * count))
        };
        let is_upper_half = starts_at(count / 2);
        (is_upper_half || starts_at(0)).then_some(Self { source, is_signed, is_upper_half })
    }
}

/// If each lane of `value` is all copies of the sign of that lane of another vector, that vector.
fn signs_of(f: &Function, value: Value) -> Option<Value> {
    let inst = &f[value];
    if inst.opcode == Opcode::AShr {
        return (uniform_shift(f, value) == Some(inst.ty.scalar_bits() - 1)).then(|| inst.arg(0));
    }
    (inst.intrinsic() == Some(Intrinsic::LanesGreater) && f.is_zero(inst.arg(0)))
        .then(|| inst.arg(1))
}

/// The amount of a shift, if it is one constant for all lanes, above zero and below their width.
pub fn uniform_shift(f: &Function, shift: Value) -> Option<u32> {
    let amount = f.as_u64(f.splat_source(f[shift].arg(1))?)?;
    (1..f.ty(shift).scalar_bits().into()).contains(&amount).then_some(amount as u32)
}
