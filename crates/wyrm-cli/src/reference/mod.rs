//! What wyrm says about its own commands: `--help`, the manual page and shell completions.
//!
//! All are written from a [`Reference`], which is read off the tables that parse the command line,
//! so none can be out of date.

mod completions;
mod help;
mod manual;

pub use self::completions::{SHELLS, Shell};
pub use self::manual::manual;

/// One command.
pub struct Reference {
    pub name: &'static str,
    /// What follows the name in a synopsis.
    pub usage: &'static str,
    /// One line without a full stop.
    pub summary: &'static str,
    pub details: &'static str,
    pub topics: Vec<Topic>,
}

pub struct Topic {
    pub title: &'static str,
    pub entries: Vec<Entry>,
}

/// The flags of one row of a table.
pub struct Entry {
    pub names: Vec<&'static str>,
    /// What stands between a name and its value.
    pub gap: &'static str,
    /// A placeholder, or the choices with `|` between them. It is empty if there is no value.
    pub value: &'static str,
    /// Empty for a flag that is only listed.
    pub text: &'static str,
}

impl Topic {
    fn described(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.text.is_empty())
    }

    /// The flags that have no description of their own, such as the opposites of those that do.
    fn others(&self) -> Vec<&'static str> {
        let others = self.entries.iter().filter(|entry| entry.text.is_empty());
        others.flat_map(|entry| entry.names.iter().copied()).collect()
    }
}

impl Entry {
    /// Each name with the value.
    fn synopsis(&self) -> String {
        let Self { names, gap, value, .. } = self;
        let gap = if value.is_empty() { "" } else { gap };
        names.iter().map(|name| format!("{name}{gap}{value}")).collect::<Vec<_>>().join(", ")
    }

    /// The words that a shell can offer: the names, or each with each choice that is joined to it.
    fn words(&self) -> Vec<String> {
        let has_choices = self.value.contains('|') && self.gap != " ";
        let words = self.names.iter().flat_map(|name| match has_choices {
            true => self.value.split('|').map(|it| format!("{name}{}{it}", self.gap)).collect(),
            false => vec![name.to_string()],
        });
        words.collect()
    }
}
