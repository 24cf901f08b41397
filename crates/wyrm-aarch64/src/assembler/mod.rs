//! The target's part of the assembler. An instruction is matched against each row of the encoding
//! table that has its mnemonic. Every extension is accepted, whatever `.arch` says.

mod operands;

use wyrm_assembler::{Assembler, Conventions, Fault, Machine, Scanner};
use wyrm_object::{A64Field, Architecture, FixupKind};

use self::operands::{Matcher, register};
use crate::encoding::{ROWS, Register, View};

pub struct Parser;

/// Another instruction to try, with this done to its immediate, if one has no row that fits.
type Substitute = (&'static [u8], &'static [u8], fn(i64) -> i64);

const SUBSTITUTES: [Substitute; 11] = [
    (b"add", b"sub", i64::wrapping_neg),
    (b"sub", b"add", i64::wrapping_neg),
    (b"cmp", b"cmn", i64::wrapping_neg),
    (b"cmn", b"cmp", i64::wrapping_neg),
    (b"bic", b"and", |it| !it),
    (b"orn", b"orr", |it| !it),
    (b"eon", b"eor", |it| !it),
    (b"ldr", b"ldur", |it| it),
    (b"str", b"stur", |it| it),
    (b"prfm", b"prfum", |it| it),
    (b"ldapr", b"ldapur", |it| it),
];

impl Machine for Parser {
    fn conventions(&self) -> Conventions {
        Conventions {
            architecture: Architecture::AArch64,
            has_hash_comments: false,
            word_size: 4,
            align_is_logarithm: true,
        }
    }

    fn instruction(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        let mut matcher = Matcher::new(assembler);
        let mut attempt = |name: &[u8], change| {
            let mut rows = ROWS.iter().filter(|row| row.name.as_bytes().first() == name.first());
            rows.find_map(|row| scanner.attempt(|ahead| matcher.row(row, name, change, ahead)))
        };
        let matched = attempt(name, |it| it).or_else(|| {
            SUBSTITUTES.iter().find_map(|&(from, to, change)| {
                attempt(&[to, name.strip_prefix(from)?].concat(), change)
            })
        });
        let Some(bits) = matched else { return Err(matcher.explain(name)) };
        matcher.append(bits)
    }

    fn directive(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Option<Result<(), Fault>> {
        Some(match name {
            b".arch" | b".arch_extension" | b".cpu" | b".aeabi_subsection"
            | b".aeabi_attribute" => Ok(_ = scanner.take_rest()),
            b".tlsdesccall" => assembler.expression(scanner).and_then(|variable| {
                let symbol = variable.symbol.ok_or("expected a thread-local variable")?;
                let kind = FixupKind::A64(A64Field::TlsDescriptorCall);
                assembler.stream().fixup_ahead(0, kind, symbol.into(), variable.number);
                Ok(())
            }),
            _ => return None,
        })
    }

    fn modifier(&self, _: &[u8]) -> Option<FixupKind> {
        None
    }

    fn data_fixup(&self, _: FixupKind, _: usize) -> Option<FixupKind> {
        None
    }

    fn register(&self, scanner: &mut Scanner<'_>) -> Option<u16> {
        operands::code_of(&scanner.keyword())
    }

    fn dwarf_register(&self, scanner: &mut Scanner<'_>, assembler: &Assembler<'_>) -> Option<u16> {
        let Register { number, view } = register(scanner, assembler)?;
        Some(u16::from(number) + if let View::General { .. } = view { 0 } else { 64 })
    }
}

/// Whether a symbol with this name must be quoted, because it would be read as a register.
pub fn is_reserved_word(name: &[u8]) -> bool {
    let stem = name.split(|&byte| byte == b'.').next().unwrap_or(name);
    Register::named(&stem.to_ascii_lowercase()).is_some()
}

#[cfg(test)]
mod tests {
    use wyrm_object::{Chunk, Format, SymbolId};

    use super::*;

    #[test]
    fn every_row_is_read_as_it_is_printed() {
        let mut wrong = Vec::new();
        for (text, bits) in crate::encoding::examples() {
            let Some(bits) = bits else { continue };
            let mut chunk = Chunk::new(Architecture::AArch64, Format::Elf);
            let source = (&b"example"[..], text.clone().into());
            let outcome = wyrm_assembler::assemble_into(&mut chunk, source, &Parser, &mut |_| {
                SymbolId(0).into()
            });
            if outcome.is_err() || chunk.stream().bytes != bits.to_le_bytes() {
                wrong.push(text);
            }
        }
        assert_eq!(wrong, [""; 0]);
    }
}
