//! Checks AArch64 code under qemu, beside the cross GCC and LLVM.

use anyhow::{Result, ensure};

use super::{Check, Machine, Scratch, abi, sample};
use crate::tools::{UNOPTIMIZED_IR, machine_code};

const AARCH64: Machine = Machine {
    triple: "aarch64-linux-gnu",
    gcc: "aarch64-linux-gnu-gcc",
    emulator: "qemu-aarch64 -L /usr/aarch64-linux-gnu",
};
const CC: &str = "wyrm cc --target=aarch64-linux-gnu -fverify";
const ABI_FILES: u64 = 4;

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    for flags in ["-O0 -g", "-O2 -fstack-protector-all", "-O2 -fno-pic -static", "-Os -fPIC"] {
        checks.push(Check::new(format!("aarch64/program/{flags}"), move |s| program(s, flags)));
    }
    for seed in 0..ABI_FILES {
        checks.push(Check::new(format!("aarch64/abi/{seed}"), move |s| {
            abi::both_ways(s, &AARCH64, seed)
        }));
    }
    checks
}

/// Builds the sample from C and from clang's IR.
fn program(scratch: &Scratch, flags: &str) -> Result<()> {
    let Machine { triple, gcc, emulator } = AARCH64;
    std::fs::copy(sample("aarch64.c"), scratch.folder.join("in.c"))?;
    scratch.run(&format!("{gcc} -w -fexceptions in.c -o reference"))?;
    scratch.run(&format!(
        "clang-22 --target={triple} {} -w -fexceptions -c in.c -o in.bc",
        UNOPTIMIZED_IR.join(" ")
    ))?;
    let expected = scratch.run(&format!("{emulator} ./reference"))?;
    for input in ["in.c", "in.bc"] {
        scratch.run(&format!("{CC} {flags} -fexceptions {input} -o program"))?;
        scratch.expect_output(&format!("{emulator} ./program"), &expected)?;
    }
    encodings(scratch, &format!("{flags} -w -fexceptions in.c"))
}

/// LLVM must make the same bytes of wyrm's text as wyrm makes itself.
fn encodings(scratch: &Scratch, input: &str) -> Result<()> {
    scratch.run(&format!("{CC} {input} -c -o direct.o"))?;
    scratch.run(&format!("{CC} {input} -S -o text.s"))?;
    scratch.run("llvm-mc-22 -triple=aarch64 -filetype=obj text.s -o text.o")?;
    let [direct, text] = ["direct.o", "text.o"].map(|it| machine_code(&scratch.folder.join(it)));
    ensure!(direct? == text?, "direct.o and text.o have different code");
    Ok(())
}
