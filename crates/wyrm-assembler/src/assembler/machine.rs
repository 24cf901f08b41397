//! What the assembler asks of each machine.

use wyrm_object::{FixupKind, Identity};

use super::Assembler;
use crate::conventions::Conventions;
use crate::error::Fault;
use crate::scanner::Scanner;

/// The instructions and registers of one machine. Names arrive in lower case.
pub trait Machine {
    fn conventions(&self) -> Conventions;

    /// Reads the operands of an instruction and appends it to [`Assembler::stream`]. The name is
    /// empty if the statement starts with punctuation.
    fn instruction(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault>;

    /// Carries out a directive that only this machine has. `None` if there is no such directive.
    fn directive(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Option<Result<(), Fault>>;

    /// The meaning of `name` in `symbol@name`.
    fn modifier(&self, name: &[u8]) -> Option<FixupKind>;

    /// The fixup for a symbol with this modifier in `size` bytes of data.
    fn data_fixup(&self, modifier: FixupKind, size: usize) -> Option<FixupKind>;

    /// Reads a register if one comes next, and returns a code of the machine's choosing.
    fn register(&self, scanner: &mut Scanner<'_>) -> Option<u16>;

    /// Reads a register's name in a `.cfi` directive, and returns its number in DWARF.
    fn dwarf_register(&self, scanner: &mut Scanner<'_>, assembler: &Assembler<'_>) -> Option<u16>;

    /// If the linker may shorten the code so far, the size of the shortest instruction.
    fn relaxed_unit(&self) -> Option<u64> {
        None
    }

    /// What the object is to say about itself, once the source has been read.
    fn identity(&self) -> Identity {
        Identity::default()
    }
}
