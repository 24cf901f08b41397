//! Checks AMDGPU assembly against `llvm-mc`, and objects against `ld.lld` and LLVM's readers.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Check, Scratch, sample};
use crate::tools::root;

const WYRM: &str = "wyrm cc --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -w";
const LLVM_MC: &str = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj";
const PROGRAMS: [(&str, &str); 8] = [
    ("amdgpu/arithmetic.ll", "-O2"),
    ("amdgpu/floats.ll", "-O2"),
    ("amdgpu/memory.ll", "-O2"),
    ("amdgpu/calls.ll", "-O0"),
    ("kernels/calls.cl", "-O2 -g"),
    ("kernels/atomics.cl", "-O2"),
    ("kernels/black-scholes.cl", "-O2 -g"),
    ("kernels/work-items.cl", "-O2 -mcode-object-version=4"),
];

pub fn checks() -> Vec<Check> {
    let mut checks = vec![Check::new("amdgpu/instructions".into(), |scratch| {
        agrees_with_llvm(scratch, &sample("amdgpu/instructions.s"))
    })];
    for (name, flags) in PROGRAMS {
        let path = root().join("tests").join(name);
        checks.push(Check::new(format!("amdgpu/{name}"), move |s| program(s, &path, flags)));
    }
    checks
}

fn agrees_with_llvm(scratch: &Scratch, source: &Path) -> Result<()> {
    scratch.run_on(&format!("{WYRM} -c -o wyrm.o"), &[source])?;
    scratch.run_on(&format!("{LLVM_MC} -o llvm.o"), &[source])?;
    ensure!(code(scratch, "wyrm.o")? == code(scratch, "llvm.o")?, "llvm-mc gives other code");
    Ok(())
}

fn code(scratch: &Scratch, object: &str) -> Result<Vec<u8>> {
    scratch.run(&format!("llvm-objcopy-22 --dump-section .text=- {object} copy.o"))
}

fn program(scratch: &Scratch, source: &Path, flags: &str) -> Result<()> {
    for product in ["-S -o printed.s", "-c -o direct.o", "-o loadable.hsaco"] {
        scratch.run_on(&format!("{WYRM} {flags} {product}"), &[source])?;
    }
    agrees_with_llvm(scratch, Path::new("printed.s"))?;
    ensure!(code(scratch, "wyrm.o")? == code(scratch, "direct.o")?, "-S and -c give other code");
    scratch.run("ld.lld-22 -shared --no-undefined direct.o -o linked.hsaco")?;
    scratch.run("llvm-dwarfdump-22 --verify loadable.hsaco")?;
    // It checks the metadata against the schema, but only warns.
    let read = scratch.limited().args(["llvm-readelf-22", "--all", "loadable.hsaco"]).output()?;
    let [report, warnings] = [&read.stdout, &read.stderr].map(|it| String::from_utf8_lossy(it));
    ensure!(warnings.is_empty(), "{warnings}");
    ensure!(report.contains("amdhsa.version") && !report.contains("Invalid"), "{report}");
    Ok(())
}
