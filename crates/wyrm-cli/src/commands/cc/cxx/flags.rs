//! The flags that `wyrm c++` has beyond those of `wyrm cc`, and which of all go to clang++.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use super::super::flags::{Cc, Row, TABLES};
use super::FrontEnd;
use crate::flags::Form::{Either, Equals, Joined, Optional, Separate, Switch};
use crate::flags::{Syntax, choose, set};
use crate::link::CxxLibrary;

const FRONT_END_TITLE: &str = "Passed on to clang++";
const LINKING_TITLE: &str = "Linking C++";
const QUESTIONS_TITLE: &str = "Questions for clang++";

/// The tables whose flags clang++ does not see, and the flags in them that it does.
const OWN_TABLES: [&str; 5] = ["What to do", "Linking", "Questions", "General", LINKING_TITLE];
const SHARED_FLAGS: [&str; 7] =
    ["--sysroot", "-pthread", "-v", "--verbose", "-stdlib", "--stdlib", "-Qunused"];

/// Those of `cc` come first, so that a row here takes the place of one there.
const ALL_TABLES: [(&str, &[Row]); TABLES.len() + 4] = {
    let mut all = [("Refused", REFUSED); TABLES.len() + 4];
    let (shared, own) = all.split_at_mut(TABLES.len());
    shared.copy_from_slice(TABLES);
    (own[0], own[1], own[2]) =
        ((FRONT_END_TITLE, FRONT_END), (LINKING_TITLE, LINKING), (QUESTIONS_TITLE, QUESTIONS));
    all
};

pub const SYNTAX: Syntax<Cc> = Syntax {
    name: "c++",
    usage: "[OPTIONS] FILE...",
    summary: "Compile and link C++, with clang++ as the front end",
    details:
        "The options are those of `wyrm cc`, and any other that clang++ takes for the language.
        `wyrm-cxx`, or a link to wyrm named `wyrm-c++`, is the same command in one word, for CXX.
        WYRM_CLANG names the clang++ to run.",
    tables: &ALL_TABLES,
    operand: Cc::add_input,
    optional_dash: false,
};

/// A flag that no table has goes to clang++ too. These are listed because they take a value, or
/// because `cc` would refuse them.
#[rustfmt::skip]
const FRONT_END: &[Row] = &[
    Row::accept("-Xclang -Xpreprocessor", Separate).help("FLAG", "Pass FLAG to clang's front end"),
    Row::accept("-include-pch", Separate).help("FILE", "Use a header that was precompiled with -x c++-header"),
    Row::accept("-Xanalyzer -serialize-diagnostics --serialize-diagnostics -gcc-toolchain -dependency-file", Separate),
    Row::accept("-cxx-isystem -stdlib++-isystem -isystem-after -iprefix -iwithprefix -iwithprefixbefore -iwithsysroot
        -ivfsoverlay", Either),
    Row::accept("-resource-dir --system-header-prefix --no-system-header-prefix", Equals),
    Row::accept("-finput-charset= -fexec-charset= -fmax-errors=", Joined),
    Row::accept("-C -CC -dD -dI -H -fdirectives-only -frewrite-includes -fshort-wchar -fwritable-strings
        -fno-eliminate-unused-debug-types", Switch),
];

#[rustfmt::skip]
const LINKING: &[Row] = &[
    Row::new("-stdlib= --stdlib=", Joined, |c, v| {
        use CxxLibrary::{Gnu, Llvm};
        let library = choose(v, &[("libstdc++", Gnu), ("libc++", Llvm), ("platform", Gnu)])?;
        set(&mut c.link.cxx.library, Some(library))
    }).help("libstdc++|libc++", "The standard library; the default is libstdc++"),
    Row::new("-static-libstdc++", Switch, |c, _| set(&mut c.link.cxx.is_static, true)).help("", "Link it statically"),
    Row::new("-nostdlib++", Switch, |c, _| set(&mut c.link.cxx.is_omitted, true)).help("", "Do not link it"),
    Row::new("--precompile", Switch, |c, _| c.precompile_modules()).help("", "Compile a module's interface to a .pcm file"),
];

#[rustfmt::skip]
const QUESTIONS: &[Row] = &[
    Row::accept("-dumpversion -print-resource-dir --print-resource-dir -print-library-module-manifest-path
        -print-file-name=include --print-file-name=include", Switch),
];

/// clang++ would accept these, and only its back end would act on them.
#[rustfmt::skip]
const REFUSED: &[Row] = &[
    Row::refuse("-fbasic-block-sections -fbasic-block-address-map -fsplit-machine-functions -femulated-tls -fstack-usage
        -fstack-size-section -fno-use-init-array -fxray-instrument -fmemory-profile -fsave-optimization-record
        -fwhole-program-vtables -fvirtual-function-elimination -fembed-bitcode -fpass-plugin -fsjlj-exceptions
        -fseh-exceptions -fwasm-exceptions -fno-zero-initialized-in-bss -fseparate-named-sections -fforce-dwarf-frame
        -fjmc -fpseudo-probe-for-profiling -fexperimental-sanitize-metadata -fexperimental-call-graph-section
        -fthinlto-index -fthin-link-bitcode", Optional, "wyrm does not implement it"),
    Row::refuse("-MJ --analyze -emit-ast", Joined, "run clang++ itself for this"),
];

pub fn initial_state(arguments: Vec<OsString>) -> Cc {
    let mut cc = Cc::default();
    cc.front_end = Some(FrontEnd::new(arguments));
    cc.link.cxx.library = Some(CxxLibrary::Gnu);
    cc
}

/// A command line, divided.
#[derive(Default)]
pub struct Line {
    pub for_wyrm: Vec<OsString>,
    pub for_front_end: Vec<OsString>,
    pub asks_front_end: bool,
    /// The first flag that wyrm does not know and that does not look like one for a compilation.
    pub stray: Option<OsString>,
}

pub fn divide(mut arguments: &[OsString]) -> Line {
    let mut line = Line::default();
    while let [first, ..] = arguments {
        let starts_with = |prefix: &&str| first.as_bytes().starts_with(prefix.as_bytes());
        let (table, count) = match SYNTAX.look_up(first) {
            _ if first == "--" => (Some(OWN_TABLES[0]), arguments.len()),
            _ if first == "-" || !starts_with(&"-") => (Some(OWN_TABLES[0]), 1),
            Some((table, count)) => (Some(table), count.min(arguments.len())),
            None => (None, 1),
        };
        let words = arguments.split_off(..count).unwrap_or_default();
        if table.is_none_or(|it| !OWN_TABLES.contains(&it)) || SHARED_FLAGS.iter().any(starts_with)
        {
            line.for_front_end.extend_from_slice(words);
        }
        line.asks_front_end |= table == Some(QUESTIONS_TITLE);
        // Build systems give a link the flags of the compilation too.
        let is_for_compiling = || ["-f", "-g", "-R", "-nostdinc", "--gcc-"].iter().any(starts_with);
        match table {
            Some(_) => line.for_wyrm.extend_from_slice(words),
            None if is_for_compiling() => {}
            None => _ = line.stray.get_or_insert_with(|| first.clone()),
        }
    }
    line
}
