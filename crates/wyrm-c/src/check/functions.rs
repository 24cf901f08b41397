//! Function definitions.

use rustc_hash::FxHashMap;
use wyrm_preprocess::{Name, Span, Warning};

use super::declarators::parameter_type;
use super::statements::{Jump, OpenSwitch};
use super::{Binding, Checker, Declarator, Identifier, Mark, Namespace, Specifiers};
use crate::ast::{
    Body, Definition, ExprId, FloatPragmas, GuardId, LabelId, LocalFlags, LocalId, StmtId,
    StmtKind, StringId, SymbolId,
};
use crate::list::List;
use crate::types::{FunctionType, Type, TypeKind};

const UNBOUND_LENGTH: &str = "variable length array must be bound in function definition";

/// The state of the function being read.
#[derive(Default)]
pub struct Function {
    pub symbol: Option<SymbolId>,
    /// With a prototype, even for an old-style definition.
    pub ty: Type,
    pub result: Type,
    pub name_string: Option<StringId>,
    pub open_prototypes: u32,
    pub first_local: u32,
    /// The id of the first parameter that an attribute's condition can name.
    pub first_reopened: u32,
    pub first_label: u32,
    pub labels: FxHashMap<Name, LabelId>,
    pub named_label_count: u32,
    pub jumps: Vec<Jump>,
    pub guard: Option<GuardId>,
    /// For each guard of the unit, one more than the last guard inside it.
    pub guard_ends: Vec<u32>,
    /// The statements of the open blocks.
    pub statements: Vec<StmtId>,
    pub switches: Vec<OpenSwitch>,
    pub loop_depth: u32,
    pub has_strict_floats: bool,
    float_pragmas: FloatPragmas,
    prologue: List<ExprId>,
}

impl Checker<'_, '_> {
    /// Declares the function, and opens the scope of its parameters. Old-style declarations of
    /// them may follow.
    pub fn begin_function(&mut self, specifiers: &Specifiers, declarator: &mut Declarator) {
        let written = declarator.ty;
        let earlier = match self.scopes.get(Namespace::Linked, declarator.identifier.name) {
            Binding::Symbol(id) => self.unit[id].ty,
            _ => Type::ERROR,
        };
        // An old-style definition is compared with a prototype once its parameters are known.
        let types = &mut self.unit.types;
        if let (Some(own), Some(earlier)) = (types.function(written), types.function(earlier))
            && !own.has_prototype
        {
            declarator.ty = types.add_function(FunctionType { result: own.result, ..earlier });
        }
        self.function.symbol = Some(self.declare_function(specifiers, declarator, true));
        (declarator.ty, self.function.ty) = (written, earlier);

        self.scopes.enter();
        self.function.first_local = self.unit.locals.len() as u32;
        let Some(parameters) = &declarator.parameters else { return };
        if parameters.has_unspecified_length {
            self.error(parameters.span, UNBOUND_LENGTH);
        }
        for &(namespace, name, binding) in &parameters.others {
            self.scopes.bind(namespace, name, binding);
        }
        self.measures.extend(&parameters.measures);
        for &local in &parameters.locals {
            let id = self.unit.locals.push(local);
            if local.flags.contains(LocalFlags::PASSED_SIZE) {
                continue;
            } else if local.name == Name::EMPTY {
                self.extension_before(2023, local.span, "omitting the name of a parameter");
            } else if parameters.has_prototype {
                self.scopes.bind(Namespace::Ordinary, local.name, Binding::Local(id));
            }
        }
    }

    fn own_locals(&self) -> impl Iterator<Item = LocalId> + use<> {
        (self.function.first_local..self.unit.locals.len() as u32).map(LocalId)
    }

    pub fn declare_old_style_parameter(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) {
        let local = self.parameter(specifiers, declarator);
        if declarator.has_unspecified_length {
            self.error(local.span, UNBOUND_LENGTH);
        }
        let Some(id) = self.own_locals().find(|&id| self.unit[id].name == local.name) else {
            self.error(
                local.span,
                format!("parameter named {} is missing", self.quote(local.name)),
            );
            return;
        };
        self.unit.locals[id] = local;
        self.bind_anew(declarator.identifier, Binding::Local(id));
    }

    /// Called at the opening brace. `mark` is where the definition began.
    pub fn begin_body(&mut self, declarator: &Declarator, mark: Mark) {
        let span = declarator.identifier.span;
        let own = self.unit.types.function(declarator.ty);
        let result = own.map_or(Type::ERROR, |it| it.result);
        if !self.unit.types.is_complete(result) && !self.unit.types.is_void(result) {
            self.fail_on(span, "incomplete result type {} in function definition", result);
        }
        for id in self.own_locals() {
            self.unit.locals[id].ty = self.definable(self.unit[id].ty, false, self.unit[id].span);
        }
        self.function.ty = match own {
            Some(own) if !own.has_prototype => self.old_style_type(own, span),
            _ => declarator.ty,
        };
        let measures = self.measures.drain(mark.measures.min(self.measures.len())..);
        let function = &mut self.function;
        function.prologue = self.unit.expr_lists.add(measures);
        (function.result, function.first_label) = (result, self.unit.labels.len() as u32);
        function.float_pragmas = self.pragmas.floats;
        function.has_strict_floats = self.pragmas.floats.is_strict == Some(true);
    }

    /// The prototype that an old-style definition amounts to.
    fn old_style_type(&mut self, own: FunctionType, span: Span) -> Type {
        for id in self.own_locals() {
            let (name, span) = (self.unit[id].name, self.unit[id].span);
            if self.scopes.get_here(Namespace::Ordinary, name) != Binding::Local(id) {
                self.implicit_int(
                    span,
                    &format!("parameter {} was not declared", self.quote(name)),
                );
                self.bind_anew(Identifier { name, span }, Binding::Local(id));
            }
        }
        let declared: Vec<_> =
            self.own_locals().map(|id| parameter_type(self.unit[id].ty)).collect();
        let types = &self.unit.types;
        if let Some(prototype) = types.function(self.function.ty).filter(|it| it.has_prototype) {
            let suits = |(&own, &wanted): (&Type, &Type)| {
                types.are_compatible(own, wanted)
                    || types.are_compatible(types.promote_argument(own), wanted)
            };
            let wanted = &types[prototype.parameters];
            if declared.len() == wanted.len() && declared.iter().zip(wanted).all(suits) {
                return self.function.ty;
            }
            self.error(span, "conflicting types: the definition does not match the prototype");
        }
        let types = &mut self.unit.types;
        let promoted: Vec<_> = declared.iter().map(|&ty| types.promote_argument(ty)).collect();
        let parameters = types.parameters.add(promoted);
        types.add_function(FunctionType { parameters, has_prototype: true, ..own })
    }

    pub fn implicit_int(&mut self, span: Span, what: &str) {
        let message =
            format!("{what}, defaults to 'int'; ISO C99 and later do not support implicit int");
        if self.is_at_least(2023) {
            self.error(span, message);
        } else if self.is_at_least(1999) {
            self.warn(Warning::ImplicitInt, span, message);
        }
    }

    /// Called at the closing brace, while the body's block is still open.
    pub fn reach_end_of_body(&mut self, first_statement: usize, span: Span) {
        let Some(id) = self.function.symbol else { return };
        let is_main = self.spelling(self.unit[id].name) == b"main" && !self.options.is_freestanding;
        if is_main && self.kind(self.function.result) == self.kind(Type::INT) {
            let zero = self.integer(0, Type::INT, span);
            self.append(StmtKind::Return(Some(zero)), span);
        } else if !matches!(self.kind(self.function.result), TypeKind::Void | TypeKind::Error) {
            self.lint_missing_return(id, first_statement, span);
        }
    }

    /// Without a block, the definition was cut short by an error.
    pub fn end_function(&mut self, block: Option<StmtId>, mark: Mark) {
        self.scopes.leave();
        let references = self.take_references(mark);
        if let (Some(id), Some(block)) = (self.function.symbol, block) {
            self.check_jumps();
            let count =
                self.unit.types.function(self.function.ty).map_or(0, |it| it.parameters.len());
            self.lint_unused_parameters(id, self.own_locals().take(count));
            let Function { ty, prologue, float_pragmas, has_strict_floats, .. } = self.function;
            let locals = self.function.first_local..self.unit.locals.len() as u32;
            let labels = self.function.first_label..self.unit.labels.len() as u32;
            let body =
                Body { ty, locals, labels, prologue, block, float_pragmas, has_strict_floats };
            let symbol = &mut self.unit.symbols[id];
            (symbol.definition, symbol.references) =
                (Definition::Function(Box::new(body)), references);
        }
        let function = &mut self.function;
        (function.symbol, function.name_string, function.guard) = (None, None, None);
        function.labels = FxHashMap::default();
        function.jumps.clear();
    }

    /// Whether statements can stand here.
    pub fn is_in_body(&self) -> bool {
        self.function.symbol.is_some() && self.function.open_prototypes == 0
    }
}
