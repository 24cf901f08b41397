//! A C file test is a program that must exit with status 0, at `-O0` and at `-O2`.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// with: NAME` | Turns on `exceptions`, `checks`, `wrapv`, `debug` or `c23`. |
//! | `// ir: TEXT` | The unoptimized IR for `-O2` holds this. In the text, `..` matches anything. |
//! | `// ir-not: TEXT` | It does not. |

use std::path::Path;
use std::process::Command;

use wyrm::c::Checks;
use wyrm::{DebugLevel, Emit, OptLevel, Options};

use crate::file::matches;
use crate::{Outcome, debugging};

pub fn run(path: &Path) -> Outcome {
    let source = std::fs::read_to_string(path)?;
    let mut options = Options::default();
    options.verify = true;
    for name in directives(&source, "// with:") {
        match name {
            "exceptions" => options.c.code.has_exceptions = true,
            "checks" => options.c.code.checks = Checks::all(),
            "wrapv" => options.c.code.integers_wrap = true,
            "debug" => options.debug.level = DebugLevel::Full,
            "c23" => options.c.language.dialect.year = 2023,
            _ => return Err(format!("unknown setting `{name}`").into()),
        }
    }
    let compile =
        |options: &Options| wyrm::compile(&path.to_string_lossy(), source.as_bytes(), options);

    let folder = tempfile::tempdir()?;
    for level in [OptLevel::O0, OptLevel::O2] {
        options.level = level;
        std::fs::write(folder.path().join("test.o"), compile(&options)?)?;
        let linked =
            Command::new("cc").current_dir(&folder).args(["test.o", "-lm", "-latomic"]).output()?;
        if !linked.status.success() {
            return Err(String::from_utf8_lossy(&linked.stderr).into());
        }
        let done = Command::new(folder.path().join("a.out")).output()?;
        if !done.status.success() {
            let complaint = String::from_utf8_lossy(&done.stderr);
            return Err(format!("{level:?}: {}\n{complaint}", done.status).into());
        }
    }

    debugging::check_c(&path.to_string_lossy(), source.as_bytes(), &options)?;

    (options.emit, options.passes) = (Emit::Ir, Some(String::new()));
    check_patterns(&source, "ir", &String::from_utf8(compile(&options)?)?)
}

/// What follows `name` on each line that has it.
pub fn directives<'a>(source: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    source.lines().filter_map(move |line| Some(line.split_once(name)?.1.trim()))
}

/// Checks `output` against the comments `// KIND:` and `// KIND-not:`.
pub fn check_patterns(source: &str, kind: &str, output: &str) -> Outcome {
    for (name, is_wanted) in [(format!("// {kind}:"), true), (format!("// {kind}-not:"), false)] {
        let is_wrong =
            |pattern: &&str| output.lines().any(|line| matches(line, pattern)) != is_wanted;
        if let Some(pattern) = directives(source, &name).find(is_wrong) {
            return Err(format!("`{name} {pattern}` fails in\n{output}").into());
        }
    }
    Ok(())
}
