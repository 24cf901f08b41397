//! The metadata graph.

use std::fmt::{self, Display};

use wyrm_ir::debug::expression::operations;
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, MetadataId, MetadataNode};

use super::{Printer, commas, escaped, quoted, visit, when};
use crate::express::{Constant, subprogram_flags};
use crate::text::is_name_byte;
use crate::vocabulary::debug::{FieldSchema, Form, TEXT_ONLY, schema_of};
use crate::vocabulary::dwarf::{self, Constants};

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

fn expression(words: &[u64]) -> impl Display {
    let mut parts = Vec::new();
    for operation in operations(words) {
        parts.push(dwarf_constant(&dwarf::OPERATIONS, operation[0]).to_string());
        parts.extend(operation[1..].iter().map(u64::to_string));
    }
    format!("!DIExpression({})", parts.join(", "))
}

impl Printer<'_> {
    /// A node as an operand.
    pub(super) fn node(&self, id: Option<MetadataId>) -> impl Display {
        fmt::from_fn(move |f| {
            let graph = self.graph.borrow();
            let Some(id) = id.and_then(|id| graph.present(id)) else { return f.write_str("null") };
            match &graph[id] {
                MetadataNode::String(text) => write!(f, "!{}", quoted(text)),
                MetadataNode::Scalar { ty, words } => {
                    self.typed_constant(&Constant::scalar(*ty, words)).fmt(f)
                }
                &MetadataNode::Global(id) => self.typed_constant(&self.context.global(id)).fmt(f),
                MetadataNode::Expression(words) => expression(words).fmt(f),
                MetadataNode::Debug { kind: DebugKind::Location, distinct: false, .. } => {
                    self.node_definition(f, id)
                }
                _ => write!(f, "!{}", self.nodes.borrow_mut().number(id)),
            }
        })
    }

    pub(super) fn metadata(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, roots) in &self.module.metadata.named {
            let roots = commas(roots.iter().map(|&root| self.node(Some(root))));
            writeln!(f, "!{} = !{{{roots}}}", escaped(name.iter().copied(), is_name_byte))?;
        }
        visit(&self.nodes, |number, id| {
            write!(f, "!{number} = ")?;
            self.node_definition(f, id)?;
            writeln!(f)
        })
    }

    fn node_definition(&self, f: &mut fmt::Formatter, id: MetadataId) -> fmt::Result {
        let graph = self.graph.borrow();
        let node = &graph[id];
        match *node {
            MetadataNode::Tuple { distinct, .. } => {
                let operands = commas(graph.operands(id).map(|id| self.node(id)));
                write!(f, "{}!{{{operands}}}", when(distinct, "distinct "))
            }
            MetadataNode::Debug { kind, distinct, .. } => {
                let schema = schema_of(kind);
                let fields = (schema.fields.iter())
                    .filter(|field| field.slot != TEXT_ONLY)
                    .filter(|field| {
                        field.required
                            || field.field == Field::SpFlags
                            || node.field(field.field).is_some()
                    })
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
            (Form::Flags(family), _) if field.field == Field::SpFlags => {
                flags(family, subprogram_flags(node)).fmt(f)
            }
            (Form::Flags(family), _) => flags(family, number).fmt(f),
            (Form::Number | Form::Size(_) | Form::Optional | Form::Wide, _) => number.fmt(f),
        }
    }
}
