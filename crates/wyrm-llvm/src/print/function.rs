//! A function's blocks and operands, and what is attached to its instructions.

use std::cell::RefCell;
use std::fmt::{self, Display};

use rustc_hash::FxHashMap;
use wyrm_ir::debug::expression::names_arguments;
use wyrm_ir::debug::{Record, RecordKind};
use wyrm_ir::{
    AliasScope, Block, Function, GlobalId, IdVec, InlineAsm, Loc, Location, Notes, NotesId, Opcode,
    RelocationTarget, Type, Value,
};

use super::constants::scalar;
use super::metadata::expression;
use super::{Printer, commas, name, optional, quoted, when};

/// Gives the text that goes before an instruction.
pub type Margin<'a> = &'a dyn Fn(Value) -> &'static str;

pub struct FunctionPrinter<'a> {
    pub printer: &'a Printer<'a>,
    pub function: &'a Function,
    values: IdVec<Value, u32>,
    blocks: IdVec<Block, u32>,
    /// The source of every edge into each block. LLVM's phis list them all.
    pub edges: wyrm_ir::Grouped<Block, Block>,
    /// The numbers of the nodes made for inlined calls, and for alias scopes and their domains.
    call_sites: RefCell<FxHashMap<Loc, usize>>,
    scopes: RefCell<FxHashMap<u32, usize>>,
}

impl<'a> FunctionPrinter<'a> {
    pub fn new(printer: &'a Printer<'a>, function: &'a Function) -> Self {
        let mut values = IdVec::filled(u32::MAX, function.value_count());
        let mut blocks = IdVec::filled(u32::MAX, function.block_count());
        let mut edges = Vec::new();
        let mut numbers = 0..;
        let mut next = || numbers.next().unwrap_or_default();
        function.params().iter().for_each(|&param| values[param] = next());
        for block in function.blocks().filter(|&block| !function.insts(block).is_empty()) {
            if function.label(block).is_none() {
                blocks[block] = next();
            }
            for &inst in function.insts(block) {
                if function.ty(inst) != Type::VOID && !function.opcode(inst).is_dead() {
                    values[inst] = next();
                }
            }
            edges.extend(function.successors(block).iter().map(|&target| (target, block)));
        }
        let edges = wyrm_ir::Grouped::new(function.block_count(), &edges);
        let (call_sites, scopes) = Default::default();
        Self { printer, function, values, blocks, edges, call_sites, scopes }
    }

    pub fn definition(
        &self,
        f: &mut fmt::Formatter,
        global: GlobalId,
        margin: Margin,
    ) -> fmt::Result {
        let (printer, function) = (self.printer, self.function);
        write!(f, "define{}", printer.function_header(global, function.signature, true))?;
        optional(" personality ptr ", function.personality.map(|id| printer.global_name(id)))
            .fmt(f)?;
        optional(" !dbg ", function.debug.subprogram.map(|id| printer.node(Some(id)))).fmt(f)?;
        for &(kind, node) in &function.kernel_notes {
            let name = crate::vocabulary::name_of(&wyrm_ir::KernelNote::ALL, kind);
            write!(f, " !{} {}", name.unwrap_or_default(), printer.node(Some(node)))?;
        }
        let count =
            function.entry_count.map(|n| format!("!\"function_entry_count\", i64 {}", n as i64));
        writeln!(f, "{} {{", optional(" !prof ", count.map(|count| printer.tuple(count))))?;
        for block in function.blocks().filter(|&block| !function.insts(block).is_empty()) {
            if block != Block::ENTRY {
                writeln!(f, "\n{}:", self.block_name(block))?;
            }
            for &inst in function.insts(block) {
                self.statement(f, inst, margin(inst))?;
            }
        }
        writeln!(f, "}}")
    }

    fn statement(&self, f: &mut fmt::Formatter, inst: Value, margin: &str) -> fmt::Result {
        let function = self.function;
        if function.debug.subprogram.is_some() {
            let records = function.debug.records_before(inst).iter();
            records.filter(|record| record.loc != Loc::NONE).try_for_each(|r| self.record(f, r))?;
        }
        // LLVM wants a lifetime marker to name its object directly.
        let is_stray_marker = function[inst].intrinsic().is_some_and(|i| i.is_lifetime_marker())
            && function.opcode(function.resolve(function[inst].arg(0))) != Opcode::Alloca;
        if function.opcode(inst).is_dead() || is_stray_marker {
            return Ok(());
        }
        f.write_str(margin)?;
        self.instruction(f, inst)?;
        self.attachments(f, inst)?;
        writeln!(f)
    }

    pub fn block_name(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| match self.function.label(block) {
            Some(label) => write!(f, "label{}", label.0),
            None => self.blocks[block].fmt(f),
        })
    }

    pub fn label(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| write!(f, "label %{}", self.block_name(block)))
    }

    pub fn ty(&self, value: Value) -> impl Display {
        self.printer.ty(self.function.ty(value))
    }

    pub fn typed(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.ty(value), self.value(value)))
    }

    pub fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| self.write_value(f, self.function.resolve(value)))
    }

    pub fn number(&self, inst: Value) -> u32 {
        self.values[inst]
    }

    fn write_value(&self, f: &mut fmt::Formatter, value: Value) -> fmt::Result {
        let (printer, function, inst) = (self.printer, self.function, &self.function[value]);
        match inst.opcode {
            _ if self.values[value] != u32::MAX => write!(f, "%{}", self.values[value]),
            _ if let Some(words) = function.as_words(value) => scalar(inst.ty, &words).fmt(f),
            _ if let Some((global, offset)) = inst.global() => {
                printer.address(inst.ty, RelocationTarget::Global(global), offset).fmt(f)
            }
            _ if let Some((global, label)) = inst.block_address() => {
                printer.address(inst.ty, RelocationTarget::Block(global, label), 0).fmt(f)
            }
            _ if let Some(asm) = function.as_inline_asm(value) => inline_asm(f, asm),
            Opcode::Library => {
                let symbol = function.library_name(value);
                let declaration = || format!("declare void @{}(...)", name(symbol.as_bytes()));
                printer
                    .declarations
                    .borrow_mut()
                    .entry(symbol.to_owned())
                    .or_insert_with(declaration);
                write!(f, "@{}", name(symbol.as_bytes()))
            }
            Opcode::Zero if inst.ty == Type::TOKEN => f.write_str("none"),
            Opcode::Zero | Opcode::Undef => f.write_str(inst.opcode.name()),
            Opcode::Composite => match function.operands(value) {
                [first, rest @ ..]
                    if inst.ty.is_vector() && rest.iter().all(|lane| lane == first) =>
                {
                    write!(f, "splat ({})", self.typed(*first))
                }
                members => printer.bracketed(f, inst.ty, members.iter().map(|&m| self.typed(m))),
            },
            // Also stands for a value whose block was deleted.
            _ => f.write_str("poison"),
        }
    }

    fn attachments(&self, f: &mut fmt::Formatter, value: Value) -> fmt::Result {
        let (function, inst) = (self.function, &self.function[value]);
        if let Some(scope) = function.debug.subprogram {
            // LLVM wants a location on every call that it might inline.
            let unknown = Location::new(0, 0, scope);
            let location = function.debug.location(inst.loc);
            let location = location.or(inst.opcode.is_call().then_some(&unknown));
            optional(", !dbg ", location.map(|location| self.location(location))).fmt(f)?;
        }
        if inst.opcode.is_terminator() && function.successors(function.block_of(value)).len() > 1 {
            self.weights(f, &function.edges(function.block_of(value)).weights)?;
        }
        if inst.notes == NotesId::NONE {
            return Ok(());
        }
        let notes = &self.printer.module.notes[inst.notes];
        self.memory_notes(f, inst.opcode, notes)?;
        self.value_notes(f, value, notes)
    }

    fn weights(&self, f: &mut fmt::Formatter, weights: &[u32]) -> fmt::Result {
        if weights.is_empty() {
            return Ok(());
        }
        let weights = commas(weights.iter().map(|&weight| format!("i32 {}", weight as i32)));
        write!(f, ", !prof {}", self.printer.tuple(format_args!("!\"branch_weights\", {weights}")))
    }

    /// A pass may leave a note on an instruction of a kind for which LLVM refuses it.
    fn memory_notes(&self, f: &mut fmt::Formatter, opcode: Opcode, notes: &Notes) -> fmt::Result {
        use Opcode::*;
        let printer = self.printer;
        let is_access = matches!(
            opcode,
            Load | Store | AtomicRmw | CmpXchg | MemCopy | MemMove | MemSet | Call
        );
        optional(", !tbaa ", notes.tbaa.filter(|_| is_access).map(|tag| printer.tbaa_tag(tag)))
            .fmt(f)?;
        for (kind, scopes) in [("alias.scope", &notes.scopes), ("noalias", &notes.noalias)] {
            if !scopes.is_empty() {
                let scopes: Vec<_> =
                    scopes.iter().map(|&s| format!("!{}", self.scope(s))).collect();
                write!(f, ", !{kind} {}", printer.tuple(commas(scopes)))?;
            }
        }
        optional(", !nontemporal ", notes.nontemporal.then(|| printer.tuple("i32 1"))).fmt(f)
    }

    fn value_notes(&self, f: &mut fmt::Formatter, value: Value, notes: &Notes) -> fmt::Result {
        let (printer, opcode) = (self.printer, self.function.opcode(value));
        let (ty, is_load) = (self.function.ty(value).scalar(), opcode == Opcode::Load);
        let loads_pointer = is_load && ty.is_ptr();
        let range = notes
            .range
            .as_ref()
            .filter(|range| (is_load || opcode.is_call()) && ty == Type::int(range.start.width()));
        let range = range.map(|r| format!("{ty} {}, {ty} {}", r.start.signed(), r.end.signed()));
        let size = |bytes: u64| (loads_pointer && bytes > 0).then(|| format!("i64 {bytes}"));
        let accuracy = notes.accuracy.filter(|_| ty.is_float());
        for (kind, operands) in [
            ("range", range),
            ("nonnull", (notes.nonnull && loads_pointer).then(String::new)),
            ("noundef", (notes.noundef && is_load).then(String::new)),
            ("align", notes.align.and_then(|align| size(align.bytes()))),
            ("dereferenceable", size(notes.dereferenceable)),
            ("invariant.load", (notes.invariant_load && is_load).then(String::new)),
            ("unpredictable", notes.unpredictable.then(String::new)),
            ("fpmath", accuracy.map(|bits| format!("float {}", scalar(Type::F32, &[bits.into()])))),
        ] {
            if let Some(operands) = operands {
                write!(f, ", !{kind} {}", printer.tuple(operands))?;
            }
        }
        if let (Opcode::Select, Some(weights)) = (opcode, notes.select_weights) {
            self.weights(f, &weights)?;
        }
        optional(", !llvm.loop ", notes.loop_hints.map(|hints| printer.node(Some(hints)))).fmt(f)
    }

    fn scope(&self, scope: AliasScope) -> usize {
        let mut known = self.scopes.borrow_mut();
        let new_domain = || self.printer.distinct(|own| format!("!{{!{own}}}"));
        let domain = *known.entry(scope.domain).or_insert_with(new_domain);
        let new_scope = || self.printer.distinct(|own| format!("!{{!{own}, !{domain}}}"));
        *known.entry(scope.number).or_insert_with(new_scope)
    }

    fn location(&self, location: &Location) -> String {
        // Each inlined call is a distinct node. They are made from the outermost inward.
        let mut new_sites = Vec::new();
        let mut loc = location.inlined_at;
        while let Some(site) = self.function.debug.location(loc)
            && !self.call_sites.borrow().contains_key(&loc)
        {
            new_sites.push((loc, site));
            loc = site.inlined_at;
        }
        for (loc, site) in new_sites.into_iter().rev() {
            let text = self.location_node(site);
            self.call_sites.borrow_mut().insert(loc, self.printer.distinct(|_| text));
        }
        self.location_node(location)
    }

    fn location_node(
        &self,
        &Location { line, column, scope, inlined_at, .. }: &Location,
    ) -> String {
        let site = optional(", inlinedAt: !", self.call_sites.borrow().get(&inlined_at).copied());
        let scope = self.printer.node(Some(scope));
        format!("!DILocation(line: {line}, column: {column}, scope: {scope}{site})")
    }

    fn record(&self, f: &mut fmt::Formatter, record: &Record) -> fmt::Result {
        let variable = self.printer.node(Some(record.variable));
        let location = self.function.debug.location(record.loc).map(|at| self.location(at));
        let location = optional("", location);
        let kind = match record.kind {
            RecordKind::Label => return writeln!(f, "    #dbg_label({variable}, {location})"),
            RecordKind::Declare => "declare",
            RecordKind::Value => "value",
            RecordKind::Lags(_) | RecordKind::CatchesUp(_) => return Ok(()),
        };
        let mut record = record.clone();
        self.function.refresh(&mut record);
        let values = match record.values[..] {
            [] => "ptr poison".to_owned(),
            _ => commas(record.values.iter().map(|&value| self.typed(value))).to_string(),
        };
        let is_list = record.values.len() > 1 || names_arguments(&record.expression);
        let (open, close) = (when(is_list, "!DIArgList("), when(is_list, ")"));
        let words = expression(&record.expression);
        writeln!(f, "    #dbg_{kind}({open}{values}{close}, {variable}, {words}, {location})")
    }
}

fn inline_asm(f: &mut fmt::Formatter, asm: &InlineAsm) -> fmt::Result {
    let words = [
        when(asm.has_side_effects, " sideeffect"),
        when(asm.aligns_stack, " alignstack"),
        when(asm.intel_syntax, " inteldialect"),
        when(asm.may_unwind, " unwind"),
    ];
    write!(
        f,
        "asm{} {}, {}",
        words.concat(),
        quoted(&asm.template),
        quoted(asm.constraints.as_bytes())
    )
}
