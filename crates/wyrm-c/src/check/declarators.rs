//! From a base type and a declarator to the declared type.

use wyrm_ir::target::Arch;
use wyrm_preprocess::{Name, Span};

use super::attributes::has;
use super::{
    Attribute, AttributeRule, Binding, Checker, Effect, Identifier, Mark, Namespace, Specifiers,
    Storage,
};
use crate::ast::{ExprFlags, ExprId, ExprKind, Local, LocalFlags, SymbolFlags};
use crate::eval;
use crate::types::{
    FunctionType, IntType, Length, MAX_OBJECT_SIZE, Qualifiers, Rank, Type, TypeKind, VlaId,
};

/// The most pointer, array and function derivations in one type.
const MAX_TYPE_WEIGHT: u16 = 4096;
const MAX_LANES: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Declaration,
    Member,
    Parameter,
    TypeName,
}

pub enum Derivation {
    Pointer(Qualifiers),
    Array {
        length: Option<ExprId>,
        /// `[*]`
        is_unspecified: bool,
        /// What only a parameter may have between the brackets; `Some` also for `static`.
        qualifiers: Option<Qualifiers>,
        span: Span,
    },
    Function(Box<Parameters>),
}

/// All that a definition needs to reopen the scope of its parameter list.
#[derive(Default)]
pub struct Parameters {
    pub locals: Vec<Local>,
    pub is_variadic: bool,
    pub has_prototype: bool,
    pub has_unspecified_length: bool,
    pub span: Span,
    pub measures: Vec<ExprId>,
    /// The tags and enumerators that the list declares.
    pub others: Vec<(Namespace, Name, Binding)>,
}

impl Parameters {
    pub(super) fn passes_sizes(&self) -> bool {
        self.locals.iter().any(|local| local.flags.contains(LocalFlags::PASSED_SIZE))
    }
}

#[derive(Default)]
pub struct Declarator {
    /// Without a name, the span is where one would be.
    pub identifier: Identifier,
    pub ty: Type,
    /// Those of the specifiers too.
    pub attributes: Vec<Attribute>,
    pub asm_label: Option<Name>,
    /// If the name itself is followed by a parameter list.
    pub parameters: Option<Box<Parameters>>,
    /// For the pointer that an array parameter becomes.
    pub array_qualifiers: Qualifiers,
    /// `[*]`
    pub has_unspecified_length: bool,
}

impl Checker<'_, '_> {
    /// Sets the declarator's type. The derivations come in order from the name outward.
    pub fn derive(
        &mut self,
        declarator: &mut Declarator,
        mut ty: Type,
        derivations: impl DoubleEndedIterator<Item = Derivation> + ExactSizeIterator,
        position: Position,
    ) {
        let span = declarator.identifier.span;
        for attribute in &declarator.attributes {
            match attribute.effect {
                Effect::VectorSize(bytes) => {
                    ty = self.vector_type(ty, bytes, attribute.written.span)
                }
                Effect::VectorLength(length) => {
                    let bytes = self.unit.types.size(ty) * u64::from(length);
                    ty = self.vector_type(ty, bytes, attribute.written.span)
                }
                Effect::Mode(mode) => ty = self.with_mode(ty, mode, attribute.written.span),
                _ => {}
            }
        }
        let is_noreturn = has(&declarator.attributes, Effect::Flag(SymbolFlags::NO_RETURN));
        for (index, derivation) in derivations.enumerate().rev() {
            ty = match derivation {
                Derivation::Pointer(qualifiers) => {
                    let pointee = self.as_pointee(ty);
                    let pointer = self.unit.types.pointer_to(pointee);
                    self.qualified(pointer, qualifiers, span)
                }
                Derivation::Array { length, is_unspecified, qualifiers, span } => {
                    let is_parameter = position == Position::Parameter;
                    if qualifiers.is_some() && !(is_parameter && index == 0)
                        || is_unspecified && !is_parameter
                    {
                        self.error(span, "this array declarator is only allowed in a parameter");
                    }
                    declarator.has_unspecified_length |= is_unspecified;
                    declarator.array_qualifiers = qualifiers.unwrap_or_default();
                    self.array_type(ty, length, is_unspecified, position, span)
                }
                Derivation::Function(parameters) => {
                    let function = self.function_type(ty, &parameters, is_noreturn && index <= 1);
                    if (index, position) != (0, Position::Declaration) && parameters.passes_sizes()
                    {
                        self.error(
                            parameters.span,
                            "'pass_object_size' needs a function's declaration",
                        );
                    }
                    if index == 0 {
                        declarator.parameters = Some(parameters);
                    } else {
                        self.check_no_identifier_list(&parameters);
                    }
                    function
                }
            };
            if self.unit.types.weight(ty) > MAX_TYPE_WEIGHT {
                self.session()
                    .fatal(span, format!("a type has over {MAX_TYPE_WEIGHT} derivations"));
                ty = Type::ERROR;
            }
        }
        if self.options.is_opencl() && position == Position::Member {
            ty = self.without_space(ty, "a member", span);
        }
        declarator.ty = ty;
    }

    pub(super) fn check_no_identifier_list(&mut self, parameters: &Parameters) {
        if let (false, [first, ..]) = (parameters.has_prototype, &parameters.locals[..]) {
            let message = "a parameter list without types is only allowed in a function definition";
            self.error(first.span, message);
        }
    }

    #[inline]
    pub fn qualified(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Type {
        let types = &self.unit.types;
        if qualifiers.contains(Qualifiers::RESTRICT)
            && types
                .pointee(types.innermost_element(ty))
                .is_none_or(|it| types.function(it).is_some())
        {
            self.fail_on(span, "restrict requires a pointer to an object ({} is invalid)", ty);
        } else if qualifiers.contains(Qualifiers::ATOMIC)
            && (types.is_array(ty) || !types.is_complete(ty))
        {
            self.fail_on(span, "_Atomic cannot be applied to type {}", ty);
            return Type::ERROR;
        }
        if qualifiers.intersects(Qualifiers::SPACE) {
            let own = self.unit.types.innermost_element(ty).qualifiers();
            let joined = self.join_qualifiers(own, qualifiers, span);
            return self.unit.types.qualify(ty, joined);
        }
        self.unit.types.qualify(ty, qualifiers)
    }

    fn array_type(
        &mut self,
        element: Type,
        length: Option<ExprId>,
        is_unspecified: bool,
        position: Position,
        span: Span,
    ) -> Type {
        let types = &self.unit.types;
        let problem = match types.decoration(element).align {
            _ if types.function(element).is_some() => Some("array of functions of type {}"),
            _ if !types.is_complete(element) || types.kind(element) == TypeKind::Error => {
                Some("array has incomplete element type {}")
            }
            Some(align) if !types.size(element).is_multiple_of(align.bytes()) => {
                Some("size of array element of type {} is not a multiple of its alignment")
            }
            _ => None,
        };
        if let Some(message) = problem {
            self.fail_on(span, message, element);
            return Type::ERROR;
        }
        let length = match length {
            Some(expr) => self.array_length(expr, position),
            None if is_unspecified => Some(Length::Variable(self.new_vla())),
            None => Some(Length::Unknown),
        };
        length.map_or(Type::ERROR, |length| self.array_of(element, length, span))
    }

    pub(super) fn array_of(&mut self, element: Type, length: Length, span: Span) -> Type {
        let array = self.unit.types.add(TypeKind::Array(element, length));
        if self.unit.types.size(array) > MAX_OBJECT_SIZE {
            self.error(span, "array is too large");
            return Type::ERROR;
        }
        array
    }

    /// It is numbered as the type that is about to be made.
    fn new_vla(&mut self) -> VlaId {
        VlaId(self.unit.types.count() as u32)
    }

    fn array_length(&mut self, expr: ExprId, position: Position) -> Option<Length> {
        let value = self.value(expr);
        let (ty, span) = (self.type_of(value), self.span_of(value));
        if !self.unit.types.is_integer(ty) {
            self.fail_on(span, "size of array has non-integer type {}", ty);
            return None;
        }
        // GNU C folds the length wherever a variable one would be an error.
        let may_vary = position != Position::Member && !self.scopes.is_file_scope();
        let folded = || eval::required_constant(&self.unit, value)?.int();
        let known = self.literal(value).or_else(|| if may_vary { None } else { folded() });
        match known.map(|count| self.exact(count, ty)) {
            Some(..0) => {
                self.error(span, "array size is negative");
                None
            }
            Some(count) => {
                if count == 0 {
                    self.extension(span, "an array of size zero");
                }
                Some(Length::Fixed(count.try_into().unwrap_or(u64::MAX)))
            }
            None => {
                self.extension_before(1999, span, "a variable length array");
                let (id, count) = (self.new_vla(), self.convert(value, Type::SIZE));
                let flags = self.inherited(count) | ExprFlags::HAS_EFFECTS;
                let measure = self.node(ExprKind::Measure(id, count), Type::VOID, flags, span);
                self.measures.push(measure);
                Some(Length::Variable(id))
            }
        }
    }

    /// Gives variable-length arrays fixed lengths, if those that were measured since `mark` fold.
    pub(super) fn fold_lengths(&mut self, ty: Type, mark: Mark) -> Type {
        let TypeKind::Array(element, length) = self.kind(ty) else { return ty };
        let mut measures = self.measures.iter().skip(mark.measures);
        let folded = measures.find_map(|&measure| match self.unit[measure].kind {
            ExprKind::Measure(id, count) if length == Length::Variable(id) => Some(Length::Fixed(
                eval::required_constant(&self.unit, count)?.int()?.unsigned() as u64,
            )),
            _ => None,
        });
        let element = self.fold_lengths(element, mark);
        self.array_of(element, folded.unwrap_or(length), Span::NONE)
    }

    fn function_type(&mut self, result: Type, list: &Parameters, is_noreturn: bool) -> Type {
        if matches!(self.kind(result), TypeKind::Array(..) | TypeKind::Function(_)) {
            self.fail_on(list.span, "function cannot return array or function type {}", result);
            return Type::ERROR;
        }
        let mut passed = list.locals.iter().map(|it| it.ty).chain([result]);
        if self.unit.types.arch == Arch::X86_64
            && passed.any(|ty| self.unit.types.decoration(ty).is_storage_only)
        {
            self.error(
                list.span,
                "a parameter or a result cannot have type '__fp16'; use '_Float16'",
            );
        }
        let typed = if list.has_prototype { &list.locals[..] } else { &[] };
        let parameters =
            self.unit.types.parameters.add(typed.iter().map(|it| parameter_type(it.ty)));
        let Parameters { is_variadic, has_prototype, .. } = *list;
        let result = result.unqualified();
        self.unit.types.add_function(FunctionType {
            result,
            parameters,
            is_variadic,
            has_prototype,
            is_noreturn,
        })
    }

    fn vector_type(&mut self, lane: Type, bytes: u64, span: Span) -> Type {
        let types = &self.unit.types;
        let size = types.size(lane);
        let is_whole = types.int(lane).is_some_and(|int| u64::from(int.bits) == size * 8);
        if !(is_whole || types.is_float(lane)) {
            self.fail_on(span, "invalid vector element type {}", lane);
        } else if !bytes.is_multiple_of(size) || !(1..=MAX_LANES).contains(&(bytes / size)) {
            self.error(span, format!("vector size must be that of 1 to {MAX_LANES} elements"));
        } else {
            let vector = TypeKind::Vector(lane.unqualified(), (bytes / size) as u32);
            return self.unit.types.add(vector).with(lane.qualifiers());
        }
        Type::ERROR
    }

    fn with_mode(&mut self, ty: Type, mode: Name, span: Span) -> Type {
        let text = String::from_utf8_lossy(AttributeRule::trim(self.spelling(mode))).into_owned();
        let scalar = text.trim_start_matches(|it: char| it == 'V' || it.is_ascii_digit());
        let lanes = text.get(1..text.len() - scalar.len()).and_then(|it| it.parse::<u32>().ok());
        let types = &mut self.unit.types;
        let (is_signed, is_integer) = (types.is_signed(ty), types.is_integer(ty));
        let found = match scalar {
            "QI" | "byte" => types.integer_of_size(1, is_signed),
            "HI" => types.integer_of_size(2, is_signed),
            "SI" => types.integer_of_size(4, is_signed),
            "DI" | "word" | "pointer" | "unwind_word" => types.integer_of_size(8, is_signed),
            "TI" => types.integer_of_size(16, is_signed),
            "HF" | "HC" => Some(Type::FLOAT16),
            "SF" | "SC" => Some(Type::FLOAT),
            "DF" | "DC" => Some(Type::DOUBLE),
            "XF" | "XC" if types.arch == Arch::X86_64 => Some(Type::LONG_DOUBLE),
            "TF" | "TC" => Some(Type::FLOAT128),
            _ => None,
        };
        let Some(found) =
            found.filter(|&it| types.is_integer(it) == is_integer && types.is_arithmetic(ty))
        else {
            self.fail_on(span, &format!("machine mode '{text}' does not suit type {{}}"), ty);
            return Type::ERROR;
        };
        let bytes = types.size(found) * u64::from(lanes.unwrap_or(0));
        let scalar =
            if scalar.ends_with('C') { types.add(TypeKind::Complex(found)) } else { found };
        let ty = scalar.with(ty.qualifiers());
        if lanes.is_some() { self.vector_type(ty, bytes, span) } else { ty }
    }

    /// `_BitInt(width)`
    pub fn bit_precise_type(&mut self, width: ExprId, is_signed: bool) -> Type {
        let Some(bits) = self.constant(width) else { return Type::ERROR };
        match u16::try_from(bits) {
            Ok(bits) if bits > is_signed.into() => self.unit.types.add(TypeKind::Int(IntType {
                bits,
                rank: Rank::BitPrecise,
                is_signed,
            })),
            _ => {
                let message = "_BitInt must have a width from 1 (2 if it is signed) to 65535";
                self.error(self.span_of(width), message);
                Type::ERROR
            }
        }
    }

    /// Opens the scope of a parameter list. The result is for closing it.
    pub fn begin_parameters(&mut self) -> (usize, Mark) {
        self.scopes.enter();
        self.function.open_prototypes += 1;
        (self.unit.locals.len(), self.mark())
    }

    /// Moves the parameters out of the unit, until a definition puts them back under the same ids.
    pub fn end_parameters(&mut self, (first, mark): (usize, Mark), parameters: &mut Parameters) {
        let locals = self.unit.locals.as_slice()[first..].iter();
        parameters
            .locals
            .extend(locals.filter(|local| local.flags.contains(LocalFlags::PARAMETER)));
        self.unit.locals.truncate(first);
        parameters.measures.extend(self.measures.drain(mark.measures.min(self.measures.len())..));
        let declared = self.scopes.declared_here();
        parameters.others.extend(declared.filter(|it| !matches!(it.2, Binding::Local(_))));
        self.function.open_prototypes -= 1;
        self.scopes.leave();
    }

    /// The local that a parameter's declaration makes.
    pub(super) fn parameter(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Local {
        if !matches!(specifiers.storage, Storage::None | Storage::Register)
            || specifiers.is_thread_local
            || specifiers.is_constexpr
        {
            self.error(specifiers.span, "invalid storage class specifier in function declarator");
        }
        self.check_not_function(specifiers);
        self.check_align_as(declarator, Some("a parameter"));
        self.ignore_symbol_attributes(&declarator.attributes, |it| {
            matches!(it, Effect::Packed | Effect::Cleanup(_))
        });
        let ty = match self.kind(declarator.ty) {
            TypeKind::Array(element, _) => {
                let pointee = self.as_pointee(element);
                self.unit.types.pointer_to(pointee).with(declarator.array_qualifiers)
            }
            TypeKind::Function(_) => self.unit.types.pointer_to(declarator.ty),
            TypeKind::Void => {
                let message = "'void' must be the first and only parameter, and have no name";
                self.error(declarator.identifier.span, message);
                Type::ERROR
            }
            _ if self.options.is_opencl() => {
                self.without_space(declarator.ty, "a parameter", declarator.identifier.span)
            }
            _ => declarator.ty,
        };
        let mut local = self.local(specifiers, declarator, ty);
        local.flags |= LocalFlags::PARAMETER;
        local
    }

    pub fn declare_parameter(&mut self, specifiers: &Specifiers, declarator: &Declarator) {
        let local = self.parameter(specifiers, declarator);
        let id = self.unit.locals.push(local);
        if local.name != Name::EMPTY {
            self.bind_anew(declarator.identifier, Binding::Local(id));
        }
        self.declare_passed_size(declarator, local);
    }
}

/// What a parameter of this type is in its function's type.
pub(super) fn parameter_type(ty: Type) -> Type {
    ty.unqualified().with(ty.qualifiers() & Qualifiers::ATOMIC)
}
