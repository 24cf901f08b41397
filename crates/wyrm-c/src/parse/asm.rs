//! `asm`, inside and outside functions.

use wyrm_preprocess::{Kind, Name};

use super::{Keyword, Parsed, Parser};
use crate::ast::{Asm, StmtKind};
use crate::check::WrittenOperand;

impl Parser<'_, '_> {
    pub(super) fn file_asm(&mut self) -> Parsed<()> {
        let (span, (text, _)) = (self.advance().span, self.parenthesized(Self::strings)?);
        let text = self.check.unit.bytes.add(text);
        self.check.unit.file_asm.push((span, text));
        self.semicolon("top-level asm block")
    }

    pub(super) fn asm_statement(&mut self) -> Parsed<StmtKind> {
        let (span, mut asm) = (self.advance().span, Asm::default());
        while matches!(self.keyword, Keyword::Volatile | Keyword::Inline | Keyword::Goto) {
            asm.is_volatile |= self.keyword == Keyword::Volatile;
            self.advance();
        }
        self.expect(Kind::LeftParen)?;
        let (template, _) = self.strings()?;
        asm.is_extended = self.at(Kind::Colon);
        let operands = [self.asm_section(Self::asm_operand)?, self.asm_section(Self::asm_operand)?];
        asm.clobbers = self
            .asm_section(|this| this.strings().map(|(text, _)| this.check.unit.bytes.add(text)))?;
        asm.labels =
            self.asm_section(|this| this.identifier().map(|label| this.check.jump_to(label)))?;
        self.expect(Kind::RightParen)?;
        Ok(self.check.asm_statement(asm, template, operands, span))
    }

    /// A colon and a list, either of which may be absent.
    fn asm_section<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.eat(Kind::Colon) && !self.at(Kind::Colon) && !self.at(Kind::RightParen) {
            while items.is_empty() || self.eat(Kind::Comma) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    fn asm_operand(&mut self) -> Parsed<WrittenOperand> {
        let mut name = Name::EMPTY;
        if self.eat(Kind::LeftBracket) {
            name = self.identifier()?.name;
            self.expect(Kind::RightBracket)?;
        }
        let (span, (constraint, _)) = (self.token.span, self.strings()?);
        Ok(WrittenOperand { name, constraint, span, value: self.parenthesized(Self::expression)? })
    }
}
