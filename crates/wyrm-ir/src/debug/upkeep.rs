//! What a pass calls so that a debugger is not misled by the change that it makes.

use smallvec::smallvec;

use super::{Loc, Location, Record, RecordKind};
use crate::{Block, Function, IdSet, Opcode, Value};

impl Function {
    /// Control no longer passes through `skipped` on its way to `target`, so from there on the
    /// variables that it assigns are optimized out, until something assigns them again.
    pub fn skip_assignments(&mut self, skipped: Block, target: Block) {
        if !self.debug.has_records() {
            return;
        }
        let all = self.insts(skipped).iter().flat_map(|&inst| self.debug.records_before(inst));
        let mut records: Vec<Record> = all.cloned().collect();
        records.iter_mut().filter(|it| it.kind == RecordKind::Value).for_each(Record::forget);
        if let Some(&first) = self.insts(target).first().filter(|_| !records.is_empty()) {
            self.debug.records_before_mut(first).splice(0..0, records);
        }
    }

    /// `block` also stands for another block now, so what it says of variables may not hold.
    pub fn doubt_assignments(&mut self, block: Block) {
        for index in 0..self.insts(block).len() {
            let inst = self.insts(block)[index];
            if !self.debug.records_before(inst).is_empty() {
                let records = self.debug.records_before_mut(inst).iter_mut();
                records.filter(|it| it.kind == RecordKind::Value).for_each(Record::forget);
            }
        }
    }

    /// The memory that `address` points into lacks a write from `start` until each of `ends`.
    pub fn note_missing_write(&mut self, mut address: Value, start: Value, ends: &[Value]) {
        let Some(variable) = self.debug.subprogram.filter(|_| self.debug.has_records()) else {
            return;
        };
        address = self.resolve(address);
        while self.opcode(address) == Opcode::PtrAdd {
            address = self.resolve(self[address].arg(0));
        }
        if self.opcode(address) != Opcode::Alloca {
            return;
        }
        let (number, values) = (self.debug.lag_count, smallvec![address]);
        self.debug.lag_count += 1;
        let (kind, expression, loc) = (RecordKind::Lags(number), Vec::new(), Loc::NONE);
        let record = Record { kind, variable, values, expression, loc };
        for &end in ends {
            let record = Record { kind: RecordKind::CatchesUp(number), ..record.clone() };
            self.debug.records_before_mut(end).push(record);
        }
        self.debug.records_before_mut(start).push(record);
    }

    /// Makes optimized out the variables that depend on values whose meaning has `changed`. The
    /// records must have been refreshed before the change.
    pub fn forget_values(&mut self, changed: &IdSet<Value>) {
        for record in self.debug.lists_mut().iter_mut().flatten() {
            record.map_values(|value| (!changed.contains(value)).then_some(value));
        }
    }

    pub fn refresh_records(&mut self) {
        let mut lists = std::mem::take(&mut self.debug.lists);
        for record in lists.as_mut_slice().iter_mut().flatten() {
            if record.values.iter().any(|&value| self.opcode(value).is_dead()) {
                self.refresh(record);
            }
        }
        self.debug.lists = lists;
    }

    /// The same place, for code that runs before or after the rest of its statement.
    pub fn out_of_order(&mut self, loc: Loc) -> Loc {
        match self.debug.location(loc) {
            Some(&at) if !at.is_moved => self.debug.add_location(Location { is_moved: true, ..at }),
            _ => loc,
        }
    }

    /// A place for code in `block` that stands for something with none, such as a phi.
    pub fn location_in(&mut self, block: Block) -> Loc {
        if self.debug.subprogram.is_none() {
            return Loc::NONE;
        }
        let first =
            self.insts(block).iter().map(|&inst| self[inst].loc).find(|&it| it != Loc::NONE);
        self.out_of_order(first.unwrap_or(Loc::NONE))
    }

    /// The place of code that stands for code from two places: on neither line if they differ.
    pub fn common_location(&mut self, ours: Loc, theirs: Loc) -> Loc {
        let [Some(&a), Some(&b)] = [ours, theirs].map(|loc| self.debug.location(loc)) else {
            return ours.max(theirs);
        };
        if a.is_same_line(&b) {
            return ours;
        }
        let around = self.debug.common_frame(a, b);
        self.debug.add_location(around)
    }
}
