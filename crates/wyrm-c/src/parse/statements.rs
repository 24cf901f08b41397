//! Statements. Labels and `else if` arms are read in loops, so chains of them do not nest.

use wyrm_preprocess::{Kind, Span};

use super::{Keyword, Parsed, Parser, Reported};
use crate::ast::{ExprId, StmtId, StmtKind, SymbolFlags};
use crate::check::{Attribute, Effect};

impl Parser<'_, '_> {
    /// From one brace to the other, into the open block.
    pub(super) fn block_items(&mut self) -> Parsed<()> {
        let (opening, floats) = (self.advance().span, self.check.pragmas.floats);
        while !matches!(self.token.kind, Kind::RightBrace | Kind::End) {
            if self.block_item().is_err() {
                self.recover();
            }
        }
        self.check.pragmas.floats = floats;
        if self.eat(Kind::RightBrace) {
            return Ok(());
        }
        self.check
            .error(self.previous, "expected '}'")
            .after_token()
            .note(opening, "to match this '{'");
        // The blocks around this one are not closed either, which need not be said.
        self.check.session().stop();
        Err(Reported)
    }

    fn block_item(&mut self) -> Parsed<()> {
        let attributes = self.labels()?;
        let keyword = self.keyword;
        match keyword {
            _ if self.at(Kind::RightBrace) => Ok(()),
            Keyword::Extension => {
                self.advance();
                self.as_extension(|this| this.nested(Self::block_item))
            }
            Keyword::Label => self.local_labels(),
            _ if self.at_declaration() || self.at_unknown_type() => self.declaration(attributes),
            _ => self.attributed_statement(&attributes).map(|id| self.check.append_statement(id)),
        }
    }

    fn at_prefix(&mut self) -> bool {
        match self.keyword {
            Keyword::Case | Keyword::Default | Keyword::Attribute => true,
            Keyword::None if self.at(Kind::Identifier) => self.peek().kind == Kind::Colon,
            _ => self.at(Kind::Pragma) || self.at_standard_attribute(),
        }
    }

    /// Adds any labels and pragmas to the open block. Returns the attributes of what follows them.
    fn labels(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.at_prefix() {
            let span = self.token.span;
            match (self.token.kind, self.keyword) {
                (Kind::Pragma, _) => attributes.extend(self.pragma_in_block()),
                (_, Keyword::Case | Keyword::Default) => {
                    let is_case = self.keyword == Keyword::Case;
                    self.advance();
                    let values = if is_case { Some(self.range()?) } else { None };
                    self.expect(Kind::Colon)?;
                    self.check.case(values, span);
                    attributes.clear();
                }
                (Kind::Identifier, Keyword::None) => self.named_label(&mut attributes)?,
                _ => self.attributes(&mut attributes)?,
            }
        }
        Ok(attributes)
    }

    fn named_label(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<()> {
        let (label, _colon) = (self.word(), self.advance());
        self.gnu_attributes(attributes)?;
        let is_labels_own = |it: &mut Attribute| {
            matches!(
                it.effect,
                Effect::Flag(SymbolFlags::UNUSED | SymbolFlags::HOT | SymbolFlags::COLD)
            )
        };
        let may_be_unused = attributes.extract_if(.., is_labels_own).count() > 0;
        self.check.define_label(label, may_be_unused);
        Ok(())
    }

    fn pragma_in_block(&mut self) -> Option<Attribute> {
        let (before, span) = (self.check.pragmas.floats, self.token.span);
        let hint = self.pragma();
        if self.check.pragmas.floats != before {
            self.check.append(StmtKind::FloatPragmas(self.check.pragmas.floats), span);
        }
        hint
    }

    /// `low` or `low ... high`
    pub(super) fn range(&mut self) -> Parsed<(ExprId, Option<ExprId>)> {
        let low = self.conditional()?;
        if !self.eat(Kind::Ellipsis) {
            return Ok((low, None));
        }
        self.check.extension(self.previous, "a range");
        Ok((low, Some(self.conditional()?)))
    }

    fn local_labels(&mut self) -> Parsed<()> {
        self.advance();
        loop {
            let label = self.identifier()?;
            self.check.declare_label(label);
            if !self.eat(Kind::Comma) {
                return self.semicolon("label declaration");
            }
        }
    }

    /// The body of a selection or a loop.
    fn substatement(&mut self) -> Parsed<StmtId> {
        self.nested(|this| {
            if !this.at_prefix() {
                return this.statement();
            }
            this.implied_block(|this| {
                this.labels().and_then(|attributes| this.attributed_statement(&attributes))
            })
        })
    }

    /// A statement, with what is added to the open block while it is read.
    fn implied_block(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Parsed<StmtId>,
    ) -> Parsed<StmtId> {
        let block = self.check.begin_block();
        let result = inside(self).map(|last| self.check.append_statement(last));
        let id = self.check.end_implied_block(block, self.previous);
        result.map(|()| id)
    }

    #[inline]
    fn attributed_statement(&mut self, attributes: &[Attribute]) -> Parsed<StmtId> {
        if attributes.is_empty() {
            return self.statement();
        }
        let span = self.token.span;
        let effects = self.check.statement_attributes(attributes, self.at(Kind::Semicolon));
        self.statement().map(|statement| self.check.attributed(effects, statement, span))
    }

    fn statement(&mut self) -> Parsed<StmtId> {
        let span = self.token.span;
        let (kind, what) = match (self.token.kind, self.keyword) {
            (Kind::LeftBrace, _) => return self.block(),
            (_, Keyword::If) => return self.scoped(Self::if_chain),
            (_, Keyword::Switch) => return self.scoped(Self::switch),
            (_, Keyword::While | Keyword::For) => {
                return self.scoped(|this| this.implied_block(Self::loop_statement));
            }
            (Kind::Semicolon, _) => (StmtKind::Empty, "statement"),
            (_, Keyword::Do) => (self.scoped(Self::do_while)?, "do/while statement"),
            (_, Keyword::Asm) => (self.asm_statement()?, "asm statement"),
            (_, Keyword::Goto | Keyword::Break | Keyword::Continue | Keyword::Return) => {
                (self.jump()?, "statement")
            }
            _ => {
                let expr = self.expression()?;
                self.semicolon("expression")?;
                let is_result = self.at(Kind::RightBrace) && self.peek().kind == Kind::RightParen;
                let value =
                    if is_result { self.check.value(expr) } else { self.check.discarded(expr) };
                return Ok(self.check.statement(StmtKind::Expr(value), span));
            }
        };
        self.semicolon(what)?;
        Ok(self.check.statement(kind, span))
    }

    fn block(&mut self) -> Parsed<StmtId> {
        let block = self.check.begin_block();
        let result = self.scoped(|this| this.nested(Self::block_items));
        let id = self.check.end_block(block, self.previous);
        result.map(|()| id)
    }

    pub(super) fn statement_expression(&mut self, span: Span) -> Parsed<ExprId> {
        if !self.check.is_in_body() {
            self.check.error(span, "statement expression not allowed outside a function body");
            return Err(Reported);
        }
        let block = self.check.begin_statement_expression(span);
        let result = self.scoped(Self::block_items);
        let expr = self.check.end_statement_expression(block, span);
        result.map(|()| expr)
    }

    fn condition(&mut self) -> Parsed<ExprId> {
        self.expression().map(|expr| self.check.condition(expr))
    }

    fn if_chain(&mut self) -> Parsed<StmtId> {
        let (mut arms, mut is_decided) = (Vec::new(), false);
        let (mut last, mut otherwise) = loop {
            let (span, condition) = (self.advance().span, self.parenthesized(Self::condition)?);
            let known = self.check.literal_truth(condition);
            let arm = (
                span,
                condition,
                self.branch(is_decided || known == Some(false), Self::substatement)?,
            );
            is_decided |= known == Some(true);
            if !self.eat_keyword(Keyword::Else) {
                break (arm, None);
            }
            if self.keyword != Keyword::If {
                break (arm, Some(self.branch(is_decided, Self::substatement)?));
            }
            arms.push(arm);
        };
        loop {
            let (span, condition, then) = last;
            let statement = self.check.statement(StmtKind::If { condition, then, otherwise }, span);
            let Some(earlier) = arms.pop() else { return Ok(statement) };
            (last, otherwise) = (earlier, Some(statement));
        }
    }

    fn switch(&mut self) -> Parsed<StmtId> {
        let (span, value) = (self.advance().span, self.parenthesized(Self::expression)?);
        self.check.begin_switch(value);
        let result = self.substatement();
        let body = result
            .as_ref()
            .copied()
            .unwrap_or_else(|_| self.check.statement(StmtKind::Empty, span));
        let statement = self.check.end_switch(body, span);
        result.map(|_| statement)
    }

    fn loop_body(&mut self) -> Parsed<StmtId> {
        self.check.enter_loop();
        let body = self.substatement();
        self.check.leave_loop();
        body
    }

    fn loop_statement(&mut self) -> Parsed<StmtId> {
        let (is_for, span) = (self.keyword == Keyword::For, self.advance().span);
        let (condition, step) = self.parenthesized(|this| {
            if is_for { this.for_clauses() } else { Ok((Some(this.condition()?), None)) }
        })?;
        let body = self.loop_body()?;
        Ok(self.check.statement(StmtKind::Loop { condition, step, body }, span))
    }

    /// Adds the first clause to the open block, and returns the other two.
    fn for_clauses(&mut self) -> Parsed<(Option<ExprId>, Option<ExprId>)> {
        let span = self.token.span;
        let is_extension = self.keyword == Keyword::Extension && {
            let next = self.peek();
            self.starts_type_name(next)
        };
        if self.at_declaration()
            || self.at_unknown_type()
            || self.at_standard_attribute()
            || is_extension
        {
            self.check.extension_before(1999, span, "a declaration in a 'for' loop");
            self.declaration(Vec::new())?;
        } else if !self.eat(Kind::Semicolon) {
            let first = self.discarded()?;
            self.check.append(StmtKind::Expr(first), span);
            self.expect(Kind::Semicolon)?;
        }
        let condition = if self.at(Kind::Semicolon) { None } else { Some(self.condition()?) };
        self.expect(Kind::Semicolon)?;
        Ok((condition, if self.at(Kind::RightParen) { None } else { Some(self.discarded()?) }))
    }

    fn discarded(&mut self) -> Parsed<ExprId> {
        self.expression().map(|expr| self.check.discarded(expr))
    }

    fn do_while(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let body = self.loop_body()?;
        if !self.eat_keyword(Keyword::While) {
            return Err(self.expected("'while' in do/while loop"));
        }
        Ok(StmtKind::DoWhile { body, condition: self.parenthesized(Self::condition)? })
    }

    fn jump(&mut self) -> Parsed<StmtKind> {
        let (keyword, span) = (self.keyword, self.advance().span);
        Ok(match keyword {
            Keyword::Break => self.check.break_statement(span),
            Keyword::Continue => self.check.continue_statement(span),
            Keyword::Return => {
                let value = if self.at(Kind::Semicolon) { None } else { Some(self.expression()?) };
                self.check.return_statement(value, span)
            }
            _ if self.eat(Kind::Star) => {
                self.expression().map(|address| self.check.computed_goto(address, span))?
            }
            _ => StmtKind::Goto(self.identifier().map(|label| self.check.jump_to(label))?),
        })
    }
}
