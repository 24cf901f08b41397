//! The state of one wave, and how operands name it.
//!
//! Registers go by their operand codes: scalar ones from 0, and vector ones from [`VECTOR`].

use anyhow::{Context, Result, bail, ensure};

use super::waits::Waits;
use crate::float::to_half;
use crate::memory::GARBAGE;

pub const LANES: usize = 32;
pub const VCC: u32 = 106;
pub const NULL: u32 = 124;
pub const M0: u32 = 125;
pub const EXEC: u32 = 126;
pub const LITERAL: u32 = 255;
pub const VECTOR: u32 = 256;

/// Where local and private memory appear among flat addresses.
pub const LOCAL_APERTURE: u64 = 1 << 48;
pub const PRIVATE_APERTURE: u64 = 2 << 48;

/// A value in each lane.
pub type Lanes = [u64; LANES];

/// How an instruction reads an operand, which decides what a constant means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bits16,
    Half,
    Bits32,
    Single,
    Bits64,
    Signed64,
    Double,
}

impl Kind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Bits16 | Self::Half => 16,
            Self::Bits32 | Self::Single => 32,
            Self::Bits64 | Self::Signed64 | Self::Double => 64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    AtBarrier,
    Ended,
}

pub struct Wave {
    pub index: usize,
    pub state: State,
    pub instruction_address: u64,
    pub pc: u64,
    /// The word after this instruction, and the address after that.
    pub literal: Option<(u32, u64)>,
    pub scalars: [u32; 128],
    pub scc: bool,
    pub vectors: Vec<[u32; LANES]>,
    /// Whether denormal `float`s count as zero.
    pub flushes: bool,
    pub scratch: Vec<Vec<u8>>,
    pub waits: Waits,
}

impl Wave {
    pub fn new(index: usize, pc: u64, vector_registers: u32, scratch_size: u32) -> Self {
        let garbage = u32::from_ne_bytes([GARBAGE; 4]);
        Self {
            index,
            state: State::Running,
            instruction_address: pc,
            pc,
            literal: None,
            scalars: [garbage; 128],
            scc: false,
            vectors: vec![[garbage; LANES]; vector_registers as usize],
            flushes: false,
            scratch: vec![vec![GARBAGE; scratch_size as usize]; LANES],
            waits: Waits::default(),
        }
    }

    pub fn exec(&self) -> u32 {
        self.scalars[EXEC as usize]
    }

    pub fn active_lanes(&self) -> impl Iterator<Item = usize> + use<> {
        let exec = self.exec();
        (0..LANES).filter(move |lane| exec >> lane & 1 == 1)
    }

    /// An operand that is the same in all lanes.
    pub fn scalar(&mut self, code: u32, kind: Kind) -> Result<u64> {
        const FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 0.15915494309189532];
        let is_wide = kind.bits() == 64;
        let value = match code {
            NULL => 0,
            ..128 if is_wide => {
                ensure!(code.is_multiple_of(2), "the pair s{code} is not aligned");
                self.scalar(code, Kind::Bits32)? | self.scalar(code + 1, Kind::Bits32)? << 32
            }
            ..128 => {
                self.waits.check(code)?;
                self.scalars[code as usize].into()
            }
            128..=192 => u64::from(code - 128),
            193..=208 => (192 - i64::from(code)) as u64,
            235 if is_wide => LOCAL_APERTURE,
            237 if is_wide => PRIVATE_APERTURE,
            240..=248 => match (FLOATS[code as usize - 240], kind) {
                (value, _) if is_wide => value.to_bits(),
                (value, Kind::Half) => to_half(value).into(),
                (value, _) => (value as f32).to_bits().into(),
            },
            253 => self.scc.into(),
            LITERAL => {
                let (value, next) = self.literal.context("the code ends within an instruction")?;
                self.pc = next;
                match kind {
                    Kind::Double => u64::from(value) << 32,
                    Kind::Signed64 => value as i32 as u64,
                    _ => value.into(),
                }
            }
            _ => bail!("unknown operand {code}"),
        };
        Ok(if is_wide { value } else { value & 0xFFFF_FFFF })
    }

    pub fn word(&mut self, code: u32) -> Result<u32> {
        Ok(self.scalar(code, Kind::Bits32)? as u32)
    }

    pub fn set_word(&mut self, code: u32, value: u32) -> Result<()> {
        ensure!(code < 128, "operand {code} cannot be written");
        self.waits.check(code)?;
        self.scalars[code as usize] = value;
        Ok(())
    }

    pub fn set_pair(&mut self, code: u32, value: u64) -> Result<()> {
        ensure!(code.is_multiple_of(2), "the pair s{code} is not aligned");
        self.set_word(code, value as u32)?;
        if code == NULL { Ok(()) } else { self.set_word(code + 1, (value >> 32) as u32) }
    }

    /// A vector register, whether or not a load into it is on its way.
    pub fn unchecked(&mut self, code: u32) -> Result<&mut [u32; LANES]> {
        let number = code.checked_sub(VECTOR).context("the operand must be a vector register")?;
        let register = self.vectors.get_mut(number as usize);
        register.with_context(|| format!("v{number} is beyond those that the kernel has"))
    }

    pub fn vector(&mut self, code: u32) -> Result<&mut [u32; LANES]> {
        self.waits.check(code)?;
        self.unchecked(code)
    }

    /// Any operand. One of 16 bits comes as its whole register.
    pub fn lanes(&mut self, code: u32, kind: Kind) -> Result<Lanes> {
        if code < VECTOR {
            return Ok([self.scalar(code, kind)?; LANES]);
        }
        let mut lanes = self.vector(code)?.map(u64::from);
        if kind.bits() == 64 {
            let high = self.vector(code + 1)?;
            lanes.iter_mut().zip(high).for_each(|(lane, high)| *lane |= u64::from(*high) << 32);
        }
        Ok(lanes)
    }

    /// Writes `bits` bits, `shift` bits up, in the active lanes.
    pub fn set_lanes(&mut self, code: u32, bits: u32, shift: u32, values: &Lanes) -> Result<()> {
        if bits == 64 {
            self.set_lanes(code, 32, 0, values)?;
            return self.set_lanes(code + 1, 32, 0, &values.map(|value| value >> 32));
        }
        let (active, mask) = (self.active_lanes(), u32::MAX >> (32 - bits) << shift);
        let register = self.vector(code)?;
        for lane in active {
            register[lane] = register[lane] & !mask | (values[lane] as u32) << shift & mask;
        }
        Ok(())
    }
}
