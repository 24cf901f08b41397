//! Loads relocatable ELF objects into the running process, on x86-64 Linux.
//!
//! An [`Engine`] knows where undefined symbols come from. It links a batch of objects into an
//! [`Image`], which behaves like a shared library that is private to its handle. Start reading at
//! `engine.rs`, and then at `link/mod.rs`.
#![allow(unsafe_code)]

mod engine;
mod error;
mod image;
mod libraries;
mod link;
mod memory;
mod namespace;
mod program;
mod registries;
mod relocatable;
mod thread_local;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use engine::Engine;
pub use error::Error;
pub use image::Image;
pub use libraries::find_library;
pub use program::Program;
pub use relocatable::Object;

/// No code that can panic runs under this crate's locks.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
