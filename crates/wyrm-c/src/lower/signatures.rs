//! The IR signatures of functions and calls: the calling convention, and what attributes promise.

use smallvec::SmallVec;
use wyrm_ir::target::{Arch, Features, riscv};
use wyrm_ir::{
    Access, CallConv, FnAttrs, FnFlags, MemoryEffects, Module, Param, ParamAttrs, ParamFlags,
    Signature, Type as IrType,
};

use super::{Fault, Source};
use crate::abi::{self, Convention, Passing};
use crate::ast::{Body, LocalId, Symbol, SymbolFlags};
use crate::types::Qualifiers;

/// The attributes that have an exact counterpart in the IR.
const FUNCTION_FLAGS: &[(SymbolFlags, FnFlags)] = &[
    (SymbolFlags::INLINE, FnFlags::INLINEHINT),
    (SymbolFlags::NO_BUILTIN, FnFlags::NOBUILTIN),
    (SymbolFlags::ALWAYS_INLINE, FnFlags::ALWAYSINLINE),
    (SymbolFlags::COLD, FnFlags::COLD.union(FnFlags::OPTSIZE)),
    (SymbolFlags::CONST.union(SymbolFlags::PURE), FnFlags::NOUNWIND.union(FnFlags::WILLRETURN)),
    (SymbolFlags::HOT, FnFlags::HOT),
    (SymbolFlags::MIN_SIZE, FnFlags::MINSIZE.union(FnFlags::OPTSIZE)),
    (SymbolFlags::NAKED, FnFlags::NAKED.union(FnFlags::NOINLINE)),
    (SymbolFlags::NO_DUPLICATE, FnFlags::NODUPLICATE),
    (SymbolFlags::NO_INLINE, FnFlags::NOINLINE),
    (SymbolFlags::NO_MERGE, FnFlags::NOMERGE),
    (SymbolFlags::NO_RETURN, FnFlags::NORETURN),
    (SymbolFlags::NO_THROW, FnFlags::NOUNWIND),
    (SymbolFlags::OPT_NONE, FnFlags::OPTNONE.union(FnFlags::NOINLINE)),
    (SymbolFlags::RETURNS_TWICE, FnFlags::RETURNS_TWICE),
];

/// The IR type of `size` bytes that have no structure.
pub fn bytes(module: &Module, size: u64) -> IrType {
    module.types.array(IrType::I8, size).expect("C's objects are no larger than the IR's")
}

impl Source<'_> {
    /// The processor features that a function may use. A faulty `target` is reported elsewhere.
    pub fn features_of(&self, function: &Symbol) -> Features {
        let (target, mut attrs) = (&self.language.target, FnAttrs::default());
        let own = function.attributes.target.and_then(|text| {
            describe_target(target.arch, &self.names.show(text), &mut attrs).ok()?;
            target.features_of(&attrs).ok()
        });
        own.unwrap_or(target.features)
    }

    /// The signature that carries out a convention. `fixed` counts the C arguments before `...`,
    /// and `refine` can say more about each one that is passed directly.
    pub fn signature(
        &self,
        module: &Module,
        convention: &Convention,
        fixed: Option<usize>,
        refine: impl Fn(usize, &mut Param),
    ) -> Signature {
        let flagged = |ty, flags| Param { ty, attrs: ParamAttrs { flags, ..Default::default() } };
        let pointer = module.target.arch.stack_pointer();
        let in_memory = |flags, size, align| {
            let (pointee, align) = (bytes(module, size), Some(align));
            Param { ty: pointer, attrs: ParamAttrs { flags, pointee, align, ..Default::default() } }
        };
        let mut params = Vec::with_capacity(convention.arguments.len() + 1);
        let result = match &convention.result {
            &Passing::Direct(ty, extension) => flagged(ty, extension),
            Passing::Parts(parts) => match parts[..] {
                [] => IrType::VOID.into(),
                [only] => only.ty.into(),
                _ => module
                    .types
                    .tuple(&parts.iter().map(|it| it.ty).collect::<SmallVec<[_; 4]>>())
                    .into(),
            },
            &Passing::Memory { size, align } => {
                let fresh = ParamFlags::NOALIAS | ParamFlags::WRITABLE | ParamFlags::DEAD_ON_UNWIND;
                params.push(in_memory(ParamFlags::SRET | fresh, size, align));
                IrType::VOID.into()
            }
        };
        let mut fixed_params = params.len();
        for (index, passing) in convention.arguments.iter().enumerate() {
            match passing {
                &Passing::Direct(ty, extension) => {
                    refine(index, params.push_mut(flagged(ty, extension | ParamFlags::NOUNDEF)));
                }
                Passing::Parts(parts) => params.extend(parts.iter().map(|it| Param::from(it.ty))),
                Passing::Memory { .. } if convention.passes_addresses => {
                    params.push(flagged(pointer, ParamFlags::NOALIAS | ParamFlags::NOUNDEF));
                }
                &Passing::Memory { size, align } => {
                    params.push(in_memory(ParamFlags::BYVAL | ParamFlags::NOUNDEF, size, align));
                }
            }
            if Some(index) < fixed {
                fixed_params = params.len();
            }
        }
        let variadic_after = fixed.map(|_| fixed_params as u32);
        let mut signature = Signature { result, params, variadic_after, ..Signature::default() };
        signature.attrs.flags.set(FnFlags::NOUNWIND, !self.options.has_exceptions);
        if module.target.arch == Arch::Spir {
            signature.convention = CallConv::SPIR_FUNC;
        }
        signature
    }

    /// The signature of a function's declaration or, given its body, of its definition.
    pub fn function_signature(
        &self,
        module: &Module,
        symbol: &Symbol,
        body: Option<&Body>,
    ) -> Result<Signature, Fault> {
        let types = &self.unit.types;
        let function = types.function(body.map_or(symbol.ty, |body| body.ty));
        let function = function.expect("a function has a function type");
        let parameters = &types[function.parameters];
        let convention =
            abi::convention(types, self.features_of(symbol), function.result, parameters, None);
        let fixed = (function.is_variadic || !function.has_prototype).then_some(parameters.len());
        let null_is_valid = self.options.function_flags.contains(FnFlags::NULL_POINTER_IS_VALID);
        let has_numbers = !symbol.attributes.flags.contains(SymbolFlags::PASSES_SIZES);
        let mut signature = self.signature(module, &convention, fixed, |index, param| {
            if param.ty.is_ptr() {
                let is_nonnull =
                    has_numbers && index < 64 && symbol.attributes.nonnull >> index & 1 == 1;
                let local = body.map(|body| self.unit[LocalId(body.locals.start + index as u32)]);
                let is_restrict =
                    local.is_some_and(|it| it.ty.qualifiers().contains(Qualifiers::RESTRICT));
                param.attrs.flags.set(ParamFlags::NONNULL, is_nonnull && !null_is_valid);
                param.attrs.flags.set(ParamFlags::NOALIAS, is_restrict);
            }
        });

        let flags = symbol.attributes.flags;
        if matches!(convention.result, Passing::Direct(IrType::PTR, _)) {
            let result = &mut signature.result.attrs.flags;
            result.set(ParamFlags::NOALIAS, flags.contains(SymbolFlags::MALLOC));
            result.set(ParamFlags::NONNULL, flags.contains(SymbolFlags::RETURNS_NONNULL));
        }
        let attrs = &mut signature.attrs;
        attrs.alloc_size = symbol
            .attributes
            .alloc_size
            .filter(|_| has_numbers)
            .and_then(|it| size_parameters(it, &convention));
        for &(attribute, counterpart) in FUNCTION_FLAGS {
            if flags.intersects(attribute) {
                attrs.flags |= counterpart;
            }
        }
        // Any function might reach a barrier.
        attrs.flags.set(FnFlags::CONVERGENT, self.language.is_opencl());
        if function.is_noreturn {
            attrs.flags |= FnFlags::NORETURN;
        }
        attrs.memory = memory_effects(flags, &convention);
        for (key, reason) in [
            ("dontcall-error", symbol.attributes.error),
            ("dontcall-warn", symbol.attributes.warning),
        ] {
            attrs.strings.extend(reason.map(|it| (key.into(), self.names.show(it).into())));
        }
        match body {
            Some(body) => self.describe_definition(symbol, body, attrs)?,
            None => attrs.flags.set(FnFlags::NONLAZYBIND, !self.options.binds_lazily),
        }
        if attrs.flags.contains(FnFlags::NOINLINE) {
            attrs.flags -= FnFlags::ALWAYSINLINE | FnFlags::INLINEHINT;
        }
        if attrs.flags.contains(FnFlags::NORETURN) {
            attrs.flags -= FnFlags::WILLRETURN;
        }
        Ok(signature)
    }

    /// Adds what says how a body is to be compiled.
    fn describe_definition(
        &self,
        symbol: &Symbol,
        body: &Body,
        attrs: &mut FnAttrs,
    ) -> Result<(), Fault> {
        let (options, flags) = (self.options, symbol.attributes.flags);
        let mut general = options.function_flags;
        if flags.contains(SymbolFlags::ALWAYS_INLINE) {
            general -= FnFlags::NOINLINE;
        }
        if flags.intersects(SymbolFlags::NO_STACK_PROTECTOR | SymbolFlags::NAKED) {
            general -= FnFlags::SSP | FnFlags::SSPSTRONG | FnFlags::SSPREQ;
        }
        attrs.flags |= general;
        attrs.flags.set(FnFlags::STRICTFP, options.has_strict_floats || body.has_strict_floats);
        if attrs.flags.contains(FnFlags::OPTNONE) {
            attrs.flags -= FnFlags::OPTSIZE | FnFlags::MINSIZE;
        }
        let keeps_calls =
            !options.makes_tail_calls || flags.contains(SymbolFlags::DISABLE_TAIL_CALLS);
        let has_no_builtins = self.language.is_freestanding || self.language.has_no_builtins;
        for (applies, key, value) in [
            (keeps_calls, "disable-tail-calls", "true"),
            (options.keeps_frame_pointer, "frame-pointer", "all"),
            (has_no_builtins, "no-builtins", ""),
            (!options.makes_jump_tables, "no-jump-tables", "true"),
            (options.probes_stack, "probe-stack", "inline-asm"),
        ] {
            attrs.strings.extend(applies.then(|| (key.into(), value.into())));
        }
        for name in &self.language.disabled_builtins {
            attrs.strings.push((format!("no-builtin-{name}").into(), "".into()));
        }
        if let Some(target) = symbol.attributes.target {
            describe_target(self.language.target.arch, &self.names.show(target), attrs)
                .map_err(|message| Fault { span: symbol.span, message })?;
        }
        attrs.strings.sort();
        Ok(())
    }
}

/// The parameters of `alloc_size`, as the IR numbers them. They must be integers.
fn size_parameters(
    (size, count): (u8, Option<u8>),
    convention: &Convention,
) -> Option<(u8, Option<u8>)> {
    let position = |index: u8| {
        let (before, own) = convention.arguments.split_at_checked(index.into())?;
        matches!(own.first()?, Passing::Direct(ty, _) if ty.is_int()).then_some(())?;
        let width = |it: &Passing| if let Passing::Parts(parts) = it { parts.len() } else { 1 };
        before.iter().map(width).sum::<usize>().try_into().ok()
    };
    matches!(convention.result, Passing::Direct(IrType::PTR, _)).then_some(())?;
    Some((position(size)?, count.map_or(Some(None), |it| position(it).map(Some))?))
}

/// What `const` and `pure` promise, given that some values travel through memory.
fn memory_effects(flags: SymbolFlags, convention: &Convention) -> MemoryEffects {
    let effects = if flags.contains(SymbolFlags::CONST) {
        MemoryEffects::NONE
    } else if flags.contains(SymbolFlags::PURE) {
        MemoryEffects::everywhere(Access::READ)
    } else {
        return MemoryEffects::UNKNOWN;
    };
    let mut passings = convention.arguments.iter().chain([&convention.result]);
    if passings.any(|passing| matches!(passing, Passing::Memory { .. })) {
        return effects.with(wyrm_ir::MemoryKind::Argument, Access::all());
    }
    effects
}

/// Translates the text of a `target` attribute.
fn describe_target(arch: Arch, text: &str, attrs: &mut FnAttrs) -> Result<(), String> {
    if arch == Arch::RiscV64 {
        let changes = riscv::changes_of_attribute(text).map_err(|error| error.to_string())?;
        attrs.strings.push(("target-features".into(), changes.into()));
        return Ok(());
    } else if arch == Arch::AArch64 {
        let changes =
            Features::aarch64_changes_of_attribute(text).map_err(|error| error.to_string())?;
        attrs.strings.push(("target-features".into(), changes.into()));
        return Ok(());
    }
    let mut changes = Vec::new();
    for item in text.split(',').map(str::trim) {
        match item.split_once('=') {
            Some(("arch", cpu)) => {
                Features::of_cpu(cpu).map_err(|error| error.to_string())?;
                attrs.strings.push(("target-cpu".into(), cpu.into()));
            }
            Some(_) => {}
            None if matches!(item, "" | "default") => {}
            None => changes.push(match item.strip_prefix("no-") {
                Some(name) => format!("-{name}"),
                None => format!("+{item}"),
            }),
        }
    }
    attrs.strings.push(("target-features".into(), changes.join(",").into()));
    Ok(())
}
