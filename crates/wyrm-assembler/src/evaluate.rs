//! Reduces an expression to what a relocation can express: an address, less another, plus a number.
//!
//! The same rules serve while the source is being read and after layout. They differ only in which
//! labels are a known distance apart.

use rustc_hash::FxHashMap;
use wyrm_object::Label;

use crate::error::Fault;
use crate::expression::{Expr, Operator};
use crate::sections::{Place, Sections};
use crate::symbols::{Symbols, Value};

/// The longest chain of symbols that are defined by one another.
pub(crate) const MAX_CHAIN: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Reading,
    LaidOut,
    /// As `LaidOut`, without the distances that the linker may change.
    Linked,
}

/// An offset in an area within which distances are known. After layout, areas are the sections.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Address {
    pub area: u64,
    pub offset: u64,
    /// Tells apart the parts of an area between which the linker may remove bytes.
    pub stretch: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Term {
    pub symbol: Label,
    /// `None` if the symbol is not in this file.
    pub address: Option<Address>,
}

impl Term {
    fn distance_from(self, other: Self) -> Option<i64> {
        match (self.address, other.address) {
            (Some(a), Some(b)) => ((a.area, a.stretch) == (b.area, b.stretch))
                .then(|| a.offset.wrapping_sub(b.offset) as i64),
            _ => (self.symbol == other.symbol).then_some(0),
        }
    }
}

/// `plus - minus + number`.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Resolved {
    pub plus: Option<Term>,
    pub minus: Option<Term>,
    pub number: i64,
}

impl Resolved {
    fn number(number: i64) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn constant(self) -> Option<i64> {
        self.plus.or(self.minus).is_none().then_some(self.number)
    }

    /// The place that this is, if it is one in this file.
    pub fn address(self) -> Option<Address> {
        let base = self.plus.filter(|_| self.minus.is_none())?.address?;
        Some(Address { offset: base.offset.wrapping_add_signed(self.number), ..base })
    }

    fn negate(self) -> Self {
        Self { plus: self.minus, minus: self.plus, number: self.number.wrapping_neg() }
    }

    fn add(mut self, mut other: Self) -> Option<Self> {
        let mut number = self.number.wrapping_add(other.number);
        for (plus, minus) in
            [(&mut self.plus, &mut other.minus), (&mut other.plus, &mut self.minus)]
        {
            if let Some(distance) = plus.zip(*minus).and_then(|(a, b)| a.distance_from(b)) {
                (*plus, *minus, number) = (None, None, number.wrapping_add(distance));
            }
        }
        let fits = self.plus.and(other.plus).or(self.minus.and(other.minus)).is_none();
        fits.then_some(Self {
            plus: self.plus.or(other.plus),
            minus: self.minus.or(other.minus),
            number,
        })
    }
}

/// Why an expression has no value. While reading that is routine, so no message is made yet.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Failure {
    /// An operation that only numbers allow was applied to this symbol.
    NotANumber(Label),
    TooDeep(Label),
    DivisionByZero,
}

pub(crate) struct Evaluator<'a> {
    symbols: &'a Symbols,
    sections: &'a Sections,
    stage: Stage,
    /// Without this, symbols that each use the one before twice would take exponential time.
    known: FxHashMap<Label, Resolved>,
}

impl<'a> Evaluator<'a> {
    pub fn new(symbols: &'a Symbols, sections: &'a Sections, stage: Stage) -> Self {
        Self { symbols, sections, stage, known: FxHashMap::default() }
    }

    #[inline]
    pub fn evaluate(&mut self, expr: Expr) -> Result<Resolved, Fault> {
        self.expression(expr, 0).map_err(|failure| self.explain(failure))
    }

    pub fn constant(&mut self, expr: Expr) -> Result<i64, Fault> {
        let resolved = self.evaluate(expr)?;
        let terms = [resolved.plus, resolved.minus].into_iter().flatten();
        match terms.min_by_key(|term| term.address.is_some()) {
            Some(term) => Err(self.explain(Failure::NotANumber(term.symbol))),
            None => Ok(resolved.number),
        }
    }

    fn explain(&self, failure: Failure) -> Fault {
        match failure {
            Failure::NotANumber(id) if self.symbols[id].is_undefined() => {
                format!("expected a constant, but {} is undefined", self.symbols.show(id))
            }
            Failure::NotANumber(id) => {
                format!("expected a constant, but {} is an address", self.symbols.show(id))
            }
            Failure::TooDeep(id) => format!(
                "{} is defined by itself, or through more than {MAX_CHAIN} steps",
                self.symbols.show(id)
            ),
            Failure::DivisionByZero => "division by zero".into(),
        }
    }

    fn address(&self, place: Place) -> Address {
        if self.stage != Stage::Reading {
            let (section, offset) = self.sections.address(place);
            let shrinks = &self.sections.sections[section].shrinks;
            let stretch = if self.stage == Stage::Linked { shrinks.stretch(offset) } else { 0 };
            return Address { area: section as u64, offset, stretch };
        }
        let (gaps, bytes) = place.position.gaps_and_bytes();
        Address {
            area: u64::from(place.subsection) << 32 | u64::from(gaps),
            offset: bytes.into(),
            stretch: 0,
        }
    }

    #[inline]
    fn expression(&mut self, expr: Expr, depth: usize) -> Result<Resolved, Failure> {
        let base = expr.symbol.map_or(Ok(Resolved::default()), |id| self.symbol(id, depth))?;
        Ok(Resolved { number: base.number.wrapping_add(expr.number), ..base })
    }

    fn symbol(&mut self, id: Label, depth: usize) -> Result<Resolved, Failure> {
        let itself =
            |address| Resolved { plus: Some(Term { symbol: id, address }), ..Resolved::default() };
        let value = match self.symbols[id].value {
            Value::Label(place) => return Ok(itself(Some(self.address(place)))),
            Value::Undefined | Value::Common { .. } | Value::Register(_) => {
                return Ok(itself(None));
            }
            _ if depth >= MAX_CHAIN => return Err(Failure::TooDeep(id)),
            _ if let Some(&known) = self.known.get(&id) => return Ok(known),
            value => value,
        };
        let mut resolved = self.value(value, depth + 1)?;
        // A named alias binds in its own way, whatever the symbol that it was made from does.
        if let (Value::Equated(_), Some(address)) = (value, resolved.address())
            && !self.symbols.name(id).is_empty()
        {
            resolved = itself(Some(address));
        }
        if depth > 1 {
            self.known.insert(id, resolved);
        }
        Ok(resolved)
    }

    /// Evaluates the definition of a symbol that is made from others.
    pub fn value(&mut self, value: Value, depth: usize) -> Result<Resolved, Failure> {
        let (operator, a, b) = match value {
            Value::Operation(operator, a, b) => (operator, a, b),
            Value::Equated(expr) => return self.expression(expr, depth),
            Value::WeakReference(target) => return self.symbol(target, depth),
            _ => unreachable!("the other values are not made from symbols"),
        };
        let (a, b) = (self.expression(a, depth)?, self.expression(b, depth)?);
        let numbers = match (operator, a.constant().zip(b.constant())) {
            (_, Some(numbers)) => Some(numbers),
            (Operator::Add, _) if let Some(sum) = a.add(b) => return Ok(sum),
            (Operator::Subtract, _) if let Some(sum) = a.add(b.negate()) => return Ok(sum),
            _ if operator.is_comparison() => {
                a.add(b.negate()).and_then(Resolved::constant).map(|it| (it, 0))
            }
            _ => None,
        };
        let Some((a, b)) = numbers else {
            let terms = [a.plus, a.minus, b.plus, b.minus].into_iter().flatten();
            let culprit = terms.min_by_key(|term| term.address.is_some());
            return Err(Failure::NotANumber(culprit.expect("an operand is not a number").symbol));
        };
        operator.apply(a, b).map(Resolved::number).map_err(|_| Failure::DivisionByZero)
    }
}
