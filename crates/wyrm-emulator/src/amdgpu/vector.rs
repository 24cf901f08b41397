//! The formats of vector arithmetic: VOP1, VOP2, VOPC, VOP3 and VOPD.
//!
//! Each is decoded to the operands and opcode of VOP3, which has all the operations of the others.
//! [`super::operations`] says what an opcode computes.

use anyhow::{Result, ensure};

use super::wave::{Kind, LANES, LITERAL, Lanes, NULL, VCC, VECTOR, Wave};
use super::{Word, operations};
use crate::float::{flush, from_half, to_half};

/// Where the opcodes of the short formats start among those of VOP3. VOPC's start at 0.
const VOP2: u32 = 256;
const VOP1: u32 = 384;
const FMA_F32: u32 = 531;
const FMA_F16: u32 = 584;

/// One operation with its operands, about to run on a wave.
pub struct Instruction<'a> {
    pub wave: &'a mut Wave,
    pub word: Word,
    pub opcode: u32,
    pub sources: [u32; 3],
    /// A vector register, by number, or a scalar one for comparisons and `v_readlane`.
    pub target: u32,
    pub carry_target: u32,
    pub clamps: bool,
    /// In a short format, the top bit of a 16-bit register's number picks its high half.
    is_short: bool,
    /// A bit for each source.
    absolute: u32,
    negate: u32,
    /// A bit for each source and then the target, which picks the high half.
    halves: u32,
    output_modifier: u32,
    /// The scalar operands read so far.
    scalars: Vec<u32>,
}

/// VOP1, VOP2 and VOPC.
pub fn short(wave: &mut Wave, word: Word) -> Result<()> {
    let (opcode, target) = match word.field(25, 6) {
        0b111111 => (VOP1 + word.field(9, 8), word.field(17, 8)),
        0b111110 => (word.field(17, 8), VCC),
        opcode => (VOP2 + opcode, word.field(17, 8)),
    };
    let (a, b) = (word.field(0, 9), VECTOR + word.field(9, 8));
    Instruction::of_short(wave, word, opcode, [a, b], target).execute()
}

/// VOP3.
pub fn long(wave: &mut Wave, word: Word) -> Result<()> {
    let opcode = word.field(16, 10);
    let has_carry = matches!(opcode, 288..=290 | 764..=770);
    let instruction = Instruction {
        wave,
        word,
        opcode,
        sources: [32, 41, 50].map(|at| word.field(at, 9)),
        target: word.field(0, 8),
        carry_target: word.field(8, 7),
        clamps: word.bit(15),
        is_short: false,
        absolute: if has_carry { 0 } else { word.field(8, 3) },
        negate: word.field(61, 3),
        halves: if has_carry { 0 } else { word.field(11, 4) },
        output_modifier: word.field(59, 2),
        scalars: Vec::new(),
    };
    instruction.execute()
}

/// VOPD: two operations that both read before either writes.
pub fn dual(wave: &mut Wave, word: Word) -> Result<()> {
    // The VOP3 opcodes of `v_dual_*`, in order.
    const OPCODES: [u32; 19] =
        [299, 301, 300, 264, 259, 260, 261, 263, 385, 257, 272, 271, 0, 0, 0, 0, 293, 280, 283];
    let first_target = word.field(56, 8);
    let second_target = word.field(49, 7) << 1 | !first_target & 1;
    let [x, y] = [(word.field(22, 4), 0), (word.field(17, 5), 32)].map(|(opcode, at)| {
        let opcode = OPCODES.get(opcode as usize).copied().filter(|&opcode| opcode != 0);
        (opcode, [word.field(at, 9), VECTOR + word.field(at + 9, 8)])
    });
    let ((Some(x_opcode), x), (Some(y_opcode), y)) = (x, y) else { return word.unknown() };
    let share_bank = |n: usize| x[n] >= VECTOR && y[n] >= VECTOR && x[n] % 4 == y[n] % 4;
    let read_seconds = [x_opcode, y_opcode].iter().all(|it| ![385, 300].contains(it));
    ensure!(!(share_bank(0) || read_seconds && share_bank(1)), "dual sources share a bank");

    let before = *wave.vector(VECTOR + first_target)?;
    operations::execute(&mut Instruction::of_short(wave, word, x_opcode, x, first_target))?;
    let after = std::mem::replace(wave.vector(VECTOR + first_target)?, before);
    Instruction::of_short(wave, word, y_opcode, y, second_target).execute()?;
    *wave.vector(VECTOR + first_target)? = after;
    Ok(())
}

impl<'a> Instruction<'a> {
    fn of_short(
        wave: &'a mut Wave,
        word: Word,
        opcode: u32,
        [a, b]: [u32; 2],
        target: u32,
    ) -> Self {
        let (opcode, sources) = match opcode {
            300 => (FMA_F32, [a, LITERAL, b]), // v_fmamk_f32
            301 => (FMA_F32, [a, b, LITERAL]), // v_fmaak_f32
            311 => (FMA_F16, [a, LITERAL, b]), // v_fmamk_f16
            312 => (FMA_F16, [a, b, LITERAL]), // v_fmaak_f16
            _ => (opcode, [a, b, VCC]),
        };
        Self {
            wave,
            word,
            opcode,
            sources,
            target,
            carry_target: VCC,
            clamps: false,
            is_short: true,
            absolute: 0,
            negate: 0,
            halves: 0,
            output_modifier: 0,
            scalars: Vec::new(),
        }
    }

    fn execute(mut self) -> Result<()> {
        operations::execute(&mut self)?;
        let limit = if let 828..=830 = self.opcode { 1 } else { 2 };
        ensure!(self.scalars.len() <= limit, "the instruction reads too many scalar values");
        let transcendental_results = match self.opcode {
            431 | 433 | 436 => 2,
            421..=438 | 468..=472 | 480 | 481 => 1,
            _ => 0,
        };
        let target = VECTOR + self.target;
        self.wave.waits.note_arithmetic(target..target + transcendental_results);
        Ok(())
    }

    /// Makes the target the third source, as `v_fmac` has it.
    pub fn accumulating(&mut self) -> &mut Self {
        self.sources[2] = VECTOR + self.target;
        self.halves = self.halves & 0b1011 | (self.halves & 0b1000) >> 1;
        self
    }

    /// Reads a source, with its modifiers applied.
    pub fn source(&mut self, index: usize, kind: Kind) -> Result<Lanes> {
        let (mut code, bits) = (self.sources[index], kind.bits());
        let mut is_high = self.halves >> index & 1 == 1;
        if bits == 16 && self.is_short && code >= VECTOR + 128 {
            (code, is_high) = (code - 128, true);
        }
        if code >= VECTOR {
            let mut registers = code..code + bits.div_ceil(32);
            registers.try_for_each(|code| self.wave.waits.check_forwarding(code))?;
        } else if (code < 128 && code != NULL || code == LITERAL) && !self.scalars.contains(&code) {
            self.scalars.push(code);
        }
        let sign = |modifier: u32| u64::from(modifier >> index & 1) << (bits - 1);
        let (cleared, flipped) = (sign(self.absolute), sign(self.negate));
        let shift = if bits == 16 && is_high { 16 } else { 0 };
        let flushes = kind == Kind::Single && self.wave.flushes;
        Ok(self.wave.lanes(code, kind)?.map(|value| {
            let value = value >> shift & u64::MAX >> (64 - bits) & !cleared ^ flipped;
            if flushes { flush(f32::from_lane(value)).into_lane() } else { value }
        }))
    }

    /// Reads a source that has a bit for each lane.
    pub fn mask(&mut self, index: usize) -> Result<[bool; LANES]> {
        ensure!(self.sources[index] < VECTOR, "a lane mask must be scalar");
        let mask = self.source(index, Kind::Bits32)?[0];
        Ok(std::array::from_fn(|lane| mask >> lane & 1 == 1))
    }

    /// Writes the target, with its modifiers applied.
    pub fn write(&mut self, kind: Kind, values: Lanes) -> Result<()> {
        let values = match kind {
            Kind::Half => values.map(|it| Half(self.modified(Half::from_lane(it).0)).into_lane()),
            Kind::Double => values.map(|it| self.modified(f64::from_bits(it)).to_bits()),
            Kind::Single => values.map(|it| {
                let value = self.modified(f32::from_lane(it).into()) as f32;
                if self.wave.flushes { flush(value) } else { value }.into_lane()
            }),
            _ if self.clamps || self.output_modifier != 0 => return self.word.unknown(),
            _ => values,
        };
        let (target, is_high) = match kind.bits() {
            16 if self.is_short => (self.target % 128, self.target >= 128),
            16 => (self.target, self.halves >> 3 == 1),
            _ => (self.target, false),
        };
        self.wave.set_lanes(VECTOR + target, kind.bits(), 16 * u32::from(is_high), &values)
    }

    fn modified(&self, value: f64) -> f64 {
        let value = value * [1.0, 2.0, 4.0, 0.5][self.output_modifier as usize];
        if self.clamps { clamp(value) } else { value }
    }

    /// Writes a bit for each lane. Those of inactive lanes are zero.
    pub fn write_mask(&mut self, register: u32, holds: impl Fn(usize) -> bool) -> Result<()> {
        let mask = self.wave.active_lanes().filter(|&lane| holds(lane)).map(|lane| 1 << lane).sum();
        self.wave.set_word(register, mask)
    }

    /// Reads a source for each of `kinds`, and gives their values lane by lane.
    pub fn operands(&mut self, kinds: &[Kind]) -> Result<[[u64; 3]; LANES]> {
        let mut operands = [[0; 3]; LANES];
        for (index, &kind) in kinds.iter().enumerate() {
            let values = self.source(index, kind)?;
            operands.iter_mut().zip(values).for_each(|(lane, value)| lane[index] = value);
        }
        Ok(operands)
    }

    fn map(&mut self, kinds: &[Kind], result: Kind, f: &dyn Fn([u64; 3]) -> u64) -> Result<()> {
        let operands = self.operands(kinds)?;
        self.write(result, operands.map(f))
    }

    pub fn unary<A: Lane, R: Lane>(&mut self, f: impl Fn(A) -> R) -> Result<()> {
        self.map(&[A::KIND], R::KIND, &|[a, ..]| f(A::from_lane(a)).into_lane())
    }

    pub fn binary<A: Lane, B: Lane, R: Lane>(&mut self, f: impl Fn(A, B) -> R) -> Result<()> {
        let lane = |[a, b, _]: [u64; 3]| f(A::from_lane(a), B::from_lane(b)).into_lane();
        self.map(&[A::KIND, B::KIND], R::KIND, &lane)
    }

    pub fn ternary<A: Lane, R: Lane>(&mut self, f: impl Fn(A, A, R) -> R) -> Result<()> {
        let lane = |[a, b, c]: [u64; 3]| f(A::from_lane(a), A::from_lane(b), R::from_lane(c));
        self.map(&[A::KIND, A::KIND, R::KIND], R::KIND, &|operands| lane(operands).into_lane())
    }
}

/// What the `clamp` modifier makes of a float. A NaN becomes 0.
pub fn clamp(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// A type that one lane of an operand can have.
pub trait Lane: Copy {
    const KIND: Kind;
    fn from_lane(bits: u64) -> Self;
    fn into_lane(self) -> u64;
}

/// The value of a 16-bit float. It is rounded when written.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Half(pub f64);

macro_rules! lanes {
    ($($ty:ty: $kind:ident, $from:expr, $into:expr;)*) => {$(
        impl Lane for $ty {
            const KIND: Kind = Kind::$kind;

            fn from_lane(bits: u64) -> Self {
                ($from as fn(u64) -> Self)(bits)
            }

            fn into_lane(self) -> u64 {
                ($into as fn(Self) -> u64)(self)
            }
        }
    )*};
}

lanes! {
    u16: Bits16, |it| it as u16, u64::from;
    i16: Bits16, |it| it as i16, |it| it as u64;
    u32: Bits32, |it| it as u32, u64::from;
    i32: Bits32, |it| it as i32, |it| it as u64;
    u64: Bits64, |it| it, |it| it;
    i64: Signed64, |it| it as i64, |it| it as u64;
    Half: Half, |it| Half(from_half(it as u16)), |it| to_half(it.0).into();
    f32: Single, |it| f32::from_bits(it as u32), |it| it.to_bits().into();
    f64: Double, f64::from_bits, f64::to_bits;
}
