//! What instructions cost, for passes that choose between scalar and vector code.
//!
//! The unit is one simple machine instruction. Figures are rough reciprocal throughputs, and
//! include what legalization expands an instruction to.

use crate::function::Function;
use crate::id::Value;
use crate::intrinsic::Intrinsic;
use crate::legal::Legality;
use crate::opcode::Opcode;
use crate::target::{Arch, Features};
use crate::types::Type;

const DIVISION: u32 = 8;
const LIBRARY_CALL: u32 = 20;
/// For each lane of an operation that is done lane by lane: taking it out and putting it back.
const SCALARIZATION: u32 = 3;

/// The table for an architecture with the given features.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    features: Features,
    legality: Legality,
    /// Whether the IR may hold intrinsics that only wyrm's back ends know.
    is_for_back_end: bool,
}

impl Costs {
    /// `None` if there is no table for the vector registers, or there are none.
    pub fn new(arch: Arch, features: Features, is_for_back_end: bool) -> Option<Self> {
        (arch == Arch::AArch64 || features.intersects(Features::SSE2 | Features::RV_V))
            .then(|| Self { features, legality: Legality::new(arch, features), is_for_back_end })
    }

    fn is_neon(self) -> bool {
        self.legality.arch() == Arch::AArch64
    }

    /// Multiplies `i16` lanes, and adds the products into `i32` lanes.
    pub fn dot_product(self) -> Option<Intrinsic> {
        match self.legality.arch() {
            Arch::X86_64 => Some(Intrinsic::X86Pmaddwd),
            _ => (self.is_neon() && self.is_for_back_end).then_some(Intrinsic::LanesDotProduct),
        }
    }

    /// Adds the distances between unsigned `i8` lanes into `i64` lanes.
    pub fn byte_distance(self) -> Option<Intrinsic> {
        match self.legality.arch() {
            Arch::X86_64 => Some(Intrinsic::X86Psadbw),
            _ => (self.is_neon() && self.is_for_back_end).then_some(Intrinsic::LanesDistance),
        }
    }

    /// What it takes to make a constant vector, where no loop shares that. RISC-V spreads a number
    /// over the lanes, or else takes two instructions for an address and then loads each register.
    pub fn of_constant(self, f: &Function, vector: Value) -> u32 {
        match f.splat_source(vector) {
            _ if !self.features.contains(Features::RV_V) => 1,
            Some(lane) if f.is_undefined(lane) => 0,
            Some(lane) if f.as_i64(lane).is_some_and(|it| (-16..16).contains(&it)) => 1,
            Some(_) => 2,
            None => 3 * registers(f.ty(vector)),
        }
    }

    /// Whether vectors of `ty` can be kept in registers.
    pub fn is_lane(self, ty: Type) -> bool {
        self.legality.is_lane(ty)
    }

    /// The most bits that one vector of a loop should have. Longer ones are split into SSE
    /// registers, which interleaves iterations, but would waste AVX registers.
    pub fn widest_vector(self) -> u32 {
        if self.features.contains(Features::AVX2) {
            Legality::WIDE_VECTOR_BITS
        } else {
            4 * Legality::VECTOR_BITS
        }
    }

    pub fn of(self, f: &Function, value: Value) -> u32 {
        let inst = &f[value];
        let operands = f.operands(value);
        let ty = match inst.opcode {
            Opcode::Store => f.ty(inst.arg(1)),
            Opcode::ICmp | Opcode::FCmp | Opcode::ExtractElement => f.ty(inst.arg(0)),
            _ => inst.ty,
        };
        let has_vector_operand = operands.first().is_some_and(|&first| f.ty(first).is_vector());
        if ty.is_vector() || has_vector_operand {
            self.of_vector(f, value, ty)
        } else {
            scalar(f, value)
        }
    }

    fn of_vector(self, f: &Function, value: Value, ty: Type) -> u32 {
        use Opcode::*;
        let inst = &f[value];
        let from = f.operands(value).first().map_or(ty, |&first| f.ty(first));
        let has_sse4 = self.features.contains(Features::SSE4_1);
        let (bits, lane_by_lane) =
            (ty.scalar_bits(), ty.lanes() * (scalar(f, value) + SCALARIZATION));
        let register = || Type::vector(ty.scalar(), Legality::VECTOR_BITS / bits.max(8));
        let each = match inst.opcode {
            _ if self.is_neon()
                && let Some(cost) = neon(f, value, from, ty) =>
            {
                return cost;
            }
            _ if self.features.contains(Features::RV_V)
                && let Some(cost) = riscv(f, value, from, ty) =>
            {
                return cost;
            }
            Phi | BitCast | Freeze => 0,
            Load | Store | Add | Sub | And | Or | Xor | FAdd | FSub | FMul | FNeg | FCmp
            | Shuffle => 1,
            InsertElement if f.is_undefined(inst.arg(0)) && f.is_zero(inst.arg(2)) => {
                return u32::from(!ty.scalar().is_float());
            }
            ExtractElement | InsertElement => return if bits == 8 && !has_sse4 { 4 } else { 2 },
            FDiv => DIVISION,
            Mul if bits == 16 => 1,
            Mul if bits == 32 && has_sse4 => 2,
            Mul => 7,
            Shl | LShr | AShr
                if f.splat_source(inst.arg(1)).is_none() && !self.legality.shifts_each_lane(ty) =>
            {
                return lane_by_lane;
            }
            Shl | LShr | AShr | SMin | SMax | UMin | UMax => match bits {
                _ if self.legality.has_arithmetic(inst.opcode, register()) => 1,
                64 => 9,
                _ => 4,
            },
            ICmp if bits == 64 && !self.features.contains(Features::SSE4_2) => 6,
            ICmp => {
                1 + u32::from(
                    !inst.int_predicate().is_signed() && !inst.int_predicate().is_equality(),
                )
            }
            Select => 3,
            ZExt | SExt if from.scalar() == Type::I1 => 2,
            ZExt | SExt if self.legality.extends_lanes(ty) => 1,
            ZExt => return 2 * registers(ty) - registers(from),
            SExt => return 3 * registers(ty) - registers(from),
            Trunc => return 2 * registers(from),
            SiToFp | FpToSi if bits == 32 && from.scalar_bits() == 32 => 1,
            Intrinsic => match inst.intrinsic() {
                Some(self::Intrinsic::Sqrt) => DIVISION,
                Some(self::Intrinsic::FAbs) => 1,
                Some(self::Intrinsic::FMulAdd) if !self.features.contains(Features::FMA) => 2,
                Some(intrinsic) if self.legality.has_intrinsic(intrinsic, register()) => 1,
                Some(self::Intrinsic::Abs | self::Intrinsic::CopySign) => 3,
                _ => return lane_by_lane,
            },
            _ => return lane_by_lane,
        };
        if self.legality.computes_with(ty) { each } else { each * registers(ty) }
    }
}

/// The whole cost of a vector instruction on AArch64, where that differs from SSE2's.
fn neon(f: &Function, value: Value, from: Type, ty: Type) -> Option<u32> {
    use Opcode::*;
    let (inst, bits) = (&f[value], ty.scalar_bits());
    let each = match inst.opcode {
        ExtractElement | InsertElement => return Some(1 + u32::from(!ty.scalar().is_float())),
        Mul if bits <= 32 => 1,
        Mul => 8,
        SMin | SMax | UMin | UMax if bits == 64 => 2,
        ICmp | Select => 1,
        Trunc => return Some((registers(from) - registers(ty)).max(1)),
        SiToFp | UiToFp | FpToSi | FpToUi if bits == from.scalar_bits() => 1,
        FpExt | FpTrunc if from.scalar_bits().min(bits) == 32 => {
            return Some(registers(ty).max(registers(from)));
        }
        _ => return None,
    };
    Some(each * registers(ty))
}

/// The same for RISC-V, where a lane is reached by way of a slide or a mask.
fn riscv(f: &Function, value: Value, from: Type, ty: Type) -> Option<u32> {
    use Opcode::*;
    let inst = &f[value];
    let each = match inst.opcode {
        InsertElement if f.is_undefined(inst.arg(0)) => return Some(1),
        InsertElement | ExtractElement => return Some(2 + u32::from(inst.opcode == InsertElement)),
        Shuffle if f.splat_source(value).is_none() => 4,
        Mul => 1,
        ICmp | FCmp => 2,
        Select => 4,
        Trunc => return Some(3 * registers(from)),
        SiToFp | UiToFp if ty.scalar_bits() == from.scalar_bits() => 1,
        FpToSi | FpToUi if ty.scalar_bits() == from.scalar_bits() => 3,
        Intrinsic
            if let Some(
                self::Intrinsic::Floor
                | self::Intrinsic::Ceil
                | self::Intrinsic::FTrunc
                | self::Intrinsic::Rint
                | self::Intrinsic::NearbyInt
                | self::Intrinsic::RoundEven,
            ) = inst.intrinsic() =>
        {
            8
        }
        _ => return None,
    };
    Some(each * registers(ty))
}

fn registers(ty: Type) -> u32 {
    ty.bits().div_ceil(Legality::VECTOR_BITS).max(1)
}

/// The cost of an instruction on scalars, or of one lane of one on vectors.
fn scalar(f: &Function, value: Value) -> u32 {
    use Opcode::*;
    let inst = &f[value];
    match inst.opcode {
        Phi | Trunc | Freeze | PtrAdd | PtrToInt | IntToPtr | Jump => 0,
        ZExt | SExt if f.opcode(inst.arg(0)) == Load => 0,
        UDiv | SDiv | URem | SRem if f.is_constant(inst.arg(1)) => 4,
        UDiv | SDiv | URem | SRem | FDiv => DIVISION,
        SMin | SMax | UMin | UMax => 2,
        FRem => LIBRARY_CALL,
        Intrinsic => match inst.intrinsic() {
            Some(self::Intrinsic::Sqrt) => DIVISION,
            _ => 2,
        },
        _ => 1,
    }
}
