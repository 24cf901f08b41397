//! Reads expressions, and folds what is known already.

use wyrm_object::Label;

use super::Assembler;
use crate::error::{Fault, show};
use crate::evaluate::Stage;
use crate::expression::{ADDITIVE, Expr, Operator};
use crate::scanner::{self, Scanner, is_word_byte};
use crate::symbols::Value;

const MAX_NESTING: usize = 100;

impl Assembler<'_> {
    /// Reads an expression. It has no symbol if its value is already known.
    #[inline]
    pub fn expression(&mut self, scanner: &mut Scanner<'_>) -> Result<Expr, Fault> {
        self.binary(scanner, 0, 0)
    }

    /// Reads an expression up to a `+` or `-`.
    pub fn term(&mut self, scanner: &mut Scanner<'_>) -> Result<Expr, Fault> {
        self.binary(scanner, ADDITIVE, 0)
    }

    /// Reads an expression up to any binary operator.
    pub fn factor(&mut self, scanner: &mut Scanner<'_>) -> Result<Expr, Fault> {
        self.unary(scanner, 0)
    }

    /// Reads an expression whose value must already be known.
    pub fn constant(&mut self, scanner: &mut Scanner<'_>) -> Result<i64, Fault> {
        let start = *scanner;
        let value = self.expression(scanner)?;
        if value.symbol.is_some() {
            *scanner = start;
            scanner.peek();
            return Err("expected a constant that is known at this point".into());
        }
        Ok(value.number)
    }

    pub fn add(&mut self, a: Expr, b: Expr) -> Result<Expr, Fault> {
        self.combine(Operator::Add, a, b)
    }

    pub fn subtract(&mut self, a: Expr, b: Expr) -> Result<Expr, Fault> {
        self.combine(Operator::Subtract, a, b)
    }

    /// Whether this is an address rather than a number, as far as can be told yet.
    pub fn is_address(&self, value: Expr) -> bool {
        let resolved = self.evaluator(Stage::Reading).evaluate(value);
        resolved.is_ok_and(|it| it.plus.is_some() && it.minus.is_none())
    }

    /// Reads the operators that bind tighter than `floor`.
    #[inline]
    fn binary(
        &mut self,
        scanner: &mut Scanner<'_>,
        floor: u8,
        depth: usize,
    ) -> Result<Expr, Fault> {
        let mut value = self.unary(scanner, depth)?;
        while !matches!(scanner.peek(), None | Some(b',' | b'('))
            && let Some((operator, length, precedence)) = Operator::at(scanner.rest())
            && precedence > floor
        {
            scanner.take(length);
            let right = self.binary(scanner, precedence, depth)?;
            value = self.combine(operator, value, right)?;
        }
        Ok(value)
    }

    fn combine(&mut self, operator: Operator, a: Expr, b: Expr) -> Result<Expr, Fault> {
        let number = || operator.apply(a.number, b.number);
        let modifier = match (operator, a.symbol, b.symbol) {
            (_, None, None) => return number().map(Expr::from),
            (Operator::Add | Operator::Subtract, _, None) => {
                return Ok(Expr { number: number()?, ..a });
            }
            (Operator::Add, None, _) => return Ok(Expr { number: number()?, ..b }),
            (Operator::Add | Operator::Subtract, ..) if b.modifier.is_none() => a.modifier,
            _ if a.modifier.or(b.modifier).is_none() => None,
            _ => return Err("only a sum can hold a symbol with a modifier".into()),
        };
        let operation = Value::Operation(operator, a, b);
        match self.known_value(operation).filter(|_| modifier.is_none()) {
            Some(number) => Ok(number.into()),
            None => Ok(Expr { modifier, ..self.symbols.nameless(operation).into() }),
        }
    }

    fn known_value(&self, value: Value) -> Option<i64> {
        self.evaluator(Stage::Reading).value(value, 0).ok()?.constant()
    }

    fn unary(&mut self, scanner: &mut Scanner<'_>, depth: usize) -> Result<Expr, Fault> {
        let sign = match scanner.peek() {
            Some(b'0'..=b'9') => return self.numeral(scanner),
            Some(sign @ (b'+' | b'-' | b'~' | b'!' | b'(')) => sign,
            Some(b'\'') => {
                scanner.take(1);
                let byte = scanner.character()?;
                scanner.take(scanner.rest().starts_with(b"'").into());
                return Ok(i64::from(byte).into());
            }
            _ => return self.reference(scanner),
        };
        if depth == MAX_NESTING {
            return Err(format!("expression nested more than {MAX_NESTING} deep"));
        }
        scanner.take(1);
        if sign == b'(' {
            let value = self.binary(scanner, 0, depth + 1)?;
            return scanner.expect(b')').map(|()| value);
        }
        let value = self.unary(scanner, depth + 1)?;
        match sign {
            b'-' => self.subtract(0.into(), value),
            b'~' => self.combine(Operator::Xor, value, (-1).into()),
            b'!' => {
                let is_zero = self.combine(Operator::Equal, value, 0.into())?;
                self.subtract(0.into(), is_zero)
            }
            _ => Ok(value),
        }
    }

    /// Reads a number, or a reference to a numeric label.
    #[inline]
    fn numeral(&mut self, scanner: &mut Scanner<'_>) -> Result<Expr, Fault> {
        let start = *scanner;
        let word = scanner.word();
        if let Some(number) = scanner::number(word).and_then(|it| u64::try_from(it).ok()) {
            return Ok((number as i64).into());
        }
        let label = self.symbols.numeric(word).inspect_err(|_| *scanner = start)?;
        self.mention(label, scanner)
    }

    fn reference(&mut self, scanner: &mut Scanner<'_>) -> Result<Expr, Fault> {
        if !scanner.peek().is_some_and(|byte| scanner::is_word_byte(byte) || byte == b'"') {
            return Err("expected an expression".into());
        }
        let is_quoted = scanner.peek() == Some(b'"');
        let id = match &*scanner.name()? {
            b"." | b"$" if !is_quoted => self.label_here(),
            name => self.symbols.named(name),
        };
        match self.symbols[id].value {
            Value::Register(_) => Err(format!("{} is a register", self.symbols.show(id))),
            value @ Value::Equated(_) if let Some(number) = self.known_value(value) => {
                Ok(number.into())
            }
            _ => self.mention(id, scanner),
        }
    }

    /// A use of a symbol, with the modifier that follows it.
    #[inline]
    fn mention(&mut self, id: Label, scanner: &mut Scanner<'_>) -> Result<Expr, Fault> {
        self.symbols[id].is_used = true;
        self.remember_statement();
        if !scanner.eat(b'@') {
            return Ok(id.into());
        }
        // AMDGPU's have two parts.
        let name =
            scanner.take_while(|byte| byte == b'@' || is_word_byte(byte)).to_ascii_lowercase();
        let unknown = || format!("unsupported modifier {}", show(&name));
        Ok(Expr { modifier: Some(self.machine.modifier(&name).ok_or_else(unknown)?), ..id.into() })
    }
}
