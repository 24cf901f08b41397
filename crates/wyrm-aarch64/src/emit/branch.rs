//! Conditional branches. One whose target is out of reach becomes its opposite, over a jump.

use wyrm_codegen::registers::Reg;
use wyrm_object::{A64Field, Branch, BranchForm, FixupKind, Label};

use super::Writer;
use crate::abi::number;
use crate::encoding::{Form, Inst};
use crate::op::Test;

/// A generous estimate of the bytes of one step, by which text chooses a form: assemblers for
/// AArch64 do not lengthen branches.
const STEP_SIZE: usize = 16;

static ON_FLAGS: Branch = forms(A64Field::Branch, 1);
static ON_ZERO: Branch = forms(A64Field::Branch, 1 << 24);
static ON_BIT: Branch = forms(A64Field::TestBranch, 1 << 24);

/// The instruction itself is added as operands. `negation` is the bit that reverses its sense.
const fn forms(field: A64Field, negation: u64) -> Branch {
    const OVER_ONE: u64 = 2 << 5;
    const JUMP: u64 = 0x1400_0000;
    let bytes = (JUMP << 32 | OVER_ONE | negation).to_le_bytes();
    Branch {
        short: BranchForm {
            bytes: [0; 8],
            length: 4,
            field: 0,
            kind: FixupKind::A64(field),
            addend: 0,
        },
        long: BranchForm {
            bytes,
            length: 8,
            field: 4,
            kind: FixupKind::A64(A64Field::Jump),
            addend: 0,
        },
    }
}

/// The instruction, its forms and how many bytes it reaches.
fn describe(test: Test, tested: Reg) -> (Inst, &'static Branch, usize) {
    match test {
        Test::Flags(condition) => {
            (Inst::new(Form::BCond, 0, &[condition as i32]), &ON_FLAGS, 1 << 20)
        }
        Test::Zero(size, is_zero) => {
            let form = if is_zero { Form::Cbz } else { Form::Cbnz };
            (Inst::new(form, size, &[number(tested)]), &ON_ZERO, 1 << 20)
        }
        Test::Bit(bit, is_zero) => {
            let form = if is_zero { Form::Tbz } else { Form::Tbnz };
            (Inst::new(form, 2 + bit / 32, &[number(tested), bit.into()]), &ON_BIT, 1 << 15)
        }
    }
}

impl Writer<'_, '_> {
    pub(super) fn branch_anywhere(&mut self, test: Test, tested: Reg, target: Label) {
        let (inst, forms, reach) = describe(test, tested);
        if !self.chunk.is_text() {
            self.chunk.stream().branch_with(forms, inst.encode(), target);
        } else if self.function.code.steps.len() * STEP_SIZE < reach {
            self.branch_nearby(test, tested, target);
        } else {
            let next = self.chunk.new_label();
            self.branch_nearby(test.negated(), tested, next);
            self.put_reference(Inst::new(Form::B, 0, &[]), A64Field::Jump, target.into(), 0);
            self.chunk.bind(next);
        }
    }

    pub(super) fn branch_nearby(&mut self, test: Test, tested: Reg, target: Label) {
        let field = if let Test::Bit(..) = test { A64Field::TestBranch } else { A64Field::Branch };
        self.put_reference(describe(test, tested).0, field, target.into(), 0);
    }
}
