//! Sends each illegal instruction to the rules for its kind, and has the rules for aggregates.

use wyrm_ir::target::Arch;
use wyrm_ir::*;

use super::Legalizer;
use super::parts::{PartTypes, Parts, promoted};

impl Legalizer<'_> {
    /// Emits a replacement for `inst`. If it has no result, the value returned means nothing.
    pub fn lower(&mut self, inst: Inst) -> Value {
        use Opcode::*;
        let operands = Parts::from_slice(self.operands_of(&inst));
        let types: PartTypes =
            operands.iter().map(|&operand| self.ty(operand)).chain([inst.ty]).collect();
        let involves = |test: fn(Type) -> bool| types.iter().any(|&ty| test(ty));
        match inst.opcode {
            _ if self.target.arch().is_gpu()
                && let Some(value) = self.lower_for_gpu(inst, &operands) =>
            {
                value
            }
            Call | Invoke | CallBr => self.lower_call(inst, &operands),
            Ret => self.lower_return(operands[0]),
            Resume => self.lower_resume(operands[0]),
            Switch => self.lower_switch(&operands),
            VaArg => self.lower_va_arg(inst.ty, operands[0]),
            AtomicRmw | CmpXchg => self.lower_atomic(inst),
            Load | Store if inst.access().ordering != Ordering::NotAtomic => {
                self.lower_atomic(inst)
            }
            ExtractValue => self.parts(operands[0])[inst.index() as usize],
            InsertValue => {
                let mut members = self.parts(operands[0]);
                members[inst.index() as usize] = operands[1];
                self.join(inst.ty, members)
            }
            Freeze => self.map_registers(inst.ty, [operands[0]], |this, [part]| {
                this.emit_like(inst, this.ty(part), &[part])
            }),
            Select if self.ty(operands[0]) == Type::I1 => {
                self.map_registers(inst.ty, [operands[1], operands[2]], |this, [a, b]| {
                    this.select(operands[0], a, b)
                })
            }
            Load | Store if involves(Type::is_aggregate) => self.access_members(inst),
            Load | Store if let Some(value) = self.access_as_integers(inst) => value,
            Intrinsic if let Some(value) = self.lower_hint(inst, &operands) => value,
            _ if involves(Type::is_vector) => self.lower_vector(inst, &operands),
            _ if involves(Type::is_float) => self.lower_float(inst, &operands),
            _ => self.lower_integer(inst, &operands),
        }
    }

    /// Applies `map` to the corresponding registers of values of type `ty`.
    fn map_registers<const N: usize>(
        &mut self,
        ty: Type,
        values: [Value; N],
        map: impl Fn(&mut Self, [Value; N]) -> Value,
    ) -> Value {
        let registers = values.map(|value| self.registers(value));
        let results: Parts = (0..registers[0].len())
            .map(|index| map(self, registers.each_ref().map(|list| list[index])))
            .collect();
        self.assemble(ty, &mut results.into_iter())
    }

    fn access_members(&mut self, access: Inst) -> Value {
        if access.opcode == Opcode::Load {
            let members: Parts = self
                .members(access.ty)
                .into_iter()
                .map(|(ty, offset)| self.load_piece(&access, ty, offset))
                .collect();
            return self.join(access.ty, members);
        }
        let whole = access.arg(1);
        for (member, (_, offset)) in self.parts(whole).into_iter().zip(self.members(self.ty(whole)))
        {
            self.store_piece(&access, member, offset);
        }
        whole
    }

    /// Intrinsics that only informed the optimizer, or that are shorthand for address arithmetic.
    fn lower_hint(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        Some(match inst.intrinsic()? {
            Intrinsic::ClearCache if self.target.arch() == Arch::RiscV64 => {
                let for_all_threads = self.zero(Type::I64);
                self.call_library(
                    "__riscv_flush_icache",
                    Type::VOID,
                    &[operands[0], operands[1], for_all_threads],
                )
            }
            Intrinsic::ClearCache if self.target.arch() != Arch::X86_64 => {
                self.call_library("__clear_cache", Type::VOID, operands)
            }
            // The instruction cache of x86-64 is coherent.
            Intrinsic::Assume | Intrinsic::SideEffect | Intrinsic::ClearCache => Value::NONE,
            Intrinsic::Expect => operands[0],
            Intrinsic::IsConstant => {
                let is_number = matches!(
                    self.opcode(operands[0]),
                    Opcode::Int | Opcode::WideInt | Opcode::Float
                );
                self.bool(is_number)
            }
            Intrinsic::ObjectSize => {
                let wants_maximum = self.is_zero(operands[1]);
                self.int(inst.ty, -i64::from(wants_maximum))
            }
            Intrinsic::PtrMask => {
                let address = self.cast(Opcode::PtrToInt, operands[0], self.ty(operands[1]));
                let masked = self.binary(Opcode::And, address, operands[1]);
                self.cast(Opcode::IntToPtr, masked, inst.ty)
            }
            Intrinsic::LoadRelative => {
                let entry = self.add_offset(operands[0], operands[1]);
                let distance = self.load(Type::I32, entry, Align::at_least(4));
                self.add_offset(operands[0], distance)
            }
            _ => return None,
        })
    }

    /// `base` plus a signed number of bytes.
    pub fn add_offset(&mut self, base: Value, offset: Value) -> Value {
        let offset = self.resize(Opcode::SExt, offset, Type::I64);
        self.emit(Inst::ptr_add(self.ty(base), base, offset, 1))
    }

    /// A narrow switch is widened. A wide one finds the number of its case, and switches on that.
    fn lower_switch(&mut self, operands: &[Value]) -> Value {
        let bits = self.ty(operands[0]).bits();
        let mut lowered = Parts::new();
        if bits <= 64 {
            lowered.extend(
                operands.iter().map(|&operand| self.cast(Opcode::ZExt, operand, promoted(bits))),
            );
        } else {
            lowered.extend((0..operands.len()).map(|number| self.int(Type::I32, number as i64)));
            for (index, &case) in operands.iter().enumerate().skip(1) {
                let matches = self.icmp(IntPredicate::Eq, operands[0], case);
                lowered[0] = self.select(matches, lowered[index], lowered[0]);
            }
        }
        let switch = self.make(Opcode::Switch, Type::VOID, &lowered);
        self.append_legal(switch)
    }

    /// The error for an operation that no rule covers.
    pub fn unsupported_operation(&mut self, inst: Inst) -> Value {
        let ty = self.operands_of(&inst).last().map_or(inst.ty, |&operand| self.ty(operand));
        let what = match inst.intrinsic() {
            Some(intrinsic) => format!("`llvm.{}` on `{ty}`", intrinsic.name()),
            None => format!("`{}` on `{ty}`", inst.opcode.name()),
        };
        self.unsupported(what, inst.ty)
    }
}
