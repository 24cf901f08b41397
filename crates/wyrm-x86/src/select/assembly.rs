//! Inline assembly: each constraint becomes an operand for the register allocator.
//!
//! The template is filled in and assembled during emission, once the registers are known. What the
//! allocator cannot provide (the flags, the x87 stack, a float in a general register) takes
//! instructions before and after the statement.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{Constraint as Place, InstFlags, Operand, Role, VReg};
use wyrm_codegen::registers::{self, Class, RegSet};
use wyrm_codegen::select::class_of;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::target::Features;
use wyrm_ir::{InlineAsm, Opcode, Type, Value};
use wyrm_object::{Label, Target};

use super::build::{Memory, Operands, attach};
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
    /// The registers that are clobbered or that some operand must have.
    taken: RegSet,
    labels: u8,
    /// Each with its place on the x87 stack, unless any will do, and its number in the template.
    x87_inputs: Vec<(Option<u8>, usize, Value)>,
    x87_outputs: Vec<(u8, VReg, Type)>,
    afterwards: Vec<Step>,
}

/// Brings an output from where the statement leaves it.
enum Step {
    SetIf(Condition, VReg),
    ReadStackPointer(VReg),
    Transfer { from: VReg, to: VReg },
    Store { from: VReg, to: Memory, size: u8 },
}

/// The allocator's name for a general or vector register.
fn allocated(reg: Reg) -> Option<registers::Reg> {
    match reg.kind {
        RegKind::Xmm | RegKind::Ymm => Some(abi::xmm(reg.number)),
        _ => reg.size().map(|_| registers::Reg(reg.number)),
    }
}

fn is_x87_type(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64 | Type::F80)
}

impl Selector<'_> {
    pub(super) fn inline_assembly(&mut self, call: Value, asm: &InlineAsm) -> Result<(), Error> {
        let constraints = Constraints::parse(&asm.constraints)?;
        if constraints.operands.len() > MAX_OPERANDS {
            return Err(Error::unsupported(format!(
                "inline assembly with over {MAX_OPERANDS} operands"
            )));
        }
        let add = |set, reg| set | allocated(reg);
        let fixed =
            constraints.operands.iter().filter_map(Constraint::fixed).fold(RegSet::EMPTY, add);
        let clobbers =
            constraints.clobbers.iter().copied().fold(RegSet::EMPTY, add) - fixed - abi::RSP;
        let mut statement =
            Statement { taken: fixed | clobbers | abi::RSP | abi::RBP, ..Statement::default() };
        self.assign_operands(&mut statement, call, &constraints)?;
        statement.check_fixed_registers()?;
        let x87_leftovers = self.push_x87_inputs(&mut statement, &constraints.clobbers)?;
        if x87_leftovers + statement.x87_outputs.len() + statement.afterwards.len() > 0
            && self.f.opcode(call) != Opcode::Call
        {
            return Err(Error::unsupported(
                "an output of `asm goto` that is not simply a register or memory",
            ));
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
        self.push(op, &statement.operands, clobbers, flags);

        statement.x87_outputs.into_iter().for_each(|(_, result, ty)| self.x87_pop(result, ty));
        (0..x87_leftovers).for_each(|_| self.emit(Mnemonic::Fstp, &[(Reg::st(0).into(), 0)]));
        statement.afterwards.into_iter().for_each(|step| self.fetch_output(step));
        Ok(())
    }

    fn fetch_output(&mut self, step: Step) {
        match step {
            Step::SetIf(condition, result) => {
                let byte = (self.temporary(Class::Int).into(), 1);
                self.emit(Mnemonic::setcc(condition), &[byte]);
                self.zero_extend(result, byte);
            }
            Step::ReadStackPointer(result) => {
                self.emit(Mnemonic::Mov, &[(result.into(), 8), (Reg::RSP.into(), 8)])
            }
            Step::Transfer { from, to } => self.transfer(from, to),
            Step::Store { from, to, size } => self.store_bytes(to, size, from),
        }
    }

    /// Copies a register to one of either class.
    fn transfer(&mut self, from: VReg, to: VReg) {
        let mnemonic = match (self.class(from), self.class(to)) {
            (Class::Int, Class::Int) => Mnemonic::Mov,
            (Class::Vector, Class::Vector) => Mnemonic::Movaps,
            _ => Mnemonic::Movq,
        };
        self.emit(mnemonic, &[(to.into(), 8), (from.into(), 8)]);
    }

    fn assign_operands(
        &mut self,
        statement: &mut Statement,
        call: Value,
        constraints: &Constraints,
    ) -> Result<(), Error> {
        let params = &self.context.module.signatures[self.f[call].signature()].params;
        let mut arguments = self.f.arguments(call).iter().copied().zip(params);
        let mut results = self.result_types(self.f.ty(call)).into_iter().zip(0..);
        for (number, constraint) in constraints.operands.iter().enumerate() {
            let arg = match constraint.direction {
                Direction::Label => {
                    statement.labels += 1;
                    let exists =
                        usize::from(statement.labels) < self.f.successors(self.block).len();
                    exists.then_some(AssemblyArg::Successor(statement.labels))
                }
                _ if constraint.is_indirect => arguments.next().and_then(|(pointer, param)| {
                    let memory = self.checked_address(pointer).ok()?;
                    if constraint.prefers_memory && !constraints.is_tied(number) {
                        return Some(AssemblyArg::Memory(attach(
                            memory,
                            &mut statement.operands,
                            &mut statement.flags,
                        )));
                    }
                    self.indirect_output(statement, constraint, memory, param.attrs.pointee)
                }),
                Direction::Input => {
                    arguments.next().and_then(|(value, _)| self.input(statement, constraint, value))
                }
                Direction::Output | Direction::EarlyOutput => {
                    results.next().and_then(|(ty, index)| {
                        let result = if self.f.ty(call).is_aggregate() {
                            self.member(call, index)
                        } else {
                            self.vreg(call)
                        };
                        self.output(statement, constraint, result, ty)
                    })
                }
            };
            let unfit = || Error::Assembly(format!("operand {number} does not fit its constraint"));
            statement.args.push(arg.ok_or_else(unfit)?);
        }
        match (arguments.next(), results.next()) {
            (None, None) => Ok(()),
            _ => Err(Error::Assembly("there are more operands than constraints".into())),
        }
    }

    /// An output that is made in a register and then stored.
    fn indirect_output(
        &mut self,
        statement: &mut Statement,
        constraint: &Constraint,
        to: Memory,
        ty: Type,
    ) -> Option<AssemblyArg> {
        let ty = match self.context.module.types.store_size(ty) {
            _ if constraint.direction == Direction::Input => return None,
            size @ (1 | 2 | 4 | 8) if !ty.is_float() => Type::int(8 * size as u32),
            2 | 4 | 8 | 16 if ty.is_float() || ty.is_vector() => ty,
            32 if self.has(Features::AVX) && ty.is_vector() => ty,
            _ => return None,
        };
        let from = self.temporary(class_of(ty));
        let arg = self.output(statement, constraint, from, ty)?;
        statement.afterwards.push(Step::Store { from, to, size: size_of_type(ty) });
        Some(arg)
    }

    fn output(
        &mut self,
        statement: &mut Statement,
        constraint: &Constraint,
        result: VReg,
        ty: Type,
    ) -> Option<AssemblyArg> {
        match *constraint.codes.first()? {
            Code::Flag(condition) if ty.is_int() => {
                // The flags are read before anything else can change them.
                statement.afterwards.insert(0, Step::SetIf(condition, result));
                Some(AssemblyArg::Immediate(0))
            }
            Code::Fixed(Reg::RSP) if class_of(ty) == Class::Int => {
                statement.afterwards.push(Step::ReadStackPointer(result));
                Some(AssemblyArg::Physical(Reg::RSP))
            }
            Code::Fixed(reg) if reg.kind == RegKind::St && is_x87_type(ty) => {
                statement.x87_outputs.push((reg.number, result, ty));
                Some(AssemblyArg::Physical(reg))
            }
            _ => {
                let (class, place) = statement.choose_register(constraint, ty)?;
                let written = if class == class_of(ty) { result } else { self.temporary(class) };
                if written != result {
                    statement.afterwards.push(Step::Transfer { from: written, to: result });
                }
                let write = if constraint.direction == Direction::EarlyOutput {
                    Operand::write_early
                } else {
                    Operand::write
                };
                Some(statement.register(write(written).with(place), ty))
            }
        }
    }

    fn input(
        &mut self,
        statement: &mut Statement,
        constraint: &Constraint,
        value: Value,
    ) -> Option<AssemblyArg> {
        let ty = self.f.ty(value);
        if let Some(immediate) = self.assembly_immediate(constraint, value) {
            return Some(immediate);
        }
        let reg = match *constraint.codes.first()? {
            Code::Tied(output) => match *statement.args.get(output)? {
                AssemblyArg::Register { index, .. } => return self.tie(statement, index, value),
                AssemblyArg::Physical(reg) => Some(reg),
                _ => return None,
            },
            Code::Fixed(reg) if reg.kind == RegKind::St || reg == Reg::RSP => Some(reg),
            Code::X87 => None,
            _ => {
                let (class, place) = statement.choose_register(constraint, ty)?;
                // An input that names an output's register is tied to it.
                let is_its_output =
                    |it: &Operand| place != Place::Reg && it.constraint == place && !it.is_use();
                if let Some(index) = statement.operands.iter().position(is_its_output) {
                    return self.tie(statement, index as u8, value);
                }
                let input = self.in_class(value, class, false);
                return Some(statement.register(Operand::read(input).with(place), ty));
            }
        };
        if reg != Some(Reg::RSP) {
            is_x87_type(ty).then(|| {
                statement.x87_inputs.push((reg.map(|reg| reg.number), statement.args.len(), value))
            })?;
        }
        Some(AssemblyArg::Physical(reg.unwrap_or(Reg::st(0))))
    }

    /// A register of this class that holds `value`. With `is_private`, nothing else uses it.
    fn in_class(&mut self, value: Value, class: Class, is_private: bool) -> VReg {
        let original = self.reg_to_copy(value);
        if self.class(original) == class && !is_private {
            return original;
        }
        let copy = self.temporary(class);
        self.transfer(original, copy);
        copy
    }

    /// Puts an input in the register of the output that is operand `index`.
    fn tie(&mut self, statement: &mut Statement, index: u8, value: Value) -> Option<AssemblyArg> {
        let output = statement.operands[usize::from(index)];
        let (on_output, on_input) = match output.constraint {
            _ if output.is_use() => return None,
            Place::Reg => (Place::Reuse(statement.operands.len() as u8), Place::Reg),
            fixed @ Place::Fixed(_) => (fixed, fixed),
            _ => return None,
        };
        // Another operand with the same value must not share a register that is written early.
        let input = self.in_class(value, self.class(output.vreg), output.role == Role::EarlyDef);
        statement.operands[usize::from(index)] = Operand::write(output.vreg).with(on_output);
        Some(statement.register(Operand::read(input).with(on_input), self.f.ty(value)))
    }

    /// A symbol is an immediate only where nothing else will do, since position-independent code
    /// cannot hold its address.
    fn assembly_immediate(&self, constraint: &Constraint, value: Value) -> Option<AssemblyArg> {
        let inst = &self.f[value];
        let (target, offset) = match inst.opcode {
            Opcode::PtrToInt => return self.assembly_immediate(constraint, inst.arg(0)),
            Opcode::Int => {
                let signed = self.as_immediate(value).or(self.f.as_i64(value))?;
                let readings = [signed, self.f.as_u64(value)? as i64];
                return readings
                    .into_iter()
                    .find(|&number| constraint.takes_number(number))
                    .map(AssemblyArg::Immediate);
            }
            _ if !constraint.takes_symbol() => return None,
            _ if let Some((function, label)) = inst.block_address() => {
                (Target::LabelIn(Symbols::global(function), Label(label.0)), 0)
            }
            _ => inst.global().map(|(global, offset)| (Symbols::global(global).into(), offset))?,
        };
        Some(AssemblyArg::Address(target, offset))
    }

    /// Returns how many inputs are still on the stack once the outputs have been popped. The
    /// assembly itself pops those that it clobbers or replaces.
    fn push_x87_inputs(
        &mut self,
        statement: &mut Statement,
        clobbers: &[Reg],
    ) -> Result<usize, Error> {
        let Statement { x87_inputs: inputs, x87_outputs: outputs, args, .. } = statement;
        inputs.sort_by_key(|input| input.0.unwrap_or(u8::MAX));
        outputs.sort_by_key(|output| output.0);
        if inputs.len() > 8
            || inputs
                .iter()
                .zip(0..)
                .any(|(input, depth)| input.0.is_some_and(|place| place != depth))
            || outputs.iter().zip(0..).any(|(output, depth)| output.0 != depth)
        {
            return Err(Error::Assembly("x87 operands must be the top of the stack".into()));
        }
        for (depth, &(_, number, value)) in inputs.iter().enumerate().rev() {
            args[number] = AssemblyArg::Physical(Reg::st(depth as u8));
            self.x87_push(value);
        }
        let is_popped =
            |place: u8| clobbers.contains(&Reg::st(place)) || usize::from(place) < outputs.len();
        Ok(inputs.iter().filter(|input| !input.0.is_some_and(is_popped)).count())
    }
}

impl Statement {
    /// The first of the constraint's registers that suits the type, or else that can hold its bits.
    fn choose_register(&mut self, constraint: &Constraint, ty: Type) -> Option<(Class, Place)> {
        let offer = |&code: &Code| match code {
            Code::General => Some((Class::Int, Place::Reg)),
            Code::Vector => Some((Class::Vector, Place::Reg)),
            Code::Fixed(reg) => {
                let reg = allocated(reg).filter(|&reg| reg != abi::RSP)?;
                Some((
                    if reg.0 >= abi::FIRST_XMM { Class::Vector } else { Class::Int },
                    Place::Fixed(reg),
                ))
            }
            // The allocator has no such class, so any free one of these registers is asked for.
            Code::Legacy(count) => {
                Some((Class::Int, Place::Fixed((RegSet((1 << count) - 1) - self.taken).first()?)))
            }
            _ => None,
        };
        let offers = || constraint.codes.iter().filter(|_| ty != Type::F80).filter_map(offer);
        let chosen = offers()
            .find(|offer| offer.0 == class_of(ty))
            .or_else(|| offers().find(|_| ty.bits() <= 64))?;
        if let Place::Fixed(reg) = chosen.1 {
            self.taken |= reg;
        }
        Some(chosen)
    }

    /// A register holds one input and one output, unless the output is written early.
    fn check_fixed_registers(&self) -> Result<(), Error> {
        let collide = |a: &Operand, b: &Operand| {
            let is_handed_over =
                matches!((a.role, b.role), (Role::Def, Role::Use) | (Role::Use, Role::Def));
            matches!(a.constraint, Place::Fixed(_))
                && a.constraint == b.constraint
                && a.vreg != b.vreg
                && !is_handed_over
        };
        match self.operands.iter().any(|a| self.operands.iter().any(|b| collide(a, b))) {
            true => Err(Error::Assembly("two operands ask for the same register".into())),
            false => Ok(()),
        }
    }

    fn register(&mut self, operand: Operand, ty: Type) -> AssemblyArg {
        self.operands.push(operand);
        AssemblyArg::Register { index: self.operands.len() as u8 - 1, size: size_of_type(ty) }
    }
}
