//! The AAPCS64: registers, and where arguments and results go.

use wyrm_codegen::Error;
use wyrm_codegen::calls::{Arguments, Passing};
use wyrm_codegen::registers::{Class, Reg, RegSet, RegisterFile};
use wyrm_codegen::select::class_of;
use wyrm_ir::{Align, CallConv, ParamFlags, Signature, Type, Types};

// General registers have their hardware numbers, and the vector registers follow.
pub const X0: Reg = Reg(0);
pub const X1: Reg = Reg(1);
const RESULT_ADDRESS: Reg = Reg(8);
/// Holds the target of a tail call, since no epilogue touches it.
pub const TAIL_TARGET: Reg = Reg(14);
const STATIC_CHAIN: Reg = Reg(15);
/// These two are never allocated, so that emission can use them for large offsets and in loops.
pub const SCRATCH: Reg = Reg(16);
pub const SECOND_SCRATCH: Reg = Reg(17);
/// Some systems keep it for themselves.
pub const PLATFORM: Reg = Reg(18);
pub const FP: Reg = Reg(29);
pub const LR: Reg = Reg(30);
pub const SP: Reg = Reg(31);
/// In most operands, the stack pointer's number means zero.
pub const ZR: Reg = SP;
const FIRST_VECTOR: u8 = 32;

const GENERAL: RegSet = RegSet(0x1ffc_ffff);
const VECTOR: RegSet = RegSet(0xffff_ffff << FIRST_VECTOR);
/// A callee keeps only the low 64 bits of these.
const SAVED_VECTORS: RegSet = RegSet(0xff00 << FIRST_VECTOR);
const CALLEE_SAVED: RegSet = RegSet(0x1ff8_0000 | SAVED_VECTORS.0);
pub const CALLER_SAVED: RegSet = RegSet((GENERAL.0 | VECTOR.0) & !CALLEE_SAVED.0);

/// Of each class.
pub const ARGUMENT_REGISTERS: u8 = 8;
const MAX_ARGUMENT_BYTES: u64 = 1 << 30;
pub const STACK_ALIGN: Align = Align::from_log2(4);

pub fn register(class: Class, number: u8) -> Reg {
    Reg(if class == Class::Int { number } else { FIRST_VECTOR + number })
}

pub fn is_vector(reg: Reg) -> bool {
    reg.0 >= FIRST_VECTOR
}

/// The number that stands for a register in an instruction.
pub fn number(reg: Reg) -> i32 {
    (reg.0 % FIRST_VECTOR).into()
}

/// A function that has values of 128 bits and makes calls does without the registers that keep only
/// half of one.
pub fn register_file(
    has_full_vectors_at_calls: bool,
    slot_size: u8,
    reserved: RegSet,
) -> RegisterFile {
    let halved = if has_full_vectors_at_calls { SAVED_VECTORS } else { RegSet::EMPTY };
    RegisterFile {
        allocatable: [GENERAL - reserved, VECTOR - halved, RegSet::EMPTY],
        callee_saved: CALLEE_SAVED,
        slot_size: [8, 1 << slot_size, 0],
    }
}

pub fn dwarf_number(reg: Reg) -> u16 {
    u16::from(reg.0) + if is_vector(reg) { 32 } else { 0 }
}

/// The places of a signature's parameters.
pub fn arguments(types: &Types, signature: &Signature) -> Result<Arguments, Error> {
    match signature.convention {
        CallConv::C | CallConv::FAST | CallConv::COLD => {}
        CallConv(number) => {
            return Err(Error::unsupported(format!("calling convention {number}")));
        }
    }
    let mut all = Arguments::default();
    // The pieces of an array or of an `i128` stay together.
    for group in signature.params.split_inclusive(|it| !it.attrs.flags.contains(ParamFlags::SPLIT))
    {
        let (ty, attrs) = (group[0].ty, &group[0].attrs);
        if attrs.flags.contains(ParamFlags::NEST) {
            all.places.push(Passing::Reg(STATIC_CHAIN));
        } else if attrs.flags.contains(ParamFlags::BYVAL) {
            let align = attrs.align.unwrap_or(types.align(attrs.pointee)).min(STACK_ALIGN);
            let start = align.round_up(all.stack_size as u64);
            let end = start.saturating_add(types.alloc_size(attrs.pointee)).min(MAX_ARGUMENT_BYTES);
            if end == MAX_ARGUMENT_BYTES {
                return Err(Error::unsupported("passing 1 GiB or more by value"));
            }
            all.places.push(Passing::Copy(start as i32));
            all.stack_size = end.max(start + 1).next_multiple_of(8) as i32;
        } else if group
            .iter()
            .any(|it| class_of(it.ty) != class_of(ty) || it.ty.bits() != ty.bits())
        {
            return Err(Error::unsupported("passing an array of mixed structures on AArch64"));
        } else if attrs.flags.contains(ParamFlags::SRET) {
            all.places.push(Passing::Reg(RESULT_ADDRESS));
        } else {
            let is_pair = group.len() > 1 && ty == Type::I64 && attrs.align == Some(STACK_ALIGN);
            let is_overaligned =
                class_of(ty) != Class::Int && attrs.stack_align >= Some(STACK_ALIGN);
            place(&mut all, ty, group.len(), is_pair || is_overaligned || ty.bits() == 128);
        }
    }
    Ok(all)
}

fn place(all: &mut Arguments, ty: Type, count: usize, is_aligned: bool) {
    let (class, size) = (class_of(ty), ty.bits().div_ceil(8) as i32);
    let used = &mut all.used[class as usize];
    *used += u8::from(is_aligned && class == Class::Int) & *used;
    if usize::from(*used) + count <= ARGUMENT_REGISTERS.into() {
        let first = std::mem::replace(used, *used + count as u8);
        all.places.extend((first..*used).map(|number| Passing::Reg(register(class, number))));
    } else {
        *used = ARGUMENT_REGISTERS;
        let start = if is_aligned { (all.stack_size + 15) & -16 } else { all.stack_size };
        all.places.extend((0..count as i32).map(|index| Passing::Stack(start + index * size)));
        all.stack_size = (start + count as i32 * size + 7) & -8;
    }
}
