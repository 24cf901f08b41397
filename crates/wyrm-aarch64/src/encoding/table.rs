//! Every instruction that wyrm makes or assembles.
//!
//! A group gives the sizes that its instructions have, the bits that each size flips, the text of
//! the operands and their fields. A row gives a mnemonic and its bits, and a name if selection uses
//! it. Where the bits could be either, they are those of a whole vector, not of half. The assembler
//! takes the first row that fits.

use wyrm_object::A64Slot;

use super::field::Field::*;
use super::names::*;
use super::{HALF, Row, Shape};

macro_rules! forms {
    ($($sizes:expr, $sizing:ident, $operands:literal $fields:tt {
        $($($form:ident)? $name:literal $bits:literal,)*
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Form {
            $($($($form,)?)*)*
        }

        pub static ROWS: &[Row] = &[$($(row!($name $bits $sizes, $sizing $operands $fields),)*)*];

        /// The rows that have names, in the order of those.
        pub(super) static FORMS: &[Row] =
            &[$($($(row!($name $bits $sizes, $sizing $operands $fields $form),)?)*)*];
    };
}

macro_rules! row {
    ($name:literal $bits:literal $sizes:expr, $sizing:ident $operands:literal $fields:tt $($form:ident)?) => {
        Row {
            name: $name,
            bits: $bits,
            shape: &Shape { sizes: $sizes, sizing: $sizing, operands: $operands, fields: &$fields },
        }
    };
}

// Where registers go. A sum puts one register in two places.
const D: u32 = 1;
const N: u32 = 1 << 5;
const A: u32 = 1 << 10;
const M: u32 = 1 << 16;

// Sets of sizes, named by their bits.
const S8: u16 = 1;
const S16: u16 = 2;
const S32: u16 = 4;
const S64: u16 = 8;
const S128: u16 = 16;
const WORDS: u16 = S32 | S64;
const NARROW: u16 = S8 | S16 | S32;
const INTS: u16 = NARROW | S64;
const FLOATS: u16 = S16 | S32 | S64;
const ANY: u16 = INTS | S128;
const LANES: u16 = vectors(NARROW) | S64;
const FLOAT_LANES: u16 = vectors(S16 | S32) | S64;
/// Those that give a reduction at least four lanes.
const ACROSS: u16 = vectors(S8 | S16) | S32;

/// Whole vectors and halves with these lanes.
const fn vectors(sizes: u16) -> u16 {
    sizes | sizes << HALF
}

// The bits that each size flips.
type Sizing = [u32; 5];
const FIXED: Sizing = [0; 5];
const WORD: Sizing = [0, 0, 0, 1 << 31, 0];
const BIT_30: Sizing = [0, 0, 0, 1 << 30, 1 << 31];
const BIT_FIELD: Sizing = [0, 0, 0, 0x8040_0000, 0];
const ACCESS: Sizing = [0, 1 << 30, 2 << 30, 3 << 30, 1 << 23];
const FLOAT: Sizing = [0, 3 << 22, 0, 1 << 22, 0];
const SIZE: Sizing = [0, 1 << 22, 2 << 22, 3 << 22, 0];
const FLOAT_SAME: Sizing = [0, 0x60_c000, 0, 1 << 22, 0];
const FLOAT_MISC: Sizing = [0, 0x58_0000, 0, 1 << 22, 0];
const FLOAT_LANE: Sizing = [0, 1 << 23, 0, 1 << 22, 0];
const FLOAT_ACROSS: Sizing = [0, 1 << 29, 0, 1 << 22, 0];
const FLOAT_WIDTH: Sizing = [0, 0, 1 << 22, 0, 0];
const FLOAT_CONSTANT: Sizing = [0, 1 << 11, 0, 1 << 29, 0];
const STRUCTURE: Sizing = [0, 1 << 10, 2 << 10, 3 << 10, 0];
const STRUCTURE_LANE: Sizing = [0, 0x4000, 0x8000, 0x8400, 0];
const LANE_CONSTANT: Sizing = [0xe000, 0x8000, 0, 0, 0];

forms! {
    // Integers
    WORDS, WORD, "%, %, %" [R(D), R(N), Shifted(3)] {
        Add "add" 0x0b00_0000, Adds "adds" 0x2b00_0000, Sub "sub" 0x4b00_0000, Subs "subs" 0x6b00_0000,
    }
    WORDS, WORD, "%, %, %" [R(D), R(N), Shifted(4)] {
        And "and" 0x0a00_0000, Bic "bic" 0x0a20_0000, Orr "orr" 0x2a00_0000, Orn "orn" 0x2a20_0000,
        Eor "eor" 0x4a00_0000, Eon "eon" 0x4a20_0000, "ands" 0x6a00_0000, "bics" 0x6a20_0000,
    }
    WORDS, WORD, "%, %" [R(N), Shifted(3)] { Cmp "cmp" 0x6b00_001f, "cmn" 0x2b00_001f, }
    WORDS, WORD, "%, %" [R(N), Shifted(4)] { Tst "tst" 0x6a00_001f, }
    WORDS, WORD, "%, %" [R(D), Shifted(3)] { Neg "neg" 0x4b00_03e0, "negs" 0x6b00_03e0, }
    WORDS, WORD, "%, %" [R(D), Shifted(4)] { Mvn "mvn" 0x2a20_03e0, }
    WORDS, WORD, "%, %" [R(D), R(M)] { Mov "mov" 0x2a00_03e0, "ngc" 0x5a00_03e0, "ngcs" 0x7a00_03e0, }
    WORDS, WORD, "%, %" [S(D), S(N)] { "mov" 0x1100_0000, }
    WORDS, WORD, "%, %, %" [S(D), S(N), Extended] { AddExt "add" 0x0b20_0000, SubExt "sub" 0x4b20_0000, }
    WORDS, WORD, "%, %, %" [R(D), S(N), Extended] { "adds" 0x2b20_0000, "subs" 0x6b20_0000, }
    WORDS, WORD, "%, %" [S(N), Extended] { CmpExt "cmp" 0x6b20_001f, "cmn" 0x2b20_001f, }
    WORDS, WORD, "%, %, #%" [S(D), S(N), Arithmetic] { AddImm "add" 0x1100_0000, SubImm "sub" 0x5100_0000, }
    WORDS, WORD, "%, %, #%" [R(D), S(N), Arithmetic] { AddsImm "adds" 0x3100_0000, SubsImm "subs" 0x7100_0000, }
    WORDS, WORD, "%, #%" [S(N), Arithmetic] { CmpImm "cmp" 0x7100_001f, CmnImm "cmn" 0x3100_001f, }
    WORDS, WORD, "%, %, #%" [S(D), R(N), Bitmask] {
        AndImm "and" 0x1200_0000, OrrImm "orr" 0x3200_0000, EorImm "eor" 0x5200_0000,
    }
    WORDS, WORD, "%, %, #%" [R(D), R(N), Bitmask] { "ands" 0x7200_0000, }
    WORDS, WORD, "%, #%" [R(N), Bitmask] { TstImm "tst" 0x7200_001f, }
    WORDS, WORD, "%, #%%" [R(D), Unsigned(5, 16), Quarter] {
        Movz "movz" 0x5280_0000, Movn "movn" 0x1280_0000, Movk "movk" 0x7280_0000,
    }
    WORDS, WORD, "%, #%" [R(D), Moved { is_inverted: false }] { "mov" 0x5280_0000, }
    WORDS, WORD, "%, #%" [R(D), Moved { is_inverted: true }] { "mov" 0x1280_0000, }
    WORDS, WORD, "%, #%" [S(D), Bitmask] { "mov" 0x3200_03e0, }
    WORDS, WORD, "%, %, %" [R(D), R(N), R(M)] {
        Adc "adc" 0x1a00_0000, "adcs" 0x3a00_0000, Sbc "sbc" 0x5a00_0000, Sbcs "sbcs" 0x7a00_0000,
        Udiv "udiv" 0x1ac0_0800, Sdiv "sdiv" 0x1ac0_0c00, Mul "mul" 0x1b00_7c00, "mneg" 0x1b00_fc00,
        Lsl "lsl" 0x1ac0_2000, Lsr "lsr" 0x1ac0_2400, Asr "asr" 0x1ac0_2800, Ror "ror" 0x1ac0_2c00,
        "lslv" 0x1ac0_2000, "lsrv" 0x1ac0_2400, "asrv" 0x1ac0_2800, "rorv" 0x1ac0_2c00,
    }
    WORDS, WORD, "%, %, %, %" [R(D), R(N), R(M), R(A)] { Madd "madd" 0x1b00_0000, Msub "msub" 0x1b00_8000, }
    S64, FIXED, "%, %, %" [X(D), X(N), X(M)] { Umulh "umulh" 0x9bc0_7c00, Smulh "smulh" 0x9b40_7c00, }
    S64, FIXED, "%, %, %" [X(D), W(N), W(M)] {
        Umull "umull" 0x9ba0_7c00, Smull "smull" 0x9b20_7c00, "umnegl" 0x9ba0_fc00, "smnegl" 0x9b20_fc00,
    }
    S64, FIXED, "%, %, %, %" [X(D), W(N), W(M), X(A)] {
        Umaddl "umaddl" 0x9ba0_0000, Smaddl "smaddl" 0x9b20_0000,
        Umsubl "umsubl" 0x9ba0_8000, Smsubl "smsubl" 0x9b20_8000,
    }
    WORDS, WORD, "%, %" [R(D), R(N)] {
        Rbit "rbit" 0x5ac0_0000, Rev16 "rev16" 0x5ac0_0400, Clz "clz" 0x5ac0_1000, "cls" 0x5ac0_1400,
    }
    S32, FIXED, "%, %" [W(D), W(N)] { RevW "rev" 0x5ac0_0800, }
    S64, FIXED, "%, %" [X(D), X(N)] { RevX "rev" 0xdac0_0c00, "rev64" 0xdac0_0c00, "rev32" 0xdac0_0800, }
    WORDS, BIT_FIELD, "%, %, #%" [R(D), R(N), Left] { LslImm "lsl" 0x5300_0000, }
    WORDS, BIT_FIELD, "%, %, #%" [R(D), R(N), Right] { LsrImm "lsr" 0x5300_0000, AsrImm "asr" 0x1300_0000, }
    WORDS, BIT_FIELD, "%, %, #%" [R(D), R(N), Extract] {
        Ubfx "ubfx" 0x5300_0000, Sbfx "sbfx" 0x1300_0000, Bfxil "bfxil" 0x3300_0000,
    }
    WORDS, BIT_FIELD, "%, %, #%" [R(D), R(N), Insert] {
        Ubfiz "ubfiz" 0x5300_0000, Sbfiz "sbfiz" 0x1300_0000, Bfi "bfi" 0x3300_0000,
    }
    WORDS, BIT_FIELD, "%, #%" [R(D), Insert] { "bfc" 0x3300_03e0, }
    WORDS, BIT_FIELD, "%, %, #%, #%" [R(D), R(N), Position(16), Position(10)] {
        "ubfm" 0x5300_0000, "sbfm" 0x1300_0000, "bfm" 0x3300_0000,
    }
    WORDS, BIT_FIELD, "%, %" [R(D), W(N)] { "sxtb" 0x1300_1c00, "sxth" 0x1300_3c00, }
    WORDS, FIXED, "%, %" [R(D), W(N)] { "uxtb" 0x5300_1c00, "uxth" 0x5300_3c00, }
    S64, BIT_FIELD, "%, %" [X(D), W(N)] { "sxtw" 0x1300_7c00, "uxtw" 0x5300_7c00, }
    WORDS, BIT_FIELD, "%, %, %, #%" [R(D), R(N), R(M), Position(10)] { Extr "extr" 0x1380_0000, }
    WORDS, BIT_FIELD, "%, %, #%" [R(D), R(N + M), Position(10)] { "ror" 0x1380_0000, }
    WORDS, WORD, "%, %, %, %" [R(D), R(N), R(M), Cond(12)] {
        Csel "csel" 0x1a80_0000, Csinc "csinc" 0x1a80_0400, Csinv "csinv" 0x5a80_0000, Csneg "csneg" 0x5a80_0400,
    }
    WORDS, WORD, "%, %, %" [R(D), R(N + M), NotCond] { "cinc" 0x1a80_0400, "cinv" 0x5a80_0000, "cneg" 0x5a80_0400, }
    WORDS, WORD, "%, %" [R(D), NotCond] { Cset "cset" 0x1a9f_07e0, Csetm "csetm" 0x5a9f_03e0, }
    WORDS, WORD, "%, %, #%, %" [R(N), R(M), Unsigned(0, 4), Cond(12)] { Ccmp "ccmp" 0x7a40_0000, "ccmn" 0x3a40_0000, }
    WORDS, WORD, "%, #%, #%, %" [R(N), Unsigned(16, 5), Unsigned(0, 4), Cond(12)] {
        CcmpImm "ccmp" 0x7a40_0800, CcmnImm "ccmn" 0x3a40_0800,
    }
    S32, FIXED, "%, %, %" [W(D), W(N), W(M)] {
        "crc32b" 0x1ac0_4000, "crc32h" 0x1ac0_4400, "crc32w" 0x1ac0_4800,
        "crc32cb" 0x1ac0_5000, "crc32ch" 0x1ac0_5400, "crc32cw" 0x1ac0_5800,
    }
    S64, FIXED, "%, %, %" [W(D), W(N), X(M)] { "crc32x" 0x9ac0_4c00, "crc32cx" 0x9ac0_5c00, }

    // Addresses, and numbers that are known only later
    S64, FIXED, "%, %" [X(D), Reference(A64Slot::Page)] { Adrp "adrp" 0x9000_0000, }
    S64, FIXED, "%, %" [X(D), Reference(A64Slot::Address)] { "adr" 0x1000_0000, }
    WORDS, WORD, "%, %, %" [S(D), S(N), Reference(A64Slot::Sum)] { AddLow "add" 0x1100_0000, "sub" 0x5100_0000, }
    WORDS, WORD, "%, %" [S(N), Reference(A64Slot::Sum)] { "cmp" 0x7100_001f, }
    WORDS, WORD, "%, %" [R(D), Reference(A64Slot::Move)] { "movz" 0x5280_0000, "mov" 0x5280_0000, }
    WORDS, WORD, "%, %" [R(D), Reference(A64Slot::Keep)] { "movk" 0x7280_0000, }

    // Loads and stores
    INTS, ACCESS, "%, [%%]" [R(D), Base, Scaled] { Str "str~" 0x3900_0000, Ldr "ldr~" 0x3940_0000, }
    NARROW, ACCESS, "%, [%%]" [X(D), Base, Scaled] { Ldrs "ldrs^" 0x3980_0000, }
    S8 | S16, ACCESS, "%, [%%]" [W(D), Base, Scaled] { "ldrs^" 0x39c0_0000, }
    ANY, ACCESS, "%, [%%]" [F(D), Base, Scaled] { StrV "str" 0x3d00_0000, LdrV "ldr" 0x3d40_0000, }
    INTS, ACCESS, "%, [%%]" [R(D), Base, Unscaled] {
        StrUnscaled "stur~" 0x3800_0000, LdrUnscaled "ldur~" 0x3840_0000, "sttr~" 0x3800_0800,
        "ldtr~" 0x3840_0800, "stlur~" 0x1900_0000, "ldapur~" 0x1940_0000,
    }
    NARROW, ACCESS, "%, [%%]" [X(D), Base, Unscaled] { LdrsUnscaled "ldurs^" 0x3880_0000, }
    S8 | S16, ACCESS, "%, [%%]" [W(D), Base, Unscaled] { "ldurs^" 0x38c0_0000, }
    ANY, ACCESS, "%, [%%]" [F(D), Base, Unscaled] { StrVUnscaled "stur" 0x3c00_0000, LdrVUnscaled "ldur" 0x3c40_0000, }
    INTS, ACCESS, "%, [%, %]" [R(D), Base, Index] { StrIndexed "str~" 0x3820_0800, LdrIndexed "ldr~" 0x3860_0800, }
    NARROW, ACCESS, "%, [%, %]" [X(D), Base, Index] { LdrsIndexed "ldrs^" 0x38a0_0800, }
    S8 | S16, ACCESS, "%, [%, %]" [W(D), Base, Index] { "ldrs^" 0x38e0_0800, }
    ANY, ACCESS, "%, [%, %]" [F(D), Base, Index] { StrVIndexed "str" 0x3c20_0800, LdrVIndexed "ldr" 0x3c60_0800, }
    INTS, ACCESS, "%, [%%]!" [R(D), Base, Unscaled] { StrBefore "str~" 0x3800_0c00, LdrBefore "ldr~" 0x3840_0c00, }
    NARROW, ACCESS, "%, [%%]!" [X(D), Base, Unscaled] { LdrsBefore "ldrs^" 0x3880_0c00, }
    S8 | S16, ACCESS, "%, [%%]!" [W(D), Base, Unscaled] { "ldrs^" 0x38c0_0c00, }
    ANY, ACCESS, "%, [%%]!" [F(D), Base, Unscaled] { StrVBefore "str" 0x3c00_0c00, LdrVBefore "ldr" 0x3c40_0c00, }
    INTS, ACCESS, "%, [%]%" [R(D), Base, Unscaled] { StrAfter "str~" 0x3800_0400, LdrAfter "ldr~" 0x3840_0400, }
    NARROW, ACCESS, "%, [%]%" [X(D), Base, Unscaled] { LdrsAfter "ldrs^" 0x3880_0400, }
    S8 | S16, ACCESS, "%, [%]%" [W(D), Base, Unscaled] { "ldrs^" 0x38c0_0400, }
    ANY, ACCESS, "%, [%]%" [F(D), Base, Unscaled] { StrVAfter "str" 0x3c00_0400, LdrVAfter "ldr" 0x3c40_0400, }
    INTS, ACCESS, "%, [%, %]" [R(D), Base, Low] { StrLow "str~" 0x3900_0000, LdrLow "ldr~" 0x3940_0000, }
    NARROW, ACCESS, "%, [%, %]" [X(D), Base, Low] { LdrsLow "ldrs^" 0x3980_0000, }
    S8 | S16, ACCESS, "%, [%, %]" [W(D), Base, Low] { "ldrs^" 0x39c0_0000, }
    ANY, ACCESS, "%, [%, %]" [F(D), Base, Low] { StrVLow "str" 0x3d00_0000, LdrVLow "ldr" 0x3d40_0000, }
    WORDS, BIT_30, "%, %" [R(D), Reference(A64Slot::Literal)] { "ldr" 0x1800_0000, }
    S32, FIXED, "%, %" [X(D), Reference(A64Slot::Literal)] { "ldrsw" 0x9800_0000, }
    WORDS | S128, BIT_30, "%, %" [F(D), Reference(A64Slot::Literal)] { "ldr" 0x1c00_0000, }
    WORDS, WORD, "%, %, [%%]" [R(D), R(A), Base, PairOffset] {
        Stp "stp" 0x2900_0000, Ldp "ldp" 0x2940_0000, "stnp" 0x2800_0000, "ldnp" 0x2840_0000,
    }
    WORDS, WORD, "%, %, [%%]!" [R(D), R(A), Base, PairOffset] { StpBefore "stp" 0x2980_0000, LdpBefore "ldp" 0x29c0_0000, }
    WORDS, WORD, "%, %, [%]%" [R(D), R(A), Base, PairOffset] { StpAfter "stp" 0x2880_0000, LdpAfter "ldp" 0x28c0_0000, }
    S32, FIXED, "%, %, [%%]" [X(D), X(A), Base, PairOffset] { Ldpsw "ldpsw" 0x6940_0000, }
    S32, FIXED, "%, %, [%%]!" [X(D), X(A), Base, PairOffset] { LdpswBefore "ldpsw" 0x69c0_0000, }
    S32, FIXED, "%, %, [%]%" [X(D), X(A), Base, PairOffset] { LdpswAfter "ldpsw" 0x68c0_0000, }
    WORDS | S128, BIT_30, "%, %, [%%]" [F(D), F(A), Base, PairOffset] {
        StpV "stp" 0x2d00_0000, LdpV "ldp" 0x2d40_0000, "stnp" 0x2c00_0000, "ldnp" 0x2c40_0000,
    }
    WORDS | S128, BIT_30, "%, %, [%%]!" [F(D), F(A), Base, PairOffset] {
        StpVBefore "stp" 0x2d80_0000, LdpVBefore "ldp" 0x2dc0_0000,
    }
    WORDS | S128, BIT_30, "%, %, [%]%" [F(D), F(A), Base, PairOffset] {
        StpVAfter "stp" 0x2c80_0000, LdpVAfter "ldp" 0x2cc0_0000,
    }
    S64, FIXED, "%, [%%]" [Named(PREFETCHES, 0, 5), Base, Scaled] { Prfm "prfm" 0xf980_0000, }
    S64, FIXED, "%, [%%]" [Named(PREFETCHES, 0, 5), Base, Unscaled] { "prfum" 0xf880_0000, }
    S64, FIXED, "%, [%, %]" [Named(PREFETCHES, 0, 5), Base, Index] { "prfm" 0xf8a0_0800, }

    // Atomics
    INTS, ACCESS, "%, [%?]" [R(D), Base] {
        Ldar "ldar~" 0x08df_fc00, Stlr "stlr~" 0x089f_fc00, Ldxr "ldxr~" 0x085f_7c00,
        Ldaxr "ldaxr~" 0x085f_fc00, "ldapr~" 0x38bf_c000, "ldlar~" 0x08df_7c00, "stllr~" 0x089f_7c00,
    }
    INTS, ACCESS, "%, %, [%?]" [W(M), R(D), Base] { Stxr "stxr~" 0x0800_7c00, Stlxr "stlxr~" 0x0800_fc00, }
    WORDS, BIT_30, "%, %, [%?]" [R(D), R(A), Base] { "ldxp" 0x887f_0000, Ldaxp "ldaxp" 0x887f_8000, }
    WORDS, BIT_30, "%, %, %, [%?]" [W(M), R(D), R(A), Base] { "stxp" 0x8820_0000, Stlxp "stlxp" 0x8820_8000, }
    INTS, ACCESS, "%, %, [%?]" [Order(23, 22), R(M), R(D), Base] {
        Ldadd "ldadd%~" 0x3820_0000, Ldclr "ldclr%~" 0x3820_1000, Ldeor "ldeor%~" 0x3820_2000,
        Ldset "ldset%~" 0x3820_3000, "ldsmax%~" 0x3820_4000, "ldsmin%~" 0x3820_5000,
        "ldumax%~" 0x3820_6000, "ldumin%~" 0x3820_7000, Swp "swp%~" 0x3820_8000,
    }
    INTS, ACCESS, "%, [%?]" [R(M), Base] {
        "stadd~" 0x3820_001f, "stclr~" 0x3820_101f, "steor~" 0x3820_201f, "stset~" 0x3820_301f,
        "stsmax~" 0x3820_401f, "stsmin~" 0x3820_501f, "stumax~" 0x3820_601f, "stumin~" 0x3820_701f,
        "staddl~" 0x3860_001f, "stclrl~" 0x3860_101f, "steorl~" 0x3860_201f, "stsetl~" 0x3860_301f,
        "stsmaxl~" 0x3860_401f, "stsminl~" 0x3860_501f, "stumaxl~" 0x3860_601f, "stuminl~" 0x3860_701f,
    }
    INTS, ACCESS, "%, %, [%?]" [Order(22, 15), R(M), R(D), Base] { Cas "cas%~" 0x08a0_7c00, }
    WORDS, BIT_30, "%, %, [%?]" [Order(22, 15), Pair(M), Pair(D), Base] { "casp%" 0x0820_7c00, }

    // Control
    S8, FIXED, "%" [Reference(A64Slot::Jump)] { B "b" 0x1400_0000, }
    S8, FIXED, "%" [Reference(A64Slot::Call)] { Bl "bl" 0x9400_0000, }
    S8, FIXED, "%" [Cond(0), Reference(A64Slot::Branch)] { BCond "b.%" 0x5400_0000, "b%" 0x5400_0000, }
    WORDS, WORD, "%, %" [R(D), Reference(A64Slot::Branch)] { Cbz "cbz" 0x3400_0000, Cbnz "cbnz" 0x3500_0000, }
    WORDS, FIXED, "%, #%, %" [R(D), Bit, Reference(A64Slot::Test)] { Tbz "tbz" 0x3600_0000, Tbnz "tbnz" 0x3700_0000, }
    S64, FIXED, "%" [X(N)] {
        Br "br" 0xd61f_0000, Blr "blr" 0xd63f_0000, "ret" 0xd65f_0000, "braaz" 0xd61f_081f,
        "brabz" 0xd61f_0c1f, "blraaz" 0xd63f_081f, "blrabz" 0xd63f_0c1f,
    }
    S8, FIXED, "#%" [Unsigned(5, 16)] {
        "svc" 0xd400_0001, "hvc" 0xd400_0002, "smc" 0xd400_0003, Brk "brk" 0xd420_0000, "hlt" 0xd440_0000,
    }
    S8, FIXED, "#%" [Unsigned(0, 16)] { "udf" 0, }
    S8, FIXED, "#%" [Unsigned(5, 7)] { Hint "hint" 0xd503_201f, }
    S8, FIXED, "" [] {
        Ret "ret" 0xd65f_03c0, "retaa" 0xd65f_0bff, "retab" 0xd65f_0fff, "eret" 0xd69f_03e0,
        "nop" 0xd503_201f, "yield" 0xd503_203f, "wfe" 0xd503_205f, "wfi" 0xd503_207f, "sev" 0xd503_209f,
        "sevl" 0xd503_20bf, "dgh" 0xd503_20df, "xpaclri" 0xd503_20ff, "esb" 0xd503_221f, "csdb" 0xd503_229f,
        "pacia1716" 0xd503_211f, "pacib1716" 0xd503_215f, "autia1716" 0xd503_219f, "autib1716" 0xd503_21df,
        "paciaz" 0xd503_231f, "paciasp" 0xd503_233f, "pacibz" 0xd503_235f, "pacibsp" 0xd503_237f,
        "autiaz" 0xd503_239f, "autiasp" 0xd503_23bf, "autibz" 0xd503_23df, "autibsp" 0xd503_23ff,
        "bti" 0xd503_241f, "clrex" 0xd503_3f5f, "isb" 0xd503_3fdf, "sb" 0xd503_30ff, "ssbb" 0xd503_309f,
        "pssbb" 0xd503_349f, "cfinv" 0xd500_401f,
    }
    S8, FIXED, "%" [Named(BRANCH_TARGETS, 6, 0)] { "bti" 0xd503_241f, }
    S64, FIXED, "%, %" [X(D), Base] {
        "pacia" 0xdac1_0000, "pacib" 0xdac1_0400, "pacda" 0xdac1_0800, "pacdb" 0xdac1_0c00,
        "autia" 0xdac1_1000, "autib" 0xdac1_1400, "autda" 0xdac1_1800, "autdb" 0xdac1_1c00,
    }
    S64, FIXED, "%" [X(D)] {
        "paciza" 0xdac1_23e0, "pacizb" 0xdac1_27e0, "autiza" 0xdac1_33e0, "autizb" 0xdac1_37e0,
        "xpaci" 0xdac1_43e0, "xpacd" 0xdac1_47e0,
    }

    // The system
    S8, FIXED, "%" [Named(BARRIERS, 8, 4)] { "dsb" 0xd503_309f, Dmb "dmb" 0xd503_30bf, }
    S8, FIXED, "%" [Named(&[("sy", 15)], 8, 4)] { "isb" 0xd503_30df, }
    S64, FIXED, "%, %" [X(D), System] { Mrs "mrs" 0xd520_0000, }
    S64, FIXED, "%, %" [System, X(D)] { "msr" 0xd500_0000, }
    S8, FIXED, "%, #%" [Named(STATE_FIELDS, 5, 0), Unsigned(8, 4)] { "msr" 0xd500_401f, }
    S64, FIXED, "%, %" [Named(DATA_CACHE, 5, 0), X(D)] { "dc" 0xd508_0000, }
    S64, FIXED, "%, %" [Named(CODE_CACHE_LINE, 5, 0), X(D)] { "ic" 0xd508_0000, }
    S8, FIXED, "%" [Named(CODE_CACHE, 5, 0)] { "ic" 0xd508_001f, }
    S64, FIXED, "%, %" [Named(TRANSLATION, 5, 0), X(D)] { "tlbi" 0xd508_0000, }
    S8, FIXED, "%" [Named(TRANSLATIONS, 5, 0)] { "tlbi" 0xd508_001f, }

    // Floats
    FLOATS, FLOAT, "%, %, %" [F(D), F(N), F(M)] {
        Fmul "fmul" 0x1e20_0800, Fdiv "fdiv" 0x1e20_1800, Fadd "fadd" 0x1e20_2800, Fsub "fsub" 0x1e20_3800,
        Fmax "fmax" 0x1e20_4800, Fmin "fmin" 0x1e20_5800, Fmaxnm "fmaxnm" 0x1e20_6800,
        Fminnm "fminnm" 0x1e20_7800, "fnmul" 0x1e20_8800,
    }
    FLOATS, FLOAT, "%, %, %, %" [F(D), F(N), F(M), F(A)] {
        Fmadd "fmadd" 0x1f00_0000, Fmsub "fmsub" 0x1f00_8000, "fnmadd" 0x1f20_0000, Fnmsub "fnmsub" 0x1f20_8000,
    }
    FLOATS, FLOAT, "%, %" [F(D), F(N)] {
        "fmov" 0x1e20_4000, Fabs "fabs" 0x1e20_c000, Fneg "fneg" 0x1e21_4000, Fsqrt "fsqrt" 0x1e21_c000,
        Frintn "frintn" 0x1e24_4000, Frintp "frintp" 0x1e24_c000, Frintm "frintm" 0x1e25_4000,
        Frintz "frintz" 0x1e25_c000, Frinta "frinta" 0x1e26_4000, Frintx "frintx" 0x1e27_4000,
        Frinti "frinti" 0x1e27_c000,
    }
    WORDS, FLOAT, "%, %" [F(D), F(N)] {
        "frint32z" 0x1e28_4000, "frint32x" 0x1e28_c000, "frint64z" 0x1e29_4000, "frint64x" 0x1e29_c000,
    }
    FLOATS, FLOAT, "%, %" [F(N), F(M)] { Fcmp "fcmp" 0x1e20_2000, Fcmpe "fcmpe" 0x1e20_2010, }
    FLOATS, FLOAT, "%, #%" [F(N), Zero] { FcmpZero "fcmp" 0x1e20_2008, "fcmpe" 0x1e20_2018, }
    FLOATS, FLOAT, "%, %, #%, %" [F(N), F(M), Unsigned(0, 4), Cond(12)] { Fccmp "fccmp" 0x1e20_0400, "fccmpe" 0x1e20_0410, }
    FLOATS, FLOAT, "%, %, %, %" [F(D), F(N), F(M), Cond(12)] { Fcsel "fcsel" 0x1e20_0c00, }
    FLOATS, FLOAT, "%, #%" [F(D), ShortFloat] { FmovImm "fmov" 0x1e20_1000, }
    S16 | S32, FLOAT, "%, #%" [F(D), Zero] { "fmov" 0x1e27_03e0, }
    S64, FLOAT, "%, #%" [F(D), Zero] { "fmov" 0x9e27_03e0, }
    S16 | S64, FLOAT, "%, %" [At(2, &F(D)), F(N)] { FcvtToS "fcvt" 0x1e22_4000, }
    S16 | S32, FLOAT, "%, %" [At(3, &F(D)), F(N)] { FcvtToD "fcvt" 0x1e22_c000, }
    WORDS, FLOAT, "%, %" [At(1, &F(D)), F(N)] { FcvtToH "fcvt" 0x1e23_c000, }
    FLOATS, FLOAT, "%, %" [F(D), W(N)] { ScvtfW "scvtf" 0x1e22_0000, UcvtfW "ucvtf" 0x1e23_0000, }
    FLOATS, FLOAT, "%, %" [F(D), X(N)] { ScvtfX "scvtf" 0x9e22_0000, UcvtfX "ucvtf" 0x9e23_0000, }
    FLOATS, FLOAT, "%, %" [W(D), F(N)] {
        FcvtzsW "fcvtzs" 0x1e38_0000, FcvtzuW "fcvtzu" 0x1e39_0000, "fcvtns" 0x1e20_0000, "fcvtnu" 0x1e21_0000,
        "fcvtas" 0x1e24_0000, "fcvtau" 0x1e25_0000, "fcvtps" 0x1e28_0000, "fcvtpu" 0x1e29_0000,
        "fcvtms" 0x1e30_0000, "fcvtmu" 0x1e31_0000,
    }
    FLOATS, FLOAT, "%, %" [X(D), F(N)] {
        FcvtzsX "fcvtzs" 0x9e38_0000, FcvtzuX "fcvtzu" 0x9e39_0000, "fcvtns" 0x9e20_0000, "fcvtnu" 0x9e21_0000,
        "fcvtas" 0x9e24_0000, "fcvtau" 0x9e25_0000, "fcvtps" 0x9e28_0000, "fcvtpu" 0x9e29_0000,
        "fcvtms" 0x9e30_0000, "fcvtmu" 0x9e31_0000,
    }
    S64, FIXED, "%, %" [W(D), F(N)] { "fjcvtzs" 0x1e7e_0000, }
    FLOATS, FLOAT, "%, %, #%" [F(D), W(N), Fraction(32)] { "scvtf" 0x1e02_0000, "ucvtf" 0x1e03_0000, }
    FLOATS, FLOAT, "%, %, #%" [F(D), X(N), Fraction(64)] { "scvtf" 0x9e02_0000, "ucvtf" 0x9e03_0000, }
    FLOATS, FLOAT, "%, %, #%" [W(D), F(N), Fraction(32)] { "fcvtzs" 0x1e18_0000, "fcvtzu" 0x1e19_0000, }
    FLOATS, FLOAT, "%, %, #%" [X(D), F(N), Fraction(64)] { "fcvtzs" 0x9e18_0000, "fcvtzu" 0x9e19_0000, }
    S16 | S32, FLOAT, "%, %" [F(D), W(N)] { FmovFromW "fmov" 0x1e27_0000, }
    S16 | S32, FLOAT, "%, %" [W(D), F(N)] { FmovToW "fmov" 0x1e26_0000, }
    S16 | S64, FLOAT, "%, %" [F(D), X(N)] { FmovFromX "fmov" 0x9e27_0000, }
    S16 | S64, FLOAT, "%, %" [X(D), F(N)] { FmovToX "fmov" 0x9e26_0000, }
    S64, FIXED, "%[1], %" [Element(D), X(N)] { "fmov" 0x9eaf_0000, }
    S64, FIXED, "%, %[1]" [X(D), Element(N)] { "fmov" 0x9eae_0000, }

    // Integer lanes
    LANES, SIZE, "%, %, %" [V(D), V(N), V(M)] {
        AddV "add" 0x4e20_8400, SubV "sub" 0x6e20_8400, AddpV "addp" 0x4e20_bc00,
        SqaddV "sqadd" 0x4e20_0c00, UqaddV "uqadd" 0x6e20_0c00, SqsubV "sqsub" 0x4e20_2c00, UqsubV "uqsub" 0x6e20_2c00,
        SshlV "sshl" 0x4e20_4400, UshlV "ushl" 0x6e20_4400, "sqshl" 0x4e20_4c00, "uqshl" 0x6e20_4c00,
        "srshl" 0x4e20_5400, "urshl" 0x6e20_5400, "sqrshl" 0x4e20_5c00, "uqrshl" 0x6e20_5c00,
        CmeqV "cmeq" 0x6e20_8c00, "cmtst" 0x4e20_8c00, CmgtV "cmgt" 0x4e20_3400, CmhiV "cmhi" 0x6e20_3400,
        CmgeV "cmge" 0x4e20_3c00, CmhsV "cmhs" 0x6e20_3c00,
        Uzp1V "uzp1" 0x4e00_1800, Trn1V "trn1" 0x4e00_2800, Zip1V "zip1" 0x4e00_3800,
        Uzp2V "uzp2" 0x4e00_5800, Trn2V "trn2" 0x4e00_6800, Zip2V "zip2" 0x4e00_7800,
    }
    LANES, SIZE, "%, %, %" [V(D), V(M), V(N)] {
        "cmlt" 0x4e20_3400, "cmlo" 0x6e20_3400, "cmle" 0x4e20_3c00, "cmls" 0x6e20_3c00,
    }
    vectors(NARROW), SIZE, "%, %, %" [V(D), V(N), V(M)] {
        MulV "mul" 0x4e20_9c00, MlaV "mla" 0x4e20_9400, MlsV "mls" 0x6e20_9400,
        SmaxV "smax" 0x4e20_6400, SminV "smin" 0x4e20_6c00, UmaxV "umax" 0x6e20_6400, UminV "umin" 0x6e20_6c00,
        "smaxp" 0x4e20_a400, "sminp" 0x4e20_ac00, "umaxp" 0x6e20_a400, "uminp" 0x6e20_ac00,
        "shadd" 0x4e20_0400, "uhadd" 0x6e20_0400, "srhadd" 0x4e20_1400, "urhadd" 0x6e20_1400,
        "shsub" 0x4e20_2400, "uhsub" 0x6e20_2400, "sabd" 0x4e20_7400, UabdV "uabd" 0x6e20_7400,
        "saba" 0x4e20_7c00, "uaba" 0x6e20_7c00,
    }
    vectors(S16 | S32), SIZE, "%, %, %" [V(D), V(N), V(M)] {
        "sqdmulh" 0x4e20_b400, "sqrdmulh" 0x6e20_b400, "sqrdmlah" 0x6e00_8400, "sqrdmlsh" 0x6e00_8c00,
    }
    vectors(S8), FIXED, "%, %, %" [V(D), V(N), V(M)] {
        AndV "and" 0x4e20_1c00, BicV "bic" 0x4e60_1c00, OrrV "orr" 0x4ea0_1c00, OrnV "orn" 0x4ee0_1c00,
        EorV "eor" 0x6e20_1c00, BslV "bsl" 0x6e60_1c00, "bit" 0x6ea0_1c00, "bif" 0x6ee0_1c00, "pmul" 0x6e20_9c00,
    }
    vectors(INTS), FIXED, "%, %" [V(D), V(N + M)] { MovV "mov" 0x4ea0_1c00, }
    vectors(S8), FIXED, "%, %" [V(D), V(N)] {
        MvnV "mvn" 0x6e20_5800, "not" 0x6e20_5800, CntV "cnt" 0x4e20_5800, RbitV "rbit" 0x6e60_5800,
        Rev16V "rev16" 0x4e20_1800,
    }
    vectors(S8 | S16), SIZE, "%, %" [V(D), V(N)] { Rev32V "rev32" 0x6e20_0800, }
    vectors(NARROW), SIZE, "%, %" [V(D), V(N)] { Rev64V "rev64" 0x4e20_0800, "cls" 0x4e20_4800, ClzV "clz" 0x6e20_4800, }
    LANES, SIZE, "%, %" [V(D), V(N)] {
        AbsV "abs" 0x4e20_b800, NegV "neg" 0x6e20_b800, "sqabs" 0x4e20_7800, "sqneg" 0x6e20_7800,
        "suqadd" 0x4e20_3800, "usqadd" 0x6e20_3800,
    }
    vectors(S32), FIXED, "%, %" [V(D), V(N)] { "urecpe" 0x4ea1_c800, "ursqrte" 0x6ea1_c800, }
    LANES, SIZE, "%, %, #0" [V(D), V(N)] {
        "cmgt" 0x4e20_8800, "cmge" 0x6e20_8800, "cmeq" 0x4e20_9800, "cmle" 0x6e20_9800, CmltV "cmlt" 0x4e20_a800,
    }
    vectors(NARROW), SIZE, "%, %" [Paired(D), V(N)] {
        "saddlp" 0x4e20_2800, UaddlpV "uaddlp" 0x6e20_2800, "sadalp" 0x4e20_6800, "uadalp" 0x6e20_6800,
    }
    ACROSS, SIZE, "%, %" [F(D), V(N)] {
        Addv "addv" 0x4e31_b800, Smaxv "smaxv" 0x4e30_a800, Sminv "sminv" 0x4e31_a800,
        Umaxv "umaxv" 0x6e30_a800, Uminv "uminv" 0x6e31_a800,
    }
    ACROSS, SIZE, "%, %" [Wider(&F(D)), V(N)] { "saddlv" 0x4e30_3800, Uaddlv "uaddlv" 0x6e30_3800, }
    S64, FIXED, "%, %" [F(D), V(N)] { Addp "addp" 0x5ef1_b800, }
    LANES, FIXED, "%, %, #%" [V(D), V(N), LanesLeft] {
        ShlV "shl" 0x4f00_5400, "sli" 0x6f00_5400, "sqshl" 0x4f00_7400, "uqshl" 0x6f00_7400, "sqshlu" 0x6f00_6400,
    }
    LANES, FIXED, "%, %, #%" [V(D), V(N), LanesRight] {
        SshrV "sshr" 0x4f00_0400, UshrV "ushr" 0x6f00_0400, SsraV "ssra" 0x4f00_1400, UsraV "usra" 0x6f00_1400,
        "srshr" 0x4f00_2400, "urshr" 0x6f00_2400, "srsra" 0x4f00_3400, "ursra" 0x6f00_3400, "sri" 0x6f00_4400,
    }
    vectors(S16 | S32), SIZE, "%, %, %" [V(D), V(N), Indexed] {
        "mul" 0x4f00_8000, "mla" 0x6f00_0000, "mls" 0x6f00_4000, "sqdmulh" 0x4f00_c000, "sqrdmulh" 0x4f00_d000,
        "sqrdmlah" 0x6f00_d000, "sqrdmlsh" 0x6f00_f000,
    }
    vectors(S8), FIXED, "%, %, %" [Wider(&Paired(D)), V(N), V(M)] {
        "sdot" 0x4e80_9400, "udot" 0x6e80_9400, "usdot" 0x4e80_9c00,
    }
    vectors(S8), FIXED, "%, %, %" [Wider(&Paired(D)), V(N), Quartet] {
        "sdot" 0x4f80_e000, "udot" 0x6f80_e000, "usdot" 0x4f80_f000, "sudot" 0x4f00_f000,
    }
    S8, FIXED, "%, %, %" [At(2, &V(D)), V(N), V(M)] { "smmla" 0x4e80_a400, "ummla" 0x6e80_a400, "usmmla" 0x4e80_ac00, }

    // Lanes that change their width. The size is that of the narrow ones.
    vectors(NARROW), SIZE, "%, %, %" [Wide(D), V(N), V(M)] {
        SaddlV "saddl&" 0x4e20_0000, UaddlV "uaddl&" 0x6e20_0000, SsublV "ssubl&" 0x4e20_2000, UsublV "usubl&" 0x6e20_2000,
        "sabal&" 0x4e20_5000, "uabal&" 0x6e20_5000, "sabdl&" 0x4e20_7000, "uabdl&" 0x6e20_7000,
        SmlalV "smlal&" 0x4e20_8000, UmlalV "umlal&" 0x6e20_8000, "smlsl&" 0x4e20_a000, "umlsl&" 0x6e20_a000,
        SmullV "smull&" 0x4e20_c000, UmullV "umull&" 0x6e20_c000,
    }
    vectors(S16 | S32), SIZE, "%, %, %" [Wide(D), V(N), V(M)] {
        "sqdmlal&" 0x4e20_9000, "sqdmlsl&" 0x4e20_b000, "sqdmull&" 0x4e20_d000,
    }
    vectors(S8 | S64), SIZE, "%, %, %" [Wide(D), V(N), V(M)] { "pmull&" 0x4e20_e000, }
    vectors(S16 | S32), SIZE, "%, %, %" [Wide(D), V(N), Indexed] {
        "smlal&" 0x4f00_2000, "umlal&" 0x6f00_2000, "smlsl&" 0x4f00_6000, "umlsl&" 0x6f00_6000,
        "smull&" 0x4f00_a000, "umull&" 0x6f00_a000, "sqdmlal&" 0x4f00_3000, "sqdmlsl&" 0x4f00_7000,
        "sqdmull&" 0x4f00_b000,
    }
    vectors(NARROW), SIZE, "%, %, %" [Wide(D), Wide(N), V(M)] {
        SaddwV "saddw&" 0x4e20_1000, UaddwV "uaddw&" 0x6e20_1000, SsubwV "ssubw&" 0x4e20_3000, UsubwV "usubw&" 0x6e20_3000,
    }
    vectors(NARROW), SIZE, "%, %, %" [V(D), Wide(N), Wide(M)] {
        "addhn&" 0x4e20_4000, "raddhn&" 0x6e20_4000, "subhn&" 0x4e20_6000, "rsubhn&" 0x6e20_6000,
    }
    vectors(NARROW), SIZE, "%, %" [V(D), Wide(N)] {
        "xtn&" 0x4e21_2800, "sqxtun&" 0x6e21_2800, "sqxtn&" 0x4e21_4800, "uqxtn&" 0x6e21_4800,
    }
    vectors(NARROW), FIXED, "%, %, #%" [V(D), Wide(N), LanesRight] {
        "shrn&" 0x4f00_8400, "rshrn&" 0x4f00_8c00, "sqshrun&" 0x6f00_8400, "sqrshrun&" 0x6f00_8c00,
        "sqshrn&" 0x4f00_9400, "uqshrn&" 0x6f00_9400, "sqrshrn&" 0x4f00_9c00, "uqrshrn&" 0x6f00_9c00,
    }
    vectors(NARROW), FIXED, "%, %, #%" [Wide(D), V(N), LanesLeft] { SshllV "sshll&" 0x4f00_a400, UshllV "ushll&" 0x6f00_a400, }
    vectors(NARROW), FIXED, "%, %%" [Wide(D), V(N), NoShift] { "sxtl&" 0x4f00_a400, "uxtl&" 0x6f00_a400, }
    vectors(NARROW), SIZE, "%, %, #%" [Wide(D), V(N), LaneWidth] { "shll&" 0x6e21_3800, }
    vectors(S16 | S32), FLOAT_WIDTH, "%, %" [Wide(D), V(N)] { FcvtlV "fcvtl&" 0x4e21_7800, }
    vectors(S16 | S32), FLOAT_WIDTH, "%, %" [V(D), Wide(N)] { FcvtnV "fcvtn&" 0x4e21_6800, }
    vectors(S32), FLOAT_WIDTH, "%, %" [V(D), Wide(N)] { "fcvtxn&" 0x6e21_6800, }

    // Float lanes
    FLOAT_LANES, FLOAT_SAME, "%, %, %" [V(D), V(N), V(M)] {
        FaddV "fadd" 0x4e20_d400, FsubV "fsub" 0x4ea0_d400, FmulV "fmul" 0x6e20_dc00, FdivV "fdiv" 0x6e20_fc00,
        FmaxV "fmax" 0x4e20_f400, FminV "fmin" 0x4ea0_f400, FmaxnmV "fmaxnm" 0x4e20_c400, FminnmV "fminnm" 0x4ea0_c400,
        FmlaV "fmla" 0x4e20_cc00, FmlsV "fmls" 0x4ea0_cc00, "fmulx" 0x4e20_dc00, "fabd" 0x6ea0_d400,
        FcmeqV "fcmeq" 0x4e20_e400, FcmgeV "fcmge" 0x6e20_e400, FcmgtV "fcmgt" 0x6ea0_e400,
        "facge" 0x6e20_ec00, "facgt" 0x6ea0_ec00, "frecps" 0x4e20_fc00, "frsqrts" 0x4ea0_fc00,
        "faddp" 0x6e20_d400, "fmaxp" 0x6e20_f400, "fminp" 0x6ea0_f400, "fmaxnmp" 0x6e20_c400, "fminnmp" 0x6ea0_c400,
    }
    FLOAT_LANES, FLOAT_SAME, "%, %, %" [V(D), V(M), V(N)] {
        "fcmle" 0x6e20_e400, "fcmlt" 0x6ea0_e400, "facle" 0x6e20_ec00, "faclt" 0x6ea0_ec00,
    }
    FLOAT_LANES, FLOAT_MISC, "%, %" [V(D), V(N)] {
        FabsV "fabs" 0x4ea0_f800, FnegV "fneg" 0x6ea0_f800, FsqrtV "fsqrt" 0x6ea1_f800,
        FrintnV "frintn" 0x4e21_8800, FrintpV "frintp" 0x4ea1_8800, FrintmV "frintm" 0x4e21_9800,
        FrintzV "frintz" 0x4ea1_9800, FrintaV "frinta" 0x6e21_8800, FrintxV "frintx" 0x6e21_9800,
        FrintiV "frinti" 0x6ea1_9800, ScvtfV "scvtf" 0x4e21_d800, UcvtfV "ucvtf" 0x6e21_d800,
        FcvtzsV "fcvtzs" 0x4ea1_b800, FcvtzuV "fcvtzu" 0x6ea1_b800, "fcvtns" 0x4e21_a800, "fcvtnu" 0x6e21_a800,
        "fcvtps" 0x4ea1_a800, "fcvtpu" 0x6ea1_a800, "fcvtms" 0x4e21_b800, "fcvtmu" 0x6e21_b800,
        "fcvtas" 0x4e21_c800, "fcvtau" 0x6e21_c800, "frecpe" 0x4ea1_d800, "frsqrte" 0x6ea1_d800,
    }
    vectors(S32) | S64, FLOAT_MISC, "%, %" [V(D), V(N)] {
        "frint32z" 0x4e21_e800, "frint32x" 0x6e21_e800, "frint64z" 0x4e21_f800, "frint64x" 0x6e21_f800,
    }
    FLOAT_LANES, FLOAT_MISC, "%, %, #%" [V(D), V(N), Zero] {
        "fcmgt" 0x4ea0_c800, "fcmge" 0x6ea0_c800, "fcmeq" 0x4ea0_d800, "fcmle" 0x6ea0_d800, "fcmlt" 0x4ea0_e800,
    }
    FLOAT_LANES, FIXED, "%, %, #%" [V(D), V(N), LanesRight] {
        "scvtf" 0x4f00_e400, "ucvtf" 0x6f00_e400, "fcvtzs" 0x4f00_fc00, "fcvtzu" 0x6f00_fc00,
    }
    FLOAT_LANES, FLOAT_LANE, "%, %, %" [V(D), V(N), Indexed] {
        FmlaLane "fmla" 0x4f80_1000, FmlsLane "fmls" 0x4f80_5000, "fmul" 0x4f80_9000, "fmulx" 0x6f80_9000,
    }
    vectors(S16) | S32, FLOAT_ACROSS, "%, %" [F(D), V(N)] {
        "fmaxnmv" 0x6e30_c800, "fminnmv" 0x6eb0_c800, "fmaxv" 0x6e30_f800, "fminv" 0x6eb0_f800,
    }
    WORDS, FLOAT_ACROSS, "%, %" [F(D), Two(N)] {
        "faddp" 0x7e30_d800, "fmaxnmp" 0x7e30_c800, "fminnmp" 0x7eb0_c800, "fmaxp" 0x7e30_f800, "fminp" 0x7eb0_f800,
    }

    // One lane, as a scalar
    S64, SIZE, "%, %, %" [F(D), F(N), F(M)] {
        "add" 0x5e20_8400, "sub" 0x7e20_8400, "cmeq" 0x7e20_8c00, "cmtst" 0x5e20_8c00, "cmgt" 0x5e20_3400,
        "cmhi" 0x7e20_3400, "cmge" 0x5e20_3c00, "cmhs" 0x7e20_3c00, "sshl" 0x5e20_4400, "ushl" 0x7e20_4400,
        "srshl" 0x5e20_5400, "urshl" 0x7e20_5400,
    }
    INTS, SIZE, "%, %, %" [F(D), F(N), F(M)] {
        "sqadd" 0x5e20_0c00, "uqadd" 0x7e20_0c00, "sqsub" 0x5e20_2c00, "uqsub" 0x7e20_2c00,
        "sqshl" 0x5e20_4c00, "uqshl" 0x7e20_4c00, "sqrshl" 0x5e20_5c00, "uqrshl" 0x7e20_5c00,
    }
    S16 | S32, SIZE, "%, %, %" [F(D), F(N), F(M)] {
        "sqdmulh" 0x5e20_b400, "sqrdmulh" 0x7e20_b400, "sqrdmlah" 0x7e00_8400, "sqrdmlsh" 0x7e00_8c00,
    }
    S16 | S32, SIZE, "%, %, %" [F(D), F(N), Indexed] { "sqdmulh" 0x5f00_c000, "sqrdmulh" 0x5f00_d000, }
    S16 | S32, SIZE, "%, %, %" [Wider(&F(D)), F(N), F(M)] {
        "sqdmlal" 0x5e20_9000, "sqdmlsl" 0x5e20_b000, "sqdmull" 0x5e20_d000,
    }
    S16 | S32, SIZE, "%, %, %" [Wider(&F(D)), F(N), Indexed] {
        "sqdmlal" 0x5f00_3000, "sqdmlsl" 0x5f00_7000, "sqdmull" 0x5f00_b000,
    }
    S64, SIZE, "%, %" [F(D), F(N)] { "abs" 0x5e20_b800, "neg" 0x7e20_b800, }
    INTS, SIZE, "%, %" [F(D), F(N)] { "sqabs" 0x5e20_7800, "sqneg" 0x7e20_7800, "suqadd" 0x5e20_3800, "usqadd" 0x7e20_3800, }
    NARROW, SIZE, "%, %" [F(D), Wider(&F(N))] { "sqxtun" 0x7e21_2800, "sqxtn" 0x5e21_4800, "uqxtn" 0x7e21_4800, }
    S32, FLOAT_WIDTH, "%, %" [F(D), Wider(&F(N))] { "fcvtxn" 0x7e21_6800, }
    S64, SIZE, "%, %, #0" [F(D), F(N)] {
        "cmgt" 0x5e20_8800, "cmge" 0x7e20_8800, "cmeq" 0x5e20_9800, "cmle" 0x7e20_9800, "cmlt" 0x5e20_a800,
    }
    S64, FIXED, "%, %, #%" [F(D), F(N), LanesLeft] { "shl" 0x5f00_5400, "sli" 0x7f00_5400, }
    INTS, FIXED, "%, %, #%" [F(D), F(N), LanesLeft] { "sqshl" 0x5f00_7400, "uqshl" 0x7f00_7400, "sqshlu" 0x7f00_6400, }
    S64, FIXED, "%, %, #%" [F(D), F(N), LanesRight] {
        "sshr" 0x5f00_0400, "ushr" 0x7f00_0400, "ssra" 0x5f00_1400, "usra" 0x7f00_1400, "srshr" 0x5f00_2400,
        "urshr" 0x7f00_2400, "srsra" 0x5f00_3400, "ursra" 0x7f00_3400, "sri" 0x7f00_4400,
    }
    NARROW, FIXED, "%, %, #%" [F(D), Wider(&F(N)), LanesRight] {
        "sqshrun" 0x7f00_8400, "sqrshrun" 0x7f00_8c00, "sqshrn" 0x5f00_9400, "uqshrn" 0x7f00_9400,
        "sqrshrn" 0x5f00_9c00, "uqrshrn" 0x7f00_9c00,
    }
    FLOATS, FLOAT_SAME, "%, %, %" [F(D), F(N), F(M)] {
        "fmulx" 0x5e20_dc00, "fabd" 0x7ea0_d400, "fcmeq" 0x5e20_e400, "fcmge" 0x7e20_e400, "fcmgt" 0x7ea0_e400,
        "facge" 0x7e20_ec00, "facgt" 0x7ea0_ec00, "frecps" 0x5e20_fc00, "frsqrts" 0x5ea0_fc00,
    }
    FLOATS, FLOAT_MISC, "%, %" [F(D), F(N)] {
        "scvtf" 0x5e21_d800, "ucvtf" 0x7e21_d800, "fcvtzs" 0x5ea1_b800, "fcvtzu" 0x7ea1_b800,
        "fcvtns" 0x5e21_a800, "fcvtnu" 0x7e21_a800, "fcvtps" 0x5ea1_a800, "fcvtpu" 0x7ea1_a800,
        "fcvtms" 0x5e21_b800, "fcvtmu" 0x7e21_b800, "fcvtas" 0x5e21_c800, "fcvtau" 0x7e21_c800,
        "frecpe" 0x5ea1_d800, "frsqrte" 0x7ea1_d800, "frecpx" 0x5ea1_f800,
    }
    FLOATS, FLOAT_MISC, "%, %, #%" [F(D), F(N), Zero] {
        "fcmgt" 0x5ea0_c800, "fcmge" 0x7ea0_c800, "fcmeq" 0x5ea0_d800, "fcmle" 0x7ea0_d800, "fcmlt" 0x5ea0_e800,
    }
    FLOATS, FIXED, "%, %, #%" [F(D), F(N), LanesRight] {
        "scvtf" 0x5f00_e400, "ucvtf" 0x7f00_e400, "fcvtzs" 0x5f00_fc00, "fcvtzu" 0x7f00_fc00,
    }
    FLOATS, FLOAT_LANE, "%, %, %" [F(D), F(N), Indexed] {
        "fmla" 0x5f80_1000, "fmls" 0x5f80_5000, "fmul" 0x5f80_9000, "fmulx" 0x7f80_9000,
    }

    // Constant lanes, and moving lanes
    vectors(NARROW), LANE_CONSTANT, "%, #%" [V(D), ShiftedByte] { Movi "movi" 0x4f00_0400, }
    vectors(S16 | S32), LANE_CONSTANT, "%, #%" [V(D), ShiftedByte] {
        Mvni "mvni" 0x6f00_0400, "orr" 0x4f00_1400, "bic" 0x6f00_1400,
    }
    vectors(S32), FIXED, "%, #%" [V(D), ByteOverOnes] { "movi" 0x4f00_c400, "mvni" 0x6f00_c400, }
    S64, FIXED, "%, #%" [V(D), ByteMask] { MoviMask "movi" 0x6f00_e400, }
    S64, FIXED, "%, #%" [F(D), ByteMask] { "movi" 0x2f00_e400, }
    FLOAT_LANES, FLOAT_CONSTANT, "%, #%" [V(D), ShortFloats] { FmovImmV "fmov" 0x4f00_f400, }
    LANES, FIXED, "%, %%" [V(D), R(N), FirstLane] { Dup "dup" 0x4e00_0c00, }
    LANES, FIXED, "%, %[%]" [V(D), Element(N), Lane] { DupLane "dup" 0x4e00_0400, }
    INTS, FIXED, "%, %[%]" [F(D), Element(N), Lane] { DupScalar "dup" 0x5e00_0400, "mov" 0x5e00_0400, }
    INTS, BIT_30, "%, %[%]" [R(D), Element(N), Lane] { Umov "umov" 0x0e00_3c00, }
    WORDS, BIT_30, "%, %[%]" [R(D), Element(N), Lane] { "mov" 0x0e00_3c00, }
    S8 | S16, FIXED, "%, %[%]" [W(D), Element(N), Lane] { "smov" 0x0e00_2c00, }
    NARROW, FIXED, "%, %[%]" [X(D), Element(N), Lane] { "smov" 0x4e00_2c00, }
    INTS, FIXED, "%[%], %" [Element(D), Lane, R(N)] { Ins "ins" 0x4e00_1c00, "mov" 0x4e00_1c00, }
    INTS, FIXED, "%[%], %[%]" [Element(D), Lane, Element(N), SourceLane] { InsLane "ins" 0x6e00_0400, "mov" 0x6e00_0400, }
    vectors(S8), FIXED, "%, %, %, #%" [V(D), V(N), V(M), FirstByte] { ExtV "ext" 0x6e00_0000, }
    vectors(S8), FIXED, "%, %, %" [V(D), At(0, &List(1, &V(N))), V(M)] { TblV "tbl" 0x4e00_0000, TbxV "tbx" 0x4e00_1000, }
    vectors(S8), FIXED, "%, %, %" [V(D), At(0, &List(2, &V(N))), V(M)] { "tbl" 0x4e00_2000, "tbx" 0x4e00_3000, }
    vectors(S8), FIXED, "%, %, %" [V(D), At(0, &List(3, &V(N))), V(M)] { "tbl" 0x4e00_4000, "tbx" 0x4e00_5000, }
    vectors(S8), FIXED, "%, %, %" [V(D), At(0, &List(4, &V(N))), V(M)] { "tbl" 0x4e00_6000, "tbx" 0x4e00_7000, }

    // Loads and stores of structures
    vectors(INTS), STRUCTURE, "%, [%]%" [List(1, &V(D)), Base, PastVectors(1)] { "ld1" 0x4c40_7000, "st1" 0x4c00_7000, }
    vectors(INTS), STRUCTURE, "%, [%]%" [List(2, &V(D)), Base, PastVectors(2)] { "ld1" 0x4c40_a000, "st1" 0x4c00_a000, }
    vectors(INTS), STRUCTURE, "%, [%]%" [List(3, &V(D)), Base, PastVectors(3)] { "ld1" 0x4c40_6000, "st1" 0x4c00_6000, }
    vectors(INTS), STRUCTURE, "%, [%]%" [List(4, &V(D)), Base, PastVectors(4)] { "ld1" 0x4c40_2000, "st1" 0x4c00_2000, }
    LANES, STRUCTURE, "%, [%]%" [List(2, &V(D)), Base, PastVectors(2)] { "ld2" 0x4c40_8000, "st2" 0x4c00_8000, }
    LANES, STRUCTURE, "%, [%]%" [List(3, &V(D)), Base, PastVectors(3)] { "ld3" 0x4c40_4000, "st3" 0x4c00_4000, }
    LANES, STRUCTURE, "%, [%]%" [List(4, &V(D)), Base, PastVectors(4)] { "ld4" 0x4c40_0000, "st4" 0x4c00_0000, }
    vectors(INTS), STRUCTURE, "%, [%]%" [List(1, &V(D)), Base, PastLanes(1)] { "ld1r" 0x4d40_c000, }
    vectors(INTS), STRUCTURE, "%, [%]%" [List(2, &V(D)), Base, PastLanes(2)] { "ld2r" 0x4d60_c000, }
    vectors(INTS), STRUCTURE, "%, [%]%" [List(3, &V(D)), Base, PastLanes(3)] { "ld3r" 0x4d40_e000, }
    vectors(INTS), STRUCTURE, "%, [%]%" [List(4, &V(D)), Base, PastLanes(4)] { "ld4r" 0x4d60_e000, }
    INTS, STRUCTURE_LANE, "%[%], [%]%" [List(1, &Element(D)), StoredLane, Base, PastLanes(1)] { "ld1" 0x0d40_0000, "st1" 0x0d00_0000, }
    INTS, STRUCTURE_LANE, "%[%], [%]%" [List(2, &Element(D)), StoredLane, Base, PastLanes(2)] { "ld2" 0x0d60_0000, "st2" 0x0d20_0000, }
    INTS, STRUCTURE_LANE, "%[%], [%]%" [List(3, &Element(D)), StoredLane, Base, PastLanes(3)] { "ld3" 0x0d40_2000, "st3" 0x0d00_2000, }
    INTS, STRUCTURE_LANE, "%[%], [%]%" [List(4, &Element(D)), StoredLane, Base, PastLanes(4)] { "ld4" 0x0d60_2000, "st4" 0x0d20_2000, }

    // Cryptography
    S8, FIXED, "%, %" [V(D), V(N)] { "aese" 0x4e28_4800, "aesd" 0x4e28_5800, "aesmc" 0x4e28_6800, "aesimc" 0x4e28_7800, }
    S32, FIXED, "%, %" [F(D), F(N)] { "sha1h" 0x5e28_0800, }
    S32, FIXED, "%, %" [V(D), V(N)] { "sha1su1" 0x5e28_1800, "sha256su0" 0x5e28_2800, "sm4e" 0xcec0_8400, }
    S32, FIXED, "%, %, %" [At(4, &F(D)), F(N), V(M)] { "sha1c" 0x5e00_0000, "sha1p" 0x5e00_1000, "sha1m" 0x5e00_2000, }
    S32, FIXED, "%, %, %" [At(4, &F(D)), At(4, &F(N)), V(M)] { "sha256h" 0x5e00_4000, "sha256h2" 0x5e00_5000, }
    S32, FIXED, "%, %, %" [V(D), V(N), V(M)] {
        "sha1su0" 0x5e00_3000, "sha256su1" 0x5e00_6000, "sm3partw1" 0xce60_c000, "sm3partw2" 0xce60_c400,
        "sm4ekey" 0xce60_c800,
    }
    S64, FIXED, "%, %, %" [At(4, &F(D)), At(4, &F(N)), V(M)] { "sha512h" 0xce60_8000, "sha512h2" 0xce60_8400, }
    S64, FIXED, "%, %" [V(D), V(N)] { "sha512su0" 0xcec0_8000, }
    S64, FIXED, "%, %, %" [V(D), V(N), V(M)] { "sha512su1" 0xce60_8800, "rax1" 0xce60_8c00, }
    S64, FIXED, "%, %, %, #%" [V(D), V(N), V(M), Position(10)] { "xar" 0xce80_0000, }
    S8, FIXED, "%, %, %, %" [V(D), V(N), V(M), V(A)] { "eor3" 0xce00_0000, "bcax" 0xce20_0000, }
    S32, FIXED, "%, %, %, %" [V(D), V(N), V(M), V(A)] { "sm3ss1" 0xce40_0000, }
    S32, FIXED, "%, %, %[%]" [V(D), V(N), Element(M), Unsigned(12, 2)] {
        "sm3tt1a" 0xce40_8000, "sm3tt1b" 0xce40_8400, "sm3tt2a" 0xce40_8800, "sm3tt2b" 0xce40_8c00,
    }
}
