//! How likely each edge is to be taken when its block runs.
//!
//! Branch weights decide where there are any. Otherwise paths that end in `unreachable`, unwind
//! or call a cold function are rare, loops tend to go round again, and a few kinds of comparison
//! lean one way.

use wyrm_ir::{
    Block, Cfg, FloatPredicate, FnFlags, Function, Id, IdVec, IntPredicate, Module, Opcode,
};

use crate::effects::call_flags;
use crate::loops::Loops;

const UNREACHABLE_WEIGHT: f32 = 1.0 / 65536.0;
const COLD_WEIGHT: f32 = 1.0 / 64.0;
const LOOP_EXIT_WEIGHT: f32 = 1.0 / 31.0;
/// The chance of the favoured outcome of a comparison.
const LEANING: f32 = 0.625;

/// One probability for each successor of each block.
#[derive(Clone, Debug)]
pub struct Probabilities {
    starts: Vec<u32>,
    edges: Vec<f32>,
}

impl Probabilities {
    pub fn new(module: &Module, f: &Function, cfg: &Cfg, loops: &Loops) -> Self {
        let warmth = warmth(module, f, cfg);
        Self::from_weights(f.block_count(), |block, weights| {
            let edges = f.edges(block);
            if !edges.weights.is_empty() {
                return weights.extend(edges.weights.iter().map(|&weight| weight.max(1) as f32));
            }
            let current = loops.innermost(block);
            let start = weights.len();
            weights.extend(edges.targets.iter().map(|&target| {
                let exits = current.is_some_and(|id| !loops.contains(id, target));
                warmth[target] * if exits { LOOP_EXIT_WEIGHT } else { 1.0 }
            }));
            if let [if_true, if_false] = &mut weights[start..]
                && if_true == if_false
                && let Some(chance) = chance_of_condition(f, block)
            {
                (*if_true, *if_false) = (chance, 1.0 - chance);
            }
        })
    }

    /// For any graph. `weigh` appends a positive weight for each successor of a block.
    pub fn from_weights(blocks: usize, mut weigh: impl FnMut(Block, &mut Vec<f32>)) -> Self {
        let mut starts = Vec::with_capacity(blocks + 1);
        let mut edges = Vec::with_capacity(2 * blocks);
        starts.push(0);
        for block in (0..blocks).map(Block::new) {
            let start = edges.len();
            weigh(block, &mut edges);
            let total: f32 = edges[start..].iter().sum();
            edges[start..].iter_mut().for_each(|weight| *weight /= total);
            starts.push(edges.len() as u32);
        }
        Self { starts, edges }
    }

    /// In the order of the block's successors. They add up to 1.
    #[inline]
    pub fn of(&self, block: Block) -> &[f32] {
        &self.edges[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

/// For each block, 1 unless every path from it meets something rare.
fn warmth(module: &Module, f: &Function, cfg: &Cfg) -> IdVec<Block, f32> {
    let mut warmth = IdVec::filled(1.0f32, f.block_count());
    for &block in cfg.order().iter().rev() {
        let onward = f.successors(block).iter().map(|&target| warmth[target]).reduce(f32::max);
        let own = f.insts(block).iter().map(|&inst| match f.opcode(inst) {
            Opcode::Unreachable | Opcode::LandingPad => UNREACHABLE_WEIGHT,
            Opcode::Call if call_flags(module, f, inst).contains(FnFlags::COLD) => COLD_WEIGHT,
            _ => 1.0,
        });
        warmth[block] = own.fold(onward.unwrap_or(1.0), f32::min);
    }
    warmth
}

/// The chance that the condition of a branch holds, if its form suggests one.
fn chance_of_condition(f: &Function, block: Block) -> Option<f32> {
    use IntPredicate::*;
    let branch = &f[f.terminator(block)];
    let compare = (branch.opcode == Opcode::Branch).then(|| &f[branch.arg(0)])?;
    let likely = match compare.opcode {
        Opcode::ICmp => {
            let [a, b] = compare.args();
            let tests_bit = f.opcode(a) == Opcode::And
                && f.as_u64(f[a].arg(1)).is_some_and(u64::is_power_of_two);
            match (compare.int_predicate(), f.as_i64(b)) {
                (predicate @ (Eq | Ne), _) if f.ty(a).is_ptr() => predicate == Ne,
                _ if tests_bit => return None,
                (Eq, Some(0 | -1)) | (Slt, Some(0 | 1)) => false,
                (Ne | Sgt, Some(0 | -1)) => true,
                _ => return None,
            }
        }
        Opcode::FCmp => match compare.float_predicate() {
            FloatPredicate::Uno => return Some(COLD_WEIGHT),
            FloatPredicate::Ord => return Some(1.0 - COLD_WEIGHT),
            FloatPredicate::Oeq | FloatPredicate::Ueq => false,
            FloatPredicate::One | FloatPredicate::Une => true,
            _ => return None,
        },
        _ => return None,
    };
    Some(if likely { LEANING } else { 1.0 - LEANING })
}
