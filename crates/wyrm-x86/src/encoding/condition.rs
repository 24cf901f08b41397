//! Condition codes.

use super::table::Mnemonic;

/// A test of the flags, in the hardware's order. `B` and `A` (below, above) compare unsigned
/// numbers, `L` and `G` signed ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Condition {
    O,
    No,
    B,
    Ae,
    E,
    Ne,
    Be,
    A,
    S,
    Ns,
    P,
    Np,
    L,
    Ge,
    Le,
    G,
}

impl Condition {
    /// The condition with this number. Only the low four bits count.
    pub const fn from_code(code: u8) -> Self {
        use Condition::*;
        [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G][code as usize & 15]
    }

    /// The condition with this name or alias, such as `ne` or `nz`.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let positive = |name: &[u8]| {
            Some(match name {
                b"o" => Self::O,
                b"b" | b"c" => Self::B,
                b"ae" => Self::Ae,
                b"e" | b"z" => Self::E,
                b"be" => Self::Be,
                b"a" => Self::A,
                b"s" => Self::S,
                b"p" | b"pe" => Self::P,
                b"po" => Self::Np,
                b"l" => Self::L,
                b"ge" => Self::Ge,
                b"le" => Self::Le,
                b"g" => Self::G,
                _ => return None,
            })
        };
        positive(name).or_else(|| positive(name.strip_prefix(b"n")?).map(Self::negate))
    }

    pub const fn negate(self) -> Self {
        Self::from_code(self as u8 ^ 1)
    }

    /// The same comparison with its operands exchanged. Tests of a single flag stay as they are.
    pub const fn swap(self) -> Self {
        match self {
            Self::B => Self::A,
            Self::A => Self::B,
            Self::Ae => Self::Be,
            Self::Be => Self::Ae,
            Self::L => Self::G,
            Self::G => Self::L,
            Self::Ge => Self::Le,
            Self::Le => Self::Ge,
            other => other,
        }
    }
}

// The table lists each family in the order of the conditions.
impl Mnemonic {
    pub const fn jcc(condition: Condition) -> Self {
        Self::from_u16(Self::Jo as u16 + condition as u16)
    }

    pub const fn setcc(condition: Condition) -> Self {
        Self::from_u16(Self::Seto as u16 + condition as u16)
    }

    pub const fn cmovcc(condition: Condition) -> Self {
        Self::from_u16(Self::Cmovo as u16 + condition as u16)
    }

    /// The condition of a `jcc`, `setcc` or `cmovcc`.
    pub fn condition(self) -> Option<Condition> {
        let codes = [Self::Jo, Self::Seto, Self::Cmovo]
            .map(|first| (self as u16).wrapping_sub(first as u16));
        codes.into_iter().find(|&code| code < 16).map(|code| Condition::from_code(code as u8))
    }
}
