//! Prints an instruction in AT&T syntax.

use wyrm_object::{Chunk, FixupKind};

use super::names;
use crate::encoding::form::{Form, Slot};
use crate::encoding::inst::Inst;
use crate::encoding::operand::{Mem, Operand, Reference, Segment};
use crate::encoding::table::Mnemonic;

pub fn print(inst: &Inst, form: &Form, chunk: &mut Chunk) {
    write!(chunk, "\t");
    if let Some(prefix) = inst.prefix {
        write!(chunk, "{} ", prefix.name());
    }
    let stem = names::stem(names::swap_x87_reverse(inst.mnemonic, inst.operands()));
    let suffix = if names::refuses_suffix(inst.mnemonic) { &[] } else { form.suffix() };
    write!(chunk, "{stem}{}", suffix.escape_ascii());

    let mut separator = "\t";
    for (operand, slot) in inst.operands().iter().zip(form.slots).rev() {
        let is_indirect =
            matches!(inst.mnemonic, Mnemonic::Jmp | Mnemonic::Call) && slot == Slot::Rm;
        write!(chunk, "{separator}{}", if is_indirect { "*" } else { "" });
        separator = ", ";
        match *operand {
            Operand::Reg(reg) => write!(chunk, "{reg}"),
            Operand::Mem(mem) => memory(&mem, chunk),
            Operand::Imm(value) => write!(chunk, "${value}"),
            Operand::Address(target, addend) => {
                write!(chunk, "{}", if form.is_relative() { "" } else { "$" });
                reference(target, addend, chunk);
            }
        }
    }
    writeln!(chunk);
}

fn reference(reference: Reference, addend: i64, chunk: &mut Chunk) {
    chunk.write_reference(
        reference.modifier.fixup_kind(FixupKind::Absolute32),
        reference.target,
        addend,
    );
}

fn memory(mem: &Mem, chunk: &mut Chunk) {
    write!(chunk, "{}", mem.segment.map_or("", Segment::prefix));
    match mem.reference {
        Some(target) => reference(target, mem.displacement.into(), chunk),
        None if mem.displacement == 0 && (mem.base.is_some() || mem.index.is_some()) => {}
        None => write!(chunk, "{}", mem.displacement),
    }
    write!(chunk, "{}", mem.registers());
}
