//! The operands of an instruction.

use wyrm_object::{FixupKind, Label, SymbolId, Target};

use super::register::Reg;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Reg(Reg),
    Mem(Mem),
    /// A number. It may be given signed or unsigned at the width of the operation.
    Imm(i64),
    /// An address plus an offset: the destination of a branch, or else an immediate.
    Address(Reference, i64),
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<Mem> for Operand {
    fn from(mem: Mem) -> Self {
        Self::Mem(mem)
    }
}

impl From<Label> for Operand {
    fn from(label: Label) -> Self {
        Self::Address(Reference::new(label, Modifier::None), 0)
    }
}

impl From<SymbolId> for Operand {
    fn from(symbol: SymbolId) -> Self {
        Self::Address(Reference::new(symbol, Modifier::None), 0)
    }
}

/// Memory at `segment:[base + index * scale + displacement + reference]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mem {
    pub base: Option<Reg>,
    pub index: Option<Reg>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub displacement: i32,
    pub reference: Option<Reference>,
    pub segment: Option<Segment>,
    /// How many bytes are accessed. Zero suits any form, so it leaves the choice to the other
    /// operands.
    pub size: u8,
}

impl Mem {
    pub const fn absolute(displacement: i32) -> Self {
        Self {
            base: None,
            index: None,
            scale: 1,
            displacement,
            reference: None,
            segment: None,
            size: 0,
        }
    }

    pub const fn base(base: Reg, displacement: i32) -> Self {
        Self { base: Some(base), ..Self::absolute(displacement) }
    }

    /// `target@modifier(%rip)`.
    pub fn rip(target: impl Into<Target>, modifier: Modifier) -> Self {
        Self { reference: Some(Reference::new(target, modifier)), ..Self::base(Reg::RIP, 0) }
    }

    pub const fn indexed(self, index: Reg, scale: u8) -> Self {
        Self { index: Some(index), scale, ..self }
    }

    pub const fn sized(self, size: u8) -> Self {
        Self { size, ..self }
    }
}

/// The segments that have a base address in 64-bit mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Segment {
    Fs,
    Gs,
}

impl Segment {
    pub fn register(self) -> Reg {
        match self {
            Self::Fs => Reg::FS,
            Self::Gs => Reg::GS,
        }
    }
}

/// A symbol or label in an operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reference {
    pub target: Target,
    pub modifier: Modifier,
}

impl Reference {
    pub fn new(target: impl Into<Target>, modifier: Modifier) -> Self {
        Self { target: target.into(), modifier }
    }
}

/// What a reference stands for instead of its target's address, named as in `name@GOTPCREL`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Modifier {
    None,
    Plt,
    GotPcRel,
    GotOff,
    TlsGd,
    TlsLd,
    DtpOff,
    GotTpOff,
    TpOff,
}

impl Modifier {
    /// Those that assembly text has a name for.
    pub(super) const SPELLED: [Self; 8] = [
        Self::Plt,
        Self::GotPcRel,
        Self::GotOff,
        Self::TlsGd,
        Self::TlsLd,
        Self::DtpOff,
        Self::GotTpOff,
        Self::TpOff,
    ];

    /// The fixup for this modifier. `plain` is the one for an unmodified address in the same field.
    pub(super) fn fixup_kind(self, plain: FixupKind) -> FixupKind {
        match self {
            Self::None => plain,
            Self::Plt => FixupKind::Plt32,
            Self::GotPcRel => FixupKind::GotRelative32,
            Self::TlsGd => FixupKind::TlsGeneralDynamic,
            Self::TlsLd => FixupKind::TlsLocalDynamic,
            Self::DtpOff if plain.size() == 8 => FixupKind::TlsModuleOffset64,
            Self::DtpOff => FixupKind::TlsModuleOffset32,
            Self::GotTpOff => FixupKind::TlsInitialExec,
            Self::GotOff => FixupKind::GotOffset64,
            Self::TpOff if plain.size() == 8 => FixupKind::TlsLocalExec64,
            Self::TpOff => FixupKind::TlsLocalExec,
        }
    }
}
