//! What a host asks of a kernel, and what it gets back.

/// Stops a kernel that never ends.
pub(crate) const INSTRUCTION_LIMIT: u64 = 200_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// Global memory with these contents. The kernel gets its address.
    Buffer(Vec<u8>),
    /// The bytes of a scalar, vector or structure.
    Value(Vec<u8>),
    /// This many bytes of local memory for each work-group.
    Local(u32),
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub kernel: String,
    /// How many of the three dimensions the host named.
    pub dimensions: usize,
    /// The number of work-items, a multiple of `local`.
    pub global: [u32; 3],
    pub local: [u32; 3],
    pub offset: [u32; 3],
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// What each buffer holds afterwards, in the order of the arguments.
    pub buffers: Vec<Vec<u8>>,
    /// Executed by all waves or threads. Hints to the hardware's scheduler do not count.
    pub instructions: u64,
    /// The vector registers that an AMDGPU kernel declares.
    pub registers: u32,
}

impl Launch {
    pub(crate) fn group_counts(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.global[axis] / self.local[axis])
    }
}

/// Every point of a box, with the first coordinate changing fastest.
pub(crate) fn points([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..width * height * depth).map(move |n| [n % width, n / width % height, n / width / height])
}
