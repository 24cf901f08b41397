//! Puts a set of simultaneous moves in an order that can be executed.
//!
//! A move is made once nothing still has to read its destination. What is left forms cycles, each
//! of which is broken by parking one value in a scratch place.

use rustc_hash::FxHashMap;

use crate::code::{Place, Slot, Step};
use crate::mir::VReg;
use crate::registers::{Class, Reg, RegSet, RegisterFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Place(Place),
    Constant(VReg),
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub from: Source,
    pub to: Place,
    pub class: Class,
}

/// Each class has two slots for when no register is spare. They come before all other slots.
pub const SCRATCH_SLOTS: [Class; 6] =
    [Class::Int, Class::Int, Class::Vector, Class::Vector, Class::Lanes, Class::Lanes];

fn parking_slot(class: Class) -> Slot {
    Slot(2 * class as u32)
}

fn borrowing_slot(class: Class) -> Slot {
    Slot(2 * class as u32 + 1)
}

/// Collects moves with distinct destinations, and then orders them.
#[derive(Default)]
pub struct ParallelMove {
    moves: Vec<Move>,
    /// How many moves still read each place, and the move that writes it.
    places: FxHashMap<Place, (u32, Option<usize>)>,
    ready: Vec<usize>,
}

impl ParallelMove {
    #[inline]
    pub fn add(&mut self, from: Source, to: Place, class: Class) {
        if from != Source::Place(to) {
            self.moves.push(Move { from, to, class });
        }
    }

    /// Emits the moves and forgets them. `spare` registers hold nothing that is needed later.
    #[inline]
    pub fn emit(&mut self, registers: &RegisterFile, spare: RegSet, out: &mut impl FnMut(Step)) {
        if self.moves.is_empty() {
            return;
        }
        let (mut read, mut written, mut writes_slots) = (RegSet::EMPTY, RegSet::EMPTY, false);
        for Move { from, to, .. } in &self.moves {
            if let Source::Place(from) = from {
                read |= from.reg();
            }
            written |= to.reg();
            writes_slots |= to.reg().is_none();
        }
        let mut emitter = Emitter { registers, spare: spare - read - written, out };
        if writes_slots || !(read & written).is_empty() {
            self.emit_in_dependency_order(&mut emitter);
        } else {
            self.moves.iter().for_each(|&step| emitter.emit(step));
        }
        self.moves.clear();
    }

    fn emit_in_dependency_order(&mut self, emitter: &mut Emitter<'_, impl FnMut(Step)>) {
        self.places.clear();
        for (index, step) in self.moves.iter().enumerate() {
            self.places.entry(step.to).or_default().1 = Some(index);
            if let Source::Place(from) = step.from {
                self.places.entry(from).or_default().0 += 1;
            }
        }
        self.ready.extend((0..self.moves.len()).filter(|&i| self.places[&self.moves[i].to].0 == 0));
        self.drain(emitter);
        for index in 0..self.moves.len() {
            let Move { from, to, class } = self.moves[index];
            let (Source::Place(source), Some(_)) = (from, self.places[&to].1) else { continue };
            let parked = match (emitter.spare & emitter.registers.of(class)).first() {
                Some(reg) => Place::Reg(reg),
                None => Place::Slot(parking_slot(class)),
            };
            emitter.emit(Move { from, to: parked, class });
            emitter.spare -= parked.reg();
            self.moves[index].from = Source::Place(parked);
            self.release(source);
            self.drain(emitter);
            emitter.spare |= parked.reg();
        }
    }

    fn drain(&mut self, emitter: &mut Emitter<'_, impl FnMut(Step)>) {
        while let Some(index) = self.ready.pop() {
            let step = self.moves[index];
            emitter.emit(step);
            self.places.insert(step.to, (0, None));
            if let Source::Place(from) = step.from {
                self.release(from);
            }
        }
    }

    /// Notes that one move no longer reads `place`.
    fn release(&mut self, place: Place) {
        if let Some((readers, writer)) = self.places.get_mut(&place) {
            *readers -= 1;
            self.ready.extend(writer.filter(|_| *readers == 0));
        }
    }
}

struct Emitter<'a, F> {
    registers: &'a RegisterFile,
    spare: RegSet,
    out: &'a mut F,
}

impl<F: FnMut(Step)> Emitter<'_, F> {
    fn emit(&mut self, Move { from, to, class }: Move) {
        match (from, to) {
            (_, Place::Reg(to)) => (self.out)(load(from, to)),
            (Source::Place(Place::Reg(from)), Place::Slot(to)) => {
                (self.out)(Step::Spill { from, to });
            }
            (_, Place::Slot(to)) => {
                let registers = self.registers.of(class);
                let spare = (self.spare & registers).first();
                let via = spare.or(registers.first()).expect("a class has registers");
                if spare.is_none() {
                    (self.out)(Step::Spill { from: via, to: borrowing_slot(class) });
                }
                (self.out)(load(from, via));
                (self.out)(Step::Spill { from: via, to });
                if spare.is_none() {
                    (self.out)(Step::Reload { from: borrowing_slot(class), to: via });
                }
            }
        }
    }
}

/// The step that brings a value into a register.
#[inline]
pub fn load(from: Source, to: Reg) -> Step {
    match from {
        Source::Place(Place::Reg(from)) => Step::Move { from, to },
        Source::Place(Place::Slot(from)) => Step::Reload { from, to },
        Source::Constant(constant) => Step::Make { constant, to },
    }
}
