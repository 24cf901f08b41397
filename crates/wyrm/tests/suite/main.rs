//! The file tests under `tests/`, and the seeded checks of the optimizer against the interpreter.
//!
//! `cargo test --test suite -- --bless` rewrites each `check:` that fails to the nearest line of
//! the output. [`file`], [`c`], [`kernels`] and [`assembly`] describe the formats.

mod amdgpu;
mod assembly;
mod c;
mod debugging;
mod equivalence;
mod file;
mod growth;
mod kernels;
mod native;
mod optimizer;
mod programs;
mod rules;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};

type Outcome<T = ()> = Result<T, Failed>;

fn main() {
    let (bless, arguments): (Vec<_>, Vec<_>) = std::env::args().partition(|arg| arg == "--bless");
    let bless = !bless.is_empty();
    let root = repository().join("tests");
    let mut trials = vec![
        Trial::test("rules", rules::check_all),
        Trial::test("programs", programs::check_all),
        Trial::test("amdgpu/random", amdgpu::random::check_all),
        Trial::test("growth", growth::check),
        Trial::test("locations", debugging::check_the_checker),
    ];
    for path in files_under(&root, "ll") {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        trials.push(Trial::test(name, move || file::run(&path, bless)));
    }
    for path in files_under(&root.join("c"), "c") {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        trials.push(Trial::test(name, move || c::run(&path)));
    }
    for path in files_under(&root, "cl") {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        trials.push(Trial::test(name, move || kernels::run(&path)));
    }
    let sources = files_under(&root.join("assembly"), "s");
    let undamaged =
        [sources.clone(), files_under(&repository().join("xtask/samples/assembly"), "s")].concat();
    trials.push(Trial::test("assembly/damaged", move || assembly::check_damaged(&undamaged)));
    for path in sources {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        trials.push(Trial::test(name, move || assembly::run(&path)));
    }
    libtest_mimic::run(&Arguments::from_iter(arguments), trials).exit();
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The files with this extension at any depth, in order.
fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("the folder can be read");
    let mut files = Vec::new();
    for path in entries.map(|entry| entry.expect("the folder can be read").path()) {
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|actual| actual == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}
