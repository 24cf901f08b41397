//! Encodes an instruction as bytes: prefixes, opcode, ModRM, SIB, displacement and immediates.

use wyrm_object::{Branch, BranchForm, FixupKind, Stream, Target};

use super::class::{self, Classes};
use super::form::{Form, MAX_OPERANDS, Map, Opcode, Slot};
use super::inst::{Inst, NoSuchForm};
use super::operand::{Mem, Operand, Reference, Segment};
use super::register::{Reg, RegKind};
use super::table::Mnemonic;

// The bits of the REX prefix.
const REX: u8 = 0x40;
const REX_W: u8 = 8;
const REX_R: u8 = 4;
const REX_X: u8 = 2;
const REX_B: u8 = 1;

/// The sixteen conditional jumps, and then the unconditional one.
static JUMPS: [Branch; 17] = {
    const fn jump(short: u8, long: [u8; 2], long_length: u8) -> Branch {
        Branch {
            short: BranchForm {
                bytes: [short, 0, 0, 0, 0, 0, 0, 0],
                length: 2,
                field: 1,
                kind: FixupKind::Relative8,
                addend: -1,
            },
            long: BranchForm {
                bytes: [long[0], long[1], 0, 0, 0, 0, 0, 0],
                length: long_length,
                field: long_length - 4,
                kind: FixupKind::Plt32,
                addend: -4,
            },
        }
    }
    let mut jumps = [const { jump(0xEB, [0xE9, 0], 5) }; 17];
    let mut code = 0;
    while code < 16 {
        jumps[code as usize] = jump(0x70 + code, [0x0F, 0x80 + code], 6);
        code += 1;
    }
    jumps
};

/// A field that refers to a symbol or label.
#[derive(Clone, Copy)]
struct Field {
    offset: usize,
    kind: FixupKind,
    target: Target,
    addend: i64,
    /// Whether the processor counts from the end of the instruction.
    is_from_end: bool,
}

#[derive(Default)]
struct Encoded {
    /// Instructions have at most 15 bytes. The rest lets a number be stored whole, whatever its size.
    bytes: [u8; 24],
    length: usize,
    displacement: Option<Field>,
    immediate: Option<Field>,
}

/// The two forms of a jump whose size the stream can decide.
#[inline]
pub fn jump_forms(mnemonic: Mnemonic) -> Option<&'static Branch> {
    match mnemonic {
        Mnemonic::Jmp => JUMPS.last(),
        _ => JUMPS[..16].get((mnemonic as usize).wrapping_sub(Mnemonic::Jo as usize)),
    }
}

/// Appends an instruction in a form that accepts the `classes` of its operands.
#[inline]
pub fn append(
    inst: &Inst,
    form: &Form,
    classes: &[Classes; MAX_OPERANDS],
    stream: &mut Stream,
) -> Result<(), NoSuchForm> {
    let mut encoded = Encoded::default();
    let all = classes.iter().fold(0, |all, classes| all | classes);
    encoded.instruction(inst, form, all).ok_or(NoSuchForm(inst.mnemonic))?;
    encoded.append_to(stream);
    Ok(())
}

/// `bit` for a register whose number needs a fourth bit, and otherwise zero.
#[inline]
fn extension(reg: Option<Reg>, bit: u8) -> u8 {
    reg.map_or(0, |reg| (reg.number >> 3) * bit)
}

impl Encoded {
    /// `classes` are those of all the operands. Fails on what a form's classes cannot rule out: a
    /// malformed address, or `%ah` beside a REX prefix.
    #[inline]
    fn instruction(&mut self, inst: &Inst, form: &Form, classes: Classes) -> Option<()> {
        let operand = |slot: Slot| inst.operands().get(usize::from(form.occupants[slot as usize]));
        let reg =
            |slot| if let Some(&Operand::Reg(reg)) = operand(slot) { Some(reg) } else { None };
        let Opcode { mut byte, mut modrm, w, .. } = form.opcode;
        let mut rex =
            if w { REX_W } else { 0 } | if classes & class::LOW_BYTE != 0 { REX } else { 0 };
        if let Some(prefix) = inst.prefix {
            self.byte(prefix as u8);
        }
        if let Some(reg) = reg(Slot::Reg) {
            modrm |= (reg.code() & 7) << 3;
            rex |= extension(Some(reg), REX_R);
        }
        let mut memory = None;
        match operand(Slot::Rm) {
            Some(Operand::Mem(mem)) => {
                self.address_prefixes(mem)?;
                rex |= extension(mem.base, REX_B) | extension(mem.index, REX_X);
                memory = Some(mem);
            }
            Some(&Operand::Reg(reg)) => {
                modrm |= 0xC0 | reg.code() & 7;
                rex |= extension(Some(reg), REX_B);
            }
            _ if let Some(reg) = reg(Slot::InOpcode) => {
                byte |= reg.code() & 7;
                rex |= extension(Some(reg), REX_B);
            }
            _ => {}
        }

        if classes & class::HIGH_BYTE != 0 && rex != 0 {
            return None;
        } else if form.opcode.is_vex {
            self.vex_prefix(&form.opcode, rex, reg(Slot::Vvvv).map_or(0, |reg| reg.number));
        } else {
            self.legacy_prefixes(&form.opcode, rex);
        }
        self.byte(byte);
        match memory {
            Some(mem) => self.address(mem, &form.opcode, modrm, rex)?,
            None if modrm != 0 => self.byte(modrm),
            None => {}
        }
        operand(Slot::Immediate).map_or(Some(()), |operand| self.immediate(operand, form))
    }

    #[inline]
    fn append_to(&self, stream: &mut Stream) {
        for field in [&self.displacement, &self.immediate].into_iter().flatten() {
            let rest = if field.is_from_end { self.length - field.offset } else { 0 };
            stream.fixup_ahead(
                field.offset,
                field.kind,
                field.target,
                field.addend.wrapping_sub(rest as i64),
            );
        }
        stream.first_bytes(&self.bytes, self.length);
    }

    #[inline]
    fn byte(&mut self, byte: u8) {
        self.bytes[self.length % 16] = byte;
        self.length += 1;
    }

    #[inline]
    fn number(&mut self, value: i64, size: usize) {
        self.bytes[self.length % 16..][..8].copy_from_slice(&value.to_le_bytes());
        self.length += size;
    }

    fn field(&mut self, kind: FixupKind, target: Target, addend: i64, is_from_end: bool) -> Field {
        let offset = self.length;
        self.number(0, kind.size());
        Field { offset, kind, target, addend, is_from_end }
    }

    #[inline]
    fn address_prefixes(&mut self, mem: &Mem) -> Option<()> {
        match mem.segment {
            None => {}
            Some(Segment::Fs) => self.byte(0x64),
            Some(Segment::Gs) => self.byte(0x65),
        }
        match (mem.base.map(|reg| reg.kind), mem.index.map(|reg| reg.kind)) {
            (None | Some(RegKind::Gpr64), None | Some(RegKind::Gpr64))
            | (Some(RegKind::Rip), None) => {}
            (None | Some(RegKind::Gpr32), None | Some(RegKind::Gpr32)) => self.byte(0x67),
            (None | Some(RegKind::Gpr64), Some(RegKind::Xmm | RegKind::Ymm)) => {}
            _ => return None,
        }
        Some(())
    }

    #[inline]
    fn legacy_prefixes(&mut self, opcode: &Opcode, rex: u8) {
        if opcode.is_16_bit {
            self.byte(0x66);
        }
        if opcode.prefix != 0 {
            self.byte(opcode.prefix);
        }
        if rex != 0 {
            self.byte(REX | rex);
        }
        match opcode.map {
            Map::Primary => {}
            Map::Escape0F => self.byte(0x0F),
            Map::Escape0F38 => self.number(0x380F, 2),
            Map::Escape0F3A => self.number(0x3A0F, 2),
        }
    }

    /// VEX holds the REX bits (mostly inverted), the opcode's prefix and its map.
    fn vex_prefix(&mut self, opcode: &Opcode, rex: u8, vvvv: u8) {
        let prefix = match opcode.prefix {
            0x66 => 1,
            0xF3 => 2,
            0xF2 => 3,
            _ => 0,
        };
        let last = (!vvvv & 15) << 3 | u8::from(opcode.is_256_bit) << 2 | prefix;
        let extensions = !rex << 5;
        if opcode.map == Map::Escape0F && rex & (REX_W | REX_X | REX_B) == 0 {
            self.byte(0xC5);
            self.byte(extensions & 0x80 | last);
        } else {
            self.byte(0xC4);
            self.byte(extensions | opcode.map as u8);
            self.byte(u8::from(opcode.w) << 7 | last);
        }
    }

    #[inline]
    fn address(&mut self, mem: &Mem, opcode: &Opcode, modrm: u8, rex: u8) -> Option<()> {
        // These codes of `rsp` and `rbp` are escapes: a SIB byte follows, or there is no register.
        const SIB: u8 = 4;
        const NO_INDEX: u8 = 4;
        const NO_BASE: u8 = 5;

        let is_rip_relative = mem.base == Some(Reg::RIP);
        let base = mem.base.filter(|_| !is_rip_relative).map(|base| base.number & 7);
        let (mode, size) = match (base, mem.displacement) {
            (None, _) => (0x00, 4),
            _ if mem.reference.is_some() => (0x80, 4),
            (Some(base), 0) if base != NO_BASE => (0x00, 0),
            (_, -128..128) => (0x40, 1),
            _ => (0x80, 4),
        };
        match (base, mem.index) {
            _ if is_rip_relative => self.byte(modrm | NO_BASE),
            (Some(base), None) if base != SIB => self.byte(mode | modrm | base),
            (_, Some(index))
                if index.number == NO_INDEX && index.size().is_some()
                    || !matches!(mem.scale, 1 | 2 | 4 | 8) =>
            {
                return None;
            }
            (_, index) => {
                let scaled = index
                    .map_or(NO_INDEX, |index| (mem.scale.ilog2() as u8) << 3 | index.number & 7);
                self.byte(mode | modrm | SIB);
                self.byte(scaled << 3 | base.unwrap_or(NO_BASE));
            }
        }

        let Some(Reference { target, modifier }) = mem.reference else {
            self.number(mem.displacement.into(), size);
            return Some(());
        };
        let kind = match modifier.fixup_kind(if is_rip_relative {
            FixupKind::Relative32
        } else {
            FixupKind::Absolute32Signed
        }) {
            FixupKind::GotRelative32 if mem.displacement == 0 && linker_can_relax(opcode) => {
                match rex {
                    0 => FixupKind::GotRelative32Relaxable,
                    _ => FixupKind::GotRelative32RexRelaxable,
                }
            }
            kind => kind,
        };
        if kind.size() != 4 {
            return None;
        }
        self.displacement =
            Some(self.field(kind, target, mem.displacement.into(), is_rip_relative));
        Some(())
    }

    #[inline]
    fn immediate(&mut self, operand: &Operand, form: &Form) -> Option<()> {
        let size = form.immediate_size.into();
        match *operand {
            Operand::Imm(value) => self.number(value, size),
            Operand::Reg(reg) => self.byte(reg.number << 4),
            Operand::Address(Reference { target, modifier }, addend) => {
                let kind = modifier.fixup_kind(
                    match form.classes[usize::from(form.occupants[Slot::Immediate as usize])] {
                        class::REL32 => FixupKind::Plt32,
                        class::REL8 => FixupKind::relative(size),
                        class::SIMM32 => FixupKind::Absolute32Signed,
                        _ => FixupKind::absolute(size),
                    },
                );
                if kind.size() != size {
                    return None;
                }
                self.immediate = Some(self.field(kind, target, addend, form.is_relative()));
            }
            Operand::Mem(_) => return None,
        }
        Some(())
    }
}

/// Whether the psABI lets the linker replace this instruction's load from the global offset table:
/// `mov`, `test`, `call`, `jmp` and the arithmetic instructions.
fn linker_can_relax(opcode: &Opcode) -> bool {
    let is_listed = match opcode.byte {
        0x8B | 0x85 => true,
        0xFF => matches!(opcode.modrm >> 3, 2 | 4),
        byte => byte & 0xC7 == 0x03,
    };
    is_listed && opcode.map == Map::Primary && !opcode.is_16_bit
}
