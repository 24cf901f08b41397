//! Builds `.eh_frame`: an entry (FDE) for each function, and a common entry (CIE) for each
//! combination of personality routine and language-specific data.

use crate::contents::{Contents, PlacedChunk};
use crate::fixup::{Fixup, FixupKind, SymbolId, Target};
use crate::frame::{Frame, INDIRECT_POINTER, RELATIVE_POINTER, write_sleb128, write_uleb128};

/// Returns the table, and its fixups with the chunk whose labels each refers to.
pub(super) fn build(contents: &Contents<'_>) -> (Vec<u8>, Vec<(usize, Fixup)>) {
    let mut table =
        Table { contents, bytes: Vec::new(), fixups: Vec::new(), common_entries: Vec::new() };
    for (index, placed) in contents.chunks.iter().enumerate() {
        if let Some((frame, start)) = placed.chunk.frame.zip(placed.chunk.frame_start) {
            table.function_entry(index, placed, frame, start.into());
        }
    }
    (table.bytes, table.fixups)
}

struct Table<'a> {
    contents: &'a Contents<'a>,
    bytes: Vec<u8>,
    fixups: Vec<(usize, Fixup)>,
    /// The offset of the entry for each personality routine, with and without language data.
    common_entries: Vec<((Option<SymbolId>, bool), usize)>,
}

impl Table<'_> {
    fn word(&mut self, value: usize) {
        self.bytes.extend((value as u32).to_le_bytes());
    }

    fn pointer(&mut self, chunk: usize, target: Target) {
        let offset = self.bytes.len() as u64;
        self.fixups.push((
            chunk,
            Fixup { offset, kind: FixupKind::Relative32, target, minus: None, addend: 0 },
        ));
        self.word(0);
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

    fn common_entry(&mut self, chunk: usize, frame: Frame) -> usize {
        let key @ (personality, has_language_data) =
            (frame.personality, frame.language_data.is_some());
        if let Some(&(_, offset)) = self.common_entries.iter().find(|entry| entry.0 == key) {
            return offset;
        }
        let conventions = self.contents.architecture.frame_conventions();
        let offset = self.entry(|table| {
            let (version, code_alignment) = (1, 1);
            table.word(0);
            table.bytes.extend([version, b'z']);
            table.bytes.extend(personality.map(|_| b'P'));
            table.bytes.extend(has_language_data.then_some(b'L'));
            table.bytes.extend([b'R', 0, code_alignment]);
            write_sleb128(&mut table.bytes, conventions.data_alignment.into());
            write_uleb128(&mut table.bytes, conventions.return_address.into());

            // The length of the data that the letters above announce, and then that data.
            table.bytes.push(5 * u8::from(personality.is_some()) + u8::from(has_language_data) + 1);
            if let Some(routine) = personality {
                table.bytes.push(INDIRECT_POINTER);
                table.pointer(chunk, table.contents.personality_pointer(routine).into());
            }
            table.bytes.extend(has_language_data.then_some(RELATIVE_POINTER));
            table.bytes.push(RELATIVE_POINTER);
            conventions
                .on_entry
                .iter()
                .for_each(|rule| rule.encode(&conventions, &mut table.bytes));
        });
        self.common_entries.push((key, offset));
        offset
    }

    fn function_entry(&mut self, chunk: usize, placed: &PlacedChunk, frame: Frame, start: Target) {
        let common = self.common_entry(chunk, frame);
        self.entry(|table| {
            table.word(table.bytes.len() - common);
            table.pointer(chunk, start);
            table.word(placed.chunk.size() as usize);
            table.bytes.push(if frame.language_data.is_some() { 4 } else { 0 });
            if let Some(label) = frame.language_data {
                table.pointer(chunk, label.into());
            }
            table.bytes.extend_from_slice(&placed.chunk.frame_instructions);
        });
    }
}
