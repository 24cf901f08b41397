//! The flags of `wyrm cc` and `wyrm run`, which are clang's, and what they are read into.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use wyrm::c::{CLANG_VERSION, RESOURCE_FOLDER};
use wyrm::{Language, OptLevel, RelocationModel};

use super::questions::Question;
use super::source_flags::{self, SourceFlags};
use crate::commands::{Common, LEVELS, common_flags, set_bisect_limit};
use crate::files::STANDARD_STREAM;
use crate::flags::Form::{Either, Equals, Joined, Optional, Separate, Switch};
use crate::flags::{Flag, Unknown, choose, set, text};
use crate::link::LinkOptions;

/// The last step to take. Of several flags, the one that stops earliest wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Preprocess,
    Check,
    Assembly,
    Object,
    #[default]
    Link,
}

/// Where `-save-temps` puts its files.
#[derive(Clone, Copy, PartialEq)]
pub enum Temporaries {
    Here,
    BesideOutput,
}

/// What a file holds, by its extension or by `-x`.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Compiled(Language),
    Header,
    Cxx(CxxKind),
    /// A language that wyrm does not read, and what to tell the user.
    Foreign(&'static str),
}

impl Kind {
    /// Whether compiling it gives a precompiled header.
    pub fn is_header(self) -> bool {
        self == Self::Header || matches!(self, Self::Cxx(kind) if kind.is_header())
    }
}

/// A form of C++, by the name that `-x` has for it.
#[derive(Clone, Copy, PartialEq)]
pub struct CxxKind(pub &'static str);

impl CxxKind {
    /// With the extensions that stand for each.
    const ALL: [(Self, &[&str]); 7] = [
        (Self("c++"), &["cc", "cp", "cpp", "cxx", "c++", "C", "CC", "CPP", "CXX"]),
        (Self("c++-header"), &["hh", "hpp", "hxx", "H"]),
        (Self("c++-cpp-output"), &["ii"]),
        (Self("c++-module"), &["cppm", "ccm", "cxxm", "c++m"]),
        (Self("pcm"), &["pcm"]),
        (Self("c++-user-header"), &[]),
        (Self("c++-system-header"), &[]),
    ];

    pub fn is_header(self) -> bool {
        self.0.ends_with("-header")
    }

    fn of_extension(extension: &str) -> Option<Kind> {
        Self::ALL.iter().find(|row| row.1.contains(&extension)).map(|row| Kind::Cxx(row.0))
    }
}

/// Inputs and linker flags share a list because their order matters to the linker.
pub enum Input {
    Source(PathBuf, Kind),
    /// An object, an archive, a shared library or a linker script.
    LinkerFile(PathBuf),
    LinkerFlag(OsString),
}

#[derive(Default)]
pub struct Cc {
    pub awaited_by_assembler: Option<super::assembler_flags::Awaited>,
    pub common: Common,
    pub link: LinkOptions,
    pub inputs: Vec<Input>,
    pub stage: Stage,
    pub emit_llvm: bool,
    pub verbose: bool,
    /// `-###`
    pub is_dry_run: bool,
    pub writes_perf_map: bool,
    pub explained_function: Option<String>,
    pub temporaries: Option<Temporaries>,
    pub question: Option<Question>,
    pub source: SourceFlags,
    /// Only `wyrm c++` has one.
    pub front_end: Option<super::cxx::FrontEnd>,
    /// What `-x` says about the inputs that follow.
    kind: Option<Kind>,
    /// `-march=`, beside which `-mcpu=` only asks for tuning.
    architecture: Option<String>,
}

impl AsMut<Common> for Cc {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

impl Cc {
    pub fn add_input(&mut self, path: &OsStr) -> Result<()> {
        let path = Path::new(path);
        let by_extension = match path.extension().and_then(OsStr::to_str) {
            // As for clang++ and g++.
            it if self.front_end.is_some() && (it == Some("c") || path == STANDARD_STREAM) => {
                CxxKind::of_extension("cc")
            }
            Some("h") if self.front_end.is_some() => CxxKind::of_extension("hh"),
            Some("h") => Some(Kind::Header),
            Some(it) if let Some(kind) = CxxKind::of_extension(it) => Some(kind),
            Some("m" | "mm") => Some(Kind::Foreign("wyrm has no Objective-C front end")),
            _ if path == STANDARD_STREAM => Some(Kind::Compiled(Language::C)),
            _ => Language::of_file(path).map(Kind::Compiled),
        };
        self.inputs.push(match self.kind.or(by_extension) {
            Some(Kind::Foreign(reason)) => bail!("'{}': {reason}", path.display()),
            Some(Kind::Cxx(_)) if self.front_end.is_none() => {
                bail!("'{}': C++ is compiled by `wyrm c++`", path.display())
            }
            Some(kind) => Input::Source(path.into(), kind),
            None => Input::LinkerFile(path.into()),
        });
        Ok(())
    }

    /// `-x`
    fn choose_kind(&mut self, name: &OsStr) -> Result<()> {
        self.kind = match CxxKind::ALL.iter().find(|row| name == row.0.0) {
            Some(row) => Some(Kind::Cxx(row.0)),
            _ => choose(name, KINDS)?,
        };
        Ok(())
    }

    pub fn compiles_cxx(&self) -> bool {
        self.inputs.iter().any(|input| matches!(input, Input::Source(_, Kind::Cxx(_))))
    }

    pub fn precompile_modules(&mut self) -> Result<()> {
        self.front_end.iter_mut().for_each(|it| it.precompiles_modules = true);
        self.stop_after(Stage::Object)
    }

    /// The file that a rule for `make` says depends on `source`.
    pub fn dependent(&self, source: &Path) -> PathBuf {
        let output = self.common.output.clone().filter(|_| self.stage != Stage::Preprocess);
        output.unwrap_or_else(|| {
            Path::new(source.file_name().unwrap_or_default()).with_extension("o")
        })
    }

    /// Works out what depends on several flags.
    pub fn settle(&mut self) -> Result<()> {
        ensure!(self.awaited_by_assembler.is_none(), "the assembler's last option needs a value");
        let options = &mut self.common.options;
        options.cpu = self.architecture.take().or(options.cpu.take());
        self.link.triple.clone_from(&options.triple);
        self.settle_source_flags()
    }

    fn ask(&mut self, question: Question) -> Result<()> {
        set(&mut self.question, Some(question))
    }

    pub fn stop_after(&mut self, stage: Stage) -> Result<()> {
        self.stage = self.stage.min(stage);
        Ok(())
    }

    fn pass_to_linker<T: AsRef<OsStr>>(
        &mut self,
        flags: impl IntoIterator<Item = T>,
    ) -> Result<()> {
        self.inputs.extend(flags.into_iter().map(|flag| Input::LinkerFlag(flag.as_ref().into())));
        Ok(())
    }

    fn pass_list_to_linker(&mut self, list: &OsStr) -> Result<()> {
        let flags = list.as_bytes().split(|&byte| byte == b',').filter(|flag| !flag.is_empty());
        self.pass_to_linker(flags.map(OsStr::from_bytes))
    }

    fn change_feature(&mut self, sign: char, name: &OsStr) -> Result<()> {
        if !wyrm::feature_names().any(|known| name == known) {
            let flags =
                wyrm::feature_names().flat_map(|it| [format!("-m{it}"), format!("-mno-{it}")]);
            bail!(Unknown(flags.collect()));
        }
        self.common.options.features.push(format!("{sign}{}", text(name)?));
        Ok(())
    }

    fn add_change(&mut self, change: &str) -> Result<()> {
        self.common.options.features.push(change.into());
        Ok(())
    }

    fn relocate(&mut self, model: RelocationModel) -> Result<()> {
        set(&mut self.common.options.relocation_model, Some(model))
    }

    fn no_standard_libraries(&mut self, _: &OsStr) -> Result<()> {
        self.link.no_start_files = true;
        set(&mut self.link.no_default_libraries, true)
    }
}

pub fn add_path(paths: &mut Vec<PathBuf>, path: &OsStr) -> Result<()> {
    paths.push(path.into());
    Ok(())
}

fn level(value: &OsStr) -> Result<OptLevel> {
    match value.as_bytes() {
        b"" | b"g" => Ok(OptLevel::O1),
        [b'4'..=b'9'] => Ok(OptLevel::O3),
        _ => choose(value, LEVELS),
    }
}

const KINDS: &[(&str, Option<Kind>)] = &[
    ("c", Some(Kind::Compiled(Language::C))),
    ("cl", Some(Kind::Compiled(Language::OpenCl))),
    ("cpp-output", Some(Kind::Compiled(Language::PreprocessedC))),
    ("c-header", Some(Kind::Header)),
    ("ir", Some(Kind::Compiled(Language::Ir))),
    ("none", None),
    ("assembler", Some(Kind::Compiled(Language::Assembly))),
    ("assembler-with-cpp", Some(Kind::Compiled(Language::AssemblyWithMacros))),
];

pub type Row = Flag<Cc>;

pub const TABLES: &[(&str, &[Row])] = &[
    ("What to do", DRIVER),
    ("Optimization and the target", CODE),
    ("Debug information", super::debug_flags::DEBUGGING),
    ("Preprocessor", source_flags::PREPROCESSOR),
    ("Dependencies for make", source_flags::DEPENDENCIES),
    ("Language", source_flags::LANGUAGE),
    ("OpenCL", super::opencl_flags::OPENCL),
    ("Diagnostics", source_flags::DIAGNOSTICS),
    ("Code for C", source_flags::TRANSLATION),
    ("Floating point", source_flags::FLOATS),
    ("Hardening", source_flags::HARDENING),
    ("Assembler", super::assembler_flags::ASSEMBLING),
    ("Linking", LINKING),
    ("Questions", QUESTIONS),
    ("General", &common_flags()),
    ("Refused", REFUSED),
];

#[rustfmt::skip]
const DRIVER: &[Row] = &[
    Row::new("-o", Either, |c, v| set(&mut c.common.output, Some(v.into())))
        .help("FILE", "Write the output to FILE, or with - to standard output"),
    Row::new("-E", Switch, |c, _| c.stop_after(Stage::Preprocess)).help("", "Only preprocess"),
    Row::new("-c", Switch, |c, _| c.stop_after(Stage::Object)).help("", "Compile to objects"),
    Row::new("-S", Switch, |c, _| c.stop_after(Stage::Assembly)).help("", "Compile to assembly"),
    Row::new("-emit-llvm", Switch, |c, _| set(&mut c.emit_llvm, true)).help("", "Write LLVM bitcode with -c, or LLVM text with -S"),
    Row::new("-fsyntax-only", Switch, |c, _| c.stop_after(Stage::Check)).help("", "Only check the inputs"),
    Row::new("-x", Either, Cc::choose_kind)
        .help("LANGUAGE", "Read the files that follow as c, c-header, cpp-output, assembler, assembler-with-cpp or ir"),
    Row::new("-v --verbose", Switch, |c, _| set(&mut c.verbose, true))
        .help("", "Print the version, the folders of headers and the link command"),
    Row::new("-###", Switch, |c, _| set(&mut c.is_dry_run, true)).help("", "Print the steps, and take none"),
    Row::new("-save-temps --save-temps", Optional, |c, v| {
        use Temporaries::*;
        set(&mut c.temporaries, Some(choose(v, &[("", Here), ("cwd", Here), ("obj", BesideOutput)])?))
    }).help("", "Also write each step: .i, .ll, .s and .o; with =obj, beside the output"),
    Row::new("-fperf-map", Switch, |c, _| set(&mut c.writes_perf_map, true))
        .help("", "For `wyrm run`: name the program's functions for perf, in /tmp/perf-PID.map"),
    Row::new("--sysroot", Equals, |c, v| set(&mut c.link.sysroot, Some(v.into()).filter(|_| !v.is_empty())))
        .help("DIR", "Look for the system's headers and libraries under DIR"),
    Row::forward("-Xclang -Xpreprocessor"),
    Row::new("-mllvm", Separate, |c, v| match text(v)?.strip_prefix("-opt-bisect-limit=") {
        Some(limit) => set_bisect_limit(c, limit.as_ref()),
        None => bail!("it addresses LLVM's internals"),
    }),
    // Its arguments have been put in front by now.
    Row::accept("--config", Equals).help("FILE", "Read arguments from FILE, before all others"),
    Row::accept("--no-default-config -pipe -Qunused-arguments -fintegrated-as -integrated-as -no-canonical-prefixes
        -Qn -Qy", Switch),
];

#[rustfmt::skip]
const QUESTIONS: &[Row] = &[
    Row::new("-dumpmachine", Switch, |c, _| c.ask(Question::Machine)).help("", "Print the target"),
    Row::new("-print-target-triple --print-target-triple", Switch, |c, _| c.ask(Question::Machine)),
    Row::new("-dumpversion", Switch, |c, _| c.ask(Question::Fixed(CLANG_VERSION)))
        .help("", "Print the version of clang that wyrm stands in for"),
    Row::new("-dumpfullversion", Switch, |c, _| c.ask(Question::Fixed(CLANG_VERSION))),
    Row::new("-print-search-dirs --print-search-dirs", Switch, |c, _| c.ask(Question::Folders))
        .help("", "Print where programs and libraries are looked for"),
    Row::new("-print-prog-name= --print-prog-name=", Joined, |c, v| c.ask(Question::Program(v.into())))
        .help("NAME", "Print the path of a program such as ld"),
    Row::new("-print-file-name= --print-file-name=", Joined, |c, v| c.ask(Question::File(v.into())))
        .help("NAME", "Print the path of a library or a start file"),
    Row::new("-print-libgcc-file-name --print-libgcc-file-name", Switch, |c, _| c.ask(Question::File("libgcc.a".into()))),
    Row::new("-print-sysroot --print-sysroot", Switch, |c, _| c.ask(Question::Sysroot)),
    Row::new("-print-resource-dir --print-resource-dir", Switch, |c, _| c.ask(Question::Fixed(RESOURCE_FOLDER))),
    Row::new("-print-multiarch --print-multiarch", Switch, |c, _| c.ask(Question::Multiarch)),
    Row::new("-print-multi-directory --print-multi-directory", Switch, |c, _| c.ask(Question::Fixed("."))),
    Row::new("-print-multi-lib --print-multi-lib", Switch, |c, _| c.ask(Question::Fixed(".;"))),
];

#[rustfmt::skip]
const CODE: &[Row] = &[
    Row::new("-O", Joined, |c, v| c.optimize(level(v)?))
        .help("0|1|2|3|s|z", "Optimize for speed, or with s and z for size; the default is 0"),
    Row::new("--target=", Joined, |c, v| set(&mut c.common.options.triple, Some(text(v)?.into())))
        .help("TRIPLE", "Replace the input's target"),
    Row::new("-target", Separate, |c, v| set(&mut c.common.options.triple, Some(text(v)?.into()))),
    Row::new("-march=", Joined, |c, v| set(&mut c.architecture, Some(text(v)?.into())))
        .help("CPU", "Use the instructions of a processor: x86-64 (the default), x86-64-v2, x86-64-v3, native, ..."),
    Row::new("-mcpu=", Joined, |c, v| set(&mut c.common.options.cpu, Some(text(v)?.into())))
        .help("CPU", "Likewise, unless there is a -march="),
    Row::new("-ffixed-x18", Switch, |c, _| c.add_change("+reserve-x18")),
    Row::accept("-moutline-atomics -mno-outline-atomics -mfix-cortex-a53-843419 -mlittle-endian", Switch),
    Row::new("-m", Joined, |c, v| c.change_feature('+', v)).help("FEATURE", "Add a feature, as in -mavx2; -mno-FEATURE removes one"),
    Row::new("-mno-", Joined, |c, v| c.change_feature('-', v)),
    Row::new("-fPIC -fpic", Switch, |c, _| c.relocate(RelocationModel::Pic))
        .help("", "Make code for a shared library"),
    Row::new("-fPIE -fpie", Switch, |c, _| c.relocate(RelocationModel::Pie))
        .help("", "Make code for a position-independent executable"),
    Row::new("-fno-pic -fno-pie", Switch, |c, _| c.relocate(RelocationModel::Static))
        .help("", "Make code for a fixed address"),
    Row::new("-fno-PIC -fno-PIE", Switch, |c, _| c.relocate(RelocationModel::Static)),
    Row::new("-ffunction-sections", Switch, |c, _| set(&mut c.common.options.function_sections, true))
        .help("", "Put each function in a section of its own"),
    Row::new("-fno-function-sections", Switch, |c, _| set(&mut c.common.options.function_sections, false)),
    Row::new("-fdata-sections", Switch, |c, _| set(&mut c.common.options.data_sections, true))
        .help("", "Put each variable in a section of its own"),
    Row::new("-fno-data-sections", Switch, |c, _| set(&mut c.common.options.data_sections, false)),
    Row::new("-mcmodel=", Joined, |_, v| choose(v, &[("small", ()), ("medlow", ()), ("medany", ())])),
    Row::new("-mabi=", Joined, |c, v| set(&mut c.common.options.abi, Some(text(v)?.into())))
        .help("lp64|lp64f|lp64d", "For RISC-V: which floats are passed in their own registers"),
    Row::new("-mrelax", Switch, |c, _| c.add_change("+relax")),
    Row::new("-mno-relax", Switch, |c, _| c.add_change("-relax")).help("", "For RISC-V: the linker may not shorten the code"),
    Row::new("-mstrict-align -mscalar-strict-align -mno-unaligned-access", Switch, |c, _| c.add_change("+strict-align")),
    Row::new("-mno-strict-align -mno-scalar-strict-align", Switch, |c, _| c.add_change("-strict-align"))
        .help("", "For RISC-V: loads and stores need no alignment"),
    Row::accept("-mno-save-restore -msave-restore", Switch),
    Row::accept("-msmall-data-limit=", Joined),
    Row::new("-mcode-object-version=", Joined, |c, v| set(&mut c.common.options.code_object_version, Some(choose(v, &[("4", 4), ("5", 5), ("6", 6)])?)))
        .help("4|5|6", "For AMDGPU: the format of the code object; the default is 5"),
    // Requests for tuning, which any correct code satisfies.
    Row::accept("-m64 -ffat-lto-objects -funroll-loops -fno-unroll-loops -fvectorize -fno-vectorize
        -fslp-vectorize -fno-slp-vectorize -ftree-vectorize -fno-tree-vectorize -faddrsig -fno-addrsig
        -fno-fat-lto-objects -ftree-slp-vectorize -fno-tree-slp-vectorize -fno-align-functions -fverbose-asm
        -fno-verbose-asm -fuse-init-array", Switch),
    Row::accept("-nogpulib -nogpuinc -finclude-default-header -fdeclare-opencl-builtins", Switch),
    Row::accept("-mtune=", Joined).help("CPU", "Has no effect"),
    Row::new("-flto", Optional, |c, _| set(&mut c.common.options.embeds_ir, true))
        .help("", "Inline across files. Give it when compiling and when linking; objects also hold ordinary code"),
    Row::new("-fno-lto", Switch, |c, _| set(&mut c.common.options.embeds_ir, false)),
    Row::accept("-falign-loops -frandom-seed", Optional),
    // These turn off what wyrm never does.
    Row::accept("-mno-avx512 -mno-avx10", Joined),
    Row::accept("-mno-mmx -mno-3dnow -fno-openmp -fno-blocks -fno-profile-arcs -fno-test-coverage -fno-stack-check", Switch),
];

#[rustfmt::skip]
const LINKING: &[Row] = &[
    Row::new("-l", Either, |c, v| c.pass_to_linker([OsString::from_iter(["-l".as_ref(), v])]))
        .help("NAME", "Link with a library"),
    Row::new("-L", Either, |c, v| add_path(&mut c.link.library_folders, v))
        .help("DIR", "Look for libraries in DIR"),
    Row::new("-B", Either, |c, v| add_path(&mut c.link.prefixes, v))
        .help("DIR", "Look for the linker and the start files in DIR first"),
    Row::new("-shared --shared", Switch, |c, _| set(&mut c.link.shared, true)).help("", "Link a shared library"),
    Row::new("-static --static", Switch, |c, _| set(&mut c.link.static_libraries, true)).help("", "Link without shared libraries"),
    Row::new("-static-pie", Switch, |c, _| set(&mut c.link.static_pie, true)).help("", "Likewise, position-independent"),
    Row::new("-pie", Switch, |c, _| set(&mut c.link.no_pie, false)).help("", "Link a position-independent program; the default"),
    Row::new("-no-pie", Switch, |c, _| set(&mut c.link.no_pie, true)).help("", "Link for a fixed address"),
    Row::new("-r", Switch, |c, _| set(&mut c.link.relocatable, true)).help("", "Link objects into one object"),
    Row::new("-fuse-ld=", Joined, |c, v| set(&mut c.link.linker, Some(v.into())))
        .help("LINKER", "Link with ld.LINKER (lld, gold, ...), or with the linker at a path"),
    Row::new("--ld-path=", Joined, |c, v| set(&mut c.link.linker, Some(v.into()))),
    Row::new("-Wl,", Joined, Cc::pass_list_to_linker).help("A,B", "Pass arguments to the linker"),
    Row::new("-Xlinker", Separate, |c, v| c.pass_to_linker([v])),
    Row::new("-z", Separate, |c, v| c.pass_to_linker(["-z".as_ref(), v])),
    Row::new("-u", Separate, |c, v| c.pass_to_linker(["-u".as_ref(), v])),
    Row::new("-e", Separate, |c, v| c.pass_to_linker(["-e".as_ref(), v])),
    Row::new("-T", Either, |c, v| c.pass_to_linker(["-T".as_ref(), v])),
    Row::new("-s", Switch, |c, _| c.pass_to_linker(["-s"])).help("", "Leave out the symbol table"),
    Row::new("-rdynamic", Switch, |c, _| c.pass_to_linker(["--export-dynamic"])).help("", "Export a program's symbols to its libraries"),
    Row::new("-pthread -pthreads", Switch, |c, _| c.define("_REENTRANT".as_ref()).and(set(&mut c.link.pthread, true)))
        .help("", "Compile and link for threads"),
    Row::new("-static-libgcc", Switch, |c, _| set(&mut c.link.static_libgcc, true)),
    Row::new("-shared-libgcc", Switch, |c, _| set(&mut c.link.static_libgcc, false)),
    Row::new("-nostartfiles", Switch, |c, _| set(&mut c.link.no_start_files, true)),
    Row::new("-nodefaultlibs", Switch, |c, _| set(&mut c.link.no_default_libraries, true)),
    Row::new("-nolibc", Switch, |c, _| set(&mut c.link.no_libc, true)),
    Row::new("-rtlib= --rtlib= -unwindlib= --unwindlib=", Joined, |_, v| choose(v, &[("libgcc", ()), ("platform", ())])),
    // The library of C++ is only linked by name.
    Row::accept("-static-libstdc++", Switch),
    Row::new("-nostdlib", Switch, Cc::no_standard_libraries).help("", "Link without start files and libc"),
];

#[rustfmt::skip]
const REFUSED: &[Row] = &[
    Row::refuse("-m32 -mx32 -m16", Switch, "wyrm has no 32-bit or 16-bit targets"),
    Row::refuse("-mavx512 -mavx10 -mevex512 -march=x86-64-v4", Joined, "wyrm does not support AVX-512"),
    Row::refuse("-fsanitize-address -fsanitize-coverage -fsanitize-memory -fsanitize=address -fsanitize=thread
        -fsanitize=memory -fsanitize=leak -fsanitize=fuzzer", Joined, "wyrm has no such sanitizer"),
    Row::refuse("--coverage -coverage -ftest-coverage -fcoverage-mapping", Switch, "wyrm does not measure coverage"),
    Row::refuse("-fprofile- -fcs-profile- -fauto-profile", Joined, "wyrm has no profile-guided builds"),
    Row::refuse("-pg -finstrument-functions", Switch, "wyrm does not instrument code"),
    Row::refuse("-fopenmp", Joined, "wyrm does not support OpenMP"),
    Row::refuse("-fzero-call-used-regs -mretpoline -mindirect-branch -mfunction-return -mharden-sls
        -mspeculative-load-hardening -fsanitize=cfi -fsanitize=kcfi -fsanitize=safe-stack", Joined, "wyrm has no such protection"),
    Row::refuse("-mgeneral-regs-only", Switch, "wyrm's code uses vector registers"),
    Row::refuse("-fno-integrated-as -no-integrated-as", Switch, "wyrm runs no other assembler; use -S"),
    Row::refuse("-C -CC -dD -dI -H -traditional-cpp -fdirectives-only -frewrite-includes", Switch,
        "wyrm's preprocessor has no such mode"),
    Row::refuse("-fshort-wchar -fwritable-strings -fsemantic-interposition -fblocks -fnon-call-exceptions", Switch,
        "wyrm does not implement it"),
];
