//! The caller's side of a call.

use std::rc::Rc;

use smallvec::SmallVec;
use wyrm_ir::target::Features;
use wyrm_ir::{Align, Edges, Flags, FnFlags, Opcode, SignatureId, TailKind, Type as IrType, Value};

use super::place::Place;
use super::{Lowerer, Operand};
use crate::abi::{self, Convention, Part, Passing};
use crate::ast::{CastKind, ExprFlags, ExprId, ExprKind, StmtAttributes, SymbolFlags, SymbolId};
use crate::lower::globals::body_of;
use crate::types::{Type, TypeKind};

/// What calls with the same types have in common.
pub struct CallShape {
    convention: Convention,
    signature: SignatureId,
}

/// A call whose operands have been evaluated.
struct Call {
    callee: Value,
    shape: Rc<CallShape>,
    arguments: SmallVec<[(Operand, Type); 6]>,
    result: Type,
    /// What is known about the callee.
    known: FnFlags,
    tail: TailKind,
}

impl Lowerer<'_> {
    /// Calls a function. An aggregate result may be built in `destination`, which nothing else
    /// must refer to.
    pub(super) fn call(&mut self, id: ExprId, destination: Option<Place>) -> Operand {
        self.at(self.unit[id].span, |this| {
            let call = this.prepare_call(id);
            this.complete_call(&call, destination)
        })
    }

    /// Calls a function of the run-time library, which never unwinds.
    pub(super) fn call_library(
        &mut self,
        name: &'static str,
        result: Type,
        arguments: &[(Operand, Type)],
    ) -> Operand {
        let shape = Rc::new(self.shape(self.features, result, arguments, None));
        let (callee, arguments) = (self.f.library_function(name), arguments.into());
        let (known, tail) = (FnFlags::NOUNWIND, TailKind::None);
        self.complete_call(&Call { callee, shape, arguments, result, known, tail }, None)
    }

    /// A `musttail` call, and the return of its result.
    pub(super) fn tail_call(&mut self, mut id: ExprId) {
        while let ExprKind::Cast(_, operand) = self.unit[id].kind {
            id = operand;
        }
        let mut call = Call { tail: TailKind::MustTail, ..self.prepare_call(id) };
        call.known -= FnFlags::NORETURN;
        let Convention { passes_addresses, arguments, .. } = &call.shape.convention;
        if *passes_addresses && arguments.iter().any(|it| matches!(it, Passing::Memory { .. })) {
            self.refuse(
                self.unit[id].span,
                "a 'musttail' call cannot pass an object of over 16 bytes on this target",
            );
        }
        let result = self.emit_call(&call, self.returns.object);
        self.ret(Some(result).filter(|&result| self.f.ty(result) != IrType::VOID));
    }

    fn prepare_call(&mut self, id: ExprId) -> Call {
        let expr = &self.unit[id];
        let ExprKind::Call(pointer, arguments) = expr.kind else { unreachable!("not a call") };
        let pointee = self.types.pointee(self.unit[pointer].ty);
        let Some(TypeKind::Function(type_id)) = pointee.map(|it| self.types.kind(it)) else {
            unreachable!("a callee points to a function");
        };
        let (function, symbol) = (self.types[type_id], self.direct_callee(pointer));
        let mut known = FnFlags::empty();
        let callee = match symbol.map(|symbol| self.shared.globals.callee(symbol)) {
            Some(global) => {
                known = self.shared.module.signature_of(global).map_or(known, |it| it.attrs.flags);
                self.global_address(global)
            }
            None => self.scalar(pointer),
        };
        let declared = symbol.map_or(SymbolFlags::empty(), |it| self.unit[it].attributes.flags);
        if function.is_noreturn || declared.contains(SymbolFlags::NO_RETURN) {
            known |= FnFlags::NORETURN;
        }
        if expr.flags.contains(ExprFlags::NO_MERGE) {
            known |= FnFlags::NOMERGE;
        }
        let arguments: SmallVec<_> =
            self.unit[arguments].iter().map(|&it| (self.value(it), self.unit[it].ty)).collect();

        // A definition says how it takes wide vectors. Any other callee is taken to be like us.
        let definition = symbol.map(|it| &self.unit[it]).filter(|it| body_of(it).is_some());
        let features = definition.map_or(self.features, |it| self.shared.source.features_of(it));
        let shape = if function.is_variadic || !function.has_prototype {
            // Without a prototype the callee might be variadic, unless its definition is in sight.
            let fixed = match function.is_variadic {
                true => Some(function.parameters.len()),
                false => definition.is_none().then_some(arguments.len()),
            };
            Rc::new(self.shape(features, expr.ty, &arguments, fixed))
        } else if let Some(known) = self.caches.calls.get(&(type_id, features)) {
            known.clone()
        } else {
            let shape = Rc::new(self.shape(features, expr.ty, &arguments, None));
            self.caches.calls.entry((type_id, features)).or_insert(shape).clone()
        };
        if !self.features.contains(Features::AVX)
            && features.contains(Features::AVX)
            && shape.convention.has_wide_registers()
        {
            self.refuse(
                expr.span,
                "passing a 256-bit vector to or from this function needs AVX in the caller too",
            );
        }
        Call { callee, shape, arguments, result: expr.ty, known, tail: TailKind::None }
    }

    fn direct_callee(&self, pointer: ExprId) -> Option<SymbolId> {
        let ExprKind::Cast(CastKind::Address, function) = self.unit[pointer].kind else {
            return None;
        };
        match self.unit[function].kind {
            ExprKind::Symbol(symbol) => Some(symbol),
            ExprKind::Dereference(pointer) => self.direct_callee(pointer),
            _ => None,
        }
    }

    fn shape(
        &self,
        features: Features,
        result: Type,
        arguments: &[(Operand, Type)],
        fixed: Option<usize>,
    ) -> CallShape {
        let (source, module) = (self.shared.source, self.shared.module);
        let types: SmallVec<[Type; 8]> = arguments.iter().map(|&(_, ty)| ty).collect();
        let convention = abi::convention(self.types, features, result, &types, fixed);
        let signature =
            module.signatures.intern(source.signature(module, &convention, fixed, |_, _| ()));
        CallShape { convention, signature }
    }

    fn complete_call(&mut self, call: &Call, destination: Option<Place>) -> Operand {
        let place = match &call.shape.convention.result {
            Passing::Direct(..) => return Operand::Scalar(self.emit_call(call, None)),
            &Passing::Memory { align, .. } => {
                let destination = destination.filter(|place| place.align >= align);
                let place = destination.unwrap_or_else(|| self.temporary(call.result));
                self.emit_call(call, Some(place));
                place
            }
            Passing::Parts(parts) => {
                let result = self.emit_call(call, None);
                if self.types.is_void(call.result) {
                    return Operand::Void;
                }
                let registers: SmallVec<[Value; 2]> = match parts.len() {
                    1 => SmallVec::from_elem(result, 1),
                    _ => (0..)
                        .zip(parts)
                        .map(|(at, part)| self.extract(result, at, part.ty))
                        .collect(),
                };
                self.assemble(parts, &registers, call.result, destination)
            }
        };
        self.load(place)
    }

    fn emit_call(&mut self, call: &Call, result_object: Option<Place>) -> Value {
        let mut operands = SmallVec::<[Value; 8]>::new();
        operands.extend(result_object.map(|place| self.address(place)));
        for (passing, &(value, ty)) in call.shape.convention.arguments.iter().zip(&call.arguments) {
            match passing {
                Passing::Direct(..) if let Operand::Aggregate(union) = value => {
                    let member = Place::of(union, abi::passed_as(self.types, ty));
                    let value = self.load(member);
                    operands.push(self.as_scalar(value, member.ty));
                }
                Passing::Direct(..) => operands.push(self.as_scalar(value, ty)),
                Passing::Parts(parts) => operands.extend(self.take_apart(value, ty, parts)),
                &Passing::Memory { size, align } => {
                    let place = self.spill(value, ty);
                    let place = match call.shape.convention.passes_addresses {
                        true => self.duplicate(place, size, align),
                        false => self.with_room(place, size, align),
                    };
                    operands.push(self.address(place));
                }
            }
        }
        let signature = self.with_inlining(call.shape.signature);
        let ty = self.shared.module.signatures[signature].result.ty;
        let may_unwind = self.is_reachable() && !call.known.contains(FnFlags::NOUNWIND);
        let pad = if may_unwind { self.landing_pad() } else { None };
        let opcode = if pad.is_some() { Opcode::Invoke } else { Opcode::Call };
        let mut inst = self.f.make_call(opcode, ty, signature, call.callee, &operands);
        inst.flags.set(Flags::NOMERGE, call.known.contains(FnFlags::NOMERGE));
        inst.flags.set(Flags::CONVERGENT, call.known.contains(FnFlags::CONVERGENT));
        inst.set_tail_kind(call.tail);
        let result = match pad {
            None => self.emit(inst),
            Some(pad) => {
                let next = self.f.add_block();
                let result = self.terminate(inst, Edges::to(&[next, pad]));
                self.enter(next);
                result
            }
        };
        if call.known.contains(FnFlags::NORETURN) {
            self.unreachable();
        }
        result
    }

    /// Adds what the statement's attributes, or `flatten`, say about inlining.
    fn with_inlining(&self, signature: SignatureId) -> SignatureId {
        let attributes = self.promises.attributes;
        let flag = if attributes.contains(StmtAttributes::NO_INLINE) {
            FnFlags::NOINLINE
        } else if attributes.contains(StmtAttributes::ALWAYS_INLINE)
            || self.symbol.attributes.flags.contains(SymbolFlags::FLATTEN)
        {
            FnFlags::ALWAYSINLINE
        } else {
            return signature;
        };
        let signatures = &self.shared.module.signatures;
        let mut signature = signatures[signature].clone();
        signature.attrs.flags |= flag;
        signatures.intern(signature)
    }

    /// The place itself, or a copy if it is volatile, smaller than `size` or less aligned.
    fn with_room(&mut self, place: Place, size: u64, align: Align) -> Place {
        let own_size = self.types.size(place.ty);
        if own_size >= size && place.align >= align && !place.ty.is_volatile() {
            return place;
        }
        self.duplicate(place, size, align)
    }

    /// A copy with room for `size` bytes.
    fn duplicate(&mut self, place: Place, size: u64, align: Align) -> Place {
        let own_size = self.types.size(place.ty);
        let align = align.max(self.types.align(place.ty));
        let copy = Place::new(self.slot(size.max(own_size), align), align, place.ty.unqualified());
        let (target, source) = (self.memory(copy), self.memory(place));
        self.copy(target, source, own_size);
        copy
    }

    /// The bytes that the registers of a value cover, which can be more than the value has.
    fn extent(&self, parts: &[Part]) -> u64 {
        parts.last().map_or(0, |part| part.offset + self.shared.module.types.store_size(part.ty))
    }

    /// The registers that hold a value.
    pub(super) fn take_apart(
        &mut self,
        value: Operand,
        ty: Type,
        parts: &[Part],
    ) -> SmallVec<[Value; 2]> {
        let place = self.spill(value, ty);
        let place = self.with_room(place, self.extent(parts), Align::BYTE);
        parts
            .iter()
            .map(|part| self.load_as(place.inner(part.offset, Type::VOID), part.ty))
            .collect()
    }

    /// Puts a value together from its registers, in `destination` if it has room.
    pub(super) fn assemble(
        &mut self,
        parts: &[Part],
        registers: &[Value],
        ty: Type,
        destination: Option<Place>,
    ) -> Place {
        let (size, extent) = (self.types.size(ty), self.extent(parts));
        let place = destination.filter(|_| extent <= size).unwrap_or_else(|| {
            let align = self.types.align(ty).max(self.types.natural_align(ty));
            Place::new(self.slot(size.max(extent), align), align, ty.unqualified())
        });
        for (part, &value) in parts.iter().zip(registers) {
            self.store_as(place.inner(part.offset, Type::VOID), value);
        }
        place
    }
}
