//! Checks the code for each other machine under qemu, beside the cross GCC and LLVM.

use std::fs;

use anyhow::{Result, ensure};

use super::{Check, Scratch, abi, debugging, lowering, sample, unwinding};
use crate::machine::{CROSS, Machine};
use crate::tools::{UNOPTIMIZED_IR, machine_code};

const ABI_FILES: u64 = 2;

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    for machine in CROSS {
        let name = |rest: String| format!("{}/{rest}", machine.name);
        for flags in machine.builds {
            checks
                .push(Check::new(name(format!("program/{flags}")), |s| program(s, machine, flags)));
        }
        for seed in 0..ABI_FILES {
            checks.push(Check::new(name(format!("abi/{seed}")), move |s| {
                abi::both_ways(s, machine, seed)
            }));
        }
        for level in ["-O0", "-O2"] {
            checks.push(Check::new(name(format!("c++/{level}")), |s| {
                unwinding::exceptions(s, machine, level)
            }));
            checks.push(Check::new(name(format!("gdb/{level}")), |s| {
                debugging::remote(s, machine, level)
            }));
        }
        checks.push(Check::new(name("library".into()), |s| library(s, machine)));
        checks.push(Check::new(name("encodings".into()), |s| encodings(s, machine)));
        checks.push(Check::new(name("lowering".into()), |s| {
            lowering::compare(s, machine, machine.features, machine.lowerings)
        }));
    }
    for level in ["-O0", "-O2"] {
        checks.push(Check::new(format!("riscv64/soft-float/{level}"), |s| soft_float(s, level)));
    }
    checks
}

/// Copies the machine's sample to `in.c`, and returns what it prints when GCC builds it.
fn prepare(scratch: &Scratch, machine: &Machine) -> Result<Vec<u8>> {
    fs::copy(sample(&format!("{}.c", machine.name)), scratch.folder.join("in.c"))?;
    scratch.run(&format!("{} -w -fexceptions in.c -latomic -o reference", machine.tool("gcc")))?;
    scratch.run(&format!("{} ./reference", machine.emulator()))
}

/// Builds the sample from C, from clang's IR, and from wyrm's text by way of LLVM's assembler.
fn program(scratch: &Scratch, machine: &Machine, flags: &str) -> Result<()> {
    let (expected, target) = (prepare(scratch, machine)?, machine.target());
    let cc = format!("wyrm cc {target} -fverify -w -fexceptions {flags}");
    let unoptimized = UNOPTIMIZED_IR.join(" ");
    scratch.run(&format!(
        "clang-22 {target} {flags} {unoptimized} -w -fexceptions -c in.c -o in.bc"
    ))?;
    scratch.run(&format!("{cc} -S in.c -o text.s"))?;
    scratch.run(&format!("clang-22 {target} {flags} -w -c text.s -o text.o"))?;
    for input in ["in.c", "in.bc", "text.s", "text.o"] {
        scratch.run(&format!("{cc} {input} -latomic -o program"))?;
        scratch.expect_output(&format!("{} ./program", machine.emulator()), &expected)?;
    }
    Ok(())
}

/// The whole sample, `main` included, goes into a shared library.
fn library(scratch: &Scratch, machine: &Machine) -> Result<()> {
    let (expected, cc) = (prepare(scratch, machine)?, format!("wyrm cc {}", machine.target()));
    scratch.run(&format!(
        "{cc} -O2 -w -fexceptions -fPIC -shared -z text in.c -latomic -o libin.so"
    ))?;
    scratch.run(&format!("{cc} -L. -lin -Wl,-rpath,$ORIGIN"))?;
    scratch.expect_output(&format!("{} ./a.out", machine.emulator()), &expected)
}

/// LLVM must make the same bytes of every row of the encoding table.
fn encodings(scratch: &Scratch, machine: &Machine) -> Result<()> {
    let (examples, features) = machine.encodings;
    fs::write(scratch.folder.join("in.s"), examples())?;
    scratch.run(&format!("wyrm cc {} -c in.s -o ours.o", machine.target()))?;
    let triple = machine.triple();
    scratch.run(&format!(
        "llvm-mc-22 -triple={triple} -mattr={features} -filetype=obj in.s -o theirs.o"
    ))?;
    let [ours, theirs] = ["ours.o", "theirs.o"].map(|it| machine_code(&scratch.folder.join(it)));
    let (ours, theirs) = (ours?, theirs?);
    let same = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    ensure!(ours == theirs, "ours.o and theirs.o differ at {same:#x}");
    Ok(())
}

/// The program has no floating-point unit, and its library passes floats as if it had none.
fn soft_float(scratch: &Scratch, level: &str) -> Result<()> {
    let machine = Machine::parse("riscv64")?;
    let cc = format!("wyrm cc {} {level} -fverify -ffreestanding -mabi=lp64", machine.target());
    fs::copy(sample("soft-float.c"), scratch.folder.join("in.c"))?;
    scratch.run(&format!("{cc} -DLIBRARY -c in.c -o library.o"))?;
    scratch.run(&format!("{cc} -march=rv64imac -nostdlib -static -mno-relax in.c library.o"))?;
    scratch.expect_output(&format!("{} ./a.out", machine.emulator()), b"")
}
