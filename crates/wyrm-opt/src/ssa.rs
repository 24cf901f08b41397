//! Puts a variable with several definitions into SSA form.
//!
//! A phi may be needed at each block of the iterated dominance frontier of the definitions, but
//! one is made only when a read reaches it, so none is dead. A read finds the nearest definition
//! above it by a binary search. The cost of a variable therefore depends on its definitions and
//! reads, and not on the number of blocks that it is live across.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::{Block, Cfg, Dominators, Function, Grouped, IdVec, Type, Value};

use crate::unit::Flow;

pub(crate) struct SsaBuilder<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    frontiers: Option<Grouped<Block, Block>>,
    ty: Type,
    /// The current variable's sites, in the preorder of the dominator tree.
    sites: Vec<Site>,
    /// Where each block is in `sites` while they are collected. Stale entries are harmless.
    site_of: IdVec<Block, u32>,
    phis: Vec<(Block, Value)>,
    /// How many of `phis` have their operands.
    filled: usize,
}

/// A block that defines the variable, or where definitions meet.
#[derive(Clone, Copy)]
struct Site {
    block: Block,
    preorder: u32,
    /// The nearest site that dominates this one.
    parent: Option<u32>,
    definition: Option<Value>,
    merges: bool,
    phi: Option<Value>,
}

impl<'a> SsaBuilder<'a> {
    pub fn new(flow: &'a Flow) -> Self {
        Self {
            cfg: &flow.cfg,
            dominators: flow.dominators(),
            frontiers: None,
            ty: Type::VOID,
            sites: Vec::new(),
            site_of: IdVec::filled(0, flow.cfg.block_count()),
            phis: Vec::new(),
            filled: 0,
        }
    }

    /// Starts on a variable that has these values at the ends of distinct blocks, and will be
    /// read at the start of the blocks `reads`.
    pub fn begin(
        &mut self,
        ty: Type,
        definitions: &[(Block, Value)],
        reads: impl Iterator<Item = Block>,
    ) {
        let dominators = self.dominators;
        // A definition above every read hides all that happens outside its subtree.
        let (first, last) = reads
            .map(|block| dominators.preorder_index(block))
            .fold((u32::MAX, 0), |(first, last), index| (first.min(index), last.max(index)));
        let last = dominators.preorder()[last as usize];
        let root = (definitions.iter().map(|&(block, _)| block))
            .filter(|&b| dominators.preorder_index(b) < first && dominators.dominates(b, last))
            .max_by_key(|&block| dominators.depth(block))
            .unwrap_or(Block::ENTRY);

        self.ty = ty;
        self.sites.clear();
        for &(block, value) in definitions {
            if dominators.dominates(root, block) {
                self.site(block).definition = Some(value);
            }
        }
        if self.sites.iter().any(|site| site.block != root) {
            self.add_merges(root);
            self.link_sites();
        }
    }

    fn site(&mut self, block: Block) -> &mut Site {
        let known = self.sites.get(self.site_of[block] as usize);
        if known.is_none_or(|site| site.block != block) {
            self.site_of[block] = self.sites.len() as u32;
            let preorder = self.dominators.preorder_index(block);
            let (parent, definition, phi) = (None, None, None);
            self.sites.push(Site { block, preorder, parent, definition, merges: false, phi });
        }
        &mut self.sites[self.site_of[block] as usize]
    }

    fn add_merges(&mut self, root: Block) {
        let frontiers =
            self.frontiers.take().unwrap_or_else(|| frontiers(self.cfg, self.dominators));
        let mut next = 0;
        while let Some(&Site { block, .. }) = self.sites.get(next) {
            next += 1;
            for &join in &frontiers[block] {
                if join != root && self.dominators.dominates(root, join) {
                    self.site(join).merges = true;
                }
            }
        }
        self.frontiers = Some(frontiers);
    }

    fn link_sites(&mut self) {
        self.sites.sort_unstable_by_key(|site| site.preorder);
        for index in 1..self.sites.len() {
            self.sites[index].parent = self.nearest(index as u32 - 1, self.sites[index].block);
        }
    }

    /// The nearest site that dominates `block`, given the last one not after it in preorder.
    fn nearest(&self, mut index: u32, block: Block) -> Option<u32> {
        while !self.dominators.dominates(self.sites[index as usize].block, block) {
            index = self.sites[index as usize].parent?;
        }
        Some(index)
    }

    /// The value of the variable when `block` starts.
    pub fn read(&mut self, f: &mut Function, block: Block) -> Value {
        let value = self.lookup(f, block, false);
        while let Some(&(block, phi)) = self.phis.get(self.filled) {
            self.filled += 1;
            for (index, &from) in self.cfg.predecessors(block).iter().enumerate() {
                f.operands_mut(phi)[index] = self.lookup(f, from, true);
            }
        }
        value
    }

    /// The value of the variable when `block` starts, if that takes no new phi.
    pub fn peek(&self, block: Block) -> Option<Value> {
        let site = &self.sites[self.reaching(block, false)?];
        site.definition.filter(|_| site.block != block).or(site.phi)
    }

    /// The site whose definition or phi reaches the start or the end of `block`.
    #[inline]
    fn reaching(&self, block: Block, at_end: bool) -> Option<usize> {
        let preorder = self.dominators.preorder_index(block);
        let after = self.sites.partition_point(|site| site.preorder <= preorder) as u32;
        let mut index = self.nearest(after.checked_sub(1)?, block)?;
        loop {
            let site = &self.sites[index as usize];
            if site.merges || site.definition.is_some() && (at_end || site.block != block) {
                return Some(index as usize);
            }
            index = site.parent?;
        }
    }

    fn lookup(&mut self, f: &mut Function, block: Block, at_end: bool) -> Value {
        let Some(index) = self.reaching(block, at_end) else { return f.undef(self.ty) };
        let site = &mut self.sites[index];
        site.definition.filter(|_| at_end || site.block != block).unwrap_or_else(|| {
            *site.phi.get_or_insert_with(|| {
                let from = self.cfg.predecessors(site.block);
                let unknown: SmallVec<[Value; 8]> = smallvec![Value::NONE; from.len()];
                let phi = f.make_phi(self.ty, from, &unknown);
                let phi = f.create(phi);
                self.phis.push((site.block, phi));
                phi
            })
        })
    }

    /// The phis made so far, with their blocks.
    pub fn phis(&self) -> &[(Block, Value)] {
        &self.phis
    }

    /// Puts the phis into their blocks.
    pub fn finish(mut self, f: &mut Function) {
        self.phis.sort_unstable();
        for group in self.phis.chunk_by(|a, b| a.0 == b.0) {
            let phis: SmallVec<[Value; 8]> = group.iter().map(|&(_, phi)| phi).collect();
            f.insert(group[0].0, 0, &phis);
        }
    }
}

/// For each block, the joins at which its dominance ends.
fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Grouped<Block, Block> {
    let mut latest = IdVec::filled(Block::NONE, cfg.block_count());
    let mut pairs = Vec::with_capacity(2 * cfg.order().len());
    for &join in cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        for &from in cfg.predecessors(join) {
            let mut next = Some(from);
            while let Some(block) = next
                && next != dominators.parent(join)
                && std::mem::replace(&mut latest[block], join) != join
            {
                pairs.push((block, join));
                next = dominators.parent(block);
            }
        }
    }
    Grouped::new(cfg.block_count(), &pairs)
}
