//! Calls, and the many things that LLVM spells as a call to an intrinsic.

use smallvec::SmallVec;
use wyrm_ir::debug::RecordKind;
use wyrm_ir::metadata::MetadataId;
use wyrm_ir::{
    Align, Block, Edges, Flags, FloatPredicate, FnFlags, GlobalKind, InlineAsm, Inst, IntPredicate,
    Intrinsic, Loc, MemoryEffects, Opcode, Param, ParamFlags, Signature, SignatureId, TailKind,
    Type, Value,
};

use super::body::Body;
use super::module::ModuleBuilder;
use super::notes::Nodes;
use super::operations::Operation;
use crate::error::{Fault, Result, bail};
use crate::vocabulary::aarch64::Instruction;
use crate::vocabulary::intrinsics::Builtin;

#[derive(Clone, Copy)]
pub enum Callee {
    Value(Value),
    /// With the attributes of its declaration.
    Builtin(Builtin, FnFlags),
}

/// An argument of type `metadata`, or an operand of a variable record.
#[derive(Clone)]
pub enum MetadataArgument {
    Node(MetadataId),
    /// One value or a `DIArgList`. It is empty if some value cannot be tracked.
    Values(SmallVec<[Value; 2]>),
}

pub struct Call<'a> {
    /// `Call`, `Invoke` or `CallBr`.
    pub opcode: Opcode,
    pub callee: Callee,
    pub signature: SignatureId,
    /// The arguments other than metadata, then the operands of bundles.
    pub arguments: &'a [Value],
    pub metadata: &'a [MetadataArgument],
    pub targets: &'a [Block],
    pub tail: TailKind,
    pub fast_math: Flags,
}

/// What attributes promise about a call, as flags of the instruction.
#[inline]
fn promises(attributes: FnFlags) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::NOMERGE, attributes.contains(FnFlags::NOMERGE));
    flags.set(Flags::CONVERGENT, attributes.contains(FnFlags::CONVERGENT));
    flags
}

/// The signature of a call that leaves it to its callee's declaration to say how some argument is
/// passed. LLVM looks in both places, so front ends get away with that.
#[inline]
fn passing_as_declared(site: &Signature, declared: &Signature) -> Option<Signature> {
    const PASSING: ParamFlags = (ParamFlags::ZEROEXT.union(ParamFlags::SIGNEXT))
        .union(ParamFlags::BYVAL.union(ParamFlags::SRET).union(ParamFlags::NEST));
    let is_silent = |ours: &Param, theirs: &Param| {
        theirs.attrs.flags.intersects(PASSING)
            && !ours.attrs.flags.intersects(PASSING)
            && ours.ty == theirs.ty
    };
    site.params.iter().zip(&declared.params).find(|(ours, theirs)| is_silent(ours, theirs))?;
    let mut site = site.clone();
    for (ours, theirs) in site.params.iter_mut().zip(&declared.params) {
        if is_silent(ours, theirs) {
            ours.attrs.flags |= theirs.attrs.flags & PASSING;
            ours.attrs.pointee = theirs.attrs.pointee;
            ours.attrs.align = theirs.attrs.align.or(ours.attrs.align);
        }
    }
    Some(site)
}

impl Body<'_> {
    /// Returns the result, if the call has one.
    #[inline]
    pub fn call(&mut self, nodes: &Nodes, call: &Call) -> Result<Option<Value>> {
        let site = &self.module.signatures[call.signature];
        let mut flags = promises(site.attrs.flags);
        if site.result.ty.scalar().is_float() {
            flags |= call.fast_math;
        }
        let result = match call.callee {
            Callee::Value(callee) => Some(self.plain_call(call, site, callee, flags)?),
            Callee::Builtin(builtin, declared) => {
                self.builtin(nodes, builtin, call, site, flags | promises(declared))?
            }
        };
        if site.result.ty == Type::VOID {
            return Ok(None);
        }
        match result {
            Some(value) if self.ty(value) == site.result.ty => Ok(result),
            _ => bail!("this intrinsic does not return {}", site.result.ty),
        }
    }

    #[inline]
    fn plain_call(
        &mut self,
        call: &Call,
        site: &Signature,
        callee: Value,
        mut flags: Flags,
    ) -> Result<Value> {
        if !call.metadata.is_empty() {
            bail!("only an intrinsic can take metadata");
        }
        let mut signature = call.signature;
        if let Some((global, 0)) = self.function[callee].global()
            && let Some(declared) = self.module.signature_of(global)
        {
            flags |= promises(declared.attrs.flags);
            if let Some(completed) = passing_as_declared(site, declared) {
                signature = ModuleBuilder::intern_signature(self.module, completed)?;
            }
        }
        if site.attrs.flags.contains(FnFlags::STRICTFP) {
            flags |= Flags::STRICT_FP;
        }
        let (opcode, ty) = (call.opcode, site.result.ty);
        let mut inst = self.function.make_call(opcode, ty, signature, callee, call.arguments);
        inst.set_tail_kind(call.tail);
        if opcode != Opcode::Call {
            *self.function.edges_mut(self.block) = Edges::to(call.targets);
        }
        Ok(self.emit(inst.with_flags(flags)))
    }

    fn builtin(
        &mut self,
        nodes: &Nodes,
        builtin: Builtin,
        call: &Call,
        site: &Signature,
        flags: Flags,
    ) -> Result<Option<Value>> {
        if call.opcode != Opcode::Call {
            return Err(Fault::unsupported("an `invoke` or `callbr` of an intrinsic"));
        }
        // Bundles on an intrinsic are hints.
        let arguments = call.arguments.get(..site.params.len()).unwrap_or(call.arguments);
        let ty = site.result.ty;
        let inst = match (builtin, arguments) {
            (Builtin::Intrinsic(intrinsic), _) => {
                return self.intrinsic(intrinsic, site, arguments, flags);
            }
            (Builtin::Binary(opcode), &[a, b]) => Inst::new(opcode, ty, &[a, b]),
            (Builtin::Memory { opcode, inline }, &[to, from, size, volatile])
                if let Some(volatile) = self.function.as_u64(volatile) =>
            {
                let align = |index: usize| site.params[index].attrs.align.unwrap_or(Align::BYTE);
                let operands = [to, from, self.word(Opcode::ZExt, size)];
                let mut inst = Inst::mem_op(opcode, operands, align(0), align(1)).with_flags(flags);
                inst.flags.set(Flags::VOLATILE, volatile != 0);
                inst.flags.set(Flags::INLINE, inline);
                inst
            }
            (Builtin::StrictOpcode(opcode), _) => {
                let operation = match opcode {
                    Opcode::FCmp => Operation::FCmp(strict_predicate(nodes, call.metadata)?),
                    _ => Operation::Plain(opcode),
                };
                let flags = flags & Flags::FAST_MATH | Flags::STRICT_FP;
                return self.operate(operation, flags, ty, arguments).map(Some);
            }
            (Builtin::SignalingCompare, _) => {
                let operation = Operation::FCmp(strict_predicate(nodes, call.metadata)?);
                let flags = flags & Flags::FAST_MATH | Flags::STRICT_FP | Flags::SIGNALING;
                return self.operate(operation, flags, ty, arguments).map(Some);
            }
            (Builtin::DeclareScopes, _) if ty == Type::VOID => {
                self.scopes_may_repeat |= self.block != Block::ENTRY;
                return Ok(None);
            }
            (Builtin::StrictIntrinsic(intrinsic), _) => {
                return self.intrinsic(intrinsic, site, arguments, flags | Flags::STRICT_FP);
            }
            (Builtin::Debug(kind), []) => return self.debug_call(nodes, kind, call).map(|()| None),
            (Builtin::SignBits, &[vector]) if self.ty(vector).is_vector() => {
                return Ok(Some(self.sign_bits(vector)));
            }
            (Builtin::CompareFirstLanes(predicate), &[a, b]) => {
                return Ok(Some(self.compare_first_lanes(predicate, [a, b])));
            }
            (Builtin::Lanes(operation), _) => {
                return self.lane_operation(operation, ty, arguments, flags);
            }
            (Builtin::SineAndCosine, &[angle]) => {
                let mut pair = self.function.poison(ty);
                for (index, which) in (0..).zip([Intrinsic::Sin, Intrinsic::Cos]) {
                    let inst = self.function.make_intrinsic(which, self.ty(angle), &[angle]);
                    let member = self.emit(inst);
                    pair = self.emit(Inst::insert_value(ty, pair, member, index));
                }
                return Ok(Some(pair));
            }
            (Builtin::WithCarry(intrinsic), &[carry, a, b]) if self.ty(a).is_int() => {
                return Ok(Some(self.with_carry(intrinsic, ty, carry, [a, b])));
            }
            (Builtin::Assembly(template, constraints), _) => {
                return Ok(Some(self.assembly([template, constraints], ty, arguments, flags)));
            }
            (Builtin::AArch64(instruction), _) => {
                return self.as_assembly(instruction, ty, arguments, flags).map(Some);
            }
            (Builtin::Identity, &[first, ..]) => return Ok(Some(first)),
            (Builtin::Nothing, _) => {
                return Ok((ty != Type::VOID).then(|| self.function.poison(ty)));
            }
            _ => bail!("this intrinsic does not take these arguments"),
        };
        Ok(Some(self.emit(inst)))
    }

    fn as_assembly(
        &mut self,
        instruction: Instruction,
        ty: Type,
        arguments: &[Value],
        flags: Flags,
    ) -> Result<Value> {
        let mut arguments = arguments.to_vec();
        if let Some(last) = arguments.last_mut().filter(|_| instruction.has_immediate()) {
            *last = self
                .function
                .constant_member(*last, 0, self.ty(*last).scalar())
                .filter(|_| self.ty(*last).is_vector())
                .unwrap_or(*last);
        }
        let types: Vec<Type> = arguments.iter().map(|&it| self.ty(it)).collect();
        let member = self.module.types.member(ty, 0).map_or(ty, |it| it.0);
        let Some((template, constraints)) = instruction.assembly(member, &types) else {
            bail!("this intrinsic does not take these arguments")
        };
        Ok(self.assembly([&template, &constraints], ty, &arguments, flags))
    }

    fn assembly(
        &mut self,
        [template, constraints]: [&str; 2],
        ty: Type,
        arguments: &[Value],
        flags: Flags,
    ) -> Value {
        let types: Vec<Type> = arguments.iter().map(|&it| self.ty(it)).collect();
        let (has_side_effects, mut signature) =
            (constraints.ends_with("~{memory}"), Signature::new(ty, &types));
        signature.attrs.flags = FnFlags::NOUNWIND;
        if !has_side_effects {
            signature.attrs.memory = MemoryEffects::NONE;
        }
        let (template, constraints) = (template.as_bytes().into(), constraints.into());
        let callee = self.function.inline_asm(&InlineAsm {
            template,
            constraints,
            has_side_effects,
            ..InlineAsm::default()
        });
        let signature = self.module.signatures.intern(signature);
        let call = self.function.make_call(Opcode::Call, ty, signature, callee, arguments);
        self.emit(call.with_flags(flags))
    }

    fn with_carry(&mut self, step: Intrinsic, ty: Type, carry: Value, [a, b]: [Value; 2]) -> Value {
        let (word, byte) = (self.ty(a), self.ty(carry));
        let (pair, mut builder) = (self.module.types.tuple(&[word, Type::I1]), self.builder());
        let (zero, mut carries) = (builder.zero(byte), builder.bool(false));
        let carry = builder.icmp(IntPredicate::Ne, carry, zero);
        let sum = [b, builder.cast(Opcode::ZExt, carry, word)].into_iter().fold(a, |sum, term| {
            let both = builder.intrinsic(step, pair, &[sum, term]);
            let overflows = builder.emit(Inst::extract_value(Type::I1, both, 1));
            carries = builder.binary(Opcode::Or, carries, overflows);
            builder.emit(Inst::extract_value(word, both, 0))
        });
        let (carries, empty) = (builder.cast(Opcode::ZExt, carries, Type::I8), builder.poison(ty));
        let half = builder.emit(Inst::insert_value(ty, empty, carries, 0));
        builder.emit(Inst::insert_value(ty, half, sum, 1))
    }

    fn compare_first_lanes(&mut self, predicate: FloatPredicate, vectors: [Value; 2]) -> Value {
        let mut builder = self.builder();
        let first = builder.zero(Type::I32);
        let [a, b] = vectors.map(|vector| {
            builder.emit(Inst::new(
                Opcode::ExtractElement,
                builder.ty(vector).scalar(),
                &[vector, first],
            ))
        });
        let holds = builder.fcmp(predicate, a, b);
        builder.cast(Opcode::ZExt, holds, Type::I32)
    }

    fn sign_bits(&mut self, vector: Value) -> Value {
        let ty = self.ty(vector);
        let integers = ty.with_scalar(Type::int(ty.scalar_bits()));
        let mut builder = self.builder();
        let (lanes, zero) =
            (builder.cast(Opcode::BitCast, vector, integers), builder.zero(integers));
        let signs = builder.icmp(IntPredicate::Slt, lanes, zero);
        let bits = builder.cast(Opcode::BitCast, signs, Type::int(ty.lanes()));
        builder.resize(Opcode::ZExt, bits, Type::I32)
    }

    /// The record's location arrives later, as the call's.
    fn debug_call(&mut self, nodes: &Nodes, kind: RecordKind, call: &Call) -> Result<()> {
        self.record(nodes, self.anchor(), kind, call.metadata, Loc::NONE)
    }

    #[inline]
    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        site: &Signature,
        mut arguments: &[Value],
        mut flags: Flags,
    ) -> Result<Option<Value>> {
        match (intrinsic, arguments) {
            // Before LLVM 22 a marker had a size, and could be about part of an object or no object.
            (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, [_, object] | [object]) => {
                let is_object =
                    matches!(self.function.opcode(*object), Opcode::Alloca | Opcode::Removed);
                if !is_object && self.ty(*object).is_ptr() {
                    return Ok(None);
                }
                arguments = std::slice::from_ref(object);
            }
            // All that was assumed was in its bundles.
            (Intrinsic::Assume, &[truth]) if self.function.as_u64(truth) == Some(1) => {
                return Ok(None);
            }
            (Intrinsic::Trap | Intrinsic::DebugTrap | Intrinsic::UbsanTrap, _)
                if let Some(handler) = site.attrs.string("trap-func-name") =>
            {
                return self
                    .call_trap_handler(handler, intrinsic, site, arguments, flags)
                    .map(Some);
            }
            _ => {}
        }
        let mut inst = self.function.make_intrinsic(intrinsic, site.result.ty, arguments);
        // Front ends for GPUs mark every call, but what is pure cannot see other lanes.
        if intrinsic.is_pure() {
            flags -= Flags::CONVERGENT;
        }
        inst.flags |= flags;
        Ok(Some(self.emit(inst)))
    }

    fn call_trap_handler(
        &mut self,
        name: &str,
        trap: Intrinsic,
        site: &Signature,
        arguments: &[Value],
        flags: Flags,
    ) -> Result<Value> {
        let mut declared = self.module.globals.iter().filter(|(_, global)| {
            *global.name == *name.as_bytes() && !matches!(global.kind, GlobalKind::Removed)
        });
        let callee = match declared.next() {
            Some((global, _)) => self.global(Type::PTR, global)?,
            None => self.function.library_function(name.to_owned()),
        };
        let mut signature = Signature::new(Type::VOID, &[]);
        signature.params.clone_from(&site.params);
        signature.params.iter_mut().for_each(|p| p.attrs.flags |= ParamFlags::ZEROEXT);
        signature.attrs.flags = FnFlags::NOUNWIND | FnFlags::COLD;
        signature.attrs.flags.set(FnFlags::NORETURN, trap != Intrinsic::DebugTrap);
        let signature = self.module.signatures.intern(signature);
        let inst = self.function.make_call(Opcode::Call, Type::VOID, signature, callee, arguments);
        Ok(self.emit(inst.with_flags(flags)))
    }
}

fn strict_predicate(nodes: &Nodes, metadata: &[MetadataArgument]) -> Result<FloatPredicate> {
    if let Some(&MetadataArgument::Node(node)) = metadata.first()
        && let Some(name) = nodes[node].as_string()
        && let Some(found) = FloatPredicate::ALL.into_iter().find(|p| p.name().as_bytes() == name)
    {
        return Ok(found);
    }
    bail!("a constrained comparison needs a predicate")
}
