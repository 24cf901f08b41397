//! An assembly file test is a list of small sources, each followed by what it must give.
//!
//! | Line | Meaning |
//! |---|---|
//! | `#= 90 c3` | The text section of the lines since the last blank one is these bytes. |
//! | `#! 2:5: TEXT` | They are refused at this line and column, with a message that starts so. |

use std::path::Path;

use object::{Object, ObjectSection};

use crate::Outcome;

pub fn run(path: &Path) -> Outcome {
    let mut faults = String::new();
    for case in std::fs::read_to_string(path)?.trim_end().split("\n\n") {
        let (source, expected) = case.rsplit_once('\n').ok_or("a case needs an expectation")?;
        // A file with a byte-order mark and CRLF must give the same.
        for source in [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
            let found = outcome(&source)?;
            if found != expected && !(expected.starts_with("#!") && found.starts_with(expected)) {
                faults += &format!("{case}\ngave\n{found}\n\n");
                break;
            }
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}

fn outcome(source: &str) -> Outcome<String> {
    Ok(match wyrm::compile("case.s", source.as_bytes(), &wyrm::Options::default()) {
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
