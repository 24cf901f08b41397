//! Writes LLVM's bitstream container. Like the reader's, this layer knows nothing about IR.
//!
//! Each kind of block has a fixed list of abbreviations, and a record takes the first that fits it.

use crate::bitcode::codes::container::*;
use crate::bitcode::stream::BLOCK_INFO;

/// How many bits name an abbreviation, which leaves room for twelve.
const ID_WIDTH: u8 = 4;
const OUTERMOST_ID_WIDTH: u8 = 2;

#[derive(Clone, Copy)]
pub enum Encoding {
    Literal(u64),
    Fixed(u8),
    Vbr(u8),
}

impl Encoding {
    fn fits(self, value: u64) -> bool {
        match self {
            Self::Literal(literal) => value == literal,
            Self::Fixed(width) => value >> width == 0,
            Self::Vbr(_) => true,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Tail {
    None,
    Array(Encoding),
    Blob,
}

/// A record's code, its first operands and its rest.
pub struct Abbreviation(pub u32, pub &'static [Encoding], pub Tail);

impl Abbreviation {
    fn fits(&self, operands: &[u64]) -> bool {
        let Some((head, rest)) = operands.split_at_checked(self.1.len()) else { return false };
        self.1.iter().zip(head).all(|(encoding, &value)| encoding.fits(value))
            && match self.2 {
                Tail::Array(element) => rest.iter().all(|&value| element.fits(value)),
                Tail::None | Tail::Blob => rest.is_empty(),
            }
    }
}

/// A block's id and its abbreviations.
#[derive(Clone, Copy)]
pub struct BlockKind(pub u32, pub &'static [Abbreviation]);

pub struct Stream {
    bytes: Vec<u8>,
    /// The bits that do not yet fill a word, and how many they are.
    pending: u64,
    pending_bits: u8,
    id_width: u8,
    abbreviations: &'static [Abbreviation],
}

impl Stream {
    /// A stream outside any block, after these whole words.
    pub fn after(start: &[u8]) -> Self {
        Self { id_width: OUTERMOST_ID_WIDTH, bytes: start.into(), ..Self::for_blocks() }
    }

    /// A stream of whole blocks, which [`Self::append`] can put into a block of another.
    pub fn for_blocks() -> Self {
        Self {
            bytes: Vec::new(),
            pending: 0,
            pending_bits: 0,
            id_width: ID_WIDTH,
            abbreviations: &[],
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    /// It must come right after a block, which ends with a whole word.
    pub fn append(&mut self, blocks: Self) {
        debug_assert_eq!(self.pending_bits, 0);
        self.bytes.extend(blocks.finish());
    }

    #[inline]
    fn fixed(&mut self, width: u8, value: u64) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    pub fn vbr(&mut self, width: u8, mut value: u64) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(width, value & (more - 1) | more);
            value >>= width - 1;
        }
        self.fixed(width, value);
    }

    #[inline]
    fn scalar(&mut self, encoding: Encoding, value: u64) {
        match encoding {
            Encoding::Literal(_) => {}
            Encoding::Fixed(width) => self.fixed(width, value),
            Encoding::Vbr(width) => self.vbr(width, value),
        }
    }

    fn align(&mut self) {
        self.fixed(self.pending_bits.wrapping_neg() % 32, 0);
    }

    /// A block whose abbreviations have been through [`Self::block_info`].
    pub fn block(&mut self, kind: BlockKind, contents: impl FnOnce(&mut Self)) {
        self.fixed(self.id_width, ENTER_BLOCK);
        self.vbr(8, kind.0.into());
        self.vbr(4, ID_WIDTH.into());
        self.align();
        self.fixed(32, 0);
        let (start, outer) = (self.bytes.len(), (self.id_width, self.abbreviations));
        (self.id_width, self.abbreviations) = (ID_WIDTH, kind.1);
        contents(self);
        self.fixed(ID_WIDTH, END_BLOCK);
        self.align();
        (self.id_width, self.abbreviations) = outer;
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    /// A block that defines its abbreviations itself.
    pub fn single_block(&mut self, kind: BlockKind, contents: impl FnOnce(&mut Self)) {
        self.block(kind, |stream| {
            kind.1.iter().for_each(|abbreviation| stream.define(abbreviation));
            contents(stream);
        });
    }

    /// Defines the abbreviations of all later blocks of these kinds.
    pub fn block_info(&mut self, kinds: &[BlockKind]) {
        self.block(BlockKind(BLOCK_INFO, &[]), |stream| {
            for kind in kinds {
                stream.record(SET_BLOCK_ID, &[kind.0.into()]);
                kind.1.iter().for_each(|abbreviation| stream.define(abbreviation));
            }
        });
    }

    fn define(&mut self, &Abbreviation(code, head, tail): &Abbreviation) {
        let tail_length = match tail {
            Tail::None => 0,
            Tail::Blob => 1,
            Tail::Array(_) => 2,
        };
        self.fixed(ID_WIDTH, DEFINE_ABBREVIATION);
        self.vbr(5, 1 + head.len() as u64 + tail_length);
        self.define_operand(Encoding::Literal(code.into()));
        head.iter().for_each(|&encoding| self.define_operand(encoding));
        match tail {
            Tail::None => {}
            Tail::Blob => self.fixed(4, BLOB << 1),
            Tail::Array(element) => {
                self.fixed(4, ARRAY << 1);
                self.define_operand(element);
            }
        }
    }

    fn define_operand(&mut self, encoding: Encoding) {
        let (kind, width) = match encoding {
            Encoding::Literal(value) => {
                self.fixed(1, 1);
                return self.vbr(8, value);
            }
            Encoding::Fixed(width) => (FIXED, width),
            Encoding::Vbr(width) => (VBR, width),
        };
        self.fixed(4, kind << 1);
        self.vbr(5, width.into());
    }

    pub fn record(&mut self, code: u32, operands: &[u64]) {
        let mut known = (FIRST_ABBREVIATION..).zip(self.abbreviations);
        let Some((id, abbreviation)) = known.find(|(_, it)| it.0 == code && it.fits(operands))
        else {
            self.fixed(self.id_width, UNABBREVIATED);
            self.vbr(6, code.into());
            return self.array(Encoding::Vbr(6), operands);
        };
        self.fixed(ID_WIDTH, id);
        let &Abbreviation(_, head, tail) = abbreviation;
        head.iter().zip(operands).for_each(|(&encoding, &value)| self.scalar(encoding, value));
        if let Tail::Array(element) = tail {
            self.array(element, &operands[head.len()..]);
        }
    }

    fn array(&mut self, encoding: Encoding, values: &[u64]) {
        self.vbr(6, values.len() as u64);
        values.iter().for_each(|&value| self.scalar(encoding, value));
    }

    pub fn string(&mut self, code: u32, text: &[u8]) {
        self.record(code, &characters(text).collect::<Vec<_>>());
    }

    /// A record whose abbreviation ends in a blob.
    pub fn blob(&mut self, code: u32, operands: &[u64], blob: &[u8]) {
        self.record(code, operands);
        self.vbr(6, blob.len() as u64);
        self.align();
        self.bytes.extend_from_slice(blob);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}

pub fn characters(text: &[u8]) -> impl Iterator<Item = u64> {
    text.iter().map(|&byte| byte.into())
}

/// Puts the sign in the lowest bit.
pub fn signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

/// One more than the logarithm, so that 0 can mean none.
pub fn alignment(align: impl Into<Option<wyrm_ir::Align>>) -> u64 {
    align.into().map_or(0, |align| u64::from(align.log2()) + 1)
}

/// The number of `item` in a table of the format.
pub fn index_in<T: PartialEq>(table: &[T], item: T) -> u64 {
    table.iter().position(|it| *it == item).expect("the table is complete") as u64
}
