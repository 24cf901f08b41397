//! The predefined macros.
//!
//! wyrm says that it is clang 22, and so GNU C 4.2.1. Without the GNU macros glibc erases the
//! attributes that lay out its structures; with a newer GNU version it needs extensions that clang
//! lacks too. `__wyrm__` tells the two apart.

use std::io::Write;

use wyrm_ir::target::{Arch, Features, RelocationModel, riscv};
use wyrm_ir::{Flags, FlowProtection, FnFlags};

use crate::lower::CodeOptions;
use crate::options::Options;

/// The version of clang whose macros and flags wyrm has.
pub const CLANG_VERSION: &str = "22.1.0";

/// Code takes such a macro as a promise of intrinsics, so a feature without headers gets none.
const FEATURE_MACROS: &[(Features, &str)] = &[
    (Features::SSE, "__SSE__"),
    (Features::SSE, "__SSE_MATH__"),
    (Features::SSE2, "__SSE2__"),
    (Features::SSE2, "__SSE2_MATH__"),
    (Features::SSE3, "__SSE3__"),
    (Features::SSSE3, "__SSSE3__"),
    (Features::SSE4_1, "__SSE4_1__"),
    (Features::SSE4_2, "__SSE4_2__"),
    (Features::CRC32, "__CRC32__"),
    (Features::AVX, "__AVX__"),
    (Features::AVX2, "__AVX2__"),
    (Features::FMA, "__FMA__"),
    (Features::F16C, "__F16C__"),
    (Features::MOVBE, "__MOVBE__"),
    (Features::ADX, "__ADX__"),
    (Features::AES, "__AES__"),
    (Features::PCLMUL, "__PCLMUL__"),
    (Features::SHA, "__SHA__"),
    (Features::POPCNT, "__POPCNT__"),
    (Features::LZCNT, "__LZCNT__"),
    (Features::BMI, "__BMI__"),
    (Features::BMI2, "__BMI2__"),
    (Features::CX16, "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16"),
];

const ARM_FEATURE_MACROS: &[(Features, &str)] = &[
    (Features::AES, "__ARM_FEATURE_AES"),
    (Features::LSE, "__ARM_FEATURE_ATOMICS"),
    (Features::CRC32, "__ARM_FEATURE_CRC32"),
    (Features::AES.union(Features::SHA), "__ARM_FEATURE_CRYPTO"),
    (Features::DOT_PRODUCT, "__ARM_FEATURE_DOTPROD"),
    (Features::FRINT, "__ARM_FEATURE_FRINT"),
    (Features::RDM, "__ARM_FEATURE_QRDMX"),
    (Features::SHA, "__ARM_FEATURE_SHA2"),
    (Features::SHA3, "__ARM_FEATURE_SHA3"),
    (Features::SHA3, "__ARM_FEATURE_SHA512"),
];

/// The directives that define the macros.
pub fn predefined_macros(language: &Options, code: &CodeOptions) -> Vec<u8> {
    let (dialect, flags) = (language.dialect, code.function_flags);
    let (arch, protection) = (language.target.arch, code.flow_protection);
    let is_linux = language.target.triple.contains("linux");
    let is_movable = code.relocation_model != RelocationModel::Static;
    let is_pie = code.relocation_model == RelocationModel::Pie;
    let has_gnu_inline = language.has_gnu89_inline || dialect.year < 1999;
    let standard = match dialect.year {
        1999 => "199901L",
        2011 => "201112L",
        2017 => "201710L",
        _ => "202311L",
    };
    let version = format!("\"{CLANG_VERSION} (wyrm {})\"", env!("CARGO_PKG_VERSION"));
    let bit = |holds| if holds { "1" } else { "0" };
    let valued = [
        (true, "__clang_version__", &*version),
        (true, "__VERSION__", &format!("\"wyrm Clang {}", &version[1..])),
        (true, "__STDC_HOSTED__", bit(!language.is_freestanding)),
        (true, "__FINITE_MATH_ONLY__", bit(code.fast_math.contains(Flags::NNAN | Flags::NINF))),
        (dialect.year >= 1999 && !dialect.is_assembly, "__STDC_VERSION__", standard),
        (dialect.year >= 2023, "__CHAR8_TYPE__", "unsigned char"),
        (!protection.is_empty() && arch == Arch::X86_64, "__CET__", &protection.bits().to_string()),
        (is_movable, "__PIC__", "2"),
        (is_movable, "__pic__", "2"),
        (is_pie, "__PIE__", "2"),
        (is_pie, "__pie__", "2"),
        (flags.contains(FnFlags::SSPSTRONG), "__SSP_STRONG__", "2"),
        (flags.contains(FnFlags::SSPREQ), "__SSP_ALL__", "3"),
    ];
    let is_fast = code.fast_math.contains(Flags::FAST_MATH - Flags::CONTRACT);
    let switches = [
        (
            arch == Arch::AArch64 && protection.contains(FlowProtection::BRANCH),
            "__ARM_FEATURE_BTI_DEFAULT",
        ),
        (
            arch == Arch::AArch64 && protection.contains(FlowProtection::RETURN),
            "__ARM_FEATURE_PAC_DEFAULT",
        ),
        (is_linux, "__linux__"),
        (is_linux, "__linux"),
        (is_linux, "__gnu_linux__"),
        (is_linux, "__unix__"),
        (is_linux, "__unix"),
        (is_linux && dialect.is_gnu, "linux"),
        (is_linux && dialect.is_gnu, "unix"),
        (dialect.is_assembly, "__ASSEMBLER__"),
        (!dialect.is_gnu, "__STRICT_ANSI__"),
        (!dialect.char_is_signed, "__CHAR_UNSIGNED__"),
        (has_gnu_inline, "__GNUC_GNU_INLINE__"),
        (!has_gnu_inline, "__GNUC_STDC_INLINE__"),
        (code.optimizes, "__OPTIMIZE__"),
        (flags.contains(FnFlags::OPTSIZE), "__OPTIMIZE_SIZE__"),
        (!code.optimizes || flags.contains(FnFlags::NOINLINE), "__NO_INLINE__"),
        (flags.contains(FnFlags::SSP), "__SSP__"),
        (code.has_exceptions, "__EXCEPTIONS"),
        (language.has_no_math_errno, "__NO_MATH_ERRNO__"),
        (is_fast && language.has_no_math_errno, "__FAST_MATH__"),
    ];
    let features = match arch {
        Arch::X86_64 => FEATURE_MACROS,
        Arch::AArch64 => ARM_FEATURE_MACROS,
        _ => &[],
    };
    let features = features.iter().map(|&(it, name)| (language.target.features.contains(it), name));
    let switches = switches.into_iter().chain(features).map(|(holds, name)| (holds, name, "1"));

    let own: &[u8] = match arch {
        Arch::Amdgpu | Arch::Nvptx | Arch::Spir | Arch::R600 => &super::opencl::macros(language),
        Arch::X86_64 => include_bytes!("x86_64.h"),
        Arch::RiscV64 => concat!(include_str!("binary128.h"), include_str!("riscv64.h")).as_bytes(),
        _ => concat!(include_str!("binary128.h"), include_str!("aarch64.h")).as_bytes(),
    };
    let mut text = [include_bytes!("common.h"), own].concat();
    if arch == Arch::RiscV64 {
        text.extend(riscv_macros(language.target.features).bytes());
    }
    for (_, name, value) in valued.into_iter().chain(switches).filter(|&(holds, ..)| holds) {
        writeln!(text, "#define {name} {value}").expect("a vector takes any text");
    }
    text
}

/// `__riscv_vector` would promise a header, so it is left out.
fn riscv_macros(features: Features) -> String {
    let has = |feature| features.contains(feature);
    let abi = match riscv::abi_name(features) {
        "lp64d" => "float_abi_double",
        "lp64f" => "float_abi_single",
        _ => "float_abi_soft",
    };
    let facts = [
        (true, abi, 1),
        (true, if has(Features::MISALIGNED) { "misaligned_fast" } else { "misaligned_avoid" }, 1),
        (has(Features::RV_M), "mul", 1),
        (has(Features::RV_M), "div", 1),
        (has(Features::RV_M), "muldiv", 1),
        (has(Features::RV_A), "atomic", 1),
        (has(Features::RV_C), "compressed", 1),
        (has(Features::RV_F), "fdiv", 1),
        (has(Features::RV_F), "fsqrt", 1),
        (has(Features::RV_F), "flen", if has(Features::RV_D) { 64 } else { 32 }),
    ];
    let versions = riscv::EXTENSIONS.map(|(name, (major, minor), feature)| {
        (has(feature), name, 1_000_000 * major + 1000 * minor)
    });
    let defined = facts.into_iter().chain(versions).filter(|it| it.0);
    defined.map(|(_, name, value)| format!("#define __riscv_{name} {value}\n")).collect()
}
