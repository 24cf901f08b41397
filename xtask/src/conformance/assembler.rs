//! Checks the assembler against GNU `as`, and `-S` against `-c`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::objects::Inspector;
use super::{Check, Scratch, sample};
use crate::tools::root;

const MODES: [&str; 4] =
    ["-O0 -g", "-O2 -g -fPIC", "-O2 -fno-pic -march=x86-64-v3", "-O2 -masm=intel"];
/// The compilers whose assembly wyrm must read, with a sample for each.
const PRODUCERS: [(&str, &str); 5] = [
    ("gcc -O2 -g", "features.c"),
    ("gcc -O2 -masm=intel", "features.c"),
    ("clang-22 -O2 -g", "features.c"),
    ("clang++-22 -O2 -g -fPIC", "classes.cpp"),
    ("clang++-22 -O1 -masm=intel", "classes.cpp"),
];

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    let pattern = sample("assembly/*.s");
    for path in glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten() {
        let name = format!("assembler/source/{}", path.file_name().unwrap_or_default().display());
        checks.push(Check::new(name, move |s| agrees_with_gnu(s, &path)));
    }
    for (index, (producer, source)) in PRODUCERS.into_iter().enumerate() {
        let name = format!("assembler/foreign/{index}/{source}");
        checks.push(Check::new(name, move |s| foreign_assembly_runs(s, producer, source)));
    }
    let tests = ["language.c", "objects.c", "symbols.c", "control.c", "atomics.c"];
    for path in tests
        .map(|name| root().join("tests/c").join(name))
        .into_iter()
        .chain([sample("features.c")])
    {
        for mode in MODES {
            let (name, path) =
                (path.file_name().unwrap_or_default().display().to_string(), path.clone());
            let name = format!("assembler/printed/{name}/{}", mode.replace(' ', ""));
            checks.push(Check::new(name, move |s| printed_equals_direct(s, &path, mode)));
        }
    }
    checks
}

fn agrees_with_gnu(scratch: &Scratch, source: &Path) -> Result<()> {
    scratch.run_on("wyrm cc -c -o wyrm.o", &[source])?;
    scratch.run_on("as -o gnu.o", &[source])?;
    expect_equivalent(scratch, "gnu.o", "wyrm.o")
}

fn printed_equals_direct(scratch: &Scratch, source: &Path, mode: &str) -> Result<()> {
    scratch.run_on(&format!("wyrm cc -w {mode} -c -o direct.o"), &[source])?;
    scratch.run_on(&format!("wyrm cc -w {mode} -S -o printed.s"), &[source])?;
    agrees_with_gnu(scratch, Path::new("printed.s"))?;
    expect_equivalent(scratch, "direct.o", "wyrm.o")
}

fn foreign_assembly_runs(scratch: &Scratch, producer: &str, source: &str) -> Result<()> {
    let source = sample(source);
    scratch.run_on(&format!("{producer} -w -o reference"), &[&source])?;
    scratch.run_on(&format!("{producer} -w -S -o foreign.s"), &[&source])?;
    scratch.run("wyrm cc -c foreign.s")?;
    scratch.run("llvm-dwarfdump-22 --debug-info --debug-line foreign.o")?;
    scratch.run("clang++-22 foreign.o -o program")?;
    scratch.expect_output("./program", &scratch.run("./reference")?)
}

fn expect_equivalent(scratch: &Scratch, reference: &str, other: &str) -> Result<()> {
    let (expected, found) = (describe(scratch, reference)?, describe(scratch, other)?);
    for (name, lines) in [(reference, &expected), (other, &found)] {
        fs::write(scratch.folder.join(name).with_extension("txt"), lines.join("\n"))?;
    }
    // GNU `as` drops the rows that say that code belongs to no line.
    let agree = |(a, b): &(&String, &String)| a == b || reference == "gnu.o" && b.ends_with(":0:0");
    let same = expected.iter().zip(&found).take_while(agree).count();
    let (expected, found) = (expected.get(same), found.get(same));
    ensure!(expected == found, "{reference} has\n{expected:?}\nwhere {other} has\n{found:?}");
    Ok(())
}

/// The contents of an object, its unwinding rules, and what it tells a debugger.
fn describe(scratch: &Scratch, name: &str) -> Result<Vec<String>> {
    let bytes = fs::read(scratch.folder.join(name))?;
    let inspector = Inspector::new(&bytes)?;
    let (mut lines, addresses) = (inspector.describe()?, inspector.addresses());
    let text_of =
        |line: &str| scratch.run(line).map(|it| String::from_utf8_lossy(&it).into_owned());

    // A row of rules starts with its address. Rules before any change are those of the common entry.
    let frames = text_of(&format!("readelf --debug-dump=frames-interp {name}"))?;
    for entry in frames.split("\n\n").filter(|entry| entry.contains(" FDE ")) {
        for (address, rules) in entry.lines().skip(2).filter_map(|row| row.split_once(' ')) {
            let address = u64::from_str_radix(address, 16)?;
            lines.push(format!("{}: {rules}", addresses.partition_point(|&it| it < address)));
        }
    }
    lines.retain(|line| !line.trim_end().ends_with(": rsp+8    c-8"));

    let entries = text_of(&format!("llvm-dwarfdump-22 --debug-info --diff {name}"))?;
    // Lists of locations hold offsets in the code. Text also keeps ranges that turn out to be empty.
    let is_comparable = |line: &&str| {
        line.contains("DW_TAG") || line.contains("DW_AT") && !line.contains("DW_AT_location")
    };
    lines.extend(entries.lines().filter(is_comparable).map(String::from));
    if entries.contains("DW_TAG") {
        let queries: String = addresses.iter().map(|address| format!("{address:#x}\n")).collect();
        fs::write(scratch.folder.join("addresses"), queries)?;
        lines.extend(
            text_of(&format!("llvm-symbolizer-22 --functions=none --obj={name} @addresses"))?
                .lines()
                .map(String::from),
        );
    }
    Ok(lines)
}
