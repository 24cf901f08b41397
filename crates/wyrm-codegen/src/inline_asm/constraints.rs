//! Parses the constraints of an inline assembly call, as LLVM spells them: `=&r,0,*m,~{memory}`.

use wyrm_ir::Unsupported;

use crate::registers::{Class, Reg, RegSet};

/// The constraints that only one machine has. A value is one that the machine handles itself.
pub trait Dialect: Copy {
    /// The meaning of a letter, or of `^` and two letters, or of `@` and a count of letters.
    fn letter(code: &str) -> Option<Code<Self>>;

    /// The meaning of a name in braces, given in lower case: a register, or `@cc` and a condition.
    fn named(name: &str) -> Option<Code<Self>>;

    /// The same for a clobber, which may also name what only overlaps an operand's register.
    fn clobbered(name: &str) -> Option<Code<Self>> {
        Self::named(name)
    }
}

/// One way to supply an operand.
#[derive(Clone, Copy, Debug)]
pub enum Code<D> {
    Any(Class),
    /// One of only these registers.
    Among(Class, RegSet),
    Fixed(Class, Reg),
    /// A register that is never allocated, such as the stack pointer. As an input it is taken to
    /// hold its value already.
    Reserved(Reg),
    Memory,
    /// A number that passes this test.
    Number(fn(i64) -> bool),
    Symbol,
    /// An input in the same place as this output.
    Tied(usize),
    Own(D),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output,
    /// An output that is written before all inputs are read.
    EarlyOutput,
    /// A block that `asm goto` may jump to.
    Label,
}

#[derive(Clone, Debug)]
pub struct Constraint<D> {
    pub direction: Direction,
    /// The argument is the operand's address.
    pub is_indirect: bool,
    /// The first alternative allows memory.
    pub prefers_memory: bool,
    /// A symbol is allowed and an ordinary register is not. `X` allows everything, but is meant to
    /// leave a symbol as it is.
    pub prefers_symbol: bool,
    /// Those of all alternatives, in order. There is at least one.
    pub codes: Vec<Code<D>>,
}

#[derive(Debug)]
pub struct Constraints<D> {
    /// Numbered as in the template.
    pub operands: Vec<Constraint<D>>,
    pub clobbers: Vec<Code<D>>,
}

impl<D> Code<D> {
    pub(super) fn fixed(&self) -> Option<Reg> {
        if let Self::Fixed(_, reg) = *self { Some(reg) } else { None }
    }
}

impl<D> Constraint<D> {
    pub(super) fn takes_number(&self, number: i64) -> bool {
        self.codes.iter().any(|code| matches!(code, Code::Number(takes) if takes(number)))
    }
}

impl<D: Dialect> Constraints<D> {
    /// Whether some input must be in the same place as this output.
    pub fn is_tied(&self, output: usize) -> bool {
        let mut codes = self.operands.iter().flat_map(|operand| &operand.codes);
        codes.any(|code| matches!(*code, Code::Tied(to) if to == output))
    }

    pub fn parse(text: &str) -> Result<Self, Unsupported> {
        let mut all = Self { operands: Vec::new(), clobbers: Vec::new() };
        for item in text.split(',').filter(|item| !item.is_empty()) {
            let unknown = || Unsupported(format!("the inline assembly constraint `{item}`"));
            match item.strip_prefix('~') {
                // The flags and memory are always assumed lost, and nothing is kept in other registers.
                Some(clobber) => {
                    all.clobbers.extend(braced(clobber).and_then(|it| D::clobbered(&it)))
                }
                None => all.operands.push(operand(item).ok_or_else(unknown)?),
            }
        }
        Ok(all)
    }
}

/// What is between braces, in lower case.
fn braced(code: &str) -> Option<String> {
    Some(code.strip_prefix('{')?.strip_suffix('}')?.to_ascii_lowercase())
}

fn operand<D: Dialect>(text: &str) -> Option<Constraint<D>> {
    let mut rest = text.trim_start_matches(['=', '&', '*', '%', '!']);
    let marks = &text[..text.len() - rest.len()];
    let direction = match (marks.contains('='), marks.contains('&')) {
        _ if marks.contains('!') => Direction::Label,
        (true, true) => Direction::EarlyOutput,
        (true, false) => Direction::Output,
        (false, _) => Direction::Input,
    };
    let (mut codes, mut first_alternative, is_anything) = (Vec::new(), None, rest == "X");
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '{' => rest.find('}')? + 1,
            '^' => 3,
            '@' => 2 + rest.get(1..2)?.parse::<usize>().ok()?,
            '0'..='9' => rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()),
            _ => 1,
        };
        let code;
        (code, rest) = rest.split_at_checked(length)?;
        codes.extend(meanings(code));
        first_alternative = first_alternative.or((code == "|").then_some(codes.len()));
    }
    let first_alternative = &codes[..first_alternative.unwrap_or(codes.len())];
    let has = |test: fn(&Code<D>) -> bool| codes.iter().any(test);
    (!codes.is_empty()).then_some(Constraint {
        direction,
        is_indirect: marks.contains('*'),
        prefers_memory: first_alternative.iter().any(|code| matches!(code, Code::Memory)),
        prefers_symbol: has(|code| matches!(code, Code::Symbol))
            && (is_anything || !has(|code| matches!(code, Code::Any(Class::Int)))),
        codes,
    })
}

/// What one code allows. An unknown code allows nothing, but another beside it may do.
fn meanings<D: Dialect>(code: &str) -> Vec<Code<D>> {
    use Code::*;
    let (number, general) = (Number(|_| true), Any(Class::Int));
    match code {
        "X" => vec![number, Symbol, general, Any(Class::Vector), Memory],
        "g" => vec![number, general, Memory],
        "i" => vec![number, Symbol],
        "r" | "p" => vec![general],
        "m" | "o" | "V" => vec![Memory],
        "s" => vec![Symbol],
        "n" => vec![number],
        _ if let Ok(output) = code.parse() => vec![Tied(output)],
        _ => braced(code).map_or_else(|| D::letter(code), |it| D::named(&it)).into_iter().collect(),
    }
}
