//! The flags that go to the assembler.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Result, bail};
use wyrm::{AssemblerOptions, DebugLevel};

use super::flags::{Cc, Row};
use crate::flags::Form::{Joined, Separate};
use crate::flags::{choose, set, text};

/// An assembler flag whose value is the next word, which may come in another `-Wa,` or `-Xassembler`.
#[derive(Clone, Copy)]
pub enum Awaited {
    Folder,
    Definition,
}

impl Cc {
    fn assembler(&mut self) -> &mut AssemblerOptions {
        &mut self.common.options.assembler
    }

    fn pass_list_to_assembler(&mut self, list: &OsStr) -> Result<()> {
        let mut words = list.as_bytes().split(|&byte| byte == b',');
        words.try_for_each(|word| self.pass_to_assembler(OsStr::from_bytes(word)))
    }

    fn pass_to_assembler(&mut self, word: &OsStr) -> Result<()> {
        match (self.awaited_by_assembler.take(), word.as_bytes()) {
            (Some(Awaited::Folder), folder) | (None, [b'-', b'I', folder @ ..])
                if !folder.is_empty() =>
            {
                self.assembler().include_paths.push(OsStr::from_bytes(folder).into());
            }
            (Some(Awaited::Definition), _) => self.assembler().definitions.push(text(word)?.into()),
            (_, b"-I") => self.awaited_by_assembler = Some(Awaited::Folder),
            (_, b"--defsym" | b"-defsym") => self.awaited_by_assembler = Some(Awaited::Definition),
            (_, flag) if let Some(definition) = flag.strip_prefix(b"--defsym=") => {
                self.assembler().definitions.push(text(OsStr::from_bytes(definition))?.into());
            }
            (_, b"--execstack") => self.assembler().has_executable_stack = true,
            (_, b"--noexecstack") => self.assembler().has_executable_stack = false,
            (_, b"--fatal-warnings") => self.assembler().warnings_are_errors = true,
            (_, b"--no-warn" | b"-W") => self.assembler().hides_warnings = true,
            (_, b"-g" | b"--gen-debug") => self.describe_assembly(None),
            (_, b"--gdwarf-4" | b"-gdwarf-4") => self.describe_assembly(Some(4)),
            (_, b"--gdwarf-5" | b"-gdwarf-5") => self.describe_assembly(Some(5)),
            // These ask for what wyrm does anyway.
            (
                _,
                b"--64"
                | b"--warn"
                | b"-mrelax-relocations=yes"
                | b"-mx86-used-note=no"
                | b"-mshared",
            ) => {}
            (_, b"--nocompress-debug-sections" | b"--compress-debug-sections=none") => {}
            _ => bail!("the assembler has no option '{}'", word.display()),
        }
        Ok(())
    }

    fn describe_assembly(&mut self, version: Option<u16>) {
        let debug = &mut self.common.options.debug;
        debug.version = version.or(debug.version);
        if debug.level == DebugLevel::None {
            debug.level = DebugLevel::Lines;
        }
    }
}

#[rustfmt::skip]
pub const ASSEMBLING: &[Row] = &[
    Row::new("-Wa,", Joined, Cc::pass_list_to_assembler)
        .help("FLAGS", "Give the assembler -I, --defsym, --execstack, --fatal-warnings or --no-warn"),
    Row::new("-Xassembler", Separate, Cc::pass_to_assembler),
    Row::new("-masm=", Joined, |c, v| set(&mut c.common.options.intel_syntax, choose(v, &[("att", false), ("intel", true)])?))
        .help("att|intel", "The syntax of inline assembly and of -S"),
];
