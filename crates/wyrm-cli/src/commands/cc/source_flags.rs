//! The flags that shape how C becomes IR.
//!
//! Like clang, wyrm accepts them beside IR, where they have no effect, so that a build can pass the
//! same flags to every step.

use std::ffi::OsStr;
use std::io::IsTerminal;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use wyrm::c::{
    AutoInit, Checks, CodeOptions, Contraction, FlexibleArrays, FloatFlags, Folders, FunctionFlags,
    LanguageOptions, Options, TlsModel, Visibility,
};
use wyrm::{Arch, FlowProtection, OptLevel};

use super::debug_flags::prefix_map;
use super::dependencies::{Dependencies, Mode, escape};
use super::flags::{Cc, Row, Stage, add_path};
use super::precompiled;
use crate::commands::add_passes;
use crate::flags::Form::{Either, Equals, Joined, Optional, Separate, Switch};
use crate::flags::{choose, nearest, set, text};

/// The names of clang's warnings. Those that wyrm does not have are accepted all the same.
const CLANG_WARNINGS: &str = include_str!("clang-warnings.txt");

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

impl SourceFlags {
    fn include_directives(&self) -> Result<Vec<u8>> {
        let directive = |name: &str, path: &Path, end: &str| {
            let bytes = path.as_os_str().as_bytes();
            let is_plain = !bytes.iter().any(|byte| b"\"\n\r".contains(byte));
            ensure!(is_plain, "cannot include {path:?}, whose name holds a quote or a line break");
            Ok([name.as_bytes(), b" \"", bytes, b"\"\n", end.as_bytes()].concat())
        };
        // CMake names the header as well as its precompiled form.
        let is_new = |path: &&PathBuf| {
            self.precompiled.is_none() || path.canonicalize().ok() != self.precompiled
        };
        let macros = self.macro_files.iter().map(|it| directive("#__include_macros", it, "##\n"));
        let headers = self.precompiled.iter().chain(self.includes.iter().filter(is_new));
        let all = macros.chain(headers.map(|it| directive("#include", it, "")));
        Ok(all.collect::<Result<Vec<_>>>()?.concat())
    }
}

impl Cc {
    fn protect_flow(&mut self, arch: Arch, protection: FlowProtection) -> Result<()> {
        self.source.protected_arch = (!protection.is_empty()).then_some(arch);
        set(&mut self.common.options.flow_protection, protection)
    }

    fn c(&mut self) -> &mut Options {
        &mut self.common.options.c
    }

    fn language(&mut self) -> &mut LanguageOptions {
        &mut self.c().language
    }

    fn code(&mut self) -> &mut CodeOptions {
        &mut self.c().code
    }

    fn folders(&mut self) -> &mut Folders {
        &mut self.c().folders
    }

    /// Works out what depends on several flags, or on the environment.
    pub fn settle_source_flags(&mut self) -> Result<()> {
        let arch = self.common.options.triple.as_deref().and_then(Arch::of_triple);
        if let Some(own) = self.source.protected_arch
            && arch.unwrap_or_default() != own
        {
            let flag = if own == Arch::X86_64 { "-fcf-protection" } else { "-mbranch-protection" };
            bail!("{flag} is not for this target");
        }
        let (flags, c) = (&self.source, &mut self.common.options.c);
        c.directives.extend(flags.include_directives()?);
        c.folders.root = c.folders.root.take().or(self.link.sysroot.clone());
        // A library must not change the arithmetic of the program that loads it.
        self.link.flushes_subnormals =
            flags.flushes_subnormals.unwrap_or(flags.has_unsafe_math && !self.link.shared);
        let dialect = &mut c.language.dialect;
        dialect.has_trigraphs =
            flags.has_trigraphs.unwrap_or(!dialect.is_gnu && dialect.year < 2023);
        c.language.has_gnu89_inline |= dialect.year < 1999;
        c.has_colours = flags.has_colours.unwrap_or_else(|| {
            let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty());
            let is_dumb = std::env::var_os("TERM").is_none_or(|it| it == "dumb");
            !is_unwanted && !is_dumb && std::io::stderr().is_terminal()
        });
        c.time = time()?;
        for (variable, folders) in
            [("CPATH", &mut c.folders.user), ("C_INCLUDE_PATH", &mut c.folders.system)]
        {
            let list = std::env::var_os(variable).filter(|list| !list.is_empty());
            let named = list.iter().flat_map(std::env::split_paths);
            folders.extend(named.map(|it| if it == *"" { PathBuf::from(".") } else { it }));
        }

        let is_asynchronous = flags.has_asynchronous_tables.unwrap_or(!c.language.is_freestanding);
        let is_synchronous = !is_asynchronous && flags.has_unwind_tables == Some(true);
        c.code.function_flags.set(FunctionFlags::UWTABLE, is_asynchronous);
        c.code.function_flags.set(FunctionFlags::UWTABLE_SYNC, is_synchronous);
        c.code.has_strict_floats = flags.has_rounding_modes || flags.has_float_exceptions;
        c.language.has_rounding_modes = flags.has_rounding_modes;
        ensure!(
            flags.trapping.contains(flags.sanitized),
            "wyrm has no sanitizer run-time library; add -fsanitize-trap=all to make failed checks trap"
        );
        c.code.checks |= flags.sanitized;

        // clang++ says so itself.
        let is_quiet =
            flags.ignores_unknown_warnings || c.warnings.is_silent || self.front_end.is_some();
        for flag in flags.unknown_warnings.iter().filter(|_| !is_quiet) {
            let prefixes = ["no-error=", "error=", "no-", ""];
            let prefix = prefixes.into_iter().find(|it| flag.starts_with(it)).unwrap_or_default();
            let advice = nearest(&flag[prefix.len()..], CLANG_WARNINGS.split_ascii_whitespace())
                .map_or(String::new(), |name| format!("; did you mean '-W{prefix}{name}'?"));
            let message = format!("unknown warning option '-W{flag}'{advice}");
            if flags.refuses_unknown_warnings.unwrap_or(c.warnings.all_are_errors) {
                bail!("{message} [-Werror,-Wunknown-warning-option]");
            }
            eprintln!("warning: {message} [-Wunknown-warning-option]");
        }
        Ok(())
    }

    /// `-D`
    pub fn define(&mut self, definition: &OsStr) -> Result<()> {
        let mut parts = first_line(definition).splitn(2, |&byte| byte == b'=');
        let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
        // The comment keeps a backslash at the end from joining the next line.
        let end: &[u8] = if value.trim_ascii_end().ends_with(b"\\") { b"/**/\n" } else { b"\n" };
        self.c().directives.extend([b"#define ", name, b" ", value, end].concat());
        Ok(())
    }

    fn undefine(&mut self, name: &OsStr) -> Result<()> {
        self.c().directives.extend([b"#undef ", first_line(name), b"\n"].concat());
        Ok(())
    }

    pub(super) fn map_prefix(&mut self, mapping: &OsStr) -> Result<()> {
        prefix_map(mapping).map(|map| self.c().prefix_maps.push(map))
    }

    /// `-Wp,`, in the forms that builds use.
    fn pass_to_preprocessor(&mut self, list: &OsStr) -> Result<()> {
        let mut flags = list.as_bytes().split(|&byte| byte == b',');
        while let Some(flag) = flags.next() {
            match flag {
                [b'-', b'D', rest @ ..] => self.define(OsStr::from_bytes(rest))?,
                [b'-', b'U', rest @ ..] => self.undefine(OsStr::from_bytes(rest))?,
                b"-MD" | b"-MMD" => {
                    self.list_dependencies(Mode::Beside, flag == b"-MMD")?;
                    self.source.dependencies.file =
                        flags.next().map(|it| OsStr::from_bytes(it).into());
                }
                _ => bail!("wyrm supports -D, -U, -MD and -MMD there"),
            }
        }
        Ok(())
    }

    fn list_dependencies(&mut self, mode: Mode, omits_system_headers: bool) -> Result<()> {
        self.source.dependencies.mode = mode;
        self.source.dependencies.omits_system_headers = omits_system_headers;
        if mode == Mode::Instead { self.stop_after(Stage::Preprocess) } else { Ok(()) }
    }

    fn add_target(&mut self, target: Vec<u8>) -> Result<()> {
        self.source.dependencies.targets.push(target);
        Ok(())
    }

    pub(super) fn optimize(&mut self, level: OptLevel) -> Result<()> {
        self.source.has_level = true;
        if self.source.is_fast_by_level {
            self.fast_math(false)?;
        }
        set(&mut self.common.options.level, level)
    }

    /// `-Ofast`
    fn optimize_with_fast_math(&mut self) -> Result<()> {
        self.optimize(OptLevel::O3)?;
        let was_fast = self.source.has_unsafe_math;
        self.fast_math(true).and(set(&mut self.source.is_fast_by_level, !was_fast))
    }

    fn contract(&mut self, contraction: Contraction) -> Result<()> {
        self.source.contraction = Some(contraction);
        set(&mut self.code().contraction, contraction)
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

    /// What follows `-W`.
    fn warning(&mut self, flag: &str) -> Result<()> {
        let flag = match flag {
            "" => "extra",
            "error-implicit-function-declaration" => "error=implicit-function-declaration",
            _ => flag,
        };
        let positive = flag.strip_prefix("no-").unwrap_or(flag);
        let name = positive.strip_prefix("error=").unwrap_or(positive);
        if name == "unknown-warning-option" && name == positive {
            self.source.ignores_unknown_warnings = flag != positive;
        } else if name == "unknown-warning-option" {
            self.source.refuses_unknown_warnings = Some(flag == positive);
            self.source.ignores_unknown_warnings &= flag != positive;
        }
        // A name such as `frame-larger-than=` takes any value.
        let stem = name.split_inclusive('=').next().unwrap_or(name);
        if !self.c().warnings.apply(flag) && !is_clang_warning(name) && !is_clang_warning(stem) {
            self.source.unknown_warnings.push(flag.to_owned());
        }
        Ok(())
    }

    fn function_flag(&mut self, flag: FunctionFlags, is_on: bool) -> Result<()> {
        self.code().function_flags.set(flag, is_on);
        Ok(())
    }

    fn protect_stack(&mut self, level: FunctionFlags) -> Result<()> {
        self.source.hardens |= !level.is_empty();
        self.code().function_flags -=
            FunctionFlags::SSP | FunctionFlags::SSPSTRONG | FunctionFlags::SSPREQ;
        self.function_flag(level, true)
    }

    fn wrap(&mut self, wraps: bool) -> Result<()> {
        self.code().integers_wrap = wraps;
        set(&mut self.code().pointers_wrap, wraps)
    }

    pub(super) fn relax(&mut self, flags: FloatFlags, is_on: bool) -> Result<()> {
        self.code().fast_math.set(flags, is_on);
        Ok(())
    }

    pub(super) fn fast_math(&mut self, is_on: bool) -> Result<()> {
        self.language().has_no_math_errno = is_on;
        let careful = self.source.contraction.unwrap_or(Contraction::On);
        self.code().contraction = if is_on { Contraction::Fast } else { careful };
        self.source.is_fast_by_level = false;
        self.source.has_rounding_modes &= !is_on;
        self.source.has_float_exceptions &= !is_on;
        self.relax(FINITE, is_on).and(self.unsafe_math(is_on))
    }

    pub(super) fn unsafe_math(&mut self, is_on: bool) -> Result<()> {
        self.source.has_unsafe_math = is_on;
        self.relax(UNSAFE, is_on)
    }

    fn float_model(&mut self, model: &OsStr) -> Result<()> {
        let (is_fast, is_strict) = choose(
            model,
            &[("precise", (false, false)), ("strict", (false, true)), ("fast", (true, false))],
        )?;
        self.source.contraction = None;
        self.fast_math(is_fast)?;
        (self.source.has_rounding_modes, self.source.has_float_exceptions) = (is_strict, is_strict);
        self.relax(FINITE, false)
    }
}

fn is_clang_warning(name: &str) -> bool {
    let list = CLANG_WARNINGS.as_bytes();
    let is_edge = |at: usize| list.get(at).is_none_or(u8::is_ascii_whitespace);
    let is_word = |start: usize| is_edge(start.wrapping_sub(1)) && is_edge(start + name.len());
    !name.is_empty() && memchr::memmem::find_iter(list, name).any(is_word)
}

fn first_line(text: &OsStr) -> &[u8] {
    text.as_bytes().split(|byte| b"\n\r".contains(byte)).next().unwrap_or_default()
}

/// Now, unless a reproducible build says what time it is.
fn time() -> Result<i64> {
    /// The last second of the year 9999.
    const LATEST: i64 = 253_402_300_799;
    let Some(given) = std::env::var_os("SOURCE_DATE_EPOCH") else {
        return Ok(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs() as i64));
    };
    let seconds =
        given.to_str().and_then(|it| it.parse().ok()).filter(|it| (0..=LATEST).contains(it));
    seconds.with_context(|| format!("SOURCE_DATE_EPOCH must be a number from 0 to {LATEST}"))
}

/// Adds or removes the checks of a list. Only a list to trap on may name a whole group, since
/// wyrm has only part of `undefined`.
fn change_checks(
    checks: &mut Checks,
    list: &OsStr,
    is_on: bool,
    allows_groups: bool,
) -> Result<()> {
    for name in text(list)?.split(',') {
        let group = Checks::of_sanitizer(if name.is_empty() { "all" } else { name });
        match choose(name.as_ref(), Checks::NAMES) {
            Ok(named) => checks.set(named, is_on),
            Err(_) if allows_groups && !(is_on && group.is_empty()) => checks.set(group, is_on),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

#[rustfmt::skip]
pub const PREPROCESSOR: &[Row] = &[
    Row::new("-P", Switch, |c, _| set(&mut c.c().text.omits_line_markers, true)).help("", "With -E, write no line markers"),
    Row::new("-dM", Switch, |c, _| set(&mut c.c().text.lists_macros, true)).help("", "With -E, list the macros instead"),
    Row::new("-D", Either, Cc::define).help("NAME[=VALUE]", "Define a macro"),
    Row::new("-U", Either, Cc::undefine).help("NAME", "Undefine a macro"),
    Row::new("-undef", Switch, |c, _| set(&mut c.c().has_no_macros, true)),
    Row::new("-include", Either, |c, v| add_path(&mut c.source.includes, v)).help("FILE", "Include FILE first"),
    Row::new("--include", Equals, |c, v| add_path(&mut c.source.includes, v)),
    Row::new("-imacros", Either, |c, v| add_path(&mut c.source.macro_files, v)).help("FILE", "Likewise, but keep only its macros"),
    Row::new("-include-pch", Separate, |c, v| set(&mut c.source.precompiled, Some(precompiled::header(v.as_ref())?)))
        .help("FILE", "Include the header that FILE was made from with -x c-header"),
    Row::accept("-emit-pch -fpch-instantiate-templates -fpch-preprocess -fno-pch-timestamp -fminimize-whitespace
        -fno-working-directory", Switch),
    Row::new("-I", Either, |c, v| add_path(&mut c.folders().user, v)).help("DIR", "Look for headers in DIR"),
    Row::new("-isystem", Either, |c, v| add_path(&mut c.folders().system, v)).help("DIR", "Likewise, and give no warnings there"),
    Row::new("-iquote", Either, |c, v| add_path(&mut c.folders().quoted, v)).help("DIR", "Look there first, for #include \"...\" only"),
    Row::new("-idirafter", Either, |c, v| add_path(&mut c.folders().last, v)).help("DIR", "Look there last"),
    Row::new("--embed-dir", Equals, |c, v| add_path(&mut c.folders().embedded, v)),
    Row::new("-isysroot", Either, |c, v| set(&mut c.folders().root, Some(v.into()))),
    Row::new("-nostdlibinc", Switch, |c, _| set(&mut c.folders().omits_standard, true)),
    Row::new("-nobuiltininc", Switch, |c, _| set(&mut c.folders().omits_built_in, true)),
    Row::new("-nostdinc", Switch, |c, _| set(&mut c.folders().omits_standard, true).and(set(&mut c.folders().omits_built_in, true)))
        .help("", "Look only in the folders that flags name"),
    Row::new("-trigraphs -ftrigraphs", Switch, |c, _| set(&mut c.source.has_trigraphs, Some(true))),
    Row::new("-fno-trigraphs", Switch, |c, _| set(&mut c.source.has_trigraphs, Some(false))),
    Row::new("-fmacro-prefix-map=", Joined, Cc::map_prefix).help("OLD=NEW", "Replace the start of __FILE__"),
    Row::new("-finput-charset= -fexec-charset=", Joined, |_, v| choose(&v.to_ascii_lowercase(), &[("utf-8", ())])),
    Row::new("-Wp,", Joined, Cc::pass_to_preprocessor),
];

#[rustfmt::skip]
pub const DEPENDENCIES: &[Row] = &[
    Row::new("-M", Switch, |c, _| c.list_dependencies(Mode::Instead, false)).help("", "Write a rule for make instead of compiling"),
    Row::new("-MM", Switch, |c, _| c.list_dependencies(Mode::Instead, true)),
    Row::new("-MD", Switch, |c, _| c.list_dependencies(Mode::Beside, false)).help("", "Write that rule to a .d file, and compile"),
    Row::new("-MMD", Switch, |c, _| c.list_dependencies(Mode::Beside, true)).help("", "Likewise, without system headers"),
    Row::new("-MF", Either, |c, v| set(&mut c.source.dependencies.file, Some(v.into()))).help("FILE", "Write the rule to FILE"),
    Row::new("-MT", Either, |c, v| c.add_target(v.as_bytes().into())).help("TARGET", "Name the rule's target; -MQ also escapes it"),
    Row::new("-MQ", Either, |c, v| c.add_target(escape(v.as_ref())?)),
    Row::new("-MP", Switch, |c, _| set(&mut c.source.dependencies.has_phony_targets, true)).help("", "Add an empty rule for each header"),
    Row::new("-MG", Switch, |c, _| set(&mut c.c().allows_missing_headers, true)),
];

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

#[rustfmt::skip]
pub const DIAGNOSTICS: &[Row] = &[
    Row::new("-W", Joined, |c, v| c.warning(text(v)?)).help("NAME", "Turn a warning on; also -Wno-NAME, -Wall, -Werror[=NAME]"),
    Row::new("-w", Switch, |c, _| set(&mut c.c().warnings.is_silent, true)).help("", "Give no warnings"),
    Row::new("-pedantic --pedantic", Switch, |c, _| c.warning("pedantic")).help("", "Warn of extensions"),
    Row::new("-pedantic-errors", Switch, |c, _| c.warning("error=pedantic")),
    Row::new("-ferror-limit= -fmax-errors=", Joined, |c, v| set(&mut c.c().error_limit, text(v)?.parse()?))
        .help("N", "Stop after N errors, or with 0 never"),
    Row::new("-Wfatal-errors", Switch, |c, _| set(&mut c.c().error_limit, 1)),
    Row::new("-Rpass", Optional, |c, v| add_passes(&mut c.common.options.remarks.done, v))
        .help("REGEX", "Say what these passes did: inline, loop-vectorize, loop-unroll, loop-idiom"),
    Row::new("-Rpass-missed", Optional, |c, v| add_passes(&mut c.common.options.remarks.missed, v))
        .help("REGEX", "Say what they did not do, and why"),
    Row::new("-Rpass-analysis", Optional, |c, v| add_passes(&mut c.common.options.remarks.missed, v)),
    Row::new("-fcolor-diagnostics", Switch, |c, _| set(&mut c.source.has_colours, Some(true))),
    Row::new("-fno-color-diagnostics -fno-diagnostics-color", Switch, |c, _| set(&mut c.source.has_colours, Some(false))),
    Row::new("-fdiagnostics-color", Optional, |c, v| {
        set(&mut c.source.has_colours, choose(v, &[("", Some(true)), ("always", Some(true)), ("never", Some(false)), ("auto", None)])?)
    }).help("always|never|auto", "When to use colour"),
    Row::accept("-fmessage-length= -fmacro-backtrace-limit=", Joined),
    Row::accept("-fdiagnostics-show-option -fshow-column -fcaret-diagnostics -fansi-escape-codes", Switch),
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

const BRANCH_PROTECTIONS: &[(&str, FlowProtection)] = &[
    ("standard", FlowProtection::all()),
    ("pac-ret+bti", FlowProtection::all()),
    ("bti+pac-ret", FlowProtection::all()),
    ("bti", FlowProtection::BRANCH),
    ("pac-ret", FlowProtection::RETURN),
    ("none", FlowProtection::empty()),
];

const FLOW_PROTECTIONS: &[(&str, FlowProtection)] = &[
    ("", FlowProtection::all()),
    ("full", FlowProtection::all()),
    ("branch", FlowProtection::BRANCH),
    ("return", FlowProtection::RETURN),
    ("none", FlowProtection::empty()),
];

const AUTO_INITS: &[(&str, Option<AutoInit>)] = &[
    ("zero", Some(AutoInit::Zero)),
    ("pattern", Some(AutoInit::Pattern)),
    ("uninitialized", None),
];

const FLEXIBLE_ARRAYS: &[(&str, FlexibleArrays)] = &[
    ("0", FlexibleArrays::Any),
    ("1", FlexibleArrays::UpToOne),
    ("2", FlexibleArrays::Empty),
    ("3", FlexibleArrays::Incomplete),
];

#[rustfmt::skip]
pub const HARDENING: &[Row] = &[
    Row::new("-fstack-protector", Switch, |c, _| c.protect_stack(FunctionFlags::SSP)),
    Row::new("-fstack-protector-strong", Switch, |c, _| c.protect_stack(FunctionFlags::SSPSTRONG))
        .help("", "Guard the return address in frames that hold arrays or objects whose address is taken"),
    Row::new("-fstack-protector-all", Switch, |c, _| c.protect_stack(FunctionFlags::SSPREQ)).help("", "Likewise, in every frame"),
    Row::new("-fno-stack-protector", Switch, |c, _| c.protect_stack(FunctionFlags::empty())),
    Row::new("-fstack-clash-protection", Switch, |c, _| set(&mut c.code().probes_stack, true).and(set(&mut c.source.hardens, true)))
        .help("", "Touch each page of a large frame, so that none jumps the guard page"),
    Row::new("-fno-stack-clash-protection", Switch, |c, _| set(&mut c.code().probes_stack, false)),
    Row::new("-fcf-protection", Optional, |c, v| c.protect_flow(Arch::X86_64, choose(v, FLOW_PROTECTIONS)?))
        .help("full|branch|return|none", "Prepare for Intel CET: mark the targets of indirect branches, and allow a shadow stack"),
    Row::new("-mbranch-protection=", Joined, |c, v| c.protect_flow(Arch::AArch64, choose(v, BRANCH_PROTECTIONS)?))
        .help("standard|bti|pac-ret|none", "On AArch64: mark the targets of indirect branches, and sign return addresses"),
    Row::new("-ftrivial-auto-var-init=", Joined, |c, v| {
        c.code().auto_init = choose(v, AUTO_INITS)?;
        c.source.hardens |= c.code().auto_init.is_some();
        Ok(())
    }).help("zero|pattern|uninitialized", "Fill the locals that have no initializer"),
    Row::new("-fstrict-flex-arrays=", Joined, |c, v| set(&mut c.language().flexible_arrays, choose(v, FLEXIBLE_ARRAYS)?))
        .help("0|1|2|3", "Which arrays at the end of a structure may be longer than declared: any, [1] and [0], [0], or only []"),
    // It says how large an array must be to get a guard, and wyrm guards all.
    Row::new("--param", Equals, |_, v| choose(text(v)?.split('=').next().unwrap_or("").as_ref(), &[("ssp-buffer-size", ())])),
    Row::new("-fsanitize=", Joined, |c, v| change_checks(&mut c.source.sanitized, v, true, false))
        .help("CHECKS", "With -fsanitize-trap, trap on these kinds of undefined behaviour"),
    Row::new("-fno-sanitize=", Joined, |c, v| change_checks(&mut c.source.sanitized, v, false, true)),
    Row::new("-fsanitize-trap", Optional, |c, v| change_checks(&mut c.source.trapping, v, true, true)),
    Row::new("-fno-sanitize-trap", Optional, |c, v| change_checks(&mut c.source.trapping, v, false, true)),
    Row::new("-fsanitize-undefined-trap-on-error", Switch, |c, _| set(&mut c.source.trapping, Checks::all())),
    Row::new("-ftrapv", Switch, |c, _| set(&mut c.code().checks, Checks::SIGNED_OVERFLOW)).help("", "Trap on signed overflow"),
    Row::new("-fno-trapv", Switch, |c, _| set(&mut c.code().checks, Checks::empty())),
    Row::new("-ftrap-function=", Joined, |c, v| set(&mut c.code().trap_function, Some(text(v)?.into())))
        .help("NAME", "Call NAME instead of trapping"),
    Row::accept("-fno-sanitize-recover", Joined),
];

const FINITE: FloatFlags = FloatFlags::NNAN.union(FloatFlags::NINF);
const UNSAFE: FloatFlags = FloatFlags::FAST_MATH.difference(FINITE);
const CONTRACTIONS: &[(&str, Contraction)] =
    &[("off", Contraction::Off), ("on", Contraction::On), ("fast", Contraction::Fast)];

#[rustfmt::skip]
pub const FLOATS: &[Row] = &[
    Row::new("-ffast-math", Switch, |c, _| c.fast_math(true))
        .help("", "Treat floats as real numbers, and in a program subnormal ones as zero"),
    Row::new("-fno-fast-math", Switch, |c, _| c.fast_math(false)),
    Row::new("-Ofast", Switch, |c, _| c.optimize_with_fast_math()),
    Row::new("-ffp-model=", Joined, Cc::float_model),
    Row::new("-ffp-contract=", Joined, |c, v| c.contract(choose(v, CONTRACTIONS)?))
        .help("off|on|fast", "Fuse a multiplication and an addition: never, in one expression, or anywhere"),
    Row::new("-mdaz-ftz", Switch, |c, _| set(&mut c.source.flushes_subnormals, Some(true))),
    Row::new("-mno-daz-ftz", Switch, |c, _| set(&mut c.source.flushes_subnormals, Some(false))),
    Row::new("-fmath-errno", Switch, |c, _| set(&mut c.language().has_no_math_errno, false)),
    Row::new("-fno-math-errno", Switch, |c, _| set(&mut c.language().has_no_math_errno, true))
        .help("", "Let sqrt and its like leave errno alone"),
    Row::new("-frounding-math", Switch, |c, _| set(&mut c.source.has_rounding_modes, true))
        .help("", "Allow for a rounding mode that changes at run time"),
    Row::new("-fno-rounding-math", Switch, |c, _| set(&mut c.source.has_rounding_modes, false)),
    Row::new("-ftrapping-math", Switch, |c, _| set(&mut c.source.has_float_exceptions, true)),
    Row::new("-fno-trapping-math", Switch, |c, _| set(&mut c.source.has_float_exceptions, false)),
    Row::new("-ffp-exception-behavior=", Joined, |c, v| {
        set(&mut c.source.has_float_exceptions, choose(v, &[("ignore", false), ("maytrap", true), ("strict", true)])?)
    }),
    Row::new("-funsafe-math-optimizations", Switch, |c, _| c.unsafe_math(true)),
    Row::new("-fno-unsafe-math-optimizations", Switch, |c, _| c.unsafe_math(false)),
    Row::new("-ffinite-math-only", Switch, |c, _| c.relax(FINITE, true)),
    Row::new("-fno-finite-math-only", Switch, |c, _| c.relax(FINITE, false)),
    Row::new("-fno-honor-nans", Switch, |c, _| c.relax(FloatFlags::NNAN, true)),
    Row::new("-fhonor-nans", Switch, |c, _| c.relax(FloatFlags::NNAN, false)),
    Row::new("-fno-honor-infinities", Switch, |c, _| c.relax(FloatFlags::NINF, true)),
    Row::new("-fhonor-infinities", Switch, |c, _| c.relax(FloatFlags::NINF, false)),
    Row::new("-fno-signed-zeros", Switch, |c, _| c.relax(FloatFlags::NSZ, true)),
    Row::new("-fsigned-zeros", Switch, |c, _| c.relax(FloatFlags::NSZ, false)),
    Row::new("-fassociative-math", Switch, |c, _| c.relax(FloatFlags::REASSOC, true)),
    Row::new("-fno-associative-math", Switch, |c, _| c.relax(FloatFlags::REASSOC, false)),
    Row::new("-freciprocal-math", Switch, |c, _| c.relax(FloatFlags::ARCP, true)),
    Row::new("-fno-reciprocal-math", Switch, |c, _| c.relax(FloatFlags::ARCP, false)),
    Row::new("-fapprox-func", Switch, |c, _| c.relax(FloatFlags::AFN, true)),
    Row::new("-fno-approx-func", Switch, |c, _| c.relax(FloatFlags::AFN, false)),
    Row::new("-mfpmath=", Joined, |_, v| choose(v, &[("sse", ())])),
    Row::new("-fexcess-precision=", Joined, |c, v| {
        set(&mut c.language().has_no_excess_precision, choose(v, &[("standard", false), ("fast", false), ("16", true)])?)
    }),
];
