//! Replaces each `@file` argument with the arguments that the file holds.
//!
//! Files are split as GCC and clang split them: at white space, with single quotes, double quotes
//! and backslashes to protect it. A file may name other files. A configuration
//! file is much the same, but has comments, and names files relative to itself.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// Enough for any build, and a quick end for files that name themselves or multiply each other.
const MAX_NESTED_FILES: usize = 1000;

pub fn expand_response_files(arguments: &[OsString]) -> Result<Vec<OsString>> {
    let mut expanded = Vec::with_capacity(arguments.len());
    for argument in arguments {
        let mut pending = vec![argument.clone()];
        let mut files = 0;
        while let Some(argument) = pending.pop() {
            let Some(path) = named_file(&argument) else {
                expanded.push(argument);
                continue;
            };
            files += 1;
            let words = read(path, files)
                .and_then(|text| split(&text))
                .with_context(|| format!("cannot read response file '{}'", path.display()))?;
            pending.extend(words.into_iter().rev());
        }
    }
    Ok(expanded)
}

/// The text of a file that holds these arguments.
pub fn response_file(arguments: &[OsString]) -> Vec<u8> {
    let escaped = |&byte: &u8| b"\\\"".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
    let line = |argument: &OsString| {
        [&b"\""[..], &argument.as_bytes().iter().flat_map(escaped).collect::<Vec<_>>(), b"\"\n"]
            .concat()
    };
    arguments.iter().flat_map(line).collect()
}

/// Puts the arguments of each `--config` file in front, so that the command line overrides them.
pub fn with_configuration(arguments: &[OsString]) -> Result<Vec<OsString>> {
    let arguments = expand_response_files(arguments)?;
    let mut pending = Vec::new();
    for (index, argument) in arguments.iter().enumerate().rev() {
        let path = match argument.as_bytes().strip_prefix(b"--config") {
            Some([b'=', path @ ..]) => Some(OsStr::from_bytes(path)),
            Some([]) => arguments.get(index + 1).map(OsString::as_os_str),
            _ => None,
        };
        pending.extend(path.map(|path| OsString::from_iter(["@".as_ref(), path])));
    }
    let (mut configured, mut files) = (Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let Some(path) = named_file(&word) else {
            configured.push(word);
            continue;
        };
        files += 1;
        let words = read(path, files)
            .and_then(|text| split(&without_comments(&text)))
            .with_context(|| format!("cannot read configuration file '{}'", path.display()))?;
        pending.extend(words.into_iter().rev().map(|word| match named_file(&word) {
            Some(nested) => OsString::from_iter([
                "@".as_ref(),
                path.with_file_name("").join(nested).as_os_str(),
            ]),
            None => word,
        }));
    }
    Ok([configured, arguments].concat())
}

fn named_file(argument: &OsStr) -> Option<&Path> {
    argument.as_bytes().strip_prefix(b"@").map(|path| Path::new(OsStr::from_bytes(path)))
}

/// Drops the lines that start with `#`, and joins those that end in a backslash to the next.
fn without_comments(text: &[u8]) -> Vec<u8> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    let lines = lines.filter(|line| !line.trim_ascii_start().starts_with(b"#"));
    lines
        .flat_map(|line| line.trim_ascii_end().strip_suffix(b"\\").unwrap_or(line))
        .copied()
        .collect()
}

fn read(path: &Path, files: usize) -> Result<Vec<u8>> {
    ensure!(
        files <= MAX_NESTED_FILES,
        "it includes itself, or more than {MAX_NESTED_FILES} files are nested"
    );
    let text = std::fs::read(path)?;
    ensure!(!text.contains(&0), "it holds NUL bytes; if it is UTF-16, save it as UTF-8");
    Ok(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).to_vec())
}

fn split(text: &[u8]) -> Result<Vec<OsString>> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().push(bytes.next().unwrap_or(b'\\')),
            (_, Some(open)) if byte == open => quote = None,
            (b'"' | b'\'', None) => {
                word.get_or_insert_default();
                quote = Some(byte);
            }
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    if let Some(open) = quote {
        bail!("a {} is never closed", char::from(open));
    }
    Ok(words.into_iter().chain(word).map(OsString::from_vec).collect())
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn quotes_and_backslashes_protect_spaces() {
        let words = split(b"a 'b c'\r\n-D\"x y\"z \\\"d\\ e '' \n").unwrap();
        assert_eq!(words, ["a", "b c", "-Dx yz", "\"d e", ""]);
    }

    #[test]
    fn an_open_quote_is_an_error() {
        assert!(split(b"a 'b").is_err());
    }
}
