//! `long double`, on the x87 stack.
//!
//! Each operation pushes its operands and pops its result, so the stack is empty in between and
//! the register allocator need not know of it. Other types get there by way of memory.

use wyrm_codegen::Error;
use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Intrinsic, Opcode, Type, Value};

use super::build::{Memory, Source, immediate};
use super::{Selector, size_of_type};
use crate::abi;
use crate::encoding::Mnemonic;
use crate::op::{Address, Anchor};

/// The bits of the control word that select rounding toward zero.
const ROUND_TOWARD_ZERO: i64 = 0xc00;

impl Selector<'_> {
    pub(super) fn x87(&mut self, value: Value) -> Result<(), Error> {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let (mnemonic, operands) = match (inst.opcode, inst.intrinsic()) {
            (Opcode::FAdd, _) => (Some(Mnemonic::Faddp), 2),
            (Opcode::FSub, _) => (Some(Mnemonic::Fsubp), 2),
            (Opcode::FMul, _) => (Some(Mnemonic::Fmulp), 2),
            (Opcode::FDiv, _) => (Some(Mnemonic::Fdivp), 2),
            (Opcode::FNeg, _) => (Some(Mnemonic::Fchs), 1),
            (_, Some(Intrinsic::FAbs)) => (Some(Mnemonic::Fabs), 1),
            (_, Some(Intrinsic::Sqrt)) => (Some(Mnemonic::Fsqrt), 1),
            (Opcode::FpExt | Opcode::FpTrunc | Opcode::SiToFp | Opcode::FpToSi, _) => (None, 1),
            _ => return Err(self.cannot_select(value)),
        };
        (0..operands).for_each(|index| self.x87_push(inst.arg(index)));
        if let Some(mnemonic) = mnemonic {
            self.emit(mnemonic, &[]);
        }
        self.x87_pop(result, inst.ty);
        Ok(())
    }

    /// Sixteen bytes through which values pass to and from the x87 stack.
    fn x87_scratch(&mut self) -> Memory {
        let stack = &mut self.selection.stack;
        let object = *self.x87_scratch.get_or_insert_with(|| stack.add_object(16, abi::WORD));
        Address::at(Anchor::Object(object), 0)
    }

    /// Pushes a float, or a signed integer of four or eight bytes.
    pub(super) fn x87_push(&mut self, value: Value) {
        let (ty, size) = (self.f.ty(value), size_of_type(self.f.ty(value)));
        let source = if self.can_fold_as(value, size) {
            self.address(self.f[value].arg(0)).into()
        } else if ty == Type::F80 {
            self.x87_source(value)
        } else {
            let scratch = self.x87_scratch();
            self.store_to(scratch, value);
            scratch.into()
        };
        self.emit(if ty.is_int() { Mnemonic::Fild } else { Mnemonic::Fld }, &[(source, size)]);
    }

    /// Pops a float, or a signed integer of four or eight bytes, which is rounded toward zero.
    pub(super) fn x87_pop(&mut self, result: VReg, ty: Type) {
        let size = size_of_type(ty);
        if ty == Type::F80 {
            return self.emit(Mnemonic::Fstp, &[(Source::Slot(result), size)]);
        }
        let scratch = self.x87_scratch();
        if ty.is_float() || self.has(Features::SSE3) {
            self.emit(
                if ty.is_float() { Mnemonic::Fstp } else { Mnemonic::Fisttp },
                &[(scratch.into(), size)],
            );
        } else {
            let [old, new] = [8, 10].map(|offset| (scratch.plus(offset).into(), 2));
            let mode = self.temporary(Class::Int);
            self.emit(Mnemonic::Fnstcw, &[old]);
            self.zero_extend(mode, old);
            let truncating = self.modified(
                Mnemonic::Or,
                Class::Int,
                &[(mode.into(), 4), immediate(ROUND_TOWARD_ZERO)],
            );
            self.emit(Mnemonic::Mov, &[new, (truncating.into(), 2)]);
            self.emit(Mnemonic::Fldcw, &[new]);
            self.emit(Mnemonic::Fistp, &[(scratch.into(), size)]);
            self.emit(Mnemonic::Fldcw, &[old]);
        }
        self.load_from(result, ty, scratch);
    }
}
