//! The psABI: registers, and where arguments go.
//!
//! The allocator has 64 numbers and prefers low ones. So they are not the hardware's: those that
//! compressed instructions can name come first, and vectors share numbers with the last floats.

use wyrm_codegen::Error;
use wyrm_codegen::calls::{Arguments, Passing};
use wyrm_codegen::registers::{Class, Reg, RegSet, RegisterFile};
use wyrm_ir::{Align, CallConv, ParamFlags, Signature, Type};

pub const STACK_ALIGN: Align = Align::from_log2(4);
/// Of the integers and of the floats.
pub const ARGUMENT_REGISTERS: u8 = 8;

/// The hardware's numbers for the frame pointer, and for `t6`, which is never allocated so that
/// emission can use it.
pub const FP: i32 = 8;
pub const SCRATCH: i32 = 31;

pub const A0: Reg = Reg(0);
/// `t1`
pub const TAIL_TARGET: Reg = Reg(8);
pub const FRAME_POINTER: Reg = Reg(14);
const FIRST_FLOAT: u8 = 26;
const FIRST_VECTOR: u8 = 42;
const FIRST_SAVED_FLOAT: u8 = 46;
/// From here on, registers are never allocated.
pub const FIRST_RESERVED: u8 = 58;

/// The hardware's number for each register, without vectors. `t0` is last of its kind, since a jump
/// through it counts as a return.
#[rustfmt::skip]
const NUMBERS: [u8; Reg::LIMIT] = [
    10, 11, 12, 13, 14, 15, 16, 17, 6, 7, 28, 29, 30, 5,
    8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27,
    10, 11, 12, 13, 14, 15, 16, 17, 0, 1, 2, 3, 4, 5, 6, 7, 28, 29, 30, 31,
    8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27,
    0, 1, 2, 3, 4, 31,
];

const fn span(start: u8, end: u8) -> RegSet {
    RegSet((1 << end) - (1 << start))
}

/// What the allocator's numbers mean in one function. With vectors, `v8` to `v23` take the place of
/// sixteen floats, among them all that a callee saves.
#[derive(Clone, Copy, Default)]
pub struct Numbering {
    pub has_vectors: bool,
}

impl Numbering {
    #[inline]
    pub fn class(self, reg: Reg) -> Class {
        match reg.0 {
            ..FIRST_FLOAT | FIRST_RESERVED.. => Class::Int,
            FIRST_VECTOR.. if self.has_vectors => Class::Lanes,
            _ => Class::Vector,
        }
    }

    /// The number that stands for a register in an instruction.
    #[inline]
    pub fn number(self, reg: Reg) -> i32 {
        let is_vector = self.has_vectors && self.class(reg) == Class::Lanes;
        (if is_vector { reg.0 - FIRST_VECTOR + 8 } else { NUMBERS[reg.index()] }).into()
    }

    pub fn dwarf_number(self, reg: Reg) -> u16 {
        self.number(reg) as u16 + [0, 32, 96][self.class(reg) as usize]
    }

    /// The register with this number in DWARF, and its class.
    pub fn find(number: u16) -> Option<(Reg, Class)> {
        let numbering = Self { has_vectors: number >= 96 };
        let reg =
            (0..Reg::LIMIT as u8).map(Reg).find(|&it| numbering.dwarf_number(it) == number)?;
        Some((reg, numbering.class(reg)))
    }

    fn callee_saved(self) -> RegSet {
        let floats =
            if self.has_vectors { RegSet::EMPTY } else { span(FIRST_SAVED_FLOAT, FIRST_RESERVED) };
        span(FRAME_POINTER.0, FIRST_FLOAT) | floats
    }

    pub fn caller_saved(self) -> RegSet {
        span(0, FIRST_RESERVED) - self.callee_saved()
    }

    pub fn register_file(self, has_frame_pointer: bool) -> RegisterFile {
        let taken = has_frame_pointer.then_some(FRAME_POINTER);
        let split = if self.has_vectors { FIRST_VECTOR } else { FIRST_RESERVED };
        RegisterFile {
            allocatable: [
                span(0, FIRST_FLOAT) - taken,
                span(FIRST_FLOAT, split),
                span(split, FIRST_RESERVED),
            ],
            callee_saved: self.callee_saved() - taken,
            slot_size: [8, 8, 16],
        }
    }
}

/// Whether a callee must keep this register, given as in a function without vectors.
pub fn is_preserved(reg: Reg) -> bool {
    Numbering::default().callee_saved().contains(reg)
}

pub fn argument_register(class: Class, number: u8) -> Reg {
    Reg([0, FIRST_FLOAT, FIRST_VECTOR][class as usize] + number)
}

/// The places of a signature's parameters. A float goes where an integer would if it comes after
/// `...`, or if its own registers are used up.
pub fn arguments(signature: &Signature) -> Result<Arguments, Error> {
    if !matches!(signature.convention, CallConv::C | CallConv::FAST | CallConv::COLD) {
        return Err(Error::unsupported(format!("calling convention {}", signature.convention.0)));
    }
    let (mut all, named) = (Arguments::default(), signature.fixed_params().len());
    for (index, param) in signature.params.iter().enumerate() {
        let (ty, flags, is_named) = (param.ty, param.attrs.flags, index < named);
        let [integers, floats, vectors] = &mut all.used;
        let is_pair = ty == Type::I64 && flags.contains(ParamFlags::SPLIT);
        *integers += u8::from(is_pair && !is_named) & *integers;
        let (class, used) = match ty {
            _ if flags.intersects(ParamFlags::BYVAL | ParamFlags::NEST) => {
                return Err(Error::unsupported("a `byval` or `nest` parameter on RISC-V"));
            }
            _ if ty.is_vector() && is_named && *vectors < FIRST_RESERVED - FIRST_VECTOR => {
                (Class::Lanes, vectors)
            }
            _ if ty.is_vector() => {
                return Err(Error::unsupported(
                    "passing over 16 vectors on RISC-V, or one after `...`",
                ));
            }
            _ if ty.is_float() && is_named && *floats < ARGUMENT_REGISTERS => {
                (Class::Vector, floats)
            }
            _ if *integers < ARGUMENT_REGISTERS => (Class::Int, integers),
            _ => {
                let start = if is_pair { (all.stack_size + 15) & -16 } else { all.stack_size };
                all.places.push(Passing::Stack(start));
                all.stack_size = start + 8;
                continue;
            }
        };
        all.places.push(Passing::Reg(argument_register(class, *used)));
        *used += 1;
    }
    Ok(all)
}
