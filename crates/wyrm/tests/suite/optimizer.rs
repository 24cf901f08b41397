//! Runs passes with the verifier after each, and holds the result against the interpreter.

use std::sync::Mutex;
use std::time::Duration;

use wyrm_ir::interpreter::{Datum, Interpreter};
use wyrm_ir::{Function, GlobalId, Module, Program, verify};
use wyrm_opt::{Observer, Options, Pipeline};

use crate::file::{Call, Output, TestFile};
use crate::{Outcome, equivalence};

/// A program before and after some passes.
pub struct Optimized {
    pub before: Program,
    pub after: Program,
    /// The simplifier's rules that were applied, and to which function.
    pub rules: Vec<(&'static str, GlobalId)>,
}

#[derive(Default)]
struct Watcher(Mutex<Findings>);

#[derive(Default)]
struct Findings {
    error: Option<String>,
    pending_rules: Vec<&'static str>,
    rules: Vec<(&'static str, GlobalId)>,
}

impl Observer for Watcher {
    fn after_pass(
        &self,
        pass: &'static str,
        _: Duration,
        module: &Module,
        function: Option<(GlobalId, &Function)>,
    ) {
        let Some((global, f)) = function else { return };
        let findings = &mut *self.0.lock().unwrap();
        findings.rules.extend(findings.pending_rules.drain(..).map(|rule| (rule, global)));
        if let Err(error) = verify::function(module, f) {
            let text = wyrm_llvm::print_function(module, global, f);
            findings.error.get_or_insert(format!("after {pass}: {error}\n{text}"));
        }
    }

    fn after_rule(&self, rule: &'static str) {
        self.0.lock().unwrap().pending_rules.push(rule);
    }
}

pub fn read(source: &str) -> Outcome<Program> {
    Ok(wyrm_llvm::read(source.as_bytes(), &wyrm_llvm::ReadOptions::default())?)
}

pub fn optimize(source: &str, passes: &str) -> Outcome<Optimized> {
    let (before, mut after, watcher) = (read(source)?, read(source)?, Watcher::default());
    let options =
        Options { pipeline: Pipeline::parse(passes)?, parallel: false, observer: Some(&watcher) };
    wyrm_opt::optimize(&mut after, &options)?;
    let Findings { error, rules, .. } = watcher.0.into_inner()?;
    error.map_or(Ok(Optimized { before, after, rules }), |error| Err(error.into()))
}

/// Besides the file's own `run:` lines, every function of integers is tried on many inputs.
pub fn test(file: &TestFile, passes: &str) -> Outcome<Output> {
    let optimized = optimize(file.source, passes)?;
    for call in &file.runs {
        run(&optimized.before, call).and_then(|()| run(&optimized.after, call))?;
    }
    let Optimized { after, .. } = &optimized;
    let mut functions = Vec::new();
    for (global, f) in after.functions() {
        let declared = &after.module.globals[global];
        // What a local function does for arguments that it is never given may change.
        if !declared.linkage.is_local() {
            equivalence::check(&optimized, global)?;
        }
        let name = String::from_utf8_lossy(&declared.name).into_owned();
        functions.push((name, wyrm_llvm::print_function(&after.module, global, f)));
    }
    let text = wyrm_llvm::print(after);
    read(&text)?;
    Ok(Output { text, functions })
}

fn run(program: &Program, call: &Call) -> Outcome {
    let is_named =
        |&(global, _): &_| *program.module.globals[global].name == *call.function.as_bytes();
    let (global, f) = program.functions().find(is_named).ok_or(format!("no @{}", call.function))?;
    let widths = f.params().iter().map(|&param| f.ty(param).bits());
    let arguments: Vec<_> =
        widths.zip(&call.arguments).map(|(width, &a)| Datum::int(width, a)).collect();
    let result = Interpreter::new(program)?.call(global, &arguments)?;
    if result != Datum::int(program.module.signatures[f.signature].result.ty.bits(), call.expected)
    {
        return Err(format!("@{}{:?} gave {result}", call.function, call.arguments).into());
    }
    Ok(())
}
