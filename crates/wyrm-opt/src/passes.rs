//! The table of passes, and the order in which each phase of the schedule runs them.

use std::time::Instant;

use wyrm_ir::{Intrinsic, Program, Unsupported};

use crate::activity::Activity;
use crate::level::OptLevel;
use crate::observer::Rewrite;
use crate::unit::Unit;
use crate::whole_module::call_graph::CallGraph;
use crate::whole_module::{
    attributes, constants, dead_arguments, dead_globals, output_calls, switch_tables,
};
use crate::{
    cfg, contraction, dead_code, gpu, idioms, library, loops, memory, phi_webs, reassociate,
    recursion, simplify, sink, square_roots, sroa, tail_calls, vectorize,
};

/// A function of more instructions is compiled as the earlier phases left it. Only generated code
/// is so large, and each of the twenty walks of the last phase would have to fetch it from memory.
const MAX_FINISHED_SIZE: usize = 200_000;

/// One row of the table.
#[derive(Debug)]
pub struct Pass {
    /// wyrm's name, then the names of the LLVM passes whose job it does.
    names: &'static [&'static str],
    pub(crate) action: Action,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    /// Says whether it changed the function.
    Function(fn(&mut Unit) -> bool),
    Module(fn(&mut Program)),
    /// Inlines what the level allows, bottom-up.
    Inline(OptLevel),
    /// Infers attributes, bottom-up.
    Infer,
    Legalize,
    Nothing,
}

macro_rules! passes {
    ($($pass:ident = $action:expr, $($name:literal)*;)*) => {
        $(pub(crate) const $pass: &Pass = &Pass { names: &[$($name),*], action: $action };)*
        const TABLE: &[&Pass] = &[$($pass),*];
    };
}

passes! {
    SROA = Action::Function(sroa::run), "sroa" "mem2reg";
    SIMPLIFY = Action::Function(simplify::run), "simplify" "instcombine" "instsimplify"
        "aggressive-instcombine" "early-cse" "gvn" "newgvn" "sccp" "correlated-propagation"
        "lower-expect";
    CLEAN_UP = Action::Function(cfg::clean_up::run), "clean-up-cfg";
    SHARE = Action::Function(cfg::clean_up::run_and_share), "simplifycfg";
    THREAD = Action::Function(cfg::thread::run), "jump-threading";
    DEAD_CODE = Action::Function(dead_code::run), "dce" "adce" "bdce";
    DEAD_STORES = Action::Function(memory::dead_stores::run), "dse";
    ALLOCATIONS = Action::Function(memory::allocations::run), "dead-allocations";
    COPIES = Action::Function(memory::copies::run), "memcpyopt";
    ROTATE = Action::Function(loops::rotate::run), "loop-rotate";
    HOIST = Action::Function(loops::hoist::run), "licm";
    UNROLL = Action::Function(loops::unroll::run), "loop-unroll" "loop-unroll-full";
    UNSWITCH = Action::Function(loops::unswitch::run), "simple-loop-unswitch";
    IDIOMS = Action::Function(idioms::run), "loop-idiom" "loop-deletion";
    WIDEN = Action::Function(loops::widen::run), "indvars";
    CARRY = Action::Function(loops::carry::run), "loop-load-elim";
    REDUCE = Action::Function(loops::reduce::run), "loop-reduce";
    VECTORIZE = Action::Function(vectorize::loops::run), "loop-vectorize";
    SLP = Action::Function(vectorize::slp::run), "slp-vectorizer";
    MERGE_STORES = Action::Function(memory::merge_stores::run), "merge-stores";
    PHI_WEBS = Action::Function(phi_webs::run), "phi-webs";
    SQUARE_ROOTS = Action::Function(square_roots::run), "partially-inline-libcalls";
    REASSOCIATE = Action::Function(reassociate::run), "reassociate";
    CONTRACT = Action::Function(contraction::run), "contract";
    SINK = Action::Function(sink::run), "sink";
    RECURSION = Action::Function(recursion::run), "tail-recursion";
    TAIL_CALLS = Action::Function(tail_calls::run), "tailcallelim";
    ADDRESS_SPACES = Action::Function(gpu::address_spaces::run), "infer-address-spaces";
    OFFSETS = Action::Function(gpu::offsets::run), "separate-offsets" "separate-const-offset-from-gep";
    STRUCTURIZE = Action::Function(gpu::structurize::run), "structurize" "structurizecfg"
        "fix-irreducible";
    // An observer does the printing.
    _UNIFORMITY = Action::Function(|_| false), "print<uniformity>";
    INLINE = Action::Inline(OptLevel::O2), "inline";
    ALWAYS_INLINE = Action::Inline(OptLevel::O0), "always-inline";
    INFER = Action::Infer, "function-attrs";
    LIBRARY = Action::Module(library::annotate), "inferattrs";
    CONSTANT_VARIABLES = Action::Module(|p| constants::mark_unwritten_variables(p, &CallGraph::of(p))), "globalopt";
    CONSTANT_ARGUMENTS = Action::Module(|p| constants::propagate_arguments(p, &mut CallGraph::of(p))), "ipsccp";
    DEAD_ARGUMENTS = Action::Module(|p| dead_arguments::run(p, &CallGraph::of(p))), "deadargelim";
    DEAD_GLOBALS = Action::Module(dead_globals::run), "globaldce" "strip-dead-prototypes";
    AVAILABLE_BODIES = Action::Module(dead_globals::drop_available_bodies), "elim-avail-extern";
    OUTPUT_CALLS = Action::Module(output_calls::run), "output-calls";
    SWITCH_TABLES = Action::Module(switch_tables::run), "switch-tables";
    LEGALIZE = Action::Legalize, "legalize";
    // The schedule does this before any pass.
    COROUTINES = Action::Nothing, "coro-split" "coro-early" "coro-elide" "coro-cleanup";
    // For trying out what an internal error leaves behind.
    _CRASH = Action::Function(|_| panic!("this pass does nothing else")), "trigger-crash-function";
    // Readers verify what they read, and an observer can verify after every pass.
    _VERIFY = Action::Nothing, "verify";
}

impl Pass {
    pub fn name(&self) -> &'static str {
        self.names[0]
    }
}

/// The names of the passes that make remarks.
pub fn remarking_passes() -> [&'static str; 4] {
    [INLINE, VECTORIZE, UNROLL, IDIOMS].map(Pass::name)
}

/// What the optimizer is asked to run.
#[derive(Clone, Debug)]
pub enum Pipeline {
    Level(OptLevel),
    Sequence(Vec<Step>),
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Pass(&'static Pass),
    Level(OptLevel),
}

impl Pipeline {
    /// Reads the argument of `-passes=`. Nesting such as `function(..)` and a pass's own
    /// `<parameters>` choose among LLVM's internals, and make no difference here.
    pub fn parse(text: &str) -> Result<Self, Unsupported> {
        let mut steps = Vec::new();
        for item in text.split_inclusive([',', '(']) {
            let item = item.trim().trim_end_matches([',', ')']);
            let (name, parameters) = item.split_once('<').unwrap_or((item, ""));
            let level = match (name, parameters) {
                _ if item.is_empty() || item.ends_with('(') => continue,
                ("default", "O0>") => OptLevel::O0,
                ("default", "O1>") => OptLevel::O1,
                ("default", "O2>") => OptLevel::O2,
                ("default", "O3>") => OptLevel::O3,
                ("default", "Os>") => OptLevel::Os,
                ("default", "Oz>") => OptLevel::Oz,
                _ => {
                    let pass = TABLE
                        .iter()
                        .find(|pass| pass.names.contains(&name) || pass.names.contains(&item));
                    steps.push(Step::Pass(
                        pass.ok_or_else(|| Unsupported(format!("the pass `{item}`")))?,
                    ));
                    continue;
                }
            };
            steps.push(Step::Level(level));
        }
        Ok(Self::Sequence(steps))
    }
}

impl Unit<'_> {
    /// Runs a pass over functions, and says whether it changed this one.
    pub fn run(&mut self, pass: &Pass) -> bool {
        self.admits(|name| Rewrite::Pass(pass.name(), Some(name))) && self.require(pass)
    }

    /// Runs a pass that the back end cannot do without.
    pub fn require(&mut self, pass: &Pass) -> bool {
        match pass.action {
            Action::Function(run) => self.observed(pass, run),
            Action::Infer => self.observed(pass, attributes::run),
            _ => unreachable!("`{}` is run by the schedule", pass.name()),
        }
    }

    pub fn observed<T>(&mut self, pass: &Pass, work: impl FnOnce(&mut Self) -> T) -> T {
        Activity::during(pass.name(), || {
            let Some(observer) = self.observer else { return work(self) };
            self.observed_pass = pass.name();
            observer.before_function(self.module, (self.global, self.f));
            let start = Instant::now();
            let result = work(self);
            observer.after_pass(
                pass.name(),
                start.elapsed(),
                self.module,
                Some((self.global, self.f)),
            );
            result
        })
    }
}

/// Phase 1: makes a function small enough to be judged as a callee.
pub(crate) fn clean_up(unit: &mut Unit) {
    promote_objects(unit);
    unit.run(SIMPLIFY);
    unit.run(THREAD);
    unit.run(CLEAN_UP);
}

/// Phase 3 or 5: makes use of what inlining and the whole module have shown.
pub(crate) fn after_inlining(unit: &mut Unit) {
    promote_objects(unit);
    unit.run(SIMPLIFY);
    if promote_objects(unit) {
        unit.run(SIMPLIFY);
    }
    unit.run(THREAD);
    unit.run(CLEAN_UP);
}

/// Phase 3: does to a callee's loops what needs the promises of its parameters, or lets the arrays of
/// its callers become registers.
pub(crate) fn settle_loops(unit: &mut Unit) {
    rotate_and_unroll(unit, 1);
    unit.run(HOIST);
}

/// Only an innermost loop is unrolled, so a nest takes a round for each of its `levels`.
fn rotate_and_unroll(unit: &mut Unit, levels: usize) {
    unit.run(ROTATE);
    for _ in 0..levels {
        if !unit.run(UNROLL) {
            break;
        }
        unit.run(SIMPLIFY);
        unit.run(CLEAN_UP);
        if promote_objects(unit) {
            unit.run(SIMPLIFY);
        }
    }
}

/// A generic pointer to a stack object hides it, and may itself be kept in one.
fn promote_objects(unit: &mut Unit) -> bool {
    const MAX_ROUNDS: usize = 3;
    if !unit.module.target.arch.is_gpu() {
        return unit.run(SROA);
    }
    (0..MAX_ROUNDS).take_while(|_| unit.run(ADDRESS_SPACES) | unit.run(SROA)).count() > 0
}

/// Phase 5: loops, and the last touches before code generation.
pub(crate) fn finish(unit: &mut Unit) {
    unit.is_late = true;
    if unit.f.inst_count() > MAX_FINISHED_SIZE {
        // Code that these rule out need not even assemble or link.
        let is_open = |v| {
            matches!(unit.f[v].intrinsic(), Some(Intrinsic::IsConstant | Intrinsic::ObjectSize))
        };
        if unit.f.values().any(is_open) {
            unit.run(SIMPLIFY);
        }
        return;
    }
    if unit.module.target.arch.is_gpu() {
        return finish_for_gpu(unit);
    }
    unit.run(ALLOCATIONS);
    unit.run(RECURSION);
    unit.run(PHI_WEBS);
    unit.run(THREAD);
    rotate_and_unroll(unit, 2);
    unit.run(HOIST);
    unit.run(UNSWITCH);
    unit.run(WIDEN);
    unit.run(COPIES);
    unit.run(DEAD_STORES);
    unit.run(SIMPLIFY);
    if unit.run(SHARE) {
        unit.run(DEAD_CODE);
    }
    if unit.run(IDIOMS) {
        unit.run(SIMPLIFY);
        unit.run(CLEAN_UP);
    }
    if unit.run(VECTORIZE) | unit.run(SLP) {
        unit.run(SIMPLIFY);
        unit.run(CLEAN_UP);
    }
    unit.run(MERGE_STORES);
    unit.run(REASSOCIATE);
    unit.run(CONTRACT);
    unit.run(CARRY);
    unit.run(REDUCE);
    unit.run(SINK);
    unit.run(SQUARE_ROOTS);
    unit.run(TAIL_CALLS);
}

/// A GPU has no vector registers within a lane and no C library, and its 32-bit counters are the
/// cheap ones. Its stack is slow, so whole nests are unrolled to let arrays become registers.
fn finish_for_gpu(unit: &mut Unit) {
    unit.run(PHI_WEBS);
    unit.run(THREAD);
    rotate_and_unroll(unit, 4);
    unit.run(OFFSETS);
    unit.run(HOIST);
    unit.run(COPIES);
    unit.run(DEAD_STORES);
    unit.run(SIMPLIFY);
    if unit.run(SHARE) {
        unit.run(DEAD_CODE);
    }
    unit.run(REASSOCIATE);
    unit.run(CONTRACT);
    unit.run(SINK);
}

/// On a GPU legalization takes vectors apart and writes divisions out, which leaves much to share.
pub(crate) fn after_legalizing(unit: &mut Unit) {
    unit.run(DEAD_CODE);
    unit.run(SROA);
    unit.run(SIMPLIFY);
    unit.run(HOIST);
    unit.run(CLEAN_UP);
    unit.run(SINK);
}
