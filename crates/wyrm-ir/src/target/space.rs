//! The address spaces of a GPU, which AMDGPU and NVPTX number alike.

/// Any of the others. Which one is decided for each access, at run time.
pub const GENERIC: u32 = 0;
/// The device's memory.
pub const GLOBAL: u32 = 1;
/// What the lanes of one work-group share.
pub const LOCAL: u32 = 3;
/// Device memory that does not change while a kernel runs.
pub const CONSTANT: u32 = 4;
/// The stack of one lane.
pub const PRIVATE: u32 = 5;

/// Whether no byte is in both spaces.
#[inline]
pub fn are_disjoint(a: u32, b: u32) -> bool {
    let is_known = |space| matches!(space, GLOBAL | LOCAL | CONSTANT | PRIVATE);
    let is_apart = |space| matches!(space, LOCAL | PRIVATE);
    a != b && is_known(a) && is_known(b) && (is_apart(a) || is_apart(b))
}
