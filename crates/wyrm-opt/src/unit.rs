//! One function on its way through the passes.
//!
//! Between passes a function is swept. Its graph and dominators are computed when first asked
//! for, and kept until a pass says that it changed an edge.

use std::cell::OnceCell;
use std::rc::Rc;

use wyrm_analysis::Loops;
use wyrm_ir::{Block, Cfg, Dominators, FnFlags, Function, GlobalId, Module, Opcode};

use crate::level::OptLevel;
use crate::observer::{Observer, Rewrite};

pub(crate) struct Unit<'a> {
    pub module: &'a Module,
    pub global: GlobalId,
    pub f: &'a mut Function,
    pub level: OptLevel,
    /// Inlining is over, so what is not a constant by now never will be.
    pub is_late: bool,
    /// It will become machine code, and not IR that LLVM must be able to read.
    pub is_for_back_end: bool,
    pub observer: Option<&'a dyn Observer>,
    /// The pass that is running, if there is an observer.
    pub observed_pass: &'static str,
    flow: Option<Rc<Flow>>,
}

/// The analyses that depend only on the edges.
pub(crate) struct Flow {
    pub cfg: Cfg,
    dominators: OnceCell<Dominators>,
    loops: OnceCell<Loops>,
    has_cycle: OnceCell<bool>,
    is_irreducible: OnceCell<bool>,
}

impl Flow {
    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(&self.cfg))
    }

    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| {
            if self.has_cycle() {
                Loops::new(&self.cfg, self.dominators())
            } else {
                Loops::default()
            }
        })
    }

    /// Whether an edge leads back to `block`, as to the header of a loop.
    #[inline]
    pub fn starts_cycle(&self, block: Block) -> bool {
        let last = self.cfg.predecessors(block).last();
        last.is_some_and(|&from| self.cfg.is_retreating(from, block))
    }

    /// Whether `block` may run more than once in one run of the function.
    pub fn repeats(&self, block: Block) -> bool {
        let enters_sideways = |&to: &Block| {
            let mut back = self.cfg.predecessors(to).iter();
            back.any(|&from| {
                self.cfg.is_retreating(from, to) && !self.dominators().dominates(to, from)
            })
        };
        self.has_cycle()
            && (self.loops().depth(block) > 0
                || *self
                    .is_irreducible
                    .get_or_init(|| self.cfg.order().iter().any(enters_sideways)))
    }

    pub fn has_cycle(&self) -> bool {
        *self
            .has_cycle
            .get_or_init(|| self.cfg.order().iter().any(|&block| self.starts_cycle(block)))
    }
}

impl<'a> Unit<'a> {
    pub fn new(
        module: &'a Module,
        global: GlobalId,
        f: &'a mut Function,
        level: OptLevel,
        observer: Option<&'a dyn Observer>,
    ) -> Self {
        let level = level.for_function(module.signatures[f.signature].attrs.flags);
        Self {
            module,
            global,
            f,
            level,
            is_late: false,
            is_for_back_end: false,
            observer,
            observed_pass: "",
            flow: None,
        }
    }

    pub fn has_flag(&self, flags: FnFlags) -> bool {
        self.module.signatures[self.f.signature].attrs.flags.intersects(flags)
    }

    /// Asks the observer about a step, which is made from the function's name.
    #[inline]
    pub fn admits<'b>(&'b self, rewrite: impl FnOnce(&'b [u8]) -> Rewrite<'b>) -> bool {
        self.observer.is_none_or(|it| it.admits(rewrite(&self.module.globals[self.global].name)))
    }

    pub fn flow(&mut self) -> Rc<Flow> {
        self.flow.clone().unwrap_or_else(|| {
            let cfg = Cfg::new(self.f);
            if cfg.order().len() < cfg.block_count() {
                self.drop_lost_edges(&cfg);
            }
            self.remember(cfg)
        })
    }

    /// Analyzes the edges anew, and deletes unreachable blocks and the phi operands of edges that
    /// are gone.
    pub fn edges_changed(&mut self) -> Rc<Flow> {
        let cfg = Cfg::new(self.f);
        self.drop_lost_edges(&cfg);
        self.remember(cfg)
    }

    fn drop_lost_edges(&mut self, cfg: &Cfg) {
        for block in self.f.blocks() {
            if !cfg.is_reachable(block) {
                if !self.f.insts(block).is_empty() {
                    self.f.delete_block(block);
                }
                continue;
            }
            if !matches!(
                self.f.opcode(self.f.insts(block)[0]),
                Opcode::Phi | Opcode::Forward | Opcode::Removed
            ) {
                continue;
            }
            let predecessors = cfg.predecessors(block);
            let position = |&from: &Block| cfg.position(from);
            self.f.edit_phis(block, |f, phi| {
                if f.phi_blocks(phi).len() != predecessors.len() {
                    f.retain_incoming(phi, |from| {
                        predecessors.binary_search_by_key(&position(&from), position).is_ok()
                    });
                }
            });
        }
    }

    fn remember(&mut self, cfg: Cfg) -> Rc<Flow> {
        let (dominators, loops, has_cycle, is_irreducible) = Default::default();
        self.flow
            .insert(Rc::new(Flow { cfg, dominators, loops, has_cycle, is_irreducible }))
            .clone()
    }

    /// For a pass that changed edges and left every phi in order.
    pub fn forget_edges(&mut self) {
        self.flow = None;
    }

    /// Renumbers the function in reverse postorder.
    pub fn compact(&mut self) {
        let flow = self.flow();
        self.f.compact(flow.cfg.order());
        self.f.debug.drop_overridden_records();
        self.forget_edges();
    }
}
