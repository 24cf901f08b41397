//! What the earlier stages hand to emission and to the debug information.

use wyrm_ir::Block;

use crate::code::Code;
use crate::exceptions::Exceptions;
use crate::frame::Frame;
use crate::mir::Mir;

/// A function with every decision made.
pub struct Finalized<'a> {
    pub mir: Mir,
    pub code: Code,
    pub frame: Frame,
    pub(crate) order: Vec<Block>,
    pub(crate) exceptions: &'a Exceptions,
}
