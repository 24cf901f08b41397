//! The back end for NVIDIA's GPUs, from sm_70 on. It writes PTX, which the driver compiles further.
//!
//! PTX has any number of registers and leaves divergence to the hardware, so legal IR maps to it
//! almost instruction by instruction. This crate picks the short forms that accuracy allows, folds
//! addresses, and joins neighbouring accesses into vectors, which the driver does only in part.

mod function;
mod module;
mod names;
mod signature;

pub use function::{Compiled, compile_function};
pub use module::write_module;
