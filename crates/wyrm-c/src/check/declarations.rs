//! Declarations of typedef names and of objects, and their initialization.

use wyrm_ir::Int;
use wyrm_ir::target::Arch;
use wyrm_preprocess::{Name, Span, Warning};

use super::attributes::{deprecation, has, requested_align};
use super::{
    Attribute, Binding, Checker, Declarator, ERROR, Effect, Identifier, Mark, Namespace, Typedef,
};
use crate::ast::{
    Definition, ExprFlags, ExprId, ExprKind, Initializer, Linkage, Local, LocalFlags, LocalId,
    Reference, StmtKind, SymbolFlags, SymbolId,
};
use crate::eval;
use crate::list::List;
use crate::types::{Qualifiers, Type, TypeKind};

/// How far into a static object its initializer may reach.
const MAX_INITIALIZED_OFFSET: u64 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    None,
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

#[derive(Default)]
pub struct Specifiers {
    /// With its qualifiers.
    pub ty: Type,
    /// The type is that of the initializer, and `ty` has only the qualifiers.
    pub is_inferred: bool,
    /// They hold a structure, union or enumeration specifier.
    pub has_tag: bool,
    pub storage: Storage,
    pub is_thread_local: bool,
    pub is_constexpr: bool,
    pub is_inline: bool,
    pub is_noreturn: bool,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

/// An object that waits for its initializer.
#[derive(Clone, Copy)]
pub enum Declared {
    Local(LocalId),
    Symbol(SymbolId),
    /// No object; or one that is wrong, whose initializer is only read.
    Nothing,
}

impl Checker<'_, '_> {
    /// The type that a name stands for, if it is a typedef name.
    #[inline]
    pub fn typedef(&self, name: Name) -> Option<Type> {
        let Binding::Typedef(id) = self.scopes.get(Namespace::Ordinary, name) else { return None };
        Some(self.typedefs[id].ty)
    }

    pub fn use_typedef(&mut self, used: Identifier) {
        if let Binding::Typedef(id) = self.scopes.get(Namespace::Ordinary, used.name) {
            self.lint_deprecated(used, self.typedefs[id].deprecated);
        }
    }

    pub(super) fn check_not_function(&mut self, specifiers: &Specifiers) {
        if specifiers.is_inline {
            self.error(specifiers.span, "'inline' can only appear on functions");
        } else if specifiers.is_noreturn {
            self.error(specifiers.span, "'_Noreturn' can only appear on functions");
        }
    }

    /// Declares an ordinary name that the current scope must not have yet.
    pub(super) fn bind_anew(&mut self, identifier: Identifier, binding: Binding) {
        let old = self.scopes.get_here(Namespace::Ordinary, identifier.name);
        if old != Binding::None {
            let is_alike = std::mem::discriminant(&old) == std::mem::discriminant(&binding);
            let how = if is_alike { "" } else { " as different kind of symbol" };
            let message = format!("redefinition of {}{how}", self.quote(identifier.name));
            self.conflict(identifier.span, message, old);
        }
        self.scopes.bind(Namespace::Ordinary, identifier.name, binding);
    }

    /// Reports a declaration that does not go with an earlier one.
    #[cold]
    pub(super) fn conflict(&mut self, span: Span, message: String, earlier: Binding) {
        let earlier = match earlier {
            Binding::Local(id) => self.unit[id].span,
            Binding::Symbol(id) => self.unit[id].span,
            Binding::Typedef(id) => self.typedefs[id].span,
            Binding::Enumerator(id) => self.enumerators[id].span,
            Binding::Label(id) => self.unit[id].span,
            Binding::Tag(ty) => self.tag_span(ty),
            Binding::None => Span::NONE,
        };
        let error = self.error(span, message);
        if earlier != Span::NONE {
            error.note(earlier, "previous declaration is here");
        }
    }

    /// `mark` is where the declaration's types began.
    pub fn declare(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        mark: Mark,
        has_initializer: bool,
    ) -> Declared {
        let span = declarator.identifier.span;
        if let Some(parameters) = &declarator.parameters {
            self.check_no_identifier_list(parameters);
        }
        if self.unit.types.is_variably_modified(declarator.ty) {
            self.check_variably_modified(specifiers, declarator, mark, has_initializer);
        }
        self.take_measures(mark);
        let is_function = self.unit.types.function(declarator.ty).is_some();
        if has_initializer && (is_function || specifiers.storage == Storage::Typedef) {
            self.error(span, "illegal initializer (only variables can be initialized)");
        }
        if specifiers.is_constexpr {
            declarator.ty = self.unit.types.qualify(declarator.ty, Qualifiers::CONST);
            if !has_initializer {
                self.error(span, "'constexpr' needs a variable and an initializer");
            }
        }
        if is_function && specifiers.storage != Storage::Typedef {
            self.declare_function(specifiers, declarator, false);
            return Declared::Nothing;
        }
        self.check_not_function(specifiers);
        self.check_align_as(
            declarator,
            match specifiers.storage {
                Storage::Typedef => Some("a typedef"),
                Storage::Register => Some("a register variable"),
                _ => None,
            },
        );
        let is_static = match specifiers.storage {
            Storage::Typedef => false,
            _ if self.options.is_opencl() => {
                self.place_variable(specifiers, declarator, has_initializer)
            }
            storage => matches!(storage, Storage::Static | Storage::Extern),
        };
        if specifiers.storage == Storage::Typedef {
            self.declare_typedef(declarator);
            Declared::Nothing
        } else if is_static || specifiers.is_constexpr || self.scopes.is_file_scope() {
            Declared::Symbol(self.declare_static_object(specifiers, declarator, has_initializer))
        } else {
            Declared::Local(self.declare_local(specifiers, declarator, has_initializer))
        }
    }

    /// Turns what must be measured into statements.
    fn take_measures(&mut self, mark: Mark) {
        if self.measures.len() > mark.measures {
            for measure in self.measures.split_off(mark.measures) {
                self.append(StmtKind::Expr(measure), self.span_of(measure));
            }
        }
    }

    fn check_variably_modified(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        mark: Mark,
        has_initializer: bool,
    ) {
        if has_initializer || matches!(specifiers.storage, Storage::Static | Storage::Extern) {
            declarator.ty = self.fold_lengths(declarator.ty, mark);
        }
        let (types, ty, span) = (&self.unit.types, declarator.ty, declarator.identifier.span);
        let problem = match specifiers.storage {
            _ if !types.is_variably_modified(ty) => return,
            _ if self.scopes.is_file_scope() => "is not allowed at file scope",
            Storage::Extern => "cannot have 'extern' linkage",
            Storage::Static if types.is_variable_length(ty) => {
                "cannot have 'static' storage duration"
            }
            Storage::Static | Storage::Typedef => {
                self.open_guard(None, span);
                return;
            }
            _ => return,
        };
        self.error(span, format!("variable length array declaration {problem}"));
        declarator.ty = Type::ERROR;
    }

    /// `unfit` describes the declaration, if it is one that cannot have `_Alignas`.
    pub(super) fn check_align_as(&mut self, declarator: &Declarator, unfit: Option<&str>) {
        let mut attributes = declarator.attributes.iter();
        let Some(attribute) = attributes.find(|it| matches!(it.effect, Effect::AlignAs(_))) else {
            return;
        };
        if let Some(place) = unfit {
            self.refuse_attribute(attribute, place);
        } else if requested_align(&declarator.attributes)
            < Some(self.unit.types.align(declarator.ty))
        {
            let message = "requested alignment is less than the minimum alignment of type {}";
            self.fail_on(attribute.written.span, message, declarator.ty);
        }
    }

    /// Applies the attributes that, in a typedef or a type name, belong to the type.
    pub fn attributed_type(&mut self, declarator: &Declarator) -> Type {
        let (attributes, name) = (&declarator.attributes, declarator.identifier.name);
        if attributes.is_empty() && name == Name::EMPTY {
            return declarator.ty;
        }
        if let TypeKind::Record(id) = self.kind(declarator.ty)
            && self.unit.types[id].is_union
        {
            self.unit.types.records[id].is_transparent |= has(attributes, Effect::TransparentUnion);
        }
        // As in clang, `aligned` does nothing in a type name.
        let align = requested_align(attributes).filter(|_| name != Name::EMPTY);
        self.unit.types.decorate(declarator.ty, |decoration| {
            decoration.typedef_name = name;
            (decoration.aliased, decoration.span) = (declarator.ty, declarator.identifier.span);
            decoration.align = align.or(decoration.align);
            decoration.may_alias |= has(attributes, Effect::MayAlias);
        })
    }

    pub(super) fn declare_typedef(&mut self, declarator: &Declarator) {
        let Identifier { name, span } = declarator.identifier;
        self.ignore_symbol_attributes(&declarator.attributes, |it| {
            matches!(it, Effect::Packed | Effect::Cleanup(_))
        });
        let (ty, deprecated) =
            (self.attributed_type(declarator), deprecation(&declarator.attributes));
        let binding = Binding::Typedef(self.typedefs.push(Typedef { ty, span, deprecated }));
        let earlier @ Binding::Typedef(old) = self.scopes.get_here(Namespace::Ordinary, name)
        else {
            return self.bind_anew(declarator.identifier, binding);
        };
        let old = self.typedefs[old].ty;
        if !self.unit.types.are_compatible(old, ty) || self.unit.types.is_variably_modified(ty) {
            let (new, old) = (self.show(declarator.ty), self.show(old));
            let message = format!("typedef redefinition with different types ({new} vs {old})");
            self.conflict(span, message, earlier);
        }
        self.scopes.bind(Namespace::Ordinary, name, binding);
    }

    pub(super) fn local(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        ty: Type,
    ) -> Local {
        let attributes = &declarator.attributes;
        let mut local = Local::new(declarator.identifier, ty);
        local.flags.set(LocalFlags::REGISTER, specifiers.storage == Storage::Register);
        if !attributes.is_empty() {
            local
                .flags
                .set(LocalFlags::REFERENCED, has(attributes, Effect::Flag(SymbolFlags::UNUSED)));
            local
                .flags
                .set(LocalFlags::NO_MERGE, has(attributes, Effect::Flag(SymbolFlags::NO_MERGE)));
            local.flags.set(LocalFlags::UNINITIALIZED, has(attributes, Effect::Uninitialized));
            local.align = requested_align(attributes);
        }
        local
    }

    /// The type of an object that is being defined, or an error if it has no size.
    pub(super) fn definable(&mut self, ty: Type, has_initializer: bool, span: Span) -> Type {
        let message = match self.kind(ty) {
            _ if self.unit.types.is_complete(ty) => return ty,
            TypeKind::Array(..) if has_initializer => return ty,
            TypeKind::Array(..) => {
                "definition of variable with array type needs an explicit size or an initializer"
            }
            _ => "variable has incomplete type {}",
        };
        self.fail_on(span, message, ty);
        Type::ERROR
    }

    fn declare_local(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        has_initializer: bool,
    ) -> LocalId {
        if specifiers.is_thread_local {
            self.error(specifiers.span, "'_Thread_local' variables must have global storage");
        }
        let ty = self.definable(declarator.ty, has_initializer, declarator.identifier.span);
        let mut local = self.local(specifiers, declarator, ty);
        local.register = declarator
            .asm_label
            .filter(|_| specifiers.storage == Storage::Register)
            .unwrap_or_default();
        if has_initializer && self.is_reserved_register(local.register) {
            let message =
                format!("a variable in {} cannot have an initializer", self.quote(local.register));
            self.error(local.span, message);
        }
        let id = self.unit.locals.push(local);
        self.bind_anew(declarator.identifier, Binding::Local(id));
        for attribute in &declarator.attributes {
            match attribute.effect {
                Effect::Cleanup(name) => {
                    let call = self.cleanup_call(id, Identifier { name, ..attribute.written });
                    self.unit.locals[id].cleanup = Some(call);
                }
                Effect::Section(_) | Effect::Alias(_) | Effect::Flag(SymbolFlags::WEAK) => {
                    self.refuse_attribute(attribute, "a local variable");
                }
                _ => self.ignore_symbol_attributes(&[*attribute], |it| it == Effect::Packed),
            }
        }
        id
    }

    fn cleanup_call(&mut self, local: LocalId, function: Identifier) -> ExprId {
        let variable =
            self.identifier(Identifier { name: self.unit[local].name, ..function }, false);
        let (address, callee) =
            (self.address_of(variable, function.span), self.identifier(function, false));
        self.call(callee, &mut [address])
    }

    pub fn declared_type(&self, declared: Declared) -> Type {
        match declared {
            Declared::Local(id) => self.unit[id].ty,
            Declared::Symbol(id) => self.unit[id].ty,
            Declared::Nothing => Type::ERROR,
        }
    }

    /// Whether inline assembly sees a register as it is, whatever its variable holds.
    fn is_reserved_register(&self, name: Name) -> bool {
        let reserved: &[&str] = match self.unit.types.arch {
            Arch::X86_64 => &["rsp", "esp", "sp"],
            Arch::AArch64 => &["sp", "fp", "x29", "w29", "r29"],
            _ => &["sp", "gp", "tp", "x2", "x3", "x4"],
        };
        let name = self.preprocessor.session.names.show(name);
        reserved.contains(&name.trim_start_matches(['%', '#']))
    }

    /// Ends a declarator. The initializer comes with the type that it completes, and began at `mark`.
    pub fn define(
        &mut self,
        declared: Declared,
        initializer: Option<(Initializer, Type)>,
        mark: Mark,
    ) {
        match (declared, initializer) {
            (Declared::Local(id), _) => {
                if let Some((initializer, ty)) = initializer {
                    self.initialize_local(id, initializer, ty);
                }
                let Local { ty, span, cleanup, .. } = self.unit[id];
                if cleanup.is_some() || self.unit.types.is_variably_modified(ty) {
                    self.unit.locals[id].guard = Some(self.open_guard(Some(id), span));
                }
                self.append(StmtKind::Declare(id), span);
            }
            (Declared::Symbol(id), Some((initializer, ty))) => {
                self.initialize_static(id, initializer, ty, mark)
            }
            _ => {}
        }
    }

    fn initialize_local(&mut self, id: LocalId, initializer: Initializer, ty: Type) {
        let is_strict = self.pragmas.floats.is_strict.unwrap_or(self.options.has_rounding_modes);
        let is_dynamic = is_strict
            && self.unit.types.is_float(ty)
            && !self.unit[id].flags.contains(LocalFlags::CONSTEXPR);
        match initializer {
            Initializer::Value(_) if is_dynamic => {}
            Initializer::Value(value) if ty.is_const() && self.unit.types.is_arithmetic(ty) => {
                _ = self.fold(value)
            }
            Initializer::Parts(_)
                if self.initialized_extent > 0 && self.unit.types.record(ty).is_some() =>
            {
                self.error(
                    self.unit[id].span,
                    "initialization of flexible array member is not allowed",
                );
            }
            _ => {}
        }
        let local = &mut self.unit.locals[id];
        (local.ty, local.initializer) = (ty, Some(initializer));
    }

    fn initialize_static(&mut self, id: SymbolId, initializer: Initializer, ty: Type, mark: Mark) {
        let references = self.take_references(mark);
        let symbol = &mut self.unit.symbols[id];
        (symbol.ty, symbol.references) = (ty, references);
        if let Initializer::Parts(parts) = initializer
            && self.unit[parts].last().is_some_and(|last| last.offset >= MAX_INITIALIZED_OFFSET)
        {
            self.error(
                self.unit[id].span,
                "an initializer reaches past the first 2 GiB of its object",
            );
            return;
        }
        match eval::required_data(&self.unit, ty, initializer) {
            Ok(mut data) => {
                data.size = data.size.max(self.initialized_extent);
                self.unit.symbols[id].definition = Definition::Object(Box::new(data));
            }
            Err(culprit) => {
                let message = "initializer element is not a compile-time constant";
                self.fail_on(self.span_of(culprit), message, self.type_of(culprit));
            }
        }
    }

    /// The initializer of a `constexpr` number must keep its value.
    pub fn check_exact(&mut self, expr: ExprId, to: Type) {
        let (unit, from) = (&self.unit, self.type_of(expr));
        if !unit.types.is_arithmetic(from) || !unit.types.is_arithmetic(to) {
            return;
        }
        let Some(before) = eval::constant(unit, expr) else { return };
        let after = eval::convert(unit, before, from, to);
        let is_negative = |value: Option<Int>, ty| value.map(|it| self.exact(it, ty) < 0);
        let signs =
            is_negative(before.int(), from).zip(is_negative(after.and_then(|it| it.int()), to));
        if after.and_then(|it| eval::convert(unit, it, to, from)) != Some(before)
            || signs.is_some_and(|(a, b)| a != b)
        {
            let message = "constexpr initializer is not exactly representable in type {}";
            self.fail_on(self.span_of(expr), message, to);
        }
    }

    pub(super) fn take_references(&mut self, mark: Mark) -> List<Reference> {
        self.unit
            .references
            .add(self.references.drain(mark.references.min(self.references.len())..))
    }

    /// The type that a compound literal may have.
    pub fn literal_type(&mut self, ty: Type, span: Span) -> Type {
        self.extension_before(1999, span, "a compound literal");
        if self.unit.types.is_variable_length(ty) {
            self.fail_on(span, "compound literal cannot be of variable-length array type", ty);
            return Type::ERROR;
        }
        self.definable(ty, true, span)
    }

    /// `mark` is where the initializer began.
    pub fn compound_literal(
        &mut self,
        (initializer, ty): (Initializer, Type),
        mark: Mark,
        is_static: bool,
        span: Span,
    ) -> ExprId {
        let identifier = Identifier { name: Name::EMPTY, span };
        if self.kind(ty) == TypeKind::Error {
            return ERROR;
        }
        if is_static || self.function.symbol.is_none() {
            let id = self.add_symbol(identifier, ty, Linkage::None);
            // What is not evaluated need not be constant.
            if self.unevaluated == 0 || self.function.symbol.is_some() {
                self.initialize_static(id, initializer, ty, mark);
            }
            return self.symbol(id, span);
        }
        let id = self.unit.locals.push(Local::new(identifier, ty));
        self.initialize_local(id, initializer, ty);
        let flags = match initializer {
            Initializer::Value(value) => self.inherited(value),
            Initializer::Parts(parts) => {
                self.unit[parts].iter().map(|part| self.inherited(part.value)).collect()
            }
        };
        self.node(ExprKind::CompoundLiteral(id), ty, flags | ExprFlags::LVALUE, span)
    }

    pub fn static_assertion(&mut self, condition: ExprId, message: Option<&[u8]>, span: Span) {
        if self.constant(condition) == Some(0) {
            let message = message.map(|text| format!(": {}", String::from_utf8_lossy(text)));
            self.error(span, format!("static assertion failed{}", message.unwrap_or_default()));
        }
    }

    /// A declaration that ends after its specifiers.
    pub fn declare_nothing(&mut self, specifiers: &Specifiers) {
        if !specifiers.has_tag && specifiers.ty != Type::ERROR {
            self.warn(
                Warning::MissingDeclarations,
                specifiers.span,
                "declaration does not declare anything",
            );
        }
        for attribute in &specifiers.attributes {
            self.ignore_attribute(attribute);
        }
    }
}

impl Local {
    pub(crate) fn new(Identifier { name, span }: Identifier, ty: Type) -> Self {
        let flags = LocalFlags::empty();
        Self {
            name,
            span,
            ty,
            flags,
            align: None,
            initializer: None,
            cleanup: None,
            guard: None,
            register: Name::EMPTY,
        }
    }
}
