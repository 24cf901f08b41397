//! A function's blocks and operands, and what is attached to its instructions.

use std::fmt::{self, Display};

use wyrm_ir::debug::RecordKind;
use wyrm_ir::{Block, Function, GlobalId, IdVec, InlineAsm, Type, Value};

use super::{Printer, commas, optional, quoted, when};
use crate::express::{Body, DebugRecord};

/// Gives the text that goes before an instruction.
pub type Margin<'a> = &'a dyn Fn(Value) -> &'static str;

pub struct FunctionPrinter<'a, 'm> {
    pub printer: &'a Printer<'m>,
    pub function: &'a Function,
    values: IdVec<Value, u32>,
    pub blocks: IdVec<Block, u32>,
    pub body: Body<'a>,
}

impl<'a, 'm> FunctionPrinter<'a, 'm> {
    pub fn new(printer: &'a Printer<'m>, function: &'a Function) -> Self {
        let mut values = IdVec::filled(u32::MAX, function.value_count());
        let mut blocks = IdVec::filled(u32::MAX, function.block_count());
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
        }
        Self::numbered(printer, function, values, blocks)
    }

    /// `u32::MAX` stands for no number.
    pub fn numbered(
        printer: &'a Printer<'m>,
        function: &'a Function,
        values: IdVec<Value, u32>,
        blocks: IdVec<Block, u32>,
    ) -> Self {
        Self { printer, function, values, blocks, body: Body::new(printer.module, function) }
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
        let attachments = self.body.function_attachments(&mut printer.graph.borrow_mut());
        for (kind, node) in attachments {
            write!(f, " !{} {}", kind.name(), printer.node(Some(node)))?;
        }
        writeln!(f, " {{")?;
        for block in self.body.blocks() {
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
        let records = self.body.records(&mut self.printer.graph.borrow_mut(), inst);
        records.iter().try_for_each(|record| self.record(f, record))?;
        if !self.body.is_written(inst) {
            return Ok(());
        }
        f.write_str(margin)?;
        self.instruction(f, inst)?;
        self.attachments(f, inst)?;
        writeln!(f)
    }

    pub fn block_name(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| match self.function.label(block).filter(|_| !self.printer.is_brief) {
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
        match self.function.as_inline_asm(value) {
            Some(asm) => inline_asm(f, asm),
            None if self.values[value] != u32::MAX => write!(f, "%{}", self.values[value]),
            None => self.printer.constant(f, &self.printer.context.constant(self.function, value)),
        }
    }

    fn attachments(&self, f: &mut fmt::Formatter, inst: Value) -> fmt::Result {
        let mut graph = self.printer.graph.borrow_mut();
        let location = self.body.location(inst).map(|at| self.body.location_node(&mut graph, &at));
        let others = self.body.attachments(&mut graph, inst);
        drop(graph);
        optional(", !dbg ", location.map(|node| self.printer.node(Some(node)))).fmt(f)?;
        others.into_iter().try_for_each(|(kind, node)| {
            write!(f, ", !{} {}", kind.name(), self.printer.node(Some(node)))
        })
    }

    fn record(&self, f: &mut fmt::Formatter, record: &DebugRecord) -> fmt::Result {
        let [variable, words, location] = [record.variable, record.expression, record.location]
            .map(|id| self.printer.node(Some(id)));
        let kind = match record.kind {
            RecordKind::Label => return writeln!(f, "    #dbg_label({variable}, {location})"),
            RecordKind::Declare => "declare",
            _ => "value",
        };
        let values = match record.values[..] {
            [] => "ptr poison".to_owned(),
            _ => commas(record.values.iter().map(|&value| self.typed(value))).to_string(),
        };
        let (open, close) = (when(record.is_list, "!DIArgList("), when(record.is_list, ")"));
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
