//! Reads a linker's command line, in the syntax of GNU `ld`, as far as it decides which symbols win.
//!
//! A flag that is in none of the lists here might do anything, so it is an obstacle: the link then goes
//! ahead without imports.

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Flags that change nothing about which definitions are chosen, without their dashes.
const HARMLESS_SWITCHES: &str = "E M S X g nostdlib pie no-pie pic-executable q s t v w x
    allow-shlib-undefined no-allow-shlib-undefined apply-dynamic-relocs no-apply-dynamic-relocs
    build-id color-diagnostics no-color-diagnostics cref demangle no-demangle discard-all discard-locals
    discard-none disable-new-dtags enable-new-dtags eh-frame-hdr no-eh-frame-hdr emit-relocs
    export-dynamic no-export-dynamic fatal-warnings no-fatal-warnings fix-cortex-a53-835769
    fix-cortex-a53-843419 gc-sections no-gc-sections gdb-index no-copy-dt-needed-entries
    no-dynamic-linker no-keep-memory no-mmap-output-file no-rosegment no-threads no-undefined
    no-undefined-version no-warn-execstack no-warn-mismatch no-warn-rwx-segments print-gc-sections
    print-map print-memory-usage relax no-relax sort-common stats strip-all strip-debug threads trace
    undefined-version verbose warn-common warn-execstack warn-once warn-rwx-segments
    warn-unresolved-symbols";
/// The same with a value, which follows `=` or is the next argument.
const HARMLESS_OPTIONS: &str = "I Map O R h m o y z compress-debug-sections dependency-file
    dynamic-linker exclude-libs hash-style icf image-base pack-dyn-relocs plugin-opt rpath rpath-link
    soname sort-section thread-count trace-symbol unresolved-symbols version-script";
/// Flags that are followed by a value.
const OPTIONS: &str = "L T e l u entry library library-path require-defined sysroot undefined wrap
    dynamic-list export-dynamic-symbol export-dynamic-symbol-list defsym script";

fn is_among(name: &[u8], list: &str) -> bool {
    list.split_whitespace().any(|known| known.as_bytes() == name)
}

/// Arguments of the command line that give way to the path of another file.
#[derive(Debug)]
pub struct Replacement {
    /// Their positions. `-l name` has two.
    pub arguments: Range<usize>,
    /// The file to link in their place.
    pub path: PathBuf,
}

/// What the flags so far say about the files that follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    pub is_static: bool,
    pub as_needed: bool,
    pub whole_archive: bool,
}

#[derive(Clone, Debug)]
pub enum Name {
    Path(PathBuf),
    /// What follows `-l`.
    Library(OsString),
}

#[derive(Clone, Debug)]
pub enum Item {
    File { name: Name, arguments: Range<usize>, mode: Mode },
    StartGroup,
    EndGroup,
}

#[derive(Debug, Default)]
pub struct Line {
    pub items: Vec<Item>,
    pub folders: Vec<PathBuf>,
    pub root: Option<PathBuf>,
    /// The symbols that are needed from the start.
    pub undefined: Vec<Vec<u8>>,
    pub wrapped: Vec<Vec<u8>>,
    /// The first reason why the outcome cannot be foreseen.
    pub obstacle: Option<String>,
    entry: Option<Vec<u8>>,
    is_shared: bool,
    binds_functions: bool,
    has_dynamic_list: bool,
    mode: Mode,
    saved_modes: Vec<Mode>,
}

impl Line {
    pub fn parse(arguments: &[OsString]) -> Self {
        let (mut line, mut next) = (Self::default(), 0);
        while let Some(argument) = arguments.get(next) {
            let first = next;
            next += 1;
            let bytes = argument.as_bytes();
            let Some(flag) = bytes.strip_prefix(b"--").or(bytes.strip_prefix(b"-")) else {
                line.add(Name::Path(argument.into()), first..next);
                continue;
            };
            let (name, mut value) = split(flag, bytes.starts_with(b"--"));
            if value.is_none() && takes_value(name) {
                value = arguments.get(next).map(|value| value.as_bytes());
                next += 1;
            }
            if !line.apply(name, value.unwrap_or_default(), first..next) {
                line.obstruct(|| format!("the linker flag '{}'", argument.display()));
            }
        }
        let entry = line.entry.take().or((!line.is_shared).then(|| b"_start".into()));
        line.undefined.extend(entry);
        line
    }

    pub fn of_file(path: PathBuf) -> Self {
        let mut line = Self::default();
        line.add(Name::Path(path), 0..1);
        line
    }

    pub fn obstruct(&mut self, reason: impl FnOnce() -> String) {
        self.obstacle.get_or_insert_with(reason);
    }

    /// Whether the dynamic linker may give a symbol of default visibility another definition.
    pub fn can_interpose(&self, is_function: bool) -> bool {
        self.is_shared && !(is_function && self.binds_functions && !self.has_dynamic_list)
    }

    /// The file that the linker takes for a name.
    pub fn find(&self, name: &Name, mode: Mode) -> Option<PathBuf> {
        let library = match name {
            Name::Path(path) => return path.exists().then(|| path.clone()),
            Name::Library(library) => library,
        };
        let file =
            |extension: &str| OsString::from_iter(["lib".as_ref(), &**library, extension.as_ref()]);
        let names = match library.as_bytes() {
            [b':', exact @ ..] => vec![OsStr::from_bytes(exact).into()],
            _ if mode.is_static => vec![file(".a")],
            _ => vec![file(".so"), file(".a")],
        };
        let mut paths =
            self.folders.iter().flat_map(|folder| names.iter().map(|it| folder.join(it)));
        paths.find(|path| path.is_file())
    }

    fn add(&mut self, name: Name, arguments: Range<usize>) {
        self.items.push(Item::File { name, arguments, mode: self.mode });
    }

    /// Says whether the flag is understood.
    fn apply(&mut self, name: &[u8], value: &[u8], arguments: Range<usize>) -> bool {
        let path = || Path::new(OsStr::from_bytes(value)).to_owned();
        match name {
            b"l" | b"library" => self.add(Name::Library(path().into()), arguments),
            b"L" | b"library-path" if !value.starts_with(b"=") => self.folders.push(path()),
            b"sysroot" => self.root = Some(path()),
            b"u" | b"undefined" | b"require-defined" => self.undefined.push(value.into()),
            b"e" | b"entry" => self.entry = Some(value.into()),
            b"wrap" => self.wrapped.push(value.into()),
            b"(" | b"start-group" => self.items.push(Item::StartGroup),
            b")" | b"end-group" => self.items.push(Item::EndGroup),
            b"static" | b"Bstatic" | b"dn" | b"non_shared" => self.mode.is_static = true,
            b"Bdynamic" | b"dy" | b"call_shared" => self.mode.is_static = false,
            b"as-needed" | b"no-as-needed" => self.mode.as_needed = name[0] == b'a',
            b"whole-archive" | b"no-whole-archive" => self.mode.whole_archive = name[0] == b'w',
            b"push-state" => self.saved_modes.push(self.mode),
            b"pop-state" => self.mode = self.saved_modes.pop().unwrap_or_default(),
            b"shared" | b"Bshareable" => self.is_shared = true,
            b"Bsymbolic" | b"Bsymbolic-functions" => self.binds_functions = true,
            b"dynamic-list" | b"export-dynamic-symbol" | b"export-dynamic-symbol-list" => {
                self.has_dynamic_list = true;
            }
            b"z" => return value != b"muldefs",
            _ => return is_among(name, HARMLESS_SWITCHES) || is_among(name, HARMLESS_OPTIONS),
        }
        true
    }
}

fn takes_value(name: &[u8]) -> bool {
    is_among(name, OPTIONS) || is_among(name, HARMLESS_OPTIONS)
}

/// A flag's name, and the value that is joined to it.
fn split(flag: &[u8], is_long: bool) -> (&[u8], Option<&[u8]>) {
    let (name, value) = match memchr::memchr(b'=', flag) {
        Some(end) => (&flag[..end], Some(&flag[end + 1..])),
        None => (flag, None),
    };
    let is_word =
        is_long || name.len() > 1 && (takes_value(name) || is_among(name, HARMLESS_SWITCHES));
    match flag {
        [b'L' | b'O' | b'l' | b'm' | b'u' | b'z', _, ..] if !is_word => {
            (&flag[..1], Some(&flag[1..]))
        }
        _ => (name, value),
    }
}
