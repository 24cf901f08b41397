//! Turns an instruction into words.

use wyrm_object::{Fixup, Stream};

use super::inst::{Inst, Operand, Reg};
use super::row::{Format, Slot};
use super::table::Op;

/// In a source field: a constant follows the instruction.
const LITERAL: u32 = 255;
const FIRST_FLOAT: u32 = 240;

/// ±0.5, ±1, ±2, ±4 and 1/2π, as `half`, `float` and `double`.
const FLOATS: [[u64; 9]; 3] = [
    [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118],
    [
        0x3f00_0000,
        0xbf00_0000,
        0x3f80_0000,
        0xbf80_0000,
        0x4000_0000,
        0xc000_0000,
        0x4080_0000,
        0xc080_0000,
        0x3e22_f983,
    ],
    [
        0x3fe << 52,
        0xbfe << 52,
        0x3ff << 52,
        0xbff << 52,
        0x400 << 52,
        0xc00 << 52,
        0x401 << 52,
        0xc01 << 52,
        0x3fc4_5f30_6dc9_c882,
    ],
];

/// The source field for a constant that needs no word of its own.
pub fn inline_code(slot: Slot, bits: u64) -> Option<u32> {
    let (number, floats) = match slot {
        Slot::H => (i64::from(bits as i16), &FLOATS[0]),
        Slot::B2 | Slot::F2 => (bits as i64, &FLOATS[2]),
        _ => (i64::from(bits as i32), &FLOATS[1]),
    };
    match number {
        0..=64 => Some(128 + number as u32),
        -16..0 => Some((192 - number) as u32),
        _ => floats.iter().position(|&float| float == bits).map(|index| FIRST_FLOAT + index as u32),
    }
}

/// The word that stands for a constant, if one can. Operations differ in how they extend it to an
/// integer of 64 bits, so it must then be positive.
pub fn literal(slot: Slot, bits: u64) -> Option<u32> {
    match slot {
        Slot::F2 => (bits as u32 == 0).then_some((bits >> 32) as u32),
        Slot::B2 => i32::try_from(bits).ok().map(|word| word as u32),
        _ => bits.try_into().ok(),
    }
}

/// An encoded instruction.
pub struct Words {
    words: [u32; 3],
    count: usize,
    /// The operand that is an address, and the word that holds it.
    address: Option<(Operand, usize)>,
}

impl Words {
    /// Adds the literal that any of the operands needs.
    fn new(
        first: u32,
        second: Option<u32>,
        mut operands: impl Iterator<Item = (Slot, Operand)>,
    ) -> Self {
        let mut words = Self { words: [first, 0, 0], count: 1, address: None };
        second.into_iter().for_each(|word| words.push(word));
        match operands.find(|&(slot, operand)| {
            slot == Slot::L || slot.is_source() && field(slot, operand) == LITERAL
        }) {
            Some((Slot::L, operand)) => words.address = Some((operand, 0)),
            Some((slot, Operand::Constant(bits))) => {
                words.push(literal(slot, bits).unwrap_or_default())
            }
            Some((_, operand)) => {
                words.address = Some((operand, words.count));
                words.push(0);
            }
            None => {}
        }
        words
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        4 * self.count
    }

    pub fn write(&self, stream: &mut Stream) {
        for (index, word) in self.words[..self.count].iter().enumerate() {
            if let Some((Operand::Address { kind, target, addend }, _)) =
                self.address.filter(|it| it.1 == index)
            {
                stream.push_fixup(Fixup {
                    offset: 0,
                    kind,
                    target,
                    minus: None,
                    addend: addend.into(),
                });
            }
            stream.bytes.extend(word.to_le_bytes());
        }
    }

    fn push(&mut self, word: u32) {
        self.words[self.count] = word;
        self.count += 1;
    }
}

fn field(slot: Slot, operand: Operand) -> u32 {
    match operand {
        Operand::Off if slot == Slot::Base => Reg::NULL.first,
        Operand::Off => 0,
        Operand::Reg(reg) => reg.first,
        Operand::Constant(bits) if slot == Slot::K => bits as u32 & 0xffff,
        Operand::Constant(bits) => inline_code(slot, bits).unwrap_or(LITERAL),
        Operand::Address { .. } if slot == Slot::L => 0,
        Operand::Address { .. } => LITERAL,
    }
}

/// One instruction in its shortest form, or two that are issued together.
pub fn encode(issue: &[Inst]) -> Words {
    let [x, y] = issue else { return issue[0].encode(issue[0].has_short_form()) };
    let [(x_op, x_to, x_sources), (y_op, y_to, y_sources)] = [x, y].map(|inst| {
        let at = |index| inst.slots().nth(index).map_or(0, |(slot, it)| field(slot, it));
        (inst.op.dual_opcode().unwrap_or_default(), at(0) & 0xff, (at(2) & 0xff) << 9 | at(1))
    });
    Words::new(
        0xc800_0000 | x_op << 22 | y_op << 17 | x_sources,
        Some(x_to << 24 | y_to >> 1 << 17 | y_sources),
        x.slots().chain(y.slots()),
    )
}

impl Inst {
    /// Whether a vector operation fits in one word.
    pub fn has_short_form(&self) -> bool {
        let row = self.op.row();
        let fits = |(slot, operand): (Slot, Operand)| match slot {
            Slot::M => operand == Reg::VCC.into(),
            // The top bit of these fields picks a half.
            Slot::H | Slot::Vh => {
                operand.reg().is_none_or(|reg| reg.first < Reg::FIRST_VECTOR + 128)
            }
            _ => true,
        };
        row.format == Format::Vop3
            && row.opcode < 0x200
            && self.modifiers == Default::default()
            && self.sources().get(1).is_none_or(|second| second.is_vector())
            && self.slots().all(fits)
    }

    /// The operands must have passed [`check`](super::check).
    pub fn encode(&self, is_short: bool) -> Words {
        let (row, m) = (self.op.row(), self.modifiers);
        let (mut results, mut sources) = ([0; 2], [0; 3]);
        for (index, (slot, operand)) in self.slots().enumerate() {
            match index.checked_sub(row.results) {
                Some(index) => sources[index] = field(slot, operand),
                None => results[index] = field(slot, operand) & 0xff,
            }
        }
        let ([to, carry], [a, b, c], op) = (results, sources, u32::from(row.opcode));
        let (offset, bit) = (m.offset as u32, u32::from);
        let (first, second) = match row.format {
            Format::Sop2 => (0x8000_0000 | op << 23 | to << 16 | b << 8 | a, None),
            Format::Sop1 => (0xbe80_0000 | to << 16 | op << 8 | a, None),
            Format::Sopc => (0xbf00_0000 | op << 16 | b << 8 | a, None),
            Format::Sopk if row.results == 0 => (0xb000_0000 | op << 23 | a << 16 | b, None),
            Format::Sopk => (0xb000_0000 | op << 23 | to << 16 | a, None),
            Format::Sopp => (0xbf80_0000 | op << 16 | a, None),
            Format::Smem => (
                0xf400_0000 | op << 18 | bit(m.glc) << 14 | bit(m.dlc) << 13 | to << 6 | a >> 1,
                Some(b << 25 | offset & 0x1f_ffff),
            ),
            Format::Vop3 if is_short => (
                match op {
                    ..0x100 => 0x7c00_0000 | op << 17 | (b & 0xff) << 9 | a,
                    0x100..0x180 => (op - 0x100) << 25 | to << 17 | (b & 0xff) << 9 | a,
                    _ => 0x7e00_0000 | to << 17 | (op - 0x180) << 9 | a,
                },
                None,
            ),
            Format::Vop3 | Format::Vop3p => {
                let (prefix, halves) =
                    (if row.format == Format::Vop3 { 0xd4 } else { 0xcc }, u32::from(m.halves));
                let high = prefix << 24 | op << 16 | bit(m.clamp) << 15 | halves >> 2 << 14;
                let modes = u32::from(m.negated) << 29 | (halves & 3) << 27;
                (
                    high | (carry | u32::from(m.absolute)) << 8 | to,
                    Some(modes | c << 18 | b << 9 | a),
                )
            }
            Format::Ds => (
                0xd800_0000 | op << 18 | offset & 0xffff,
                Some(to << 24 | (c & 0xff) << 16 | (b & 0xff) << 8 | a & 0xff),
            ),
            Format::Global | Format::Flat | Format::Scratch => self.memory_words(to, sources),
            Format::Cache => (0xe000_0000 | op << 18, Some(0)),
        };
        Words::new(first, second, self.slots())
    }

    fn memory_words(&self, to: u32, [address, second, third]: [u32; 3]) -> (u32, Option<u32>) {
        let (row, m, bit) = (self.op.row(), self.modifiers, u32::from);
        let (segment, data, base) = match row.format {
            Format::Flat => (0, second, Reg::NULL.first),
            format => {
                let segment = if format == Format::Scratch { 1 } else { 2 };
                if self.sources().len() == 3 {
                    (segment, second, third)
                } else {
                    (segment, 0, second)
                }
            }
        };
        let has_lane_offset = row.format == Format::Scratch && self.sources()[0] != Operand::Off;
        let cache = bit(m.slc) << 15 | bit(m.glc) << 14 | bit(m.dlc) << 13;
        (
            0xdc00_0000
                | u32::from(row.opcode) << 18
                | segment << 16
                | cache
                | m.offset as u32 & 0x1fff,
            Some(
                to << 24
                    | bit(has_lane_offset) << 23
                    | base << 16
                    | (data & 0xff) << 8
                    | address & 0xff,
            ),
        )
    }

    /// The same operation with its first two sources exchanged, if there is one.
    pub fn swapped(&self) -> Option<Self> {
        use Op::*;
        let row = self.op.row();
        let op = match self.op {
            v_sub_f32 => v_subrev_f32,
            v_sub_nc_u32 => v_subrev_nc_u32,
            v_add_f32 | v_mul_f32 | v_fmac_f32 | v_min_f32 | v_max_f32 | v_mul_u32_u24
            | v_mul_i32_i24 | v_min_i32 | v_max_i32 | v_min_u32 | v_max_u32 | v_and_b32
            | v_or_b32 | v_xor_b32 | v_add_nc_u32 | v_add_co_ci_u32 => self.op,
            // The three low bits of a comparison stand for less, equal and greater.
            _ if row.format == Format::Vop3 && row.opcode < 0x60 => {
                let mirrored = row.opcode & !5 | (row.opcode & 1) << 2 | (row.opcode & 4) >> 2;
                Op::numbered(Format::Vop3, mirrored)
            }
            _ => return None,
        };
        let mut swapped = Self { op, ..*self };
        swapped.operands.swap(row.results, row.results + 1);
        (self.modifiers == Default::default()).then_some(swapped)
    }
}
