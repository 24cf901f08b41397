//! Cuts a module's assembly into functions, and turns its `.loc` directives into places.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::history::Place;

pub type Lines<'a> = Vec<(&'a str, Option<Place>)>;

/// The lines of each of `symbols` that has code. `.loc` counts files from `first_file`.
pub fn functions<'a>(
    text: &'a str,
    symbols: &FxHashSet<&str>,
    first_file: u32,
) -> FxHashMap<&'a str, Lines<'a>> {
    let mut functions = FxHashMap::default();
    let (mut current, mut lines, mut place) = (None, Lines::new(), None);
    for line in text.lines() {
        if let Some(symbol) = defined(line).filter(|it| symbols.contains(it)) {
            (current, lines, place) = (Some(symbol), Lines::new(), None);
        }
        let Some(symbol) = current else { continue };
        let mut words = line.split_ascii_whitespace();
        match words.next() {
            None | Some(".size") => {}
            Some(word) if word.starts_with(".cfi_") => {}
            Some(".loc") => {
                let mut number = || words.next()?.parse::<u32>().ok();
                let file = number().and_then(|it| it.checked_sub(first_file));
                place = file.zip(number().filter(|&it| it > 0)).map(Place::from);
            }
            Some(word) => lines.push((line, place.filter(|_| !word.ends_with(':')))),
        }
        if line == "}" || line.trim_start().starts_with(".size") {
            functions.insert(symbol, without_unused_labels(std::mem::take(&mut lines)));
            current = None;
        }
    }
    functions
}

/// The name in a label, or in the head of a function of PTX.
fn defined(line: &str) -> Option<&str> {
    if let Some(label) = line.strip_suffix(':') {
        return Some(label.trim_matches('"').trim_start_matches(".L"));
    }
    let head = line.split_once(".entry ").or(line.split_once(".func "))?.1;
    let past_result =
        head.strip_prefix('(').and_then(|it| it.split_once(')')).map_or(head, |it| it.1);
    past_result.split('(').next().map(str::trim)
}

/// Most labels are only there for debug information.
fn without_unused_labels(mut lines: Lines) -> Lines {
    let operands = lines.iter().map(|it| it.0).filter(|line| !line.ends_with(':'));
    let is_gap = |it: char| !it.is_alphanumeric() && !"._$".contains(it);
    let used: FxHashSet<_> = operands.flat_map(|line| line.split(is_gap)).collect();
    lines.retain(|(line, _)| {
        line.strip_suffix(':').is_none_or(|it| !it.starts_with(".L") || used.contains(it))
    });
    lines
}
