//! What build systems ask a compiler before they use it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use wyrm::Arch;

use anyhow::Result;
use wyrm::Options;
use wyrm::c::{CLANG_VERSION, RESOURCE_FOLDER, SearchPath};

use crate::files;
use crate::link::{self, LinkOptions};

/// A flag that prints an answer in place of compiling.
pub enum Question {
    Machine,
    Multiarch,
    /// One whose answer is always the same.
    Fixed(&'static str),
    Sysroot,
    Folders,
    Program(PathBuf),
    File(PathBuf),
}

impl Question {
    /// A program or a file that is not found is answered with its own name.
    pub fn answer(self, options: &Options, link: &LinkOptions) -> Result<()> {
        let answer: OsString = match self {
            Self::Multiarch => {
                Arch::of_triple(triple(options)).unwrap_or_default().multiarch().into()
            }
            Self::Machine => triple(options).into(),
            Self::Fixed(answer) => answer.into(),
            Self::Sysroot => link.sysroot.clone().unwrap_or_default().into(),
            Self::Folders => {
                let programs =
                    std::env::join_paths(link.prefixes.iter().chain([&"/usr/bin".into()]))?;
                let libraries = std::env::join_paths(link.file_folders())?;
                ["programs: =".into(), programs, "\nlibraries: =".into(), libraries]
                    .into_iter()
                    .collect()
            }
            Self::Program(name) => {
                link::find_in(&link.program_folders(), &name).unwrap_or(name).into()
            }
            Self::File(name) if name == *"include" => Path::new(RESOURCE_FOLDER).join(name).into(),
            Self::File(name) => link::find_in(&link.file_folders(), &name).unwrap_or(name).into(),
        };
        files::print([answer.as_encoded_bytes(), b"\n"].concat())
    }
}

fn triple(options: &Options) -> &str {
    options.triple.as_deref().unwrap_or(match Arch::default() {
        Arch::AArch64 => "aarch64-unknown-linux-gnu",
        Arch::RiscV64 => "riscv64-unknown-linux-gnu",
        _ => "x86_64-pc-linux-gnu",
    })
}

/// Build systems take a compiler for clang if this says "clang version", and go by that number.
pub fn version(options: &Options) -> String {
    version_as(CLANG_VERSION, options)
}

pub fn version_as(clang: &str, options: &Options) -> String {
    let (own, triple) = (env!("CARGO_PKG_VERSION"), triple(options));
    format!("wyrm clang version {clang} (wyrm {own})\nTarget: {triple}\nThread model: posix\n")
}

/// The folders of headers, framed by the lines that build systems look for.
pub fn search_list(options: &Options) -> String {
    let (mut quoted, mut angled) = (String::new(), String::new());
    for path in
        options.c.folders.search_paths_for(Arch::of_triple(triple(options)).unwrap_or_default())
    {
        match path {
            SearchPath::Quoted(folder) => quoted += &format!(" {}\n", folder.display()),
            SearchPath::User(folder) | SearchPath::System(folder) => {
                angled += &format!(" {}\n", folder.display());
            }
            SearchPath::BuiltIn => {}
        }
    }
    format!(
        "#include \"...\" search starts here:\n{quoted}\
         #include <...> search starts here:\n{angled}End of search list.\n"
    )
}
