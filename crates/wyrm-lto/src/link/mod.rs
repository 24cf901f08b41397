//! What the linker is going to see and do.

pub mod archive;
pub mod inputs;
pub mod line;
pub mod resolve;
pub mod symbols;
