//! Runs compiled code in this process, on x86-64 Linux.
//!
//! ```
//! let jit = wyrm::Jit::new();
//! let source = "#include <string.h>\nint size(const char *text) { return strlen(text); }";
//! // SAFETY: the code has no constructors, and `size` gets a string.
//! unsafe {
//!     let code = jit.compile("size.c", source)?;
//!     let size = code.function::<fn(*const std::ffi::c_char) -> i32>("size")?;
//!     assert_eq!(size.call(c"wyrm".as_ptr()), 4);
//! }
//! # Ok::<(), wyrm::Error>(())
//! ```
#![allow(unsafe_code)]

mod code;
mod prototype;

use std::ffi::{OsStr, OsString, c_void};
use std::path::{Path, PathBuf};

use wyrm_ir::{TlsModel, Visibility};
use wyrm_jit::{Engine, Object};

pub use self::code::Code;
pub use self::prototype::{Function, Prototype, Scalar};
use crate::{Emit, Error, ErrorKind, Module, OptLevel, Options, RelocationModel};

/// Compiles modules into this process, and knows the symbols that they may use.
///
/// A name that a module does not define is looked for in the newest live [`Code`] that has it, among
/// those given to [`Jit::define`], in the added libraries, in the process, and last in the math
/// library and the compiler's helper routines. Threads can share one `Jit`, and compile at once.
pub struct Jit {
    engine: Engine,
    options: Options,
}

impl Default for Jit {
    fn default() -> Self {
        Self::new()
    }
}

impl Jit {
    /// One that optimizes at `O2`, for the processor that it runs on.
    pub fn new() -> Self {
        Self::with_options(Options {
            level: OptLevel::O2,
            cpu: Some("native".into()),
            ..Options::default()
        })
    }

    /// One that compiles with these options, apart from what they say of the output.
    pub fn with_options(options: Options) -> Self {
        Self {
            engine: Engine::default(),
            options: Options { emit: Emit::Object, is_for_jit: true, ..options },
        }
    }

    /// What it compiles with. Objects that are made with these suit [`Jit::load_objects`].
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Lets the modules that are loaded from now on use a function or variable of the host.
    ///
    /// A function must be `extern "C"`, or `extern "C-unwind"` if it may panic.
    pub fn define(&self, name: &str, address: *const c_void) {
        self.engine.define(name.as_bytes(), address.expose_provenance());
    }

    /// Adds a shared library, an archive, or a linker script that lists some. A shared library stays
    /// in the process for good.
    ///
    /// # Safety
    /// The library's constructors run.
    pub unsafe fn add_library(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        // SAFETY: as the caller promises.
        unsafe { self.engine.add_library(path.as_ref(), &[]) }.map_err(Error::from)
    }

    /// Adds the library that a linker would find for `-lNAME` in these folders.
    ///
    /// # Safety
    /// The library's constructors run.
    pub unsafe fn find_library(
        &self,
        name: impl AsRef<OsStr>,
        folders: &[PathBuf],
    ) -> Result<(), Error> {
        let path = wyrm_jit::find_library(name.as_ref(), folders)?;
        // SAFETY: as the caller promises.
        unsafe { self.engine.add_library(&path, folders) }.map_err(Error::from)
    }

    /// Lists the functions that are loaded from now on in `/tmp/perf-PID.map`, where `perf report`
    /// looks for their names.
    pub fn write_perf_map(&self) -> Result<(), Error> {
        Ok(self.engine.write_perf_map()?)
    }

    /// Parses source as [`Module::parse`] does, and loads it. Warnings are dropped.
    ///
    /// # Safety
    /// As for [`Jit::load`].
    pub unsafe fn compile(&self, name: &str, source: impl AsRef<[u8]>) -> Result<Code, Error> {
        // SAFETY: as the caller promises.
        unsafe { self.load(Module::parse(name, source, &self.options)?) }
    }

    /// Optimizes a module, links it into the process and runs its constructors.
    ///
    /// # Safety
    /// Its constructors, destructors and `atexit` functions must be sound to run, the last two when
    /// the result is dropped. A module from a [`ModuleBuilder`](crate::ModuleBuilder) has no
    /// constructors or destructors.
    pub unsafe fn load(&self, module: Module) -> Result<Code, Error> {
        let (name, types) = (module.name.clone(), code::function_types(&module.program.module));
        let object = module.emit(&self.options)?.bytes;
        // SAFETY: as the caller promises.
        let image = unsafe { self.engine.load(&[Object { name: &name, bytes: &object }]) };
        Ok(Code { image: image.map_err(|error| Error::from(error).in_input(&name))?, types })
    }

    /// Links ELF objects, each with a name for messages, which may use each other's symbols. Those
    /// of another compiler should be made with `-fPIC`.
    ///
    /// # Safety
    /// As for [`Jit::load`].
    pub unsafe fn load_objects(&self, objects: &[(&str, &[u8])]) -> Result<Code, Error> {
        // SAFETY: as the caller promises.
        Ok(Code { image: unsafe { self.engine.load(&named(objects))? }, types: <_>::default() })
    }

    /// Links objects that hold a `main`, to take over the process. An error of the kind
    /// [`ErrorKind::Unsupported`] means that the program needs a real linker.
    ///
    /// # Safety
    /// The resolvers of `ifunc` functions run.
    pub unsafe fn link_program(&self, objects: &[(&str, &[u8])]) -> Result<Program, Error> {
        // SAFETY: as the caller promises.
        Ok(Program(unsafe { wyrm_jit::Program::link(&self.engine, &named(objects))? }))
    }
}

/// A whole program that is linked and has not started.
pub struct Program(wyrm_jit::Program);

impl Program {
    /// Makes this thread take subnormal numbers for zero, as linking with `-ffast-math` does.
    ///
    /// # Safety
    /// Rust assumes otherwise, so the thread may do nothing more than [run](Self::run) the program.
    pub unsafe fn flush_subnormals(&self) {
        // SAFETY: as the caller promises.
        unsafe { self.0.flush_subnormals() }
    }

    /// Runs the constructors and `main`, after which the program exits the process. The first
    /// argument is its name. `SIGPIPE` stays as the host has it, and Rust ignores it by default.
    ///
    /// # Safety
    /// The process belongs to the program from here on, and must have no other thread at work.
    pub unsafe fn run(self, arguments: &[OsString]) -> ! {
        // SAFETY: as the caller promises.
        unsafe { self.0.run(arguments) }
    }
}

fn named<'a>(objects: &[(&'a str, &'a [u8])]) -> Vec<Object<'a>> {
    objects.iter().map(|&(name, bytes)| Object { name, bytes }).collect()
}

/// Takes back what IR assumes of an executable: that the C library's variables are copied next to
/// the code, and that thread-local variables lie at a fixed distance from the thread pointer.
pub(crate) fn adapt(module: &mut wyrm_ir::Module) {
    module.relocation_model = RelocationModel::Pic;
    for global in module.globals.as_mut_slice() {
        let is_final = global.linkage.is_exact() || global.visibility == Visibility::Hidden;
        global.dso_local = global.is_emitted() && is_final;
        global.thread_local = global.thread_local.map(|_| TlsModel::GeneralDynamic);
    }
}

impl From<wyrm_jit::Error> for Error {
    fn from(error: wyrm_jit::Error) -> Self {
        use wyrm_jit::Error::*;
        let kind = match error {
            Undefined { .. } | Duplicate { .. } | MissingLibrary(_) | NoMain => ErrorKind::Symbol,
            Malformed(_) => ErrorKind::Invalid,
            Unsupported(_) => ErrorKind::Unsupported,
            Library(_) | File(..) | Memory(_) => ErrorKind::System,
        };
        Self::of(kind, error)
    }
}
