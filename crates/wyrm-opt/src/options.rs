//! How much to optimize, and who watches.

use std::time::Duration;

use wyrm_ir::{FnFlags, Function, GlobalId, Module};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptLevel {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

impl OptLevel {
    pub fn prefers_size(self) -> bool {
        matches!(self, Self::Os | Self::Oz)
    }

    /// The level for a function with these attributes.
    pub fn for_function(self, flags: FnFlags) -> Self {
        match self {
            _ if flags.intersects(FnFlags::OPTNONE | FnFlags::NAKED) => Self::O0,
            Self::O0 | Self::Oz => self,
            _ if flags.contains(FnFlags::MINSIZE) => Self::Oz,
            _ if flags.contains(FnFlags::OPTSIZE) => Self::Os,
            _ => self,
        }
    }
}

/// A step that the optimizer could do without.
#[derive(Clone, Copy)]
pub enum Rewrite<'a> {
    /// On the function with this name, or on the whole module.
    Pass(&'static str, Option<&'a [u8]>),
    /// One of the simplifier's, within the pass that was asked about last.
    Rule(&'static str),
    Inlining {
        callee: &'a [u8],
        caller: &'a [u8],
    },
}

/// Hears of the optimizer's progress, on whichever thread did the work. Timing, printing and
/// verifying are all done from here.
pub trait Observer: Sync {
    /// A pass has run, on one function or on the whole module.
    fn after_pass(
        &self,
        pass: &'static str,
        time: Duration,
        module: &Module,
        function: Option<(GlobalId, &Function)>,
    );

    /// Whether to take a step. The code is right whatever the answers.
    fn admits(&self, _rewrite: Rewrite) -> bool {
        true
    }

    /// The simplifier has applied the rule with this name.
    fn after_rule(&self, _rule: &'static str) {}
}
