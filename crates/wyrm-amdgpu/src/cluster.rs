//! Starts loads together, so that a wave waits for memory once rather than once for each.
//!
//! A load moves up to the one before it, together with the arithmetic of its address, unless it
//! needs that one's result. Nothing moves past an instruction with an effect. The results under way
//! take registers, so there is a limit to them.

use smallvec::SmallVec;

use crate::encoding::{Format, Inst, Reg};
use crate::mir::Mir;

/// The most words that may be on their way, and the furthest that a load is moved.
const MAX_WORDS: usize = 12;
const MAX_DISTANCE: usize = 48;

fn is_load(inst: &Inst) -> bool {
    let format = inst.format();
    (format.is_vector_memory() || matches!(format, Format::Ds | Format::Smem)) && !inst.has_effect()
}

pub fn run(mir: &mut Mir) {
    for block in &mut mir.blocks {
        // Where the loads that are under way end, and the units that they write.
        let (mut end, mut pending) = (0, SmallVec::<[u32; MAX_WORDS]>::new());
        for index in 0..block.insts.len() {
            let inst = block.insts[index];
            if inst.has_effect() {
                pending.clear();
            } else if is_load(&inst) {
                let words = inst.written().flat_map(Reg::units);
                let may_join = !pending.is_empty()
                    && pending.len() + words.clone().count() <= MAX_WORDS
                    && index - end <= MAX_DISTANCE;
                match may_join.then(|| lift(&mut block.insts[end..=index], &pending)).flatten() {
                    Some(count) => end += count,
                    None => (end, pending) = (index + 1, SmallVec::new()),
                }
                pending.extend(words);
            }
        }
    }
}

/// Moves the last instruction, and those that it depends on, to the front. Returns how many they
/// are, or `None` if they need any of the `pending` units or cannot be parted from the others.
fn lift(insts: &mut [Inst], pending: &[u32]) -> Option<usize> {
    let mut needed = SmallVec::<[u32; 16]>::new();
    let mut is_lifted = vec![false; insts.len()];
    // Whether an instruction that is lifted, and one that is not, reads the scalar condition bit.
    let mut reads_condition = [false; 2];
    for (index, inst) in insts.iter().enumerate().rev() {
        let [by_others, by_lifted] =
            if inst.sets_condition() { std::mem::take(&mut reads_condition) } else { [false; 2] };
        is_lifted[index] = index + 1 == insts.len()
            || by_lifted
            || inst.written().flat_map(Reg::units).any(|unit| needed.contains(&unit));
        reads_condition[usize::from(is_lifted[index])] |= inst.reads_condition();
        if is_lifted[index] {
            (!by_others).then_some(())?;
            needed.extend(inst.read().flat_map(Reg::units));
        }
    }
    needed.iter().all(|unit| !pending.contains(unit)).then_some(())?;
    let (lifted, others): (Vec<_>, Vec<_>) =
        insts.iter().copied().zip(is_lifted).partition(|it| it.1);
    insts.iter_mut().zip(lifted.iter().chain(&others)).for_each(|(slot, moved)| *slot = moved.0);
    Some(lifted.len())
}
