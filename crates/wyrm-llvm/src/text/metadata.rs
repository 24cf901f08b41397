//! Metadata: tuples, debug information nodes and attachments.

use wyrm_ir::metadata::{Field, FieldValue, MetadataId, MetadataNode};

use super::Reader;
use super::lexer::Kind;
use super::outline::{Entity, undefined};
use super::parser::{Parser, unexpected};
use crate::build::scalar_node;
use crate::error::{Fault, Result};
use crate::vocabulary::Attachment;
use crate::vocabulary::debug::{DROPPED_FIELDS, FieldSchema, Form, SCHEMAS, Schema};
use crate::vocabulary::dwarf::{self, Constants};

impl Reader<'_> {
    pub(super) fn keep_nodes(&mut self, nodes: Vec<MetadataNode>) {
        for node in nodes {
            self.builder.module.metadata.nodes.push(node);
        }
    }

    pub(super) fn metadata(&mut self, entity: &Entity) -> Result<()> {
        let mut parser = self.parser(entity.span.clone());
        let name = parser.advance();
        parser.expect(b'=')?;
        let node = parser.node()?;
        let parsed = parser.finish()?;
        self.keep_nodes(parsed.inline_nodes);
        let metadata = &mut self.builder.module.metadata;
        if let Some(number) = name.number() {
            metadata.nodes[self.symbols.nodes[&number]] = node;
        } else {
            let roots = node.operands().iter().flatten().copied().collect();
            metadata.named.push((name.unescaped().into(), roots));
        }
        Ok(())
    }
}

impl Parser<'_, '_> {
    /// `!kind node`. It is `None` for a kind that wyrm has no use for.
    #[inline]
    pub fn attachment(&mut self) -> Result<Option<(Attachment, MetadataId)>> {
        let kind = self.expect_kind(Kind::Metadata, "an attachment such as `!dbg`")?;
        let node = self.node_reference()?;
        Ok(Attachment::named(kind.text).map(|kind| (kind, node)))
    }

    /// `!7`, or a node, a string or a constant written in place.
    #[inline]
    pub fn node_reference(&mut self) -> Result<MetadataId> {
        if self.token.kind == Kind::Metadata
            && let Some(number) = self.token.number()
        {
            let name = self.advance();
            return self.symbols.nodes.get(&number).copied().ok_or_else(|| undefined(name));
        }
        let node = self.nested(Self::inline_node)?;
        Ok(self.nodes.push(node))
    }

    fn inline_node(&mut self) -> Result<MetadataNode> {
        if self.at(b'!') && self.peek().kind == Kind::String {
            self.advance();
            Ok(MetadataNode::String(self.string()?.into()))
        } else if self.at_node() {
            self.node()
        } else {
            let constant = self.typed_constant()?;
            Ok(scalar_node(&self.constants[constant]))
        }
    }

    pub fn at_node(&self) -> bool {
        self.at(b'!') || self.token.kind == Kind::Metadata || self.word() == b"distinct"
    }

    fn node_or_null(&mut self) -> Result<Option<MetadataId>> {
        if self.eat_word("null") { Ok(None) } else { self.node_reference().map(Some) }
    }

    fn node(&mut self) -> Result<MetadataNode> {
        let distinct = self.eat_word("distinct");
        if self.eat(b'!') {
            self.expect(b'{')?;
            let operands = self.list(b'}', Self::node_or_null)?.into();
            return Ok(MetadataNode::Tuple { distinct, operands });
        }
        let class = self.expect_kind(Kind::Metadata, "a metadata node")?;
        self.expect(b'(')?;
        if class.text == b"DIExpression" {
            return Ok(MetadataNode::Expression(self.list(b')', Self::expression_word)?.into()));
        }
        let Some(schema) = SCHEMAS.iter().find(|schema| schema.name.as_bytes() == class.text)
        else {
            return Err(Fault::unsupported(format_args!("`{}`", class.spelling())).at(class.offset));
        };
        let (mut fields, mut first) = (Vec::with_capacity(schema.fields.len()), true);
        while self.next_item(&mut first, b')')? {
            fields.extend(self.field(schema)?);
        }
        Ok(MetadataNode::Debug { kind: schema.kind, distinct, fields: fields.into() })
    }

    fn expression_word(&mut self) -> Result<u64> {
        let is_encoding = self.word().starts_with(dwarf::ENCODINGS.prefix.as_bytes());
        self.dwarf_constant(if is_encoding { &dwarf::ENCODINGS } else { &dwarf::OPERATIONS })
    }

    /// A name from `family`, or a number.
    fn dwarf_constant(&mut self, family: &Constants) -> Result<u64> {
        if self.token.kind != Kind::Word {
            return self.number();
        }
        let word = self.advance();
        family.value(word.text).ok_or_else(|| unexpected(word, "a known constant or a number"))
    }

    fn field(&mut self, schema: &Schema) -> Result<Option<(Field, FieldValue)>> {
        let label = self.expect_kind(Kind::Label, "a field")?;
        let is_named = |name: &str| name.as_bytes() == label.text;
        if let Some(field) = schema.fields.iter().find(|field| is_named(field.field.name())) {
            return Ok(self.field_value(field)?.map(|value| (field.field, value)));
        } else if !DROPPED_FIELDS.iter().any(|name| is_named(name)) {
            return Err(unexpected(label, &format!("a field of {}", schema.name)));
        }
        self.advance();
        Ok(None)
    }

    fn field_value(&mut self, field: &FieldSchema) -> Result<Option<FieldValue>> {
        let number = match field.form {
            Form::String => {
                let text = Some(self.string()?).filter(|text| !text.is_empty());
                let node = text.map(|text| self.nodes.push(MetadataNode::String(text.into())));
                return Ok(node.map(FieldValue::Node));
            }
            Form::Size(_) | Form::Bound if self.token.kind == Kind::Number => {
                self.wide_number()? as u64
            }
            Form::Node | Form::Scope | Form::Size(_) | Form::Bound => {
                return Ok(self.node_or_null()?.map(FieldValue::Node));
            }
            Form::Wide => return Ok(Some(FieldValue::Wide(Box::new(self.wide_number()?)))),
            Form::Number | Form::Optional => self.number()?,
            Form::Signed => self.number::<i64>()? as u64,
            Form::Bool | Form::Bit(_) => {
                let name = |value| if value { "true" } else { "false" };
                self.one_of(&[false, true], name, "`true` or `false`")?.into()
            }
            Form::Named(family) => self.dwarf_constant(family)?,
            Form::Flags(family) => {
                let mut flags = self.dwarf_constant(family)?;
                while self.eat(b'|') {
                    flags |= self.dwarf_constant(family)?;
                }
                flags
            }
        };
        Ok(field.keeps(number).then_some(FieldValue::Number(number)))
    }
}
