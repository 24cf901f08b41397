//! The flags for warnings and remarks, and for how messages look.

use std::io::IsTerminal;

use anyhow::{Result, bail};

use crate::commands::add_passes;
use crate::commands::cc::flags::{Cc, Row};
use crate::flags::Form::{Joined, Optional, Switch};
use crate::flags::{choose, nearest, set, text};

/// The names of clang's warnings. Those that wyrm does not have are accepted all the same.
const CLANG_WARNINGS: &str = include_str!("clang-warnings.txt");

impl Cc {
    pub(super) fn settle_diagnostics(&mut self) -> Result<()> {
        let (flags, c) = (&self.source, &mut self.common.options.c);
        c.has_colours = flags.has_colours.unwrap_or_else(|| {
            let is_unwanted = std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty());
            let is_dumb = std::env::var_os("TERM").is_none_or(|it| it == "dumb");
            !is_unwanted && !is_dumb && std::io::stderr().is_terminal()
        });

        // clang++ says so itself.
        let is_quiet =
            flags.ignores_unknown_warnings || c.warnings.is_silent || self.front_end.is_some();
        for flag in flags.unknown_warnings.iter().filter(|_| !is_quiet) {
            let prefixes = ["no-error=", "error=", "no-", ""];
            let prefix = prefixes.into_iter().find(|it| flag.starts_with(it)).unwrap_or_default();
            let advice = nearest(&flag[prefix.len()..], CLANG_WARNINGS.split_ascii_whitespace())
                .map_or(String::new(), |name| format!("; did you mean '-W{prefix}{name}'?"));
            let message = format!("unknown warning option '-W{flag}'{advice}");
            if flags.refuses_unknown_warnings.unwrap_or(c.warnings.all_are_errors) {
                bail!("{message} [-Werror,-Wunknown-warning-option]");
            }
            eprintln!("warning: {message} [-Wunknown-warning-option]");
        }
        Ok(())
    }

    /// What follows `-W`.
    fn warning(&mut self, flag: &str) -> Result<()> {
        let flag = match flag {
            "" => "extra",
            "error-implicit-function-declaration" => "error=implicit-function-declaration",
            _ => flag,
        };
        let positive = flag.strip_prefix("no-").unwrap_or(flag);
        let name = positive.strip_prefix("error=").unwrap_or(positive);
        if name == "unknown-warning-option" && name == positive {
            self.source.ignores_unknown_warnings = flag != positive;
        } else if name == "unknown-warning-option" {
            self.source.refuses_unknown_warnings = Some(flag == positive);
            self.source.ignores_unknown_warnings &= flag != positive;
        }
        // A name such as `frame-larger-than=` takes any value.
        let stem = name.split_inclusive('=').next().unwrap_or(name);
        if !self.c().warnings.apply(flag) && !is_clang_warning(name) && !is_clang_warning(stem) {
            self.source.unknown_warnings.push(flag.to_owned());
        }
        Ok(())
    }
}

fn is_clang_warning(name: &str) -> bool {
    let list = CLANG_WARNINGS.as_bytes();
    let is_edge = |at: usize| list.get(at).is_none_or(u8::is_ascii_whitespace);
    let is_word = |start: usize| is_edge(start.wrapping_sub(1)) && is_edge(start + name.len());
    !name.is_empty() && memchr::memmem::find_iter(list, name).any(is_word)
}

#[rustfmt::skip]
pub const DIAGNOSTICS: &[Row] = &[
    Row::new("-W", Joined, |c, v| c.warning(text(v)?)).help("NAME", "Turn a warning on; also -Wno-NAME, -Wall, -Werror[=NAME]"),
    Row::new("-w", Switch, |c, _| set(&mut c.c().warnings.is_silent, true)).help("", "Give no warnings"),
    Row::new("-pedantic --pedantic", Switch, |c, _| c.warning("pedantic")).help("", "Warn of extensions"),
    Row::new("-pedantic-errors", Switch, |c, _| c.warning("error=pedantic")),
    Row::new("-ferror-limit= -fmax-errors=", Joined, |c, v| set(&mut c.c().error_limit, text(v)?.parse()?))
        .help("N", "Stop after N errors, or with 0 never"),
    Row::new("-Wfatal-errors", Switch, |c, _| set(&mut c.c().error_limit, 1)),
    Row::new("-Rpass", Optional, |c, v| add_passes(&mut c.common.options.remarks.done, v))
        .help("REGEX", "Say what these passes did: inline, loop-vectorize, loop-unroll, loop-idiom"),
    Row::new("-Rpass-missed", Optional, |c, v| add_passes(&mut c.common.options.remarks.missed, v))
        .help("REGEX", "Say what they did not do, and why"),
    Row::new("-Rpass-analysis", Optional, |c, v| add_passes(&mut c.common.options.remarks.missed, v)),
    Row::new("-fcolor-diagnostics", Switch, |c, _| set(&mut c.source.has_colours, Some(true))),
    Row::new("-fno-color-diagnostics -fno-diagnostics-color", Switch, |c, _| set(&mut c.source.has_colours, Some(false))),
    Row::new("-fdiagnostics-color", Optional, |c, v| {
        set(&mut c.source.has_colours, choose(v, &[("", Some(true)), ("always", Some(true)), ("never", Some(false)), ("auto", None)])?)
    }).help("always|never|auto", "When to use colour"),
    Row::accept("-fmessage-length= -fmacro-backtrace-limit=", Joined),
    Row::accept("-fdiagnostics-show-option -fshow-column -fcaret-diagnostics -fansi-escape-codes", Switch),
];
