//! Builds `.eh_frame` or `.debug_frame`: an entry (FDE) for each function, and a common entry (CIE)
//! for each set of properties that functions share.

use rustc_hash::FxHashMap;

use crate::architecture::Architecture;
use crate::fixup::{Fixup, FixupKind, Label, Target};
use crate::frame::{RELATIVE_POINTER, write_sleb128, write_uleb128};
use crate::shrinking::Script;

/// Who reads a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnwindReader {
    /// The running program, from `.eh_frame`.
    Runtime,
    /// A debugger, from `.debug_frame`.
    Debugger,
}

/// An address, and the `DW_EH_PE_*` code that says how to store it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EncodedPointer {
    pub(crate) encoding: u8,
    pub(crate) target: Target,
}

impl EncodedPointer {
    /// Fails unless the pointer has a fixed size and is absolute or relative to itself.
    pub fn new(encoding: u8, target: Target) -> Option<Self> {
        (encoding & 0x60 == 0 && matches!(encoding & 7, 0 | 2..=4))
            .then_some(Self { encoding, target })
    }

    fn kind(self) -> FixupKind {
        let size = match self.encoding & 7 {
            2 => 2,
            3 => 4,
            _ => 8,
        };
        if self.encoding & 0x10 == 0 {
            FixupKind::absolute(size)
        } else {
            FixupKind::relative(size)
        }
    }
}

/// What a function's entry says besides its extent and its rules.
#[derive(Debug, Clone, Copy, Default)]
pub struct UnwindProperties {
    pub personality: Option<EncodedPointer>,
    pub language_data: Option<EncodedPointer>,
    /// Replaces the architecture's register for the return address.
    pub return_address: Option<u8>,
    pub is_signal_frame: bool,
    /// The rules that hold on entry to an ordinary function do not apply.
    pub starts_without_rules: bool,
}

type CommonKey = (Option<EncodedPointer>, Option<u8>, Option<u8>, bool, bool);

pub struct UnwindTable {
    architecture: Architecture,
    reader: UnwindReader,
    pub bytes: Vec<u8>,
    /// A debugger's table refers to its own start as label zero.
    pub fixups: Vec<Fixup>,
    common_entries: FxHashMap<CommonKey, usize>,
}

impl UnwindTable {
    pub fn new(architecture: Architecture, reader: UnwindReader) -> Self {
        let (bytes, fixups, common_entries) = Default::default();
        Self { architecture, reader, bytes, fixups, common_entries }
    }

    /// Describes the `size` bytes of code at `start`. `rules` are `DW_CFA_*` instructions, and if
    /// they are open, `start` is a symbol.
    pub fn add(&mut self, start: Target, size: u64, properties: &UnwindProperties, rules: &Script) {
        let common = self.common_entry(properties);
        let open = if let (Target::Symbol(symbol), true) = (start, rules.is_open) {
            Some(symbol)
        } else {
            None
        };
        // The symbol itself may be replaced by another definition.
        let start = open.map_or(start, |symbol| Target::After(symbol, 0));
        let length = |table: &mut Self, bytes: usize| match open {
            Some(symbol) => {
                let (offset, kind) = (table.bytes.len() as u64, FixupKind::absolute(bytes));
                let target = Target::After(symbol, size as u32);
                table.fixups.push(Fixup { offset, kind, target, minus: Some(start), addend: 0 });
                table.bytes.extend(&[0; 8][..bytes]);
            }
            None => table.bytes.extend(&size.to_le_bytes()[..bytes]),
        };
        self.entry(|table| {
            if table.reader == UnwindReader::Debugger {
                table.field(FixupKind::Absolute32, Label(0).into(), common as i64);
                table.field(FixupKind::Absolute64, start, 0);
                length(table, 8);
            } else {
                table.word(table.bytes.len() - common);
                table.field(FixupKind::Relative32, start, 0);
                length(table, 4);
                table.sized(|table| {
                    properties.language_data.into_iter().for_each(|it| table.pointer(it))
                });
            }
            if let Some(symbol) = open {
                table.fixups.extend(rules.fixups(table.bytes.len(), symbol));
            }
            table.bytes.extend_from_slice(&rules.bytes);
        });
    }

    fn word(&mut self, value: usize) {
        self.bytes.extend((value as u32).to_le_bytes());
    }

    fn field(&mut self, kind: FixupKind, target: Target, addend: i64) {
        let offset = self.bytes.len();
        self.fixups.push(Fixup { offset: offset as u64, kind, target, minus: None, addend });
        self.bytes.resize(offset + kind.size(), 0);
    }

    fn pointer(&mut self, pointer: EncodedPointer) {
        self.field(pointer.kind(), pointer.target, 0);
    }

    /// Writes what `body` appends, after a byte that holds its length.
    fn sized(&mut self, body: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        self.bytes.push(0);
        body(self);
        self.bytes[start] = (self.bytes.len() - start - 1) as u8;
    }

    /// Writes an entry's length, what `body` appends, and padding. Returns the entry's offset.
    fn entry(&mut self, body: impl FnOnce(&mut Self)) -> usize {
        let start = self.bytes.len();
        self.word(0);
        body(self);
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        let length = (self.bytes.len() - start - 4) as u32;
        self.bytes[start..start + 4].copy_from_slice(&length.to_le_bytes());
        start
    }

    fn common_entry(&mut self, properties: &UnwindProperties) -> usize {
        let UnwindProperties { personality, return_address, is_signal_frame, .. } = *properties;
        let data_encoding = properties.language_data.map(|pointer| pointer.encoding);
        let has_rules = !properties.starts_without_rules;
        let key = (personality, data_encoding, return_address, is_signal_frame, has_rules);
        if let Some(&offset) = self.common_entries.get(&key) {
            return offset;
        }
        let conventions = self.architecture.frame_conventions();
        let is_augmented = self.reader == UnwindReader::Runtime;
        let offset = self.entry(|table| {
            let (version, code_alignment) = (1, 1);
            table.word(if is_augmented { 0 } else { usize::MAX });
            table.bytes.push(version);
            if is_augmented {
                table.bytes.push(b'z');
                table.bytes.extend(personality.map(|_| b'P'));
                table.bytes.extend(data_encoding.map(|_| b'L'));
                table.bytes.push(b'R');
            }
            table.bytes.extend(is_signal_frame.then_some(b'S'));
            table.bytes.push(0);
            write_uleb128(&mut table.bytes, code_alignment);
            write_sleb128(&mut table.bytes, conventions.data_alignment.into());
            table.bytes.push(return_address.unwrap_or(conventions.return_address));
            if is_augmented {
                // The data that the letters above announce.
                table.sized(|table| {
                    if let Some(routine) = personality {
                        table.bytes.push(routine.encoding);
                        table.pointer(routine);
                    }
                    table.bytes.extend(data_encoding);
                    table.bytes.push(RELATIVE_POINTER);
                });
            }
            for rule in conventions.on_entry.iter().filter(|_| has_rules) {
                rule.encode(&conventions, &mut table.bytes);
            }
        });
        self.common_entries.insert(key, offset);
        offset
    }
}
