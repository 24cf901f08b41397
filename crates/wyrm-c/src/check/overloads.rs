//! Clang's attributes that make a call depend on its arguments. glibc 2.40 and later build
//! `_FORTIFY_SOURCE` on them.
//!
//! - `overloadable` gives a name several functions, of which a call takes the one that fits best.
//! - `enable_if` and `diagnose_if` are conditions on the arguments, decided where those are constants.
//! - `pass_object_size` adds a hidden parameter after a pointer, in which the caller passes its
//!   `__builtin_object_size`. Only the caller knows which member of a structure it points to.
//!
//! A program that uses none of them pays one test of an empty table for each name.

use std::cmp::Ordering;

use wyrm_preprocess::{Name, Span, Warning};

use super::attributes::has;
use super::builtins::Knowledge;
use super::{Binding, Checker, Declarator, ERROR, Effect, Identifier, Namespace};
use crate::ast::{
    CastKind, ExprFlags, ExprId, ExprKind, Linkage, Local, LocalFlags, LocalId, SymbolFlags,
    SymbolId,
};
use crate::eval;
use crate::types::{FunctionType, Mangler, Type, TypeKind};

/// It keeps choosing, which compares each with each, quick.
const MAX_OVERLOADS: usize = 256;

/// A function that has any of the attributes.
#[derive(Clone)]
pub struct Candidate {
    symbol: SymbolId,
    /// The type without hidden parameters.
    written: FunctionType,
    /// For each written parameter, the flags of the hidden one after it, if there is one.
    sizes: Vec<Option<LocalFlags>>,
    conditions: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    pub test: ExprId,
    /// The id that the first parameter has in `test`.
    pub first_local: u32,
    pub consequence: Consequence,
    pub message: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    Enabled,
    Warning,
    Error,
}

/// How well an argument suits a parameter, from the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    Qualified,
    Promoted,
    Converted,
    /// OpenCL's copy of a number into each lane.
    Splat,
    /// What C allows and C++ does not.
    FromVoidPointer,
    IncompatiblePointer,
    Ellipsis,
}

impl Candidate {
    fn passes_sizes(&self) -> bool {
        self.sizes.iter().any(Option::is_some)
    }

    /// Decides between functions that fit equally well.
    fn preference(&self) -> (usize, bool) {
        let enabling = self.conditions.iter().filter(|it| it.consequence == Consequence::Enabled);
        (enabling.count(), self.passes_sizes())
    }
}

/// Declarations.
impl Checker<'_, '_> {
    /// Declares the hidden parameter that `pass_object_size` asks for, after its pointer.
    pub(super) fn declare_passed_size(&mut self, declarator: &Declarator, pointer: Local) {
        for attribute in &declarator.attributes {
            if let Effect::PassedSize(flags) = attribute.effect {
                if self.unit.types.pointee(pointer.ty).is_none() {
                    return self.refuse_attribute(attribute, "a parameter that is not a pointer");
                }
                let unnamed = Identifier { name: Name::EMPTY, ..attribute.written };
                let flags = flags | LocalFlags::PARAMETER | LocalFlags::REFERENCED;
                self.unit.locals.push(Local { flags, ..Local::new(unnamed, Type::SIZE) });
                return;
            }
        }
    }

    /// The symbol of an `overloadable` declaration, which only its parameters tell from others.
    pub(super) fn declare_overload(
        &mut self,
        declarator: &Declarator,
        is_static: bool,
    ) -> SymbolId {
        let identifier = declarator.identifier;
        if !self.unit.types.function(declarator.ty).is_some_and(|it| it.has_prototype) {
            self.error(identifier.span, "an 'overloadable' function must have a prototype");
        }
        let mangled = Identifier { name: self.mangled_name(declarator), ..identifier };
        let id = self.declare_linked(mangled, declarator.ty, is_static.then_some(true));
        self.unit.symbols[id].name = identifier.name;
        self.facts[id].knowledge = Knowledge::Nothing;
        match self.scopes.get_here(Namespace::Ordinary, identifier.name) {
            Binding::Symbol(old) if self.unit.types.function(self.unit[old].ty).is_some() => {}
            _ => self.bind_anew(identifier, Binding::Symbol(id)),
        }
        id
    }

    fn mangled_name(&mut self, declarator: &Declarator) -> Name {
        let (types, names) = (&self.unit.types, &self.preprocessor.session.names);
        let mut mangler = Mangler::new(types, names, declarator.identifier.name);
        let function = types.function(declarator.ty);
        let parameters = function.map_or(&[][..], |it| &types[it.parameters]);
        for (index, &ty) in parameters.iter().enumerate() {
            let Some(flags) = hidden_parameter(declarator, index) else {
                mangler.add(ty);
                continue;
            };
            let is_dynamic = flags.contains(LocalFlags::DYNAMIC_SIZE);
            let name = if is_dynamic { "pass_dynamic_object_size" } else { "pass_object_size" };
            mangler.text += &format!("U{}{name}{}", name.len() + 1, flags.size_mode());
        }
        mangler.end_parameters(parameters.len(), function.is_some_and(|it| it.is_variadic));
        let text = mangler.text;
        self.intern(text.as_bytes())
    }

    /// Records a declaration of a function, if it has any of the attributes.
    pub(super) fn note_candidate(&mut self, symbol: SymbolId, declarator: &Declarator) {
        let conditions = declarator.attributes.iter().filter_map(|it| match it.effect {
            Effect::Condition(index) => Some(self.conditions[index as usize]),
            _ => None,
        });
        let conditions: Vec<_> = conditions.collect();
        let passes_sizes = declarator.parameters.as_ref().is_some_and(|it| it.passes_sizes());
        let is_special = is_overloadable(declarator) || passes_sizes || !conditions.is_empty();
        let Some(function) = self.unit.types.function(declarator.ty).filter(|_| is_special) else {
            return;
        };
        let written = (self.unit.types[function.parameters].iter().enumerate())
            .filter(|&(index, _)| hidden_parameter(declarator, index).is_none());
        let (parameters, sizes): (Vec<_>, Vec<_>) =
            written.map(|(index, &ty)| (ty, hidden_parameter(declarator, index + 1))).unzip();
        let written =
            FunctionType { parameters: self.unit.types.parameters.add(parameters), ..function };
        self.unit.symbols[symbol].attributes.flags.set(SymbolFlags::PASSES_SIZES, passes_sizes);

        let candidates = self.candidates.entry(declarator.identifier.name).or_default();
        match candidates.iter().position(|it| it.symbol == symbol) {
            Some(known) if !conditions.is_empty() => candidates[known].conditions = conditions,
            Some(_) => {}
            None if candidates.len() < MAX_OVERLOADS => {
                candidates.push(Candidate { symbol, written, sizes, conditions })
            }
            None => {
                let message = format!("a name has over {MAX_OVERLOADS} overloads");
                self.session().fatal(declarator.identifier.span, message);
            }
        }
    }
}

/// Uses.
impl Checker<'_, '_> {
    #[inline]
    pub(super) fn has_candidates(&self, id: SymbolId) -> bool {
        !self.candidates.is_empty()
            && !self.opencl.is_in_library
            && self.candidates.contains_key(&self.unit[id].name)
            && self.unit[id].linkage != Linkage::None
    }

    /// All the functions that have this name. One of them may have none of the attributes.
    fn candidates_named(&self, name: Name) -> Vec<Candidate> {
        let mut all = self.candidates[&name].clone();
        if let Binding::Symbol(symbol) = self.scopes.get(Namespace::Linked, name)
            && let Some(written) = self.unit.types.function(self.unit[symbol].ty)
            && all.iter().all(|it| it.symbol != symbol)
        {
            all.insert(0, Candidate { symbol, written, sizes: Vec::new(), conditions: Vec::new() });
        }
        all
    }

    /// The name of such a function. Which is meant stays open if it is about to be called.
    pub(super) fn candidate_name(&mut self, id: SymbolId, span: Span, is_called: bool) -> ExprId {
        if is_called {
            return self.node(ExprKind::Symbol(id), self.unit[id].ty, ExprFlags::LVALUE, span);
        }
        let name = self.unit[id].name;
        let is_addressable = |it: &Candidate| {
            let may_be_disabled = |it: &Condition| {
                it.consequence == Consequence::Enabled && self.is_met(it, &[]) != Some(true)
            };
            !it.passes_sizes()
                && !it.conditions.iter().any(may_be_disabled)
                && self.unit[it.symbol].attributes.unavailable.is_none()
        };
        let addressable: Vec<_> =
            self.candidates_named(name).into_iter().filter(is_addressable).collect();
        match &addressable[..] {
            [only] => self.symbol(only.symbol, span),
            [] => self.fail(span, format!("{} can only be called", self.quote(name))),
            _ => self
                .fail(span, format!("the address of overloaded {} is ambiguous", self.quote(name))),
        }
    }

    /// Makes values of the arguments that choose a function. False if one has been reported.
    pub(super) fn take_values(&mut self, arguments: &mut [ExprId]) -> bool {
        arguments.iter_mut().for_each(|argument| *argument = self.value(*argument));
        arguments.iter().all(|&it| self.kind(self.type_of(it)) != TypeKind::Error)
    }

    pub(super) fn call_candidate(
        &mut self,
        id: SymbolId,
        arguments: &mut [ExprId],
        span: Span,
    ) -> ExprId {
        if !self.take_values(arguments) {
            return ERROR;
        }
        let all = self.candidates_named(self.unit[id].name);
        if let Some(call) = self.call_hidden_builtin(&all, arguments, span) {
            return call;
        }
        let Some(chosen) = self.choose(&all, arguments, span) else { return ERROR };
        let callee = self.symbol(chosen.symbol, span);
        if !chosen.passes_sizes() && chosen.conditions.is_empty() {
            return self.call_chosen(callee, arguments);
        } else if !self.convert_arguments(chosen.written, arguments, span) {
            return ERROR;
        }
        // A fortified `printf` has no `format` attribute, and is checked as the plain one.
        self.knowledge_of(all[0].symbol);
        let has_format = self.unit[chosen.symbol].attributes.format.is_some();
        self.lint_call(if has_format { chosen.symbol } else { all[0].symbol }, arguments);

        let arguments = self.with_sizes(chosen, arguments);
        for condition in &chosen.conditions {
            if self.is_met(condition, &arguments) == Some(true) {
                let message = self.preprocessor.session.names.show(condition.message).into_owned();
                match condition.consequence {
                    Consequence::Enabled => {}
                    Consequence::Warning => _ = self.warn(Warning::UserDefined, span, message),
                    Consequence::Error => _ = self.error(span, message),
                }
            }
        }
        let pointer = self.value(callee);
        self.call_node(pointer, chosen.written, &arguments)
    }

    /// OpenCL's function of the same name, unless one of the program's own fits exactly.
    fn call_hidden_builtin(
        &mut self,
        all: &[Candidate],
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let is_exact = |fits: Vec<Fit>| fits.iter().all(|&fit| fit <= Fit::Qualified);
        if !self.options.is_opencl()
            || all.iter().any(|it| self.fits(it, arguments).is_some_and(is_exact))
        {
            return None;
        }
        let name = self.preprocessor.session.names.show(self.unit[all[0].symbol].name).into_owned();
        self.call_template(&name, arguments, span)
    }

    /// The function that fits no argument worse than any other does, and is better in some way.
    fn choose<'c>(
        &mut self,
        all: &'c [Candidate],
        arguments: &[ExprId],
        span: Span,
    ) -> Option<&'c Candidate> {
        let mut viable: Vec<_> =
            all.iter().filter_map(|it| Some((it, self.fits(it, arguments)?))).collect();
        let had_fits = !viable.is_empty();
        viable.retain(|(candidate, _)| self.is_enabled(candidate, arguments));
        let beats = |(a, a_fits): &(&Candidate, Vec<Fit>), (b, b_fits): &(&Candidate, Vec<Fit>)| {
            let has = |order| a_fits.iter().zip(b_fits).any(|(a, b)| a.cmp(b) == order);
            a.symbol == b.symbol
                || !has(Ordering::Greater)
                    && (has(Ordering::Less) || a.preference() > b.preference())
        };
        if let Some(best) = viable.iter().find(|a| viable.iter().all(|b| beats(a, b))) {
            return Some(best.0);
        }
        let is_plain =
            !self.unit[all[0].symbol].attributes.flags.contains(SymbolFlags::OVERLOADABLE);
        let name = self.quote(self.unit[all[0].symbol].name);
        match viable[..] {
            // C's own rules say best what is wrong, and let some of it pass.
            [] if is_plain && !had_fits && all[0].preference().0 == 0 => return Some(&all[0]),
            [] => self.error(span, format!("no matching function for call to {name}")),
            _ => self.error(span, format!("call to {name} is ambiguous")),
        };
        None
    }

    fn fits(&self, candidate: &Candidate, arguments: &[ExprId]) -> Option<Vec<Fit>> {
        let FunctionType { parameters, is_variadic, has_prototype, .. } = candidate.written;
        let parameters = &self.unit.types[parameters];
        let is_open = is_variadic || !has_prototype;
        (arguments.len() == parameters.len() || is_open && arguments.len() > parameters.len())
            .then_some(())?;
        let fit = |(index, &argument)| match parameters.get(index) {
            Some(&parameter) => self.fit(argument, parameter),
            None => Some(Fit::Ellipsis),
        };
        arguments.iter().enumerate().map(fit).collect()
    }

    fn fit(&self, argument: ExprId, to: Type) -> Option<Fit> {
        let (types, from) = (&self.unit.types, self.type_of(argument));
        let is_zero = || self.literal(self.without_casts(argument)).is_some_and(|it| it.is_zero());
        Some(match (self.kind(from), self.kind(to)) {
            _ if types.are_compatible(from, to) => Fit::Exact,
            _ if types.is_arithmetic(from) && types.is_arithmetic(to) => {
                let is_promotion = types.are_compatible(types.promote_argument(from), to);
                if is_promotion { Fit::Promoted } else { Fit::Converted }
            }
            (TypeKind::Pointer(from), TypeKind::Pointer(to)) => match () {
                _ if types.space(to) != types.space(from) => {
                    types.space(to).encloses(types.space(from)).then_some(Fit::Converted)?
                }
                _ if !to.qualifiers().contains(from.qualifiers()) => Fit::IncompatiblePointer,
                _ if types.are_compatible(from.unqualified(), to.unqualified()) => Fit::Qualified,
                _ if types.is_void(to) => Fit::Converted,
                _ if types.is_void(from) => Fit::FromVoidPointer,
                _ => Fit::IncompatiblePointer,
            },
            (TypeKind::NullPointer, TypeKind::Pointer(_)) => Fit::Converted,
            (_, TypeKind::Pointer(_)) if is_zero() => Fit::Converted,
            (TypeKind::Pointer(_), to) if to == self.kind(Type::BOOL) => Fit::Converted,
            _ if self.is_opencl_vector(to) => types.is_arithmetic(from).then_some(Fit::Splat)?,
            (TypeKind::Vector(..), TypeKind::Vector(..)) if types.size(from) == types.size(to) => {
                Fit::Converted
            }
            (_, TypeKind::Record(id)) if types[id].is_transparent => Fit::Converted,
            _ => return None,
        })
    }

    fn is_enabled(&mut self, candidate: &Candidate, arguments: &[ExprId]) -> bool {
        if candidate.preference().0 == 0 {
            return true;
        }
        // Converting makes new nodes, so it leaves the arguments as they are for other candidates.
        let parameters = self.unit.types[candidate.written.parameters].to_vec();
        let converted = arguments.iter().zip(parameters).map(|(&argument, ty)| {
            let types = &self.unit.types;
            let is_number = types.is_arithmetic(ty) && types.is_arithmetic(self.type_of(argument));
            if is_number { self.convert(argument, ty) } else { argument }
        });
        let converted: Vec<_> = converted.collect();
        let arguments = self.with_sizes(candidate, &converted);
        let mut enabling =
            candidate.conditions.iter().filter(|it| it.consequence == Consequence::Enabled);
        enabling.all(|condition| self.is_met(condition, &arguments) == Some(true))
    }

    fn is_met(&self, condition: &Condition, arguments: &[ExprId]) -> Option<bool> {
        eval::truth_given(&self.unit, condition.test, condition.first_local, arguments)
    }

    /// The arguments, with those of the hidden parameters among them.
    fn with_sizes(&mut self, candidate: &Candidate, arguments: &[ExprId]) -> Vec<ExprId> {
        let mut all = Vec::new();
        for (index, &argument) in arguments.iter().enumerate() {
            all.push(argument);
            if let Some(&Some(flags)) = candidate.sizes.get(index) {
                let is_dynamic = flags.contains(LocalFlags::DYNAMIC_SIZE);
                all.push(self.size_at(
                    argument,
                    flags.size_mode(),
                    is_dynamic,
                    self.span_of(argument),
                ));
            }
        }
        all
    }

    /// The size that the caller has passed, if `pointer` is a parameter and that size serves.
    pub(super) fn passed_size(&mut self, mut pointer: ExprId, mode: u8) -> Option<ExprId> {
        while let ExprKind::Cast(CastKind::Convert, inner) = self.unit[pointer].kind {
            pointer = inner;
        }
        let ExprKind::Cast(CastKind::Load, object) = self.unit[pointer].kind else { return None };
        let ExprKind::Local(parameter) = self.unit[object].kind else { return None };
        let (hidden, span) = (LocalId(parameter.0 + 1), self.span_of(pointer));
        let flags = self.unit.locals.get(hidden)?.flags;
        // A bound on the whole object is also one on a member, and the other way for a minimum.
        let serves =
            flags.size_mode() == mode || matches!((flags.size_mode(), mode), (0, 1) | (3, 2));
        (flags.contains(LocalFlags::PASSED_SIZE) && serves).then(|| {
            let size = self.node(ExprKind::Local(hidden), Type::SIZE, ExprFlags::LVALUE, span);
            self.value(size)
        })
    }
}

pub(super) fn is_overloadable(declarator: &Declarator) -> bool {
    has(&declarator.attributes, Effect::Flag(SymbolFlags::OVERLOADABLE))
}

/// The flags of a parameter, if it is a hidden one.
fn hidden_parameter(declarator: &Declarator, index: usize) -> Option<LocalFlags> {
    let flags = declarator.parameters.as_ref()?.locals.get(index)?.flags;
    flags.contains(LocalFlags::PASSED_SIZE).then_some(flags)
}
