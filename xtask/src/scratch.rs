//! The folder of one check or trial, in which all its commands run.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::output;

pub struct Scratch<'a> {
    pub wyrm: &'a Path,
    pub folder: &'a Path,
    /// Of the cases that need emulation, one in this many is tried.
    pub stride: usize,
}

impl Scratch<'_> {
    /// Runs a line of words, then `paths`. The word `wyrm` stands for the binary under test.
    pub fn run_on(&self, line: &str, paths: &[&Path]) -> Result<Vec<u8>> {
        let words = line.split_whitespace();
        let words = words.map(|w| if w == "wyrm" { self.wyrm.as_os_str() } else { OsStr::new(w) });
        output(self.limited().args(words).args(paths))
    }

    pub fn run(&self, line: &str) -> Result<Vec<u8>> {
        self.run_on(line, &[])
    }

    /// A hang must fail its check and not the whole run.
    pub fn limited(&self) -> Command {
        let mut command = Command::new("timeout");
        command
            .arg("120")
            .current_dir(self.folder)
            .env("WYRM_CACHE_DIR", self.folder.join("cache"));
        command
    }

    /// LLVM only warns about broken debug information, so any message counts as a refusal.
    pub fn expect_valid_ir(&self, file: &str) -> Result<()> {
        let done = self.limited().args(["opt-22", "-disable-output", file]).output()?;
        let message = String::from_utf8_lossy(&done.stderr);
        ensure!(done.status.success() && message.is_empty(), "opt-22: {message:.1000}");
        Ok(())
    }

    pub fn expect_output(&self, line: &str, expected: &[u8]) -> Result<()> {
        let found = self.run(line)?;
        let (found_text, expected_text) = (found.escape_ascii(), expected.escape_ascii());
        ensure!(found == expected, "`{line}` printed\n{found_text}\nand not\n{expected_text}");
        Ok(())
    }
}
