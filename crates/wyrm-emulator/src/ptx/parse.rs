//! Reads PTX. Whether it is valid is for `ptxas` to say, so this checks only what it needs.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

use super::program::{Function, Instruction, Operand, Program, SHARED_START, SHARED_WINDOW, Type};
use crate::memory::{Memory, put};

/// Parses a module, and maps its global and constant variables.
pub fn program<'a>(text: &'a str, memory: &mut Memory) -> Result<Program<'a>> {
    let mut parser = Parser {
        tokens: tokens(text),
        position: 0,
        memory,
        program: Program::default(),
        function: Function::default(),
        names: FxHashMap::default(),
    };
    while !parser.peek().is_empty() {
        parser.item().with_context(|| format!("on line {} of the PTX", parser.line()))?;
    }
    Ok(parser.program)
}

/// Words and single marks, each with its line.
fn tokens(text: &str) -> Vec<(&str, usize)> {
    let is_mark = |c: char| !c.is_ascii_alphanumeric() && !"_$%.".contains(c);
    let mut tokens = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let mut rest = line.split("//").next().unwrap_or_default().trim();
        // These end with their line, and say nothing about what runs.
        let ignored =
            [".version", ".target", ".address_size", ".file", ".loc ", ".loc\t", ".pragma"];
        while !rest.is_empty() && !ignored.iter().any(|it| rest.starts_with(it)) {
            let (token, after) = rest.split_at(rest.find(is_mark).unwrap_or(rest.len()).max(1));
            tokens.push((token, number));
            rest = after.trim_start();
        }
    }
    tokens
}

struct Parser<'a, 'm> {
    tokens: Vec<(&'a str, usize)>,
    position: usize,
    memory: &'m mut Memory,
    program: Program<'a>,
    /// The one being read.
    function: Function<'a>,
    /// A later declaration hides an earlier one for good, which is enough for compilers' output.
    names: FxHashMap<String, Operand<'a>>,
}

struct Variable<'a> {
    name: &'a str,
    element: usize,
    size: usize,
    align: usize,
}

impl<'a> Parser<'a, '_> {
    fn peek(&self) -> &'a str {
        self.tokens.get(self.position).map_or("", |token| token.0)
    }

    fn line(&self) -> usize {
        self.tokens.get(self.position).map_or(0, |token| token.1)
    }

    fn next(&mut self) -> Result<&'a str> {
        let token = self.peek();
        ensure!(!token.is_empty(), "the text ends too soon");
        self.position += 1;
        Ok(token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        ensure!(self.eat(token), "expected `{token}`, not `{}`", self.peek());
        Ok(())
    }

    /// Items with commas between them, and then `end`.
    fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            items.push(item(self)?);
            self.eat(",");
        }
        Ok(items)
    }

    fn number(&mut self) -> Result<u64> {
        if self.eat("-") {
            return Ok(self.number()?.wrapping_neg());
        }
        let token = self.next()?.trim_end_matches('U');
        Ok(match token.split_at_checked(2) {
            Some(("0x" | "0f" | "0F" | "0d" | "0D", digits)) => u64::from_str_radix(digits, 16)?,
            _ => token.parse().with_context(|| format!("`{token}` is not a number"))?,
        })
    }

    fn item(&mut self) -> Result<()> {
        match self.next()? {
            ".visible" | ".weak" | ".extern" | ".common" => Ok(()),
            ".entry" => self.function(true),
            ".func" => self.function(false),
            space @ (".global" | ".const" | ".shared") => self.module_variable(space),
            other => bail!("unknown directive `{other}`"),
        }
    }

    fn variable(&mut self) -> Result<Variable<'a>> {
        let (mut element, mut align) = (1, 1);
        while let Some(word) = self.peek().strip_prefix('.') {
            self.position += 1;
            match Type::named(word) {
                Some(ty) => element = ty.size(),
                None if word == "align" => align = self.number()? as usize,
                None => {}
            }
        }
        let name = self.next()?;
        let counts = if self.eat("[") { self.list("]", Self::number)? } else { vec![1] };
        let size = element * counts.first().map_or(0, |&count| count as usize);
        Ok(Variable { name, element, size, align: align.max(element) })
    }

    fn module_variable(&mut self, space: &str) -> Result<()> {
        let Variable { name, element, size, align } = self.variable()?;
        let address = if space == ".shared" {
            let at = self.program.shared_size.next_multiple_of(align);
            self.program.shared_size = at + size;
            if size == 0 {
                self.program.dynamic_shared = SHARED_START + at as u64;
            }
            SHARED_START + at as u64
        } else {
            self.memory.next_address()
        };
        self.names.insert(name.into(), Operand::Constant(address));
        let values = match self.eat("=") {
            true if self.eat("{") => self.list("}", Self::initial_value)?,
            true => vec![self.initial_value()?],
            false => Vec::new(),
        };
        if space != ".shared" {
            let mut bytes = vec![0; size];
            bytes.chunks_mut(element).zip(values).for_each(|(bytes, value)| put(bytes, value));
            self.memory.map(bytes, space == ".global");
        }
        self.expect(";")
    }

    fn initial_value(&mut self) -> Result<u64> {
        let value = if self.eat("generic") {
            self.expect("(")?;
            let address = self.list(")", Self::initial_value)?[0];
            if address >> 32 == 0 { address + SHARED_WINDOW } else { address }
        } else if let Some(&Operand::Constant(address)) = self.names.get(self.peek()) {
            self.position += 1;
            address
        } else {
            self.number()?
        };
        Ok(value.wrapping_add(if self.eat("+") { self.number()? } else { 0 }))
    }

    /// A parameter or a local variable, and its place in the frame.
    fn frame_variable(&mut self) -> Result<Range<usize>> {
        let Variable { name, size, align, .. } = self.variable()?;
        let at = self.function.frame_size.next_multiple_of(align);
        self.function.frame_size = at + size;
        self.names.insert(name.into(), Operand::Frame(at));
        Ok(at..at + size)
    }

    fn function(&mut self, is_kernel: bool) -> Result<()> {
        self.function = Function { is_kernel, ..Function::default() };
        if self.eat("(") {
            self.function.result = self.frame_variable()?;
            self.expect(")")?;
        }
        let name = self.next()?;
        if self.eat("(") {
            self.function.parameters = self.list(")", Self::frame_variable)?;
        }
        while !self.eat("{") {
            match self.next()? {
                ";" => return Ok(()),
                ".reqntid" => {
                    let mut size = [self.number()? as u32, 1, 1];
                    for extent in &mut size[1..] {
                        *extent = if self.eat(",") { self.number()? as u32 } else { 1 };
                    }
                    self.function.block_size = Some(size);
                }
                _ => {}
            }
        }
        self.block()?;
        self.program.functions.insert(name, std::mem::take(&mut self.function));
        Ok(())
    }

    /// The statements up to a closing brace.
    fn block(&mut self) -> Result<()> {
        loop {
            match self.next()? {
                "}" => return Ok(()),
                "{" => self.block()?,
                ".reg" => {
                    self.next().and_then(|_type| self.list(";", Self::registers)).map(drop)?
                }
                ".local" | ".param" => self.frame_variable().and_then(|_| self.expect(";"))?,
                ".shared" => self.module_variable(".shared")?,
                "@" => {
                    let (guard, text) = (self.operand()?, self.next()?);
                    self.instruction(text, Some(guard))?;
                }
                label if self.eat(":") => {
                    if self.eat(".branchtargets") {
                        let targets = self.list(";", Self::next)?;
                        self.function.tables.insert(label, targets);
                    }
                    self.function.labels.insert(label, self.function.code.len());
                }
                text => self.instruction(text, None)?,
            }
        }
    }

    /// One register, or a numbered family such as `%r<9>`.
    fn registers(&mut self) -> Result<()> {
        let stem = self.next()?;
        let names = match self.eat("<") {
            true => (0..self.list(">", Self::number)?[0]).map(|n| format!("{stem}{n}")).collect(),
            false => vec![stem.to_owned()],
        };
        for name in names {
            self.names.insert(name, Operand::Register(self.function.register_count));
            self.function.register_count += 1;
        }
        Ok(())
    }

    fn instruction(&mut self, text: &'a str, guard: Option<Operand<'a>>) -> Result<()> {
        let mut words = text.split('.');
        let opcode = words.next().unwrap_or_default();
        let types: Vec<_> = words.clone().filter_map(Type::named).collect();
        let [ty, source_ty] =
            [types.first(), types.last()].map(|it| *it.unwrap_or(&Type::PREDICATE));
        let modifiers = words.filter(|word| Type::named(word).is_none()).collect();
        let (line, operands) = (self.line(), self.list(";", Self::operand)?);
        let instruction =
            Instruction { text, line, opcode, modifiers, ty, source_ty, guard, operands };
        self.function.code.push(instruction);
        Ok(())
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        let base = if self.peek().starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            Operand::Constant(self.number()?)
        } else {
            match self.next()? {
                "!" => Operand::Not(self.operand()?.into()),
                "{" => Operand::List(self.list("}", Self::operand)?),
                "(" => Operand::List(self.list(")", Self::operand)?),
                "[" => self.list("]", Self::operand)?.pop().context("an address is empty")?,
                name => self.names.get(name).cloned().unwrap_or(Operand::Name(name)),
            }
        };
        Ok(if self.eat("+") { Operand::Offset(base.into(), self.number()? as i64) } else { base })
    }
}
