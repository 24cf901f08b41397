//! Where each unit is live.
//!
//! Instruction `n` reads at point `2n` and writes at point `2n + 1`. Liveness follows the edges that
//! lanes take, so the two sides of a divergent branch share vector registers. A scalar that waiting
//! lanes will need is live throughout their wait as well. The cost is the size of the result.

use smallvec::SmallVec;
use wyrm_ir::{Grouped, define_id};

use crate::abi;
use crate::encoding::{Bank, Inst, Op, Reg};
use crate::mir::Mir;

define_id! {
    struct Unit = "unit";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stretch {
    pub start: u32,
    pub end: u32,
    /// Two units that hold the same value at a point can share a register there.
    pub value: u32,
}

/// In order, and not overlapping.
pub type Stretches = SmallVec<[Stretch; 2]>;

pub struct Liveness {
    pub stretches: Vec<Stretches>,
    /// How often each unit is expected to be read or written.
    pub weights: Vec<f32>,
}

/// Sorts stretches, and joins those that overlap. What is mixed counts as the value `own`.
pub fn normalize(stretches: &mut Stretches, own: u32) {
    stretches.sort_unstable();
    stretches.dedup_by(|next, last| {
        let joins = next.start < last.end || next.start == last.end && next.value == last.value;
        if joins {
            (last.end, last.value) =
                (last.end.max(next.end), if next.value == last.value { last.value } else { own });
        }
        joins
    });
}

/// The unit that an instruction reads although nothing need have written it.
fn merged(inst: &Inst) -> Option<u32> {
    inst.merges.then(|| inst.sources()[0].reg()).flatten().map(|reg| reg.first)
}

impl Liveness {
    pub fn new(mir: &Mir) -> Self {
        let mut liveness = Self {
            stretches: vec![Stretches::new(); mir.unit_count()],
            weights: vec![0.0; mir.unit_count()],
        };
        let (live_in, live_out) = live_at_edges(mir);
        let values = values(mir);
        let mut starts = vec![0];
        let mut ends = vec![0; mir.unit_count()];
        for (index, block) in mir.blocks.iter().enumerate() {
            // An empty block still takes up a point, for what only passes through it.
            let (start, end) = (starts[index], starts[index] + 2 * block.insts.len() as u32 + 2);
            starts.push(end);
            live_out[index].iter().for_each(|&unit| ends[unit as usize] = end);
            liveness.scan(block, start + 2, &mut ends, &values);
            for unit in live_in[index]
                .iter()
                .copied()
                .chain(0..if index == 0 { Reg::FIRST_VIRTUAL } else { 0 })
            {
                liveness.close(&mut ends, unit, start, values.of(unit));
            }
        }
        for (index, block) in mir.blocks.iter().enumerate() {
            let Some(from) = block.waits_from else { continue };
            for &unit in live_in[index].iter().filter(|&&unit| mir.tuple(unit).bank == Bank::Scalar)
            {
                let stretches = &mut liveness.stretches[unit as usize];
                // The wave can come here from any block after the one that set up the mask.
                let is_mask = block.waiting.is_some_and(|mask| mask.first == unit);
                let earliest = stretches.iter().filter(|_| is_mask).map(|it| it.start).min();
                let start = earliest.unwrap_or(u32::MAX).min(starts[from as usize]);
                stretches.extend((start < starts[index]).then_some(Stretch {
                    start,
                    end: starts[index],
                    value: values.of(unit),
                }));
            }
        }
        liveness
            .stretches
            .iter_mut()
            .zip(0..)
            .for_each(|(stretches, unit)| normalize(stretches, unit));
        liveness
    }

    /// Makes registers live everywhere.
    pub fn reserve(&mut self, mir: &Mir, registers: impl Iterator<Item = Reg>) {
        self.stretches.resize(mir.unit_count(), Stretches::new());
        self.weights.resize(mir.unit_count(), 0.0);
        for Reg { first, .. } in registers {
            self.stretches[first as usize] =
                [Stretch { start: 0, end: u32::MAX, value: first }].into_iter().collect();
        }
    }

    /// Ends the backward search for the start of a unit's stretch, if it has one.
    fn close(&mut self, ends: &mut [u32], unit: u32, start: u32, value: u32) {
        let end = std::mem::take(&mut ends[unit as usize]);
        self.stretches[unit as usize].extend((end > start).then_some(Stretch {
            start,
            end,
            value,
        }));
    }

    /// `ends` has where the stretch ends of each unit that is live, and 0 for the others.
    fn scan(&mut self, block: &crate::mir::Block, first: u32, ends: &mut [u32], values: &Values) {
        let weight = 8f32.powi(block.loop_depth.min(8) as i32);
        // A real register that is written and not read is for the next call or return.
        let mut next_jump = 0;
        for (index, inst) in block.insts.iter().enumerate().rev() {
            let point = first + 2 * index as u32;
            if matches!(inst.op, Op::s_swappc_b64 | Op::s_setpc_b64) {
                next_jump = point + 1;
            }
            for unit in (0..if inst.op == Op::s_swappc_b64 { Reg::FIRST_VIRTUAL } else { 0 })
                .filter(|&it| abi::is_clobbered(it))
            {
                ends[unit as usize] = ends[unit as usize].max(point + 2);
                self.close(ends, unit, point + 1, unit);
            }
            for unit in inst.written().flat_map(Reg::units) {
                let least =
                    if unit < Reg::FIRST_VIRTUAL && unit != Reg::VCC.first { next_jump } else { 0 };
                ends[unit as usize] = ends[unit as usize].max(point + 2).max(least);
                self.weights[unit as usize] += weight;
                let copied = inst
                    .as_copy()
                    .map(|(_, from)| from.first)
                    .filter(|&from| values.is_fixed(from));
                self.close(
                    ends,
                    unit,
                    point + u32::from(!inst.op.writes_early()),
                    values.of(copied.unwrap_or(unit)),
                );
            }
            for unit in inst.read().flat_map(Reg::units) {
                ends[unit as usize] = ends[unit as usize].max(point + 1);
                self.weights[unit as usize] += weight;
            }
            merged(inst).into_iter().for_each(|unit| self.close(ends, unit, point, unit));
        }
    }
}

/// For each unit that is written once, the first unit that held its value.
struct Values(Vec<Option<u32>>);

impl Values {
    fn is_fixed(&self, unit: u32) -> bool {
        self.0[unit as usize].is_some()
    }

    fn of(&self, unit: u32) -> u32 {
        self.0[unit as usize].unwrap_or(unit)
    }
}

fn values(mir: &Mir) -> Values {
    let mut writes = vec![0u8; mir.unit_count()];
    for unit in mir.insts().flat_map(Inst::written).flat_map(Reg::units) {
        writes[unit as usize] = writes[unit as usize].saturating_add(1);
    }
    let mut values = Values(vec![None; mir.unit_count()]);
    for inst in mir.insts().filter(|inst| !inst.merges) {
        let source = inst.as_copy().and_then(|(_, from)| values.0[from.first as usize]);
        for unit in inst.written().filter(|reg| reg.is_virtual()).flat_map(Reg::units) {
            values.0[unit as usize] =
                (writes[unit as usize] == 1).then_some(source.unwrap_or(unit));
        }
    }
    values
}

/// The virtual units that are live into each block, and out of it.
fn live_at_edges(mir: &Mir) -> (Vec<Vec<u32>>, Vec<Vec<u32>>) {
    const NONE: u32 = u32::MAX;
    let (mut needed, mut written) = (Vec::new(), Vec::new());
    let mut last_seen = vec![NONE; mir.unit_count()];
    let mut last_written = last_seen.clone();
    for (block, index) in mir.blocks.iter().zip(0..) {
        for inst in &block.insts {
            let read = inst.read().filter(|reg| reg.is_virtual()).flat_map(Reg::units);
            for unit in read {
                if std::mem::replace(&mut last_seen[unit as usize], index) != index
                    && merged(inst) != Some(unit)
                {
                    needed.push((Unit(unit), index));
                }
            }
            for unit in inst.written().flat_map(Reg::units) {
                last_seen[unit as usize] = index;
                if std::mem::replace(&mut last_written[unit as usize], index) != index {
                    written.push((Unit(unit), index));
                }
            }
        }
    }
    let [needed, written] = [needed, written].map(|pairs| Grouped::new(mir.unit_count(), &pairs));
    let (mut live_in, mut live_out) =
        (vec![Vec::new(); mir.blocks.len()], vec![Vec::new(); mir.blocks.len()]);
    let (mut writer, mut work) = (vec![NONE; mir.blocks.len()], Vec::new());
    let add = |set: &mut Vec<u32>, unit| {
        set.last() != Some(&unit) && {
            set.push(unit);
            true
        }
    };
    for unit in Reg::FIRST_VIRTUAL..mir.unit_count() as u32 {
        written[Unit(unit)].iter().for_each(|&block| writer[block as usize] = unit);
        work.extend(&needed[Unit(unit)]);
        while let Some::<u32>(block) = work.pop() {
            if add(&mut live_in[block as usize], unit) {
                let sources = mir.blocks[block as usize].predecessors.iter();
                work.extend(sources.filter(|&&from| {
                    add(&mut live_out[from as usize], unit) && writer[from as usize] != unit
                }));
            }
        }
    }
    (live_in, live_out)
}
