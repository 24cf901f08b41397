//! A function's block: the numbering of its values, and all that is not an instruction.
//!
//! Constants are numbered before instructions, but only encoding the instructions finds them all. So
//! records are first drafted with their values left open, and written when the numbers are known.

use wyrm_ir::debug::RecordKind;
use wyrm_ir::{Block, IdVec, Location, Type, Value};

use super::Writer;
use super::constants::Pool;
use super::metadata::{METADATA, kind_number};
use super::stream::Encoding::{Fixed, Literal, Vbr};
use super::stream::{Abbreviation, BlockKind, Stream, Tail, signed};
use crate::bitcode::codes::function::*;
use crate::bitcode::codes::{block, metadata};
use crate::express::{Attachments, Body, Constant, DebugRecord, Form};
use crate::numbering::Numbering;

pub const FUNCTION: BlockKind = BlockKind(
    block::FUNCTION,
    &[
        Abbreviation(LOCATION, &[Vbr(7), Vbr(6), Vbr(8), Vbr(6), Literal(0)], Tail::None),
        Abbreviation(LOAD, &[Vbr(6), Vbr(4), Fixed(3), Literal(0)], Tail::None),
        Abbreviation(STORE, &[Vbr(6), Vbr(6), Fixed(3), Literal(0)], Tail::None),
        Abbreviation(CALL, &[Vbr(6), Literal(CALL_HAS_TYPE), Vbr(6), Vbr(8)], Tail::Array(Vbr(6))),
        Abbreviation(GEP, &[Fixed(3), Vbr(4), Vbr(6), Vbr(6)], Tail::None),
        Abbreviation(LOCATION_AGAIN, &[], Tail::None),
        Abbreviation(BRANCH, &[Vbr(6)], Tail::None),
        Abbreviation(BINARY, &[Vbr(6), Vbr(6), Fixed(4), Vbr(3)], Tail::None),
        Abbreviation(CAST, &[Vbr(6), Vbr(4), Fixed(4), Vbr(2)], Tail::None),
        Abbreviation(COMPARE, &[Vbr(6), Vbr(6), Fixed(6)], Tail::None),
        Abbreviation(ALLOCA, &[Vbr(6), Vbr(4), Vbr(8), Fixed(7)], Tail::None),
        Abbreviation(RECORD_SIMPLE_VALUE, &[Vbr(8), Vbr(8), Vbr(8), Vbr(6)], Tail::None),
    ],
);

pub const ATTACHMENTS: BlockKind = BlockKind(
    block::ATTACHMENTS,
    &[Abbreviation(ATTACHMENT, &[Vbr(6), Fixed(5), Vbr(8)], Tail::None)],
);

/// A value whose number may not be known yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reference {
    /// A global, a parameter or a constant.
    Numbered(u32),
    /// The result of an instruction, by how many results come before it.
    Result(u32),
}

/// An operand of a drafted record.
#[derive(Clone, Copy)]
pub enum Operand {
    Number(u64),
    /// Counted back from the value that is being defined.
    Relative(Reference),
    /// Likewise, and followed by its type if it is not yet defined.
    Typed(Reference, Type),
    /// Likewise with a sign, as in a phi.
    Signed(Reference),
    Absolute(Reference),
}

/// A node that refers to a function's values.
#[derive(Clone, PartialEq, Eq, Hash)]
enum LocalNode {
    Value(Reference, Type),
    List(Vec<u64>),
}

pub struct Encoder<'w, 'a> {
    pub writer: &'w mut Writer<'a>,
    pub body: &'w Body<'w>,
    pub pool: Pool,
    pub blocks: IdVec<Block, u32>,
    pub operands: Vec<Operand>,
    /// The code of each record, where its operands end, and how many results come before it.
    records: Vec<(u32, usize, u32)>,
    values: IdVec<Value, Option<Reference>>,
    results: u32,
    local_nodes: Numbering<LocalNode>,
    last_location: Option<Location>,
}

impl Writer<'_> {
    /// `first` is the number of the first value after the module's.
    pub fn write_function(&mut self, stream: &mut Stream, body: &Body, first: u64) {
        let function = body.function;
        let mut encoder = Encoder {
            writer: self,
            body,
            pool: Pool::starting_at(first + function.params().len() as u64),
            blocks: IdVec::filled(0, function.block_count()),
            operands: Vec::with_capacity(4 * function.value_count()),
            records: Vec::with_capacity(function.value_count()),
            values: IdVec::filled(None, function.value_count()),
            results: 0,
            local_nodes: Numbering::default(),
            last_location: None,
        };
        let params = function.params().iter().zip((first as u32..).map(Reference::Numbered));
        let insts = body.blocks().flat_map(|block| function.insts(block));
        let results = insts.filter(|&&it| function.ty(it) != Type::VOID && body.is_written(it));
        for (&value, reference) in params.chain(results.zip((0..).map(Reference::Result))) {
            encoder.values[value] = Some(reference);
        }
        body.blocks().zip(0..).for_each(|(block, number)| encoder.blocks[block] = number);
        body.blocks().for_each(|block| encoder.draft_block(block));
        stream.block(FUNCTION, |stream| encoder.write(stream));
    }
}

impl Encoder<'_, '_> {
    #[inline]
    pub fn reference(&mut self, value: Value) -> Reference {
        let value = self.body.function.resolve(value);
        self.values[value].unwrap_or_else(|| {
            let reference = self.constant(&self.writer.context.constant(self.body.function, value));
            *self.values[value].insert(reference)
        })
    }

    pub fn constant(&mut self, constant: &Constant) -> Reference {
        Reference::Numbered(self.writer.constant(&mut self.pool, constant) as u32)
    }

    pub fn numbers<const N: usize>(&mut self, numbers: [u64; N]) {
        self.operands.extend(numbers.map(Operand::Number));
    }

    pub fn end_record(&mut self, code: u32) {
        self.records.push((code, self.operands.len(), self.results));
    }

    fn draft_block(&mut self, block: Block) {
        let (body, mut records) = (self.body, Vec::new());
        for &inst in body.function.insts(block) {
            records.extend(body.records(&mut self.writer.graph, inst));
            if body.is_written(inst) {
                let code = self.instruction(inst);
                self.end_record(code);
                self.results += u32::from(body.function.ty(inst) != Type::VOID);
                body.location(inst).inspect(|&at| self.location(at));
                // A record follows the instruction that it stands before.
                records.drain(..).for_each(|record| self.debug_record(&record));
            }
        }
    }

    fn location(&mut self, at: Location) {
        if self.last_location.replace(at) == Some(at) {
            return self.end_record(LOCATION_AGAIN);
        }
        let Writer { graph, nodes, .. } = &mut *self.writer;
        let site = self.body.call_site(graph, at.inlined_at).map_or(0, |it| nodes.number(it) + 1);
        let scope = nodes.number(at.scope) + 1;
        self.numbers([at.line.into(), at.column.into(), scope, site, 0]);
        self.end_record(LOCATION);
    }

    fn debug_record(&mut self, record: &DebugRecord) {
        let nodes = [record.location, record.variable, record.expression];
        let [location, variable, expression] = nodes.map(|node| self.writer.nodes.number(node));
        self.numbers([location, variable]);
        if record.kind == RecordKind::Label {
            return self.end_record(RECORD_LABEL);
        }
        let function = self.body.function;
        let mut values: Vec<_> =
            record.values.iter().map(|&it| (self.reference(it), function.ty(it))).collect();
        if values.is_empty() {
            values
                .push((self.constant(&Constant { ty: Type::PTR, form: Form::Poison }), Type::PTR));
        }
        self.numbers([expression]);
        let is_defined = !matches!(values[0].0, Reference::Result(index) if index >= self.results);
        if record.kind == RecordKind::Value && !record.is_list && is_defined {
            self.operands.push(Operand::Relative(values[0].0));
            return self.end_record(RECORD_SIMPLE_VALUE);
        }
        let mut local = |node| self.writer.nodes.count() + self.local_nodes.number(node) as u64;
        let nodes: Vec<_> =
            values.iter().map(|&(it, ty)| local(LocalNode::Value(it, ty))).collect();
        let subject = if record.is_list { local(LocalNode::List(nodes)) } else { nodes[0] };
        self.numbers([subject]);
        self.end_record(if record.kind == RecordKind::Declare {
            RECORD_DECLARE
        } else {
            RECORD_VALUE
        });
    }

    fn write(&mut self, stream: &mut Stream) {
        let first_result = self.pool.end() as u32;
        let number = |reference| match reference {
            Reference::Numbered(number) => number,
            Reference::Result(index) => first_result + index,
        };
        let tables = &mut self.writer.tables;
        stream.record(DECLARE_BLOCKS, &[self.body.blocks().count() as u64]);
        self.pool.write(stream);
        if let nodes @ [_, ..] = self.local_nodes.items() {
            stream.block(METADATA, |stream| {
                for node in nodes {
                    match *node {
                        LocalNode::Value(value, ty) => {
                            stream.record(metadata::VALUE, &[tables.ty(ty), number(value).into()])
                        }
                        LocalNode::List(ref members) => {
                            stream.record(metadata::ARGUMENT_LIST, members)
                        }
                    }
                }
            });
        }
        let (mut record, mut start) = (Vec::new(), 0);
        for &(code, end, results) in &self.records {
            let next = first_result + results;
            let distance = |value| next.wrapping_sub(number(value));
            record.clear();
            for &operand in &self.operands[std::mem::replace(&mut start, end)..end] {
                match operand {
                    Operand::Number(plain) => record.push(plain),
                    Operand::Typed(it, ty) if number(it) >= next => {
                        record.extend([distance(it).into(), tables.ty(ty)])
                    }
                    Operand::Relative(it) | Operand::Typed(it, _) => {
                        record.push(distance(it).into())
                    }
                    Operand::Signed(it) => record.push(signed((distance(it) as i32).into())),
                    Operand::Absolute(it) => record.push(number(it).into()),
                }
            }
            stream.record(code, &record);
        }
        self.write_attachments(stream);
    }

    fn write_attachments(&mut self, stream: &mut Stream) {
        let (body, Writer { graph, nodes, .. }) = (self.body, &mut *self.writer);
        let own = (None, body.function_attachments(graph));
        let insts = body.blocks().flat_map(|block| body.function.insts(block));
        let insts = (0..).map(Some).zip(insts.filter(|&&inst| body.is_written(inst)));
        let all =
            [own].into_iter().chain(insts.map(|(index, &it)| (index, body.attachments(graph, it))));
        let mut all = all.filter(|(_, list): &(_, Attachments)| !list.is_empty()).peekable();
        if all.peek().is_some() {
            stream.block(ATTACHMENTS, |stream| {
                let mut record = Vec::new();
                for (index, list) in all {
                    record.clear();
                    record.extend(index);
                    record.extend(
                        list.iter().flat_map(|&(kind, it)| [kind_number(kind), nodes.number(it)]),
                    );
                    stream.record(ATTACHMENT, &record);
                }
            });
        }
    }
}
