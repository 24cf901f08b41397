//! The target's part of the assembler. It takes the common directives, and refuses instructions.

use wyrm_assembler::{Assembler, Conventions, Fault, Machine, Scanner};
use wyrm_object::{Architecture, FixupKind};

pub struct Parser;

impl Machine for Parser {
    fn conventions(&self) -> Conventions {
        Conventions {
            architecture: Architecture::AArch64,
            has_hash_comments: false,
            word_size: 4,
            align_is_logarithm: true,
        }
    }

    fn instruction(
        &self,
        name: &[u8],
        _: &mut Scanner<'_>,
        _: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        Err(format!(
            "wyrm does not assemble AArch64 instructions, such as '{}'",
            name.escape_ascii()
        ))
    }

    fn directive(
        &self,
        _: &[u8],
        _: &mut Scanner<'_>,
        _: &mut Assembler<'_>,
    ) -> Option<Result<(), Fault>> {
        None
    }

    fn modifier(&self, _: &[u8]) -> Option<FixupKind> {
        None
    }

    fn data_fixup(&self, _: FixupKind, _: usize) -> Option<FixupKind> {
        None
    }

    fn register(&self, _: &mut Scanner<'_>) -> Option<u16> {
        None
    }

    fn dwarf_register(&self, _: &mut Scanner<'_>, _: &Assembler<'_>) -> Option<u16> {
        None
    }
}
