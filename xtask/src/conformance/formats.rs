//! Checks of the readers, the printer and the bitcode writer, on IR from several versions of clang and from rustc.

use anyhow::{Result, ensure};

use super::{Check, Scratch, sample};
use crate::tools::root;

const CLANGS: [&str; 4] = ["clang-15", "clang-16", "clang-19", "clang-22"];
const CLANG_MODES: [(&str, &str); 2] =
    [("unoptimized", "-O2 -g -Xclang -disable-llvm-passes"), ("optimized", "-O2 -g")];
const RUSTC_MODES: [(&str, &str); 2] = [("debug", "-g"), ("release", "-g -O")];

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    for clang in CLANGS {
        for source in ["features.c", "classes.cpp"] {
            for (mode, flags) in CLANG_MODES {
                let name = format!("formats/{clang}/{source}/{mode}");
                checks.push(Check::new(name, move |s| from_clang(s, clang, source, flags)));
            }
        }
    }
    for (mode, flags) in RUSTC_MODES {
        checks.push(Check::new(format!("formats/rustc/{mode}"), move |s| from_rustc(s, flags)));
    }
    for name in ["module", "instructions", "debug", "old"] {
        checks.push(Check::new(format!("formats/printed/{name}"), move |s| test_sample(s, name)));
    }
    checks
}

/// The reader's tests compare the printer's output with these files.
fn test_sample(scratch: &Scratch, name: &str) -> Result<()> {
    let printed = root().join(format!("crates/wyrm-llvm/tests/data/{name}.printed.ll"));
    std::fs::copy(printed, scratch.folder.join("printed.ll"))?;
    scratch.expect_valid_ir("printed.ll")?;
    expect_same_bitcode(scratch, "printed.ll")
}

/// LLVM must find in wyrm's bitcode of a module what wyrm itself does, and what the text says.
fn expect_same_bitcode(scratch: &Scratch, text: &str) -> Result<()> {
    scratch.run(&format!("wyrm opt {text} -o written.bc"))?;
    scratch.expect_valid_ir("written.bc")?;
    let is_same =
        scratch.run("wyrm opt -S written.bc")? == scratch.run(&format!("wyrm opt -S {text}"))?;
    ensure!(is_same, "the bitcode that wyrm wrote for {text} reads back as another module");
    // wyrm's text does not depend on the order in which LLVM met things.
    let through_llvm = |file: &str| {
        std::fs::copy(scratch.folder.join(file), scratch.folder.join("module"))?;
        scratch.run("opt-22 module -o again.bc")?;
        scratch.run("wyrm opt -S again.bc")
    };
    ensure!(
        through_llvm("written.bc")? == through_llvm(text)?,
        "LLVM reads {text} and its bitcode differently"
    );
    Ok(())
}

fn from_clang(scratch: &Scratch, clang: &str, source: &str, flags: &str) -> Result<()> {
    let source = sample(source);
    scratch.run_on(&format!("{clang} {flags} -emit-llvm -c -o in.bc"), &[&source])?;
    scratch.run(&format!("{} in.bc -o in.ll", clang.replace("clang", "llvm-dis")))?;
    read_and_print(scratch)?;

    // What wyrm printed must still be the same program.
    scratch.run("clang++-22 -w -O1 in.bc -o reference")?;
    let expected = scratch.run("./reference")?;
    for printed in ["printed.ll", "optimized.ll"] {
        scratch.run(&format!("clang++-22 -w {printed} -o program"))?;
        scratch.expect_output("./program", &expected)?;
    }
    Ok(())
}

fn from_rustc(scratch: &Scratch, flags: &str) -> Result<()> {
    let line = format!("rustc {flags} -Awarnings --emit=llvm-bc=in.bc,llvm-ir=in.ll");
    scratch.run_on(&line, &[&sample("collections.rs")])?;
    read_and_print(scratch)
}

/// Reads `in.bc` and `in.ll`, which hold one module, and writes `printed.ll` and `optimized.ll`.
fn read_and_print(scratch: &Scratch) -> Result<()> {
    scratch.run("wyrm opt -S in.bc -o printed.ll")?;
    scratch.run("wyrm opt -S in.ll -o from-text.ll")?;
    let same = scratch.run("cmp printed.ll from-text.ll").is_ok();
    ensure!(same, "bitcode and text gave different modules");
    scratch.expect_valid_ir("printed.ll")?;
    scratch.run("wyrm opt -S -O2 -fverify printed.ll -o optimized.ll")?;
    scratch.expect_valid_ir("optimized.ll")?;
    ["printed.ll", "optimized.ll"].into_iter().try_for_each(|it| expect_same_bitcode(scratch, it))
}
