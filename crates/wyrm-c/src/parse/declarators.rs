//! Declarators and parameter lists.

use smallvec::SmallVec;
use wyrm_preprocess::{Kind, Span};

use super::{Keyword, Parsed, Parser};
use crate::ast::{Local, LocalFlags, SymbolFlags};
use crate::check::{Attribute, Declarator, Derivation, Effect, Parameters, Position, Specifiers};
use crate::types::{Qualifiers, Type};

/// In order from the name outward.
type Derivations = SmallVec<[Derivation; 4]>;

impl Parser<'_, '_> {
    /// With the `asm` label and the attributes that follow it.
    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        position: Position,
    ) -> Parsed<Declarator> {
        let mut declarator =
            Declarator { attributes: specifiers.attributes.clone(), ..Declarator::default() };
        let mut derivations = Derivations::new();
        self.attributes(&mut declarator.attributes)?;
        self.derivations(&mut declarator, &mut derivations, position)?;
        if position == Position::Declaration && self.eat_keyword(Keyword::Asm) {
            let (text, _) = self.parenthesized(Self::strings)?;
            declarator.asm_label = Some(self.check.session().names.intern(&text));
        }
        match derivations.first_mut() {
            Some(Derivation::Function(parameters)) if self.keyword == Keyword::Attribute => {
                std::mem::swap(&mut self.parameters, &mut parameters.locals);
                let outcome = self.attributes(&mut declarator.attributes);
                std::mem::swap(&mut self.parameters, &mut parameters.locals);
                outcome?
            }
            _ => self.attributes(&mut declarator.attributes)?,
        }
        self.check.derive(&mut declarator, specifiers.ty, derivations.into_iter(), position);
        Ok(declarator)
    }

    fn derivations(
        &mut self,
        declarator: &mut Declarator,
        derivations: &mut Derivations,
        position: Position,
    ) -> Parsed<()> {
        let mut pointers = SmallVec::<[Qualifiers; 4]>::new();
        while self.eat(Kind::Star) {
            pointers.push(self.qualifiers(&mut declarator.attributes)?.unwrap_or_default());
        }
        let needs_name = matches!(position, Position::Declaration | Position::Member);
        declarator.identifier.span = self.token.span;
        if self.at_identifier() && position != Position::TypeName {
            declarator.identifier = self.word();
        } else if self.at(Kind::LeftParen) {
            let (span, outside) = (self.advance().span, declarator.attributes.len());
            self.gnu_attributes(&mut declarator.attributes)?;
            if needs_name || !self.at_parameters() {
                self.nested(|this| this.derivations(declarator, derivations, position))?;
                self.expect(Kind::RightParen)?;
                // In `void (noreturn *get(void))(void)`, it is not `get` that never returns.
                if let [Derivation::Function(_), _, ..] = derivations[..]
                    && self.at(Kind::LeftParen)
                {
                    let is_promise =
                        |it: &mut Attribute| it.effect == Effect::Flag(SymbolFlags::NO_RETURN);
                    declarator.attributes.extract_if(outside.., is_promise).for_each(drop);
                }
            } else {
                derivations.push(self.nested(|this| this.parameter_list(span))?);
            }
        } else if needs_name {
            return Err(self.expected("identifier or '('"));
        }
        while matches!(self.token.kind, Kind::LeftParen | Kind::LeftBracket) {
            if self.at_standard_attribute() {
                self.attributes(&mut declarator.attributes)?;
                continue;
            }
            let opener = self.advance();
            derivations.push(self.nested(|this| match opener.kind {
                Kind::LeftParen => this.parameter_list(opener.span),
                _ => this.array_suffix(opener.span, &mut declarator.attributes),
            })?);
        }
        derivations.extend(pointers.into_iter().rev().map(Derivation::Pointer));
        Ok(())
    }

    fn at_parameters(&mut self) -> bool {
        matches!(self.token.kind, Kind::RightParen | Kind::Ellipsis)
            || self.at_declaration()
            || self.at_standard_attribute()
    }

    /// `None` if there is no qualifier.
    fn qualifiers(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<Option<Qualifiers>> {
        let mut all = None;
        loop {
            self.attributes(attributes)?;
            let Some(qualifier) = self.qualifier() else { return Ok(all) };
            all = Some(self.check.join_qualifiers(
                all.unwrap_or_default(),
                qualifier,
                self.token.span,
            ));
            self.advance();
        }
    }

    fn array_suffix(&mut self, span: Span, attributes: &mut Vec<Attribute>) -> Parsed<Derivation> {
        let mut qualifiers = self.qualifiers(attributes)?;
        let is_static = self.eat_keyword(Keyword::Static);
        if is_static {
            qualifiers = Some(
                qualifiers.unwrap_or_default() | self.qualifiers(attributes)?.unwrap_or_default(),
            );
        }
        let is_unspecified =
            self.at(Kind::Star) && self.peek().kind == Kind::RightBracket && self.eat(Kind::Star);
        let length =
            if self.at(Kind::RightBracket) && !is_static { None } else { Some(self.assignment()?) };
        self.expect(Kind::RightBracket)?;
        Ok(Derivation::Array { length, is_unspecified, qualifiers, span })
    }

    /// What follows the opening parenthesis, which is at `span`.
    fn parameter_list(&mut self, span: Span) -> Parsed<Derivation> {
        let mut parameters = Box::new(Parameters {
            span,
            has_prototype: self.check.is_at_least(2023),
            ..Parameters::default()
        });
        let is_void = self.keyword == Keyword::Void
            || self.at_identifier()
                && self
                    .check
                    .typedef(self.token.name)
                    .is_some_and(|ty| self.check.unit.types.is_void(ty));
        if is_void && self.peek().kind == Kind::RightParen {
            self.advance();
            parameters.has_prototype = true;
        } else if !parameters.has_prototype
            && self.at_identifier()
            && !self.at_declaration()
            && matches!(self.peek().kind, Kind::Comma | Kind::RightParen)
        {
            self.identifier_list(&mut parameters)?;
        } else if !self.at(Kind::RightParen) {
            parameters.has_prototype = true;
            let start = self.check.begin_parameters();
            let result = self.parameter_declarations(&mut parameters);
            self.check.end_parameters(start, &mut parameters);
            result?;
        }
        self.expect(Kind::RightParen)?;
        Ok(Derivation::Function(parameters))
    }

    fn identifier_list(&mut self, parameters: &mut Parameters) -> Parsed<()> {
        while parameters.locals.is_empty() || self.eat(Kind::Comma) {
            let local = Local::new(self.identifier()?, Type::INT);
            parameters.locals.push(Local { flags: LocalFlags::PARAMETER, ..local });
        }
        Ok(())
    }

    fn parameter_declarations(&mut self, parameters: &mut Parameters) -> Parsed<()> {
        if self.at(Kind::Ellipsis) && !self.check.is_at_least(2023) {
            self.check.error(self.token.span, "ISO C requires a named parameter before '...'");
        }
        loop {
            if self.eat(Kind::Ellipsis) {
                parameters.is_variadic = true;
                return Ok(());
            }
            if !self.at(Kind::Identifier) && !self.at_standard_attribute() {
                return Err(self.expected("parameter declarator"));
            }
            let specifiers = self.specifiers(Vec::new())?;
            if specifiers.is_inferred {
                self.check.error(specifiers.span, "the type of a parameter cannot be inferred");
            }
            let declarator = self.declarator(&specifiers, Position::Parameter)?;
            parameters.has_unspecified_length |= declarator.has_unspecified_length;
            self.check.declare_parameter(&specifiers, &declarator);
            if !self.eat(Kind::Comma) {
                return Ok(());
            }
        }
    }
}
