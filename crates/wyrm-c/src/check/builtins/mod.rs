//! Builtin functions, and the library functions that the compiler knows.
//!
//! A call is rewritten here into a constant, ordinary operators, a plain call or one of the few
//! [`Builtin`] nodes. A name is looked up when it is first called, so the thousands that headers
//! declare cost nothing.

mod atomics;
mod memory;
mod numbers;
mod processor;
mod table;
mod vectors;

use wyrm_ir::Intrinsic;
use wyrm_ir::target::Arch;
use wyrm_preprocess::{Name, Span};

use self::table::{Action, Rule};
use super::{Binding, Checker, Declarator, ERROR, Identifier, Namespace, TagKind};
use crate::abi::{aapcs, sysv};
use crate::ast::{
    Base, BinaryOp, Builtin, CastKind, ExprFlags, ExprId, ExprKind, Linkage, SymbolFlags, SymbolId,
    UnaryOp,
};
use crate::eval::{self, Constant};
use crate::options::Options;
use crate::types::{FunctionType, Length, Member, Packing, Qualifiers, Rank, Type, TypeKind};

/// What the compiler knows about a function by its name.
#[derive(Clone, Copy, Default)]
pub enum Knowledge {
    #[default]
    Unresolved,
    Nothing,
    /// With the type that the rule's signature describes.
    Library(Rule, Type),
    Builtin(Rule, Type),
    /// An intrinsic of `<arm_neon.h>` that takes immediates.
    Neon,
    /// It stands for all the forms of one of OpenCL's functions.
    OpenCl,
}

/// The answer of `__has_builtin`, for the builtins that are functions.
pub fn is_builtin(options: &Options, name: &[u8]) -> bool {
    str::from_utf8(name).is_ok_and(|text| {
        table::builtin(options, text).is_some()
            || options.trusts_library(name) && table::library(text).is_some()
    })
}

/// Declarations.
impl Checker<'_, '_> {
    pub(super) fn declare_builtin_types(&mut self) {
        let arch = self.unit.types.arch;
        let mut named =
            |name: &str| Identifier { name: self.intern(name.as_bytes()), span: Span::NONE };
        let (tag, members) = match arch {
            Arch::X86_64 => ("__va_list_tag", sysv::va_list::MEMBERS),
            _ => ("__va_list", aapcs::va_list::MEMBERS),
        };
        let members = members.iter().map(|&(name, ty)| {
            let Identifier { name, span } = named(name);
            Member { name, span, ty, width: None, is_packed: false, requested_align: None }
        });
        let members: Vec<_> = members.collect();
        let [tag, list, signed, unsigned, half] =
            [tag, "__builtin_va_list", "__int128_t", "__uint128_t", "__fp16"].map(named);
        let state = self.new_tag(TagKind::Struct, tag);
        if let TypeKind::Record(id) = self.kind(state) {
            self.unit.types.lay_out(id, &members, Packing::default());
            self.members.extend(
                self.unit.types[id].fields().zip(members).map(|(field, it)| ((id, it.name), field)),
            );
        }
        self.va_list = match arch {
            Arch::X86_64 => self.unit.types.add(TypeKind::Array(state, Length::Fixed(1))),
            Arch::RiscV64 => Type::VOID_POINTER,
            _ => state,
        };
        let stored_half = self.unit.types.decorate(Type::FLOAT16, |it| it.is_storage_only = true);
        for (identifier, ty) in [
            (list, self.va_list),
            (signed, Type::INT128),
            (unsigned, Type::UINT128),
            (half, stored_half),
        ] {
            self.declare_typedef(&Declarator { identifier, ty, ..Declarator::default() });
        }
        if arch == Arch::AArch64 {
            self.declare_scalable_vectors();
        }
    }

    /// glibc's `<math.h>` declares functions with these types. They stay incomplete, so any other
    /// use is an error.
    fn declare_scalable_vectors(&mut self) {
        for name in ["__SVFloat32_t", "__SVFloat64_t", "__SVBool_t"] {
            let identifier = Identifier { name: self.intern(name.as_bytes()), span: Span::NONE };
            let ty = self.new_tag(TagKind::Struct, identifier);
            self.declare_typedef(&Declarator { identifier, ty, ..Declarator::default() });
        }
    }

    /// Declares a name that is used without a declaration, if it is a builtin.
    pub(super) fn declare_builtin(&mut self, identifier: Identifier) -> Option<SymbolId> {
        let name = str::from_utf8(self.spelling(identifier.name)).ok()?.to_owned();
        let rule = table::builtin(self.options, &name)?;
        let ty = self.rule_type(rule);
        let id = self.add_symbol(identifier, ty, Linkage::External);
        self.unit.symbols[id].link_name =
            self.intern(name.trim_start_matches("__builtin_").as_bytes());
        self.facts[id].knowledge = Knowledge::Builtin(rule, ty);
        self.facts[id].is_call_only = !rule.is_in_library || matches!(rule.action, Action::Alloca);
        self.apply_rule(id, rule);
        self.scopes.bind_globally(Namespace::Ordinary, identifier.name, Binding::Symbol(id));
        Some(id)
    }

    /// The type that a library function gets if it is called without a declaration.
    pub(super) fn library_type(&mut self, name: Name) -> Option<Type> {
        let spelling = Some(self.spelling(name)).filter(|it| self.options.trusts_library(it))?;
        let rule = table::library(str::from_utf8(spelling).ok()?)?;
        Some(self.rule_type(rule))
    }

    fn apply_rule(&mut self, id: SymbolId, rule: Rule) {
        let attributes = &mut self.unit.symbols[id].attributes;
        match rule.action {
            Action::Call(flags) => attributes.flags |= flags,
            Action::Formatted(format) => attributes.format = attributes.format.or(Some(format)),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn knowledge_of(&mut self, id: SymbolId) -> Knowledge {
        if let Knowledge::Unresolved = self.facts[id].knowledge {
            self.facts[id].knowledge = self.recognize(id).unwrap_or(Knowledge::Nothing);
        }
        self.facts[id].knowledge
    }

    /// Looks up a function that the program has declared.
    fn recognize(&mut self, id: SymbolId) -> Option<Knowledge> {
        let symbol = &self.unit[id];
        let declared =
            self.unit.types.function(symbol.ty).filter(|_| symbol.linkage == Linkage::External)?;
        let name = str::from_utf8(self.spelling(symbol.name)).ok()?;
        if name.starts_with("__")
            && !self.facts[id].is_defined
            && let Some(rule) = table::builtin(self.options, name)
        {
            let (link_name, ty) =
                (name.trim_start_matches("__builtin_").to_owned(), self.rule_type(rule));
            self.unit.symbols[id].link_name = self.intern(link_name.as_bytes());
            return Some(Knowledge::Builtin(rule, ty));
        }
        let rule = table::library(name)?;
        let is_trusted = self.options.trusts_library(name.as_bytes());
        let ty = self.rule_type(rule);
        let is_same =
            declared.has_prototype && self.unit.types.are_compatible(ty, self.unit[id].ty);
        let applies = match rule.action {
            // Code around such a call is wrong if this is not known, whatever the flags say.
            Action::Call(SymbolFlags::RETURNS_TWICE) => true,
            _ if !is_trusted => {
                self.unit.symbols[id].attributes.flags |= SymbolFlags::NO_BUILTIN;
                false
            }
            Action::Formatted(_) => {
                declared.has_prototype && declared.parameters.len() == self.parameter_count(ty)
            }
            Action::Alloca => self.unit.types.pointee(declared.result).is_some(),
            Action::Call(_) => is_same && !self.facts[id].is_defined,
            _ => is_same && self.unit[id].link_name == self.unit[id].name,
        };
        applies.then(|| {
            self.apply_rule(id, rule);
            Knowledge::Library(rule, ty)
        })
    }

    fn parameter_count(&self, function: Type) -> usize {
        self.unit.types.function(function).map_or(0, |it| it.parameters.len())
    }

    fn rule_type(&mut self, rule: Rule) -> Type {
        if rule.signature.is_empty() {
            return self.unknown_function_type();
        }
        let (mut types, mut is_pointer) = (Vec::new(), false);
        for letter in rule.signature.bytes().filter(|letter| !b":#.".contains(letter)) {
            if letter != b'*' {
                let ty = match rule.action {
                    Action::Target(_) => self.target_type(letter),
                    _ => self.letter_type(letter, rule.family),
                };
                types.push(if is_pointer { self.unit.types.pointer_to(ty) } else { ty });
            }
            is_pointer = letter == b'*';
        }
        let (result, parameters) =
            (types[0], self.unit.types.parameters.add(types[1..].iter().copied()));
        let is_variadic = rule.signature.ends_with('.');
        self.unit
            .types
            .add_function(FunctionType { is_variadic, ..FunctionType::plain(result, parameters) })
    }

    fn letter_type(&mut self, letter: u8, family: Type) -> Type {
        let text = self.in_string(Type::CHAR.with(Qualifiers::CONST));
        let types = &mut self.unit.types;
        match letter {
            b'v' => Type::VOID,
            b'b' => Type::BOOL,
            b'8' => Type::UCHAR,
            b'h' => Type::USHORT,
            b'u' => Type::UINT,
            b'z' => Type::SIZE,
            b'i' => Type::INT,
            b'l' => Type::LONG,
            b'q' => Type::LONG_LONG,
            b'p' => Type::VOID_POINTER,
            b'c' => types.pointer_to(Type::VOID.with(Qualifiers::CONST)),
            b't' => types.pointer_to(Type::CHAR),
            b's' => types.pointer_to(text),
            b'a' if types.is_array(self.va_list) => {
                types.pointer_to(types.innermost_element(self.va_list))
            }
            b'a' => self.va_list,
            b'X' => types.add(TypeKind::Complex(family)),
            _ => family,
        }
    }
}

/// Calls.
impl Checker<'_, '_> {
    /// Rewrites a direct call, unless it is to stay a plain one.
    pub(super) fn call_builtin(
        &mut self,
        id: SymbolId,
        arguments: &mut [ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let (rule, ty) = match self.knowledge_of(id) {
            Knowledge::OpenCl => return Some(self.call_opencl_function(id, arguments, span)),
            Knowledge::Builtin(rule, ty) => (rule, ty),
            Knowledge::Neon => return Some(self.call_neon(id, arguments, span)),
            Knowledge::Library(rule, ty) if !self.facts[id].is_defined => (rule, ty),
            _ => return None,
        };
        match rule.action {
            Action::Call(_) | Action::Formatted(_) => return None,
            Action::Math(_) if !self.options.has_no_math_errno => return None,
            Action::Length => return self.string_length(arguments, span),
            _ => {}
        }
        let function = self.unit.types.function(ty)?;
        if function.has_prototype
            && !(self.convert_arguments(function, arguments, span)
                && self.check_constants(rule, arguments))
        {
            return Some(ERROR);
        }
        if arguments.iter().any(|&it| self.kind(self.type_of(it)) == TypeKind::Error) {
            return Some(ERROR);
        }
        let call =
            Call { callee: id, result: function.result, is_typed: function.has_prototype, span };
        let result = self.rewrite(rule.action, arguments, call).unwrap_or(ERROR);
        let declared = self
            .unit
            .types
            .function(self.unit[id].ty)
            .filter(|_| matches!(rule.action, Action::Alloca));
        Some(declared.map_or(result, |it| self.convert(result, it.result)))
    }

    /// Makes numbers of the arguments that the signature marks with `#`.
    fn check_constants(&mut self, rule: Rule, arguments: &mut [ExprId]) -> bool {
        let (mut index, mut is_valid) = (0, true);
        for letter in rule.signature.bytes().skip("v:".len()) {
            match letter {
                b'#' if let Some(value) = self.constant(arguments[index]) => {
                    arguments[index] = self.integer(
                        value as i64,
                        self.type_of(arguments[index]),
                        self.span_of(arguments[index]),
                    );
                }
                b'#' => is_valid = false,
                b'*' => {}
                _ => index += 1,
            }
        }
        is_valid
    }

    /// `None` means that an error has been reported.
    fn rewrite(&mut self, action: Action, arguments: &mut [ExprId], call: Call) -> Option<ExprId> {
        let Call { result, span, .. } = call;
        Some(match action {
            Action::Node(Builtin::MemSet) => {
                self.memory_operation(Builtin::MemSet, arguments, span)
            }
            Action::Node(builtin) if call.is_typed => {
                self.builtin_node(builtin, arguments, result, span)
            }
            Action::Node(Builtin::Shuffle) => self.shuffle(arguments, span)?,
            Action::Node(Builtin::Overflow(op)) => self.overflow(op, arguments, span)?,
            Action::Node(builtin) => self.of_floats(builtin, arguments, span)?,
            Action::Math(which) | Action::Target(which) => {
                self.intrinsic(which, arguments, result, span)
            }
            Action::Fortified(builtin) => self.fortified(builtin, arguments, call),
            Action::Atomic(atomic) => self.atomic(atomic, arguments, span)?,
            Action::Bits(count) => self.count_bits(count, arguments, span)?,
            Action::Rotate(which) => {
                let value = self.share(arguments[0]);
                self.intrinsic(which, &[value, value, arguments[1]], result, span)
            }
            Action::Class(_) | Action::InfinitySign | Action::FpClassify => {
                self.classify_float(action, arguments, span)?
            }
            Action::Nan { .. } | Action::Infinity => self.special_float(action, arguments, call)?,
            Action::ObjectSize { is_dynamic } => {
                let mode = self.size_mode(arguments[1])?;
                self.size_at(arguments[0], mode, is_dynamic, span)
            }
            Action::Lanewise { count, forms } => {
                self.lanewise(count.into(), forms, arguments, span)?
            }
            Action::Reduce(forms) => self.reduce(forms, arguments, span)?,
            Action::Abs => {
                let least_is_poison = self.integer(0, Type::BOOL, span);
                self.intrinsic(Intrinsic::Abs, &[arguments[0], least_is_poison], result, span)
            }
            Action::Alloca => self.alloca(arguments, span)?,
            Action::Assume if self.inherited(arguments[0]).is_empty() => {
                self.intrinsic(Intrinsic::Assume, arguments, result, span)
            }
            Action::Assume => self.node(ExprKind::Zero, Type::VOID, ExprFlags::empty(), span),
            Action::Choose => {
                let [condition, yes, no] = self.exactly(arguments, span)?;
                if self.constant(condition)? != 0 { yes } else { no }
            }
            Action::Classify => self.classify_type(arguments, span)?,
            Action::Conjugate => self.unary(Some(UnaryOp::Complement), arguments[0], span),
            Action::Real | Action::Imaginary => {
                self.complex_part(arguments[0], matches!(action, Action::Real), span)
            }
            Action::Constant => self.is_constant(arguments, span)?,
            Action::CpuInit => {
                let ty = self.unit[call.callee].ty;
                let function = self.run_time_symbol("__cpu_indicator_init", ty, span);
                self.call(function, &mut [])
            }
            Action::CpuIs => self.cpu_is(arguments[0], span)?,
            Action::CpuSupports => self.cpu_supports(arguments[0], span)?,
            Action::First => {
                let first = self.convert(arguments[0], result);
                self.keeping_effects(first, &arguments[1..], span)
            }
            Action::File => self.file_name(span),
            Action::Line => self.line_number(span),
            Action::ThreadPointer => self.thread_pointer(span),
            Action::Function => {
                let name = self.function_name(span);
                self.value(name)
            }
            Action::Load => {
                let [pointer] = self.exactly(arguments, span)?;
                let object = self.dereference(pointer, span);
                self.value(object)
            }
            Action::Store => {
                let [value, pointer] = self.exactly(arguments, span)?;
                let object = self.dereference(pointer, span);
                let assignment = self.assign(object, value, span);
                self.cast(Type::VOID, assignment, span)
            }
            Action::Prefetch => self.prefetch(arguments, span)?,
            Action::VaStart => self.va_start(arguments, span)?,
            Action::OnLists(intrinsic, count) => {
                self.check_count(arguments.len(), count.into(), false, span).then_some(())?;
                let lists: Option<Vec<_>> =
                    arguments.iter().map(|&it| self.va_list_state(it)).collect();
                self.intrinsic(intrinsic, &lists?, Type::VOID, span)
            }
            Action::Call(_) | Action::Formatted(_) | Action::Length => {
                unreachable!("it stays a call")
            }
        })
    }

    pub(super) fn builtin_node(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
        span: Span,
    ) -> ExprId {
        let is_pure = match builtin {
            Builtin::Intrinsic(which) => which.is_pure(),
            Builtin::Min
            | Builtin::Max
            | Builtin::Compare(_)
            | Builtin::SignBit
            | Builtin::Complex
            | Builtin::Shuffle
            | Builtin::Vector
            | Builtin::Select => true,
            _ => false,
        };
        let mut flags = if is_pure { ExprFlags::empty() } else { ExprFlags::HAS_EFFECTS };
        flags.extend(arguments.iter().map(|&argument| self.inherited(argument)));
        // Folding anything larger could take time quadratic in the depth of nesting.
        let is_small = |&it: &ExprId| {
            !matches!(self.unit[it].kind, ExprKind::Builtin(..) | ExprKind::Binary(..))
        };
        let may_fold = flags.is_empty() && arguments.iter().all(is_small);
        let arguments = self.unit.expr_lists.add(arguments.iter().copied());
        let node = self.node(ExprKind::Builtin(builtin, arguments), ty, flags, span);
        if may_fold { self.fold(node) } else { node }
    }

    fn intrinsic(
        &mut self,
        which: Intrinsic,
        arguments: &[ExprId],
        ty: Type,
        span: Span,
    ) -> ExprId {
        self.builtin_node(Builtin::Intrinsic(which), arguments, ty, span)
    }

    fn exactly<const N: usize>(&mut self, arguments: &[ExprId], span: Span) -> Option<[ExprId; N]> {
        self.check_count(arguments.len(), N, false, span);
        arguments.try_into().ok()
    }

    /// The value of an argument whose type must pass a test.
    fn argument(
        &mut self,
        argument: ExprId,
        wanted: &str,
        suits: impl Fn(&Self, Type) -> bool,
    ) -> Option<ExprId> {
        let value = self.value(argument);
        let ty = self.type_of(value);
        if !suits(self, ty) {
            self.fail_on(
                self.span_of(value),
                &format!("argument of type {{}} where {wanted} is required"),
                ty,
            );
            return None;
        }
        Some(value)
    }

    /// `value`, after the effects of some other arguments.
    fn keeping_effects(&mut self, value: ExprId, others: &[ExprId], span: Span) -> ExprId {
        others.iter().rfold(value, |value, &other| match self.inherited(other).is_empty() {
            true => value,
            false => self.binary(BinaryOp::Comma, other, value, span),
        })
    }

    /// Something that the compiler's run-time library defines.
    fn run_time_symbol(&mut self, name: &str, ty: Type, span: Span) -> ExprId {
        let name = self.intern(name.as_bytes());
        let id = self.add_symbol(Identifier { name, span }, ty, Linkage::External);
        self.symbol(id, span)
    }

    /// What is not constant yet may become so through inlining, which the optimizer then answers.
    fn is_constant(&mut self, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let [operand] = self.exactly(arguments, span)?;
        let value = self.value(operand);
        let ty = self.type_of(value);
        let answer = match eval::constant(&self.unit, value) {
            Some(Constant::Address(address)) => {
                matches!(address.base, Base::String(_)) && address.offset == 0
            }
            Some(_) => true,
            None if self.inherited(value).is_empty()
                && (self.unit.types.is_integer(ty) || self.unit.types.is_float(ty)) =>
            {
                let test = self.intrinsic(Intrinsic::IsConstant, &[value], Type::BOOL, span);
                return Some(self.convert(test, Type::INT));
            }
            None => false,
        };
        Some(self.integer(answer.into(), Type::INT, span))
    }

    /// With GCC's numbers.
    fn classify_type(&mut self, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let [operand] = self.exactly(arguments, span)?;
        let value = self.value(operand);
        let class = match self.kind(self.type_of(value)) {
            TypeKind::Void => 0,
            TypeKind::Int(int) if int.rank == Rank::Bool => 4,
            TypeKind::Int(int) if int.rank == Rank::BitPrecise => 18,
            TypeKind::Int(_) | TypeKind::Enum(_) => 1,
            TypeKind::Float(_) => 8,
            TypeKind::Complex(_) => 9,
            TypeKind::Record(id) => 12 + i64::from(self.unit.types[id].is_union),
            TypeKind::Vector(..) => 19,
            _ => 5,
        };
        Some(self.integer(class, Type::INT, span))
    }

    fn va_list_state(&mut self, mut list: ExprId) -> Option<ExprId> {
        if !self.unit.types.is_array(self.va_list) {
            list = self.address_of(list, self.span_of(list));
        }
        let state = self.unit.types.innermost_element(self.va_list);
        self.argument(list, "'va_list'", |this, ty| {
            this.unit.types.pointee(ty).is_some_and(|it| this.unit.types.are_alike(it, state))
        })
    }

    fn va_start(&mut self, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let is_modern = self.is_at_least(2023);
        self.check_count(arguments.len(), if is_modern { 1 } else { 2 }, is_modern, span)
            .then_some(())?;
        let function =
            self.function.symbol.and_then(|id| self.unit.types.function(self.unit[id].ty));
        if !function.is_some_and(|it| it.is_variadic) {
            self.error(span, "'va_start' used outside a function with variable arguments");
            return None;
        }
        let list = self.va_list_state(arguments[0])?;
        Some(self.intrinsic(Intrinsic::VaStart, &[list], Type::VOID, span))
    }

    pub fn va_arg(&mut self, list: ExprId, ty: Type, span: Span) -> ExprId {
        let Some(list) = self.va_list_state(list) else { return ERROR };
        if !self.unit.types.is_complete(ty)
            || self.unit.types.is_array(ty)
            || self.kind(ty) == TypeKind::Error
        {
            return self.fail_on(span, "'va_arg' cannot take a value of type {}", ty);
        }
        self.builtin_node(Builtin::VaArg, &[list], ty.unqualified(), span)
    }

    /// A plain call whose arguments are converted already.
    fn plain_call(&mut self, call: Call, arguments: &[ExprId]) -> ExprId {
        let function = self.symbol(call.callee, call.span);
        let (pointer, arguments) =
            (self.value(function), self.unit.expr_lists.add(arguments.iter().copied()));
        self.node(
            ExprKind::Call(pointer, arguments),
            call.result,
            ExprFlags::HAS_EFFECTS,
            call.span,
        )
    }

    /// The lvalue whose address a pointer is, if it plainly is one.
    fn addressed(&self, mut pointer: ExprId) -> Option<ExprId> {
        loop {
            match self.unit[pointer].kind {
                ExprKind::Cast(CastKind::Address, lvalue) => return Some(lvalue),
                ExprKind::Cast(CastKind::Convert, inner)
                    if self.unit.types.pointee(self.type_of(inner)).is_some() =>
                {
                    pointer = inner
                }
                _ => return None,
            }
        }
    }
}

/// The call that is being rewritten.
#[derive(Clone, Copy)]
struct Call {
    callee: SymbolId,
    result: Type,
    /// Whether a signature has converted the arguments.
    is_typed: bool,
    span: Span,
}
