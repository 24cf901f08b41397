//! What the optimizer tells whoever watches it, and what it asks them.

use std::fmt;
use std::time::Duration;

use wyrm_ir::{Function, GlobalId, Loc, Module};

/// What a pass did or did not do, and why.
pub struct Remark<'a> {
    pub pass: &'static str,
    /// It says why something was not done.
    pub is_missed: bool,
    pub loc: Loc,
    pub message: fmt::Arguments<'a>,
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
