//! Blocks of metadata, of the module or of one function.
//!
//! Each record that LLVM numbers becomes exactly one node, so a reference to a node that comes
//! later can be turned into an id at once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_ir::metadata::{Field, FieldValue, MetadataId, MetadataNode};
use wyrm_ir::{GlobalId, GlobalKind, Id, Int, Module, Type};

use super::codes::metadata::*;
use super::operands::{Operands, wide};
use super::stream::{Bits, Block, BlockInfo, Record};
use super::types::TypeTable;
use crate::build::{Constant, scalar_node};
use crate::error::{Fault, Result, bail};
use crate::vocabulary::Attachment;
use crate::vocabulary::debug::{FieldSchema, Form, SCHEMAS};

/// A node that refers to a function's values.
pub enum Local {
    Value { ty: Type, number: u32 },
    List(Vec<MetadataId>),
}

/// Turns the file's numbers into ids. Each function numbers its own nodes from where the module's
/// end, but their ids follow those of the functions that were read before it.
#[derive(Default)]
pub struct NodeNumbers {
    shared: u64,
    /// The id of the first of the function's own nodes.
    first_own: u64,
    /// How many numbers are in use.
    count: u64,
    pub locals: FxHashMap<MetadataId, Local>,
}

impl NodeNumbers {
    /// For the nodes that are about to be added to `module`, after `shared` that all can see.
    pub fn after(shared: usize, module: &Module) -> Self {
        let (shared, first_own) = (shared as u64, module.metadata.nodes.len() as u64);
        Self { shared, first_own, count: shared, locals: FxHashMap::default() }
    }

    #[inline]
    fn unchecked(&self, number: u64) -> MetadataId {
        let id =
            number.checked_sub(self.shared).map_or(number, |own| own.wrapping_add(self.first_own));
        MetadataId(id as u32)
    }

    #[inline]
    pub fn id(&self, number: u64) -> Result<MetadataId> {
        if number >= self.count {
            bail!("metadata node {number} is unknown");
        }
        Ok(self.unchecked(number))
    }

    /// For a number that is one more, so that 0 can mean none.
    #[inline]
    pub fn optional(&self, number: u64) -> Result<Option<MetadataId>> {
        number.checked_sub(1).map(|number| self.id(number)).transpose()
    }

    /// Pairs of a kind and a node, without the kinds that wyrm has no use for.
    #[inline]
    pub fn attachments(&self, pairs: &[u64]) -> Result<SmallVec<[(Attachment, MetadataId); 4]>> {
        let mut attachments = SmallVec::new();
        for &[kind, node] in pairs.as_chunks().0 {
            if let Some(kind) = Attachment::numbered(kind) {
                attachments.push((kind, self.id(node)?));
            }
        }
        Ok(attachments)
    }
}

pub struct MetadataReader<'a> {
    pub module: &'a mut Module,
    pub types: &'a TypeTable,
    pub constants: &'a [Constant],
    pub numbers: &'a mut NodeNumbers,
    /// One more than the highest number that has been referred to.
    pub referred: u64,
}

impl MetadataReader<'_> {
    pub fn read(mut self, block: Block, info: &BlockInfo) -> Result<()> {
        let mut name = Vec::new();
        block.for_each_record(info, |record| {
            match record.code {
                KIND | INDEX | INDEX_OFFSET => {}
                NAME => name = record.bytes(),
                NAMED_TUPLE => {
                    let roots = record.operands.iter().map(|&number| self.refer(number)).collect();
                    self.module.metadata.named.push((std::mem::take(&mut name).into(), roots));
                }
                STRINGS => self.strings(record)?,
                GLOBAL_ATTACHMENTS => self.attach_to_global(record.into())?,
                _ => {
                    let node = self.node(record)?;
                    self.push(node);
                }
            }
            Ok(())
        })?;
        if self.referred > self.numbers.count {
            bail!("metadata node {} is unknown", self.referred - 1);
        }
        Ok(())
    }

    fn push(&mut self, node: MetadataNode) {
        self.module.metadata.nodes.push(node);
        self.numbers.count += 1;
    }

    fn refer(&mut self, number: u64) -> MetadataId {
        self.referred = self.referred.max(number.saturating_add(1));
        self.numbers.unchecked(number)
    }

    fn refer_optional(&mut self, number: u64) -> Option<MetadataId> {
        number.checked_sub(1).map(|number| self.refer(number))
    }

    /// The blob holds the lengths and then, from an offset, the characters.
    fn strings(&mut self, record: &Record) -> Result<()> {
        let [count, offset] = Operands::from(record).array()?;
        let malformed = || Fault::new("a table of metadata strings is malformed");
        let (lengths, mut text) =
            record.blob.split_at_checked(offset as usize).ok_or_else(malformed)?;
        let mut lengths = Bits::new(lengths);
        for _ in 0..count {
            let length = (lengths.remaining() > 0).then(|| lengths.vbr(6) as usize);
            let string =
                length.and_then(|length| text.split_off(..length)).ok_or_else(malformed)?;
            self.push(MetadataNode::String(string.into()));
        }
        Ok(())
    }

    fn attach_to_global(&mut self, mut operands: Operands) -> Result<()> {
        let id = GlobalId(operands.next()? as u32);
        let attachments = self.numbers.attachments(operands.rest())?;
        if let Some(global) = self.module.globals.as_mut_slice().get_mut(id.index())
            && let GlobalKind::Variable(variable) = &mut global.kind
        {
            let debug = attachments.iter().filter(|(kind, _)| *kind == Attachment::Debug);
            variable.debug.extend(debug.map(|&(_, node)| node));
        }
        Ok(())
    }

    fn local(&mut self, local: Local) -> MetadataNode {
        self.numbers.locals.insert(MetadataId::new(self.module.metadata.nodes.len()), local);
        MetadataNode::Dropped
    }

    fn node(&mut self, record: &Record) -> Result<MetadataNode> {
        let mut operands = Operands::from(record);
        Ok(match record.code {
            VALUE => {
                let [ty, number] = operands.array()?;
                match self.constants.get(number as usize) {
                    Some(constant) => scalar_node(constant),
                    None => self
                        .local(Local::Value { ty: self.types.value(ty)?, number: number as u32 }),
                }
            }
            ARGUMENT_LIST => {
                let list = operands.rest().iter().map(|&number| self.refer(number)).collect();
                self.local(Local::List(list))
            }
            TUPLE | DISTINCT_TUPLE => MetadataNode::Tuple {
                distinct: record.code == DISTINCT_TUPLE,
                operands: operands
                    .rest()
                    .iter()
                    .map(|&number| self.refer_optional(number))
                    .collect(),
            },
            EXPRESSION => {
                operands.next().map(|_| MetadataNode::Expression(operands.rest().into()))?
            }
            code => {
                let Some(schema) = SCHEMAS.iter().find(|schema| schema.code == code) else {
                    return Err(Fault::unsupported(format_args!("metadata record {code}")));
                };
                let distinct = operands.next()? & 1 != 0;
                let fields: SmallVec<[(Field, FieldValue); 16]> = (schema.fields.iter())
                    .filter_map(|field| Some((field.field, self.field(field, &record.operands)?)))
                    .collect();
                MetadataNode::Debug {
                    kind: schema.kind,
                    distinct,
                    fields: fields.into_iter().collect(),
                }
            }
        })
    }

    /// An older record is shorter, and lacks the fields that were added since.
    fn field(&mut self, field: &FieldSchema, record: &[u64]) -> Option<FieldValue> {
        let raw =
            *record.get(field.slot).or(Some(&0).filter(|_| matches!(field.form, Form::Wide)))?;
        let number = match field.form {
            Form::String | Form::Node => return self.refer_optional(raw).map(FieldValue::Node),
            Form::Scope => return Some(FieldValue::Node(self.refer(raw))),
            Form::Size(bit) if record[0] >> bit & 1 == 0 => raw,
            // Constants come before the nodes that use them.
            Form::Size(_) | Form::Bound => {
                let id = self.refer_optional(raw)?;
                match self.module.metadata.nodes.get(id) {
                    Some(&MetadataNode::Scalar { ty, words: [low, _] }) => {
                        Int::new(ty.bits(), low.into()).signed() as u64
                    }
                    _ => return Some(FieldValue::Node(id)),
                }
            }
            Form::Wide => {
                let width = (*record.get(1)?).clamp(1, Int::MAX_WIDTH.into()) as u32;
                let value = Int::new(width, wide(record.get(field.slot..)?));
                let is_unsigned = record[0] & 2 != 0;
                let value = if is_unsigned { value.unsigned() as i128 } else { value.signed() };
                return Some(FieldValue::Wide(Box::new(value)));
            }
            Form::Optional => raw.checked_sub(1)?,
            Form::Bit(bit) => raw >> bit & 1,
            Form::Number | Form::Signed | Form::Bool | Form::Named(_) | Form::Flags(_) => raw,
        };
        field.keeps(number).then_some(FieldValue::Number(number))
    }
}
