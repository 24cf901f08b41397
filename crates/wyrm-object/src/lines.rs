//! The DWARF line table, which maps code addresses to places in the source.
//!
//! Each chunk encodes its own sequence of rows when it is finished. The object only adds the header
//! and the address at which each sequence starts. Assembly text has `.file` and `.loc` instead.

use std::fmt;

use bitflags::bitflags;
use gimli::constants as dw;
use rustc_hash::FxHashMap;

use crate::chunk::Chunk;
use crate::fixup::{FixupKind, SymbolId};
use crate::frame::{write_sleb128, write_uleb128};
use crate::listing::{print, write_string};
use crate::shrinking::{Script, Shrinks};

/// One byte can advance the address, and the line by `LINE_BASE..LINE_BASE + LINE_RANGE`.
const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
/// How many operands each standard opcode has. The opcodes after them are the special ones.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u64 = OPERAND_COUNTS.len() as u64 + 1;

/// Where the code from some address on comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Row {
    /// An index of [`LineFiles::files`].
    pub file: u32,
    /// Zero for code that belongs to no line.
    pub line: u32,
    pub column: u32,
    pub discriminator: u32,
    pub flags: RowFlags,
}

bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct RowFlags: u8 {
        /// A good place for a breakpoint on the line.
        const IS_STMT = 1 << 0;
        const BASIC_BLOCK = 1 << 1;
        /// The place for a breakpoint on the function.
        const PROLOGUE_END = 1 << 2;
        const EPILOGUE_BEGIN = 1 << 3;
    }
}

/// The flags that hold for one row only, with their opcodes and their names in assembly.
const PASSING_FLAGS: [(RowFlags, dw::DwLns, &str); 3] = [
    (RowFlags::BASIC_BLOCK, dw::DW_LNS_set_basic_block, "basic_block"),
    (RowFlags::PROLOGUE_END, dw::DW_LNS_set_prologue_end, "prologue_end"),
    (RowFlags::EPILOGUE_BEGIN, dw::DW_LNS_set_epilogue_begin, "epilogue_begin"),
];

/// The files that rows refer to.
#[derive(Debug, Clone)]
pub struct LineFiles {
    /// The version of DWARF: 4 or 5.
    pub version: u16,
    /// The first is the main source file, in the folder of the compilation. Version 4 does not list
    /// it, so rows count from 1.
    pub files: Vec<LineFile>,
}

#[derive(Debug, Clone, Default)]
pub struct LineFile {
    /// Empty for the folder of the compilation.
    pub directory: Vec<u8>,
    pub name: Vec<u8>,
    pub md5: Option<[u8; 16]>,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".loc\t{} {} {}", self.file, self.line, self.column)?;
        for (_, _, name) in PASSING_FLAGS.iter().filter(|(flag, ..)| self.flags.contains(*flag)) {
            write!(f, " {name}")?;
        }
        if self.discriminator != 0 {
            write!(f, " discriminator {}", self.discriminator)?;
        }
        write!(f, " is_stmt {}", u8::from(self.flags.contains(RowFlags::IS_STMT)))
    }
}

/// The program for `size` bytes of code, given each row with its offset. It lacks only the address.
pub(crate) fn encode_sequence(
    rows: impl ExactSizeIterator<Item = (u64, Row)>,
    size: u64,
    shrinks: &Shrinks,
) -> Script {
    let mut script = Script::default();
    script.bytes.reserve(5 * rows.len() + 8);
    let mut address = 0;
    let mut state = Row { file: 1, line: 1, flags: RowFlags::IS_STMT, ..Row::default() };
    for (offset, row) in rows {
        let distance = advance(&mut script, address, offset, shrinks);
        let out = &mut script.bytes;
        if row.file != state.file {
            operation(out, dw::DW_LNS_set_file, row.file.into());
        }
        if row.column != state.column {
            operation(out, dw::DW_LNS_set_column, row.column.into());
        }
        if row.discriminator != 0 {
            let length = 2 + row.discriminator.ilog2() as u8 / 7;
            out.extend([0, length, dw::DW_LNE_set_discriminator.0]);
            write_uleb128(out, row.discriminator.into());
        }
        if (row.flags ^ state.flags).contains(RowFlags::IS_STMT) {
            out.push(dw::DW_LNS_negate_stmt.0);
        }
        if row.flags.intersects(!RowFlags::IS_STMT) {
            let set = PASSING_FLAGS.iter().filter(|(flag, ..)| row.flags.contains(*flag));
            out.extend(set.map(|(_, opcode, _)| opcode.0));
        }
        add_row(out, distance, i64::from(row.line) - i64::from(state.line));
        (address, state) = (offset, row);
    }
    let distance = advance(&mut script, address, size, shrinks);
    operation(&mut script.bytes, dw::DW_LNS_advance_pc, distance);
    script.bytes.extend([0, 1, dw::DW_LNE_end_sequence.0]);
    script
}

/// Moves on across code that may shrink, and returns the distance that is still to go.
#[inline]
fn advance(script: &mut Script, from: u64, to: u64, shrinks: &Shrinks) -> u64 {
    if !shrinks.separate(from, to) {
        return to - from;
    }
    if to - from <= u16::MAX.into() {
        script.bytes.push(dw::DW_LNS_fixed_advance_pc.0);
        script.hole(2, Some(from), to);
    } else {
        script.bytes.extend([0, 9, dw::DW_LNE_set_address.0]);
        script.hole(8, None, to);
    }
    0
}

#[inline]
fn operation(out: &mut Vec<u8>, opcode: dw::DwLns, operand: u64) {
    out.push(opcode.0);
    write_uleb128(out, operand);
}

/// Moves on by `bytes` and `lines`, and adds a row there.
#[inline]
fn add_row(out: &mut Vec<u8>, mut bytes: u64, mut lines: i64) {
    if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines) {
        out.push(dw::DW_LNS_advance_line.0);
        write_sleb128(out, std::mem::take(&mut lines));
    }
    let special = FIRST_SPECIAL + (lines - LINE_BASE) as u64;
    if bytes > (255 - special) / LINE_RANGE {
        operation(out, dw::DW_LNS_advance_pc, std::mem::take(&mut bytes));
    }
    out.push((special + LINE_RANGE * bytes) as u8);
}

impl LineFiles {
    /// Appends the whole table, given each sequence with the symbol at its start.
    pub(crate) fn write_table(&self, out: &mut Chunk, sequences: &[(SymbolId, Script)]) {
        let (start, end, header) = (out.new_label(), out.new_label(), self.header());
        out.difference(4, end, start, 0);
        out.bind(start);
        out.integer(self.version.into(), 2);
        if self.version >= 5 {
            let (address_size, segment_size) = (8, 0);
            out.bytes(&[address_size, segment_size]);
        }
        out.integer(header.len() as u64, 4);
        out.bytes(&header);
        for (symbol, program) in sequences {
            out.bytes(&[0, 9, dw::DW_LNE_set_address.0]);
            out.address(FixupKind::Absolute64, *symbol, 0);
            program.fixups(0, *symbol).for_each(|fixup| out.stream().push_fixup(fixup));
            out.bytes(&program.bytes);
        }
        out.bind(end);
    }

    /// A table has checksums for all of its files or for none.
    fn has_checksums(&self) -> bool {
        self.version >= 5 && self.files.iter().all(|file| file.md5.is_some())
    }

    /// The distinct folders, that of the compilation first, and the index of each file's.
    fn folders(&self) -> (Vec<&[u8]>, Vec<u64>) {
        let first = self.files.first().map_or(&[][..], |file| &file.directory);
        let mut folders = vec![first];
        let mut known = FxHashMap::from_iter([(first, 0), (&[][..], 0)]);
        let indices = self.files.iter().map(|file| {
            *known.entry(&file.directory).or_insert_with(|| {
                folders.push(&file.directory);
                folders.len() as u64 - 1
            })
        });
        let indices = indices.collect();
        (folders, indices)
    }

    fn header(&self) -> Vec<u8> {
        let (instruction_unit, operations_in_one, starts_as_statement) = (1, 1, 1);
        let mut out = vec![instruction_unit, operations_in_one, starts_as_statement];
        out.extend([LINE_BASE as u8, LINE_RANGE as u8, FIRST_SPECIAL as u8]);
        out.extend(OPERAND_COUNTS);
        let string = |out: &mut Vec<u8>, text: &[u8]| {
            out.extend(text.iter().take_while(|&&byte| byte != 0).chain(&[0]));
        };
        let (folders, indices) = self.folders();
        if self.version < 5 {
            folders[1..].iter().for_each(|folder| string(&mut out, folder));
            out.push(0);
            for (file, folder) in self.files.iter().zip(indices).skip(1) {
                // An empty name would end the list.
                string(&mut out, if file.name.is_empty() { b"<unknown>" } else { &file.name });
                let (time, length) = (0, 0);
                [folder, time, length].iter().for_each(|&number| write_uleb128(&mut out, number));
            }
            out.push(0);
            return out;
        }
        let columns = [
            (dw::DW_LNCT_path, dw::DW_FORM_string),
            (dw::DW_LNCT_directory_index, dw::DW_FORM_udata),
            (dw::DW_LNCT_MD5, dw::DW_FORM_data16),
        ];
        let heading = |out: &mut Vec<u8>, count: u8, rows: usize| {
            out.push(count);
            out.extend(columns[..count.into()].iter().flat_map(|it| [it.0.0 as u8, it.1.0 as u8]));
            write_uleb128(out, rows as u64);
        };
        heading(&mut out, 1, folders.len());
        folders.iter().for_each(|folder| string(&mut out, folder));
        let has_checksums = self.has_checksums();
        heading(&mut out, 2 + u8::from(has_checksums), self.files.len());
        for (file, folder) in self.files.iter().zip(indices) {
            string(&mut out, &file.name);
            write_uleb128(&mut out, folder);
            out.extend(file.md5.iter().filter(|_| has_checksums).flatten());
        }
        out
    }

    /// Appends a `.file` directive for each file.
    pub(crate) fn write_directives(&self, out: &mut Vec<u8>) {
        let (has_checksums, (_, folders)) = (self.has_checksums(), self.folders());
        for (number, file) in self.files.iter().enumerate().skip((self.version < 5).into()) {
            print(out, format_args!("\t.file\t{number} "));
            if number == 0 {
                write_string(out, &file.directory);
                out.push(b' ');
            }
            if folders[number] == 0 || file.name.starts_with(b"/") {
                write_string(out, &file.name);
            } else {
                write_string(out, &[&file.directory, &b"/"[..], &file.name].concat());
            }
            if let Some(md5) = file.md5.filter(|_| has_checksums) {
                print(out, format_args!(" md5 {:#034x}", u128::from_be_bytes(md5)));
            }
            out.push(b'\n');
        }
    }
}
