//! Prints an instruction in LLVM's syntax.

use wyrm_object::Chunk;

use super::bytes::{inline_code, literal};
use super::inst::{Bank, Counts, Inst, Operand, Reg};
use super::row::{Format, Slot};
use super::table::Op;

pub const NAMED_REGISTERS: [(Reg, &str); 10] = [
    (Reg::VCC, "vcc_lo"),
    (Reg::scalar(107, 1), "vcc_hi"),
    (Reg::scalar(106, 2), "vcc"),
    (Reg::NULL, "null"),
    (Reg::scalar(125, 1), "m0"),
    (Reg::EXEC, "exec_lo"),
    (Reg::scalar(127, 1), "exec_hi"),
    (Reg::scalar(126, 2), "exec"),
    (Reg::LOCAL_BASE, "src_shared_base"),
    (Reg::PRIVATE_BASE, "src_private_base"),
];

/// The floats that a source field can hold, in the order of their codes.
const NAMED_FLOATS: [&str; 8] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"];

/// Writes instructions to a chunk of assembly text.
pub struct Text<'a>(pub &'a mut Chunk);

impl Text<'_> {
    /// One instruction, or two that are issued together.
    pub fn issue(&mut self, issue: &[Inst]) {
        if let [inst] = issue {
            return self.instruction(inst);
        }
        for (inst, before) in issue.iter().zip(["\t", " :: "]) {
            write!(self.0, "{before}v_dual_{}", &inst.op.row().name["v_".len()..]);
            // A select leaves `vcc_lo` unsaid.
            for ((slot, operand), before) in inst.slots().zip([" ", ", ", ", "]) {
                write!(self.0, "{before}");
                self.operand(inst, slot, operand);
            }
        }
        writeln!(self.0);
    }

    fn instruction(&mut self, inst: &Inst) {
        let row = inst.op.row();
        let suffix = match row.format {
            Format::Vop3 if inst.op == Op::v_readfirstlane_b32 => "",
            Format::Vop3 if inst.has_short_form() => "_e32",
            Format::Vop3 if row.opcode < 0x200 => "_e64",
            _ => "",
        };
        write!(self.0, "\t{}{suffix}", row.name);
        let mut separator = " ";
        for (index, (slot, operand)) in inst.slots().enumerate() {
            let source = index.checked_sub(row.results);
            if source.is_none() && operand == Operand::Off {
                continue;
            }
            write!(self.0, "{}", std::mem::replace(&mut separator, ", "));
            let has = |mask: u8| source.is_some_and(|index| mask >> index & 1 != 0);
            let bar = if has(inst.modifiers.absolute) { "|" } else { "" };
            let (open, close) = match operand {
                _ if !has(inst.modifiers.negated) => ("", ""),
                Operand::Reg(_) => ("-", ""),
                _ => ("neg(", ")"),
            };
            write!(self.0, "{open}{bar}");
            self.operand(inst, slot, operand);
            write!(self.0, "{bar}{close}");
        }
        self.modifiers(inst);
        writeln!(self.0);
    }

    fn operand(&mut self, inst: &Inst, slot: Slot, operand: Operand) {
        match operand {
            Operand::Off if inst.format() == Format::Smem => {
                write!(self.0, "{}", inst.modifiers.offset)
            }
            Operand::Off => write!(self.0, "off"),
            Operand::Reg(reg) => self.register(reg, matches!(slot, Slot::H | Slot::Vh)),
            Operand::Constant(bits) if inst.op == Op::s_waitcnt => {
                self.counts(Counts::from_bits(bits))
            }
            Operand::Constant(bits) if slot == Slot::K => write!(self.0, "{:#x}", bits as u16),
            Operand::Constant(bits) => match inline_code(slot, bits) {
                Some(code @ ..=192) => write!(self.0, "{}", code - 128),
                Some(code @ ..240) => write!(self.0, "-{}", code - 192),
                Some(code @ ..248) => write!(self.0, "{}", NAMED_FLOATS[code as usize - 240]),
                Some(_) => write!(self.0, "{bits:#x}"),
                None => write!(self.0, "{:#x}", literal(slot, bits).unwrap_or_default()),
            },
            Operand::Address { kind, target, addend } => {
                self.0.write_reference(kind, target, addend.into())
            }
        }
    }

    fn register(&mut self, reg: Reg, is_half: bool) {
        if let Some((_, name)) = NAMED_REGISTERS.iter().find(|named| named.0 == reg) {
            return write!(self.0, "{name}");
        }
        let (letter, first) =
            (if reg.bank == Bank::Scalar { 's' } else { 'v' }, reg.first % Reg::FIRST_VECTOR);
        match reg.width {
            1 if is_half && reg.bank == Bank::Vector => write!(self.0, "v{first}.l"),
            1 => write!(self.0, "{letter}{first}"),
            width => write!(self.0, "{letter}[{first}:{}]", first + u32::from(width) - 1),
        }
    }

    fn counts(&mut self, counts: Counts) {
        let all = [
            ("vmcnt", counts.memory, Counts::ANY.memory),
            ("expcnt", counts.exports, Counts::ANY.exports),
            ("lgkmcnt", counts.local, Counts::ANY.local),
        ];
        let mut separator = "";
        for (name, count, _) in
            all.into_iter().filter(|&(_, count, any)| count != any || counts == Counts::ANY)
        {
            write!(self.0, "{}{name}({count})", std::mem::replace(&mut separator, " "));
        }
    }

    fn modifiers(&mut self, inst: &Inst) {
        let m = inst.modifiers;
        match m.offset {
            0 => {}
            _ if inst.format() == Format::Smem && inst.sources()[1] == Operand::Off => {}
            both if inst.op.has_two_addresses() => {
                write!(self.0, " offset0:{} offset1:{}", both & 0xff, both >> 8)
            }
            offset => write!(self.0, " offset:{offset}"),
        }
        if m.halves != 0 {
            write!(self.0, " op_sel_hi:[{},{},{}]", m.halves & 1, m.halves >> 1 & 1, m.halves >> 2);
        }
        for (is_set, name) in [(m.glc, "glc"), (m.slc, "slc"), (m.dlc, "dlc"), (m.clamp, "clamp")] {
            if is_set {
                write!(self.0, " {name}");
            }
        }
    }
}
