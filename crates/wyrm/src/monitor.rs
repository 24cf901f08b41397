//! Watches the passes: times them, prints what they leave, verifies it, collects their remarks, and
//! sees that they keep locations.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use wyrm_analysis::{Loops, Uniformity};
use wyrm_ir::{Cfg, Dominators, Function, GlobalId, Module, verify};
use wyrm_opt::{Activity, Observer, Remark, Rewrite};

use crate::bisect::Bisection;
use crate::error::Diagnostic;
use crate::options::Options;

pub struct Monitor<'a> {
    options: &'a Options,
    start: Instant,
    bisection: Option<Bisection>,
    /// The total time and the number of runs of each pass.
    times: Mutex<BTreeMap<&'static str, (Duration, u32)>>,
    /// How many instructions of each function lack a location, and a line for each loss of some.
    losses: Mutex<(BTreeMap<GlobalId, usize>, BTreeSet<String>)>,
    remarks: Mutex<Vec<Diagnostic>>,
    /// It is told all that the monitor is.
    recorder: Option<&'a dyn Observer>,
}

impl<'a> Monitor<'a> {
    pub fn new(options: &'a Options) -> Self {
        let (times, losses, remarks) = Default::default();
        let bisection = options.bisect_limit.map(Bisection::new);
        Self { options, start: Instant::now(), bisection, times, losses, remarks, recorder: None }
    }

    pub fn with_recorder(self, recorder: &'a dyn Observer) -> Self {
        Self { recorder: Some(recorder), ..self }
    }

    /// `None` if nothing was asked for, so that passes need not even read the clock.
    pub fn observer(&self) -> Option<&dyn Observer> {
        let Options { verify, time_report, print_after_all, checks_locations, .. } = *self.options;
        let prints = self.options.passes.as_ref().is_some_and(|passes| passes.contains("print<"));
        let listens = prints || self.bisection.is_some() || self.wants_remarks();
        (verify || time_report || print_after_all || checks_locations || listens).then_some(self)
    }

    /// Whether the back end should time its stages.
    pub fn wants_times(&self) -> bool {
        self.options.time_report || self.recorder.is_some()
    }

    /// In the order of their places, which does not depend on threads.
    pub fn take_remarks(&self) -> Vec<Diagnostic> {
        let mut remarks =
            std::mem::take(&mut *self.remarks.lock().unwrap_or_else(PoisonError::into_inner));
        remarks.sort_by(|a, b| {
            (&a.file, a.position, &a.message).cmp(&(&b.file, b.position, &b.message))
        });
        remarks.dedup();
        remarks
    }

    fn record(&self, pass: &'static str, time: Duration) {
        if self.options.time_report {
            let mut times = self.times.lock().unwrap_or_else(PoisonError::into_inner);
            let (total, runs) = times.entry(pass).or_default();
            (*total, *runs) = (*total + time, *runs + 1);
        }
    }

    pub fn timed<T>(&self, step: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = Activity::during(step, work);
        self.record(step, start.elapsed());
        result
    }

    fn count_locations(&self, pass: &str, module: &Module, id: GlobalId, body: &Function) {
        let (counts, lines) = &mut *self.losses.lock().unwrap_or_else(PoisonError::into_inner);
        let count = body.unlocated().count();
        if let Some(newest) = body.unlocated().max()
            && count > counts.insert(id, count).unwrap_or(0)
        {
            let (name, opcode) = (module.globals[id].name.escape_ascii(), body.opcode(newest));
            lines.insert(format!("\n  `{pass}` left {opcode:?} without one in @{name}"));
        }
    }

    /// What went wrong, if locations were checked and some were lost.
    pub fn dropped_locations(&self) -> Option<String> {
        let (_, lines) = &*self.losses.lock().unwrap_or_else(PoisonError::into_inner);
        (!lines.is_empty())
            .then(|| lines.iter().fold("locations were dropped:".to_owned(), |all, it| all + it))
    }

    /// The times of passes that ran on several threads add up to more than the elapsed time.
    pub fn time_report(self, input: &str) -> String {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let times = self.times.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut rows: Vec<_> = times.into_iter().collect();
        rows.sort_by_key(|&(_, (time, _))| Reverse(time));
        let total = milliseconds(rows.iter().map(|(_, (time, _))| time).sum());
        let mut report =
            format!("Time report for {input}\n{:>10} {:>6} {:>8}  pass\n", "ms", "%", "runs");
        for (pass, (time, runs)) in rows {
            let time = milliseconds(time);
            let _ = writeln!(report, "{time:10.2} {:6.1} {runs:8}  {pass}", 100.0 * time / total);
        }
        let elapsed = milliseconds(self.start.elapsed());
        report + &format!("{total:10.2} in all passes, {elapsed:.2} elapsed\n")
    }
}

impl Observer for Monitor<'_> {
    fn admits(&self, rewrite: Rewrite) -> bool {
        self.bisection.as_ref().is_none_or(|it| it.admits(rewrite))
    }

    fn before_function(&self, module: &Module, function: (GlobalId, &Function)) {
        self.recorder.inspect(|it| it.before_function(module, function));
    }

    fn after_stage(&self, stage: &'static str, time: Duration, function: GlobalId) {
        self.record(stage, time);
        self.recorder.inspect(|it| it.after_stage(stage, time, function));
    }

    fn wants_remarks(&self) -> bool {
        self.recorder.is_some() || self.options.remarks.are_wanted()
    }

    fn remark(&self, module: &Module, function: (GlobalId, &Function), remark: &Remark) {
        self.recorder.inspect(|it| it.remark(module, function, remark));
        let diagnostic = self.options.remarks.diagnostic(module, function, remark);
        self.remarks.lock().unwrap_or_else(PoisonError::into_inner).extend(diagnostic);
    }

    fn after_pass(
        &self,
        pass: &'static str,
        time: Duration,
        module: &Module,
        function: Option<(GlobalId, &Function)>,
    ) {
        self.record(pass, time);
        self.recorder.inspect(|it| it.after_pass(pass, time, module, function));
        let subject = || match function {
            Some((id, _)) => format!("@{}", module.globals[id].name.escape_ascii()),
            None => "the module".to_owned(),
        };
        #[cfg(feature = "llvm")]
        if self.options.print_after_all {
            let text = function.map(|(id, body)| wyrm_llvm::print_function(module, id, body));
            eprintln!("; *** IR after {pass} on {} ***\n{}", subject(), text.unwrap_or_default());
        }
        #[cfg(feature = "llvm")]
        if let Some((id, body)) = function.filter(|_| pass == "print<uniformity>") {
            eprintln!("Uniformity of {}:\n{}", subject(), uniformity_report(module, id, body));
        }
        if let Some((id, body)) = function.filter(|_| self.options.checks_locations) {
            self.count_locations(pass, module, id, body);
        }
        if self.options.verify {
            let verdict = match function {
                Some((_, body)) => verify::function(module, body),
                None => verify::module(module),
            };
            if let Err(error) = verdict {
                panic!("`{pass}` broke {}: {error}", subject());
            }
        }
    }
}

/// The function, with a mark before each instruction whose lanes may disagree.
#[cfg(feature = "llvm")]
fn uniformity_report(module: &Module, id: GlobalId, body: &Function) -> String {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let uniformity = Uniformity::new(module, body, (&cfg, &dominators, &loops));
    let margin =
        |value| if uniformity.is_divergent(value) { "  DIVERGENT:" } else { "            " };
    wyrm_llvm::print_annotated(module, id, body, &margin)
}
