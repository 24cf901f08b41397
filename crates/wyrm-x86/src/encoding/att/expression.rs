//! Expressions, with the GNU assembler's operators and precedence.

use wyrm_object::Target;

use super::scanner::{Fault, Scanner};
use crate::encoding::operand::{Modifier, Reference};

const MAX_NESTING: usize = 100;

/// Binary operators, from the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["+", "-"], &["|", "&", "^"], &["*", "/", "%", "<<", ">>"]];

/// Finds what a name in an expression refers to.
pub type Lookup<'a> = dyn FnMut(&[u8]) -> Result<Target, Fault> + 'a;

/// `plus - minus + number`: all that a relocation can express.
#[derive(Debug, Clone, Copy, Default)]
pub struct Value {
    pub plus: Option<Reference>,
    pub minus: Option<Target>,
    pub number: i64,
}

impl Value {
    fn number(number: i64) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn constant(self) -> Result<i64, Fault> {
        match (self.plus, self.minus) {
            (None, None) => Ok(self.number),
            _ => Err("expected a constant".into()),
        }
    }

    fn negate(self) -> Result<Self, Fault> {
        if self.plus.is_some_and(|plus| plus.modifier != Modifier::None) {
            return Err("a symbol with a modifier cannot be subtracted".into());
        }
        let plus = self.minus.map(|target| Reference::new(target, Modifier::None));
        Ok(Self {
            plus,
            minus: self.plus.map(|plus| plus.target),
            number: self.number.wrapping_neg(),
        })
    }

    fn add(self, other: Self) -> Result<Self, Fault> {
        if self.plus.and(other.plus).is_some() || self.minus.and(other.minus).is_some() {
            return Err("addresses cannot be added".into());
        }
        Ok(Self {
            plus: self.plus.or(other.plus),
            minus: self.minus.or(other.minus),
            number: self.number.wrapping_add(other.number),
        })
    }

    fn apply(self, operator: &str, other: Self) -> Result<Self, Fault> {
        match operator {
            "+" => return self.add(other),
            "-" => return self.add(other.negate()?),
            _ => {}
        }
        let (a, b) = (self.constant()?, other.constant()?);
        let count = u32::try_from(b).unwrap_or(u32::MAX);
        Ok(Self::number(match operator {
            "|" => a | b,
            "&" => a & b,
            "^" => a ^ b,
            "*" => a.wrapping_mul(b),
            "<<" => a.unbounded_shl(count),
            ">>" => (a as u64).unbounded_shr(count) as i64,
            _ if b == 0 => return Err("division by zero".into()),
            "/" => a.wrapping_div(b),
            _ => a.wrapping_rem(b),
        }))
    }
}

pub fn parse(scanner: &mut Scanner<'_>, lookup: &mut Lookup<'_>) -> Result<Value, Fault> {
    binary(scanner, lookup, 0, 0)
}

fn binary(
    scanner: &mut Scanner<'_>,
    lookup: &mut Lookup<'_>,
    level: usize,
    depth: usize,
) -> Result<Value, Fault> {
    let Some(operators) = OPERATORS.get(level) else {
        return unary(scanner, lookup, depth);
    };
    let mut value = binary(scanner, lookup, level + 1, depth)?;
    while let Some(operator) = operators.iter().find(|operator| scanner.eat(operator)) {
        value = value.apply(operator, binary(scanner, lookup, level + 1, depth)?)?;
    }
    Ok(value)
}

fn unary(scanner: &mut Scanner<'_>, lookup: &mut Lookup<'_>, depth: usize) -> Result<Value, Fault> {
    if depth > MAX_NESTING {
        return Err(format!("expression nested more than {MAX_NESTING} deep"));
    }
    match ["+", "-", "~", "(", "'"].into_iter().find(|token| scanner.eat(token)) {
        Some("+") => unary(scanner, lookup, depth + 1),
        Some("-") => unary(scanner, lookup, depth + 1)?.negate(),
        Some("~") => Ok(Value::number(!unary(scanner, lookup, depth + 1)?.constant()?)),
        Some("(") => {
            let value = binary(scanner, lookup, 0, depth + 1)?;
            scanner.expect(")").map(|()| value)
        }
        Some(_) => {
            let value = Value::number(scanner.character()?.into());
            scanner.expect("'").map(|()| value)
        }
        None => {
            let name = scanner.name().map_err(|_| "expected an expression")?;
            if let Some(number) = number(&name) {
                return Ok(Value::number(number as i64));
            }
            Ok(Value {
                plus: Some(Reference::new(lookup(&name)?, modifier(scanner)?)),
                ..Value::default()
            })
        }
    }
}

fn number(word: &[u8]) -> Option<u64> {
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

fn modifier(scanner: &mut Scanner<'_>) -> Result<Modifier, Fault> {
    if !scanner.eat("@") {
        return Ok(Modifier::None);
    }
    Ok(match scanner.keyword().as_str() {
        "plt" => Modifier::Plt,
        "gotpcrel" => Modifier::GotPcRel,
        "tlsgd" => Modifier::TlsGd,
        "tlsld" => Modifier::TlsLd,
        "dtpoff" => Modifier::DtpOff,
        "gottpoff" => Modifier::GotTpOff,
        "tpoff" => Modifier::TpOff,
        other => return Err(format!("unsupported modifier '@{other}'")),
    })
}
