//! Gives some predecessors of a block their own copy of it.
//!
//! A value of a copied block then has several definitions. Its uses elsewhere are left as they
//! are until the pass ends, and are then all put back into SSA form in one walk.

use smallvec::SmallVec;
use wyrm_analysis::effects::call_flags;
use wyrm_ir::{
    Block, Edges, Flags, FnFlags, Function, Grouped, IdVec, Inst, Module, Opcode, Type, Value,
};

use super::graph::{Graph, distinct};
use crate::ssa::SsaBuilder;
use crate::unit::Unit;

#[derive(Default)]
pub(crate) struct Duplicator {
    /// Each copied value, and one of its copies.
    copies: Vec<(Value, Value)>,
    /// Each value's most recent copy.
    latest: IdVec<Value, Option<Value>>,
}

/// Whether a second copy of `inst` may exist in its function.
pub(crate) fn can_duplicate(module: &Module, f: &Function, inst: Value) -> bool {
    !f[inst].flags.contains(Flags::CONVERGENT) && can_repeat(module, f, inst)
}

/// Whether each round of a loop may have its own copy of `inst`. That leaves alone which lanes run
/// it together, so it may be convergent.
pub(crate) fn can_repeat(module: &Module, f: &Function, inst: Value) -> bool {
    let data = &f[inst];
    let unique = FnFlags::NODUPLICATE | FnFlags::RETURNS_TWICE;
    data.ty != Type::TOKEN
        && match data.opcode {
            Opcode::Alloca | Opcode::LandingPad => false,
            Opcode::Call => {
                !call_flags(module, f, inst).intersects(unique)
                    && f.as_inline_asm(f.resolve(f.callee(inst))).is_none()
            }
            _ => true,
        }
}

/// Whether `block` can be copied, and has at most `limit` instructions that cost anything.
pub(crate) fn is_small(module: &Module, g: &Graph, block: Block, limit: usize) -> bool {
    let mut size = 0;
    g.label(block).is_none()
        && g.body(block).all(|inst| {
            size += if g[inst].intrinsic().is_some_and(|i| i.is_lifetime_marker()) { 1 } else { 4 };
            size <= 4 * limit && can_duplicate(module, g, inst)
        })
}

impl Duplicator {
    /// Copies `block` for `sources`. The copy jumps to `target` if that is given, and otherwise
    /// ends as the original does.
    pub fn copy(
        &mut self,
        g: &mut Graph,
        (sources, block): (&[Block], Block),
        target: Option<Block>,
    ) -> Block {
        let (new, phis) = g.divert(sources, block);
        phis.into_iter().for_each(|(old, copy)| self.note(old, copy));
        g.settle_records_of(block);
        let body: SmallVec<[Value; 8]> = g.body(block).collect();
        let terminator = g.terminator(block);
        for old in body.into_iter().chain([terminator]) {
            let operands: SmallVec<[Value; 4]> =
                g.operands(old).iter().map(|&operand| self.translate(g, block, operand)).collect();
            let mut inst = g[old];
            inst = match target {
                Some(_) if old == terminator => {
                    Inst::new(Opcode::Jump, Type::VOID, &[]).inheriting(&inst)
                }
                _ => g.with_operands(inst, &operands),
            };
            let copy = g.append(new, inst);
            self.note(old, copy);
            if !g.debug.records_before(old).is_empty() {
                let mut records = g.debug.records_before(old).to_vec();
                for record in &mut records {
                    g.refresh(record);
                    record.map_values(|value| Some(self.translate(g, block, value)));
                }
                *g.debug.records_before_mut(copy) = records;
            }
        }
        *g.edges_mut(new) = target.map_or_else(|| g.edges(block).clone(), |to| Edges::to(&[to]));
        for to in distinct(g.successors(new)) {
            g.link(new, to, |g, phi| self.translate(g, block, g.operand_from(phi, block)));
        }
        new
    }

    fn note(&mut self, old: Value, copy: Value) {
        self.copies.push((old, copy));
        *self.latest.entry(old) = Some(copy);
    }

    fn translate(&self, f: &Function, block: Block, value: Value) -> Value {
        let value = f.resolve(value);
        let copy = self.latest.get(value).copied().flatten();
        copy.filter(|_| f.block_of(value) == block).unwrap_or(value)
    }

    /// Restores SSA form, and says whether anything was copied.
    pub fn finish(mut self, unit: &mut Unit) -> bool {
        if self.copies.is_empty() {
            return false;
        }
        let flow = unit.edges_changed();
        let f = &mut *unit.f;
        self.latest.resize(f.value_count(), None);
        let mut uses = Vec::new();
        for &block in flow.cfg.order() {
            for &user in f.insts(block) {
                let is_phi = f.opcode(user) == Opcode::Phi;
                for (index, &operand) in f.operands(user).iter().enumerate() {
                    if self.latest[operand].is_some() {
                        let at = if is_phi { f.phi_blocks(user)[index] } else { block };
                        if at != f.block_of(operand) {
                            uses.push((operand, at, user, index));
                        }
                    }
                }
            }
        }
        uses.sort_unstable();
        let definitions: Vec<_> = (self.copies.iter())
            .flat_map(|&(old, copy)| [old, copy].map(|value| (old, (f.block_of(value), value))))
            .filter(|&(_, (block, _))| flow.cfg.is_reachable(block))
            .collect();
        let definitions = Grouped::new(f.value_count(), &definitions);
        let mut ssa = SsaBuilder::new(&flow);
        let mut mentions = &self.mentions(f, flow.cfg.order())[..];
        let mut uses = &uses[..];
        while let Some(original) =
            uses.iter().map(|it| it.0).take(1).chain(mentions.first().map(|it| it.0)).min()
        {
            let (own, named);
            (own, uses) = uses.split_at(uses.iter().take_while(|it| it.0 == original).count());
            (named, mentions) =
                mentions.split_at(mentions.iter().take_while(|it| it.0 == original).count());
            // Records must have no say in which phis are made.
            let reads = own
                .iter()
                .map(|it| it.1)
                .chain(named.iter().map(|it| it.1).filter(|_| own.is_empty()));
            ssa.begin(f.ty(original), &definitions[original], reads);
            for &(_, at, user, index) in own {
                f.operands_mut(user)[index] = ssa.read(f, at);
            }
            for &(_, at, anchor, index) in named {
                let record = &mut f.debug.records_before_mut(anchor)[index];
                record
                    .map_values(|value| if value == original { ssa.peek(at) } else { Some(value) });
            }
        }
        ssa.finish(f);
        true
    }

    /// Each copied value that a record in another block names, with that block and the record's place.
    fn mentions(&self, f: &mut Function, order: &[Block]) -> Vec<(Value, Block, Value, usize)> {
        let mut mentions = Vec::new();
        if !f.debug.has_records() {
            return mentions;
        }
        f.refresh_records();
        for &block in order {
            for &anchor in f.insts(block) {
                for (index, record) in f.debug.records_before(anchor).iter().enumerate() {
                    let is_stale =
                        |&&it: &&Value| self.latest[it].is_some() && f.block_of(it) != block;
                    mentions.extend(
                        record.values.iter().filter(is_stale).map(|&it| (it, block, anchor, index)),
                    );
                }
            }
        }
        mentions.sort_unstable();
        mentions.dedup();
        mentions
    }
}
