//! Which numbers fit in an instruction, and how.

/// Whether `add` takes this number: twelve bits, perhaps shifted by twelve.
pub fn is_arithmetic(number: u64) -> bool {
    number & !0xfff == 0 || number & !0xff_f000 == 0
}

/// The 13 bits that stand for a number in a logical instruction of this size, if it is a rotated
/// run of ones, repeated.
pub fn bitmask(number: u64, size: u8) -> Option<i32> {
    let number = if size == 3 { number } else { number << 32 | number & 0xffff_ffff };
    if number == 0 || number == u64::MAX {
        return None;
    }
    // Rotate the start of a run to bit 0. The next one then starts a period later.
    let rotation = (number & number.wrapping_add(1)).trailing_zeros() % 64;
    let aligned = number.rotate_right(rotation);
    let ones = aligned.trailing_ones();
    let period = ones + aligned.leading_zeros();
    let (right, length) =
        (rotation.wrapping_neg() & (period - 1), (period.wrapping_neg() << 1 | (ones - 1)) & 63);
    (number.rotate_right(period % 64) == number)
        .then_some(((period / 64) << 12 | right << 6 | length) as i32)
}

/// The inverse of [`bitmask`].
pub fn expand_bitmask(bits: u32, size: usize) -> u64 {
    let period = 1 << (bits >> 6 & 64 | !bits & 63).ilog2();
    let run = u64::MAX >> (63 - (bits & (period - 1)));
    let repeated = (0..64).step_by(period as usize).fold(0, |all, shift| all | run << shift);
    repeated.rotate_right(bits >> 6 & 63) & u64::MAX >> if size == 3 { 0 } else { 32 }
}

/// The eight bits that stand for a number in `fmov`.
pub fn short_float(number: f64) -> Option<u8> {
    let bits = number.to_bits();
    let short = (bits >> 56 & 0x80 | bits >> 48 & 0x7f) as u8;
    (expand_short_float(short).to_bits() == bits).then_some(short)
}

/// The inverse of [`short_float`].
pub fn expand_short_float(short: u8) -> f64 {
    let exponent = if short & 0x40 == 0 { 0x4000 } else { 0x3fc0 };
    f64::from_bits((u64::from(short & 0x80) << 8 | exponent | u64::from(short & 0x3f)) << 48)
}

/// A bit for each byte of a number, if each is all zeros or all ones.
pub fn byte_mask(number: u64) -> Option<u8> {
    let mask = number.to_be_bytes().iter().fold(0, |mask, byte| mask << 1 | byte & 1);
    (expand_byte_mask(mask) == number).then_some(mask)
}

/// The inverse of [`byte_mask`].
pub fn expand_byte_mask(mask: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| (mask >> byte & 1) * 0xff))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bitmask_is_found_and_nothing_else() {
        for period in [2, 4, 8, 16, 32, 64] {
            for (ones, rotation) in
                (1..period).flat_map(|ones| (0..period).map(move |it| (ones, it)))
            {
                let run = (1u64 << ones) - 1;
                let number = (0..64)
                    .step_by(period as usize)
                    .fold(0, |all, it| all | run << it)
                    .rotate_right(rotation);
                assert_eq!(expand_bitmask(bitmask(number, 3).unwrap() as u32, 3), number);
            }
        }
        for (number, size) in
            (0..1 << 16).flat_map(|it: u64| [(it, 2), (it * 0x1_0001, 2), (it << 24, 3)])
        {
            assert!(
                bitmask(number, size)
                    .is_none_or(|bits| expand_bitmask(bits as u32, size.into()) == number)
            );
        }
    }
}
