//! The reference interpreter: the meaning of the IR, written for clarity and not for speed.
//!
//! It shares no code with the optimizer, so that each can check the other. It tracks poison and
//! reports undefined behaviour. `undef`, frozen poison and fresh memory read as zero, which is
//! one of the values that they may have. Floats are `float` and `double` only, and a function
//! without a body cannot be called.

mod integer;
mod intrinsic;
mod memory;
mod scalar;
mod value;

use self::memory::Memory;
pub use self::value::Datum;
use crate::{
    Block, Flags, Function, GlobalId, IdVec, Inst, Intrinsic, Module, Opcode, ParamFlags, Program,
    RmwOp, Type, Value,
};

const MAX_CALL_DEPTH: u32 = 200;
const MAX_STEPS: u64 = 10_000_000;

/// Why a run gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("undefined behaviour: {0}")]
    Undefined(&'static str),
    #[error("the program trapped")]
    Trap,
    #[error("the program ran too long, called too deeply or allocated too much")]
    Limit,
    #[error("the interpreter does not support {0}")]
    Unsupported(String),
}

type Run<T> = Result<T, Stop>;

/// A program's memory, which lasts from one call to the next.
pub struct Interpreter<'a> {
    program: &'a Program,
    module: &'a Module,
    memory: Memory,
    marked_lines: Vec<u32>,
    steps: u64,
    depth: u32,
}

/// One activation of a function.
struct Frame<'a> {
    f: &'a Function,
    values: IdVec<Value, Datum>,
    allocas: Vec<u64>,
}

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program) -> Result<Self, Stop> {
        let (module, memory) = (&program.module, Memory::new(&program.module)?);
        Ok(Self { program, module, memory, marked_lines: Vec::new(), steps: 0, depth: 0 })
    }

    /// The bytes that a global variable holds now. `None` is poison.
    pub fn bytes_of(&self, global: GlobalId) -> &[Option<u8>] {
        self.memory.contents(global)
    }

    /// The source line of each `nomerge` instruction that has run, in order.
    pub fn marked_lines(&self) -> &[u32] {
        &self.marked_lines
    }

    pub fn call(&mut self, function: GlobalId, arguments: &[Datum]) -> Result<Datum, Stop> {
        let Some(f) = self.program.bodies[function].as_deref() else {
            let name = String::from_utf8_lossy(&self.module.globals[function].name);
            return Err(Stop::Unsupported(format!("calling `@{name}`")));
        };
        if self.depth == MAX_CALL_DEPTH {
            return Err(Stop::Limit);
        } else if arguments.len() < f.params().len() {
            return Err(Stop::Undefined("a call with too few arguments"));
        }
        let values = IdVec::filled(Datum::Poison, f.value_count());
        let mut frame = Frame { f, values, allocas: Vec::new() };
        let declared = &self.module.signatures[f.signature].params;
        for ((&param, declared), argument) in f.params().iter().zip(declared).zip(arguments) {
            let argument = &argument.within(declared.attrs.range.as_deref());
            frame.values[param] = argument.clone();
            if declared.attrs.flags.contains(ParamFlags::BYVAL) {
                let size = self.module.types.alloc_size(declared.attrs.pointee);
                let bytes = self.memory.bytes(argument.address()?, size)?.to_vec();
                frame.values[param] = self.allocate(&mut frame, size)?;
                self.memory.write(frame.values[param].address()?, &bytes)?;
            } else if declared.attrs.flags.contains(ParamFlags::NOUNDEF)
                && *argument == Datum::Poison
            {
                return Err(Stop::Undefined("poison passed as `noundef`"));
            }
        }
        self.depth += 1;
        let result = self.run(&mut frame);
        self.depth -= 1;
        frame.allocas.iter().for_each(|&alloca| self.memory.set_live(alloca, false));
        result
    }

    fn run(&mut self, frame: &mut Frame) -> Run<Datum> {
        let (f, mut block, mut previous) = (frame.f, Block::ENTRY, Block::NONE);
        loop {
            // Phis all read their operands before any of them changes.
            let incoming = |phi| Some((phi, self.read(frame, f.incoming_from(phi, previous)?)));
            for (phi, datum) in f.phis(block).filter_map(incoming).collect::<Vec<_>>() {
                frame.values[phi] = datum?;
            }
            let mut operands = Vec::new();
            for &inst in &f.insts(block)[f.phi_count(block)..] {
                self.steps += 1;
                if self.steps > MAX_STEPS {
                    return Err(Stop::Limit);
                }
                operands =
                    f.operands(inst).iter().map(|&v| self.read(frame, v)).collect::<Run<_>>()?;
                if !f.opcode(inst).is_terminator() || f.opcode(inst) == Opcode::Invoke {
                    frame.values[inst] = self.execute(frame, inst, &operands)?;
                }
            }
            let decider = || match &operands[0] {
                Datum::Poison => Err(Stop::Undefined("a branch on poison")),
                datum => Ok(datum),
            };
            let index = match f.opcode(f.terminator(block)) {
                Opcode::Ret => return Ok(operands.pop().unwrap_or(Datum::List(Vec::new()))),
                Opcode::Jump | Opcode::Invoke => 0,
                Opcode::Branch => usize::from(*decider()? == Datum::from(0)),
                Opcode::Switch => {
                    let key = decider()?;
                    operands.iter().rposition(|case| case == key).unwrap_or(0)
                }
                Opcode::IndirectBr => {
                    let label = Some(Memory::label_at(decider()?.address()?));
                    let index = f.successors(block).iter().position(|&to| f.label(to) == label);
                    index.ok_or(Stop::Undefined(
                        "an `indirectbr` to a block that it does not list",
                    ))?
                }
                Opcode::Unreachable => return Err(Stop::Undefined("`unreachable`")),
                opcode => return Err(unsupported(opcode)),
            };
            (previous, block) = (block, f.successors(block)[index]);
        }
    }

    fn read(&self, frame: &Frame, value: Value) -> Run<Datum> {
        let (f, inst) = (frame.f, &frame.f[value]);
        Ok(match inst.opcode {
            _ if let Some(words) = f.as_words(value) => Datum::from_words(&words),
            _ if let Some((global, offset)) = inst.global() => {
                Memory::address_of(self.module, global).wrapping_add_signed(offset).into()
            }
            _ if let Some((function, label)) = inst.block_address() => {
                Memory::address_of_label(self.module, function, label).into()
            }
            Opcode::Zero | Opcode::Undef => Datum::filled(&self.module.types, inst.ty, &0.into()),
            Opcode::Poison => Datum::filled(&self.module.types, inst.ty, &Datum::Poison),
            Opcode::Composite => Datum::List(
                f.operands(value).iter().map(|&v| self.read(frame, v)).collect::<Run<_>>()?,
            ),
            opcode if opcode.is_constant() => return Err(unsupported(opcode)),
            _ => frame.values[value].clone(),
        })
    }

    fn allocate(&mut self, frame: &mut Frame, size: u64) -> Run<Datum> {
        let address = self.memory.allocate(size)?;
        frame.allocas.push(address);
        Ok(address.into())
    }

    fn execute(&mut self, frame: &mut Frame, value: Value, operands: &[Datum]) -> Run<Datum> {
        let (f, types) = (frame.f, &self.module.types);
        let (inst, nothing) = (&f[value], Datum::List(Vec::new()));
        if inst.flags.contains(Flags::NOMERGE) {
            self.marked_lines.extend(f.debug.location(inst.loc).map(|location| location.line));
        }
        let operand_type = |index: usize| f.ty(f.operands(value)[index]);
        match (inst.opcode, operands) {
            (Opcode::Alloca, [size]) => self.allocate(frame, size.address()?),
            (Opcode::Load, [address]) => self.memory.load(types, inst.ty, address.address()?),
            (Opcode::Store, [address, datum]) => self
                .memory
                .store(types, operand_type(1), address.address()?, datum)
                .map(|()| nothing),
            (Opcode::MemCopy | Opcode::MemMove | Opcode::MemSet, [to, source, size]) => {
                self.memory.bulk(inst.opcode, to, source, size.address()?).map(|()| nothing)
            }
            (Opcode::AtomicRmw | Opcode::CmpXchg, [address, rest @ ..]) => {
                self.update(inst, operand_type(1), address.address()?, rest)
            }
            (Opcode::Fence, _) => Ok(nothing),
            (Opcode::Call | Opcode::Invoke, [callee, arguments @ ..]) => {
                self.call(Memory::function_at(self.module, callee.address()?)?, arguments)
            }
            (_, [object])
                if let Some(marker) = inst.intrinsic().filter(|i| i.is_lifetime_marker()) =>
            {
                self.memory.set_live(object.address()?, marker == Intrinsic::LifetimeStart);
                Ok(nothing)
            }
            (Opcode::Freeze, [datum]) => Ok(datum.frozen()),
            (Opcode::Select, [Datum::Poison, ..]) => {
                Ok(Datum::filled(types, inst.ty, &Datum::Poison))
            }
            (Opcode::Select, [condition @ Datum::Bits(_), a, b]) => {
                Ok(if *condition == 0.into() { b } else { a }.clone())
            }
            (Opcode::BitCast, [datum]) => Ok(datum.reinterpreted(operand_type(0), inst.ty)),
            (Opcode::ExtractValue, [whole]) => Ok(whole.member(inst.index() as usize)),
            (Opcode::InsertValue, [whole, member]) => {
                Ok(whole.with_member(inst.index() as usize, member))
            }
            (Opcode::ExtractElement, [whole, lane]) => Ok(whole.member(lane.as_index())),
            (Opcode::InsertElement, [whole, element, lane]) => {
                Ok(whole.with_member(lane.as_index(), element))
            }
            (Opcode::Shuffle, [Datum::List(a), Datum::List(b), Datum::List(mask)]) => {
                let both = Datum::List([&a[..], b].concat());
                Ok(Datum::List(mask.iter().map(|lane| both.member(lane.as_index())).collect()))
            }
            _ => self.lane_wise(
                inst,
                f.operands(value).first().map_or(Type::VOID, |&v| f.ty(v)),
                operands,
            ),
        }
    }

    /// Applies a scalar operation to scalars, or to each lane of vectors.
    fn lane_wise(&self, inst: &Inst, source: Type, operands: &[Datum]) -> Run<Datum> {
        let apply = |operands: &[Datum]| match (inst.opcode, operands) {
            (Opcode::PtrAdd, [base, index]) => Ok(self.offset(inst, base, index)),
            _ => scalar::apply(inst, source.scalar(), operands),
        };
        if let Some(combine) = inst.intrinsic().and_then(intrinsic::reduction) {
            let step = Inst::new(combine, inst.ty, &[]);
            let mut lanes = (0..source.lanes() as usize).map(|lane| operands[0].member(lane));
            let first = lanes.next().unwrap_or(Datum::Poison);
            return lanes
                .try_fold(first, |so_far, lane| scalar::apply(&step, inst.ty, &[so_far, lane]));
        } else if !source.is_vector() {
            return apply(operands);
        }
        let lane =
            |lane| apply(&operands.iter().map(|datum| datum.member(lane)).collect::<Vec<_>>());
        let lanes: Vec<_> = (0..source.lanes() as usize).map(lane).collect::<Run<_>>()?;
        if inst.ty.is_aggregate() {
            // A struct of vectors, from a struct for each lane.
            let field = |index| Datum::List(lanes.iter().map(|lane| lane.member(index)).collect());
            return Ok(Datum::List(vec![field(0), field(1)]));
        }
        Ok(Datum::List(lanes))
    }

    fn offset(&self, inst: &Inst, base: &Datum, index: &Datum) -> Datum {
        let (Ok(base), Ok(index)) = (base.address(), index.address()) else { return Datum::Poison };
        let distance = i128::from(index as i64) * i128::from(inst.scale());
        let address = base.wrapping_add(distance as u64);
        let wraps_unsigned =
            u128::from(base) + u128::from(index) * u128::from(inst.scale()) != address.into();
        let is_poison = inst.flags.contains(Flags::NUW) && wraps_unsigned
            || inst.flags.contains(Flags::NSW) && i128::from(base) + distance != address.into()
            || inst.flags.contains(Flags::INBOUNDS)
                && distance != 0
                && !self.memory.spans(base, address);
        if is_poison { Datum::Poison } else { address.into() }
    }

    /// An `atomicrmw` or a `cmpxchg`.
    fn update(&mut self, inst: &Inst, ty: Type, address: u64, operands: &[Datum]) -> Run<Datum> {
        let types = &self.module.types;
        let old = self.memory.load(types, ty, address)?;
        if let [expected, new] = operands {
            let matches = old == *expected;
            self.memory.store(types, ty, address, if matches { new } else { &old })?;
            return Ok(Datum::List(vec![old, u64::from(matches).into()]));
        }
        let combine = |opcode| {
            scalar::apply(&Inst::new(opcode, ty, &[]), ty, &[old.clone(), operands[0].clone()])
        };
        let new = match inst.rmw_op() {
            RmwOp::Xchg => operands[0].clone(),
            RmwOp::Add => combine(Opcode::Add)?,
            RmwOp::Sub => combine(Opcode::Sub)?,
            RmwOp::And => combine(Opcode::And)?,
            RmwOp::Or => combine(Opcode::Or)?,
            RmwOp::Xor => combine(Opcode::Xor)?,
            RmwOp::Max => combine(Opcode::SMax)?,
            RmwOp::Min => combine(Opcode::SMin)?,
            RmwOp::UMax => combine(Opcode::UMax)?,
            RmwOp::UMin => combine(Opcode::UMin)?,
            RmwOp::FAdd => combine(Opcode::FAdd)?,
            RmwOp::FSub => combine(Opcode::FSub)?,
            op => return Err(Stop::Unsupported(format!("`atomicrmw {}`", op.name()))),
        };
        self.memory.store(types, ty, address, &new).map(|()| old)
    }
}

fn unsupported(opcode: Opcode) -> Stop {
    Stop::Unsupported(format!("`{}`", opcode.name()))
}
