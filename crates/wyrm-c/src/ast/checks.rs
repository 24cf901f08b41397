//! The checks that `-fsanitize=` turns on, and the `no_sanitize` attribute off.

use bitflags::bitflags;

bitflags! {
    /// The kinds of undefined behaviour that trap.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Checks: u8 {
        /// `signed-integer-overflow`
        const SIGNED_OVERFLOW = 1 << 0;
        /// `shift-base`
        const SHIFT_BASE = 1 << 1;
        /// `shift-exponent`
        const SHIFT_EXPONENT = 1 << 2;
        /// `integer-divide-by-zero`
        const DIVISION_BY_ZERO = 1 << 3;
        /// `array-bounds`
        const ARRAY_BOUNDS = 1 << 4;
        /// `null`
        const NULL = 1 << 5;
        /// `unreachable`
        const UNREACHABLE = 1 << 6;
    }
}

impl Checks {
    const SHIFT: Self = Self::SHIFT_BASE.union(Self::SHIFT_EXPONENT);

    /// The sanitizers that wyrm has in full.
    pub const NAMES: &[(&str, Self)] = &[
        ("signed-integer-overflow", Self::SIGNED_OVERFLOW),
        ("shift", Self::SHIFT),
        ("shift-base", Self::SHIFT_BASE),
        ("shift-exponent", Self::SHIFT_EXPONENT),
        ("integer-divide-by-zero", Self::DIVISION_BY_ZERO),
        ("array-bounds", Self::ARRAY_BOUNDS),
        ("null", Self::NULL),
        ("unreachable", Self::UNREACHABLE),
    ];

    /// The part that wyrm has of any of clang's sanitizers or their groups.
    pub fn of_sanitizer(name: &str) -> Self {
        match name {
            "all" | "undefined" => Self::all(),
            "integer" => Self::SIGNED_OVERFLOW | Self::SHIFT | Self::DIVISION_BY_ZERO,
            "bounds" => Self::ARRAY_BOUNDS,
            _ => Self::NAMES.iter().filter(|it| it.0 == name).map(|it| it.1).collect(),
        }
    }
}
