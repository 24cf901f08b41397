//! The rule for `make` that the `-M` flags ask for.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wyrm::c::Dependency;

use crate::files;

/// Longer rules are continued on further lines.
const LINE_WIDTH: usize = 75;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    None,
    /// `-MD`: in a file beside the output.
    Beside,
    /// `-M`: in place of the output.
    Instead,
}

#[derive(Default)]
pub struct Dependencies {
    pub mode: Mode,
    pub omits_system_headers: bool,
    /// `-MP`: each header gets an empty rule, so that deleting it breaks no build.
    pub has_phony_targets: bool,
    pub file: Option<PathBuf>,
    /// Ready to be written.
    pub targets: Vec<Vec<u8>>,
}

impl Dependencies {
    /// Writes the rule if one is wanted. The result, if any, replaces the compiler's output.
    pub fn report(
        &self,
        source: &Path,
        output: &Path,
        headers: &[Dependency],
    ) -> Result<Option<Vec<u8>>> {
        if self.mode == Mode::None {
            return Ok(None);
        }
        let rule = self.rule(source, output, headers)?;
        match (self.mode, &self.file) {
            (Mode::Instead, None) => return Ok(Some(rule)),
            (_, Some(file)) => files::write(file, &rule)?,
            (_, None) => files::write(&output.with_extension("d"), &rule)?,
        }
        Ok((self.mode == Mode::Instead).then(Vec::new))
    }

    fn rule(&self, source: &Path, output: &Path, headers: &[Dependency]) -> Result<Vec<u8>> {
        let headers = headers.iter().filter(|it| !(it.is_system && self.omits_system_headers));
        let headers = headers.map(|it| escape(&it.path)).collect::<Result<Vec<_>>>()?;
        let source = (source != files::STANDARD_STREAM).then(|| escape(source)).transpose()?;
        let mut rule =
            if self.targets.is_empty() { escape(output)? } else { self.targets.join(&b' ') };
        rule.push(b':');
        let mut line_start = 0;
        for name in source.iter().chain(&headers) {
            if rule.len() - line_start + name.len() + 3 > LINE_WIDTH {
                rule.extend(b" \\\n ");
                line_start = rule.len() - 1;
            }
            rule.push(b' ');
            rule.extend(name);
        }
        rule.push(b'\n');
        for header in headers.iter().filter(|_| self.has_phony_targets) {
            rule.extend([header, &b":\n"[..]].concat());
        }
        Ok(rule)
    }
}

/// Spells a path so that `make` and `ninja` read it as one name.
pub fn escape(path: &Path) -> Result<Vec<u8>> {
    let mut name = path.as_os_str().as_bytes();
    ensure!(
        !name.contains(&b'\n'),
        "a dependency file cannot name {path:?}, which holds a line break"
    );
    while let [b'.', b'/', rest @ ..] = name
        && !rest.starts_with(b"/")
    {
        name = rest;
    }
    let mut escaped = Vec::with_capacity(name.len());
    for (index, &byte) in name.iter().enumerate() {
        match byte {
            b'$' => escaped.push(b'$'),
            b'#' => escaped.push(b'\\'),
            // Backslashes stand for themselves, except before a space.
            b' ' | b'\t' => {
                let backslashes = name[..index].iter().rev().take_while(|&&it| it == b'\\').count();
                escaped.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            _ => {}
        }
        escaped.push(byte);
    }
    Ok(escaped)
}
