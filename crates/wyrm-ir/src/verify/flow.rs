//! The rules of control flow: the shape of blocks, phis, landing pads and dominance.

use super::{Verdict, require};
use crate::cfg::Cfg;
use crate::dominators::Dominators;
use crate::function::Function;
use crate::id::{Block, Id, IdSet, IdVec, Value};
use crate::opcode::Opcode;

/// Checks what must hold before a control-flow graph can even be built.
pub(super) fn check_blocks(function: &Function) -> Verdict {
    require!(!function.insts(Block::ENTRY).is_empty(), "the entry block is empty");
    for block in function.blocks() {
        let (number, edges) = (block.index(), function.edges(block));
        let Some(&last) = function.insts(block).last() else {
            require!(edges.targets.is_empty(), "block {number} is empty but has successors");
            continue;
        };
        let successors = edges.targets.len();
        let fits = match function.opcode(last) {
            Opcode::Ret | Opcode::Resume | Opcode::Unreachable => successors == 0,
            Opcode::Jump => successors == 1,
            Opcode::Branch | Opcode::Invoke => successors == 2,
            Opcode::Switch => successors > 0 && successors == function.operands(last).len(),
            Opcode::CallBr => successors > 0,
            Opcode::IndirectBr => true,
            _ => return Err(format!("block {number} does not end with a terminator")),
        };
        require!(fits, "the terminator of block {number} cannot have {successors} successors");
        require!(
            edges.weights.is_empty() || edges.weights.len() == successors,
            "block {number} needs one branch weight for each successor"
        );
        for &target in &edges.targets {
            require!(target != Block::ENTRY, "block {number} branches to the entry block");
            require!(
                target.index() < function.block_count() && !function.insts(target).is_empty(),
                "block {number} branches to a block that does not exist"
            );
        }
    }
    Ok(())
}

/// The block whose instructions are being checked.
pub(super) struct Place<'a> {
    block: Block,
    insts: &'a [Value],
    is_reachable: bool,
}

/// Checks instructions, which it must be shown in the order of their blocks.
pub(super) struct Flow<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    seen: IdSet<Value>,
    /// For each block, the last phi that could still take an operand from it.
    awaited_by: IdVec<Block, Value>,
    /// The invoking blocks whose normal edge dominates its target, and those where it does not.
    dominating_edges: [IdSet<Block>; 2],
}

impl<'a> Flow<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        let cfg = Cfg::new(function);
        Self {
            function,
            dominators: Dominators::new(&cfg),
            cfg,
            seen: IdSet::with_capacity(function.value_count()),
            awaited_by: IdVec::default(),
            dominating_edges: Default::default(),
        }
    }

    pub(super) fn enter(&self, block: Block) -> Place<'a> {
        Place {
            block,
            insts: self.function.insts(block),
            is_reachable: self.cfg.is_reachable(block),
        }
    }

    #[inline(always)]
    pub(super) fn check(
        &mut self,
        place: &Place,
        position: usize,
        inst: Value,
        operands: &[Value],
    ) -> Verdict {
        let (function, block) = (self.function, place.block);
        let opcode = function.opcode(inst);
        require!(function.block_of(inst) == block, "it is listed in another block than its own");
        require!(
            position + 1 == place.insts.len() || !opcode.is_terminator(),
            "a terminator must end its block"
        );
        if let Opcode::Phi | Opcode::LandingPad | Opcode::Invoke = opcode {
            self.check_edges(place, position, inst)?;
        }
        if opcode != Opcode::Phi && place.is_reachable {
            for &operand in operands {
                self.check_use(operand, block, false)?;
            }
        }
        require!(self.seen.insert(inst), "it is listed twice");
        Ok(())
    }

    /// Checks an instruction that depends on how its block is entered or left.
    fn check_edges(&mut self, place: &Place, position: usize, inst: Value) -> Verdict {
        let opcode = self.function.opcode(inst);
        if opcode == Opcode::Invoke {
            return self.check_unwind_edge(place.block);
        }
        require!(
            position == 0 || self.function.opcode(place.insts[position - 1]) == Opcode::Phi,
            "only phis may come before it in its block"
        );
        match opcode {
            _ if !place.is_reachable => Ok(()),
            Opcode::Phi => self.check_phi(place.block, inst),
            _ => self.check_landing_pad(place.block),
        }
    }

    /// Checks that `value` is available at the current instruction of `block`, or at its end.
    #[inline(always)]
    fn check_use(&mut self, value: Value, block: Block, at_end: bool) -> Verdict {
        let (home, opcode) = (self.function.block_of(value), self.function.opcode(value));
        require!(!opcode.is_dead(), "it uses a value that was replaced or removed");
        let available = if home == block {
            at_end && opcode != Opcode::Invoke || !at_end && self.seen.contains(value)
        } else if home == Block::NONE {
            opcode.is_constant() || opcode == Opcode::Param
        } else if opcode == Opcode::Invoke {
            self.normal_edge_dominates(home, block)
        } else {
            home == Block::ENTRY
                || self.cfg.is_reachable(home) && self.dominators.dominates(home, block)
        };
        require!(available, "the `{}` that it uses does not dominate it", opcode.name());
        Ok(())
    }

    /// An `invoke` has a result only on its normal edge.
    fn normal_edge_dominates(&mut self, home: Block, block: Block) -> bool {
        let Some(&normal) = self.function.successors(home).first() else { return false };
        let [yes, no] = &mut self.dominating_edges;
        if !self.cfg.is_reachable(home) || no.contains(home) {
            return false;
        }
        let only_way_in = yes.contains(home)
            || (self.cfg.predecessors(normal).iter())
                .all(|&from| from == home || self.dominators.dominates(normal, from));
        if only_way_in { yes } else { no }.insert(home);
        only_way_in && self.dominators.dominates(normal, block)
    }

    fn check_phi(&mut self, block: Block, phi: Value) -> Verdict {
        let function = self.function;
        self.awaited_by.resize(function.block_count(), Value::NONE);
        let mut missing = self.cfg.predecessors(block).len();
        for &predecessor in self.cfg.predecessors(block) {
            self.awaited_by[predecessor] = phi;
        }
        for (from, value) in function.incoming(phi) {
            require!(from.index() < function.block_count(), "it names a block that does not exist");
            if !self.cfg.is_reachable(from) {
                continue;
            }
            require!(
                std::mem::replace(&mut self.awaited_by[from], Value::NONE) == phi,
                "it names a block that is not a predecessor, or names one twice"
            );
            missing -= 1;
            let is_result_on_edge = function.terminator(from) == value
                && function.successors(from).first() == Some(&block);
            if !is_result_on_edge {
                self.check_use(value, from, true)?;
            }
        }
        require!(missing == 0, "it has no value for one of its block's predecessors");
        require!(block != Block::ENTRY, "the entry block cannot have one");
        Ok(())
    }

    fn check_landing_pad(&self, block: Block) -> Verdict {
        let function = self.function;
        require!(function.personality.is_some(), "the function has no personality");
        let unwinds_here = |&from: &Block| {
            function.opcode(function.terminator(from)) == Opcode::Invoke
                && function.successors(from)[0] != block
        };
        require!(
            block != Block::ENTRY && self.cfg.predecessors(block).iter().all(unwinds_here),
            "only the unwind edge of an `invoke` may lead to it"
        );
        Ok(())
    }

    fn check_unwind_edge(&self, block: Block) -> Verdict {
        let function = self.function;
        let pad = function.successors(block)[1];
        let mut opcodes = function.insts(pad).iter().map(|&inst| function.opcode(inst));
        require!(
            opcodes.find(|&opcode| opcode != Opcode::Phi) == Some(Opcode::LandingPad),
            "the block that it unwinds to does not start with a `landingpad`"
        );
        Ok(())
    }
}
