//! What a row of the table says about an instruction.

/// The layouts of instruction words, in the order of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Sop2,
    Sop1,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    /// Also the short forms VOP1, VOP2 and VOPC.
    Vop3,
    Vop3p,
    Ds,
    Global,
    Flat,
    Scratch,
    Cache,
}

impl Format {
    pub fn is_vector_alu(self) -> bool {
        matches!(self, Self::Vop3 | Self::Vop3p)
    }

    pub fn is_vector_memory(self) -> bool {
        matches!(self, Self::Global | Self::Flat | Self::Scratch)
    }
}

/// What an operand may be. A digit is a number of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Scalar registers.
    S,
    S2,
    S4,
    S8,
    S16,
    /// A scalar register with a bit for each lane. Short forms imply `vcc_lo`.
    M,
    /// Vector registers.
    V,
    V2,
    V3,
    V4,
    /// The low half of a vector register.
    Vh,
    /// Bits, from a constant or from any register that the unit can read.
    B,
    B2,
    /// The same for a `half`, a `float` and a `double`, which can be negated or made absolute.
    H,
    F,
    F2,
    /// A scalar register or a constant.
    X,
    /// The vector part of an address, and the scalar part. Either may be `off`.
    A,
    Base,
    /// A constant of 16 bits.
    K,
    /// A label.
    L,
    /// Only `null`.
    Null,
}

impl Slot {
    /// In registers.
    pub fn width(self) -> u8 {
        match self {
            Self::S2 | Self::V2 | Self::B2 | Self::F2 => 2,
            Self::V3 => 3,
            Self::S4 | Self::V4 => 4,
            Self::S8 => 8,
            Self::S16 => 16,
            _ => 1,
        }
    }

    pub fn is_scalar(self) -> bool {
        matches!(self, Self::S | Self::S2 | Self::S4 | Self::S8 | Self::S16 | Self::M)
    }

    pub fn is_vector(self) -> bool {
        matches!(self, Self::V | Self::V2 | Self::V3 | Self::V4 | Self::Vh)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::H | Self::F | Self::F2)
    }

    /// Whether it takes a constant as well as a register.
    pub fn is_source(self) -> bool {
        self.is_float() || matches!(self, Self::B | Self::B2 | Self::X)
    }
}

#[derive(Debug)]
pub struct Row<Op> {
    pub op: Op,
    pub name: &'static str,
    pub format: Format,
    pub opcode: u16,
    /// How many of the slots, which come first, are written.
    pub results: usize,
    pub slots: &'static [Slot],
}
