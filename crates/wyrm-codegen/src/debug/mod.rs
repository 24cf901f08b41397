//! Finds out, for a debugger, where a function's code comes from and where its variables are.
//!
//! Nothing here influences the code.
//!
//! 1. [`events`] restates the IR's variable records in terms of virtual registers and stack objects.
//! 2. [`tracker`] follows those through the allocated code, before blocks are moved, copied or
//!    merged. It gives each step a [`Cell`], which stays with the step from then on.
//! 3. [`marks`] watches emission. It writes the line table, finds the extent of each of the
//!    [`scopes`], and notes where each cell ends up.
//! 4. [`lists`] puts the two together.
//!
//! [`lines`] does a part of this for back ends that share no other stage.

mod events;
mod joins;
mod lines;
mod lists;
mod marks;
mod places;
mod scopes;
mod tracker;

use wyrm_dwarf::Sources;

use self::events::Variables;
pub use self::lines::Lines;
pub(crate) use self::marks::Marks;
use self::scopes::Scopes;
use self::tracker::Tracks;
use crate::code::{Cell, Code};
use crate::context::Context;
use crate::frame::Frame;
use crate::mir::Mir;
use crate::select::Whereabouts;

/// Twice a cell's number for the moment before it runs, and one more for when it has begun.
///
/// A debugger looks at a caller at the last byte of its call. A register that the call overwrites
/// must be given up by then, but not before the call begins.
type Point = u32;

#[inline]
fn before(cell: Cell) -> Point {
    2 * cell.0
}

/// What is known about a function before its blocks are laid out.
pub(crate) struct Description<'a> {
    scopes: Scopes<'a>,
    variables: Variables,
    tracks: Tracks,
}

impl<'a> Description<'a> {
    /// `None` if the function is to have no debug information.
    pub fn new(context: &'a Context<'a>, sources: &'a Sources) -> Option<Self> {
        let scopes = Scopes::new(context.module, context.function, sources)?;
        Some(Self { scopes, variables: Variables::default(), tracks: Tracks::default() })
    }

    /// `code` must be as the register allocator left it.
    pub fn follow_variables(
        &mut self,
        context: &Context<'_>,
        (mir, values): (&Mir, Whereabouts),
        frame: &Frame,
        code: &mut Code,
    ) {
        code.cells = vec![Cell::UNKNOWN; code.steps.len()];
        if mir.has_variables && self.scopes.is_detailed {
            self.variables = events::collect(context, mir, values, frame, &mut self.scopes);
        }
        self.tracks = tracker::run(context, mir, code, &mut self.variables);
    }
}
