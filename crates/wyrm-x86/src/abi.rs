//! The System V calling convention: registers, and where arguments and results go.
//!
//! Front ends have already classified C types and legalization has flattened the rest, so only
//! scalars, vectors and `byval` memory arrive here.

use wyrm_codegen::Error;
use wyrm_codegen::registers::{Class, Reg, RegSet, RegisterFile};
use wyrm_codegen::select::class_of;
use wyrm_ir::{Align, CallConv, Param, ParamFlags, Type, Types};

// General registers have their hardware numbers, and the vector registers follow.
pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const R10: Reg = Reg(10);
pub const R11: Reg = Reg(11);
pub const FIRST_XMM: u8 = 16;

pub const fn xmm(number: u8) -> Reg {
    Reg(FIRST_XMM + number)
}

const GENERAL: RegSet = RegSet(0xffff & !(1 << RSP.0));
const VECTOR: RegSet = RegSet(0xffff << FIRST_XMM);
pub const CALLEE_SAVED: RegSet = RegSet::of(&[RBX, RBP, Reg(12), Reg(13), Reg(14), Reg(15)]);
pub const CALLER_SAVED: RegSet = RegSet((GENERAL.0 | VECTOR.0) & !CALLEE_SAVED.0);

pub const INT_ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, Reg(8), Reg(9)];
pub const VECTOR_ARGUMENTS: u8 = 8;
/// The psABI has two of each. LLVM returns larger first-class aggregates in the others.
const INT_RESULTS: [Reg; 3] = [RAX, RDX, RCX];
const VECTOR_RESULTS: u8 = 4;

pub const STACK_ALIGN: Align = Align::from_log2(4);
pub const WORD: Align = Align::from_log2(3);
/// Bytes below the stack pointer that signal handlers leave alone.
pub const RED_ZONE: u32 = 128;

pub const GS_ADDRESS_SPACE: u32 = 256;
pub const FS_ADDRESS_SPACE: u32 = 257;
/// Where the C library keeps the stack protector's value, from the thread pointer.
pub const STACK_GUARD_OFFSET: i64 = 0x28;

pub fn register_file(has_frame_pointer: bool, has_wide_vectors: bool) -> RegisterFile {
    let reserved = RegSet::from(has_frame_pointer.then_some(RBP));
    RegisterFile {
        allocatable: [GENERAL - reserved, VECTOR, RegSet::EMPTY],
        callee_saved: CALLEE_SAVED - reserved,
        slot_size: [8, if has_wide_vectors { 32 } else { 16 }, 0],
    }
}

/// The number of a register in unwind tables and debug information. 16 is the return address.
pub fn dwarf_number(reg: Reg) -> u16 {
    use crate::encoding::Reg as Named;
    let named = reg.0.checked_sub(FIRST_XMM).map_or(Named::gpr(reg.0, 8), Named::xmm);
    named.dwarf_number().expect("allocated registers have numbers")
}

pub fn check_convention(convention: CallConv) -> Result<(), Error> {
    match convention {
        CallConv::C | CallConv::FAST | CallConv::COLD | CallConv::X86_64_SYSV => Ok(()),
        CallConv(number) => Err(Error::unsupported(format!("calling convention {number}"))),
    }
}

/// Where one argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Reg(Reg),
    /// At this offset in the argument area.
    Stack(u64),
    /// The argument is a pointer, and the area holds a copy of what it points to.
    Copy {
        offset: u64,
        size: u64,
    },
}

/// Hands out argument registers and stack space, in order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arguments {
    pub ints: u8,
    pub vectors: u8,
    pub stack_size: u64,
    pub stack_align: Align,
    /// The first half of a split integer went on the stack.
    is_half_on_stack: bool,
}

impl Arguments {
    pub fn next(&mut self, types: &Types, param: &Param) -> Passing {
        let flags = param.attrs.flags;
        if flags.contains(ParamFlags::BYVAL) {
            let size = types.alloc_size(param.attrs.pointee);
            let align = param.attrs.align.unwrap_or_else(|| types.align(param.attrs.pointee));
            return Passing::Copy { offset: self.reserve(size, align), size };
        } else if flags.contains(ParamFlags::NEST) {
            return Passing::Reg(R10);
        }
        let is_split = flags.contains(ParamFlags::SPLIT);
        let ints_needed = 1 + usize::from(is_split);
        let follows_half = std::mem::take(&mut self.is_half_on_stack);
        match class_of(param.ty) {
            Class::Int
                if !follows_half && usize::from(self.ints) + ints_needed <= INT_ARGUMENTS.len() =>
            {
                self.ints += 1;
                Passing::Reg(INT_ARGUMENTS[usize::from(self.ints - 1)])
            }
            Class::Int => {
                self.is_half_on_stack = is_split;
                Passing::Stack(self.reserve(8, if is_split { STACK_ALIGN } else { WORD }))
            }
            Class::Vector if param.ty != Type::F80 && self.vectors < VECTOR_ARGUMENTS => {
                self.vectors += 1;
                Passing::Reg(xmm(self.vectors - 1))
            }
            _ => Passing::Stack(self.reserve(types.alloc_size(param.ty), types.align(param.ty))),
        }
    }

    fn reserve(&mut self, size: u64, align: Align) -> u64 {
        let offset = align.max(WORD).round_up(self.stack_size);
        self.stack_size = offset.saturating_add(WORD.round_up(size)).min(Types::MAX_SIZE);
        self.stack_align = self.stack_align.max(align);
        offset
    }
}

/// Hands out result registers, in order.
#[derive(Default)]
pub struct Results {
    ints: u8,
    vectors: u8,
}

impl Results {
    /// `None` for a `long double`, which is returned on the x87 stack.
    pub fn next(&mut self, ty: Type) -> Result<Option<Reg>, Error> {
        let reg = match class_of(ty) {
            _ if ty == Type::F80 => return Ok(None),
            Class::Int => {
                self.ints += 1;
                INT_RESULTS.get(usize::from(self.ints - 1)).copied()
            }
            _ => {
                self.vectors += 1;
                (self.vectors <= VECTOR_RESULTS).then(|| xmm(self.vectors - 1))
            }
        };
        reg.map(Some).ok_or_else(|| Error::Internal("a result does not fit in registers".into()))
    }
}
