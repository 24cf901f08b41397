//! Finds header files, and remembers enough about each to skip including it again.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, ops};

use rustc_hash::{FxHashMap, FxHashSet};

use super::options::{Environment, Options, SearchPath};
use crate::names::Name;
use crate::sources::Text;

/// What the names of the compiler's own headers start with.
const BUILT_IN_FOLDER: &[u8] = b"<wyrm/";
/// No file that is included or embedded may be larger.
pub const MAX_FILE_SIZE: u64 = 1 << 30;

/// A file that the output depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    /// As it was opened.
    pub path: PathBuf,
    /// Whether it counts as a header of the system, which `-MM` leaves out.
    pub is_system: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeaderId(usize);

/// One file, under however many names.
#[derive(Default)]
pub struct Header {
    /// The bytes, until they are first lexed.
    pub unread: Cow<'static, [u8]>,
    pub text: Option<Rc<Text>>,
    /// While this macro is defined, the file has no effect.
    pub guard: Option<Name>,
    pub is_once_only: bool,
}

/// The outcome of a search.
#[derive(Clone)]
pub struct Found {
    pub header: HeaderId,
    pub path: Rc<[u8]>,
    /// The search path that it was in, after which `#include_next` goes on.
    pub search_index: Option<usize>,
    pub is_system: bool,
}

pub struct Headers<'a> {
    search_paths: &'a [SearchPath],
    environment: &'a dyn Environment,
    headers: Vec<Header>,
    by_path: FxHashMap<Rc<[u8]>, Option<HeaderId>>,
    /// By device and inode.
    by_identity: FxHashMap<(u64, u64), HeaderId>,
    dependencies: Vec<Dependency>,
}

pub fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// The name that line markers and diagnostics give a header. Compiler caches only believe that a
/// name is no file if it is in angle brackets.
pub fn shown(path: Rc<[u8]>) -> Rc<[u8]> {
    if path.starts_with(BUILT_IN_FOLDER) { [&*path, b">"].concat().into() } else { path }
}

/// `name` in the folder that holds the file `beside`.
pub fn sibling(beside: &[u8], name: &[u8]) -> Vec<u8> {
    let folder = memchr::memrchr(b'/', beside).map_or(&b"./"[..], |slash| &beside[..=slash]);
    [folder, name].concat()
}

/// Opens a file, or gives `None` if there is no file of that name.
pub fn open(path: &Path) -> io::Result<Option<(fs::File, fs::Metadata)>> {
    match fs::File::open(path) {
        Ok(file) => {
            let metadata = file.metadata()?;
            Ok((!metadata.is_dir()).then_some((file, metadata)))
        }
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

/// Reads up to `limit` bytes. A file that goes on past [`MAX_FILE_SIZE`] is an error.
pub fn read((file, metadata): (fs::File, fs::Metadata), limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("it is larger than 1 GiB");
    if metadata.len().min(limit) > MAX_FILE_SIZE {
        return Err(too_large());
    }
    // Stopping at a known size spares the read that would find the end.
    let size = if metadata.is_file() && metadata.len() > 0 { metadata.len() } else { u64::MAX };
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    file.take(limit.min(size).min(MAX_FILE_SIZE + 1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE { Err(too_large()) } else { Ok(bytes) }
}

impl<'a> Headers<'a> {
    pub fn new(options: &'a Options, environment: &'a dyn Environment) -> Self {
        Self {
            search_paths: &options.search_paths,
            environment,
            headers: Vec::new(),
            by_path: FxHashMap::default(),
            by_identity: FxHashMap::default(),
            dependencies: Vec::new(),
        }
    }

    /// The main file is read again if it is included, so its entry here holds no text.
    pub fn add_main_file(&mut self, path: &[u8]) -> Found {
        Found {
            header: self.add(Cow::default()),
            path: path.into(),
            search_index: None,
            is_system: false,
        }
    }

    fn add(&mut self, unread: Cow<'static, [u8]>) -> HeaderId {
        self.headers.push(Header { unread, ..Header::default() });
        HeaderId(self.headers.len() - 1)
    }

    /// Looks for `name`. A quoted one is first sought beside the `includer`, unless the search
    /// resumes `after` a search path.
    pub fn find(
        &mut self,
        name: &[u8],
        is_quoted: bool,
        includer: Option<&Found>,
        after: Option<usize>,
    ) -> io::Result<Option<Found>> {
        let is_system = includer.is_some_and(|includer| includer.is_system);
        if name.starts_with(b"/") {
            return self.try_path(name, None, is_system);
        }
        if is_quoted && after.is_none() {
            let path = sibling(includer.map_or(&[], |includer| &includer.path), name);
            if let Some(found) =
                self.try_path(&path, includer.and_then(|it| it.search_index), is_system)?
            {
                return Ok(Some(found));
            }
        }
        for (index, search_path) in
            self.search_paths.iter().enumerate().skip(after.map_or(0, |index| index + 1))
        {
            let in_folder =
                |folder: &PathBuf| folder.join(as_path(name)).as_os_str().as_bytes().to_vec();
            let (path, is_system) = match search_path {
                SearchPath::Quoted(_) if !is_quoted => continue,
                SearchPath::Quoted(folder) | SearchPath::User(folder) => {
                    (in_folder(folder), is_system)
                }
                SearchPath::System(folder) => (in_folder(folder), true),
                SearchPath::BuiltIn => ([BUILT_IN_FOLDER, name].concat(), true),
            };
            if let Some(found) = self.try_path(&path, Some(index), is_system)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn try_path(
        &mut self,
        path: &[u8],
        search_index: Option<usize>,
        is_system: bool,
    ) -> io::Result<Option<Found>> {
        let (path, header) = match self.by_path.get_key_value(path) {
            Some((path, &header)) => (path.clone(), header),
            None => {
                let (header, path) = (self.load(path, is_system)?, Rc::<[u8]>::from(path));
                self.by_path.insert(path.clone(), header);
                (path, header)
            }
        };
        Ok(header.map(|header| Found { header, path, search_index, is_system }))
    }

    fn load(&mut self, path: &[u8], is_system: bool) -> io::Result<Option<HeaderId>> {
        if let Some(name) = path.strip_prefix(BUILT_IN_FOLDER) {
            return Ok(self.environment.built_in_header(name).map(|bytes| self.add(bytes.into())));
        }
        let Some(file) = open(as_path(path))? else { return Ok(None) };
        self.depend_on(path, is_system);
        let identity = (file.1.dev(), file.1.ino());
        if let Some(&known) = self.by_identity.get(&identity) {
            return Ok(Some(known));
        }
        let header = self.add(read(file, u64::MAX)?.into());
        self.by_identity.insert(identity, header);
        Ok(Some(header))
    }

    pub fn depend_on(&mut self, mut path: &[u8], is_system: bool) {
        while let Some(rest) = path.strip_prefix(b"./") {
            path = rest;
        }
        self.dependencies.push(Dependency { path: as_path(path).into(), is_system });
    }

    pub fn dependencies(&self) -> Vec<Dependency> {
        let mut seen = FxHashSet::default();
        self.dependencies
            .iter()
            .filter(|dependency| seen.insert(&dependency.path))
            .cloned()
            .collect()
    }
}

impl ops::Index<HeaderId> for Headers<'_> {
    type Output = Header;

    fn index(&self, id: HeaderId) -> &Header {
        &self.headers[id.0]
    }
}

impl ops::IndexMut<HeaderId> for Headers<'_> {
    fn index_mut(&mut self, id: HeaderId) -> &mut Header {
        &mut self.headers[id.0]
    }
}
