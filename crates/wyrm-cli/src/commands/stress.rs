//! `wyrm stress`: prints a random program in LLVM IR.

use std::ffi::OsString;

use anyhow::{Result, bail, ensure};

use super::{Common, about_flags, execute, plain_version};
use crate::files::{self, STANDARD_STREAM};
use crate::flags::Form::Equals;
use crate::flags::{Flag, Syntax, set, text};

const MAX_FUNCTIONS: u32 = 10_000;

#[derive(Default)]
pub struct Stress {
    common: Common,
    recipe: wyrm_stress::Recipe,
}

impl AsMut<Common> for Stress {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

#[rustfmt::skip]
const FLAGS: &[Flag<Stress>] = &[
    Flag::<Stress>::new("--seed -seed", Equals, |s, v| set(&mut s.recipe.seed, text(v)?.parse()?))
        .help("N", "Which program to print; the default is 0"),
    Flag::<Stress>::new("--functions", Equals, |s, v| {
        let count = text(v)?.parse()?;
        ensure!((1..=MAX_FUNCTIONS).contains(&count), "wyrm supports 1 to {MAX_FUNCTIONS}");
        set(&mut s.recipe.functions, count)
    }).help("N", "How many random functions it has; the default is 3"),
    Flag::<Stress>::new("-o", Equals, |s, v| set(&mut s.common.output, Some(v.into())))
        .help("FILE", "Write it to FILE"),
];

pub const SYNTAX: Syntax<Stress> = Syntax {
    name: "stress",
    usage: "[--seed N] [OPTIONS]",
    summary: "Print a random program in LLVM IR",
    details: "It has no undefined behaviour, so it prints the same numbers whatever compiles it.",
    tables: &[("The program", FLAGS), ("General", &about_flags())],
    operand: |_, operand| bail!("unexpected argument '{}'", operand.display()),
    optional_dash: false,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, arguments, plain_version, |Stress { common, recipe }| {
        files::write(&common.output.unwrap_or(STANDARD_STREAM.into()), recipe.program().as_bytes())
    })
}
