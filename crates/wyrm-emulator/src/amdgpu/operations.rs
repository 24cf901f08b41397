//! What each vector operation computes, by its opcode in VOP3.

use std::cmp::Ordering;
use std::f64::consts::TAU;

use anyhow::Result;

use super::division;
use super::scalar::{bit_field, leading_signs, position};
use super::vector::{Half, Instruction, Lane};
use super::wave::{EXEC, Kind, LANES, M0, VECTOR};
use crate::float::{approximate, estimate, flush, maximum, minimum, scale, split};
use crate::memory::sign_extend;

type Family = fn(&mut Instruction) -> Option<Result<()>>;

pub fn execute(x: &mut Instruction) -> Result<()> {
    const FAMILIES: [Family; 8] =
        [words, singles, comparisons, wide, conversions, across_lanes, doubles, halves];
    FAMILIES.iter().find_map(|family| family(x)).unwrap_or_else(|| x.word.unknown())
}

fn words(x: &mut Instruction) -> Option<Result<()>> {
    let signed24 = |a: u32| sign_extend(a.into(), 24);
    let unsigned24 = |a: u32| u64::from(a & 0xFF_FFFF);
    let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    Some(match x.opcode {
        257 => select(x, Kind::Bits32), // v_cndmask_b32
        265 => x.binary(|a, b| (signed24(a) * signed24(b)) as u32), // v_mul_i32_i24
        266 => x.binary(|a, b| ((signed24(a) * signed24(b)) >> 32) as u32), // v_mul_hi_i32_i24
        267 => x.binary(|a, b| (unsigned24(a) * unsigned24(b)) as u32), // v_mul_u32_u24
        268 => x.binary(|a, b| ((unsigned24(a) * unsigned24(b)) >> 32) as u32), // v_mul_hi_u32_u24
        273 => x.binary(i32::min),
        274 => x.binary(i32::max),
        275 => x.binary(u32::min),
        276 => x.binary(u32::max),
        280 => x.binary(|a, b: u32| b.wrapping_shl(a)), // v_lshlrev_b32
        281 => x.binary(|a, b: u32| b.wrapping_shr(a)), // v_lshrrev_b32
        282 => x.binary(|a, b: i32| b.wrapping_shr(a)), // v_ashrrev_i32
        283 => x.binary(|a: u32, b: u32| a & b),
        284 => x.binary(|a: u32, b: u32| a | b),
        285 => x.binary(|a: u32, b: u32| a ^ b),
        286 => x.binary(|a: u32, b: u32| !(a ^ b)),
        293 => clamped(x, u32::wrapping_add, u32::saturating_add), // v_add_nc_u32
        294 => clamped(x, u32::wrapping_sub, u32::saturating_sub), // v_sub_nc_u32
        295 => clamped(x, |a: u32, b| b.wrapping_sub(a), |a, b| b.saturating_sub(a)), // v_subrev_nc_u32
        384 => Ok(()),                                                                // v_nop
        385 => x.unary(|a: u32| a),                                                   // v_mov_b32
        439 => x.unary(|a: u32| !a),
        440 => x.unary(u32::reverse_bits),
        441 => x.unary(|a: u32| position(a.leading_zeros(), 32)),
        442 => x.unary(|a: u32| position(a.trailing_zeros(), 32)),
        443 => x.unary(leading_signs),
        522 => x.ternary(|a, b, c| ((signed24(a) * signed24(b)) as u32).wrapping_add(c)), // v_mad_i32_i24
        523 => x.ternary(|a, b, c| ((unsigned24(a) * unsigned24(b)) as u32).wrapping_add(c)), // v_mad_u32_u24
        528 => {
            x.ternary(|a: u32, b, c: u32| bit_field(a.wrapping_shr(b).into(), c % 32, false) as u32)
        } // v_bfe_u32
        529 => {
            x.ternary(|a: i32, b, c: u32| bit_field((a >> (b & 31)) as u64, c % 32, true) as u32)
        } // v_bfe_i32
        530 => x.ternary(|a: u32, b, c: u32| a & b | !a & c), // v_bfi_b32
        534 => x.ternary(|a, b, c: u32| (pair(a, b) >> (c % 32)) as u32), // v_alignbit_b32
        535 => x.ternary(|a, b, c: u32| (pair(a, b) >> (c % 4 * 8)) as u32), // v_alignbyte_b32
        538 => x.ternary(|a: i32, b, c| a.min(b).min(c)),
        539 => x.ternary(|a: u32, b, c| a.min(b).min(c)),
        541 => x.ternary(|a: i32, b, c| a.max(b).max(c)),
        542 => x.ternary(|a: u32, b, c| a.max(b).max(c)),
        544 => x.ternary(median::<i32>),
        545 => x.ternary(median::<u32>),
        549 => x.ternary(|a: u32, b, c| a.abs_diff(b).wrapping_add(c)), // v_sad_u32
        576 => x.ternary(|a: u32, b, c: u32| a ^ b ^ c),
        580 => x.ternary(|a, b, c| permute(pair(a, b), c)), // v_perm_b32
        581 => x.ternary(|a: u32, b, c| (a ^ b).wrapping_add(c)), // v_xad_u32
        582 => x.ternary(|a: u32, b, c| a.wrapping_shl(b).wrapping_add(c)), // v_lshl_add_u32
        583 => x.ternary(|a: u32, b, c| a.wrapping_add(b).wrapping_shl(c)), // v_add_lshl_u32
        597 => x.ternary(|a: u32, b, c| a.wrapping_add(b).wrapping_add(c)),
        598 => x.ternary(|a: u32, b, c: u32| a.wrapping_shl(b) | c), // v_lshl_or_b32
        599 => x.ternary(|a: u32, b, c: u32| a & b | c),
        600 => x.ternary(|a: u32, b, c: u32| a | b | c),
        610 => x.ternary(|a: u32, b, c| a.max(b).min(c)),
        611 => x.ternary(|a: u32, b, c| a.min(b).max(c)),
        612 => x.ternary(|a: i32, b, c| a.max(b).min(c)),
        613 => x.ternary(|a: i32, b, c| a.min(b).max(c)),
        797 => x.binary(|a: u32, b| (1u32.wrapping_shl(a) - 1).wrapping_shl(b)), // v_bfm_b32
        798 => x.binary(|a: u32, b| a.count_ones().wrapping_add(b)),             // v_bcnt_u32_b32
        805 => clamped(x, i32::wrapping_sub, i32::saturating_sub),               // v_sub_nc_i32
        806 => clamped(x, i32::wrapping_add, i32::saturating_add),               // v_add_nc_i32
        812 => x.binary(u32::wrapping_mul),
        813 => x.binary(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        814 => x.binary(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as u32),
        _ => return None,
    })
}

/// An integer operation that saturates under the `clamp` modifier.
fn clamped<T: Lane>(
    x: &mut Instruction,
    plain: fn(T, T) -> T,
    clamped: fn(T, T) -> T,
) -> Result<()> {
    let operation = if std::mem::take(&mut x.clamps) { clamped } else { plain };
    x.binary(operation)
}

fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

fn permute(bytes: u64, selectors: u32) -> u32 {
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match selector {
        ..8 => (bytes >> (8 * selector)) as u8,
        8..12 => ((bytes >> (16 * (selector - 8))) as i16 >> 15) as u8,
        12 => 0,
        _ => 0xFF,
    }))
}

fn select(x: &mut Instruction, kind: Kind) -> Result<()> {
    let (operands, mask) = (x.operands(&[kind, kind])?, x.mask(2)?);
    x.write(kind, std::array::from_fn(|lane| operands[lane][usize::from(mask[lane])]))
}

/// Operations with a carry, and those on 64-bit integers.
fn wide(x: &mut Instruction) -> Option<Result<()>> {
    Some(match x.opcode {
        288 | 768 => with_carry(x, |a, b, carry| a + b + carry), // v_add_co(_ci)_u32
        289 | 769 => with_carry(x, |a, b, borrow| a.wrapping_sub(b + borrow)), // v_sub_co(_ci)_u32
        290 | 770 => with_carry(x, |a, b, borrow| b.wrapping_sub(a + borrow)), // v_subrev_co(_ci)_u32
        766 => multiply_add(x, Kind::Bits64, |value, _| value.into()),         // v_mad_u64_u32
        767 => multiply_add(x, Kind::Signed64, |it, bits| sign_extend(it, bits).into()), // v_mad_i64_i32
        828 => x.binary(|a, b: u64| b.wrapping_shl(a)),
        829 => x.binary(|a, b: u64| b.wrapping_shr(a)),
        830 => x.binary(|a, b: i64| b.wrapping_shr(a)),
        _ => return None,
    })
}

fn with_carry(x: &mut Instruction, operation: fn(u64, u64, u64) -> u64) -> Result<()> {
    let operands = x.operands(&[Kind::Bits32; 2])?;
    let carries = if x.opcode < 768 { x.mask(2)? } else { [false; LANES] };
    let results =
        std::array::from_fn(|n| operation(operands[n][0], operands[n][1], carries[n].into()));
    x.write(Kind::Bits32, results)?;
    x.write_mask(x.carry_target, |lane| results[lane] >> 32 != 0)
}

fn multiply_add(x: &mut Instruction, kind: Kind, extend: fn(u64, u32) -> i128) -> Result<()> {
    let operands = x.operands(&[Kind::Bits32, Kind::Bits32, kind])?;
    let sums = operands.map(|[a, b, c]| extend(a, 32) * extend(b, 32) + extend(c, 64));
    x.write(kind, sums.map(|sum| sum as u64))?;
    x.write_mask(x.carry_target, |lane| sums[lane] >> 64 & 1 == 1)
}

fn singles(x: &mut Instruction) -> Option<Result<()>> {
    let min = |a: f32, b: f32| minimum(a.into(), b.into()) as f32;
    let max = |a: f32, b: f32| maximum(a.into(), b.into()) as f32;
    // These take and give denormals as zero in every mode.
    let rough = |f: fn(f64) -> f64| move |a: f32| flush(approximate(f(flush(a).into())));
    Some(match x.opcode {
        259 => x.binary(|a: f32, b: f32| a + b),
        260 => x.binary(|a: f32, b: f32| a - b),
        261 => x.binary(|a: f32, b: f32| b - a),
        263 => x.binary(|a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }), // v_mul_dx9_zero_f32
        264 => x.binary(|a: f32, b: f32| a * b),
        271 => x.binary(min),
        272 => x.binary(max),
        299 => x.accumulating().ternary(f32::mul_add),
        416 => {
            x.unary(|a: f32| if a - a.floor() == 1.0 { 1f32.next_down() } else { a - a.floor() })
        } // v_fract_f32
        417 => x.unary(f32::trunc),
        418 => x.unary(f32::ceil),
        419 => x.unary(f32::round_ties_even),
        420 => x.unary(f32::floor),
        421 => x.unary(rough(f64::exp2)),
        423 => x.unary(rough(f64::log2)),
        426 | 427 => x.unary(rough(f64::recip)),
        430 => x.unary(rough(|a| a.sqrt().recip())),
        435 => x.unary(rough(f64::sqrt)),
        437 => x.unary(rough(|turns| (turns.fract() * TAU).sin())),
        438 => x.unary(rough(|turns| (turns.fract() * TAU).cos())),
        447 => x.unary(|a: f32| split(a.into()).1), // v_frexp_exp_i32_f32
        448 => x.unary(|a: f32| split(a.into()).0 as f32), // v_frexp_mant_f32
        531 => x.ternary(f32::mul_add),
        537 => x.ternary(|a, b, c| min(min(a, b), c)),
        540 => x.ternary(|a, b, c| max(max(a, b), c)),
        543 => x.ternary(|a: f32, b: f32, c: f32| match (a + b + c).is_nan() {
            true => min(min(a, b), c), // v_med3_f32
            false => max(min(a, b), min(max(a, b), c)),
        }),
        551 => x.ternary(|a: f32, b, c: f32| {
            division::fix_up(a.into(), b.into(), c.into(), &division::SINGLE) as f32
        }),
        567 => division::multiply_add(x, &division::SINGLE),
        606 => x.ternary(|a, b, c| min(max(a, b), c)),
        607 => x.ternary(|a, b, c| max(min(a, b), c)),
        764 => division::prescale(x, &division::SINGLE),
        796 => x.binary(|a: f32, b| scale(a.into(), b) as f32), // v_ldexp_f32
        _ => return None,
    })
}

fn doubles(x: &mut Instruction) -> Option<Result<()>> {
    Some(match x.opcode {
        407 => x.unary(f64::trunc),
        408 => x.unary(f64::ceil),
        409 => x.unary(f64::round_ties_even),
        410 => x.unary(f64::floor),
        431 => x.unary(|a: f64| estimate(a.recip())),
        433 => x.unary(|a: f64| estimate(a.sqrt().recip())),
        436 => x.unary(|a: f64| estimate(a.sqrt())),
        444 => x.unary(|a| split(a).1), // v_frexp_exp_i32_f64
        445 => x.unary(|a| split(a).0), // v_frexp_mant_f64
        446 => {
            x.unary(|a: f64| if a - a.floor() == 1.0 { 1f64.next_down() } else { a - a.floor() })
        } // v_fract_f64
        532 => x.ternary(f64::mul_add),
        552 => x.ternary(|a, b, c| division::fix_up(a, b, c, &division::DOUBLE)),
        568 => division::multiply_add(x, &division::DOUBLE),
        765 => division::prescale(x, &division::DOUBLE),
        807 => x.binary(|a: f64, b: f64| a + b),
        808 => x.binary(|a: f64, b: f64| a * b),
        809 => x.binary(minimum),
        810 => x.binary(maximum),
        811 => x.binary(scale), // v_ldexp_f64
        _ => return None,
    })
}

/// Operations on 16 bits.
fn halves(x: &mut Instruction) -> Option<Result<()>> {
    let unary = |f: fn(f64) -> f64| move |a: Half| Half(f(a.0));
    let binary = |f: fn(f64, f64) -> f64| move |a: Half, b: Half| Half(f(a.0, b.0));
    let fused = |a: Half, b: Half, c: Half| Half(a.0.mul_add(b.0, c.0));
    Some(match x.opcode {
        306 => x.binary(binary(|a, b| a + b)),
        307 => x.binary(binary(|a, b| a - b)),
        308 => x.binary(binary(|a, b| b - a)),
        309 => x.binary(binary(|a, b| a * b)),
        310 => x.accumulating().ternary(fused),
        313 => x.binary(binary(maximum)),
        314 => x.binary(binary(minimum)),
        315 => x.binary(|a: Half, b: i16| Half(scale(a.0, b.into()))), // v_ldexp_f16
        412 => x.unary(|a: u16| a),                                    // v_mov_b16
        468 => x.unary(unary(f64::recip)),
        469 => x.unary(unary(f64::sqrt)),
        470 => x.unary(unary(|a| a.sqrt().recip())),
        471 => x.unary(unary(f64::log2)),
        472 => x.unary(unary(f64::exp2)),
        475 => x.unary(unary(f64::floor)),
        476 => x.unary(unary(f64::ceil)),
        477 => x.unary(unary(f64::trunc)),
        478 => x.unary(unary(f64::round_ties_even)),
        489 => x.unary(|a: u16| !a),
        577 | 595 => x.ternary(|a: u16, b, c| a.wrapping_mul(b).wrapping_add(c)), // v_mad_u16, v_mad_i16
        584 => x.ternary(fused),
        586 => x.ternary(|a: i16, b, c| a.min(b).min(c)),
        587 => x.ternary(|a: u16, b, c| a.min(b).min(c)),
        589 => x.ternary(|a: i16, b, c| a.max(b).max(c)),
        590 => x.ternary(|a: u16, b, c| a.max(b).max(c)),
        592 => x.ternary(median::<i16>),
        593 => x.ternary(median::<u16>),
        596 => x.ternary(|a: Half, b, c: Half| {
            Half(division::fix_up(a.0, b.0, c.0, &division::SINGLE))
        }),
        601 => x.ternary(|a: u16, b, c| (u32::from(a) * u32::from(b)).wrapping_add(c)), // v_mad_u32_u16
        602 => x.ternary(|a: i16, b, c| (i32::from(a) * i32::from(b)).wrapping_add(c)), // v_mad_i32_i16
        605 => select(x, Kind::Bits16),
        771 => clamped(x, u16::wrapping_add, u16::saturating_add),
        772 => clamped(x, u16::wrapping_sub, u16::saturating_sub),
        773 => x.binary(u16::wrapping_mul),
        777 => x.binary(u16::max),
        778 => x.binary(i16::max),
        779 => x.binary(u16::min),
        780 => x.binary(i16::min),
        781 => clamped(x, i16::wrapping_add, i16::saturating_add),
        782 => clamped(x, i16::wrapping_sub, i16::saturating_sub),
        785 => x.binary(|a: Half, b: Half| (a.into_lane() | b.into_lane() << 16) as u32), // v_pack_b32_f16
        824 => x.binary(|a: u16, b: u16| b << (a % 16)),
        825 => x.binary(|a: u16, b: u16| b >> (a % 16)),
        826 => x.binary(|a: u16, b: i16| b >> (a % 16)),
        866 => x.binary(|a: u16, b: u16| a & b),
        867 => x.binary(|a: u16, b: u16| a | b),
        868 => x.binary(|a: u16, b: u16| a ^ b),
        _ => return None,
    })
}

/// Like Rust's, conversions to integers saturate and take NaN to 0.
fn conversions(x: &mut Instruction) -> Option<Result<()>> {
    Some(match x.opcode {
        387 => x.unary(|a: f64| a as i32),
        388 => x.unary(|a: i32| f64::from(a)),
        389 => x.unary(|a: i32| a as f32),
        390 => x.unary(|a: u32| a as f32),
        391 => x.unary(|a: f32| a as u32),
        392 => x.unary(|a: f32| a as i32),
        394 => x.unary(|a: f32| Half(a.into())),
        395 => x.unary(|a: Half| a.0 as f32),
        396 => x.unary(|a: f32| (f64::from(a) + 0.5).floor() as i32), // v_cvt_nearest_i32_f32
        397 => x.unary(|a: f32| a.floor() as i32),
        399 => x.unary(|a: f64| a as f32),
        400 => x.unary(|a: f32| f64::from(a)),
        opcode @ 401..=404 => x.unary(|a: u32| f32::from((a >> (8 * (opcode - 401))) as u8)),
        405 => x.unary(|a: f64| a as u32),
        406 => x.unary(|a: u32| f64::from(a)),
        464 => x.unary(|a: u16| Half(a.into())),
        465 => x.unary(|a: i16| Half(a.into())),
        466 => x.unary(|a: Half| a.0 as u16),
        467 => x.unary(|a: Half| a.0 as i16),
        490 => x.unary(|a: i16| i32::from(a)),
        491 => x.unary(|a: u16| u32::from(a)),
        _ => return None,
    })
}

/// `v_cmp_*`, and from 128 up `v_cmpx_*`, which writes the execution mask.
fn comparisons(x: &mut Instruction) -> Option<Result<()>> {
    Some(match x.opcode % 128 {
        _ if x.opcode >= 256 => return None,
        0..16 => compare::<Half>(x, 16),
        16..32 => compare::<f32>(x, 16),
        32..48 => compare::<f64>(x, 16),
        48..56 => compare::<i16>(x, 8),
        56..64 => compare::<u16>(x, 8),
        64..72 => compare::<i32>(x, 8),
        72..80 => compare::<u32>(x, 8),
        80..88 => compare::<i64>(x, 8),
        88..96 => compare::<u64>(x, 8),
        125 => test(x, [Kind::Half, Kind::Bits16], &|a, b| b >> class(a, 16, 10) & 1 == 1),
        126 => test(x, [Kind::Bits32; 2], &|a, b| b >> class(a, 32, 23) & 1 == 1),
        127 => test(x, [Kind::Double, Kind::Bits32], &|a, b| b >> class(a, 64, 52) & 1 == 1),
        _ => return None,
    })
}

/// The low bits of the opcode say which of less, equal, greater and unordered pass.
fn compare<T: Lane + PartialOrd>(x: &mut Instruction, conditions: u32) -> Result<()> {
    let passing = x.opcode % conditions;
    test(x, [T::KIND; 2], &|a, b| {
        let order = T::from_lane(a).partial_cmp(&T::from_lane(b));
        passing >> order.map_or(3, |order: Ordering| order as i32 + 1) & 1 == 1
    })
}

fn test(x: &mut Instruction, kinds: [Kind; 2], holds: &dyn Fn(u64, u64) -> bool) -> Result<()> {
    let operands = x.operands(&kinds)?;
    let target = if x.opcode >= 128 { EXEC } else { x.target };
    x.write_mask(target, |lane| holds(operands[lane][0], operands[lane][1]))
}

/// Which bit of a class mask stands for a float: the two NaNs, then from -∞ up to +∞.
fn class(value: u64, bits: u32, fraction_bits: u32) -> u32 {
    let magnitude = value & u64::MAX >> (65 - bits);
    let infinity = u64::MAX >> (65 - bits) >> fraction_bits << fraction_bits;
    let rank = match magnitude {
        0 => 0,
        _ if magnitude >> fraction_bits == 0 => 1,
        _ if magnitude < infinity => 2,
        _ if magnitude == infinity => 3,
        _ => return (magnitude >> (fraction_bits - 1) & 1) as u32,
    };
    if magnitude == value { 6 + rank } else { 5 - rank }
}

/// Operations that know which lane they are in, or that index registers.
fn across_lanes(x: &mut Instruction) -> Option<Result<()>> {
    Some(match x.opcode {
        386 | 864 => read_lane(x),
        450 => x.wave.word(M0).and_then(|index| {
            x.target += index; // v_movreld_b32
            x.unary(|a: u32| a)
        }),
        451 => x.wave.word(M0).and_then(|index| {
            x.sources[0] += index; // v_movrels_b32
            x.unary(|a: u32| a)
        }),
        799 => x.operands(&[Kind::Bits32; 2]).and_then(|operands| {
            let count = |n: usize| u64::from((operands[n][0] & ((1 << n) - 1)).count_ones()); // v_mbcnt_lo_u32_b32
            x.write(Kind::Bits32, std::array::from_fn(|lane| count(lane) + operands[lane][1]))
        }),
        800 => x.binary(|_: u32, b: u32| b), // v_mbcnt_hi_u32_b32
        865 => x.operands(&[Kind::Bits32; 2]).and_then(|[[value, lane, _], ..]| {
            x.wave.vector(VECTOR + x.target)?[lane as usize % LANES] = value as u32; // v_writelane_b32
            Ok(())
        }),
        _ => return None,
    })
}

/// `v_readfirstlane_b32` and `v_readlane_b32`.
fn read_lane(x: &mut Instruction) -> Result<()> {
    let lane = match x.opcode {
        386 => x.wave.exec().trailing_zeros(),
        _ => x.wave.word(x.sources[1])?,
    };
    let value = x.source(0, Kind::Bits32)?[lane as usize % LANES];
    x.wave.set_word(x.target, value as u32)
}
