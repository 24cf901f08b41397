//! The metadata graph, and the nodes that are made up again for notes and locations.

use std::fmt::{self, Display};

use wyrm_ir::debug::expression::operations;
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, MetadataId, MetadataNode};
use wyrm_ir::{GlobalKind, TbaaTag, TbaaTypeId, Type};

use super::constants::scalar;
use super::{Numbering, Printer, commas, escaped, quoted, when};
use crate::text::is_name_byte;
use crate::vocabulary::debug::{FieldSchema, Form, schema_of};
use crate::vocabulary::dwarf::{self, Constants};

/// Something that gets a number such as `!7`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Item {
    Node(MetadataId),
    TbaaType(TbaaTypeId),
    /// A node that is equal to any other with the same text.
    Uniqued(String),
    /// The text after `distinct`, and the number that the node gets, which sets it apart.
    Distinct(String, usize),
}

fn dwarf_constant(family: &Constants, value: u64) -> impl Display {
    fmt::from_fn(move |f| match family.name(value) {
        Some(name) => write!(f, "{}{name}", family.prefix),
        None => value.fmt(f),
    })
}

fn flags(family: &Constants, mut left: u64) -> String {
    let mut parts = Vec::new();
    for &(flag, name) in family.names.iter().rev() {
        if flag != 0 && left & u64::from(flag) == flag.into() {
            left &= !u64::from(flag);
            parts.insert(0, format!("{}{name}", family.prefix));
        }
    }
    if left != 0 || parts.is_empty() {
        parts.push(left.to_string());
    }
    parts.join(" | ")
}

pub fn expression(words: &[u64]) -> impl Display {
    let mut parts = Vec::new();
    for operation in operations(words) {
        parts.push(dwarf_constant(&dwarf::OPERATIONS, operation[0]).to_string());
        parts.extend(operation[1..].iter().map(u64::to_string));
    }
    format!("!DIExpression({})", parts.join(", "))
}

impl Printer<'_> {
    pub(super) fn item(&self, item: Item) -> impl Display + use<> {
        let number = self.nodes.borrow_mut().number(item);
        fmt::from_fn(move |f| write!(f, "!{number}"))
    }

    /// A reference to the tuple of these operands.
    pub(super) fn tuple(&self, operands: impl Display) -> impl Display {
        self.item(Item::Uniqued(format!("!{{{operands}}}")))
    }

    /// The number of a new distinct node, whose text may use that number.
    pub(super) fn distinct(&self, text: impl FnOnce(usize) -> String) -> usize {
        let mut nodes = self.nodes.borrow_mut();
        let number = nodes.items.len();
        nodes.number(Item::Distinct(text(number), number))
    }

    pub(super) fn tbaa_tag(&self, tag: TbaaTag) -> impl Display {
        let [base, access] = [tag.base, tag.access].map(|ty| self.item(Item::TbaaType(ty)));
        self.tuple(format!(
            "{base}, {access}, i64 {}{}",
            tag.offset,
            when(tag.immutable, ", i64 1")
        ))
    }

    /// A node as an operand.
    pub(super) fn node(&self, id: Option<MetadataId>) -> impl Display {
        fmt::from_fn(move |f| {
            let Some(id) = id else { return f.write_str("null") };
            match &self.module.metadata.nodes[id] {
                MetadataNode::String(text) => write!(f, "!{}", quoted(text)),
                MetadataNode::Scalar { ty, words } => write!(f, "{ty} {}", scalar(*ty, words)),
                &MetadataNode::Global(id) => match &self.module.globals[id] {
                    global if matches!(global.kind, GlobalKind::Removed) => f.write_str("null"),
                    global => {
                        write!(f, "{} {}", Type::ptr(global.address_space), self.global_name(id))
                    }
                },
                MetadataNode::Dropped => f.write_str("null"),
                MetadataNode::Expression(words) => expression(words).fmt(f),
                MetadataNode::Tuple { .. } | MetadataNode::Debug { .. } => {
                    self.item(Item::Node(id)).fmt(f)
                }
            }
        })
    }

    pub(super) fn metadata(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, roots) in &self.module.metadata.named {
            let roots = commas(roots.iter().map(|&root| self.node(Some(root))));
            writeln!(f, "!{} = !{{{roots}}}", escaped(name.iter().copied(), is_name_byte))?;
        }
        Numbering::visit(&self.nodes, |number, item| {
            write!(f, "!{number} = ")?;
            match item {
                Item::Node(id) => self.node_definition(f, &self.module.metadata.nodes[id]),
                Item::TbaaType(id) => self.tbaa_type(f, id),
                Item::Uniqued(text) => f.write_str(&text),
                Item::Distinct(text, _) => write!(f, "distinct {text}"),
            }?;
            writeln!(f)
        })
    }

    fn tbaa_type(&self, f: &mut fmt::Formatter, id: TbaaTypeId) -> fmt::Result {
        let ty = &self.module.tbaa_types[id];
        write!(f, "!{{!{}", quoted(&ty.name))?;
        for &(offset, member) in &ty.members {
            write!(f, ", {}, i64 {offset}", self.item(Item::TbaaType(member)))?;
        }
        f.write_str("}")
    }

    fn node_definition(&self, f: &mut fmt::Formatter, node: &MetadataNode) -> fmt::Result {
        match *node {
            MetadataNode::Tuple { distinct, ref operands } => {
                // The locations in a loop's hints would name the wrong function after inlining.
                let kind = |id: MetadataId| self.module.metadata.nodes[id].debug_kind();
                let kept =
                    operands.iter().filter(|id| id.and_then(kind) != Some(DebugKind::Location));
                let operands = commas(kept.map(|&id| self.node(id)));
                write!(f, "{}!{{{operands}}}", when(distinct, "distinct "))
            }
            MetadataNode::Debug { kind, distinct, .. } => {
                let schema = schema_of(kind);
                let fields = (schema.fields.iter())
                    .filter(|field| field.required || node.field(field.field).is_some())
                    .map(|field| fmt::from_fn(move |f| self.field(f, node, field)));
                write!(f, "{}!{}({})", when(distinct, "distinct "), schema.name, commas(fields))
            }
            _ => unreachable!("other nodes are written in place"),
        }
    }

    fn field(
        &self,
        f: &mut fmt::Formatter,
        node: &MetadataNode,
        field: &FieldSchema,
    ) -> fmt::Result {
        write!(f, "{}: ", field.field.name())?;
        let (number, target) = (node.number(field.field), node.node(field.field));
        match (field.form, node.field(field.field)) {
            (Form::String, _) => {
                let text = target.and_then(|id| self.module.metadata.nodes[id].as_string());
                quoted(text.unwrap_or_default()).fmt(f)
            }
            (Form::Node | Form::Scope, _) | (_, Some(FieldValue::Node(_))) => {
                self.node(target).fmt(f)
            }
            (_, Some(FieldValue::Wide(value))) if node.number(Field::IsUnsigned) != 0 => {
                (**value as u128).fmt(f)
            }
            (_, Some(FieldValue::Wide(value))) => value.fmt(f),
            (Form::Signed | Form::Bound, _) => (number as i64).fmt(f),
            (Form::Bool | Form::Bit(_), _) => (number != 0).fmt(f),
            (Form::Named(family), _) => dwarf_constant(family, number).fmt(f),
            (Form::Flags(family), _) => flags(family, number).fmt(f),
            (Form::Number | Form::Size(_) | Form::Optional | Form::Wide, _) => number.fmt(f),
        }
    }
}
