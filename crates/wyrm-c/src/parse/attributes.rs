//! `__attribute__((...))` and `[[...]]`.

use smallvec::SmallVec;
use wyrm_preprocess::{Kind, Warning};

use super::queries::{changes_calls, is_known_scope, standard_attribute};
use super::{Keyword, Parsed, Parser};
use crate::ast::SymbolFlags;
use crate::check::{Argument, Attribute, AttributeRule, Effect, Identifier, Parameters};

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn at_standard_attribute(&mut self) -> bool {
        self.at(Kind::LeftBracket) && self.peek().kind == Kind::LeftBracket
    }

    /// Any number of attribute specifiers, of both kinds.
    #[inline]
    pub(super) fn attributes(&mut self, out: &mut Vec<Attribute>) -> Parsed<()> {
        while self.keyword == Keyword::Attribute || self.at_standard_attribute() {
            self.attribute_specifier(out)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn gnu_attributes(&mut self, out: &mut Vec<Attribute>) -> Parsed<()> {
        while self.keyword == Keyword::Attribute {
            self.attribute_specifier(out)?;
        }
        Ok(())
    }

    fn attribute_specifier(&mut self, out: &mut Vec<Attribute>) -> Parsed<()> {
        let is_gnu = self.eat_keyword(Keyword::Attribute);
        let (opener, closer) = if is_gnu {
            (Kind::LeftParen, Kind::RightParen)
        } else {
            (Kind::LeftBracket, Kind::RightBracket)
        };
        self.expect(opener)?;
        self.expect(opener)?;
        loop {
            if self.at(Kind::Identifier) {
                let (written, rule) = self.attribute_name(is_gnu)?;
                out.extend(
                    self.attribute(written, rule)?.map(|effect| Attribute { effect, written }),
                );
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(closer)?;
        self.expect(closer)
    }

    fn attribute_name(&mut self, is_gnu: bool) -> Parsed<(Identifier, Option<AttributeRule>)> {
        let mut name = self.word();
        let is_known = if is_gnu {
            true
        } else if self.eat(Kind::Colon) {
            self.expect(Kind::Colon)?;
            if !self.at(Kind::Identifier) {
                return Err(self.expected("attribute name"));
            }
            let scope = std::mem::replace(&mut name, self.word());
            let scope = self.check.spelling(scope.name);
            if changes_calls(scope, self.check.spelling(name.name)) {
                return Ok((name, Some(AttributeRule::Refused)));
            }
            is_known_scope(scope)
        } else {
            standard_attribute(self.check.spelling(name.name)).is_some()
        };
        let rule = match AttributeRule::trim(self.check.spelling(name.name)) {
            b"ext_vector_type" if self.check.options.is_opencl() => Some(AttributeRule::Computed),
            spelling => AttributeRule::of(spelling),
        };
        Ok((name, rule.filter(|_| is_known)))
    }

    /// Reads the arguments, if there are any.
    fn attribute(
        &mut self,
        written: Identifier,
        rule: Option<AttributeRule>,
    ) -> Parsed<Option<Effect>> {
        let mut effect = None;
        match rule {
            Some(AttributeRule::Computed | AttributeRule::Worded) => {
                let mark = self.check.mark();
                let arguments = self
                    .nested(|this| this.attribute_arguments(rule == Some(AttributeRule::Worded)))?;
                self.check.forget_since(mark);
                return Ok(self.check.attribute_effect(written, &arguments));
            }
            Some(AttributeRule::Conditional) => {
                let start = self.check.reopen_parameters(&self.parameters);
                let arguments =
                    self.nested(|this| this.unevaluated(|it| it.attribute_arguments(false)));
                let effect = arguments.map(|it| self.check.attribute_effect(written, &it));
                self.check.end_parameters(start, &mut Parameters::default());
                self.check.forget_since(start.1);
                return effect;
            }
            // With arguments it names a deallocator, and does not say that the result is new.
            Some(AttributeRule::Plain(Effect::Flag(SymbolFlags::MALLOC)))
                if self.at(Kind::LeftParen) && self.peek().kind != Kind::RightParen => {}
            Some(AttributeRule::Plain(plain)) => effect = Some(plain),
            Some(AttributeRule::Hint) => {}
            Some(AttributeRule::Refused) => {
                let message =
                    format!("the {} attribute is not supported", self.check.quote(written.name));
                self.check.error(written.span, message);
            }
            None => {
                let message =
                    format!("unknown attribute {} ignored", self.check.quote(written.name));
                self.check.warn(Warning::UnknownAttributes, written.span, message);
            }
        }
        if self.eat(Kind::LeftParen) {
            self.skip_past(Kind::LeftParen, Kind::RightParen);
        }
        Ok(effect)
    }

    fn attribute_arguments(&mut self, starts_with_word: bool) -> Parsed<SmallVec<[Argument; 4]>> {
        let mut arguments = SmallVec::new();
        if !self.eat(Kind::LeftParen) || self.eat(Kind::RightParen) {
            return Ok(arguments);
        }
        while arguments.is_empty() || self.eat(Kind::Comma) {
            let is_word = starts_with_word && arguments.is_empty();
            arguments.push(if is_word {
                Argument::Word(self.identifier()?.name)
            } else {
                Argument::Expr(self.assignment()?)
            });
        }
        self.expect(Kind::RightParen)?;
        Ok(arguments)
    }
}
