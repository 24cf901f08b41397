//! Prints IR as text that LLVM 22 accepts.
//!
//! Values are numbered rather than named. The text depends only on the IR's contents and order,
//! never on ids, so equal modules print the same.
//!
//! Each piece of syntax is a method that returns a [`Display`]. Showing it also notes the types,
//! declarations, attribute groups and metadata that it mentions, which are printed at the end.

mod attributes;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use wyrm_ir::metadata::MetadataId;
use wyrm_ir::{
    Aggregate, Block, Function, GlobalId, GlobalKind, Id, IdVec, Module, Program, Type, Value,
};

use self::function::FunctionPrinter;
use crate::express::{Context, Graph, without_lowered_opcodes};
use crate::numbering::Numbering;
use crate::text::is_name_byte;

pub fn print(program: &Program) -> String {
    let printer = Printer::new(Context::of_program(program));
    // Types come first, but are known only once everything else has been shown.
    let contents = fmt::from_fn(|f| printer.contents(f, program)).to_string();
    fmt::from_fn(|f| printer.header(f)).to_string() + &contents
}

/// One definition alone, without the attribute groups and metadata that it refers to.
pub fn print_function(module: &Module, global: GlobalId, function: &Function) -> String {
    print_annotated(module, global, function, &|_| "")
}

/// Like [`print_function`], with what `margin` gives before each instruction.
pub fn print_annotated(
    module: &Module,
    global: GlobalId,
    function: &Function,
    margin: function::Margin,
) -> String {
    let printer = Printer::new(Context::of_module(module));
    fmt::from_fn(|f| printer.definition(f, global, function, margin)).to_string()
}

/// A function's header and each of its instructions, for people to compare: with the given numbers,
/// with attributes in place and without metadata. It has been through [`without_lowered_opcodes`].
pub fn list(
    module: &Module,
    global: GlobalId,
    function: &Function,
    values: &IdVec<Value, u32>,
    blocks: &IdVec<Block, u32>,
) -> (String, IdVec<Value, Option<String>>) {
    let printer = Printer::brief(Context::of_module(module));
    let lines = FunctionPrinter::numbered(&printer, function, values.clone(), blocks.clone());
    let mut texts = IdVec::filled(None, function.value_count());
    for &inst in function.blocks().flat_map(|block| function.insts(block)) {
        let text = || fmt::from_fn(|f| lines.instruction(f, inst)).to_string();
        texts[inst] = lines.body.is_written(inst).then(text);
    }
    (format!("define{}", printer.function_header(global, function.signature, true)), texts)
}

/// Visits every item, including those that visiting mentions.
fn visit<T: Clone>(
    all: &RefCell<Numbering<T>>,
    mut visit: impl FnMut(usize, T) -> fmt::Result,
) -> fmt::Result {
    let item = |number| all.borrow().items().get(number).cloned().map(|item| (number, item));
    (0..).map_while(item).try_for_each(|(number, item)| visit(number, item))
}

struct Printer<'a> {
    module: &'a Module,
    /// Nothing is printed at the end, so nothing may refer to it.
    is_brief: bool,
    /// The globals, in the order in which they are printed.
    globals: Vec<GlobalId>,
    unnamed: FxHashMap<GlobalId, usize>,
    context: Context<'a>,
    graph: RefCell<Graph<'a>>,
    named_types: RefCell<Numbering<Type>>,
    attribute_groups: RefCell<Numbering<String>>,
    nodes: RefCell<Numbering<MetadataId>>,
    /// The declarations that intrinsics and library functions need, by name.
    declarations: RefCell<BTreeMap<String, String>>,
}

impl<'a> Printer<'a> {
    fn new(context: Context<'a>) -> Self {
        let module = context.module;
        let rank = |id: GlobalId| match module.globals[id].kind {
            GlobalKind::Variable(_) => Some(0),
            GlobalKind::Alias { .. } => Some(1),
            GlobalKind::IFunc { .. } => Some(2),
            GlobalKind::Function(_) => Some(3),
            GlobalKind::Removed => None,
        };
        let mut globals: Vec<_> = module.globals.ids().filter(|&id| rank(id).is_some()).collect();
        globals.sort_by_key(|&id| rank(id));
        let unnamed = globals.iter().copied().filter(|&id| module.globals[id].name.is_empty());
        Self {
            is_brief: false,
            unnamed: unnamed.zip(0..).collect(),
            globals,
            ..Self::brief(context)
        }
    }

    fn brief(context: Context<'a>) -> Self {
        let module = context.module;
        Self {
            module,
            is_brief: true,
            unnamed: FxHashMap::default(),
            globals: Vec::new(),
            context,
            graph: Graph::new(module).into(),
            named_types: RefCell::default(),
            attribute_groups: RefCell::default(),
            nodes: RefCell::default(),
            declarations: RefCell::default(),
        }
    }

    fn header(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let module = self.module;
        if !module.source_filename.is_empty() {
            writeln!(f, "source_filename = {}", quoted(&module.source_filename))?;
        }
        writeln!(f, "target datalayout = \"{}\"", module.target.arch.data_layout())?;
        writeln!(f, "target triple = {}", quoted(module.target.triple.as_bytes()))?;
        for line in module.assembly.split_inclusive(|&byte| byte == b'\n') {
            writeln!(f, "module asm {}", quoted(line.strip_suffix(b"\n").unwrap_or(line)))?;
        }
        writeln!(f)?;
        visit(&self.named_types, |_, ty| {
            writeln!(f, "{} = type {}", self.ty(ty), self.type_body(ty))
        })
    }

    fn contents(&self, f: &mut fmt::Formatter, program: &Program) -> fmt::Result {
        self.comdats(f)?;
        self.special_globals(f)?;
        for &id in &self.globals {
            match program.bodies[id].as_deref() {
                Some(body) => writeln!(f).and_then(|()| self.definition(f, id, body, &|_| ""))?,
                None => self.global(f, id)?,
            }
        }
        let declared: FxHashSet<_> =
            self.globals.iter().map(|&id| &*self.module.globals[id].name).collect();
        for (name, declaration) in self.declarations.borrow().iter() {
            if !declared.contains(name.as_bytes()) {
                writeln!(f, "\n{declaration}")?;
            }
        }
        writeln!(f)?;
        visit(&self.attribute_groups, |number, attributes| {
            writeln!(f, "attributes #{number} = {{{attributes} }}")
        })?;
        self.metadata(f)
    }

    fn definition(
        &self,
        f: &mut fmt::Formatter,
        global: GlobalId,
        function: &Function,
        margin: function::Margin,
    ) -> fmt::Result {
        FunctionPrinter::new(self, &without_lowered_opcodes(function)).definition(f, global, margin)
    }

    fn ty(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| {
            let own_name = match self.module.types.aggregate(ty) {
                None => return ty.fmt(f),
                Some(Aggregate::Struct(structure)) => structure.name.as_deref(),
                Some(Aggregate::Opaque { name }) => Some(&**name),
                Some(Aggregate::Array { .. }) => None,
            };
            let Some(own_name) = own_name else { return self.write_type_body(f, ty) };
            self.named_types.borrow_mut().number(ty);
            write!(f, "%{}", name(own_name))
        })
    }

    fn type_body(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| self.write_type_body(f, ty))
    }

    fn write_type_body(&self, f: &mut fmt::Formatter, ty: Type) -> fmt::Result {
        match self.module.types.aggregate(ty) {
            Some(&Aggregate::Array { element, len }) => write!(f, "[{len} x {}]", self.ty(element)),
            Some(Aggregate::Struct(_)) => {
                let member = |index| self.module.types.member(ty, index).map(|(ty, _)| self.ty(ty));
                self.bracketed(f, ty, (0..).map_while(member))
            }
            _ => f.write_str("opaque"),
        }
    }

    /// Members, in the brackets of their struct, array or vector.
    fn bracketed(
        &self,
        f: &mut fmt::Formatter,
        ty: Type,
        members: impl Iterator<Item: Display>,
    ) -> fmt::Result {
        let (open, close) = match self.module.types.aggregate(ty) {
            Some(Aggregate::Struct(structure)) if structure.packed => ("<{ ", " }>"),
            Some(Aggregate::Struct(_)) => ("{ ", " }"),
            Some(_) => ("[", "]"),
            None => ("<", ">"),
        };
        write!(f, "{open}{}{close}", commas(members))
    }

    fn global_name(&self, id: GlobalId) -> impl Display {
        fmt::from_fn(move |f| match self.unnamed.get(&id) {
            Some(number) => write!(f, "@{number}"),
            None if self.module.globals[id].name.is_empty() => write!(f, "@{}", id.index()),
            None => write!(f, "@{}", name(&self.module.globals[id].name)),
        })
    }
}

/// The items, separated by commas. It can be shown once.
fn commas(items: impl IntoIterator<Item: Display>) -> impl Display {
    let items = RefCell::new(items.into_iter());
    fmt::from_fn(move |f| {
        (&mut *items.borrow_mut())
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}

/// `text` if `condition` holds.
fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

/// `before` and the item, if there is one.
fn optional(before: &str, item: Option<impl Display>) -> impl Display {
    fmt::from_fn(move |f| item.as_ref().map_or(Ok(()), |item| write!(f, "{before}{item}")))
}

/// The bytes, with all but those that `is_plain` accepts written as `\XX`.
fn escaped(bytes: impl Iterator<Item = u8> + Clone, is_plain: fn(u8) -> bool) -> impl Display {
    fmt::from_fn(move |f| {
        bytes.clone().try_for_each(|byte| match is_plain(byte) {
            true => f.write_char(byte.into()),
            false => write!(f, "\\{byte:02X}"),
        })
    })
}

fn is_string_byte(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\'
}

fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| write!(f, "\"{}\"", escaped(bytes.iter().copied(), is_string_byte)))
}

/// A name to follow a sigil, in quotes if it needs them.
fn name(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| match bytes {
        [first, ..] if !first.is_ascii_digit() && bytes.iter().all(|&b| is_name_byte(b)) => {
            bytes.escape_ascii().fmt(f)
        }
        _ => quoted(bytes).fmt(f),
    })
}
