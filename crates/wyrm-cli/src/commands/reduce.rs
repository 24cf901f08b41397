//! `wyrm reduce`: shrinks IR for as long as a command still succeeds on it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{IsTerminal, stderr};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use wyrm_reduce::Candidate;

use super::cc::in_temporary_folder;
use super::{Common, about_flags, execute, plain_version};
use crate::files::{self, STANDARD_STREAM};
use crate::flags::Form::Equals;
use crate::flags::{Flag, Syntax, set, text};
use crate::{crash, interrupts};

/// A candidate may loop for ever. By default it gets this many times what the input took, and a bit.
const PATIENCE: u32 = 3;
const GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Reduce {
    common: Common,
    input: Option<PathBuf>,
    test: Option<OsString>,
    timeout: Option<Duration>,
}

impl AsMut<Common> for Reduce {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

#[rustfmt::skip]
const FLAGS: &[Flag<Reduce>] = &[
    Flag::<Reduce>::new("--test", Equals, |r, v| set(&mut r.test, Some(v.into())))
        .help("COMMAND", "A shell command that succeeds if its last argument still shows the fault"),
    Flag::<Reduce>::new("-o", Equals, |r, v| set(&mut r.common.output, Some(v.into())))
        .help("FILE", "Keep the smallest module so far in FILE; as bitcode if it ends in .bc"),
    Flag::<Reduce>::new("--timeout", Equals, |r, v| set(&mut r.timeout, Some(Duration::try_from_secs_f64(text(v)?.parse()?)?)))
        .help("SECONDS", "Count a test as failed after this long"),
];

pub const SYNTAX: Syntax<Reduce> = Syntax {
    name: "reduce",
    usage: "FILE --test COMMAND -o FILE",
    summary: "Shrink LLVM IR while a command still succeeds on it",
    details:
        "The command gets the path of each candidate as its last argument. Without --timeout it
        may take three times as long as it did on the input, and a second more.",
    tables: &[("Reducing", FLAGS), ("General", &about_flags())],
    operand: |reduce, path| {
        ensure!(reduce.input.is_none(), "more than one input file: '{}'", path.display());
        set(&mut reduce.input, Some(path.into()))
    },
    optional_dash: false,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, arguments, plain_version, |reduce| {
        let input = reduce.input.context("no input file")?;
        let command = reduce.test.context("give the test with --test")?;
        let output = reduce.common.output.filter(|it| it != Path::new(STANDARD_STREAM));
        let output = output.context("name a file for the result with -o")?;
        files::protect(&input, &output)?;
        let start = Candidate::read(&files::read(&input)?).map_err(|error| {
            anyhow!(wyrm::Error {
                input: files::shown(&input).display().to_string(),
                ..error.into()
            })
        })?;
        in_temporary_folder(|folder| {
            let is_bitcode = output.extension().is_some_and(|it| it == "bc");
            let path = folder.join(if is_bitcode { "candidate.bc" } else { "candidate.ll" });
            shrink(
                start,
                Test { command: &command, path, is_bitcode, timeout: reduce.timeout },
                &output,
            )
        })
    })
}

struct Test<'a> {
    command: &'a OsStr,
    /// Where the candidate is put.
    path: PathBuf,
    is_bitcode: bool,
    timeout: Option<Duration>,
}

impl Test<'_> {
    /// The candidate's file, if it passes. `messages` gets what the command prints.
    fn run(
        &self,
        candidate: &Candidate,
        messages: impl Fn() -> Result<Stdio>,
    ) -> Result<Option<Vec<u8>>> {
        let bytes =
            if self.is_bitcode { candidate.bitcode() } else { candidate.text.clone().into() };
        files::write(&self.path, &bytes)?;
        let mut shell = Command::new("sh");
        shell
            .arg("-c")
            .arg(OsString::from_iter([self.command, " \"$1\"".as_ref()]))
            .arg("sh")
            .arg(&self.path);
        shell.env(crash::FOLDER, "").stdin(Stdio::null()).stdout(messages()?).stderr(messages()?);
        let status = interrupts::run_within(shell.process_group(0), self.timeout)
            .context("cannot run the test")?;
        Ok(status.is_some_and(|it| it.success()).then_some(bytes))
    }
}

fn shrink(start: Candidate, mut test: Test, output: &Path) -> Result<()> {
    let (log, began) = (test.path.with_extension("log"), Instant::now());
    let to_log = || Ok(fs::File::options().append(true).create(true).open(&log)?.into());
    let first = test.run(&start, to_log)?.with_context(|| {
        let said = fs::read(&log).unwrap_or_default();
        format!("the test does not succeed on the input\n{:.2000}", String::from_utf8_lossy(&said))
            .trim_end()
            .to_owned()
    })?;
    test.timeout.get_or_insert(began.elapsed() * PATIENCE + GRACE);
    files::write(output, &first)?;

    let (mut tests, mut best, is_terminal) = (1, describe(&start), stderr().is_terminal());
    eprintln!("The input has {best}.");
    let outcome = wyrm_reduce::reduce(start, |candidate, subject| -> Result<bool> {
        tests += 1;
        let passed = test.run(candidate, || Ok(Stdio::null()))?;
        if let Some(bytes) = &passed {
            files::write(output, bytes)?;
            best = describe(candidate);
        }
        let line = format!("{} s, {tests} tests: {best} ({subject})", began.elapsed().as_secs());
        match (is_terminal, &passed) {
            (true, _) => eprint!("\r{line}\x1b[K"),
            (false, Some(_)) => eprintln!("{line}"),
            (false, None) => {}
        }
        Ok(passed.is_some())
    });
    let clear = if is_terminal { "\r\x1b[K" } else { "" };
    eprintln!("{clear}After {tests} tests, '{}' has {best}.", output.display());
    outcome.map(drop)
}

fn describe(candidate: &Candidate) -> String {
    let counts = [
        (candidate.functions, "function"),
        (candidate.instructions, "instruction"),
        (candidate.text.lines().count(), "line"),
    ];
    counts
        .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
        .join(", ")
}
