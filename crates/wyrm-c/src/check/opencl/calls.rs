//! Calls of the built-in functions that the library defines.
//!
//! A call picks the types of a [`Template`] from its arguments, and declares that instance. Bodies
//! are read once the program has ended, where its macros and names cannot reach them.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::Intrinsic;
use wyrm_ir::target::Arch;
use wyrm_preprocess::Span;

use super::conversions::Family;
use super::shape_named;
use super::templates::{Mode, PRELUDE, Template};
use crate::ast::{Attributes, BinaryOp, Builtin, ExprId, Linkage, SymbolId, UnaryOp};
use crate::check::builtins::Knowledge;
use crate::check::conversions::Purpose;
use crate::check::{Binding, Checker, ERROR, Identifier, Namespace};
use crate::types::{FunctionType, Mangler, Qualifiers, Space, Type, TypeKind};

/// The words that stand for a type which depends on the instance, other than pointers.
const TYPE_WORDS: [&str; 10] = ["T", "S", "U", "B", "W", "Pair", "D", "DU", "R", "Truth"];
/// What only the library may call.
const PRIMITIVES: [&str; 3] = ["__intrinsic", "__polynomial", "__group_fence"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    template: Template,
    /// `T` and `D`.
    variables: [Type; 2],
    parameters: SmallVec<[Type; 4]>,
}

/// The word for what a word such as `TOut` points to, and the qualifiers that it has.
fn pointee_word(word: &str) -> Option<(&str, Qualifiers)> {
    let kinds =
        [("In", Qualifiers::CONST), ("Out", Qualifiers::empty()), ("Atomic", Qualifiers::VOLATILE)];
    kinds
        .into_iter()
        .find_map(|(suffix, qualifiers)| Some((word.strip_suffix(suffix)?, qualifiers)))
}

/// Names and calls.
impl Checker<'_, '_> {
    /// Declares a name that is used without a declaration, if OpenCL has such a function.
    pub(in crate::check) fn declare_opencl_function(
        &mut self,
        identifier: Identifier,
    ) -> Option<SymbolId> {
        let name = str::from_utf8(self.spelling(identifier.name)).ok()?;
        let is_visible = self.opencl.is_in_library || !name.starts_with("__");
        let exists = PRIMITIVES.contains(&name)
            || Family::named(name).is_some()
            || !Template::named(name).is_empty();
        (is_visible && exists).then_some(())?;
        let ty = self.unknown_function_type();
        let id = self.add_symbol(identifier, ty, Linkage::External);
        (self.facts[id].knowledge, self.facts[id].is_call_only) = (Knowledge::OpenCl, true);
        self.scopes.bind_globally(Namespace::Ordinary, identifier.name, Binding::Symbol(id));
        Some(id)
    }

    pub(in crate::check) fn call_opencl_function(
        &mut self,
        id: SymbolId,
        arguments: &mut [ExprId],
        span: Span,
    ) -> ExprId {
        if !self.take_values(arguments) {
            return ERROR;
        }
        let name = self.preprocessor.session.names.show(self.unit[id].name).into_owned();
        let result = match Family::named(&name) {
            Some(family) => self.call_family(family, arguments, span),
            None if PRIMITIVES.contains(&&*name) => self.primitive(&name, arguments, span),
            None => self.call_template(&name, arguments, span),
        };
        result.unwrap_or_else(|| {
            let types: Vec<_> = arguments.iter().map(|&it| self.show(self.type_of(it))).collect();
            self.fail(
                span,
                format!("no form of '{name}' takes the arguments ({})", types.join(", ")),
            )
        })
    }

    fn primitive(&mut self, name: &str, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        Some(match (name, arguments) {
            ("__intrinsic", &[name, example, ref operands @ ..]) => {
                let name = self.string_text(name)?;
                let &which = Intrinsic::ALL.iter().find(|it| it.name().as_bytes() == name)?;
                self.builtin_node(Builtin::Intrinsic(which), operands, self.type_of(example), span)
            }
            ("__polynomial", &[x, ref coefficients @ ..]) => {
                let (x, ty) = (self.share(x), self.type_of(x));
                let terms: Vec<_> =
                    coefficients.iter().map(|&it| self.cast(ty, it, span)).collect();
                let fused = Builtin::Intrinsic(Intrinsic::Fma);
                terms
                    .into_iter()
                    .rev()
                    .reduce(|sum, term| self.builtin_node(fused, &[x, sum, term], ty, span))?
            }
            _ => self.builtin_node(Builtin::GroupFence, arguments, Type::VOID, span),
        })
    }

    /// `None` if no form of the function takes the arguments.
    pub(in crate::check) fn call_template(
        &mut self,
        name: &str,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let mut templates = Template::named(name);
        templates.retain(|template| template.parameters().count() == arguments.len());
        let (template, scalars) = self.choose_template(&templates, arguments)?;
        let lengths = [0, 1].map(|variable| {
            self.deduced_from(template, variable, arguments).map(|ty| self.length_of(ty)).max()
        });
        let lengths = lengths.map(|length| length.unwrap_or(1));
        let (variables, lanes) = match template.mode {
            Mode::Whole => ([0, 1].map(|it| self.vector_of(scalars[it], lengths[it])), 1),
            Mode::Each | Mode::Device => (scalars, lengths[0].max(lengths[1])),
        };
        let pairs = template.parameters().zip(arguments);
        let parameters = pairs.map(|(word, &it)| self.parameter_for(word, variables, it, lanes));
        let instance =
            Instance { template, variables, parameters: parameters.collect::<Option<_>>()? };
        if lanes > 1 {
            return Some(self.call_each_lane(&instance, arguments, lanes, span));
        }
        let pairs = arguments.iter().zip(&instance.parameters);
        let mut converted: Vec<_> =
            pairs.map(|(&it, &ty)| self.convert_for(Purpose::Argument, it, ty)).collect();
        let callee = match template.alias() {
            Some(alias) => {
                let name = self.intern(alias.as_bytes());
                self.identifier(Identifier { name, span }, true)
            }
            None => self.instance_name(&instance, span),
        };
        Some(self.call(callee, &mut converted))
    }

    fn call_each_lane(
        &mut self,
        instance: &Instance,
        arguments: &[ExprId],
        lanes: u32,
        span: Span,
    ) -> ExprId {
        let shared: Vec<_> = arguments.iter().map(|&argument| self.share(argument)).collect();
        let mut result = self.word_type(instance.template.result, instance.variables);
        let is_truth = instance.template.result == "Truth";
        if is_truth {
            result = self.integer_like(instance.variables[0], 1, true);
        }
        let call = |lane: u32| {
            let pairs = shared.iter().zip(&instance.parameters);
            let mut operands: Vec<_> =
                pairs.map(|(&it, &ty)| self.lane_of_argument(it, ty, lane, span)).collect();
            let callee = self.instance_name(instance, span);
            let value = self.call(callee, &mut operands);
            let value =
                if is_truth { self.unary(Some(UnaryOp::Negate), value, span) } else { value };
            self.convert(value, result)
        };
        let results: Vec<_> = (0..lanes).map(call).collect();
        let ty = self.vector_of(result, lanes);
        self.builtin_node(Builtin::Vector, &results, ty, span)
    }

    fn lane_of_argument(
        &mut self,
        argument: ExprId,
        parameter: Type,
        lane: u32,
        span: Span,
    ) -> ExprId {
        match self.kind(self.type_of(argument)) {
            TypeKind::Vector(..) => self.pick_lanes(argument, smallvec![lane as u8], span),
            TypeKind::Pointer(_) => {
                let (first, index) =
                    (self.convert(argument, parameter), self.integer(lane.into(), Type::INT, span));
                self.binary(BinaryOp::Add, first, index, span)
            }
            _ => argument,
        }
    }
}

/// Choosing types.
impl Checker<'_, '_> {
    /// The types of the arguments that `T` or `D` stands for. What a pointer points to comes first.
    fn deduced_from(
        &self,
        template: Template,
        variable: usize,
        arguments: &[ExprId],
    ) -> impl Iterator<Item = Type> {
        let (name, types) = (["T", "D"][variable], &self.unit.types);
        let pairs = template.parameters().zip(arguments.iter().map(|&it| self.type_of(it)));
        let is_pointer = move |word| pointee_word(word).is_some_and(|it| it.0 == name);
        let pointees = pairs
            .clone()
            .filter_map(move |(word, ty)| types.pointee(ty).filter(|_| is_pointer(word)));
        pointees.chain(pairs.filter(move |it| it.0 == name).map(|it| it.1))
    }

    /// The template that suits best, and the scalars of its `T` and `D`.
    fn choose_template(
        &mut self,
        templates: &[Template],
        arguments: &[ExprId],
    ) -> Option<(Template, [Type; 2])> {
        let ranked = templates.iter().filter_map(|&template| {
            let [t, d] = [0, 1].map(|variable| self.choose_scalar(template, variable, arguments));
            let ((t_rank, t), (d_rank, d)) = (t?, d?);
            Some((t_rank + d_rank, template, [t, d]))
        });
        ranked.min_by_key(|it| it.0).map(|(_, template, scalars)| (template, scalars))
    }

    /// A scalar for a variable, and how far down the list of preferences it is. Where C++'s rules,
    /// which OpenCL borrows, find a call ambiguous, C's usual conversions decide.
    fn choose_scalar(
        &mut self,
        template: Template,
        variable: usize,
        arguments: &[ExprId],
    ) -> Option<(usize, Type)> {
        let given: SmallVec<[Type; 4]> = self.deduced_from(template, variable, arguments).collect();
        if given.is_empty() {
            return Some((0, Type::INT));
        }
        let scalars =
            given.iter().map(|&it| self.plain_scalar(it)).collect::<Option<SmallVec<[_; 4]>>>()?;
        let has_pointer =
            template.parameters().any(|it| pointee_word(it).is_some_and(|it| it.0 == "T"));
        let preferences: SmallVec<[Type; 8]> =
            match given.iter().position(|&it| self.length_of(it) > 1) {
                Some(vector) => smallvec![scalars[vector]],
                None if has_pointer => smallvec![scalars[0]],
                None => {
                    let types = &mut self.unit.types;
                    let common =
                        scalars.iter().copied().reduce(|a, b| types.common_real_type(a, b))?;
                    let promoted = types.promote(common);
                    [common].into_iter().chain(scalars).chain([promoted, Type::FLOAT]).collect()
                }
            };
        preferences.into_iter().enumerate().find(|it| template.class(variable).contains(&it.1))
    }

    fn word_type(&mut self, word: &str, [t, d]: [Type; 2]) -> Type {
        let (lane, is_signed) = (self.unit.types.scalar_of(t), self.unit.types.is_signed(t));
        match word {
            "T" => t,
            "S" => lane,
            "U" => self.integer_like(t, 1, false),
            "B" => self.integer_like(t, 1, true),
            "W" => self.integer_like(t, 2, is_signed),
            "Pair" => self.vector_of(lane, 2),
            "D" => d,
            "DU" => self.integer_like(d, 1, false),
            "R" => self.vector_of(lane, self.length_of(d)),
            "Truth" => Type::INT,
            "size_t" | "event_t" => self.unit.types.word(false),
            _ => {
                shape_named(word).map_or(Type::VOID, |(lane, length)| self.vector_of(lane, length))
            }
        }
    }

    /// The type of a parameter, if the argument suits it once it is cut into `lanes`.
    fn parameter_for(
        &mut self,
        word: &str,
        variables: [Type; 2],
        argument: ExprId,
        lanes: u32,
    ) -> Option<Type> {
        let given = self.type_of(argument);
        let (word, qualifiers) = pointee_word(word).map_or((word, None), |it| (it.0, Some(it.1)));
        let ty = self.word_type(word, variables);
        let (whole, types) = (self.vector_of(ty, lanes), &self.unit.types);
        let is_same = |given| self.are_same_vectors(given, whole);
        let Some(qualifiers) = qualifiers else {
            return (types.is_arithmetic(given) || is_same(given)).then_some(ty);
        };
        if word == "event_t" && self.is_null_constant(argument) {
            return Some(self.unit.types.pointer_to(ty.with(qualifiers)));
        }
        let pointee = types.pointee(given).filter(|&it| is_same(it))?;
        let is_allowed = qualifiers == Qualifiers::CONST || !pointee.is_const();
        let qualifiers = qualifiers | pointee.qualifiers() & Qualifiers::VOLATILE;
        let pointee = ty.with(qualifiers).in_space(types.space(pointee));
        is_allowed.then(|| self.unit.types.pointer_to(pointee))
    }
}

/// Instances.
impl Checker<'_, '_> {
    fn instance_name(&mut self, instance: &Instance, span: Span) -> ExprId {
        let id = self
            .opencl
            .instances
            .get(instance)
            .copied()
            .unwrap_or_else(|| self.declare_instance(instance, span));
        self.symbol(id, span)
    }

    fn declare_instance(&mut self, instance: &Instance, span: Span) -> SymbolId {
        let template = instance.template;
        let result = self.word_type(template.result, instance.variables);
        let name = self.intern(template.name.as_bytes());
        let mut mangler = Mangler::new(&self.unit.types, &self.preprocessor.session.names, name);
        instance.parameters.iter().for_each(|&ty| _ = mangler.add(ty));
        mangler.end_parameters(instance.parameters.len(), false);
        let mangled = mangler.text;

        let types = &mut self.unit.types;
        let is_external =
            template.mode == Mode::Device && matches!(types.arch, Arch::Spir | Arch::R600);
        let parameters = types.parameters.add(instance.parameters.iter().copied());
        let function = FunctionType::plain(result, parameters);
        let (ty, name) = (types.add_function(function), self.intern(mangled.as_bytes()));
        let id = self.add_symbol(Identifier { name, span }, ty, Linkage::External);
        self.facts[id].knowledge = Knowledge::Nothing;
        if !is_external {
            let symbol = &mut self.unit.symbols[id];
            symbol.linkage = Linkage::Internal;
            symbol.attributes = Attributes::of_intrinsic();
            self.opencl.pending.push((instance.clone(), id));
        }
        self.opencl.instances.insert(instance.clone(), id);
        id
    }

    /// Puts the definition of a called function next in the preprocessor, if one is still needed.
    pub fn open_library_function(&mut self) -> bool {
        let Some((instance, id)) =
            self.opencl.pending.pop().filter(|_| !self.session().has_errors())
        else {
            return false;
        };
        let is_first = !std::mem::replace(&mut self.opencl.is_in_library, true);
        if is_first {
            self.scopes = Default::default();
            self.pragmas = Default::default();
            self.declare_opencl_types();
        }
        let Instance { template, variables: [t, d], ref parameters } = instance;
        let pointers =
            template.parameters().zip(parameters).filter(|it| pointee_word(it.0).is_some());
        pointers.for_each(|(word, &ty)| self.name_type(word, ty));
        for word in TYPE_WORDS {
            let ty = self.word_type(word, [t, d]);
            self.name_type(word, ty);
        }
        let types = &self.unit.types;
        let bits = 8 * types.size(types.scalar_of(t)) as u32;
        let facts = [("BITS", bits), ("LANES", self.length_of(t)), ("D_LANES", self.length_of(d))];
        let macros =
            facts.map(|(name, value)| format!("#undef {name}\n#define {name} {value}\n")).concat();
        let text = [if is_first { PRELUDE } else { "" }, &macros, template.text, "\n"].concat();
        self.preprocessor.append(b"<opencl>", text.into_bytes(), is_first);
        self.defined_next = Some(id);
        true
    }

    /// A call of `printf`, which only the targets that get no code can have.
    pub(super) fn call_printf(&mut self, arguments: &mut [ExprId], span: Span) -> ExprId {
        let types = &mut self.unit.types;
        if matches!(types.arch, Arch::Amdgpu | Arch::Nvptx) {
            return self.fail(span, "'printf' on the device is not supported");
        }
        let format = types.pointer_to(Type::CHAR.with(Qualifiers::CONST).in_space(Space::Constant));
        let plain = FunctionType::plain(Type::INT, types.parameters.add([format]));
        let ty = types.add_function(FunctionType { is_variadic: true, ..plain });
        let name = self.intern(b"printf");
        let id = self.add_symbol(Identifier { name, span }, ty, Linkage::External);
        self.facts[id].knowledge = Knowledge::Nothing;
        let callee = self.symbol(id, span);
        self.call(callee, arguments)
    }
}
