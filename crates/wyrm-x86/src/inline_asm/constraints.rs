//! Parses the constraints of an inline assembly call, as LLVM spells them: `=&r,0,*m,~{memory}`.

use wyrm_ir::Unsupported;

use crate::encoding::{Condition, Reg};

/// One way to supply an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    General,
    /// A general register among the first this many, in the hardware's numbering.
    Legacy(u8),
    Vector,
    /// Any place on the x87 stack.
    X87,
    Fixed(Reg),
    Memory,
    /// A number in this range.
    Number {
        min: i64,
        max: i64,
    },
    Symbol,
    /// An output that is this test of the flags.
    Flag(Condition),
    /// An input in the same place as this output.
    Tied(usize),
}

const ANY_NUMBER: Code = Code::Number { min: i64::MIN, max: i64::MAX };
const ANYTHING: [Code; 5] = [ANY_NUMBER, Code::Symbol, Code::General, Code::Vector, Code::Memory];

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
pub struct Constraint {
    pub direction: Direction,
    /// The argument is the operand's address.
    pub is_indirect: bool,
    /// The first alternative allows memory.
    pub prefers_memory: bool,
    /// Those of all alternatives, in order.
    pub codes: Vec<Code>,
}

#[derive(Debug, Default)]
pub struct Constraints {
    /// Numbered as in the template.
    pub operands: Vec<Constraint>,
    pub clobbers: Vec<Reg>,
}

impl Constraint {
    pub fn takes_number(&self, number: i64) -> bool {
        self.codes
            .iter()
            .any(|&code| matches!(code, Code::Number { min, max } if (min..=max).contains(&number)))
    }

    /// Whether a symbol is allowed and an ordinary register is not. `X` allows everything, but is
    /// meant to leave a symbol as it is.
    pub fn takes_symbol(&self) -> bool {
        self.codes.contains(&Code::Symbol)
            && (self.codes == ANYTHING || !self.codes.contains(&Code::General))
    }

    /// The register, if the constraint names one.
    pub fn fixed(&self) -> Option<Reg> {
        self.codes
            .iter()
            .find_map(|&code| if let Code::Fixed(reg) = code { Some(reg) } else { None })
    }
}

impl Constraints {
    /// Whether some input must be in the same place as this output.
    pub fn is_tied(&self, output: usize) -> bool {
        self.operands.iter().any(|operand| operand.codes.contains(&Code::Tied(output)))
    }

    pub fn parse(text: &str) -> Result<Self, Unsupported> {
        let mut constraints = Self::default();
        for item in text.split(',').filter(|item| !item.is_empty()) {
            match item.strip_prefix('~') {
                // The flags and memory are always assumed lost, and nothing is kept in other registers.
                Some(clobber) => {
                    constraints.clobbers.extend(register(clobber.trim_matches(['{', '}'])))
                }
                None => constraints.operands.push(operand(item).ok_or_else(|| {
                    Unsupported(format!("the inline assembly constraint `{item}`"))
                })?),
            }
        }
        Ok(constraints)
    }
}

fn register(name: &str) -> Option<Reg> {
    let name = name.to_ascii_lowercase();
    Reg::from_name(&name.replace("zmm", "xmm")).filter(|&reg| reg != Reg::RIP)
}

fn operand(text: &str) -> Option<Constraint> {
    let mut rest = text.trim_start_matches(['=', '&', '*', '%', '!']);
    let marks = &text[..text.len() - rest.len()];
    let direction = match (marks.contains('='), marks.contains('&')) {
        _ if marks.contains('!') => Direction::Label,
        (true, true) => Direction::EarlyOutput,
        (true, false) => Direction::Output,
        (false, _) => Direction::Input,
    };
    let (mut codes, mut first_alternative) = (Vec::new(), None);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '{' => rest.find('}')? + 1,
            '^' => 3,
            '0'..='9' => rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()),
            _ => 1,
        };
        let code;
        (code, rest) = rest.split_at_checked(length)?;
        codes.extend(meanings(code));
        first_alternative = first_alternative.or((code == "|").then_some(codes.len()));
    }
    let prefers_memory = codes[..first_alternative.unwrap_or(codes.len())].contains(&Code::Memory);
    (!codes.is_empty()).then_some(Constraint {
        direction,
        is_indirect: marks.contains('*'),
        prefers_memory,
        codes,
    })
}

/// What one code allows. An unknown code allows nothing, but another beside it may do.
fn meanings(code: &str) -> Vec<Code> {
    let range = |min, max| Code::Number { min, max };
    let general = |number| Code::Fixed(Reg::gpr(number, 8));
    let code = match code {
        "X" => return ANYTHING.into(),
        "g" => return vec![ANY_NUMBER, Code::General, Code::Memory],
        "i" => return vec![ANY_NUMBER, Code::Symbol],
        "L" => return [0xff, 0xffff, 0xffff_ffff].map(|mask| range(mask, mask)).into(),
        "r" | "q" | "l" | "p" => Code::General,
        "Q" => Code::Legacy(4),
        "R" => Code::Legacy(8),
        "a" | "A" => general(0),
        "c" => general(1),
        "d" => general(2),
        "b" => general(3),
        "S" => general(6),
        "D" => general(7),
        "x" | "v" | "^Yi" | "^Yt" | "^Y2" => Code::Vector,
        "^Yz" => Code::Fixed(Reg::xmm(0)),
        "f" => Code::X87,
        "t" => Code::Fixed(Reg::st(0)),
        "u" => Code::Fixed(Reg::st(1)),
        "m" | "o" | "V" => Code::Memory,
        "s" | "^Ws" => Code::Symbol,
        "n" => ANY_NUMBER,
        "e" => range(i32::MIN.into(), i32::MAX.into()),
        "Z" => range(0, u32::MAX.into()),
        "I" => range(0, 31),
        "J" => range(0, 63),
        "K" => range(-128, 127),
        "M" => range(0, 3),
        "N" => range(0, 255),
        "O" => range(0, 127),
        _ if let Ok(output) = code.parse() => Code::Tied(output),
        _ => {
            let name =
                code.strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or_default();
            let flag = name
                .strip_prefix("@cc")
                .and_then(|name| Condition::from_name(name.as_bytes()))
                .map(Code::Flag);
            return flag.or(register(name).map(Code::Fixed)).into_iter().collect();
        }
    };
    vec![code]
}
