//! The types and operations that a target's instruction selector takes.
//!
//! Legalization rewrites everything else in terms of these.

mod aarch64;
mod riscv;

use smallvec::{SmallVec, smallvec};

use crate::function::Function;
use crate::id::Value;
use crate::inst::{Inst, RmwOp};
use crate::intrinsic::Intrinsic;
use crate::opcode::Opcode;
use crate::target::{Arch, Features, Target};
use crate::types::Type;

/// The table for an architecture with the given features. The answers in this file are those of
/// x86-64, and each other architecture has a module for where it differs.
#[derive(Clone, Copy, Debug)]
pub struct Legality {
    arch: Arch,
    features: Features,
}

impl Target {
    /// What is legal in a function that has no features of its own.
    #[inline]
    pub fn legality(&self) -> Legality {
        Legality::new(self.arch, self.features)
    }
}

impl Legality {
    /// The size of a vector register that has every operation.
    pub const VECTOR_BITS: u32 = 128;
    /// The size of an AVX register. What it cannot do whole is done on its halves.
    pub const WIDE_VECTOR_BITS: u32 = 256;

    pub fn new(arch: Arch, features: Features) -> Self {
        Self { arch, features }
    }

    /// The table of what every processor of an architecture has.
    pub fn least(arch: Arch) -> Self {
        Self::new(arch, if arch == Arch::RiscV64 { Features::empty() } else { arch.baseline() })
    }

    #[inline]
    pub fn arch(self) -> Arch {
        self.arch
    }

    fn has(self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// An integer type that has arithmetic.
    #[inline]
    pub fn is_native_int(self, ty: Type) -> bool {
        matches!(ty, Type::I64 | Type::I32 | Type::I8 | Type::I16)
    }

    /// A float type that has arithmetic. Others can at most be moved around.
    #[inline]
    pub fn is_native_float(self, ty: Type) -> bool {
        if self.arch == Arch::RiscV64 {
            return riscv::is_native_float(self.features, ty);
        }
        matches!(ty, Type::F64 | Type::F32) || ty == Type::F80 && self.arch == Arch::X86_64
    }

    /// If a constraint of inline assembly names two registers, the constraint for the second. Alone,
    /// it names the first.
    pub fn high_half_of_pair(self, constraint: &str) -> Option<&'static str> {
        (constraint == "A").then_some("{dx}")
    }

    /// Without vector registers, each lane of a vector is a value of its own.
    #[inline]
    pub fn has_vectors(self) -> bool {
        !self.arch.is_gpu() && (self.arch != Arch::RiscV64 || self.has(Features::RV_V))
    }

    /// Whether a scalar may be loaded or stored only at a multiple of its size.
    #[inline]
    pub fn needs_alignment(self) -> bool {
        self.arch == Arch::Nvptx || self.arch == Arch::RiscV64 && !self.has(Features::MISALIGNED)
    }

    /// Whether an address can hold an index besides its base.
    pub fn has_indexed_addresses(self) -> bool {
        self.arch != Arch::RiscV64
    }

    /// Whether one instruction rotates an integer.
    pub fn rotates(self, ty: Type) -> bool {
        match self.arch {
            Arch::RiscV64 => self.has(Features::ZBB) && matches!(ty, Type::I32 | Type::I64),
            Arch::Nvptx => ty == Type::I32,
            _ => self.is_native_int(ty),
        }
    }

    /// Whether selection takes an `atomicrmw` of a word or a pointer, given whether its result is used.
    pub fn has_atomic_update(self, op: RmwOp, ty: Type, is_used: bool) -> bool {
        use RmwOp::*;
        match (self.arch, op) {
            (Arch::RiscV64, Xchg | Add | Sub | And | Or | Xor | Min | Max | UMin | UMax) => {
                ty.bits() >= 32
            }
            (_, Xchg | Add | Sub) | (Arch::AArch64, And | Or | Xor) => true,
            // Locked bitwise instructions do not give the old value.
            (_, And | Or | Xor) => !is_used,
            _ => false,
        }
    }

    /// The type in whose register the ABI passes a `ty`, if that is not its own.
    #[inline]
    pub fn carrier(self, ty: Type) -> Option<Type> {
        match self.arch {
            Arch::AArch64 => {
                (ty.is_vector() && ty.bits() == 64 && ty.scalar_bits() >= 8).then_some(Type::F64)
            }
            Arch::RiscV64 => riscv::carrier(self.features, ty),
            _ => None,
        }
    }

    /// The vector with more or wider lanes that a `ty` is passed as, if it is one that needs that.
    pub fn padded_vector(self, ty: Type) -> Option<Type> {
        aarch64::padded_vector(Some(ty).filter(|it| self.arch == Arch::AArch64 && it.is_vector())?)
    }

    /// Whether a value of this type is passed as it is.
    #[inline]
    pub fn passes(self, ty: Type) -> bool {
        self.holds(ty) && self.carrier(ty).is_none()
    }

    /// Whether the members of an array are passed all in registers or all on the stack.
    pub fn passes_arrays_whole(self) -> bool {
        self.arch == Arch::AArch64
    }

    /// Whether an integer of this many bits is passed as an `i128` is.
    pub fn passes_as_pair(self, bits: u32) -> bool {
        bits == 128 || self.arch != Arch::X86_64 && (65..128).contains(&bits)
    }

    /// A type that vector registers have lanes of.
    pub fn is_lane(self, ty: Type) -> bool {
        self.has_vectors() && (self.is_native_int(ty) || matches!(ty, Type::F32 | Type::F64))
    }

    /// Whether a value of this type fits one register, or needs none.
    #[inline]
    pub fn holds(self, ty: Type) -> bool {
        if ty.is_int() {
            self.is_native_int(ty) || ty == Type::I1
        } else if ty.is_vector() {
            ty.bits() == Self::VECTOR_BITS && self.is_lane(ty.scalar()) || self.is_wide(ty)
        } else if self.arch == Arch::RiscV64 && ty.is_float() {
            self.is_native_float(ty)
        } else {
            !ty.is_aggregate() && (!self.arch.is_gpu() || ty.bits() <= 64)
        }
    }

    /// Whether `ty` is a vector that one AVX register holds.
    #[inline]
    pub fn is_wide(self, ty: Type) -> bool {
        self.has(Features::AVX)
            && ty.is_vector()
            && ty.bits() == Self::WIDE_VECTOR_BITS
            && self.is_lane(ty.scalar())
    }

    /// Whether the usual operations on lanes work on `ty`. AVX has them for floats only.
    pub fn computes_with(self, ty: Type) -> bool {
        self.holds(ty) && (!self.is_wide(ty) || ty.scalar().is_float() || self.has(Features::AVX2))
    }

    /// Whether a shift can take a different amount for each lane.
    pub fn shifts_each_lane(self, ty: Type) -> bool {
        self.arch != Arch::X86_64 || self.has(Features::AVX2) && ty.scalar_bits() >= 32
    }

    pub fn has_shuffle(self, f: &Function, inst: &Inst) -> bool {
        let is_whole = || {
            f.is_zero(inst.arg(2))
                || Self::shuffle_of_each_half(f, inst).is_some()
                || Self::wide_shuffle(f, inst).is_some()
        };
        self.holds(inst.ty)
            && f.ty(inst.arg(0)) == inst.ty
            && (!self.is_wide(inst.ty) || self.has(Features::AVX2) && is_whole())
    }

    /// What a shuffle of AVX registers is, if one instruction does it although the halves differ.
    pub fn wide_shuffle(f: &Function, shuffle: &Inst) -> Option<WideShuffle> {
        let mask = f.shuffle_mask(shuffle);
        let count = mask.len() as u32;
        let moves = || (0..count).zip(&mask).filter_map(|(to, &from)| Some((to, from?)));
        if count <= 8 && moves().all(|(to, from)| from % count == to) {
            let (width, seconds) = (8 / count, moves().filter(|&(_, from)| from >= count));
            let bits = seconds.map(|(to, _)| ((1 << width) - 1) << (to * width));
            return Some(WideShuffle::Blend(bits.sum()));
        }
        let order = moves().map(|(to, from)| (from < 4 && count == 4).then(|| from << (2 * to)));
        order.sum::<Option<_>>().map(WideShuffle::Quadwords)
    }

    /// The mask for one half, if a shuffle of AVX registers does the same within both halves.
    pub fn shuffle_of_each_half(
        f: &Function,
        shuffle: &Inst,
    ) -> Option<SmallVec<[Option<u32>; 16]>> {
        let mask = f.shuffle_mask(shuffle);
        let count = mask.len() as u32 / 2;
        let mut shared: SmallVec<[Option<u32>; 16]> = smallvec![None; count as usize];
        for (to, from) in (0..).zip(mask) {
            let Some(from) = from else { continue };
            let within = from / (2 * count) * count + from % count;
            let agreed = *shared[(to % count) as usize].get_or_insert(within);
            if from / count % 2 != to / count || agreed != within {
                return None;
            }
        }
        Some(shared)
    }

    /// Whether one instruction extends the first lanes of a register to fill a `to`.
    pub fn extends_lanes(self, to: Type) -> bool {
        (self.arch != Arch::X86_64 || self.has(Features::SSE4_1)) && self.computes_with(to)
    }

    /// Whether a function returns values of these types in registers.
    pub fn returns_in_registers(self, types: &[Type]) -> bool {
        if self.arch == Arch::AArch64 {
            return aarch64::returns_in_registers(types);
        } else if self.arch == Arch::RiscV64 {
            return types.len() <= 2;
        } else if self.arch == Arch::Amdgpu {
            return types.iter().map(|ty| ty.bits().div_ceil(32)).sum::<u32>() <= 32;
        } else if self.arch == Arch::Nvptx {
            return true;
        }
        let count = |test: fn(Type) -> bool| types.iter().filter(|&&ty| test(ty)).count();
        let x87 = count(|ty| ty == Type::F80);
        let floats = count(Type::is_float) - x87;
        count(|ty| ty.is_int() || ty.is_ptr()) <= 3
            && x87 <= 2
            && floats <= 2
            && floats + count(Type::is_vector) <= 4
    }

    /// Whether a unary or binary opcode works on `ty`. A vector shift also needs one amount for all
    /// lanes: see [`Function::splat_source`].
    #[inline]
    pub fn has_arithmetic(self, opcode: Opcode, ty: Type) -> bool {
        use Opcode::*;
        match opcode {
            _ if ty.is_vector() => {
                self.computes_with(ty) && self.has_vector_arithmetic(opcode, ty.scalar_bits())
            }
            And | Or | Xor => self.holds(ty),
            MulHighU | MulHighS => ty == Type::I64,
            SMin | SMax | UMin | UMax if self.arch == Arch::RiscV64 => {
                self.has(Features::ZBB) && self.is_native_int(ty)
            }
            FAdd | FSub | FMul | FDiv | FNeg => self.is_native_float(ty),
            _ => self.is_native_int(ty),
        }
    }

    fn has_vector_arithmetic(self, opcode: Opcode, lane_bits: u32) -> bool {
        use Opcode::*;
        match (opcode, lane_bits) {
            _ if self.arch == Arch::AArch64 => aarch64::has_vector_arithmetic(opcode, lane_bits),
            _ if self.arch == Arch::RiscV64 => riscv::has_vector_arithmetic(opcode),
            (Add | Sub | And | Or | Xor | FAdd | FSub | FMul | FDiv, _) => true,
            (Mul | Shl | LShr, 16..) | (AShr, 16 | 32) => true,
            (SMin | SMax, 16) | (UMin | UMax, 8) => true,
            (SMin | SMax | UMin | UMax, ..=32) => self.has(Features::SSE4_1),
            _ => false,
        }
    }

    #[inline]
    pub fn has_cast(self, opcode: Opcode, from: Type, to: Type) -> bool {
        use Opcode::*;
        let converts = |int: Type, float: Type| match int {
            Type::I32 | Type::I64 => self.is_native_float(float),
            _ => (int.scalar(), float.scalar()) == (Type::I32, Type::F32),
        };
        let is_word = |ty| matches!(ty, Type::I32 | Type::I64 | Type::F32 | Type::F64);
        self.holds(from)
            && self.holds(to)
            && match opcode {
                BitCast => from.is_vector() && to.is_vector() || is_word(from) && is_word(to),
                FpExt | FpTrunc | SiToFp | UiToFp | FpToSi | FpToUi
                    if self.arch == Arch::AArch64 =>
                {
                    aarch64::converts(opcode, from, to)
                }
                FpExt | FpTrunc | SiToFp | UiToFp | FpToSi | FpToUi
                    if self.arch == Arch::RiscV64 =>
                {
                    riscv::converts(from, to)
                }
                FpExt | FpTrunc => self.is_native_float(from) && self.is_native_float(to),
                SiToFp => converts(from, to),
                FpToSi => converts(to, from),
                UiToFp | FpToUi => false,
                _ => !to.is_vector(),
            }
    }

    /// Whether an intrinsic works when its first operand has type `ty`.
    pub fn has_intrinsic(self, intrinsic: Intrinsic, ty: Type) -> bool {
        use Intrinsic::*;
        if intrinsic.is_target_specific() {
            // The selector checks the features that these need.
            return self.holds(ty) && !intrinsic.is_gather() && !intrinsic.is_amdgpu();
        } else if let JoinHalves | PickHalf | LanesSExt | LanesZExt = intrinsic {
            return true;
        } else if self.arch == Arch::AArch64
            && let Some(answer) = aarch64::has_intrinsic(intrinsic, ty)
        {
            return answer && self.holds(ty);
        } else if self.arch == Arch::RiscV64
            && let Some(answer) = riscv::has_intrinsic(self.features, intrinsic, ty)
        {
            return answer && self.holds(ty);
        } else if ty.is_vector() {
            return self.computes_with(ty)
                && self.has_vector_intrinsic(intrinsic, ty.scalar_bits());
        }
        let is_word = matches!(ty, Type::I32 | Type::I64);
        match intrinsic {
            LifetimeStart | LifetimeEnd | VaStart | VaEnd | VaCopy | StackSave | StackRestore
            | FrameAddress | ReturnAddress | ThreadLocalAddress | ThreadPointer | Prefetch
            | ReadCycleCounter | Trap | DebugTrap | UbsanTrap | EhTypeIdFor => true,
            WideAdd | WideSub | WideULess | WideSLess | WideUMul | WideSMul => true,
            WideCmpXchg => self.has(Features::CX16),
            Abs | SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow
            | UMulOverflow => self.is_native_int(ty),
            ByteSwap => is_word || ty == Type::I16,
            Ctlz | Cttz | Fshl | Fshr => is_word,
            Ctpop => is_word && self.has(Features::POPCNT),
            FAbs | Sqrt => self.is_native_float(ty),
            CopySign => matches!(ty, Type::F32 | Type::F64),
            _ => matches!(ty, Type::F32 | Type::F64) && self.has_float_extension(intrinsic),
        }
    }

    fn has_vector_intrinsic(self, intrinsic: Intrinsic, lane_bits: u32) -> bool {
        use Intrinsic::*;
        match intrinsic {
            LanesEqual | LanesGreater | LanesCompare | Sqrt => true,
            SignMask => lane_bits != 16,
            SAddSat | UAddSat | SSubSat | USubSat => lane_bits <= 16,
            Abs => lane_bits <= 32 && self.has(Features::SSSE3),
            _ => self.has_float_extension(intrinsic),
        }
    }

    /// The intrinsics on floats, scalar or vector, that later instruction sets added.
    fn has_float_extension(self, intrinsic: Intrinsic) -> bool {
        use Intrinsic::*;
        match intrinsic {
            Fma | FMulAdd => self.has(Features::FMA),
            Floor | Ceil | FTrunc | Rint | NearbyInt | RoundEven => self.has(Features::SSE4_1),
            _ => false,
        }
    }
}

impl Function {
    /// The scalar that is in every lane of a vector, if that is plain to see.
    pub fn splat_source(&self, vector: Value) -> Option<Value> {
        let inst = &self[vector];
        match inst.opcode {
            Opcode::Composite => {
                let lanes = self.operands(vector);
                lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0])
            }
            Opcode::Shuffle
                if self.shuffle_mask(&self[vector]).iter().all(|lane| lane.unwrap_or(0) == 0) =>
            {
                let source = &self[self.resolve(inst.arg(0))];
                (source.opcode == Opcode::InsertElement && self.is_zero(source.arg(2)))
                    .then(|| source.arg(1))
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum WideShuffle {
    /// A bit for each 32 bits that come from the same place in the second operand.
    Blend(u32),
    /// Two bits for each 64 bits, which say where in the first operand they come from.
    Quadwords(u32),
}
