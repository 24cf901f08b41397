//! Structures, unions and enumerations.

use wyrm_ir::{Align, Int};
use wyrm_preprocess::{Name, Span, Warning};

use super::attributes::{deprecation, has, requested_align};
use super::scopes::EnumeratorId;
use super::{
    Attribute, Binding, Checker, Declarator, Effect, Enumerator, Identifier, Namespace, Specifiers,
};
use crate::ast::ExprId;
use crate::types::{
    Enum, Length, MAX_OBJECT_SIZE, Member, Packing, Rank, Record, RecordId, Type, TypeKind,
};

const MAX_BIT_FIELD_WIDTH: i128 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagUse {
    Reference,
    /// `struct s;`
    Declaration,
    Definition,
}

/// An enumeration whose braces are open.
pub struct Enumeration {
    ty: Type,
    /// The underlying type, if it is written.
    fixed: Option<Type>,
    enumerators: Vec<(Name, EnumeratorId)>,
    /// C23 allows a definition to be repeated.
    is_repeated: bool,
}

impl Checker<'_, '_> {
    fn tag_kind(&self, ty: Type) -> TagKind {
        match self.unit.types.record(ty) {
            Some(record) if record.is_union => TagKind::Union,
            Some(_) => TagKind::Struct,
            None => TagKind::Enum,
        }
    }

    pub(super) fn tag_span(&self, ty: Type) -> Span {
        match self.kind(ty) {
            TypeKind::Record(id) => self.unit.types[id].span,
            TypeKind::Enum(id) => self.unit.types[id].span,
            _ => Span::NONE,
        }
    }

    pub(super) fn new_tag(&mut self, kind: TagKind, Identifier { name, span }: Identifier) -> Type {
        let types = &mut self.unit.types;
        let kind = match kind {
            TagKind::Enum => TypeKind::Enum(types.enums.push(Enum {
                name,
                span,
                underlying: None,
                enumerators: Vec::new(),
                used_as: None,
            })),
            _ => TypeKind::Record(types.records.push(Record::incomplete(
                name,
                span,
                kind == TagKind::Union,
            ))),
        };
        types.add(kind)
    }

    fn has_definition(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Enum(id) => !self.unit.types[id].enumerators.is_empty(),
            _ => self.unit.types.is_complete(ty),
        }
    }

    /// The type that a tag names or declares. For a definition in C23, the second is an earlier type
    /// with that tag, for which the first may turn out to be another spelling.
    pub fn tag(&mut self, kind: TagKind, tag: Identifier, usage: TagUse) -> (Type, Option<Type>) {
        let visible = self.scopes.get(Namespace::Tag, tag.name);
        let found = if usage == TagUse::Reference {
            visible
        } else {
            self.scopes.get_here(Namespace::Tag, tag.name)
        };
        let is_definition = usage == TagUse::Definition;
        let twin = match visible {
            Binding::Tag(ty) if is_definition && self.is_at_least(2023) => {
                Some(ty).filter(|&ty| self.tag_kind(ty) == kind && self.has_definition(ty))
            }
            _ => None,
        };
        if let Binding::Tag(ty) = found {
            if self.tag_kind(ty) != kind {
                let message =
                    format!("{} was declared as another kind of tag", self.quote(tag.name));
                self.conflict(tag.span, message, found);
            } else if !is_definition || !self.has_definition(ty) && !self.open_tags.contains(&ty) {
                return (ty, None);
            } else if twin.is_some() {
                return (self.new_tag(kind, tag), twin);
            } else {
                self.conflict(tag.span, format!("redefinition of {}", self.quote(tag.name)), found);
            }
        }
        let ty = self.new_tag(kind, tag);
        if tag.name != Name::EMPTY {
            self.scopes.bind(Namespace::Tag, tag.name, Binding::Tag(ty));
            if self.function.open_prototypes > 0 {
                let message = format!(
                    "declaration of {} will not be visible outside of this function",
                    self.show(ty)
                );
                self.warn(Warning::Visibility, tag.span, message);
            }
        }
        (ty, twin)
    }

    /// Makes a definition that repeats `twin` stand for it.
    pub fn merge_with_twin(&mut self, ty: Type, twin: Type, tag: Identifier) -> Type {
        let types = &self.unit.types;
        let is_same = match (types.kind(ty), types.kind(twin)) {
            (TypeKind::Record(a), TypeKind::Record(b)) => {
                let mut pairs =
                    types[a].fields().zip(types[b].fields()).map(|(a, b)| (types[a], types[b]));
                (types[a].align, types[a].fields().len())
                    == (types[b].align, types[b].fields().len())
                    && pairs.all(|(a, b)| {
                        (a.name, a.offset, a.bit_field) == (b.name, b.offset, b.bit_field)
                            && (types.are_compatible(a.ty, b.ty)
                                || self.show(a.ty) == self.show(b.ty))
                    })
            }
            (TypeKind::Enum(a), TypeKind::Enum(b)) => types[a].enumerators == types[b].enumerators,
            _ => false,
        };
        if is_same {
            self.scopes.bind(Namespace::Tag, tag.name, Binding::Tag(twin));
            return twin;
        }
        if self.scopes.get_here(Namespace::Tag, tag.name) == Binding::Tag(twin) {
            let message =
                format!("redefinition of {} with different members", self.quote(tag.name));
            self.conflict(tag.span, message, Binding::Tag(twin));
        }
        ty
    }

    /// Keeps the attributes of a record that is declared now and defined later.
    pub fn declare_tag_attributes(&mut self, ty: Type, attributes: Vec<Attribute>) {
        if !attributes.is_empty() {
            self.early_attributes.entry(ty).or_default().extend(attributes);
        }
    }

    /// Returns the packing, which is that of the opening brace.
    pub fn begin_record(&mut self, ty: Type) -> Option<Align> {
        self.open_tags.push(ty);
        self.pragmas.packing.or_else(|| Align::from_bytes(self.options.struct_packing?.into()))
    }

    pub fn member_declaration(&mut self, declarator: &Declarator, width: Option<ExprId>) -> Member {
        let (Identifier { name, span }, mut ty) = (declarator.identifier, declarator.ty);
        self.check_align_as(declarator, width.map(|_| "a bit-field"));
        let problem = match self.kind(ty) {
            TypeKind::Function(_) => Some("field declared as a function of type {}"),
            _ if self.unit.types.is_variably_modified(ty) => {
                Some("fields must have a constant size: {} is variably modified")
            }
            TypeKind::Array(..) => None,
            _ => (!self.unit.types.is_complete(ty)).then_some("field has incomplete type {}"),
        };
        if let Some(message) = problem {
            self.fail_on(span, message, ty);
            ty = Type::ERROR;
        }
        let width = width.and_then(|width| self.bit_width(width, name, ty, span));
        let attributes = &declarator.attributes;
        self.ignore_symbol_attributes(attributes, |it| matches!(it, Effect::Cleanup(_)));
        Member {
            name,
            span,
            ty,
            width,
            is_packed: has(attributes, Effect::Packed),
            requested_align: requested_align(attributes),
        }
    }

    fn bit_width(&mut self, width: ExprId, name: Name, ty: Type, span: Span) -> Option<u16> {
        let width = self.constant(width)?;
        let problem = match self.unit.types.int(ty).filter(|_| !ty.is_atomic()) {
            None => "has non-integral type {}".into(),
            Some(_) if width < 0 => format!("has negative width ({width})"),
            Some(int) if width > int.bits.into() => {
                format!("is wider ({width} bits) than its type {{}}")
            }
            Some(_) if width > MAX_BIT_FIELD_WIDTH => {
                format!("is wider than {MAX_BIT_FIELD_WIDTH} bits")
            }
            Some(_) if width == 0 && name != Name::EMPTY => "has zero width".into(),
            Some(_) => return Some(width as u16),
        };
        let what = if name == Name::EMPTY {
            "anonymous bit-field".into()
        } else {
            format!("bit-field {}", self.quote(name))
        };
        self.fail_on(span, &format!("{what} {problem}"), ty);
        None
    }

    /// The member that a declaration without a declarator makes, if it makes one.
    pub fn anonymous_member(&mut self, specifiers: Specifiers) -> Option<Member> {
        let record = self.unit.types.record(specifiers.ty);
        if !record.is_some_and(|it| {
            specifiers.has_tag && it.name == Name::EMPTY || self.options.has_ms_extensions
        }) {
            self.declare_nothing(&specifiers);
            return None;
        }
        let Specifiers { ty, attributes, span, .. } = specifiers;
        self.extension_before(2011, span, "an anonymous member");
        let identifier = Identifier { name: Name::EMPTY, span };
        Some(self.member_declaration(
            &Declarator { identifier, ty, attributes, ..Declarator::default() },
            None,
        ))
    }

    pub fn end_record(
        &mut self,
        ty: Type,
        members: &[Member],
        max_member_align: Option<Align>,
        mut attributes: Vec<Attribute>,
    ) {
        self.open_tags.pop();
        attributes.extend(self.early_attributes.remove(&ty).unwrap_or_default());
        let attributes = &attributes;
        let TypeKind::Record(id) = self.kind(ty) else { return };
        let Record { is_union, span, .. } = self.unit.types[id];
        let mut leading = members.iter().take(members.len().saturating_sub(1));
        if !is_union
            && let Some(member) =
                leading.find(|it| matches!(self.kind(it.ty), TypeKind::Array(_, Length::Unknown)))
        {
            let message = format!(
                "flexible array member {} is not at the end of struct",
                self.quote(member.name)
            );
            self.error(member.span, message);
        }
        if members.is_empty() {
            self.extension(span, "an empty struct or union");
        }
        let (is_packed, requested_align) =
            (has(attributes, Effect::Packed), requested_align(attributes));
        self.unit.types.lay_out(
            id,
            members,
            Packing { is_packed, requested_align, max_member_align },
        );
        let record = &mut self.unit.types.records[id];
        record.may_alias = has(attributes, Effect::MayAlias);
        record.is_transparent =
            is_union && !members.is_empty() && has(attributes, Effect::TransparentUnion);
        if record.size > MAX_OBJECT_SIZE {
            record.size = 0;
            self.fail_on(span, "type {} is too large", ty);
        }
        self.index_members(id);
    }

    fn index_members(&mut self, record: RecordId) {
        for id in self.unit.types[record].fields() {
            let field = self.unit.types[id];
            let (own, nested) = match self.kind(field.ty) {
                _ if field.name != Name::EMPTY => {
                    (Some(Identifier { name: field.name, span: field.span }), Vec::new())
                }
                TypeKind::Record(inner) => (None, self.member_names(inner)),
                _ => continue,
            };
            for member in own.into_iter().chain(nested) {
                if let Some(earlier) = self.members.insert((record, member.name), id) {
                    let earlier = self.unit.types[earlier].span;
                    self.error(
                        member.span,
                        format!("duplicate member {}", self.quote(member.name)),
                    )
                    .note(earlier, "previous declaration is here");
                }
            }
        }
    }

    /// `enum e : underlying`
    pub fn fix_underlying_type(&mut self, ty: Type, underlying: Type, span: Span) {
        let (TypeKind::Enum(id), underlying) = (self.kind(ty), underlying.unqualified()) else {
            return;
        };
        self.extension_before(2023, span, "an enumeration with a fixed underlying type");
        if !matches!(self.kind(underlying), TypeKind::Int(int) if int.rank != Rank::BitPrecise) {
            self.fail_on(span, "{} is an invalid underlying type", underlying);
        } else if let Some(old) = self.unit.types.enums[id].underlying.replace(underlying)
            && self.kind(old) != self.kind(underlying)
        {
            self.fail_on(
                span,
                "enumeration redeclared with different underlying type {}",
                underlying,
            );
        }
    }

    pub fn begin_enumeration(&mut self, ty: Type, is_repeated: bool) -> Enumeration {
        self.open_tags.push(ty);
        let fixed = if let TypeKind::Enum(id) = self.kind(ty) {
            self.unit.types[id].underlying
        } else {
            None
        };
        Enumeration { ty, fixed, enumerators: Vec::new(), is_repeated }
    }

    fn holds(&self, ty: Type, value: i128) -> bool {
        self.unit.types.int(ty).is_some_and(|int| {
            match value >> (int.bits - u16::from(int.is_signed)).min(127) {
                -1 => int.is_signed,
                high => high == 0,
            }
        })
    }

    fn enumerator_value(&self, id: EnumeratorId) -> i128 {
        self.exact(self.enumerators[id].value, self.enumerators[id].ty)
    }

    fn int_of(&self, value: i128, ty: Type) -> Int {
        let bits = self.unit.types.int(ty).map_or(32, |int| int.bits.into());
        Int::from_signed(Int::MAX_WIDTH.min(bits), value)
    }

    pub fn enumerator(
        &mut self,
        open: &mut Enumeration,
        identifier: Identifier,
        value: Option<ExprId>,
        attributes: &[Attribute],
    ) {
        let given = value
            .and_then(|expr| self.typed_constant(expr))
            .map(|(value, ty)| (self.exact(value, ty), ty));
        let next = open
            .enumerators
            .last()
            .map(|&(_, id)| (self.enumerator_value(id).saturating_add(1), self.enumerators[id].ty));
        let (value, own) = given.or(next).unwrap_or((0, Type::INT));
        let candidates = if open.fixed.is_some() {
            &[open.ty][..]
        } else {
            &[Type::INT, own, Type::LONG, Type::ULONG]
        };
        let ty =
            candidates.iter().copied().find(|&ty| self.holds(ty, value)).unwrap_or_else(|| {
                self.error(
                    identifier.span,
                    "enumerator value is not representable in the underlying type",
                );
                candidates[0]
            });
        let (value, deprecated) = (self.int_of(value, ty), deprecation(attributes));
        let id = self.enumerators.push(Enumerator {
            value,
            ty,
            owner: open.ty,
            span: identifier.span,
            deprecated,
        });
        open.enumerators.push((identifier.name, id));
        if open.is_repeated {
            self.scopes.bind(Namespace::Ordinary, identifier.name, Binding::Enumerator(id));
        } else {
            self.bind_anew(identifier, Binding::Enumerator(id));
        }
    }

    pub fn end_enumeration(&mut self, open: Enumeration, attributes: &[Attribute]) {
        self.open_tags.pop();
        let TypeKind::Enum(id) = self.kind(open.ty) else { return };
        let values: Vec<_> =
            open.enumerators.iter().map(|&(_, id)| self.enumerator_value(id)).collect();
        let (least, most) =
            values.iter().fold((0, 0), |(least, most), &value| (value.min(least), value.max(most)));
        let is_short = self.options.has_short_enums || has(attributes, Effect::Packed);
        let sizes = if is_short { &[1, 2, 4, 8][..] } else { &[4, 8] };
        let smallest = sizes.iter().find_map(|&bytes| {
            let ty = self.unit.types.integer_of_size(bytes, least < 0)?;
            (self.holds(ty, least) && self.holds(ty, most)).then_some(ty)
        });
        let underlying = open.fixed.or(smallest).unwrap_or_else(|| {
            self.error(
                self.tag_span(open.ty),
                "enumeration values exceed range of largest integer",
            );
            Type::LONG
        });
        for attribute in
            attributes.iter().filter(|it| matches!(it.effect, Effect::Aligned(_) | Effect::Mode(_)))
        {
            self.refuse_attribute(attribute, "an enumeration");
        }
        let are_ints =
            open.fixed.is_none() && self.holds(Type::INT, least) && self.holds(Type::INT, most);
        self.unit.types.enums[id].underlying = Some(underlying);
        for ((name, enumerator), value) in open.enumerators.into_iter().zip(values) {
            let value = self.int_of(value, underlying);
            self.unit.types.enums[id].enumerators.push((name, value));
            if !are_ints {
                (self.enumerators[enumerator].value, self.enumerators[enumerator].ty) =
                    (value, open.ty);
            }
        }
    }
}
