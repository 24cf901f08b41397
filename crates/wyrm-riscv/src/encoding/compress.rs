//! Finds the two-byte form of an instruction.

use super::Form::{self, *};
use super::{Inst, RA, SP, ZERO};

impl Inst {
    /// The table says which operands a compressed form takes, so this only lists the candidates.
    #[inline]
    pub fn compressed(&self) -> Option<Self> {
        let [a, b, c, ..] = self.args;
        let attempt = |form, args: [i32; 3]| Some(Self::new(form, args)).filter(Self::is_valid);
        let in_place = |form| if a == b { attempt(form, [a, c, 0]) } else { None };
        let commuting = |form| if a == c { attempt(form, [a, b, 0]) } else { in_place(form) };
        let access =
            |[near, stack]: [Form; 2]| attempt(if c == SP { stack } else { near }, [a, b, c]);
        match self.form {
            Addi if a == ZERO => (b == ZERO && c == 0).then(|| Self::new(CNop, [])),
            Addi | Addiw if b == ZERO => attempt(CLi, [a, c, 0]),
            Addi if c == 0 => attempt(CMv, [a, b, 0]),
            Addi if a == b => in_place(CAddi).or_else(|| in_place(CAddi16sp)),
            Addi => attempt(CAddi4spn, [a, b, c]),
            Addiw => in_place(CAddiw),
            Lui => attempt(CLui, [a, b, 0]),
            Slli if c != 0 => in_place(CSlli),
            Srli if c != 0 => in_place(CSrli),
            Srai if c != 0 => in_place(CSrai),
            Andi => in_place(CAndi),
            Add if b == ZERO || c == ZERO => attempt(CMv, [a, b + c, 0]),
            Add => commuting(CAdd),
            Addw => commuting(CAddw),
            And => commuting(CAnd),
            Or => commuting(COr),
            Xor => commuting(CXor),
            Sub => in_place(CSub),
            Subw => in_place(CSubw),
            Lw => access([CLw, CLwsp]),
            Ld => access([CLd, CLdsp]),
            Fld => access([CFld, CFldsp]),
            Sw => access([CSw, CSwsp]),
            Sd => access([CSd, CSdsp]),
            Fsd => access([CFsd, CFsdsp]),
            Jal if a == ZERO => Some(Self::new(CJ, [])),
            Jalr if b == 0 && a == ZERO => attempt(CJr, [c, 0, 0]),
            Jalr if b == 0 && a == RA => attempt(CJalr, [c, 0, 0]),
            Beq if a == ZERO || b == ZERO => attempt(CBeqz, [a + b, 0, 0]),
            Bne if a == ZERO || b == ZERO => attempt(CBnez, [a + b, 0, 0]),
            Ebreak => Some(Self::new(CEbreak, [])),
            Unimp => Some(Self::new(CUnimp, [])),
            _ => None,
        }
    }
}
