//! How often each block and edge runs for each call of the function.
//!
//! For each target of a retreating edge, innermost first, we work out the chance of coming back
//! to it, which gives the number of times it repeats. One walk along forward edges then gives
//! every frequency (Wu and Larus). In an irreducible graph some flow comes back to a block that
//! it never passed; a few more walks pass that remainder on.

use wyrm_ir::{Block, Cfg, Function, IdVec, Module};

use crate::loops::Loops;
use crate::probability::Probabilities;

/// A loop with no exit counts as this many rounds.
const MAX_REPEATS: f32 = 4096.0;
/// Frequencies stay between this and its inverse, so sums and products of them are finite.
const MAX_FREQUENCY: f32 = 1e15;
/// Cycles are measured until each block has been visited this often, on average.
const VISITS_PER_BLOCK: usize = 32;
/// In a large function, this many visits and two for each block are enough for all but tangles.
const MAX_VISITS: usize = 30_000;
/// The chance of coming back to a block that the budget left unmeasured.
const DEFAULT_RETURN: f32 = 0.5;
const IRREDUCIBLE_ROUNDS: usize = 4;

#[derive(Clone, Debug)]
pub struct Frequencies {
    blocks: IdVec<Block, f32>,
    probabilities: Probabilities,
}

impl Frequencies {
    pub fn new(module: &Module, f: &Function, cfg: &Cfg, loops: &Loops) -> Self {
        let probabilities = Probabilities::new(module, f, cfg, loops);
        Self::of_graph(cfg, |block| f.successors(block), probabilities)
    }

    /// The same for any graph, such as machine code's.
    pub fn of_graph<'a>(
        cfg: &Cfg,
        successors: impl Fn(Block) -> &'a [Block],
        probabilities: Probabilities,
    ) -> Self {
        let edges =
            |block| successors(block).iter().copied().zip(probabilities.of(block).iter().copied());
        let returns = return_chances(cfg, edges);
        let zeros = || IdVec::<Block, f32>::filled(0.0, cfg.block_count());
        let (mut blocks, mut inflow) = (zeros(), zeros());
        inflow[Block::ENTRY] = 1.0;
        for _ in 0..IRREDUCIBLE_ROUNDS {
            for &block in cfg.order() {
                let flow = (inflow[block] * repeats(returns[block])).min(MAX_FREQUENCY);
                blocks[block] += flow;
                // What the retreating edges bring beyond this is left for the next round.
                inflow[block] = -flow * returns[block];
                edges(block).for_each(|(target, chance)| inflow[target] += flow * chance);
            }
            let mut settled = true;
            for (block, left) in inflow.iter_mut() {
                *left = if *left > blocks[block] / MAX_REPEATS { *left } else { 0.0 };
                settled &= *left == 0.0;
            }
            if settled {
                break;
            }
        }
        for &block in cfg.order() {
            blocks[block] = blocks[block].clamp(1.0 / MAX_FREQUENCY, MAX_FREQUENCY);
        }
        Self { blocks, probabilities }
    }

    /// 1 for the entry, and 0 only for an unreachable block.
    #[inline]
    pub fn block(&self, block: Block) -> f32 {
        self.blocks[block]
    }

    /// The frequency of the edge to successor number `index` of `block`.
    #[inline]
    pub fn edge(&self, block: Block, index: usize) -> f32 {
        self.blocks[block] * self.probabilities.of(block)[index]
    }

    /// The chance of going to each successor of `block`.
    #[inline]
    pub fn probabilities(&self, block: Block) -> &[f32] {
        self.probabilities.of(block)
    }
}

fn repeats(return_chance: f32) -> f32 {
    1.0 / (1.0 - return_chance).max(1.0 / MAX_REPEATS)
}

/// For each block, the chance of coming back to it by way of later blocks only.
fn return_chances<E: Iterator<Item = (Block, f32)>>(
    cfg: &Cfg,
    edges: impl Fn(Block) -> E,
) -> IdVec<Block, f32> {
    let mut returns = IdVec::filled(0.0, cfg.block_count());
    // The header that each block was last collected for, and its chance of reaching that header.
    let mut reach = IdVec::filled((Block::NONE, 0.0f32), cfg.block_count());
    let mut budget = (VISITS_PER_BLOCK * cfg.order().len()).min(MAX_VISITS + 2 * cfg.order().len());
    let mut cycle = Vec::new();
    for &header in cfg.order().iter().rev() {
        if !cfg.predecessors(header).last().is_some_and(|&from| cfg.is_retreating(from, header)) {
            continue;
        } else if budget == 0 {
            returns[header] = DEFAULT_RETURN;
            continue;
        }
        cycle.clear();
        cycle.push(header);
        let mut next = 0;
        while let Some(&block) = cycle.get(next) {
            next += 1;
            for &from in cfg.predecessors(block) {
                let later = cfg.position(from) > cfg.position(header);
                if later && std::mem::replace(&mut reach[from].0, header) != header {
                    cycle.push(from);
                }
            }
        }
        budget = budget.saturating_sub(cycle.len());
        cycle.sort_unstable_by_key(|&block| cfg.position(block));
        for &block in cycle.iter().rev() {
            let onward = edges(block).map(|(target, chance)| match reach[target] {
                _ if target == header => chance,
                (owner, rest) if owner == header && !cfg.is_retreating(block, target) => {
                    chance * rest
                }
                _ => 0.0,
            });
            reach[block].1 = (onward.sum::<f32>() * repeats(returns[block])).min(1.0);
        }
        returns[header] = reach[header].1;
    }
    returns
}

#[cfg(test)]
mod tests {
    use wyrm_ir::Id;

    use super::*;

    /// The frequencies of a graph whose blocks choose evenly among their successors.
    fn frequencies(graph: &[&[u32]]) -> Vec<f32> {
        let graph: Vec<Vec<_>> =
            graph.iter().map(|targets| targets.iter().copied().map(Block).collect()).collect();
        let successors = |block: Block| &graph[block.index()][..];
        let even = Probabilities::from_weights(graph.len(), |block, weights| {
            weights.extend(successors(block).iter().map(|_| 1.0));
        });
        let cfg = Cfg::of_graph(graph.len(), successors);
        Frequencies::of_graph(&cfg, successors, even).blocks.into_vec()
    }

    #[test]
    fn nested_loops_multiply() {
        assert_eq!(frequencies(&[&[1], &[2], &[2, 3], &[1, 4], &[]]), [1.0, 2.0, 4.0, 2.0, 1.0]);
    }

    #[test]
    fn flow_is_kept_in_an_irreducible_cycle() {
        assert_eq!(frequencies(&[&[1, 2], &[2], &[1, 3], &[]]), [1.0, 1.5, 2.0, 1.0]);
    }
}
