//! Joins units into groups that are placed as one.
//!
//! A group starts as one virtual register. A copy lays the narrower of its two groups over the
//! wider, if no two units that meet hold different values at any point. The copies that run most
//! often go first.

use smallvec::SmallVec;

use super::liveness::{Liveness, Stretches, normalize};
use crate::encoding::{Bank, Reg};
use crate::mir::Mir;

#[derive(Default)]
pub struct Group {
    /// For each of its registers, where that is in use. Empty once it has joined another group.
    pub columns: SmallVec<[Stretches; 1]>,
    /// The virtual registers, each with the column where it starts.
    pub members: SmallVec<[(Reg, u32); 2]>,
    pub alignment: u32,
    pub weight: f32,
    /// It cannot go to memory.
    pub is_pinned: bool,
}

pub struct Groups {
    pub all: Vec<Group>,
    /// The group and the column of each unit.
    places: Vec<(u32, u32)>,
}

impl Groups {
    pub fn new(mir: &Mir, liveness: &Liveness, bank: Bank, pinned: &[Reg]) -> Self {
        let mut groups = Self { all: Vec::new(), places: vec![(u32::MAX, 0); mir.unit_count()] };
        let registers =
            (Reg::FIRST_VIRTUAL..mir.unit_count() as u32).map(|unit| (unit, mir.tuple(unit)));
        for (_, reg) in registers.filter(|&(unit, reg)| reg.first == unit && reg.bank == bank) {
            let range = reg.first as usize..reg.units().end as usize;
            if liveness.stretches[range.clone()].iter().any(|stretches| !stretches.is_empty()) {
                groups.enter(groups.all.len(), reg, 0);
                groups.all.push(Group {
                    columns: liveness.stretches[range.clone()].iter().cloned().collect(),
                    members: [(reg, 0)].into_iter().collect(),
                    alignment: reg.alignment(),
                    weight: liveness.weights[range].iter().sum(),
                    is_pinned: false,
                });
            }
        }
        for reg in pinned {
            if let Some((group, _)) = groups.place_of(reg.first) {
                groups.all[group].is_pinned = true;
            }
        }
        let mut blocks: Vec<_> = mir.blocks.iter().collect();
        blocks.sort_by_key(|block| std::cmp::Reverse(block.loop_depth));
        for (to, from) in
            blocks.iter().flat_map(|block| &block.insts).filter_map(|inst| inst.as_copy())
        {
            if let Some((a, b)) = groups.place_of(to.first).zip(groups.place_of(from.first)) {
                groups.join(a, b);
            }
        }
        groups
    }

    pub fn place_of(&self, unit: u32) -> Option<(usize, u32)> {
        let (group, column) = self.places[unit as usize];
        (group != u32::MAX).then_some((group as usize, column))
    }

    fn enter(&mut self, group: usize, reg: Reg, column: u32) {
        reg.units()
            .zip(column..)
            .for_each(|(unit, column)| self.places[unit as usize] = (group as u32, column));
    }

    fn join(&mut self, a: (usize, u32), b: (usize, u32)) -> Option<()> {
        let size = |group: usize| (self.all[group].columns.len(), self.all[group].members.len());
        let (wide, narrow) = if size(a.0) >= size(b.0) { (a, b) } else { (b, a) };
        let shift = wide.1.checked_sub(narrow.1)?;
        let (host, guest) = (&self.all[wide.0], &self.all[narrow.0]);
        let columns = host.columns.get(shift as usize..shift as usize + guest.columns.len())?;
        let is_possible = wide.0 != narrow.0
            && !host.is_pinned
            && !guest.is_pinned
            && shift.is_multiple_of(guest.alignment)
            && !columns.iter().zip(&guest.columns).any(|(a, b)| conflict(a, b));
        let guest = std::mem::take(is_possible.then_some(&mut self.all[narrow.0])?);
        guest.members.iter().for_each(|&(reg, column)| self.enter(wide.0, reg, column + shift));
        let host = &mut self.all[wide.0];
        host.members.extend(guest.members.iter().map(|&(reg, column)| (reg, column + shift)));
        host.weight += guest.weight;
        for (column, more) in host.columns[shift as usize..].iter_mut().zip(guest.columns) {
            column.extend(more);
            normalize(column, u32::MAX);
        }
        Some(())
    }
}

fn conflict(a: &Stretches, b: &Stretches) -> bool {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    few.iter().any(|own| {
        let later = &many[many.partition_point(|other| other.end <= own.start)..];
        later.iter().take_while(|other| other.start < own.end).any(|other| other.value != own.value)
    })
}
