//! Partial unrolling: several rounds of a small loop between two tests, where vectors do not pay.
//!
//! It has the vector loop's checks and remainder, but its body is the scalar one several times over.

use rustc_hash::FxHashMap;
use wyrm_ir::{Function, Opcode, Value};

use super::shape::Shape;
use super::widen::{Replacements, Widener};
use crate::loops::unroll::unrolled_size;

/// The most instructions in the longer body.
const MAX_SIZE: usize = 32;
const MAX_ROUNDS: u32 = 4;

/// How many rounds to do at once, if more than one.
pub fn rounds(f: &Function, shape: &Shape) -> Option<u32> {
    let fitting = (MAX_SIZE / unrolled_size(f, shape.block)) as u32;
    let rounds = fitting.min(MAX_ROUNDS).min(shape.known_count(f).unwrap_or(u32::MAX) / 4);
    (rounds >= 2 && !shape.accesses.is_empty()).then(|| 1 << rounds.ilog2())
}

impl Widener<'_> {
    /// Writes all of the body but its end. Returns what each phi other than an induction resumes
    /// with, and the last value of each output.
    pub fn write_rounds(&mut self) -> (Replacements, Replacements) {
        let shape = self.shape;
        let insts = self.b.insts(shape.block).to_vec();
        let (phis, body) = insts[..insts.len() - 1].split_at(self.b.phi_count(shape.block));
        let mut carried = Replacements::new();
        for &phi in phis.iter().filter(|phi| !shape.inductions.contains(phi)) {
            let start = self.first(phi);
            carried.push((phi, self.open_phi(start)));
        }
        let (opened, mut copies) = (carried.clone(), FxHashMap::default());
        for round in 0..self.lanes {
            copies.extend(carried.iter().copied());
            for &phi in &shape.inductions {
                copies.insert(
                    phi,
                    self.in_round(phi, shape.stride(&self.b, phi).unwrap_or(0), round),
                );
            }
            for &value in body {
                copies.insert(value, self.copy(value, &copies, round));
            }
            for (phi, current) in &mut carried {
                let next = self.b.incoming_from(*phi, shape.block).expect("the block repeats");
                *current = copies.get(&next).copied().unwrap_or(next);
            }
        }
        for ((_, phi), &(_, last)) in opened.into_iter().zip(&carried) {
            let body = self.b.block;
            self.b.add_incoming(phi, body, last);
        }
        let outputs =
            shape.outputs.iter().copied().chain(shape.reductions.iter().map(|it| it.result));
        (carried, outputs.map(|output| (output, copies[&output])).collect())
    }

    fn copy(&mut self, value: Value, copies: &FxHashMap<Value, Value>, round: u32) -> Value {
        let mut inst = self.b[value];
        for index in 0..self.b.operands(value).len() {
            inst.set_arg(index, copies.get(&inst.arg(index)).copied().unwrap_or(inst.arg(index)));
        }
        let loc = self.locate_at(value);
        if let Some(&access) = self.shape.accesses.iter().find(|access| access.inst == value) {
            inst.set_arg(0, self.address(access, round));
        }
        let copy = self.b.emit(inst);
        self.b.loc = loc;
        copy
    }

    /// An induction that grows by `stride`, in one of the rounds of the longer body.
    fn in_round(&mut self, value: Value, stride: i64, round: u32) -> Value {
        let (start, distance) =
            (self.advanced(value, stride, self.counter), stride * i64::from(round));
        match self.b.ty(value).is_ptr() {
            true => self.b.offset(start, distance),
            false => self.b.binary_int(Opcode::Add, start, distance),
        }
    }
}
