//! The assembler's state, and the loop over statements. Each module here adds one part of its work.

mod debug_info;
mod directives;
mod expressions;
pub(crate) mod inline;
mod layout;
pub(crate) mod machine;
mod output;
mod words;

use std::collections::BTreeSet;
use std::path::PathBuf;

use wyrm_object::{Label, Stream};

use self::directives::frames::Frames;
use self::directives::lines::Lines;
use self::directives::macros::Macros;
use self::directives::symbols::Postponed;
use self::layout::Filler;
use self::machine::Machine;
use crate::Options;
use crate::conventions::Conventions;
use crate::error::{Diagnostic, Fault, show};
use crate::evaluate::{Evaluator, Stage};
use crate::expression::Expr;
use crate::scanner::{Keyword, Scanner};
use crate::sections::Sections;
use crate::source::{Location, Reader, Sources};
use crate::symbols::{Symbols, Value, numeric_label};

/// How deep macros, repetitions and included files may nest.
const MAX_DEPTH: usize = 200;
const MAX_WARNINGS: usize = 100;

/// What happens after a statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Continue,
    LeaveMacro,
    End,
}

/// An assembly in progress. A [`Machine`] uses it to read expressions and to append instructions.
pub struct Assembler<'a> {
    pub(crate) machine: &'a dyn Machine,
    pub(crate) conventions: Conventions,
    pub(crate) options: &'a Options,
    pub(crate) sources: Sources,
    pub(crate) symbols: Symbols,
    pub(crate) sections: Sections,
    pub(crate) macros: Macros,
    pub(crate) frames: Frames,
    pub(crate) lines: Lines,
    pub(crate) fillers: Vec<Filler>,
    pub(crate) postponed: Postponed,
    /// What `.file` without a number said.
    pub(crate) source_name: Vec<u8>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) files: BTreeSet<PathBuf>,
    /// The current statement, or the one in a file that it was expanded from.
    pub(crate) location: Location,
    /// For each open `.if`, where it is and whether its `.else` has been passed.
    pub(crate) conditions: Vec<(Location, bool)>,
    /// How many of those were opened outside the text being read.
    pub(crate) outer_conditions: usize,
    /// The text being assembled goes into a function, where its symbols mean nothing.
    pub(crate) is_inline: bool,
    pub(crate) has_register_aliases: bool,
    depth: usize,
    /// The fault that is on its way out has been given its place.
    is_fault_placed: bool,
}

impl<'a> Assembler<'a> {
    pub(crate) fn new(machine: &'a dyn Machine, options: &'a Options) -> Self {
        let mut sections = Sections::default();
        sections.enter_named(b".text", 0);
        sections.previous = None;
        Self {
            machine,
            conventions: machine.conventions(),
            options,
            sources: Sources::default(),
            symbols: Symbols::default(),
            sections,
            macros: Macros::default(),
            frames: Frames::default(),
            lines: Lines::default(),
            fillers: Vec::new(),
            postponed: Postponed::default(),
            source_name: Vec::new(),
            warnings: Vec::new(),
            files: BTreeSet::new(),
            location: Location::default(),
            conditions: Vec::new(),
            outer_conditions: 0,
            is_inline: false,
            has_register_aliases: false,
            depth: 0,
            is_fault_placed: false,
        }
    }

    #[inline]
    fn evaluator(&self, stage: Stage) -> Evaluator<'_> {
        Evaluator::new(&self.symbols, &self.sections, stage)
    }

    /// Where instructions go.
    #[inline]
    pub fn stream(&mut self) -> &mut Stream {
        &mut self.sections.subsection().stream
    }

    pub fn has_fixed_addresses(&self) -> bool {
        self.options.has_fixed_addresses
    }

    /// A label for the destination of a branch whose size the stream should choose.
    pub fn branch_target(&mut self, destination: Expr) -> Option<Label> {
        match destination {
            Expr { symbol, modifier: None, number: 0 } => symbol,
            Expr { symbol: Some(_), modifier: None, .. } if !self.is_inline => {
                Some(self.symbols.nameless(Value::Equated(destination)))
            }
            _ => None,
        }
    }

    /// Reads a name that `.set` made stand for a register, and returns the machine's code for that.
    #[inline]
    pub fn register_alias(&self, scanner: &mut Scanner<'_>) -> Option<u16> {
        self.has_register_aliases.then_some(())?;
        scanner.attempt(|ahead| match self.symbols[self.symbols.find(ahead.word())?].value {
            Value::Register(code) => Some(code),
            _ => None,
        })
    }

    /// Turns a file into the bytes of an object.
    pub(crate) fn translate(&mut self, name: &[u8], text: Vec<u8>) -> Result<Vec<u8>, Fault> {
        for definition in &self.options.definitions {
            let (text, start) =
                self.sources.add(b"<command line>", definition.clone().into(), self.conventions)?;
            self.location = start;
            let mut scanner = Scanner::new(&text);
            let symbol = self.symbols.named(&scanner.name()?);
            scanner.expect(b'=')?;
            self.assignment(symbol, &mut scanner)?;
            scanner.expect_end()?;
        }
        self.read_file(name, text)?;
        self.check_frame_is_closed()?;
        self.write_last_pools()?;
        self.describe_source(name);
        self.note_stack();
        self.define_section_names();
        self.lay_out()?;
        self.write_unwind_tables();
        self.write_object()
    }

    pub(crate) fn read_file(&mut self, name: &[u8], text: Vec<u8>) -> Result<Flow, Fault> {
        let is_utf16 = matches!(text[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let (text, start) = self.sources.add(name, text, self.conventions)?;
        if is_utf16 {
            self.location = start;
            return Err("the file is encoded as UTF-16; save it as UTF-8".into());
        }
        self.read(Reader::new(&text, Some(start)))
    }

    /// Carries out the statements of a file or of an expansion.
    pub(crate) fn read(&mut self, mut reader: Reader<'_>) -> Result<Flow, Fault> {
        if self.depth == MAX_DEPTH {
            return Err(format!("macros and included files nest more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let outer = std::mem::replace(&mut self.outer_conditions, self.conditions.len());
        let mut flow = Flow::Continue;
        while flow == Flow::Continue
            && let Some(statement) = reader.next()
        {
            let mut scanner = statement;
            flow = match self.statement(&mut scanner, &mut reader) {
                Ok(flow) => flow,
                Err(fault) => {
                    return Err(self.place_fault(fault, reader.locate(scanner), statement));
                }
            };
        }
        if flow == Flow::Continue
            && let Some(&(start, _)) = self.conditions.get(self.outer_conditions)
        {
            (self.location, self.is_fault_placed) = (start, true);
            return Err("'.if' without '.endif'".into());
        }
        self.conditions.truncate(self.outer_conditions);
        (self.outer_conditions, self.depth) = (outer, self.depth - 1);
        Ok(flow)
    }

    /// A fault in a file gets its exact place. One in an expansion quotes the statement instead.
    #[cold]
    fn place_fault(
        &mut self,
        fault: Fault,
        at: Option<Location>,
        mut statement: Scanner<'_>,
    ) -> Fault {
        match at {
            _ if std::mem::replace(&mut self.is_fault_placed, true) => fault,
            Some(location) => {
                self.location = location;
                fault
            }
            None => format!("{fault}, in the expansion {}", show(statement.take_rest())),
        }
    }

    #[inline]
    fn statement<'t>(
        &mut self,
        scanner: &mut Scanner<'t>,
        reader: &mut Reader<'t>,
    ) -> Result<Flow, Fault> {
        while let Some(first) = scanner.peek() {
            let start = *scanner;
            self.location = reader.locate(start).unwrap_or(self.location);
            let name = if first == b'"' { scanner.string()? } else { scanner.word().into() };
            let operands = *scanner;
            if !name.is_empty() && scanner.eat(b':') {
                self.label(&name, first == b'"').inspect_err(|_| *scanner = start)?;
            } else if !name.is_empty() && (scanner.eat(b'=') || starts_alias(scanner)) {
                scanner.eat(b'=');
                self.assign_to(&name, scanner)?;
                scanner.expect_end()?;
            } else {
                *scanner = operands;
                let flow = self.operation(&name, scanner, reader).inspect_err(|_| {
                    // A fault that is not in the middle of the operands is the whole statement's.
                    if [0, operands.rest().len()].contains(&scanner.rest().len()) {
                        *scanner = start;
                    }
                })?;
                return scanner.expect_end().map(|()| flow);
            }
        }
        Ok(Flow::Continue)
    }

    #[inline]
    fn operation<'t>(
        &mut self,
        name: &[u8],
        scanner: &mut Scanner<'t>,
        reader: &mut Reader<'t>,
    ) -> Result<Flow, Fault> {
        let keyword = Keyword::new(name);
        if let Some(definition) = self.macros.find(name) {
            return self.invoke(&definition, scanner);
        } else if keyword.starts_with(b".") {
            return self.directive(&keyword, scanner, reader);
        } else if name.is_empty() && scanner.rest().starts_with(b"/*") {
            return Err("unterminated comment".into());
        }
        self.note_instruction();
        self.machine.instruction(&keyword, scanner, self).map(|()| Flow::Continue)
    }

    fn label(&mut self, name: &[u8], is_quoted: bool) -> Result<(), Fault> {
        let place = self.sections.here();
        if !is_quoted && let Some(number) = numeric_label(name) {
            self.symbols.define_numeric(number, place);
            return Ok(());
        }
        let id = self.symbols.named(name);
        self.symbols.define(id, Value::Label(place))
    }

    /// A label without a name, at the current position.
    pub fn label_here(&mut self) -> Label {
        self.symbols.nameless(Value::Label(self.sections.here()))
    }

    /// Notes that what is appended next comes from the current statement.
    #[inline]
    pub(crate) fn remember_statement(&mut self) {
        let subsection = self.sections.subsection();
        if subsection.statements.last().is_none_or(|last| last.1 != self.location) {
            subsection.statements.push((subsection.stream.position(), self.location));
        }
    }

    pub(crate) fn warn(&mut self, message: String) -> Result<(), Fault> {
        if self.options.warnings_are_errors {
            return Err(message);
        } else if !self.options.hides_warnings && self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(self.diagnose(message));
        }
        Ok(())
    }

    pub(crate) fn diagnose(&self, message: String) -> Diagnostic {
        let (file, line, column) = self.sources.describe(self.location);
        Diagnostic { file: String::from_utf8_lossy(file).into_owned(), line, column, message }
    }
}

/// Takes the `.req` of `name .req register`.
#[inline]
fn starts_alias(scanner: &mut Scanner<'_>) -> bool {
    scanner.rest().starts_with(b".r") && scanner.eat_keyword(b".req")
}
