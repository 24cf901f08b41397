//! The `llvm.x86` intrinsics, nearly all of which are one instruction.

mod table;

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::mir::{Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::class_of;
use wyrm_ir::target::Features;
use wyrm_ir::{Intrinsic, Type, Value};

use self::table::instruction;
use super::build::{Extras, Sized, Source, immediate};
use super::{Selector, size_of_type};
use crate::abi::{self, RAX, RCX, RDX};
use crate::encoding::{self, Condition, Mnemonic, Role};

/// The extensions that these instructions belong to, as the table and as the IR names them.
const FEATURES: [(encoding::Features, Features); 13] = [
    (encoding::Features::SSE3, Features::SSE3),
    (encoding::Features::SSSE3, Features::SSSE3),
    (encoding::Features::SSE41, Features::SSE4_1),
    (encoding::Features::SSE42, Features::SSE4_2.union(Features::CRC32)),
    (encoding::Features::AVX, Features::AVX),
    (encoding::Features::AVX2, Features::AVX2),
    (encoding::Features::FMA, Features::FMA),
    (encoding::Features::F16C, Features::F16C),
    (encoding::Features::AES, Features::AES),
    (encoding::Features::PCLMUL, Features::PCLMUL),
    (encoding::Features::SHA, Features::SHA),
    (encoding::Features::BMI1, Features::BMI),
    (encoding::Features::BMI2, Features::BMI2),
];

impl Selector<'_> {
    pub(super) fn target_intrinsic(
        &mut self,
        value: Value,
        intrinsic: Intrinsic,
    ) -> Result<(), Error> {
        if let Intrinsic::X86ZeroUpper | Intrinsic::X86ZeroAll = intrinsic {
            // These change no value, and the upper halves are cleared at calls and returns anyway.
            return Ok(());
        }
        let mnemonic = instruction(intrinsic).ok_or_else(|| self.cannot_select(value))?;
        let (form, ty) = (&mnemonic.forms()[0], self.f.ty(value));
        if FEATURES.iter().any(|&(needed, enough)| {
            form.features().contains(needed) && !self.context.features.intersects(enough)
        }) {
            return Err(Error::unsupported(format!(
                "`llvm.{}` without its target feature",
                intrinsic.name()
            )));
        }
        if let Mnemonic::Pcmpestri
        | Mnemonic::Pcmpestrm
        | Mnemonic::Pcmpistri
        | Mnemonic::Pcmpistrm = mnemonic
        {
            self.compare_strings(value, mnemonic, intrinsic.name());
            return Ok(());
        }
        let takes_byte = intrinsic.signature().contains('#');
        let mut args = SmallVec::<[Sized; 4]>::new();
        for &operand in self.f.operands(value) {
            let operand_type = self.f.ty(operand);
            args.push(match self.f.as_u64(operand) {
                _ if operand_type.is_ptr() => (self.checked_address(operand)?.into(), 0),
                Some(byte) if takes_byte => immediate(byte as i64 & 0xff),
                _ if operand_type.is_int() && class_of(ty) == Class::Vector => {
                    self.shift_amount(operand)
                }
                _ => (self.reg(operand).into(), size_of_type(operand_type)),
            });
        }
        if ty == Type::VOID {
            self.emit(mnemonic, &args);
            return Ok(());
        }
        let (mut mnemonic, result) = (mnemonic, self.vreg(value));
        match mnemonic {
            Mnemonic::Ptest | Mnemonic::Vtestps | Mnemonic::Vtestpd => {
                self.emit(mnemonic, &args);
                let name = intrinsic.name();
                let flags =
                    [("testz", Condition::E), ("testc", Condition::B), ("testnzc", Condition::A)];
                let flag = flags.into_iter().find(|flag| name.contains(flag.0));
                self.flag_as_int(result, flag.ok_or_else(|| self.cannot_select(value))?.1);
                return Ok(());
            }
            // These take the mask or the indices first.
            Mnemonic::Vmaskmovps
            | Mnemonic::Vmaskmovpd
            | Mnemonic::Vpmaskmovd
            | Mnemonic::Vpmaskmovq
            | Mnemonic::Vpermd
            | Mnemonic::Vpermps => args.swap(0, 1),
            Mnemonic::Blendvps
            | Mnemonic::Blendvpd
            | Mnemonic::Pblendvb
            | Mnemonic::Sha256rnds2 => match (mnemonic.with_avx(), args[2].0) {
                (Some(three_operand), _) if self.has(Features::AVX) => mnemonic = three_operand,
                (_, Source::Reg(mask)) => args[2].0 = Source::Fixed(mask, abi::xmm(0)),
                _ => {}
            },
            _ => {}
        }
        let roles = mnemonic.forms()[0].roles();
        if roles[0] == Role::Write {
            args.insert(0, (result.into(), size_of_type(ty)));
        } else if args.len() < roles.len() {
            // A scalar operation takes the other lanes from its only operand.
            args.push(args[0]);
        }
        self.modify(mnemonic, result, &args);
        Ok(())
    }

    fn flag_as_int(&mut self, result: VReg, condition: Condition) {
        let flag = self.temporary(Class::Int);
        self.emit(Mnemonic::setcc(condition), &[(flag.into(), 1)]);
        self.zero_extend(result, (flag.into(), 1));
    }

    /// The string instructions give a mask or an index, and five flags. The letter before `128` in
    /// the intrinsic's name says which of these it is.
    fn compare_strings(&mut self, value: Value, mnemonic: Mnemonic, name: &str) {
        let (operands, result) = (self.f.operands(value), self.vreg(value));
        let mut implicit = SmallVec::<[Operand; 3]>::new();
        if let [_, first_length, _, second_length, _] = *operands {
            implicit.push(Operand::read(self.reg_to_copy(first_length)).fixed(RAX));
            implicit.push(Operand::read(self.reg_to_copy(second_length)).fixed(RDX));
        }
        let flag = match name.as_bytes()[name.len() - 4] {
            b'a' => Some(Condition::A),
            b'c' => Some(Condition::B),
            b'o' => Some(Condition::O),
            b's' => Some(Condition::S),
            b'z' => Some(Condition::E),
            _ => None,
        };
        let written = if flag.is_some() { self.temporary(Class::Int) } else { result };
        let place = if self.f.ty(value).is_vector() { abi::xmm(0) } else { RCX };
        implicit.push(Operand::write(written).fixed(place));
        let mode = self.f.as_u64(operands[operands.len() - 1]).unwrap_or(0) as i64;
        let [a, b] = [0, operands.len() / 2].map(|index| (self.reg(operands[index]).into(), 16));
        self.emit_with(
            mnemonic,
            &[a, b, immediate(mode)],
            Extras { implicit: &implicit, ..Extras::default() },
        );
        if let Some(flag) = flag {
            self.flag_as_int(result, flag);
        }
    }
}
