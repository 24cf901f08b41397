//! An assembly file test is a list of small sources, each followed by what it must give.
//!
//! | Line | Meaning |
//! |---|---|
//! | `#= 90 c3` | The text section of the lines since the last blank one is these bytes. |
//! | `#! 2:5: TEXT` | They are refused at this line and column, with a message that starts so. |
//!
//! A file in a folder such as `amdgcn-amd-amdhsa` is for that triple, and any other for x86-64.

use std::path::{Path, PathBuf};

use object::{Object, ObjectSection};

use crate::Outcome;

pub fn run(path: &Path) -> Outcome {
    let mut faults = String::new();
    for case in std::fs::read_to_string(path)?.trim_end().split("\n\n") {
        let (source, expected) = case.rsplit_once('\n').ok_or("a case needs an expectation")?;
        // A file with a byte-order mark and CRLF must give the same.
        for source in [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
            let found = outcome(path, &source)?;
            if found != expected && !(expected.starts_with("#!") && found.starts_with(expected)) {
                faults += &format!("{case}\ngave\n{found}\n\n");
                break;
            }
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}

/// Damaged sources must give an object or an error with a place, and never a panic.
pub fn check_damaged(paths: &[PathBuf]) -> Outcome {
    paths.chunk_by(|a, b| triple(a) == triple(b)).try_for_each(damage)
}

fn damage(paths: &[PathBuf]) -> Outcome {
    let texts: Vec<_> = paths.iter().map(std::fs::read_to_string).collect::<Result<_, _>>()?;
    let cases =
        texts.iter().flat_map(|text| text.split("\n\n")).filter(|case| !case.contains("MiB"));
    let words = |case: &'_ str| {
        case.split_inclusive([' ', ',', '\n', '(', '[']).map(String::from).collect()
    };
    let cases: Vec<Vec<String>> = cases.map(words).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut case = cases[random.usize(..cases.len())].clone();
        for _ in 0..random.usize(1..4) {
            let (donor, index) = (&cases[random.usize(..cases.len())], random.usize(..case.len()));
            case[index] = match random.u8(..8) {
                0 => "-1 ".into(),
                1 => "0x7fffffffffffffff ".into(),
                2 => String::new(),
                _ => donor[random.usize(..donor.len())].clone(),
            };
        }
        let source = case.concat();
        let result = std::panic::catch_unwind(|| outcome(&paths[0], &source).is_ok());
        if !result.unwrap_or(false) {
            return Err(format!("this source was mishandled:\n{source}").into());
        }
    }
    Ok(())
}

fn triple(path: &Path) -> Option<&str> {
    path.parent()?.file_name()?.to_str().filter(|name| name.contains('-'))
}

fn outcome(path: &Path, source: &str) -> Outcome<String> {
    let mut options = wyrm::Options::default();
    options.triple = triple(path).map(Into::into);
    Ok(match wyrm::compile("case.s", source.as_bytes(), &options) {
        Ok(bytes) => {
            let file = object::read::elf::ElfFile64::<object::Endianness>::parse(&*bytes)?;
            let text = file.section_by_name(".text").ok_or("there is no text section")?.data()?;
            text.iter().fold("#=".to_owned(), |line, byte| format!("{line} {byte:02x}"))
        }
        Err(error) => {
            let (line, column) = error.position.ok_or("the error has no place")?;
            format!("#! {line}:{column}: {}", error.message)
        }
    })
}
