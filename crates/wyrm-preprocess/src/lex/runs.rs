//! Measures runs of like bytes, sixteen at a time.
//!
//! A loop over single bytes ends with a mispredicted branch for nearly every word and line.

use wide::u8x16;

use crate::names::padded;

/// The length of the run that starts `bytes`. `ends` has a bit for each byte that cannot be in it.
#[inline(always)]
fn run_length(bytes: &[u8], ends: impl Fn(u8x16) -> u32) -> usize {
    let mut rest = bytes;
    while let Some((&chunk, after)) = rest.split_first_chunk() {
        match ends(u8x16::from_array(chunk)) {
            0 => rest = after,
            found => return bytes.len() - rest.len() + found.trailing_zeros() as usize,
        }
    }
    let found = ends(u8x16::from_array(padded(rest))) | 1 << rest.len();
    bytes.len() - rest.len() + found.trailing_zeros() as usize
}

#[inline(always)]
fn any_of<const N: usize>(chunk: u8x16, bytes: &[u8; N]) -> u8x16 {
    bytes.iter().fold(u8x16::splat(0), |found, &byte| found | chunk.simd_eq(u8x16::splat(byte)))
}

#[inline(always)]
fn within(chunk: u8x16, first: u8, last: u8) -> u8x16 {
    let distance = chunk - u8x16::splat(first);
    distance.min(u8x16::splat(last - first)).simd_eq(distance)
}

/// The ASCII parts of an identifier.
#[inline(always)]
pub fn word(bytes: &[u8]) -> usize {
    run_length(bytes, |chunk| {
        let is_letter = within(chunk | u8x16::splat(0x20), b'a', b'z');
        (is_letter | within(chunk, b'0', b'9') | any_of(chunk, b"_$")).to_bitmask() ^ 0xffff
    })
}

#[inline(always)]
pub fn blanks(bytes: &[u8]) -> usize {
    run_length(bytes, |chunk| any_of(chunk, b" \t").to_bitmask() ^ 0xffff)
}

/// What neither ends a line nor starts a comment, a literal or a splice.
#[inline(always)]
pub fn plain_text(bytes: &[u8]) -> usize {
    run_length(bytes, |chunk| any_of(chunk, b"\n/\"'\\").to_bitmask())
}

#[test]
fn a_word_ends_at_any_other_byte_in_any_place() {
    for (byte, length) in (0..=255u8).flat_map(|byte| (0..40).map(move |length| (byte, length))) {
        let is_part = byte.is_ascii_alphanumeric() || b"_$".contains(&byte);
        let text = [vec![b'x'; length], vec![byte]].concat();
        assert_eq!(word(&text), length + usize::from(is_part));
    }
}
