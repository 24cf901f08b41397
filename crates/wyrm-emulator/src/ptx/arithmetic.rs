//! What the instructions on registers compute. Bits of a result beyond its type mean nothing.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail, ensure};

use super::program::{Class, Instruction, Type};
use crate::float::{approximate, estimate, flush, maximum, minimum};
use crate::memory::sign_extend;

pub fn compute(x: &Instruction, operands: [u64; 4]) -> Result<u64> {
    ensure!(!x.text.ends_with("x2") && !x.has("cc"), "unknown instruction");
    let [a, b, c, _] = operands;
    match x.opcode {
        "selp" => Ok(if c & 1 == 1 { a } else { b }),
        "setp" => compare(x, a, b).map(u64::from),
        _ if x.ty.class == Class::Float => float(x, operands),
        _ => integer(x, operands).map(|result| result as u64),
    }
}

fn integer(x: &Instruction, operands: [u64; 4]) -> Result<i128> {
    let (ty, bits) = (x.ty, x.ty.bits);
    let [a, b, c, _] = operands.map(|it| ty.integer(it));
    let raw = ty.truncate(operands[0]);
    let product = || a.wrapping_mul(b) >> if x.has("hi") { bits } else { 0 };
    let amount = (operands[1] as u32).min(bits);
    Ok(match x.opcode {
        "add" | "sub" | "mad" if x.has("sat") => bail!("unknown instruction"),
        "add" => a + b,
        "sub" => a - b,
        "mul" => product(),
        "mad" => product().wrapping_add(operands[2].into()),
        // Division by zero gives some value, and no fault.
        "div" => a.checked_div(b).unwrap_or(-1),
        "rem" => a.checked_rem(b).unwrap_or(-1),
        "abs" => a.abs(),
        "neg" => -a,
        "min" => a.min(b),
        "max" => a.max(b),
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "not" => !a,
        "shl" => a << amount,
        "shr" => a >> amount,
        "popc" => raw.count_ones().into(),
        "clz" => (raw.leading_zeros() - (64 - bits)).into(),
        "brev" => (raw.reverse_bits() >> (64 - bits)).into(),
        "shf" => {
            let amount = if x.has("wrap") { c % 32 } else { c.min(32) };
            (b << 32 | a) >> if x.has("l") { 32 - amount } else { amount }
        }
        "bfe" => match (a >> (b & 0xFF).min(bits.into()), (c & 0xFF).min(bits.into()) as u32) {
            (_, 0) => 0,
            (field, length) => Type { bits: length, ..ty }.integer(field as u64),
        },
        "bfi" => {
            let mask = ((1 << (operands[3] & 0xFF).min(64)) - 1) << (c & 0xFF).min(64);
            b & !mask | a << (c & 0xFF).min(64) & mask
        }
        "prmt" if x.modifiers.is_empty() => (0..4).fold(0, |result, index| {
            let selector = c >> (4 * index);
            let byte = ((b << 32 | a) >> (8 * (selector & 7))) as u64;
            let byte = if selector & 8 == 0 { byte as i64 } else { sign_extend(byte, 8) >> 7 };
            result | i128::from(byte & 0xFF) << (8 * index)
        }),
        _ => bail!("unknown instruction"),
    })
}

/// The value of a float operand.
pub fn operand(x: &Instruction, ty: Type, bits: u64) -> f64 {
    let value = ty.float(bits);
    if x.has("ftz") && ty.bits == 32 { flush(value as f32).into() } else { value }
}

/// Sums, products, quotients and roots of narrower floats are exact enough as doubles to round again.
fn float(x: &Instruction, operands: [u64; 4]) -> Result<u64> {
    ensure!(!["rz", "rm", "rp"].iter().any(|mode| x.has(mode)), "unknown instruction");
    let (ty, sign) = (x.ty, 1 << (x.ty.bits - 1));
    let [a, b, c, _] = operands.map(|bits| operand(x, ty, bits));
    let exact = match x.opcode {
        "neg" => -a,
        "abs" => a.abs(),
        "copysign" => return Ok(operands[0] & sign | operands[1] & !sign),
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "fma" | "mad" if ty.bits == 32 => (a as f32).mul_add(b as f32, c as f32).into(),
        "fma" | "mad" => a.mul_add(b, c),
        // The reciprocal of such a divisor is denormal, and is flushed.
        "div" if x.has("approx") && b.abs() > 2f64.powi(126) => a * 0f64.copysign(b),
        "div" => a / b,
        "min" | "max" if x.has("NaN") && (a.is_nan() || b.is_nan()) => f64::NAN,
        "min" => minimum(a, b),
        "max" => maximum(a, b),
        "rcp" => a.recip(),
        "sqrt" => a.sqrt(),
        "rsqrt" => a.sqrt().recip(),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "ex2" => a.exp2(),
        "lg2" => a.log2(),
        _ => bail!("unknown instruction"),
    };
    let value = match ty.bits {
        32 if x.has("approx") || x.has("full") => approximate(exact).into(),
        64 if x.has("approx") && x.has("ftz") => estimate(exact),
        _ => exact,
    };
    Ok(finish(x, ty.round(value)))
}

/// Applies `.ftz` and `.sat` to a float result.
pub fn finish(x: &Instruction, bits: u64) -> u64 {
    let value = operand(x, x.ty, bits);
    x.ty.round(if x.has("sat") { minimum(maximum(value, 0.0), 1.0) } else { value })
}

fn compare(x: &Instruction, a: u64, b: u64) -> Result<bool> {
    ensure!(x.operands.len() == 3, "unknown instruction");
    let order = match x.ty.class {
        Class::Float => operand(x, x.ty, a).partial_cmp(&operand(x, x.ty, b)),
        _ => Some(x.ty.integer(a).cmp(&x.ty.integer(b))),
    };
    let condition = x.modifiers[0];
    let test = match condition.trim_end_matches('u') {
        "nan" => return Ok(order.is_none()),
        "num" => return Ok(order.is_some()),
        "eq" => Ordering::is_eq,
        "ne" => Ordering::is_ne,
        "lt" | "lo" => Ordering::is_lt,
        "le" | "ls" => Ordering::is_le,
        "gt" | "hi" => Ordering::is_gt,
        "ge" | "hs" => Ordering::is_ge,
        _ => bail!("unknown comparison"),
    };
    Ok(order.map_or(condition.ends_with('u'), test))
}

/// What an atomic operation leaves in memory.
pub fn update(x: &Instruction, old: u64, [first, last]: [u64; 2]) -> Result<u64> {
    let (a, b) = (x.ty.integer(old), x.ty.integer(first));
    let operation = |name: &&str| {
        Some(match *name {
            "add" if x.ty.class == Class::Float => {
                x.ty.round(x.ty.float(old) + x.ty.float(first)).into()
            }
            "add" => a + b,
            "and" => a & b,
            "or" => a | b,
            "xor" => a ^ b,
            "min" => a.min(b),
            "max" => a.max(b),
            "exch" => b,
            "cas" if a == b => last.into(),
            "cas" => a,
            "inc" if a >= b => 0,
            "inc" => a + 1,
            "dec" if a == 0 || a > b => b,
            "dec" => a - 1,
            _ => return None,
        })
    };
    Ok(x.modifiers.iter().find_map(operation).context("unknown atomic operation")? as u64)
}
