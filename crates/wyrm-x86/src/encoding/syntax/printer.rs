//! Prints instructions and operands, in either syntax.

use std::fmt;

use wyrm_object::{Chunk, FixupKind, Target};

use super::intel::SIZES;
use super::{Syntax, names};
use crate::encoding::form::{Form, Slot};
use crate::encoding::inst::Inst;
use crate::encoding::operand::{Mem, Operand, Reference};
use crate::encoding::register::Reg;
use crate::encoding::table::Mnemonic;

/// Text in which the names of symbols and labels are filled in later.
pub trait Text {
    fn write_fmt(&mut self, text: fmt::Arguments<'_>);

    fn write_reference(&mut self, kind: FixupKind, target: Target, addend: i64);
}

impl Text for Chunk {
    fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        Chunk::write_fmt(self, text);
    }

    fn write_reference(&mut self, kind: FixupKind, target: Target, addend: i64) {
        Chunk::write_reference(self, kind, target, addend);
    }
}

pub(in crate::encoding) fn instruction(inst: &Inst, form: &Form, syntax: Syntax, out: &mut Chunk) {
    write!(out, "\t");
    if let Some(prefix) = inst.prefix {
        write!(out, "{} ", prefix.name());
    }
    match syntax {
        Syntax::Att => {
            let stem = names::att_stem(names::swap_x87_reverse(inst.mnemonic, inst.operands()));
            let suffix = if names::refuses_suffix(inst.mnemonic) { &[] } else { form.suffix() };
            write!(out, "{stem}{}", suffix.escape_ascii());
        }
        Syntax::Intel => write!(out, "{}", intel_name(inst.mnemonic, form)),
    }
    let count = inst.operands().len();
    for position in 0..count {
        write!(out, "{}", if position == 0 { "\t" } else { ", " });
        let index = if syntax == Syntax::Att { count - 1 - position } else { position };
        let is_indirect = matches!(inst.mnemonic, Mnemonic::Jmp | Mnemonic::Call)
            && form.slots[index] == Slot::Rm;
        match (inst.operands()[index], syntax) {
            (_, Syntax::Att) if is_indirect => write!(out, "*"),
            (Operand::Mem(_), Syntax::Intel)
                if let Some(size) = SIZES.iter().find(|it| Some(it.1) == form.memory_size()) =>
            {
                write!(out, "{} ptr ", size.0);
            }
            _ => {}
        }
        match inst.operands()[index] {
            Operand::Address(target, addend) if form.is_relative() => {
                reference(target, addend, out)
            }
            other => operand(other, syntax, out),
        }
    }
    writeln!(out);
}

fn intel_name(mnemonic: Mnemonic, form: &Form) -> &'static str {
    use Mnemonic::*;
    match mnemonic {
        Movsx if form.suffix() == b"lq" => "movsxd",
        Movsl => "movsd",
        Stosl => "stosd",
        Lodsl => "lodsd",
        Cmpsl => "cmpsd",
        Scasl => "scasd",
        Insl => "insd",
        Outsl => "outsd",
        _ => mnemonic.name(),
    }
}

pub fn operand(operand: Operand, syntax: Syntax, out: &mut impl Text) {
    match (operand, syntax) {
        (Operand::Reg(reg), _) => write!(out, "{}", register(reg, syntax)),
        (Operand::Mem(mem), Syntax::Att) => att_memory(&mem, out),
        (Operand::Mem(mem), Syntax::Intel) => intel_memory(&mem, out),
        (Operand::Imm(value), Syntax::Att) => write!(out, "${value}"),
        (Operand::Imm(value), Syntax::Intel) => write!(out, "{value}"),
        (Operand::Address(target, addend), _) => {
            write!(out, "{}", if syntax == Syntax::Att { "$" } else { "offset " });
            reference(target, addend, out);
        }
    }
}

fn register(reg: Reg, syntax: Syntax) -> impl fmt::Display {
    fmt::from_fn(
        move |f| if syntax == Syntax::Att { write!(f, "{reg}") } else { reg.write_name(f) },
    )
}

pub fn reference(reference: Reference, addend: i64, out: &mut impl Text) {
    out.write_reference(
        reference.modifier.fixup_kind(FixupKind::Absolute32),
        reference.target,
        addend,
    );
}

/// A zero displacement is left out, so that a template can put its own in front.
fn att_memory(mem: &Mem, out: &mut impl Text) {
    if let Some(segment) = mem.segment {
        write!(out, "{}:", segment.register());
    }
    match mem.reference {
        Some(target) => reference(target, mem.displacement.into(), out),
        None if mem.displacement == 0 && mem.base.is_some() => {}
        None => write!(out, "{}", mem.displacement),
    }
    match (mem.base, mem.index, mem.scale) {
        (None, None, _) => {}
        (Some(base), None, _) => write!(out, "({base})"),
        (Some(base), Some(index), 1) => write!(out, "({base},{index})"),
        (Some(base), Some(index), scale) => write!(out, "({base},{index},{scale})"),
        (None, Some(index), scale) => write!(out, "(,{index},{scale})"),
    }
}

fn intel_memory(mem: &Mem, out: &mut impl Text) {
    let name = |reg| register(reg, Syntax::Intel);
    if let Some(segment) = mem.segment {
        write!(out, "{}:", name(segment.register()));
    }
    let mut separator = "[";
    if let Some(base) = mem.base {
        write!(out, "{}{}", std::mem::replace(&mut separator, " + "), name(base));
    }
    if let Some(index) = mem.index {
        write!(out, "{}{}*{}", std::mem::replace(&mut separator, " + "), mem.scale, name(index));
    }
    match (mem.reference, i64::from(mem.displacement)) {
        (Some(target), displacement) => {
            write!(out, "{separator}");
            reference(target, displacement, out);
        }
        (None, displacement) if separator == "[" => write!(out, "[{displacement}"),
        (None, 0) => {}
        (None, displacement) => {
            write!(out, " {} {}", if displacement < 0 { '-' } else { '+' }, displacement.abs())
        }
    }
    write!(out, "]");
}
