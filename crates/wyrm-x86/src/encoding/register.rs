//! Registers, each with the size at which it is accessed.

use std::fmt;
use std::ops::Range;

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
    Mmx,
    Segment,
    Control,
    Debug,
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
const SEGMENT_LETTERS: &[u8] = b"ecsdfg";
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
    pub const SS: Self = Self::of(RegKind::Segment, 2);
    pub const DS: Self = Self::of(RegKind::Segment, 3);
    pub const FS: Self = Self::of(RegKind::Segment, 4);
    pub const GS: Self = Self::of(RegKind::Segment, 5);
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

    const fn of(kind: RegKind, number: u8) -> Self {
        Self { kind, number }
    }

    /// The register with this lowercase name, which has no `%`.
    pub fn from_name(name: &str) -> Option<Self> {
        match *name.as_bytes() {
            [b's', b't', b'(', digit @ b'0'..=b'7', b')'] => Some(Self::st(digit - b'0')),
            _ => Self::from_bytes(name.as_bytes()),
        }
    }

    /// The register that this lowercase word names.
    #[inline]
    pub(super) fn from_bytes(name: &[u8]) -> Option<Self> {
        let numbered = |kind, digits: &[u8], range: Range<u8>| {
            let number = match *digits {
                [digit @ b'0'..=b'9'] => digit - b'0',
                [b'1', digit @ b'0'..=b'9'] => 10 + digit - b'0',
                _ => return None,
            };
            range.contains(&number).then_some(Self::of(kind, number))
        };
        let legacy = |kind, a, b| {
            let number = LEGACY_NAMES[1].iter().position(|name| name.as_bytes() == [a, b]);
            number.map(|number| Self::of(kind, number as u8))
        };
        match *name {
            [b'r', b'0'..=b'9', ..] => match &name[1..] {
                [digits @ .., b'b' | b'l'] => numbered(RegKind::Gpr8, digits, 8..16),
                [digits @ .., b'w'] => numbered(RegKind::Gpr16, digits, 8..16),
                [digits @ .., b'd'] => numbered(RegKind::Gpr32, digits, 8..16),
                digits => numbered(RegKind::Gpr64, digits, 8..16),
            },
            [b'r', b'i', b'p'] => Some(Self::RIP),
            [b'r', a, b] => legacy(RegKind::Gpr64, a, b),
            [b'e', a, b] => legacy(RegKind::Gpr32, a, b),
            [b'x', b'm', b'm', ..] => numbered(RegKind::Xmm, &name[3..], 0..16),
            [b'y', b'm', b'm', ..] => numbered(RegKind::Ymm, &name[3..], 0..16),
            [b'm', b'm', ..] => numbered(RegKind::Mmx, &name[2..], 0..8),
            [b'c', b'r', ..] => numbered(RegKind::Control, &name[2..], 0..16),
            [b'd', b'r', ..] => numbered(RegKind::Debug, &name[2..], 0..8),
            [b's', b't'] => Some(Self::st(0)),
            [a, b's'] => SEGMENT_LETTERS
                .iter()
                .position(|&it| it == a)
                .map(|it| Self::of(RegKind::Segment, it as u8)),
            [a @ b'a'..=b'd', b'l'] => legacy(RegKind::Gpr8, a, b'x'),
            [a @ b'a'..=b'd', b'h'] => legacy(RegKind::HighByte, a, b'x'),
            [a, b @ (b'p' | b'i'), b'l'] => legacy(RegKind::Gpr8, a, b),
            [a, b] => legacy(RegKind::Gpr16, a, b),
            _ => None,
        }
    }

    /// The size in bytes of a general register.
    pub fn size(self) -> Option<u8> {
        match self.kind {
            RegKind::HighByte => Some(1),
            RegKind::Gpr8 | RegKind::Gpr16 | RegKind::Gpr32 | RegKind::Gpr64 => {
                Some(1 << self.kind as u8)
            }
            _ => None,
        }
    }

    /// The register's number in debug information and unwind tables.
    pub fn dwarf_number(self) -> Option<u16> {
        let number = u16::from(self.number);
        Some(match self.kind {
            RegKind::Gpr64 => {
                [0, 2, 1, 3, 7, 6, 4, 5].get(usize::from(number)).copied().unwrap_or(number)
            }
            RegKind::Rip => 16,
            RegKind::Xmm | RegKind::Ymm => 17 + number,
            RegKind::St => 33 + number,
            RegKind::Mmx => 41 + number,
            RegKind::Segment => 50 + number,
            _ => return None,
        })
    }

    pub(super) fn to_bits(self) -> u16 {
        u16::from_le_bytes([self.kind as u8, self.number])
    }

    pub(super) fn from_bits(bits: u16) -> Self {
        use RegKind::*;
        let kinds =
            [Gpr8, Gpr16, Gpr32, Gpr64, HighByte, Xmm, Ymm, St, Mmx, Segment, Control, Debug, Rip];
        let [kind, number] = bits.to_le_bytes();
        Self::of(kinds[usize::from(kind)], number)
    }

    /// Writes the name without a `%`.
    pub(super) fn write_name(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = usize::from(self.number);
        match self.kind {
            RegKind::Rip => f.write_str("rip"),
            RegKind::HighByte => f.write_str(HIGH_BYTE_NAMES[number]),
            RegKind::Xmm => write!(f, "xmm{number}"),
            RegKind::Ymm => write!(f, "ymm{number}"),
            RegKind::Mmx => write!(f, "mm{number}"),
            RegKind::Control => write!(f, "cr{number}"),
            RegKind::Debug => write!(f, "dr{number}"),
            RegKind::Segment => write!(f, "{}s", char::from(SEGMENT_LETTERS[number])),
            RegKind::St if number == 0 => f.write_str("st"),
            RegKind::St => write!(f, "st({number})"),
            size if number < 8 => f.write_str(LEGACY_NAMES[size as usize][number]),
            size => write!(f, "r{number}{}", SIZE_LETTERS[size as usize]),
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
        f.write_str("%")?;
        self.write_name(f)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
