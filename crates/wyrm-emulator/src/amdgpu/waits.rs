//! What a wave has started and not yet waited for.
//!
//! Each counter counts operations in flight. Waiting until it is at most N proves that an operation
//! is done only if N later ones that finish after it were issued.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::wave::VECTOR;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    /// `vmcnt`: vector loads and atomics that return a value.
    Loads,
    /// `vscnt`: vector stores.
    Stores,
    /// `lgkmcnt`: local memory and scalar loads.
    Local,
}

/// The hardware stalls rather than count past this.
const COUNTER_LIMIT: usize = 63;

#[derive(Clone)]
pub struct Operation {
    /// The registers that it will write.
    pub registers: Range<u32>,
    /// The flat addresses that it will write.
    pub stores: Vec<u64>,
    /// Whether it finishes in the order of issue, among those that do.
    pub is_ordered: bool,
}

/// The result of a transcendental instruction, which gfx1100 does not forward safely.
struct Transcendental {
    register: u32,
    /// How many vector instructions have followed, and how many of those were transcendental.
    followers: u32,
    transcendental_followers: u32,
}

pub struct Waits {
    in_flight: [Vec<Operation>; 3],
    /// For each register, how many operations in flight will write it.
    writers: [u8; 520],
    recent: Vec<Transcendental>,
}

impl Default for Waits {
    fn default() -> Self {
        Self { in_flight: Default::default(), writers: [0; 520], recent: Vec::new() }
    }
}

impl Waits {
    pub fn check(&self, code: u32) -> Result<()> {
        let (file, number) = code.checked_sub(VECTOR).map_or(('s', code), |number| ('v', number));
        let is_ready = self.writers.get(code as usize).is_none_or(|&count| count == 0);
        ensure!(is_ready, "missing wait: a load into {file}{number} may not be done");
        Ok(())
    }

    /// Starts an operation, which each of `counters` counts.
    pub fn issue(&mut self, counters: &[Counter], operation: Operation) -> Result<()> {
        for code in operation.registers.clone() {
            let precedes = |it: &&Operation| it.is_ordered && it.registers.contains(&code);
            let earlier = self.in_flight[counters[0] as usize].iter().filter(precedes).count();
            if !operation.is_ordered || earlier != usize::from(self.writers[code as usize]) {
                self.check(code)?;
            }
        }
        for &counter in counters {
            operation.registers.clone().for_each(|code| self.writers[code as usize] += 1);
            self.in_flight[counter as usize].push(operation.clone());
            self.wait(counter, COUNTER_LIMIT);
        }
        Ok(())
    }

    pub fn wait(&mut self, counter: Counter, at_most: usize) {
        let in_flight = &mut self.in_flight[counter as usize];
        let mut later = in_flight.iter().filter(|it| it.is_ordered).count();
        in_flight.retain(|operation| {
            later -= usize::from(operation.is_ordered);
            let is_done = at_most == 0 || operation.is_ordered && later >= at_most;
            if is_done {
                operation.registers.clone().for_each(|code| self.writers[code as usize] -= 1);
            }
            !is_done
        });
    }

    /// The addresses of the stores in flight.
    pub fn stores(&self) -> impl Iterator<Item = u64> {
        self.in_flight.iter().flatten().flat_map(|operation| operation.stores.iter().copied())
    }

    /// Checks that a vector ALU instruction may read the register `code`.
    pub fn check_forwarding(&self, code: u32) -> Result<()> {
        let is_safe = self.recent.iter().all(|recent| recent.register != code);
        ensure!(is_safe, "hazard: v{} is a fresh transcendental result", code - VECTOR);
        Ok(())
    }

    /// Notes a vector ALU instruction, and the registers that it wrote if it was transcendental.
    pub fn note_arithmetic(&mut self, transcendental: Range<u32>) {
        self.recent.retain_mut(|recent| {
            recent.followers += 1;
            recent.transcendental_followers += u32::from(!transcendental.is_empty());
            recent.followers <= 5 && recent.transcendental_followers <= 1
        });
        let fresh =
            |register| Transcendental { register, followers: 0, transcendental_followers: 0 };
        self.recent.extend(transcendental.map(fresh));
    }

    /// All vector arithmetic has written its results.
    pub fn drain_arithmetic(&mut self) {
        self.recent.clear();
    }
}
