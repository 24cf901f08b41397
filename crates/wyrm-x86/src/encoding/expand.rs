//! Expands the table's rows into flat arrays of forms and names, at compile time.
//!
//! The arrays hold no pointers, so the program starts without touching them.

use super::class::{self, Classes};
use super::form::{Features, Form, MAX_OPERANDS, Role, Slot};
use super::row::*;
use super::table::{ENTRIES, Mnemonic};

const MNEMONICS: usize = ENTRIES.len();
const FORM_COUNT: usize = expand_table::<0>().starts[MNEMONICS] as usize;
const NAME_LENGTH: usize = 16;
const NAME_SLOTS: usize = (2 * MNEMONICS).next_power_of_two();
const EMPTY_SLOT: u16 = u16::MAX;

static TABLE: Table<FORM_COUNT> = expand_table();
static NAMES: [Name; MNEMONICS] = names();
/// An open-addressed hash table from names to mnemonics.
static BY_NAME: [u16; NAME_SLOTS] = index_names();

/// Padded with zeros.
type Name = [u8; NAME_LENGTH];

impl Mnemonic {
    /// The forms, with the shortest first among those that can match the same operands.
    #[inline]
    pub fn forms(self) -> &'static [Form] {
        &TABLE.forms[TABLE.starts[self as usize].into()..TABLE.starts[self as usize + 1].into()]
    }

    #[inline]
    pub(super) fn form_for(self, operands: &[Classes; MAX_OPERANDS]) -> Option<&'static Form> {
        self.forms().iter().find(|form| form.accepts(operands))
    }

    /// The name in Intel's manual.
    pub fn name(self) -> &'static str {
        str::from_utf8(&NAMES[self as usize]).expect("names are ASCII").trim_end_matches('\0')
    }

    /// The mnemonics with this lowercase name.
    #[inline]
    pub(super) fn named(name: &[u8]) -> impl Iterator<Item = Self> {
        let slots = (hash(name)..).map(|slot| BY_NAME[slot % NAME_SLOTS]);
        let has_name = move |&number: &u16| {
            let mut padded = NAMES[usize::from(number)].iter().chain(&[0]);
            name.iter().chain(&[0]).all(|byte| padded.next() == Some(byte))
        };
        slots.take_while(|&slot| slot != EMPTY_SLOT).filter(has_name).map(Self::from_u16)
    }
}

struct Table<const N: usize> {
    forms: [Form; N],
    /// Where the forms of each mnemonic start.
    starts: [u16; MNEMONICS + 1],
    length: usize,
}

/// Stores the first `N` forms and counts them all.
const fn expand_table<const N: usize>() -> Table<N> {
    let mut table = Table { forms: [row([], 0).form; N], starts: [0; MNEMONICS + 1], length: 0 };
    let mut index = 0;
    while index < MNEMONICS {
        match ENTRIES[index].rows {
            Some(rows) => table.push_rows(rows, false),
            None => {
                table.push_rows(ENTRIES[index - 1].rows.expect("an SSE entry comes first"), true)
            }
        }
        index += 1;
        table.starts[index] = table.length as u16;
    }
    table
}

impl<const N: usize> Table<N> {
    /// Keeps the forms of one size together, and puts the common sizes first.
    const fn push_rows(&mut self, rows: &[Row], as_vex: bool) {
        let mut sizes: &[u8] = &[Q, D, B, W, 0];
        while let [size, other_sizes @ ..] = sizes {
            let mut remaining = rows;
            while let [row, other_rows @ ..] = remaining {
                let is_mmx = (row.form.classes[0] | row.form.classes[1]) & class::MMX != 0;
                if (row.sizes & *size != 0 || row.sizes == *size) && !(is_mmx && as_vex) {
                    self.push_row(&if as_vex { to_vex(*row) } else { *row }, *size);
                }
                remaining = other_rows;
            }
            sizes = other_sizes;
        }
        // These come last, so that code generation never has to pass over them.
        let mut remaining = rows;
        while let [row, other_rows @ ..] = remaining {
            if row.has_mmx && !as_vex {
                self.push_row(&to_mmx(*row), 0);
            }
            remaining = other_rows;
        }
    }

    const fn push_row(&mut self, row: &Row, size: u8) {
        let [a, b, c, d] = row.form.classes;
        self.push(row, size, 16);
        if row.form.opcode.is_vex && (a | b | c | d) & BY_LENGTH != 0 {
            self.push(row, size, 32);
        }
    }

    const fn push(&mut self, row: &Row, size: u8, length: u8) {
        if self.length < N {
            self.forms[self.length] = instantiate(row, size, length);
        }
        self.length += 1;
    }
}

/// The MMX counterpart of an SSE row, which lacks its prefix.
const fn to_mmx(mut row: Row) -> Row {
    let mut index = 0;
    while index < MAX_OPERANDS {
        let classes = replace(row.form.classes[index], X | class::XMM, class::MMX);
        row.form.classes[index] = replace(classes, M_FULL | class::M128, class::M64);
        index += 1;
    }
    row.form.opcode.prefix = 0;
    row
}

/// The AVX counterpart of an SSE row. An operand that is read and written becomes two.
const fn to_vex(row: Row) -> Row {
    let mut row = row.vex();
    let form = &mut row.form;
    form.features =
        form.features.intersection(Features::AES.union(Features::PCLMUL)).union(Features::AVX);
    if let (Role::ReadWrite, [first, second, third, _]) = (form.roles[0], form.classes) {
        form.classes = [first, first, second, third];
        form.roles = [Role::Write, Role::Read, form.roles[1], form.roles[2]];
        form.slots = match form.slots {
            [Slot::Rm, second, third, _] => [Slot::Vvvv, Slot::Rm, second, third],
            [first, second, third, _] => [first, Slot::Vvvv, second, third],
        };
        form.count += 1;
    }
    row
}

/// The form of a row for one operand size and one vector length, both in bytes.
const fn instantiate(row: &Row, size: u8, length: u8) -> Form {
    let mut form = row.form;
    let mut index = 0;
    while index < MAX_OPERANDS {
        form.classes[index] = at_length(at_size(form.classes[index], size), length);
        form.occupants[form.slots[index] as usize] = index as u8;
        if let Slot::Immediate = form.slots[index] {
            form.immediate_size = class::immediate_size(form.classes[index]);
        }
        index += 1;
    }
    if size != 0 {
        form.suffix[(form.suffix[0] != 0) as usize] = b"bwlq"[size.ilog2() as usize];
        form.opcode.byte -= (size == B && row.sizes != B) as u8;
        form.opcode.is_16_bit = size == W;
        form.opcode.w = size == Q;
    }
    if length == 32 {
        form.opcode.is_256_bit = true;
        if row.is_integer {
            form.features = Features::AVX2;
        }
    }
    form
}

const fn replace(classes: Classes, placeholder: Classes, with: Classes) -> Classes {
    if classes & placeholder != 0 { classes & !placeholder | with } else { classes }
}

const fn at_size(mut classes: Classes, size: u8) -> Classes {
    use class::*;
    if size == 0 {
        return classes;
    }
    let log = size.ilog2();
    classes = replace(classes, R, R8 << log);
    classes = replace(classes, M, M8 << log);
    classes = replace(classes, ACCUMULATOR, AL << log);
    classes = replace(classes, IMM, [IMM8, IMM16, IMM32, SIMM32][log as usize]);
    replace(classes, SHORT_IMM, [IMM8, SIMM8_TO_16, SIMM8_TO_32, SIMM8][log as usize])
}

const fn at_length(mut classes: Classes, length: u8) -> Classes {
    if classes & BY_LENGTH == 0 {
        return classes;
    }
    classes = replace(classes, X, if length == 16 { class::XMM } else { class::YMM });
    classes = replace(classes, M_FULL, class::memory(length));
    classes = replace(classes, M_HALF, class::memory(length / 2));
    classes = replace(classes, M_QUARTER, class::memory(length / 4));
    replace(classes, M_EIGHTH, class::memory(length / 8))
}

const fn names() -> [Name; MNEMONICS] {
    let mut names = [[0; NAME_LENGTH]; MNEMONICS];
    let mut index = 0;
    while index < MNEMONICS {
        let variant = ENTRIES[index].variant.as_bytes();
        let mut at = 0;
        while at < variant.len() && (at == 0 || !variant[at].is_ascii_uppercase()) {
            names[index][at] = variant[at].to_ascii_lowercase();
            at += 1;
        }
        index += 1;
    }
    names
}

const fn index_names() -> [u16; NAME_SLOTS] {
    let mut slots = [EMPTY_SLOT; NAME_SLOTS];
    let mut index = 0;
    while index < MNEMONICS {
        let mut slot = hash(&NAMES[index]);
        while slots[slot % NAME_SLOTS] != EMPTY_SLOT {
            slot += 1;
        }
        slots[slot % NAME_SLOTS] = index as u16;
        index += 1;
    }
    slots
}

/// Hashes a name up to its padding.
const fn hash(mut name: &[u8]) -> usize {
    let mut hash = 0u32;
    while let [byte @ 1..=255, rest @ ..] = name {
        hash = (hash ^ *byte as u32).wrapping_mul(0x9e37_79b1);
        name = rest;
    }
    (hash >> 16) as usize
}
