//! The module's block of metadata.
//!
//! It holds every node that something refers to: the strings, then the constants, and then the rest,
//! each after its operands except in a cycle. Only nodes for a function's values are in its block.

use smallvec::SmallVec;
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, MetadataId, MetadataNode};
use wyrm_ir::{IdSet, IdVec, Type};

use super::Writer;
use super::constants::Pool;
use super::stream::Encoding::Vbr;
use super::stream::{Abbreviation, BlockKind, Stream, Tail, signed};
use crate::bitcode::codes::block;
use crate::bitcode::codes::metadata::*;
use crate::express::{Constant, Graph, subprogram_flags};
use crate::vocabulary::Attachment;
use crate::vocabulary::debug::{Form, TEXT_ONLY, schema_of};

pub const METADATA: BlockKind = BlockKind(
    block::METADATA,
    &[
        Abbreviation(VALUE, &[Vbr(6), Vbr(8)], Tail::None),
        Abbreviation(STRINGS, &[Vbr(6), Vbr(6)], Tail::Blob),
    ],
);

/// An operand of a node's record.
#[derive(Clone, Copy)]
enum Slot {
    Number(u64),
    /// Written as one more than its number, so that 0 can mean none.
    Node(MetadataId),
    /// Written as its number.
    Scope(MetadataId),
}

fn slot(graph: &Graph, node: Option<MetadataId>) -> Slot {
    node.and_then(|id| graph.present(id)).map_or(Slot::Number(0), Slot::Node)
}

#[derive(Default)]
pub struct Nodes {
    seen: IdSet<MetadataId>,
    strings: Vec<MetadataId>,
    constants: Vec<MetadataId>,
    /// Each other node, with its record's code and a range of `slots`.
    records: Vec<(MetadataId, u32, std::ops::Range<usize>)>,
    slots: Vec<Slot>,
    numbers: IdVec<MetadataId, u32>,
    /// The type and the value of each constant.
    values: Vec<[u64; 2]>,
}

impl Nodes {
    /// Takes in a node and all that it leads to.
    #[inline]
    pub fn mention(&mut self, graph: &mut Graph, root: MetadataId) {
        if !self.seen.contains(root) {
            self.walk(graph, root);
        }
    }

    fn walk(&mut self, graph: &mut Graph, root: MetadataId) {
        // The nodes whose operands are being visited, each with the slots that are left.
        let mut path = Vec::new();
        let mut next = Some(root);
        loop {
            match next.filter(|&id| self.seen.insert(id)).map(|id| (id, &graph[id])) {
                Some((id, MetadataNode::String(_))) => self.strings.push(id),
                Some((id, MetadataNode::Scalar { .. } | MetadataNode::Global(_))) => {
                    self.constants.push(id)
                }
                Some((id, _)) => {
                    let start = self.slots.len();
                    let code = self.encode(graph, id);
                    let slots = start..self.slots.len();
                    path.push(((id, code, slots.clone()), slots));
                }
                None => {}
            }
            let Some((_, left)) = path.last_mut() else { return };
            next = left.find_map(|index| match self.slots[index] {
                Slot::Node(id) | Slot::Scope(id) => Some(id),
                Slot::Number(_) => None,
            });
            self.records.extend(path.pop_if(|_| next.is_none()).map(|(record, _)| record));
        }
    }

    /// Adds the slots of a node, and returns the code of its record.
    fn encode(&mut self, graph: &mut Graph, id: MetadataId) -> u32 {
        const EXPRESSION_VERSION: u64 = 3 << 1;
        match graph[id] {
            MetadataNode::Expression(ref words) => {
                let all = [&EXPRESSION_VERSION].into_iter().chain(words);
                self.slots.extend(all.map(|&word| Slot::Number(word)));
                EXPRESSION
            }
            MetadataNode::Debug { kind, distinct, .. } => {
                self.slots.extend(debug_record(graph, id, kind, distinct));
                schema_of(kind).code
            }
            ref node => {
                self.slots.extend(graph.operands(id).map(|operand| slot(graph, operand)));
                if let MetadataNode::Tuple { distinct: true, .. } = node {
                    DISTINCT_TUPLE
                } else {
                    TUPLE
                }
            }
        }
    }

    /// How many nodes the module has. Those of a function are numbered from here.
    pub fn count(&self) -> u64 {
        (self.strings.len() + self.constants.len() + self.records.len()) as u64
    }

    #[inline]
    pub fn number(&self, id: MetadataId) -> u64 {
        self.numbers[id].into()
    }
}

fn debug_record(
    graph: &mut Graph,
    id: MetadataId,
    kind: DebugKind,
    distinct: bool,
) -> SmallVec<[Slot; 26]> {
    let (schema, blank) = (schema_of(kind), schema_of(kind).blank_record());
    let mut head = blank[0] | u64::from(distinct);
    let mut slots: SmallVec<[_; 26]> = blank.into_iter().map(Slot::Number).collect();
    let has_variable_size =
        [Field::Size, Field::Offset].iter().any(|&it| graph[id].node(it).is_some());
    for field in schema.fields.iter().filter(|field| field.slot != TEXT_ONLY) {
        let value = graph[id].field(field.field).cloned();
        if let (Form::Size(bit), true) = (field.form, has_variable_size) {
            head |= 1 << bit;
        }
        slots[field.slot] = match (field.form, value) {
            (Form::Scope, Some(FieldValue::Node(scope))) => Slot::Scope(scope),
            // LLVM has no empty names, only missing ones.
            (Form::String, Some(FieldValue::Node(text)))
                if graph[text].as_string() == Some(b"") =>
            {
                continue;
            }
            (_, Some(FieldValue::Node(node))) => slot(graph, Some(node)),
            (Form::Wide, _) => {
                let words = enumerator_words(&graph[id]);
                slots[1] = Slot::Number(64 * words.len() as u64);
                slots.truncate(field.slot);
                slots.extend(words.into_iter().map(Slot::Number));
                continue;
            }
            (Form::Bit(bit), _) => {
                head |= graph[id].number(field.field) << bit;
                continue;
            }
            (form, Some(FieldValue::Number(number))) => match form {
                Form::Bound => Slot::Node(graph.scalar(Type::I64, number)),
                Form::Size(_) if has_variable_size => Slot::Node(graph.scalar(Type::I64, number)),
                Form::Optional => Slot::Number(number + 1),
                _ => Slot::Number(number),
            },
            _ if field.field == Field::SpFlags => Slot::Number(subprogram_flags(&graph[id])),
            _ => Slot::Number(field.default),
        };
    }
    slots[0] = Slot::Number(head);
    slots
}

fn enumerator_words(node: &MetadataNode) -> SmallVec<[u64; 2]> {
    let value = match node.field(Field::Value) {
        Some(FieldValue::Wide(value)) => **value,
        _ => (node.number(Field::Value) as i64).into(),
    };
    let is_short = match node.number(Field::IsUnsigned) {
        0 => i64::try_from(value).is_ok(),
        _ => u64::try_from(value).is_ok(),
    };
    let words = [value, value >> 64].into_iter().take(if is_short { 1 } else { 2 });
    words.map(|word| signed(word as i64)).collect()
}

/// The number of a kind of attachment: the one that LLVM fixes, or else one above all those.
pub fn kind_number(kind: Attachment) -> u64 {
    const FIRST_FREE: u64 = 64;
    match kind {
        Attachment::Kernel(note) => FIRST_FREE + note as u64,
        _ => (0..).find(|&it| Attachment::numbered(it) == Some(kind)).expect("it has a number"),
    }
}

impl Writer<'_> {
    /// Numbers the nodes, once all have been mentioned, and adds their constants to the module's.
    pub fn number_nodes(&mut self, pool: &mut Pool) {
        let Nodes { strings, constants, records, numbers, .. } = &mut self.nodes;
        let all = strings.iter().chain(&*constants).chain(records.iter().map(|record| &record.0));
        all.zip(0..).for_each(|(&id, number)| *numbers.entry(id) = number);
        for id in constants.clone() {
            let value = match self.graph[id] {
                MetadataNode::Scalar { ty, words } => Constant::scalar(ty, &words),
                MetadataNode::Global(global) => self.context.global(global),
                _ => unreachable!("only these are constants"),
            };
            let record = [self.tables.ty(value.ty), self.constant(pool, &value)];
            self.nodes.values.push(record);
        }
    }

    pub fn write_metadata(&self, stream: &mut Stream) {
        stream.block(BlockKind(block::METADATA_KINDS, &[]), |stream| {
            for &kind in self.attachment_kinds.iter() {
                stream.string(KIND, &[&[kind_number(kind) as u8], kind.name().as_bytes()].concat());
            }
        });
        let (nodes, module) = (&self.nodes, self.context.module);
        stream.block(METADATA, |stream| {
            self.write_strings(stream);
            nodes.values.iter().for_each(|record| stream.record(VALUE, record));
            let mut operands = Vec::new();
            for (_, code, slots) in &nodes.records {
                operands.clear();
                operands.extend(nodes.slots[slots.clone()].iter().map(|slot| match *slot {
                    Slot::Number(number) => number,
                    Slot::Node(id) => nodes.number(id) + 1,
                    Slot::Scope(id) => nodes.number(id),
                }));
                stream.record(*code, &operands);
            }
            for (name, roots) in &module.metadata.named {
                stream.string(NAME, name);
                stream
                    .record(NAMED_TUPLE, &Vec::from_iter(roots.iter().map(|&it| nodes.number(it))));
            }
            for (id, global) in module.globals.iter() {
                for &node in global.as_variable().iter().flat_map(|variable| &variable.debug) {
                    let record =
                        [self.globals[id], kind_number(Attachment::Debug), nodes.number(node)];
                    stream.record(GLOBAL_ATTACHMENTS, &record);
                }
            }
        });
    }

    /// One blob holds the lengths and then the characters.
    fn write_strings(&self, stream: &mut Stream) {
        let strings = self.nodes.strings.iter().filter_map(|&id| self.graph[id].as_string());
        let mut lengths = Stream::after(&[]);
        strings.clone().for_each(|text| lengths.vbr(6, text.len() as u64));
        let mut blob = lengths.finish();
        let offset = blob.len() as u64;
        strings.for_each(|text| blob.extend_from_slice(text));
        if offset > 0 {
            stream.blob(STRINGS, &[self.nodes.strings.len() as u64, offset], &blob);
        }
    }
}
