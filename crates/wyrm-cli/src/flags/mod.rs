//! Reads a command line against a table of flags.
//!
//! GCC's and LLVM's conventions (`-O2`, `-Wl,x`, `-lm` and `-l m`, inputs whose order matters) fit
//! no general-purpose parser. Each command lists its flags as constant [`Flag`] rows, which drive
//! parsing, the [`Reference`] and the suggestion for a misspelt flag. The longest name that matches
//! wins.

mod response;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result, anyhow, bail};

pub use self::response::{expand_response_files, response_file, with_configuration};
use crate::reference::{Entry, Reference, Topic};

/// How a flag takes its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `-c`
    Switch,
    /// `-O2`, `-march=native`
    Joined,
    /// `-Xlinker ARG`
    Separate,
    /// `-lm` or `-l m`
    Either,
    /// `-mcpu=znver3` or `-mcpu znver3`
    Equals,
    /// `-global-isel` or `-global-isel=0`
    Optional,
}

enum Effect<S> {
    Apply(fn(&mut S, &OsStr) -> Result<()>),
    Accept,
    /// The value is itself a flag.
    Forward,
    Refuse(&'static str),
}

/// One row of a table. `S` is what the command line is read into.
pub struct Flag<S> {
    /// The spellings, separated by spaces.
    names: &'static str,
    /// A bit for the letter after the dash of each, so that most rows are passed over at once.
    initials: u128,
    form: Form,
    effect: Effect<S>,
    /// The value's placeholder and the description. Without them `--help` only lists the names.
    help: (&'static str, &'static str),
}

impl<S> Flag<S> {
    const fn with_effect(names: &'static str, form: Form, effect: Effect<S>) -> Self {
        let (mut initials, mut rest) = (0, names.as_bytes());
        while let [first, after @ ..] = rest {
            if let (b'-', [letter, ..]) = (*first, after) {
                initials |= 1 << *letter;
            }
            rest = after;
        }
        Self { names, initials, form, effect, help: ("", "") }
    }

    pub const fn new(
        names: &'static str,
        form: Form,
        apply: fn(&mut S, &OsStr) -> Result<()>,
    ) -> Self {
        Self::with_effect(names, form, Effect::Apply(apply))
    }

    /// Flags that have nothing to change.
    pub const fn accept(names: &'static str, form: Form) -> Self {
        Self::with_effect(names, form, Effect::Accept)
    }

    /// Flags that stand before another, and before its value too: `-Xclang -include -Xclang a.h`.
    pub const fn forward(names: &'static str) -> Self {
        Self::with_effect(names, Form::Separate, Effect::Forward)
    }

    /// Flags that ask for something that wyrm does not do.
    pub const fn refuse(names: &'static str, form: Form, reason: &'static str) -> Self {
        Self::with_effect(names, form, Effect::Refuse(reason))
    }

    pub const fn help(mut self, value: &'static str, text: &'static str) -> Self {
        self.help = (value, text);
        self
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.names.split_ascii_whitespace()
    }

    /// The length of the longest of this row's names that `argument` spells.
    fn matches(&self, argument: &[u8]) -> Option<usize> {
        if self.initials.unbounded_shr((*argument.get(1)?).into()) & 1 == 0 {
            return None;
        }
        let fits = |rest: &[u8]| match self.form {
            Form::Switch | Form::Separate => rest.is_empty(),
            Form::Joined | Form::Either => true,
            Form::Equals | Form::Optional => matches!(rest, [] | [b'=', ..]),
        };
        self.names()
            .filter(|name| argument.strip_prefix(name.as_bytes()).is_some_and(fits))
            .map(str::len)
            .max()
    }

    fn entry(&self) -> Entry {
        let (value, text) = self.help;
        let gap = match self.form {
            Form::Switch | Form::Joined => "",
            Form::Separate | Form::Either => " ",
            Form::Equals | Form::Optional => "=",
        };
        Entry { names: self.names().collect(), gap, value, text }
    }

    fn is_refused(&self) -> bool {
        matches!(self.effect, Effect::Refuse(_))
    }
}

/// The error of a row such as `-m`, whose value is the rest of a flag's name, if there is no such
/// flag. It holds those that there are.
#[derive(Debug, thiserror::Error)]
#[error("unknown option")]
pub struct Unknown(pub Vec<String>);

/// The name that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distances =
        names.map(|name| (strsim::osa_distance(word, name.trim_end_matches('=')), name));
    let (distance, name) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= word.len() / 4).then_some(name)
}

/// The effect of a flag that only stores a value.
pub fn set<T>(place: &mut T, value: T) -> Result<()> {
    *place = value;
    Ok(())
}

/// A value that is a name or a number rather than a path.
pub fn text(value: &OsStr) -> Result<&str> {
    value.to_str().context("the value is not UTF-8")
}

/// The choice that `value` names.
pub fn choose<T: Copy>(value: &OsStr, choices: &[(&str, T)]) -> Result<T> {
    choices.iter().find(|(name, _)| value == *name).map(|&(_, choice)| choice).with_context(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("'{name}'")).collect();
        format!("wyrm supports {}", names.join(", "))
    })
}

/// A command's whole syntax.
pub struct Syntax<S: 'static> {
    /// These four are for the [`Reference`].
    pub name: &'static str,
    pub usage: &'static str,
    pub summary: &'static str,
    pub details: &'static str,
    /// Each has a title.
    pub tables: &'static [(&'static str, &'static [Flag<S>])],
    /// Takes an argument that is not a flag.
    pub operand: fn(&mut S, &OsStr) -> Result<()>,
    /// Whether `--name` also spells `-name`, as it does for LLVM's tools.
    pub optional_dash: bool,
}

impl<S: Default> Syntax<S> {
    pub fn parse(&self, arguments: &[OsString]) -> Result<S> {
        self.parse_into(S::default(), arguments)
    }

    pub fn parse_into(&self, mut state: S, arguments: &[OsString]) -> Result<S> {
        let mut arguments = arguments.iter().map(OsString::as_os_str);
        while let Some(argument) = arguments.next() {
            match argument.as_bytes() {
                b"--" => arguments.try_for_each(|rest| (self.operand)(&mut state, rest))?,
                [b'-', _, ..] => self.flag(&mut state, argument, &mut arguments)?,
                _ => (self.operand)(&mut state, argument)?,
            }
        }
        Ok(state)
    }

    fn flags(&self) -> impl Iterator<Item = &Flag<S>> {
        self.tables.iter().flat_map(|&(_, flags)| flags)
    }

    /// The row that a flag matches, with the title of its table and the length of the name. Of two
    /// names that are as long, the later wins.
    fn row(&self, spelling: &[u8]) -> Option<(&'static str, &Flag<S>, usize)> {
        let rows =
            self.tables.iter().flat_map(|&(title, flags)| flags.iter().map(move |it| (title, it)));
        rows.filter_map(|(title, flag)| Some((title, flag, flag.matches(spelling)?)))
            .max_by_key(|row| row.2)
    }

    /// The title of the table that has a flag, and how many arguments the flag takes up.
    pub fn look_up(&self, argument: &OsStr) -> Option<(&'static str, usize)> {
        let (title, flag, length) = self.row(argument.as_bytes())?;
        let awaits_value = matches!(flag.form, Form::Separate | Form::Either | Form::Equals);
        Some((title, 1 + usize::from(awaits_value && length == argument.len())))
    }

    fn flag<'a>(
        &self,
        state: &mut S,
        argument: &'a OsStr,
        following: &mut dyn Iterator<Item = &'a OsStr>,
    ) -> Result<()> {
        let spelling = match argument.as_bytes() {
            [b'-', rest @ ..] if self.optional_dash && rest.starts_with(b"-") => rest,
            whole => whole,
        };
        let shown = argument.display();
        let (_, flag, length) =
            self.row(spelling).ok_or_else(|| self.unknown(&argument.to_string_lossy(), &[]))?;
        let value = match (flag.form, &spelling[length..]) {
            (Form::Separate | Form::Either | Form::Equals, []) => {
                following.next().with_context(|| format!("'{shown}' needs a value"))?
            }
            (Form::Equals | Form::Optional, [_, value @ ..]) | (_, value) => {
                OsStr::from_bytes(value)
            }
        };
        match flag.effect {
            Effect::Apply(apply) => apply(state, value).map_err(|error| match error.downcast() {
                Ok(Unknown(known)) => self.unknown(&argument.to_string_lossy(), &known),
                Err(error) => {
                    let name = spelling[..length].escape_ascii();
                    error.context(format!("unsupported value '{}' for '{name}'", value.display()))
                }
            }),
            Effect::Accept => Ok(()),
            Effect::Forward => self.flag(state, value, &mut following.filter(|&it| it != argument)),
            Effect::Refuse(reason) => bail!("unsupported option '{shown}': {reason}"),
        }
    }

    fn unknown(&self, argument: &str, others: &[String]) -> anyhow::Error {
        let (stem, value) = argument.split_at(argument.find('=').unwrap_or(argument.len()));
        let listed = self.flags().filter(|flag| !flag.is_refused()).flat_map(Flag::names);
        match nearest(
            stem,
            others.iter().map(String::as_str).chain(listed.map(|name| name as &str)),
        ) {
            Some(name) => {
                let value = if name.ends_with('=') { value.get(1..).unwrap_or("") } else { value };
                anyhow!("unknown option '{argument}'; did you mean '{name}{value}'?")
            }
            None => anyhow!("unknown option '{argument}'"),
        }
    }

    pub fn reference(&self) -> Reference {
        let Self { name, usage, summary, details, tables, .. } = *self;
        let topics = tables.iter().map(|&(title, flags)| Topic {
            title,
            entries: flags.iter().filter(|flag| !flag.is_refused()).map(Flag::entry).collect(),
        });
        let topics = topics.filter(|topic| !topic.entries.is_empty()).collect();
        Reference { name, usage, summary, details, topics }
    }
}
