//! Tells an observer what a pass did or did not do, and why.
//!
//! Passes give their reasons as small enums, which become words only if someone is listening.

use std::fmt;

use wyrm_ir::{Block, Function, GlobalId, Loc, Module, Value};

use crate::observer::{Observer, Remark};
use crate::unit::Unit;

/// Where one pass's remarks on one function go.
#[derive(Clone, Copy)]
pub(crate) struct Remarks<'a> {
    observer: &'a dyn Observer,
    pub module: &'a Module,
    pub global: GlobalId,
    pass: &'static str,
}

impl<'a> Unit<'a> {
    /// `None` unless remarks are wanted.
    #[inline]
    pub fn remarks(&self) -> Option<Remarks<'a>> {
        let observer = self.observer.filter(|it| it.wants_remarks())?;
        Some(Remarks {
            observer,
            module: self.module,
            global: self.global,
            pass: self.observed_pass,
        })
    }
}

impl Remarks<'_> {
    pub fn done(self, f: &Function, loc: Loc, message: fmt::Arguments) {
        self.send(f, Remark { pass: self.pass, is_missed: false, loc, message });
    }

    pub fn missed(self, f: &Function, loc: Loc, message: fmt::Arguments) {
        self.send(f, Remark { pass: self.pass, is_missed: true, loc, message });
    }

    #[cold]
    fn send(self, f: &Function, remark: Remark) {
        self.observer.remark(self.module, (self.global, f), &remark);
    }
}

/// The place of the branch that repeats a loop, or else of anything in it. The header is first.
pub(crate) fn loc_of_loop(f: &Function, blocks: &[Block]) -> Loc {
    let latches = blocks.iter().filter(|&&it| f.successors(it).contains(&blocks[0]));
    let all = blocks.iter().flat_map(|&it| f.insts(it)).copied();
    let has_line = |&it: &Value| f.debug.location(f[it].loc).is_some_and(|it| it.line > 0);
    latches.map(|&it| f.terminator(it)).chain(all).find(has_line).map_or(Loc::NONE, |it| f[it].loc)
}
