//! The bits of an integer that are the same on every run, unless the value is poison.
//!
//! Each instruction's bits follow from those of its operands in constant time, so a pass keeps a
//! table as it walks. Nothing is known about vectors or about integers of more than 64 bits.

use wyrm_ir::{
    Flags, Function, Inst, Int, IntRange, Intrinsic, Module, NotesId, Opcode, Type, Value,
};

use crate::interval::Interval;

/// Both masks are clear above the width of the value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
}

/// The lowest `count` bits.
#[inline]
fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

impl KnownBits {
    const UNKNOWN: Self = Self { zeros: 0, ones: 0 };

    #[inline]
    pub fn tracks(ty: Type) -> bool {
        ty.is_int() && ty.scalar_bits() <= 64
    }

    #[inline]
    pub fn constant(width: u32, bits: u64) -> Self {
        Self { zeros: !bits & low_bits(width), ones: bits }
    }

    /// For a value that is at most `max`.
    #[inline]
    fn at_most(max: u64) -> Self {
        Self { zeros: !low_bits(64 - max.leading_zeros()), ones: 0 }
    }

    /// For a value that has this `range` attribute or note.
    #[inline]
    pub fn within(range: Option<&IntRange>) -> Self {
        match range {
            Some(&IntRange { start, end })
                if end.width() <= 64 && start.unsigned() < end.unsigned() =>
            {
                Self::at_most(end.unsigned() as u64 - 1).map(|mask| mask & low_bits(end.width()))
            }
            _ => Self::UNKNOWN,
        }
    }

    #[inline]
    pub fn as_constant(self, width: u32) -> Option<u64> {
        (self.zeros ^ self.ones == low_bits(width)).then_some(self.ones)
    }

    /// The bits that may be set, which is also the largest value.
    #[inline]
    pub fn possible(self, width: u32) -> u64 {
        !self.zeros & low_bits(width)
    }

    #[inline]
    pub fn is_non_negative(self, width: u32) -> bool {
        self.zeros.unbounded_shr(width - 1) & 1 != 0
    }

    /// An interval that holds the value. `width` is at most 64.
    pub fn interval(self, width: u32) -> Interval {
        let int = |bits: u64| Int::new(width, bits.into());
        Interval { first: int(self.ones), last: int(self.possible(width)) }
    }

    /// What holds for a value that is one or the other.
    #[inline]
    pub fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    #[inline]
    fn flipped(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros }
    }

    #[inline]
    fn map(self, change: impl Fn(u64) -> u64) -> Self {
        Self { zeros: change(self.zeros), ones: change(self.ones) }
    }

    #[inline]
    fn sign_extended(self, width: u32) -> Self {
        self.map(|mask| ((mask << (64 - width)) as i64 >> (64 - width)) as u64)
    }

    /// A bit of a sum is known where those of both terms are, and the carries of the smallest and
    /// the largest possible sums agree.
    #[inline]
    fn sum(a: Self, b: Self, carry: u64) -> Self {
        let smallest = a.ones.wrapping_add(b.ones).wrapping_add(carry);
        let largest = (!a.zeros).wrapping_add(!b.zeros).wrapping_add(carry);
        let known = (a.zeros | a.ones) & (b.zeros | b.ones) & !(smallest ^ largest);
        Self { zeros: !smallest & known, ones: smallest & known }
    }

    /// The bits of any instruction but a phi, given those of other values.
    #[inline]
    pub fn of(module: &Module, f: &Function, inst: &Inst, known: impl Fn(Value) -> Self) -> Self {
        if !Self::tracks(inst.ty) {
            return Self::UNKNOWN;
        }
        let width = inst.ty.scalar_bits();
        let source_width = || f.ty(inst.arg(0)).scalar_bits();
        let bits = match inst.opcode {
            opcode if opcode.is_binary() => {
                Self::of_binary(inst, known(inst.arg(0)), known(inst.arg(1)))
            }
            Opcode::Trunc => known(inst.arg(0)),
            Opcode::ZExt => {
                let source = known(inst.arg(0));
                Self { zeros: source.zeros | !low_bits(source_width()), ..source }
            }
            Opcode::SExt => known(inst.arg(0)).sign_extended(source_width()),
            Opcode::Select => known(inst.arg(1)).either(known(inst.arg(2))),
            Opcode::Load if inst.notes != NotesId::NONE => {
                Self::within(module.notes[inst.notes].range.as_deref())
            }
            _ => match inst.intrinsic() {
                Some(Intrinsic::Ctlz | Intrinsic::Cttz) => {
                    Self::at_most(u64::from(width) - f.as_u64(inst.arg(1)).unwrap_or(0))
                }
                Some(Intrinsic::Ctpop) => Self::at_most(width.into()),
                Some(
                    Intrinsic::AmdWorkitemIdX
                    | Intrinsic::AmdWorkitemIdY
                    | Intrinsic::AmdWorkitemIdZ,
                ) => Self::at_most(1023),
                _ => Self::UNKNOWN,
            },
        };
        bits.map(|mask| mask & low_bits(width))
    }

    #[inline]
    fn of_binary(inst: &Inst, a: Self, b: Self) -> Self {
        use Opcode::*;
        let width = inst.ty.scalar_bits();
        let amount = || b.as_constant(width).filter(|&by| by < width.into()).map(|by| by as u32);
        let stays_non_negative =
            || inst.flags.contains(Flags::NSW) && a.either(b).is_non_negative(width);
        let mut bits = match inst.opcode {
            And => Self { zeros: a.zeros | b.zeros, ones: a.ones & b.ones },
            Or => Self { zeros: a.zeros & b.zeros, ones: a.ones | b.ones },
            Xor => Self {
                zeros: a.zeros & b.zeros | a.ones & b.ones,
                ones: a.zeros & b.ones | a.ones & b.zeros,
            },
            Add => Self::sum(a, b, 0),
            Sub => Self::sum(a, b.flipped(), 1),
            Mul => {
                let max = a.possible(width).saturating_mul(b.possible(width));
                let low = low_bits(a.zeros.trailing_ones() + b.zeros.trailing_ones());
                Self { zeros: Self::at_most(max).zeros | low, ones: 0 }
            }
            Shl => match amount() {
                Some(by) => Self { zeros: a.zeros << by | low_bits(by), ones: a.ones << by },
                None => Self { zeros: low_bits(a.zeros.trailing_ones()), ones: 0 },
            },
            LShr => match amount() {
                Some(by) => Self { zeros: !(a.possible(width) >> by), ones: a.ones >> by },
                None => Self::at_most(a.possible(width)),
            },
            AShr if let Some(by) = amount() => {
                a.sign_extended(width).map(|mask| (mask as i64 >> by) as u64)
            }
            UDiv => Self::at_most(a.possible(width) / b.ones.max(1)),
            URem => Self::at_most(a.possible(width).min(b.possible(width).saturating_sub(1))),
            UMin => Self::at_most(a.possible(width).min(b.possible(width))),
            SMax if b.is_non_negative(width) => {
                Self::at_most((a.possible(width) | b.possible(width)) & low_bits(width - 1))
            }
            UMax | SMin | SMax => a.either(b),
            _ => Self::UNKNOWN,
        };
        if matches!(inst.opcode, Add | Mul) && stays_non_negative() {
            bits.zeros |= !bits.ones & 1 << (width - 1);
        }
        bits
    }
}
