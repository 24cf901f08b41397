//! The two results of arithmetic that reports overflow.

use wyrm_ir::Intrinsic::{self, *};
use wyrm_ir::{Flags, Int, IntPredicate, Opcode, Type, Value};

use crate::fold;
use crate::simplify::Simplifier;

impl Simplifier<'_> {
    /// The result of `which` on `a` and `b`, or with `wants_flag` whether it overflows.
    pub(super) fn checked(
        &mut self,
        which: Intrinsic,
        [mut a, mut b]: [Value; 2],
        wants_flag: bool,
    ) -> Option<Value> {
        let (opcode, exact) = match which {
            SAddOverflow => (Opcode::Add, Flags::NSW),
            UAddOverflow => (Opcode::Add, Flags::NUW),
            SSubOverflow => (Opcode::Sub, Flags::NSW),
            USubOverflow => (Opcode::Sub, Flags::NUW),
            SMulOverflow => (Opcode::Mul, Flags::NSW),
            UMulOverflow => (Opcode::Mul, Flags::NUW),
            _ => return None,
        };
        let ty = Some(self.f.ty(a)).filter(|ty| ty.scalar_bits() <= Int::MAX_WIDTH)?;
        if let Some((a, b)) = self.int(a).zip(self.int(b)) {
            let (result, wrapped) = fold::int::with_overflow(which, a, b)?;
            let (ty, member) = match wants_flag {
                true => (ty.with_scalar(Type::I1), Int::new(1, wrapped.into())),
                false => (ty, result),
            };
            rule!(self, "extract-overflow", self.constant(ty, member));
        } else if opcode.is_commutative() && self.f.is_constant(a) {
            (a, b) = (b, a);
        }
        if ty.is_scalar() && self.cannot_overflow(which, a, b) {
            let member =
                if wants_flag { self.f.bool(false) } else { self.binary_with(exact, opcode, a, b) };
            rule!(self, "overflow-impossible", member);
        }
        // The size of an array is a shift and a comparison, not a wide product.
        let factor = self.int(b).filter(|it| which == UMulOverflow && !it.is_zero())?;
        let most = Int::all_ones(factor.width());
        let most = most.with_bits(most.unsigned() / factor.unsigned());
        let member = if wants_flag {
            self.icmp(IntPredicate::Ugt, a, most)
        } else {
            self.binary(opcode, a, b)
        };
        rule!(self, "overflow-by-constant", member)
    }

    fn cannot_overflow(&self, which: Intrinsic, a: Value, b: Value) -> bool {
        let (largest, other) = (self.possible(a), self.possible(b));
        let are_non_negative = !(largest | other).is_negative();
        let fits = || fold::int::with_overflow(which, largest, other).is_some_and(|it| !it.1);
        match which {
            UAddOverflow | UMulOverflow => fits(),
            SAddOverflow | SMulOverflow => are_non_negative && fits(),
            SSubOverflow => are_non_negative,
            _ => other.is_zero(),
        }
    }
}
