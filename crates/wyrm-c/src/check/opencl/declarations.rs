//! Where objects live, and what a kernel may be.

use wyrm_preprocess::Span;

use crate::ast::{KernelAttribute, SymbolFlags, SymbolId};
use crate::check::{Checker, Declarator, Effect, Specifiers, Storage};
use crate::types::{Space, Type};

impl Checker<'_, '_> {
    /// Settles the address space of a variable, and says whether that makes its storage static.
    pub(in crate::check) fn place_variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        has_initializer: bool,
    ) -> bool {
        let is_extern = specifiers.storage == Storage::Extern;
        let is_lasting =
            is_extern || specifiers.storage == Storage::Static || self.scopes.is_file_scope();
        let has_globals = self.options.has_generic_pointers();
        let is_in_kernel = self.function.symbol.is_some_and(|id| self.is_kernel(id));
        let space = match self.unit.types.space(declarator.ty) {
            Space::Private if is_lasting && has_globals => Space::Global,
            space => space,
        };
        declarator.ty = self.unit.types.moved_to(declarator.ty, space);
        let problem = match space {
            _ if specifiers.is_thread_local => "OpenCL has no thread-local variables",
            _ if self.unit.types.is_variably_modified(declarator.ty) => {
                "OpenCL has no variable length arrays"
            }
            Space::Constant if !has_initializer && !is_extern => {
                "a 'constant' variable must be initialized"
            }
            Space::Constant => return true,
            Space::Global if is_lasting && has_globals => return true,
            _ if is_lasting && has_globals => {
                "a variable that outlives a kernel must be 'global' or 'constant'"
            }
            _ if is_lasting => "a variable that outlives a kernel must be 'constant'",
            Space::Local if !is_in_kernel => "only a kernel can declare a 'local' variable",
            Space::Local if has_initializer => "a 'local' variable cannot have an initializer",
            Space::Local => return true,
            Space::Private => return false,
            _ => "a variable in a function must be 'private', 'local' or 'constant'",
        };
        self.error(declarator.identifier.span, problem);
        is_lasting
    }

    /// Parameters and members are wherever their function or structure is.
    pub(in crate::check) fn without_space(&mut self, ty: Type, what: &str, span: Span) -> Type {
        if self.unit.types.space(ty) != Space::Private {
            self.error(span, format!("{what} cannot have an address space"));
        }
        self.unit.types.moved_to(ty, Space::Private)
    }

    fn is_kernel(&self, id: SymbolId) -> bool {
        self.unit[id].attributes.flags.contains(SymbolFlags::KERNEL)
    }

    /// Checks a function's declaration, and records its kernel attributes.
    pub(in crate::check) fn check_kernel(
        &mut self,
        id: SymbolId,
        declarator: &Declarator,
        is_static: bool,
    ) {
        for attribute in &declarator.attributes {
            match attribute.effect {
                Effect::Kernel(kind, values) if self.is_kernel(id) => {
                    self.unit.kernel_attributes.entry(id).or_default()[kind as usize] =
                        Some(values);
                }
                Effect::Kernel(..) => {
                    self.refuse_attribute(attribute, "a function that is not a kernel")
                }
                _ => {}
            }
        }
        let Some(function) = self.unit.types.function(declarator.ty).filter(|_| self.is_kernel(id))
        else {
            return;
        };
        if !self.unit.types.is_void(function.result) || function.is_variadic || is_static {
            let message = "a kernel must return 'void', have fixed parameters and not be 'static'";
            self.error(declarator.identifier.span, message);
        }
        for parameter in declarator.parameters.iter().flat_map(|list| &list.locals) {
            let types = &self.unit.types;
            let space = types.pointee(parameter.ty).map(|pointee| types.space(pointee));
            if matches!(space, Some(Space::Private | Space::Generic)) {
                let message = "a kernel's pointer parameter must point to 'global', 'local' or 'constant' memory";
                self.error(parameter.span, message);
            } else if types.is_bool(parameter.ty) {
                self.fail_on(
                    parameter.span,
                    "{} cannot be the type of a kernel's parameter",
                    parameter.ty,
                );
            }
        }
    }

    /// The meaning of an attribute such as `reqd_work_group_size`. Missing values are zero.
    pub(in crate::check) fn kernel_effect(
        &mut self,
        kind: KernelAttribute,
        given: &[u32],
        span: Span,
    ) -> Option<Effect> {
        use KernelAttribute::*;
        let values = match (kind, given) {
            (RequiredSize | SizeHint, &[x @ (1..), y @ (1..), z @ (1..)]) => [x, y, z],
            (FlatSize | WavesPerUnit, &[least @ (1..), most]) if least <= most => [least, most, 0],
            (FlatSize, [0, 0])
            | (WavesPerUnit, [0, 0] | [0])
            | (ScalarRegisters | VectorRegisters, [0]) => return None,
            (WavesPerUnit, &[only] | &[only, 0]) | (ScalarRegisters | VectorRegisters, &[only]) => {
                [only, 0, 0]
            }
            _ => {
                self.error(span, format!("invalid arguments to the '{}' attribute", kind.name()));
                return None;
            }
        };
        Some(Effect::Kernel(kind, values))
    }
}
