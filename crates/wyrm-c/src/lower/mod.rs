//! From a checked unit to IR.
//!
//! A serial step finds what the object file needs and gives it globals. The bodies then only read
//! the module, so they are lowered in parallel and come out the same on any number of threads.
//! An unused `static` or `inline` function is never looked at.

mod aliasing;
mod body;
mod debug;
mod globals;
mod kernels;
mod options;
mod signatures;

use rayon::prelude::*;
use wyrm_ir::{IdSet, Module, Origin, Program};
use wyrm_preprocess::{Cursor, Locator, Names, Span, Spot};

use self::body::{Caches, Shared};
pub use self::debug::{DebugLevel, DebugOptions, DebugSource};
pub use self::options::{AutoInit, CodeOptions};
use crate::ast::{CastKind, ExprKind, LocalId, Unit};
use crate::options::Options;

/// What every part of lowering reads.
#[derive(Clone, Copy)]
struct Source<'a> {
    unit: &'a Unit,
    names: &'a Names,
    language: &'a Options,
    options: &'a CodeOptions,
    debug: Option<DebugSource<'a>>,
    /// Gives assembly text its place, for the messages of later stages.
    locator: Option<&'a Locator<'a>>,
}

impl Source<'_> {
    fn origin(&self, span: Span) -> Origin {
        let Some(locator) = self.locator else { return Origin::default() };
        let Spot { file, line, column } = locator.find(span, &mut Cursor::default());
        let file =
            locator.files.get(file as usize).filter(|_| line > 0).copied().unwrap_or_default();
        Origin { file: file.into(), line, column }
    }
}

/// Valid C that wyrm cannot compile.
#[derive(Clone, Debug)]
pub struct Fault {
    pub span: Span,
    pub message: String,
}

/// Lowers a unit that has no errors, on the current rayon pool if `in_parallel`. Every thread needs
/// a stack of [`STACK_BYTES`](crate::STACK_BYTES).
pub fn lower(
    unit: &Unit,
    names: &Names,
    language: &Options,
    options: &CodeOptions,
    debug: Option<DebugSource>,
    locator: Option<&Locator>,
    in_parallel: bool,
) -> Result<Program, Fault> {
    let source = Source { unit, names, language, options, debug, locator };
    let mut module = Module::new(source.language.target.clone());
    module.relocation_model = source.options.relocation_model;
    module.protect_flow(options.flow_protection);
    let globals = globals::declare(source, &mut module)?;
    let changed_locals = source.options.optimizes.then(|| changed_locals(source.unit));
    let shared = Shared { source, module: &module, globals: &globals, changed_locals };
    let lower = |caches: &mut Caches, &(symbol, global): &_| {
        body::lower(&shared, caches, symbol, global)
            .map(|(body, outline)| (global, Box::new(body), outline))
    };
    let bodies: Vec<_> = if in_parallel {
        globals.functions.par_iter().map_init(Caches::default, lower).collect()
    } else {
        let mut caches = Caches::default();
        globals.functions.iter().map(|function| lower(&mut caches, function)).collect()
    };
    let mut program = Program::new(module);
    let mut outlines = Vec::new();
    for body in bodies {
        let (global, mut body, outline) = body?;
        body.kernel_notes = globals.kernel_notes.get(&global).cloned().unwrap_or_default();
        program.bodies[global] = Some(body);
        outlines.extend(debug.map(|_| outline));
    }
    if let Some(debug) = debug {
        debug::describe((source, debug), &globals, outlines, &mut program);
    }
    Ok(program)
}

/// The locals that some expression does more to than read. The others can do without memory.
fn changed_locals(unit: &Unit) -> IdSet<LocalId> {
    let mut read = IdSet::with_capacity(unit.exprs.len());
    let mut changed = IdSet::with_capacity(unit.locals.len());
    // A node comes after its operands.
    for (id, expr) in unit.exprs.iter().rev() {
        match expr.kind {
            ExprKind::Cast(CastKind::Load | CastKind::Discard, operand) => read.insert(operand),
            ExprKind::Local(local) if !read.contains(id) => changed.insert(local),
            _ => continue,
        };
    }
    changed
}
