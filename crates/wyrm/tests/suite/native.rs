//! Compiles a file test for this machine, and makes its `run:` calls there.
//!
//! The calls are made at `-O0`, at `-O2`, and by way of assembly text. If a C file has the same name
//! as the test, the system's compiler builds it into the program.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use wyrm::{Emit, OptLevel, Options, RelocationModel};

use crate::file::{Output, TestFile};
use crate::{Outcome, optimizer};

const BUILDS: [(OptLevel, Emit, &str); 3] = [
    (OptLevel::O0, Emit::Object, "test.o"),
    (OptLevel::O2, Emit::Object, "test.o"),
    (OptLevel::O2, Emit::Assembly, "test.s"),
];

pub fn test(file: &TestFile, path: &Path) -> Outcome<Output> {
    if !file.runs.is_empty() {
        run_calls(file, path)?;
    }
    assembly(file)
}

/// The assembly at `-O2`.
pub fn assembly(file: &TestFile) -> Outcome<Output> {
    let text =
        String::from_utf8(compile(file.source, OptLevel::O2, Emit::Assembly)?)?.replace('\t', " ");
    let functions = text.split("\n\n").filter_map(|chunk| {
        let (before, code) = chunk.split_once(":\n")?;
        let name = before.lines().last()?;
        Some((name.to_owned(), format!("{name}:\n{}", code.split(" .size ").next()?)))
    });
    Ok(Output { functions: functions.collect(), text })
}

pub fn compile(source: &str, level: OptLevel, emit: Emit) -> Outcome<Vec<u8>> {
    let mut options = Options::default();
    (options.level, options.emit, options.verify) = (level, emit, true);
    options.relocation_model = Some(RelocationModel::Pie);
    Ok(wyrm::compile("test", source.as_bytes(), &options)?)
}

fn run_calls(file: &TestFile, path: &Path) -> Outcome {
    let (folder, main) = (tempfile::tempdir()?, main_function(file)?);
    std::fs::write(folder.path().join("main.o"), compile(&main, OptLevel::O0, Emit::Object)?)?;
    let companion = Some(path.with_extension("c")).filter(|path| path.exists());
    for (level, emit, name) in BUILDS {
        std::fs::write(folder.path().join(name), compile(file.source, level, emit)?)?;
        let mut link = Command::new("cc");
        let linked = link
            .current_dir(&folder)
            .args(["main.o", name])
            .args(&companion)
            .arg("-lm")
            .output()?;
        if !linked.status.success() {
            return Err(String::from_utf8_lossy(&linked.stderr).into());
        }
        let status = Command::new(folder.path().join("a.out")).status()?;
        match status.code() {
            Some(0) => {}
            Some(number) => {
                let call = file.runs.get(number as usize - 1).ok_or("the test called `exit`")?;
                return Err(format!(
                    "{level:?}, {name}: @{}{:?} is not {}",
                    call.function, call.arguments, call.expected
                )
                .into());
            }
            None => return Err(format!("{level:?}, {name}: {status}").into()),
        }
    }
    Ok(())
}

/// A `main` that returns the number of the first call with a wrong result. It is a module of its
/// own, so that the optimizer cannot see the arguments.
fn main_function(file: &TestFile) -> Outcome<String> {
    assert!(file.runs.len() < 256, "an exit status is one byte");
    let module = optimizer::read(file.source)?.module;
    let (mut body, mut declarations) = (String::new(), Vec::new());
    for (call, number) in file.runs.iter().zip(1..) {
        let (name, expected) = (call.function, call.expected);
        let global = module.globals.iter().find(|(_, global)| *global.name == *name.as_bytes());
        let signature =
            global.and_then(|(id, _)| module.signature_of(id)).ok_or(format!("no @{name}"))?;
        let (result, types) =
            (signature.result.ty, signature.params.iter().map(|param| param.ty.to_string()));
        let arguments: Vec<_> =
            types.clone().zip(&call.arguments).map(|(ty, value)| format!("{ty} {value}")).collect();
        declarations
            .push(format!("declare {result} @{name}({})\n", types.collect::<Vec<_>>().join(", ")));
        writeln!(body, "%got{number} = call {result} @{name}({})", arguments.join(", "))?;
        writeln!(body, "%same{number} = icmp eq {result} %got{number}, {expected}")?;
        writeln!(body, "br i1 %same{number}, label %right{number}, label %wrong{number}")?;
        writeln!(body, "wrong{number}:\nret i32 {number}\nright{number}:")?;
    }
    declarations.sort();
    declarations.dedup();
    Ok(format!("{}define i32 @main() {{\n{body}ret i32 0\n}}\n", declarations.concat()))
}
