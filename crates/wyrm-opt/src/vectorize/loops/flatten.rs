//! If-conversion of a whole loop: a copy of it in one block, with selects where its paths met.
//!
//! The copy is made off to the side. It takes the loop's place only if it can be vectorized, since
//! scalar code is better off with the branches that `simplifycfg` has left.

use rustc_hash::FxHashMap;
use wyrm_analysis::SimpleLoop;
use wyrm_analysis::effects::is_speculatable;
use wyrm_ir::{Block, Builder, Dominators, Function, Opcode, Value};

use super::shape::is_supported;

const MAX_BLOCKS: usize = 10;

pub struct Flattened {
    pub block: Block,
    /// Each value of the loop, and its copy.
    pub copies: Vec<(Value, Value)>,
}

/// Whether the loop is left only at its latch, and all that some rounds skip could run in each.
pub fn is_possible(f: &Function, dominators: &Dominators, around: SimpleLoop) -> bool {
    let blocks = around.loops.blocks(around.id);
    let is_plain = |(index, &block): (usize, &Block)| {
        let Some((&end, body)) = f.insts(block).split_last() else { return false };
        let goes_forward = match f.opcode(end) {
            Opcode::Branch if block == around.latch => true,
            Opcode::Branch | Opcode::Jump if block != around.latch => {
                f.successors(block).iter().all(|to| blocks[index + 1..].contains(to))
            }
            _ => false,
        };
        let always_runs = dominators.dominates(block, around.latch);
        let may_run =
            |inst| always_runs || f.opcode(inst) == Opcode::Phi || is_speculatable(f, inst);
        goes_forward
            && f.label(block).is_none()
            && body.iter().all(|&inst| is_supported(f, inst) && may_run(inst))
    };
    (2..=MAX_BLOCKS).contains(&blocks.len()) && blocks.iter().enumerate().all(is_plain)
}

/// A round gets somewhere if the value is as the flag says. `None` stands for every round.
type Condition = Option<(Value, bool)>;

struct Flattener<'a> {
    b: Builder<'a>,
    dominators: &'a Dominators,
    around: SimpleLoop<'a>,
    copies: FxHashMap<Value, Value>,
    conditions: FxHashMap<Block, Condition>,
}

impl Flattened {
    pub fn new(f: &mut Function, dominators: &Dominators, around: SimpleLoop) -> Self {
        let block = f.add_block();
        let (b, (copies, conditions)) = (Builder::new(f, block), Default::default());
        let mut flattener = Flattener { b, dominators, around, copies, conditions };
        let mut copies = Vec::new();
        for &original in around.loops.blocks(around.id) {
            for index in 0..flattener.b.insts(original).len() - 1 {
                let value = flattener.b.insts(original)[index];
                let copy = flattener.copy(value);
                flattener.copies.insert(value, copy);
                copies.push((value, copy));
            }
        }
        flattener.close(block);
        Self { block, copies }
    }

    /// The function then needs a sweep, and its edges have changed.
    pub fn replace(self, f: &mut Function, around: SimpleLoop) {
        for &block in around.loops.blocks(around.id) {
            f.skip_assignments(block, self.block);
        }
        self.copies.into_iter().for_each(|(value, copy)| f.replace(value, copy));
        f.edges_mut(around.preheader).targets[0] = self.block;
        if let Some(&exit) = f.successors(self.block).iter().find(|&&to| to != self.block) {
            f.rename_predecessor(exit, around.latch, self.block);
        }
    }
}

impl Flattener<'_> {
    fn translate(&self, value: Value) -> Value {
        self.copies.get(&value).copied().unwrap_or(value)
    }

    fn copy(&mut self, value: Value) -> Value {
        let (mut inst, block) = (self.b[value], self.b.block_of(value));
        self.b.loc = inst.loc;
        if inst.opcode != Opcode::Phi {
            for index in 0..self.b.operands(value).len() {
                inst.set_arg(index, self.translate(inst.arg(index)));
            }
            return self.b.emit(inst);
        } else if block == self.around.header() {
            let start = self.b.incoming_from(value, self.around.preheader);
            return self.b.phi(inst.ty, &[self.around.preheader], start.as_slice());
        }
        let incoming: Vec<_> = self.b.incoming(value).collect();
        let choices = incoming.into_iter().fold(None, |otherwise, (from, operand)| {
            let operand = self.translate(operand);
            Some(match otherwise.and_then(|it| Some((it, self.on_edge(from, block)?))) {
                Some((otherwise, (test, true))) => self.b.select(test, operand, otherwise),
                Some((otherwise, (test, false))) => self.b.select(test, otherwise, operand),
                None => operand,
            })
        });
        choices.expect("a phi has an operand")
    }

    fn on_edge(&mut self, from: Block, to: Block) -> Condition {
        let (reached, branch) = (self.in_block(from), self.b[self.b.terminator(from)]);
        let own = match *self.b.successors(from) {
            [yes, no] if yes != no => (self.translate(branch.arg(0)), yes == to),
            _ => return reached,
        };
        let Some(reached) = reached else { return Some(own) };
        // A select, because the test may be poison in a round that does not reach it.
        let ([reached, own], never) =
            ([reached, own].map(|it| self.as_value(it)), self.b.bool(false));
        Some((self.b.select(reached, own, never), true))
    }

    fn in_block(&mut self, block: Block) -> Condition {
        if self.dominators.dominates(block, self.around.latch) {
            return None;
        } else if let Some(&known) = self.conditions.get(&block) {
            return known;
        }
        let mut condition = None;
        for &from in self.around.loops.blocks(self.around.id) {
            if self.b.successors(from).contains(&block) {
                let edge = self.on_edge(from, block)?;
                condition = Some(condition.map_or(edge, |others| {
                    let [a, b] = [others, edge].map(|it| self.as_value(it));
                    (self.b.binary(Opcode::Or, a, b), true)
                }));
            }
        }
        self.conditions.insert(block, condition);
        condition
    }

    fn as_value(&mut self, (test, holds): (Value, bool)) -> Value {
        if holds { test } else { self.b.binary_int(Opcode::Xor, test, 1) }
    }

    /// Completes the phis, and ends the block as the latch ends.
    fn close(mut self, block: Block) {
        let SimpleLoop { latch, .. } = self.around;
        for phi in self.b.phis(self.around.header()).collect::<Vec<_>>() {
            let next = self.b.incoming_from(phi, latch).expect("the latch leads to the header");
            let (phi, next) = (self.translate(phi), self.translate(next));
            self.b.add_incoming(phi, block, next);
        }
        let (mut branch, mut edges) =
            (self.b[self.b.terminator(latch)], self.b.edges(latch).clone());
        branch.set_arg(0, self.translate(branch.arg(0)));
        self.b.append(block, branch);
        edges
            .targets
            .iter_mut()
            .filter(|to| **to == self.around.header())
            .for_each(|to| *to = block);
        *self.b.edges_mut(block) = edges;
    }
}
