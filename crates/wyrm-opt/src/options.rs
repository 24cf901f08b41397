//! How much to optimize, and who watches.

use std::time::Duration;

use wyrm_ir::{FnFlags, Function, GlobalId, Module};

use crate::remarks::Remark;

/// How much to optimize, as clang's `-O` says it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptLevel {
    /// Only what `always_inline` demands.
    O0,
    /// For speed, with less inlining and no vectorization or unrolling.
    O1,
    /// For speed.
    O2,
    /// For speed, with more inlining and unrolling.
    O3,
    /// For size, unless that costs much speed.
    Os,
    /// For size alone.
    Oz,
}

impl OptLevel {
    /// Whether it is `Os` or `Oz`.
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

    /// A pass is about to run on this function, which may have been renumbered since the last.
    fn before_function(&self, _module: &Module, _function: (GlobalId, &Function)) {}

    /// A stage of the back end has run on a function.
    fn after_stage(&self, _stage: &'static str, _time: Duration, _function: GlobalId) {}

    /// Whether passes should go to the trouble of making remarks.
    fn wants_remarks(&self) -> bool {
        false
    }

    /// The running pass has decided something. The function may be in the middle of a change.
    fn remark(&self, _module: &Module, _function: (GlobalId, &Function), _remark: &Remark) {}

    /// The simplifier has applied the rule with this name.
    fn after_rule(&self, _rule: &'static str) {}
}
