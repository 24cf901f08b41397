//! The pragmas that affect declarations and statements.

use wyrm_ir::Align;
use wyrm_preprocess::{Kind, Name, Token, Warning};

use super::{Parsed, Parser};
use crate::ast::{Contraction, FloatPragmas};
use crate::check::{Argument, Attribute, Identifier};
use crate::options::Options;

/// What `push` has put aside.
#[derive(Default)]
pub struct Saved {
    /// With the label, if there was one.
    packings: Vec<(Name, Option<Align>)>,
    floats: Vec<FloatPragmas>,
}

impl Parser<'_, '_> {
    /// Reads the tokens of the current pragma as if they were a file of their own.
    /// A hint for a loop is returned, as the attribute that means the same.
    pub(super) fn pragma(&mut self) -> Option<Attribute> {
        let tokens = self.check.preprocessor.pragma(self.token).iter().rev();
        self.queued.extend(std::iter::once(Token::default()).chain(tokens.copied()));
        self.advance();
        let hint = self.pragma_line();
        if hint.is_ok() && !self.at(Kind::End) {
            self.check.warn(
                Warning::IgnoredPragmas,
                self.token.span,
                "extra tokens at end of pragma",
            );
        }
        while self.advance().kind != Kind::End {}
        hint.ok().flatten()
    }

    /// Takes the current token if it is this word.
    fn eat_word(&mut self, word: &str) -> bool {
        self.at(Kind::Identifier)
            && self.check.spelling(self.token.name) == word.as_bytes()
            && self.eat(Kind::Identifier)
    }

    fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Parsed<T> {
        choices.iter().find(|(word, _)| self.eat_word(word)).map(|&(_, value)| value).ok_or_else(
            || {
                let words: Vec<_> = choices.iter().map(|(word, _)| format!("'{word}'")).collect();
                self.expected(&format!("one of {} in this pragma", words.join(", ")))
            },
        )
    }

    fn pragma_line(&mut self) -> Parsed<Option<Attribute>> {
        type Reader<'a, 'p> = fn(&mut Parser<'a, 'p>) -> Parsed<()>;
        let written = Identifier { name: self.token.name, span: self.token.span };
        if self.eat_word("unroll") || self.eat_word("nounroll") {
            let count = (!self.at(Kind::End)).then(|| self.conditional().map(Argument::Expr));
            let effect = self.check.attribute_effect(written, count.transpose()?.as_slice());
            return Ok(effect.map(|effect| Attribute { effect, written }));
        }
        let _namespace = self.eat_word("GCC") || self.eat_word("clang");
        let readers: [(&str, Reader); 12] = [
            ("pack", |this| this.parenthesized(Self::pack)),
            ("weak", Self::weak),
            ("redefine_extname", Self::redefine_extname),
            ("float_control", |this| this.parenthesized(Self::float_control)),
            ("STDC", Self::standard_pragma),
            ("OPENCL", Self::opencl_pragma),
            ("visibility", Self::visibility),
            ("attribute", Self::attribute_pragma),
            ("fp", Self::float_options),
            ("optimize", |this| this.on_or_off().map(|it| this.check.pragmas.is_unoptimized = !it)),
            ("ms_struct", |this| this.only_default(&["off", "reset"])),
            ("scalar_storage_order", |this| this.only_default(&["default"])),
        ];
        match readers.iter().find(|(word, _)| self.eat_word(word)) {
            Some((_, reader)) => reader(self).map(|()| None),
            None => Err(self.unsupported_pragma()),
        }
    }

    fn unsupported_pragma(&mut self) -> super::Reported {
        let word =
            String::from_utf8_lossy(self.token.spelling(&self.check.preprocessor.session.names));
        let message = format!("the pragma or pragma option '{word}' is not supported");
        self.check.error(self.previous, message);
        super::Reported
    }

    /// A pragma of which only the settings that change nothing are supported.
    fn only_default(&mut self, settings: &[&str]) -> Parsed<()> {
        let is_default = settings.iter().any(|it| self.eat_word(it));
        if is_default { Ok(()) } else { Err(self.unsupported_pragma()) }
    }

    fn pack(&mut self) -> Parsed<()> {
        let (is_push, is_pop) = (self.eat_word("push"), self.eat_word("pop"));
        let (mut label, mut packing) = (Name::EMPTY, (!is_push && !is_pop).then_some(None));
        while !self.at(Kind::RightParen) {
            if is_push || is_pop {
                self.expect(Kind::Comma)?;
            }
            if self.at(Kind::Identifier) {
                (label, packing) = (self.word().name, None);
            } else {
                let bytes = self.conditional()?;
                packing = Some(self.check.alignment(bytes, true));
            }
        }
        let saved = &mut self.saved_pragmas.packings;
        if is_push {
            saved.push((label, self.check.pragmas.packing));
        } else if is_pop
            && let Some(index) = saved.iter().rposition(|it| label == Name::EMPTY || it.0 == label)
        {
            self.check.pragmas.packing = saved[index].1;
            saved.truncate(index);
        } else if is_pop {
            self.check.warn(
                Warning::IgnoredPragmas,
                self.previous,
                "#pragma pack(pop) has nothing to pop",
            );
        }
        self.check.pragmas.packing = packing.unwrap_or(self.check.pragmas.packing);
        Ok(())
    }

    fn weak(&mut self) -> Parsed<()> {
        let name = self.identifier()?;
        let target = if self.eat(Kind::Equal) { Some(self.identifier()?.name) } else { None };
        self.check.make_weak(name, target);
        Ok(())
    }

    fn redefine_extname(&mut self) -> Parsed<()> {
        let names = (self.identifier()?.name, self.identifier()?.name);
        self.check.pragmas.link_names.push(names);
        Ok(())
    }

    fn visibility(&mut self) -> Parsed<()> {
        if self.choice(&[("push", true), ("pop", false)])? {
            let word = self.parenthesized(|this| {
                if this.at(Kind::Identifier) {
                    Ok(this.word())
                } else {
                    Err(this.expected("a visibility"))
                }
            })?;
            let visibility = self.check.visibility(word);
            self.check.pragmas.visibility.extend(visibility);
        } else if self.check.pragmas.visibility.pop().is_none() {
            self.check.error(self.previous, "#pragma visibility pop with no matching push");
        }
        Ok(())
    }

    fn attribute_pragma(&mut self) -> Parsed<()> {
        if self.at(Kind::Identifier) && self.peek().kind == Kind::Dot {
            let _namespace = (self.advance(), self.advance());
        }
        if self.eat_word("pop") {
            if self.check.pragmas.function_attributes.pop().is_none() {
                self.check
                    .error(self.previous, "'#pragma clang attribute pop' with no matching push");
            }
            return Ok(());
        }
        if self.eat_word("push") {
            self.check.pragmas.function_attributes.push(Vec::new());
        }
        if !self.eat(Kind::LeftParen) {
            return Ok(());
        }
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        self.expect(Kind::Comma)?;
        self.choice(&[("apply_to", ())])?;
        self.expect(Kind::Equal)?;
        if attributes.is_empty() {
            self.skip_past(Kind::LeftParen, Kind::RightParen);
            return Ok(());
        }
        let subject = |this: &mut Self| {
            if this.eat_word("function") { Ok(()) } else { Err(this.unsupported_pragma()) }
        };
        if self.eat_word("any") { self.parenthesized(subject) } else { subject(self) }?;
        match self.check.pragmas.function_attributes.last_mut() {
            Some(group) => group.extend(attributes),
            None => {
                _ = self
                    .check
                    .error(self.previous, "'#pragma clang attribute' with no matching push")
            }
        }
        self.expect(Kind::RightParen)
    }

    fn standard_pragma(&mut self) -> Parsed<()> {
        let switch = [("ON", Some(true)), ("OFF", Some(false)), ("DEFAULT", None)];
        if self.eat_word("FENV_ACCESS") {
            self.check.pragmas.floats.is_strict = self.choice(&switch)?;
        } else if self.eat_word("FP_CONTRACT") {
            let is_on = self.choice(&switch)?;
            self.check.pragmas.floats.contraction =
                is_on.map(|is_on| if is_on { Contraction::On } else { Contraction::Off });
        } else if self.eat_word("CX_LIMITED_RANGE") {
            // It only permits less care.
            self.choice(&switch)?;
        } else {
            return Err(self.unsupported_pragma());
        }
        Ok(())
    }

    /// An extension that exists is always on, so enabling it only checks its name.
    fn opencl_pragma(&mut self) -> Parsed<()> {
        if !self.eat_word("EXTENSION") {
            return self.standard_pragma();
        }
        let extension = self.identifier()?;
        self.expect(Kind::Colon)?;
        let is_enabled = self.choice(&[("enable", true), ("disable", false)])?;
        let name = str::from_utf8(self.check.spelling(extension.name)).unwrap_or_default();
        let exists = Options::OPENCL_EXTENSIONS.contains(&name)
            || name == "cl_khr_fp64" && self.check.has_fp64();
        if is_enabled && !exists {
            let message = format!("unsupported OpenCL extension '{name}' ignored");
            self.check.warn(Warning::IgnoredPragmas, extension.span, message);
        }
        Ok(())
    }

    fn on_or_off(&mut self) -> Parsed<bool> {
        self.choice(&[("on", true), ("off", false)])
    }

    fn float_options(&mut self) -> Parsed<()> {
        while !self.at(Kind::End) {
            if self.eat_word("contract") {
                let modes = [
                    ("on", Contraction::On),
                    ("off", Contraction::Off),
                    ("fast", Contraction::Fast),
                ];
                self.check.pragmas.floats.contraction =
                    Some(self.parenthesized(|this| this.choice(&modes))?);
            } else if self.eat_word("reassociate") {
                self.check.pragmas.floats.may_reassociate =
                    Some(self.parenthesized(Self::on_or_off)?);
            } else if self.eat_word("exceptions") {
                let modes = [("ignore", false), ("maytrap", true), ("strict", true)];
                self.check.pragmas.floats.is_strict =
                    Some(self.parenthesized(|this| this.choice(&modes))?);
            } else {
                return Err(self.unsupported_pragma());
            }
        }
        Ok(())
    }

    fn float_control(&mut self) -> Parsed<()> {
        let before = self.check.pragmas.floats;
        if self.eat_word("pop") {
            self.check.pragmas.floats = self.saved_pragmas.floats.pop().unwrap_or(before);
            return Ok(());
        }
        if !self.eat_word("push") {
            let is_precision = self.choice(&[("precise", true), ("except", false)])?;
            self.expect(Kind::Comma)?;
            let (is_on, floats) = (self.on_or_off()?, &mut self.check.pragmas.floats);
            *if is_precision { &mut floats.is_precise } else { &mut floats.is_strict } =
                Some(is_on);
            if !self.eat(Kind::Comma) {
                return Ok(());
            }
            self.choice(&[("push", ())])?;
        }
        self.saved_pragmas.floats.push(before);
        Ok(())
    }
}
