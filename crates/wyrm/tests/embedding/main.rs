//! Uses the library as a language or a database would.
#![allow(
    unsafe_code,
    clippy::undocumented_unsafe_blocks,
    reason = "each test wrote the code that it runs"
)]

mod builder;
mod jit;
mod modules;
