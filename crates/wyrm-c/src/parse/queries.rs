//! The answers to `__has_builtin` and its relatives, from the tables that do the work.

use wyrm_preprocess::{Query, WarningPolicy};

use super::keywords::is_keyword;
use crate::ast::SymbolFlags;
use crate::check::{AttributeRule, Effect, is_builtin};
use crate::options::Options;

/// The value of a query.
pub fn answer(options: &Options, query: Query, name: &[u8]) -> u32 {
    let only_declared = AttributeRule::Plain(Effect::Flag(SymbolFlags::VECTOR_CONVENTION));
    let is_attribute = |name| {
        AttributeRule::of(name)
            .is_some_and(|it| it != AttributeRule::Refused && it != only_declared)
    };
    let year = options.dialect.year;
    let holds = match query {
        Query::Builtin => {
            name.starts_with(b"__builtin_") && is_keyword(options, name)
                || is_builtin(options, name)
        }
        Query::Attribute => is_attribute(name),
        Query::CAttribute => match str::from_utf8(name).unwrap_or_default().split_once("::") {
            Some((scope, name)) => {
                is_known_scope(scope.as_bytes()) && is_attribute(name.as_bytes())
            }
            None => return standard_attribute(name).unwrap_or(0),
        },
        Query::DeclspecAttribute => false,
        Query::Feature => {
            feature_year(AttributeRule::trim(name)).is_some_and(|since| year >= since)
        }
        Query::Extension => feature_year(AttributeRule::trim(name)).is_some(),
        Query::Warning => name
            .strip_prefix(b"-W")
            .is_some_and(|flag| WarningPolicy::default().apply(&String::from_utf8_lossy(flag))),
        Query::IsIdentifier => !is_keyword(options, name),
    };
    holds.into()
}

/// Whether `[[scope::x]]` is `__attribute__((x))`.
pub fn is_known_scope(scope: &[u8]) -> bool {
    matches!(AttributeRule::trim(scope), b"gnu" | b"clang" | b"_Clang")
}

/// Whether an attribute in a processor's own scope changes how a function is called.
pub fn changes_calls(scope: &[u8], name: &[u8]) -> bool {
    AttributeRule::trim(scope) == b"riscv"
        && matches!(AttributeRule::trim(name), b"vector_cc" | b"vls_cc")
}

/// The date of an attribute that needs no scope.
pub fn standard_attribute(name: &[u8]) -> Option<u32> {
    Some(match AttributeRule::trim(name) {
        b"deprecated" => 201904,
        b"fallthrough" => 201910,
        b"maybe_unused" => 202106,
        b"nodiscard" => 202003,
        b"noreturn" | b"_Noreturn" => 202202,
        b"reproducible" | b"unsequenced" => 202207,
        _ => return None,
    })
}

/// The year from which something is a feature. Before, it is an extension.
fn feature_year(name: &[u8]) -> Option<u16> {
    Some(match name {
        b"attribute_deprecated_with_message" | b"attribute_unavailable_with_message" => 0,
        b"enumerator_attributes" | b"nullability" | b"tls" => 0,
        b"c_alignas" | b"c_alignof" | b"c_atomic" | b"c_generic_selections" => 2011,
        b"c_static_assert" | b"c_thread_local" => 2011,
        b"c_attributes" | b"c_fixed_enum" => 2023,
        b"c_generic_selection_with_controlling_type" | b"statement_attributes_with_gnu_syntax" => {
            u16::MAX
        }
        b"gnu_asm" | b"gnu_asm_goto_with_outputs" => u16::MAX,
        _ => return None,
    })
}
