//! Calls, returns and parameters, for a convention that gives each argument one register or one
//! place on the stack.
//!
//! A target says where things go by implementing [`Convention`], and gets the rules for free.

use smallvec::SmallVec;
use wyrm_ir::{FnFlags, Opcode, Param, Signature, TailKind, Type, Value};
use wyrm_object::SymbolId;

use crate::context::Error;
use crate::frame::Anchor;
use crate::mir::{InstFlags, OpId, Operand, Operands, VReg};
use crate::registers::{Class, Reg, RegSet};
use crate::select::{Arrival, EXTENSIONS, Rules};
use crate::symbols::Symbols;

/// Where one argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Reg(Reg),
    /// At this offset in the argument area.
    Stack(i32),
    /// What a `byval` pointer points to is at this offset. The target makes the copy before the call.
    Copy(i32),
}

/// The places of a signature's parameters.
#[derive(Clone, Default)]
pub struct Arguments {
    pub places: SmallVec<[Passing; 8]>,
    /// How many registers of each class are taken or skipped.
    pub used: [u8; Class::COUNT],
    pub stack_size: i32,
}

/// The operations that calls are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// Without a symbol, the first operand is the target.
    Call {
        symbol: Option<SymbolId>,
        is_tail: bool,
    },
    Return,
    /// It only tells the allocator where values are.
    Silent,
}

/// A calling convention, and the few rules that following it takes.
pub trait Convention<'a>: Rules<'a> {
    /// Holds the target of a tail call, so no epilogue may touch it.
    const TAIL_TARGET: Reg;
    /// How many registers of each class take arguments, and the classes that take variadic ones.
    const ARGUMENT_REGISTERS: u8;
    const VARIADIC_CLASSES: &'static [Class];

    fn arguments(&self, signature: &Signature) -> Result<Arguments, Error>;

    /// The registers of a class that take arguments and results, counted from zero.
    fn argument_register(&self, class: Class, number: u8) -> Reg;

    fn caller_saved(&self) -> RegSet;

    fn operation(&mut self, linkage: Linkage) -> OpId;

    /// The register to pass or return `value` from, extended as `param` asks.
    fn outgoing(&mut self, param: &Param, value: Value) -> VReg;

    /// What to put in `reg` for an argument, which may be of another class.
    fn in_register(&mut self, vreg: VReg, _: Type, _reg: Reg) -> VReg {
        vreg
    }

    fn store_argument(&mut self, area: Anchor, offset: i32, ty: Type, vreg: VReg);

    fn load_parameter(&mut self, param: Value, offset: i32);

    fn ordinary_call(&mut self, call: Value) -> Result<(), Error> {
        if self.f[call].tail_kind() == TailKind::MustTail {
            return Err(Error::unsupported("this `musttail` call"));
        }
        let (symbol, mut operands) = prepare_call(self, call, Anchor::Outgoing)?;
        let mut used = [0; Class::COUNT];
        for (ty, index) in self.result_types(self.f.ty(call)).into_iter().zip(0..) {
            let reg = next_result(self, &mut used, ty);
            operands.push(Operand::write(self.result(call, index)).fixed(reg));
        }
        let is_unique = self.context.returns_twice || self.has_flag(call, FnFlags::NODUPLICATE);
        let flags = if is_unique { InstFlags::UNIQUE } else { InstFlags::empty() };
        add_call(self, symbol, &operands, flags);
        Ok(())
    }

    /// Calls a C library function that takes integers, for its effect.
    fn call_library(&mut self, name: &str, arguments: &[VReg]) {
        let operand = |(&argument, number)| {
            Operand::read(argument).fixed(self.argument_register(Class::Int, number))
        };
        let operands: Operands = arguments.iter().zip(0..).map(operand).collect();
        let symbol = self.symbols.named(name.as_bytes());
        add_call(self, Some(symbol), &operands, InstFlags::empty());
    }

    /// A return, or the tail call that stands for it.
    fn ret(&mut self, ret: Value) -> Result<(), Error> {
        // A required tail call has our own prototype, so its arguments fit where ours were.
        let fits = |callee: &Signature, is_required| {
            self.arguments(callee).is_ok_and(|it| it.stack_size == 0 || is_required)
        };
        let (linkage, operands) = if let Some(position) = self.tail_call_before(ret, fits) {
            let call = self.f.insts(self.block)[position];
            self.position = position;
            self.begin(call);
            let (symbol, operands) = prepare_call(self, call, Anchor::Incoming)?;
            (Linkage::Call { symbol, is_tail: true }, operands)
        } else {
            let (mut used, mut operands) = ([0; Class::COUNT], Operands::new());
            let (f, result) = (self.f, &self.context.signature.result);
            for &value in f.operands(ret) {
                let reg = next_result(self, &mut used, f.ty(value));
                if !f.is_undefined(value) {
                    operands.push(Operand::read(self.outgoing(result, value)).fixed(reg));
                }
            }
            (Linkage::Return, operands)
        };
        let op = self.operation(linkage);
        self.push(op, &operands, RegSet::EMPTY, InstFlags::empty());
        Ok(())
    }

    /// The unwinder leaves the exception and its selector in the first two registers.
    fn landing_pad(&mut self, pad: Value) {
        let operands = [0, 1].map(|index| {
            let reg = self.argument_register(Class::Int, index);
            Operand::write(self.member(pad, index.into())).fixed(reg)
        });
        self.announce(&operands);
    }

    /// Defines the parameters that were asked for, and the unnamed arguments with them.
    fn receive(&mut self, places: &[Passing]) {
        let (mut received, mut on_stack) = (Operands::new(), SmallVec::<[_; 4]>::new());
        for (&place, &value) in places.iter().zip(self.f.params()) {
            let arrival = match place {
                Passing::Reg(reg) => Arrival::Register(reg),
                Passing::Stack(offset) => Arrival::Stack(offset.into()),
                Passing::Copy(offset) => Arrival::Copy(offset.into()),
            };
            self.note_arrival(value, arrival);
            match place {
                _ if !self.is_wanted(value) => {}
                Passing::Reg(reg) => received.push(Operand::write(self.vreg(value)).fixed(reg)),
                Passing::Stack(offset) | Passing::Copy(offset) => on_stack.push((value, offset)),
            }
        }
        received.extend_from_slice(&self.unnamed);
        self.announce(&received);
        on_stack.into_iter().for_each(|(value, offset)| self.load_parameter(value, offset));
    }

    /// Tells the allocator of operands, and makes no code.
    fn announce(&mut self, operands: &[Operand]) {
        let op = self.operation(Linkage::Silent);
        self.push(op, operands, RegSet::EMPTY, InstFlags::SILENT);
    }
}

/// Legalization has seen to it that there are enough registers.
fn next_result<'a>(
    rules: &(impl Convention<'a> + ?Sized),
    used: &mut [u8; Class::COUNT],
    ty: Type,
) -> Reg {
    let class = rules.class_of(ty);
    used[class as usize] += 1;
    rules.argument_register(class, used[class as usize] - 1)
}

fn add_call<'a>(
    rules: &mut (impl Convention<'a> + ?Sized),
    symbol: Option<SymbolId>,
    operands: &[Operand],
    flags: InstFlags,
) {
    let op = rules.operation(Linkage::Call { symbol, is_tail: false });
    let clobbers = rules.caller_saved();
    rules.stack.has_calls = true;
    rules.push(op, operands, clobbers, flags | InstFlags::USES_FRAME);
}

/// Stores the arguments that go in the `area` on the stack. Returns the callee's symbol if it has
/// one, and the operands that the call reads.
fn prepare_call<'a, C: Convention<'a> + ?Sized>(
    rules: &mut C,
    call: Value,
    area: Anchor,
) -> Result<(Option<SymbolId>, Operands), Error> {
    let (f, signature, mut operands) = (rules.f, rules.signature_at(call), Operands::new());
    if let Some(bundle) = signature.bundles.first() {
        return Err(Error::unsupported(format!("the operand bundle `{}`", bundle.tag)));
    }
    let callee = f.callee(call);
    let symbol = match f.opcode(callee) {
        Opcode::Library => Some(rules.symbols.named(f.library_name(callee).as_bytes())),
        _ => f.direct_callee(call).map(Symbols::global),
    };
    if symbol.is_none() {
        let target = Operand::read(rules.outgoing(&Type::PTR.into(), callee));
        operands.push(if area == Anchor::Incoming { target.fixed(C::TAIL_TARGET) } else { target });
    }
    let arguments = rules.arguments(signature)?;
    let values = signature.params.iter().zip(f.arguments(call));
    for ((param, &value), &place) in values.zip(&arguments.places) {
        if f.is_undefined(value) && !param.attrs.flags.intersects(EXTENSIONS) {
            continue;
        }
        let vreg = rules.outgoing(param, value);
        match place {
            Passing::Reg(reg) => {
                operands.push(Operand::read(rules.in_register(vreg, f.ty(value), reg)).fixed(reg))
            }
            Passing::Stack(offset) => rules.store_argument(area, offset, f.ty(value), vreg),
            Passing::Copy(_) => {}
        }
    }
    if f[call].tail_kind() == TailKind::MustTail && signature.variadic_after.is_some() {
        for &class in C::VARIADIC_CLASSES {
            for number in arguments.used[class as usize]..C::ARGUMENT_REGISTERS {
                let reg = rules.argument_register(class, number);
                operands.push(Operand::read(rules.unnamed_argument(class, reg)).fixed(reg));
            }
        }
    }
    if area == Anchor::Outgoing {
        rules.stack.outgoing = rules.stack.outgoing.max(arguments.stack_size as u64);
    }
    Ok((symbol, operands))
}
