//! Initializers and their designators.

use wyrm_preprocess::Kind;

use super::{Parsed, Parser};
use crate::ast::Initializer;
use crate::check::Initialization;
use crate::types::Type;

impl Parser<'_, '_> {
    /// Returns the initializer, and the type as it completes it.
    pub(super) fn braced_initializer(&mut self, ty: Type) -> Parsed<(Initializer, Type)> {
        let (mut state, span) = (Initialization::new(ty), self.token.span);
        self.initializer_list(&mut state)?;
        Ok(self.check.finish_initializer(state, span))
    }

    fn initializer_list(&mut self, state: &mut Initialization) -> Parsed<()> {
        let span = self.token.span;
        self.expect(Kind::LeftBrace)?;
        if self.at(Kind::RightBrace) {
            self.check.extension_before(2023, span, "an empty initializer");
        }
        self.check.open_brace(state, span);
        self.nested(|this| this.braced_list(|this| this.designated_initializer(state)))?;
        state.close_brace();
        Ok(())
    }

    fn designated_initializer(&mut self, state: &mut Initialization) -> Parsed<()> {
        let mut repetitions = Vec::new();
        if self.at_identifier() && self.peek().kind == Kind::Colon {
            // The oldest GNU form, `member: value`.
            let member = self.word();
            self.check.designate_member(state, member);
            self.advance();
        } else if self.at(Kind::Dot) || self.at(Kind::LeftBracket) {
            self.check.extension_before(1999, self.token.span, "a designated initializer");
            let mut needs_equal = false;
            while self.at(Kind::Dot) || self.at(Kind::LeftBracket) {
                if self.advance().kind == Kind::Dot {
                    let member = self.identifier()?;
                    self.check.designate_member(state, member);
                    needs_equal = true;
                } else {
                    let (low, high) = self.range()?;
                    self.expect(Kind::RightBracket)?;
                    repetitions.extend(self.check.designate_elements(state, low, high));
                }
            }
            if !self.eat(Kind::Equal) && needs_equal {
                return Err(self.missing(Kind::Equal));
            }
        }
        if self.at(Kind::LeftBrace) {
            self.initializer_list(state)?;
        } else {
            let expr = self.assignment()?;
            self.check.initialize_next(state, expr);
        }
        while let Some(repetition) = repetitions.pop() {
            self.check.repeat(state, repetition);
        }
        Ok(())
    }
}
