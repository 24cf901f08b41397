//! Appends machine instructions.

use wyrm_codegen::mir::{Constraint, InstFlags, Operand, VReg};
use wyrm_codegen::registers::{Class, RegSet};
use wyrm_ir::Value;

use super::Selector;
use crate::abi;
use crate::encoding::{Condition, Form};
use crate::op::Op;

pub use wyrm_codegen::mir::Operands;

/// The argument for one field of a form.
#[derive(Clone, Copy)]
pub enum Arg {
    /// A register that is read, plus the rest of its field.
    Read(VReg, i32),
    Number(i32),
}

pub const ZERO: Arg = Arg::Number(abi::ZR.0 as i32);

impl From<VReg> for Arg {
    fn from(vreg: VReg) -> Self {
        Self::Read(vreg, 0)
    }
}

impl From<i32> for Arg {
    fn from(number: i32) -> Self {
        Self::Number(number)
    }
}

impl From<Condition> for Arg {
    fn from(condition: Condition) -> Self {
        Self::Number(condition as i32)
    }
}

/// An array of [`Arg`]s, from registers, numbers and conditions.
macro_rules! args {
    ($($arg:expr),*) => { [$($crate::select::build::Arg::from($arg)),*] };
}
pub(super) use args;

impl Selector<'_> {
    pub(super) fn add(&mut self, op: Op, operands: &[Operand], flags: InstFlags) {
        let op = self.operations.ops.push(op);
        self.push(op, operands, RegSet::EMPTY, flags);
    }

    /// An instruction that defines no register.
    pub(super) fn emit<const N: usize>(&mut self, form: Form, size: u8, args: [Arg; N]) {
        self.plain(form, size, &[], &args);
    }

    /// An instruction whose first field is `result`.
    pub(super) fn emit_to<const N: usize>(
        &mut self,
        result: VReg,
        form: Form,
        size: u8,
        args: [Arg; N],
    ) {
        self.plain(form, size, &[Operand::write(result)], &args);
    }

    /// An instruction whose first field starts as `old` and becomes `result`.
    pub(super) fn modify<const N: usize>(
        &mut self,
        [result, old]: [VReg; 2],
        form: Form,
        size: u8,
        args: [Arg; N],
    ) {
        self.plain(
            form,
            size,
            &[Operand::write(result).with(Constraint::Reuse(1)), Operand::read(old)],
            &args,
        );
    }

    /// An instruction that computes `value`.
    pub(super) fn define<const N: usize>(
        &mut self,
        value: Value,
        form: Form,
        size: u8,
        args: [Arg; N],
    ) {
        let result = self.vreg(value);
        self.emit_to(result, form, size, args);
    }

    /// An instruction that computes a temporary in a general register.
    pub(super) fn int<const N: usize>(&mut self, form: Form, size: u8, args: [Arg; N]) -> VReg {
        let result = self.temporary(Class::Int);
        self.emit_to(result, form, size, args);
        result
    }

    /// An instruction that computes a temporary in a vector register.
    pub(super) fn simd<const N: usize>(&mut self, form: Form, size: u8, args: [Arg; N]) -> VReg {
        let result = self.temporary(Class::Vector);
        self.emit_to(result, form, size, args);
        result
    }

    /// Makes `value` what `source` is, if possible by changing the instruction that made `source`.
    pub(super) fn finish_as(&mut self, value: Value, source: VReg) {
        let result = self.vreg(value);
        if !self.redirect_result(source, result) {
            self.copy_register(result, source);
        }
    }

    pub(super) fn copy_register(&mut self, to: VReg, from: VReg) {
        match self.class(to) {
            Class::Int => self.emit_to(to, Form::Mov, 3, args![from]),
            _ => self.emit_to(to, Form::MovV, 0, args![from]),
        }
    }

    /// If there are `leading` operands, the first of them fills the first field.
    fn plain(&mut self, form: Form, size: u8, leading: &[Operand], rest: &[Arg]) {
        let (mut all, mut args, mut operands) = (Operands::from_slice(leading), [0; 4], [None; 4]);
        operands[0] = leading.first().map(|_| 0);
        for (&arg, field) in rest.iter().zip(leading.len().min(1)..) {
            let (Arg::Read(_, number) | Arg::Number(number)) = arg;
            args[field] = number;
            if let Arg::Read(vreg, _) = arg {
                operands[field] = Some(all.len() as u8);
                all.push(Operand::read(vreg));
            }
        }
        self.add(Op::Plain { form, size, args, operands }, &all, InstFlags::empty());
    }
}
