//! Makes a program that shows a fault smaller.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::generator::is_optional;
use super::trial::{Build, Fault, Kind, SOURCE_FLAGS, Trial, Verdict};
use crate::tools::output;

const SECONDS_TO_SHRINK: &str = "180";

/// Returns the file that holds the result.
pub fn run(trial: &Trial, fault: &Fault) -> Result<PathBuf> {
    match (trial.kind, &fault.build) {
        (Kind::Csmith | Kind::Module, Some(build)) => shrink_ir(trial, build),
        _ => drop_lines(trial, fault),
    }
}

/// A program of our generator stays defined without any of its statements.
fn drop_lines(trial: &Trial, fault: &Fault) -> Result<PathBuf> {
    let source = fs::read_to_string(trial.path())?;
    let mut lines: Vec<_> = source.split_inclusive('\n').collect();
    for power in (0..lines.len().ilog2()).rev() {
        for start in (0..lines.len()).step_by(1 << power).rev() {
            let stays = |(index, line): &(usize, &&str)| {
                !(start..start + (1 << power)).contains(index) || !is_optional(line)
            };
            let fewer: Vec<_> = lines.iter().enumerate().filter(stays).map(|it| *it.1).collect();
            if fewer.len() < lines.len() {
                fs::write(trial.path(), fewer.concat())?;
                if let Ok(Verdict::Failed(_)) = trial.judge(&fault.build) {
                    lines = fewer;
                }
            }
        }
    }
    fs::write(trial.path(), lines.concat())?;
    Ok(trial.path())
}

/// A candidate of `wyrm reduce` may be undefined. It counts only if two builds by clang agree on it.
fn shrink_ir(trial: &Trial, Build { machine, flags }: &Build) -> Result<PathBuf> {
    let (scratch, target, emulator) = (trial.scratch, machine.target(), machine.emulator());
    let test = format!(
        r#"prints() {{ "$@" -w {target} -lm && timeout 2 {emulator} ./a.out; }}
expected=$(prints clang-22 -O0 "$1") && test "$(prints clang-22 -O2 "$1")" = "$expected" || exit 1
found=$(prints "$WYRM" cc {flags} "$1") || exit 0
test "$found" != "$expected"
"#
    );
    fs::write(scratch.folder.join("fails.sh"), test)?;
    let front_end = format!("{target} {flags} {SOURCE_FLAGS} -opt-bisect-limit=0 -S -emit-llvm");
    let mut reduce = Command::new("timeout");
    reduce.arg(SECONDS_TO_SHRINK).arg(scratch.wyrm).args(["reduce", "whole.ll"]);
    reduce.args(["--test", "sh fails.sh", "-o", "reduced.ll"]);
    // There is a result even if time runs out, and none if the front end is at fault.
    _ = (scratch.run(&format!("wyrm cc {front_end} {} -o whole.ll", trial.file())))
        .and_then(|_| output(reduce.env("WYRM", scratch.wyrm).current_dir(scratch.folder)));
    Ok(Some(scratch.folder.join("reduced.ll")).filter(|it| it.exists()).unwrap_or(trial.path()))
}
