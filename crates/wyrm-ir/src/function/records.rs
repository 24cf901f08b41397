//! Keeps variable records in place when instructions leave their blocks or get new ids.

use super::Function;
use crate::debug::{ListId, Loc, Record, RecordKind, expression};
use crate::id::{Block, IdVec, Value};
use crate::opcode::Opcode;

/// How far ahead to look for a record that makes an earlier one pointless.
const LOOK_AHEAD: usize = 6;

impl Function {
    pub(super) fn settle_records(&mut self) {
        self.blocks().for_each(|block| self.settle_records_of(block));
    }

    /// Moves records from dead instructions and phis to the next instruction that makes code.
    #[inline]
    pub fn settle_records_of(&mut self, block: Block) {
        let (values, debug) = (&self.values, &mut self.debug);
        if !debug.has_records() {
            return;
        }
        debug.list_of.resize(values.len(), ListId::NONE);
        let stays =
            |inst: Value| !values[inst].opcode.is_dead() && values[inst].opcode != Opcode::Phi;
        let insts = &self.blocks[block].insts;
        for (index, &inst) in insts.iter().enumerate() {
            if debug.list_of[inst] == ListId::NONE {
                continue;
            }
            // What a pass has put in front of an instruction does a part of its work.
            let loc = values[inst].loc;
            let is_part = |&&new: &&Value| {
                new > inst && values[new].loc == loc && loc != Loc::NONE && stays(new)
            };
            let first_part = insts[..index].iter().rev().take_while(is_part);
            let first_part = first_part.take_while(|&&new| debug.list_of[new] == ListId::NONE);
            let target = match (first_part.last(), insts.get(index + 1)) {
                (Some(&first), _) => first,
                (None, Some(&next)) if !stays(inst) => next,
                _ => continue,
            };
            let moved = std::mem::take(&mut debug.list_of[inst]);
            let later = std::mem::replace(&mut debug.list_of[target], moved);
            if later != ListId::NONE {
                let mut later = std::mem::take(&mut debug.lists[later]);
                debug.lists[moved].append(&mut later);
            }
        }
    }

    /// Takes over the debug information of `old`, whose values have the new ids `ids` here.
    pub(super) fn take_debug_info(&mut self, old: &mut Self, ids: &IdVec<Value, Value>) {
        let mut old_lists = std::mem::take(&mut old.debug.lists);
        let (mut list_of, mut lists) = (IdVec::default(), IdVec::with_capacity(old_lists.len()));
        if !old_lists.is_empty() {
            lists.push(Vec::new());
            list_of.resize(self.value_count(), ListId::NONE);
        }
        for (anchor, &list) in old.debug.list_of.iter() {
            if list == ListId::NONE || ids[anchor] == Value::NONE {
                continue;
            }
            let mut records = std::mem::take(&mut old_lists[list]);
            drop_overridden(&mut records);
            for record in &mut records {
                old.refresh(record);
                record.map_values(|value| match ids[value] {
                    // Any other constant could keep a global alive, and so change the code.
                    Value::NONE => old.as_words(value).map(|_| self.import_constant(old, value)),
                    new => Some(new),
                });
            }
            list_of[ids[anchor]] = lists.push(records);
        }
        self.debug = std::mem::take(&mut old.debug);
        (self.debug.list_of, self.debug.lists) = (list_of, lists);
        self.debug.former_opcodes = IdVec::default();
    }
}

/// Drops the values that the same variable loses again before any code has run.
fn drop_overridden(records: &mut Vec<Record>) {
    let fragment = |record: &Record| expression::split_fragment(&record.expression).1;
    let overrides = |later: &Record, record: &Record| {
        (later.variable, later.loc, later.kind) == (record.variable, record.loc, RecordKind::Value)
            && record.kind == RecordKind::Value
            && fragment(later) == fragment(record)
    };
    let mut kept = 0;
    for index in 0..records.len() {
        if !records[index + 1..].iter().take(LOOK_AHEAD).any(|it| overrides(it, &records[index])) {
            if kept != index {
                records.swap(kept, index);
            }
            kept += 1;
        }
    }
    records.truncate(kept);
}
