//! Directives that append data or padding.

use object::elf;
use rustc_apfloat::Float;
use wyrm_object::{FixupKind, Gap, Label, RvField};

use crate::assembler::Assembler;
use crate::assembler::layout::{Filling, Pattern, checked_size, write_leb128};
use crate::error::{Fault, show};
use crate::expression::Expr;
use crate::scanner::{self, Scanner};

/// A shorter run is stored at once, which keeps the distances across it known.
const LONG_RUN: u64 = 1 << 16;
const MAX_ALIGNMENT: u64 = 1 << 30;
const MAX_NOPS: u64 = 1 << 24;

impl Assembler<'_> {
    /// Reads a list of expressions, and appends each in `size` bytes.
    pub fn integers(&mut self, scanner: &mut Scanner<'_>, size: usize) -> Result<(), Fault> {
        self.list(scanner, |this, scanner| {
            let value = this.expression(scanner)?;
            this.datum(value, size)
        })
    }

    #[inline]
    pub(crate) fn datum(&mut self, value: Expr, size: usize) -> Result<(), Fault> {
        let Some(symbol) = value.symbol else {
            // The range is one bit wider downward than a field's, so that `~0x80` is a byte.
            if !matches!(value.number.unbounded_shr(8 * size as u32), 0 | -1) {
                return Err(format!(
                    "the value {} does not fit in a {size}-byte field",
                    value.number
                ));
            }
            self.stream().first_bytes(&value.number.to_le_bytes(), size);
            return Ok(());
        };
        let kind = match value.modifier {
            Some(modifier) => self.machine.data_fixup(modifier, size),
            None => Some(FixupKind::absolute(size)),
        };
        let kind = kind.ok_or_else(|| format!("the modifier does not suit a {size}-byte field"))?;
        self.field(kind, symbol, value.number);
        Ok(())
    }

    /// Appends a field of data that refers to `symbol + addend`.
    pub fn field(&mut self, kind: FixupKind, symbol: Label, addend: i64) {
        self.stream().fixup_ahead(0, kind, symbol.into(), addend);
        self.stream().first_bytes(&[0; 8], kind.size());
    }

    pub(super) fn octa(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let wide = scanner
            .attempt(|ahead| scanner::number(ahead.word()).filter(|_| ahead.is_at_item_end()));
        let value = wide.map_or_else(|| self.constant(scanner).map(|it| it as u128), Ok)?;
        self.stream().bytes.extend(value.to_le_bytes());
        Ok(())
    }

    pub(super) fn leb128(
        &mut self,
        scanner: &mut Scanner<'_>,
        is_signed: bool,
    ) -> Result<(), Fault> {
        match self.expression(scanner)? {
            Expr { symbol: None, number, .. } => {
                write_leb128(&mut self.stream().bytes, number, is_signed)
            }
            value => self.push_filler(Gap::Zeros(1), Filling::Leb128 { value, is_signed }),
        }
        Ok(())
    }

    pub(super) fn float<F: Float>(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let word = scanner.loose_name()?.to_ascii_lowercase();
        // GNU syntax allows a zero and a letter before the number.
        let text = match &word[..] {
            [b'0', b'f' | b'd' | b'r', rest @ ..] => rest,
            text => text,
        };
        let (is_negative, digits) = match text {
            [sign @ (b'-' | b'+'), digits @ ..] => (*sign == b'-', digits),
            digits => (false, digits),
        };
        let value = match digits {
            b"nan" => Some(F::NAN),
            b"inf" | b"infinity" => Some(F::INFINITY),
            [b'0'..=b'9' | b'.', ..] => str::from_utf8(digits).ok().and_then(|it| it.parse().ok()),
            _ => None,
        };
        let value: F = value.ok_or_else(|| format!("{} is not a number", show(&word)))?;
        let bits = if is_negative { -value } else { value }.to_bits();
        self.stream().first_bytes(&bits.to_le_bytes(), F::BITS / 8);
        Ok(())
    }

    pub(super) fn strings(
        &mut self,
        scanner: &mut Scanner<'_>,
        unit: usize,
        is_terminated: bool,
    ) -> Result<(), Fault> {
        self.list(scanner, |this, scanner| {
            let out = &mut this.stream().bytes;
            let mut has_more = true;
            while has_more {
                let text = scanner.string()?;
                if unit == 1 {
                    out.extend_from_slice(&text);
                } else {
                    out.extend(
                        text.iter().flat_map(|&byte| [byte, 0, 0, 0].into_iter().take(unit)),
                    );
                }
                has_more = scanner.peek() == Some(b'"');
            }
            out.resize(out.len() + unit * usize::from(is_terminated), 0);
            Ok(())
        })
    }

    /// Reads `size[, fill]`.
    pub(super) fn space(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let count = self.expression(scanner)?;
        let fill = self.optional(scanner)?.unwrap_or(0);
        self.repeated(count, Pattern::byte(fill))
    }

    /// Reads `count[, size[, value]]`. By tradition only four bytes of the value count.
    pub(super) fn fill_directive(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let count = self.expression(scanner)?;
        let (size, value) =
            (self.optional(scanner)?.unwrap_or(1), self.optional(scanner)?.unwrap_or(0));
        let size = usize::try_from(size).map_err(|_| "the size is negative")?.min(8);
        self.repeated(count, Pattern { value: (value as u32).into(), size })
    }

    pub(super) fn repeated(&mut self, count: Expr, pattern: Pattern) -> Result<(), Fault> {
        let known = count
            .symbol
            .is_none()
            .then(|| checked_size(count.number.saturating_mul(pattern.size as i64)));
        match known.transpose()? {
            Some(size @ ..LONG_RUN) => {
                self.macros.charge(size as usize)?;
                let out = &mut self.stream().bytes;
                let start = out.len();
                out.resize(start + size as usize, 0);
                pattern.fill(&mut out[start..]);
            }
            size => self
                .push_filler(Gap::Zeros(size.unwrap_or(0)), Filling::Repeated { count, pattern }),
        }
        Ok(())
    }

    /// Reads `size[, longest]`. The length of each instruction is left to the machine.
    pub(super) fn nops(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let size = u64::try_from(self.constant(scanner)?).ok().filter(|&size| size <= MAX_NOPS);
        let mut size =
            size.ok_or_else(|| format!("the size must be from 0 to {MAX_NOPS}"))? as usize;
        let longest =
            self.optional(scanner)?.and_then(|it| usize::try_from(it).ok()).filter(|&it| it > 0);
        self.macros.charge(size)?;
        while size > 0 {
            let step = size.min(longest.unwrap_or(size));
            self.conventions.architecture.write_nops(&mut self.stream().bytes, step);
            size -= step;
        }
        Ok(())
    }

    /// Reads `offset[, fill]`.
    pub(super) fn origin(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let end = self.expression(scanner)?;
        let pattern = Pattern::byte(self.optional(scanner)?.unwrap_or(0));
        self.push_filler(Gap::Zeros(0), Filling::UpTo { end, pattern });
        Ok(())
    }

    /// Reads `"file"[, skip[, count]]`.
    pub(super) fn include_bytes(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let (_, bytes) = self.load(scanner)?;
        let (skip, count) = (self.optional(scanner)?.unwrap_or(0), self.optional(scanner)?);
        let part = bytes
            .get(skip as usize..)
            .and_then(|rest| count.map_or(Some(rest), |it| rest.get(..it as usize)));
        let part = part.ok_or("the range is outside the file")?;
        if u32::try_from(self.stream().bytes.len() + part.len()).is_err() {
            return Err(wyrm_object::Error::TooLarge.to_string());
        }
        self.stream().bytes.extend_from_slice(part);
        Ok(())
    }

    /// Reads `amount[, [fill][, max_skip]]`, where the fill has `size` bytes.
    pub(super) fn align(
        &mut self,
        scanner: &mut Scanner<'_>,
        is_logarithm: bool,
        size: usize,
    ) -> Result<(), Fault> {
        let amount = self.constant(scanner)?;
        let (fill, max_skip) = (self.optional(scanner)?, self.optional(scanner)?);
        let alignment = match is_logarithm {
            true => checked_alignment(1i64.unbounded_shl(amount.try_into().unwrap_or(64)))?,
            false => checked_alignment(if amount == 0 { 1 } else { amount })?,
        };
        let max_skip = max_skip.and_then(|it| u32::try_from(it).ok()).filter(|&it| it > 0);
        self.pad(
            alignment,
            max_skip.unwrap_or(u32::MAX),
            fill.map(|it| Pattern { value: it as u64, size }),
        );
        Ok(())
    }

    /// Only the linker can tell how much padding is needed, so it gets the most. A limit below that
    /// makes the alignment optional, and it is left out.
    fn pad_for_linker(&mut self, size: u64, unit: u64, max_skip: u32) {
        if size <= max_skip.into() {
            self.stream().push_gap(Gap::Padding { alignment: unit, max_skip, is_code: true });
            let here = self.label_here().into();
            self.stream().fixup_ahead(0, FixupKind::RiscV(RvField::Padding), here, size as i64);
            self.conventions.architecture.write_nops(&mut self.stream().bytes, size as usize);
        }
    }

    pub(crate) fn pad(&mut self, alignment: u64, max_skip: u32, fill: Option<Pattern>) {
        let is_code = fill.is_none() && self.sections.section().has(elf::SHF_EXECINSTR);
        let has_code = self.is_inline || !self.stream().is_empty();
        let max_skip = match self.machine.relaxed_unit() {
            Some(unit) if is_code && has_code && alignment > unit => {
                self.pad_for_linker(alignment - unit, unit, max_skip);
                0
            }
            _ => max_skip,
        };
        let gap = Gap::Padding { alignment, max_skip, is_code };
        let subsection = self.sections.subsection();
        subsection.alignment = subsection.alignment.max(alignment);
        match fill {
            _ if alignment == 1 => {}
            Some(pattern) => self.push_filler(gap, Filling::Padding(pattern)),
            None => subsection.stream.push_gap(gap),
        }
    }
}

pub(super) fn checked_alignment(bytes: i64) -> Result<u64, Fault> {
    let bytes =
        Some(bytes as u64).filter(|&bytes| bytes.is_power_of_two() && bytes <= MAX_ALIGNMENT);
    bytes.ok_or_else(|| format!("an alignment must be a power of two up to {MAX_ALIGNMENT}"))
}
