//! Checks that compile and run whole programs.

use anyhow::{Result, ensure};

use super::{Check, Scratch, sample};
use crate::fuzz::{Kind, Trial, Verdict};
use crate::machine::{CROSS, HOST};
use crate::tools::{UNOPTIMIZED_IR, machine_code};

const LEVELS: [&str; 2] = ["-O0", "-O2"];

/// The flags that clang makes the IR with, and the flags that wyrm links it with.
const LINK_MODES: [(&str, &str); 4] =
    [("-fPIE", "-pie"), ("-fno-pic", "-no-pie"), ("-fno-pic", "-static"), ("-fPIE", "-static-pie")];

pub fn checks(seeds: u32) -> Vec<Check> {
    let mut checks = Vec::new();
    for level in LEVELS {
        checks.push(Check::new(format!("debug-info/{level}"), move |s| debug_info(s, level)));
        checks.push(Check::new(format!("assembly/{level}"), move |s| assembly(s, level)));
    }
    for linker in ["bfd", "lld"] {
        for (code, link) in LINK_MODES {
            let name = format!("link/{linker}/{link}");
            checks.push(Check::new(name, move |s| executable(s, linker, code, link)));
        }
        checks.push(Check::new(format!("link/{linker}/-shared"), move |s| library(s, linker)));
    }
    checks.extend((1..=seeds).map(|n| Check::new(format!("csmith/{n}"), move |s| csmith(s, n))));
    checks.extend((1..=seeds).map(|n| Check::new(format!("stress/{n}"), move |s| stress(s, n))));
    // Enough to show that the fuzzer's own generator still works.
    for (kind, count) in [(Kind::Program, 8), (Kind::Module, 10), (Kind::Kernel, 4)] {
        let name = |seed| format!("fuzz/{kind:?}/{seed}").to_lowercase();
        checks.extend((1..=count).map(|n| Check::new(name(n), move |s| trial(s, kind, n))));
    }
    checks
}

fn trial(scratch: &Scratch, kind: Kind, seed: u64) -> Result<()> {
    let machines: Vec<_> = CROSS.iter().chain([&HOST]).collect();
    match (Trial { kind, seed, machines: &machines, scratch }).run()? {
        Verdict::Failed(fault) => Err(fault.error),
        _ => Ok(()),
    }
}

fn stress(scratch: &Scratch, seed: u32) -> Result<()> {
    scratch.run(&format!("wyrm stress --seed {seed} -o random.ll"))?;
    scratch.run("clang-22 -w random.ll -o reference")?;
    let expected = scratch.run("./reference")?;
    for machine in CROSS.iter().chain([&HOST]) {
        for level in LEVELS {
            scratch.run(&format!("wyrm cc {} {level} -fverify random.ll", machine.target()))?;
            scratch.expect_output(&format!("{} ./a.out", machine.emulator()), &expected)?;
        }
    }
    Ok(())
}

/// Writes the sample's IR to `in.bc` and returns what the program prints when GCC builds it.
fn prepare(scratch: &Scratch, flags: &str) -> Result<Vec<u8>> {
    let source = sample("features.c");
    let unoptimized = UNOPTIMIZED_IR.join(" ");
    scratch.run_on(&format!("clang-22 {unoptimized} {flags} -c -o in.bc"), &[&source])?;
    scratch.run_on("gcc -w -o reference", &[&source])?;
    scratch.run("./reference")
}

fn debug_info(scratch: &Scratch, level: &str) -> Result<()> {
    let code = |flags| {
        prepare(scratch, flags)?;
        scratch.run(&format!("wyrm cc {level} -c in.bc"))?;
        machine_code(&scratch.folder.join("in.o"))
    };
    ensure!(code("-g0")? == code("-g")?, "debug information changed the machine code");
    Ok(())
}

fn assembly(scratch: &Scratch, level: &str) -> Result<()> {
    let expected = prepare(scratch, "")?;
    scratch.run(&format!("wyrm cc {level} -S in.bc"))?;
    scratch.run("as --fatal-warnings in.s -o in.o")?;
    scratch.run("wyrm cc in.o -o program")?;
    scratch.expect_output("./program", &expected)
}

fn executable(scratch: &Scratch, linker: &str, code: &str, link: &str) -> Result<()> {
    let expected = prepare(scratch, code)?;
    scratch.run(&format!("wyrm cc -O2 in.bc {link} -fuse-ld={linker} -Wl,--fatal-warnings"))?;
    scratch.expect_output("./a.out", &expected)
}

/// The whole program, `main` included, goes into the library.
fn library(scratch: &Scratch, linker: &str) -> Result<()> {
    let expected = prepare(scratch, "-fPIC")?;
    scratch.run(&format!("wyrm cc -O2 in.bc -shared -fuse-ld={linker} -z text -o libsample.so"))?;
    scratch.run(&format!("wyrm cc -L. -lsample -Wl,-rpath,$ORIGIN -fuse-ld={linker}"))?;
    scratch.expect_output("./a.out", &expected)
}

fn csmith(scratch: &Scratch, seed: u32) -> Result<()> {
    const FLAGS: &str = "-w -I/usr/include/csmith";
    scratch.run(&format!("csmith --seed {seed} --output random.c"))?;
    scratch.run(&format!("gcc {FLAGS} random.c -o reference"))?;
    // Csmith does not promise that a program ends. For one that does not, compiling is the check.
    let expected = scratch.run("timeout 2 ./reference").ok();
    for front_end in [&UNOPTIMIZED_IR.join(" "), "-O2 -emit-llvm"] {
        scratch.run(&format!("clang-22 {FLAGS} {front_end} -c random.c -o in.bc"))?;
        for level in LEVELS {
            scratch.run(&format!("wyrm cc {level} -fverify in.bc -o program"))?;
            if let Some(expected) = &expected {
                scratch.expect_output("./program", expected)?;
            }
        }
    }
    Ok(())
}
