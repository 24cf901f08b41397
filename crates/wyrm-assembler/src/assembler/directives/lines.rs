//! `.file` and `.loc`, which gather the rows of the line table.

use object::elf;
use wyrm_object::{LineFile, LineFiles, Row, RowFlags};

use crate::assembler::Assembler;
use crate::error::{Fault, show};
use crate::scanner::{self, Scanner};
use crate::sections::Place;
use crate::source::Location;
use crate::symbols::Value;

const MAX_FILES: u32 = 1 << 20;

pub(crate) struct Lines {
    /// By their numbers, some of which may be unused.
    pub files: Vec<Option<LineFile>>,
    pub rows: Vec<(Place, Row)>,
    /// Where each instruction is in the source, if that is what the table is to say.
    pub instructions: Vec<(Place, Location)>,
    /// The last `.loc`, until an instruction follows it.
    pending: Option<Row>,
    is_statement: bool,
    /// How many rows before the last one are at the same place.
    view: i64,
}

impl Default for Lines {
    fn default() -> Self {
        let (files, rows, instructions) = Default::default();
        Self { files, rows, instructions, pending: None, is_statement: true, view: 0 }
    }
}

impl Lines {
    fn push(&mut self, place: Place, row: Row) {
        let is_same_place = self.rows.last().is_some_and(|last| last.0 == place);
        self.view = if is_same_place { self.view + 1 } else { 0 };
        self.rows.push((place, row));
    }

    /// Only version 5 has a file with the number zero.
    pub fn table_files(&self) -> Option<LineFiles> {
        let version = if self.files.first()?.is_some() { 5 } else { 4 };
        Some(LineFiles {
            version,
            files: self.files.iter().map(|it| it.clone().unwrap_or_default()).collect(),
        })
    }
}

impl Assembler<'_> {
    /// Reads `"name"`, or `number ["directory"] "name" [md5 checksum]`.
    pub(super) fn file(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        if scanner.peek() == Some(b'"') {
            let name = scanner.string()?;
            if self.source_name.is_empty() {
                self.source_name = name.into_owned();
            }
            return Ok(());
        }
        let number = unsigned(scanner)?;
        if number >= MAX_FILES {
            return Err(format!("a file's number must be below {MAX_FILES}"));
        }
        let mut file = LineFile { name: scanner.string()?.into_owned(), ..LineFile::default() };
        if scanner.peek() == Some(b'"') {
            file.directory = std::mem::replace(&mut file.name, scanner.string()?.into_owned());
        }
        if scanner.eat_keyword(b"md5") {
            file.md5 =
                Some(scanner::number(scanner.word()).ok_or("expected a checksum")?.to_be_bytes());
        }
        let (files, number) = (&mut self.lines.files, number as usize);
        files.resize(files.len().max(number + 1), None);
        if files[number].as_ref().is_some_and(|old| old.name != file.name) {
            return Err(format!("file number {number} is already taken"));
        }
        files[number] = Some(file);
        Ok(())
    }

    /// Reads `file line [column] [options]`.
    pub(super) fn line(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        self.add_pending_row();
        let mut row = Row { file: unsigned(scanner)?, line: unsigned(scanner)?, ..Row::default() };
        if self.lines.files.get(row.file as usize).is_none_or(Option::is_none) {
            return Err(format!("no '.file' has the number {}", row.file));
        }
        if scanner.peek().is_some_and(|next| next.is_ascii_digit()) {
            row.column = unsigned(scanner)?;
        }
        let mut view = None;
        while scanner.peek().is_some() {
            match scanner.word() {
                b"is_stmt" => self.lines.is_statement = unsigned(scanner)? != 0,
                b"basic_block" => row.flags |= RowFlags::BASIC_BLOCK,
                b"prologue_end" => row.flags |= RowFlags::PROLOGUE_END,
                b"epilogue_begin" => row.flags |= RowFlags::EPILOGUE_BEGIN,
                b"discriminator" => row.discriminator = unsigned(scanner)?,
                b"view" => view = Some(scanner.loose_name()?),
                other => return Err(format!("unsupported option {} of '.loc'", show(other))),
            }
        }
        row.flags.set(RowFlags::IS_STMT, self.lines.is_statement);
        self.lines.pending = Some(row);
        // GCC asks for the rank of a row among those at one address, or says that it is zero.
        if let Some(name) = view {
            self.add_pending_row();
            if let b"0" | b"-0" = &*name {
                self.lines.view = 0;
            } else {
                let id = self.symbols.named(&name);
                self.symbols.define(id, Value::Equated(self.lines.view.into()))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn add_pending_row(&mut self) {
        if let Some(row) = self.lines.pending.take() {
            self.lines.push(self.sections.here(), row);
        }
    }

    /// An instruction is about to be appended.
    #[inline]
    pub(crate) fn note_instruction(&mut self) {
        self.add_pending_row();
        if self.options.debug.is_some()
            && self.lines.files.is_empty()
            && self.sections.section().has(elf::SHF_EXECINSTR)
        {
            self.lines.instructions.push((self.sections.here(), self.location));
        }
    }

    /// The rows of each section, with their offsets and in their order. Valid after layout.
    pub(crate) fn line_rows(&self) -> Vec<Vec<(u64, Row)>> {
        let mut by_section = vec![Vec::new(); self.sections.sections.len()];
        for &(place, row) in &self.lines.rows {
            let (section, offset) = self.sections.address(place);
            by_section[section].push((offset, row));
        }
        by_section.iter_mut().for_each(|rows| rows.sort_by_key(|row| row.0));
        by_section
    }
}

#[inline]
fn unsigned(scanner: &mut Scanner<'_>) -> Result<u32, Fault> {
    let number = scanner.attempt(|ahead| scanner::number(ahead.word())?.try_into().ok());
    number.ok_or_else(|| "expected a number".into())
}
