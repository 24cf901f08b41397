//! Turns each `switch` into a balanced tree of branches, since lanes cannot share a jump table.

use wyrm_ir::{Block, Builder, IntPredicate, Loc, Opcode, Value};

use crate::cfg::graph::Graph;

/// Up to this many cases are tested one after the other.
const MAX_CHAIN: usize = 3;

struct Tree {
    subject: Value,
    default: Block,
    loc: Loc,
    /// Each edge from the tree to one of the switch's targets.
    exits: Vec<(Block, Block)>,
}

pub(super) fn lower(g: &mut Graph, block: Block) {
    let switch = g.terminator(block);
    let (operands, targets) = (g.operands(switch), g.successors(block));
    let mut cases: Vec<_> = operands.iter().copied().zip(targets.iter().copied()).skip(1).collect();
    cases.retain(|case| case.1 != targets[0]);
    cases.sort_by_key(|case| {
        g.as_words(case.0).map(|words| words.into_iter().rev().collect::<Vec<_>>())
    });
    let mut tree =
        Tree { subject: operands[0], default: targets[0], loc: g[switch].loc, exits: Vec::new() };
    let root = tree.grow(g, &cases);
    for (from, to) in tree.exits {
        g.link(from, to, |g, phi| g.operand_from(phi, block));
    }
    g.link(block, root, |g, phi| g.operand_from(phi, block));
    g.jump_instead(block, root);
}

impl Tree {
    /// The block that chooses among `cases`.
    fn grow(&mut self, g: &mut Graph, cases: &[(Value, Block)]) -> Block {
        let (predicate, constant, targets, is_exit) = match cases {
            [] => return self.default,
            [(constant, target), rest @ ..] if cases.len() <= MAX_CHAIN => (
                IntPredicate::Eq,
                *constant,
                [*target, self.grow(g, rest)],
                [true, rest.is_empty()],
            ),
            _ => {
                let (low, high) = cases.split_at(cases.len() / 2);
                (IntPredicate::Ult, high[0].0, [self.grow(g, low), self.grow(g, high)], [false; 2])
            }
        };
        let block = g.new_block();
        let mut b = Builder::new(g, block);
        b.loc = self.loc;
        let holds = b.icmp(predicate, self.subject, constant);
        b.terminate(Opcode::Branch, &[holds], &targets);
        for (to, is_exit) in targets.into_iter().zip(is_exit) {
            match is_exit {
                true => self.exits.push((block, to)),
                false => g.link(block, to, |_, phi| phi),
            }
        }
        block
    }
}
