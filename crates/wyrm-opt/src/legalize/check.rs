//! Says whether an instruction is legal as it stands.

use wyrm_ir::*;

#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub module: &'a Module,
    pub target: Legality,
    /// Division by a constant stays, because it is smaller than the multiplication.
    pub keeps_division: bool,
}

impl Checker<'_> {
    pub fn is_legal_function(&self, f: &Function) -> bool {
        self.is_legal_signature(&self.module.signatures[f.signature])
            && f.blocks()
                .all(|block| f.insts(block).iter().all(|&value| self.is_legal(f, &f[value])))
    }

    pub fn is_legal_signature(&self, signature: &Signature) -> bool {
        self.target.passes(signature.result.ty)
            && signature.params.iter().all(|param| self.target.passes(param.ty))
    }

    #[inline]
    pub fn is_legal(&self, f: &Function, inst: &Inst) -> bool {
        use Opcode::*;
        let (target, ty) = (self.target, inst.ty);
        if target.arch().is_gpu()
            && let Some(answer) = self.is_legal_on_gpu(f, inst)
        {
            return answer;
        }
        let type_of = |index| f.ty(inst.arg(index));
        let operands_fit = |fits: fn(Legality, Type) -> bool| {
            f.operands_of(inst).iter().all(|&operand| fits(target, f.ty(operand)))
        };
        let is_register = |ty| target.holds(ty) && !target.is_wide(ty);
        let is_word = |ty: Type| target.is_native_int(ty) || ty.is_ptr();
        let can_access = |ty| match inst.access().ordering {
            Ordering::NotAtomic => {
                target.holds(ty) && ty != Type::I1 && !self.is_misaligned(inst, ty)
            }
            _ => is_word(ty) && is_aligned(inst, ty),
        };
        let is_lane =
            |index| f.as_u64(inst.arg(index)).is_some_and(|lane| lane < type_of(0).lanes().into());
        match inst.opcode {
            Load => can_access(ty),
            Store => can_access(type_of(1)),
            PtrAdd => !ty.is_vector(),
            Phi | Freeze => target.holds(ty),
            Select => target.holds(ty) && type_of(0) == Type::I1,
            ICmp => is_word(type_of(0)),
            FCmp => target.is_native_float(type_of(0)),
            UDiv | SDiv | URem | SRem => {
                target.is_native_int(ty)
                    && (self.keeps_division || matches!(f.as_u64(inst.arg(1)), None | Some(0)))
            }
            Shl | LShr | AShr if ty.is_vector() => {
                target.has_arithmetic(inst.opcode, ty)
                    && (target.shifts_each_lane(ty) || f.splat_source(inst.arg(1)).is_some())
            }
            opcode if opcode.is_binary() || opcode == FNeg => target.has_arithmetic(opcode, ty),
            opcode if opcode.is_cast() => target.has_cast(opcode, type_of(0), ty),
            Call | Invoke | CallBr if f.opcode(f.operands_of(inst)[0]) == InlineAsm => {
                operands_fit(Legality::holds)
                    && (target.holds(ty)
                        || self
                            .fields(ty)
                            .is_some_and(|it| it.iter().all(|&field| target.holds(field))))
            }
            Call | Invoke | CallBr => {
                operands_fit(Legality::passes) && (target.passes(ty) || self.is_legal_tuple(ty))
            }
            Intrinsic => self.is_legal_intrinsic(f, inst),
            Ret => operands_fit(Legality::passes),
            Switch => target.is_native_int(f.ty(f.operands_of(inst)[0])),
            ExtractValue => matches!(
                f.opcode(inst.arg(0)),
                Call | Invoke | CallBr | Intrinsic | CmpXchg | LandingPad
            ),
            ExtractElement => is_register(type_of(0)) && is_lane(1),
            InsertElement => is_register(ty) && is_lane(2),
            Shuffle => target.has_shuffle(f, inst),
            AtomicRmw => can_access(ty) && target.has_atomic_update(inst.rmw_op(), ty, true),
            CmpXchg => can_access(type_of(1)),
            InsertValue | VaArg | Resume => false,
            _ => true,
        }
    }

    /// Whether a load or store of a `ty` has less alignment than the processor needs.
    #[inline]
    pub fn is_misaligned(&self, access: &Inst, ty: Type) -> bool {
        self.target.needs_alignment() && !ty.is_vector() && !is_aligned(access, ty)
    }

    pub fn is_legal_if_unused(&self, inst: &Inst) -> bool {
        inst.opcode == Opcode::AtomicRmw
            && !self.target.arch().is_gpu()
            && self.target.is_native_int(inst.ty)
            && is_aligned(inst, inst.ty)
            && self.target.has_atomic_update(inst.rmw_op(), inst.ty, false)
    }

    /// Whether a call's result is a flat struct with one register for each field.
    fn is_legal_tuple(&self, ty: Type) -> bool {
        self.fields(ty).is_some_and(|fields| {
            fields.len() > 1
                && fields.iter().all(|&field| self.target.passes(field))
                && self.target.returns_in_registers(fields)
        })
    }

    fn fields(&self, ty: Type) -> Option<&[Type]> {
        match self.module.types.aggregate(ty)? {
            Aggregate::Struct(StructType { fields, .. }) => Some(fields),
            _ => None,
        }
    }

    fn is_legal_intrinsic(&self, f: &Function, inst: &Inst) -> bool {
        let (Some(intrinsic), operands) = (inst.intrinsic(), f.operands_of(inst)) else {
            return false;
        };
        let ty = operands.first().map_or(Type::VOID, |&first| f.ty(first));
        let is_rotation =
            || matches!(intrinsic, Intrinsic::Fshl | Intrinsic::Fshr) && operands[0] == operands[1];
        self.target.has_intrinsic(intrinsic, ty) || is_rotation() && self.target.rotates(ty)
    }
}

/// Whether an access of a `ty` is aligned to its size.
#[inline]
pub fn is_aligned(access: &Inst, ty: Type) -> bool {
    8 * access.align().bytes() >= ty.bits().into()
}
