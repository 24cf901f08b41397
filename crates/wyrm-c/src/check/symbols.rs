//! Functions and static objects: merging their declarations, and settling them at the end.

use rustc_hash::FxHashMap;
use wyrm_preprocess::{Name, Span, Warning};

use super::builtins::Knowledge;
use super::overloads::is_overloadable;
use super::{Binding, Checker, Declarator, Effect, Identifier, Namespace, Specifiers, Storage};
use crate::ast::{
    Attributes, Data, Definition, Linkage, Reference, Symbol, SymbolFlags, SymbolId, Unit,
};
use crate::list::List;
use crate::types::{FunctionType, Length, Type, TypeKind};

const MAX_ALIAS_CHAIN: usize = 1000;

/// What matters about a symbol only until the end of the unit.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub knowledge: Knowledge,
    /// It is a builtin that no library has.
    pub is_call_only: bool,
    /// A definition has begun.
    pub is_defined: bool,
    is_tentative: bool,
    is_implicit: bool,
    /// Some declaration at file scope lacks `inline`, or has `extern`.
    is_declared_external: bool,
    is_declared_inline_without_extern: bool,
    is_defined_extern_inline: bool,
    /// An alias, an indirect function or a weak reference.
    stands_for: Option<(Name, Effect)>,
}

impl Checker<'_, '_> {
    pub(super) fn add_symbol(
        &mut self,
        Identifier { name, span }: Identifier,
        ty: Type,
        linkage: Linkage,
    ) -> SymbolId {
        self.facts.push(Facts::default());
        self.unit.symbols.push(Symbol {
            name,
            link_name: name,
            span,
            ty,
            linkage,
            is_thread_local: false,
            is_referenced: false,
            attributes: Attributes::default(),
            definition: Definition::None,
            references: List::EMPTY,
        })
    }

    /// Declares a name with linkage. If `is_static` is `None`, an earlier declaration decides.
    pub(super) fn declare_linked(
        &mut self,
        identifier: Identifier,
        ty: Type,
        is_static: Option<bool>,
    ) -> SymbolId {
        let linkage = if is_static == Some(true) { Linkage::Internal } else { Linkage::External };
        let id = match self.scopes.get(Namespace::Linked, identifier.name) {
            Binding::Symbol(id) if self.redeclare(id, identifier, ty, is_static) => id,
            _ => {
                let id = self.add_symbol(identifier, ty, linkage);
                self.scopes.bind_globally(Namespace::Linked, identifier.name, Binding::Symbol(id));
                let is_weak = self.pragmas.weak.contains(&identifier.name);
                self.unit.symbols[id].attributes.flags.set(SymbolFlags::WEAK, is_weak);
                id
            }
        };
        match self.scopes.get_here(Namespace::Ordinary, identifier.name) {
            Binding::Symbol(old) if self.unit[old].linkage != Linkage::None => {
                self.scopes.bind(Namespace::Ordinary, identifier.name, Binding::Symbol(id));
            }
            _ => self.bind_anew(identifier, Binding::Symbol(id)),
        }
        id
    }

    /// `#pragma weak`. It cannot wait for the end of the unit: what is weak must not fold.
    pub fn make_weak(&mut self, identifier: Identifier, target: Option<Name>) {
        if let Binding::Symbol(id) = self.scopes.get(Namespace::Linked, identifier.name) {
            self.unit.symbols[id].attributes.flags |= SymbolFlags::WEAK;
        }
        self.pragmas.weak.insert(identifier.name);
        self.pragmas.weak_aliases.extend(target.map(|target| (identifier, target)));
    }

    /// Merges a declaration into a symbol, and says whether that was possible.
    fn redeclare(
        &mut self,
        id: SymbolId,
        identifier: Identifier,
        ty: Type,
        is_static: Option<bool>,
    ) -> bool {
        let old = self.unit[id].ty;
        let is_function = |ty| self.unit.types.function(ty).is_some();
        let is_compatible = self.unit.types.are_compatible(old, ty);
        let was_static = self.unit[id].linkage == Linkage::Internal;
        let is_assumed = self.facts[id].is_implicit
            && self.unit.types.function(old).is_some_and(|it| it.has_prototype);
        let message = match is_static {
            // What the compiler knew of a library function gives way to what the program says.
            _ if is_assumed && (!is_compatible || is_static == Some(true)) => return false,
            _ if is_function(old) != is_function(ty) && !is_compatible => {
                "redefinition of {} as different kind of symbol"
            }
            _ if !is_compatible => "conflicting types for {}",
            Some(true) if !was_static && !self.is_replaceable(id) => {
                "static declaration of {} follows non-static declaration"
            }
            Some(false) if was_static => "non-static declaration of {} follows static declaration",
            _ => {
                let symbol = &mut self.unit.symbols[id];
                symbol.ty = self.unit.types.composite(ty, old);
                if is_static == Some(true) {
                    symbol.linkage = Linkage::Internal;
                }
                self.facts[id].is_implicit = false;
                return true;
            }
        };
        let message = message.replace("{}", &self.quote(identifier.name));
        self.conflict(identifier.span, message, Binding::Symbol(id));
        false
    }

    fn has_gnu_inline(&self, id: SymbolId) -> bool {
        self.options.has_gnu89_inline
            || !self.is_at_least(1999)
            || self.unit[id].attributes.flags.contains(SymbolFlags::GNU_INLINE)
    }

    /// GNU's `extern inline` definition may be followed by the real one.
    fn is_replaceable(&self, id: SymbolId) -> bool {
        self.facts[id].is_defined_extern_inline && self.has_gnu_inline(id)
    }

    fn mark_defined(&mut self, id: SymbolId, span: Span) {
        if self.facts[id].is_defined && !self.is_replaceable(id) {
            let message = format!("redefinition of {}", self.quote(self.unit[id].name));
            self.conflict(span, message, Binding::Symbol(id));
        }
        self.facts[id].is_defined = true;
        self.unit.symbols[id].span = span;
    }

    fn apply_attributes(&mut self, id: SymbolId, declarator: &Declarator) {
        let symbol = &mut self.unit.symbols[id];
        symbol.link_name = declarator.asm_label.unwrap_or(symbol.link_name);
        symbol.attributes.visibility =
            symbol.attributes.visibility.or(self.pragmas.visibility.last().copied());
        for attribute in &declarator.attributes {
            let (effect, earlier) = (attribute.effect, self.facts[id].stands_for);
            self.unit.symbols[id].attributes.add(effect);
            self.facts[id].stands_for = match (effect, earlier) {
                (Effect::Alias(target), Some((_, weak @ Effect::WeakReference(_)))) => {
                    Some((target, weak))
                }
                (Effect::WeakReference(target), _) => {
                    self.unit.symbols[id].attributes.flags |= SymbolFlags::WEAK;
                    Some((target.or(earlier.map(|it| it.0)).unwrap_or_default(), effect))
                }
                (Effect::Alias(target) | Effect::Indirect(target), _) => Some((target, effect)),
                _ => earlier,
            };
            if effect == Effect::Flag(SymbolFlags::WEAK)
                && self.unit[id].linkage != Linkage::External
                && earlier.is_none()
            {
                self.refuse_attribute(attribute, "a static declaration");
            } else if matches!(effect, Effect::Cleanup(_) | Effect::Packed | Effect::Statement(_))
                || matches!(effect, Effect::Constructor(_) | Effect::Destructor(_))
                    && self.unit.types.function(declarator.ty).is_none()
            {
                self.ignore_attribute(attribute);
            }
        }
    }

    pub(super) fn declare_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        is_definition: bool,
    ) -> SymbolId {
        if let Some(id) = self.defined_next.take() {
            return id;
        }
        let (is_static, is_extern) =
            (specifiers.storage == Storage::Static, specifiers.storage == Storage::Extern);
        if matches!(specifiers.storage, Storage::Auto | Storage::Register | Storage::Typedef)
            || specifiers.is_thread_local
            || is_static && !self.scopes.is_file_scope()
        {
            self.error(specifiers.span, "illegal storage class on function");
        }
        let id = match is_overloadable(declarator) {
            true => self.declare_overload(declarator, is_static),
            false => {
                self.declare_linked(declarator.identifier, declarator.ty, is_static.then_some(true))
            }
        };
        self.apply_attributes(id, declarator);
        self.note_candidate(id, declarator);
        if self.options.is_opencl() {
            self.check_kernel(id, declarator, is_static);
        }
        let attributes = &mut self.unit.symbols[id].attributes;
        self.pragmas.function_attributes.iter().flatten().for_each(|it| attributes.add(it.effect));
        if specifiers.is_inline {
            attributes.flags |= SymbolFlags::INLINE;
        }
        if specifiers.is_noreturn
            || self.unit.types.function(declarator.ty).is_some_and(|it| it.is_noreturn)
        {
            attributes.flags |= SymbolFlags::NO_RETURN;
        }
        if is_definition {
            if self.pragmas.is_unoptimized && !attributes.flags.contains(SymbolFlags::ALWAYS_INLINE)
            {
                attributes.flags |= SymbolFlags::OPT_NONE;
            }
            if attributes.flags.contains(SymbolFlags::VECTOR_CONVENTION) {
                let message = "defining a function with 'aarch64_vector_pcs' is not supported";
                self.error(declarator.identifier.span, message);
            }
            self.mark_defined(id, declarator.identifier.span);
            self.facts[id].is_defined_extern_inline = specifiers.is_inline && is_extern;
        }
        let is_kernel = self.unit[id].attributes.flags.contains(SymbolFlags::KERNEL);
        let facts = &mut self.facts[id];
        facts.is_declared_external |=
            self.scopes.is_file_scope() && (is_extern || !specifiers.is_inline || is_kernel);
        facts.is_declared_inline_without_extern |= specifiers.is_inline && !is_extern;
        id
    }

    /// Declares a function because it is called.
    pub(super) fn declare_implicitly(&mut self, identifier: Identifier) -> SymbolId {
        let Identifier { name, span } = identifier;
        let library_type = self.library_type(name);
        if self.is_at_least(1999) && self.may_warn(Warning::ImplicitFunctionDeclaration) {
            let (what, suggestion) = match library_type {
                Some(_) => ("library function", String::new()),
                None => ("function", self.suggest_name(name, false)),
            };
            let reason = "ISO C99 and later do not support implicit function declarations";
            let message =
                format!("call to undeclared {what} {}; {reason}{suggestion}", self.quote(name));
            self.warn(Warning::ImplicitFunctionDeclaration, span, message);
        }
        let id = match self.scopes.get(Namespace::Linked, name) {
            Binding::Symbol(id) if self.unit.types.function(self.unit[id].ty).is_some() => id,
            _ => {
                let ty = library_type.unwrap_or_else(|| self.unknown_function_type());
                let id = self.declare_linked(identifier, ty, None);
                self.facts[id].is_implicit = true;
                id
            }
        };
        self.scopes.bind(Namespace::Ordinary, name, Binding::Symbol(id));
        id
    }

    /// `int ()`
    pub(super) fn unknown_function_type(&mut self) -> Type {
        let plain = FunctionType::plain(Type::INT, List::EMPTY);
        self.unit.types.add_function(FunctionType { has_prototype: false, ..plain })
    }

    fn check_static_storage(
        &mut self,
        storage: Storage,
        declarator: &Declarator,
        has_initializer: bool,
    ) {
        let (span, is_file_scope) = (declarator.identifier.span, self.scopes.is_file_scope());
        let message = match storage {
            Storage::Register if declarator.asm_label.is_some() => {
                "global register variables are not supported"
            }
            Storage::Auto | Storage::Register if is_file_scope => {
                "illegal storage class on file-scoped variable"
            }
            Storage::Extern if has_initializer && !is_file_scope => {
                "a local 'extern' variable cannot have an initializer"
            }
            Storage::Extern
                if has_initializer
                    && !self.unit.types.innermost_element(declarator.ty).is_const() =>
            {
                self.warn(Warning::ExternInitializer, span, "'extern' variable has an initializer");
                return;
            }
            _ => return,
        };
        self.error(span, message);
    }

    pub(super) fn declare_static_object(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        has_initializer: bool,
    ) -> SymbolId {
        let (identifier, is_extern) =
            (declarator.identifier, specifiers.storage == Storage::Extern);
        let (span, has_linkage) = (identifier.span, is_extern || self.scopes.is_file_scope());
        self.check_static_storage(specifiers.storage, declarator, has_initializer);
        let count = self.unit.symbols.len();
        let id = if has_linkage {
            let is_static = specifiers.storage == Storage::Static || specifiers.is_constexpr;
            self.declare_linked(identifier, declarator.ty, Some(is_static).filter(|_| !is_extern))
        } else {
            let id = self.add_symbol(identifier, declarator.ty, Linkage::None);
            self.bind_anew(identifier, Binding::Symbol(id));
            id
        };
        if self.unit.symbols.len() == count
            && self.unit[id].is_thread_local != specifiers.is_thread_local
        {
            let message = format!(
                "{} is thread-local in only some declarations",
                self.quote(identifier.name)
            );
            self.conflict(span, message, Binding::Symbol(id));
        }
        self.unit.symbols[id].is_thread_local = specifiers.is_thread_local;
        self.unit.symbols[id].attributes.flags.set(SymbolFlags::CONSTEXPR, specifiers.is_constexpr);
        self.apply_attributes(id, declarator);
        if has_initializer || !has_linkage {
            self.unit.symbols[id].ty = self.definable(self.unit[id].ty, has_initializer, span);
        }
        if has_initializer {
            self.mark_defined(id, span);
        } else {
            self.facts[id].is_tentative |= !is_extern;
        }
        id
    }

    /// Settles what only the end of the unit decides.
    pub fn finish(mut self) -> Unit {
        if self.unit.types.count() > Type::LIMIT {
            self.error(Span::NONE, format!("the file has over {} types", Type::LIMIT));
        }
        self.apply_linkage_pragmas();
        self.resolve_aliases();
        for id in self.unit.symbols.ids() {
            let (facts, symbol) = (self.facts[id], &self.unit[id]);
            match symbol.definition {
                Definition::None if facts.is_tentative && !facts.is_defined => {
                    self.define_tentatively(id)
                }
                Definition::None if symbol.linkage == Linkage::Internal => self.leave_undefined(id),
                Definition::Function(_) if self.is_inline_only(id) => {
                    // No library defines a function that has hidden parameters, or is for a GPU.
                    let is_own = symbol.attributes.flags.contains(SymbolFlags::PASSES_SIZES)
                        || self.options.is_opencl();
                    self.unit.symbols[id].linkage =
                        if is_own { Linkage::Internal } else { Linkage::InlineOnly }
                }
                _ => {}
            }
            self.lint_unused_symbol(id);
        }
        self.unit
    }

    fn is_inline_only(&self, id: SymbolId) -> bool {
        let facts = self.facts[id];
        let is_external = if self.has_gnu_inline(id) {
            !facts.is_defined_extern_inline || facts.is_declared_inline_without_extern
        } else {
            facts.is_declared_external
        };
        self.unit[id].linkage == Linkage::External && !is_external
    }

    fn define_tentatively(&mut self, id: SymbolId) {
        let Symbol { mut ty, span, attributes, is_thread_local, linkage, .. } = self.unit[id];
        if let TypeKind::Array(element, Length::Unknown) = self.kind(ty) {
            let message = "tentative array definition assumed to have one element";
            self.warn(Warning::TentativeDefinitionArray, span, message);
            ty = self.array_of(element, Length::Fixed(1), span);
        } else if !self.unit.types.is_complete(ty) {
            self.fail_on(span, "tentative definition has type {} that is never completed", ty);
        }
        let data = Data { size: self.unit.types.size(ty), ..Data::default() };
        let symbol = &mut self.unit.symbols[id];
        (symbol.ty, symbol.definition) = (ty, Definition::Object(Box::new(data)));
        let wants_common =
            self.options.has_common_symbols || attributes.flags.contains(SymbolFlags::COMMON);
        let is_special = is_thread_local
            || attributes.section.is_some()
            || attributes.flags.intersects(SymbolFlags::NO_COMMON | SymbolFlags::WEAK);
        if linkage == Linkage::External && wants_common && !is_special {
            symbol.linkage = Linkage::Common;
        }
    }

    fn leave_undefined(&mut self, id: SymbolId) {
        let Symbol { name, span, is_referenced, .. } = self.unit[id];
        if is_referenced && !self.session().has_errors() {
            let message =
                format!("function {} has internal linkage but is not defined", self.quote(name));
            self.warn(Warning::UndefinedInternal, span, message);
        }
        self.unit.symbols[id].linkage = Linkage::External;
    }

    fn apply_linkage_pragmas(&mut self) {
        for (name, link_name) in std::mem::take(&mut self.pragmas.link_names) {
            if let Binding::Symbol(id) = self.scopes.get(Namespace::Linked, name) {
                self.unit.symbols[id].link_name = link_name;
            }
        }
        for (identifier, target) in std::mem::take(&mut self.pragmas.weak_aliases) {
            let linked = |name| self.scopes.get(Namespace::Linked, name);
            let id = match (linked(identifier.name), linked(target)) {
                (Binding::Symbol(id), _) => id,
                (_, Binding::Symbol(target)) => {
                    self.add_symbol(identifier, self.unit[target].ty, Linkage::External)
                }
                _ => continue,
            };
            self.unit.symbols[id].attributes.flags |= SymbolFlags::WEAK;
            self.facts[id].stands_for = Some((target, Effect::Alias(target)));
        }
    }

    fn resolve_aliases(&mut self) {
        let aliases: Vec<_> =
            self.facts.iter().filter_map(|(id, facts)| Some((id, facts.stands_for?))).collect();
        if aliases.is_empty() {
            return;
        }
        let is_defined = |facts: &Facts| match facts.stands_for {
            Some((_, effect)) => !matches!(effect, Effect::WeakReference(_)),
            None => facts.is_defined || facts.is_tentative,
        };
        let linked = self.unit.symbols.iter().filter(|(_, symbol)| symbol.linkage != Linkage::None);
        let defined = linked.filter(|&(id, _)| is_defined(&self.facts[id]));
        let defined: FxHashMap<_, _> = defined.map(|(id, symbol)| (symbol.link_name, id)).collect();
        for &(id, (name, effect)) in &aliases {
            self.resolve_alias(id, name, effect, defined.get(&name).copied());
        }
        let next = |&id: &SymbolId| match self.unit[id].definition {
            Definition::Alias(target) => Some(target),
            _ => None,
        };
        let is_endless = |id| std::iter::successors(Some(id), next).nth(MAX_ALIAS_CHAIN).is_some();
        if let Some(&(id, _)) = aliases.iter().find(|alias| is_endless(alias.0)) {
            self.error(self.unit[id].span, "alias definition is part of a cycle");
        }
    }

    fn resolve_alias(
        &mut self,
        id: SymbolId,
        name: Name,
        effect: Effect,
        target: Option<SymbolId>,
    ) {
        let (symbol, facts) = (&mut self.unit.symbols[id], &mut self.facts[id]);
        match (target, effect) {
            _ if facts.is_defined => {
                _ = self.error(self.unit[id].span, "a definition cannot also be an alias")
            }
            (Some(target), _) => {
                let is_indirect = matches!(effect, Effect::Indirect(_));
                symbol.definition = if is_indirect {
                    Definition::Indirect(target)
                } else {
                    Definition::Alias(target)
                };
                symbol.references = self.unit.references.add([Reference::Symbol(target)]);
                self.unit.symbols[target].is_referenced = true;
            }
            (None, Effect::WeakReference(_)) if name != Name::EMPTY => {
                (symbol.link_name, symbol.linkage, facts.is_tentative) =
                    (name, Linkage::External, false);
            }
            _ => {
                _ = self
                    .error(self.unit[id].span, "alias must point to a defined variable or function")
            }
        }
    }
}
