//! The libraries that symbols come from.
//!
//! Those that the user names come first, as on a linker's command line. Then comes the process,
//! and last the libraries that are opened only when a symbol is still missing. Among these are the
//! math library and the compiler's helper routines, which code generation itself calls.

use std::ffi::{CStr, CString, OsStr, OsString, c_int};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use object::read::archive::{ArchiveFile, ArchiveOffset};
use object::{archive, elf};
use rustc_hash::FxHashMap;
use wyrm_object::script;

use crate::error::Error;
use crate::memory::pointer;
use crate::relocatable::Object;

const C_LIBRARY: &CStr = c"libc.so.6";
const IMPLICIT: [&CStr; 3] = [c"libgcc_s.so.1", c"libm.so.6", c"libatomic.so.1"];
/// Ends a cycle of scripts.
const MAX_SCRIPT_DEPTH: usize = 8;

/// The file that `-lNAME` stands for.
pub fn find_library(name: &OsStr, folders: &[PathBuf]) -> Result<PathBuf, Error> {
    let with_suffix = |suffix: &str| OsString::from_iter(["lib".as_ref(), name, suffix.as_ref()]);
    let files = match name.as_bytes() {
        [b':', exact @ ..] => vec![OsStr::from_bytes(exact).into()],
        _ => vec![with_suffix(".so"), with_suffix(".a")],
    };
    let mut paths = folders.iter().flat_map(|folder| files.iter().map(|file| folder.join(file)));
    paths
        .find(|path| path.is_file())
        .ok_or_else(|| Error::MissingLibrary(name.display().to_string()))
}

pub enum Found<'a> {
    /// By the host.
    Defined(usize),
    Exported(Shared, usize),
    /// It is yet to be linked.
    Member(Object<'a>),
}

/// A handle of the dynamic loader. Libraries are never closed, since few survive that.
#[derive(Clone, Copy)]
pub struct Shared(usize);

impl Shared {
    /// `RTLD_DEFAULT`
    pub const PROCESS: Self = Self(0);

    /// # Safety
    /// The library's constructors run.
    unsafe fn open(path: &CStr, mode: c_int) -> Result<Self, Error> {
        // SAFETY: as the caller promises.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LOCAL | mode) };
        if handle.is_null() {
            // SAFETY: after a failure there is a message, which lasts until this thread's next call.
            let message = unsafe { CStr::from_ptr(libc::dlerror()) };
            return Err(Error::Library(message.to_string_lossy().into_owned()));
        }
        Ok(Self(handle.expose_provenance()))
    }

    /// `name@version`, as `.symver` makes it, asks for that version.
    pub fn symbol(self, name: &[u8]) -> Option<usize> {
        let mut parts = name.splitn(2, |&it| it == b'@').map(CString::new);
        let (name, version) = (parts.next()?.ok()?, parts.next().transpose().ok()?);
        // SAFETY: the handle is open.
        let address = unsafe {
            match version {
                #[cfg(target_env = "gnu")]
                Some(version) => libc::dlvsym(pointer(self.0), name.as_ptr(), version.as_ptr()),
                _ => libc::dlsym(pointer(self.0), name.as_ptr()),
            }
        };
        (!address.is_null()).then(|| address.expose_provenance())
    }

    fn find(self, name: &[u8]) -> Option<Found<'static>> {
        self.symbol(name).map(|address| Found::Exported(self, address))
    }
}

enum Named {
    Shared(Shared),
    Archive { name: String, bytes: Vec<u8>, index: FxHashMap<Box<[u8]>, ArchiveOffset> },
}

/// A library that is opened when first searched, and may be absent.
struct Optional(CString, OnceLock<Option<Shared>>);

impl Optional {
    fn new(path: impl Into<CString>) -> Self {
        Self(path.into(), OnceLock::new())
    }

    fn get(&self) -> Option<Shared> {
        // SAFETY: it is a library of the system, or one that the caller of `add` vouched for.
        *self.1.get_or_init(|| unsafe { Shared::open(&self.0, libc::RTLD_LAZY) }.ok())
    }
}

pub struct Libraries {
    named: boxcar::Vec<Named>,
    optional: boxcar::Vec<Optional>,
    c_library: Optional,
}

impl Default for Libraries {
    fn default() -> Self {
        let optional = IMPLICIT.into_iter().map(Optional::new).collect();
        Self { named: boxcar::Vec::new(), optional, c_library: Optional::new(C_LIBRARY) }
    }
}

impl Libraries {
    /// # Safety
    /// The constructors of shared libraries run.
    pub unsafe fn add(&self, path: &Path, folders: &[PathBuf]) -> Result<(), Error> {
        let mut pending = vec![(path.to_owned(), false, 0)];
        while let Some((path, is_optional, depth)) = pending.pop() {
            let Some(bytes) =
                read_unless_elf(&path).map_err(|error| Error::File(path.clone(), error))?
            else {
                // Without a slash, the loader would search for it.
                let path = CString::new(Path::new(".").join(path).as_os_str().as_bytes())
                    .unwrap_or_default();
                if is_optional {
                    self.optional.push(Optional::new(path));
                } else {
                    // SAFETY: as the caller promises.
                    self.named.push(Named::Shared(unsafe { Shared::open(&path, libc::RTLD_NOW)? }));
                }
                continue;
            };
            let name = path.display().to_string();
            if bytes.starts_with(&archive::MAGIC) {
                self.named.push(Named::Archive { index: index_of(&name, &bytes)?, name, bytes });
                continue;
            }
            let inputs = str::from_utf8(&bytes)
                .ok()
                .filter(|_| depth < MAX_SCRIPT_DEPTH)
                .and_then(script::inputs);
            let inputs =
                inputs.ok_or_else(|| Error::Unsupported(format!("the format of '{name}'")))?;
            let folders = [&[path.with_file_name(""), PathBuf::new()], folders].concat();
            for script::Input { name, is_optional, .. } in inputs.into_iter().rev() {
                let name =
                    name.strip_prefix("-l").map_or_else(|| format!(":{name}"), str::to_owned);
                pending.push((find_library(name.as_ref(), &folders)?, is_optional, depth + 1));
            }
        }
        Ok(())
    }

    pub fn find(&self, name: &[u8]) -> Option<Found<'_>> {
        self.find_named(name)
            .or_else(|| Shared::PROCESS.find(name))
            .or_else(|| self.optional.iter().find_map(|(_, library)| library.get()?.find(name)))
    }

    /// Looks only in the libraries that the user has named.
    pub fn find_named(&self, name: &[u8]) -> Option<Found<'_>> {
        self.named.iter().find_map(|(_, library)| match library {
            Named::Shared(library) => {
                // A handle also finds what the library has from libc, of which the process's
                // executable may hold the real copy.
                let address = library.symbol(name)?;
                let inherited = self.c_library.get().and_then(|it| it.symbol(name));
                (inherited != Some(address)).then_some(Found::Exported(*library, address))
            }
            Named::Archive { name: archive, bytes, index } => {
                let member = *index.get(name)?;
                let member = ArchiveFile::parse(&bytes[..]).ok()?.member(member).ok()?;
                Some(Found::Member(Object { name: archive, bytes: member.data(&bytes[..]).ok()? }))
            }
        })
    }
}

/// A shared library may be large, and is for the loader to read.
fn read_unless_elf(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(elf::ELFMAG.len() as u64).read_to_end(&mut bytes)?;
    if bytes == elf::ELFMAG {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// The first member that defines each symbol.
fn index_of(name: &str, bytes: &[u8]) -> Result<FxHashMap<Box<[u8]>, ArchiveOffset>, Error> {
    let (archive, mut index) = (ArchiveFile::parse(bytes)?, FxHashMap::default());
    let symbols = archive.symbols()?;
    if symbols.is_none() && archive.members().next().is_some() {
        return Err(Error::Unsupported(format!("an archive without an index, such as '{name}',")));
    }
    for symbol in symbols.into_iter().flatten() {
        let symbol = symbol?;
        index.entry(symbol.name().into()).or_insert(symbol.offset());
    }
    Ok(index)
}
