//! The types and values of numbers, characters and strings.

use wyrm_ir::target::Arch;
use wyrm_ir::{FloatKind, Int};
use wyrm_preprocess::literal::{self, Encoding, Integer, IntegerSize};
use wyrm_preprocess::{Name, Span, Token, Warning};

use super::Checker;
use crate::ast::{Builtin, ExprFlags, ExprId, ExprKind, Reference, StringLiteral};
use crate::eval::float;
use crate::types::{IntType, Length, Qualifiers, Rank, Type, TypeKind};

impl Checker<'_, '_> {
    pub fn number(&mut self, token: Token) -> ExprId {
        let spelling = self.spelling(token.name);
        // Most are small and decimal.
        if spelling.len() <= 9
            && (spelling[0] != b'0' || spelling.len() == 1)
            && spelling.iter().all(u8::is_ascii_digit)
        {
            let value =
                spelling.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
            return self.integer(value, Type::INT, token.span);
        }
        match literal::integer(spelling) {
            Ok(Some(integer)) => {
                self.integer_literal(Integer { digits: &[], ..integer }, token.span)
            }
            Ok(None) => self.floating_literal(token),
            Err(message) => self.fail(token.span, message),
        }
    }

    fn integer_literal(&mut self, literal: Integer<'static>, span: Span) -> ExprId {
        let Some((value, ty)) = literal
            .value
            .and_then(|value| Some((value, self.integer_type(&literal, value, span)?)))
        else {
            return self
                .fail(span, "integer literal is too large to be represented in any integer type");
        };
        let width =
            self.unit.types.int(ty).map_or(64, |int| u32::from(int.bits).min(Int::MAX_WIDTH));
        let kind = self.integer_kind(Int::new(width, value), ty);
        let number = self.node(kind, ty, ExprFlags::empty(), span);
        if literal.is_imaginary { self.imaginary(number) } else { number }
    }

    fn integer_type(&mut self, literal: &Integer, value: u128, span: Span) -> Option<Type> {
        const TYPES: [[Type; 2]; 3] = [
            [Type::INT, Type::UINT],
            [Type::LONG, Type::ULONG],
            [Type::LONG_LONG, Type::ULONG_LONG],
        ];
        let (bits, is_signed) = (128 - value.leading_zeros() as u16, !literal.is_unsigned);
        if literal.size == IntegerSize::BitPrecise {
            let int = IntType {
                bits: bits.max(1) + u16::from(is_signed),
                rank: Rank::BitPrecise,
                is_signed,
            };
            return (int.bits <= 128).then(|| self.unit.types.add(TypeKind::Int(int)));
        }
        let may_be_unsigned = literal.is_unsigned || literal.radix != 10;
        let suits = |int: IntType| {
            if int.is_signed {
                is_signed && bits < int.bits
            } else {
                may_be_unsigned && bits <= int.bits
            }
        };
        let mut candidates = TYPES[literal.size as usize..].as_flattened().iter().copied();
        candidates.find(|&ty| self.unit.types.int(ty).is_some_and(suits)).or_else(|| {
            let message = "integer literal is too large to be represented in a signed integer type, interpreting as unsigned";
            (bits <= 64).then(|| self.warn(Warning::ImplicitlyUnsignedLiteral, span, message))?;
            Some(Type::ULONG_LONG)
        })
    }

    fn floating_literal(&mut self, token: Token) -> ExprId {
        let text = String::from_utf8_lossy(self.spelling(token.name))
            .to_ascii_lowercase()
            .replace('\'', "");
        let Some((digits, suffix)) = split_floating(&text) else {
            return self.fail(token.span, "floating constant lacks the digits of its exponent");
        };
        let real_suffix =
            suffix.strip_prefix(['i', 'j']).or_else(|| suffix.strip_suffix(['i', 'j']));
        let (ty, kind) = match real_suffix.unwrap_or(suffix) {
            "" if self.has_single_constants() => (Type::FLOAT, FloatKind::Single),
            "h" if self.options.is_opencl() => (Type::FLOAT16, FloatKind::Half),
            "" => (Type::DOUBLE, FloatKind::Double),
            "f" => (Type::FLOAT, FloatKind::Single),
            "l" if self.unit.types.arch == Arch::X86_64 => (Type::LONG_DOUBLE, FloatKind::X87),
            "l" => (Type::LONG_DOUBLE, FloatKind::Quad),
            "f16" => (Type::FLOAT16, FloatKind::Half),
            "q" => (Type::FLOAT128, FloatKind::Quad),
            _ => {
                return self
                    .fail(token.span, format!("invalid suffix '{suffix}' on floating constant"));
            }
        };
        let Some((bits, overflows)) = float::parse(kind, digits) else {
            return self.fail(token.span, "invalid floating constant");
        };
        if overflows {
            let message = format!(
                "magnitude of floating-point constant too large for type {}",
                self.show(ty)
            );
            self.warn(Warning::LiteralRange, token.span, message);
        }
        let number = self.float(bits, ty, token.span);
        if real_suffix.is_some() { self.imaginary(number) } else { number }
    }

    fn imaginary(&mut self, number: ExprId) -> ExprId {
        let (part, span) = (self.type_of(number), self.span_of(number));
        self.extension(span, "an imaginary constant");
        let zero = self.node(ExprKind::Zero, part, ExprFlags::empty(), span);
        let ty = self.unit.types.add(TypeKind::Complex(part));
        self.builtin_node(Builtin::Complex, &[zero, number], ty, span)
    }

    pub fn character(&mut self, token: Token) -> ExprId {
        let char_is_signed = self.options.dialect.char_is_signed;
        let (value, encoding) = literal::character_value(self.session(), token, char_is_signed);
        let ty = if encoding == Encoding::Plain { Type::INT } else { self.code_unit(encoding) };
        self.integer(value, ty, token.span)
    }

    fn code_unit(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Utf8 if self.is_at_least(2023) => Type::UCHAR,
            Encoding::Plain | Encoding::Utf8 => Type::CHAR,
            Encoding::Utf16 => Type::USHORT,
            Encoding::Utf32 => Type::UINT,
            Encoding::Wide if self.unit.types.arch == Arch::AArch64 => Type::UINT,
            Encoding::Wide => Type::INT,
        }
    }

    /// Adjacent string literals, joined and without a terminator.
    pub fn decode_strings(&mut self, tokens: &[Token]) -> (Vec<u8>, Encoding) {
        let mut encoding = Encoding::Plain;
        for token in tokens {
            match Encoding::of(self.spelling(token.name)) {
                Encoding::Plain => {}
                own if encoding == Encoding::Plain || encoding == own => encoding = own,
                _ => {
                    _ = self.error(
                        token.span,
                        "unsupported non-standard concatenation of string literals",
                    )
                }
            }
        }
        let mut bytes = Vec::new();
        for &token in tokens {
            literal::decode(self.session(), token, encoding, &mut bytes);
        }
        (bytes, encoding)
    }

    pub fn string(&mut self, units: &[u8], encoding: Encoding, span: Span) -> ExprId {
        let terminator = std::iter::repeat_n(0, encoding.unit_size());
        let bytes = self.unit.bytes.add(units.iter().copied().chain(terminator));
        let length = Length::Fixed((bytes.len() / encoding.unit_size()) as u64);
        let ty =
            self.unit.types.add(TypeKind::Array(self.in_string(self.code_unit(encoding)), length));
        let id = self.unit.strings.push(StringLiteral { bytes, ty });
        self.references.push(Reference::String(id));
        self.node(ExprKind::String(id), ty, ExprFlags::LVALUE, span)
    }

    /// `__func__`, which is one object however often it is named.
    pub fn function_name(&mut self, span: Span) -> ExprId {
        let id = self.function.name_string.unwrap_or_else(|| {
            let name = self.function.symbol.map_or(Name::EMPTY, |symbol| self.unit[symbol].name);
            let bytes = self
                .unit
                .bytes
                .add(self.preprocessor.session.names[name].iter().copied().chain([0]));
            let element = self.in_string(Type::CHAR.with(Qualifiers::CONST));
            let ty =
                self.unit.types.add(TypeKind::Array(element, Length::Fixed(bytes.len() as u64)));
            self.unit.strings.push(StringLiteral { bytes, ty })
        });
        self.function.name_string = Some(id);
        self.references.push(Reference::String(id));
        self.node(ExprKind::String(id), self.unit[id].ty, ExprFlags::LVALUE, span)
    }

    pub(super) fn file_name(&mut self, span: Span) -> ExprId {
        let name =
            self.session().sources.place(span).map_or(Vec::new(), |place| place.file.to_vec());
        let string = self.string(&name, Encoding::Plain, span);
        self.value(string)
    }

    pub(super) fn line_number(&mut self, span: Span) -> ExprId {
        let line = self.session().sources.place(span).map_or(0, |place| place.line);
        self.integer(line.into(), Type::UINT, span)
    }

    /// The text of the narrow string literal that an expression is or points to.
    pub(super) fn string_text(&self, expr: ExprId) -> Option<&[u8]> {
        let ExprKind::String(id) = self.unit[self.without_casts(expr)].kind else { return None };
        let is_narrow =
            self.unit.types.size(self.unit.types.innermost_element(self.unit[id].ty)) == 1;
        self.unit[self.unit[id].bytes].strip_suffix(&[0]).filter(|_| is_narrow)
    }

    pub fn null_pointer(&mut self, span: Span) -> ExprId {
        self.node(ExprKind::Zero, Type::NULL_POINTER, ExprFlags::empty(), span)
    }
}

/// The number and the suffix of a floating constant in lower case.
fn split_floating(text: &str) -> Option<(&str, &str)> {
    let (hexadecimal, is_digit) = (text.strip_prefix("0x"), |it: char| it.is_ascii_digit());
    let rest = match hexadecimal {
        Some(digits) => digits.trim_start_matches(|it: char| it.is_ascii_hexdigit() || it == '.'),
        None => text.trim_start_matches(|it| is_digit(it) || it == '.'),
    };
    let suffix = match rest.strip_prefix(if hexadecimal.is_some() { 'p' } else { 'e' }) {
        Some(exponent) => {
            let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            digits.strip_prefix(is_digit)?.trim_start_matches(is_digit)
        }
        None => Some(rest).filter(|_| hexadecimal.is_none())?,
    };
    Some(text.split_at(text.len() - suffix.len()))
}
