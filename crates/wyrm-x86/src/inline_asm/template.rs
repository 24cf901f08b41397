//! Fills the operands into a template of inline assembly: `$0`, `${1:k}` and so on.
//!
//! A symbol or label is left as a hole. So the program's own names, whatever bytes they hold, are
//! either quoted by the object writer or never pass through the parser.

use std::fmt;
use std::io::Write;

use wyrm_ir::InlineAsm;
use wyrm_object::{Chunk, FixupKind, Target};

use crate::encoding::printer::{self, Text};
use crate::encoding::{Mem, Operand, Parser, Reg, RegKind, Syntax};

const PLACEHOLDER: &str = ".Lwyrm.operand.";

#[derive(Default)]
pub struct Filled {
    text: Vec<u8>,
    /// Each hole follows that many bytes of the text.
    holes: Vec<(usize, Target)>,
}

/// `unique` is the value of `${:uid}`. Fails with the part of the template that is not understood.
pub fn fill(asm: &InlineAsm, operands: &[Operand], unique: u64) -> Result<Filled, String> {
    let syntax = Syntax::intel_if(asm.intel_syntax);
    expand(asm, unique, |filled, number, modifier| {
        filled.operand(*operands.get(number)?, modifier, syntax)
    })
}

/// Whether the statement can be assembled by itself, whatever its operands turn out to be.
pub fn is_self_contained(asm: &InlineAsm) -> bool {
    let unknown = |filled: &mut Filled, _, _: &str| {
        filled.text.extend(b"(operand)");
        Some(())
    };
    // A faulty template is reported when it is filled in earnest.
    asm.template.is_empty()
        || expand(asm, 0, unknown)
            .map_or(true, |it| wyrm_assembler::is_self_contained(it.text, &Parser::default()))
}

fn expand(
    asm: &InlineAsm,
    unique: u64,
    operand: impl Fn(&mut Filled, usize, &str) -> Option<()>,
) -> Result<Filled, String> {
    let (mut filled, mut template) = (Filled::default(), &asm.template[..]);
    // Of `$(first$|second$)`, the first is for AT&T's syntax and the second for Intel's.
    let mut alternative = None;
    while !template.is_empty() {
        let token;
        (token, template) = template.split_at(token_length(template));
        match token {
            b"$(" => alternative = Some(0),
            b"$|" if let Some(index) = &mut alternative => *index += 1,
            b"$)" if alternative.is_some() => alternative = None,
            _ if alternative.is_some_and(|index| index != usize::from(asm.intel_syntax)) => {}
            b"$|" => filled.text.push(b'|'),
            b"$)" => filled.text.push(b'}'),
            b"$$" => filled.text.push(b'$'),
            b"${:uid}" => write!(filled, "{unique}"),
            b"${:comment}" => filled.text.push(b'#'),
            b"${:private}" => filled.text.extend(b".L"),
            [b'$', ..] => {
                let name = str::from_utf8(token).unwrap_or_default().trim_matches(['$', '{', '}']);
                let (number, modifier) = name.split_once(':').unwrap_or((name, ""));
                let written = number.parse().ok().and_then(|it| operand(&mut filled, it, modifier));
                written.ok_or_else(|| token.escape_ascii().to_string())?;
            }
            text => filled.text.extend(text),
        }
    }
    Ok(filled)
}

fn token_length(template: &[u8]) -> usize {
    let find = |wanted| template.iter().position(|&byte| byte == wanted);
    match template {
        [b'$', b'{', ..] => find(b'}').map_or(template.len(), |end| end + 1),
        [b'$', after @ ..] => {
            1 + after.iter().take_while(|it| it.is_ascii_digit()).count().max(1).min(after.len())
        }
        _ => find(b'$').unwrap_or(template.len()),
    }
}

impl Text for Filled {
    fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        self.text.write_fmt(text).expect("writing to a vector succeeds");
    }

    fn write_reference(&mut self, kind: FixupKind, target: Target, addend: i64) {
        self.holes.push((self.text.len(), target));
        self.text.extend(kind.modifier().bytes());
        if addend != 0 {
            write!(self, "{addend:+}");
        }
    }
}

impl Filled {
    /// The text before each hole with the hole's target, and then the rest.
    fn pieces(&self) -> impl Iterator<Item = (&[u8], Option<Target>)> {
        let ends = self.holes.iter().map(|&(end, target)| (end, Some(target)));
        ends.chain([(self.text.len(), None)]).scan(0, |start, (end, target)| {
            Some((&self.text[std::mem::replace(start, end)..end], target))
        })
    }

    /// Appends the text to a chunk of text.
    pub fn print(&self, chunk: &mut Chunk) {
        for (text, target) in self.pieces() {
            chunk.write_source(text);
            target
                .into_iter()
                .for_each(|target| chunk.write_reference(FixupKind::Absolute64, target, 0));
        }
    }

    /// The text with a made-up name in each hole.
    pub fn with_placeholders(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.text.len());
        for (index, (text, target)) in self.pieces().enumerate() {
            out.extend(text);
            out.extend(target.map(|_| format!("{PLACEHOLDER}{index}")).unwrap_or_default().bytes());
        }
        out
    }

    /// What a made-up name stands for.
    pub fn target(&self, name: &[u8]) -> Option<Target> {
        let index: usize = str::from_utf8(name).ok()?.strip_prefix(PLACEHOLDER)?.parse().ok()?;
        self.holes.get(index).map(|hole| hole.1)
    }

    fn operand(&mut self, operand: Operand, modifier: &str, syntax: Syntax) -> Option<()> {
        let plain = match (operand, modifier) {
            (Operand::Reg(_) | Operand::Mem(_), "A") => {
                self.text.extend((syntax == Syntax::Att).then_some(b'*'));
                operand
            }
            (Operand::Reg(reg), "a") => Mem::base(reg, 0).into(),
            (Operand::Reg(_), "V") => return self.operand(operand, "", Syntax::Intel),
            (Operand::Reg(reg), "z") => return self.suffix(reg.size()?, syntax),
            (Operand::Reg(reg), _) => resized(reg, modifier)?.into(),
            (Operand::Mem(mem), "H") => {
                Mem { displacement: mem.displacement.checked_add(8)?, ..mem }.into()
            }
            (Operand::Mem(mem @ Mem { base: Some(Reg::RIP), .. }), "P") => {
                Mem { base: None, ..mem }.into()
            }
            (Operand::Imm(value), "n") => {
                return self.operand(Operand::Imm(value.wrapping_neg()), "c", syntax);
            }
            (Operand::Imm(_), "a" | "c" | "p" | "P") => {
                return self.operand(operand, "", Syntax::Intel);
            }
            (Operand::Address(target, addend), "a") => {
                Mem { reference: Some(target), ..Mem::base(Reg::RIP, addend.try_into().ok()?) }
                    .into()
            }
            (Operand::Address(target, addend), "c" | "l" | "p" | "P") => {
                printer::reference(target, addend, self);
                return Some(());
            }
            (_, "" | "b" | "h" | "w" | "k" | "q" | "x" | "t" | "a" | "P") => operand,
            _ => return None,
        };
        printer::operand(plain, syntax, self);
        Some(())
    }

    /// Writes what AT&T's syntax appends to an instruction that works on this many bytes.
    fn suffix(&mut self, size: u8, syntax: Syntax) -> Option<()> {
        let letter = b"bwlq"[[1, 2, 4, 8].iter().position(|&it| it == size)?];
        self.text.extend((syntax == Syntax::Att).then_some(letter));
        Some(())
    }
}

fn resized(reg: Reg, modifier: &str) -> Option<Reg> {
    let is_vector = matches!(reg.kind, RegKind::Xmm | RegKind::Ymm);
    Some(match modifier {
        "" | "P" => reg,
        "x" if is_vector => Reg::xmm(reg.number),
        "t" if is_vector => Reg::ymm(reg.number),
        _ if reg.size().is_none() => return None,
        "b" => Reg::gpr(reg.number, 1),
        "h" if reg.number < 4 => Reg::high_byte(reg.number),
        "w" => Reg::gpr(reg.number, 2),
        "k" => Reg::gpr(reg.number, 4),
        "q" => Reg::gpr(reg.number, 8),
        _ => return None,
    })
}
