//! The manual page, in the `man` macros of roff.

use super::Reference;

const HEAD: &str = concat!(
    ".TH WYRM 1 \"\" \"wyrm ",
    env!("CARGO_PKG_VERSION"),
    "\"\n.SH NAME\nwyrm, wyrm\\-cc \\- an LLVM\\-compatible optimizing compiler\n.SH SYNOPSIS\n"
);

const ENVIRONMENT: &[(&str, &str)] = &[
    ("CPATH, C_INCLUDE_PATH", "More folders of headers, as for -I and -isystem."),
    ("LIBRARY_PATH", "More folders of libraries, as for -L."),
    ("SOURCE_DATE_EPOCH", "The time for __DATE__ and __TIME__, in seconds since 1970."),
    ("MAKEFLAGS", "Threads stay within the job slots of make."),
    ("NO_COLOR", "Turns off colour in diagnostics."),
    ("TMPDIR", "Where objects wait to be linked."),
];

pub fn manual(commands: &[Reference]) -> String {
    let synopses = commands.iter().map(|it| format!(".B wyrm {}\n{}\n", it.name, text(it.usage)));
    let mut page = HEAD.to_owned() + &synopses.collect::<Vec<_>>().join(".br\n");
    for (index, command) in commands.iter().enumerate() {
        let Reference { name, summary, details, topics, .. } = command;
        page += &format!(".SH WYRM {}\n", name.to_uppercase());
        page += &format!("{}.\n{}\n", text(summary), text(details));
        // `run` has the flags of `cc`, which need not be repeated.
        let titles = |it: &Reference| it.topics.iter().map(|it| it.title).collect::<Vec<_>>();
        if commands[..index].iter().any(|earlier| titles(earlier) == titles(command)) {
            continue;
        }
        for topic in topics {
            page += &format!(".SS {}\n", text(topic.title));
            page.extend(topic.described().map(|entry| item(&entry.synopsis(), entry.text)));
            let others = topic.others();
            if !others.is_empty() {
                page += &item("Also", &others.join("\n"));
            }
        }
    }
    page += ".SH ENVIRONMENT\n";
    page.extend(ENVIRONMENT.iter().map(|(name, meaning)| item(name, meaning)));
    page + ".SH EXIT STATUS\n0 on success and 1 on any failure.\n"
}

fn item(term: &str, meaning: &str) -> String {
    format!(".TP\n\\fB{}\\fR\n{}\n", text(term), text(meaning))
}

/// Escapes text, so that roff takes no part of it for a request or a hyphen.
fn text(plain: &str) -> String {
    let lines = plain.lines().map(|line| {
        let line = line.trim().replace('\\', "\\e").replace('-', "\\-").replace('`', "\\(ga");
        if line.starts_with(['.', '\'']) { format!("\\&{line}") } else { line }
    });
    lines.collect::<Vec<_>>().join("\n")
}
