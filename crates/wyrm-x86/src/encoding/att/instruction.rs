//! Parses one instruction, and works out which mnemonic and operand size its spelling means.

use super::expression::{self, Lookup, Value};
use super::names;
use super::scanner::{Fault, Scanner};
use crate::encoding::form::{Form, MAX_OPERANDS};
use crate::encoding::inst::{Inst, Prefix};
use crate::encoding::operand::{Mem, Operand, Segment};
use crate::encoding::register::Reg;
use crate::encoding::table::Mnemonic;

/// The predicates of `cmpps` and its relatives, which may be spelled as part of the name.
const PREDICATES: [&str; 8] = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];

/// The byte of a prefix that is written as a word.
pub fn prefix_byte(name: &str) -> Option<u8> {
    Some(match name {
        "lock" => Prefix::Lock as u8,
        "rep" | "repe" | "repz" => Prefix::Rep as u8,
        "repne" | "repnz" => Prefix::Repne as u8,
        "notrack" | "ds" => Prefix::NoTrack as u8,
        "cs" => 0x2E,
        "data16" => 0x66,
        "addr32" => 0x67,
        "rex64" => 0x48,
        _ => return None,
    })
}

/// Parses the operands that follow the mnemonic `name`.
pub fn parse(
    name: &str,
    scanner: &mut Scanner<'_>,
    lookup: &mut Lookup<'_>,
) -> Result<Inst, Fault> {
    let is_indirect = scanner.eat("*");
    let mut operands = Vec::new();
    while scanner.peek().is_some() {
        if !operands.is_empty() {
            scanner.expect(",")?;
        }
        operands.push(operand(scanner, lookup)?);
    }
    operands.reverse();
    let name = match split_predicate(name) {
        Some((name, predicate)) => {
            operands.push(Operand::Imm(predicate));
            name
        }
        None => name.to_owned(),
    };
    if operands.len() > MAX_OPERANDS {
        return Err("too many operands".into());
    }

    let mut is_known = false;
    for suffix_length in 0..name.len().min(3) {
        let Some((stem, suffix)) = name.split_at_checked(name.len() - suffix_length) else {
            continue;
        };
        for mnemonic in names::mnemonics(stem) {
            is_known |= mnemonic.forms().iter().any(|form| has_suffix(form, suffix));
            let inst = complete(
                Inst::new(names::swap_x87_reverse(mnemonic, &operands), &operands),
                is_indirect,
            );
            if let Some(inst) = choose_size(inst, suffix)? {
                return Ok(inst);
            }
        }
    }
    Err(if is_known {
        format!("invalid operands for instruction '{name}'")
    } else {
        format!("unsupported instruction '{name}'")
    })
}

/// `cmpltps` is `cmpps` with the predicate's number as one more operand.
fn split_predicate(name: &str) -> Option<(String, i64)> {
    let (vex, rest) = name.split_once("cmp")?;
    let (predicate, lanes) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
    let number = PREDICATES.iter().position(|&known| known == predicate)?;
    Some((format!("{vex}cmp{lanes}"), number as i64))
}

fn has_suffix(form: &Form, suffix: &str) -> bool {
    suffix.is_empty()
        || form.suffix() == suffix.as_bytes()
        || (suffix == "q" && form.suffix() == b"ll")
}

/// Supplies the operands that may be left out, and tells a branch's destination from memory.
fn complete(mut inst: Inst, is_indirect: bool) -> Inst {
    use Mnemonic::*;
    let is_direct_branch = !is_indirect && inst.mnemonic.forms()[0].is_relative();
    match (inst.mnemonic, inst.operands()) {
        (Rol | Ror | Rcl | Rcr | Shl | Shr | Sar, [_]) => inst.push(Operand::Imm(1)),
        (Shld | Shrd, [_, _]) => inst.push(Reg::CL.into()),
        (Blendvps | Blendvpd | Pblendvb | Sha256rnds2, [_, _]) => inst.push(Reg::xmm(0).into()),
        (Imul, &[destination, factor @ Operand::Imm(_)]) => {
            inst = Inst::new(Imul, &[destination, destination, factor])
        }
        (
            _,
            &[
                Operand::Mem(Mem {
                    base: None,
                    index: None,
                    reference: Some(target),
                    displacement,
                    ..
                }),
            ],
        ) if is_direct_branch => {
            inst.operands_mut()[0] = Operand::Address(target, displacement.into());
        }
        _ => {}
    }
    inst
}

/// Gives a memory operand the size of the one form that fits, if there is one.
fn choose_size(mut inst: Inst, suffix: &str) -> Result<Option<Inst>, Fault> {
    let classes = inst.classes();
    let mut forms = inst
        .mnemonic
        .forms()
        .iter()
        .filter(|form| form.accepts(&classes) && has_suffix(form, suffix));
    let Some(first) = forms.next() else {
        return Ok(None);
    };
    for operand in inst.operands_mut() {
        if let Operand::Mem(mem) = operand {
            if forms.any(|form| form.memory_size() != first.memory_size()) {
                return Err("the operand size is ambiguous: add a suffix to the instruction".into());
            }
            mem.size = first.memory_size().unwrap_or(0);
        }
    }
    Ok(Some(inst))
}

fn operand(scanner: &mut Scanner<'_>, lookup: &mut Lookup<'_>) -> Result<Operand, Fault> {
    if scanner.eat("$") {
        let value = relocatable(scanner, lookup)?;
        return Ok(value
            .plus
            .map_or(Operand::Imm(value.number), |target| Operand::Address(target, value.number)));
    }
    let segment =
        [Segment::Fs, Segment::Gs].into_iter().find(|segment| scanner.eat(segment.prefix()));
    if segment.is_none() && scanner.peek() == Some(b'%') {
        return scanner.register().map(Operand::Reg);
    }

    let mut ahead = *scanner;
    let starts_with_registers = ahead.eat("(") && matches!(ahead.peek(), Some(b'%' | b','));
    let value =
        if starts_with_registers { Value::default() } else { relocatable(scanner, lookup)? };
    let displacement =
        i32::try_from(value.number).map_err(|_| "the displacement does not fit in 32 bits")?;
    let mut mem = Mem { reference: value.plus, segment, ..Mem::absolute(displacement) };
    if scanner.eat("(") {
        if scanner.peek() == Some(b'%') {
            mem.base = Some(scanner.register()?);
        }
        if scanner.eat(",") {
            mem.index = Some(scanner.register()?);
            if scanner.eat(",") {
                mem.scale = u8::try_from(expression::parse(scanner, lookup)?.constant()?)
                    .map_err(|_| "invalid scale")?;
            }
        }
        scanner.expect(")")?;
    }
    Ok(mem.into())
}

fn relocatable(scanner: &mut Scanner<'_>, lookup: &mut Lookup<'_>) -> Result<Value, Fault> {
    let value = expression::parse(scanner, lookup)?;
    match value.minus {
        Some(_) => Err("a difference of addresses is not supported in an operand".into()),
        None => Ok(value),
    }
}
