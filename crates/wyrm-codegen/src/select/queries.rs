//! What the selection rules of every target ask about calls, constants and symbols.

use smallvec::SmallVec;
use wyrm_ir::target::{Features, RelocationModel};
use wyrm_ir::{
    Align, Flags, FnFlags, GlobalId, GlobalKind, Inst, Linkage, Opcode, ParamFlags, Signature,
    TailKind, TlsModel, Type, Value,
};
use wyrm_object::{Label, SymbolId, Target};

use super::Selection;
use crate::context::{Error, FramePointer};
use crate::frame::ObjectId;
use crate::symbols::Symbols;

pub const EXTENSIONS: ParamFlags = ParamFlags::ZEROEXT.union(ParamFlags::SIGNEXT);

/// The most loads or stores that a copy or fill is expanded to.
const MAX_PIECES: u64 = 8;
const MAX_PIECES_FOR_SIZE: u64 = 4;

/// How many constant offsets one address gathers.
const MAX_OFFSETS: usize = 8;

/// Keeps the padding of a dynamic `alloca` within an offset.
const MAX_DYNAMIC_ALIGN: u64 = 1 << 30;

/// Each frame that is walked over takes an instruction.
const MAX_FRAME_DEPTH: u64 = 1 << 16;

/// An address that the linker fills in, plus an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbolic {
    /// At a fixed distance from the code.
    Near(Target, i32),
    /// By way of the global offset table.
    Far(SymbolId, i32),
}

impl<'a> Selection<'a> {
    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.context.features.contains(features)
    }

    pub fn cannot_select(&self, value: Value) -> Error {
        let inst = &self.f[value];
        let ty = self.f.operands(value).first().map_or(inst.ty, |&operand| self.f.ty(operand));
        Error::unsupported(match inst.intrinsic() {
            Some(intrinsic) => format!("the intrinsic `llvm.{}` on `{ty}`", intrinsic.name()),
            None => format!("`{}` on `{ty}`", inst.opcode.name()),
        })
    }

    pub fn signature_at(&self, call: Value) -> &'a Signature {
        &self.context.module.signatures[self.f[call].signature()]
    }

    /// Whether the call site or the function that it names has `flag`.
    pub fn has_flag(&self, call: Value, flag: FnFlags) -> bool {
        let declared =
            self.f.direct_callee(call).and_then(|callee| self.context.module.signature_of(callee));
        declared
            .into_iter()
            .chain([self.signature_at(call)])
            .any(|it| it.attrs.flags.contains(flag))
    }

    pub fn result_types(&self, ty: Type) -> SmallVec<[Type; 4]> {
        match ty {
            Type::VOID => SmallVec::new(),
            _ if !ty.is_aggregate() => SmallVec::from_slice(&[ty]),
            _ => (0..)
                .map_while(|index| Some(self.context.module.types.member(ty, index)?.0))
                .collect(),
        }
    }

    /// The position of a call whose results `ret` returns unchanged, if it can become a jump.
    /// `fits` says whether the target can pass the arguments, given whether the jump is required.
    pub fn tail_call_before(
        &self,
        ret: Value,
        fits: impl FnOnce(&Signature, bool) -> bool,
    ) -> Option<usize> {
        let (f, insts) = (self.f, self.f.insts(self.block));
        let position = insts[..self.position].iter().rposition(|&inst| {
            f.opcode(inst) != Opcode::ExtractValue
                && !f[inst].intrinsic().is_some_and(|intrinsic| intrinsic.is_lifetime_marker())
        })?;
        let call = insts[position];
        if f.opcode(call) != Opcode::Call || f.as_inline_asm(f.callee(call)).is_some() {
            return None;
        }
        let (ours, theirs) = (self.context.signature, self.signature_at(call));
        let is_required = f[call].tail_kind() == TailKind::MustTail;
        let is_allowed = f[call].tail_kind() == TailKind::Tail
            // A jump would leave no return address to tell the site by.
            && !f[call].flags.contains(Flags::NOMERGE)
            && self.context.optimize
            && !self.context.returns_twice
            && sret_index(ours).is_none()
            && ours.attrs.string("disable-tail-calls") != Some("true");
        let forwards_results = match f.operands(ret) {
            [] => !self.result_types(f.ty(call)).contains(&Type::F80),
            &[result] if result == call => true,
            results => {
                results.len() == self.result_types(f.ty(call)).len()
                    && results.iter().zip(0..).all(|(&result, index)| {
                        let inst = &f[result];
                        inst.opcode == Opcode::ExtractValue
                            && inst.arg(0) == call
                            && inst.index() == index
                    })
            }
        };
        let extends_alike =
            theirs.result.attrs.flags.contains(ours.result.attrs.flags & EXTENSIONS);
        ((is_required || is_allowed)
            && forwards_results
            && extends_alike
            && fits(theirs, is_required))
        .then_some(position)
    }

    /// The bits of a float or vector constant. Undefined ones are zero.
    pub fn constant_bits(&self, value: Value) -> u128 {
        self.f.as_bits(value).unwrap_or_else(|| self.lane_bits(self.f.operands(value)))
    }

    pub fn lane_bits(&self, lanes: &[Value]) -> u128 {
        let append =
            |bits: u128, &lane: &Value| bits << self.f.ty(lane).bits() | self.constant_bits(lane);
        lanes.iter().rev().fold(0, append)
    }

    /// Whether `global` is sure to be in the same executable or library as this code, at an
    /// address that is not null.
    pub fn is_near(&self, global: GlobalId) -> bool {
        let module = self.context.module;
        let global = &module.globals[global];
        let is_executable = module.relocation_model != RelocationModel::Pic;
        (global.dso_local || global.linkage.is_local() || is_executable && global.is_emitted())
            && global.linkage != Linkage::ExternWeak
            && !matches!(global.kind, GlobalKind::IFunc { .. })
    }

    /// What a `PtrAdd` adds, if that is a constant so small that sums of a few cannot overflow.
    #[inline]
    pub fn constant_offset(&self, inst: &Inst) -> Option<i32> {
        let offset = self.f.as_i64(inst.arg(1))?.wrapping_mul(inst.scale().into());
        (offset.unsigned_abs() < 1 << 24).then_some(offset as i32)
    }

    /// `pointer` as a base and a constant offset.
    #[inline]
    pub fn split_offset(&self, mut pointer: Value) -> (Value, i32) {
        let mut offset = 0;
        for _ in 0..MAX_OFFSETS {
            let inst = &self.f[pointer];
            let is_sum = inst.opcode == Opcode::PtrAdd;
            let Some(more) = is_sum.then(|| self.constant_offset(inst)).flatten() else { break };
            (pointer, offset) = (inst.arg(0), offset + more);
        }
        (pointer, offset)
    }

    /// The object and the offset in it, if `value` is an address in the fixed frame.
    #[inline]
    pub fn place_in_frame(&mut self, value: Value) -> Option<(ObjectId, i32)> {
        let inst = &self.f[value];
        match inst.opcode {
            Opcode::Alloca => Some((self.object(value)?, 0)),
            Opcode::PtrAdd => {
                let offset = self.constant_offset(inst)?;
                Some((self.object(inst.arg(0))?, offset))
            }
            _ => None,
        }
    }

    /// How to reach a constant that is the address of a symbol or a label.
    #[inline]
    pub fn symbolic(&mut self, value: Value) -> Option<Symbolic> {
        let inst = &self.f[value];
        if let Some((global, offset)) = inst.global() {
            // Larger offsets were turned into additions before selection.
            let (symbol, offset) = (Symbols::global(global), offset as i32);
            Some(match self.is_near(global) {
                true => Symbolic::Near(symbol.into(), offset),
                false => Symbolic::Far(symbol, offset),
            })
        } else if let Some((function, label)) = inst.block_address() {
            Some(Symbolic::Near(Target::LabelIn(Symbols::global(function), Label(label.0)), 0))
        } else {
            let name = (inst.opcode == Opcode::Library).then(|| self.f.library_name(value))?;
            Some(Symbolic::Far(self.symbols.named(name.as_bytes()), 0))
        }
    }

    /// Whether `call` promises that its result is extended as `flag` says.
    pub fn callee_extends(&self, call: Value, flag: ParamFlags) -> bool {
        let promises = |signature: &Signature| signature.result.attrs.flags.contains(flag);
        let declared = || self.context.module.signature_of(self.f.direct_callee(call)?);
        matches!(self.f.opcode(call), Opcode::Call | Opcode::Invoke)
            && self.f.as_inline_asm(self.f.callee(call)).is_none()
            && (promises(self.signature_at(call)) || declared().is_some_and(promises))
    }

    /// The offsets and sizes of a few accesses that cover `size` bytes. The last may overlap.
    pub fn pieces_of(&self, size: u64, widest: u64) -> Option<SmallVec<[(i32, u8); 8]>> {
        let most = if self.context.prefers_size() { MAX_PIECES_FOR_SIZE } else { MAX_PIECES };
        if size > most * widest {
            return None;
        }
        let (mut pieces, mut done) = (SmallVec::new(), 0);
        while done < size {
            let rounded = (size - done).next_power_of_two().min(widest);
            let width = if rounded <= size { rounded } else { rounded / 2 };
            done = (done + width).min(size);
            pieces.push(((done - width) as i32, width as u8));
        }
        Some(pieces)
    }

    /// The alignment in bytes of a dynamic `alloca`, which is at least the ABI's.
    pub fn dynamic_align(&self, alloca: Value, abi_align: Align) -> Result<u64, Error> {
        let align = self.f[alloca].align().max(abi_align).bytes();
        if align <= MAX_DYNAMIC_ALIGN { Ok(align) } else { Err(self.cannot_select(alloca)) }
    }

    /// How many frames up `frameaddress` or `returnaddress` looks.
    pub fn frame_depth(&self, call: Value) -> Result<u64, Error> {
        let depth = self.f.as_u64(self.f[call].arg(0)).filter(|&depth| depth < MAX_FRAME_DEPTH);
        depth.ok_or_else(|| self.cannot_select(call))
    }

    /// Whether the function must touch each page by which its stack grows.
    pub fn probes_stack(&self) -> Result<bool, Error> {
        match self.context.signature.attrs.string("probe-stack") {
            None => Ok(false),
            Some("inline-asm") => Ok(true),
            Some(name) => Err(Error::unsupported(format!("the stack probe function `{name}`"))),
        }
    }

    /// Refuses a function that has one of these attributes turned on.
    pub fn refuse_attributes(&self, names: &[&str]) -> Result<(), Error> {
        let attrs = &self.context.signature.attrs;
        let is_on = |name| attrs.string(name).is_some_and(|it| !matches!(it, "false" | "0"));
        match names.iter().find(|name| is_on(name)) {
            Some(name) => Err(Error::unsupported(format!("the attribute `{name}`"))),
            None => Ok(()),
        }
    }

    /// Once everything is selected: the alignment that the prologue must give the stack pointer, if
    /// it cannot rely on the ABI's.
    pub fn realignment(&self, abi_align: Align) -> Result<Option<u64>, Error> {
        let attrs = &self.context.signature.attrs;
        let align = self.stack.required_align().max(attrs.stack_align.unwrap_or_default());
        let is_forced = attrs.stack_align.is_some() || attrs.string("stackrealign").is_some();
        let realigns = is_forced || align > abi_align;
        if realigns && self.stack.is_dynamic {
            return Err(Error::unsupported(
                "a dynamic `alloca` in a function that realigns its stack",
            ));
        }
        Ok(realigns.then_some(align.bytes()))
    }

    /// Once everything is selected: whether there is a frame pointer. One that the code does not
    /// need gives way to inline assembly.
    pub fn has_frame_pointer(&self, is_needed: bool) -> Result<bool, Error> {
        let is_wanted = match self.context.frame_pointer() {
            FramePointer::None => false,
            FramePointer::NonLeaf => self.stack.has_calls,
            FramePointer::All => true,
        };
        match (is_needed || self.stack.is_dynamic, self.stack.loses_frame_pointer) {
            _ if self.context.has(FnFlags::NAKED) => Ok(false),
            (true, true) => Err(Error::unsupported(
                "inline assembly that clobbers the frame pointer of a function that needs one",
            )),
            (is_needed, is_lost) => Ok(is_needed || is_wanted && !is_lost),
        }
    }

    /// If `address` is that of a thread-local variable, the variable and the fastest model that it
    /// and the kind of output allow.
    pub fn thread_local(&self, address: Value) -> Option<(GlobalId, TlsModel)> {
        let (module, (global, _)) = (self.context.module, self.f[address].global()?);
        let possible = match module.relocation_model {
            RelocationModel::Pic => TlsModel::GeneralDynamic,
            _ if self.is_near(global) && module.globals[global].is_emitted() => TlsModel::LocalExec,
            _ => TlsModel::InitialExec,
        };
        Some((global, module.globals[global].thread_local?.max(possible)))
    }
}

/// Which parameter is the address of the result.
pub fn sret_index(signature: &Signature) -> Option<usize> {
    signature.params.iter().position(|param| param.attrs.flags.contains(ParamFlags::SRET))
}
