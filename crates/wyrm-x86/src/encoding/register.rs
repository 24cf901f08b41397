//! Registers, each with the size at which it is accessed.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RegKind {
    Gpr8,
    Gpr16,
    Gpr32,
    Gpr64,
    /// `ah`, `ch`, `dh` or `bh`, numbered like the register that it is part of.
    HighByte,
    Xmm,
    Ymm,
    /// A place on the x87 stack, counted from the top.
    St,
    Rip,
}

/// A register. Numbers are the hardware's: `rax`, `rcx`, `rdx`, `rbx`, `rsp`, `rbp`, `rsi`, `rdi`,
/// then `r8` to `r15`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reg {
    pub kind: RegKind,
    pub number: u8,
}

/// The names of the first eight general registers at each size.
const LEGACY_NAMES: [[&str; 8]; 4] = [
    ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"],
    ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"],
    ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"],
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"],
];
const SIZE_LETTERS: [&str; 4] = ["b", "w", "d", ""];
const HIGH_BYTE_NAMES: [&str; 4] = ["ah", "ch", "dh", "bh"];

impl Reg {
    pub const RAX: Self = Self::gpr(0, 8);
    pub const RCX: Self = Self::gpr(1, 8);
    pub const RDX: Self = Self::gpr(2, 8);
    pub const RBX: Self = Self::gpr(3, 8);
    pub const RSP: Self = Self::gpr(4, 8);
    pub const RBP: Self = Self::gpr(5, 8);
    pub const RSI: Self = Self::gpr(6, 8);
    pub const RDI: Self = Self::gpr(7, 8);
    pub const CL: Self = Self::gpr(1, 1);
    pub const RIP: Self = Self { kind: RegKind::Rip, number: 0 };

    /// The low 1, 2, 4 or 8 bytes of a general register.
    pub const fn gpr(number: u8, bytes: u8) -> Self {
        let kind = match bytes {
            1 => RegKind::Gpr8,
            2 => RegKind::Gpr16,
            4 => RegKind::Gpr32,
            _ => RegKind::Gpr64,
        };
        Self { kind, number }
    }

    pub const fn high_byte(number: u8) -> Self {
        Self { kind: RegKind::HighByte, number }
    }

    pub const fn xmm(number: u8) -> Self {
        Self { kind: RegKind::Xmm, number }
    }

    pub const fn ymm(number: u8) -> Self {
        Self { kind: RegKind::Ymm, number }
    }

    pub const fn st(number: u8) -> Self {
        Self { kind: RegKind::St, number }
    }

    /// The register with this lowercase name, which has no `%`.
    pub fn from_name(name: &str) -> Option<Self> {
        let position = |names: &[&str]| names.iter().position(|&it| it == name).map(|it| it as u8);
        let number = |digits: &str, limit| digits.parse().ok().filter(|&number| number < limit);
        let general = |size: usize| {
            let numbered = || {
                number(name.strip_prefix('r')?.strip_suffix(SIZE_LETTERS[size])?, 16)
                    .filter(|&number| number >= 8)
            };
            Some(Self::gpr(position(&LEGACY_NAMES[size]).or_else(numbered)?, 1 << size))
        };
        match name {
            "rip" => Some(Self::RIP),
            "st" => Some(Self::st(0)),
            _ if let Some(rest) = name.strip_prefix("st(") => {
                number(rest.strip_suffix(')')?, 8).map(Self::st)
            }
            _ if let Some(digits) = name.strip_prefix("xmm") => number(digits, 16).map(Self::xmm),
            _ if let Some(digits) = name.strip_prefix("ymm") => number(digits, 16).map(Self::ymm),
            _ => {
                (0..4).find_map(general).or_else(|| position(&HIGH_BYTE_NAMES).map(Self::high_byte))
            }
        }
    }

    /// The number that stands for the register in an instruction.
    pub(super) fn code(self) -> u8 {
        if self.kind == RegKind::HighByte { self.number + 4 } else { self.number }
    }
}

/// The name in AT&T syntax, such as `%eax`.
impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = usize::from(self.number);
        match self.kind {
            RegKind::Rip => f.write_str("%rip"),
            RegKind::HighByte => write!(f, "%{}", HIGH_BYTE_NAMES[number]),
            RegKind::Xmm => write!(f, "%xmm{number}"),
            RegKind::Ymm => write!(f, "%ymm{number}"),
            RegKind::St if number == 0 => f.write_str("%st"),
            RegKind::St => write!(f, "%st({number})"),
            size if number < 8 => write!(f, "%{}", LEGACY_NAMES[size as usize][number]),
            size => write!(f, "%r{number}{}", SIZE_LETTERS[size as usize]),
        }
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
