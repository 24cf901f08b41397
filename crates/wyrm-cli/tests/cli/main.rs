//! Runs the real binary as users and build systems do.

mod amdgpu;
mod assembler;
mod cargo;
mod commands;
mod cxx;
mod driver;
mod faults;
mod hardening;
mod insight;
mod link_time;
mod run;
mod targets;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

const WYRM: &str = env!("CARGO_BIN_EXE_wyrm");

/// A folder that starts with `greet.ll` and `twice.ll`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("greet.ll", include_str!("../data/greet.ll"));
        folder.write("twice.ll", include_str!("../data/twice.ll"));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }

    /// Runs a shell command in which `wyrm` is the binary under test.
    fn shell(&self, line: &str) -> Output {
        let script = format!("wyrm() {{ \"$WYRM\" \"$@\"; }}; set -e; {line}");
        let mut command = Command::new("sh");
        command.args(["-c", &script]).env("WYRM", WYRM).env("TMPDIR", self.0.path());
        command.env("WYRM_CACHE_DIR", self.path("cache"));
        command.current_dir(&self.0).output().unwrap()
    }

    /// The standard output of a command that must succeed and say nothing else.
    #[track_caller]
    fn ok(&self, line: &str) -> String {
        let done = self.shell(line);
        let stderr = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.success() && stderr.is_empty(), "{line}: {}\n{stderr}", done.status);
        String::from_utf8_lossy(&done.stdout).into_owned()
    }

    /// A command must fail with status 1, say `message`, and leave no file behind.
    #[track_caller]
    fn refuses(&self, line: &str, message: &str) {
        let files = self.file_count();
        let done = self.shell(line);
        let stderr = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.code() == Some(1) && stderr.contains(message), "{line}\n{stderr}");
        assert_eq!(self.file_count(), files, "{line}");
    }

    #[track_caller]
    fn greets(&self, command: &str) {
        let done = self.shell(&format!("{command} one 'and two'"));
        assert_eq!((&*done.stdout, done.status.code()), (&b"and two\n"[..], Some(4)), "{done:?}");
    }
}
