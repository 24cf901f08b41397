//! Compares the format string of a `printf` or `scanf` with the arguments.

use wyrm_ir::FloatKind;
use wyrm_preprocess::Warning;

use crate::ast::{CastKind, ExprFlags, ExprId, ExprKind, Format};
use crate::check::Checker;
use crate::types::{Type, TypeKind};

/// What a conversion takes. For `scanf` and `%n`, the argument points to it.
#[derive(Clone, Copy)]
enum Wanted {
    Integer(Type),
    Float(Type),
    String,
    Pointer,
    Anything,
}

struct Conversion {
    wanted: Wanted,
    is_stored: bool,
}

/// Why a format string could not be read to its end.
enum Obstacle {
    /// It numbers its arguments, which is not followed.
    Positions,
    Invalid(u8),
    Incomplete,
}

/// The arguments that a format string takes, in order.
fn conversions(mut text: &[u8], is_scanf: bool) -> Result<Vec<Conversion>, Obstacle> {
    let mut conversions = Vec::new();
    let take = |text: &mut &[u8], set: &[u8]| {
        let length = text.iter().take_while(|byte| set.contains(byte)).count();
        text.split_off(..length).unwrap_or_default().to_vec()
    };
    while let Some(start) = text.iter().position(|&byte| byte == b'%') {
        text = &text[start + 1..];
        let options =
            take(&mut text, if is_scanf { b"0123456789*$'" } else { b"0123456789*$.+-# 'I" });
        if options.contains(&b'$') {
            return Err(Obstacle::Positions);
        }
        let stars = options.iter().filter(|&&byte| byte == b'*').count();
        let length = take(&mut text, if is_scanf { b"hlLqjztm" } else { b"hlLqjztZ" });
        let &letter = text.split_off_first().ok_or(Obstacle::Incomplete)?;
        if letter == b'[' && is_scanf {
            // A bracket at the start of the set is a member of it.
            let skipped = 1 + usize::from(text.starts_with(b"^"));
            let end = text
                .iter()
                .skip(skipped)
                .position(|&byte| byte == b']')
                .ok_or(Obstacle::Incomplete)?;
            text = &text[skipped + end + 1..];
        }
        if !is_scanf {
            conversions.extend(
                (0..stars)
                    .map(|_| Conversion { wanted: Wanted::Integer(Type::INT), is_stored: false }),
            );
        }
        if letter != b'%' && letter != b'm' && !(is_scanf && stars > 0) {
            let wanted = wanted(letter, &length, is_scanf).ok_or(Obstacle::Invalid(letter))?;
            let is_stored = (is_scanf || letter == b'n')
                && !matches!(wanted, Wanted::String | Wanted::Anything);
            conversions.push(Conversion { wanted, is_stored });
        }
    }
    Ok(conversions)
}

fn wanted(letter: u8, length: &[u8], is_scanf: bool) -> Option<Wanted> {
    Some(match letter {
        b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' | b'n' => {
            Wanted::Integer(match length {
                b"" => Type::INT,
                b"hh" => Type::CHAR,
                b"h" => Type::SHORT,
                b"ll" | b"q" | b"L" => Type::LONG_LONG,
                _ => Type::LONG,
            })
        }
        b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => Wanted::Float(match length {
            b"" if is_scanf => Type::FLOAT,
            b"" | b"l" => Type::DOUBLE,
            _ => Type::LONG_DOUBLE,
        }),
        b's' | b'c' | b'[' if !length.is_empty() => Wanted::Anything,
        b'c' if !is_scanf => Wanted::Integer(Type::INT),
        b's' | b'c' => Wanted::String,
        b'[' if is_scanf => Wanted::String,
        b'p' => Wanted::Pointer,
        b'S' | b'C' | b'w' => Wanted::Anything,
        _ => return None,
    })
}

impl Checker<'_, '_> {
    pub(crate) fn lint_format(&mut self, format: Format, arguments: &[ExprId]) {
        let Some(&string) = arguments.get(usize::from(format.string)) else { return };
        let (span, rest) =
            (self.span_of(string), format.first_argument.and_then(|it| arguments.get(it.into()..)));
        let Some(text) = self.string_text(string) else {
            if rest.is_some_and(<[_]>::is_empty) && !format.is_scanf && self.is_variable(string) {
                self.warn(
                    Warning::FormatSecurity,
                    span,
                    "format string is not a string literal (potentially insecure)",
                );
            }
            return;
        };
        let conversions = match conversions(
            text.split(|&byte| byte == 0).next().unwrap_or(text),
            format.is_scanf,
        ) {
            Ok(conversions) => conversions,
            Err(Obstacle::Positions) => return,
            Err(Obstacle::Incomplete) => {
                self.warn(Warning::Format, span, "incomplete format specifier");
                return;
            }
            Err(Obstacle::Invalid(letter)) => {
                let message = format!("invalid conversion specifier '{}'", letter.escape_ascii());
                self.warn(Warning::FormatInvalidSpecifier, span, message);
                return;
            }
        };
        let Some(rest) = rest else { return };
        for (conversion, &argument) in conversions.iter().zip(rest) {
            self.lint_conversion(conversion, argument);
        }
        if conversions.len() > rest.len() {
            self.warn(
                Warning::FormatInsufficientArguments,
                span,
                "more '%' conversions than data arguments",
            );
        } else if let Some(&extra) = rest.get(conversions.len()) {
            self.warn(
                Warning::FormatExtraArguments,
                self.span_of(extra),
                "data argument not used by format string",
            );
        }
    }

    /// Whether a string is in a variable that the program can change.
    fn is_variable(&self, string: ExprId) -> bool {
        let object = self.without_casts(string);
        matches!(
            self.unit[object].kind,
            ExprKind::Local(_) | ExprKind::Symbol(_) | ExprKind::Member(..) | ExprKind::Index(..)
        ) && !self.unit.types.innermost_element(self.type_of(object)).is_const()
    }

    fn lint_conversion(
        &mut self,
        &Conversion { wanted, is_stored }: &Conversion,
        argument: ExprId,
    ) {
        let (types, passed) = (&self.unit.types, self.type_of(argument));
        let ty = if is_stored { types.pointee(passed).unwrap_or(Type::VOID) } else { passed };
        // Promotion gives every narrower integer the size of an `int`.
        let least = if is_stored { 0 } else { types.size(Type::INT) };
        let (suits, expected) = match wanted {
            _ if types.kind(passed) == TypeKind::Error => return,
            Wanted::Anything => return,
            Wanted::Integer(_) if self.bit_field_of(self.without_casts(argument)).is_some() => {
                return;
            }
            Wanted::Integer(int) => {
                (types.is_integer(ty) && types.size(ty) == types.size(int).max(least), int)
            }
            Wanted::Float(_) if types.kind(ty) == TypeKind::Float(FloatKind::Half) => return,
            Wanted::Float(float) => (types.kind(ty) == types.kind(float), float),
            Wanted::Pointer => (types.pointee(ty).is_some(), Type::VOID_POINTER),
            Wanted::String => (types.pointee(ty).is_some_and(|it| types.size(it) == 1), Type::CHAR),
        };
        if suits {
            return;
        }
        let is_pointer = is_stored || matches!(wanted, Wanted::String);
        let expected = if is_pointer { self.unit.types.pointer_to(expected) } else { expected };
        let written = match self.unit[argument].kind {
            ExprKind::Cast(CastKind::Convert, inner)
                if !self.unit[argument].flags.contains(ExprFlags::EXPLICIT) =>
            {
                inner
            }
            _ => argument,
        };
        let message = format!(
            "format specifies type {} but the argument has type {}",
            self.show(expected),
            self.show(self.type_of(written))
        );
        self.warn(Warning::Format, self.span_of(argument), message);
    }
}
