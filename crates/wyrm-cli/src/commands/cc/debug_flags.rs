//! The flags that ask for debug information.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result};
use wyrm::{DebugLevel, DebugOptions};

use super::flags::{Cc, Row};
use crate::flags::Form::{Equals, Joined, Optional, Switch};
use crate::flags::{choose, set};

/// Reads `OLD=NEW`.
pub fn prefix_map(mapping: &OsStr) -> Result<(Vec<u8>, Vec<u8>)> {
    let mapping = mapping.as_bytes();
    let equals = mapping.iter().position(|&byte| byte == b'=').context("it must be OLD=NEW")?;
    Ok((mapping[..equals].into(), mapping[equals + 1..].into()))
}

impl Cc {
    fn debug(&mut self) -> &mut DebugOptions {
        &mut self.common.options.debug
    }

    fn map_debug_prefix(&mut self, mapping: &OsStr) -> Result<()> {
        prefix_map(mapping).map(|map| self.debug().prefix_maps.push(map))
    }

    /// As in clang, this asks for all debug information too.
    fn choose_dwarf(&mut self, version: &OsStr) -> Result<()> {
        self.debug().version = Some(choose(version, &[("4", 4), ("5", 5)])?);
        set(&mut self.debug().level, DebugLevel::Full)
    }
}

#[rustfmt::skip]
pub const DEBUGGING: &[Row] = &[
    Row::new("-g -g2 -g3 -ggdb -ggdb2 -ggdb3 -glldb -gdwarf -gfull", Switch, |c, _| set(&mut c.debug().level, DebugLevel::Full))
        .help("", "Describe lines, types and variables for a debugger"),
    Row::new("-gline-tables-only -g1 -ggdb1 -gmlt", Switch, |c, _| set(&mut c.debug().level, DebugLevel::Lines))
        .help("", "Describe only lines and inlined calls"),
    Row::new("-g0 -ggdb0", Switch, |c, _| set(&mut c.debug().level, DebugLevel::None)).help("", "Describe nothing"),
    Row::new("-gdwarf-", Joined, Cc::choose_dwarf).help("N", "Like -g, in DWARF 4 or 5"),
    Row::new("-fdebug-default-version=", Joined, |c, v| {
        let version = choose(v, &[("4", 4), ("5", 5)])?;
        c.debug().version.get_or_insert(version);
        Ok(())
    }),
    Row::new("-gcolumn-info", Switch, |c, _| set(&mut c.debug().omits_columns, false)),
    Row::new("-gno-column-info", Switch, |c, _| set(&mut c.debug().omits_columns, true)),
    Row::new("-fdebug-prefix-map=", Joined, Cc::map_debug_prefix)
        .help("OLD=NEW", "Replace the start of paths in debug information"),
    Row::new("-ffile-prefix-map=", Joined, |c, v| c.map_debug_prefix(v).and(c.map_prefix(v)))
        .help("OLD=NEW", "Replace the start of paths in the output, for a reproducible build"),
    Row::new("-fdebug-compilation-dir -ffile-compilation-dir", Equals, |c, v| set(&mut c.debug().folder, Some(v.as_bytes().into())))
        .help("DIR", "Record DIR as the folder of the compilation"),
    // These ask for what wyrm does anyway, or change nothing that a debugger goes by.
    Row::accept("-gdwarf32 -gz=none -gno-split-dwarf -gno-strict-dwarf -gno-record-gcc-switches -gno-record-command-line
        -grecord-gcc-switches -grecord-command-line
        -gno-pubnames -gno-gnu-pubnames -gno-embed-source -ginline-line-tables -fstandalone-debug -fno-standalone-debug
        -flimit-debug-info -fno-limit-debug-info -fno-debug-macro -fno-debug-types-section
        -feliminate-unused-debug-types -fvar-tracking -fno-var-tracking -fno-var-tracking-assignments", Switch),
    Row::refuse("-gsplit-dwarf -gz -gdwarf64 -gstrict-dwarf -gcodeview -gembed-source -gpubnames -ggnu-pubnames -gmodules
        -gline-directives-only -fdebug-macro -fdebug-types-section
        -fno-eliminate-unused-debug-types", Optional, "wyrm does not write this form of debug information"),
];
