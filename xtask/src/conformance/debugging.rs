//! Checks debug information with LLVM's verifier, and by what GDB and LLDB make of it.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::unwinding::link_rust;
use super::{Check, Scratch, sample};
use crate::machine::Machine;
use crate::tools::{UNOPTIMIZED_IR, root};

/// A command, and texts that its answer must hold in order. `@name` in a command stands for the line
/// that the sample marks so.
type Session = [(&'static str, &'static [&'static str])];

const GDB_ON_C: &Session = &[
    ("break main", &[]),
    ("run", &["main (argc=1, ", "struct shape square ="]),
    ("next", &["@start"]),
    ("next", &["@main"]),
    ("print square", &["\"square\", corners = {{x = 1, y = 2}, {x = 4, y = 6}}, colour = BLUE"]),
    ("print square", &["low = 5, high = -100, {half = 258, ", "<area>, next = 0x0}"]),
    ("ptype square.measure", &["int (*)(const struct shape *, ...)"]),
    ("step", &["outer (width=1)", "@outer"]),
    ("tbreak observe", &[]),
    ("continue", &["observe (value=12)", "@observe"]),
    ("backtrace", &["inner (depth=11)", "outer (width=1)", "main (argc=1, "]),
    ("break @area", &[]),
    ("continue", &["@area"]),
    ("print size", &["{x = 3, y = 6}"]),
    ("print shape->corners[1]", &["{x = 4, y = 6}"]),
    ("break @shadow", &[]),
    ("continue", &["flag=true, ratio=2.5"]),
    ("print count", &["1234"]),
    ("break arrays:done", &[]),
    ("continue", &["@done"]),
    ("info locals", &["aligned = 12", "squares = {0, 1, 4, 9}", "calls = 101"]),
    ("print copy.high", &["-100"]),
    ("print per_thread", &["42"]),
    ("output wave", &["1.5 + 2i"]),
    ("output precise", &["0.25"]),
    ("output wide", &["1180591620717411303424"]),
    ("output quartet", &["{1, 2, 3, 4}"]),
    ("output grid", &["{{1, 2, 3}, {4, 5, 6}}"]),
    ("output (int)LIMIT", &["77"]),
    ("whatis total", &["fixed_counter"]),
    ("whatis visits", &["_Atomic int"]),
];

/// qemu holds the program before its first instruction until GDB connects.
const GDB_ON_QEMU: &Session = &[
    ("target remote socket", &[]),
    ("break observe", &[]),
    ("continue", &["observe (value=12)", "@observe"]),
    ("backtrace", &["inner (depth=11)", "outer (width=1)", "main (argc=1, "]),
    ("delete", &[]),
    ("break @area", &[]),
    ("continue", &["@area"]),
    ("print size", &["{x = 3, y = 6}"]),
    ("break @shadow", &[]),
    ("continue", &["flag=true, ratio=2.5"]),
    ("backtrace", &["arrays (", "main ("]),
    ("output precise", &["0.25"]),
    ("continue", &["exited normally"]),
];

/// The program is `wyrm run`.
const GDB_ON_JIT: &Session = &[
    ("set breakpoint pending on", &[]),
    ("break @observe", &[]),
    ("run run $(cat flags) debugging.c", &["observe (value=12)", "@observe"]),
    ("backtrace", &["inner (depth=11)", "outer (width=1)", "main (argc=1, "]),
    ("delete", &[]),
    ("break @area", &[]),
    ("continue", &["@area"]),
    ("print size", &["{x = 3, y = 6}"]),
    ("output grid", &["{{1, 2, 3}, {4, 5, 6}}"]),
    ("continue", &["exited normally"]),
];

const LLDB_ON_C: &Session = &[
    ("breakpoint set --name main", &[]),
    ("run", &["main(argc=1, "]),
    ("next", &[]),
    ("next", &[]),
    ("frame variable square", &["\"square\"", "(x = 4, y = 6)", "colour = BLUE", "high = -100"]),
    ("step", &["outer(width=1)"]),
    ("breakpoint set --one-shot true --name observe", &[]),
    ("continue", &["observe(value=12)"]),
    ("thread backtrace", &["inner(depth=11)", "outer(width=1)", "main(argc=1, "]),
    ("breakpoint set --file debugging.c --line @done", &[]),
    ("continue", &["arrays(count=4, "]),
    ("frame variable aligned copy.low squares[3]", &["= 12", "= 5", "= 9"]),
    ("target variable grid[1][2]", &["= 6"]),
];

const GDB_ON_CPP: &Session = &[
    ("break @sides", &[]),
    ("run", &["geometry::Polygon<short, 3>::sides (this="]),
    ("print *this", &["<geometry::Base> = {", "id = 7", "{3, 4, 5}", "limit = -3", "made = 2"]),
    ("print kind", &["geometry::Kind::Closed"]),
];

const GDB_ON_RUST: &Session = &[
    ("break @inspect", &[]),
    ("run", &["debugging::inspect ("]),
    ("print (*tokens).0", &["Token::Number(-4)"]),
    ("print (*tokens).1", &["Token::Pair{left: 9, right: true}"]),
    ("print name", &["\"word\""]),
    ("print *maybe", &["::None"]),
];

/// Without the C library's own debug information, `step` stays in the program.
const GDB_SETTINGS: &str = "set debug-file-directory\nset width 0\nset debuginfod enabled off\n";
const MARK: &str = "<<next>>";

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    for level in ["-O0", "-O2"] {
        let mut add = |name: &str, run: fn(&Scratch, &str) -> Result<()>| {
            checks.push(Check::new(format!("debugging/{name}/{level}"), move |s| run(s, level)));
        };
        add("c", |s, level| c(s, &format!("{level} -g")));
        add("dwarf-4", |s, level| c(s, &format!("{level} -gdwarf-4 -ffunction-sections")));
        add("no-unwind-tables", |s, level| {
            c(s, &format!("{level} -g -fno-asynchronous-unwind-tables"))
        });
        add("assembly", through_assembly);
        add("llvm", through_llvm);
        add("c++", cpp);
        add("rust", rust);
        add("jit", jit);
    }
    checks.push(Check::new("debugging/lldb".into(), lldb));
    checks.push(Check::new("debugging/paths".into(), paths));
    for level in ["-O1", "-O2", "-Os"] {
        checks.push(Check::new(format!("debugging/values/{level}"), move |s| values(s, level)));
    }
    checks
}

fn c(scratch: &Scratch, flags: &str) -> Result<()> {
    scratch.run_on(&format!("wyrm cc {flags} -c -o out.o"), &[&sample("debugging.c")])?;
    verify(scratch)?;
    scratch.run("wyrm cc out.o -o program")?;
    gdb(scratch, "debugging.c", GDB_ON_C)
}

fn jit(scratch: &Scratch, level: &str) -> Result<()> {
    std::os::unix::fs::symlink(scratch.wyrm, scratch.folder.join("program"))?;
    std::fs::copy(sample("debugging.c"), scratch.folder.join("debugging.c"))?;
    std::fs::write(scratch.folder.join("flags"), format!("{level} -g"))?;
    gdb(scratch, "debugging.c", GDB_ON_JIT)
}

/// Debugs a program for another machine, through the stub in qemu.
pub fn remote(scratch: &Scratch, machine: &Machine, level: &str) -> Result<()> {
    let cc = format!("wyrm cc {} {level} -g", machine.target());
    scratch.run_on(&format!("{cc} -c -o out.o"), &[&sample("debugging.c")])?;
    verify(scratch)?;
    scratch.run(&format!("{cc} -static out.o -o program"))?;
    write_commands(scratch, "debugging.c", GDB_ON_QEMU, "debugging.c:", &format!("echo {MARK}"))?;
    let qemu = format!("{} -g socket ./program", machine.emulator());
    let mut qemu = scratch.limited().args(qemu.split_whitespace()).spawn()?;
    while !scratch.folder.join("socket").exists() {
        ensure!(qemu.try_wait()?.is_none(), "qemu ended before it made its socket");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let answers = run_gdb(scratch, "gdb-multiarch");
    qemu.wait()?;
    expect_answers(GDB_ON_QEMU, answers?.split(MARK).skip(1))
}

fn through_assembly(scratch: &Scratch, level: &str) -> Result<()> {
    for version in [4, 5] {
        let line = format!("wyrm cc {level} -gdwarf-{version} -S -o out.s");
        scratch.run_on(&line, &[&sample("debugging.c")])?;
        scratch.run("as out.s -o out.o")?;
        scratch.run("llvm-dwarfdump-22 --verify out.o")?;
        scratch.run("gcc out.o -o program")?;
        gdb(scratch, "debugging.c", GDB_ON_C)?;
    }
    Ok(())
}

/// LLVM accepts the metadata that wyrm makes, and wyrm that which clang makes.
fn through_llvm(scratch: &Scratch, level: &str) -> Result<()> {
    for source in [sample("debugging.c"), root().join("tests/c/variables.c")] {
        for amount in ["-g", "-gline-tables-only"] {
            scratch
                .run_on(&format!("wyrm cc {level} {amount} -S -emit-llvm -o out.ll"), &[&source])?;
            scratch.expect_valid_ir("out.ll")?;
            scratch
                .run_on(&format!("clang-22 {level} {amount} -c -emit-llvm -o in.bc"), &[&source])?;
            scratch.run(&format!("wyrm cc {level} -c in.bc -o out.o"))?;
            verify(scratch)?;
        }
    }
    Ok(())
}

fn cpp(scratch: &Scratch, level: &str) -> Result<()> {
    let flags = if level == "-O0" { "-emit-llvm".into() } else { UNOPTIMIZED_IR.join(" ") };
    for source in ["classes.cpp", "debugging.cpp"] {
        scratch.run_on(&format!("clang++-22 -g {flags} -c -o in.bc"), &[&sample(source)])?;
        scratch.run(&format!("wyrm cc {level} -c in.bc -o out.o"))?;
        verify(scratch)?;
    }
    scratch.run("wyrm cc out.o -lstdc++ -o program")?;
    gdb(scratch, "debugging.cpp", GDB_ON_CPP)
}

fn rust(scratch: &Scratch, level: &str) -> Result<()> {
    let flags = if level == "-O0" { "" } else { "-O -Cno-prepopulate-passes" };
    let rustc = format!("rustc -g {flags} -Ccodegen-units=1 -Cprefer-dynamic --emit=llvm-bc=in.bc");
    for source in ["collections.rs", "debugging.rs"] {
        scratch.run_on(&rustc, &[&sample(source)])?;
        scratch.run(&format!("wyrm cc {level} -c in.bc -o out.o"))?;
        verify(scratch)?;
    }
    link_rust(scratch, "out.o")?;
    gdb(scratch, "debugging.rs", GDB_ON_RUST)
}

/// The same source gives the same object in any folder.
fn paths(scratch: &Scratch) -> Result<()> {
    let (source, folder) = (sample("debugging.c"), scratch.folder.display());
    let maps = format!(
        "-ffile-prefix-map={}=/source -fdebug-prefix-map={folder}=/build",
        root().display()
    );
    for (flags, expected) in [("", "/build"), ("-fdebug-compilation-dir=.", ".")] {
        scratch.run_on(&format!("wyrm cc -g {maps} {flags} -c -o out.o"), &[&source])?;
        let dump = String::from_utf8(scratch.run("llvm-dwarfdump-22 --all out.o")?)?;
        ensure!(dump.contains("(\"/source/xtask/samples/debugging.c\")"), "the file is not mapped");
        ensure!(
            dump.contains(&format!("DW_AT_comp_dir\t(\"{expected}\")")),
            "the folder is not mapped"
        );
        ensure!(!dump.contains(&*root().to_string_lossy()), "a real path is left");
    }
    Ok(())
}

fn verify(scratch: &Scratch) -> Result<()> {
    let done = scratch.limited().args(["llvm-dwarfdump-22", "--verify", "out.o"]).output()?;
    let report = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    ensure!(done.status.success() && !report.contains("warning"), "{report:.3000}");
    Ok(())
}

fn run_gdb(scratch: &Scratch, gdb: &str) -> Result<String> {
    std::fs::write(scratch.folder.join("start"), GDB_SETTINGS)?;
    let printed = scratch.run(&format!("{gdb} -batch -nx -ix start -x commands program"))?;
    Ok(String::from_utf8_lossy(&printed).into_owned())
}

fn gdb(scratch: &Scratch, source: &str, session: &Session) -> Result<()> {
    write_commands(scratch, source, session, &format!("{source}:"), &format!("echo {MARK}"))?;
    expect_answers(session, run_gdb(scratch, "gdb")?.split(MARK).skip(1))
}

fn lldb(scratch: &Scratch) -> Result<()> {
    scratch.run_on("wyrm cc -g -o program", &[&sample("debugging.c")])?;
    write_commands(scratch, "debugging.c", LLDB_ON_C, "", &format!("# {MARK}"))?;
    let line =
        ["lldb-22", "--batch", "-O", "settings set target.disable-aslr false", "-s", "commands"];
    let output = crate::tools::output(scratch.limited().args(line).arg("program"))?;
    expect_answers(LLDB_ON_C, String::from_utf8_lossy(&output).split(MARK).skip(1))
}

/// A line's number is written after `file`, and each command after `mark`.
fn write_commands(
    scratch: &Scratch,
    source: &str,
    session: &Session,
    file: &str,
    mark: &str,
) -> Result<()> {
    let (text, mut commands) = (std::fs::read_to_string(sample(source))?, String::new());
    for &(command, _) in session {
        writeln!(commands, "{mark}")?;
        match command.split_once('@') {
            Some((start, name)) => {
                let line = text.lines().position(|line| line.ends_with(&format!("// @{name}")));
                writeln!(commands, "{start}{file}{}", line.context("no line has the mark")? + 1)?;
            }
            None => writeln!(commands, "{command}")?,
        }
    }
    Ok(std::fs::write(scratch.folder.join("commands"), commands)?)
}

fn expect_answers<'a>(session: &Session, mut answers: impl Iterator<Item = &'a str>) -> Result<()> {
    for &(command, texts) in session {
        let answer = answers.next().with_context(|| format!("`{command}` did not run"))?;
        let rest = texts.iter().try_fold(answer, |rest, text| Some(rest.split_once(text)?.1));
        ensure!(rest.is_some(), "`{command}` should show {texts:?}, and shows\n{answer}");
    }
    Ok(())
}

/// One frame at one stop: its function and line, and each variable or member with its value.
type Frame = (String, usize, Vec<(String, String)>);

/// Wherever optimized code shows a value, unoptimized code has it on that line, or just after it.
fn values(scratch: &Scratch, level: &str) -> Result<()> {
    let source = root().join("tests/c/variables.c");
    let (mut possible, mut lines) = (HashSet::new(), HashMap::new());
    for (function, line, variables) in step_through(scratch, &source, "-O0")? {
        let previous = lines.insert(function, line).unwrap_or(line);
        possible.extend(variables.into_iter().flat_map(|it| [(line, it.clone()), (previous, it)]));
    }
    let visited: HashSet<usize> = possible.iter().map(|&(line, _)| line).collect();
    let text = std::fs::read_to_string(&source)?;
    let (text, mut shown, mut hidden) = (text.lines().collect::<Vec<_>>(), 0, 0);
    for (function, line, variables) in step_through(scratch, &source, level)? {
        // Without optimization a `break` may have no code.
        if !visited.contains(&line) {
            continue;
        }
        let earlier = text[..line - 1].iter().rev().take_while(|line| !line.is_empty());
        let words = earlier.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let declared: HashSet<&str> = words.collect();
        for (name, value) in variables {
            // Until its initializer has run, a variable holds anything.
            if value.contains("0x") || !declared.contains(name.split('.').next().unwrap_or("")) {
                continue;
            } else if value == "<optimized out>" {
                hidden += 1;
                continue;
            }
            let message = format!("`{name}` is never {value} on line {line}, in `{function}`");
            ensure!(possible.contains(&(line, (name, value))), message);
            shown += 1;
        }
    }
    ensure!(shown > hidden, "{shown} values are shown and {hidden} are optimized out");
    Ok(())
}

fn step_through(scratch: &Scratch, source: &Path, level: &str) -> Result<Vec<Frame>> {
    scratch.run_on(&format!("wyrm cc {level} -g -o program"), &[source])?;
    // Once `main` has returned, there are no more lines to step to.
    let commands = "set print frame-arguments all\nbreak main\nrun
        while $_isvoid($_exitcode)\nbacktrace full\nstep\nend\n";
    std::fs::write(scratch.folder.join("commands"), commands)?;
    let mut frames = Vec::<Frame>::new();
    for line in run_gdb(scratch, "gdb")?.lines() {
        if line.starts_with('#')
            && let Some((call, place)) = line.rsplit_once(") at ")
            && let Some((start, arguments)) = call.split_once(" (")
        {
            let function = start.rsplit(' ').next().unwrap_or("").to_owned();
            let number = place.rsplit(':').next().unwrap_or("").parse()?;
            frames.push((
                function,
                number,
                scalars(&arguments.replace(" = ", "=").replace('=', " = ")),
            ));
        } else if let (Some(local), Some(frame)) =
            (line.strip_prefix("        "), frames.last_mut())
        {
            frame.2.extend(scalars(local));
        }
    }
    Ok(frames)
}

/// Takes `a = 1, b = {x = 2, y = 3}` apart. A member is named by its variable and its place in it.
fn scalars(text: &str) -> Vec<(String, String)> {
    let (mut found, mut variable, mut place, mut depth) = (Vec::new(), "", 0, 0);
    for item in text.split(", ").filter(|item| !item.is_empty()) {
        if depth == 0 {
            (variable, place) = (item.split(' ').next().unwrap_or(""), 0);
        }
        depth = (depth + item.matches('{').count()).saturating_sub(item.matches('}').count());
        let value = item.rsplit(" = ").next().unwrap_or("").trim_matches(['{', '}']);
        found.push((format!("{variable}.{place}"), value.to_owned()));
        place += 1;
    }
    found
}
