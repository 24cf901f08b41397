//! Links by running the system linker with the C runtime's start files and libraries.
//!
//! It never runs `cc` or `clang` to do that, because wyrm may be installed under those names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wyrm::{Arch, RelocationModel};

use crate::interrupts;

/// Where a Linux system keeps what programs for one architecture need.
struct Platform {
    emulation: &'static str,
    dynamic_linker: &'static str,
    musl_dynamic_linker: &'static str,
    /// How the names of GCC's folders for the architecture start. Distributions vary the rest.
    gcc_prefix: &'static str,
}

const X86_64: Platform = Platform {
    emulation: "elf_x86_64",
    dynamic_linker: "/lib64/ld-linux-x86-64.so.2",
    musl_dynamic_linker: "/lib/ld-musl-x86_64.so.1",
    gcc_prefix: "x86_64-",
};

const AARCH64: Platform = Platform {
    emulation: "aarch64linux",
    dynamic_linker: "/lib/ld-linux-aarch64.so.1",
    musl_dynamic_linker: "/lib/ld-musl-aarch64.so.1",
    gcc_prefix: "aarch64-",
};

const RISCV64: Platform = Platform {
    emulation: "elf64lriscv",
    dynamic_linker: "/lib/ld-linux-riscv64-lp64d.so.1",
    musl_dynamic_linker: "/lib/ld-musl-riscv64.so.1",
    gcc_prefix: "riscv64-",
};

#[derive(Clone, Copy, PartialEq)]
pub enum CxxLibrary {
    Gnu,
    Llvm,
}

/// How the standard library of C++ is linked.
#[derive(Default)]
pub struct CxxOptions {
    /// `None` for a program in C.
    pub library: Option<CxxLibrary>,
    pub is_static: bool,
    pub is_omitted: bool,
}

/// What the link flags asked for.
#[derive(Default)]
pub struct LinkOptions {
    pub shared: bool,
    pub relocatable: bool,
    pub static_libraries: bool,
    pub static_pie: bool,
    pub no_pie: bool,
    pub no_start_files: bool,
    pub no_default_libraries: bool,
    pub no_libc: bool,
    pub static_libgcc: bool,
    pub pthread: bool,
    pub cxx: CxxOptions,
    /// Whether the program starts by making the processor take subnormal numbers for zero.
    pub flushes_subnormals: bool,
    pub triple: Option<String>,
    /// What the system's folders are relative to, if not `/`.
    pub sysroot: Option<PathBuf>,
    /// The value of `-fuse-ld=` or `--ld-path=`.
    pub linker: Option<PathBuf>,
    /// `-B` folders, searched first for the linker and the start files.
    pub prefixes: Vec<PathBuf>,
    pub library_folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Product {
    Pie,
    Executable,
    Static,
    StaticPie,
    Shared,
    Relocatable,
}

impl LinkOptions {
    fn arch(&self) -> Arch {
        self.triple.as_deref().and_then(Arch::of_triple).unwrap_or_default()
    }

    fn platform(&self) -> &'static Platform {
        match self.arch() {
            Arch::AArch64 => &AARCH64,
            Arch::RiscV64 => &RISCV64,
            _ => &X86_64,
        }
    }

    /// The name that the tools and folders for the target have, if it is not this machine.
    fn cross_name(&self) -> Option<&'static str> {
        Some(self.arch().multiarch()).filter(|name| !name.starts_with(std::env::consts::ARCH))
    }

    fn product(&self) -> Product {
        match self {
            Self { relocatable: true, .. } => Product::Relocatable,
            Self { shared: true, .. } => Product::Shared,
            Self { static_pie: true, .. } => Product::StaticPie,
            Self { static_libraries: true, .. } => Product::Static,
            Self { no_pie: true, .. } => Product::Executable,
            _ => Product::Pie,
        }
    }

    /// The model that suits the product, if it is a finished one.
    pub fn relocation_model(&self) -> Option<RelocationModel> {
        match self.product() {
            Product::Pie | Product::StaticPie => Some(RelocationModel::Pie),
            Product::Shared => Some(RelocationModel::Pic),
            Product::Executable | Product::Static => Some(RelocationModel::Static),
            Product::Relocatable => None,
        }
    }

    fn is_static(&self) -> bool {
        self.static_libraries || self.static_pie
    }

    /// The command that links `inputs`, which are files and linker flags in the user's order.
    pub fn command(&self, inputs: &[OsString], output: &Path) -> Result<Command> {
        let folders = self.system_folders();
        let (first, last) = self.start_and_end_files();
        let find = |name: &&str| {
            find_in(self.prefixes.iter().chain(&folders), name.as_ref()).with_context(|| {
                format!("cannot find {name}; install the development files of libc and libgcc")
            })
        };
        let mut command = Command::new(self.linker()?);
        command
            .args(self.sysroot.iter().map(|root| joined("--sysroot=", root)))
            .args(["-m", self.platform().emulation])
            .args((self.arch() == Arch::AArch64).then_some("--fix-cortex-a53-843419"))
            .args(self.mode())
            .arg("-o")
            .arg(as_operand(output.into()));
        command.args(first.iter().map(find).collect::<Result<Vec<_>>>()?);
        if self.flushes_subnormals && self.arch() != Arch::RiscV64 && !first.is_empty() {
            command.arg(find(&"crtfastmath.o")?);
        }
        command.args(self.search_path_with(&folders).iter().map(|it| joined("-L", it)));
        command.args(inputs).args(self.default_libraries());
        command.args(last.iter().map(find).collect::<Result<Vec<_>>>()?);
        Ok(command)
    }

    /// Where `-l` looks.
    pub fn library_search_path(&self) -> Vec<PathBuf> {
        self.search_path_with(&self.system_folders())
    }

    fn search_path_with(&self, system: &[PathBuf]) -> Vec<PathBuf> {
        let variable = std::env::var_os("LIBRARY_PATH").filter(|list| !list.is_empty());
        let named: Vec<_> = variable.iter().flat_map(std::env::split_paths).collect();
        let searched = [&self.library_folders, &self.prefixes, system, &named].into_iter();
        searched.flatten().filter(|it| *it != "").cloned().collect()
    }

    /// Whether this asks for no more than a dynamic executable for the running system.
    pub fn is_ordinary(&self) -> bool {
        let is_native = self.cross_name().is_none()
            && self.triple.as_ref().is_none_or(|it| !it.ends_with("-musl"));
        let has_own_files = self.no_start_files || self.no_default_libraries || self.no_libc;
        let has_own_tools =
            self.sysroot.is_some() || self.linker.is_some() || !self.prefixes.is_empty();
        self.product() == Product::Pie && is_native && !has_own_files && !has_own_tools
    }

    fn mode(&self) -> Vec<&'static str> {
        let is_musl = self.triple.as_ref().is_some_and(|triple| triple.ends_with("-musl"));
        let loader = if is_musl {
            self.platform().musl_dynamic_linker
        } else {
            self.platform().dynamic_linker
        };
        let mut flags = match self.product() {
            Product::Relocatable => return vec!["-r"],
            Product::Pie => vec!["-pie", "-dynamic-linker", loader],
            Product::Executable => vec!["-dynamic-linker", loader],
            Product::Static => vec![],
            Product::StaticPie => vec!["-pie", "--no-dynamic-linker", "-z", "text"],
            Product::Shared => vec!["-shared"],
        };
        flags.extend(self.is_static().then_some("-static"));
        // Objects for RISC-V name the targets of their branches, and no program needs those names.
        flags.extend((self.arch() == Arch::RiscV64).then_some("-X"));
        flags.extend(["--hash-style=gnu", "--build-id", "--eh-frame-hdr"]);
        flags
    }

    fn start_and_end_files(&self) -> (&'static [&'static str], &'static [&'static str]) {
        const END: &[&str] = &["crtend.o", "crtn.o"];
        const PIC_END: &[&str] = &["crtendS.o", "crtn.o"];
        match self.product() {
            _ if self.no_start_files => (&[], &[]),
            Product::Relocatable => (&[], &[]),
            Product::Pie => (&["Scrt1.o", "crti.o", "crtbeginS.o"], PIC_END),
            Product::Executable => (&["crt1.o", "crti.o", "crtbegin.o"], END),
            Product::Static => (&["crt1.o", "crti.o", "crtbeginT.o"], END),
            Product::StaticPie => (&["rcrt1.o", "crti.o", "crtbeginS.o"], PIC_END),
            Product::Shared => (&["crti.o", "crtbeginS.o"], PIC_END),
        }
    }

    fn default_libraries(&self) -> Vec<&'static str> {
        if self.no_default_libraries || self.relocatable {
            return Vec::new();
        }
        let libgcc: &[_] = if self.is_static() || self.static_libgcc {
            &["-lgcc", "-lgcc_eh"]
        } else if self.cxx.library.is_some() {
            // Exceptions cross libraries only if all share one unwinder.
            &["-lgcc_s", "-lgcc"]
        } else {
            &["-lgcc", "--as-needed", "-lgcc_s", "--no-as-needed"]
        };
        let libc: &[_] = match self {
            Self { no_libc: true, .. } => &[],
            Self { pthread: true, .. } => &["-lpthread", "-lc"],
            _ => &["-lc"],
        };
        // libc and libgcc use each other.
        if self.is_static() {
            [&self.cxx_libraries()[..], &["--start-group"], libgcc, libc, &["--end-group"]].concat()
        } else {
            [&self.cxx_libraries(), libgcc, libc, libgcc].concat()
        }
    }

    fn cxx_libraries(&self) -> Vec<&'static str> {
        let name = match self.cxx.library {
            None => return Vec::new(),
            Some(_) if self.cxx.is_omitted => return vec!["-lm"],
            Some(CxxLibrary::Gnu) => "-lstdc++",
            Some(CxxLibrary::Llvm) => "-lc++",
        };
        match self.cxx.is_static && !self.is_static() {
            true => vec!["-Bstatic", name, "-Bdynamic", "-lm"],
            false => vec![name, "-lm"],
        }
    }

    pub fn program_folders(&self) -> Vec<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let standard = std::env::split_paths(&path).chain(["/usr/bin".into()]);
        self.prefixes.iter().cloned().chain(standard).collect()
    }

    /// Where start files and libraries are looked for.
    pub fn file_folders(&self) -> Vec<PathBuf> {
        [self.prefixes.clone(), self.system_folders()].concat()
    }

    /// The folders of libgcc and of the system's libraries, in search order.
    fn system_folders(&self) -> Vec<PathBuf> {
        let root = self.sysroot.as_deref().unwrap_or("/".as_ref());
        // libgcc belongs to the compiler, so a root may well lack it.
        let gcc = [root, "/".as_ref()]
            .into_iter()
            .find_map(|it| gcc_folder(it, self.platform().gcc_prefix));
        let cross = self.cross_name().map(|name| root.join("usr").join(name).join("lib"));
        let multiarch = ["lib", "usr/lib"].map(|it| root.join(it).join(self.arch().multiarch()));
        let plain = ["lib64", "usr/lib64", "lib", "usr/lib"].map(|it| root.join(it));
        gcc.into_iter()
            .chain(cross)
            .chain(multiarch)
            .chain(plain)
            .filter(|folder| folder.is_dir())
            .collect()
    }

    fn linker(&self) -> Result<PathBuf> {
        let name = match &self.linker {
            Some(path) if path.components().count() > 1 => return Ok(path.clone()),
            Some(flavor) if flavor != "ld" => format!("ld.{}", flavor.display()),
            _ => "ld".to_owned(),
        };
        let folders = self.program_folders();
        (self.cross_name().and_then(|cross| find_in(&folders, format!("{cross}-{name}").as_ref())))
            .or_else(|| find_in(&folders, name.as_ref()))
            // Debian installs lld as ld.lld-22.
            .or_else(|| folders.iter().find_map(|folder| newest(folder, &format!("{name}-"), "")))
            .with_context(|| format!("cannot find the linker '{name}'"))
    }
}

/// Spells a path so that the linker cannot take it for a flag or a response file.
pub fn as_operand(path: PathBuf) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(path),
        _ => path,
    }
}

fn joined(flag: &str, path: &Path) -> OsString {
    OsString::from_iter([flag.as_ref(), path.as_os_str()])
}

/// A command as a shell would read it. Build systems that look into it expect few quotes.
pub fn show(command: &Command, quotes_all: bool) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "+,-./:=@_".contains(it);
    let words = [command.get_program()].into_iter().chain(command.get_args()).map(|word| {
        let word = word.to_string_lossy();
        if !quotes_all && !word.is_empty() && word.chars().all(is_plain) {
            return format!(" {word}");
        }
        let escape = |text: String, it| text.replace(it, &format!("\\{it}"));
        format!(" \"{}\"", ['\\', '"', '$', '`'].into_iter().fold(word.into(), escape))
    });
    words.collect()
}

/// Runs a command made by [`LinkOptions::command`]. The linker prints its own messages.
pub fn run(mut command: Command, output: &Path) -> Result<()> {
    let linker = command.get_program().to_string_lossy().into_owned();
    let status = interrupts::run(&mut command);
    let status = status.with_context(|| format!("cannot run the linker '{linker}'"))?;
    // A linker that fails removes its output, unless a signal gives it no time to.
    if status.code().is_none() && output.symlink_metadata().is_ok_and(|it| it.is_file()) {
        std::fs::remove_file(output)?;
    }
    ensure!(status.success(), "the linker '{linker}' failed ({status})");
    Ok(())
}

pub fn find_in<'a>(folders: impl IntoIterator<Item = &'a PathBuf>, name: &Path) -> Option<PathBuf> {
    folders.into_iter().map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// The entries of `folder` whose names start with `prefix`, each with the rest of its name.
fn entries(folder: &Path, prefix: &str) -> impl Iterator<Item = (PathBuf, String)> {
    folder.read_dir().into_iter().flatten().flatten().filter_map(move |entry| {
        let rest = entry.file_name().to_str()?.strip_prefix(prefix)?.to_owned();
        Some((entry.path(), rest))
    })
}

/// The entry of `folder` named `prefix` and the highest version, among those that hold `member`
/// if one is given.
fn newest(folder: &Path, prefix: &str, member: &str) -> Option<PathBuf> {
    let version = |text: &str| -> Option<Vec<u32>> {
        text.split('.').map(|part| part.parse().ok()).collect()
    };
    entries(folder, prefix)
        .filter(|(path, _)| member.is_empty() || path.join(member).exists())
        .filter_map(|(path, rest)| Some((version(&rest)?, path)))
        .max()
        .map(|(_, path)| path)
}

/// The folder of GCC's start files and libraries under `root`.
fn gcc_folder(root: &Path, prefix: &str) -> Option<PathBuf> {
    ["usr/lib/gcc", "usr/lib64/gcc", "usr/lib/gcc-cross"]
        .into_iter()
        .flat_map(|folder| entries(&root.join(folder), prefix).collect::<Vec<_>>())
        .filter(|(_, rest)| rest.contains("linux"))
        .filter_map(|(folder, _)| newest(&folder, "", "crtbegin.o"))
        .min()
}
