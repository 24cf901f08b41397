//! Declares each intrinsic of `<arm_neon.h>` when it is first used, and defines it after the end of
//! the file. One with immediates becomes a function for each of their values.

use rustc_hash::FxHashMap;
use wyrm_ir::target::Arch;
use wyrm_preprocess::Span;

use super::builtins::Knowledge;
use super::{Binding, Checker, ERROR, Identifier, Namespace};
use crate::ast::{Attributes, ExprId, Linkage, SymbolId};
use crate::neon::{self, Intrinsic, NeonType, Parameter};
use crate::types::{FunctionType, Qualifiers, Type};

#[derive(Default)]
pub struct Neon {
    /// The functions by their names, which end in the values of the immediates.
    instances: FxHashMap<String, SymbolId>,
    /// The symbols that stand for intrinsics with immediates, and so can only be called.
    templates: FxHashMap<SymbolId, (String, Intrinsic)>,
    /// The definitions that are still to be read.
    pending: Vec<(SymbolId, String)>,
    is_in_library: bool,
}

impl Checker<'_, '_> {
    /// Declares a name that is used without a declaration, if the header has been read and has it.
    pub(super) fn declare_neon_function(&mut self, identifier: Identifier) -> Option<SymbolId> {
        (self.unit.types.arch == Arch::AArch64).then_some(())?;
        let name = str::from_utf8(self.spelling(identifier.name)).ok()?.to_owned();
        let intrinsic = neon::find(&name)?;
        if intrinsic.parameters().all(|it| !matches!(it, Parameter::Immediate(_))) {
            return self.neon_instance(name, intrinsic, &[], identifier.span);
        }
        let ty = self.neon_function_type(intrinsic)?;
        let id = self.add_symbol(identifier, ty, Linkage::External);
        (self.facts[id].knowledge, self.facts[id].is_call_only) = (Knowledge::Neon, true);
        self.neon.templates.insert(id, (name, intrinsic));
        self.bind_on_demand(identifier, id);
        Some(id)
    }

    fn bind_on_demand(&mut self, identifier: Identifier, id: SymbolId) {
        self.scopes.bind_globally(Namespace::Ordinary, identifier.name, Binding::Symbol(id));
    }

    /// A call of an intrinsic with immediates.
    pub(super) fn call_neon(&mut self, id: SymbolId, arguments: &[ExprId], span: Span) -> ExprId {
        let (name, intrinsic) = self.neon.templates[&id].clone();
        if !self.check_count(arguments.len(), intrinsic.parameters().count(), false, span) {
            return ERROR;
        }
        let (mut immediates, mut operands) = (Vec::new(), Vec::new());
        for (parameter, &argument) in intrinsic.parameters().zip(arguments) {
            let Parameter::Immediate(range) = parameter else {
                operands.push(argument);
                continue;
            };
            let Some(value) = self.constant(argument) else { return ERROR };
            let Some(value) = u32::try_from(value).ok().filter(|it| range.contains(it)) else {
                let (least, most) = range.into_inner();
                let message =
                    format!("argument value {value} is outside the valid range [{least}, {most}]");
                return self.fail(self.span_of(argument), message);
            };
            immediates.push(value);
        }
        let name = immediates.iter().fold(name, |name, value| format!("{name}__{value}"));
        let Some(instance) = self.neon_instance(name, intrinsic, &immediates, span) else {
            return ERROR;
        };
        let callee = self.symbol(instance, span);
        self.call(callee, &mut operands)
    }

    fn neon_instance(
        &mut self,
        name: String,
        intrinsic: Intrinsic,
        immediates: &[u32],
        span: Span,
    ) -> Option<SymbolId> {
        if let Some(&id) = self.neon.instances.get(&name) {
            return Some(id);
        }
        let (ty, identifier) = (
            self.neon_function_type(intrinsic)?,
            Identifier { name: self.intern(name.as_bytes()), span },
        );
        let id = self.add_symbol(identifier, ty, Linkage::Internal);
        self.facts[id].knowledge = Knowledge::Nothing;
        self.unit.symbols[id].attributes = Attributes::of_intrinsic();
        self.neon.pending.push((id, intrinsic.definition(&name, immediates)));
        self.neon.instances.insert(name, id);
        self.bind_on_demand(identifier, id);
        Some(id)
    }

    /// `None` if the header has not declared the types.
    fn neon_function_type(&mut self, intrinsic: Intrinsic) -> Option<Type> {
        self.neon_type_named("poly128_t")?;
        let mut parameters = Vec::new();
        for parameter in intrinsic.parameters() {
            parameters.push(match parameter {
                Parameter::Value(ty) => self.neon_type(ty)?,
                Parameter::Pointer { to, is_const } => {
                    let qualifiers = if is_const { Qualifiers::CONST } else { Qualifiers::empty() };
                    let pointee = self.neon_type(to)?.with(qualifiers);
                    self.unit.types.pointer_to(pointee)
                }
                Parameter::Immediate(_) => continue,
            });
        }
        let (result, parameters) =
            (self.neon_type(intrinsic.result())?, self.unit.types.parameters.add(parameters));
        let function = FunctionType::plain(result, parameters);
        Some(self.unit.types.add_function(function))
    }

    fn neon_type(&mut self, ty: NeonType) -> Option<Type> {
        if ty.is_void() { Some(Type::VOID) } else { self.neon_type_named(&ty.to_string()) }
    }

    fn neon_type_named(&mut self, name: &str) -> Option<Type> {
        let name = self.intern(name.as_bytes());
        self.typedef(name)
    }

    /// Puts the definition of a used intrinsic next in the preprocessor, if one is still needed.
    pub fn open_neon_function(&mut self) -> bool {
        let Some((id, text)) = self.neon.pending.pop().filter(|_| !self.session().has_errors())
        else {
            return false;
        };
        let is_first = !std::mem::replace(&mut self.neon.is_in_library, true);
        self.pragmas = Default::default();
        self.preprocessor.append(b"<arm_neon.h>", text.into_bytes(), is_first);
        self.defined_next = Some(id);
        true
    }
}
