//! Turns an `invoke` into a call, if it cannot unwind or its landing pad only resumes.

use smallvec::SmallVec;
use wyrm_analysis::effects::may_unwind;
use wyrm_ir::{Block, Edges, Inst, Intrinsic, Opcode, Type, Value};

use super::clean_up::CleanUp;

/// How many blocks may lie between a landing pad and its `resume`, and how long each may be.
const MAX_PATH: usize = 4;
const MAX_BLOCK: usize = 32;
/// How many phis and insertions an exception is traced through.
const MAX_STEPS: usize = 16;

impl CleanUp<'_> {
    pub fn lower_invoke(&mut self, block: Block) -> bool {
        let invoke = self.g.terminator(block);
        let &[normal, pad] = self.g.successors(block) else { return false };
        if may_unwind(self.module, &self.g, invoke) && self.only_resumes(pad) != Some(true) {
            return false;
        }
        let loc = self.g[invoke].loc;
        self.g[invoke].opcode = Opcode::Call;
        let jump = Inst::new(Opcode::Jump, Type::VOID, &[]);
        self.g.append(block, jump.at(loc));
        self.g.retarget(block, jump, Edges::to(&[normal]));
        true
    }

    /// Whether `pad` catches nothing, does nothing, and passes on the exception that it got.
    fn only_resumes(&self, pad: Block) -> Option<bool> {
        let g = &self.g;
        let exception = g.body(pad).next().filter(|&inst| g.operands(inst).is_empty())?;
        let is_idle = |inst: Value| {
            inst == exception
                || matches!(g.opcode(inst), Opcode::ExtractValue | Opcode::InsertValue)
                || g[inst].intrinsic() == Some(Intrinsic::LifetimeEnd)
        };
        let onward =
            |&block: &Block| (g.ending(block) == Opcode::Jump).then(|| g.successors(block)[0]);
        let path: SmallVec<[Block; MAX_PATH]> =
            std::iter::successors(Some(pad), onward).take(MAX_PATH).collect();
        let resume =
            Some(g.terminator(*path.last()?)).filter(|&end| g.opcode(end) == Opcode::Resume)?;
        let is_empty = |&block: &Block| {
            g.insts(block).len() <= MAX_BLOCK && !g.is_crowded(block) && g.body(block).all(is_idle)
        };
        let mut members = 0..self.module.types.member_count(g.ty(exception)).max(1) as u32;
        let is_passed_on =
            |index| self.source_of(g[resume].arg(0), index, &path) == Some(exception);
        Some(path.iter().all(is_empty) && members.all(is_passed_on))
    }

    /// The aggregate whose member `index` ends up as that of `value`, along `path`.
    fn source_of(&self, mut value: Value, index: u32, path: &[Block]) -> Option<Value> {
        let (g, mut is_member) = (&self.g, false);
        for _ in 0..MAX_STEPS {
            value = g.resolve(value);
            let inst = &g[value];
            (value, is_member) = match inst.opcode {
                Opcode::Phi => {
                    let step = path.windows(2).find(|step| step[1] == g.block_of(value))?;
                    (g.operand_from(value, step[0]), is_member)
                }
                Opcode::InsertValue if !is_member => {
                    (inst.arg(usize::from(inst.index() == index)), inst.index() == index)
                }
                Opcode::ExtractValue if is_member && inst.index() == index => (inst.arg(0), false),
                _ => return (!is_member).then_some(value),
            };
        }
        None
    }
}
