//! Fills the operands into a template of inline assembly: `$0`, `${1:k}` and so on.
//!
//! A symbol or label is written as a made-up name, which [`Filled::target`] knows. So the program's
//! own names, whatever bytes they hold, never pass through the parser.

use wyrm_object::Target;

use crate::encoding::{Mem, Operand, Reference, Reg, RegKind, Segment};

const PLACEHOLDER: &str = ".Lwyrm.operand.";

#[derive(Default)]
pub struct Filled {
    pub text: Vec<u8>,
    targets: Vec<Target>,
}

/// Fails with the part of the template that is not understood.
pub fn fill(mut template: &[u8], operands: &[Operand]) -> Result<Filled, String> {
    let mut filled = Filled::default();
    // Of `$(first$|second$)`, the first is for AT&T syntax.
    let mut is_other_syntax = false;
    while let Some((&first, after)) = template.split_first() {
        let length = match (first, after) {
            (b'$', [b'{', ..]) => {
                template.iter().position(|&byte| byte == b'}').map_or(template.len(), |end| end + 1)
            }
            (b'$', _) => {
                1 + after
                    .iter()
                    .take_while(|byte| byte.is_ascii_digit())
                    .count()
                    .max(1)
                    .min(after.len())
            }
            _ => 1,
        };
        let token;
        (token, template) = template.split_at(length);
        match token {
            b"$(" | b"$)" => is_other_syntax = false,
            b"$|" => is_other_syntax = true,
            _ if is_other_syntax => {}
            b"$$" => filled.text.push(b'$'),
            // Labels are private to each copy of the text, so any number is unique.
            b"${:uid}" => filled.text.push(b'0'),
            b"${:comment}" => filled.text.push(b'#'),
            b"${:private}" => filled.text.extend(b".L"),
            [b'$', ..] => {
                let text = filled
                    .substitute(token, operands)
                    .ok_or_else(|| token.escape_ascii().to_string())?;
                filled.text.extend(text.bytes());
            }
            _ => filled.text.push(first),
        }
    }
    Ok(filled)
}

impl Filled {
    /// What a made-up name stands for.
    pub fn target(&self, name: &[u8]) -> Option<Target> {
        let index: usize = str::from_utf8(name).ok()?.strip_prefix(PLACEHOLDER)?.parse().ok()?;
        self.targets.get(index).copied()
    }

    fn substitute(&mut self, token: &[u8], operands: &[Operand]) -> Option<String> {
        let token = str::from_utf8(token).ok()?.trim_matches(['$', '{', '}']);
        let (number, modifier) = token.split_once(':').unwrap_or((token, ""));
        Some(match (*operands.get(number.parse::<usize>().ok()?)?, modifier) {
            (Operand::Reg(reg), "a") => format!("({reg})"),
            (Operand::Reg(reg), "A") => format!("*{reg}"),
            (Operand::Reg(reg), "V") => reg.to_string().split_off(1),
            (Operand::Reg(reg), _) => resized(reg, modifier)?.to_string(),
            (Operand::Mem(mem), "H") => {
                self.memory(Mem { displacement: mem.displacement.checked_add(8)?, ..mem })
            }
            (Operand::Mem(mem), "A") => format!("*{}", self.memory(mem)),
            (Operand::Mem(mem), _) => self.memory(mem),
            (Operand::Imm(value), "n") => value.wrapping_neg().to_string(),
            (Operand::Imm(value), "a" | "c" | "p" | "P") => value.to_string(),
            (Operand::Imm(value), _) => format!("${value}"),
            (Operand::Address(target, addend), "a") => {
                format!("{}(%rip)", self.reference(target, addend))
            }
            (Operand::Address(target, addend), "c" | "l" | "p" | "P") => {
                self.reference(target, addend)
            }
            (Operand::Address(target, addend), _) => format!("${}", self.reference(target, addend)),
        })
    }

    fn reference(&mut self, reference: Reference, addend: i64) -> String {
        self.targets.push(reference.target);
        format!("{PLACEHOLDER}{}{}{addend:+}", self.targets.len() - 1, reference.modifier.suffix())
    }

    /// A zero displacement is left out, so that a template can put its own in front.
    fn memory(&mut self, mem: Mem) -> String {
        let segment = mem.segment.map_or("", Segment::prefix);
        let displacement = match mem.reference {
            Some(reference) => self.reference(reference, mem.displacement.into()),
            None if mem.displacement == 0 && mem.base.is_some() => String::new(),
            None => mem.displacement.to_string(),
        };
        format!("{segment}{displacement}{}", mem.registers())
    }
}

fn resized(reg: Reg, modifier: &str) -> Option<Reg> {
    let is_vector = matches!(reg.kind, RegKind::Xmm | RegKind::Ymm);
    Some(match modifier {
        "" | "P" => reg,
        "x" if is_vector => Reg::xmm(reg.number),
        "t" if is_vector => Reg::ymm(reg.number),
        _ if is_vector || reg.kind == RegKind::St => return None,
        "b" => Reg::gpr(reg.number, 1),
        "h" if reg.number < 4 => Reg::high_byte(reg.number),
        "w" => Reg::gpr(reg.number, 2),
        "k" => Reg::gpr(reg.number, 4),
        "q" => Reg::gpr(reg.number, 8),
        _ => return None,
    })
}
