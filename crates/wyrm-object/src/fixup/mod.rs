//! References to addresses that are not known yet.

pub(crate) mod aarch64;
pub(crate) mod amdgpu;
pub(crate) mod riscv;

use self::aarch64::A64Field;
use self::amdgpu::AmdField;
use self::riscv::RvField;
use crate::error::Error;

/// A symbol, numbered from zero in the order of [`Object::declare`](crate::Object::declare).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u32);

/// A position in a chunk, numbered from zero in the order of creation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

/// Something that has an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    /// A label of the chunk that holds the reference.
    Label(Label),
    Symbol(SymbolId),
    /// A label of the chunk that defines the symbol, such as a block of another function.
    LabelIn(SymbolId, Label),
    /// The place that is this many bytes after a symbol, before the linker shortens any code.
    After(SymbolId, u32),
}

impl From<Label> for Target {
    fn from(label: Label) -> Self {
        Self::Label(label)
    }
}

impl From<SymbolId> for Target {
    fn from(symbol: SymbolId) -> Self {
        Self::Symbol(symbol)
    }
}

impl Target {
    pub(crate) fn symbol_mut(&mut self) -> Option<&mut SymbolId> {
        match self {
            Self::Label(_) => None,
            Self::Symbol(symbol) | Self::LabelIn(symbol, _) | Self::After(symbol, _) => {
                Some(symbol)
            }
        }
    }
}

/// How a field is computed from its target. "Relative" means relative to the field itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FixupKind {
    Absolute8,
    Absolute16,
    Absolute32,
    /// An address that the instruction sign-extends.
    Absolute32Signed,
    Absolute64,
    Relative8,
    Relative16,
    Relative32,
    Relative64,
    /// Relative, and through the procedure linkage table if the target is in another module.
    Plt32,
    /// The relative address of the target's entry in the global offset table.
    GotRelative32,
    /// As `GotRelative32`, in an instruction that the linker may rewrite to skip the table.
    GotRelative32Relaxable,
    /// As `GotRelative32Relaxable`, in an instruction with a REX prefix.
    GotRelative32RexRelaxable,
    /// The relative address of the argument of `__tls_get_addr` for a variable.
    TlsGeneralDynamic,
    /// The relative address of the argument of `__tls_get_addr` for this module's block.
    TlsLocalDynamic,
    /// A variable's offset in its module's thread-local block.
    TlsModuleOffset32,
    TlsModuleOffset64,
    /// The relative address of the table entry that holds the offset from the thread pointer.
    TlsInitialExec,
    /// A variable's offset from the thread pointer.
    TlsLocalExec,
    TlsLocalExec64,
    /// The distance from the global offset table to the target.
    GotOffset64,
    A64(A64Field),
    Amd(AmdField),
    RiscV(RvField),
    /// In a sequence of instructions that the linker may shorten.
    Relaxable(RvField),
}

impl FixupKind {
    /// The width of the field in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Absolute8 | Self::Relative8 => 1,
            Self::Absolute16 | Self::Relative16 => 2,
            Self::Absolute64 | Self::Relative64 | Self::GotOffset64 => 8,
            Self::TlsModuleOffset64 | Self::TlsLocalExec64 => 8,
            Self::RiscV(field) => field.size(),
            _ => 4,
        }
    }

    /// The kind for a plain address in a field of 1, 2, 4 or 8 bytes.
    pub const fn absolute(size: usize) -> Self {
        match size {
            1 => Self::Absolute8,
            2 => Self::Absolute16,
            4 => Self::Absolute32,
            _ => Self::Absolute64,
        }
    }

    /// The kind for a distance in a field of 1, 2, 4 or 8 bytes.
    pub const fn relative(size: usize) -> Self {
        match size {
            1 => Self::Relative8,
            2 => Self::Relative16,
            4 => Self::Relative32,
            _ => Self::Relative64,
        }
    }

    /// Whether the value is the distance to the target, and so is known within one section.
    pub const fn is_distance(self) -> bool {
        use FixupKind::*;
        matches!(self, Relative8 | Relative16 | Relative32 | Relative64 | Plt32)
            || matches!(self, A64(field) if field.is_distance())
            || matches!(self, Amd(AmdField::Branch))
            || matches!(self, RiscV(field) if field.distance_bits().is_some())
    }

    /// Whether only the target's address matters, so that its section can stand in for it.
    pub(crate) const fn needs_only_address(self) -> bool {
        use FixupKind::*;
        self.is_distance()
            || matches!(self, Absolute8 | Absolute16 | Absolute32 | Absolute32Signed | Absolute64)
            || matches!(self, A64(field) if field.needs_only_address())
            || matches!(self, Amd(AmdField::Low | AmdField::High))
    }

    /// Whether the target must be a thread-local variable.
    pub const fn is_thread_local(self) -> bool {
        use FixupKind::*;
        matches!(self, TlsGeneralDynamic | TlsLocalDynamic | TlsModuleOffset32 | TlsModuleOffset64)
            || matches!(self, TlsInitialExec | TlsLocalExec | TlsLocalExec64)
            || matches!(self, A64(field) if field.is_thread_local())
            || matches!(self, RiscV(field) | Relaxable(field) if field.is_thread_local())
    }

    /// Whether the linker may remove bytes here.
    #[inline]
    pub const fn shrinks(self) -> bool {
        matches!(self, Self::Relaxable(_) | Self::RiscV(RvField::Padding))
    }

    /// What follows a symbol in assembly text to ask for this kind.
    pub const fn modifier(self) -> &'static str {
        use FixupKind::*;
        match self {
            Plt32 => "@PLT",
            GotRelative32 | GotRelative32Relaxable | GotRelative32RexRelaxable => "@GOTPCREL",
            TlsGeneralDynamic => "@TLSGD",
            TlsLocalDynamic => "@TLSLD",
            TlsModuleOffset32 | TlsModuleOffset64 => "@DTPOFF",
            TlsInitialExec => "@GOTTPOFF",
            TlsLocalExec | TlsLocalExec64 => "@TPOFF",
            GotOffset64 => "@GOTOFF",
            Amd(field) => field.modifier(),
            _ => "",
        }
    }

    /// Stores `value` in the field at the start of `bytes`.
    pub fn store(self, value: i64, bytes: &mut [u8]) -> Result<(), Error> {
        if !self.holds(value) {
            return Err(Error::OutOfRange { value, bytes: self.size() });
        }
        match self {
            Self::A64(field) => field.store(value, bytes),
            Self::Amd(field) => field.store(value, bytes),
            Self::RiscV(field) => field.store(value, bytes),
            _ => bytes[..self.size()].copy_from_slice(&value.to_le_bytes()[..self.size()]),
        }
        Ok(())
    }

    /// Whether the field can store this value.
    pub fn holds(self, value: i64) -> bool {
        match self {
            Self::A64(field) => return field.bits(value).is_some(),
            Self::Amd(field) => return field.holds(value),
            Self::RiscV(field) | Self::Relaxable(field) => return field.holds(value),
            _ => {}
        }
        let unused = 64 - 8 * self.size();
        let fits_signed = value << unused >> unused == value;
        let is_signed = self.is_distance() || self == Self::Absolute32Signed;
        fits_signed || (!is_signed && value.leading_zeros() as usize >= unused)
    }
}

/// A field whose value is `target + addend`, less the address of `minus` if there is one.
#[derive(Debug, Clone, Copy)]
pub struct Fixup {
    pub offset: u64,
    pub kind: FixupKind,
    pub target: Target,
    pub minus: Option<Target>,
    pub addend: i64,
}
