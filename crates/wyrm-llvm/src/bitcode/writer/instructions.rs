//! The operands of each instruction's record.

use wyrm_ir::{
    Align, Block, Flags, FloatPredicate, FnAttrs, Inst, IntPredicate, Opcode, Ordering, ParamAttrs,
    TailKind, Type, Value,
};

use super::SCOPES;
use super::function::{Encoder, Operand, Reference};
use super::stream::{alignment, index_in};
use crate::bitcode::codes::function::*;
use crate::bitcode::constants::{
    BINARY_OPCODES, CAST_OPCODES, FIRST_INTEGER_PREDICATE, flag_meanings,
};
use crate::express::{self, Constant, Extra, Form, IntrinsicCall, promises};

/// The bits of the flags that an instruction has as `opcode`.
fn flag_bits(inst: &Inst, opcode: Opcode) -> u64 {
    let flags = express::flags(inst, opcode);
    flag_meanings(opcode).iter().rfold(0, |all, &flag| all << 1 | u64::from(flags.contains(flag)))
}

/// An operation on floats has the number of its counterpart on signed integers.
fn binary_code(opcode: Opcode) -> u64 {
    use Opcode::*;
    let counterparts = [(FAdd, Add), (FSub, Sub), (FMul, Mul), (FDiv, SDiv), (FRem, SRem)];
    let counterpart = counterparts.iter().find(|pair| pair.0 == opcode).map(|pair| pair.1);
    index_in(&BINARY_OPCODES, counterpart.unwrap_or(opcode))
}

impl Encoder<'_, '_> {
    fn operand(&mut self, form: fn(Reference) -> Operand, value: Value) {
        let reference = self.reference(value);
        self.operands.push(form(reference));
    }

    fn typed(&mut self, values: &[Value]) {
        for &value in values {
            let reference = self.reference(value);
            self.operands.push(Operand::Typed(reference, self.body.function.ty(value)));
        }
    }

    /// Two operands, of which the first tells the second's type.
    fn pair(&mut self, a: Value, b: Value) {
        self.typed(&[a]);
        self.operand(Operand::Relative, b);
    }

    fn ty(&mut self, ty: Type) {
        let number = self.writer.tables.ty(ty);
        self.numbers([number]);
    }

    fn targets(&mut self, blocks: &[Block]) {
        self.operands.extend(blocks.iter().map(|&it| Operand::Number(self.blocks[it].into())));
    }

    /// Flags that are left out if there are none.
    fn optional_flags(&mut self, inst: &Inst) {
        if let bits @ 1.. = flag_bits(inst, inst.opcode) {
            self.numbers([bits]);
        }
    }

    /// Drafts the operands, and returns the record's code.
    pub fn instruction(&mut self, value: Value) -> u32 {
        use Opcode::*;
        let function = self.body.function;
        let (inst, operands) = (&function[value], function.operands(value));
        if let Some(call) = self.body.as_intrinsic_call(value) {
            return self.intrinsic_call(inst, operands, &call);
        }
        match (inst.opcode, operands) {
            (Load | Store | AtomicRmw | CmpXchg | Fence, _) => self.memory_access(inst, operands),
            (opcode, _) if opcode.is_call() => self.call(value),
            (opcode, _) if opcode.is_terminator() => self.terminator(value),
            (PtrAdd, _) => {
                self.numbers([flag_bits(inst, PtrAdd)]);
                self.ty(self.writer.context.bytes(inst.scale().into()).expect("a scale is small"));
                self.typed(operands);
                GEP
            }
            (opcode, &[a, b]) if opcode.is_binary() => {
                self.pair(a, b);
                self.numbers([binary_code(opcode), flag_bits(inst, opcode)]);
                BINARY
            }
            (opcode, _) if opcode.is_cast() => {
                self.typed(operands);
                self.ty(inst.ty);
                self.numbers([index_in(&CAST_OPCODES, opcode), flag_bits(inst, opcode)]);
                CAST
            }
            (ICmp | FCmp, &[a, b]) => {
                self.pair(a, b);
                self.numbers([match inst.opcode {
                    ICmp => {
                        FIRST_INTEGER_PREDICATE + index_in(&IntPredicate::ALL, inst.int_predicate())
                    }
                    _ => index_in(&FloatPredicate::ALL, inst.float_predicate()),
                }]);
                self.optional_flags(inst);
                COMPARE
            }
            (Alloca, &[size]) => self.alloca(inst, size),
            (Phi, _) => self.phi(value),
            _ => self.rare_value(inst, operands),
        }
    }

    fn rare_value(&mut self, inst: &Inst, operands: &[Value]) -> u32 {
        use Opcode::*;
        match (inst.opcode, operands) {
            (Select, &[condition, a, b]) => {
                self.pair(a, b);
                self.typed(&[condition]);
                self.optional_flags(inst);
                SELECT
            }
            (FNeg, _) => {
                self.typed(operands);
                self.numbers([0]);
                self.optional_flags(inst);
                NEGATE
            }
            (Freeze | ExtractElement, _) => {
                self.typed(operands);
                if inst.opcode == Freeze { FREEZE } else { EXTRACT_ELEMENT }
            }
            (InsertElement | Shuffle, &[a, b, lanes]) => {
                self.pair(a, b);
                self.typed(&[lanes]);
                if inst.opcode == Shuffle { SHUFFLE } else { INSERT_ELEMENT }
            }
            (ExtractValue | InsertValue, _) => {
                self.typed(operands);
                self.numbers([inst.index().into()]);
                if inst.opcode == ExtractValue { EXTRACT_VALUE } else { INSERT_VALUE }
            }
            (VaArg, &[list]) => {
                self.ty(self.body.function.ty(list));
                self.operand(Operand::Relative, list);
                self.ty(inst.ty);
                VA_ARG
            }
            (LandingPad, clauses) => {
                self.ty(inst.ty);
                self.numbers([inst.flags.contains(Flags::CLEANUP).into(), clauses.len() as u64]);
                for &clause in clauses {
                    let is_filter = !self.body.function.ty(clause).is_ptr();
                    self.numbers([is_filter.into()]);
                    self.typed(&[clause]);
                }
                LANDING_PAD
            }
            _ => unreachable!("{inst:?} is not an instruction of LLVM's"),
        }
    }

    fn phi(&mut self, phi: Value) -> u32 {
        let (body, inst) = (self.body, &self.body.function[phi]);
        self.ty(inst.ty);
        for (from, value) in body.incoming(phi) {
            let reference = match value {
                Some(value) => self.reference(value),
                None => self.constant(&Constant { ty: inst.ty, form: Form::Poison }),
            };
            self.operands.push(Operand::Signed(reference));
            self.targets(&[from]);
        }
        self.optional_flags(inst);
        PHI
    }

    fn alloca(&mut self, inst: &Inst, size: Value) -> u32 {
        let (function, context) = (self.body.function, &self.writer.context);
        let (ty, count_type, count) =
            match function.as_u64(function.resolve(size)).and_then(|it| context.bytes(it)) {
                Some(ty) => (ty, Type::I32, self.constant(&Constant::scalar(Type::I32, &[1]))),
                None => (Type::I8, function.ty(size), self.reference(size)),
            };
        self.ty(ty);
        self.ty(count_type);
        self.operands.push(Operand::Absolute(count));
        let align = alignment(inst.align());
        self.numbers([align & 31 | align >> 5 << 8 | ALLOCA_HAS_TYPE]);
        if inst.ty != self.body.module.target.arch.stack_pointer() {
            self.numbers([inst.ty.address_space().into()]);
        }
        ALLOCA
    }

    fn memory_access(&mut self, inst: &Inst, operands: &[Value]) -> u32 {
        let (access, has) = (inst.access(), |flag| u64::from(inst.flags.contains(flag)));
        let (align, volatile) = (alignment(access.align), has(Flags::VOLATILE));
        let (order, scope) = (access.ordering as u64, || index_in(&SCOPES, inst.scope()));
        self.typed(&operands[..operands.len().min(2)]);
        match inst.opcode {
            Opcode::Fence => {
                self.numbers([order, scope()]);
                FENCE
            }
            Opcode::AtomicRmw => {
                self.numbers([inst.rmw_op() as u64, volatile, order, scope(), align]);
                ATOMIC_RMW
            }
            Opcode::CmpXchg => {
                self.operand(Operand::Relative, operands[2]);
                self.numbers([
                    volatile,
                    order,
                    scope(),
                    access.failure as u64,
                    has(Flags::WEAK),
                    align,
                ]);
                CMPXCHG
            }
            opcode => {
                let is_load = opcode == Opcode::Load;
                if is_load {
                    self.ty(inst.ty);
                }
                self.numbers([align, volatile]);
                if access.ordering == Ordering::NotAtomic {
                    return if is_load { LOAD } else { STORE };
                }
                self.numbers([order, scope()]);
                if is_load { ATOMIC_LOAD } else { ATOMIC_STORE }
            }
        }
    }

    fn terminator(&mut self, value: Value) -> u32 {
        let function = self.body.function;
        let (opcode, operands) = (function.opcode(value), function.operands(value));
        let targets = function.successors(function.block_of(value));
        match opcode {
            Opcode::Jump | Opcode::Branch => {
                self.targets(targets);
                operands.iter().for_each(|&condition| self.operand(Operand::Relative, condition));
                BRANCH
            }
            Opcode::Switch | Opcode::IndirectBr => {
                self.ty(function.ty(operands[0]));
                self.operand(Operand::Relative, operands[0]);
                for (index, &target) in targets.iter().enumerate() {
                    if opcode == Opcode::Switch && index > 0 {
                        self.operand(Operand::Absolute, operands[index]);
                    }
                    self.targets(&[target]);
                }
                if opcode == Opcode::Switch { SWITCH } else { INDIRECT_BRANCH }
            }
            Opcode::Unreachable => UNREACHABLE,
            _ => {
                self.typed(operands);
                if opcode == Opcode::Ret { RETURN } else { RESUME }
            }
        }
    }

    /// What follows the attributes of a `call`. `bits` holds the convention and the tail marker.
    fn call_markers(&mut self, inst: &Inst, bits: u64) {
        match flag_bits(inst, Opcode::Call) {
            0 => self.numbers([bits | CALL_HAS_TYPE]),
            flags => self.numbers([bits | CALL_HAS_TYPE | HAS_FAST_MATH, flags]),
        }
    }

    fn call(&mut self, call: Value) -> u32 {
        let (function, inst) = (self.body.function, &self.body.function[call]);
        let site = &self.writer.context.module.signatures[inst.signature()];
        let (arguments, mut bundled) = function.arguments(call).split_at(site.params.len());
        for bundle in &site.bundles {
            let tag = self.writer.bundle_tags.number(&bundle.tag);
            self.numbers([tag as u64]);
            self.typed(bundled.split_off(..bundle.len as usize).unwrap_or_default());
            self.end_record(BUNDLE);
        }
        let [ty, attributes] = self.writer.tables.signature(inst.signature(), promises(inst));
        let convention = u64::from(site.convention.0);
        self.numbers([attributes]);
        let code = match (inst.opcode, function.successors(function.block_of(call))) {
            (Opcode::Invoke, targets) => {
                self.numbers([convention | INVOKE_HAS_TYPE]);
                self.targets(targets);
                INVOKE
            }
            (Opcode::CallBr, [default, others @ ..]) => {
                self.numbers([
                    convention << 1 | CALL_HAS_TYPE,
                    self.blocks[*default].into(),
                    others.len() as u64,
                ]);
                self.targets(others);
                CALL_BRANCH
            }
            _ => {
                let tail = match inst.tail_kind() {
                    TailKind::None => 0,
                    TailKind::Tail => TAIL,
                    TailKind::MustTail => TAIL | MUST_TAIL,
                    TailKind::NoTail => NO_TAIL,
                };
                self.call_markers(inst, convention << 1 | tail);
                CALL
            }
        };
        self.numbers([ty]);
        let callee = function.resolve(function.callee(call));
        match function.as_inline_asm(callee) {
            Some(asm) => {
                let number = self.writer.inline_asm(&mut self.pool, asm, ty);
                self.operands.push(Operand::Relative(Reference::Numbered(number as u32)));
            }
            None => self.typed(&[callee]),
        }
        let (fixed, variadic) = arguments.split_at(site.fixed_params().len());
        fixed.iter().for_each(|&argument| self.operand(Operand::Relative, argument));
        self.typed(variadic);
        code
    }

    fn intrinsic_call(&mut self, inst: &Inst, operands: &[Value], call: &IntrinsicCall) -> u32 {
        let attributes = if call.aligns.is_empty() && promises(inst).is_empty() {
            0
        } else {
            let aligned = |align: Option<Align>| ParamAttrs { align, ..ParamAttrs::default() };
            let places = [None].into_iter().chain(call.aligns.iter().copied().map(Some));
            let places: Vec<_> = places.map(aligned).collect();
            self.writer.tables.attributes(&FnAttrs::default(), promises(inst), &places)
        };
        let [callee, ty] = self.writer.intrinsics[&call.name];
        self.numbers([attributes]);
        self.call_markers(inst, 0);
        self.numbers([ty]);
        self.operands.push(Operand::Relative(Reference::Numbered(callee as u32)));
        operands.iter().for_each(|&operand| self.operand(Operand::Relative, operand));
        for &extra in &call.extra {
            let reference = match extra {
                Extra::Bool(value) => self.constant(&Constant::scalar(Type::I1, &[value.into()])),
                // A node's number is written as if it were a value's.
                Extra::Text(text) => {
                    let node = self.writer.graph.string(text.as_bytes());
                    Reference::Numbered(self.writer.nodes.number(node) as u32)
                }
            };
            self.operands.push(Operand::Relative(reference));
        }
        CALL
    }
}
