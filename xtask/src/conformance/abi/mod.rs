//! Checks layouts and the calling convention: random signatures, called both ways with GCC.

mod program;

use super::{Check, Scratch};
use crate::machine::{HOST, Machine};

const FILES: u64 = 20;
const CASES_PER_FILE: usize = 250;

pub fn checks() -> Vec<Check> {
    (0..FILES)
        .map(|seed| Check::new(format!("abi/{seed}"), move |s| both_ways(s, &HOST, seed)))
        .collect()
}

pub(super) fn both_ways(scratch: &Scratch, machine: &Machine, seed: u64) -> anyhow::Result<()> {
    let (target, gcc, emulator) = (machine.target(), machine.tool("gcc"), machine.emulator());
    // Only x86 has a type of this name.
    let quad = if machine.is_host() { "__float128" } else { "long double" };
    let source = program::generate(seed, CASES_PER_FILE).replace("__float128", quad);
    std::fs::write(scratch.folder.join("calls.c"), source)?;
    let level = if seed.is_multiple_of(2) { "-O2" } else { "-O0" };
    scratch.run(&format!("wyrm cc {target} {level} -w -fverify -DIS_WYRM -c calls.c -o ours.o"))?;
    scratch.run(&format!("{gcc} -w -Wno-psabi calls.c ours.o -o program"))?;
    scratch.expect_output(&format!("{emulator} ./program"), b"")
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use crate::tools::output;

    #[test]
    fn calls_agree_with_gcc() {
        let folder = tempfile::tempdir().unwrap();
        let source = super::program::generate(super::FILES, 60);
        let mut options = wyrm::Options::default();
        (options.level, options.verify) = (wyrm::OptLevel::O2, true);
        options.c.directives = b"#define IS_WYRM\n".into();
        let object = wyrm::compile("calls.c", source.as_bytes(), &options).unwrap();
        std::fs::write(folder.path().join("ours.o"), object).unwrap();
        std::fs::write(folder.path().join("calls.c"), source).unwrap();
        output(Command::new("gcc").current_dir(&folder).args(["-w", "calls.c", "ours.o"])).unwrap();
        let mismatches = output(&mut Command::new(folder.path().join("a.out"))).unwrap();
        assert_eq!(String::from_utf8_lossy(&mismatches), "");
    }
}
