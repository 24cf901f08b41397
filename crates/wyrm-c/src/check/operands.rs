//! Expressions that name or select an object, and those that ask about a type.

use wyrm_ir::Align;
use wyrm_preprocess::{Name, Span, Warning};

use super::{Binding, Checker, ERROR, Identifier, Namespace};
use crate::ast::{
    BinaryOp, CastKind, ExprFlags, ExprId, ExprKind, LocalFlags, Reference, SymbolId,
};
use crate::types::{FieldId, Qualifiers, RecordId, Type, TypeKind};

/// How much had been collected when an operand or a type name began.
#[derive(Clone, Copy)]
pub struct Mark {
    pub(super) references: usize,
    pub(super) measures: usize,
}

impl Checker<'_, '_> {
    pub fn identifier(&mut self, identifier: Identifier, is_called: bool) -> ExprId {
        let Identifier { name, span } = identifier;
        match self.scopes.get(Namespace::Ordinary, name) {
            Binding::Local(id) => {
                let local = &mut self.unit.locals[id];
                local.flags |= LocalFlags::REFERENCED;
                let ty = local.ty;
                self.node(ExprKind::Local(id), ty, ExprFlags::LVALUE, span)
            }
            Binding::Symbol(id) if self.has_candidates(id) => {
                self.candidate_name(id, span, is_called)
            }
            Binding::Symbol(id) => self.symbol(id, span),
            Binding::Enumerator(id) => {
                let super::Enumerator { value, ty, owner, deprecated, .. } = self.enumerators[id];
                if let TypeKind::Enum(id) = self.kind(owner) {
                    self.unit.types.enums[id].used_as = Some(owner);
                }
                self.lint_deprecated(identifier, deprecated);
                let kind = self.integer_kind(value, ty);
                self.node(kind, ty, ExprFlags::empty(), span)
            }
            Binding::Typedef(_) => self.fail(
                span,
                format!("unexpected type name {}: expected expression", self.quote(name)),
            ),
            _ => self.undeclared(identifier, is_called),
        }
    }

    pub(super) fn symbol(&mut self, id: SymbolId, span: Span) -> ExprId {
        let symbol = &mut self.unit.symbols[id];
        symbol.is_referenced = true;
        let (ty, name) = (symbol.ty, symbol.name);
        let (deprecated, unavailable) =
            (symbol.attributes.deprecated, symbol.attributes.unavailable);
        self.lint_deprecated(Identifier { name, span }, deprecated);
        if let Some(reason) = unavailable {
            self.error(span, format!("{} is unavailable{}", self.quote(name), self.reason(reason)));
        }
        if self.unit.types.function(ty).is_none() {
            self.references.push(Reference::Symbol(id));
        }
        self.node(ExprKind::Symbol(id), ty, ExprFlags::LVALUE, span)
    }

    #[cold]
    fn undeclared(&mut self, identifier: Identifier, is_called: bool) -> ExprId {
        let Identifier { name, span } = identifier;
        if let Some(id) = self.declare_builtin(identifier) {
            return self.symbol(id, span);
        }
        if let Some(id) = self.declare_neon_function(identifier) {
            return self.symbol(id, span);
        }
        if self.options.is_opencl()
            && let Some(id) = self.declare_opencl_function(identifier)
        {
            return self.symbol(id, span);
        }
        if self.spelling(name).starts_with(b"__builtin_") {
            return self.fail(span, format!("use of unknown builtin {}", self.quote(name)));
        }
        let has_implicit_functions = !self.is_at_least(2023) && !self.options.is_opencl();
        if is_called && has_implicit_functions && self.function.symbol.is_some() {
            let id = self.declare_implicitly(identifier);
            return self.symbol(id, span);
        }
        let suggestion = self.suggest_name(name, false);
        self.fail(span, format!("use of undeclared identifier {}{suggestion}", self.quote(name)))
    }

    /// Suggests a visible typedef name, or a visible name that is not one.
    pub fn suggest_name(&self, name: Name, wants_type: bool) -> String {
        let visible = self.scopes.visible(Namespace::Ordinary);
        let suitable =
            visible.filter(|(_, binding)| matches!(binding, Binding::Typedef(_)) == wants_type);
        self.suggestion(name, suitable.map(|(name, _)| name))
    }

    pub fn parenthesize(&mut self, expr: ExprId) -> ExprId {
        self.unit.exprs[expr].flags |= ExprFlags::PARENTHESIZED;
        expr
    }

    pub fn dereference(&mut self, operand: ExprId, span: Span) -> ExprId {
        let pointer = self.value(operand);
        match self.unit.types.pointee(self.type_of(pointer)) {
            Some(ty) => self.node(
                ExprKind::Dereference(pointer),
                ty,
                self.inherited(pointer) | ExprFlags::LVALUE,
                span,
            ),
            None => self.fail_on(
                span,
                "indirection requires pointer operand ({} invalid)",
                self.type_of(pointer),
            ),
        }
    }

    pub fn address_of(&mut self, operand: ExprId, span: Span) -> ExprId {
        let ty = self.type_of(operand);
        let message = match (self.unit[operand].kind, self.unit[self.whole_object(operand)].kind) {
            _ if !self.is_lvalue(operand) => "cannot take the address of an rvalue of type {}",
            (ExprKind::Lane(..) | ExprKind::Lanes(..), _) => "address of vector element requested",
            (_, ExprKind::Local(id)) if self.unit[id].flags.contains(LocalFlags::REGISTER) => {
                "address of register variable requested"
            }
            _ if self.bit_field_of(operand).is_some() => "address of bit-field requested",
            _ => return self.address(operand, ty),
        };
        self.fail_on(span, message, ty)
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> ExprId {
        if let TypeKind::Vector(lane, _) = self.kind(self.type_of(base)) {
            let is_swizzle = matches!(self.unit[base].kind, ExprKind::Lanes(..));
            let (base, index) =
                (if is_swizzle { self.value(base) } else { base }, self.value(index));
            let Some(index) = self.subscript_index(index) else { return ERROR };
            return self.part(ExprKind::Lane(base, index), base, lane, self.inherited(index), span);
        }
        let (mut pointer, mut index) = (self.value(base), self.value(index));
        if self.unit.types.pointee(self.type_of(index)).is_some() {
            (pointer, index) = (index, pointer);
        }
        let Some(ty) = self.unit.types.pointee(self.type_of(pointer)) else {
            return self.fail_on(
                span,
                "subscripted value of type {} is not an array, pointer, or vector",
                self.type_of(pointer),
            );
        };
        if !self.unit.types.is_complete(ty) && !self.unit.types.is_void(ty) {
            return self.fail_on(span, "subscript of pointer to incomplete type {}", ty);
        }
        let Some(index) = self.subscript_index(index) else { return ERROR };
        self.lint_index(base, index, span);
        let flags = self.inherited(pointer) | self.inherited(index) | ExprFlags::LVALUE;
        self.node(ExprKind::Index(pointer, index), ty, flags, span)
    }

    fn subscript_index(&mut self, index: ExprId) -> Option<ExprId> {
        self.element_count(index).or_else(|| {
            self.fail_on(
                self.span_of(index),
                "array subscript of type {} is not an integer",
                self.type_of(index),
            );
            None
        })
    }

    /// A node for a piece of `whole`, from which it takes its qualifiers and its being an lvalue.
    #[inline]
    pub(super) fn part(
        &mut self,
        kind: ExprKind,
        whole: ExprId,
        ty: Type,
        flags: ExprFlags,
        span: Span,
    ) -> ExprId {
        let whole = self.unit[whole];
        let qualifiers = whole.ty.qualifiers() - Qualifiers::ATOMIC;
        let is_lvalue = whole.flags.contains(ExprFlags::LVALUE);
        let ty = if is_lvalue { self.unit.types.qualify(ty, qualifiers) } else { ty.unqualified() };
        self.node(kind, ty, flags | whole.flags & (ExprFlags::INHERITED | ExprFlags::LVALUE), span)
    }

    pub fn member(&mut self, mut base: ExprId, member: Identifier, is_arrow: bool) -> ExprId {
        let (ty, span) = (self.type_of(base), member.span);
        if is_arrow {
            if self.unit.types.record(ty).is_some() {
                return self.fail_on(
                    span,
                    "member reference type {} is not a pointer; did you mean to use '.'?",
                    ty,
                );
            }
            base = self.value(base);
            if self.unit.types.pointee(self.type_of(base)).is_none() {
                return self.fail_on(span, "member reference type {} is not a pointer", ty);
            }
            base = self.dereference(base, span);
        } else if self.unit.types.pointee(ty).is_some() {
            return self.fail_on(
                span,
                "member reference type {} is a pointer; did you mean to use '->'?",
                ty,
            );
        }
        if self.is_opencl_vector(self.type_of(base)) {
            return self.swizzle(base, member);
        }
        loop {
            let Some(id) = self.field(self.type_of(base), member) else { return ERROR };
            let (name, ty) = (self.unit.types[id].name, self.unit.types[id].ty);
            base = self.part(ExprKind::Member(base, id), base, ty, ExprFlags::empty(), span);
            if name == member.name {
                return base;
            }
        }
    }

    /// The field of `ty` that has this name or, being anonymous, holds one that has.
    #[inline]
    pub(super) fn field(&mut self, ty: Type, member: Identifier) -> Option<FieldId> {
        if let TypeKind::Record(id) = self.kind(ty)
            && let Some(&field) = self.members.get(&(id, member.name))
        {
            return Some(field);
        }
        let message = match self.kind(ty) {
            TypeKind::Record(id) if self.unit.types[id].is_complete => {
                let suggestion = self
                    .suggestion(member.name, self.member_names(id).into_iter().map(|it| it.name));
                &format!("no member named {} in {{}}{suggestion}", self.quote(member.name))
            }
            TypeKind::Record(_) => "incomplete definition of type {}",
            _ => "member reference base type {} is not a structure or union",
        };
        self.fail_on(member.span, message, ty.unqualified());
        None
    }

    /// With those of its anonymous members.
    pub(super) fn member_names(&self, record: RecordId) -> Vec<Identifier> {
        let (mut names, mut records) = (Vec::new(), vec![record]);
        while let Some(record) = records.pop() {
            for field in self.unit.types[record].fields().map(|id| &self.unit.types[id]) {
                match self.kind(field.ty) {
                    _ if field.name != Name::EMPTY => {
                        names.push(Identifier { name: field.name, span: field.span })
                    }
                    TypeKind::Record(inner) => records.push(inner),
                    _ => {}
                }
            }
        }
        names
    }

    /// `__real__` and `__imag__`
    pub fn complex_part(&mut self, operand: ExprId, is_real: bool, span: Span) -> ExprId {
        let ty = self.type_of(operand);
        match self.kind(ty) {
            TypeKind::Complex(part) => {
                let kind =
                    if is_real { ExprKind::Real(operand) } else { ExprKind::Imaginary(operand) };
                self.part(kind, operand, part, ExprFlags::empty(), span)
            }
            _ if !self.unit.types.is_arithmetic(ty) => {
                self.fail_on(span, "invalid type {} to __real or __imag operator", ty)
            }
            _ if is_real => operand,
            _ => {
                let zero = self.node(ExprKind::Zero, ty.unqualified(), ExprFlags::empty(), span);
                self.binary(BinaryOp::Comma, operand, zero, span)
            }
        }
    }

    pub fn mark(&self) -> Mark {
        Mark { references: self.references.len(), measures: self.measures.len() }
    }

    /// Says that what has been read since `mark` is never evaluated.
    pub fn forget_since(&mut self, mark: Mark) {
        self.references.truncate(mark.references);
        self.measures.truncate(mark.measures);
    }

    /// Makes `expr` first measure the array types that have been read since `mark`.
    #[inline]
    pub fn after_measures(&mut self, mark: Mark, mut expr: ExprId) -> ExprId {
        if self.measures.len() <= mark.measures {
            return expr;
        }
        let span = self.span_of(expr);
        let measures = self.measures.split_off(mark.measures);
        let all =
            measures.into_iter().reduce(|all, next| self.binary(BinaryOp::Comma, all, next, span));
        let is_lvalue = self.is_lvalue(expr);
        if is_lvalue {
            expr = self.address(expr, self.type_of(expr));
        }
        expr = self.binary(BinaryOp::Comma, all.unwrap_or(ERROR), expr, span);
        if is_lvalue { self.dereference(expr, span) } else { expr }
    }

    /// The type of the operand of `typeof` or `sizeof`, which is evaluated only if that type is
    /// variably modified.
    pub fn inspect(&mut self, mark: Mark, operand: ExprId, operator: &str) -> Type {
        let ty = self.type_of(operand);
        if matches!(self.unit[operand].kind, ExprKind::Member(..))
            && self.bit_field_of(operand).is_some()
        {
            self.error(
                self.span_of(operand),
                format!("invalid application of '{operator}' to bit-field"),
            );
        }
        if self.unit.types.is_variably_modified(ty) {
            let discarded = self.cast_node(CastKind::Discard, operand, Type::VOID);
            self.measures.push(discarded);
        } else {
            self.forget_since(mark);
        }
        ty
    }

    fn has_size(&mut self, ty: Type, operator: &str, span: Span) -> bool {
        match self.kind(ty) {
            TypeKind::Error => return false,
            TypeKind::Void | TypeKind::Function(_) => {
                self.extension(span, "the size of void or of a function")
            }
            _ if self.unit.types.is_complete(ty) => {}
            _ => {
                self.fail_on(
                    span,
                    &format!("invalid application of '{operator}' to an incomplete type {{}}"),
                    ty,
                );
                return false;
            }
        }
        true
    }

    /// `mark` is where the operand began.
    pub fn size_of(&mut self, mark: Mark, ty: Type, span: Span) -> ExprId {
        if self.unit.types.is_variable_length(ty) {
            let size = self.node(ExprKind::SizeOf(ty), Type::SIZE, ExprFlags::empty(), span);
            return self.after_measures(mark, size);
        }
        self.forget_since(mark);
        if !self.has_size(ty, "sizeof", span) {
            return ERROR;
        }
        self.integer(self.unit.types.size(ty) as i64, self.unit.types.word(false), span)
    }

    /// The alignment of a type, or of the variable or member that `operand` names.
    pub fn align_of(&mut self, ty: Type, operand: Option<ExprId>, span: Span) -> ExprId {
        if !self.has_size(self.unit.types.innermost_element(ty), "_Alignof", span) {
            return ERROR;
        }
        let declared = operand.and_then(|operand| match self.unit[operand].kind {
            ExprKind::Local(id) => self.unit[id].align,
            ExprKind::Symbol(id) => self.unit[id].attributes.align,
            ExprKind::Member(_, id) => Some(self.unit.types[id].align),
            _ => None,
        });
        let natural = if self.unit.types.function(ty).is_some() {
            Align::at_least(4)
        } else {
            self.unit.types.align(ty)
        };
        self.integer(declared.unwrap_or(natural).bytes() as i64, Type::SIZE, span)
    }

    /// An object of this type at address zero, in which `offsetof` selects a member.
    pub fn object_at_zero(&mut self, ty: Type, span: Span) -> ExprId {
        let pointer = self.unit.types.pointer_to(ty);
        let null = self.node(ExprKind::Zero, pointer, ExprFlags::empty(), span);
        self.dereference(null, span)
    }

    /// The offset of a member of [`Self::object_at_zero`].
    pub fn offset_of(&mut self, mut member: ExprId, span: Span) -> ExprId {
        if self.bit_field_of(member).is_some() {
            return self.fail(span, "cannot compute offset of bit-field");
        }
        let mut offset = self.integer(0, Type::SIZE, span);
        loop {
            let (base, step) = match self.unit[member].kind {
                ExprKind::Member(base, id) => {
                    (base, self.integer(self.unit.types[id].offset as i64, Type::SIZE, span))
                }
                ExprKind::Index(pointer, index)
                    if let ExprKind::Cast(CastKind::Address, array) = self.unit[pointer].kind =>
                {
                    let size = self.integer(
                        self.unit.types.size(self.type_of(member)) as i64,
                        Type::SIZE,
                        span,
                    );
                    (array, self.binary(BinaryOp::Multiply, index, size, span))
                }
                ExprKind::Dereference(pointer)
                    if matches!(self.unit[pointer].kind, ExprKind::Zero) =>
                {
                    return offset;
                }
                _ => {
                    return self.fail_on(
                        span,
                        "offsetof requires a member or an array element",
                        self.type_of(member),
                    );
                }
            };
            (member, offset) = (base, self.binary(BinaryOp::Add, offset, step, span));
        }
    }

    /// The index of the association that `_Generic` selects. `None` among them is `default`.
    pub fn select(
        &mut self,
        ty: Type,
        associations: &[(Option<Type>, Span)],
        span: Span,
    ) -> Option<usize> {
        let matches = |a: Option<Type>, b: Option<Type>| match (a, b) {
            (Some(a), Some(b)) => self.unit.types.are_compatible(a, b),
            _ => a == b,
        };
        let find = |wanted, among: &[(Option<Type>, Span)]| {
            among.iter().position(|it| matches(it.0, wanted))
        };
        let chosen = find(Some(ty), associations).or_else(|| find(None, associations));
        let mut indexed = associations.iter().enumerate();
        if let Some((_, &(_, span))) =
            indexed.find(|(index, it)| find(it.0, &associations[..*index]).is_some())
        {
            self.error(span, "generic association is compatible with a previous one");
        } else if chosen.is_none() {
            self.fail_on(
                span,
                "controlling expression type {} not compatible with any generic association type",
                ty,
            );
        }
        chosen.filter(|_| self.kind(ty) != TypeKind::Error)
    }

    pub(super) fn reason(&self, message: Name) -> String {
        if message == Name::EMPTY {
            String::new()
        } else {
            format!(": {}", self.preprocessor.session.names.show(message))
        }
    }

    #[inline]
    pub(super) fn lint_deprecated(&mut self, used: Identifier, deprecated: Option<Name>) {
        let Some(message) = deprecated else { return };
        // What is deprecated may use what is deprecated.
        if self.function.symbol.is_none_or(|id| self.unit[id].attributes.deprecated.is_none()) {
            let message =
                format!("{} is deprecated{}", self.quote(used.name), self.reason(message));
            self.warn(Warning::DeprecatedDeclarations, used.span, message);
        }
    }

    pub fn is_undeclared(&self, name: Name) -> bool {
        self.scopes.get(Namespace::Ordinary, name) == Binding::None
    }

    /// Reports an undeclared name that is used as a type.
    pub fn unknown_type(&mut self, Identifier { name, span }: Identifier) -> Type {
        let message = match self.scopes.get(Namespace::Tag, name) {
            Binding::Tag(ty) => format!("must use its keyword to refer to type {}", self.show(ty)),
            _ => format!("unknown type name {}{}", self.quote(name), self.suggest_name(name, true)),
        };
        self.error(span, message);
        Type::ERROR
    }
}
