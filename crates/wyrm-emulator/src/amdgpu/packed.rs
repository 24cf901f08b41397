//! VOP3P: operations on two halves at once, and multiply-adds of mixed precision.

use anyhow::Result;

use super::Word;
use super::vector::{Half, Lane, clamp};
use super::wave::{Kind, LANES, Lanes, VECTOR, Wave};
use crate::float::{maximum, minimum};

pub fn execute(wave: &mut Wave, word: Word) -> Result<()> {
    let opcode = word.field(16, 7);
    let count = if matches!(opcode, 0 | 9 | 14 | 32..) { 3 } else { 2 };
    let mut sources = [[0; LANES]; 3];
    for (index, source) in (0..count).zip(&mut sources) {
        let code = word.field(32 + 9 * index, 9);
        let is_half = matches!(opcode, 14..=18) || opcode >= 32 && second_selector(word, index);
        wave.waits.check_forwarding(code)?;
        *source = wave.lanes(code, if is_half { Kind::Half } else { Kind::Bits32 })?;
    }
    wave.waits.note_arithmetic(0..0);
    let target = VECTOR + word.field(0, 8);
    let each = |f: &dyn Fn([u64; 3]) -> u64| -> Lanes {
        std::array::from_fn(|lane| f(sources.each_ref().map(|source| source[lane])))
    };
    match opcode {
        ..=18 => wave.set_lanes(
            target,
            32,
            0,
            &each(&|it| half(word, it, false) | half(word, it, true) << 16),
        ),
        32 => wave.set_lanes(target, 32, 0, &each(&|it| mixed(word, it).into_lane())), // v_fma_mix_f32
        33 | 34 => {
            let results = each(&|it| Half(mixed(word, it).into()).into_lane()); // v_fma_mixlo_f16, mixhi
            wave.set_lanes(target, 16, 16 * (opcode - 33), &results)
        }
        _ => word.unknown(),
    }
}

/// The `op_sel_hi` bit of a source.
fn second_selector(word: Word, index: u32) -> bool {
    word.bit([59, 60, 14][index as usize])
}

/// One half of the result of `v_pk_*`.
fn half(word: Word, sources: [u64; 3], is_high: bool) -> u64 {
    let operands = [0, 1, 2].map(|index| {
        let (takes_high, negates) = match is_high {
            true => (second_selector(word, index), word.bit(8 + index)),
            false => (word.bit(11 + index), word.bit(61 + index)),
        };
        (sources[index as usize] >> (16 * u32::from(takes_high))) as u16 ^ u16::from(negates) << 15
    });
    let ([a, b, c], [x, y, _]) = (operands, operands.map(|it| it as i16));
    let [p, q, r] = operands.map(|it| Half::from_lane(it.into()).0);
    let clamps = word.bit(15);
    let float = |value| Half(if clamps { clamp(value) } else { value }).into_lane() as u16;
    u64::from(match word.field(16, 7) {
        0 | 9 => a.wrapping_mul(b).wrapping_add(c),
        1 => a.wrapping_mul(b),
        2 if clamps => x.saturating_add(y) as u16,
        3 if clamps => x.saturating_sub(y) as u16,
        10 if clamps => a.saturating_add(b),
        11 if clamps => a.saturating_sub(b),
        2 | 10 => a.wrapping_add(b),
        3 | 11 => a.wrapping_sub(b),
        4 => b << (a % 16),
        5 => b >> (a % 16),
        6 => (y >> (a % 16)) as u16,
        7 => x.max(y) as u16,
        8 => x.min(y) as u16,
        12 => a.max(b),
        13 => a.min(b),
        14 => float(p.mul_add(q, r)),
        15 => float(p + q),
        16 => float(p * q),
        17 => float(minimum(p, q)),
        _ => float(maximum(p, q)),
    })
}

/// `v_fma_mix*`, where each source is a `float` or either half of its register.
fn mixed(word: Word, sources: [u64; 3]) -> f32 {
    let [a, b, c] = [0, 1, 2].map(|index| {
        let bits = sources[index as usize];
        let value = match second_selector(word, index) {
            true => Half::from_lane(bits >> (16 * word.field(11 + index, 1))).0 as f32,
            false => f32::from_lane(bits),
        };
        let value = if word.bit(8 + index) { value.abs() } else { value };
        if word.bit(61 + index) { -value } else { value }
    });
    if word.bit(15) { clamp(a.mul_add(b, c).into()) as f32 } else { a.mul_add(b, c) }
}
