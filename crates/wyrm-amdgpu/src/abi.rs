//! Where things are when a kernel starts and when a function is called.
//!
//! Calls follow LLVM's convention. Arguments and results take a vector register for each 32 bits,
//! and arguments past the last one go at the start of the callee's frame. The stack grows upward.

use bitflags::bitflags;
use wyrm_ir::{Function, Intrinsic, Module};

use crate::encoding::Reg;

pub const ARGUMENT_REGISTERS: u32 = 31;
/// Kept from the allocator, for far branches and for frames.
pub const SCRATCH: Reg = Reg::scalar(28, 2);
pub const RETURN_ADDRESS: Reg = Reg::scalar(30, 2);
pub const STACK_POINTER: Reg = Reg::scalar(32, 1);
pub const FRAME_POINTER: Reg = Reg::scalar(33, 1);
pub const STACK_ALIGNMENT: u32 = 16;
/// The most private memory that a lane can have, in bytes.
pub const MAX_FRAME: u64 = 131_056;

/// Whether a function may leave the register changed. A caller assumes the most that any recent
/// LLVM allows.
pub fn is_clobbered(unit: u32) -> bool {
    match unit.checked_sub(Reg::FIRST_VECTOR) {
        Some(number) => number < 40 || number & 8 == 0,
        None => unit < 30 || unit == Reg::VCC.first || (40..96).contains(&unit) && unit & 8 != 0,
    }
}

/// Whether a function that uses the register saves it, which is the most that any LLVM expects.
pub fn is_saved(unit: u32) -> bool {
    (30..Reg::VCC.first).contains(&unit) || !is_clobbered(unit)
}

/// Where a kernel's hidden arguments start.
pub fn hidden_offset(module: &Module, kernel: &Function) -> u64 {
    let places = module.signatures[kernel.signature].kernel_arguments(&module.types);
    places.last().map_or(0, |last| last.offset + last.size).next_multiple_of(8)
}

bitflags! {
    /// What the hardware or the caller must provide besides the arguments.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Inputs: u16 {
        const DISPATCH = 1 << 0;
        const QUEUE = 1 << 1;
        const ARGUMENTS = 1 << 2;
        const DISPATCH_ID = 1 << 3;
        const GROUP_X = 1 << 4;
        const GROUP_Y = 1 << 5;
        const GROUP_Z = 1 << 6;
        /// The three ids of a lane share a register, ten bits each.
        const ITEM_X = 1 << 7;
        const ITEM_Y = 1 << 8;
        const ITEM_Z = 1 << 9;
        const ITEMS = Self::ITEM_X.bits() | Self::ITEM_Y.bits() | Self::ITEM_Z.bits();
        /// The address of the hidden arguments, which follow a kernel's own.
        const HIDDEN = 1 << 10;
    }
}

impl Inputs {
    /// Where a called function finds each.
    pub const PASSED: [(Self, Reg); 8] = [
        (Self::DISPATCH, Reg::scalar(4, 2)),
        (Self::QUEUE, Reg::scalar(6, 2)),
        (Self::HIDDEN, Reg::scalar(8, 2)),
        (Self::DISPATCH_ID, Reg::scalar(10, 2)),
        (Self::GROUP_X, Reg::scalar(12, 1)),
        (Self::GROUP_Y, Reg::scalar(13, 1)),
        (Self::GROUP_Z, Reg::scalar(14, 1)),
        (Self::ITEMS, Reg::vector(ARGUMENT_REGISTERS, 1)),
    ];

    pub fn of(intrinsic: Intrinsic) -> Self {
        match intrinsic {
            Intrinsic::AmdDispatchPtr => Self::DISPATCH,
            Intrinsic::AmdQueuePtr => Self::QUEUE,
            Intrinsic::AmdKernargPtr => Self::ARGUMENTS,
            Intrinsic::AmdImplicitArgPtr => Self::HIDDEN,
            Intrinsic::AmdDispatchId => Self::DISPATCH_ID,
            Intrinsic::AmdWorkgroupIdX => Self::GROUP_X,
            Intrinsic::AmdWorkgroupIdY => Self::GROUP_Y,
            Intrinsic::AmdWorkgroupIdZ => Self::GROUP_Z,
            Intrinsic::AmdWorkitemIdX => Self::ITEM_X,
            Intrinsic::AmdWorkitemIdY => Self::ITEM_Y,
            Intrinsic::AmdWorkitemIdZ => Self::ITEM_Z,
            _ => Self::empty(),
        }
    }

    /// How many scalar registers come before the work-group's ids. In waves of 32, gfx1100 needs at
    /// least 16 to be set up in all.
    pub fn user_registers(self) -> u32 {
        16 - (self & (Self::GROUP_X | Self::GROUP_Y | Self::GROUP_Z)).bits().count_ones()
    }

    /// Where a kernel that asks for these inputs finds each.
    pub fn at_launch(self) -> Vec<(Self, Reg)> {
        let present = |all: &'static [Self]| {
            all.iter().copied().filter(move |&it| self.contains(it)).zip(0..)
        };
        let pointers = present(&[Self::DISPATCH, Self::QUEUE, Self::ARGUMENTS, Self::DISPATCH_ID]);
        let groups = present(&[Self::GROUP_X, Self::GROUP_Y, Self::GROUP_Z]);
        (pointers.map(|(input, index)| (input, Reg::scalar(2 * index, 2))))
            .chain(
                groups.map(|(input, index)| (input, Reg::scalar(self.user_registers() + index, 1))),
            )
            .chain([(Self::ITEMS, Reg::vector(0, 1))])
            .collect()
    }
}
