//! Turns each constraint of a statement into an operand for the register allocator.
//!
//! What the allocator cannot provide (the flags, a float in a general register, an output that
//! goes to memory) takes instructions before and after the statement.

use std::ops::DerefMut;

use smallvec::SmallVec;
use wyrm_ir::{InlineAsm, Opcode, Type, Value};
use wyrm_object::{Label, Target};

use super::constraints::{Code, Constraint, Constraints, Dialect, Direction};
use crate::context::Error;
use crate::mir::{Constraint as Place, InstFlags, OpId, Operand, Role, VReg};
use crate::registers::{Class, Reg, RegSet};
use crate::select::{Selection, class_of};
use crate::symbols::Symbols;

/// Operands are numbered in a byte, and each of the statement's can take two registers.
const MAX_OPERANDS: usize = 100;

/// A statement as emission needs it.
#[derive(Debug)]
pub struct Assembly<A> {
    /// The constant that holds the template.
    pub callee: Value,
    /// Numbered as in the template.
    pub args: Vec<Arg<A>>,
}

/// What the template gets for an operand.
#[derive(Clone, Copy, Debug)]
pub enum Arg<A> {
    /// The register of the machine IR operand with this index.
    Register {
        index: u8,
        ty: Type,
    },
    Reserved(Reg),
    Immediate(i64),
    Address(Target, i64),
    /// The label of the block's successor with this index.
    Successor(u8),
    Own(A),
}

/// What a target's selection does for inline assembly.
pub trait AssemblyRules<'a>: DerefMut<Target = Selection<'a>> + Sized {
    type Dialect: Dialect;

    /// An operand in memory, or one for a [`Code::Own`].
    type Arg: Copy;

    /// What the machine remembers of its own constraints until the statement is written.
    type Notes: Default;

    const FRAME_POINTER: Reg;

    /// The register from which the statement takes `value`.
    fn operand(&mut self, value: Value) -> VReg;

    /// Copies a value of this type to a register of either class.
    fn transfer(&mut self, from: VReg, to: VReg, ty: Type);

    fn read_reserved(&mut self, from: Reg, to: VReg);

    /// Whether a value of this type can be in one register of this class.
    fn fits(&self, ty: Type, class: Class) -> bool;

    /// The memory at `pointer`. The registers of its address are added to the statement.
    fn memory(&mut self, statement: &mut Statement<'a, Self>, pointer: Value) -> Option<Self::Arg>;

    fn store_output(&mut self, pointer: Value, from: VReg, ty: Type) -> Result<(), Error>;

    /// An output whose constraint starts with a [`Code::Own`].
    fn own_output(
        &mut self,
        _: &mut Statement<'a, Self>,
        _: Self::Dialect,
        _result: VReg,
        _: Type,
    ) -> Option<Arg<Self::Arg>> {
        None
    }

    /// An input whose constraint starts with a [`Code::Own`], or that is tied to such an output.
    fn own_input(
        &mut self,
        _: &mut Statement<'a, Self>,
        _: Self::Dialect,
        _: Value,
    ) -> Option<Arg<Self::Arg>> {
        None
    }

    /// Writes the statement with [`Statement::write`], and around it what the notes call for.
    fn finish(&mut self, statement: &mut Statement<'a, Self>) -> Result<(), Error>;
}

/// A statement whose operands are being worked out.
pub struct Statement<'a, R: AssemblyRules<'a>> {
    pub args: Vec<Arg<R::Arg>>,
    pub operands: SmallVec<[Operand; 8]>,
    pub flags: InstFlags,
    pub clobbers: Vec<Code<R::Dialect>>,
    pub notes: R::Notes,
    call: Value,
    /// The registers that some operand must have.
    taken: RegSet,
    labels: u8,
    afterwards: Vec<Step>,
}

/// Brings an output from where the statement leaves it.
enum Step {
    ReadReserved(Reg, VReg),
    Transfer { from: VReg, to: VReg, ty: Type },
    Store { from: VReg, to: Value, ty: Type },
}

/// Selects a call of inline assembly.
pub fn select<'a>(
    rules: &mut impl AssemblyRules<'a>,
    call: Value,
    asm: &InlineAsm,
) -> Result<(), Error> {
    try_select(rules, call, asm).map_err(|error| error.at(&asm.origin))
}

fn try_select<'a, R: AssemblyRules<'a>>(
    rules: &mut R,
    call: Value,
    asm: &InlineAsm,
) -> Result<(), Error> {
    let mut constraints = Constraints::parse(&asm.constraints)?;
    if constraints.operands.len() > MAX_OPERANDS {
        let what = format!("inline assembly with over {MAX_OPERANDS} operands");
        return Err(Error::unsupported(what));
    }
    let mut statement = Statement::<R> {
        args: Vec::new(),
        operands: SmallVec::new(),
        flags: InstFlags::UNIQUE | InstFlags::CLOBBERS_EARLY,
        clobbers: std::mem::take(&mut constraints.clobbers),
        notes: R::Notes::default(),
        call,
        taken: fixed_registers(constraints.operands.iter().flat_map(|it| &it.codes)),
        labels: 0,
        afterwards: Vec::new(),
    };
    if asm.aligns_stack {
        rules.stack.has_calls = true;
        statement.flags |= InstFlags::USES_FRAME;
    }
    statement.assign_operands(rules, &constraints)?;
    statement.check_fixed_registers()?;
    if !statement.afterwards.is_empty() {
        statement.check_falls_through(rules)?;
    }
    rules.finish(&mut statement)?;
    for step in statement.afterwards {
        match step {
            Step::ReadReserved(from, to) => rules.read_reserved(from, to),
            Step::Transfer { from, to, ty } => rules.transfer(from, to, ty),
            Step::Store { from, to, ty } => rules.store_output(to, from, ty)?,
        }
    }
    Ok(())
}

fn fixed_registers<'c, D: 'c>(codes: impl IntoIterator<Item = &'c Code<D>>) -> RegSet {
    codes.into_iter().fold(RegSet::EMPTY, |set, code| set | code.fixed())
}

impl<'a, R: AssemblyRules<'a>> Statement<'a, R> {
    /// Appends the statement's instruction. `define` keeps the assembly and gives its operation.
    pub fn write(&mut self, rules: &mut R, define: impl FnOnce(&mut R, Assembly<R::Arg>) -> OpId) {
        let (callee, args) = (rules.f.callee(self.call), std::mem::take(&mut self.args));
        let op = define(rules, Assembly { callee, args });
        rules.stack.loses_frame_pointer |= self.clobbers.iter().any(|code| {
            matches!(*code, Code::Fixed(_, reg) | Code::Reserved(reg) if reg == R::FRAME_POINTER)
        });
        let takes_it =
            |it: &Operand| it.is_use() && it.constraint == Place::Fixed(R::FRAME_POINTER);
        rules.stack.loses_frame_pointer |= self.operands.iter().any(takes_it);
        rules.push(op, &self.operands, fixed_registers(&self.clobbers), self.flags);
    }

    /// Refuses `asm goto`, after which no code can fetch an output.
    pub fn check_falls_through(&self, rules: &R) -> Result<(), Error> {
        let what = "an output of `asm goto` that is not simply a register or memory";
        if rules.f.opcode(self.call) == Opcode::Call {
            Ok(())
        } else {
            Err(Error::unsupported(what))
        }
    }

    /// Adds an operand for the allocator, and returns its index.
    pub fn add(&mut self, operand: Operand) -> u8 {
        self.operands.push(operand);
        self.operands.len() as u8 - 1
    }

    fn assign_operands(
        &mut self,
        rules: &mut R,
        constraints: &Constraints<R::Dialect>,
    ) -> Result<(), Error> {
        let (f, call) = (rules.f, self.call);
        let mut arguments = f.arguments(call).iter().copied().zip(&rules.signature_at(call).params);
        let mut results = rules.result_types(f.ty(call)).into_iter().zip(0..);
        for (number, constraint) in constraints.operands.iter().enumerate() {
            let arg = match constraint.direction {
                Direction::Label => {
                    self.labels += 1;
                    let exists = usize::from(self.labels) < f.successors(rules.block).len();
                    exists.then_some(Arg::Successor(self.labels))
                }
                _ if constraint.is_indirect => arguments.next().and_then(|(pointer, param)| {
                    if constraint.prefers_memory && !constraints.is_tied(number) {
                        return rules.memory(self, pointer).map(Arg::Own);
                    }
                    self.indirect_output(rules, constraint, pointer, param.attrs.pointee)
                }),
                Direction::Input => arguments
                    .next()
                    .and_then(|(value, _)| self.input(rules, constraints, constraint, value)),
                Direction::Output | Direction::EarlyOutput => {
                    results.next().and_then(|(ty, index)| {
                        let result = match f.ty(call).is_aggregate() {
                            true => rules.member(call, index),
                            false => rules.vreg(call),
                        };
                        self.output(rules, constraint, result, ty)
                    })
                }
            };
            let unfit = || Error::Assembly(format!("operand {number} does not fit its constraint"));
            self.args.push(arg.ok_or_else(unfit)?);
        }
        match (arguments.next(), results.next()) {
            (None, None) => Ok(()),
            _ => Err(Error::Assembly("there are more operands than constraints".into())),
        }
    }

    /// An output that is made in a register and then stored.
    fn indirect_output(
        &mut self,
        rules: &mut R,
        constraint: &Constraint<R::Dialect>,
        to: Value,
        ty: Type,
    ) -> Option<Arg<R::Arg>> {
        let ty = match rules.context.module.types.store_size(ty) {
            _ if constraint.direction == Direction::Input => return None,
            size @ (1 | 2 | 4 | 8) if !ty.is_float() => Type::int(8 * size as u32),
            2 | 4 | 8 | 16 | 32 if ty.is_float() || ty.is_vector() => ty,
            _ => return None,
        };
        let from = rules.temporary(class_of(ty));
        let arg = self.output(rules, constraint, from, ty)?;
        self.afterwards.push(Step::Store { from, to, ty });
        Some(arg)
    }

    fn output(
        &mut self,
        rules: &mut R,
        constraint: &Constraint<R::Dialect>,
        result: VReg,
        ty: Type,
    ) -> Option<Arg<R::Arg>> {
        match constraint.codes[0] {
            Code::Own(code) => rules.own_output(self, code, result, ty),
            Code::Reserved(reg) if rules.class(result) == Class::Int => {
                self.afterwards.push(Step::ReadReserved(reg, result));
                Some(Arg::Reserved(reg))
            }
            _ => {
                let (class, place) = self.choose_register(rules, constraint, ty)?;
                let is_direct = class == rules.class(result);
                let written = if is_direct { result } else { rules.temporary(class) };
                if !is_direct {
                    self.afterwards.push(Step::Transfer { from: written, to: result, ty });
                }
                let write = match constraint.direction {
                    Direction::EarlyOutput => Operand::write_early,
                    _ => Operand::write,
                };
                Some(Arg::Register { index: self.add(write(written).with(place)), ty })
            }
        }
    }

    fn input(
        &mut self,
        rules: &mut R,
        all: &Constraints<R::Dialect>,
        constraint: &Constraint<R::Dialect>,
        value: Value,
    ) -> Option<Arg<R::Arg>> {
        if let Some(immediate) = immediate(rules, constraint, value) {
            return Some(immediate);
        }
        match constraint.codes[0] {
            Code::Tied(output) => match (*self.args.get(output)?, all.operands[output].codes[0]) {
                (_, Code::Own(code)) => rules.own_input(self, code, value),
                (Arg::Register { index, .. }, _) => self.tie(rules, index, value),
                (arg @ Arg::Reserved(_), _) => Some(arg),
                _ => None,
            },
            Code::Own(code) => rules.own_input(self, code, value),
            Code::Reserved(reg) => Some(Arg::Reserved(reg)),
            _ => {
                let ty = rules.f.ty(value);
                let (class, place) = self.choose_register(rules, constraint, ty)?;
                // An input that names an output's register is tied to it.
                let is_its_output =
                    |it: &Operand| place != Place::Reg && it.constraint == place && !it.is_use();
                if let Some(index) = self.operands.iter().position(is_its_output) {
                    return self.tie(rules, index as u8, value);
                }
                let input = in_class(rules, value, class, false);
                Some(Arg::Register { index: self.add(Operand::read(input).with(place)), ty })
            }
        }
    }

    /// Puts an input in the register of the output that is operand `index`.
    fn tie(&mut self, rules: &mut R, index: u8, value: Value) -> Option<Arg<R::Arg>> {
        let output = self.operands[usize::from(index)];
        let (on_output, on_input) = match output.constraint {
            _ if output.is_use() => return None,
            Place::Reg => (Place::Reuse(self.operands.len() as u8), Place::Reg),
            fixed @ Place::Fixed(_) => (fixed, fixed),
            _ => return None,
        };
        // Another operand with the same value must not share a register that is written early.
        let input = in_class(rules, value, rules.class(output.vreg), output.role == Role::EarlyDef);
        self.operands[usize::from(index)] = Operand::write(output.vreg).with(on_output);
        let index = self.add(Operand::read(input).with(on_input));
        Some(Arg::Register { index, ty: rules.f.ty(value) })
    }

    /// The first of the constraint's registers that suits the type, or else that can hold its bits.
    fn choose_register(
        &mut self,
        rules: &R,
        constraint: &Constraint<R::Dialect>,
        ty: Type,
    ) -> Option<(Class, Place)> {
        let unavailable = self.taken | fixed_registers(&self.clobbers);
        let offer = |&code: &Code<_>| match code {
            Code::Any(class) => Some((class, Place::Reg)),
            Code::Fixed(class, reg) => Some((class, Place::Fixed(reg))),
            // The allocator has no such class, so any free one of these registers is asked for.
            Code::Among(class, set) => Some((class, Place::Fixed((set - unavailable).first()?))),
            _ => None,
        };
        let mut offers =
            constraint.codes.iter().filter_map(offer).filter(|it| rules.fits(ty, it.0));
        let chosen = offers.clone().find(|it| it.0 == class_of(ty)).or_else(|| offers.next())?;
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
}

/// A register of this class that holds `value`. With `is_private`, nothing else uses it.
fn in_class<'a>(
    rules: &mut impl AssemblyRules<'a>,
    value: Value,
    class: Class,
    is_private: bool,
) -> VReg {
    let original = rules.operand(value);
    if rules.class(original) == class && !is_private {
        return original;
    }
    let (copy, ty) = (rules.temporary(class), rules.f.ty(value));
    rules.transfer(original, copy, ty);
    copy
}

/// A symbol is an immediate only where nothing else will do, since position-independent code cannot
/// hold its address.
fn immediate<D, A>(
    selection: &Selection<'_>,
    constraint: &Constraint<D>,
    value: Value,
) -> Option<Arg<A>> {
    let (f, inst) = (selection.f, &selection.f[value]);
    let (target, offset) = match inst.opcode {
        Opcode::PtrToInt => return immediate(selection, constraint, inst.arg(0)),
        Opcode::Int => {
            let unsigned = f.as_u64(value)? as i64;
            let readings =
                [if inst.ty == Type::I1 { unsigned } else { f.as_i64(value)? }, unsigned];
            return readings
                .into_iter()
                .find(|&it| constraint.takes_number(it))
                .map(Arg::Immediate);
        }
        _ if !constraint.prefers_symbol => return None,
        _ if let Some((function, label)) = inst.block_address() => {
            (Target::LabelIn(Symbols::global(function), Label(label.0)), 0)
        }
        _ => inst.global().map(|(global, offset)| (Symbols::global(global).into(), offset))?,
    };
    Some(Arg::Address(target, offset))
}
