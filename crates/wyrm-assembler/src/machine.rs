//! What the assembler asks of each machine.

use wyrm_object::{Architecture, FixupKind, Identity};

use crate::assembler::Assembler;
use crate::error::Fault;
use crate::scanner::Scanner;

/// The ways in which the common syntax differs between machines.
#[derive(Debug, Clone, Copy)]
pub struct Conventions {
    pub architecture: Architecture,
    /// Whether `#` starts a comment in the middle of a line. At the start of one it always does,
    /// and `//` does anywhere.
    pub has_hash_comments: bool,
    /// The size of `.word`.
    pub word_size: usize,
    /// Whether `.align` means `.p2align` rather than `.balign`.
    pub align_is_logarithm: bool,
}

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
