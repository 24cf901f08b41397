//! Gives each group the lowest registers that are free wherever it is live.

use smallvec::SmallVec;

use super::groups::{Group, Groups};
use super::liveness::{Liveness, Stretch};
use crate::abi::{FRAME_POINTER, SCRATCH};
use crate::encoding::{Bank, Op, Operand, Reg, Slot};
use crate::mir::Mir;

pub struct Assigner<'a> {
    liveness: &'a Liveness,
    groups: &'a Groups,
    /// The real units that may be used.
    range: std::ops::Range<u32>,
    /// For each group, a column and a unit that it would best share a register with.
    wishes: Vec<SmallVec<[(u32, u32); 2]>>,
}

/// One try at placing all groups.
struct Attempt {
    /// For each real unit, in order.
    taken: Vec<Vec<Stretch>>,
    /// The first real unit of each group.
    firsts: Vec<Option<u32>>,
    losers: Vec<usize>,
    /// Past the highest unit in use.
    end: u32,
}

impl<'a> Assigner<'a> {
    pub fn new(
        mir: &Mir,
        liveness: &'a Liveness,
        groups: &'a Groups,
        bank: Bank,
        count: u32,
    ) -> Self {
        let first = if bank == Bank::Scalar { 0 } else { Reg::FIRST_VECTOR };
        let mut wishes = vec![SmallVec::new(); groups.all.len()];
        let mut wish = |operand: Operand, other: Operand| {
            if let Some((own, other)) =
                operand.reg().zip(other.reg()).filter(|(_, other)| other.bank == bank)
                && let Some((group, column)) = groups.place_of(own.first)
                && groups.place_of(other.first).is_none_or(|place| place.0 != group)
                && wishes[group].len() < 4
            {
                wishes[group].push((column, other.first));
            }
        };
        for inst in mir.insts() {
            // A copy within a register goes away, and the other two have short forms.
            if inst.as_copy().is_some() {
                wish(inst.operands[0], inst.operands[1]);
                wish(inst.operands[1], inst.operands[0]);
            } else if inst.op == Op::v_fma_f32 {
                wish(inst.operands[0], inst.operands[3]);
            } else if let Some((_, mask)) = inst.slots().take(2).find(|it| it.0 == Slot::M) {
                wish(mask, Reg::VCC.into());
            }
        }
        Self { liveness, groups, range: first..first + count, wishes }
    }

    /// The real unit for each virtual one, or else the groups that should go to memory.
    pub fn run(&self) -> Result<Vec<u32>, Vec<usize>> {
        let all = &self.groups.all;
        let start = |group: &Group| {
            group.columns.iter().filter_map(|it| it.first()).map(|it| it.start).min()
        };
        let mut order: Vec<usize> =
            (0..all.len()).filter(|&group| !all[group].columns.is_empty()).collect();
        order.sort_by_cached_key(|&group| start(&all[group]));
        let mut best = self.attempt(&order);
        // Single registers can leave gaps that are too small for anything wider.
        if self.range.start > 0 || !best.losers.is_empty() {
            order.sort_by_key(|&group| std::cmp::Reverse(all[group].columns.len()));
            let other = self.attempt(&order);
            best = std::cmp::min_by_key(best, other, |it| (it.losers.len(), it.end));
        }
        if !best.losers.is_empty() {
            let length = |group: &Group| {
                group.columns.iter().flatten().map(|it| (it.end - it.start) as f32).sum::<f32>()
            };
            let density = |group: &Group| (group.weight / length(group)).to_bits();
            let width = |group: &Group| if group.is_pinned { group.columns.len() } else { 0 };
            order.sort_by_cached_key(|&group| {
                std::cmp::Reverse((width(&all[group]), density(&all[group])))
            });
            best = self.attempt(&order);
        }
        if !best.losers.is_empty() {
            return Err(best.losers);
        }
        Ok((0..self.liveness.stretches.len() as u32)
            .map(|unit| self.real(&best, unit).unwrap_or(0))
            .collect())
    }

    fn real(&self, attempt: &Attempt, unit: u32) -> Option<u32> {
        match self.groups.place_of(unit) {
            Some((group, column)) => Some(attempt.firsts[group]? + column),
            None => Some(unit).filter(|&unit| unit < Reg::FIRST_VIRTUAL),
        }
    }

    fn attempt(&self, order: &[usize]) -> Attempt {
        let fixed = &self.liveness.stretches[..self.range.end as usize + 1];
        let taken = fixed.iter().map(|stretches| stretches.to_vec()).collect();
        let mut attempt = Attempt {
            taken,
            firsts: vec![None; self.groups.all.len()],
            losers: Vec::new(),
            end: 0,
        };
        for &index in order {
            let group = &self.groups.all[index];
            let wished = self.wishes[index]
                .iter()
                .filter_map(|&(column, other)| self.real(&attempt, other)?.checked_sub(column));
            let is_free =
                |&first: &u32| self.is_allowed(group, first) && attempt.is_free(group, first);
            let Some(first) = wished.chain(self.range.clone()).find(is_free) else {
                attempt.losers.push(index);
                continue;
            };
            attempt.firsts[index] = Some(first);
            attempt.end = attempt.end.max(first + group.columns.len() as u32);
            for (taken, column) in attempt.taken[first as usize..].iter_mut().zip(&group.columns) {
                column.iter().for_each(|&stretch| {
                    taken.insert(taken.partition_point(|it| it.start < stretch.start), stretch)
                });
            }
        }
        attempt
    }

    fn is_allowed(&self, group: &Group, first: u32) -> bool {
        let end = first + group.columns.len() as u32;
        let is_reserved = first <= FRAME_POINTER.first && SCRATCH.first < end;
        (first, end) == (Reg::VCC.first, Reg::VCC.first + 1) && self.range.start == 0
            || first >= self.range.start
                && end <= self.range.end
                && first.is_multiple_of(group.alignment)
                && !is_reserved
    }
}

impl Attempt {
    fn is_free(&self, group: &Group, first: u32) -> bool {
        self.taken[first as usize..].iter().zip(&group.columns).all(|(taken, column)| {
            column.iter().all(|own| {
                let next = taken.get(taken.partition_point(|other| other.end <= own.start));
                next.is_none_or(|other| other.start >= own.end)
            })
        })
    }
}
