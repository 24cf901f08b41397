//! Which values can differ between the lanes of a wave that compute them together.
//!
//! Divergence starts where the target says so, as at a lane's id, and spreads in three ways:
//!
//! - **Data**: to whatever uses a divergent value.
//! - **Control**: to the phis of a block where the two sides of a divergent branch meet again.
//! - **Time**: lanes that leave a loop in different rounds take different values of its
//!   instructions with them, although in each round all agreed.
//!
//! Lanes are taken to meet again as early as they can. Joins are found by giving each side of a
//! branch a label, and following the labels in reverse postorder until one is left. That has a
//! budget. Past it, or in an irreducible graph, every join counts as divergent.

use std::collections::BTreeMap;

use wyrm_ir::target::space;
use wyrm_ir::{
    Block, Cfg, Dominators, Function, Grouped, IdSet, Intrinsic, KernelNote, Module, Opcode, Value,
};

use crate::loops::{Loop, Loops};

/// The steps that finding joins may take, for each block of the function.
const STEPS_PER_BLOCK: usize = 256;

#[derive(Debug, Default)]
pub struct Uniformity {
    divergent: IdSet<Value>,
    /// The loops that lanes may leave in different rounds, or by different edges.
    divergent_loops: IdSet<Loop>,
}

impl Uniformity {
    pub fn new(
        module: &Module,
        f: &Function,
        (cfg, dominators, loops): (&Cfg, &Dominators, &Loops),
    ) -> Self {
        if !module.target.arch.is_gpu() || f.max_workgroup_size(module) == Some(1) {
            return Self::default();
        }
        let enters_sideways = |&to: &Block| {
            let mut sources = cfg.predecessors(to).iter();
            sources.any(|&from| cfg.is_retreating(from, to) && !dominators.dominates(to, from))
        };
        let mut spread = Spread {
            f,
            cfg,
            loops,
            users: f.users(),
            found: Self::default(),
            work: Vec::new(),
            budget: STEPS_PER_BLOCK * cfg.order().len(),
            is_irreducible: cfg.order().iter().any(enters_sideways),
            has_given_up: false,
        };
        let insts = cfg.order().iter().flat_map(|&block| f.insts(block));
        for &value in f.params().iter().chain(insts).filter(|&&it| is_source(module, f, it)) {
            spread.mark(value);
        }
        spread.run();
        spread.found
    }

    /// Where it is computed. For a branch, whether lanes may take different sides.
    #[inline]
    pub fn is_divergent(&self, value: Value) -> bool {
        self.divergent.contains(value)
    }

    /// Whether lanes may come from `from` to `to` in different rounds of a loop that they leave.
    pub fn leaves_divergent_loop(&self, loops: &Loops, from: Block, to: Block) -> bool {
        std::iter::successors(loops.innermost(from), |&inner| loops.parent(inner))
            .take_while(|&id| !loops.contains(id, to))
            .any(|id| self.divergent_loops.contains(id))
    }
}

/// Whether `value` may differ between lanes even if its operands do not.
fn is_source(module: &Module, f: &Function, value: Value) -> bool {
    use Intrinsic::*;
    let inst = &f[value];
    let has_lanes = |side: usize| {
        f.workgroup_size(module, KernelNote::RequiredSize).is_none_or(|size| size[side] != 1)
    };
    match inst.opcode {
        Opcode::Param => !module.signatures[f.signature].convention.is_kernel(),
        Opcode::Load => {
            matches!(f.ty(inst.arg(0)).address_space(), space::GENERIC | space::PRIVATE)
        }
        Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::VaArg => true,
        opcode if opcode.is_call() => inst.ty != wyrm_ir::Type::VOID,
        _ => match inst.intrinsic() {
            Some(AmdWorkitemIdX) => has_lanes(0),
            Some(AmdWorkitemIdY) => has_lanes(1),
            Some(AmdWorkitemIdZ) => has_lanes(2),
            Some(AmdMbcntLo | AmdMbcntHi | AmdPermute) => true,
            other => other.is_some_and(|it| it.is_target_specific() && !it.is_amdgpu()),
        },
    }
}

struct Spread<'a> {
    f: &'a Function,
    cfg: &'a Cfg,
    loops: &'a Loops,
    users: Grouped<Value, Value>,
    found: Uniformity,
    work: Vec<Value>,
    budget: usize,
    is_irreducible: bool,
    has_given_up: bool,
}

impl Spread<'_> {
    fn mark(&mut self, value: Value) {
        use Intrinsic::*;
        let is_always_uniform =
            matches!(self.f[value].intrinsic(), Some(AmdReadFirstLane | AmdReadLane | AmdBallot));
        if !is_always_uniform && self.found.divergent.insert(value) {
            self.work.push(value);
        }
    }

    fn run(&mut self) {
        while let Some(value) = self.work.pop() {
            (0..self.users[value].len()).for_each(|index| self.mark(self.users[value][index]));
            if self.f.opcode(value).is_terminator() && !self.has_given_up {
                self.follow_branch(self.f.block_of(value));
            }
        }
    }

    fn follow_branch(&mut self, block: Block) {
        let (f, loops) = (self.f, self.loops);
        if !self.cfg.is_reachable(block) || f.successors(block).len() < 2 {
            return;
        }
        let (mut around, mut targets) = (loops.innermost(block), f.successors(block).to_vec());
        targets.sort_unstable();
        targets.dedup();
        while self.find_joins(around, &targets)
            && let Some(id) = around.filter(|&id| self.found.divergent_loops.insert(id))
        {
            self.mark_uses_outside(id);
            // To the loop around it, this one is like a branch with a side for each exit.
            let edges = loops.blocks(id).iter().flat_map(|&from| f.successors(from));
            targets = edges.copied().filter(|&to| !loops.contains(id, to)).collect();
            around = loops.parent(id);
        }
        if self.budget == 0 || self.is_irreducible {
            self.give_up();
        }
    }

    /// Follows lanes that have gone to each of `targets`, for one round of the loop `around`.
    /// Returns whether some may leave that loop without the others.
    fn find_joins(&mut self, around: Option<Loop>, targets: &[Block]) -> bool {
        let (f, cfg, loops) = (self.f, self.cfg, self.loops);
        let header = around.map(|id| loops.header(id));
        // The label of each block that lanes have reached, by position. The header comes last.
        let mut front = BTreeMap::new();
        let mut arrivals: Vec<(Block, usize)> = targets.iter().copied().zip(0..).collect();
        let (mut labels, mut leaves) = (targets.len(), false);
        loop {
            for (to, label) in arrivals.drain(..) {
                if around.is_some_and(|id| !loops.contains(id, to)) {
                    leaves = true;
                    continue;
                }
                let position = if Some(to) == header { u32::MAX } else { cfg.position(to) };
                let (_, known) = front.entry(position).or_insert((to, label));
                if *known != label {
                    (*known, labels) = (labels, labels + 1);
                    self.mark_phis(to);
                }
            }
            let Some((_, (block, label))) = front.pop_first() else { return leaves };
            if front.is_empty() || self.budget == 0 {
                return leaves;
            }
            self.budget -= 1;
            let onward =
                |to: &&Block| !cfg.is_retreating(block, **to) || !self.is_within(around, **to);
            arrivals.extend(f.successors(block).iter().filter(onward).map(|&to| (to, label)));
        }
    }

    /// Whether `block` is in the loop, and is not its header.
    fn is_within(&self, around: Option<Loop>, block: Block) -> bool {
        around.is_none_or(|id| self.loops.contains(id, block) && self.loops.header(id) != block)
    }

    fn mark_phis(&mut self, join: Block) {
        let f = self.f;
        let differs = |&phi: &Value| f.operands(phi).windows(2).any(|pair| pair[0] != pair[1]);
        f.phis(join).filter(differs).for_each(|phi| self.mark(phi));
    }

    fn mark_uses_outside(&mut self, id: Loop) {
        let (f, loops) = (self.f, self.loops);
        for &value in loops.blocks(id).iter().flat_map(|&block| f.insts(block)) {
            for index in 0..self.users[value].len() {
                let user = self.users[value][index];
                if !loops.contains(id, f.block_of(user)) {
                    self.mark(user);
                }
            }
        }
    }

    fn give_up(&mut self) {
        self.has_given_up = true;
        self.cfg.order().iter().for_each(|&block| self.mark_phis(block));
        for id in self.loops.iter() {
            if self.found.divergent_loops.insert(id) {
                self.mark_uses_outside(id);
            }
        }
    }
}
