//! Lets spill slots that are never in use together occupy the same memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// An inclusive range of positions, in a linear order of the code, outside which a thing is unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime {
    pub first: u32,
    pub last: u32,
}

impl Lifetime {
    pub const ALWAYS: Self = Self { first: 0, last: u32::MAX };
    pub const NEVER: Self = Self { first: u32::MAX, last: 0 };

    pub fn include(&mut self, position: u32) {
        *self = Self { first: self.first.min(position), last: self.last.max(position) };
    }
}

/// Takes the lifetime and kind (a small number) of each tenant, and gives each a group number below
/// the number of tenants. The members of a group have one kind and disjoint lifetimes.
pub fn share(tenants: &[(Lifetime, usize)]) -> Vec<usize> {
    let mut groups: Vec<usize> = (0..tenants.len()).collect();
    let mut order = groups.clone();
    order.retain(|&index| tenants[index].0 != Lifetime::ALWAYS);
    order.sort_by_key(|&index| (tenants[index].1, tenants[index].0.first));
    let mut in_use = BinaryHeap::new();
    for same_kind in order.chunk_by(|&a, &b| tenants[a].1 == tenants[b].1) {
        in_use.clear();
        for &index in same_kind {
            let lifetime = tenants[index].0;
            if let Some(&Reverse((last, group))) = in_use.peek()
                && last < lifetime.first
            {
                in_use.pop();
                groups[index] = group;
            }
            in_use.push(Reverse((lifetime.last.max(lifetime.first), groups[index])));
        }
    }
    groups
}
