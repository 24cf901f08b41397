//! The ways in which the common syntax differs between machines.

use wyrm_object::Architecture;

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
