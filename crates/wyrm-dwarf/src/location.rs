//! Location descriptions: the programs with which a debugger finds a variable.

use gimli::constants as dw;
use smallvec::SmallVec;
use wyrm_ir::debug::MAX_VALUES;
use wyrm_ir::debug::expression::{self as op, operations, sign_extension, zero_extension};
use wyrm_object::{FixupKind, SymbolId};

use crate::buffer::Buffer;

/// Where a machine value is, or what it is. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Register(u16),
    /// Stored at this offset from a register, or else from the canonical frame address.
    OnStack(Option<u16>, i64),
    /// That address itself.
    StackAddress(Option<u16>, i64),
    /// Least significant word first.
    Constant([u64; 2]),
    Address(SymbolId, i64),
    ThreadLocalAddress(SymbolId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub source: Source,
    /// The bits above these may hold anything.
    pub bits: u32,
}

/// How to get a variable, or the fragment of it that the expression names.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'a> {
    /// Whether the expression gives the variable's address and not its value.
    pub is_address: bool,
    /// A `DIExpression` that [`can_express`] accepts.
    pub expression: &'a [u64],
    pub operands: [Option<Operand>; MAX_VALUES],
}

/// Whether DWARF has a way to say this, given so many operands.
pub fn can_express(expression: &[u64], operands: usize) -> bool {
    let (computation, _) = op::split_fragment(expression);
    let computation = computation.strip_suffix(&[op::STACK_VALUE]).unwrap_or(computation);
    let is_known = |operation: &[u64]| match *operation {
        [op::ARG, index] => index < operands as u64,
        [op::CONSTU | 0x11 | op::PLUS_UCONST, _] | [0x94, 1..=8] => true,
        [op::CONVERT, 1..=64, _] | [op::EXTRACT_SIGNED | op::EXTRACT_UNSIGNED, ..64, 1..=64] => {
            true
        }
        // Those that only work on the stack, and the small literals.
        [op::DEREF | 0x12..=0x14 | 0x16 | 0x17 | 0x19..=0x22 | 0x24..=0x27 | 0x29..=0x2e] => true,
        [0x30..=0x4f | 0x97] => true,
        _ => false,
    };
    operations(computation).all(is_known) && (operands <= 1 || op::names_arguments(computation))
}

impl Buffer {
    #[inline]
    pub fn operation(&mut self, operation: dw::DwOp) {
        self.byte(operation.0);
    }

    /// Describes a variable by its pieces, which are in order and do not overlap.
    pub fn location(&mut self, pieces: &[Piece]) {
        let mut described = 0;
        for piece in pieces {
            let (computation, fragment) = op::split_fragment(piece.expression);
            let Some(bits) = fragment else { return self.piece(piece, computation) };
            if bits.start > described {
                self.end_piece(bits.start - described);
            }
            self.piece(piece, computation);
            self.end_piece(bits.end - bits.start);
            described = bits.end;
        }
    }

    fn end_piece(&mut self, bits: u64) {
        if bits.is_multiple_of(8) {
            self.operation(dw::DW_OP_piece);
            self.unsigned(bits / 8);
        } else {
            self.operation(dw::DW_OP_bit_piece);
            self.unsigned(bits);
            self.unsigned(0u8);
        }
    }

    fn piece(&mut self, piece: &Piece, computation: &[u64]) {
        if computation.is_empty() {
            return piece.operands[0]
                .into_iter()
                .for_each(|only| self.whole(only, piece.is_address));
        }
        // Unless it says that it gives a value, LLVM takes an expression for a place in memory.
        let is_load = computation.ends_with(&[op::DEREF])
            && !piece.is_address
            && operations(computation).last() == Some(&[op::DEREF]);
        if !op::names_arguments(computation) {
            piece.operands[0].into_iter().for_each(|only| self.push(only, computation));
        }
        self.compute(&computation[..computation.len() - usize::from(is_load)], &piece.operands);
    }

    #[inline]
    fn whole(&mut self, operand: Operand, is_address: bool) {
        match operand.source {
            _ if is_address => self.push(operand, &[]),
            Source::Register(number) if operand.bits.is_multiple_of(8) => {
                self.register(number, dw::DW_OP_reg0, dw::DW_OP_regx);
            }
            Source::OnStack(base, offset) if operand.bits.is_multiple_of(8) => {
                self.offset_from(base, offset);
            }
            Source::Constant(words) if operand.bits > 64 => {
                self.operation(dw::DW_OP_implicit_value);
                self.byte(16);
                self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
            }
            _ => {
                self.push(operand, &[]);
                self.operation(dw::DW_OP_stack_value);
            }
        }
    }

    /// The first 32 registers have operations of their own.
    #[inline]
    fn register(&mut self, number: u16, first: dw::DwOp, general: dw::DwOp) {
        if number < 32 {
            self.byte(first.0 + number as u8);
        } else {
            self.operation(general);
            self.unsigned(number);
        }
    }

    #[inline]
    fn offset_from(&mut self, base: Option<u16>, offset: i64) {
        match base {
            Some(number) => self.register(number, dw::DW_OP_breg0, dw::DW_OP_bregx),
            None => self.operation(dw::DW_OP_fbreg),
        }
        self.signed(offset);
    }

    fn constant(&mut self, number: u64) {
        if number < 32 {
            self.byte(dw::DW_OP_lit0.0 + number as u8);
        } else {
            self.operation(dw::DW_OP_consts);
            self.signed(number as i64);
        }
    }

    /// Puts an operand on the stack, for use by `computation`.
    fn push(&mut self, Operand { source, bits }: Operand, computation: &[u64]) {
        match source {
            Source::Register(number) => self.offset_from(Some(number), 0),
            Source::OnStack(base, offset) => {
                self.offset_from(base, offset);
                self.operation(dw::DW_OP_deref);
            }
            Source::StackAddress(base, offset) => return self.offset_from(base, offset),
            Source::Constant([low, _]) => return self.constant(low),
            Source::Address(symbol, offset) => {
                self.operation(dw::DW_OP_addr);
                return self.hole(FixupKind::Absolute64, symbol.into(), offset);
            }
            Source::ThreadLocalAddress(symbol) => {
                self.operation(dw::DW_OP_const8u);
                self.hole(FixupKind::TlsModuleOffset64, symbol.into(), 0);
                return self.operation(dw::DW_OP_form_tls_address);
            }
        }
        // Division, a shift to the right and comparisons.
        let reads_high_bits = |it: &[u64]| matches!(it[0], 0x1b | 0x1d | op::SHR | 0x29..=0x2e);
        if !bits.is_multiple_of(8) || bits < 64 && operations(computation).any(reads_high_bits) {
            self.extend(bits, false);
        }
    }

    fn extend(&mut self, bits: u32, is_signed: bool) {
        let words: SmallVec<[u64; 6]> =
            if is_signed { sign_extension(bits).collect() } else { zero_extension(bits).collect() };
        self.compute(&words, &[]);
    }

    pub fn compute(&mut self, computation: &[u64], operands: &[Option<Operand>]) {
        for operation in operations(computation) {
            match *operation {
                [op::ARG, index] => {
                    operands[index as usize].into_iter().for_each(|it| self.push(it, computation))
                }
                [op::CONSTU | 0x11, number] => self.constant(number),
                [op::CONVERT, bits, encoding] => {
                    let signed = [dw::DW_ATE_signed, dw::DW_ATE_signed_char];
                    self.extend(bits as u32, signed.contains(&dw::DwAte(encoding as u8)));
                }
                [kind @ (op::EXTRACT_SIGNED | op::EXTRACT_UNSIGNED), offset, bits] => {
                    self.compute(&[op::CONSTU, offset, op::SHR], &[]);
                    self.extend(bits as u32, kind == op::EXTRACT_SIGNED);
                }
                _ => {
                    self.byte(operation[0] as u8);
                    operation[1..].iter().for_each(|&operand| self.unsigned(operand));
                }
            }
        }
    }
}
