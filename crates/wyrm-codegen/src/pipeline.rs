//! The stages that one function goes through, and what they ask of a target.

use std::hash::Hash;
use std::time::{Duration, Instant};

use wyrm_analysis::effects::calls_returns_twice;
use wyrm_assembler::Machine;
use wyrm_ir::target::Features;
use wyrm_ir::{Builder, FnFlags, Function, GlobalId, InlineAsm, Module, Value};
use wyrm_object::{Architecture, FinishedChunk, Format, TextStyle};

use crate::context::{Context, Error, Options};
use crate::debug::{Description, Marks};
use crate::emit::{Emission, quote_module_assembly};
use crate::finalized::Finalized;
use crate::mir::OpId;
use crate::regalloc::{self, Strategy};
use crate::registers::Reg;
use crate::select::Selected;
use crate::symbols::Symbols;
use crate::{frame, inline_asm, layout, prepare};

/// In a function of more blocks, values cross them in memory. Only generated code is so large, and
/// a plan for it would miss the cache at every step.
const MAX_PLANNED_BLOCKS: usize = 50_000;

/// A machine that wyrm compiles for.
pub trait Target {
    const ARCHITECTURE: Architecture;

    /// The type of the ELF property that lists the protections of control flow.
    const FLOW_PROPERTY: u32;

    /// The meaning of each [`OpId`], and whatever else emission needs to know.
    type Operations;

    /// Two equal operations make the same code from the same places.
    type Operation: Eq + Hash;

    fn operation(operations: &Self::Operations, id: OpId) -> &Self::Operation;

    /// The number by which DWARF knows a register.
    fn dwarf_register(operations: &Self::Operations, reg: Reg) -> u16;

    /// The address of the value that stack protectors compare with.
    fn stack_guard(builder: &mut Builder<'_>) -> Value {
        builder.library_function("__stack_chk_guard")
    }

    /// Selects instructions, by way of [`select::run`](crate::select::run).
    fn select(context: &Context<'_>) -> Result<(Selected, Self::Operations), Error>;

    /// Writes the code, by way of [`emit::run`](crate::emit::run).
    fn emit<'a>(emission: &mut Emission<'a>, operations: &'a Self::Operations)
    -> Result<(), Error>;

    /// The target's part of the assembler, for a processor with these features.
    fn assembler(features: Features) -> impl Machine;

    /// Whether a statement of inline assembly can be emitted as bytes. A module with one that
    /// cannot must be emitted as text, as must a module with assembly of its own.
    fn is_self_contained(asm: &InlineAsm) -> bool {
        inline_asm::is_self_contained(asm, &Self::assembler(Features::empty()))
    }

    /// How the module's text starts, and which names it must quote.
    fn text_style<'a>(module: &'a Module, _options: &Options) -> TextStyle<'a> {
        let preamble = match &module.assembly[..] {
            [] => Vec::new(),
            text => quote_module_assembly(text),
        };
        TextStyle { preamble: preamble.into(), is_reserved_word: None }
    }
}

/// A function's machine code, ready for [`write_object`](crate::write_object).
#[derive(Debug)]
pub struct CompiledFunction {
    pub(crate) chunk: FinishedChunk,
    pub(crate) symbols: Symbols,
    /// Block labels below this are labels of the chunk.
    pub(crate) label_count: u32,
    pub(crate) debug: Option<Box<wyrm_dwarf::Function>>,
}

impl CompiledFunction {
    /// Code from a pipeline of a target's own, which refers to nothing but the module's globals.
    pub fn plain(
        module: &Module,
        chunk: FinishedChunk,
        debug: Option<wyrm_dwarf::Function>,
    ) -> Self {
        Self { chunk, symbols: Symbols::new(module), label_count: 0, debug: debug.map(Box::new) }
    }
}

/// Compiles a function that is legalized, swept and free of unreachable blocks. If there is a
/// `report`, it is told how long each stage took.
pub fn compile_function<T: Target>(
    module: &Module,
    global: GlobalId,
    mut function: Function,
    options: &Options,
    report: Option<&dyn Fn(&'static str, Duration)>,
) -> Result<CompiledFunction, Error> {
    let mut clock = report.map(|report| (report, Instant::now()));
    let mut finished = |stage| {
        if let Some((report, start)) = &mut clock {
            report(stage, std::mem::replace(start, Instant::now()).elapsed());
        }
    };
    let signature = &module.signatures[function.signature];
    let optimize = options.optimize && !signature.attrs.flags.contains(FnFlags::OPTNONE);
    let prepared = prepare::run(module, &mut function, optimize, T::stack_guard)?;
    let context = Context {
        module,
        options,
        global,
        function: &function,
        signature,
        flow: &prepared.flow,
        features: module.target.features_of(&signature.attrs)?,
        optimize,
        canary: prepared.canary,
        returns_twice: calls_returns_twice(module, &function),
    };
    finished("prepare");

    let (Selected { mut mir, stack, symbols, values }, operations) = T::select(&context)?;
    finished("select");

    let strategy = if context.returns_twice {
        Strategy::ReturnsTwice
    } else if optimize && !prepared.has_shared_edges && function.block_count() <= MAX_PLANNED_BLOCKS
    {
        Strategy::Global
    } else {
        Strategy::Local
    };
    let mut code = regalloc::allocate(&mut mir, context.flow, strategy, context.prefers_size())
        .map_err(|_| Error::Assembly("it needs more registers than there are".into()))?;
    if options.verify {
        regalloc::check(&mir, context.flow, &code)
            .map_err(|fault| Error::Internal(format!("wrong register allocation: {fault}")))?;
    }
    finished("regalloc");

    code.labels.extend(function.blocks().filter_map(|block| Some((function.label(block)?, block))));
    let frame = frame::lay_out(&context, &mir, &stack, &code)?;
    let mut description = options.sources.and_then(|sources| Description::new(&context, sources));
    if let Some(description) = &mut description {
        description.follow_variables(&context, (&mir, values), &frame, &mut code);
        finished("variables");
    }
    layout::skip_empty_blocks(&mir, &mut code);
    frame::place_prologue(&context, &mir, &stack, &mut code);
    if optimize {
        layout::merge_tails(&context, &mir, &mut code, |id| T::operation(&operations, id));
    }
    let order = layout::order(&context, &mir, &mut code);
    if options.verify {
        layout::check_promises(&mir, &code, &order)
            .map_err(|inst| Error::Internal(format!("{inst:?} is `nomerge` and was merged")))?;
    }
    finished("layout");

    let finalized = Finalized { mir, code, frame, order, exceptions: &prepared.exceptions };
    let mut emission = Emission::new(&context, &finalized, symbols, T::ARCHITECTURE);
    emission.marks = description.map(|description| Marks::new(description, &context, &finalized));
    T::emit(&mut emission, &operations)?;
    let marks = emission.marks.take();
    let (chunk, symbols, label_count) = emission.finish()?;
    let laid_out = (options.format == Format::Elf && chunk.is_settled()).then_some(&chunk);
    let debug = marks.map(|it| {
        it.finish(Symbols::global(global), laid_out, &|reg| T::dwarf_register(&operations, reg))
            .into()
    });
    finished("emit");
    Ok(CompiledFunction { chunk, symbols, label_count, debug })
}
