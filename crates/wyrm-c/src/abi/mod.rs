//! How C values travel between functions.
//!
//! The back end knows only where the IR's scalars go. A target's module here turns a C function
//! type into such scalars, and lowering follows the [`Convention`] that results.

pub mod aapcs;
mod gpu;
pub mod riscv;
pub mod sysv;

use smallvec::SmallVec;
use wyrm_ir::target::{Arch, Features};
use wyrm_ir::{Align, ParamFlags, Type as IrType};

use crate::types::{Type, Types};

/// `named` counts the arguments before `...`, if there is one.
pub fn convention(
    types: &Types,
    features: Features,
    result: Type,
    arguments: &[Type],
    named: Option<usize>,
) -> Convention {
    let arguments: &SmallVec<[Type; 8]> =
        &arguments.iter().map(|&it| passed_as(types, it)).collect();
    match types.arch {
        Arch::Amdgpu | Arch::Nvptx | Arch::Spir | Arch::R600 => {
            gpu::convention(types, result, arguments)
        }
        Arch::X86_64 => sysv::convention(types, features, result, arguments, named),
        Arch::RiscV64 => riscv::convention(types, features, result, arguments, named),
        _ => aapcs::convention(types, result, arguments),
    }
}

/// A transparent union is passed as its first member. That differs only if the member is an integer
/// that gets extended.
pub fn passed_as(types: &Types, ty: Type) -> Type {
    let first = types.record(ty).filter(|it| it.is_transparent).and_then(|it| it.fields().next());
    let is_narrow =
        |&it: &Type| types.is_integer(it) && types.size(it) < 4 && types.size(it) == types.size(ty);
    first.map(|it| types[it].ty.unqualified()).filter(is_narrow).unwrap_or(ty)
}

/// A piece of an object that has a register of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub ty: IrType,
    pub offset: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As the one IR value that stands for it, widened as the flags say.
    Direct(IrType, ParamFlags),
    /// As pieces of its image in memory. `void` and empty structures have none.
    Parts(SmallVec<[Part; 2]>),
    /// An argument is copied to the stack. For a result, the caller passes an address.
    Memory { size: u64, align: Align },
}

#[derive(Clone, Debug)]
pub struct Convention {
    /// For an argument in memory, the caller makes a copy anywhere and passes its address.
    pub passes_addresses: bool,
    pub result: Passing,
    pub arguments: SmallVec<[Passing; 4]>,
}

impl Convention {
    /// Whether any value travels in a register of more than 128 bits.
    pub fn has_wide_registers(&self) -> bool {
        self.arguments.iter().chain([&self.result]).any(|passing| match passing {
            Passing::Direct(ty, _) => ty.bits() > 128,
            Passing::Parts(parts) => parts.iter().any(|part| part.ty.bits() > 128),
            Passing::Memory { .. } => false,
        })
    }
}
