//! The project's own tools, run as `cargo xtask`: whatever needs another compiler beside wyrm.

mod bench;
mod conformance;
mod fuzz;
mod kernels;
mod machine;
mod rust;
mod scratch;
mod tools;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Compare wyrm with another compiler on real programs.
    Bench(bench::Options),
    /// Check wyrm against LLVM, GCC, Csmith and the linkers.
    Conformance(conformance::Options),
    /// Look for faults with random programs and random input.
    Fuzz(fuzz::Options),
    /// Compare GPU kernels with those of clang, on emulators.
    Kernels(kernels::Options),
    /// Compare `cargo wyrm` with plain Cargo.
    Rust(rust::Options),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Conformance(options) => conformance::run(&options),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Kernels(options) => kernels::run(&options),
        Task::Rust(options) => rust::run(&options),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
