//! The optional instruction sets that wyrm knows. Each architecture names them in a module here.
//!
//! A feature only permits instructions, so one that wyrm makes no use of can be ignored. An
//! intrinsic that needs it is refused by name.

mod aarch64;
pub(super) mod gpu;
pub mod riscv;
mod x86;

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Features: u64 {
        const X87 = 1 << 0;
        const SSE = 1 << 1;
        const SSE2 = 1 << 2;
        const SSE3 = 1 << 3;
        const SSSE3 = 1 << 4;
        const SSE4_1 = 1 << 5;
        const SSE4_2 = 1 << 6;
        const AVX = 1 << 7;
        const AVX2 = 1 << 8;
        const FMA = 1 << 9;
        const F16C = 1 << 10;
        const POPCNT = 1 << 11;
        const CX16 = 1 << 12;
        const CRC32 = 1 << 13;
        const BMI = 1 << 14;
        const BMI2 = 1 << 15;
        const LZCNT = 1 << 16;
        const MOVBE = 1 << 17;
        const AES = 1 << 18;
        const PCLMUL = 1 << 19;
        const SHA = 1 << 20;
        const ADX = 1 << 21;
        /// The ABI passes vectors of 512 bits in the registers of AVX-512, which wyrm never uses.
        const ZMM_ARGUMENTS = 1 << 22;

        // AArch64 has these, and FMA, CRC32, AES and SHA.
        const LSE = 1 << 24;
        const RDM = 1 << 25;
        const DOT_PRODUCT = 1 << 26;
        const SHA3 = 1 << 27;
        const FRINT = 1 << 28;
        const RESERVED_X18 = 1 << 29;

        const RV_M = 1 << 48;
        const RV_A = 1 << 49;
        const RV_F = 1 << 50;
        const RV_D = 1 << 51;
        const RV_C = 1 << 52;
        const RV_V = 1 << 53;
        const ZBA = 1 << 54;
        const ZBB = 1 << 55;
        const ZBS = 1 << 56;
        const ZICOND = 1 << 57;
        /// The linker may shorten the code.
        const RELAX = 1 << 58;
        /// Loads and stores need no alignment.
        const MISALIGNED = 1 << 59;
        /// The ABI passes floats of this size in their own registers.
        const FLOAT_ARGUMENTS = 1 << 60;
        const DOUBLE_ARGUMENTS = 1 << 61;
    }
}
