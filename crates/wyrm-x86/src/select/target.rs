//! The `llvm.x86` intrinsics, each of which is one instruction.

use smallvec::SmallVec;
use wyrm_codegen::Error;
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::class_of;
use wyrm_ir::target::Features;
use wyrm_ir::{Intrinsic, Type, Value};

use super::build::{Sized, immediate};
use super::{Selector, size_of_type};
use crate::encoding::{self, Mnemonic, Role};

/// The extensions that these instructions belong to, as the table and as the IR names them.
const FEATURES: [(encoding::Features, Features); 8] = [
    (encoding::Features::SSE3, Features::SSE3),
    (encoding::Features::SSSE3, Features::SSSE3),
    (encoding::Features::SSE41, Features::SSE4_1),
    (encoding::Features::SSE42, Features::SSE4_2.union(Features::CRC32)),
    (encoding::Features::AES, Features::AES),
    (encoding::Features::PCLMUL, Features::PCLMUL),
    (encoding::Features::BMI1, Features::BMI),
    (encoding::Features::BMI2, Features::BMI2),
];

impl Selector<'_> {
    pub(super) fn target_intrinsic(
        &mut self,
        value: Value,
        intrinsic: Intrinsic,
    ) -> Result<(), Error> {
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
        let result = self.vreg(value);
        if form.roles()[0] == Role::Write {
            args.insert(0, (result.into(), size_of_type(ty)));
        } else if args.len() < form.roles().len() {
            // A scalar operation takes the other lanes from its only operand.
            args.push(args[0]);
        }
        self.modify(mnemonic, result, &args);
        Ok(())
    }
}

fn instruction(intrinsic: Intrinsic) -> Option<Mnemonic> {
    use Intrinsic::*;
    use Mnemonic::*;
    Some(match intrinsic {
        X86Pause => Pause,
        X86PshufB128 => Pshufb,
        X86Minps => Minps,
        X86Minss => Minss,
        X86Minpd => Minpd,
        X86Minsd => Minsd,
        X86Maxps => Maxps,
        X86Maxss => Maxss,
        X86Maxpd => Maxpd,
        X86Maxsd => Maxsd,
        X86Rcpps => Rcpps,
        X86Rcpss => Rcpss,
        X86Rsqrtps => Rsqrtps,
        X86Rsqrtss => Rsqrtss,
        X86Cmpss => Cmpss,
        X86Cmpsd => Cmpsd,
        X86Cvtss2si | X86Cvtss2si64 => Cvtss2si,
        X86Cvtsd2si | X86Cvtsd2si64 => Cvtsd2si,
        X86Cvttss2si | X86Cvttss2si64 => Cvttss2si,
        X86Cvttsd2si | X86Cvttsd2si64 => Cvttsd2si,
        X86Cvtps2dq => Cvtps2dq,
        X86Cvttps2dq => Cvttps2dq,
        X86Cvtpd2dq => Cvtpd2dq,
        X86Cvttpd2dq => Cvttpd2dq,
        X86Cvtpd2ps => Cvtpd2ps,
        X86Cvtsd2ss => Cvtsd2ss,
        X86Pmaddwd => Pmaddwd,
        X86Psadbw => Psadbw,
        X86Pavgb => Pavgb,
        X86Pavgw => Pavgw,
        X86Pmulhw => Pmulhw,
        X86Pmulhuw => Pmulhuw,
        X86Packsswb => Packsswb,
        X86Packssdw => Packssdw,
        X86Packuswb => Packuswb,
        X86Psllw | X86Pslliw => Psllw,
        X86Pslld | X86Psllid => Pslld,
        X86Psllq | X86Pslliq => Psllq,
        X86Psrlw | X86Psrliw => Psrlw,
        X86Psrld | X86Psrlid => Psrld,
        X86Psrlq | X86Psrliq => Psrlq,
        X86Psraw | X86Psraiw => Psraw,
        X86Psrad | X86Psraid => Psrad,
        X86Sfence => Sfence,
        X86Lfence => Lfence,
        X86Mfence => Mfence,
        X86Ldmxcsr => Ldmxcsr,
        X86Stmxcsr => Stmxcsr,
        X86Clflush => Clflush,
        X86Addsubps => Addsubps,
        X86Addsubpd => Addsubpd,
        X86Haddps => Haddps,
        X86Haddpd => Haddpd,
        X86Hsubps => Hsubps,
        X86Hsubpd => Hsubpd,
        X86Pmaddubsw => Pmaddubsw,
        X86Pmulhrsw => Pmulhrsw,
        X86Phaddw => Phaddw,
        X86Phaddd => Phaddd,
        X86Phsubw => Phsubw,
        X86Phsubd => Phsubd,
        X86Phaddsw => Phaddsw,
        X86Phsubsw => Phsubsw,
        X86Psignb => Psignb,
        X86Psignw => Psignw,
        X86Psignd => Psignd,
        X86Packusdw => Packusdw,
        X86Roundps => Roundps,
        X86Roundpd => Roundpd,
        X86Roundss => Roundss,
        X86Roundsd => Roundsd,
        X86Crc32b | X86Crc32w | X86Crc32d | X86Crc32q => Crc32,
        X86Aesenc => Aesenc,
        X86Aesenclast => Aesenclast,
        X86Aesdec => Aesdec,
        X86Aesdeclast => Aesdeclast,
        X86Aesimc => Aesimc,
        X86Aeskeygenassist => Aeskeygenassist,
        X86Pclmulqdq => Pclmulqdq,
        X86Pdep32 | X86Pdep64 => Pdep,
        X86Pext32 | X86Pext64 => Pext,
        X86Bzhi32 | X86Bzhi64 => Bzhi,
        X86Bextr32 | X86Bextr64 => Bextr,
        _ => return None,
    })
}
