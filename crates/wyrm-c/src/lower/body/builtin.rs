//! The operations that builtin functions come down to, other than the atomic ones.

use smallvec::SmallVec;
use wyrm_ir::{
    Align, Flags, FlowProtection, FnFlags, InlineAsm, Inst, IntPredicate, Intrinsic, Opcode,
    Signature, Type as IrType, Value,
};

use super::{Lowerer, Operand};
use crate::ast::{BinaryOp, Builtin, CastKind, Expr, ExprId, ExprKind};
use crate::types::{IntType, Type};

/// A builtin that is a fixed piece of assembly with one operand.
struct Sequence {
    template: &'static str,
    constraints: &'static str,
    flags: FnFlags,
}

const FAST_FAIL: Sequence =
    Sequence { template: "int $$0x29", constraints: "{cx}", flags: FnFlags::NORETURN };

/// The buffer holds the frame pointer, the address to go on at and the stack pointer, as in GCC.
/// Every other register is lost by the jump back, except that both sides have the buffer in `rdi`.
const SET_JUMP: Sequence = Sequence {
    template: "mov %rbp, (%rdi); lea 1f(%rip), %rax; mov %rax, 8(%rdi); mov %rsp, 16(%rdi); xor %eax, %eax; 1:",
    constraints: "={ax},{di},~{bx},~{cx},~{dx},~{si},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15},\
        ~{xmm0},~{xmm1},~{xmm2},~{xmm3},~{xmm4},~{xmm5},~{xmm6},~{xmm7},~{xmm8},~{xmm9},~{xmm10},\
        ~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15},~{memory},~{flags}",
    flags: FnFlags::RETURNS_TWICE,
};

const LONG_JUMP: Sequence = Sequence {
    template: "mov $$1, %eax; mov (%rdi), %rbp; mov 16(%rdi), %rsp; notrack jmp *8(%rdi)",
    constraints: "{di},~{memory}",
    flags: FnFlags::NORETURN,
};

impl Lowerer<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        call: &Expr,
    ) -> Operand {
        let ty = self.types.value_type(call.ty);
        let result = match (builtin, arguments) {
            (Builtin::Intrinsic(intrinsic), _) => self.named_intrinsic(intrinsic, arguments, ty),
            (Builtin::Unreachable, _) => {
                self.declared_unreachable();
                return Operand::Void;
            }
            (Builtin::VerboseTrap, _) => {
                // It is there to say what failed, which takes an address of its own.
                self.trap(Intrinsic::Trap, &[], Flags::NOMERGE);
                return Operand::Void;
            }
            (Builtin::FastFail, &[code]) => self.sequence(&FAST_FAIL, code, ty),
            (Builtin::SetJump, &[buffer]) => self.sequence(&SET_JUMP, buffer, ty),
            (Builtin::LongJump, &[buffer, _]) => {
                if self.options.flow_protection.contains(FlowProtection::RETURN) {
                    let message = "__builtin_longjmp cannot unwind a shadow stack; use longjmp or -fcf-protection=branch";
                    self.refuse(call.span, message);
                }
                self.sequence(&LONG_JUMP, buffer, ty)
            }
            (Builtin::Alloca, &[size, align]) => self.allocate(size, align),
            (Builtin::VaArg, &[list]) => {
                let list = self.scalar(list);
                return self.next_argument(list, call.ty);
            }
            (Builtin::MemCopy | Builtin::InlineCopy | Builtin::MemMove | Builtin::MemSet, _) => {
                self.memory_operation(builtin, arguments)
            }
            (Builtin::Overflow(op), &[a, b, result]) => self.overflow(op, [a, b], result),
            (Builtin::Min | Builtin::Max, &[a, b]) => {
                let opcodes = [[Opcode::UMin, Opcode::SMin], [Opcode::UMax, Opcode::SMax]];
                let opcodes = opcodes[usize::from(builtin == Builtin::Max)];
                let (a, b) = (self.scalar(a), self.scalar(b));
                self.op(opcodes[usize::from(self.types.is_signed(call.ty))], a, b)
            }
            (Builtin::Compare(predicate), &[a, b]) => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                self.fcmp(predicate, a, b)
            }
            (Builtin::SignBit, &[number]) => {
                let number = self.scalar(number);
                let bits =
                    self.cast(Opcode::BitCast, number, IrType::int(self.f.ty(number).bits()));
                self.icmp_int(IntPredicate::Slt, bits, 0)
            }
            (Builtin::Complex, &[real, imaginary]) => {
                return Operand::Complex(self.scalar(real), self.scalar(imaginary));
            }
            (Builtin::Shuffle, &[a, b, ref indices @ ..]) => self.shuffle(a, b, indices, ty),
            (Builtin::Vector, _) => self.vector_literal(ty, arguments),
            (Builtin::Select, &[mask, a, b]) => self.choose_lanes([mask, a, b]),
            _ => return self.atomic_builtin(builtin, arguments, call.ty),
        };
        if ty == IrType::VOID { Operand::Void } else { Operand::Scalar(result) }
    }

    fn named_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[ExprId], ty: IrType) -> Value {
        let operands: SmallVec<[Value; 4]> = arguments.iter().map(|&it| self.scalar(it)).collect();
        match intrinsic {
            Intrinsic::Trap | Intrinsic::DebugTrap | Intrinsic::UbsanTrap => {
                self.trap(intrinsic, &operands, Flags::empty());
                self.f.poison(ty)
            }
            Intrinsic::Expect if !self.options.optimizes => operands[0],
            Intrinsic::IsConstant if !self.options.optimizes => self.f.bool(false),
            // LLVM has no such intrinsic, so the IR could not be written. Legalization finds it again.
            Intrinsic::SignMask => {
                let signs = self.icmp_int(IntPredicate::Slt, operands[0], 0);
                let bits = self.cast(Opcode::BitCast, signs, IrType::int(self.f.ty(signs).lanes()));
                self.resize(bits, ty, false)
            }
            _ => self.intrinsic(intrinsic, ty, &operands),
        }
    }

    fn sequence(&mut self, sequence: &Sequence, operand: ExprId, ty: IrType) -> Value {
        let operand = self.scalar(operand);
        let callee = self.f.inline_asm(&InlineAsm {
            template: sequence.template.as_bytes().into(),
            constraints: sequence.constraints.into(),
            has_side_effects: true,
            ..InlineAsm::default()
        });
        let mut signature = Signature::new(ty, &[self.f.ty(operand)]);
        signature.attrs.flags = sequence.flags | FnFlags::NOUNWIND;
        let signature = self.shared.module.signatures.intern(signature);
        let call = self.f.make_call(Opcode::Call, ty, signature, callee, &[operand]);
        let result = self.emit(call);
        if sequence.flags.contains(FnFlags::NORETURN) {
            self.unreachable();
        }
        result
    }

    fn allocate(&mut self, size: ExprId, align: ExprId) -> Value {
        let (size, align) = (self.scalar(size), self.scalar(align));
        let align = Align::at_least(self.f.as_u64(align).unwrap_or(16));
        let address = self.emit(Inst::alloca_as(self.types.arch.stack_pointer(), size, align));
        self.fill_fresh(address, size, align, Type::CHAR);
        address
    }

    fn memory_operation(&mut self, builtin: Builtin, arguments: &[ExprId]) -> Value {
        let (opcode, flags) = match builtin {
            Builtin::MemMove => (Opcode::MemMove, Flags::empty()),
            Builtin::MemSet => (Opcode::MemSet, Flags::empty()),
            Builtin::InlineCopy => (Opcode::MemCopy, Flags::INLINE),
            _ => (Opcode::MemCopy, Flags::empty()),
        };
        let operands = [0, 1, 2].map(|index| self.scalar(arguments[index]));
        let [target, source] = [0, 1].map(|index| self.known_align(arguments[index]));
        self.emit(Inst::mem_op(opcode, operands, target, source).with_flags(flags));
        operands[0]
    }

    /// The alignment of a pointer to a named object. A pointer's type says nothing here, since
    /// `memcpy` is how careful code reads what may be misaligned.
    fn known_align(&self, pointer: ExprId) -> Align {
        match self.unit[pointer].kind {
            ExprKind::Cast(CastKind::Convert, inner)
                if self.types.pointee(self.unit[inner].ty).is_some() =>
            {
                self.known_align(inner)
            }
            ExprKind::Cast(CastKind::Address, object)
                if let ExprKind::Local(local) = self.unit[object].kind =>
            {
                self.unit[local].align.unwrap_or_else(|| self.types.align(self.unit[local].ty))
            }
            _ => Align::BYTE,
        }
    }

    /// Computes in a type that holds both operands and the result, then sees whether that fits.
    fn overflow(&mut self, op: BinaryOp, operands: [ExprId; 2], pointer: ExprId) -> Value {
        let result_type = self.types.pointee(self.unit[pointer].ty).unwrap_or(Type::INT);
        let int = |ty| self.types.int(ty).expect("the operands of an overflow check are integers");
        let all = [self.unit[operands[0]].ty, self.unit[operands[1]].ty, result_type].map(int);
        let is_signed = all.iter().any(|it| it.is_signed);
        let width = |it: &IntType| u32::from(it.bits) + u32::from(is_signed && !it.is_signed);
        let bits = all.iter().map(width).fold(8, u32::max);
        let wide = IrType::int(if bits < 128 { bits.next_power_of_two() } else { bits });

        let [a, b] = [0, 1].map(|index| {
            let value = self.scalar(operands[index]);
            self.resize(value, wide, all[index].is_signed)
        });
        let place = self.pointee(pointer, result_type);
        let intrinsics = match op {
            BinaryOp::Add => [Intrinsic::UAddOverflow, Intrinsic::SAddOverflow],
            BinaryOp::Subtract => [Intrinsic::USubOverflow, Intrinsic::SSubOverflow],
            _ => [Intrinsic::UMulOverflow, Intrinsic::SMulOverflow],
        };
        let (exact, overflows) = self.with_overflow(intrinsics[usize::from(is_signed)], a, b);
        let result = self.resize(exact, self.types.value_type(result_type), false);
        self.store(place, Operand::Scalar(result));
        if self.f.ty(result) == wide {
            return overflows;
        }
        let restored = self.resize(result, wide, all[2].is_signed);
        let is_cut = self.icmp(IntPredicate::Ne, restored, exact);
        self.op(Opcode::Or, overflows, is_cut)
    }

    fn shuffle(&mut self, a: ExprId, b: ExprId, indices: &[ExprId], ty: IrType) -> Value {
        let (a, b) = (self.scalar(a), self.scalar(b));
        let lane = |&index: &ExprId| match self.unit[index].kind {
            ExprKind::Int(lane) if lane as i32 >= 0 => self.f.int(IrType::I32, lane as i64),
            _ => self.f.poison(IrType::I32),
        };
        let lanes: SmallVec<[Value; 16]> = indices.iter().map(lane).collect();
        let mask = self.f.composite(ty.with_scalar(IrType::I32), &lanes);
        self.emit(Inst::new(Opcode::Shuffle, ty, &[a, b, mask]))
    }
}
