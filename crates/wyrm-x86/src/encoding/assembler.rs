//! Assembles AT&T text into a chunk: labels, instructions, data and alignment.
//!
//! The text's own labels become labels of the chunk, so the same text can be assembled into one
//! function many times. Those that it declares global become symbols, as do all named labels of
//! text at the top level of a module. There is one section, and there are no macros.

use rustc_hash::{FxHashMap, FxHashSet};
use wyrm_object::{
    Attribute, Binding, Chunk, FixupKind, Label, SymbolId, SymbolKind, Target, Visibility,
};

use super::att::expression::{self, Value};
use super::att::instruction;
use super::att::scanner::{self, Fault, Scanner};
use super::emit::encode;

/// The most bytes that one directive may pad with.
const MAX_PADDING: u64 = 1 << 24;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}, in line {line} of the assembly text: {statement}")]
pub struct AsmError {
    pub line: usize,
    pub statement: String,
    pub cause: String,
}

pub struct Assembler<'a> {
    chunk: &'a mut Chunk,
    resolve: &'a mut dyn FnMut(&[u8]) -> Target,
    /// The definitions of each label in order, and how many have been passed. Only numeric labels
    /// have several.
    labels: FxHashMap<Vec<u8>, (Vec<Label>, usize)>,
    /// The names that `.globl` or `.weak` mention.
    exported: FxHashSet<Vec<u8>>,
    is_top_level: bool,
}

impl<'a> Assembler<'a> {
    /// `resolve` gives the meaning of a name that the text does not define.
    pub fn new(chunk: &'a mut Chunk, resolve: &'a mut dyn FnMut(&[u8]) -> Target) -> Self {
        Self {
            chunk,
            resolve,
            labels: FxHashMap::default(),
            exported: FxHashSet::default(),
            is_top_level: false,
        }
    }

    /// For text outside any function, whose labels the rest of the module can use.
    pub fn at_top_level(self) -> Self {
        Self { is_top_level: true, ..self }
    }

    pub fn assemble(mut self, text: &[u8]) -> Result<(), AsmError> {
        let statements = scanner::statements(text);
        for (_, statement) in &statements {
            let mut scanner = Scanner(statement);
            while let Some(name) = scanner.label() {
                self.labels.entry(name.into_owned()).or_default().0.push(self.chunk.new_label());
            }
            if let ".globl" | ".global" | ".weak" = &*scanner.keyword() {
                while let Ok(name) = scanner.name() {
                    self.exported.insert(name.into_owned());
                    scanner.eat(",");
                }
            }
        }
        let is_local = |name: &[u8]| name.starts_with(b".L") || name.iter().all(u8::is_ascii_digit);
        self.labels.retain(|name, _| {
            is_local(name) || !(self.is_top_level || self.exported.contains(name))
        });
        statements.iter().try_for_each(|(line, statement)| {
            let locate = |cause| AsmError {
                line: *line,
                statement: String::from_utf8_lossy(statement).into_owned(),
                cause,
            };
            self.statement(Scanner(statement)).map_err(locate)
        })
    }

    fn statement(&mut self, mut scanner: Scanner<'_>) -> Result<(), Fault> {
        while let Some(name) = scanner.label() {
            self.define(&name)?;
        }
        let mut name = scanner.keyword();
        while let Some(byte) = instruction::prefix_byte(&name) {
            self.chunk.bytes(&[byte]);
            name = scanner.keyword();
        }
        if name.starts_with('.') {
            self.directive(&name, &mut scanner)?;
        } else if !name.is_empty() {
            self.instruction(&name, &mut scanner)?;
        }
        scanner.expect_end()
    }

    fn define(&mut self, name: &[u8]) -> Result<(), Fault> {
        let Some((labels, passed)) = self.labels.get_mut(name) else {
            let symbol = self.symbol(name)?;
            if !self.exported.contains(name) {
                self.chunk.set_attribute(symbol, Attribute::Binding(Binding::Local));
            }
            self.chunk.bind_symbol(symbol);
            return Ok(());
        };
        if *passed > 0 && !name.iter().all(u8::is_ascii_digit) {
            return Err(format!("label '{}' is already defined", name.escape_ascii()));
        }
        self.chunk.bind(labels[*passed]);
        *passed += 1;
        Ok(())
    }

    fn lookup(&mut self, name: &[u8]) -> Result<Target, Fault> {
        let label = match name {
            b"." => {
                let here = self.chunk.new_label();
                self.chunk.bind(here);
                Some(here)
            }
            [number @ .., direction] if name[0].is_ascii_digit() => {
                self.labels.get(number).and_then(|(labels, passed)| match direction {
                    b'f' => labels.get(*passed).copied(),
                    b'b' => labels[..*passed].last().copied(),
                    _ => None,
                })
            }
            _ if let Some((labels, _)) = self.labels.get(name) => Some(labels[0]),
            _ => return Ok((self.resolve)(name)),
        };
        label
            .map(Target::Label)
            .ok_or_else(|| format!("'{}' is neither a number nor a label", name.escape_ascii()))
    }

    fn symbol(&mut self, name: &[u8]) -> Result<SymbolId, Fault> {
        match self.lookup(name)? {
            Target::Symbol(symbol) => Ok(symbol),
            _ => Err(format!("'{}' is only a local label", name.escape_ascii())),
        }
    }

    fn expression(&mut self, scanner: &mut Scanner<'_>) -> Result<Value, Fault> {
        expression::parse(scanner, &mut |name| self.lookup(name))
    }

    fn instruction(&mut self, name: &str, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let inst = instruction::parse(name, scanner, &mut |name| self.lookup(name))?;
        encode(&inst, self.chunk).map_err(|error| error.to_string())
    }

    fn directive(&mut self, name: &str, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        match name {
            ".byte" => self.list(scanner, |this, scanner| this.datum(scanner, 1)),
            ".short" | ".word" | ".value" | ".2byte" => {
                self.list(scanner, |this, scanner| this.datum(scanner, 2))
            }
            ".long" | ".int" | ".4byte" => {
                self.list(scanner, |this, scanner| this.datum(scanner, 4))
            }
            ".quad" | ".8byte" => self.list(scanner, |this, scanner| this.datum(scanner, 8)),
            ".ascii" | ".asciz" | ".string" => self.list(scanner, |this, scanner| {
                let mut bytes = scanner.string()?;
                bytes.extend((name != ".ascii").then_some(0));
                this.chunk.bytes(&bytes);
                Ok(())
            }),
            ".zero" | ".skip" | ".space" => {
                let count = self.expression(scanner)?.constant()?;
                let count = u64::try_from(count).ok().filter(|&count| count <= MAX_PADDING);
                self.chunk.zeros(
                    count.ok_or_else(|| format!("the size must be from 0 to {MAX_PADDING}"))?,
                );
                Ok(())
            }
            ".p2align" | ".align" | ".balign" => self.align(name == ".p2align", scanner),
            ".globl" | ".global" => self.mark(scanner, Attribute::Binding(Binding::Global)),
            ".weak" => self.mark(scanner, Attribute::Binding(Binding::Weak)),
            ".hidden" => self.mark(scanner, Attribute::Visibility(Visibility::Hidden)),
            ".protected" => self.mark(scanner, Attribute::Visibility(Visibility::Protected)),
            ".type" => self.symbol_type(scanner),
            ".size" => self.symbol_size(scanner),
            ".text" if self.is_top_level => Ok(()),
            ".att_syntax" => Ok(()),
            _ => Err(format!("unsupported directive '{name}'")),
        }
    }

    fn list(
        &mut self,
        scanner: &mut Scanner<'_>,
        item: impl Fn(&mut Self, &mut Scanner<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        item(self, scanner)?;
        while scanner.eat(",") {
            item(self, scanner)?;
        }
        Ok(())
    }

    fn mark(&mut self, scanner: &mut Scanner<'_>, attribute: Attribute) -> Result<(), Fault> {
        self.list(scanner, |this, scanner| {
            let symbol = this.symbol(&scanner.name()?)?;
            this.chunk.set_attribute(symbol, attribute);
            Ok(())
        })
    }

    /// Reads `name, @function`.
    fn symbol_type(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let symbol = self.symbol(&scanner.name()?)?;
        scanner.expect(",")?;
        let _ = scanner.eat("@") || scanner.eat("%");
        let kind = match &*scanner.keyword() {
            "function" => SymbolKind::Function,
            "object" => SymbolKind::Data,
            other => return Err(format!("unsupported symbol type '{other}'")),
        };
        self.chunk.set_attribute(symbol, Attribute::Kind(kind));
        Ok(())
    }

    /// Reads `name, .-name`.
    fn symbol_size(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let name = scanner.name()?;
        if !([",", ".", "-"].iter().all(|token| scanner.eat(token)) && scanner.name()? == name) {
            return Err("a size must be written as '.-name'".into());
        }
        let symbol = self.symbol(&name)?;
        self.chunk.end_symbol(symbol);
        Ok(())
    }

    fn datum(&mut self, scanner: &mut Scanner<'_>, size: usize) -> Result<(), Fault> {
        let Value { plus, minus, number } = self.expression(scanner)?;
        let plain = FixupKind::absolute(size);
        match (plus.map(|plus| (plus.target, plus.modifier.fixup_kind(plain))), minus) {
            (None, None) if plain.holds(number) => self.chunk.integer(number as u64, size),
            (Some((target, kind)), None) if kind.size() == size => {
                self.chunk.address(kind, target, number)
            }
            (Some((target, kind)), Some(minus)) if kind == plain => {
                self.chunk.difference(size, target, minus, number)
            }
            _ => return Err(format!("the value cannot be stored in a {size}-byte field")),
        }
        Ok(())
    }

    /// Reads `amount[, [fill][, max_skip]]`.
    fn align(&mut self, is_logarithm: bool, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let amount = self.expression(scanner)?.constant()?;
        let mut optional = || match scanner.eat(",") && !matches!(scanner.peek(), None | Some(b','))
        {
            true => self.expression(scanner)?.constant().map(Some),
            false => Ok(None),
        };
        let (fill, max_skip) = (optional()?, optional()?);
        let alignment = if is_logarithm {
            1u64.unbounded_shl(amount.try_into().unwrap_or(64))
        } else {
            (amount as u64).max(1)
        };
        if !alignment.is_power_of_two() || alignment > MAX_PADDING {
            return Err("invalid alignment".into());
        }
        match (fill, max_skip.and_then(|it| u32::try_from(it).ok())) {
            (None | Some(0x90), max_skip) => {
                self.chunk.align_code(alignment, max_skip.unwrap_or(u32::MAX))
            }
            (Some(0), None) => self.chunk.align(alignment),
            _ => return Err("unsupported fill value".into()),
        }
        Ok(())
    }
}
