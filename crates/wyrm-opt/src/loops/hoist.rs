//! Loop-invariant code motion.
//!
//! An instruction whose operands come from outside a loop moves to the loop's preheader, if it is
//! safe to run there and runs less often there. A load or a call must also see no write in the loop that
//! could change it. Comparisons and constant offsets are as good as free where they are, so they
//! move only with something that needs them. Inner loops go first; what leaves one is in its
//! preheader, and may leave the next.

use wyrm_analysis::effects::{
    always_continues, is_pure, is_repeatable, is_speculatable, memory_access, result_flags,
};
use wyrm_analysis::{Aliases, Frequencies, Loop, Loops, Region, is_dereferenceable};
use wyrm_ir::{
    Access, Block, Dominators, Function, IdSet, Module, NotesId, Opcode, ParamFlags, Value,
};

use super::{preheader, promote, with_preheaders};
use crate::sroa;
use crate::unit::Unit;

/// Loads stay in a loop that writes memory in more places than this.
const MAX_WRITES: usize = 64;
/// Only this many of the innermost levels of a nest are looked at, which keeps the pass linear.
const MAX_LEVELS: u32 = 6;

/// One loop, and what its instructions do.
pub(super) struct Survey<'a> {
    pub module: &'a Module,
    pub aliases: &'a Aliases<'a>,
    pub loops: &'a Loops,
    dominators: &'a Dominators,
    pub id: Loop,
    pub preheader: Block,
    pub writes: Vec<Value>,
    /// Every instruction passes control on to the next, and no cycle inside can hold it for ever.
    pub is_steady: bool,
    /// The blocks from which a round ends, by leaving the loop or by starting it again.
    ends: Vec<Block>,
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    let Some(flow) = with_preheaders(unit) else { return false };
    let loops = flow.loops();
    let (module, f) = (unit.module, &mut *unit.f);
    let frequencies = Frequencies::new(module, f, &flow.cfg, loops);
    let aliases = Aliases::new(module, f);
    let mut levels = vec![0; loops.len()];
    let (mut promotions, mut guessed) = (Vec::new(), Vec::new());
    let mut changed = false;
    for id in loops.iter().rev() {
        let level = levels[id.0 as usize];
        if let Some(parent) = loops.parent(id) {
            levels[parent.0 as usize] = levels[parent.0 as usize].max(level + 1);
        }
        let Some(preheader) = preheader(f, &flow.cfg, loops, id).filter(|_| level < MAX_LEVELS)
        else {
            continue;
        };
        let (writes, ends, dominators) = (Vec::new(), Vec::new(), flow.dominators());
        let aliases = &aliases;
        let mut survey = Survey {
            module,
            aliases,
            loops,
            dominators,
            id,
            preheader,
            writes,
            is_steady: !loops.blocks(id)[1..].iter().any(|&block| flow.starts_cycle(block)),
            ends,
        };
        survey.look(f);
        changed |= survey.hoist(f, &frequencies, &mut guessed);
        promotions.extend(promote::plan(&survey, f));
    }
    // A load's notes hold only where it was. They were good for moving it, but would be wrong for
    // another load that it comes to stand for.
    for load in guessed {
        let load = f.resolve(load);
        f[load].notes = NotesId::NONE;
    }
    if changed {
        f.sweep();
    }
    if !promotions.is_empty() {
        promote::apply(unit, &flow, promotions);
        changed |= sroa::run(unit);
    }
    changed
}

impl Survey<'_> {
    fn look(&mut self, f: &Function) {
        let header = self.loops.header(self.id);
        for &block in self.loops.blocks(self.id) {
            if f.successors(block).iter().any(|&to| to == header || !self.contains(to)) {
                self.ends.push(block);
            }
            for &inst in f.insts(block).iter().filter(|&&inst| !f.opcode(inst).is_pure()) {
                self.is_steady = self.is_steady && always_continues(self.module, f, inst);
                if self.writes.len() <= MAX_WRITES
                    && memory_access(self.module, f, inst).contains(Access::WRITE)
                {
                    self.writes.push(inst);
                }
            }
        }
    }

    pub fn contains(&self, block: Block) -> bool {
        self.loops.contains(self.id, block)
    }

    pub fn knows_all_writes(&self) -> bool {
        self.writes.len() <= MAX_WRITES
    }

    /// Whether `block` is sure to be reached once the loop is entered.
    pub fn always_reaches(&self, block: Block) -> bool {
        block == self.loops.header(self.id)
            || self.is_steady && self.ends.iter().all(|&end| self.dominators.dominates(block, end))
    }

    /// Adds to `guessed` the loads that now run where they might not have.
    fn hoist(&self, f: &mut Function, frequencies: &Frequencies, guessed: &mut Vec<Value>) -> bool {
        // Instructions that could move, and will if something that uses them does.
        let mut ready = IdSet::default();
        let mut changed = false;
        for &block in self.loops.own_blocks(self.id) {
            if frequencies.block(block) <= frequencies.block(self.preheader) {
                continue;
            }
            let mut is_sure = self.always_reaches(block);
            for index in f.phi_count(block)..f.insts(block).len() {
                let inst = f.insts(block)[index];
                let is_invariant = f.operands(inst).iter().all(|&operand| {
                    let operand = f.resolve(operand);
                    !self.contains(f.block_of(operand)) || ready.contains(operand)
                });
                if is_invariant && self.can_move(f, inst, is_sure) {
                    // A comparison that moves by itself has to be kept in a register and tested.
                    if f.opcode(inst) == Opcode::ICmp
                        || is_free(f, inst)
                            && f.operands(inst).iter().all(|&v| !ready.contains(f.resolve(v)))
                    {
                        ready.insert(inst);
                    } else {
                        guessed
                            .extend((!is_sure && f.opcode(inst) == Opcode::Load).then_some(inst));
                        self.move_out(f, inst);
                        changed = true;
                    }
                } else {
                    is_sure = is_sure && always_continues(self.module, f, inst);
                }
            }
        }
        changed
    }

    fn can_move(&self, f: &Function, inst: Value, is_sure: bool) -> bool {
        let data = &f[inst];
        if data.opcode == Opcode::Call {
            let disturbs = |&write: &Value| self.aliases.may_disturb(f, write, inst);
            return is_sure
                && is_repeatable(self.module, f, inst)
                && always_continues(self.module, f, inst)
                && !result_flags(self.module, f, inst).contains(ParamFlags::NOALIAS)
                && self.knows_all_writes()
                && !self.writes.iter().any(disturbs);
        } else if data.opcode != Opcode::Load {
            return is_speculatable(f, inst) || is_sure && is_pure(f, inst);
        }
        let size = self.module.types.store_size(data.ty);
        let region = Region::of(self.module, f, inst);
        data.is_simple_access()
            && self.knows_all_writes()
            && (is_sure || is_dereferenceable(self.module, f, data.arg(0), size, data.align()))
            && !self.writes.iter().any(|&write| self.aliases.may_write(f, write, &region))
    }

    /// Moves `inst`, and any of its operands that are still in the loop.
    fn move_out(&self, f: &mut Function, inst: Value) {
        f.resolve_operands(inst);
        for index in 0..f.operands(inst).len() {
            let operand = f.resolve(f.operands(inst)[index]);
            if self.contains(f.block_of(operand)) {
                self.move_out(f, operand);
            }
        }
        let moved = f.relocate(inst);
        f.insert_before_terminator(self.preheader, moved);
    }
}

/// Whether the back end will fold `inst` into its users.
fn is_free(f: &Function, inst: Value) -> bool {
    match f.opcode(inst) {
        Opcode::Trunc | Opcode::PtrToInt | Opcode::IntToPtr => true,
        Opcode::PtrAdd => f.is_constant(f[inst].arg(1)),
        _ => false,
    }
}
