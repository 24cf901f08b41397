//! The instructions that LLVM spells as calls to intrinsics.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::verify::intrinsic_overloads;
use wyrm_ir::{Align, Flags, FloatKind, Opcode, Type, TypeKind, Types, Value};

use super::Body;
use crate::vocabulary::intrinsics::{CONSTRAINED, takes_rounding_mode};

/// An argument that follows the instruction's operands.
#[derive(Clone, Copy)]
pub enum Extra {
    Bool(bool),
    /// A string, as metadata.
    Text(&'static str),
}

/// All that decides which function is called.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IntrinsicName {
    is_constrained: bool,
    stem: &'static str,
    /// The types that the full name spells out.
    overloads: SmallVec<[Type; 3]>,
}

pub struct IntrinsicCall {
    pub name: IntrinsicName,
    pub extra: SmallVec<[Extra; 3]>,
    /// The alignments of the first arguments.
    pub aligns: SmallVec<[Align; 2]>,
}

impl IntrinsicName {
    pub fn spelt(&self, types: &Types) -> String {
        let prefix = if self.is_constrained { CONSTRAINED } else { "" };
        let suffixes = self.overloads.iter().map(|&ty| format!(".{}", suffix(types, ty)));
        format!("llvm.{prefix}{}{}", self.stem, suffixes.collect::<String>())
    }
}

impl Body<'_> {
    pub fn as_intrinsic_call(&self, value: Value) -> Option<IntrinsicCall> {
        use Opcode::*;
        let (function, inst) = (self.function, &self.function[value]);
        let (has, operand) = (|flag| inst.flags.contains(flag), |i| function.ty(inst.arg(i)));
        let (mut extra, mut aligns) = (SmallVec::new(), SmallVec::new());
        let mut stem = inst.intrinsic().map_or(inst.opcode.name(), |intrinsic| intrinsic.name());
        let overloads: SmallVec<[Type; 3]> = match inst.opcode {
            Intrinsic => intrinsic_overloads(&self.module.types, function, value)?.collect(),
            SMin | SMax | UMin | UMax => smallvec![inst.ty],
            MemCopy | MemMove | MemSet => {
                if has(Flags::INLINE) && inst.opcode != MemMove {
                    stem = if inst.opcode == MemCopy { "memcpy.inline" } else { "memset.inline" };
                }
                extra.push(Extra::Bool(has(Flags::VOLATILE)));
                aligns.push(inst.align());
                aligns.extend((inst.opcode != MemSet).then(|| inst.source_align()));
                [0, 1, 2].into_iter().map(operand).filter(|&ty| ty != Type::I8).collect()
            }
            _ if !has(Flags::STRICT_FP) => return None,
            FAdd | FSub | FMul | FDiv | FRem => smallvec![inst.ty],
            FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp => smallvec![inst.ty, operand(0)],
            FCmp => {
                stem = if has(Flags::SIGNALING) { "fcmps" } else { stem };
                extra.push(Extra::Text(inst.float_predicate().name()));
                smallvec![operand(0)]
            }
            _ => return None,
        };
        let is_constrained = has(Flags::STRICT_FP)
            && overloads.iter().any(|ty| ty.scalar().is_float())
            && has_strict_form(stem);
        if is_constrained {
            extra.extend(takes_rounding_mode(stem).then_some(Extra::Text("round.dynamic")));
            extra.push(Extra::Text("fpexcept.strict"));
        }
        let name = IntrinsicName { is_constrained, stem, overloads };
        Some(IntrinsicCall { name, extra, aligns })
    }
}

fn suffix(types: &Types, ty: Type) -> String {
    match ty.kind() {
        TypeKind::Ptr { address_space } => format!("p{address_space}"),
        TypeKind::Float(FloatKind::BFloat) => "bf16".to_owned(),
        TypeKind::Float(kind) => format!("f{}", kind.bits()),
        TypeKind::Vector { element, lanes } => format!("v{lanes}{}", suffix(types, element)),
        // LLVM corrects a name that it can recognize.
        TypeKind::Aggregate => format!("a{}i8", types.store_size(ty)),
        _ => ty.to_string(),
    }
}

/// These only move bits around, so they neither round nor raise exceptions.
fn has_strict_form(name: &str) -> bool {
    !["fabs", "copysign", "is.fpclass"].contains(&name)
}
