//! `wyrm explain`: compiles one file, and writes a web page of what each pass did.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::cc::{Cc, Input, Kind, Row, Stage, TABLES, execute};
use crate::flags::Form::Equals;
use crate::flags::{Syntax, set, text};
use crate::{crash, files};

#[rustfmt::skip]
const FLAGS: &[Row] = &[
    Row::new("--function", Equals, |c, v| set(&mut c.explained_function, Some(text(v)?.into())))
        .help("NAME", "Show only this function, by its name in the source or its symbol"),
];

const ALL_TABLES: [(&str, &[Row]); TABLES.len() + 1] = {
    let mut all = [("The page", FLAGS); TABLES.len() + 1];
    all.split_at_mut(1).1.copy_from_slice(TABLES);
    all
};

pub const SYNTAX: Syntax<Cc> = Syntax {
    name: "explain",
    usage: "[OPTIONS] FILE [--function NAME] [-o PAGE.html]",
    summary: "Write a web page that shows what each pass does",
    details: "FILE is C, OpenCL C or LLVM IR. The options are those of `wyrm cc`, and the default
        level is -O2. The page is named after FILE, unless -o names it.",
    tables: &ALL_TABLES,
    operand: Cc::add_input,
    optional_dash: false,
};

pub fn main(arguments: &[OsString]) -> Result<()> {
    execute(&SYNTAX, &[&["-O2".into()], arguments].concat(), |mut cc| {
        // So that a line from a build's log can be reused, -c and -S are let through.
        ensure!(
            cc.stage > Stage::Check && !cc.is_dry_run,
            "`wyrm explain` compiles all the way; use `wyrm cc` for -E, -fsyntax-only and -###"
        );
        let (path, language) = match &cc.inputs[..] {
            [] => bail!("no input files"),
            [Input::Source(path, Kind::Compiled(language))] => (path, *language),
            _ => {
                bail!("`wyrm explain` takes one file of C, OpenCL C or LLVM IR, and links nothing")
            }
        };
        let named_after = Path::new(path.file_name().unwrap_or_default()).with_extension("html");
        let output = cc.common.output.unwrap_or(named_after);
        files::protect(path, &output)?;
        cc.common.options.language = Some(language);
        let (input, function) = (files::read(path)?, cc.explained_function.as_deref());
        let options = &cc.common.options;
        let explain = |input: Vec<u8>| wyrm::explain(files::shown(path), &input, function, options);
        let page = crash::watch(path, input, options, explain)?;
        eprint!("{}", page.diagnostics);
        files::write(&output, &page.bytes)
    })
}
