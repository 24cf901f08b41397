//! Conversions between types of numbers, and between address spaces.

use anyhow::{Result, ensure};
use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::arithmetic::{finish, operand};
use super::program::{Class, Instruction, LOCAL_WINDOW, SHARED_WINDOW, Type};

/// `cvt`, of one value or of two that are then packed.
pub fn number(x: &Instruction, [first, second, ..]: [u64; 4]) -> u64 {
    match x.operands.len() {
        3 => convert(x, first) << 16 | convert(x, second),
        _ => convert(x, first),
    }
}

fn convert(x: &Instruction, bits: u64) -> u64 {
    let (from, to) = (x.source_ty, x.ty);
    if from.class != Class::Float {
        let value = from.integer(bits);
        return match to.class {
            Class::Float => round(x, Quad::from_i128(value).value),
            _ if x.has("sat") => saturate(value, to),
            _ => to.integer(value as u64) as u64,
        };
    }
    let value = operand(x, from, bits);
    let value = match x.modifiers.first().copied() {
        Some("rni") => value.round_ties_even(),
        Some("rzi") => value.trunc(),
        Some("rmi") => value.floor(),
        Some("rpi") => value.ceil(),
        _ => value,
    };
    match to.class {
        Class::Float => {
            round(x, Double::from_bits(value.to_bits().into()).convert(&mut false).value)
        }
        // Where either side has 64 bits, a NaN gives the sign bit alone.
        _ if value.is_nan() && (from.bits == 64 || to.bits == 64) => 1 << (to.bits - 1),
        _ => saturate(value as i128, to),
    }
}

fn saturate(value: i128, to: Type) -> u64 {
    let least = if to.class == Class::Signed { -1 << (to.bits - 1) } else { 0 };
    value.clamp(least, least + (1 << to.bits) - 1) as u64
}

fn round(x: &Instruction, exact: Quad) -> u64 {
    let mode = match x.modifiers.first().copied() {
        Some("rz") => Round::TowardZero,
        Some("rm") => Round::TowardNegative,
        Some("rp") => Round::TowardPositive,
        _ => Round::NearestTiesToEven,
    };
    let bits = match x.ty.bits {
        16 => Half::to_bits(exact.convert_r(mode, &mut false).value),
        32 => Single::to_bits(exact.convert_r(mode, &mut false).value),
        _ => Double::to_bits(exact.convert_r(mode, &mut false).value),
    };
    finish(x, bits as u64)
}

/// `cvta` and `isspacep`.
pub fn address(x: &Instruction, address: u64) -> Result<u64> {
    let window = match x.modifiers.last().copied() {
        Some("shared") => SHARED_WINDOW,
        Some("local" | "param") => LOCAL_WINDOW,
        _ => 0,
    };
    if x.opcode == "isspacep" {
        return Ok(u64::from(address >> 48 << 48 == window));
    }
    ensure!(x.ty.bits == 64, "addresses have 64 bits");
    Ok(if x.has("to") { address.wrapping_sub(window) } else { address.wrapping_add(window) })
}
