//! Parameters, arguments and results, as LLVM passes them.
//!
//! A value travels as the registers that it is made of. If a result has too many, the caller passes
//! the address of memory for it as a new first argument.

use smallvec::smallvec;
use wyrm_ir::*;

use super::Legalizer;
use super::parts::{Layout, PartTypes, Parts, usual_mask};

/// A signature in legal types.
struct Lowered {
    id: SignatureId,
    result: Type,
    returns_in_memory: bool,
}

/// Under AVX-512, code from other compilers has each vector of 512 bits in one register. Only the
/// module's local functions can agree on something else.
pub fn refuse_zmm_arguments(
    module: &Module,
    global: GlobalId,
    f: &Function,
) -> Result<(), Unsupported> {
    let is_foreign = |global: Option<GlobalId>| {
        global.is_none_or(|global| !module.globals[global].linkage.is_local())
    };
    let needs_zmm = |id: SignatureId| {
        let signature = &module.signatures[id];
        let mut types = signature.params.iter().chain([&signature.result]).map(|it| it.ty);
        types.any(|ty| ty.is_vector() && ty.bits() > 256)
    };
    let mut calls = f.values().filter(|&value| f.opcode(value).is_call());
    if is_foreign(Some(global)) && needs_zmm(f.signature)
        || calls.any(|call| is_foreign(f.direct_callee(call)) && needs_zmm(f[call].signature()))
    {
        return Err(Unsupported("passing a vector of 512 bits in a register of AVX-512".into()));
    }
    Ok(())
}

impl Legalizer<'_> {
    fn lowered_signature(&self, id: SignatureId) -> Lowered {
        let old = &self.module.signatures[id];
        let mut results = Vec::new();
        if old.result.ty != Type::VOID {
            self.push_params(&old.result, &mut results);
        }
        let results: PartTypes = results.iter().map(|result| result.ty).collect();
        let returns_in_memory = !self.target.returns_in_registers(&results);
        let mut new = Signature { params: Vec::new(), ..old.clone() };
        if returns_in_memory {
            let attrs = ParamAttrs {
                flags: ParamFlags::SRET,
                pointee: old.result.ty,
                ..ParamAttrs::default()
            };
            new.params.push(Param { ty: self.target.arch().stack_pointer(), attrs });
        }
        for (index, param) in old.params.iter().enumerate() {
            if index == old.fixed_params().len() {
                new.variadic_after = Some(new.params.len() as u32);
            }
            self.push_params(param, &mut new.params);
        }
        if old.variadic_after == Some(old.params.len() as u32) {
            new.variadic_after = Some(new.params.len() as u32);
        }
        new.result = match results[..] {
            [] => Type::VOID.into(),
            _ if returns_in_memory => Type::VOID.into(),
            [only] if only == old.result.ty => old.result.clone(),
            [only] => only.into(),
            _ => self.module.types.tuple(&results).into(),
        };
        Lowered { result: new.result.ty, id: self.module.signatures.intern(new), returns_in_memory }
    }

    fn push_params(&self, param: &Param, params: &mut Vec<Param>) {
        if self.target.passes(param.ty) {
            params.push(param.clone());
        } else if param.ty.is_scalar() && self.target.passes_as_pair(param.ty.bits()) {
            let align = Some(self.module.target.max_int_align());
            let attrs = ParamAttrs { flags: ParamFlags::SPLIT, align, ..ParamAttrs::default() };
            params.extend([Param { ty: Type::I64, attrs }, Type::I64.into()]);
        } else if let Some(padded) = self.target.padded_vector(param.ty) {
            self.push_params(&padded.into(), params);
        } else if let Some(carrier) = self.target.carrier(param.ty) {
            params.push(carrier.into());
        } else if let Some(pieces) = self.separate_pieces(param.ty) {
            let first = params.len();
            pieces.into_iter().for_each(|piece| self.push_params(&piece.into(), params));
            let is_array =
                matches!(self.module.types.aggregate(param.ty), Some(Aggregate::Array { .. }));
            if is_array && self.target.passes_arrays_whole() {
                params[first..]
                    .iter_mut()
                    .rev()
                    .skip(1)
                    .for_each(|it| it.attrs.flags |= ParamFlags::SPLIT);
                if let Some(piece) = params.get_mut(first) {
                    piece.attrs.stack_align = param.attrs.stack_align;
                }
            }
        } else {
            params.extend(self.register_types(param.ty).into_iter().map(Param::from));
        }
    }

    /// Gives a vector more or fewer lanes, or else lanes of another width.
    fn reshape(&mut self, vector: Value, to: Type) -> Value {
        let from = self.ty(vector);
        if from.lanes() == to.lanes() {
            return self.resize(Opcode::ZExt, vector, to);
        }
        let (mut lanes, spare) = (self.lanes(vector), self.undef(to.scalar()));
        lanes.resize(to.lanes() as usize, spare);
        self.vector(to, &lanes)
    }

    /// The types of the members or lanes, if each is passed as a value of its own. That goes for a
    /// vector of odd length, unless the next power of two fills a register.
    fn separate_pieces(&self, ty: Type) -> Option<PartTypes> {
        let padded_bits = ty.lanes().next_power_of_two() * ty.scalar_bits();
        if !ty.lanes().is_power_of_two() && padded_bits != Legality::VECTOR_BITS {
            return Some(smallvec![ty.scalar(); ty.lanes() as usize]);
        }
        ty.is_aggregate().then(|| self.part_types(ty))
    }

    /// The registers that pass `value`. An odd integer is extended if the other side expects that.
    fn pass(&mut self, value: Value, flags: ParamFlags) -> Parts {
        let ty = self.ty(value);
        if let Some(padded) = self.target.padded_vector(ty) {
            let value = self.reshape(value, padded);
            return self.pass(value, flags);
        } else if let Some(carrier) = self.target.carrier(ty) {
            // A short float is boxed in a NaN.
            let bits = self.bit_cast(value, Type::int(ty.bits()));
            let bits = self.cast(Opcode::ZExt, bits, Type::int(carrier.bits()));
            let spare = self.bit_range(Type::int(carrier.bits()), ty.bits()..carrier.bits());
            let boxed = self.binary(Opcode::Or, bits, spare);
            return smallvec![self.bit_cast(boxed, carrier)];
        } else if self.separate_pieces(ty).is_some() {
            let pieces = if ty.is_vector() { self.lanes(value) } else { self.parts(value) };
            return pieces.into_iter().flat_map(|piece| self.pass(piece, flags)).collect();
        }
        let value = match self.layout(ty) {
            Layout::Promoted(wide) if flags.contains(ParamFlags::ZEROEXT) => {
                self.cast(Opcode::ZExt, value, wide)
            }
            Layout::Promoted(wide) if flags.contains(ParamFlags::SIGNEXT) => {
                self.cast(Opcode::SExt, value, wide)
            }
            _ => value,
        };
        self.registers(value)
    }

    /// The inverse of `pass`. Only the lowest bit of each lane of a mask is trusted.
    fn receive(&mut self, ty: Type, registers: &mut dyn Iterator<Item = Value>) -> Value {
        if let Some(padded) = self.target.padded_vector(ty) {
            let value = self.receive(padded, registers);
            self.reshape(value, ty)
        } else if let Some(carrier) = self.target.carrier(ty) {
            let boxed = self.assemble(carrier, registers);
            let bits = self.as_integer(boxed);
            let bits = self.cast(Opcode::Trunc, bits, Type::int(ty.bits()));
            self.bit_cast(bits, ty)
        } else if let Some(types) = self.separate_pieces(ty) {
            let pieces: Parts =
                types.into_iter().map(|piece| self.receive(piece, registers)).collect();
            if ty.is_vector() { self.vector(ty, &pieces) } else { self.join(ty, pieces) }
        } else if self.layout(ty) == Layout::Mask {
            let lanes = self.assemble(usual_mask(ty), registers);
            self.cast(Opcode::Trunc, lanes, ty)
        } else {
            self.assemble(ty, registers)
        }
    }

    /// Rewrites the function's own parameters, at the start of its entry block.
    pub fn lower_signature(&mut self) -> Result<(), Unsupported> {
        let old = &self.module.signatures[self.signature];
        if self.checker.is_legal_signature(old) {
            return Ok(());
        }
        old.params.iter().chain([&old.result]).try_for_each(|param| self.check_size(param.ty))?;
        self.result_flags = old.result.attrs.flags;
        if old.convention == CallConv::AMDGPU_KERNEL {
            self.load_kernel_arguments();
            return Ok(());
        }

        let lowered = self.lowered_signature(self.signature);
        let old_params = self.function.set_signature(self.module, lowered.id);
        let mut registers = Parts::from_slice(self.params()).into_iter();
        self.result_pointer = if lowered.returns_in_memory { registers.next() } else { None };
        for param in old_params {
            let value = self.receive(self.ty(param), &mut registers);
            self.replace(param, value);
        }
        Ok(())
    }

    pub fn lower_return(&mut self, result: Value) -> Value {
        let mut registers = Parts::new();
        match self.result_pointer {
            Some(pointer) => _ = self.store(pointer, result, Align::BYTE),
            None => registers = self.pass(result, self.result_flags),
        }
        self.builder().terminate(Opcode::Ret, &registers, &[])
    }

    pub fn lower_resume(&mut self, exception: Value) -> Value {
        let pointer = self.registers(exception).into_iter().take(1).collect::<Parts>();
        self.call_library("_Unwind_Resume", Type::VOID, &pointer);
        self.builder().terminate(Opcode::Unreachable, &[], &[])
    }

    pub fn lower_call(&mut self, mut call: Inst, operands: &[Value]) -> Value {
        let (callee, old) = (operands[0], &self.module.signatures[call.signature()]);
        if self.opcode(callee) == Opcode::InlineAsm {
            return self.lower_assembly(call, operands);
        }

        let (ty, lowered) = (call.ty, self.lowered_signature(call.signature()));
        let slot = lowered.returns_in_memory.then(|| self.stack_slot(ty));
        let mut new_operands: Parts = [callee].into_iter().chain(slot.map(|slot| slot.0)).collect();
        for (index, &argument) in operands[1..].iter().enumerate() {
            let flags =
                old.params.get(index).map_or(ParamFlags::empty(), |param| param.attrs.flags);
            new_operands.extend(self.pass(argument, flags));
        }
        if slot.is_some() {
            if call.tail_kind() == TailKind::MustTail {
                return self.unsupported(
                    "a `musttail` call whose result does not fit in registers".into(),
                    ty,
                );
            }
            call.set_tail_kind(TailKind::None);
        }
        call = self.with_operands(call, &new_operands);
        call.set_signature(lowered.id);
        if lowered.result != ty {
            (call.ty, call.notes) = (lowered.result, NotesId::NONE);
        }
        let result = self.append_legal(call);
        if self.target.passes(ty) {
            return result;
        }

        // The result of an `invoke` exists only on its normal edge.
        let mut jump = Vec::new();
        if call.opcode.is_terminator() {
            self.block =
                self.function.split_edge(self.block, self.function.successors(self.block)[0]);
            self.function.take_insts(self.block, &mut jump);
        }
        let value = match slot {
            Some((address, align)) => self.load(ty, address, align),
            None => {
                let registers = self.parts(result);
                self.receive(ty, &mut registers.into_iter())
            }
        };
        jump.into_iter().for_each(|jump| self.function.push(self.block, jump));
        value
    }

    /// Calls a function of the C library or of the compiler's run-time library.
    pub fn call_library(&mut self, name: &'static str, ty: Type, arguments: &[Value]) -> Value {
        if self.target.arch().is_gpu() {
            return self.unsupported(
                format!("on a GPU, an operation that needs the library's `{name}`"),
                ty,
            );
        }
        let types: PartTypes = arguments.iter().map(|&argument| self.ty(argument)).collect();
        let signature = self.module.signatures.intern(Signature::new(ty, &types));
        let callee = self.library_function(name);
        let call = self.make_call(Opcode::Call, ty, signature, callee, arguments);
        self.emit(call)
    }
}
