//! A file test is LLVM IR with directives in its comments.
//!
//! | Directive | Meaning |
//! |---|---|
//! | `; test: PASSES` | Runs these passes, written as for `-passes=`. A file may have several. |
//! | `; test: x86-64` | Compiles the file. Calls run natively, and checks see the assembly. |
//! | `; test: aarch64`, `riscv64` | Compiles a file that names its triple. Checks see the assembly. |
//! | `; test: amdgpu` | The same, and calls run on the emulator. |
//! | `; check: TEXT` | A line of the output holds this, at or after the previous check's line. |
//! | `; check-not: TEXT` | No line of the output holds this. |
//! | `; run: @f(1, -2) == 3` | The call gives this result, before the passes and after. |
//!
//! A check inside a function looks only at what became of that function. In its text, `..`
//! matches anything. A file without a `test:` line is some other test's data.

use std::path::Path;

use wyrm::{Emit, Options};

use crate::{Outcome, amdgpu, debugging, native, optimizer};

pub struct TestFile<'a> {
    pub source: &'a str,
    pub runs: Vec<Call<'a>>,
    checks: Vec<Check<'a>>,
}

pub struct Call<'a> {
    pub function: &'a str,
    pub arguments: Vec<i128>,
    pub expected: i128,
}

struct Check<'a> {
    line: usize,
    function: Option<&'a str>,
    pattern: &'a str,
    is_wanted: bool,
}

/// What a test produced: all of it, and the part for each function.
pub struct Output {
    pub text: String,
    pub functions: Vec<(String, String)>,
}

pub fn run(path: &Path, bless: bool) -> Outcome {
    let source = std::fs::read_to_string(path)?;
    let file = TestFile::parse(&source)?;
    for command in source.lines().filter_map(|line| directive(line, "test")) {
        let output = match command {
            "x86-64" => native::test(&file, path)?,
            "aarch64" | "riscv64" => native::assembly(&file)?,
            "amdgpu" => amdgpu::test(&file)?,
            passes => optimizer::test(&file, passes)?,
        };
        let mut options = Options::default();
        options.emit = if ["x86-64", "aarch64", "riscv64", "amdgpu"].contains(&command) {
            Emit::Object
        } else {
            Emit::Nothing
        };
        debugging::check_locations("test", source.as_bytes(), options)?;
        let failures = file.failures(&output);
        let mut lines: Vec<_> = source.lines().map(str::to_owned).collect();
        for &(check, text) in &failures {
            let nearest = text.lines().max_by_key(|line| likeness(line, check.pattern));
            let Some(nearest) = nearest.filter(|_| bless && check.is_wanted) else {
                let verb = if check.is_wanted { "found no" } else { "should not have found" };
                return Err(format!(
                    "line {}: {verb} `{}` in\n{text}",
                    check.line + 1,
                    check.pattern
                )
                .into());
            };
            let line = &mut lines[check.line];
            line.truncate(line.trim_end().len() - check.pattern.len());
            line.push_str(nearest.trim());
        }
        if !failures.is_empty() {
            std::fs::write(path, lines.join("\n") + "\n")?;
        }
    }
    Ok(())
}

pub fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    Some(line.split_once("; ")?.1.strip_prefix(name)?.strip_prefix(':')?.trim())
}

impl<'a> TestFile<'a> {
    fn parse(source: &'a str) -> Outcome<Self> {
        let mut file = Self { source, runs: Vec::new(), checks: Vec::new() };
        let mut function = None;
        for (line, text) in source.lines().enumerate() {
            if text.starts_with("define ") {
                function = text.split_once('@').and_then(|(_, rest)| rest.split('(').next());
            }
            for (name, is_wanted) in [("check", true), ("check-not", false)] {
                let check = |pattern| Check { line, function, pattern, is_wanted };
                file.checks.extend(directive(text, name).map(check));
            }
            if let Some(call) = directive(text, "run") {
                file.runs
                    .push(Call::parse(call).ok_or(format!("line {}: a bad `run:`", line + 1))?);
            }
            function = function.filter(|_| !text.starts_with('}'));
        }
        Ok(file)
    }

    /// The checks that fail, each with the text that it looked at.
    fn failures<'b>(&self, output: &'b Output) -> Vec<(&Check<'a>, &'b str)> {
        let mut failures = Vec::new();
        for checks in self.checks.chunk_by(|a, b| a.function == b.function) {
            let text = checks[0].function.map_or(&output.text[..], |name| {
                output
                    .functions
                    .iter()
                    .find(|(other, _)| other == name)
                    .map_or("", |(_, text)| text)
            });
            let mut start = 0;
            for check in checks {
                // A function's own name is not what a `check-not:` is about.
                let skipped = if check.is_wanted { start } else { check.function.is_some().into() };
                let found =
                    text.lines().skip(skipped).position(|line| matches(line, check.pattern));
                start += found.filter(|_| check.is_wanted).unwrap_or(0);
                if found.is_some() != check.is_wanted {
                    failures.push((check, text));
                }
            }
        }
        failures
    }
}

impl<'a> Call<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (function, rest) = text.strip_prefix('@')?.split_once('(')?;
        let (arguments, expected) = rest.split_once(") == ")?;
        let arguments = arguments.split_terminator(',').map(number);
        Some(Self {
            function,
            arguments: arguments.collect::<Option<_>>()?,
            expected: number(expected)?,
        })
    }
}

/// A decimal number, or a hexadecimal one whose digits may be grouped with `_`.
fn number(text: &str) -> Option<i128> {
    match text.trim().strip_prefix("0x") {
        Some(digits) => {
            u128::from_str_radix(&digits.replace('_', ""), 16).ok().map(|bits| bits as i128)
        }
        None => text.trim().parse().ok(),
    }
}

pub fn matches(line: &str, pattern: &str) -> bool {
    pattern.split("..").try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

fn likeness(line: &str, pattern: &str) -> usize {
    pattern.split_whitespace().filter(|word| line.contains(word)).map(str::len).sum()
}
