//! An emulator of RDNA3 (gfx1100) in wave32, which loads a code object as the HSA runtime does.
//!
//! Work-groups run one after another. Within one, each wave runs until a barrier, its end or the end
//! of its turn. Memory operations take effect at once, but [`waits`] remembers them until the code
//! has waited, and faults on any use that hardware would not have served yet.

mod division;
mod loader;
mod memory;
mod operations;
mod packed;
mod scalar;
mod vector;
mod waits;
mod wave;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

use self::loader::Kernel;
use self::wave::{LANES, State, Wave};
use crate::launch::{INSTRUCTION_LIMIT, Launch, Outcome, points};
use crate::memory::{GARBAGE, Memory, number};

/// A wave yields after this many instructions, in case it spins on another.
const TURN: u32 = 10_000;

/// Runs one kernel of a loadable code object.
pub fn run(code_object: &[u8], launch: &Launch) -> Result<Outcome> {
    let mut memory = Memory::default();
    let kernel = Kernel::load(code_object, launch, &mut memory)?;
    let mut instructions = 0;
    for id in points(launch.group_counts()) {
        let local = vec![GARBAGE; kernel.local_size as usize];
        let unfinished = FxHashMap::default();
        let mut group = Group { memory: &mut memory, local, unfinished, instructions };
        group.run(&kernel, launch, id)?;
        instructions = group.instructions;
    }
    let buffers = kernel.buffers.iter().map(|&address| memory.contents(address)).collect();
    Ok(Outcome { buffers, instructions, registers: kernel.declared_registers })
}

/// What the waves of a work-group share.
struct Group<'a> {
    memory: &'a mut Memory,
    local: Vec<u8>,
    /// The flat addresses of stores that were still on their way at the last barrier, and the wave
    /// that made each.
    unfinished: FxHashMap<u64, usize>,
    instructions: u64,
}

impl Group<'_> {
    fn run(&mut self, kernel: &Kernel, launch: &Launch, id: [u32; 3]) -> Result<()> {
        let items: Vec<_> = points(launch.local).collect();
        let start = |(index, items)| kernel.start_wave(index, id, items);
        let mut waves: Vec<_> = items.chunks(LANES).enumerate().map(start).collect();
        while waves.iter().any(|wave| wave.state != State::Ended) {
            for wave in &mut waves {
                self.take_turn(wave).with_context(|| {
                    let (at, index) = (wave.instruction_address - kernel.base, wave.index);
                    format!("{} at {at:#x}, in wave {index} of group {id:?}", launch.kernel)
                })?;
            }
            if waves.iter().all(|wave| wave.state != State::Running) {
                self.unfinished.clear();
                for wave in waves.iter_mut().filter(|wave| wave.state == State::AtBarrier) {
                    wave.state = State::Running;
                    self.unfinished.extend(wave.waits.stores().map(|at| (at, wave.index)));
                }
            }
        }
        Ok(())
    }

    fn take_turn(&mut self, wave: &mut Wave) -> Result<()> {
        for _ in 0..TURN {
            if wave.state != State::Running {
                break;
            }
            self.instructions += 1;
            ensure!(self.instructions < INSTRUCTION_LIMIT, "the kernel does not end");
            self.step(wave)?;
        }
        Ok(())
    }

    fn fetch(&mut self, wave: &mut Wave) -> Result<Word> {
        wave.pc += 4;
        Ok(Word(number(self.memory.access(wave.pc - 4, 4, false)?)))
    }

    fn step(&mut self, wave: &mut Wave) -> Result<()> {
        wave.instruction_address = wave.pc;
        let first = self.fetch(wave)?;
        let format = first.field(26, 6);
        let word = match format {
            0b110000.. => Word(first.0 | self.fetch(wave)?.0 << 32),
            _ => first,
        };
        // The literal counts as part of the instruction only once an operand reads it.
        let literal = self.memory.access(wave.pc, 4, false).ok();
        wave.literal = literal.map(|bytes| (number(bytes) as u32, wave.pc + 4));
        match format {
            ..0b100000 => vector::short(wave, word),
            0b100000..0b110000 => {
                self.instructions -= u64::from(scalar::is_hint(word));
                scalar::execute(wave, word)
            }
            0b110010 => vector::dual(wave, word),
            0b110011 if word.field(24, 2) == 0 => packed::execute(wave, word),
            0b110101 => vector::long(wave, word),
            0b110110 => memory::local(self, wave, word),
            0b110111 => memory::flat(self, wave, word),
            0b111000 => memory::invalidate(word),
            0b111101 => memory::scalar(self, wave, word),
            _ => word.unknown(),
        }
    }
}

/// The bits of an instruction, without its literal.
#[derive(Clone, Copy)]
struct Word(u64);

impl Word {
    fn field(self, lowest: u32, width: u32) -> u32 {
        (self.0 >> lowest & ((1 << width) - 1)) as u32
    }

    fn bit(self, index: u32) -> bool {
        self.field(index, 1) == 1
    }

    fn unknown<T>(self) -> Result<T> {
        bail!("unknown instruction {:08X} {:08X}", self.0 as u32, self.0 >> 32)
    }
}
