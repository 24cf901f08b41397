//! The operands of an instruction.

use std::fmt;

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

    /// The part in parentheses in AT&T syntax, if there is one.
    pub fn registers(self) -> impl fmt::Display {
        fmt::from_fn(move |f| match (self.base, self.index, self.scale) {
            (None, None, _) => Ok(()),
            (Some(base), None, _) => write!(f, "({base})"),
            (Some(base), Some(index), 1) => write!(f, "({base},{index})"),
            (Some(base), Some(index), scale) => write!(f, "({base},{index},{scale})"),
            (None, Some(index), scale) => write!(f, "(,{index},{scale})"),
        })
    }
}

/// The segments that have a base address in 64-bit mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Segment {
    Fs,
    Gs,
}

impl Segment {
    /// What precedes an address in AT&T syntax.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Fs => "%fs:",
            Self::Gs => "%gs:",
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
    TlsGd,
    TlsLd,
    DtpOff,
    GotTpOff,
    TpOff,
}

impl Modifier {
    /// What follows the name in assembly text.
    pub fn suffix(self) -> &'static str {
        self.fixup_kind(FixupKind::Absolute32).modifier()
    }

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
            Self::TpOff => FixupKind::TlsLocalExec,
        }
    }
}
