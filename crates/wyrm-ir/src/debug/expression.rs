//! The words of a `DIExpression`: a program for DWARF's stack machine, with LLVM's additions.
//!
//! It starts with the record's value on the stack, unless it pushes its values with [`ARG`]. As in a
//! register, only the low bits of a number that is narrower than 64 bits mean anything.

use std::ops::Range;

pub const DEREF: u64 = 0x06;
pub const CONSTU: u64 = 0x10;
pub const AND: u64 = 0x1a;
pub const MINUS: u64 = 0x1c;
pub const MUL: u64 = 0x1e;
pub const OR: u64 = 0x21;
pub const PLUS: u64 = 0x22;
pub const PLUS_UCONST: u64 = 0x23;
pub const SHL: u64 = 0x24;
pub const SHR: u64 = 0x25;
pub const SHRA: u64 = 0x26;
pub const XOR: u64 = 0x27;
pub const EQ: u64 = 0x29;
pub const NE: u64 = 0x2e;
/// The result is the value, and not its address.
pub const STACK_VALUE: u64 = 0x9f;
/// The rest describes only these bits of the variable: an offset and a size. It comes last.
pub const FRAGMENT: u64 = 0x1000;
/// A width and an encoding. A pair of these converts from one type to another.
pub const CONVERT: u64 = 0x1001;
/// Pushes the record's value with this index.
pub const ARG: u64 = 0x1005;
/// An offset and a width.
pub const EXTRACT_SIGNED: u64 = 0x1006;
pub const EXTRACT_UNSIGNED: u64 = 0x1007;

/// Each operation together with its operands. The last may be cut short.
pub fn operations(mut words: &[u64]) -> impl Iterator<Item = &[u64]> + Clone {
    std::iter::from_fn(move || {
        let operands = match *words.first()? {
            0x92 | FRAGMENT | CONVERT | EXTRACT_SIGNED | EXTRACT_UNSIGNED => 2,
            CONSTU | 0x11 | PLUS_UCONST | 0x70..=0x90 | 0x94 | 0x95 | 0x1002 | 0x1003 | ARG => 1,
            _ => 0,
        };
        words.split_off(..words.len().min(1 + operands))
    })
}

/// The computation, and the bits of the variable that it gives if it does not give them all.
#[inline]
pub fn split_fragment(words: &[u64]) -> (&[u64], Option<Range<u64>>) {
    match *words {
        [.., FRAGMENT, offset, size] if operations(words).last() == words.rchunks(3).next() => {
            (&words[..words.len() - 3], Some(offset..offset.saturating_add(size)))
        }
        _ => (words, None),
    }
}

/// Whether the values are pushed by the expression itself.
#[inline]
pub fn names_arguments(words: &[u64]) -> bool {
    operations(words).any(|operation| operation[0] == ARG)
}

/// Clears all but the low `bits`.
pub fn zero_extension(bits: u32) -> impl Iterator<Item = u64> {
    (bits < 64).then(|| [CONSTU, (1 << bits) - 1, AND]).into_iter().flatten()
}

/// Copies the highest of the low `bits` to those above it.
pub fn sign_extension(bits: u32) -> impl Iterator<Item = u64> {
    let unused = 64u64.saturating_sub(bits.into());
    (unused > 0).then_some([CONSTU, unused, SHL, CONSTU, unused, SHRA]).into_iter().flatten()
}
