//! Which warnings are on: from the flags, and from diagnostic pragmas at each place in the source.

use super::Severity;
use super::warnings::{Initially, ROWS, Warning};
use crate::sources::Sources;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Setting {
    is_on: bool,
    /// `None` leaves it to `-Werror`.
    is_error: Option<bool>,
}

/// Which warnings are on, and which are errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WarningPolicy {
    settings: [Setting; ROWS.len()],
    /// `-w`
    pub is_silent: bool,
    /// `-Werror`
    pub all_are_errors: bool,
}

impl Default for WarningPolicy {
    fn default() -> Self {
        let settings = std::array::from_fn(|index| Setting {
            is_on: ROWS[index].1 != Initially::Off,
            is_error: (ROWS[index].1 == Initially::Error).then_some(true),
        });
        Self { settings, is_silent: false, all_are_errors: false }
    }
}

impl WarningPolicy {
    /// Applies what follows `-W` in a flag, such as `all`, `no-unused` or `error=format`. Says
    /// whether that names any warning that wyrm has.
    pub fn apply(&mut self, flag: &str) -> bool {
        let (is_positive, name) =
            flag.strip_prefix("no-").map_or((true, flag), |name| (false, name));
        match name.strip_prefix("error") {
            Some("") => {
                self.all_are_errors = is_positive;
                true
            }
            Some(rest) => self.edit(rest.get(1..).unwrap_or_default(), |setting| {
                *setting =
                    Setting { is_on: setting.is_on || is_positive, is_error: Some(is_positive) };
            }),
            None => self.edit(name, |setting| setting.is_on = is_positive),
        }
    }

    /// Applies a pragma: `None` is `ignored`.
    pub(crate) fn set(&mut self, name: &str, severity: Option<Severity>) -> bool {
        let is_error = severity.map(|severity| severity >= Severity::Error);
        self.edit(name, |setting| *setting = Setting { is_on: severity.is_some(), is_error })
    }

    fn edit(&mut self, name: &str, edit: impl Fn(&mut Setting)) -> bool {
        let mut is_known = false;
        for (setting, (own, _, groups)) in self.settings.iter_mut().zip(ROWS) {
            if name == *own || name == "everything" || groups.contains(&name) {
                edit(setting);
                is_known = true;
            }
        }
        is_known
    }

    fn severity(&self, index: usize) -> Option<Severity> {
        let Setting { is_on, is_error } = self.settings[index];
        // `-w` spares only what would be an error without any flag.
        let is_always_error = ROWS[index].1 == Initially::Error && is_error == Some(true);
        let is_message = index == Warning::PragmaMessage as usize;
        match is_error.unwrap_or(self.all_are_errors && !is_message) {
            _ if !is_on || self.is_silent && !is_always_error => None,
            true => Some(Severity::Error),
            false => Some(Severity::Warning),
        }
    }
}

/// The policy at every position, so that a warning found late obeys the pragmas around its cause.
pub(crate) struct PolicyHistory {
    policies: Vec<WarningPolicy>,
    current: usize,
    pushed: Vec<usize>,
    /// For each inclusion, the policy from each position on.
    changes: Vec<Vec<(u32, usize)>>,
    ever_on: [bool; ROWS.len()],
}

impl PolicyHistory {
    pub fn new(policy: WarningPolicy) -> Self {
        let ever_on = std::array::from_fn(|index| policy.severity(index).is_some());
        Self {
            policies: vec![policy],
            current: 0,
            pushed: Vec::new(),
            changes: Vec::new(),
            ever_on,
        }
    }

    #[inline]
    pub fn was_ever_on(&self, warning: Warning) -> bool {
        self.ever_on[warning as usize]
    }

    /// Notes that the current policy holds from `position` on, in that inclusion.
    pub fn resume(&mut self, inclusion: usize, position: u32) {
        if self.policies.len() > 1 {
            self.changes.resize(self.changes.len().max(inclusion + 1), Vec::new());
            self.changes[inclusion].push((position, self.current));
        }
    }

    pub fn push(&mut self) {
        self.pushed.push(self.current);
    }

    /// False if nothing was pushed.
    pub fn pop(&mut self) -> bool {
        self.pushed.pop().map(|previous| self.current = previous).is_some()
    }

    pub fn set(&mut self, name: &str, severity: Option<Severity>) {
        let mut policy = self.policies[self.current].clone();
        if policy.set(name, severity) && policy != self.policies[self.current] {
            for (index, ever_on) in self.ever_on.iter_mut().enumerate() {
                *ever_on |= policy.severity(index).is_some();
            }
            self.current = self.policies.len();
            self.policies.push(policy);
        }
    }

    /// A macro can change the policy several times at one position. The most lenient one counts.
    pub fn severity(&self, sources: &Sources, warning: Warning, position: u32) -> Option<Severity> {
        let changes = sources.inclusion_index(position).and_then(|index| self.changes.get(index));
        let changes = changes.map_or(&[][..], Vec::as_slice);
        let (before, rest) =
            changes.split_at(changes.partition_point(|change| change.0 < position));
        let here = rest.iter().take_while(|change| change.0 == position).map(|change| change.1);
        let earlier = before.last().map_or(0, |change| change.1);
        let severity = |policy: usize| self.policies[policy].severity(warning as usize);
        here.map(severity).min().unwrap_or_else(|| severity(earlier))
    }
}
