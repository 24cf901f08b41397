//! The lists of operands that instructions have, in the order in which they are written.

use wyrm_object::RvField;

use super::field::Field::{self, *};
use super::field::Immediate;

const fn signed(runs: &'static [(u8, u8, u8)]) -> Field {
    Number(Immediate::new(runs, true))
}

const fn unsigned(runs: &'static [(u8, u8, u8)]) -> Field {
    Number(Immediate::new(runs, false))
}

const LOW: Field = Low(Immediate::new(&[(0, 12, 20)], true), RvField::Low);
const LOW_STORE: Field = Low(Immediate::new(&[(0, 5, 7), (5, 7, 25)], true), RvField::LowStore);
const SMALL: Field = signed(&[(0, 5, 15)]);
const COUNT: Field = unsigned(&[(0, 5, 15)]);
const DYNAMIC: Field = Rounding(7);

const C_NUMBER: Field = signed(&[(0, 5, 2), (5, 1, 12)]);
const C_AMOUNT: Field = unsigned(&[(0, 5, 2), (5, 1, 12)]);
const C_OFFSET: Field = unsigned(&[(3, 3, 10), (6, 2, 5)]);
const C_FROM_STACK: Field = unsigned(&[(3, 2, 5), (5, 1, 12), (6, 3, 2)]);
const C_TO_STACK: Field = unsigned(&[(3, 3, 10), (6, 3, 7)]);

macro_rules! shapes {
    ($($name:ident: $($field:expr),*;)*) => { $(pub const $name: &[Field] = &[$($field),*];)* };
}

shapes! {
    NONE: ;
    UPPER: X(7), High;
    JUMP: X(7), Target(RvField::Jump);
    BRANCH: X(15), X(20), Target(RvField::Branch);
    LOAD: X(7), LOW, Base;
    STORE: X(20), LOW_STORE, Base;
    XX: X(7), X(15);
    XXI: X(7), X(15), LOW;
    XXX: X(7), X(15), X(20);
    SOURCES: X(15), X(20);
    SHIFT: X(7), X(15), unsigned(&[(0, 6, 20)]);
    SHIFT_WORD: X(7), X(15), unsigned(&[(0, 5, 20)]);
    FENCE: Accesses(24), Accesses(20);
    CSR: X(7), Csr, X(15);
    CSR_NUMBER: X(7), Csr, COUNT;
    RESERVE: X(7), Base, Ordering;
    ATOMIC: X(7), X(20), Base, Ordering;

    LOAD_FLOAT: F(7), LOW, Base;
    STORE_FLOAT: F(20), LOW_STORE, Base;
    FUSED: F(7), F(15), F(20), F(27), DYNAMIC;
    FFF: F(7), F(15), F(20);
    FFF_ROUNDED: F(7), F(15), F(20), DYNAMIC;
    FF_ROUNDED: F(7), F(15), DYNAMIC;
    FF_EXACT: F(7), F(15), Rounding(0);
    XFF: X(7), F(15), F(20);
    XF: X(7), F(15);
    XF_ROUNDED: X(7), F(15), DYNAMIC;
    FX: F(7), X(15);
    FX_ROUNDED: F(7), X(15), DYNAMIC;
    FX_EXACT: F(7), X(15), Rounding(0);

    C_ADDRESS: ShortX(2), Sp, Nonzero(Immediate::new(&[(2, 1, 6), (3, 1, 5), (4, 2, 11), (6, 4, 7)], false));
    C_STACK: Sp, Nonzero(Immediate::new(&[(4, 1, 6), (5, 1, 2), (6, 1, 5), (7, 2, 3), (9, 1, 12)], true));
    C_WORD: ShortX(2), unsigned(&[(2, 1, 6), (3, 3, 10), (6, 1, 5)]), ShortBase;
    C_DOUBLE: ShortX(2), C_OFFSET, ShortBase;
    C_FLOAT: ShortF(2), C_OFFSET, ShortBase;
    C_RELOAD_WORD: NonzeroX(7), unsigned(&[(2, 3, 4), (5, 1, 12), (6, 2, 2)]), StackBase;
    C_RELOAD: NonzeroX(7), C_FROM_STACK, StackBase;
    C_RELOAD_FLOAT: F(7), C_FROM_STACK, StackBase;
    C_SPILL_WORD: X(2), unsigned(&[(2, 4, 9), (6, 2, 7)]), StackBase;
    C_SPILL: X(2), C_TO_STACK, StackBase;
    C_SPILL_FLOAT: F(2), C_TO_STACK, StackBase;
    C_X: NonzeroX(7);
    C_XX: NonzeroX(7), NonzeroX(2);
    C_XI: NonzeroX(7), C_NUMBER;
    C_UPPER: OrdinaryX(7), ShortHigh;
    C_LEFT: NonzeroX(7), C_AMOUNT;
    C_RIGHT: ShortX(7), C_AMOUNT;
    C_MASK: ShortX(7), C_NUMBER;
    C_SHORT: ShortX(7), ShortX(2);
    C_JUMP: Target(RvField::CompressedJump);
    C_BRANCH: ShortX(7), Target(RvField::CompressedBranch);

    SET_LENGTH: X(7), X(15), VectorType;
    SET_NUMBER: X(7), COUNT, VectorType;
    V_MEMORY: V(7), Base, Mask;
    V_STRIDED: V(7), Base, X(20), Mask;
    V_INDEXED: V(7), Base, V(20), Mask;
    V_WHOLE: V(7), Base;
    V2_WHOLE: Group(7, 2), Base;
    V4_WHOLE: Group(7, 4), Base;
    V8_WHOLE: Group(7, 8), Base;
    V_ALONE: V(7), Mask;
    VV: V(7), V(20), Mask;
    XV: X(7), V(20), Mask;
    VVV: V(7), V(20), V(15), Mask;
    VVX: V(7), V(20), X(15), Mask;
    VVF: V(7), V(20), F(15), Mask;
    VVI: V(7), V(20), SMALL, Mask;
    VVU: V(7), V(20), COUNT, Mask;
    VVV_SUM: V(7), V(15), V(20), Mask;
    VXV_SUM: V(7), X(15), V(20), Mask;
    VFV_SUM: V(7), F(15), V(20), Mask;
    VVV_CARRY: V(7), V(20), V(15), V0;
    VVX_CARRY: V(7), V(20), X(15), V0;
    VVF_CARRY: V(7), V(20), F(15), V0;
    VVI_CARRY: V(7), V(20), SMALL, V0;
    VV_PLAIN: V(7), V(20);
    VV2_PLAIN: Group(7, 2), Group(20, 2);
    VV4_PLAIN: Group(7, 4), Group(20, 4);
    VV8_PLAIN: Group(7, 8), Group(20, 8);
    VVV_PLAIN: V(7), V(20), V(15);
    VVX_PLAIN: V(7), V(20), X(15);
    VVI_PLAIN: V(7), V(20), SMALL;
    V_FROM_V: V(7), V(15);
    V_FROM_X: V(7), X(15);
    V_FROM_F: V(7), F(15);
    V_FROM_I: V(7), SMALL;
    X_FROM_V: X(7), V(20);
    F_FROM_V: F(7), V(20);
}
