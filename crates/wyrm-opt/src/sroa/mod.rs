//! Replaces stack objects with SSA values: scalar replacement of aggregates, and `mem2reg`.
//!
//! An `alloca` qualifies if it is only loaded, stored, copied and filled at constant offsets.
//! [`survey`] finds those accesses, [`layout`] cuts each object into pieces, and [`rewrite`] makes
//! every piece a variable. An access that does not match one piece is put together from shifts
//! and casts, which the simplifier mostly removes again.
//!
//! Two walks over the function; the edges stay as they are.

mod layout;
mod rewrite;
mod survey;

use crate::unit::Unit;

pub(crate) fn run(unit: &mut Unit) -> bool {
    if !survey::has_candidates(unit.f) {
        return false;
    }
    let flow = unit.flow();
    let mut survey = survey::Survey::new(unit.module, unit.f, &flow.cfg);
    let pieces = layout::cut(&mut survey);
    if survey.slots.as_slice().iter().all(|slot| slot.stays) {
        return false;
    }
    rewrite::run(unit.module, unit.f, &flow, &survey, &pieces);
    unit.f.sweep();
    true
}
