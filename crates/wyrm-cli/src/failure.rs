//! Tells the user what went wrong.

use std::fmt::Arguments;
use std::io::Write;

use anyhow::{Error, Result};

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn print(message: Arguments) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

pub fn report(error: &Error) {
    match error.downcast_ref::<wyrm::Error>() {
        // An error in the input leads with its place, which editors look for.
        Some(error) => print(format_args!("{error}")),
        None => print(format_args!("wyrm: error: {error:#}")),
    }
}

/// Goes on past failures, so that one run shows them all. The last is left to the caller to report.
pub fn try_all<T>(outcomes: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut results, mut last) = (Vec::new(), None);
    for outcome in outcomes {
        match outcome {
            Ok(result) => results.push(result),
            Err(error) => last.replace(error).iter().for_each(report),
        }
    }
    last.map_or(Ok(results), Err)
}
