//! Checks that C++ exceptions and Rust panics pass through wyrm's frames as through LLVM's.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{Check, Scratch, sample};
use crate::machine::{HOST, Machine};
use crate::tools::UNOPTIMIZED_IR;

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    for level in ["-O0", "-O2"] {
        checks.push(Check::new(format!("unwinding/c++/{level}"), move |s| {
            exceptions(s, &HOST, level)
        }));
        checks.push(Check::new(format!("unwinding/rust/{level}"), move |s| panics(s, level)));
    }
    checks
}

pub fn exceptions(scratch: &Scratch, machine: &Machine, level: &str) -> Result<()> {
    let (source, target, emulator) =
        (sample("unwinding.cpp"), machine.target(), machine.emulator());
    scratch.run_on(&format!("{} -o reference", machine.tool("g++")), &[&source])?;
    let unoptimized = UNOPTIMIZED_IR.join(" ");
    scratch.run_on(&format!("clang++-22 {target} {unoptimized} -c -o in.bc"), &[&source])?;
    scratch.run(&format!("wyrm cc {target} {level} -fverify in.bc -lstdc++ -o program"))?;
    let expected = scratch.run(&format!("{emulator} ./reference"))?;
    scratch.expect_output(&format!("{emulator} ./program"), &expected)
}

fn panics(scratch: &Scratch, level: &str) -> Result<()> {
    let source = sample("unwinding.rs");
    scratch.run_on("rustc --edition=2024 -o reference", &[&source])?;
    let unoptimized =
        "-O -Cno-prepopulate-passes -Ccodegen-units=1 -Cprefer-dynamic --emit=llvm-bc";
    scratch.run_on(&format!("rustc --edition=2024 {unoptimized} -o in.bc"), &[&source])?;
    link_rust(scratch, &format!("{level} -fverify in.bc"))?;
    scratch.expect_output("./program", &scratch.run("./reference")?)
}

/// Makes `program`, which uses the toolchain's shared standard library.
pub fn link_rust(scratch: &Scratch, input: &str) -> Result<()> {
    let folder =
        PathBuf::from(String::from_utf8(scratch.run("rustc --print=target-libdir")?)?.trim());
    let pattern = format!("{}/libstd-*.so", glob::Pattern::escape(&folder.to_string_lossy()));
    let library = glob::glob(&pattern)?.next().context("Rust has no shared standard library")??;
    let link = format!("wyrm cc {input} -o program -Xlinker -rpath -Xlinker");
    scratch.run_on(&link, &[&folder, &library]).map(drop)
}
