//! Runs the workload that the argument names, and prints its checksum. With no argument, lists them.

mod collections;
mod libraries;
mod numeric;
mod trees;

use std::hint::black_box;

const WORKLOADS: &[(&str, fn(&mut Random) -> u64)] = &[
    ("regex", libraries::regex),
    ("json", libraries::json),
    ("hashbrown", libraries::hashbrown),
    ("sort", collections::sort),
    ("btree", collections::btree),
    ("text", collections::text),
    ("paths", collections::paths),
    ("iterators", numeric::iterators),
    ("grids", numeric::grids),
    ("rays", numeric::rays),
    ("interpreter", trees::interpreter),
];

pub struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn below(&mut self, limit: usize) -> usize {
        (((self.next() >> 32) * limit as u64) >> 32) as usize
    }

    fn word(&mut self) -> String {
        const SYLLABLES: [&str; 12] =
            ["an", "ing", "Ka", "lo", "mé", "19", "the", "or", "st", "ß", "Qu", "e"];
        (0..=self.below(4)).map(|_| SYLLABLES[self.below(SYLLABLES.len())]).collect()
    }

    fn prose(&mut self, words: usize) -> String {
        const GAPS: [&str; 8] = [" ", " ", " ", " ", ", ", ".\n", "@", "-"];
        (0..words).map(|_| self.word() + GAPS[self.below(GAPS.len())]).collect()
    }
}

fn main() {
    let Some(wanted) = std::env::args().nth(1) else {
        return WORKLOADS.iter().for_each(|(name, _)| println!("{name}"));
    };
    let (_, run) = WORKLOADS.iter().find(|(name, _)| *name == wanted).expect("a known workload");
    println!("{}", run(&mut Random(black_box(0x9e37_79b9_7f4a_7c15))));
}
