//! Declaration specifiers and type names.

use wyrm_preprocess::{Kind, Span, Token};

use super::{Keyword, Parsed, Parser};
use crate::ast::{ExprId, SymbolFlags};
use crate::check::{Attribute, Effect, Identifier, Position, Specifiers, Storage, TagKind};
use crate::types::{Qualifiers, Space, Type, TypeKind};

/// The type specifiers so far.
#[derive(Default)]
struct Words {
    base: Option<Base>,
    longs: u8,
    is_short: bool,
    is_signed: Option<bool>,
    is_complex: bool,
    qualifiers: Qualifiers,
    /// Some word does not go with the others.
    clash: Option<Span>,
}

#[derive(Clone, Copy)]
enum Base {
    Keyword(Keyword),
    BitPrecise(ExprId),
    Other(Type),
}

impl Words {
    fn has_type(&self) -> bool {
        self.base.is_some()
            || self.longs > 0
            || self.is_short
            || self.is_signed.is_some()
            || self.is_complex
    }

    fn set_base(&mut self, base: Base, span: Span) {
        if self.base.replace(base).is_some() {
            self.clash = Some(span);
        }
    }

    /// The real type that a keyword means with these modifiers.
    fn keyword_type(&self, keyword: Keyword) -> Option<Type> {
        let by_sign =
            |signed, unsigned| if self.is_signed == Some(false) { unsigned } else { signed };
        Some(match (keyword, self.is_short, self.longs, self.is_signed) {
            (Keyword::Int, true, 0, _) => by_sign(Type::SHORT, Type::USHORT),
            (_, true, ..) => return None,
            (Keyword::Int, _, 0, _) => by_sign(Type::INT, Type::UINT),
            (Keyword::Int, _, 1, _) => by_sign(Type::LONG, Type::ULONG),
            (Keyword::Int, _, 2, _) => by_sign(Type::LONG_LONG, Type::ULONG_LONG),
            (Keyword::Double, _, 1, None) => Type::LONG_DOUBLE,
            (_, _, 1.., _) => return None,
            (Keyword::Char, .., None) => Type::CHAR,
            (Keyword::Char, ..) => by_sign(Type::SCHAR, Type::UCHAR),
            (Keyword::Int128, ..) => by_sign(Type::INT128, Type::UINT128),
            (.., Some(_)) => return None,
            (Keyword::Bool, ..) => Type::BOOL,
            (Keyword::Float, ..) => Type::FLOAT,
            (Keyword::Double, ..) => Type::DOUBLE,
            (Keyword::Float16, ..) => Type::FLOAT16,
            (Keyword::BFloat16, ..) => Type::BFLOAT16,
            (Keyword::Float128, ..) => Type::FLOAT128,
            _ => Type::VOID,
        })
    }
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn starts_type_name(&self, token: Token) -> bool {
        token.kind == Kind::Identifier
            && (self.keyword_of(token).starts_type_name()
                || self.check.typedef(token.name).is_some())
    }

    #[inline]
    pub(super) fn at_declaration(&self) -> bool {
        self.at(Kind::Identifier)
            && (self.keyword.starts_declaration() || self.check.typedef(self.token.name).is_some())
    }

    /// Whether the current token is an undeclared name that can only be meant as a type.
    pub(super) fn at_unknown_type(&mut self) -> bool {
        self.at_identifier() && self.check.is_undeclared(self.token.name) && {
            let next = self.peek();
            next.kind == Kind::Star
                || next.kind == Kind::Identifier
                    && !matches!(self.keyword_of(next), Keyword::Attribute | Keyword::Asm)
        }
    }

    /// The qualifier that the current token is, if any.
    pub(super) fn qualifier(&mut self) -> Option<Qualifiers> {
        Some(match self.keyword {
            Keyword::Const => Qualifiers::CONST,
            Keyword::Volatile => Qualifiers::VOLATILE,
            Keyword::Restrict => Qualifiers::RESTRICT,
            Keyword::Atomic => Qualifiers::ATOMIC,
            Keyword::Nullability => Qualifiers::empty(),
            Keyword::Global => Space::Global.qualifier(),
            Keyword::Local => Space::Local.qualifier(),
            Keyword::Constant => Space::Constant.qualifier(),
            Keyword::Private => Space::SpeltPrivate.qualifier(),
            Keyword::GenericSpace => Space::Generic.qualifier(),
            _ => return None,
        })
    }

    /// `attributes` are those that have been read before.
    pub(super) fn specifiers(&mut self, attributes: Vec<Attribute>) -> Parsed<Specifiers> {
        let mut specifiers =
            Specifiers { attributes, span: self.token.span, ..Specifiers::default() };
        let mut words = Words::default();
        while self.specifier(&mut specifiers, &mut words)? {}
        let is_auto = specifiers.storage == Storage::Auto
            && self.check.is_at_least(2023)
            && !words.has_type();
        specifiers.is_inferred |=
            is_auto || matches!(words.base, Some(Base::Keyword(Keyword::AutoType)));
        if is_auto {
            specifiers.storage = Storage::None;
        }
        specifiers.ty = if specifiers.is_inferred && !words.has_type()
            || matches!(words.base, Some(Base::Keyword(Keyword::AutoType)))
        {
            Type::INT.with(words.qualifiers)
        } else {
            specifiers.is_inferred = false;
            let ty = self.specified_type(&words, specifiers.span);
            self.check.qualified(ty, words.qualifiers, specifiers.span)
        };
        Ok(specifiers)
    }

    fn specified_type(&mut self, words: &Words, span: Span) -> Type {
        let has_size = words.is_short || words.longs > 0;
        let real = match words.base {
            Some(Base::Keyword(keyword)) => words.keyword_type(keyword),
            Some(Base::Other(ty)) => {
                Some(ty).filter(|_| !has_size && words.is_signed.is_none() && !words.is_complex)
            }
            Some(Base::BitPrecise(width)) => (!has_size)
                .then(|| self.check.bit_precise_type(width, words.is_signed != Some(false))),
            None if !words.has_type() => {
                self.check.implicit_int(self.token.span, "type specifier missing");
                Some(Type::INT)
            }
            None if !has_size && words.is_signed.is_none() => Some(Type::DOUBLE),
            None => words.keyword_type(Keyword::Int),
        };
        match real.filter(|_| words.clash.is_none()) {
            Some(real) if !words.is_complex => real,
            Some(real) if !matches!(real, Type::VOID | Type::BOOL | Type::ERROR) => {
                self.check.unit.types.add(TypeKind::Complex(real))
            }
            _ => {
                self.check
                    .error(words.clash.unwrap_or(span), "cannot combine these type specifiers");
                Type::ERROR
            }
        }
    }

    /// Reads one specifier, and says whether there was one.
    fn specifier(&mut self, specifiers: &mut Specifiers, words: &mut Words) -> Parsed<bool> {
        use Keyword::*;
        let (keyword, span) = (self.keyword, self.token.span);
        if keyword == Double && !self.check.has_fp64() {
            self.check.error(span, "'double' needs the cl_khr_fp64 extension");
        }
        match keyword {
            None => return self.non_keyword_specifier(specifiers, words),
            Void | Bool | Char | Int | Int128 | Float | Double | Float16 | BFloat16 | Float128
            | AutoType => {
                words.set_base(Base::Keyword(keyword), span);
            }
            Short => words.is_short = true,
            Long => words.longs = words.longs.saturating_add(1),
            Signed | Unsigned => {
                if words.is_signed.replace(keyword == Signed) == Some(keyword != Signed) {
                    words.clash = Some(span);
                }
            }
            Complex => words.is_complex = true,
            Struct | Union | Enum | Typeof | TypeofUnqualified | BitInt => {
                specifiers.has_tag = matches!(keyword, Struct | Union | Enum);
                words.set_base(self.nested(Self::compound_specifier)?, span);
                return Ok(true);
            }
            Atomic if self.peek().kind == Kind::LeftParen => {
                words.set_base(self.nested(Self::compound_specifier)?, span);
                return Ok(true);
            }
            Const | Volatile | Restrict | Atomic | Nullability | Global | Local | Constant
            | Private | GenericSpace => {
                let more = self.qualifier().unwrap_or_default();
                words.qualifiers = self.check.join_qualifiers(words.qualifiers, more, span);
            }
            Kernel => {
                let written = Identifier { name: self.token.name, span };
                specifiers.attributes.push(crate::check::Attribute {
                    effect: Effect::Flag(SymbolFlags::KERNEL),
                    written,
                });
            }
            ImageType => {
                let word = self.check.quote(self.token.name);
                self.check.error(
                    span,
                    format!("{word}: images, samplers, pipes and queues are not supported"),
                );
                return Err(super::Reported);
            }
            Attribute => return self.attributes(&mut specifiers.attributes).map(|()| true),
            AlignAs => {
                return self
                    .nested(|this| this.align_as(&mut specifiers.attributes))
                    .map(|()| true);
            }
            Typedef | Extern | Static | Auto | Register => self.storage_class(specifiers),
            ThreadLocal => specifiers.is_thread_local = true,
            Constexpr => specifiers.is_constexpr = true,
            Inline => specifiers.is_inline = true,
            Noreturn => specifiers.is_noreturn = true,
            Extension => {}
            _ => return Ok(false),
        }
        self.advance();
        Ok(true)
    }

    fn non_keyword_specifier(
        &mut self,
        specifiers: &mut Specifiers,
        words: &mut Words,
    ) -> Parsed<bool> {
        if self.at_standard_attribute() {
            return self.attributes(&mut specifiers.attributes).map(|()| true);
        }
        if words.has_type() || !self.at(Kind::Identifier) {
            return Ok(false);
        }
        let (name, span) = (self.token.name, self.token.span);
        let ty = match self.check.typedef(name) {
            Some(ty) => ty,
            None if self.at_unknown_type() => self.check.unknown_type(Identifier { name, span }),
            None => return Ok(false),
        };
        let used = self.word();
        self.check.use_typedef(used);
        words.base = Some(Base::Other(ty));
        Ok(true)
    }

    fn storage_class(&mut self, specifiers: &mut Specifiers) {
        let storage = match self.keyword {
            Keyword::Typedef => Storage::Typedef,
            Keyword::Extern => Storage::Extern,
            Keyword::Static => Storage::Static,
            Keyword::Auto => Storage::Auto,
            _ => Storage::Register,
        };
        match (specifiers.storage, storage) {
            (Storage::None, _) => specifiers.storage = storage,
            (Storage::Auto, other) | (other, Storage::Auto)
                if self.check.is_at_least(2023) && other != Storage::Typedef =>
            {
                (specifiers.storage, specifiers.is_inferred) = (other, true);
            }
            (old, new) if old == new => {}
            _ => {
                _ = self.check.error(self.token.span, "cannot combine with previous storage class")
            }
        }
    }

    /// A specifier of several tokens.
    fn compound_specifier(&mut self) -> Parsed<Base> {
        let (keyword, span) = (self.keyword, self.advance().span);
        Ok(Base::Other(match keyword {
            Keyword::Struct => self.record_specifier(TagKind::Struct, span)?,
            Keyword::Union => self.record_specifier(TagKind::Union, span)?,
            Keyword::Enum => self.enum_specifier(span)?,
            Keyword::BitInt => return self.parenthesized(Self::conditional).map(Base::BitPrecise),
            Keyword::Atomic => {
                let ty = self.parenthesized(Self::type_name)?;
                if !ty.qualifiers().is_empty() {
                    self.check.error(span, "_Atomic cannot be applied to a qualified type");
                }
                self.check.qualified(ty, Qualifiers::ATOMIC, span)
            }
            Keyword::Typeof => self.parenthesized(Self::typeof_operand)?,
            _ => {
                let ty = self.parenthesized(Self::typeof_operand)?;
                self.check.unit.types.with_element(ty, &Type::unqualified)
            }
        }))
    }

    fn typeof_operand(&mut self) -> Parsed<Type> {
        if self.starts_type_name(self.token) {
            return self.type_name();
        }
        let (mark, operand) = (self.check.mark(), self.unevaluated(Self::expression)?);
        Ok(self.check.inspect(mark, operand, "typeof"))
    }

    fn align_as(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<()> {
        let written = self.word();
        let bytes = self.parenthesized(|this| {
            if !this.starts_type_name(this.token) {
                return this.conditional();
            }
            this.type_name().map(|ty| this.check.align_of(ty, None, written.span))
        })?;
        let align = self.check.alignment(bytes, true);
        attributes.extend(align.map(|align| Attribute { effect: Effect::AlignAs(align), written }));
        Ok(())
    }

    /// Specifiers without a storage class.
    pub(super) fn type_specifiers(&mut self) -> Parsed<Specifiers> {
        let specifiers = self.specifiers(Vec::new())?;
        self.check_only_type(&specifiers);
        Ok(specifiers)
    }

    fn check_only_type(&mut self, specifiers: &Specifiers) {
        let &Specifiers {
            storage,
            is_inferred,
            is_thread_local,
            is_constexpr,
            is_inline,
            span,
            ..
        } = specifiers;
        if storage != Storage::None || is_inferred || is_thread_local || is_constexpr || is_inline {
            self.check.error(
                span,
                "type name does not allow a storage class, 'inline' or an inferred type",
            );
        }
    }

    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        if !self.at_declaration() && !self.at_unknown_type() {
            return Err(self.expected("a type"));
        }
        let specifiers = self.type_specifiers()?;
        self.abstract_type(&specifiers)
    }

    /// A type name, which in a compound literal may say that the object is static.
    pub(super) fn literal_type_name(&mut self) -> Parsed<(Type, bool)> {
        let mut specifiers = self.specifiers(Vec::new())?;
        let is_static = self.check.is_at_least(2023)
            && (specifiers.storage == Storage::Static || specifiers.is_constexpr);
        if is_static {
            let implied =
                if specifiers.is_constexpr { Qualifiers::CONST } else { Qualifiers::empty() };
            specifiers.ty = self.check.unit.types.qualify(specifiers.ty, implied);
            (specifiers.storage, specifiers.is_constexpr) = (Storage::None, false);
        }
        self.check_only_type(&specifiers);
        Ok((self.abstract_type(&specifiers)?, is_static))
    }

    fn abstract_type(&mut self, specifiers: &Specifiers) -> Parsed<Type> {
        let declarator = self.declarator(specifiers, Position::TypeName)?;
        Ok(self.check.attributed_type(&declarator))
    }
}
