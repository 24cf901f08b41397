//! The rows that map code addresses to places in the source.
//!
//! Each chunk encodes its own sequence of rows when it is finished, so the line table only has to
//! say where that starts. Assembly text has `.loc` directives instead.

use std::fmt;

use bitflags::bitflags;
use gimli::constants as dw;

use crate::frame::{write_sleb128, write_uleb128};
use crate::shrinking::{Script, Shrinks};

/// One byte can advance the address, and the line by `LINE_BASE..LINE_BASE + LINE_RANGE`.
pub(crate) const LINE_BASE: i64 = -5;
pub(crate) const LINE_RANGE: u64 = 14;
/// How many operands each standard opcode has. The opcodes after them are the special ones.
pub(crate) const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
pub(crate) const FIRST_SPECIAL: u64 = OPERAND_COUNTS.len() as u64 + 1;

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
