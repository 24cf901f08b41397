//! 128-bit integers, which legalization has left as pairs of words.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::{Intrinsic, Value};

use super::Selector;
use super::build::Extras;
use crate::abi::{RAX, RBX, RCX, RDX};
use crate::encoding::{Condition, Mnemonic, Prefix};

impl Selector<'_> {
    pub(super) fn wide(&mut self, value: Value, intrinsic: Intrinsic) -> Result<(), Error> {
        if let Intrinsic::WideULess | Intrinsic::WideSLess = intrinsic {
            let (result, less) = (self.vreg(value), self.compare_wide(value));
            self.emit(Mnemonic::setcc(less), &[(result.into(), 1)]);
            return Ok(());
        }
        let (operands, halves) =
            (self.f.operands(value), [0, 1].map(|index| self.member(value, index)));
        match intrinsic {
            Intrinsic::WideAdd => {
                self.carry_chain([Mnemonic::Add, Mnemonic::Adc], operands, halves)
            }
            Intrinsic::WideSub => {
                self.carry_chain([Mnemonic::Sub, Mnemonic::Sbb], operands, halves)
            }
            Intrinsic::WideUMul => self.multiply_wide(Mnemonic::Mul, self.f[value].args(), halves),
            Intrinsic::WideSMul => self.multiply_wide(Mnemonic::Imul, self.f[value].args(), halves),
            _ => {
                let memory = self.checked_address(operands[0])?;
                let mut implicit = vec![
                    Operand::write(halves[0]).fixed(RAX),
                    Operand::write(halves[1]).fixed(RDX),
                ];
                implicit.extend(
                    operands[1..]
                        .iter()
                        .zip([RAX, RDX, RBX, RCX])
                        .map(|(&word, reg)| Operand::read(self.reg_to_copy(word)).fixed(reg)),
                );
                let extras =
                    Extras { implicit: &implicit, prefix: Some(Prefix::Lock), ..Extras::default() };
                self.emit_with(Mnemonic::Cmpxchg16b, &[(memory.into(), 16)], extras);
            }
        }
        Ok(())
    }

    /// Sets the flags as a subtraction would, and returns the condition for "less".
    pub(super) fn compare_wide(&mut self, comparison: Value) -> Condition {
        let unused = self.temporary(Class::Int);
        self.carry_chain([Mnemonic::Cmp, Mnemonic::Sbb], self.f.operands(comparison), [unused; 2]);
        if self.f[comparison].intrinsic() == Some(Intrinsic::WideSLess) {
            Condition::L
        } else {
            Condition::B
        }
    }

    /// One instruction for the low halves of two numbers, and one for the high halves.
    fn carry_chain(&mut self, mnemonics: [Mnemonic; 2], operands: &[Value], results: [VReg; 2]) {
        for (half, mnemonic) in mnemonics.into_iter().enumerate() {
            let args =
                [(self.reg(operands[half]).into(), 8), (self.source(operands[2 + half], 8), 8)];
            let commutes = matches!(mnemonic, Mnemonic::Add | Mnemonic::Adc);
            self.emit_with(
                mnemonic,
                &args,
                Extras { result: Some(results[half]), commutes, ..Extras::default() },
            );
        }
    }
}
