//! Appends machine instructions.

use wyrm_codegen::mir::{Constraint, InstFlags, Operand, Operands, VReg};
use wyrm_codegen::registers::{Class, RegSet};
use wyrm_ir::{Type, Value};

use super::{Selector, by_width};
use crate::encoding::Form;
use crate::op::{Op, Template};

/// The argument for one field of a form. Only one of an instruction's numbers may be large.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arg {
    Read(VReg),
    Number(i32),
}

/// The zero register, or the number.
pub const ZERO: Arg = Arg::Number(0);

impl From<VReg> for Arg {
    #[inline]
    fn from(vreg: VReg) -> Self {
        Self::Read(vreg)
    }
}

impl From<i32> for Arg {
    #[inline]
    fn from(number: i32) -> Self {
        Self::Number(number)
    }
}

/// An array of [`Arg`]s, from registers and numbers.
macro_rules! args {
    ($($arg:expr),*) => { [$($crate::select::build::Arg::from($arg)),*] };
}
pub(super) use args;

/// The registers that it reads are added to `operands`. With `has_result`, the first field is the
/// first of those already there.
#[inline]
pub fn template(form: Form, has_result: bool, args: &[Arg], operands: &mut Operands) -> Template {
    let mut template = Template { form, slots: [Template::OPERAND, 0, 0, 0, 0], number: 0 };
    template.slots[0] *= u8::from(has_result);
    for (slot, &arg) in template.slots[has_result.into()..].iter_mut().zip(args) {
        *slot = match arg {
            Arg::Read(vreg) => {
                operands.push(Operand::read(vreg));
                Template::OPERAND + operands.len() as u8 - 1
            }
            Arg::Number(number @ 0..32) => number as u8,
            Arg::Number(number) => {
                template.number = number;
                Template::NUMBER
            }
        };
    }
    template
}

/// The operands of an instruction that turns `old` into `result`.
pub fn in_place(result: VReg, old: VReg) -> Operands {
    Operands::from_slice(&[Operand::write(result).with(Constraint::Reuse(1)), Operand::read(old)])
}

impl Selector<'_> {
    #[inline]
    pub(super) fn add(&mut self, op: Op, operands: &[Operand], flags: InstFlags) {
        let op = self.operations.ops.push(op);
        self.push(op, operands, RegSet::EMPTY, flags);
    }

    /// An instruction that defines no register.
    pub(super) fn emit<const N: usize>(&mut self, form: Form, args: [Arg; N]) {
        let mut operands = Operands::new();
        let op = Op::Plain(template(form, false, &args, &mut operands));
        self.add(op, &operands, InstFlags::empty());
    }

    /// An instruction whose first field is `result`. Sharing the register of its first source makes
    /// it shorter.
    pub(super) fn emit_to(&mut self, result: VReg, form: Form, args: &[Arg]) {
        let mut operands = Operands::new();
        operands.push(Operand::write(result));
        let op = Op::Plain(template(form, true, args, &mut operands));
        if operands.get(1).is_some_and(|source| self.class(source.vreg) == self.class(result)) {
            operands[0].constraint = Constraint::Prefer(1);
        }
        self.add(op, &operands, InstFlags::empty());
    }

    /// An instruction that computes `value`.
    #[inline]
    pub(super) fn define<const N: usize>(&mut self, value: Value, form: Form, args: [Arg; N]) {
        let result = self.vreg(value);
        self.emit_to(result, form, &args);
    }

    /// An instruction that computes a temporary integer.
    #[inline]
    pub(super) fn int<const N: usize>(&mut self, form: Form, args: [Arg; N]) -> VReg {
        let result = self.temporary(Class::Int);
        self.emit_to(result, form, &args);
        result
    }

    /// An instruction that computes a temporary float.
    pub(super) fn float<const N: usize>(&mut self, form: Form, args: [Arg; N]) -> VReg {
        let result = self.temporary(Class::Vector);
        self.emit_to(result, form, &args);
        result
    }

    /// Makes `value` what the temporary `source` is, by changing the instruction that just made it.
    pub(super) fn finish_as(&mut self, value: Value, source: VReg) {
        let result = self.vreg(value);
        if !self.redirect_result(source, result) {
            self.transfer(result, source, self.f.ty(value));
        }
    }

    /// Copies a value of this type, within a class or between integers and floats.
    pub(super) fn transfer(&mut self, to: VReg, from: VReg, ty: Type) {
        use Form::*;
        match (self.class(to), self.class(from)) {
            (Class::Int, Class::Int) => self.emit_to(to, Addi, &args![from]),
            (Class::Int, _) => self.emit_to(to, by_width(ty, FmvXD, FmvXW), &args![from]),
            (Class::Vector, Class::Int) => {
                self.emit_to(to, by_width(ty, FmvDX, FmvWX), &args![from])
            }
            (Class::Vector, _) => {
                self.emit_to(to, by_width(ty, FsgnjD, FsgnjS), &args![from, from])
            }
            (Class::Lanes, _) => self.lanes_to(Operand::write(to), VmvVV, 0, &args![from]),
        }
    }
}
