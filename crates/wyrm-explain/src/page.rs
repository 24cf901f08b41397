//! Puts the record into the page, as JSON. The script adds users' text to the document only as text.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::assembly::{self, Lines};
use crate::history::{History, Listing, Step};

/// Lines of source that are shown around one that made code, and the widest gap that is filled.
const CONTEXT: u32 = 2;
const MAX_GAP: u32 = 12;

pub struct Page<'a> {
    pub title: &'a str,
    pub paths: Vec<Vec<u8>>,
    pub main_source: Option<&'a [u8]>,
    pub histories: Vec<&'a History>,
    pub module_passes: &'a [(&'static str, Duration)],
    pub assembly: &'a str,
    pub first_file: u32,
}

/// A file's number, and some lines of it.
type Excerpt = (u32, RangeInclusive<u32>);

impl Page<'_> {
    pub fn html(&self) -> String {
        // Nothing can end the element, or start a comment in it, without this sign.
        let data = self.json().replace('<', "\\u003c");
        let [style, graph, script] = [
            include_str!("../page/style.css"),
            include_str!("../page/graph.js"),
            include_str!("../page/main.js"),
        ];
        format!(
            "{}<style>\n{style}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>\n\
             <script>\n{graph}{script}</script>\n",
            include_str!("../page/frame.html")
        )
    }

    /// Each function becomes text at once, since a tree of all would take twenty times the memory.
    fn json(&self) -> String {
        let symbols: Vec<_> =
            self.histories.iter().map(|it| String::from_utf8_lossy(&it.symbol)).collect();
        let wanted = symbols.iter().map(|it| &**it).collect();
        let code = assembly::functions(self.assembly, &wanted, self.first_file);
        let (mut functions, mut shown) = (Vec::new(), BTreeMap::<u32, BTreeSet<u32>>::new());
        for (history, symbol) in self.histories.iter().zip(&symbols) {
            let excerpts = excerpts(history);
            for (file, lines) in &excerpts {
                shown.entry(*file).or_default().extend(lines.clone());
            }
            functions.push(function(history, symbol, &excerpts, code.get(&**symbol)).to_string());
        }
        let files =
            shown.iter().filter_map(|(&number, lines)| Some((number, self.file(number, lines)?)));
        format!(
            r#"{{"title":{},"files":{},"modulePasses":{},"functions":[{}]}}"#,
            json!(self.title),
            json!(files.collect::<BTreeMap<_, _>>()),
            times(self.module_passes),
            functions.join(",")
        )
    }

    /// Only the lines that are shown go into the page. `None` if the file cannot be read.
    fn file(&self, number: u32, shown: &BTreeSet<u32>) -> Option<Value> {
        let path = Path::new(OsStr::from_bytes(self.paths.get(number as usize)?));
        let bytes = match self.main_source.filter(|_| number == 0) {
            Some(bytes) => bytes.to_vec(),
            None => path.is_file().then(|| std::fs::read(path).ok())??,
        };
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        // As in C, a carriage return alone ends a line too.
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').split_terminator(['\n', '\r']));
        let lines: BTreeMap<_, _> = lines.filter(|it| shown.contains(&it.0)).collect();
        Some(json!({ "name": path.file_name()?.to_string_lossy(), "lines": lines }))
    }
}

/// The parts of the source that a function was made from, with its own first.
fn excerpts(history: &History) -> Vec<Excerpt> {
    let places = history.lines.keys().flat_map(|it| &it.places).chain(&history.start);
    let mut excerpts = Vec::<Excerpt>::new();
    for &[file, line] in places.collect::<BTreeSet<_>>() {
        let end = line.saturating_add(CONTEXT);
        match excerpts.last_mut() {
            Some((last, lines))
                if *last == file && line.saturating_sub(MAX_GAP) <= *lines.end() =>
            {
                *lines = *lines.start()..=end;
            }
            _ => excerpts.push((file, line.saturating_sub(CONTEXT).max(1)..=end)),
        }
    }
    let is_own =
        |it: &Excerpt| history.start.is_some_and(|at| it.0 == at[0] && it.1.contains(&at[1]));
    excerpts.sort_by_key(|it| !is_own(it));
    excerpts
}

fn function(history: &History, symbol: &str, excerpts: &[Excerpt], code: Option<&Lines>) -> Value {
    let mut lines = vec![Value::Null; history.lines.len()];
    for (line, &number) in &history.lines {
        lines[number] = json!([line.name, line.text, line.places]);
    }
    let listing = |Listing { header, blocks }: &Listing| {
        let blocks = blocks.iter().map(|it| json!([it.name, it.successors, it.lines]));
        json!({ "header": header, "blocks": blocks.collect::<Value>() })
    };
    let steps = history.steps.iter().map(|Step { pass, time, listing: it }| {
        json!({ "pass": pass, "time": time.map(nanoseconds), "listing": it.as_ref().map(listing) })
    });
    let remarks = history.remarks.iter().map(|it| {
        json!({ "step": it.step, "isMissed": it.is_missed, "place": it.place, "message": it.message })
    });
    let excerpts = excerpts.iter().map(|(file, lines)| json!([file, lines.start(), lines.end()]));
    json!({
        "title": history.title,
        "symbol": symbol,
        "excerpts": excerpts.collect::<Value>(),
        "lines": lines,
        "steps": steps.collect::<Value>(),
        "remarks": remarks.collect::<Value>(),
        "backEnd": times(&history.back_end),
        "assembly": code,
    })
}

fn times(passes: &[(&'static str, Duration)]) -> Value {
    passes.iter().map(|&(pass, time)| json!({ "pass": pass, "time": nanoseconds(time) })).collect()
}

fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos() as u64
}
