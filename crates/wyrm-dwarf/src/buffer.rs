//! Bytes in which some fields are left for the object or the linker to fill.

use wyrm_object::{Chunk, FixupKind, Target, write_sleb128, write_uleb128};

#[derive(Clone, Copy, Debug)]
pub struct Hole {
    pub at: u32,
    pub kind: FixupKind,
    pub target: Target,
    pub addend: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Buffer {
    /// A hole takes up its size here, so offsets are final.
    pub bytes: Vec<u8>,
    pub holes: Vec<Hole>,
}

impl Buffer {
    #[inline]
    pub fn position(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.holes.clear();
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    #[inline]
    pub fn unsigned(&mut self, number: impl Into<u64>) {
        write_uleb128(&mut self.bytes, number.into());
    }

    #[inline]
    pub fn signed(&mut self, number: i64) {
        write_sleb128(&mut self.bytes, number);
    }

    #[inline]
    pub fn hole(&mut self, kind: FixupKind, target: Target, addend: i64) {
        self.holes.push(Hole { at: self.position(), kind, target, addend });
        self.bytes.extend_from_slice(&[0; 8][..kind.size()]);
    }

    #[inline]
    pub fn append(&mut self, other: &Self) {
        self.append_part(&other.bytes, &other.holes, 0);
    }

    /// Appends bytes that were at `start` in another buffer, with their holes.
    #[inline]
    pub fn append_part(&mut self, bytes: &[u8], holes: &[Hole], start: u32) {
        let here = self.position();
        for hole in holes {
            self.holes.push(Hole { at: hole.at - start + here, ..*hole });
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// Fills the first four bytes with the length of the rest.
    pub fn set_length(&mut self) {
        let length = self.position() - 4;
        self.bytes[..4].copy_from_slice(&length.to_le_bytes());
    }

    pub fn write_to(&self, chunk: &mut Chunk) {
        chunk.reserve(self.bytes.len());
        let mut written = 0;
        for hole in &self.holes {
            chunk.bytes(&self.bytes[written..hole.at as usize]);
            chunk.address(hole.kind, hole.target, hole.addend);
            written = hole.at as usize + hole.kind.size();
        }
        chunk.bytes(&self.bytes[written..]);
    }
}
