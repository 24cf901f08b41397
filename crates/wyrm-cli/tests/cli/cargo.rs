//! `cargo wyrm` on a small workspace that has a build script, a macro crate and every kind of library.

use std::path::Path;

use super::Folder;

const TOUR: &str = "BUILT 42 3 (20, aaaa) false\n";

impl Folder {
    /// The manifests are stored under another name, or Cargo would leave them out of wyrm's package.
    fn with_workspace() -> Self {
        let (folder, data) =
            (Self::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data"));
        folder.ok(&format!("cp -r '{}'/cargo/. .", data.display()));
        folder.ok("for it in . macros shapes; do mv $it/manifest.toml $it/Cargo.toml; done");
        folder
    }

    /// Runs a command in which Cargo finds `cargo-wyrm`, and knows nothing of the build that runs this test.
    #[track_caller]
    fn cargo(&self, line: &str) -> String {
        let forget = "for it in $(env | grep -oE '^(CARGO_(TARGET|BUILD|PROFILE|ENCODED)[A-Z_]*|RUSTFLAGS)'); do unset $it; done";
        self.ok(&format!("{forget}; PATH=\"$(dirname \"$WYRM\"):$PATH\"; {line}"))
    }
}

#[test]
fn programs_unwind_and_name_their_lines() {
    let folder = Folder::with_workspace();
    for profile in ["dev", "release"] {
        let run = format!("cargo wyrm run -q --profile {profile} --");
        assert_eq!(folder.cargo(&format!("{run} 1")), format!("{TOUR}dropped\nSome(2)\n"));
        let said = folder.cargo(&format!("RUST_BACKTRACE=1 {run} 5 2>&1"));
        let frame = said.split_once("tour::fail\n").and_then(|(_, rest)| rest.lines().next());
        assert!(frame.is_some_and(|it| it.contains("src/main.rs:14:")), "{said}");
        assert!(said.ends_with("dropped\nNone\n"), "{said}");
    }
    assert_eq!(folder.ok("ls target"), "wyrm\n");
    let area_calls = |profile| {
        format!("objdump -dC target/wyrm/{profile}/tour | grep -c 'shapes::area>' || true")
    };
    assert_ne!(folder.ok(&area_calls("debug")), "0\n");
    assert_eq!(folder.ok(&area_calls("release")), "0\n");
}

#[test]
fn a_program_gets_its_arguments_and_no_others() {
    let folder = Folder::new();
    folder.ok("mkdir src");
    folder.write("Cargo.toml", "[package]\nname = 'echo'\nedition = '2024'\n[workspace]");
    folder.write(
        "src/main.rs",
        r#"fn main() { for it in std::env::args().skip(1) { print!("{it} ") } }"#,
    );
    let arguments = "serve --config my.toml --target-dir out -h ";
    for options in ["-q", "-qp echo", "-qj1", "-q --bin echo", "-q --"] {
        assert_eq!(folder.cargo(&format!("cargo wyrm run {options} {arguments}")), arguments);
    }
    assert_eq!(folder.ok("ls target"), "wyrm\n");
}

#[test]
fn a_wrapper_on_the_command_line_is_run() {
    let folder = Folder::new();
    folder.ok("mkdir src settings; touch src/lib.rs");
    folder.write("Cargo.toml", "[package]\nname = 'empty'\nedition = '2024'\n[workspace]");
    folder.write("settings/own.toml", "build.rustc-wrapper = './wrap'");
    folder.write("wrap.txt", "#!/bin/sh\necho \"$@\" >> log; exec \"$@\"");
    folder.ok("cp wrap.txt wrap; chmod +x wrap");
    for config in ["'build.rustc-wrapper=\"./wrap\"'", "settings/own.toml"] {
        folder.cargo(&format!("unset RUSTC_WRAPPER; cargo wyrm build -q --config {config}"));
        folder.ok("grep 'crate-name empty.*no-prepopulate-passes' log; rm -r log target");
    }
}

#[test]
fn profiles_and_flags_are_the_users() {
    let folder = Folder::with_workspace();
    let flags = "export RUSTFLAGS='--cfg loud -Ctarget-cpu=native'";
    let said =
        folder.cargo(&format!("{flags}; cargo wyrm run -q --profile lean -- 5 2>&1 || echo $?"));
    assert!(said.starts_with(&TOUR.replace("false", "true")) && said.ends_with("134\n"), "{said}");
    assert!(!said.contains("dropped"), "{said}");

    for (name, value) in [("instrument-coverage", ""), ("llvm-args", "=-inline-threshold=9")] {
        let said =
            folder.cargo(&format!("RUSTFLAGS=-C{name}{value} cargo wyrm build -q 2>&1 || true"));
        assert!(said.contains(&format!("'-C {name}' is not supported")), "{said}");
    }
    folder.refuses("wyrm cargo publish", "has no command 'publish'");
}

#[test]
fn libraries_pass_their_tests_and_link_with_c() {
    let folder = Folder::with_workspace();
    let said = folder.cargo("cargo wyrm test -q --release -p shapes");
    assert_eq!(said.matches("test result: ok. 1 passed").count(), 2, "{said}");

    folder.cargo("cargo wyrm build -q --release -p shapes");
    folder.write(
        "user.c",
        "long digits(unsigned, unsigned); int main(void) { return digits(100, 20) != 4; }",
    );
    for library in ["libshapes.a", "libshapes.so"] {
        folder.ok(&format!("cc user.c \"$PWD/target/wyrm/release/{library}\"; ./a.out"));
    }
}
