//! Runs the passes over a program, in parallel where functions do not depend on each other.
//!
//! 1. Coroutines are split, and each function is cleaned up.
//! 2. Facts about the whole module are found, serially.
//! 3. Calls are inlined bottom-up, one group of [`CallGraph::bottom_up`] at a time. Only a function
//!    that may itself be copied to several places, or whose calls may become direct, is simplified
//!    again now.
//! 4. Dead globals are dropped.
//! 5. Each function that is left gets the other passes, and is handed on for code generation.
//!
//! The module changes only between groups, and a function reads only bodies outside its group.
//! What it sees is therefore fixed by the call graph, and the output is the same bytes on any
//! number of threads.

use std::cmp::Reverse;
use std::time::Instant;

use rayon::prelude::*;
use wyrm_ir::target::Arch;
use wyrm_ir::{Function, GlobalId, GlobalKind, IdSet, IdVec, Module, Program, Unsupported};

use crate::activity::Activity;
use crate::inline::{self, Callees, Summary};
use crate::level::OptLevel;
use crate::observer::{Observer, Rewrite};
use crate::passes::{self, Action, Pass, Pipeline, Step};
use crate::unit::Unit;
use crate::whole_module::call_graph::{CallGraph, References};
use crate::whole_module::{constants, dead_arguments};
use crate::{coroutines, legalize};

/// Less work than this, in values, is not worth handing to other threads.
const MIN_PARALLEL_WORK: usize = 1000;
/// How often a function gets another round of inlining for calls that have become direct.
const MAX_DEVIRTUALIZATIONS: u32 = 4;

pub struct Options<'a> {
    pub pipeline: Pipeline,
    /// Whether to use the current thread pool. Otherwise all work is done on the calling thread.
    pub parallel: bool,
    pub observer: Option<&'a dyn Observer>,
}

/// Optimizes a program in place. Only legalizing, and splitting a coroutine, can fail.
pub fn optimize(program: &mut Program, options: &Options) -> Result<(), Unsupported> {
    let steps = match &options.pipeline {
        Pipeline::Level(level) => &[Step::Level(*level)][..],
        Pipeline::Sequence(steps) => steps,
    };
    for &step in steps {
        match step {
            Step::Pass(pass) => Schedule { options, level: OptLevel::O2 }.run(pass, program)?,
            Step::Level(level) => {
                let schedule = Schedule { options, level };
                let postponed = schedule.prepare(program)?;
                schedule.each_function(program, |unit| finish(unit, &postponed));
            }
        }
    }
    schedule_compaction(program, options);
    Ok(())
}

/// Inlines and simplifies as phases 1 and 3 do, but adds no global and changes no function's type,
/// so that other modules can use the bodies. Returns the functions that are likely to be inlined.
pub fn prepare_for_export(program: &mut Program, level: OptLevel) -> IdSet<GlobalId> {
    let options = &Options { pipeline: Pipeline::Level(level), parallel: false, observer: None };
    let schedule = Schedule { options, level };
    let (graph, summaries) = schedule.survey(program, passes::clean_up);
    schedule.inline(program, &graph, summaries, Extra::Simplify);
    let mut promising = IdSet::default();
    for (global, f) in program.functions() {
        if Summary::new(&program.module, global, f, 0).is_promising() {
            promising.insert(global);
        }
    }
    promising
}

fn schedule_compaction(program: &mut Program, options: &Options) {
    if !matches!(&options.pipeline, Pipeline::Sequence(steps) if steps.is_empty()) {
        Schedule { options, level: OptLevel::O0 }.each_function(program, |unit| unit.compact());
    }
}

/// Optimizes a program, and gives `emit` each function that the object file needs: legal, free of
/// dead code, and compact in reverse postorder. The results, and the first error, are in module
/// order.
pub fn compile<T: Send, E: From<Unsupported> + Send>(
    program: &mut Program,
    options: &Options,
    emit: impl Fn(&Module, GlobalId, Function) -> Result<T, E> + Sync,
) -> Result<Vec<(GlobalId, T)>, E> {
    let schedule = match options.pipeline {
        Pipeline::Level(level) => Schedule { options, level },
        Pipeline::Sequence(_) => Schedule { options, level: OptLevel::O0 },
    };
    let postponed = match options.pipeline {
        Pipeline::Level(_) => schedule.prepare(program)?,
        Pipeline::Sequence(_) => {
            schedule.split_coroutines(program)?;
            optimize(program, options).map(|()| Postponed::default())?
        }
    };
    let emitted: Vec<_> =
        all_functions(program).filter(|&id| program.module.globals[id].is_emitted()).collect();
    let jobs = take_bodies(program, &emitted);
    let module = &program.module;
    let mut results = schedule.map(module, jobs, |(global, mut f)| {
        let mut unit = schedule.unit(module, global, &mut f);
        unit.is_for_back_end = true;
        finish(&mut unit, &postponed);
        let result = lower(&mut unit)
            .map_err(E::from)
            .and_then(|()| Activity::during("codegen", || emit(module, global, *f)));
        (global, result)
    });
    results.sort_unstable_by_key(|&(global, _)| global);
    results.into_iter().map(|(global, result)| Ok((global, result?))).collect()
}

/// Phase 5.
fn finish(unit: &mut Unit, postponed: &Postponed) {
    if postponed.contains(unit.global) {
        if_optimizing(unit, passes::after_inlining);
    }
    if_optimizing(unit, passes::finish);
}

fn if_optimizing(unit: &mut Unit, passes: impl FnOnce(&mut Unit)) {
    if unit.level != OptLevel::O0 {
        passes(unit);
    }
}

/// Brings a function into the form that the back end takes.
fn lower(unit: &mut Unit) -> Result<(), Unsupported> {
    let before = unit.f.value_count();
    run_legalizer(unit)?;
    let arch = unit.module.target.arch;
    if arch.is_gpu() && unit.f.value_count() != before && unit.level != OptLevel::O0 {
        passes::after_legalizing(unit);
        run_legalizer(unit)?;
    }
    if unit.f.value_count() != before || unit.level == OptLevel::O0 {
        unit.require(passes::DEAD_CODE);
    }
    if arch == Arch::Amdgpu && !unit.require(passes::STRUCTURIZE) {
        return Err(Unsupported("an indirect branch or an exception handler on a GPU".into()));
    }
    unit.compact();
    Ok(())
}

fn run_legalizer(unit: &mut Unit) -> Result<(), Unsupported> {
    unit.flow();
    unit.observed(passes::LEGALIZE, |unit| {
        if legalize::is_plainly_legal(unit.module, unit.f) {
            return Ok(());
        }
        unit.forget_edges();
        legalize::run(unit.module, unit.global, unit.f)
    })
}

/// The functions that have not been simplified since calls were inlined into them.
type Postponed = IdSet<GlobalId>;

type Job = (GlobalId, Box<Function>);

fn all_functions(program: &Program) -> impl Iterator<Item = GlobalId> {
    program.functions().map(|(global, _)| global)
}

fn take_bodies(program: &mut Program, functions: &[GlobalId]) -> Vec<Job> {
    functions.iter().filter_map(|&global| Some((global, program.bodies[global].take()?))).collect()
}

/// What is done to a function once its calls have been inlined. Each includes the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Extra {
    Nothing,
    Infer,
    Simplify,
}

/// Inlines into one function. Returns how many levels of calls its body now spans, if any call was
/// replaced, and whether it has been simplified since.
fn inline_into(unit: &mut Unit, callees: &Callees, extra: Extra) -> (Option<u32>, bool) {
    let mut levels = unit.observed(passes::INLINE, |unit| inline::run(unit, callees, |_| true));
    if extra < Extra::Simplify || unit.level == OptLevel::O0 {
        return (levels, false);
    }
    // A function that is not going to be copied is simplified only once, so it may as well be now.
    let is_small = inline::may_be_copied_often(unit)
        || callees.is_called_once[unit.global] && inline::has_loop_to_settle(unit);
    let is_due = levels.is_some() && !callees.is_called_once[unit.global];
    let mut indirect = if is_small || is_due { inline::indirect_calls(unit.f) } else { Vec::new() };
    if !is_small && indirect.is_empty() {
        return (levels, false);
    }
    passes::after_inlining(unit);
    for _ in 0..MAX_DEVIRTUALIZATIONS {
        let f = &*unit.f;
        if !indirect.iter().any(|&call| f.opcode(call).is_call() && f.direct_callee(call).is_some())
        {
            break;
        }
        let was_indirect = |call| indirect.binary_search(&call).is_ok();
        let more = unit.observed(passes::INLINE, |unit| inline::run(unit, callees, was_indirect));
        if more.is_none() {
            break;
        }
        (levels, indirect) = (levels.max(more), inline::indirect_calls(unit.f));
        passes::after_inlining(unit);
    }
    if is_small && inline::has_loop_to_settle(unit) {
        passes::settle_loops(unit);
    }
    (levels, true)
}

#[derive(Clone, Copy)]
struct Schedule<'a> {
    options: &'a Options<'a>,
    level: OptLevel,
}

impl<'a> Schedule<'a> {
    /// Phases 1 to 4.
    fn prepare(self, program: &mut Program) -> Result<Postponed, Unsupported> {
        self.run_on_module(passes::DEAD_GLOBALS, program);
        self.split_coroutines(program)?;
        if self.level == OptLevel::O0 {
            self.force_inlining(program);
            return Ok(Postponed::default());
        }
        let is_hosted = !program.module.target.arch.is_gpu();
        if is_hosted {
            self.run_on_module(passes::LIBRARY, program);
        }
        let (mut graph, summaries) = self.survey(program, passes::clean_up);
        self.observed(passes::CONSTANT_VARIABLES, program, |p| {
            constants::mark_unwritten_variables(p, &graph)
        });
        self.observed(passes::CONSTANT_ARGUMENTS, program, |p| {
            constants::propagate_arguments(p, &mut graph)
        });
        self.observed(passes::DEAD_ARGUMENTS, program, |p| dead_arguments::run(p, &graph));
        let postponed = self.inline(program, &graph, summaries, Extra::Simplify);
        self.run_on_module(passes::AVAILABLE_BODIES, program);
        if is_hosted {
            self.run_on_module(passes::OUTPUT_CALLS, program);
        }
        self.run_on_module(passes::DEAD_GLOBALS, program);
        if is_hosted {
            self.run_on_module(passes::SWITCH_TABLES, program);
        }
        Ok(postponed)
    }

    fn split_coroutines(self, program: &mut Program) -> Result<(), Unsupported> {
        let start = Instant::now();
        let had_any =
            Activity::during(passes::COROUTINES.name(), || coroutines::run(program, self.level))?;
        if let Some(observer) = self.options.observer.filter(|_| had_any) {
            observer.after_pass(passes::COROUTINES.name(), start.elapsed(), &program.module, None);
        }
        Ok(())
    }

    /// Most functions have no part in a forced call, and are set aside meanwhile.
    fn force_inlining(self, program: &mut Program) {
        let involved = inline::forced_functions(program);
        if involved.iter().next().is_none() {
            return;
        }
        let others: Vec<_> = all_functions(program).filter(|&it| !involved.contains(it)).collect();
        let others = take_bodies(program, &others);
        let (graph, summaries) = self.survey(program, |_| {});
        self.inline(program, &graph, summaries, Extra::Nothing);
        others.into_iter().for_each(|(global, f)| program.bodies[global] = Some(f));
        self.run_on_module(passes::DEAD_GLOBALS, program);
    }

    /// Runs one pass by itself.
    fn run(self, pass: &Pass, program: &mut Program) -> Result<(), Unsupported> {
        // No other pass knows of coroutines.
        self.split_coroutines(program)?;
        match pass.action {
            Action::Function(_) => {
                self.each_function(program, |unit| if_optimizing(unit, |unit| _ = unit.run(pass)));
            }
            Action::Module(_) => {
                schedule_compaction(program, self.options);
                self.run_on_module(pass, program);
            }
            Action::Inline(level) => {
                let (graph, summaries) = self.survey(program, |_| {});
                Self { level, ..self }.inline(program, &graph, summaries, Extra::Nothing);
            }
            Action::Infer => {
                let graph = CallGraph::of(program);
                let nothing = IdVec::filled(Summary::default(), program.bodies.len());
                self.inline(program, &graph, nothing, Extra::Infer);
            }
            Action::Legalize => {
                let mut results = self.each_function(program, run_legalizer);
                results.sort_unstable_by_key(|&(global, _)| global);
                return results.into_iter().try_for_each(|(_, result)| result);
            }
            Action::Nothing => {}
        }
        Ok(())
    }

    /// Runs `passes` on each function, and then notes what the later phases need to know of it.
    fn survey(
        self,
        program: &mut Program,
        passes: fn(&mut Unit),
    ) -> (CallGraph, IdVec<GlobalId, Summary>) {
        let mut references = IdVec::filled(References::default(), program.bodies.len());
        let mut summaries = IdVec::filled(Summary::default(), program.bodies.len());
        let results = self.each_function(program, |unit| {
            if_optimizing(unit, passes);
            unit.compact();
            (References::of(unit.module, unit.f), Summary::new(unit.module, unit.global, unit.f, 0))
        });
        for (global, result) in results {
            (references[global], summaries[global]) = result;
        }
        (CallGraph::new(&program.module, references), summaries)
    }

    /// Inlines into each function bottom-up.
    fn inline(
        self,
        program: &mut Program,
        graph: &CallGraph,
        mut summaries: IdVec<GlobalId, Summary>,
        extra: Extra,
    ) -> Postponed {
        let mut postponed = Postponed::default();
        let is_called_once = &graph.called_once(&program.module);
        let may_inline = |callee| summaries[callee].is_promising() || is_called_once[callee];
        for group in graph.bottom_up(program, may_inline) {
            let jobs = take_bodies(program, &group);
            let callees =
                Callees { bodies: &program.bodies, summaries: &summaries, is_called_once };
            let results = self.map(&program.module, jobs, |(global, mut f)| {
                let mut unit = self.unit(&program.module, global, &mut f);
                let (levels, simplifies) = inline_into(&mut unit, &callees, extra);
                if extra >= Extra::Infer {
                    if_optimizing(&mut unit, |unit| _ = unit.run(passes::INFER));
                }
                let mut summary = summaries[global];
                if simplifies || levels.is_some() {
                    unit.compact();
                    summary = Summary::new(&program.module, global, &f, levels.unwrap_or(0));
                }
                (global, f, summary, levels.is_some() && !simplifies)
            });
            for (global, f, summary, is_postponed) in results {
                if is_postponed {
                    postponed.insert(global);
                }
                if let GlobalKind::Function(declaration) = &mut program.module.globals[global].kind
                {
                    declaration.signature = f.signature;
                }
                summaries[global] = summaries[global].updated(summary);
                program.bodies[global] = Some(f);
            }
        }
        postponed
    }

    fn unit<'b>(self, module: &'b Module, global: GlobalId, f: &'b mut Function) -> Unit<'b>
    where
        'a: 'b,
    {
        Unit::new(module, global, f, self.level, self.options.observer)
    }

    /// The results are in no particular order.
    fn each_function<T: Send>(
        self,
        program: &mut Program,
        work: impl Fn(&mut Unit) -> T + Sync,
    ) -> Vec<(GlobalId, T)> {
        let jobs = take_bodies(program, &all_functions(program).collect::<Vec<_>>());
        let results = self.map(&program.module, jobs, |(global, mut f)| {
            let result = work(&mut self.unit(&program.module, global, &mut f));
            (global, f, result)
        });
        let restore = |(global, f, result)| {
            program.bodies[global] = Some(f);
            (global, result)
        };
        results.into_iter().map(restore).collect()
    }

    /// The results are in no particular order.
    fn map<T: Send>(
        self,
        module: &Module,
        mut jobs: Vec<Job>,
        work: impl Fn(Job) -> T + Sync,
    ) -> Vec<T> {
        let work = |job: Job| Activity::on_function(&module.globals[job.0].name, || work(job));
        let size = |(_, f): &Job| f.value_count();
        if !self.options.parallel
            || jobs.len() < 2
            || jobs.iter().map(size).sum::<usize>() < MIN_PARALLEL_WORK
        {
            return jobs.into_iter().map(work).collect();
        }
        // With the largest started first, no thread is left alone with one at the end.
        jobs.sort_by_key(|job| Reverse(size(job)));
        jobs.into_iter().par_bridge().map(&work).collect()
    }

    fn run_on_module(self, pass: &Pass, program: &mut Program) {
        if let Action::Module(run) = pass.action {
            self.observed(pass, program, run);
        }
    }

    fn observed(self, pass: &Pass, program: &mut Program, work: impl FnOnce(&mut Program)) {
        // What nothing needs may name what nothing defines.
        let is_required =
            [passes::DEAD_GLOBALS, passes::AVAILABLE_BODIES].map(Pass::name).contains(&pass.name());
        if !is_required
            && self.options.observer.is_some_and(|it| !it.admits(Rewrite::Pass(pass.name(), None)))
        {
            return;
        }
        Activity::during(pass.name(), || {
            let start = Instant::now();
            work(program);
            if let Some(observer) = self.options.observer {
                observer.after_pass(pass.name(), start.elapsed(), &program.module, None);
            }
        });
    }
}
