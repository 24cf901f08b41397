//! Checks every rule of the simplifier against the interpreter, on all inputs at small widths.
//!
//! Short random expressions reach most rules, with all their flags and near misses. The rest have
//! examples in `tests/opt/rules.ll`. A rule that neither reaches fails the test.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;
use wyrm_stress::{constant, predicate};

use crate::optimizer::optimize;
use crate::{Outcome, equivalence, files_under, repository};

const EXPRESSIONS: u64 = 25_000;
const CHECKS_PER_RULE: u32 = 4;
const WIDTHS: [u32; 4] = [1, 2, 4, 6];

pub fn check_all() -> Outcome {
    let scale = crate::programs::scale();
    let mut checks = BTreeMap::<&str, u64>::new();
    let examples = std::fs::read_to_string(repository().join("tests/opt/rules.ll"))?;
    let random = (0..EXPRESSIONS * scale / 1000).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        (0..1000).map(|index| expression(&mut rng, index)).collect()
    });
    for source in [examples].into_iter().chain(random) {
        let optimized = optimize(&source, "simplify")?;
        for applied in optimized.rules.chunk_by(|a, b| a.1 == b.1) {
            let is_new = |(rule, _): &(_, _)| {
                checks.get(rule).is_none_or(|&n| n < u64::from(CHECKS_PER_RULE) * scale)
            };
            if applied.iter().any(is_new) {
                let blame = |error: libtest_mimic::Failed| {
                    format!("{applied:?} {}", error.message().unwrap_or(""))
                };
                equivalence::check(&optimized, applied[0].1).map_err(blame)?;
                applied.iter().for_each(|(rule, _)| *checks.entry(rule).or_default() += 1);
            }
        }
    }
    let missed: Vec<_> =
        rule_names()?.into_iter().filter(|name| !checks.contains_key(&name[..])).collect();
    if missed.is_empty() { Ok(()) } else { Err(format!("nothing tests {missed:?}").into()) }
}

/// The first string after each use of `rule!` or `report` in the simplifier's source.
fn rule_names() -> Outcome<Vec<String>> {
    let mut names = Vec::new();
    for path in files_under(&repository().join("crates/wyrm-opt/src/simplify"), "rs") {
        let source = std::fs::read_to_string(path)?.replace("self.report(", "rule!(");
        let uses = source.split("rule!(").skip(1);
        names.extend(uses.filter_map(|rest| rest.split('"').nth(1)).map(str::to_owned));
    }
    Ok(names)
}

/// A function of two `i4`s whose instructions each tend to use the ones just before.
fn expression(rng: &mut Rng, index: u32) -> String {
    let mut values = vec![("%a".to_owned(), 4), ("%b".to_owned(), 4)];
    let mut body = String::new();
    for step in 0..rng.u32(1..5) {
        let (first, width) = values[values.len() - 1 - usize::from(rng.u8(..4) == 0)].clone();
        let (text, width) = instruction(rng, &first, width, &mut |rng, width| {
            let fitting: Vec<_> = values.iter().filter(|value| value.1 == width).collect();
            match rng.choice(fitting).filter(|_| rng.bool()) {
                Some((name, _)) => name.clone(),
                None => constant(rng, width),
            }
        });
        _ = writeln!(body, "  %v{step} = {text}");
        values.push((format!("%v{step}"), width));
    }
    let (result, width) = &values[values.len() - 1];
    format!("define i{width} @f{index}(i4 %a, i4 %b) {{\n{body}  ret i{width} {result}\n}}\n")
}

fn flags(rng: &mut Rng, allowed: &str) -> String {
    allowed.split_inclusive(' ').filter(|_| rng.u8(..3) == 0).collect()
}

/// A random instruction that uses `a`, and the width of its result.
fn instruction(
    rng: &mut Rng,
    a: &str,
    width: u32,
    operand: &mut dyn FnMut(&mut Rng, u32) -> String,
) -> (String, u32) {
    const BINARY: [(&str, &str); 13] = [
        ("add", "nuw nsw "),
        ("sub", "nuw nsw "),
        ("and", ""),
        ("or", "disjoint "),
        ("xor", ""),
        ("shl", "nuw nsw "),
        ("lshr", "exact "),
        ("ashr", "exact "),
        ("mul", "nuw nsw "),
        ("udiv", "exact "),
        ("sdiv", "exact "),
        ("urem", ""),
        ("srem", ""),
    ];
    let b = operand(rng, width);
    let (x, y) = if rng.u8(..4) == 0 { (&b[..], a) } else { (a, &b[..]) };
    let other = WIDTHS[rng.usize(..WIDTHS.len())];
    match rng.u8(..20) {
        0..12 if width == 1 => {
            let width = if other == 1 { 1 } else { 4 };
            (
                format!(
                    "select i1 {a}, i{width} {}, i{width} {}",
                    operand(rng, width),
                    operand(rng, width)
                ),
                width,
            )
        }
        0..4 => (format!("icmp {} i{width} {x}, {y}", predicate(rng)), 1),
        4 => {
            let name = ["smin", "smax", "umin", "umax"][rng.usize(..4)];
            (format!("call i{width} @llvm.{name}.i{width}(i{width} {x}, i{width} {y})"), width)
        }
        15.. if other < width => {
            (format!("trunc {}i{width} {a} to i{other}", flags(rng, "nuw nsw ")), other)
        }
        15.. if other > width => {
            let name = ["zext", "zext nneg", "sext", "sext"][rng.usize(..4)];
            (format!("{name} i{width} {a} to i{other}"), other)
        }
        _ => {
            let common = if rng.bool() { 7 } else { BINARY.len() };
            let (name, allowed) = BINARY[rng.usize(..common)];
            (format!("{name} {}i{width} {x}, {y}", flags(rng, allowed)), width)
        }
    }
}
