//! The instructions that reach memory: SMEM, DS, and FLAT with its global and scratch forms.
//!
//! Every address is first made flat, so that one routine serves all three kinds of vector access.

use anyhow::{Result, ensure};

use super::waits::{Counter, Operation};
use super::wave::{Kind, LANES, LOCAL_APERTURE, Lanes, NULL, PRIVATE_APERTURE, VECTOR, Wave};
use super::{Group, Word};
use crate::float::{maximum, minimum};
use crate::memory::{number, put, sign_extend, within};

#[derive(Clone, Copy)]
enum Access {
    /// Fills whole registers. A load of under four bytes is extended.
    Load {
        size: usize,
        is_signed: bool,
    },
    /// Fills one half of a register.
    LoadHalf {
        size: usize,
        is_signed: bool,
        is_high: bool,
    },
    Store {
        size: usize,
        is_high: bool,
    },
    Atomic {
        size: usize,
        update: Update,
        returns: bool,
    },
}

#[derive(Clone, Copy)]
enum Update {
    Swap,
    CompareSwap,
    Add,
    Subtract,
    SignedMin,
    UnsignedMin,
    SignedMax,
    UnsignedMax,
    And,
    Or,
    Xor,
    Increment,
    Decrement,
    FloatMin,
    FloatMax,
    FloatAdd,
}

impl Update {
    fn apply(self, old: u64, value: u64, expected: u64, bits: u32) -> u64 {
        let signed = |it: &u64| sign_extend(*it, bits);
        let [a, b] = [old, value].map(|it| f64::from(f32::from_bits(it as u32)));
        let float = |result: f64| u64::from((result as f32).to_bits());
        match self {
            Self::CompareSwap if old != expected => old,
            Self::Swap | Self::CompareSwap => value,
            Self::Add => old.wrapping_add(value),
            Self::Subtract => old.wrapping_sub(value),
            Self::SignedMin => std::cmp::min_by_key(old, value, signed),
            Self::UnsignedMin => old.min(value),
            Self::SignedMax => std::cmp::max_by_key(old, value, signed),
            Self::UnsignedMax => old.max(value),
            Self::And => old & value,
            Self::Or => old | value,
            Self::Xor => old ^ value,
            Self::Increment if old >= value => 0,
            Self::Increment => old + 1,
            Self::Decrement if old == 0 || old > value => value,
            Self::Decrement => old - 1,
            Self::FloatMin => float(minimum(a, b)),
            Self::FloatMax => float(maximum(a, b)),
            Self::FloatAdd => float(a + b),
        }
    }
}

const fn load(size: usize) -> Access {
    Access::Load { size, is_signed: false }
}

const fn store(size: usize) -> Access {
    Access::Store { size, is_high: false }
}

/// One access by each active lane.
struct Request {
    access: Access,
    addresses: Lanes,
    target: u32,
    /// What is stored, and what a compare-and-swap expects.
    data: [u32; 2],
}

/// `buffer_gl0_inv` and `buffer_gl1_inv` do nothing where there are no caches.
pub fn invalidate(word: Word) -> Result<()> {
    if matches!(word.field(18, 8), 43 | 44) { Ok(()) } else { word.unknown() }
}

pub fn scalar(group: &mut Group, wave: &mut Wave, word: Word) -> Result<()> {
    let count: u32 = match word.field(18, 8) {
        opcode @ 0..=4 => 1 << opcode,
        32 | 33 => return Ok(()), // s_gl1_inv, s_dcache_inv
        _ => return word.unknown(),
    };
    let target = word.field(6, 7);
    ensure!(
        target.is_multiple_of(count.min(4)) && target + count <= 128,
        "s{target} is not aligned"
    );
    let offset = i64::from(wave.word(word.field(57, 7))?) + sign_extend(word.0 >> 32, 21);
    let address = wave.scalar(2 * word.field(0, 6), Kind::Bits64)?.wrapping_add_signed(offset);
    // The hardware would ignore the low bits.
    ensure!(address.is_multiple_of(4), "a scalar load from {address:#x} is not aligned");
    let bytes = group.memory.access(address, 4 * count as usize, false)?;
    for (register, bytes) in wave.scalars[target as usize..].iter_mut().zip(bytes.chunks(4)) {
        *register = number(bytes) as u32;
    }
    let registers = target..target + count;
    wave.waits
        .issue(&[Counter::Local], Operation { registers, stores: Vec::new(), is_ordered: false })
}

pub fn flat(group: &mut Group, wave: &mut Wave, word: Word) -> Result<()> {
    const FLAT: u32 = 0;
    const SCRATCH: u32 = 1;
    let Some(access) = flat_access(word.field(18, 7), word.bit(14)) else { return word.unknown() };
    let (segment, vector, scalar) =
        (word.field(16, 2), VECTOR + word.field(32, 8), word.field(48, 7));
    let offset = sign_extend(word.0, 13) as u64;
    ensure!(segment != FLAT || !word.bit(12), "a flat offset is negative");
    let (base, lanes) = match segment {
        SCRATCH => {
            let lanes = wave.lanes(if word.bit(55) { vector } else { NULL }, Kind::Bits32)?;
            let base = u64::from(wave.word(scalar)?).wrapping_add(offset);
            (PRIVATE_APERTURE, lanes.map(|lane| lane.wrapping_add(base) & 0xFFFF_FFFF))
        }
        _ if scalar == NULL => (offset, wave.lanes(vector, Kind::Bits64)?),
        _ => (
            wave.scalar(scalar, Kind::Bits64)?.wrapping_add(offset),
            wave.lanes(vector, Kind::Bits32)?,
        ),
    };
    let addresses = lanes.map(|lane| lane.wrapping_add(base));
    let is_global = wave.active_lanes().all(|lane| addresses[lane] < LOCAL_APERTURE);
    ensure!(is_global || segment <= SCRATCH, "a global access goes outside global memory");

    let data = VECTOR + word.field(40, 8);
    let second = if let Access::Atomic { size: 8, .. } = access { data + 2 } else { data + 1 };
    let request =
        Request { access, addresses, target: VECTOR + word.field(56, 8), data: [data, second] };
    let mut operation = request.perform(group, wave)?;
    operation.is_ordered = segment != FLAT;
    let counter = if operation.registers.is_empty() { Counter::Stores } else { Counter::Loads };
    let counters = [counter, Counter::Local];
    wave.waits.issue(&counters[..if segment == FLAT { 2 } else { 1 }], operation)
}

fn flat_access(opcode: u32, returns: bool) -> Option<Access> {
    use Update::*;
    const ARITHMETIC: [Update; 9] =
        [SignedMin, UnsignedMin, SignedMax, UnsignedMax, And, Or, Xor, Increment, Decrement];
    const BASIC: [Update; 4] = [Swap, CompareSwap, Add, Subtract];
    let n = opcode as usize;
    let atomic = |size, update| Access::Atomic { size, update, returns };
    Some(match opcode {
        16..=19 => Access::Load { size: (n - 14) / 2, is_signed: n % 2 == 1 },
        20..=23 => load(4 * (n - 19)),
        24 | 25 => store(n - 23),
        26..=29 => store(4 * (n - 25)),
        30..=35 => {
            Access::LoadHalf { size: 1 + n % 3 / 2, is_signed: n % 3 == 1, is_high: n >= 33 }
        }
        36 | 37 => Access::Store { size: n - 35, is_high: true },
        51..=54 => atomic(4, BASIC[n - 51]),
        56..=64 => atomic(4, ARITHMETIC[n - 56]),
        65..=68 => atomic(8, BASIC[n - 65]),
        69..=77 => atomic(8, ARITHMETIC[n - 69]),
        81 => atomic(4, FloatMin),
        82 => atomic(4, FloatMax),
        86 => atomic(4, FloatAdd),
        _ => return None,
    })
}

pub fn local(group: &mut Group, wave: &mut Wave, word: Word) -> Result<()> {
    let opcode = word.field(18, 8);
    let [address, first, second, target] = [32, 40, 48, 56].map(|at| VECTOR + word.field(at, 8));
    let bases = wave.lanes(address, Kind::Bits32)?;
    let at = |offset: u32| {
        bases.map(|base| LOCAL_APERTURE + u64::from((base as u32).wrapping_add(offset)))
    };
    let operation = match (opcode, local_access(opcode)) {
        _ if word.bit(17) => return word.unknown(),
        (179, _) => {
            // ds_bpermute_b32
            let (values, exec) = (*wave.vector(first)?, wave.exec());
            let sources = at(word.field(0, 16)).map(|address| address as usize / 4 % LANES);
            for lane in wave.active_lanes() {
                wave.unchecked(target)?[lane] = values[sources[lane]] * (exec >> sources[lane] & 1);
            }
            Operation { registers: target..target + 1, stores: Vec::new(), is_ordered: true }
        }
        // The `2addr` forms, whose offsets count elements, or 64 elements.
        (14 | 15 | 55 | 56 | 78 | 79 | 119 | 120, _) => {
            let size = if opcode < 64 { 4 } else { 8 };
            let stride = if matches!(opcode % 64, 14 | 55) { size } else { 64 * size };
            let access = if opcode % 64 < 55 { store(size as usize) } else { load(size as usize) };
            let request = |offset, target, data| Request {
                access,
                addresses: at(offset * stride),
                target,
                data: [data; 2],
            };
            let mut low = request(word.field(0, 8), target, first).perform(group, wave)?;
            let high = request(word.field(8, 8), low.registers.end, second).perform(group, wave)?;
            low.registers.end = high.registers.end;
            low.stores.extend(high.stores);
            low
        }
        (_, Some(access)) => {
            let addresses = at(word.field(0, 16));
            Request { access, addresses, target, data: [first, second] }.perform(group, wave)?
        }
        _ => return word.unknown(),
    };
    wave.waits.issue(&[Counter::Local], operation)
}

fn local_access(opcode: u32) -> Option<Access> {
    use Update::*;
    let n = opcode as usize;
    // Below 128, one bit asks for the old value and one for 64 bits.
    let atomic = |update| Access::Atomic { size: 4 << (n / 64), update, returns: n & 32 != 0 };
    Some(match opcode {
        13 => store(4),
        18 | 50 => atomic(FloatMin),
        19 | 51 => atomic(FloatMax),
        21 => atomic(FloatAdd),
        30 | 31 => store(n - 29),
        45 | 109 => atomic(Swap),
        54 => load(4),
        57..=60 => Access::Load { size: (n - 55) / 2, is_signed: n % 2 == 1 },
        77 => store(8),
        118 => load(8),
        121 => Access::Atomic { size: 4, update: FloatAdd, returns: true },
        160 | 161 => Access::Store { size: n - 159, is_high: true },
        162..=167 => {
            Access::LoadHalf { size: 1 + n / 166, is_signed: n / 2 == 82, is_high: n % 2 == 1 }
        }
        222 | 223 => store(4 * (n - 219)),
        254 | 255 => load(4 * (n - 251)),
        ..128 => atomic(match opcode % 32 {
            0 => Add,
            1 => Subtract,
            3 => Increment,
            4 => Decrement,
            5 => SignedMin,
            6 => SignedMax,
            7 => UnsignedMin,
            8 => UnsignedMax,
            9 => And,
            10 => Or,
            11 => Xor,
            16 => CompareSwap,
            _ => return None,
        }),
        _ => return None,
    })
}

impl Request {
    fn perform(&self, group: &mut Group, wave: &mut Wave) -> Result<Operation> {
        let (size, writes, returns) = match self.access {
            Access::Load { size, .. } | Access::LoadHalf { size, .. } => (size, false, true),
            Access::Store { size, .. } => (size, true, false),
            Access::Atomic { size, returns, .. } => (size, true, returns),
        };
        let words = size.div_ceil(4) as u32;
        let sources = match self.access {
            Access::Atomic { update: Update::CompareSwap, .. } => 2,
            _ => usize::from(writes),
        };
        let mut data = [[0u128; LANES]; 2];
        for (values, &first) in data.iter_mut().zip(&self.data).take(sources) {
            for word in 0..words {
                let register = wave.vector(first + word)?;
                (0..LANES)
                    .for_each(|lane| values[lane] |= u128::from(register[lane]) << (32 * word));
            }
        }
        wave.waits.drain_arithmetic();

        let mut stores = Vec::new();
        for lane in wave.active_lanes() {
            let address = self.addresses[lane];
            let is_visible =
                group.unfinished.get(&address).is_none_or(|&owner| owner == wave.index);
            let is_atomic = matches!(self.access, Access::Atomic { .. });
            ensure!(
                is_visible || is_atomic,
                "missing wait: a store to {address:#x} was not done by the barrier"
            );
            let bytes = match address.checked_sub(PRIVATE_APERTURE) {
                Some(at) => within(&mut wave.scratch[lane], at, size, "scratch memory")?,
                None => {
                    stores.extend(writes.then_some(address));
                    match address.checked_sub(LOCAL_APERTURE) {
                        Some(at) => within(&mut group.local, at, size, "local memory")?,
                        None => group.memory.access(address, size, writes)?,
                    }
                }
            };
            let mut old = [0; 16];
            old[..size].copy_from_slice(bytes);
            self.update(bytes, address, [data[0][lane], data[1][lane]])?;
            if returns {
                self.deliver(wave, lane, u128::from_le_bytes(old), size)?;
            }
        }
        let registers = self.target..self.target + if returns { words } else { 0 };
        Ok(Operation { registers, stores, is_ordered: true })
    }

    fn update(&self, bytes: &mut [u8], address: u64, [value, expected]: [u128; 2]) -> Result<()> {
        match self.access {
            Access::Store { size, is_high } => {
                bytes.copy_from_slice(&value.to_le_bytes()[2 * usize::from(is_high)..][..size]);
            }
            Access::Atomic { size, update, .. } => {
                ensure!(
                    address.is_multiple_of(size as u64),
                    "an atomic at {address:#x} is not aligned"
                );
                put(
                    bytes,
                    update.apply(number(bytes), value as u64, expected as u64, 8 * size as u32),
                );
            }
            Access::Load { .. } | Access::LoadHalf { .. } => {}
        }
        Ok(())
    }

    /// Puts what was in memory into one lane of the target.
    fn deliver(&self, wave: &mut Wave, lane: usize, value: u128, size: usize) -> Result<()> {
        let value = match self.access {
            Access::Load { is_signed: true, .. } | Access::LoadHalf { is_signed: true, .. } => {
                sign_extend(value as u64, 8 * size as u32) as u128
            }
            _ => value,
        };
        for word in 0..size.div_ceil(4) as u32 {
            let (register, new) =
                (&mut wave.unchecked(self.target + word)?[lane], (value >> (32 * word)) as u32);
            *register = match self.access {
                Access::LoadHalf { is_high: true, .. } => *register & 0xFFFF | new << 16,
                Access::LoadHalf { .. } => *register & !0xFFFF | new & 0xFFFF,
                _ => new,
            };
        }
        Ok(())
    }
}
