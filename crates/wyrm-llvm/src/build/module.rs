//! Builds what is outside the function bodies, and gives LLVM's special globals their meaning.

use rustc_hash::FxHashSet;
use wyrm_ir::metadata::MetadataNode;
use wyrm_ir::target::{Arch, RelocationModel, Target, riscv};
use wyrm_ir::{
    Align, Block, BlockLabel, ComdatId, Data, FlowProtection, FnFlags, Global, GlobalId,
    GlobalKind, Id, Linkage, Module, Program, RelocationTarget, Retention, Signature, SignatureId,
    Structor, Type, Types, ValueType, Visibility, verify,
};

use super::ReadOptions;
use super::calls::Callee;
use super::constants::{ConstantId, Constants, lookup};
use super::data::Evaluator;
use super::types::Ty;
use crate::error::{Fault, Result, bail, shown};
use crate::vocabulary::intrinsics::{self, builtin_named};

/// Module flags that ask for code which wyrm does not generate.
const UNSUPPORTED_FLAGS: &[&str] = &[
    "kcfi",
    "SemanticInterposition",
    "override-stack-alignment",
    "stack-protector-guard",
    "stack-protector-guard-reg",
    "stack-protector-guard-offset",
    "stack-protector-guard-symbol",
    "ptrauth-elf-got",
];

/// What a call finds when it names a global.
#[derive(Clone, Copy)]
pub enum Referent {
    Ordinary,
    /// A declared intrinsic, with its attributes. One that wyrm lacks is an error only if called.
    Intrinsic(Option<intrinsics::Builtin>, FnFlags),
}

impl Referent {
    pub fn of(name: &[u8], attributes: FnFlags) -> Self {
        match name.strip_prefix(intrinsics::PREFIX) {
            // These stay functions, until coroutines are split.
            Some(name) if name.starts_with(b"coro.") => Self::Ordinary,
            Some(name) => Self::Intrinsic(builtin_named(name), attributes),
            None => Self::Ordinary,
        }
    }

    /// `None` for an ordinary global.
    #[inline]
    pub fn callee(self, name: &[u8]) -> Result<Option<Callee>> {
        match self {
            Self::Ordinary => Ok(None),
            Self::Intrinsic(Some(builtin), flags) => Ok(Some(Callee::Builtin(builtin, flags))),
            Self::Intrinsic(None, _) => {
                Err(Fault::unsupported(format_args!("the intrinsic `{}`", shown(name))))
            }
        }
    }
}

pub struct ModuleBuilder {
    pub module: Module,
    /// As long as the module's globals.
    pub referents: Vec<Referent>,
}

impl ModuleBuilder {
    pub fn new() -> Self {
        Self { module: Module::new(Target::default()), referents: Vec::new() }
    }

    pub fn set_triple(&mut self, triple: &[u8], options: &ReadOptions) -> Result<()> {
        let triple = options.triple.map_or_else(|| String::from_utf8_lossy(triple), Into::into);
        if !triple.is_empty() {
            self.module.target = Target::from_triple(&triple)?;
        }
        Ok(())
    }

    /// Must come before any aggregate type. The target decides the layout, as in `llc`, except that
    /// structs from before LLVM 18 were laid out with wide integers aligned to 8 bytes.
    pub fn set_data_layout(&mut self, layout: &[u8]) -> Result<()> {
        let parts = || layout.split(|&byte| byte == b'-');
        let has = |prefix: &[u8]| parts().any(|part| part.starts_with(prefix));
        if has(b"f80:") && !has(b"i128:") {
            self.module.types = Types::new(Align::at_least(8));
        }
        let is_foreign = |part: &[u8]| match part {
            [b'p', b':', size @ ..] | [b'p', b'0', b':', size @ ..] => !size.starts_with(b"64"),
            _ => part == b"E",
        };
        if parts().any(is_foreign) {
            return Err(Fault::unsupported(format_args!("the data layout `{}`", shown(layout))));
        }
        Ok(())
    }

    pub fn add_comdat(&mut self, name: &[u8], kind: &[u8]) -> Result<ComdatId> {
        let deduplicate = match kind {
            b"any" => true,
            b"nodeduplicate" => false,
            _ => {
                return Err(Fault::unsupported(format_args!("a comdat of kind `{}`", shown(kind))));
            }
        };
        Ok(self.module.comdats.push(wyrm_ir::Comdat { name: name.into(), deduplicate }))
    }

    pub fn intern_signature(module: &Module, signature: Signature) -> Result<SignatureId> {
        verify::signature(&module.types, &signature)?;
        Ok(module.signatures.intern(signature))
    }

    /// What an alias or an ifunc says that it points to.
    pub fn value_type(module: &Module, ty: &Ty) -> Result<ValueType> {
        let Ty::Function(function) = ty else { return ty.value().map(ValueType::Data) };
        Self::intern_signature(module, function.signature()).map(ValueType::Function)
    }

    pub fn add_global(&mut self, mut global: Global) -> Result<GlobalId> {
        let is_hidden = global.visibility != Visibility::Default;
        global.dso_local |=
            global.linkage.is_local() || is_hidden && global.linkage != Linkage::ExternWeak;
        global.section.take_if(|section| section.is_empty() || **section == *b"llvm.metadata");
        let mut referent = Referent::Ordinary;
        if let GlobalKind::Function(function) = global.kind {
            let attributes = self.module.signatures[function.signature].attrs.flags;
            referent = Referent::of(&global.name, attributes);
            if let Referent::Intrinsic(..) = referent {
                if function.has_body {
                    bail!("the intrinsic @{} cannot have a body", shown(&global.name));
                }
                global.kind = GlobalKind::Removed;
            }
        }
        self.referents.push(referent);
        Ok(self.module.globals.push(global))
    }

    /// Gives a variable its initializer, an alias its target or an ifunc its resolver.
    pub fn initialize(
        &mut self,
        global: GlobalId,
        constants: &Constants,
        value: ConstantId,
    ) -> Result<()> {
        let evaluator =
            Evaluator { arch: self.module.target.arch, types: &self.module.types, constants };
        match &mut self.module.globals[global].kind {
            GlobalKind::Variable(variable) => {
                if lookup(constants, value)?.ty != variable.ty {
                    bail!("an initializer does not have the type of its variable");
                }
                variable.initializer = Some(evaluator.data(value)?);
            }
            GlobalKind::Alias { target, offset, .. } => {
                (*target, *offset) = global_address(&evaluator, value)?;
            }
            GlobalKind::IFunc { resolver, .. } => *resolver = whole_global(&evaluator, value)?,
            GlobalKind::Function(_) | GlobalKind::Removed => {}
        }
        Ok(())
    }

    /// The function that a `personality` names.
    pub fn personality(&self, constants: &Constants, value: ConstantId) -> Result<GlobalId> {
        whole_global(
            &Evaluator { arch: self.module.target.arch, types: &self.module.types, constants },
            value,
        )
    }

    /// Interprets special globals and module flags, once all are read.
    pub fn complete(&mut self) -> Result<()> {
        let mut names = FxHashSet::with_capacity_and_hasher(self.referents.len(), <_>::default());
        for (_, global) in self.module.globals.iter() {
            if !global.name.is_empty() && !names.insert(&global.name) {
                bail!("@{} is defined twice", shown(&global.name));
            }
        }
        for id in self.module.globals.ids() {
            let global = &mut self.module.globals[id];
            if global.name.starts_with(intrinsics::PREFIX)
                && !matches!(global.kind, GlobalKind::Function(_))
                && let GlobalKind::Variable(variable) =
                    std::mem::replace(&mut global.kind, GlobalKind::Removed)
            {
                self.interpret_list(id, variable.ty, &variable.initializer.unwrap_or_default())?;
            }
        }
        self.interpret_module_flags()
    }

    fn interpret_list(&mut self, list: GlobalId, ty: Type, data: &Data) -> Result<()> {
        let module = &mut self.module;
        let retention = match &*module.globals[list].name {
            b"llvm.used" => Retention::Linker,
            b"llvm.compiler.used" => Retention::Compiler,
            b"llvm.global_ctors" => {
                return structors(module, ty, data).map(|list| module.constructors = list);
            }
            b"llvm.global_dtors" => {
                return structors(module, ty, data).map(|list| module.destructors = list);
            }
            b"llvm.global.annotations" | b"llvm.embedded.module" | b"llvm.cmdline" => return Ok(()),
            name => return Err(Fault::unsupported(format_args!("the variable @{}", shown(name)))),
        };
        for id in data.references() {
            module.globals[id].retention = module.globals[id].retention.max(retention);
        }
        Ok(())
    }

    fn interpret_module_flags(&mut self) -> Result<()> {
        const SMALL_CODE_MODEL: u64 = 1;
        const MEDIUM_CODE_MODEL: u64 = 3;
        let metadata = &self.module.metadata;
        let flag = |key| metadata.module_flag(key).and_then(MetadataNode::as_u64).unwrap_or(0);
        self.module.relocation_model = match (flag("PIC Level"), flag("PIE Level")) {
            (0, 0) => RelocationModel::Static,
            (_, 0) => RelocationModel::Pic,
            _ => RelocationModel::Pie,
        };
        let is_riscv = self.module.target.arch == Arch::RiscV64;
        if is_riscv {
            let isa =
                metadata.module_flag("riscv-isa").and_then(|list| *list.operands().first()?);
            let [isa, abi] =
                [isa.map(|id| &metadata.nodes[id]), metadata.module_flag("target-abi")]
                    .map(|node| str::from_utf8(node?.as_string()?).ok());
            let features = self.module.target.features;
            let features = isa.map_or(Ok(features), |isa| riscv::with_isa(features, isa));
            self.module.target.features = features
                .and_then(|it| riscv::with_abi(it, abi))
                .map_err(|it| Fault::unsupported(it.0))?;
        }
        if flag("Code Model") > if is_riscv { MEDIUM_CODE_MODEL } else { SMALL_CODE_MODEL } {
            return Err(Fault::unsupported("a code model other than `small`"));
        }
        let usual_guard = if self.module.target.arch == Arch::X86_64 { "tls" } else { "global" };
        let is_on = |node: &MetadataNode| {
            node.as_u64() != Some(0) && node.as_string() != Some(usual_guard.as_bytes())
        };
        let mut unsupported = UNSUPPORTED_FLAGS.iter();
        if let Some(key) = unsupported.find(|key| metadata.module_flag(key).is_some_and(is_on)) {
            return Err(Fault::unsupported(format_args!("the module flag `{key}`")));
        }
        let protections = FlowProtection::module_flags(self.module.target.arch)
            .into_iter()
            .filter(|&(_, key)| flag(key) != 0);
        self.module.flow_protection = protections.map(|(kind, _)| kind).collect();
        Ok(())
    }
}

fn global_address(evaluator: &Evaluator, value: ConstantId) -> Result<(GlobalId, i64)> {
    let address = evaluator.address(value)?;
    match (address.plus, address.minus) {
        (Some(RelocationTarget::Global(global)), None) => Ok((global, address.offset)),
        _ => bail!("the address of a global must stand here"),
    }
}

fn whole_global(evaluator: &Evaluator, value: ConstantId) -> Result<GlobalId> {
    match global_address(evaluator, value)? {
        (global, 0) => Ok(global),
        _ => bail!("a function must stand here"),
    }
}

/// Reads an array of `{ i32 priority, ptr function, ptr associated }`.
fn structors(module: &Module, ty: Type, data: &Data) -> Result<Vec<Structor>> {
    const ENTRY_SIZE: u64 = 24;
    let types = &module.types;
    if types.member(ty, 0).is_some_and(|(entry, _)| types.alloc_size(entry) != ENTRY_SIZE) {
        bail!("a list of constructors or destructors must hold {{ i32, ptr, ptr }}");
    }
    let functions = data.relocations.iter().filter(|field| field.offset % ENTRY_SIZE == 8);
    let structor = |field: &wyrm_ir::Relocation| Structor {
        priority: u32::from_le_bytes([8, 7, 6, 5].map(|back| data.byte(field.offset - back))),
        function: field.target.global(),
        associated: data.relocations_in(field.offset + 8, 8).first().map(|r| r.target.global()),
    };
    Ok(functions.map(structor).collect())
}

/// Labels each block whose address data or a body takes. A label is the block's number.
pub fn finish(
    program: &mut Program,
    taken_by_bodies: impl Iterator<Item = (GlobalId, BlockLabel)>,
) -> Result<()> {
    let globals = &program.module.globals;
    let data = globals.iter().filter_map(|(_, global)| global.as_variable()?.initializer.as_ref());
    let targets =
        data.flat_map(|data| &data.relocations).flat_map(|r| [Some(r.target), r.relative_to]);
    let taken_by_data = targets.filter_map(|target| match target? {
        RelocationTarget::Block(function, label) => Some((function, label)),
        RelocationTarget::Global(_) => None,
    });
    for (function, label) in taken_by_data.chain(taken_by_bodies) {
        let block = Block::new(label.index());
        match &mut program.bodies[function] {
            Some(body)
                if (1..body.block_count()).contains(&block.index())
                    && !body.insts(block).is_empty() =>
            {
                body.set_label(block, Some(label));
            }
            _ => bail!("a `blockaddress` names no block of @{}", shown(&globals[function].name)),
        }
    }
    Ok(())
}
