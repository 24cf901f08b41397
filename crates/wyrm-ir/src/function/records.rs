//! Keeps variable records in place when instructions leave their blocks or get new ids.

use super::Function;
use crate::debug::{DebugInfo, ListId, Loc, Record, RecordKind, expression};
use crate::id::{Block, Id, IdVec, Value};
use crate::inst::Inst;
use crate::opcode::Opcode;

/// How far ahead to look for a record that makes an earlier one pointless.
const LOOK_AHEAD: usize = 6;

impl Function {
    /// Moves records from dead instructions and phis to the next instruction that makes code.
    #[inline]
    pub fn settle_records_of(&mut self, block: Block) {
        if self.debug.has_records() {
            self.debug.settle(self.values.as_slice(), &self.blocks[block].insts, 0);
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
            for record in &mut records {
                if let [value] = &mut record.values[..]
                    && ids[*value] != Value::NONE
                    && !old.opcode(*value).is_dead()
                {
                    *value = ids[*value];
                    continue;
                }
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

impl DebugInfo {
    /// Drops the values that the same variable loses again before any code has run.
    pub fn drop_overridden_records(&mut self) {
        self.lists_mut().iter_mut().filter(|list| list.len() > 1).for_each(drop_overridden);
    }

    /// Settles the records of a block if any stands before a dead instruction.
    #[inline]
    pub(super) fn rescue(&mut self, values: &[Inst], insts: &[Value]) {
        let has_list = |inst| self.list_of.get(inst).is_some_and(|&list| list != ListId::NONE);
        let is_doomed = |&inst: &Value| values[inst.index()].opcode.is_dead() && has_list(inst);
        if self.has_records()
            && let Some(first) = insts.iter().position(is_doomed)
        {
            self.settle(values, insts, first);
        }
    }

    fn settle(&mut self, values: &[Inst], insts: &[Value], first: usize) {
        if self.list_of.len() < values.len() {
            self.list_of.resize(values.len(), ListId::NONE);
        }
        let stays = |inst: &Inst| !inst.opcode.is_dead() && inst.opcode != Opcode::Phi;
        for index in first..insts.len() {
            let inst = insts[index];
            if self.list_of[inst] == ListId::NONE {
                continue;
            }
            // What a pass has put in front of an instruction does a part of its work.
            let (loc, mut target) = (values[inst.index()].loc, index);
            while let [.., new] = insts[..target]
                && new > inst
                && values[new.index()].loc == loc
                && loc != Loc::NONE
                && stays(&values[new.index()])
                && self.list_of[new] == ListId::NONE
            {
                target -= 1;
            }
            target += usize::from(target == index && !stays(&values[inst.index()]));
            if target != index && target < insts.len() {
                let moved = std::mem::take(&mut self.list_of[inst]);
                let later = std::mem::replace(&mut self.list_of[insts[target]], moved);
                if later != ListId::NONE {
                    let mut later = std::mem::take(&mut self.lists[later]);
                    self.lists[moved].append(&mut later);
                }
            }
        }
    }
}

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
