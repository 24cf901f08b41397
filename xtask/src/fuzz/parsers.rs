//! Runs the crate in `xtask/parsers` under libFuzzer, starting from pieces of the project's tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::tools::{command, output, root};

const TRIPLE: &str = "x86_64-unknown-linux-gnu";
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table";
/// A worker that finds something is replaced, so that one run can find several things.
const LIMITS: &str = "-fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1 \
    -timeout=10 -rss_limit_mb=4096 -max_len=6000";

#[derive(clap::Args)]
pub struct Options {
    /// By default, all of them in turn.
    parsers: Vec<Parser>,
    /// How long to try each.
    #[arg(long, default_value_t = 600)]
    seconds: u32,
    #[arg(long, default_value_t = 1)]
    seed: u32,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Parser {
    Preprocessor,
    C,
    Ir,
    Bitcode,
    Assembler,
    Response,
}

pub fn run(options: &Options, folder: &Path) -> Result<()> {
    let fuzzer = build(&folder.join("build"))?;
    let mut count = 0;
    for &parser in
        if options.parsers.is_empty() { Parser::value_variants() } else { &options.parsers }
    {
        let name = format!("{parser:?}").to_lowercase();
        let folder = folder.join(&name);
        let (corpus, findings) = (folder.join("corpus"), folder.join("findings"));
        if !corpus.exists() {
            fs::create_dir_all(&corpus)?;
            for (index, input) in parser.first_inputs(&folder)?.iter().enumerate() {
                fs::write(corpus.join(index.to_string()), input)?;
            }
        }
        fs::create_dir_all(&findings)?;
        let fuzzer = || {
            let mut command = Command::new(&fuzzer);
            command.current_dir(&folder).env("PARSER", &name);
            command
        };
        // Its status only says how the last worker ended.
        fuzzer()
            .args(LIMITS.split_whitespace())
            .arg(format!("-max_total_time={}", options.seconds))
            .arg(format!("-seed={}", options.seed))
            .args(["-artifact_prefix=findings/", "corpus"])
            .stderr(fs::File::create(folder.join("log"))?)
            .status()?;
        for finding in findings.read_dir()? {
            let path = finding?.path();
            // Those of earlier runs may have been mended since.
            let done = fuzzer().args(["-timeout=10", "-rss_limit_mb=4096"]).arg(&path).output()?;
            if done.status.success() {
                fs::remove_file(path)?;
                continue;
            }
            let said = String::from_utf8_lossy(&done.stderr);
            let cause = said.lines().find(|it| it.contains("panicked") || it.contains("ERROR"));
            println!("{}: {}", path.display(), cause.unwrap_or("a signal"));
            count += 1;
        }
        println!("{name}: {} inputs in the corpus", corpus.read_dir()?.count());
    }
    ensure!(count == 0, "{count} findings");
    Ok(())
}

fn build(folder: &Path) -> Result<PathBuf> {
    // With a target named, the flags do not reach build scripts.
    let status = command!(env!("CARGO"), "build", "--release", "--target", TRIPLE)
        .current_dir(root().join("xtask/parsers"))
        .envs([("RUSTFLAGS", COVERAGE.as_ref()), ("CARGO_TARGET_DIR", folder.as_os_str())])
        .status()?;
    ensure!(status.success(), "the fuzzer does not build");
    Ok(folder.join(TRIPLE).join("release/fuzz-parsers"))
}

impl Parser {
    fn first_inputs(self, folder: &Path) -> Result<Vec<Vec<u8>>> {
        Ok(match self {
            Self::Preprocessor | Self::C => paragraphs("[ch]")?,
            Self::Ir => paragraphs("ll")?,
            Self::Assembler => paragraphs("s")?,
            Self::Response => vec![br#"-O2 "a b" 'c' \d @input"#.into(), b"# e\n-f\\\ng\n".into()],
            Self::Bitcode => {
                let assemble = |text: &Vec<u8>| {
                    fs::write(folder.join("text.ll"), text).ok()?;
                    output(command!("llvm-as-22", folder.join("text.ll"), "-o", "-")).ok()
                };
                paragraphs("ll")?.iter().filter_map(assemble).collect()
            }
        })
    }
}

/// The project's files of one kind, whole and cut at empty lines.
fn paragraphs(extension: &str) -> Result<Vec<Vec<u8>>> {
    let mut pieces = Vec::new();
    for folder in ["tests", "crates/*/tests", "xtask/samples"] {
        let pattern = root().join(format!("{folder}/**/*.{extension}"));
        for path in glob::glob(&pattern.to_string_lossy())? {
            let bytes = fs::read(path?)?;
            pieces.extend(String::from_utf8_lossy(&bytes).split("\n\n").map(|it| it.into()));
            pieces.push(bytes);
        }
    }
    Ok(pieces)
}
