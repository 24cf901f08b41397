//! Branches, jump tables and exceptions.

use wyrm_codegen::mir::{InstFlags, Operand};
use wyrm_codegen::registers::Class;
use wyrm_ir::Value;

use super::Selector;
use crate::abi::{RAX, RDX};
use crate::encoding::Mnemonic;
use crate::op::{Anchor, Constant, Op};

impl Selector<'_> {
    pub(super) fn branch(&mut self, branch: Value) {
        let test = self.test(self.f[branch].arg(0));
        self.add(Op::Branch(test), &[], InstFlags::empty());
    }

    pub(super) fn jump_table(&mut self, switch: Value) {
        let table = Constant::Address(Anchor::Table(self.block), 0);
        let table = self.recipe(Class::Int, table, self.hoisting_point());
        let (target, index) = (self.temporary(Class::Int), self.reg(self.f[switch].arg(0)));
        let operands = [Operand::write_early(target), Operand::read(index), Operand::read(table)];
        self.add(Op::JumpThroughTable, &operands, InstFlags::empty());
    }

    pub(super) fn indirect_branch(&mut self, branch: Value) {
        let target = self.reg_or_memory(self.f[branch].arg(0), 8);
        self.emit(Mnemonic::Jmp, &[(target, 8)]);
    }

    /// The unwinder leaves the exception and its selector in the first two result registers.
    pub(super) fn landing_pad(&mut self, pad: Value) {
        let operands = [(0, RAX), (1, RDX)]
            .map(|(index, reg)| Operand::write(self.member(pad, index)).fixed(reg));
        self.add(Op::Receive, &operands, InstFlags::SILENT);
    }
}
