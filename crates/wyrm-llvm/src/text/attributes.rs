//! Attributes of functions, parameters and call sites, and calling conventions.

use wyrm_ir::{Access, CallConv, FnAttrs, Int, IntRange, MemoryEffects, Param, ParamAttrs};

use super::Reader;
use super::lexer::Kind;
use super::outline::{Entity, define, undefined};
use super::parser::{Parser, unexpected};
use crate::build::{apply_to_function, apply_to_param, set_string};
use crate::error::Result;
use crate::vocabulary::CONVENTIONS;
use crate::vocabulary::attributes::{
    ACCESSES, Attribute, MEMORY_KINDS, Meaning, Payload, attribute_named,
};

impl Reader<'_> {
    pub(super) fn attribute_group(&mut self, entity: &Entity) -> Result<()> {
        let mut parser = self.parser(entity.span.clone());
        parser.advance();
        let name = parser.expect_kind(Kind::Hash, "a group such as `#0`")?;
        let number = name.number().ok_or_else(|| unexpected(name, "a group such as `#0`"))?;
        parser.expect(b'=')?;
        parser.expect(b'{')?;
        let attrs = parser.function_attributes()?;
        if !parser.eat(b'}') {
            return Err(parser.expected("a known attribute or `}`"));
        }
        parser.finish()?;
        define(&mut self.symbols.attribute_groups, number, attrs, name)
    }
}

impl Parser<'_, '_> {
    pub fn convention(&mut self) -> Result<CallConv> {
        let joined =
            self.word().strip_prefix(b"cc").and_then(|n| str::from_utf8(n).ok()?.parse().ok());
        if let Some(number) = joined {
            self.advance();
            return Ok(CallConv(number));
        } else if self.eat_word("cc") {
            return self.number().map(CallConv);
        }
        Ok(self.eat_named(CONVENTIONS).unwrap_or_default())
    }

    /// A type and the attributes after it.
    pub fn param(&mut self) -> Result<Param> {
        Ok(Param { ty: self.ty()?, attrs: self.param_attributes()? })
    }

    #[inline]
    pub fn param_attributes(&mut self) -> Result<ParamAttrs> {
        let mut attrs = ParamAttrs::default();
        loop {
            let offset = self.token.offset;
            if self.token.kind == Kind::String {
                self.string_attribute(&mut FnAttrs::default())?;
            } else if let Some((attribute, payload)) = self.attribute()? {
                apply_to_param(&mut attrs, attribute, payload).map_err(|fault| fault.at(offset))?;
            } else {
                return Ok(attrs);
            }
        }
    }

    pub fn function_attributes(&mut self) -> Result<FnAttrs> {
        let mut attrs = FnAttrs::default();
        loop {
            let token = self.token;
            let applied = match token.kind {
                Kind::String => self.string_attribute(&mut attrs),
                Kind::Hash if let Some(number) = token.number() => {
                    self.add_group(number, &mut attrs)
                }
                // A function's alignment follows its attributes.
                Kind::Word if token.text == b"align" => return Ok(attrs),
                _ => match self.attribute()? {
                    Some((attribute, payload)) => apply_to_function(&mut attrs, attribute, payload),
                    None => return Ok(attrs),
                },
            };
            applied.map_err(|fault| fault.at(token.offset))?;
        }
    }

    fn add_group(&mut self, number: u32, attrs: &mut FnAttrs) -> Result<()> {
        let name = self.advance();
        let group = self.symbols.attribute_groups.get(&number).ok_or_else(|| undefined(name))?;
        attrs.flags |= group.flags;
        attrs.memory = attrs.memory.intersection(group.memory);
        attrs.alloc_size = group.alloc_size.or(attrs.alloc_size);
        attrs.stack_align = group.stack_align.or(attrs.stack_align);
        let mut strings = group.strings.iter();
        strings.try_for_each(|(key, value)| set_string(attrs, key.as_bytes(), value.as_bytes()))
    }

    fn string_attribute(&mut self, attrs: &mut FnAttrs) -> Result<()> {
        let key = self.string()?;
        let value = if self.eat(b'=') { self.string()? } else { Default::default() };
        set_string(attrs, &key, &value)
    }

    #[inline]
    fn attribute(&mut self) -> Result<Option<(&'static Attribute, Payload)>> {
        let attribute = match self.word() {
            // The commonest things to follow a list of attributes.
            b"" | b"ptr" | b"void" | [b'i', b'0'..=b'9', ..] => None,
            word => attribute_named(word),
        };
        let Some(attribute) = attribute else { return Ok(None) };
        self.advance();
        Ok(Some((attribute, self.payload(attribute.meaning)?)))
    }

    fn payload(&mut self, meaning: Meaning) -> Result<Payload> {
        Ok(match meaning {
            Meaning::Align if !self.at(b'(') => Payload::Number(self.number()?),
            Meaning::StackAlign if self.eat(b'=') => Payload::Number(self.number()?),
            Meaning::Align
            | Meaning::StackAlign
            | Meaning::Dereferenceable
            | Meaning::DereferenceableOrNull => Payload::Number(self.parenthesized(Self::number)?),
            Meaning::Pointee(_) => Payload::Type(self.parenthesized(Self::ty)?),
            Meaning::Range => Payload::Range(self.parenthesized(Self::range)?),
            Meaning::Memory => Payload::Memory(self.memory_effects()?),
            Meaning::Captures => Payload::Number((!self.arguments_are(b"none")?).into()),
            Meaning::UnwindTable => Payload::Number(self.arguments_are(b"sync")?.into()),
            Meaning::AllocSize => Payload::Number(self.parenthesized(|this| {
                let size: u32 = this.number()?;
                let count = if this.eat(b',') { this.number()? } else { u32::MAX };
                Ok(u64::from(size) << 32 | u64::from(count))
            })?),
            Meaning::Hint => self.arguments_are(b"").map(|_| Payload::None)?,
            _ => Payload::None,
        })
    }

    /// Steps over any parenthesized arguments, and says whether they are just `word`.
    fn arguments_are(&mut self, word: &[u8]) -> Result<bool> {
        let mut depth = usize::from(self.eat(b'('));
        let found = depth == 1 && self.word() == word && self.peek().kind == Kind::Punct(b')');
        while depth > 0 {
            match self.advance().kind {
                Kind::Punct(b'(') => depth += 1,
                Kind::Punct(b')') => depth -= 1,
                Kind::End => return Err(self.expected("`)`")),
                _ => {}
            }
        }
        Ok(found)
    }

    fn range(&mut self) -> Result<Option<IntRange>> {
        let (token, ty) = (self.token, self.ty()?);
        if !ty.is_int() {
            return Err(unexpected(token, "an integer type"));
        } else if ty.bits() > Int::MAX_WIDTH {
            self.constant(ty)?;
            self.expect(b',')?;
            return self.constant(ty).map(|_| None);
        }
        let start = Int::from_signed(ty.bits(), self.wide_number()?);
        self.expect(b',')?;
        let end = Int::from_signed(ty.bits(), self.wide_number()?);
        Ok((start != end).then_some(IntRange { start, end }))
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        let mut effects = MemoryEffects::NONE;
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let label = parser.eat_kind(Kind::Label);
            let access: Access =
                parser.eat_named(ACCESSES).ok_or_else(|| parser.expected("an access"))?;
            effects = match label {
                None => MemoryEffects::everywhere(access),
                Some(label) if label.text.starts_with(b"target_mem") => effects,
                Some(label) => match crate::vocabulary::named(MEMORY_KINDS, label.text) {
                    Some(kind) => effects.with(kind, access),
                    None => return Err(unexpected(label, "a kind of memory")),
                },
            };
            Ok(())
        })?;
        Ok(effects)
    }
}
