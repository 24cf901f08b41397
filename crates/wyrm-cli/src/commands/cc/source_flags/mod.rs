//! The flags that shape how C becomes IR.
//!
//! Like clang, wyrm accepts them beside IR, where they have no effect, so that a build can pass the
//! same flags to every step.

mod diagnostics;
mod floats;
mod hardening;
mod preprocessor;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use wyrm::c::{
    Checks, CodeOptions, Contraction, FunctionFlags, LanguageOptions, Options, TlsModel, Visibility,
};
use wyrm::{Arch, OptLevel};

pub use self::diagnostics::DIAGNOSTICS;
pub use self::floats::FLOATS;
pub use self::hardening::HARDENING;
pub use self::preprocessor::{DEPENDENCIES, PREPROCESSOR};
use super::dependencies::Dependencies;
use super::flags::{Cc, Row};
use crate::flags::Form::{Joined, Switch};
use crate::flags::{choose, set, text};

/// What cannot be settled until all flags have been read.
#[derive(Default)]
pub struct SourceFlags {
    /// The architecture whose flag asked to protect control flow.
    protected_arch: Option<Arch>,
    pub dependencies: Dependencies,
    /// Whether any protection was asked for.
    pub hardens: bool,
    /// Whether any flag has chosen a level of optimization.
    pub has_level: bool,
    /// These are read in this order, after all of `-D` and `-U`.
    macro_files: Vec<PathBuf>,
    precompiled: Option<PathBuf>,
    includes: Vec<PathBuf>,
    /// `-mdaz-ftz`, and whether the other flags imply it.
    flushes_subnormals: Option<bool>,
    has_unsafe_math: bool,
    /// Only `-Ofast` has asked for fast math, so another level takes it back.
    is_fast_by_level: bool,
    /// `-ffp-contract=`, which comes back when fast math ends.
    contraction: Option<Contraction>,
    has_trigraphs: Option<bool>,
    has_colours: Option<bool>,
    has_unwind_tables: Option<bool>,
    has_asynchronous_tables: Option<bool>,
    has_rounding_modes: bool,
    has_float_exceptions: bool,
    sanitized: Checks,
    trapping: Checks,
    unknown_warnings: Vec<String>,
    /// What `-Wno-unknown-warning-option` and its `-Werror=` form say.
    ignores_unknown_warnings: bool,
    refuses_unknown_warnings: Option<bool>,
}

impl Cc {
    fn c(&mut self) -> &mut Options {
        &mut self.common.options.c
    }

    fn language(&mut self) -> &mut LanguageOptions {
        &mut self.c().language
    }

    fn code(&mut self) -> &mut CodeOptions {
        &mut self.c().code
    }

    /// Works out what depends on several flags, or on the environment.
    pub fn settle_source_flags(&mut self) -> Result<()> {
        let (flags, c) = (&self.source, &mut self.common.options.c);
        let dialect = &mut c.language.dialect;
        dialect.has_trigraphs =
            flags.has_trigraphs.unwrap_or(!dialect.is_gnu && dialect.year < 2023);
        c.language.has_gnu89_inline |= dialect.year < 1999;
        let is_asynchronous = flags.has_asynchronous_tables.unwrap_or(!c.language.is_freestanding);
        let is_synchronous = !is_asynchronous && flags.has_unwind_tables == Some(true);
        c.code.function_flags.set(FunctionFlags::UWTABLE, is_asynchronous);
        c.code.function_flags.set(FunctionFlags::UWTABLE_SYNC, is_synchronous);
        self.settle_floats();
        self.settle_hardening()?;
        self.settle_preprocessor()?;
        self.settle_diagnostics()
    }

    pub(super) fn optimize(&mut self, level: OptLevel) -> Result<()> {
        self.source.has_level = true;
        if self.source.is_fast_by_level {
            self.fast_math(false)?;
        }
        set(&mut self.common.options.level, level)
    }

    fn standard(&mut self, name: &str) -> Result<()> {
        if name.to_ascii_lowercase().starts_with("cl") {
            return self.opencl_standard(name);
        }
        let (is_gnu, year) = match name.strip_prefix("gnu") {
            Some(year) => (true, year),
            None => (false, name.strip_prefix('c').or(name.strip_prefix("iso9899:")).unwrap_or("")),
        };
        let year = match year {
            "89" | "90" | "1990" | "199409" => 1989,
            "99" | "9x" | "1999" => 1999,
            "11" | "1x" | "2011" => 2011,
            "17" | "18" | "2017" | "2018" => 2017,
            "23" | "2x" | "2024" => 2023,
            // It describes IR that came from C++.
            _ if year.starts_with("++") => return Ok(()),
            _ => bail!("wyrm supports c89, c99, c11, c17 and c23, and their gnu forms"),
        };
        let dialect = &mut self.language().dialect;
        (dialect.is_gnu, dialect.year) = (is_gnu, year);
        Ok(())
    }

    fn function_flag(&mut self, flag: FunctionFlags, is_on: bool) -> Result<()> {
        self.code().function_flags.set(flag, is_on);
        Ok(())
    }

    fn wrap(&mut self, wraps: bool) -> Result<()> {
        self.code().integers_wrap = wraps;
        set(&mut self.code().pointers_wrap, wraps)
    }
}

#[rustfmt::skip]
pub const LANGUAGE: &[Row] = &[
    Row::new("-std=", Joined, |c, v| c.standard(text(v)?))
        .help("c89|c99|c11|c17|c23|gnu89|gnu99|gnu11|gnu17|gnu23", "The dialect; the default is gnu17"),
    Row::new("--std=", Joined, |c, v| c.standard(text(v)?)),
    Row::new("-ansi", Switch, |c, _| c.standard("c89")),
    Row::new("-fsigned-char -fno-unsigned-char", Switch, |c, _| { c.c().forces_signed_char = true; set(&mut c.language().dialect.char_is_signed, true) }),
    Row::new("-funsigned-char -fno-signed-char", Switch, |c, _| set(&mut c.language().dialect.char_is_signed, false))
        .help("", "Make plain char unsigned"),
    Row::new("-fshort-enums", Switch, |c, _| set(&mut c.language().has_short_enums, true)),
    Row::new("-fno-short-enums", Switch, |c, _| set(&mut c.language().has_short_enums, false)),
    Row::new("-fms-extensions", Switch, |c, _| set(&mut c.language().has_ms_extensions, true)),
    Row::new("-fno-ms-extensions", Switch, |c, _| set(&mut c.language().has_ms_extensions, false)),
    Row::new("-fgnu89-inline", Switch, |c, _| set(&mut c.language().has_gnu89_inline, true)),
    Row::new("-fno-gnu89-inline", Switch, |c, _| set(&mut c.language().has_gnu89_inline, false)),
    Row::new("-fcommon", Switch, |c, _| set(&mut c.language().has_common_symbols, true))
        .help("", "Let several files define a variable without an initializer"),
    Row::new("-fno-common", Switch, |c, _| set(&mut c.language().has_common_symbols, false)),
    Row::new("-ffreestanding", Switch, |c, _| set(&mut c.language().is_freestanding, true)).help("", "Assume no C library"),
    Row::new("-fhosted", Switch, |c, _| set(&mut c.language().is_freestanding, false)),
    Row::new("-fbuiltin", Switch, |c, _| set(&mut c.language().has_no_builtins, false)),
    Row::new("-fno-builtin", Switch, |c, _| set(&mut c.language().has_no_builtins, true))
        .help("", "Assume nothing of library functions; -fno-builtin-NAME, of one"),
    Row::new("-fno-builtin-", Joined, |c, v| text(v).map(|name| c.language().disabled_builtins.push(name.into()))),
    Row::new("-fpack-struct", Switch, |c, _| set(&mut c.language().struct_packing, Some(1))),
    Row::new("-fpack-struct=", Joined, |c, v| {
        set(&mut c.language().struct_packing, Some(choose(v, &[("1", 1), ("2", 2), ("4", 4), ("8", 8), ("16", 16)])?))
    }),
    // What wyrm does anyway, and flags for C++.
    Row::accept("-fdollars-in-identifiers -fasm -fsigned-bitfields -frtti -fno-rtti -fvisibility-inlines-hidden", Switch),
];

const VISIBILITIES: &[(&str, Visibility)] = &[
    ("default", Visibility::Default),
    ("hidden", Visibility::Hidden),
    ("internal", Visibility::Hidden),
    ("protected", Visibility::Protected),
];

const TLS_MODELS: &[(&str, TlsModel)] = &[
    ("global-dynamic", TlsModel::GeneralDynamic),
    ("local-dynamic", TlsModel::LocalDynamic),
    ("initial-exec", TlsModel::InitialExec),
    ("local-exec", TlsModel::LocalExec),
];

#[rustfmt::skip]
pub const TRANSLATION: &[Row] = &[
    Row::new("-fvisibility=", Joined, |c, v| set(&mut c.code().visibility, choose(v, VISIBILITIES)?))
        .help("default|hidden|protected", "What a shared library exports unless an attribute says"),
    Row::new("-ftls-model=", Joined, |c, v| set(&mut c.code().tls_model, choose(v, TLS_MODELS)?)),
    Row::new("-fplt", Switch, |c, _| set(&mut c.code().binds_lazily, true)),
    Row::new("-fno-plt", Switch, |c, _| set(&mut c.code().binds_lazily, false)).help("", "Call shared libraries through the GOT"),
    Row::new("-fstrict-aliasing", Switch, |c, _| set(&mut c.code().has_strict_aliasing, true)),
    Row::new("-fno-strict-aliasing", Switch, |c, _| set(&mut c.code().has_strict_aliasing, false))
        .help("", "Let pointers of any types alias"),
    Row::new("-fwrapv", Switch, |c, _| set(&mut c.code().integers_wrap, true)).help("", "Let signed integers wrap around"),
    Row::new("-fno-wrapv", Switch, |c, _| set(&mut c.code().integers_wrap, false)),
    Row::new("-fwrapv-pointer", Switch, |c, _| set(&mut c.code().pointers_wrap, true)),
    Row::new("-fstrict-overflow", Switch, |c, _| c.wrap(false)),
    Row::new("-fno-strict-overflow", Switch, |c, _| c.wrap(true)),
    Row::new("-fdelete-null-pointer-checks", Switch, |c, _| c.function_flag(FunctionFlags::NULL_POINTER_IS_VALID, false)),
    Row::new("-fno-delete-null-pointer-checks", Switch, |c, _| c.function_flag(FunctionFlags::NULL_POINTER_IS_VALID, true)),
    Row::new("-finline -finline-functions", Switch, |c, _| c.function_flag(FunctionFlags::NOINLINE, false)),
    Row::new("-fno-inline -fno-inline-functions", Switch, |c, _| c.function_flag(FunctionFlags::NOINLINE, true)),
    Row::new("-foptimize-sibling-calls", Switch, |c, _| set(&mut c.code().makes_tail_calls, true)),
    Row::new("-fno-optimize-sibling-calls", Switch, |c, _| set(&mut c.code().makes_tail_calls, false)),
    Row::new("-fjump-tables", Switch, |c, _| set(&mut c.code().makes_jump_tables, true)),
    Row::new("-fno-jump-tables", Switch, |c, _| set(&mut c.code().makes_jump_tables, false)),
    Row::accept("-falign-functions", Switch),
    Row::new("-falign-functions=", Joined, |c, v| {
        let bytes = text(v)?.parse::<u16>()?.checked_next_power_of_two().context("it is too large")?;
        set(&mut c.code().function_align, bytes.into())
    }),
    Row::new("-fomit-frame-pointer", Switch, |c, _| set(&mut c.c().keeps_frame_pointer, Some(false))),
    Row::new("-fno-omit-frame-pointer", Switch, |c, _| set(&mut c.c().keeps_frame_pointer, Some(true)))
        .help("", "Keep the frame pointer, for profilers"),
    Row::new("-mred-zone", Switch, |c, _| c.function_flag(FunctionFlags::NOREDZONE, false)),
    Row::new("-mno-red-zone", Switch, |c, _| c.function_flag(FunctionFlags::NOREDZONE, true)),
    Row::new("-fexceptions", Switch, |c, _| set(&mut c.code().has_exceptions, true)).help("", "Run cleanups when a call unwinds"),
    Row::new("-fno-exceptions", Switch, |c, _| set(&mut c.code().has_exceptions, false)),
    Row::new("-funwind-tables", Switch, |c, _| set(&mut c.source.has_unwind_tables, Some(true))),
    Row::new("-fno-unwind-tables", Switch, |c, _| set(&mut c.source.has_unwind_tables, Some(false))),
    Row::new("-fasynchronous-unwind-tables", Switch, |c, _| set(&mut c.source.has_asynchronous_tables, Some(true))),
    Row::new("-fno-asynchronous-unwind-tables", Switch, |c, _| set(&mut c.source.has_asynchronous_tables, Some(false))),
    // Any correct code satisfies these.
    Row::accept("-fno-semantic-interposition -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -fno-ident
        -fident -fmerge-all-constants -fno-merge-all-constants -fstrict-enums", Switch),
];
