//! Shrinks a module for as long as a test still finds it interesting.
//!
//! This is delta debugging on the IR. An edit walks the module and meets places where it could make
//! it simpler. It is tried on all of them at once, then on halves, quarters and so on, and each
//! result that passes the test becomes the module. The edits go from coarse to fine, and around again
//! until none gains anything.
//!
//! An edit need not keep the module's meaning, or even its validity: a candidate reaches the test
//! only if it verifies, is smaller, and has not been tried. No pass of the optimizer is used, since
//! the fault may be in one.

mod flow;
mod globals;
mod values;

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};
use wyrm_ir::{Cfg, Function, Module, Program, verify};
use wyrm_llvm::{ReadError, ReadOptions};

type Edit = fn(&mut Program, &mut Places);

const EDITS: &[(&str, Edit)] = &[
    ("debug information", globals::drop_debug_information),
    ("function bodies", globals::drop_bodies),
    ("initializers", globals::drop_initializers),
    ("unused globals", globals::drop_unused),
    ("blocks", flow::return_early),
    ("branches", |program, places| flow::fold_branches(program, places, <[_]>::last)),
    ("branches", |program, places| flow::fold_branches(program, places, <[_]>::first)),
    ("cases", flow::drop_cases),
    ("instructions", values::replace_with_zero),
    ("instructions", values::replace_with_parameter),
    ("instructions", values::replace_with_operand),
    ("jumps", flow::merge_blocks),
    ("jumps", flow::bypass_blocks),
    ("operands", values::zero_operands),
    ("parameters", values::drop_parameters),
    ("metadata", values::drop_hints),
    ("attributes", values::drop_attributes),
    ("the module's properties", globals::drop_properties),
];

/// Counts the places that an edit meets, and says at which it is to act.
struct Places {
    met: usize,
    chosen: Range<usize>,
}

impl Places {
    fn next_is_chosen(&mut self) -> bool {
        self.met += 1;
        self.chosen.contains(&(self.met - 1))
    }
}

/// A valid module.
pub struct Candidate {
    /// As LLVM text.
    pub text: String,
    pub functions: usize,
    pub instructions: usize,
    /// The operands that are not plain numbers.
    links: usize,
}

impl Candidate {
    /// Reads text or bitcode.
    pub fn read(input: &[u8]) -> Result<Self, ReadError> {
        wyrm_llvm::read(input, &ReadOptions::default()).map(|program| Self::of(&program))
    }

    pub fn bitcode(&self) -> Vec<u8> {
        wyrm_llvm::write_bitcode(&self.program())
    }

    fn of(program: &Program) -> Self {
        let bodies = || program.functions().map(|(_, f)| f);
        let links = |f: &Function| {
            instructions(f)
                .flat_map(|it| f.operands(it))
                .filter(|&&it| values::is_link(f, it))
                .count()
        };
        Self {
            text: wyrm_llvm::print(program),
            functions: bodies().count(),
            instructions: bodies().map(Function::inst_count).sum(),
            links: bodies().map(links).sum(),
        }
    }

    fn program(&self) -> Program {
        wyrm_llvm::read(self.text.as_bytes(), &ReadOptions::default())
            .expect("printed IR can be read")
    }

    /// Each step lowers this, so the steps come to an end.
    fn size(&self) -> (usize, usize, usize) {
        (self.instructions, self.links, self.text.len())
    }
}

/// Returns the smallest module that was found. `is_interesting` is also told what the edit was of,
/// and each candidate that it accepts is smaller than the last.
pub fn reduce<E>(
    start: Candidate,
    mut is_interesting: impl FnMut(&Candidate, &'static str) -> Result<bool, E>,
) -> Result<Candidate, E> {
    let mut search = Search { best: start, tried: FxHashSet::default() };
    loop {
        let before = search.best.size();
        for &(subject, edit) in EDITS {
            search.exhaust(edit, |candidate| is_interesting(candidate, subject))?;
        }
        if search.best.size() == before {
            return Ok(search.best);
        }
    }
}

struct Search {
    best: Candidate,
    /// The hashes of the candidates.
    tried: FxHashSet<u64>,
}

impl Search {
    fn exhaust<E>(
        &mut self,
        edit: Edit,
        mut test: impl FnMut(&Candidate) -> Result<bool, E>,
    ) -> Result<(), E> {
        let mut width = usize::MAX;
        while width > 0 {
            let mut places = Places { met: 0, chosen: 0..0 };
            edit(&mut self.best.program(), &mut places);
            width = width.min(places.met.next_power_of_two());
            // From the end, an edit leaves the numbers of the places that are still to be tried.
            for start in (0..places.met).step_by(width).rev() {
                if let Some(candidate) = self.apply(edit, start..start + width)
                    && test(&candidate)?
                {
                    self.best = candidate;
                }
            }
            width /= 2;
        }
        Ok(())
    }

    fn apply(&mut self, edit: Edit, chosen: Range<usize>) -> Option<Candidate> {
        let mut program = self.best.program();
        edit(&mut program, &mut Places { met: 0, chosen });
        each_body(&mut program, |_, f| f.compact(Cfg::new(f).order()));
        verify::program(&program).ok()?;
        let candidate = Candidate::of(&program);
        let is_worth_testing = candidate.size() < self.best.size()
            && self.tried.insert(FxBuildHasher.hash_one(&candidate.text))
            && wyrm_llvm::read(candidate.text.as_bytes(), &ReadOptions::default()).is_ok();
        is_worth_testing.then_some(candidate)
    }
}

/// The instructions, in order.
fn instructions(f: &Function) -> impl Iterator<Item = wyrm_ir::Value> {
    f.blocks().flat_map(|block| f.insts(block)).copied()
}

fn each_body(program: &mut Program, mut edit: impl FnMut(&Module, &mut Function)) {
    program.bodies.as_mut_slice().iter_mut().flatten().for_each(|f| edit(&program.module, f));
}
