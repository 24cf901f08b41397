//! One machine instruction, before register allocation and after.

use std::ops::Range;

use wyrm_ir::Loc;
use wyrm_object::{FixupKind, Target};

use super::row::{Format, Row, Slot};
use super::table::{Op, ROWS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    /// One value for the whole wave.
    Scalar,
    /// A value for each lane.
    Vector,
}

/// Consecutive registers of 32 bits, each of which is called a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    /// Below [`Self::FIRST_VIRTUAL`], the number by which a source field names the register.
    pub first: u32,
    pub width: u8,
    pub bank: Bank,
}

impl Reg {
    pub const FIRST_VECTOR: u32 = 256;
    pub const FIRST_VIRTUAL: u32 = 512;
    pub const VCC: Self = Self::scalar(106, 1);
    pub const NULL: Self = Self::scalar(124, 1);
    pub const EXEC: Self = Self::scalar(126, 1);
    /// Where local and private memory lie among generic addresses.
    pub const LOCAL_BASE: Self = Self::scalar(235, 2);
    pub const PRIVATE_BASE: Self = Self::scalar(237, 2);

    pub const fn scalar(first: u32, width: u8) -> Self {
        Self { first, width, bank: Bank::Scalar }
    }

    pub const fn vector(number: u32, width: u8) -> Self {
        Self { first: Self::FIRST_VECTOR + number, width, bank: Bank::Vector }
    }

    pub fn is_virtual(self) -> bool {
        self.first >= Self::FIRST_VIRTUAL
    }

    pub fn units(self) -> Range<u32> {
        self.first..self.first + u32::from(self.width)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.first < other.units().end && other.first < self.units().end
    }

    /// One of the registers.
    pub fn part(self, index: u32) -> Self {
        Self { first: self.first + index, width: 1, ..self }
    }

    /// What the number of the first register must be a multiple of.
    pub fn alignment(self) -> u32 {
        if self.bank == Bank::Scalar { u32::from(self.width).min(4) } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Absent, or a value that does not matter.
    #[default]
    Off,
    Reg(Reg),
    /// The bits of a constant, as wide as its slot.
    Constant(u64),
    /// A field that is filled in later. Until code is emitted, a label's number is a block's.
    Address {
        kind: FixupKind,
        target: Target,
        addend: i32,
    },
}

impl Operand {
    pub const ZERO: Self = Self::Constant(0);
    pub const ONES: Self = Self::int(-1);

    pub const fn int(value: i32) -> Self {
        Self::Constant(value as u32 as u64)
    }

    pub fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    pub fn is_vector(self) -> bool {
        self.reg().is_some_and(|reg| reg.bank == Bank::Vector)
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<u32> for Operand {
    fn from(bits: u32) -> Self {
        Self::Constant(bits.into())
    }
}

/// What follows the operands in assembly text. The masks have a bit for each source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub negated: u8,
    pub absolute: u8,
    /// The sources of a mixed-precision operation that are `half`.
    pub halves: u8,
    pub clamp: bool,
    /// The cache bits. On an atomic operation, `glc` asks for the old value.
    pub glc: bool,
    pub slc: bool,
    pub dlc: bool,
    /// For an instruction with two addresses, each byte is an offset in elements.
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    /// One for each slot of the row.
    pub operands: [Operand; 5],
    pub modifiers: Modifiers,
    /// It stays even if nothing reads its results.
    pub is_kept: bool,
    /// Its first source matters only for lanes that have left it there, and are waiting.
    pub merges: bool,
    /// It is issued together with the next instruction.
    pub is_dual: bool,
    pub loc: Loc,
}

impl Op {
    #[inline]
    pub fn row(self) -> &'static Row<Self> {
        &ROWS[self as usize]
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        ROWS.iter().find(|row| row.name.as_bytes() == name).map(|row| row.op)
    }

    /// The operation with this opcode, which the table must have.
    pub fn numbered(format: Format, opcode: u16) -> Self {
        let found = ROWS.binary_search_by_key(&(format, opcode), |row| (row.format, row.opcode));
        ROWS[found.expect("the table has the opcode")].op
    }

    /// The load or store of this many bytes.
    pub fn mover(format: Format, is_store: bool, size: i64, is_signed: bool) -> Self {
        let class = [1, 2, 4, 8, 12, 16].iter().position(|&it| it == size).unwrap_or(0);
        let opcode = match (format, is_store) {
            (Format::Smem, _) => (size.max(4) / 4).ilog2() as u16,
            (Format::Ds, true) => [0x1e, 0x1f, 0x0d, 0x4d, 0xde, 0xdf][class],
            (Format::Ds, false) => {
                [0x3a, 0x3c, 0x36, 0x76, 0xfe, 0xff][class] - u16::from(is_signed)
            }
            (_, true) => 0x18 + class as u16,
            (_, false) => [0x10, 0x12, 0x14, 0x15, 0x16, 0x17][class] + u16::from(is_signed),
        };
        Self::numbered(format, opcode)
    }

    /// It runs on the unit for transcendental functions, whose results come late.
    pub fn is_transcendental(self) -> bool {
        self.row().format == Format::Vop3 && (0x1a5..=0x1b6).contains(&self.row().opcode)
    }

    /// On gfx1100 its result must not share a register with a source.
    pub fn writes_early(self) -> bool {
        matches!(self, Self::v_mad_u64_u32 | Self::v_mad_i64_i32)
    }

    pub fn reads_vcc(self) -> bool {
        matches!(self, Self::v_div_fmas_f32 | Self::v_div_fmas_f64)
    }

    pub fn has_two_addresses(self) -> bool {
        self.row().format == Format::Ds && self.row().name.contains("2addr")
    }

    /// Its result is there only with `glc`.
    pub fn is_memory_atomic(self) -> bool {
        self.row().format.is_vector_memory() && self.row().opcode >= 0x33
    }
}

impl Inst {
    pub fn new(op: Op, given: &[Operand]) -> Self {
        debug_assert_eq!(given.len(), op.row().slots.len(), "{op:?}");
        let mut operands = [Operand::Off; 5];
        operands[..given.len()].copy_from_slice(given);
        let modifiers = Modifiers::default();
        Self {
            op,
            operands,
            modifiers,
            is_kept: false,
            merges: false,
            is_dual: false,
            loc: Loc::NONE,
        }
    }

    /// A move into one register.
    pub fn copy(to: Reg, from: impl Into<Operand>) -> Self {
        let op = if to.bank == Bank::Scalar { Op::s_mov_b32 } else { Op::v_mov_b32 };
        Self::new(op, &[to.into(), from.into()])
    }

    pub fn with_offset(mut self, offset: i32) -> Self {
        self.modifiers.offset = offset;
        self
    }

    #[inline]
    pub fn format(&self) -> Format {
        self.op.row().format
    }

    pub fn slots(&self) -> impl Iterator<Item = (Slot, Operand)> + use<> {
        self.op.row().slots.iter().copied().zip(self.operands)
    }

    #[inline]
    pub fn sources(&self) -> &[Operand] {
        let row = self.op.row();
        &self.operands[row.results..row.slots.len()]
    }

    #[inline]
    pub fn written(&self) -> impl Iterator<Item = Reg> + Clone {
        self.operands[..self.op.row().results].iter().filter_map(|operand| operand.reg())
    }

    #[inline]
    pub fn read(&self) -> impl Iterator<Item = Reg> {
        let implied = self.op.reads_vcc().then_some(Reg::VCC);
        self.sources().iter().filter_map(|operand| operand.reg()).chain(implied)
    }

    /// Selection puts only selects and moves between what sets the scalar condition bit and what
    /// reads it.
    pub fn sets_condition(&self) -> bool {
        matches!(self.format(), Format::Sop2 | Format::Sopc) && self.op != Op::s_cselect_b32
    }

    pub fn reads_condition(&self) -> bool {
        use Op::*;
        matches!(self.op, s_cselect_b32 | s_addc_u32 | s_subb_u32 | s_cbranch_scc0 | s_cbranch_scc1)
    }

    /// Whether it matters for more than its virtual registers and the scalar condition bit.
    pub fn has_effect(&self) -> bool {
        self.is_kept
            || self.op.row().results == 0 && self.format() != Format::Sopc
            || self.written().any(|reg| !reg.is_virtual() && reg != Reg::NULL)
    }

    /// The destination and the source of a move within one bank.
    pub fn as_copy(&self) -> Option<(Reg, Reg)> {
        let (to, from) = (self.operands[0].reg()?, self.operands[1].reg()?);
        (matches!(self.op, Op::s_mov_b32 | Op::v_mov_b32) && to.bank == from.bank)
            .then_some((to, from))
    }
}

/// How many loads from memory, and how many local or scalar accesses, may still be under way after
/// an `s_waitcnt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub memory: u8,
    pub exports: u8,
    pub local: u8,
}

impl Counts {
    pub const ANY: Self = Self { memory: 63, exports: 7, local: 63 };
    pub const NONE: Self = Self { memory: 0, exports: 0, local: 0 };

    pub fn from_bits(bits: u64) -> Self {
        Self {
            memory: (bits >> 10) as u8 & 63,
            exports: bits as u8 & 7,
            local: (bits >> 4) as u8 & 63,
        }
    }

    pub fn bits(self) -> u32 {
        u32::from(self.memory) << 10 | u32::from(self.local) << 4 | u32::from(self.exports)
    }

    pub fn wait(self) -> Inst {
        Inst::new(Op::s_waitcnt, &[self.bits().into()])
    }
}
