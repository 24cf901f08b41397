//! Compiles the IR among a link's inputs, with inlining across modules, and leaves the link itself to
//! the system's linker.
//!
//! 1. `link` reads the linker's command line and files, and resolves symbols as the linker will.
//! 2. `import` sums each module up, and plans which small functions each takes from the others.
//! 3. Each module is compiled with its imports, by `workers` and through the `cache`.
//! 4. Each file that held IR is replaced by one of the same shape that holds machine code.
//!
//! A module keeps every symbol that it defines or that makes the linker load something, so the linker
//! chooses the same members and definitions as it would have, and nothing is hidden from anyone.
//! Start reading at [`Job::prepare_link`].

mod assembly;
mod cache;
mod error;
mod fat_object;
mod import;
mod job;
mod link;
mod modules;
mod settings;
mod steps;
mod workers;

pub use assembly::reads_files;
pub use cache::Cache;
pub use error::Error;
pub use fat_object::embed_ir;
pub use job::{Compiler, Job};
pub use link::line::Replacement;
pub use settings::Settings;
pub use steps::Prepared;
pub use workers::{Grant, Progress, Workers};
