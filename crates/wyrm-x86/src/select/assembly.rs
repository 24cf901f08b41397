//! Inline assembly: each constraint becomes an operand for the register allocator.
//!
//! The template is filled in and assembled during emission, once the registers are known.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{Constraint as Place, InstFlags, Operand, Role, VReg};
use wyrm_codegen::registers::{self, Class, RegSet};
use wyrm_codegen::select::class_of;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::{InlineAsm, Opcode, Type, Value};
use wyrm_object::{Label, Target};

use super::build::{Operands, attach};
use super::{Selector, size_of_type};
use crate::abi;
use crate::encoding::{Condition, Mnemonic, Reg, RegKind};
use crate::inline_asm::{Code, Constraint, Constraints, Direction};
use crate::op::{Assembly, AssemblyArg, Op};

/// Operands are numbered in a byte, and each of the statement's can take two registers.
const MAX_OPERANDS: usize = 100;

/// A statement whose operands are being worked out.
#[derive(Default)]
struct Statement {
    args: Vec<AssemblyArg>,
    operands: Operands,
    flags: InstFlags,
    clobbers: RegSet,
    /// The registers that are clobbered or that some operand must have.
    taken: RegSet,
    labels: u8,
    /// Each with its place on the x87 stack.
    x87_inputs: Vec<(u8, Value)>,
    x87_outputs: Vec<(u8, VReg, Type)>,
    flag_outputs: Vec<(Condition, VReg)>,
}

/// The allocator's name for a general or vector register.
fn allocated(reg: Reg) -> Option<registers::Reg> {
    match reg.kind {
        RegKind::St | RegKind::Rip => None,
        RegKind::Xmm | RegKind::Ymm => Some(abi::xmm(reg.number)),
        _ => Some(registers::Reg(reg.number)),
    }
}

fn unsatisfiable(number: usize) -> Error {
    Error::Assembly(format!("operand {number} does not fit its constraint"))
}

impl Selector<'_> {
    pub(super) fn inline_assembly(&mut self, call: Value, asm: &InlineAsm) -> Result<(), Error> {
        let constraints = Constraints::parse(&asm.constraints)?;
        if asm.intel_syntax && !asm.template.trim_ascii().is_empty() {
            return Err(Error::unsupported("inline assembly in Intel syntax"));
        } else if constraints.operands.len() > MAX_OPERANDS {
            return Err(Error::unsupported(format!(
                "inline assembly with over {MAX_OPERANDS} operands"
            )));
        }
        let mut statement = self.assign_operands(call, &constraints)?;
        let x87_leftovers = self.push_x87_inputs(&mut statement, &constraints.clobbers)?;
        let has_aftermath =
            x87_leftovers + statement.x87_outputs.len() + statement.flag_outputs.len() > 0;
        if has_aftermath && self.f.opcode(call) != Opcode::Call {
            return Err(Error::unsupported("a flag or x87 operand of `asm goto`"));
        }

        let mut flags = statement.flags | InstFlags::UNIQUE | InstFlags::CLOBBERS_EARLY;
        if asm.aligns_stack {
            self.stack.has_calls = true;
            flags |= InstFlags::USES_FRAME;
        }
        self.operations
            .assemblies
            .push(Assembly { callee: self.f.callee(call), args: statement.args });
        let op = Op::Assembly(self.operations.assemblies.len() as u32 - 1);
        let op = self.operations.ops.push(op);
        self.push(op, &statement.operands, statement.clobbers, flags);

        for (condition, result) in statement.flag_outputs {
            let byte = (self.temporary(Class::Int).into(), 1);
            self.emit(Mnemonic::setcc(condition), &[byte]);
            self.zero_extend(result, byte);
        }
        statement.x87_outputs.into_iter().for_each(|(_, result, ty)| self.x87_pop(result, ty));
        (0..x87_leftovers).for_each(|_| self.emit(Mnemonic::Fstp, &[(Reg::st(0).into(), 0)]));
        Ok(())
    }

    fn assign_operands(
        &mut self,
        call: Value,
        constraints: &Constraints,
    ) -> Result<Statement, Error> {
        let set_of = |set, reg| set | allocated(reg);
        let fixed =
            constraints.operands.iter().filter_map(Constraint::fixed).fold(RegSet::EMPTY, set_of);
        let clobbers =
            constraints.clobbers.iter().copied().fold(RegSet::EMPTY, set_of) - fixed - abi::RSP;
        let mut statement = Statement {
            clobbers,
            taken: fixed | clobbers | abi::RSP | abi::RBP,
            ..Statement::default()
        };

        let mut arguments = self.f.arguments(call).iter().copied();
        let mut results = self.result_types(self.f.ty(call)).into_iter().zip(0..);
        for (number, constraint) in constraints.operands.iter().enumerate() {
            let arg = match constraint.direction {
                Direction::Label => {
                    statement.labels += 1;
                    (usize::from(statement.labels) < self.f.successors(self.block).len())
                        .then_some(AssemblyArg::Successor(statement.labels))
                }
                _ if constraint.is_indirect => match arguments.next().filter(|&it| {
                    self.f.ty(it).is_ptr() && constraint.codes.contains(&Code::Memory)
                }) {
                    Some(pointer) => Some(AssemblyArg::Memory(attach(
                        self.checked_address(pointer)?,
                        &mut statement.operands,
                        &mut statement.flags,
                    ))),
                    None => None,
                },
                Direction::Input => {
                    arguments.next().and_then(|value| self.input(&mut statement, constraint, value))
                }
                Direction::Output | Direction::EarlyOutput => {
                    results.next().and_then(|(ty, index)| {
                        let result = if self.f.ty(call).is_aggregate() {
                            self.member(call, index)
                        } else {
                            self.vreg(call)
                        };
                        statement.output(constraint, result, ty)
                    })
                }
            };
            statement.args.push(arg.ok_or_else(|| unsatisfiable(number))?);
        }
        match (arguments.next(), results.next()) {
            (None, None) => Ok(statement),
            _ => Err(Error::Assembly("there are more operands than constraints".into())),
        }
    }

    fn input(
        &mut self,
        statement: &mut Statement,
        constraint: &Constraint,
        value: Value,
    ) -> Option<AssemblyArg> {
        let ty = self.f.ty(value);
        if constraint.codes.contains(&Code::Immediate)
            && let Some(immediate) = self.assembly_immediate(value)
        {
            return Some(immediate);
        }
        let x87_place = match *constraint.codes.first()? {
            Code::Tied(output) => match *statement.args.get(output)? {
                AssemblyArg::Register { index, .. } => return self.tie(statement, index, value),
                AssemblyArg::Physical(reg) => Some(reg.number),
                _ => return None,
            },
            Code::Fixed(reg) if reg.kind == RegKind::St => Some(reg.number),
            Code::X87 => {
                (0..8).find(|&place| statement.x87_inputs.iter().all(|input| input.0 != place))
            }
            _ => None,
        };
        if let Some(place) = x87_place {
            statement.x87_inputs.push((place, value));
            return matches!(ty, Type::F32 | Type::F64 | Type::F80)
                .then_some(AssemblyArg::Physical(Reg::st(place)));
        }
        let place = statement.choose_register(constraint, ty)?;
        Some(statement.register(Operand::read(self.reg_to_copy(value)).with(place), ty))
    }

    /// Puts an input in the register of the output that is operand `index`.
    fn tie(&mut self, statement: &mut Statement, index: u8, value: Value) -> Option<AssemblyArg> {
        let (output, mut input) = (statement.operands[usize::from(index)], self.reg_to_copy(value));
        if self.class(output.vreg) != self.class(input) {
            return None;
        }
        // Another operand with the same value must not share a register that is written early.
        if output.role == Role::EarlyDef {
            let (class, mnemonic) = match self.class(input) {
                Class::Int => (Class::Int, Mnemonic::Mov),
                Class::Vector => (Class::Vector, Mnemonic::Movaps),
            };
            let copy = self.temporary(class);
            self.emit(mnemonic, &[(copy.into(), 8), (input.into(), 8)]);
            input = copy;
        }
        let (on_output, on_input) = match output.constraint {
            Place::Reg => (Place::Reuse(statement.operands.len() as u8), Place::Reg),
            fixed @ Place::Fixed(_) => (fixed, fixed),
            _ => return None,
        };
        statement.operands[usize::from(index)] = Operand::write(output.vreg).with(on_output);
        Some(statement.register(Operand::read(input).with(on_input), self.f.ty(value)))
    }

    fn assembly_immediate(&self, value: Value) -> Option<AssemblyArg> {
        let inst = &self.f[value];
        if let Some((global, offset)) = inst.global() {
            return Some(AssemblyArg::Address(Symbols::global(global).into(), offset));
        } else if let Some((function, label)) = inst.block_address() {
            return Some(AssemblyArg::Address(
                Target::LabelIn(Symbols::global(function), Label(label.0)),
                0,
            ));
        } else if inst.opcode == Opcode::PtrToInt {
            return self.assembly_immediate(inst.arg(0));
        }
        self.as_immediate(value).or(self.f.as_i64(value)).map(AssemblyArg::Immediate)
    }

    /// Returns how many inputs are still on the stack once the outputs have been popped. The
    /// assembly itself pops those that it clobbers or replaces.
    fn push_x87_inputs(
        &mut self,
        statement: &mut Statement,
        clobbers: &[Reg],
    ) -> Result<usize, Error> {
        statement.x87_inputs.sort_by_key(|input| input.0);
        statement.x87_outputs.sort_by_key(|output| output.0);
        let are_on_top = |places: &mut dyn Iterator<Item = u8>| {
            places.zip(0..).all(|(place, depth)| place == depth)
        };
        if !are_on_top(&mut statement.x87_inputs.iter().map(|it| it.0))
            || !are_on_top(&mut statement.x87_outputs.iter().map(|it| it.0))
        {
            return Err(Error::Assembly("x87 operands must be the top of the stack".into()));
        }
        statement.x87_inputs.iter().rev().for_each(|&(_, value)| self.x87_push(value));
        let is_popped = |place: u8| {
            clobbers.contains(&Reg::st(place)) || usize::from(place) < statement.x87_outputs.len()
        };
        Ok(statement.x87_inputs.iter().filter(|input| !is_popped(input.0)).count())
    }
}

impl Statement {
    fn output(&mut self, constraint: &Constraint, result: VReg, ty: Type) -> Option<AssemblyArg> {
        match *constraint.codes.first()? {
            Code::Flag(condition) if ty.is_int() => {
                self.flag_outputs.push((condition, result));
                Some(AssemblyArg::Immediate(0))
            }
            Code::Fixed(reg)
                if reg.kind == RegKind::St && matches!(ty, Type::F32 | Type::F64 | Type::F80) =>
            {
                self.x87_outputs.push((reg.number, result, ty));
                Some(AssemblyArg::Physical(reg))
            }
            _ => {
                let write = if constraint.direction == Direction::EarlyOutput {
                    Operand::write_early
                } else {
                    Operand::write
                };
                let place = self.choose_register(constraint, ty)?;
                Some(self.register(write(result).with(place), ty))
            }
        }
    }

    /// The first of the constraint's choices that is a register for this type.
    fn choose_register(&mut self, constraint: &Constraint, ty: Type) -> Option<Place> {
        constraint.codes.iter().filter(|_| ty != Type::F80).find_map(|&code| {
            match (code, class_of(ty)) {
                (Code::General, Class::Int) | (Code::Vector, Class::Vector) => Some(Place::Reg),
                (Code::Fixed(reg), class) => {
                    let reg = allocated(reg).filter(|&reg| {
                        reg != abi::RSP && (reg.0 >= abi::FIRST_XMM) == (class == Class::Vector)
                    })?;
                    Some(Place::Fixed(reg))
                }
                // The allocator has no such class, so any free one of these registers is asked for.
                (Code::Legacy(count), Class::Int) => {
                    let reg = (RegSet((1 << count) - 1) - self.taken).first()?;
                    self.taken |= reg;
                    Some(Place::Fixed(reg))
                }
                _ => None,
            }
        })
    }

    fn register(&mut self, operand: Operand, ty: Type) -> AssemblyArg {
        self.operands.push(operand);
        AssemblyArg::Register { index: self.operands.len() as u8 - 1, size: size_of_type(ty) }
    }
}
