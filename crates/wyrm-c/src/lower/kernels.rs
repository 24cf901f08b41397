//! What marks a kernel in IR: its calling convention, its attributes and the metadata from which
//! runtimes learn its arguments.

use wyrm_ir::metadata::{MetadataId, MetadataNode};
use wyrm_ir::target::Arch;
use wyrm_ir::{CallConv, KernelNote, Module, ParamFlags, Signature, Type as IrType};

use super::Source;
use super::globals::body_of;
use super::signatures::bytes;
use crate::ast::{KernelAttribute, LocalId, SymbolId};
use crate::types::{Qualifiers, Space, Type, TypeKind};

/// What AMD's runtimes allow unless a kernel asks for more.
const DEFAULT_GROUP_LIMIT: u32 = 256;

impl Source<'_> {
    fn kernel_attribute(&self, kernel: SymbolId, kind: KernelAttribute) -> Option<[u32; 3]> {
        self.unit.kernel_attributes.get(&kernel)?[kind as usize]
    }

    /// Turns the signature that a kernel would have as a plain function into its own.
    pub fn make_kernel(&self, module: &Module, kernel: SymbolId, signature: &mut Signature) {
        let types = &self.unit.types;
        let symbol = &self.unit[kernel];
        let function = types.function(body_of(symbol).map_or(symbol.ty, |body| body.ty));
        let parameters = function.map_or(&[][..], |function| &types[function.parameters]);
        for (param, &ty) in signature.params.iter_mut().zip(parameters) {
            if let Some(pointee) = types.pointee(ty) {
                param.attrs.align = Some(types.align(pointee));
                // Nothing changes constant memory while the kernel runs.
                if types.space(pointee) == Space::Constant {
                    param.attrs.flags |= ParamFlags::NOALIAS | ParamFlags::NO_WRITE;
                }
            } else if types.value_type(ty) == IrType::VOID {
                let (space, flag) = match types.arch {
                    Arch::Amdgpu => (Space::Constant, ParamFlags::BYREF),
                    _ => (Space::Private, ParamFlags::BYVAL),
                };
                (param.ty, param.attrs.flags) =
                    (types.pointer_into(space), flag | ParamFlags::NOUNDEF);
                (param.attrs.pointee, param.attrs.align) =
                    (bytes(module, types.size(ty)), Some(types.align(ty)));
            }
        }
        signature.convention = match types.arch {
            Arch::Nvptx => CallConv::PTX_KERNEL,
            Arch::Spir => CallConv::SPIR_KERNEL,
            _ => CallConv::AMDGPU_KERNEL,
        };
        let strings = &mut signature.attrs.strings;
        strings.extend(
            self.kernel_strings(kernel).into_iter().map(|(key, value)| (key.into(), value.into())),
        );
        strings.sort();
    }

    fn kernel_strings(&self, kernel: SymbolId) -> Vec<(String, String)> {
        use KernelAttribute::*;
        let is_uniform = self.language.has_uniform_groups();
        let mut strings = vec![("uniform-work-group-size".into(), is_uniform.to_string())];
        if self.unit.types.arch != Arch::Amdgpu {
            return strings;
        }
        let required = self
            .kernel_attribute(kernel, RequiredSize)
            .map(|it| it.into_iter().fold(1, u32::saturating_mul));
        let flat = required.map_or([1, DEFAULT_GROUP_LIMIT, 0], |size| [size, size, 0]);
        for kind in [FlatSize, WavesPerUnit, ScalarRegisters, VectorRegisters] {
            let text =
                match self.kernel_attribute(kernel, kind).or((kind == FlatSize).then_some(flat)) {
                    Some([only, 0, _]) => only.to_string(),
                    Some([least, most, _]) => format!("{least},{most}"),
                    None => continue,
                };
            strings.push((kind.name().replace('_', "-"), text));
        }
        strings
    }

    pub fn kernel_notes(
        &self,
        module: &mut Module,
        kernel: SymbolId,
    ) -> Vec<(KernelNote, MetadataId)> {
        let (unit, types) = (self.unit, &self.unit.types);
        let Some(body) = body_of(&unit[kernel]) else { return Vec::new() };
        let count = types.function(body.ty).map_or(0, |function| function.parameters.len());
        let parameters = body.locals.clone().take(count).map(|id| &unit[LocalId(id)]);
        let number =
            |value: u32| MetadataNode::Scalar { ty: IrType::I32, words: [value.into(), 0] };
        let text = |text: &str| MetadataNode::String(text.as_bytes().into());
        let numbers = |kind| Some(self.kernel_attribute(kernel, kind)?.map(number).into());
        let each = |node: &dyn Fn(Type) -> MetadataNode| {
            Some(parameters.clone().map(|it| node(it.ty)).collect())
        };
        let names = || parameters.clone().map(|it| text(&self.names.show(it.name))).collect();
        let entries = |note| -> Option<Vec<MetadataNode>> {
            match note {
                KernelNote::AddressSpaces => each(&|ty| {
                    number(types.pointee(ty).map_or(0, |it| types.space(it).portable_number()))
                }),
                KernelNote::AccessQualifiers => each(&|_| text("none")),
                KernelNote::Types => each(&|ty| text(&self.argument_type(ty, true))),
                KernelNote::BaseTypes => each(&|ty| text(&self.argument_type(ty, false))),
                KernelNote::TypeQualifiers => each(&|ty| text(&self.argument_qualifiers(ty))),
                KernelNote::Names => self.language.opencl.has_argument_names.then(names),
                KernelNote::RequiredSize => numbers(KernelAttribute::RequiredSize),
                KernelNote::SizeHint => numbers(KernelAttribute::SizeHint),
            }
        };
        let nodes = &mut module.metadata.nodes;
        let attach = |(note, _)| {
            let operands = entries(note)?.into_iter().map(|node| Some(nodes.push(node))).collect();
            Some((note, nodes.push(MetadataNode::Tuple { distinct: false, operands })))
        };
        KernelNote::ALL.into_iter().filter_map(attach).collect()
    }

    /// As `clGetKernelArgInfo` gives it: without qualifiers or spaces, and with `uint` for `unsigned int`.
    fn argument_type(&self, ty: Type, keeps_typedefs: bool) -> String {
        let types = &self.unit.types;
        let decoration = types.decoration(ty);
        match types.kind(ty) {
            _ if keeps_typedefs && decoration.typedef_name != Default::default() => {
                self.names.show(decoration.typedef_name).into()
            }
            TypeKind::Pointer(pointee) => self.argument_type(pointee, keeps_typedefs) + "*",
            TypeKind::Vector(lane, length) => {
                format!("{}{length}", self.argument_type(lane, false))
            }
            _ if decoration.aliased != Type::ERROR => self.argument_type(decoration.aliased, false),
            _ => types
                .spell(ty.unqualified(), self.names)
                .replace("unsigned ", "u")
                .replace("_Float16", "half"),
        }
    }

    fn argument_qualifiers(&self, ty: Type) -> String {
        let Some(pointee) = self.unit.types.pointee(ty) else { return String::new() };
        let is_restrict = ty.qualifiers().contains(Qualifiers::RESTRICT);
        let words = [
            (is_restrict, "restrict"),
            (pointee.is_const(), "const"),
            (pointee.is_volatile(), "volatile"),
        ];
        words
            .into_iter()
            .filter_map(|(holds, word)| holds.then_some(word))
            .collect::<Vec<_>>()
            .join(" ")
    }
}
