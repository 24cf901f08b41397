//! The constraints of inline assembly that are x86's own: its letters, the flags and the x87 stack.

use wyrm_codegen::Error;
use wyrm_codegen::inline_asm::{Arg, AssemblyRules, Code, Dialect, Statement};
use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::{self, Class, RegSet};
use wyrm_ir::target::Features;
use wyrm_ir::{Type, Value};

use super::build::{attach, immediate};
use super::{Selector, is_wide, size_of_type};
use crate::abi;
use crate::encoding::{Condition, Mnemonic, Reg, RegKind};
use crate::op::{AssemblyArg, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Own {
    /// This place on the x87 stack, or else any.
    X87(Option<u8>),
    /// An output that is this test of the flags.
    Flag(Condition),
}

#[derive(Default)]
pub struct Notes {
    /// Each with its place on the x87 stack, unless any will do, and its number in the template.
    x87_inputs: Vec<(Option<u8>, usize, Value)>,
    x87_outputs: Vec<(u8, VReg, Type)>,
    flags: Vec<(Condition, VReg)>,
}

impl Dialect for Own {
    fn letter(code: &str) -> Option<Code<Self>> {
        let general = |number| Code::Fixed(Class::Int, registers::Reg(number));
        Some(match code {
            "q" | "l" => Code::Any(Class::Int),
            "Q" => Code::Among(Class::Int, RegSet(0xf)),
            "R" => Code::Among(Class::Int, RegSet(0xff) - abi::RSP - abi::RBP),
            "a" | "A" => general(0),
            "c" => general(1),
            "d" => general(2),
            "b" => general(3),
            "S" => general(6),
            "D" => general(7),
            "x" | "v" | "^Yi" | "^Yt" | "^Y2" => Code::Any(Class::Vector),
            "^Yz" => Code::Fixed(Class::Vector, abi::xmm(0)),
            "f" => Code::Own(Self::X87(None)),
            "t" => Code::Own(Self::X87(Some(0))),
            "u" => Code::Own(Self::X87(Some(1))),
            "^Ws" => Code::Symbol,
            "e" => Code::Number(|it| i32::try_from(it).is_ok()),
            "Z" => Code::Number(|it| u32::try_from(it).is_ok()),
            "I" => Code::Number(|it| (0..32).contains(&it)),
            "J" => Code::Number(|it| (0..64).contains(&it)),
            "K" => Code::Number(|it| (-128..128).contains(&it)),
            "L" => Code::Number(|it| matches!(it, 0xff | 0xffff | 0xffff_ffff)),
            "M" => Code::Number(|it| (0..4).contains(&it)),
            "N" => Code::Number(|it| (0..256).contains(&it)),
            "O" => Code::Number(|it| (0..128).contains(&it)),
            _ => return None,
        })
    }

    fn named(name: &str) -> Option<Code<Self>> {
        if let Some(condition) = name.strip_prefix("@cc") {
            return Some(Code::Own(Self::Flag(Condition::from_name(condition.as_bytes())?)));
        }
        let reg = Reg::from_name(&name.replace("zmm", "xmm")).filter(|&reg| reg != Reg::RIP)?;
        Some(match (reg.kind, registers::Reg(reg.number)) {
            (RegKind::Xmm | RegKind::Ymm, _) => Code::Fixed(Class::Vector, abi::xmm(reg.number)),
            (RegKind::St, _) => Code::Own(Self::X87(Some(reg.number))),
            _ if reg.size().is_none() || reg.kind == RegKind::HighByte => return None,
            (_, abi::RSP) => Code::Reserved(abi::RSP),
            (_, general) => Code::Fixed(Class::Int, general),
        })
    }

    fn clobbered(name: &str) -> Option<Code<Self>> {
        match Reg::from_name(name).filter(|reg| reg.kind == RegKind::HighByte) {
            Some(reg) => Some(Code::Fixed(Class::Int, registers::Reg(reg.number))),
            None => Self::named(name),
        }
    }
}

fn is_x87_type(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64 | Type::F80)
}

impl<'a> AssemblyRules<'a> for Selector<'a> {
    type Dialect = Own;
    type Arg = AssemblyArg;
    type Notes = Notes;

    const FRAME_POINTER: registers::Reg = abi::RBP;

    fn operand(&mut self, value: Value) -> VReg {
        self.reg_to_copy(value)
    }

    fn transfer(&mut self, from: VReg, to: VReg, ty: Type) {
        let mnemonic = match (self.class(from), self.class(to)) {
            (Class::Int, Class::Int) => Mnemonic::Mov,
            (Class::Vector, Class::Vector) => Mnemonic::Movaps,
            _ => Mnemonic::Movq,
        };
        let size = if is_wide(ty) { 32 } else { 8 };
        self.emit(mnemonic, &[(to.into(), size), (from.into(), size)]);
    }

    fn read_reserved(&mut self, from: registers::Reg, to: VReg) {
        self.emit(Mnemonic::Mov, &[(to.into(), 8), (Reg::gpr(from.0, 8).into(), 8)]);
    }

    fn fits(&self, ty: Type, class: Class) -> bool {
        let widest_vector = if self.has(Features::AVX) { 256 } else { 128 };
        ty != Type::F80 && ty.bits() <= if class == Class::Int { 64 } else { widest_vector }
    }

    fn memory(
        &mut self,
        statement: &mut Statement<'a, Self>,
        pointer: Value,
    ) -> Option<AssemblyArg> {
        let memory = self.checked_address(pointer).ok()?;
        Some(AssemblyArg::Memory(attach(memory, &mut statement.operands, &mut statement.flags)))
    }

    fn store_output(&mut self, pointer: Value, from: VReg, ty: Type) -> Result<(), Error> {
        let memory = self.checked_address(pointer)?;
        self.store_bytes(memory, size_of_type(ty), from);
        Ok(())
    }

    fn own_output(
        &mut self,
        statement: &mut Statement<'a, Self>,
        code: Own,
        result: VReg,
        ty: Type,
    ) -> Option<Arg<AssemblyArg>> {
        match code {
            Own::Flag(condition) if ty.is_int() => {
                statement.notes.flags.push((condition, result));
                Some(Arg::Immediate(0))
            }
            Own::X87(Some(depth)) if is_x87_type(ty) => {
                statement.notes.x87_outputs.push((depth, result, ty));
                Some(Arg::Own(AssemblyArg::X87(depth)))
            }
            _ => None,
        }
    }

    fn own_input(
        &mut self,
        statement: &mut Statement<'a, Self>,
        code: Own,
        value: Value,
    ) -> Option<Arg<AssemblyArg>> {
        let Own::X87(depth) = code else { return None };
        statement.notes.x87_inputs.push((depth, statement.args.len(), value));
        is_x87_type(self.f.ty(value)).then_some(Arg::Own(AssemblyArg::X87(0)))
    }

    fn finish(&mut self, statement: &mut Statement<'a, Self>) -> Result<(), Error> {
        let x87_leftovers = self.push_x87_inputs(statement)?;
        let Notes { x87_outputs, flags, .. } = std::mem::take(&mut statement.notes);
        let bits = self.divert_bits(statement);
        if x87_leftovers + x87_outputs.len() + flags.len() + bits.len() > 0 {
            statement.check_falls_through(self)?;
        }
        statement.write(self, |Self { operations, .. }, assembly| {
            operations.assemblies.push(assembly);
            operations.ops.push(Op::Assembly(operations.assemblies.len() as u32 - 1))
        });
        x87_outputs.into_iter().for_each(|(_, result, ty)| self.x87_pop(result, ty));
        (0..x87_leftovers).for_each(|_| self.emit(Mnemonic::Fstp, &[(Reg::st(0).into(), 0)]));
        for (condition, result) in flags {
            let byte = (self.temporary(Class::Int).into(), 1);
            self.emit(Mnemonic::setcc(condition), &[byte]);
            self.zero_extend(result, byte);
        }
        for [result, raw] in bits {
            self.modify(Mnemonic::And, result, &[(raw.into(), 4), immediate(1)]);
        }
        Ok(())
    }
}

impl<'a> Selector<'a> {
    /// Gives each `i1` output a temporary, since only its lowest bit counts. Returns both registers.
    fn divert_bits(&mut self, statement: &mut Statement<'a, Self>) -> Vec<[VReg; 2]> {
        let mut bits = Vec::new();
        for arg in &statement.args {
            if let &Arg::Register { index, ty: Type::I1 } = arg
                && let operand = &mut statement.operands[usize::from(index)]
                && !operand.is_use()
                && self.class(operand.vreg) == Class::Int
            {
                let raw = self.temporary(Class::Int);
                bits.push([std::mem::replace(&mut operand.vreg, raw), raw]);
            }
        }
        bits
    }

    /// Returns how many inputs are still on the stack once the outputs have been popped. The
    /// assembly itself pops those that it clobbers or replaces.
    fn push_x87_inputs(&mut self, statement: &mut Statement<'a, Self>) -> Result<usize, Error> {
        let Statement { notes, args, clobbers, .. } = statement;
        let Notes { x87_inputs: inputs, x87_outputs: outputs, .. } = notes;
        inputs.sort_by_key(|input| input.0.unwrap_or(u8::MAX));
        outputs.sort_by_key(|output| output.0);
        if inputs.len() > 8
            || inputs.iter().zip(0..).any(|(input, depth)| input.0.is_some_and(|it| it != depth))
            || outputs.iter().zip(0..).any(|(output, depth)| output.0 != depth)
        {
            return Err(Error::Assembly("x87 operands must be the top of the stack".into()));
        }
        for (depth, &(_, number, value)) in inputs.iter().enumerate().rev() {
            args[number] = Arg::Own(AssemblyArg::X87(depth as u8));
            self.x87_push(value);
        }
        let is_popped = |depth: u8| {
            usize::from(depth) < outputs.len()
                || clobbers
                    .iter()
                    .any(|it| matches!(*it, Code::Own(Own::X87(it)) if it == Some(depth)))
        };
        Ok(inputs.iter().filter(|input| !input.0.is_some_and(is_popped)).count())
    }
}
