//! The flags for macros, headers and the lists of dependencies that `make` reads.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use wyrm::c::Folders;

use super::SourceFlags;
use crate::commands::cc::debug_flags::prefix_map;
use crate::commands::cc::dependencies::{Mode, escape};
use crate::commands::cc::flags::{Cc, Row, Stage, add_path};
use crate::commands::cc::precompiled;
use crate::flags::Form::{Either, Equals, Joined, Separate, Switch};
use crate::flags::{choose, set};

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
    pub(super) fn settle_preprocessor(&mut self) -> Result<()> {
        let (flags, c) = (&self.source, &mut self.common.options.c);
        c.directives.extend(flags.include_directives()?);
        c.folders.root = c.folders.root.take().or(self.link.sysroot.clone());
        c.time = time()?;
        for (variable, folders) in
            [("CPATH", &mut c.folders.user), ("C_INCLUDE_PATH", &mut c.folders.system)]
        {
            let list = std::env::var_os(variable).filter(|list| !list.is_empty());
            let named = list.iter().flat_map(std::env::split_paths);
            folders.extend(named.map(|it| if it == *"" { PathBuf::from(".") } else { it }));
        }
        Ok(())
    }

    fn folders(&mut self) -> &mut Folders {
        &mut self.c().folders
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

    pub fn map_prefix(&mut self, mapping: &OsStr) -> Result<()> {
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
