//! Conditional assembly. A branch that is not taken is skipped at once, so other statements never
//! ask whether they count.

use crate::assembler::Assembler;
use crate::error::{Fault, show};
use crate::scanner::{Keyword, Scanner};
use crate::source::Reader;

impl Assembler<'_> {
    /// `test` is what follows `.if` in the directive's name.
    pub(super) fn open_condition(
        &mut self,
        test: &[u8],
        scanner: &mut Scanner<'_>,
        reader: &mut Reader<'_>,
    ) -> Result<(), Fault> {
        let start = self.location;
        let mut holds = self.test(test, scanner)?;
        let mut is_last = false;
        while !holds {
            let (name, mut rest) = next_branch(reader)?;
            match &*name {
                b".endif" => return Ok(()),
                b".else" => (holds, is_last) = (true, true),
                _ => holds = self.constant(&mut rest)? != 0,
            }
            rest.expect_end()?;
        }
        self.conditions.push((start, is_last));
        Ok(())
    }

    /// The branch that was taken has ended, so the others are skipped.
    pub(super) fn leave_branch(
        &mut self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        reader: &mut Reader<'_>,
    ) -> Result<(), Fault> {
        if self.close_condition()? {
            return Err(format!("{} after '.else'", show(name)));
        }
        scanner.take_rest();
        while *next_branch(reader)?.0 != *b".endif" {}
        Ok(())
    }

    /// Returns whether the branch was the `.else`.
    pub(super) fn close_condition(&mut self) -> Result<bool, Fault> {
        let is_open = self.conditions.len() > self.outer_conditions;
        Ok(self.conditions.pop_if(|_| is_open).ok_or("there is no '.if' to continue or close")?.1)
    }

    fn test(&mut self, test: &[u8], scanner: &mut Scanner<'_>) -> Result<bool, Fault> {
        Ok(match test {
            b"" | b"ne" => self.constant(scanner)? != 0,
            b"eq" => self.constant(scanner)? == 0,
            b"lt" => self.constant(scanner)? < 0,
            b"le" => self.constant(scanner)? <= 0,
            b"gt" => self.constant(scanner)? > 0,
            b"ge" => self.constant(scanner)? >= 0,
            b"def" | b"ndef" | b"notdef" => {
                let symbol = self.symbols.find(&scanner.name()?);
                symbol.is_some_and(|id| !self.symbols[id].is_undefined()) == (test == b"def")
            }
            b"b" | b"nb" => scanner.take_rest().is_empty() == (test == b"b"),
            b"c" | b"nc" => {
                let first = scanner.take_while(|byte| byte != b',').trim_ascii();
                scanner.expect(b',')?;
                (first == scanner.take_rest()) == (test == b"c")
            }
            b"eqs" | b"nes" => {
                let first = scanner.string()?;
                scanner.expect(b',')?;
                (first == scanner.string()?) == (test == b"eqs")
            }
            _ => return Err(format!("unsupported directive {}", show(&[b".if", test].concat()))),
        })
    }
}

/// Skips to the `.else`, `.elseif` or `.endif` of the current condition.
fn next_branch<'t>(reader: &mut Reader<'t>) -> Result<(Keyword, Scanner<'t>), Fault> {
    let mut depth = 0;
    for mut statement in reader {
        let name = statement.keyword();
        match &*name {
            [b'.', b'i', b'f', ..] => depth += 1,
            b".else" | b".elseif" | b".endif" if depth == 0 => return Ok((name, statement)),
            b".endif" => depth -= 1,
            _ => {}
        }
    }
    Err("'.if' without '.endif'".into())
}
