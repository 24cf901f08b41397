//! Declarations, function definitions and the translation unit.

use wyrm_preprocess::Kind;

use super::{Keyword, Parsed, Parser, Reported};
use crate::ast::{ExprId, StmtId};
use crate::check::{Attribute, Declarator, Mark, Position, Specifiers};

impl Parser<'_, '_> {
    pub(super) fn translation_unit(&mut self) {
        while !self.at(Kind::End) {
            let mark = self.check.mark();
            if self.external_declaration().is_err() {
                self.recover();
                self.eat(Kind::RightBrace);
            }
            self.check.forget_since(mark);
        }
    }

    fn external_declaration(&mut self) -> Parsed<()> {
        match (self.token.kind, self.keyword) {
            (Kind::Pragma, _) => _ = self.pragma(),
            (Kind::Semicolon, _) => _ = self.advance(),
            (_, Keyword::Asm) => self.file_asm()?,
            (_, Keyword::Extension) => {
                self.advance();
                self.as_extension(|this| this.nested(Self::external_declaration))?;
            }
            (Kind::Identifier | Kind::Star | Kind::LeftParen | Kind::LeftBracket, _) => {
                let mut attributes = Vec::new();
                self.attributes(&mut attributes)?;
                if !self.eat(Kind::Semicolon) {
                    self.declaration(attributes)?;
                }
            }
            _ => return Err(self.expected("a declaration")),
        }
        Ok(())
    }

    /// `attributes` are those that have been read before it.
    pub(super) fn declaration(&mut self, attributes: Vec<Attribute>) -> Parsed<()> {
        if self.keyword == Keyword::StaticAssert {
            return self.static_assertion();
        }
        let mark = self.check.mark();
        let specifiers = self.specifiers(attributes)?;
        if self.eat(Kind::Semicolon) {
            self.check.declare_nothing(&specifiers);
            return Ok(());
        }
        let mut declarator = self.declarator(&specifiers, Position::Declaration)?;
        if let Some(parameters) = &declarator.parameters
            && (self.at(Kind::LeftBrace)
                || !parameters.has_prototype
                    && !parameters.locals.is_empty()
                    && self.at_declaration())
        {
            return self.function_definition(&specifiers, declarator, mark);
        }
        loop {
            self.init_declarator(&specifiers, declarator, mark)?;
            if !self.eat(Kind::Comma) {
                return self.semicolon("declaration");
            }
            declarator = self.declarator(&specifiers, Position::Declaration)?;
        }
    }

    fn init_declarator(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        mark: Mark,
    ) -> Parsed<()> {
        let has_initializer = self.eat(Kind::Equal);
        let start = self.check.mark();
        let inferred_from = specifiers
            .is_inferred
            .then(|| self.infer_type(specifiers, &mut declarator, has_initializer))
            .transpose()?;
        let declared = self.check.declare(specifiers, &mut declarator, mark, has_initializer);
        let ty = self.check.declared_type(declared);
        let initializer = match inferred_from {
            Some(value) => Some(self.check.initialize_with(ty, value)),
            None if !has_initializer => None,
            None if self.at(Kind::LeftBrace) => Some(self.braced_initializer(ty)?),
            None => {
                let expr = self.assignment()?;
                if specifiers.is_constexpr {
                    self.check.check_exact(expr, ty);
                }
                Some(self.check.initialize_with(ty, expr))
            }
        };
        self.check.define(declared, initializer, start);
        Ok(())
    }

    /// Reads the initializer that gives the declarator its type.
    fn infer_type(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        has_initializer: bool,
    ) -> Parsed<ExprId> {
        if !has_initializer || declarator.ty != specifiers.ty {
            let message = "an inferred type needs a plain name and an initializer";
            self.check.error(declarator.identifier.span, message);
            return Err(Reported);
        }
        let is_braced = self.eat(Kind::LeftBrace);
        let expr = self.assignment()?;
        if is_braced {
            self.expect(Kind::RightBrace)?;
        }
        let value = self.check.value(expr);
        declarator.ty = self.check.type_of(value).with(specifiers.ty.qualifiers());
        Ok(value)
    }

    fn function_definition(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        mark: Mark,
    ) -> Parsed<()> {
        if !self.check.scopes.is_file_scope() || specifiers.is_inferred {
            self.check.error(self.token.span, "function definition is not allowed here");
            return Err(Reported);
        }
        self.check.begin_function(specifiers, &mut declarator);
        let body = self.function_body(&declarator, mark);
        self.check.end_function(body.as_ref().ok().copied(), mark);
        body.map(|_| ())
    }

    fn function_body(&mut self, declarator: &Declarator, mark: Mark) -> Parsed<StmtId> {
        while !self.at(Kind::LeftBrace) {
            if !self.at_declaration() || self.keyword == Keyword::StaticAssert {
                return Err(self.expected("function body after function declarator"));
            }
            let specifiers = self.specifiers(Vec::new())?;
            loop {
                let parameter = self.declarator(&specifiers, Position::Parameter)?;
                self.check.declare_old_style_parameter(&specifiers, &parameter);
                if !self.eat(Kind::Comma) {
                    break self.semicolon("declaration")?;
                }
            }
        }
        self.check.begin_body(declarator, mark);
        let block = self.check.begin_block();
        let closed = self.block_items();
        if closed.is_ok() {
            self.check.reach_end_of_body(block.first_statement, self.previous);
        }
        let body = self.check.end_block(block, self.previous);
        closed.map(|()| body)
    }

    pub(super) fn static_assertion(&mut self) -> Parsed<()> {
        let (span, mark) = (self.advance().span, self.check.mark());
        self.check.extension_before(2011, span, "'_Static_assert'");
        let (condition, message) = self.parenthesized(|this| {
            Ok((
                this.conditional()?,
                if this.eat(Kind::Comma) { Some(this.strings()?.0) } else { None },
            ))
        })?;
        self.check.static_assertion(condition, message.as_deref(), span);
        self.check.forget_since(mark);
        self.semicolon("static assertion")
    }
}
