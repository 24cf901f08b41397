//! What the caller lends to a link: a compiler, and the threads and cache to run it with.

use std::path::Path;

use wyrm_ir::Program;

use crate::settings::Settings;
use crate::workers::Workers;

/// What turns IR into machine code. An error is its message.
pub trait Compiler: Sync {
    /// For bitcode that comes with no machine code: a file, or a member of an archive.
    fn settings_for(&self, file: &Path, member: Option<&[u8]>) -> Settings;
    /// The program, with its target settled and without what nothing refers to.
    fn read(&self, ir: &[u8], settings: &Settings, parallel: bool) -> Result<Program, String>;
    /// An object.
    fn compile(
        &self,
        program: Program,
        settings: &Settings,
        parallel: bool,
    ) -> Result<Vec<u8>, String>;
}

/// The means with which IR is compiled for a link.
pub struct Job<'a> {
    pub compiler: &'a dyn Compiler,
    pub workers: Workers<'a>,
    /// Whether the language lets the dynamic linker replace a function of a shared library.
    pub allows_interposition: bool,
}
