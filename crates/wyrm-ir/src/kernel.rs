//! What is particular to a GPU kernel: the kinds of its metadata and the layout of its arguments.

use crate::align::Align;
use crate::attributes::ParamFlags;
use crate::{Signature, Types};

/// A kind of metadata on a kernel. Each is a tuple, of three numbers or of an entry per argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelNote {
    AddressSpaces,
    AccessQualifiers,
    Types,
    BaseTypes,
    TypeQualifiers,
    Names,
    RequiredSize,
    SizeHint,
}

impl KernelNote {
    /// With the names that LLVM attaches them by.
    pub const ALL: [(Self, &str); 8] = [
        (Self::AddressSpaces, "kernel_arg_addr_space"),
        (Self::AccessQualifiers, "kernel_arg_access_qual"),
        (Self::Types, "kernel_arg_type"),
        (Self::BaseTypes, "kernel_arg_base_type"),
        (Self::TypeQualifiers, "kernel_arg_type_qual"),
        (Self::Names, "kernel_arg_name"),
        (Self::RequiredSize, "reqd_work_group_size"),
        (Self::SizeHint, "work_group_size_hint"),
    ];
}

/// Where the host puts an argument.
#[derive(Clone, Copy, Debug)]
pub struct KernelArgument {
    pub offset: u64,
    pub size: u64,
    pub align: Align,
}

impl Signature {
    /// A kernel's arguments are laid out like a struct. One that is `byref` is there itself.
    pub fn kernel_arguments(&self, types: &Types) -> Vec<KernelArgument> {
        let mut end = 0;
        let place = |param: &crate::Param| {
            let is_inline = param.attrs.flags.intersects(ParamFlags::BYREF | ParamFlags::BYVAL);
            let ty = if is_inline { param.attrs.pointee } else { param.ty };
            let align = param.attrs.align.filter(|_| is_inline).unwrap_or(types.align(ty));
            let (offset, size) = (align.round_up(end), types.alloc_size(ty));
            end = (offset + size).min(Types::MAX_SIZE);
            KernelArgument { offset, size, align }
        };
        self.params.iter().map(place).collect()
    }
}
