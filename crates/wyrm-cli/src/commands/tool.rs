//! The command line that `opt` and `llc` share: one input, and LLVM's style of flags.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wyrm::Emit;

use super::Common;
use crate::files::STANDARD_STREAM;
use crate::flags::Form::{Equals, Optional, Switch};
use crate::flags::{Flag, choose, set, text};

#[derive(Default)]
pub struct Tool {
    pub common: Common,
    input: Option<PathBuf>,
    /// What the flags asked for. Each tool has its own default.
    pub emit: Option<Emit>,
    pub level: Option<wyrm::OptLevel>,
    pub discard_output: bool,
}

impl AsMut<Common> for Tool {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

impl Tool {
    pub fn take_input(&mut self, path: &OsStr) -> Result<()> {
        ensure!(self.input.is_none(), "more than one input file: '{}'", path.display());
        set(&mut self.input, Some(path.into()))
    }

    pub fn input(&self) -> &Path {
        self.input.as_deref().unwrap_or(STANDARD_STREAM.as_ref())
    }

    fn add_features(&mut self, list: &OsStr) -> Result<()> {
        let features = text(list)?.split(',').filter(|feature| !feature.is_empty());
        self.common.options.features.extend(features.map(str::to_owned));
        Ok(())
    }
}

/// The value of a flag that may be written `-name`, `-name=1` or `-name=false`.
pub fn boolean(value: &OsStr) -> Result<bool> {
    choose(value, &[("", true), ("true", true), ("1", true), ("false", false), ("0", false)])
}

#[rustfmt::skip]
pub const FLAGS: &[Flag<Tool>] = &[
    Flag::<Tool>::new("-o", Equals, |t, v| set(&mut t.common.output, Some(v.into())))
        .help("FILE", "Write the output to FILE, or with - to standard output"),
    Flag::<Tool>::new("-mtriple", Equals, |t, v| set(&mut t.common.options.triple, Some(text(v)?.into())))
        .help("TRIPLE", "Replace the input's target"),
    Flag::<Tool>::new("-mcpu", Equals, |t, v| set(&mut t.common.options.cpu, Some(text(v)?.into())))
        .help("CPU", "The processor, for functions that name none"),
    Flag::new("-mattr", Equals, Tool::add_features)
        .help("+A,-B", "Turn processor features on and off"),
    Flag::<Tool>::new("-print-after-all", Optional, |t, v| set(&mut t.common.options.print_after_all, boolean(v)?))
        .help("", "Print the IR after each pass"),
    Flag::<Tool>::new("-time-passes", Optional, |t, v| set(&mut t.common.options.time_report, boolean(v)?)),
    Flag::<Tool>::new("-verify-each -verify-machineinstrs", Optional, |t, v| set(&mut t.common.options.verify, boolean(v)?)),
    Flag::<Tool>::new("-h", Switch, |t, _| set(&mut t.common.help, true)),
    // These choose among LLVM's internals. Input is verified whatever the flags say.
    Flag::accept("-global-isel -fast-isel -global-isel-abort -fast-isel-abort -new-reg-bank-select
        -opaque-pointers -disable-verify -asm-verbose -f", Optional),
    Flag::accept("-regalloc -aa-pipeline", Equals),
];
