//! Uses the library and the JIT from outside: from a new crate, from C, and with C++'s exceptions.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Check, Scratch, sample};
use crate::tools::{UNOPTIMIZED_IR, build_wyrm, output, root, target_folder};

pub fn checks() -> Vec<Check> {
    vec![
        Check::new("embedding/tutorial".into(), tutorial),
        Check::new("embedding/c-api".into(), c_api),
        Check::new("embedding/exceptions".into(), exceptions),
    ]
}

/// The first block of code in a page that is in this language.
fn first_block(page: &str, language: &str) -> Result<String> {
    let text = fs::read_to_string(root().join("docs").join(page))?;
    let block = text.split_once(&format!("```{language}\n")).and_then(|it| it.1.split_once("```"));
    Ok(block.with_context(|| format!("{page} has no {language}"))?.0.into())
}

fn cargo_command(scratch: &Scratch) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.arg("--quiet").current_dir(scratch.folder).env("CARGO_PROFILE_DEV_DEBUG", "0");
    cargo.env("CARGO_TARGET_DIR", target_folder().join("tutorial"));
    cargo
}

/// Follows the tutorial, where no C compiler can run.
fn tutorial(scratch: &Scratch) -> Result<()> {
    let cargo = |arguments: &[&str]| -> Result<String> {
        Ok(String::from_utf8(output(cargo_command(scratch).args(arguments).env("CC", "false"))?)?)
    };
    let wyrm = root().join("crates/wyrm").display().to_string();
    cargo(&["init", "--name=hello", "--vcs=none"])?;
    fs::copy(root().join("Cargo.lock"), scratch.folder.join("Cargo.lock"))?;
    cargo(&["add", "wyrm", "--path", &wyrm, "--no-default-features", "--features=jit"])?;
    let crates = cargo(&["tree", "--prefix=none"])?;
    let is_unwanted =
        |it: &&str| ["cc ", "wyrm-c ", "wyrm-llvm "].iter().any(|name| it.starts_with(name));
    ensure!(crates.lines().find(is_unwanted).is_none(), "the build has too much:\n{crates}");

    let main = scratch.folder.join("src/main.rs");
    fs::write(&main, first_block("tutorial.md", "rust")?)?;
    ensure!(cargo(&["run"])? == "25\n", "the first function is wrong");
    fs::write(&main, fs::read(root().join("examples/newt.rs"))?)?;
    fs::write(scratch.folder.join("a.newt"), "fn main() { print 6 * 7; }")?;
    ensure!(cargo(&["run", "a.newt"])? == "42\n", "Newt's result is wrong");
    cargo(&["run", "a.newt", "program"])?;
    scratch.expect_output("./program", b"42\n")?;

    // Each feature must build without the others.
    fs::write(&main, "fn main() {}")?;
    cargo(&["remove", "wyrm"])?;
    cargo(&["add", "wyrm", "--path", &wyrm, "--no-default-features"])?;
    let manifest: toml::Table = fs::read_to_string(Path::new(&wyrm).join("Cargo.toml"))?.parse()?;
    let features = manifest["features"].as_table().context("wyrm has no features")?.keys();
    for feature in features.filter(|&it| it != "default") {
        output(cargo_command(scratch).arg("check").arg(format!("--features=wyrm/{feature}")))?;
    }
    Ok(())
}

fn c_api(scratch: &Scratch) -> Result<()> {
    build_wyrm("dev")?;
    let (libraries, sources) = (target_folder().join("debug"), root().join("crates/wyrm-capi"));
    let build = |compiler: &str, source: &Path, library: &str| {
        let line = format!("{compiler} -Wall -Wextra -Werror -o host -I");
        let (headers, library) = (sources.join("include"), libraries.join(library));
        scratch.run_on(&line, &[&headers, source, "-xnone".as_ref(), &library, "-lm".as_ref()])
    };
    for compiler in ["gcc -std=c99", "g++ -xc++"] {
        build(compiler, &sources.join("tests/host.c"), "libwyrm.so")?;
        scratch.run("./host")?;
    }
    fs::write(scratch.folder.join("host.c"), first_block("library.md", "c")?)?;
    build("gcc", "host.c".as_ref(), "libwyrm.a")?;
    scratch.expect_output("./host", b"49\n")
}

fn exceptions(scratch: &Scratch) -> Result<()> {
    let source = sample("unwinding.cpp");
    scratch.run_on("g++ -o reference", &[&source])?;
    scratch.run_on(&format!("clang++-22 {} -c -o in.bc", UNOPTIMIZED_IR.join(" ")), &[&source])?;
    scratch.run_on("g++ -O2 -fPIC -c -o in.o", &[&source])?;
    let expected = scratch.run("./reference")?;
    for input in ["in.bc", "in.o"] {
        let arguments = ["run", "-v", input, "-lstdc++"];
        let done = scratch.limited().arg(scratch.wyrm).args(arguments).output()?;
        let messages = String::from_utf8_lossy(&done.stderr);
        ensure!(!messages.contains("running the linker"), "the JIT refused {input}: {messages}");
        ensure!(done.status.success() && done.stdout == expected, "{input} went wrong: {messages}");
    }
    Ok(())
}
