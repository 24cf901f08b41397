//! Makes machine IR instructions from rows of the encoding table, which supplies operand roles.

use smallvec::SmallVec;
use wyrm_codegen::mir::{Constraint, InstFlags, Operand, VReg};
use wyrm_codegen::registers::{self, Class, RegSet};

use wyrm_ir::target::Features;

use super::Selector;
use crate::encoding::{self, Mnemonic, Prefix, Role};
use crate::op::{Address, Anchor, Arg, Op, Plain};

pub type Memory = Address<VReg>;
pub use wyrm_codegen::mir::Operands;

/// An explicit operand of an instruction being selected.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Reg(VReg),
    /// A register or its spill slot, where the instruction takes memory.
    Any(VReg),
    /// The value's spill slot.
    Slot(VReg),
    Fixed(VReg, registers::Reg),
    Physical(encoding::Reg),
    Immediate(i64),
    Memory(Memory),
}

impl From<VReg> for Source {
    #[inline]
    fn from(vreg: VReg) -> Self {
        Self::Reg(vreg)
    }
}

impl From<Memory> for Source {
    #[inline]
    fn from(memory: Memory) -> Self {
        Self::Memory(memory)
    }
}

impl From<encoding::Reg> for Source {
    fn from(reg: encoding::Reg) -> Self {
        Self::Physical(reg)
    }
}

/// An operand and its size in bytes. A vector register's size matters only if it turns out to be
/// a spill slot.
pub type Sized = (Source, u8);

/// Stands for the size of the vectors that the instruction being selected works on.
pub const WHOLE: u8 = u8::MAX;

#[inline]
pub fn immediate(value: i64) -> Sized {
    (Source::Immediate(value), 0)
}

/// What an instruction has besides its explicit operands.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    /// Receives the new value of the register operand that is both read and written.
    pub result: Option<VReg>,
    pub implicit: &'a [Operand],
    pub prefix: Option<Prefix>,
    /// The first two operands may be exchanged.
    pub commutes: bool,
}

impl Selector<'_> {
    /// An instruction whose operands are each either read or written.
    #[inline]
    pub(super) fn emit(&mut self, mnemonic: Mnemonic, args: &[Sized]) {
        self.emit_with(mnemonic, args, Extras::default());
    }

    /// An instruction that turns its first operand into `result`.
    #[inline]
    pub(super) fn modify(&mut self, mnemonic: Mnemonic, result: VReg, args: &[Sized]) {
        self.emit_with(mnemonic, args, Extras { result: Some(result), ..Extras::default() });
    }

    /// Like [`Self::modify`], into a new register.
    pub(super) fn modified(&mut self, mnemonic: Mnemonic, class: Class, args: &[Sized]) -> VReg {
        let result = self.temporary(class);
        self.modify(mnemonic, result, args);
        result
    }

    pub(super) fn emit_with(&mut self, mnemonic: Mnemonic, args: &[Sized], extras: Extras<'_>) {
        if self.has(Features::AVX)
            && let Some(avx) = mnemonic.with_avx()
        {
            // The AVX form needs no tie between its result and an operand.
            let is_tied = encoding::roles(mnemonic, args.len()).first() == Some(&Role::ReadWrite);
            let result = extras.result.filter(|_| is_tied).map(|result| (result.into(), args[0].1));
            let args: SmallVec<[Sized; 4]> =
                result.into_iter().chain(args.iter().copied()).collect();
            return self.emit_with(
                avx,
                &args,
                Extras { commutes: extras.commutes && is_tied, ..extras },
            );
        }
        let roles = encoding::roles(mnemonic, args.len());
        debug_assert_eq!(roles.len(), args.len(), "{mnemonic:?}");
        let mut plain = Plain {
            mnemonic,
            prefix: extras.prefix,
            args: [Arg::None; 4],
            address: Address::at(Anchor::None, 0),
            immediate: 0,
        };
        let (mut operands, mut flags) = (Operands::new(), InstFlags::empty());
        // An instruction can have only one operand in memory.
        let mut has_memory =
            args.iter().any(|arg| matches!(arg.0, Source::Memory(_) | Source::Slot(_)));
        for ((&(source, size), &role), arg) in args.iter().zip(roles).zip(&mut plain.args) {
            let size = if size == WHOLE { self.vector_size } else { size };
            let (vreg, constraint) = match source {
                Source::Any(vreg) if role == Role::Read && !has_memory => {
                    has_memory = true;
                    (vreg, Constraint::RegOrSlot)
                }
                Source::Reg(vreg) | Source::Any(vreg) => (vreg, Constraint::Reg),
                Source::Slot(vreg) => (vreg, Constraint::Slot),
                Source::Fixed(vreg, reg) => (vreg, Constraint::Fixed(reg)),
                Source::Physical(reg) => {
                    *arg = Arg::Physical(reg);
                    continue;
                }
                Source::Immediate(value) => {
                    (*arg, plain.immediate) = (Arg::Immediate, value);
                    continue;
                }
                Source::Memory(memory) => {
                    *arg = Arg::Memory { size };
                    plain.address = attach(memory, &mut operands, &mut flags);
                    continue;
                }
            };
            let index = operands.len() as u8;
            *arg = Arg::Operand { index, size };
            match role {
                Role::Read => operands.push(Operand::read(vreg).with(constraint)),
                Role::Write => operands.push(Operand::write(vreg).with(constraint)),
                Role::ReadWrite => {
                    let result = extras.result.expect("a modified register has a result");
                    let tie = if constraint == Constraint::Reg {
                        Constraint::Reuse(index + 1)
                    } else {
                        constraint
                    };
                    operands.push(Operand::write(result).with(tie));
                    operands.push(Operand::read(vreg).with(constraint));
                }
            }
        }
        let has_two_registers = operands.len() == 3
            && plain.args.iter().all(|arg| matches!(arg, Arg::Operand { .. } | Arg::None));
        flags.set(InstFlags::COMMUTES, extras.commutes && has_two_registers);
        operands.extend_from_slice(extras.implicit);
        self.add(Op::Plain(plain), &operands, flags);
    }

    /// An operation that clobbers no register.
    #[inline]
    pub(super) fn add(&mut self, op: Op, operands: &[Operand], flags: InstFlags) {
        let op = self.operations.ops.push(op);
        self.push(op, operands, RegSet::EMPTY, flags);
    }
}

/// Adds the registers of an address to an instruction's operands.
#[inline]
pub fn attach(memory: Memory, operands: &mut Operands, flags: &mut InstFlags) -> Address<u8> {
    if memory.anchor.is_in_frame() {
        *flags |= InstFlags::USES_FRAME;
    }
    memory.map(|vreg| {
        operands.push(Operand::read(vreg));
        operands.len() as u8 - 1
    })
}
