//! Macros and repetitions. Both substitute text, which is then read like a file.

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::assembler::{Assembler, Flow};
use crate::error::{Fault, show};
use crate::scanner::{Scanner, is_word_byte, quoted_length};
use crate::source::Reader;

/// The most bytes that macros, repetitions and included files may make in all.
const MAX_EXPANSION: usize = 256 << 20;
/// What each expansion counts for besides its text, so that empty ones are limited too.
const EXPANSION_COST: usize = 32;

#[derive(Default)]
pub(crate) struct Macros {
    /// By their names in lower case.
    definitions: FxHashMap<Vec<u8>, Rc<Macro>>,
    /// The value of `\@`.
    invocations: u64,
    /// How many macros and repetitions are being read.
    active: usize,
    expanded: usize,
}

pub(crate) struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<u8>,
    /// The value of `\+`.
    invocations: Cell<u64>,
}

#[derive(Default)]
struct Parameter {
    name: Vec<u8>,
    default: Vec<u8>,
    is_required: bool,
    /// It takes all the remaining arguments.
    is_variadic: bool,
}

impl Macros {
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Rc<Macro>> {
        if self.definitions.is_empty() {
            return None;
        }
        let has_capitals = name.iter().any(u8::is_ascii_uppercase);
        let name = if has_capitals { Cow::Owned(name.to_ascii_lowercase()) } else { name.into() };
        self.definitions.get(&*name).cloned()
    }

    pub(super) fn remove(&mut self, name: &[u8]) -> Result<(), Fault> {
        let removed = self.definitions.remove(&name.to_ascii_lowercase());
        removed.map(drop).ok_or_else(|| format!("there is no macro {}", show(name)))
    }

    pub(super) fn leave(&self) -> Result<Flow, Fault> {
        if self.active > 0 { Ok(Flow::LeaveMacro) } else { Err("'.exitm' outside a macro".into()) }
    }

    /// Accounts for bytes that the source asks for without spelling them out.
    pub(super) fn charge(&mut self, bytes: usize) -> Result<(), Fault> {
        self.expanded = self.expanded.saturating_add(bytes).saturating_add(EXPANSION_COST);
        match self.expanded {
            ..=MAX_EXPANSION => Ok(()),
            _ => Err(format!("macros and repetitions make more than {} MiB", MAX_EXPANSION >> 20)),
        }
    }

    /// Replaces `\name` by its value. `\()` is nothing, and only ends a name.
    fn substitute<'v>(
        &mut self,
        body: &[u8],
        count: u64,
        value_of: impl Fn(&[u8]) -> Option<&'v [u8]>,
    ) -> Result<Vec<u8>, Fault> {
        let (mut out, mut scanner) = (Vec::with_capacity(body.len()), Scanner::new(body));
        loop {
            out.extend_from_slice(scanner.take_while(|byte| byte != b'\\'));
            let (replacement, length): (Cow<[u8]>, _) = match scanner.rest() {
                _ if self.expanded + out.len() > MAX_EXPANSION => break,
                [] => break,
                [_, b'(', b')', ..] => (Cow::default(), 3),
                [_, b'@', ..] => (self.invocations.to_string().into_bytes().into(), 2),
                [_, b'+', ..] => (count.to_string().into_bytes().into(), 2),
                [_, rest @ ..] => {
                    let name = Scanner::new(rest).take_while(is_word_byte);
                    value_of(name).map_or((b"\\".into(), 1), |value| (value.into(), 1 + name.len()))
                }
            };
            out.extend_from_slice(&replacement);
            scanner.take(length);
        }
        self.charge(out.len()).map(|()| out)
    }
}

impl Assembler<'_> {
    /// Reads `name[,] parameter[:req|:vararg][=default][,] ...` and the body.
    pub(super) fn define_macro(
        &mut self,
        scanner: &mut Scanner<'_>,
        reader: &mut Reader<'_>,
    ) -> Result<(), Fault> {
        let name = scanner.name()?.to_ascii_lowercase();
        let mut parameters = Vec::new();
        scanner.eat(b',');
        while scanner.peek().is_some() {
            let mut parameter =
                Parameter { name: scanner.name()?.into_owned(), ..Parameter::default() };
            match scanner.eat(b':').then(|| scanner.keyword()).as_deref() {
                Some(b"req") => parameter.is_required = true,
                Some(b"vararg") => parameter.is_variadic = true,
                Some(_) => return Err("expected 'req' or 'vararg'".into()),
                None => {}
            }
            if scanner.eat(b'=') {
                parameter.default = argument(scanner).to_vec();
            }
            scanner.eat(b',');
            parameters.push(parameter);
        }
        let body = block(reader, &[b".macro"], &[b".endm", b".endmacro"])?.text().to_vec();
        let definition = Rc::new(Macro { parameters, body, invocations: Cell::new(0) });
        match self.macros.definitions.insert(name.clone(), definition) {
            Some(_) => Err(format!("macro {} is already defined", show(&name))),
            None => Ok(()),
        }
    }

    pub(crate) fn invoke(
        &mut self,
        definition: &Macro,
        scanner: &mut Scanner<'_>,
    ) -> Result<Flow, Fault> {
        let values = definition.bind(scanner)?;
        let count = definition.invocations.replace(definition.invocations.get() + 1);
        let text = self.macros.substitute(&definition.body, count, |name| {
            definition.position(name).map(|index| values[index])
        })?;
        self.macros.invocations += 1;
        self.expand(Reader::new(&text, None)).map(after_expansion)
    }

    fn expand(&mut self, text: Reader<'_>) -> Result<Flow, Fault> {
        self.macros.active += 1;
        let flow = self.read(text);
        self.macros.active -= 1;
        flow
    }

    pub(super) fn repeat(
        &mut self,
        scanner: &mut Scanner<'_>,
        reader: &mut Reader<'_>,
    ) -> Result<Flow, Fault> {
        let count =
            usize::try_from(self.constant(scanner)?).map_err(|_| "the count is negative")?;
        scanner.expect_end()?;
        let body = repeated_block(reader)?;
        self.macros.charge(count.saturating_mul(body.text().len() + 1))?;
        let has_counter = memchr::memmem::find(body.text(), b"\\+").is_some();
        for index in 0..count as u64 {
            let flow = if has_counter {
                let text = self.macros.substitute(body.text(), index, |_| None)?;
                self.expand(Reader::new(&text, None))?
            } else {
                self.expand(body)?
            };
            if flow != Flow::Continue {
                return Ok(after_expansion(flow));
            }
        }
        Ok(Flow::Continue)
    }

    /// Reads `name, values`, and repeats the body for each value or for each of their characters.
    pub(super) fn repeat_for_each(
        &mut self,
        by_character: bool,
        scanner: &mut Scanner<'_>,
        reader: &mut Reader<'_>,
    ) -> Result<Flow, Fault> {
        let parameter = scanner.name()?;
        let mut values = Vec::new();
        scanner.eat(b',');
        while scanner.peek().is_some() {
            let value = argument(scanner);
            if by_character {
                values.extend(value.chunks(1))
            } else {
                values.push(value)
            }
            scanner.eat(b',');
        }
        values.extend(values.is_empty().then_some(&b""[..]));
        let body = repeated_block(reader)?.text();
        for (value, index) in values.into_iter().zip(0..) {
            let text = self
                .macros
                .substitute(body, index, |name| (*name == *parameter).then_some(value))?;
            let flow = self.expand(Reader::new(&text, None))?;
            if flow != Flow::Continue {
                return Ok(after_expansion(flow));
            }
        }
        Ok(Flow::Continue)
    }
}

fn after_expansion(flow: Flow) -> Flow {
    if flow == Flow::End { flow } else { Flow::Continue }
}

impl Macro {
    fn position(&self, name: &[u8]) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// Reads the arguments, by position or as `name=value`, and returns each parameter's value.
    fn bind<'v, 't: 'v>(&'v self, scanner: &mut Scanner<'t>) -> Result<Vec<&'v [u8]>, Fault> {
        let (mut values, mut next) = (vec![&b""[..]; self.parameters.len()], 0);
        while scanner.peek().is_some() {
            let named = scanner.attempt(|ahead| {
                self.position(ahead.word())
                    .filter(|_| ahead.eat(b'=') && ahead.peek() != Some(b'='))
            });
            let index = named.unwrap_or(next);
            let parameter = self.parameters.get(index).ok_or("too many arguments for the macro")?;
            values[index] =
                if parameter.is_variadic { scanner.take_rest() } else { argument(scanner) };
            next = index + 1;
            scanner.eat(b',');
        }
        for (value, parameter) in
            values.iter_mut().zip(&self.parameters).filter(|it| it.0.is_empty())
        {
            if parameter.is_required {
                return Err(format!("the macro needs a value for {}", show(&parameter.name)));
            }
            *value = &parameter.default;
        }
        Ok(values)
    }
}

/// Reads one argument. It is the inside of a string, or else ends at a comma, or at a space that is
/// neither in brackets nor beside an operator.
fn argument<'t>(scanner: &mut Scanner<'t>) -> &'t [u8] {
    if scanner.peek() == Some(b'"') {
        let string = &scanner.take(quoted_length(scanner.rest()))[1..];
        return string.strip_suffix(b"\"").unwrap_or(string);
    }
    let is_operator = |byte: &u8| b"+-*/<>=&|^!~".contains(byte);
    let (text, mut length, mut depth) = (scanner.rest(), 0, 0usize);
    // Square brackets keep spaces in an argument, but not commas.
    let mut brackets = 0usize;
    while let Some(&byte) = text.get(length) {
        length += match byte {
            b',' if depth == 0 => break,
            ..=b' ' if depth + brackets == 0 => {
                let spaces = text[length..].iter().take_while(|&&byte| byte <= b' ').count();
                let mut neighbours =
                    text[..length].last().into_iter().chain(text.get(length + spaces));
                if !neighbours.any(is_operator) {
                    break;
                }
                spaces
            }
            b'"' | b'\'' => quoted_length(&text[length..]),
            _ => {
                depth = (depth + usize::from(byte == b'(')).saturating_sub((byte == b')').into());
                brackets =
                    (brackets + usize::from(byte == b'[')).saturating_sub((byte == b']').into());
                1
            }
        };
    }
    scanner.take(length).trim_ascii_end()
}

fn repeated_block<'t>(reader: &mut Reader<'t>) -> Result<Reader<'t>, Fault> {
    block(reader, &[b".rept", b".rep", b".irp", b".irpc"], &[b".endr"])
}

/// Takes the statements up to the closer that matches an opener just read.
fn block<'t>(
    reader: &mut Reader<'t>,
    openers: &[&[u8]],
    closers: &[&[u8]],
) -> Result<Reader<'t>, Fault> {
    let (start, mut depth) = (*reader, 0);
    for mut statement in reader {
        // A label may come first, with parameters in its name.
        let is_label_byte = |byte| is_word_byte(byte) || b"\\()@".contains(&byte);
        let skip_label = |it: &mut Scanner<'t>| {
            it.peek();
            (!it.take_while(is_label_byte).is_empty() && it.eat(b':')).then_some(())
        };
        while statement.attempt(skip_label).is_some() {}
        let name = { statement }.keyword();
        if openers.contains(&&*name) {
            depth += 1;
        } else if closers.contains(&&*name) {
            if depth == 0 {
                return Ok(start.until(statement));
            }
            depth -= 1;
        }
    }
    Err(format!("{} is missing", show(closers[0])))
}
