//! Memory that knows its bounds.

use anyhow::{Context, Result, ensure};

/// What registers and memory hold before they are written. As an address it is out of bounds.
pub const GARBAGE: u8 = 0xCD;

/// Regions are this many bits of address apart.
const SPACING: u32 = 36;
/// Each region starts this far below a multiple of 2^32, so that a lost carry shows.
const LEAD: u64 = 256;

/// The device's global address space.
#[derive(Default)]
pub struct Memory {
    regions: Vec<Region>,
}

struct Region {
    bytes: Vec<u8>,
    is_writable: bool,
}

impl Memory {
    /// Adds a region and returns its address.
    pub fn map(&mut self, bytes: Vec<u8>, is_writable: bool) -> u64 {
        let address = self.next_address();
        self.regions.push(Region { bytes, is_writable });
        address
    }

    pub fn next_address(&self) -> u64 {
        ((self.regions.len() as u64 + 1) << SPACING) - LEAD
    }

    /// All of the region that starts at `address`.
    pub fn contents(&self, address: u64) -> Vec<u8> {
        self.regions[((address + LEAD) >> SPACING) as usize - 1].bytes.clone()
    }

    pub fn access(&mut self, address: u64, size: usize, writes: bool) -> Result<&mut [u8]> {
        let shifted = address.wrapping_add(LEAD);
        let region = self.regions.get_mut(((shifted >> SPACING) as usize).wrapping_sub(1));
        let region = region.with_context(|| format!("nothing is mapped at {address:#x}"))?;
        ensure!(region.is_writable || !writes, "a store to read-only memory at {address:#x}");
        within(&mut region.bytes, shifted % (1 << SPACING), size, "a buffer")
    }
}

/// `size` bytes of `space`, which a fault calls `name`.
pub fn within<'a>(space: &'a mut [u8], at: u64, size: usize, name: &str) -> Result<&'a mut [u8]> {
    let length = space.len();
    let bytes = space.get_mut(at as usize..).and_then(|rest| rest.get_mut(..size));
    bytes.with_context(|| format!("{size} bytes at {at} are out of bounds: {name} has {length}"))
}

/// Up to eight bytes as a little-endian number.
pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// Fills up to eight bytes with the low part of `value`.
pub fn put(bytes: &mut [u8], value: u64) {
    bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
}

pub fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}
