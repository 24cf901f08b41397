//! An instruction, and the search for its form.

use super::class::{self, Classes};
use super::form::{Form, MAX_OPERANDS, Role};
use super::operand::Operand;
use super::table::Mnemonic;

/// A prefix that modifies an instruction, with its byte as the value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Prefix {
    Lock = 0xF0,
    Repne = 0xF2,
    Rep = 0xF3,
    /// Exempts an indirect branch from control-flow tracking.
    NoTrack = 0x3E,
    /// Only pads an instruction with 64-bit operands.
    Data16 = 0x66,
}

impl Prefix {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Lock => "lock",
            Self::Repne => "repne",
            Self::Rep => "rep",
            Self::NoTrack => "notrack",
            Self::Data16 => "data16",
        }
    }
}

/// An instruction with its explicit operands, in Intel's order: the destination comes first.
#[derive(Debug, Clone, Copy)]
pub struct Inst {
    pub mnemonic: Mnemonic,
    pub prefix: Option<Prefix>,
    count: u8,
    operands: [Operand; MAX_OPERANDS],
}

impl Inst {
    #[inline]
    pub fn new(mnemonic: Mnemonic, operands: &[Operand]) -> Self {
        let mut inst =
            Self { mnemonic, prefix: None, count: 0, operands: [Operand::Imm(0); MAX_OPERANDS] };
        operands.iter().for_each(|&operand| inst.push(operand));
        inst
    }

    pub fn with_prefix(self, prefix: Prefix) -> Self {
        Self { prefix: Some(prefix), ..self }
    }

    /// Adds an operand. There can be four.
    #[inline]
    pub fn push(&mut self, operand: Operand) {
        self.operands[usize::from(self.count)] = operand;
        self.count += 1;
    }

    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.count.into()]
    }

    pub fn operands_mut(&mut self) -> &mut [Operand] {
        &mut self.operands[..self.count.into()]
    }

    #[inline]
    pub(super) fn classes(&self) -> [Classes; MAX_OPERANDS] {
        let mut classes = [class::ABSENT; MAX_OPERANDS];
        for (classes, operand) in classes.iter_mut().zip(self.operands()) {
            *classes = class::of(operand);
        }
        classes
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("invalid operands for instruction '{}'", .0.name())]
pub struct NoSuchForm(pub Mnemonic);

/// The shortest form that takes the instruction's operands.
#[inline]
pub fn find_form(inst: &Inst) -> Option<&'static Form> {
    inst.mnemonic.form_for(&inst.classes())
}

/// The roles of the register operands in every form with that many operands. Empty if there is none.
#[inline]
pub fn roles(mnemonic: Mnemonic, operand_count: usize) -> &'static [Role] {
    let form = mnemonic.forms().iter().find(|form| usize::from(form.count) == operand_count);
    form.map_or(&[], Form::roles)
}

#[inline]
pub fn reads_flags(mnemonic: Mnemonic) -> bool {
    mnemonic.forms()[0].reads_flags
}

#[inline]
pub fn writes_flags(mnemonic: Mnemonic) -> bool {
    mnemonic.forms()[0].writes_flags
}
