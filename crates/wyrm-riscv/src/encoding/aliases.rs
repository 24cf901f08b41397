//! Other names for instructions, with some operands fixed, repeated or reordered.

use self::Slot::{Is, Op};
use super::Form::{self, *};
use super::Inst;

/// Where an argument of the real instruction comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// The alias's operand with this index.
    Op(u8),
    Is(i32),
}

pub type Alias = (&'static str, Form, &'static [Slot]);

const A: Slot = Op(0);
const B: Slot = Op(1);
const C: Slot = Op(2);
const D: Slot = Op(3);
const ZERO: Slot = Is(0);
const RA: Slot = Is(1);
const FLAGS: Slot = Is(1);
const MODE: Slot = Is(2);
const BOTH: Slot = Is(3);

/// Those that the printer prefers. They keep their operands in order.
#[rustfmt::skip]
pub const PREFERRED: &[Alias] = &[
    ("nop", Addi, &[ZERO, ZERO, ZERO]), ("li", Addi, &[A, ZERO, B]), ("mv", Addi, &[A, B, ZERO]),
    ("sext.w", Addiw, &[A, B, ZERO]), ("zext.w", AddUw, &[A, B, ZERO]), ("not", Xori, &[A, B, Is(-1)]),
    ("neg", Sub, &[A, ZERO, B]), ("negw", Subw, &[A, ZERO, B]),
    ("seqz", Sltiu, &[A, B, Is(1)]), ("snez", Sltu, &[A, ZERO, B]),
    ("beqz", Beq, &[A, ZERO, B]), ("bnez", Bne, &[A, ZERO, B]), ("bltz", Blt, &[A, ZERO, B]),
    ("bgez", Bge, &[A, ZERO, B]), ("bgtz", Blt, &[ZERO, A, B]), ("blez", Bge, &[ZERO, A, B]),
    ("j", Jal, &[ZERO, A]), ("ret", Jalr, &[ZERO, ZERO, RA]), ("jr", Jalr, &[ZERO, ZERO, A]),
    ("jalr", Jalr, &[RA, ZERO, A]),
    ("fmv.s", FsgnjS, &[A, B, B]), ("fneg.s", FsgnjnS, &[A, B, B]), ("fabs.s", FsgnjxS, &[A, B, B]),
    ("fmv.d", FsgnjD, &[A, B, B]), ("fneg.d", FsgnjnD, &[A, B, B]), ("fabs.d", FsgnjxD, &[A, B, B]),
    ("csrr", Csrrs, &[A, B, ZERO]), ("csrw", Csrrw, &[ZERO, A, B]),
];

#[rustfmt::skip]
pub const ACCEPTED: &[Alias] = &[
    ("move", Addi, &[A, B, ZERO]), ("zext.b", Andi, &[A, B, Is(255)]),
    ("sltz", Slt, &[A, B, ZERO]), ("sgtz", Slt, &[A, ZERO, B]), ("sgt", Slt, &[A, C, B]), ("sgtu", Sltu, &[A, C, B]),
    ("bgt", Blt, &[B, A, C]), ("ble", Bge, &[B, A, C]), ("bgtu", Bltu, &[B, A, C]), ("bleu", Bgeu, &[B, A, C]),
    ("jal", Jal, &[RA, A]), ("jr", Jalr, &[ZERO, A, B]), ("jr", Jalr, &[ZERO, B, A]), ("jalr", Jalr, &[RA, A, B]),
    ("jalr", Jalr, &[RA, B, A]), ("jalr", Jalr, &[A, ZERO, B]), ("jalr", Jalr, &[A, C, B]),
    ("add", Addi, &[A, B, C]), ("addw", Addiw, &[A, B, C]), ("and", Andi, &[A, B, C]), ("or", Ori, &[A, B, C]),
    ("xor", Xori, &[A, B, C]), ("slt", Slti, &[A, B, C]), ("sltu", Sltiu, &[A, B, C]),
    ("sll", Slli, &[A, B, C]), ("srl", Srli, &[A, B, C]), ("sra", Srai, &[A, B, C]), ("ror", Rori, &[A, B, C]),
    ("sllw", Slliw, &[A, B, C]), ("srlw", Srliw, &[A, B, C]), ("sraw", Sraiw, &[A, B, C]), ("rorw", Roriw, &[A, B, C]),
    ("bset", Bseti, &[A, B, C]), ("bclr", Bclri, &[A, B, C]), ("binv", Binvi, &[A, B, C]), ("bext", Bexti, &[A, B, C]),
    ("fence", Fence, &[Is(15), Is(15)]), ("scall", Ecall, &[]), ("sbreak", Ebreak, &[]),
    ("sfence.vma", SfenceVma, &[ZERO, ZERO]), ("sfence.vma", SfenceVma, &[A, ZERO]),
    ("csrs", Csrrs, &[ZERO, A, B]), ("csrc", Csrrc, &[ZERO, A, B]),
    ("csrwi", Csrrwi, &[ZERO, A, B]), ("csrsi", Csrrsi, &[ZERO, A, B]), ("csrci", Csrrci, &[ZERO, A, B]),
    ("csrw", Csrrwi, &[ZERO, A, B]), ("csrs", Csrrsi, &[ZERO, A, B]), ("csrc", Csrrci, &[ZERO, A, B]),
    ("csrrw", Csrrwi, &[A, B, C]), ("csrrs", Csrrsi, &[A, B, C]), ("csrrc", Csrrci, &[A, B, C]),
    ("rdcycle", Csrrs, &[A, Is(0xc00), ZERO]), ("rdtime", Csrrs, &[A, Is(0xc01), ZERO]),
    ("rdinstret", Csrrs, &[A, Is(0xc02), ZERO]),
    ("frcsr", Csrrs, &[A, BOTH, ZERO]), ("fscsr", Csrrw, &[A, BOTH, B]), ("fscsr", Csrrw, &[ZERO, BOTH, A]),
    ("frsr", Csrrs, &[A, BOTH, ZERO]), ("fssr", Csrrw, &[A, BOTH, B]), ("fssr", Csrrw, &[ZERO, BOTH, A]),
    ("frrm", Csrrs, &[A, MODE, ZERO]), ("fsrm", Csrrw, &[A, MODE, B]), ("fsrm", Csrrw, &[ZERO, MODE, A]),
    ("fsrmi", Csrrwi, &[A, MODE, B]), ("fsrmi", Csrrwi, &[ZERO, MODE, A]),
    ("frflags", Csrrs, &[A, FLAGS, ZERO]), ("fsflags", Csrrw, &[A, FLAGS, B]), ("fsflags", Csrrw, &[ZERO, FLAGS, A]),
    ("fsflagsi", Csrrwi, &[A, FLAGS, B]), ("fsflagsi", Csrrwi, &[ZERO, FLAGS, A]),
    ("fgt.s", FltS, &[A, C, B]), ("fge.s", FleS, &[A, C, B]), ("fgt.d", FltD, &[A, C, B]), ("fge.d", FleD, &[A, C, B]),
    ("fmv.x.s", FmvXW, &[A, B]), ("fmv.s.x", FmvWX, &[A, B]),
    ("vneg.v", VrsubVx, &[A, B, ZERO, C]), ("vnot.v", VxorVi, &[A, B, Is(-1), C]),
    ("vwcvt.x.x.v", VwaddVx, &[A, B, ZERO, C]), ("vwcvtu.x.x.v", VwadduVx, &[A, B, ZERO, C]),
    ("vncvt.x.x.w", VnsrlWx, &[A, B, ZERO, C]),
    ("vfneg.v", VfsgnjnVv, &[A, B, B, C]), ("vfabs.v", VfsgnjxVv, &[A, B, B, C]),
    ("vmsgt.vv", VmsltVv, &[A, C, B, D]), ("vmsgtu.vv", VmsltuVv, &[A, C, B, D]),
    ("vmsge.vv", VmsleVv, &[A, C, B, D]), ("vmsgeu.vv", VmsleuVv, &[A, C, B, D]),
    ("vmfgt.vv", VmfltVv, &[A, C, B, D]), ("vmfge.vv", VmfleVv, &[A, C, B, D]),
    ("vmmv.m", VmandMm, &[A, B, B]), ("vmnot.m", VmnandMm, &[A, B, B]),
    ("vmclr.m", VmxorMm, &[A, A, A]), ("vmset.m", VmxnorMm, &[A, A, A]),
    ("vl1r.v", Vl1re8V, &[A, B]), ("vl2r.v", Vl2re8V, &[A, B]), ("vl4r.v", Vl4re8V, &[A, B]), ("vl8r.v", Vl8re8V, &[A, B]),
];

/// The index of the first argument that each operand gives, in the order of the operands.
pub fn operands(slots: &[Slot]) -> impl Iterator<Item = usize> {
    (0..).map_while(|operand| slots.iter().position(|&slot| slot == Op(operand)))
}

pub fn describes(&(_, form, slots): &Alias, inst: &Inst) -> bool {
    let agrees = |(&slot, arg): (&Slot, i32)| match slot {
        Is(number) => arg == number,
        Op(_) => slots.iter().position(|&it| it == slot).is_some_and(|at| inst.args[at] == arg),
    };
    form == inst.form && slots.iter().zip(inst.args).all(agrees)
}
