//! Knows and decides what lies above a narrow integer in its register.
//!
//! Comparisons, calls and conversions need all 64 bits. Most values have them already: a 32-bit sum
//! extends its sign, and a load can extend either way. Otherwise the extension is made once, where
//! the value is defined, if that runs no more often than its user does.
//!
//! Selection goes backward, so users ask before the definition is selected. Each answer is kept as a
//! promise, which later questions and the definition itself must honour.

use bitflags::bitflags;
use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Block, Flags, Intrinsic, Opcode, ParamFlags, Type, Value};

use super::Selector;
use super::build::{Arg, ZERO, args};
use crate::encoding::Form;

/// How many instructions deep to look for a reason why a value is extended.
const SEARCH_DEPTH: u32 = 4;
/// A narrow phi with more arguments than this is not examined.
const MAX_ARGUMENTS: usize = 8;

bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Promises: u8 {
        const ZEROS = 1 << 0;
        const SIGN = 1 << 1;
        /// The definition was told to extend, so the other kind cannot be had too.
        const CHOSEN = 1 << 2;
        /// That takes instructions after its own.
        const DETOUR = 1 << 3;
    }
}

pub fn kind(is_signed: bool) -> Promises {
    if is_signed { Promises::SIGN } else { Promises::ZEROS }
}

/// A value that is first computed in another register.
pub struct Detour {
    value: Value,
    raw: VReg,
    result: VReg,
}

impl Selector<'_> {
    /// Notes what callers promise, and has the arguments of phis extended if all can be. Nothing
    /// can follow an instruction that ends a block.
    pub(super) fn note_extensions(&mut self) {
        let f = self.f;
        for (&value, param) in f.params().iter().zip(&self.context.signature.params) {
            self.promises[value]
                .set(Promises::SIGN, param.attrs.flags.contains(ParamFlags::SIGNEXT));
            self.promises[value]
                .set(Promises::ZEROS, param.attrs.flags.contains(ParamFlags::ZEROEXT));
        }
        let mut ends = f.blocks().filter_map(|block| f.insts(block).last());
        self.extends_phis = ends.all(|&end| match f.ty(end) {
            Type::I32 => self.callee_extends(end, ParamFlags::SIGNEXT),
            Type::I1 => self.callee_extends(end, ParamFlags::ZEROEXT),
            _ => true,
        });
        let phis = f.blocks().flat_map(|block| f.phis(block));
        for phi in phis.filter(|&phi| matches!(f.ty(phi), Type::I32 | Type::I1)) {
            let is_signed = f.ty(phi) == Type::I32;
            for &value in f.operands(phi) {
                if self.extends_phis && !self.is_extended(value, is_signed) {
                    self.promises[value] = kind(is_signed) | Promises::CHOSEN | Promises::DETOUR;
                }
            }
        }
    }

    pub(super) fn for_phi(&mut self, value: Value) -> VReg {
        match (self.f.ty(value), self.f.as_u64(value)) {
            (Type::I8 | Type::I16, Some(number)) => self.number_at(number as i64, Block::NONE),
            _ => self.reg_to_copy(value),
        }
    }

    /// Whether the register of `value` has its sign, or else zeros, above its own bits.
    #[inline]
    pub(super) fn is_extended(&mut self, value: Value, is_signed: bool) -> bool {
        self.prove(value, is_signed, SEARCH_DEPTH)
    }

    fn prove(&mut self, value: Value, is_signed: bool, depth: u32) -> bool {
        let (inst, promised) = (&self.f[value], self.promises[value]);
        if inst.ty.bits() == 64 || promised.contains(kind(is_signed)) {
            return true;
        } else if inst.opcode.is_constant() {
            return self.canonical(value).is_some_and(|it| {
                if is_signed { inst.ty != Type::I1 || it == 0 } else { it >= 0 }
            });
        } else if promised.contains(Promises::CHOSEN) || depth == 0 {
            return false;
        }
        let holds = self.follows(value, is_signed, depth - 1);
        if holds {
            self.promises[value] |= kind(is_signed);
            self.promises[value].set(Promises::CHOSEN, inst.opcode == Opcode::Load);
        }
        holds
    }

    /// It goes by what the rules emit.
    fn follows(&mut self, value: Value, is_signed: bool, depth: u32) -> bool {
        use Opcode::*;
        let (f, inst) = (self.f, &self.f[value]);
        let (operands, is_word) = (f.operands(value), inst.ty == Type::I32);
        let mut all = |values: &[Value]| values.iter().all(|&it| self.prove(it, is_signed, depth));
        let is_positive = |&it: &Value| f.as_i64(it).is_some_and(|it| it > 0);
        match inst.opcode {
            // Most users of a word want its sign, and one that has others would get in their way.
            Load => is_signed || !is_word || self.uses[value] == 1,
            ICmp | FCmp => !is_signed,
            ZExt => true,
            SExt => is_signed,
            Or | Xor => all(operands),
            Select => all(&operands[1..]),
            And if is_positive(&operands[1]) => true,
            And if is_signed => all(operands),
            And => all(&operands[..1]) || all(&operands[1..]),
            LShr if f.as_u64(operands[1]).is_some_and(|it| it % u64::from(inst.ty.bits()) != 0) => {
                true
            }
            LShr | UDiv | URem | UMin | UMax => is_signed == is_word,
            AShr | SDiv | SRem | SMin | SMax => is_signed,
            Add | Sub | Mul | Shl | FpToSi | FpToUi | AtomicRmw => is_signed && is_word,
            BitCast => is_signed && f.ty(operands[0]) == Type::F32,
            Trunc => self.survives_truncation(value, is_signed, depth),
            // A proof that goes by flags does not hold for poison.
            Freeze => matches!(f.opcode(operands[0]), ICmp | FCmp | Load) && all(operands),
            Phi if is_word || inst.ty == Type::I1 => self.extends_phis && is_signed == is_word,
            // A narrow load adds zeros unless it is told otherwise, so it may have been selected.
            Phi => {
                !is_signed
                    && operands.len() <= MAX_ARGUMENTS
                    && operands.iter().all(|&it| {
                        f.is_constant(it) || f.opcode(it) == Load && self.prove(it, false, 1)
                    })
            }
            Call | Invoke => self.callee_extends(
                value,
                if is_signed { ParamFlags::SIGNEXT } else { ParamFlags::ZEROEXT },
            ),
            ExtractValue => f.opcode(operands[0]) == CmpXchg && inst.ty == Type::I1 && !is_signed,
            Intrinsic => inst.intrinsic().is_some_and(|it| extends_result(it, is_signed)),
            _ => false,
        }
    }

    fn survives_truncation(&mut self, value: Value, is_signed: bool, depth: u32) -> bool {
        let (inst, source) = (&self.f[value], self.f[value].arg(0));
        let (inner, bits) = (&self.f[source], inst.ty.bits());
        let is_lossless = inst.flags.contains(if is_signed { Flags::NSW } else { Flags::NUW });
        let constant = self.f.operands(source).get(1).and_then(|&it| self.f.as_u64(it));
        let fits = |width: u32| width + u32::from(is_signed) <= bits;
        let kept = |amount: u64| inner.ty.bits() - amount as u32 % inner.ty.bits();
        let fits = match (inner.opcode, constant) {
            (Opcode::And, Some(mask)) => fits(64 - mask.leading_zeros()),
            (Opcode::LShr, Some(amount)) => fits(kept(amount)),
            (Opcode::AShr, Some(amount)) => is_signed && kept(amount) <= bits,
            (Opcode::Intrinsic, _) => bits >= 8 && inner.intrinsic().is_some_and(counts_bits),
            _ => false,
        };
        (fits || is_lossless) && self.prove(source, is_signed, depth)
    }

    /// A register that holds `value` with all 64 bits defined.
    pub(super) fn extended(&mut self, value: Value, is_signed: bool) -> VReg {
        if self.is_extended(value, is_signed) || self.extend_at_definition(value, is_signed) {
            return self.reg(value);
        } else if let Some(number) = self.constant_as(value, is_signed) {
            return self.number(number);
        }
        let (result, source) = (self.temporary(Class::Int), self.reg(value));
        self.extend(result, source, self.f.ty(value).bits(), is_signed);
        result
    }

    pub(super) fn extended_or_zero(&mut self, value: Value, is_signed: bool) -> Arg {
        if self.f.as_u64(value) == Some(0) { ZERO } else { self.extended(value, is_signed).into() }
    }

    pub(super) fn constant_as(&self, value: Value, is_signed: bool) -> Option<i64> {
        if is_signed { self.f.as_i64(value) } else { self.f.as_u64(value).map(|it| it as i64) }
    }

    /// Only a value with several users can gain by it.
    fn extend_at_definition(&mut self, value: Value, is_signed: bool) -> bool {
        let (opcode, frequencies) = (self.f.opcode(value), &self.context.flow.frequencies);
        let block = || if opcode == Opcode::Param { Block::ENTRY } else { self.f.block_of(value) };
        let is_possible = self.promises[value].is_empty()
            && !(opcode.is_constant() || opcode.is_terminator() || opcode == Opcode::Phi)
            && (is_signed || self.f.ty(value) != Type::I32);
        let is_cheaper = is_possible && {
            let [there, here] = [block(), self.block].map(|it| frequencies.block(it));
            there < here || there == here && self.uses[value] > 1
        };
        if is_cheaper {
            self.promises[value] = kind(is_signed) | Promises::CHOSEN | Promises::DETOUR;
        }
        is_cheaper
    }

    #[inline]
    pub(super) fn has_detour(&self, value: Value) -> bool {
        self.promises[value].contains(Promises::DETOUR)
    }

    /// If the definition of `value` must be followed by an extension, sends it to another register.
    #[inline]
    pub(super) fn begin_detour(&mut self, value: Value) -> Option<Detour> {
        self.has_detour(value).then(|| {
            let (inst, result) = (&self.f[value], self.vreg(value));
            let raw = match inst.opcode {
                Opcode::Trunc | Opcode::Freeze => self.reg(inst.arg(0)),
                Opcode::ExtractValue => self.member(inst.arg(0), inst.index()),
                _ => self.temporary(Class::Int),
            };
            self.remember(value, raw);
            Detour { value, raw, result }
        })
    }

    pub(super) fn end_detour(&mut self, Detour { value, raw, result }: Detour) {
        let is_signed = self.promises[value].contains(Promises::SIGN);
        self.remember(value, result);
        self.extend(result, raw, self.f.ty(value).bits(), is_signed);
    }

    /// Extends the low `bits` bits of a register.
    pub(super) fn extend(&mut self, result: VReg, source: VReg, bits: u32, is_signed: bool) {
        let has_basics = self.has(Features::ZBB);
        let (form, number) = match (bits, is_signed) {
            (32, true) => (Form::Addiw, 0),
            (..12, false) => (Form::Andi, (1 << bits) - 1),
            (8, true) if has_basics => (Form::SextB, 0),
            (16, _) if has_basics => (if is_signed { Form::SextH } else { Form::ZextH }, 0),
            (32, false) if self.has(Features::ZBA) => (Form::AddUw, 0),
            _ => return self.extract(result, source, 0..bits, 0, is_signed),
        };
        self.emit_to(result, form, &args![source, number]);
    }

    /// Moves a range of bits to start at bit `to`, which is no higher than they are once at the top.
    /// Below them there are zeros if the range starts at zero, and otherwise `to` must be zero.
    pub(super) fn extract(
        &mut self,
        result: VReg,
        source: VReg,
        bits: std::ops::Range<u32>,
        to: u32,
        is_signed: bool,
    ) {
        let (up, down) = (64 - bits.end as i32, 64 - (bits.len() as u32 + to) as i32);
        let top = if up == 0 { source } else { self.int(Form::Slli, args![source, up]) };
        self.emit_to(result, if is_signed { Form::Srai } else { Form::Srli }, &args![top, down]);
    }

    /// A `ZExt` or `SExt` whose operand lacks the extension.
    pub(super) fn extension(&mut self, value: Value) {
        let (inst, source) = (&self.f[value], self.f[value].arg(0));
        let (is_signed, bits) = (
            inst.opcode == Opcode::SExt
                || inst.flags.contains(Flags::NNEG) && self.f.ty(source) == Type::I32,
            self.f.ty(source).bits(),
        );
        if is_signed && bits == 1 {
            let bit = self.extended(source, false);
            return self.define(value, Form::Sub, args![ZERO, bit]);
        }
        let (result, source) = (self.vreg(value), self.reg(source));
        self.extend(result, source, bits, is_signed);
    }
}

fn counts_bits(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Ctpop)
}

fn extends_result(intrinsic: Intrinsic, is_signed: bool) -> bool {
    use Intrinsic::*;
    match intrinsic {
        Fshl | Fshr | ByteSwap => is_signed,
        WideULess | WideSLess => !is_signed,
        _ => counts_bits(intrinsic) || intrinsic == SignMask,
    }
}
