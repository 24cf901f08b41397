//! Encodes an instruction as bytes: prefixes, opcode, ModRM, SIB, displacement and immediates.

use wyrm_object::{Branch, BranchForm, Chunk, FixupKind, Label, Target};

use super::class;
use super::form::{Form, Map, Opcode, Slot};
use super::inst::Inst;
use super::operand::{Mem, Modifier, Operand, Reference, Segment};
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
                kind: FixupKind::Relative32,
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
pub struct Encoded {
    /// Instructions have at most 15 bytes. The rest lets a number be stored whole, whatever its size.
    bytes: [u8; 32],
    length: usize,
    displacement: Option<Field>,
    immediate: Option<Field>,
    /// A jump whose size the chunk decides, in place of the bytes.
    jump: Option<(&'static Branch, Label)>,
}

/// The operands sorted by where they are encoded.
#[derive(Default)]
struct Fields<'a> {
    rex: u8,
    has_high_byte: bool,
    opcode: u8,
    modrm: u8,
    vvvv: u8,
    memory: Option<&'a Mem>,
}

/// Fails on what operand classes cannot see: a malformed address, or `%ah` beside a REX prefix.
#[inline]
pub fn encode(inst: &Inst, form: &Form) -> Option<Encoded> {
    let mut out = Encoded { jump: relaxable_jump(inst), ..Encoded::default() };
    if out.jump.is_some() {
        return Some(out);
    }
    let fields = sort_operands(inst, form);
    if fields.has_high_byte && fields.rex != 0 {
        return None;
    }
    if let Some(prefix) = inst.prefix {
        out.byte(prefix as u8);
    }
    if let Some(mem) = fields.memory {
        out.address_prefixes(mem)?;
    }
    if form.opcode.is_vex {
        out.vex_prefix(&form.opcode, &fields);
    } else {
        out.legacy_prefixes(&form.opcode, fields.rex);
    }
    out.byte(fields.opcode);
    match fields.memory {
        Some(mem) => out.address(mem, &form.opcode, &fields)?,
        None if fields.modrm != 0 => out.byte(fields.modrm),
        None => {}
    }
    for (index, operand) in inst.operands().iter().enumerate() {
        if let slot @ (Slot::Immediate | Slot::InImmediate | Slot::Relative) = form.slots[index] {
            out.immediate(operand, slot, form.classes[index])?;
        }
    }
    Some(out)
}

#[inline]
fn relaxable_jump(inst: &Inst) -> Option<(&'static Branch, Label)> {
    let &[
        Operand::Address(Reference { target: Target::Label(label), modifier: Modifier::None }, 0),
    ] = inst.operands()
    else {
        return None;
    };
    let index = match inst.mnemonic {
        Mnemonic::Jmp => 16,
        other => other.condition()? as usize,
    };
    inst.prefix.is_none().then_some((&JUMPS[index], label))
}

#[inline]
fn sort_operands<'a>(inst: &'a Inst, form: &Form) -> Fields<'a> {
    let Opcode { byte, modrm, w, .. } = form.opcode;
    let mut fields =
        Fields { rex: if w { REX_W } else { 0 }, opcode: byte, modrm, ..Fields::default() };
    let extension =
        |reg: Option<Reg>, bit| if reg.is_some_and(|reg| reg.number >= 8) { bit } else { 0 };
    for (operand, slot) in inst.operands().iter().zip(form.slots) {
        match *operand {
            Operand::Mem(ref mem) => {
                fields.memory = Some(mem);
                fields.rex |= extension(mem.base, REX_B) | extension(mem.index, REX_X);
            }
            Operand::Reg(reg) => {
                // The codes of `%ah` to `%bh` mean `%spl` to `%dil` after any REX prefix.
                fields.has_high_byte |= reg.kind == RegKind::HighByte;
                if reg.kind == RegKind::Gpr8 && reg.number >= 4 {
                    fields.rex |= REX;
                }
                let low = reg.code() & 7;
                let (field, bits, rex_bit) = match slot {
                    Slot::Reg => (&mut fields.modrm, low << 3, REX_R),
                    Slot::Rm => (&mut fields.modrm, 0xC0 | low, REX_B),
                    Slot::InOpcode => (&mut fields.opcode, low, REX_B),
                    Slot::Vvvv => (&mut fields.vvvv, reg.number, 0),
                    _ => continue,
                };
                *field |= bits;
                fields.rex |= extension(Some(reg), rex_bit);
            }
            Operand::Imm(_) | Operand::Address(..) => {}
        }
    }
    fields
}

impl Encoded {
    #[inline]
    pub fn append_to(&self, chunk: &mut Chunk) {
        if let Some((forms, target)) = self.jump {
            return chunk.branch(forms, target);
        }
        for field in [&self.displacement, &self.immediate].into_iter().flatten() {
            let rest = if field.is_from_end { self.length - field.offset } else { 0 };
            chunk.fixup_ahead(
                field.offset,
                field.kind,
                field.target,
                field.addend.wrapping_sub(rest as i64),
            );
        }
        chunk.bytes(&self.bytes[..self.length]);
    }

    #[inline]
    fn byte(&mut self, byte: u8) {
        self.bytes[self.length] = byte;
        self.length += 1;
    }

    #[inline]
    fn number(&mut self, value: i64, size: usize) {
        self.bytes[self.length..self.length + 8].copy_from_slice(&value.to_le_bytes());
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
    fn vex_prefix(&mut self, opcode: &Opcode, fields: &Fields<'_>) {
        let prefix = match opcode.prefix {
            0x66 => 1,
            0xF3 => 2,
            0xF2 => 3,
            _ => 0,
        };
        let last = (!fields.vvvv & 15) << 3 | u8::from(opcode.is_256_bit) << 2 | prefix;
        let extensions = !fields.rex << 5;
        if opcode.map == Map::Escape0F && fields.rex & (REX_W | REX_X | REX_B) == 0 {
            self.byte(0xC5);
            self.byte(extensions & 0x80 | last);
        } else {
            self.byte(0xC4);
            self.byte(extensions | opcode.map as u8);
            self.byte(u8::from(opcode.w) << 7 | last);
        }
    }

    #[inline]
    fn address(&mut self, mem: &Mem, opcode: &Opcode, fields: &Fields<'_>) -> Option<()> {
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
            _ if is_rip_relative => self.byte(fields.modrm | NO_BASE),
            (Some(base), None) if base != SIB => self.byte(mode | fields.modrm | base),
            (_, Some(index)) if index.number == NO_INDEX || !matches!(mem.scale, 1 | 2 | 4 | 8) => {
                return None;
            }
            (_, index) => {
                let scaled = index
                    .map_or(NO_INDEX, |index| (mem.scale.ilog2() as u8) << 3 | index.number & 7);
                self.byte(mode | fields.modrm | SIB);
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
                match fields.rex {
                    0 => FixupKind::GotRelative32Relaxable,
                    _ => FixupKind::GotRelative32RexRelaxable,
                }
            }
            kind => kind,
        };
        self.displacement =
            Some(self.field(kind, target, mem.displacement.into(), is_rip_relative));
        Some(())
    }

    #[inline]
    fn immediate(&mut self, operand: &Operand, slot: Slot, classes: class::Classes) -> Option<()> {
        let size = class::immediate_size(classes).into();
        match *operand {
            Operand::Imm(value) => self.number(value, size),
            Operand::Reg(reg) => self.byte(reg.number << 4),
            Operand::Address(Reference { target, modifier }, addend) => {
                let kind = modifier.fixup_kind(match (classes, target) {
                    (class::REL32, Target::Symbol(_)) => FixupKind::Plt32,
                    (class::REL8 | class::REL32, _) => FixupKind::relative(size),
                    (class::SIMM32, _) => FixupKind::Absolute32Signed,
                    _ => FixupKind::absolute(size),
                });
                if kind.size() != size {
                    return None;
                }
                self.immediate = Some(self.field(kind, target, addend, slot == Slot::Relative));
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
