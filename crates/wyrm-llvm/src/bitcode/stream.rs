//! LLVM's bitstream container: nested blocks of records, optionally packed by abbreviations.
//!
//! This layer knows nothing about IR. Every block states its length, so a [`Cursor`] can step
//! over a function body and another can return to it later, on any thread.
//!
//! Bits past the end of the data read as zero and the overrun is noticed once per record, which
//! keeps error handling out of the innermost loop. No count in the input is believed unless the
//! bits that remain could hold that many items.

use std::borrow::Cow;

use super::codes::container::*;
use crate::error::{Fault, Result, bail};

/// The id of the block that holds abbreviations for other blocks.
pub const BLOCK_INFO: u32 = 0;

/// Literal operands take no bits, so without a cap a short file could expand without bound.
const MAX_ABBREVIATION_OPERANDS: u64 = 64;
/// Block ids are small; abbreviations for higher ones are for blocks that nobody reads.
const BLOCK_IDS: usize = 32;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// A position in a string of bits.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    data: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self { data, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn window(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.data.get(start..start + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().expect("the slice has 8 bytes")),
            None => padded_word(self.data, start),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        let value = self.window() & ((1 << width) - 1);
        self.position += usize::from(width);
        value
    }

    /// A number in chunks of `width` bits, each with a top bit that says whether more follow.
    #[inline(always)]
    pub fn vbr(&mut self, width: u8) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let mut value = chunk & (more - 1);
        let mut shift = width - 1;
        while chunk & more != 0 && shift < 64 {
            chunk = self.fixed(width);
            value |= (chunk & (more - 1)) << shift;
            shift += width - 1;
        }
        value
    }

    /// The same as `vbr(6)`, which is how most operands are written. Their lengths are
    /// unpredictable, so those of up to four chunks are decoded without a branch.
    #[inline(always)]
    fn vbr6(&mut self) -> u64 {
        const MORE_BITS: u64 = 0x82_0820;
        let window = self.window();
        let ends = !window & MORE_BITS;
        if ends == 0 {
            std::hint::cold_path();
            return self.vbr(6);
        }
        let chunks = window & (ends ^ (ends - 1));
        self.position += ends.trailing_zeros() as usize + 1;
        chunks & 0x1f | chunks >> 1 & 0x3e0 | chunks >> 2 & 0x7c00 | chunks >> 3 & 0xf_8000
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: &Scalar) -> u64 {
        let chunk = self.window() & encoding.mask;
        if chunk & encoding.more != 0 {
            return self.vbr(encoding.width);
        }
        self.position += usize::from(encoding.width);
        chunk | encoding.literal
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    pub fn remaining(&self) -> usize {
        (self.data.len() * 8).saturating_sub(self.position)
    }

    /// Reads the length of a list whose items take at least one bit each.
    #[inline(always)]
    fn count(&mut self) -> Result<usize> {
        let count = self.vbr6();
        if count > self.remaining() as u64 { Err(truncated()) } else { Ok(count as usize) }
    }
}

#[cold]
fn padded_word(data: &[u8], start: usize) -> u64 {
    let tail = data.get(start..).unwrap_or_default();
    let mut word = [0; 8];
    word[..tail.len()].copy_from_slice(tail);
    u64::from_le_bytes(word)
}

#[cold]
fn truncated() -> Fault {
    Fault::new("the bitcode ends too early")
}

/// How an abbreviation encodes one number. Literal, fixed-width and variable-width numbers share
/// one form, so that reading one takes no dispatch.
#[derive(Clone, Copy, Default)]
struct Scalar {
    width: u8,
    mask: u64,
    /// The bit that says that another chunk follows, if there can be one.
    more: u64,
    literal: u64,
    /// The number stands for a letter, a digit, `.` or `_`. LLVM uses that only in arrays.
    is_char6: bool,
}

impl Scalar {
    fn fixed(width: u64) -> Self {
        Self { width: width as u8, mask: (1 << width) - 1, ..Self::default() }
    }
}

/// What follows an abbreviation's scalar operands.
#[derive(Clone, Copy)]
enum Tail {
    None,
    Array(Scalar),
    Blob,
}

#[derive(Clone)]
struct Abbreviation {
    code: Scalar,
    operands: Box<[Scalar]>,
    tail: Tail,
}

/// The abbreviations that every block of a given id starts with.
#[derive(Default)]
pub struct BlockInfo([Vec<Abbreviation>; BLOCK_IDS]);

/// A block whose header has been read.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub id: u32,
    start: Bits<'a>,
    id_width: u8,
    /// The length of the contents, in bytes.
    pub size: usize,
}

impl<'a> Block<'a> {
    /// The whole stream after its magic number, as if it were a block.
    pub fn outermost(data: &'a [u8]) -> Self {
        Self { id: u32::MAX, start: Bits { data, position: 32 }, id_width: 2, size: data.len() }
    }

    pub fn enter<'i>(self, info: &'i BlockInfo) -> Cursor<'a, 'i> {
        let inherited = info.0.get(self.id as usize).map_or(&[][..], Vec::as_slice);
        Cursor { bits: self.start, id_width: self.id_width, abbreviations: inherited.into() }
    }

    /// Visits each record, and steps over nested blocks.
    #[inline]
    pub fn for_each_record(
        self,
        info: &BlockInfo,
        mut visit: impl FnMut(&Record<'a>) -> Result<()>,
    ) -> Result<()> {
        let (mut cursor, mut record) = (self.enter(info), Record::default());
        loop {
            let start = cursor.position();
            match cursor.next(&mut record).map_err(|fault| fault.at(start))? {
                Entry::Record => visit(&record).map_err(|fault| fault.at(start))?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    /// Reads this block as a [`BLOCK_INFO`] block.
    pub fn read_block_info(self) -> Result<BlockInfo> {
        let empty = BlockInfo::default();
        let mut cursor = self.enter(&empty);
        let mut info = BlockInfo::default();
        let mut record = Record::default();
        let mut subject = None;
        loop {
            match cursor.bits.fixed(cursor.id_width) {
                END_BLOCK => return Ok(info),
                DEFINE_ABBREVIATION => {
                    let abbreviation = cursor.abbreviation()?;
                    if let Some(list) = subject.and_then(|id: usize| info.0.get_mut(id)) {
                        list.push(abbreviation);
                    }
                }
                id => {
                    cursor.record(id, &mut record)?;
                    if record.code == SET_BLOCK_ID {
                        subject = record.operands.first().map(|&id| id as usize);
                    }
                }
            }
        }
    }
}

/// One record. The caller keeps it between reads, so that its buffer is reused.
#[derive(Default)]
pub struct Record<'a> {
    pub code: u32,
    pub operands: Vec<u64>,
    pub blob: &'a [u8],
}

impl Record<'_> {
    /// The operands as a string.
    pub fn bytes(&self) -> Vec<u8> {
        self.operands.iter().map(|&operand| operand as u8).collect()
    }
}

/// What a cursor found next.
pub enum Entry<'a> {
    /// The caller's [`Record`] has been filled.
    Record,
    /// A nested block, which the cursor has already stepped over.
    Block(Block<'a>),
    End,
}

/// Reads the entries of one block.
pub struct Cursor<'a, 'i> {
    bits: Bits<'a>,
    id_width: u8,
    abbreviations: Cow<'i, [Abbreviation]>,
}

impl<'a> Cursor<'a, '_> {
    /// The offset from the start of the stream, in bits.
    pub fn position(&self) -> usize {
        self.bits.position
    }

    /// Whether too little is left for a block. Tools pad the end of a stream.
    pub fn is_exhausted(&self) -> bool {
        self.bits.remaining() <= 64
    }

    #[inline(always)]
    pub fn next(&mut self, record: &mut Record<'a>) -> Result<Entry<'a>> {
        loop {
            match self.bits.fixed(self.id_width) {
                END_BLOCK => return Ok(Entry::End),
                ENTER_BLOCK => return self.block().map(Entry::Block),
                DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    self.abbreviations.to_mut().push(abbreviation);
                }
                id => return self.record(id, record).map(|()| Entry::Record),
            }
        }
    }

    fn block(&mut self) -> Result<Block<'a>> {
        let id = self.bits.vbr(8) as u32;
        let id_width = self.bits.vbr(4);
        self.bits.align();
        let size = self.bits.fixed(32) as usize * 4;
        if !(2..=32).contains(&id_width) {
            bail!("a block has abbreviation ids of {id_width} bits");
        }
        if size * 8 > self.bits.remaining() {
            return Err(truncated());
        }
        let mut start = self.bits;
        // A block that cannot see past its end cannot make its reader cover the same bits twice.
        start.data = start.data.get(..start.position / 8 + size).ok_or_else(truncated)?;
        self.bits.position += size * 8;
        Ok(Block { id, start, id_width: id_width as u8, size })
    }

    #[inline(always)]
    fn record(&mut self, id: u64, record: &mut Record<'a>) -> Result<()> {
        // A local copy stays in registers.
        let mut bits = self.bits;
        record.operands.clear();
        if id == UNABBREVIATED {
            record.code = bits.vbr6() as u32;
            for _ in 0..bits.count()? {
                record.operands.push(bits.vbr6());
            }
        } else {
            let index = id.wrapping_sub(FIRST_ABBREVIATION) as usize;
            let Some(abbreviation) = self.abbreviations.get(index) else {
                bail!("abbreviation {id} is not defined");
            };
            record.code = bits.scalar(&abbreviation.code) as u32;
            for encoding in &abbreviation.operands {
                record.operands.push(bits.scalar(encoding));
            }
            match &abbreviation.tail {
                Tail::None => {}
                Tail::Array(element) => {
                    for _ in 0..bits.count()? {
                        let number = bits.scalar(element);
                        let letter = || CHAR6[number as usize % 64].into();
                        record.operands.push(if element.is_char6 { letter() } else { number });
                    }
                }
                Tail::Blob => {
                    let length = bits.count()?;
                    bits.align();
                    let start = bits.position / 8;
                    record.blob = bits.data.get(start..start + length).ok_or_else(truncated)?;
                    bits.position += length * 8;
                    bits.align();
                }
            }
        }
        self.bits.position = bits.position;
        if bits.position > bits.data.len() * 8 { Err(truncated()) } else { Ok(()) }
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let count = self.bits.vbr(5);
        if !(1..=MAX_ABBREVIATION_OPERANDS).contains(&count) {
            bail!("an abbreviation has {count} operands");
        }
        let code = self.scalar_encoding()?;
        let mut operands = Vec::with_capacity(count as usize);
        let mut tail = Tail::None;
        for left in (1..count).rev() {
            // The lowest bit marks a literal.
            match ((self.bits.window() & 0xF).rotate_right(1), left) {
                (ARRAY, 2) => {
                    self.bits.position += 4;
                    tail = match self.scalar_encoding()? {
                        Scalar { width: 0, .. } => {
                            bail!("an abbreviation has an array of literals")
                        }
                        element => Tail::Array(element),
                    };
                    break;
                }
                (BLOB, 1) => {
                    self.bits.position += 4;
                    tail = Tail::Blob;
                }
                _ => operands.push(self.scalar_encoding()?),
            }
        }
        Ok(Abbreviation { code, operands: operands.into(), tail })
    }

    fn scalar_encoding(&mut self) -> Result<Scalar> {
        if self.bits.fixed(1) == 1 {
            return Ok(Scalar { literal: self.bits.vbr(8), ..Scalar::default() });
        }
        let kind = self.bits.fixed(3);
        if kind == CHAR {
            return Ok(Scalar { is_char6: true, ..Scalar::fixed(6) });
        }
        Ok(match (kind, self.bits.vbr(5)) {
            (FIXED, width @ ..=32) | (VBR, width @ 0) => Scalar::fixed(width),
            (VBR, width @ 2..=32) => Scalar { more: 1 << (width - 1), ..Scalar::fixed(width) },
            _ => bail!("an abbreviation has a malformed operand"),
        })
    }
}
