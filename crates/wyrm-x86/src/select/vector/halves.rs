//! What AVX and AVX2 add: the halves of a 256-bit register, broadcasts, and shifts lane by lane.
//! Extending lanes is here too, since it is how a half becomes a whole.

use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_ir::{Inst, Legality, Opcode, Value, WideShuffle};

use super::{Selector, for_lanes, whole};
use crate::encoding::Mnemonic::*;
use crate::select::build::{Source, immediate};

impl Selector<'_> {
    pub(super) fn join_halves(&mut self, [low, high]: [Value; 2]) -> VReg {
        let low = self.reg(low);
        if self.f.is_undefined(high) {
            return low;
        }
        let args = [whole(low), (self.reg_or_memory(high, 16), 16), immediate(1)];
        self.compute(Vinsertf128, &args)
    }

    pub(super) fn pick_half(&mut self, inst: &Inst) -> VReg {
        let vector = self.reg(inst.arg(0));
        let half = self.temporary(Class::Vector);
        if self.f.is_zero(inst.arg(1)) {
            self.emit(Movaps, &[whole(half), whole(vector)]);
        } else {
            self.emit(Vextractf128, &[whole(half), (vector.into(), 32), immediate(1)]);
        }
        half
    }

    pub(super) fn shuffle_across_halves(&mut self, shuffle: &Inst) -> Option<VReg> {
        let first = self.reg(shuffle.arg(0));
        Some(match Legality::wide_shuffle(self.f, shuffle)? {
            WideShuffle::Quadwords(order) => self.with_byte(Vpermq, first, order.into()),
            WideShuffle::Blend(bits) => {
                let second = self.reg(shuffle.arg(1));
                self.compute(Vpblendd, &[whole(first), whole(second), immediate(bits.into())])
            }
        })
    }

    pub(super) fn broadcast(&mut self, shuffle: &Inst) -> Option<VReg> {
        let mnemonic =
            for_lanes(shuffle.ty, 8, &[Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq])?;
        let source = self.reg(shuffle.arg(0));
        Some(self.compute(mnemonic, &[(source.into(), 16)]))
    }

    /// A constant operand that is the same in each half.
    pub(super) fn in_each_half(&mut self, bits: u128) -> Source {
        let half = self.pooled(bits, 16).into();
        match self.vector_size {
            16 => half,
            _ => self.compute(Vbroadcastf128, &[(half, 16)]).into(),
        }
    }

    pub(super) fn shift_each_lane(&mut self, inst: &Inst) -> Option<VReg> {
        let mnemonics: &[_] = match inst.opcode {
            Opcode::Shl => &[Vpsllvd, Vpsllvq],
            Opcode::LShr => &[Vpsrlvd, Vpsrlvq],
            _ => &[Vpsravd],
        };
        let (vector, amounts) = (self.reg(inst.arg(0)), self.vector_source(inst.arg(1)));
        Some(self.combine(for_lanes(inst.ty, 32, mnemonics)?, vector, amounts))
    }

    pub(super) fn extend_lanes(&mut self, inst: &Inst, is_signed: bool) -> Option<VReg> {
        let from = self.f.ty(inst.arg(0)).scalar_bits();
        let mnemonics: &[_] = match (from, is_signed) {
            (8, true) => &[Pmovsxbw, Pmovsxbd, Pmovsxbq],
            (8, false) => &[Pmovzxbw, Pmovzxbd, Pmovzxbq],
            (16, true) => &[Pmovsxwd, Pmovsxwq],
            (16, false) => &[Pmovzxwd, Pmovzxwq],
            (_, true) => &[Pmovsxdq],
            (_, false) => &[Pmovzxdq],
        };
        let size = (inst.ty.lanes() * from / 8) as u8;
        let source = (self.reg_or_memory(inst.arg(0), size), size);
        Some(self.compute(for_lanes(inst.ty, 2 * from, mnemonics)?, &[source]))
    }
}
