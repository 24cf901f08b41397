//! Reads operands as the fields of a row. Whatever does not fit just fails, so that the next row
//! can be tried.

use std::iter::Zip;
use std::slice::{Iter, IterMut};

use wyrm_assembler::{Assembler, Expr, Fault, Keyword, Scanner};
use wyrm_object::{A64Field, A64Slot, FixupKind};

use crate::encoding::names::{self, CONDITIONS, EXTENSIONS, ORDERS, SHIFTS};
use crate::encoding::*;

/// The views that a name without lanes can have. An alias is kept as an index here and a number.
const VIEWS: [View; 10] = [
    View::general(false),
    View::general(true),
    View::General { is_long: false, is_stack: true },
    View::General { is_long: true, is_stack: true },
    View::Scalar(0),
    View::Scalar(1),
    View::Scalar(2),
    View::Scalar(3),
    View::Scalar(4),
    View::Whole,
];

pub fn code_of(name: &[u8]) -> Option<u16> {
    let Register { number, view } = Register::named(name)?;
    Some((VIEWS.iter().position(|&it| it == view)? as u16) << 5 | u16::from(number))
}

/// Reads a register's name or alias, and its lanes.
pub fn register(scanner: &mut Scanner<'_>, assembler: &Assembler<'_>) -> Option<Register> {
    let word = scanner.word();
    let (stem, lanes) = word.split_at(word.iter().position(|&it| it == b'.').unwrap_or(word.len()));
    let register = Register::named(&Keyword::new(stem)).or_else(|| {
        let code = assembler.register_alias(&mut Scanner::new(stem))?;
        Some(Register { number: code as u8 & 31, view: VIEWS[usize::from(code >> 5)] })
    })?;
    // A macro or a template may leave a space before the dot.
    let is_apart =
        lanes.is_empty() && register.view == View::Whole && { *scanner }.peek() == Some(b'.');
    match (register.view, if is_apart { scanner.word() } else { lanes }) {
        (_, []) => Some(register),
        (View::Whole, [_, lanes @ ..]) => {
            Some(Register { view: View::of_lanes(&Keyword::new(lanes))?, ..register })
        }
        _ => None,
    }
}

/// An operand that the assembler or the linker fills in.
#[derive(Clone, Copy)]
enum Deferred {
    Field(A64Field, Expr),
    /// A load of this size from the pool of literals.
    Literal(Expr, u8),
}

type Fields<'f> = Zip<Iter<'static, Field>, IterMut<'f, i32>>;

pub struct Matcher<'m, 'a> {
    assembler: &'m mut Assembler<'a>,
    size: u8,
    /// Applies to the immediate of a substitute instruction.
    change: fn(i64) -> i64,
    deferred: Option<Deferred>,
    /// Some row has the mnemonic.
    is_known: bool,
    /// The first fault in an expression, which says more than that nothing fits.
    fault: Option<Fault>,
}

impl<'m, 'a> Matcher<'m, 'a> {
    pub fn new(assembler: &'m mut Assembler<'a>) -> Self {
        Self { assembler, size: 0, change: |it| it, deferred: None, is_known: false, fault: None }
    }

    /// The instruction's bits, if it is this row at some size.
    pub fn row(
        &mut self,
        row: &Row,
        name: &[u8],
        change: fn(i64) -> i64,
        scanner: &mut Scanner<'_>,
    ) -> Option<u32> {
        let stem = row.name.bytes().take_while(u8::is_ascii_alphanumeric).count();
        name.starts_with(&row.name.as_bytes()[..stem]).then_some(())?;
        row.sizes().find_map(|size| {
            (self.size, self.change, self.deferred) = (size, change, None);
            let mut args = [0; 4];
            let mut fields = row.shape.fields.iter().zip(&mut args);
            self.mnemonic(row.name.as_bytes(), name, &mut fields)?;
            self.is_known = true;
            scanner.attempt(|ahead| self.operands(row.shape.operands, fields, ahead))?;
            Some(row.encode(size, args))
        })
    }

    pub fn explain(self, name: &[u8]) -> Fault {
        let name = name.escape_ascii();
        match self.fault {
            Some(fault) => fault,
            None if self.is_known => format!("invalid operands for '{name}'"),
            None => format!("unsupported instruction '{name}'"),
        }
    }

    /// Appends the instruction that was matched last.
    pub fn append(self, bits: u32) -> Result<(), Fault> {
        let mut bytes = bits.to_le_bytes();
        let deferred = self.deferred.map(|deferred| match deferred {
            Deferred::Field(field, value) => (field, value),
            Deferred::Literal(value, size) => {
                (A64Field::Literal, self.assembler.literal(value, 1 << size).into())
            }
        });
        if let Some((field, value)) = deferred {
            let kind = FixupKind::A64(field);
            bytes = (bits | field.implied_bits()).to_le_bytes();
            match value.symbol {
                Some(symbol) => {
                    self.assembler.stream().fixup_ahead(0, kind, symbol.into(), value.number)
                }
                None => kind.store(value.number, &mut bytes).map_err(|it| it.to_string())?,
            }
        }
        self.assembler.append_instruction(&bytes);
        Ok(())
    }

    fn mnemonic(&self, pattern: &[u8], mut name: &[u8], fields: &mut Fields<'_>) -> Option<()> {
        for &mark in pattern {
            name = match mark {
                b'%' => {
                    let (field, arg) = fields.next()?;
                    let (word, number) = match field {
                        Field::Order(..) => {
                            let mut longest_first = ORDERS.into_iter().zip(0..4).rev();
                            longest_first.find(|it| name.starts_with(it.0.as_bytes()))?
                        }
                        _ => *CONDITIONS.iter().find(|it| name == it.0.as_bytes())?,
                    };
                    *arg = number.into();
                    &name[word.len()..]
                }
                _ if let Some(suffix) = suffix(mark, self.size) => {
                    name.strip_prefix(suffix.as_bytes())?
                }
                _ => name.strip_prefix(&[mark])?,
            };
        }
        name.is_empty().then_some(())
    }

    fn operands(
        &mut self,
        pattern: &str,
        mut fields: Fields<'_>,
        scanner: &mut Scanner<'_>,
    ) -> Option<()> {
        for mark in pattern.bytes() {
            let fits = match mark {
                b'%' => {
                    let (&field, arg) = fields.next()?;
                    *arg = self.field(field, self.size, scanner)?;
                    true
                }
                b' ' | b'#' => true,
                b'?' => !scanner.eat(b',') || self.number(scanner)? == 0,
                b'0' | b'1' => self.number(scanner)? == i64::from(mark - b'0'),
                _ => scanner.eat(mark),
            };
            fits.then_some(())?;
        }
        scanner.peek().is_none().then_some(())
    }

    fn field(&mut self, field: Field, size: u8, scanner: &mut Scanner<'_>) -> Option<i32> {
        use Field::*;
        let (lane, bits) = (size & !HALF, 8i64 << (size & !HALF));
        match field {
            _ if let Some(view) = field.view(size) => self.register(view, scanner),
            Scaled | Unscaled | PairOffset if !scanner.eat(b',') => Some(0),
            _ if let Some((range, step)) = field.numbers(size) => {
                let number = (self.change)(self.number(scanner)?).try_into().ok()?;
                (range.contains(&number) && number % step == 0).then_some(number)
            }
            At(size, inner) => self.field(*inner, size, scanner),
            Pair(_) => {
                let first = self.register(View::general(size == 3), scanner)?;
                scanner.eat(b',').then_some(())?;
                let second = self.register(View::general(size == 3), scanner)?;
                (first % 2 == 0 && second == first + 1).then_some(first)
            }
            List(count, inner) => self.list(count.into(), inner.view(size)?, scanner),
            Shifted(kinds) => {
                let register = self.register(View::general(size == 3), scanner)?;
                let (kind, amount) =
                    self.modifier(&SHIFTS[..kinds.into()], scanner)?.unwrap_or((0, Some(0)));
                Some(register | kind << 5 | amount.filter(|&it| i64::from(it) < bits)? << 8)
            }
            Extended | Index => self.extended(field, scanner),
            Indexed | Quartet => {
                let is_quartet = matches!(field, Quartet);
                let view = View::Vector { size: lane, count: if is_quartet { 4 } else { 0 } };
                let register = self.register(view, scanner).filter(|&it| lane != 1 || it < 16)?;
                scanner.eat(b'[').then_some(())?;
                let index = self.field(Lane, if is_quartet { 2 } else { lane }, scanner)?;
                scanner.eat(b']').then_some(register | lane_of(index as u32))
            }
            Arithmetic => {
                let number = (self.change)(self.number(scanner)?);
                let number =
                    if size == 2 && number >> 31 == 1 { (number as i32).into() } else { number };
                match self.shift("lsl", scanner)? {
                    None => is_arithmetic(number as u64).then_some(number as i32),
                    Some(_) if !(0..4096).contains(&number) => None,
                    Some(0) => Some(number as i32),
                    Some(amount) => (amount == 12).then_some((number as i32 | 4096) << 12),
                }
            }
            Bitmask => bitmask((self.change)(self.word(scanner)? as i64) as u64, size),
            Quarter => {
                let amount = self.shift("lsl", scanner)?.unwrap_or(0);
                (amount % 16 == 0 && i64::from(amount) < bits).then_some(amount)
            }
            Moved { is_inverted } => {
                let number = self.word(scanner)?;
                let number = if is_inverted { !number } else { number } & u64::MAX >> (64 - bits);
                let quarter = number.trailing_zeros() % 64 / 16;
                Some(
                    i32::from(u16::try_from(number >> (16 * quarter)).ok()?)
                        | (quarter as i32) << 16,
                )
            }
            PastVectors(_) | PastLanes(_) if !scanner.eat(b',') => Some(0),
            PastVectors(count) | PastLanes(count) => {
                let each = if let PastLanes(_) = field { 1 << lane } else { vector_bytes(size) };
                match scanner.attempt(|ahead| self.register(View::general(true), ahead)) {
                    Some(register) => (register < 31).then_some(128 + register),
                    None => (self.number(scanner)? == (each * i32::from(count)).into())
                        .then_some(128 + 31),
                }
            }
            Extract | Insert => {
                let lowest = self.number(scanner).filter(|it| (0..bits).contains(it))?;
                scanner.eat(b',').then_some(())?;
                let width = self.number(scanner).filter(|it| (1..=bits - lowest).contains(it))?;
                Some(bit_range(lowest as u32, width as u32))
            }
            ShortFloat | ShortFloats => short_float(float(scanner)?).map(i32::from),
            Zero => (float(scanner)?.to_bits() == 0).then_some(0),
            ShiftedByte | ByteOverOnes => {
                let byte = self
                    .number(scanner)
                    .filter(|it| (-128 * i64::from(lane == 0)..256).contains(it))?;
                let amount = match field {
                    ShiftedByte => self.shift("lsl", scanner)?.unwrap_or(0),
                    _ => self.shift("msl", scanner)?.filter(|it| [8, 16].contains(it))?,
                };
                (amount % 8 == 0 && i64::from(amount) < bits)
                    .then_some(byte as i32 & 255 | amount << 8)
            }
            ByteMask => byte_mask(self.number(scanner)? as u64).map(i32::from),
            Cond(_) => names::find(CONDITIONS, &scanner.keyword()),
            NotCond => names::find(CONDITIONS, &scanner.keyword()).filter(|&it| it < 14),
            Named(names, at, width) => {
                scanner.attempt(|ahead| names::find(names, &ahead.keyword())).or_else(|| {
                    self.field(Unsigned(at, Some(width).filter(|&it| it > 0)?), size, scanner)
                })
            }
            System => system_register(&scanner.keyword()),
            Reference(slot) => self.reference(slot, scanner),
            Low => self.reference(A64Slot::Access(lane), scanner),
            _ => Some(0),
        }
    }

    fn register(&self, view: View, scanner: &mut Scanner<'_>) -> Option<i32> {
        register(scanner, self.assembler).filter(|it| it.is(view)).map(|it| it.number.into())
    }

    /// Reads consecutive registers in braces, listed or as a range.
    fn list(&self, count: i32, view: View, scanner: &mut Scanner<'_>) -> Option<i32> {
        scanner.eat(b'{').then_some(())?;
        let first = self.register(view, scanner)?;
        let mut length = 1;
        if scanner.eat(b'-') {
            length += (self.register(view, scanner)? - first) & 31;
        }
        while scanner.eat(b',') {
            (self.register(view, scanner)? == (first + length) % 32).then_some(())?;
            length += 1;
        }
        (scanner.eat(b'}') && length == count).then_some(first)
    }

    /// Reads a register that may be extended and shifted, as an operand or as an index.
    fn extended(&mut self, field: Field, scanner: &mut Scanner<'_>) -> Option<i32> {
        let register = register(scanner, self.assembler)?;
        let is_index = matches!(field, Field::Index);
        let has_long_result = is_index || self.size == 3;
        let plain = if has_long_result { 3 } else { 2 };
        let (kind, amount) = match scanner.attempt(|ahead| self.modifier(&EXTENSIONS, ahead)?) {
            Some(extension) => extension,
            None => (plain, self.shift("lsl", scanner)?),
        };
        let amount = match amount {
            None => 0,
            Some(amount) if is_index && amount == self.size.into() => 1,
            Some(amount) => (amount <= if is_index { 0 } else { 4 }).then_some(amount)?,
        };
        let fits = register.is(View::general(kind & 3 == 3 && has_long_result));
        (fits && (!is_index || kind & 2 != 0))
            .then_some(i32::from(register.number) | kind << 5 | amount << 8)
    }

    /// Reads a comma, one of these words and an amount. The amount may be missing, or all of it.
    fn modifier(
        &mut self,
        words: &[&str],
        scanner: &mut Scanner<'_>,
    ) -> Option<Option<(i32, Option<i32>)>> {
        if !scanner.eat(b',') {
            return Some(None);
        }
        let word = scanner.keyword();
        let kind = words.iter().position(|it| it.as_bytes() == &*word)? as i32;
        let amount = match scanner.peek() {
            None | Some(b']') => None,
            _ => Some(u8::try_from(self.number(scanner)?).ok()?.into()),
        };
        Some(Some((kind, amount)))
    }

    /// Reads a shift of one kind, which may be missing.
    fn shift(&mut self, word: &str, scanner: &mut Scanner<'_>) -> Option<Option<i32>> {
        match self.modifier(&[word], scanner)? {
            Some((_, amount)) => amount.map(Some),
            None => Some(None),
        }
    }

    fn expression(&mut self, scanner: &mut Scanner<'_>) -> Option<Expr> {
        if matches!(scanner.peek()?, b'[' | b'{' | b':' | b'=' | b',' | b']') {
            return None;
        }
        self.assembler.expression(scanner).map_err(|fault| self.fault.get_or_insert(fault)).ok()
    }

    /// Takes an optional `#`, and says whether something other than a register comes next.
    fn starts_immediate(&self, scanner: &mut Scanner<'_>) -> bool {
        scanner.eat(b'#') || register(&mut { *scanner }, self.assembler).is_none()
    }

    fn number(&mut self, scanner: &mut Scanner<'_>) -> Option<i64> {
        self.starts_immediate(scanner).then_some(())?;
        self.expression(scanner).filter(|it| it.symbol.is_none()).map(|it| it.number)
    }

    /// A number that fits a register of the instruction's size, signed or not.
    fn word(&mut self, scanner: &mut Scanner<'_>) -> Option<u64> {
        self.number(scanner)
            .filter(|it| self.size == 3 || matches!(it >> 32, 0 | -1))
            .map(|it| it as u64)
    }

    fn reference(&mut self, slot: A64Slot, scanner: &mut Scanner<'_>) -> Option<i32> {
        if slot == A64Slot::Literal && self.size <= 3 && scanner.eat(b'=') {
            self.deferred = Some(Deferred::Literal(self.expression(scanner)?, self.size));
            return Some(0);
        }
        let is_label =
            matches!(slot, A64Slot::Call | A64Slot::Jump | A64Slot::Branch | A64Slot::Test);
        (self.starts_immediate(scanner) || is_label).then_some(())?;
        let mut operator = Keyword::new(b"");
        if scanner.eat(b':') {
            operator = scanner.keyword();
            scanner.eat(b':').then_some(())?;
        }
        let (field, value) = (A64Field::find(slot, &operator)?, self.expression(scanner)?);
        // The rows with numbers have refused a plain one already.
        if field.takes_number() && operator.is_empty() && value.symbol.is_none() {
            return None;
        } else if field.implied_bits() != 0 {
            self.shift("lsl", scanner)?;
        }
        self.deferred = Some(Deferred::Field(field, value));
        (self.size == 3
            || !matches!(slot, A64Slot::Move | A64Slot::Keep)
            || field.implied_bits() < 1 << 22)
            .then_some(0)
    }
}

fn float(scanner: &mut Scanner<'_>) -> Option<f64> {
    scanner.eat(b'#');
    str::from_utf8(scanner.take_rest()).ok()?.parse().ok()
}

/// By its name, or by its numbers as in `s3_3_c4_c2_0`.
fn system_register(name: &[u8]) -> Option<i32> {
    let known = [names::SYSTEM_REGISTERS, names::READ_ONLY_REGISTERS];
    known.into_iter().find_map(|list| names::find(list, name)).or_else(|| {
        let mut parts = str::from_utf8(name).ok()?.split('_');
        let mut next = |prefix, limit| {
            parts.next()?.strip_prefix(prefix)?.parse().ok().filter(|&it: &u16| it < limit)
        };
        let number = names::system(
            next("s", 4)?,
            next("", 8)?,
            next("c", 16)?,
            next("c", 16)?,
            next("", 8)?,
        );
        parts.next().is_none().then_some(number.into())
    })
}
