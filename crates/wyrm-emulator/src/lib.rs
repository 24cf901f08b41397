//! Runs GPU kernels without a GPU, for tests.
//!
//! [`amdgpu`] emulates RDNA3 wave by wave, and [`ptx`] interprets PTX thread by thread. Both fail on
//! what hardware might let pass by luck: an access out of bounds, a missing wait, an unknown
//! instruction. Registers and memory start as garbage, and approximate instructions do err.
//!
//! This crate shares no code with the compiler, so that one misreading of a manual cannot hide in
//! both.

pub mod amdgpu;
pub mod case;
mod float;
mod launch;
mod memory;
pub mod ptx;

pub use launch::{Argument, Launch, Outcome};
