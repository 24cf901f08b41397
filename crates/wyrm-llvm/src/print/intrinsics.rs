//! The instructions that LLVM spells as calls to intrinsics.

use std::fmt;

use wyrm_ir::verify::intrinsic_overloads;
use wyrm_ir::{Flags, FloatKind, FnAttrs, Opcode, Type, TypeKind, Value};

use super::function::FunctionPrinter;
use super::instructions::{flags, promises};
use super::{commas, when};
use crate::vocabulary::intrinsics::{CONSTRAINED, takes_rounding_mode};

pub struct IntrinsicCall {
    /// Without `llvm.` and suffixes.
    name: String,
    /// The types that the full name spells out.
    overloads: Vec<Type>,
    /// The type and the rest of each argument that follows the instruction's operands.
    extra: Vec<(&'static str, String)>,
}

impl FunctionPrinter<'_> {
    pub fn as_intrinsic_call(&self, value: Value) -> Option<IntrinsicCall> {
        use Opcode::*;
        let (function, inst) = (self.function, &self.function[value]);
        let (is_strict, operand) =
            (inst.flags.contains(Flags::STRICT_FP), |i| function.ty(inst.arg(i)));
        let mut extra = Vec::new();
        let mut name =
            inst.intrinsic().map_or(inst.opcode.name(), |intrinsic| intrinsic.name()).to_owned();
        let overloads = match inst.opcode {
            Intrinsic => {
                intrinsic_overloads(&self.printer.module.types, function, value)?.collect()
            }
            SMin | SMax | UMin | UMax => vec![inst.ty],
            MemCopy | MemMove | MemSet => {
                name +=
                    when(inst.flags.contains(Flags::INLINE) && inst.opcode != MemMove, ".inline");
                extra.push(("i1", inst.flags.contains(Flags::VOLATILE).to_string()));
                [0, 1, 2].into_iter().map(operand).filter(|&ty| ty != Type::I8).collect()
            }
            FAdd | FSub | FMul | FDiv | FRem if is_strict => vec![inst.ty],
            FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp if is_strict => {
                vec![inst.ty, operand(0)]
            }
            FCmp if is_strict => {
                name += when(inst.flags.contains(Flags::SIGNALING), "s");
                extra.push(("metadata", format!("!\"{}\"", inst.float_predicate().name())));
                vec![operand(0)]
            }
            _ => return None,
        };
        if is_strict && overloads.iter().any(|ty| ty.scalar().is_float()) && has_strict_form(&name)
        {
            extra.extend(
                takes_rounding_mode(&name).then(|| ("metadata", "!\"round.dynamic\"".into())),
            );
            extra.push(("metadata", "!\"fpexcept.strict\"".into()));
            name.insert_str(0, CONSTRAINED);
        }
        Some(IntrinsicCall { name, overloads, extra })
    }

    pub fn intrinsic_call(
        &self,
        f: &mut fmt::Formatter,
        value: Value,
        call: &IntrinsicCall,
    ) -> fmt::Result {
        let (mut inst, operands) = (self.function[value], self.function.operands(value));
        let suffixes: String =
            call.overloads.iter().map(|&ty| format!(".{}", self.suffix(ty))).collect();
        let (name, result) = (format!("llvm.{}{suffixes}", call.name), self.ty(value));

        let types = operands.iter().map(|&operand| self.ty(operand).to_string());
        let types = commas(types.chain(call.extra.iter().map(|(ty, _)| ty.to_string())));
        let declaration = format!("declare {result} @{name}({types})");
        let aligns = match inst.opcode {
            Opcode::MemCopy | Opcode::MemMove => vec![inst.align(), inst.source_align()],
            Opcode::MemSet => vec![inst.align()],
            _ => Vec::new(),
        };
        let arguments = operands.iter().enumerate().map(|(index, &operand)| {
            let align = super::optional(" align ", aligns.get(index).map(|align| align.bytes()));
            format!("{}{align} {}", self.ty(operand), self.value(operand))
        });
        let extra = call.extra.iter().map(|(ty, text)| format!("{ty} {text}"));
        let no_attributes = FnAttrs::default();
        let attributes = self.printer.attribute_group(&no_attributes, promises(&inst));
        inst.opcode = Opcode::Call;
        write!(
            f,
            "call{} {result} @{name}({}){attributes}",
            flags(&inst),
            commas(arguments.chain(extra))
        )?;
        self.printer.declarations.borrow_mut().insert(name, declaration);
        Ok(())
    }

    fn suffix(&self, ty: Type) -> String {
        match ty.kind() {
            TypeKind::Ptr { address_space } => format!("p{address_space}"),
            TypeKind::Float(FloatKind::BFloat) => "bf16".to_owned(),
            TypeKind::Float(kind) => format!("f{}", kind.bits()),
            TypeKind::Vector { element, lanes } => format!("v{lanes}{}", self.suffix(element)),
            // LLVM corrects a name that it can recognize.
            TypeKind::Aggregate => format!("a{}i8", self.printer.module.types.store_size(ty)),
            _ => ty.to_string(),
        }
    }
}

/// These only move bits around, so they neither round nor raise exceptions.
fn has_strict_form(name: &str) -> bool {
    !["fabs", "copysign", "is.fpclass"].contains(&name)
}
