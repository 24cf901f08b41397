//! Lowers one function, in one walk over its tree.
//!
//! The IR is kept small, since every later pass pays for it: conditions become branches without
//! passing through integers, unreachable code is not emitted, a local gets memory only when it is
//! first used, and one that is never changed gets none when optimizing.

mod aggregate;
mod arithmetic;
mod assembly;
mod atomic;
mod auto_init;
mod builtin;
mod call;
mod checks;
mod complex;
mod condition;
mod convert;
mod debug;
mod emit;
mod entry;
mod expression;
mod place;
mod scope;
mod statement;
mod variadic;
mod vector;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wyrm_ir::target::Features;
use wyrm_ir::{Align, Block, Function, GlobalId, GlobalKind, IdSet, Module, Value};
use wyrm_preprocess::Span;

use self::call::CallShape;
use self::debug::Notes;
use self::emit::Promises;
use self::entry::Returns;
use self::scope::{Scopes, Target};
use super::aliasing::Tags;
use super::debug::Outline;
use super::globals::{Globals, body_of};
use super::{CodeOptions, Fault, Source};
use crate::ast::{Body, Checks, ExprId, LocalId, Symbol, SymbolId, Unit};
use crate::types::{FunctionTypeId, Types, VlaId};

/// What all bodies read.
pub struct Shared<'a> {
    pub source: Source<'a>,
    pub module: &'a Module,
    pub globals: &'a Globals,
    /// `None` if every local is to live in memory.
    pub changed_locals: Option<IdSet<LocalId>>,
}

/// What one thread keeps from function to function, to stay away from the module's locks.
#[derive(Default)]
pub struct Caches {
    tags: Tags,
    calls: FxHashMap<(FunctionTypeId, Features), Rc<CallShape>>,
}

/// The value of an expression.
#[derive(Clone, Copy, Debug)]
enum Operand {
    Void,
    /// An integer of any type may be held as an `i1`, which means 0 or 1, until it is needed in
    /// full. So the result of a comparison is rarely extended.
    Scalar(Value),
    Complex(Value, Value),
    /// The memory that holds it, which is not copied until something else could change it.
    Aggregate(Memory),
}

#[derive(Clone, Copy, Debug)]
struct Memory {
    address: Value,
    align: Align,
    is_volatile: bool,
}

/// Where a local lives.
#[derive(Clone, Copy)]
enum Home {
    Unused,
    /// It never changes.
    Value(Value),
    Memory(Value, Align),
}

struct Lowerer<'a> {
    shared: &'a Shared<'a>,
    caches: &'a mut Caches,
    unit: &'a Unit,
    types: &'a Types,
    options: &'a CodeOptions,
    symbol: &'a Symbol,
    body: &'a Body,
    checks: Checks,
    features: Features,

    f: Function,
    /// Where instructions go, or [`Block::NONE`] in unreachable code.
    block: Block,
    /// The blocks that some edge leads to so far.
    reached: IdSet<Block>,
    promises: Promises,
    /// Where the next instruction comes from. What receives the parameters comes from nowhere.
    span: Span,
    notes: Option<Box<Notes<'a>>>,
    /// The allocas of fixed size, which end up at the start of the entry block.
    frame: Vec<Value>,

    homes: Vec<Home>,
    labels: Vec<Block>,
    scopes: Scopes,
    on_break: Option<Target>,
    on_continue: Option<Target>,
    returns: Returns,
    /// The blocks that end in a computed `goto`, and its address in each.
    computed_gotos: (Vec<Block>, Vec<Value>),
    /// The slots that hold the lengths of variable-length array types.
    lengths: FxHashMap<VlaId, Value>,
    shared_operands: FxHashMap<ExprId, Operand>,
    /// The links of the operator chains that are being lowered.
    chain: Vec<ExprId>,
    fault: Option<Fault>,
}

pub fn lower(
    shared: &Shared,
    caches: &mut Caches,
    symbol: SymbolId,
    global: GlobalId,
) -> Result<(Function, Option<Outline>), Fault> {
    let Source { unit, options, .. } = shared.source;
    let symbol = &unit[symbol];
    let (Some(body), GlobalKind::Function(declaration)) =
        (body_of(symbol), &shared.module.globals[global].kind)
    else {
        unreachable!("only function definitions are lowered");
    };
    let mut lowerer = Lowerer {
        shared,
        caches,
        unit,
        types: &unit.types,
        options,
        symbol,
        body,
        checks: options.checks - symbol.attributes.unchecked,
        features: shared.source.features_of(symbol),
        f: Function::new(shared.module, declaration.signature),
        block: Block::ENTRY,
        reached: IdSet::with_capacity(64),
        promises: Promises::new(options, body.float_pragmas),
        span: Span::NONE,
        notes: shared.source.debug.and_then(|debug| Notes::new(debug, symbol)),
        frame: Vec::new(),
        homes: vec![Home::Unused; body.locals.len()],
        labels: vec![Block::NONE; body.labels.len()],
        scopes: Scopes::default(),
        on_break: None,
        on_continue: None,
        returns: Returns::default(),
        computed_gotos: Default::default(),
        lengths: FxHashMap::default(),
        shared_operands: FxHashMap::default(),
        chain: Vec::new(),
        fault: None,
    };
    lowerer.function();
    let outline = lowerer.finish_notes();
    lowerer.f.insert(Block::ENTRY, 0, &lowerer.frame);
    lowerer.f.shrink_to_fit();
    lowerer.fault.map_or(Ok((lowerer.f, outline)), Err)
}

impl Lowerer<'_> {
    /// Records that something cannot be compiled. Lowering goes on, and its result is dropped.
    #[cold]
    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.fault.get_or_insert(Fault { span, message: message.into() });
    }

    fn home(&mut self, local: LocalId) -> &mut Home {
        &mut self.homes[(local.0 - self.body.locals.start) as usize]
    }
}
