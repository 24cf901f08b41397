//! Structure, union and enumeration specifiers.

use wyrm_preprocess::{Kind, Name, Span};

use super::{Keyword, Parsed, Parser};
use crate::check::{Attribute, Declarator, Identifier, Position, TagKind, TagUse};
use crate::types::{Member, Type};

impl Parser<'_, '_> {
    /// What follows the keyword, which is at `span`, up to any brace.
    fn tag_head(&mut self, span: Span) -> Parsed<(Identifier, Vec<Attribute>)> {
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        let is_unnamed = self.at(Kind::LeftBrace) || self.at(Kind::Colon);
        let tag =
            if is_unnamed { Identifier { name: Name::EMPTY, span } } else { self.identifier()? };
        Ok((tag, attributes))
    }

    fn tag_use(&self) -> TagUse {
        match self.token.kind {
            Kind::LeftBrace => TagUse::Definition,
            Kind::Semicolon => TagUse::Declaration,
            _ => TagUse::Reference,
        }
    }

    pub(super) fn record_specifier(&mut self, kind: TagKind, span: Span) -> Parsed<Type> {
        let (tag, mut attributes) = self.tag_head(span)?;
        if tag.name == Name::EMPTY && !self.at(Kind::LeftBrace) {
            return Err(self.missing(Kind::LeftBrace));
        }
        let (ty, twin) = self.check.tag(kind, tag, self.tag_use());
        if !self.eat(Kind::LeftBrace) {
            self.check.declare_tag_attributes(ty, attributes);
            return Ok(ty);
        }
        let (packing, mut members) = (self.check.begin_record(ty), Vec::new());
        while !matches!(self.token.kind, Kind::RightBrace | Kind::End) {
            if self.member_declarations(&mut members).is_err() {
                self.recover();
            }
        }
        let result =
            self.expect(Kind::RightBrace).and_then(|()| self.gnu_attributes(&mut attributes));
        self.check.end_record(ty, &members, packing, attributes);
        result.map(|()| twin.map_or(ty, |twin| self.check.merge_with_twin(ty, twin, tag)))
    }

    fn member_declarations(&mut self, members: &mut Vec<Member>) -> Parsed<()> {
        match (self.token.kind, self.keyword) {
            (Kind::Semicolon, _) => return self.semicolon("member"),
            (Kind::Pragma, _) => {
                self.pragma();
                return Ok(());
            }
            (_, Keyword::StaticAssert) => return self.static_assertion(),
            (_, Keyword::Extension) => {
                self.advance();
                return self
                    .as_extension(|this| this.nested(|this| this.member_declarations(members)));
            }
            (Kind::Identifier | Kind::LeftBracket, _) => {}
            _ => return Err(self.expected("member declaration")),
        }
        let specifiers = self.type_specifiers()?;
        if self.eat(Kind::Semicolon) {
            members.extend(self.check.anonymous_member(specifiers));
            return Ok(());
        }
        loop {
            let mut declarator = if self.at(Kind::Colon) {
                let identifier = Identifier { name: Name::EMPTY, span: self.token.span };
                Declarator {
                    identifier,
                    ty: specifiers.ty,
                    attributes: specifiers.attributes.clone(),
                    ..Declarator::default()
                }
            } else {
                self.declarator(&specifiers, Position::Member)?
            };
            let width = if self.eat(Kind::Colon) { Some(self.conditional()?) } else { None };
            self.attributes(&mut declarator.attributes)?;
            members.push(self.check.member_declaration(&declarator, width));
            if !self.eat(Kind::Comma) {
                return if self.at(Kind::RightBrace) { Ok(()) } else { self.semicolon("member") };
            }
        }
    }

    pub(super) fn enum_specifier(&mut self, span: Span) -> Parsed<Type> {
        let (tag, mut attributes) = self.tag_head(span)?;
        // In a structure the colon may instead start the width of a bit-field.
        let next = self.peek();
        let underlying = if self.at(Kind::Colon) && self.starts_type_name(next) {
            self.advance();
            Some(self.type_specifiers()?.ty)
        } else {
            None
        };
        if tag.name == Name::EMPTY && !self.at(Kind::LeftBrace) {
            return Err(self.missing(Kind::LeftBrace));
        }
        let (ty, twin) = self.check.tag(TagKind::Enum, tag, self.tag_use());
        if let Some(underlying) = underlying {
            self.check.fix_underlying_type(ty, underlying, tag.span);
        }
        if !self.eat(Kind::LeftBrace) {
            return Ok(ty);
        }
        if self.at(Kind::RightBrace) {
            self.check.error(self.token.span, "use of empty enum");
        }
        let mut open = self.check.begin_enumeration(ty, twin.is_some());
        let result = self.braced_list(|this| {
            let (identifier, mut attributes) = (this.identifier()?, Vec::new());
            this.attributes(&mut attributes)?;
            let value = if this.eat(Kind::Equal) { Some(this.conditional()?) } else { None };
            this.check.enumerator(&mut open, identifier, value, &attributes);
            Ok(())
        });
        let result = result.and_then(|()| self.gnu_attributes(&mut attributes));
        self.check.end_enumeration(open, &attributes);
        result.map(|()| twin.map_or(ty, |twin| self.check.merge_with_twin(ty, twin, tag)))
    }
}
