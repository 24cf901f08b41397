//! Finds places in the source for what is only found out about the object file's symbols.

use rustc_hash::FxHashMap;
use wyrm_preprocess::{Name, Span};

use super::{Definition, ExprKind, Unit};

/// Both tables are by link name.
pub struct Places {
    /// Where a function is named, or `None` if that is in several places.
    uses: FxHashMap<Name, Option<Span>>,
    definitions: FxHashMap<Name, Span>,
}

impl Places {
    pub fn new(unit: &Unit) -> Self {
        let mut uses = FxHashMap::default();
        for expr in unit.exprs.as_slice() {
            if let ExprKind::Symbol(id) = expr.kind {
                uses.entry(unit[id].link_name)
                    .and_modify(|it| *it = None)
                    .or_insert(Some(expr.span));
            }
        }
        let symbols = unit.symbols.as_slice().iter();
        let functions = symbols.filter(|it| matches!(it.definition, Definition::Function(_)));
        Self { uses, definitions: functions.map(|it| (it.link_name, it.span)).collect() }
    }

    /// The call itself if there can be no doubt which it is, and else the caller.
    pub fn of_call(&self, caller: Name, callee: Name) -> Span {
        let call = self.uses.get(&callee).copied().flatten();
        call.or(self.definitions.get(&caller).copied()).unwrap_or(Span::NONE)
    }
}
