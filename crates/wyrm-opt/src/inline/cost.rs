//! What a callee comes to for one call's arguments. Costs are in machine instructions, roughly.

use smallvec::SmallVec;
use wyrm_analysis::{Address, Base};
use wyrm_ir::{Block, Flags, Function, IdVec, Int, IntPredicate, Module, Opcode, Value};

use super::summary::Summary;
use crate::fold;
use crate::library::builtin_name;

/// What a call costs beyond its arguments, for the registers that it clobbers.
const CALL_COST: u32 = 6;
/// No arguments are expected to shrink a callee by more than this factor.
const MAX_SHRINKAGE: u32 = 16;

/// What the arguments show about a value of the callee.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    Nothing,
    Int(u64),
    /// It is a fixed place in a stack object of the caller, which may then become registers.
    Stack,
    /// It is the address of a global.
    Global,
    /// It is the address of a constant string of this length, as `std::string("..")` gets.
    Text(u32),
}

/// The part of a callee that can run. Its tables are empty if no argument tells anything.
#[derive(Default)]
pub(super) struct Specialization {
    pub cost: u32,
    values: IdVec<Value, Known>,
    blocks: IdVec<Block, Reach>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Never,
    /// It runs, and may go to any of its successors.
    Open,
    /// It runs, and always goes to this block.
    Decided(Block),
}

pub(super) fn call_cost(f: &Function, call: Value) -> u32 {
    CALL_COST + f.arguments(call).len() as u32
}

#[inline]
pub(super) fn inst_cost(f: &Function, value: Value) -> u32 {
    use Opcode::*;
    let inst = &f[value];
    match inst.opcode {
        Phi | Jump | Ret | Unreachable | Alloca | Freeze | ExtractValue | InsertValue => 0,
        Trunc | BitCast | PtrToInt | IntToPtr => 0,
        ZExt | SExt => u32::from(f.opcode(inst.arg(0)) != Load && f.ty(inst.arg(0)).bits() != 32),
        PtrAdd => u32::from(!matches!(inst.scale(), 1 | 2 | 4 | 8)),
        Call | Invoke | CallBr => call_cost(f, value),
        MemCopy | MemMove | MemSet if !f.is_constant(inst.arg(2)) => CALL_COST,
        MemCopy | MemMove | MemSet => 2,
        Switch => (f.operands(value).len() as u32 - 1)
            .saturating_mul(2)
            .min(f.operands(value).len() as u32 + 4),
        _ => {
            let is_marker = |it: wyrm_ir::Intrinsic| {
                it.is_lifetime_marker() || it == wyrm_ir::Intrinsic::Assume
            };
            u32::from(!inst.intrinsic().is_some_and(is_marker))
        }
    }
}

impl Specialization {
    /// The specialization of `callee` for `call`, if it costs no more than `limit`.
    pub fn within(
        limit: u32,
        (module, f): (&Module, &Function),
        call: Value,
        callee: &Function,
        summary: &Summary,
    ) -> Option<Self> {
        let arguments: SmallVec<[Known; 8]> = f
            .arguments(call)
            .iter()
            .map(|&argument| describe(module, f, f.resolve(argument)))
            .collect();
        let whole =
            || (summary.cost <= limit).then(|| Self { cost: summary.cost, ..Self::default() });
        if arguments.iter().all(|&known| known == Known::Nothing)
            || summary.cost / MAX_SHRINKAGE > limit
        {
            return whole();
        }
        let mut plan = Self {
            cost: 0,
            values: IdVec::filled(Known::Nothing, callee.value_count()),
            blocks: IdVec::filled(Reach::Never, callee.block_count()),
        };
        callee
            .params()
            .iter()
            .zip(arguments)
            .for_each(|(&param, known)| plan.values[param] = known);
        plan.blocks[Block::ENTRY] = Reach::Open;
        for block in callee.blocks() {
            if plan.blocks[block] == Reach::Never {
                continue;
            }
            plan.cost += callee
                .insts(block)
                .iter()
                .map(|&inst| plan.visit(module, callee, block, inst))
                .sum::<u32>();
            if plan.cost > limit {
                return None;
            }
            for &to in callee.successors(block) {
                if plan.takes_edge(block, to) && plan.blocks[to] == Reach::Never {
                    // Only an irreducible cycle leads back to a block that was passed over.
                    if to < block {
                        return whole();
                    }
                    plan.blocks[to] = Reach::Open;
                }
            }
        }
        Some(plan)
    }

    pub fn reaches(&self, block: Block) -> bool {
        self.blocks.get(block) != Some(&Reach::Never)
    }

    pub fn only_successor(&self, block: Block) -> Option<Block> {
        match self.blocks.get(block)? {
            &Reach::Decided(target) => Some(target),
            _ => None,
        }
    }

    pub fn takes_edge(&self, from: Block, to: Block) -> bool {
        self.reaches(from) && self.only_successor(from).is_none_or(|only| only == to)
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        match self.values.get(value)? {
            &Known::Int(bits) => Some(bits),
            _ => None,
        }
    }

    fn known(&self, callee: &Function, value: Value) -> Known {
        callee.as_u64(value).map_or(self.values[value], Known::Int)
    }

    /// Works out what is known about `value`, and returns what it still costs.
    fn visit(&mut self, module: &Module, callee: &Function, block: Block, value: Value) -> u32 {
        let (inst, operands) = (&callee[value], callee.operands(value));
        let known = |index: usize| self.known(callee, operands[index]);
        self.values[value] = match inst.opcode {
            Opcode::Phi => {
                let live = callee
                    .incoming(value)
                    .filter(|&(from, _)| from >= block || self.takes_edge(from, block));
                let each =
                    live.map(
                        |(from, v)| {
                            if from < block { self.known(callee, v) } else { Known::Nothing }
                        },
                    );
                each.reduce(|a, b| if a == b { a } else { Known::Nothing })
                    .unwrap_or(Known::Nothing)
            }
            Opcode::Branch | Opcode::Switch if let Known::Int(key) = known(0) => {
                let index = match inst.opcode {
                    Opcode::Branch => usize::from(key == 0),
                    _ => (1..operands.len())
                        .find(|&case| known(case) == Known::Int(key))
                        .unwrap_or(0),
                };
                self.blocks[block] = Reach::Decided(callee.successors(block)[index]);
                return 0;
            }
            Opcode::Load | Opcode::Store if known(0) == Known::Stack => return 0,
            Opcode::Call if known(0) == Known::Global => return inst_cost(callee, value) / 2,
            Opcode::Call
                if operands.len() == 2
                    && let Known::Text(length) = known(1)
                    && !inst.flags.intersects(Flags::PROMISES)
                    && builtin_name(module, callee, value) == Some(b"strlen") =>
            {
                Known::Int(length.into())
            }
            Opcode::PtrAdd if matches!((known(0), known(1)), (Known::Stack, Known::Int(_))) => {
                Known::Stack
            }
            Opcode::ICmp
                if matches!(
                    (known(0), known(1)),
                    (Known::Stack | Known::Text(_), Known::Int(0))
                ) && inst.int_predicate().is_equality()
                    && callee.opcode(operands[0]) == Opcode::Param =>
            {
                Known::Int((inst.int_predicate() == IntPredicate::Ne).into())
            }
            _ => self.evaluate(callee, value).map_or(Known::Nothing, Known::Int),
        };
        if self.values[value] == Known::Nothing { inst_cost(callee, value) } else { 0 }
    }

    fn evaluate(&self, callee: &Function, value: Value) -> Option<u64> {
        let inst = &callee[value];
        if !inst.opcode.is_pure() || inst.ty.bits() > 64 || !(inst.ty.is_int() || inst.ty.is_ptr())
        {
            return None;
        }
        let mut operands = SmallVec::<[Int; 3]>::new();
        for &operand in callee.operands(value) {
            let Known::Int(bits) = self.known(callee, operand) else { return None };
            operands.push(Int::new(callee.ty(operand).bits(), bits.into()));
        }
        fold::int::evaluate(inst, &operands).map(|result| result.unsigned() as u64)
    }
}

fn describe(module: &Module, f: &Function, argument: Value) -> Known {
    if let Some(bits) = f.as_u64(argument) {
        return Known::Int(bits);
    }
    match Address::of(f, argument) {
        Address { base: Base::Global(_), .. } => {
            let length =
                fold::data::string(module, f, argument).and_then(|it| it.len().try_into().ok());
            length.map_or(Known::Global, Known::Text)
        }
        Address { base: Base::Value(base), offset: 0.. } if f.opcode(base) == Opcode::Alloca => {
            Known::Stack
        }
        _ => Known::Nothing,
    }
}
