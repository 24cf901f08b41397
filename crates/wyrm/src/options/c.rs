//! The options that only concern C.

use std::path::{Path, PathBuf};

use wyrm_c::CodeOptions;
use wyrm_ir::target::Arch;
use wyrm_preprocess::{SearchPath, TextOptions, WarningPolicy};

/// Builds ask for the compiler's own folder, to name its `include` after `-nostdinc`. wyrm's headers
/// are not files, and this path, which cannot exist, stands for them.
pub const RESOURCE_FOLDER: &str = "/dev/null/wyrm";

/// Where Linux systems keep headers, in the order of searching. The second is for cross-compiling.
fn system_folders(arch: Arch) -> impl Iterator<Item = String> {
    let name = arch.multiarch();
    let cross = (!name.starts_with(std::env::consts::ARCH)).then(|| format!("usr/{name}/include"));
    let own = [format!("usr/include/{name}"), "usr/include".into()];
    ["usr/local/include".into()].into_iter().chain(cross).chain(own)
}

/// The default is `gnu17` with the system's headers, as for `clang` without flags.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The target is taken from the general options.
    pub language: wyrm_c::Options,
    /// What follows from the level and the relocation model is taken from the general options.
    pub code: CodeOptions,
    /// By default, only unoptimized code keeps it.
    pub keeps_frame_pointer: Option<bool>,
    /// Whether `char` is signed even where the target has it unsigned.
    pub forces_signed_char: bool,
    /// Where headers are.
    pub folders: Folders,
    /// Directives to read before the input, such as `#define NDEBUG 1`.
    pub directives: Vec<u8>,
    /// `-undef`: there are none of the compiler's own macros.
    pub has_no_macros: bool,
    /// Seconds since 1970, for `__DATE__` and `__TIME__`.
    pub time: i64,
    /// The prefixes of `__FILE__` to replace, and their replacements.
    pub prefix_maps: Vec<(Vec<u8>, Vec<u8>)>,
    /// A header that is not found becomes a dependency instead of an error.
    pub allows_missing_headers: bool,
    /// The form of [`Emit::Preprocessed`](crate::Emit::Preprocessed).
    pub text: TextOptions,
    /// Which warnings are on, and which are errors.
    pub warnings: WarningPolicy,
    /// How many errors are reported; 0 means all.
    pub error_limit: usize,
    /// Whether diagnostics hold the escape codes of a terminal.
    pub has_colours: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            language: wyrm_c::Options::default(),
            code: CodeOptions::default(),
            keeps_frame_pointer: None,
            forces_signed_char: false,
            folders: Folders::default(),
            directives: Vec::new(),
            has_no_macros: false,
            time: 0,
            prefix_maps: Vec::new(),
            allows_missing_headers: false,
            text: TextOptions::default(),
            warnings: WarningPolicy::default(),
            error_limit: 19,
            has_colours: false,
        }
    }
}

/// Where to look for headers.
#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// `-iquote`
    pub quoted: Vec<PathBuf>,
    /// `-I`
    pub user: Vec<PathBuf>,
    /// `-isystem`
    pub system: Vec<PathBuf>,
    /// `-idirafter`
    pub last: Vec<PathBuf>,
    /// `--embed-dir`
    pub embedded: Vec<PathBuf>,
    /// What the system's own folders are relative to, if not `/`.
    pub root: Option<PathBuf>,
    /// Leaves out wyrm's own headers, such as `stddef.h`.
    pub omits_built_in: bool,
    /// Leaves out the system's folders.
    pub omits_standard: bool,
}

impl Folders {
    /// Each folder that exists, once. One that is named both ways counts as a system folder.
    pub fn search_paths(&self) -> Vec<SearchPath> {
        self.search_paths_for(Arch::default())
    }

    /// Like [`Self::search_paths`], for any architecture.
    pub fn search_paths_for(&self, arch: Arch) -> Vec<SearchPath> {
        let root = self.root.as_deref().unwrap_or(Path::new("/"));
        let standard = system_folders(arch).filter(|_| !self.omits_standard);
        let standard: Vec<_> = standard.map(|folder| root.join(folder)).collect();
        let is_system = |folder: &&PathBuf| {
            [&self.system, &standard, &self.last].iter().any(|folders| folders.contains(folder))
        };
        let built_in = Path::new(RESOURCE_FOLDER).join("include");
        let resolve = |kind: fn(PathBuf) -> SearchPath| {
            let built_in = &built_in;
            move |folder: &PathBuf| match folder
                .strip_prefix("=")
                .or(folder.strip_prefix("$SYSROOT"))
            {
                Ok(rest) => kind(root.join(rest)),
                Err(_) if folder == built_in => SearchPath::BuiltIn,
                Err(_) => kind(folder.clone()),
            }
        };
        let system = resolve(SearchPath::System);
        let all = (self.quoted.iter().map(resolve(SearchPath::Quoted)))
            .chain(self.user.iter().filter(|it| !is_system(it)).map(resolve(SearchPath::User)))
            .chain(self.system.iter().filter(|it| !standard.contains(it)).map(system))
            .chain((!self.omits_built_in).then_some(SearchPath::BuiltIn))
            .chain(standard.iter().chain(&self.last).map(system));
        let mut paths = Vec::new();
        for path in all {
            let exists = match &path {
                SearchPath::Quoted(it) | SearchPath::User(it) | SearchPath::System(it) => {
                    it.is_dir()
                }
                SearchPath::BuiltIn => true,
            };
            if exists && !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }
}
