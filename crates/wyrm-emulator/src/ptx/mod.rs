//! An interpreter of PTX.
//!
//! Blocks run one after another. Within one, each thread runs until a barrier, its end or the end of
//! its turn. Parameters live in a thread's local memory, with the variables of their function.

mod arithmetic;
mod convert;
mod parse;
mod program;
mod thread;

use anyhow::{Context, Result, ensure};

use self::program::{Function, Program, SHARED_START};
use self::thread::{State, Thread};
use crate::launch::{Argument, Launch, Outcome, points};
use crate::memory::{GARBAGE, Memory, put};

/// What the threads of a block share.
struct Block<'a> {
    program: &'a Program<'a>,
    launch: &'a Launch,
    id: [u32; 3],
    memory: &'a mut Memory,
    /// Starts at the address [`SHARED_START`].
    shared: Vec<u8>,
    instructions: u64,
}

/// Runs one kernel. An [`Argument::Local`] is passed as its offset in the module's dynamic shared
/// array, as wyrm's kernels expect. Without such an array it is an address, as clang's do.
pub fn run(text: &str, launch: &Launch) -> Result<Outcome> {
    ensure!(launch.offset == [0; 3], "CUDA has no global offset");
    let mut memory = Memory::default();
    let program = parse::program(text, &mut memory)?;
    let kernel = program.functions.get(&*launch.kernel).filter(|function| function.is_kernel);
    let kernel = kernel.with_context(|| format!("there is no kernel `{}`", launch.kernel))?;
    ensure!(kernel.block_size.is_none_or(|it| it == launch.local), "the kernel needs other blocks");
    ensure!(kernel.parameters.len() == launch.arguments.len(), "the argument count is wrong");

    let (mut buffers, mut shared_size) = (Vec::new(), program.shared_size);
    let mut frame = vec![GARBAGE; kernel.frame_size];
    for (slot, argument) in kernel.parameters.iter().zip(&launch.arguments) {
        let slot = &mut frame[slot.clone()];
        let size = if let Argument::Value(bytes) = argument { bytes.len() } else { 8 };
        ensure!(slot.len() == size, "a parameter of {} bytes is given {size}", slot.len());
        match argument {
            Argument::Buffer(bytes) => {
                buffers.push(memory.map(bytes.clone(), true));
                put(slot, buffers[buffers.len() - 1]);
            }
            Argument::Value(bytes) => slot.copy_from_slice(bytes),
            Argument::Local(size) => {
                let at = shared_size.next_multiple_of(128);
                put(slot, SHARED_START + at as u64 - program.dynamic_shared);
                shared_size = at + *size as usize;
            }
        }
    }

    let mut instructions = 0;
    for id in points(launch.group_counts()) {
        let (program, shared) = (&program, vec![GARBAGE; shared_size]);
        let mut block = Block { program, launch, id, memory: &mut memory, shared, instructions };
        block.run(kernel, &frame)?;
        instructions = block.instructions;
    }
    let buffers = buffers.into_iter().map(|address| memory.contents(address)).collect();
    Ok(Outcome { buffers, instructions, registers: 0 })
}

impl<'a> Block<'a> {
    fn run(&mut self, kernel: &'a Function<'a>, frame: &[u8]) -> Result<()> {
        let start = |id| Thread::new(id, kernel, frame.to_vec());
        let mut threads: Vec<_> = points(self.launch.local).map(start).collect();
        while !threads.is_empty() {
            for thread in &mut threads {
                thread.take_turn(self)?;
            }
            threads.retain(|thread| thread.state != State::Ended);
            if threads.iter().all(|thread| thread.state != State::Running) {
                let agree = threads.windows(2).all(|pair| pair[0].state == pair[1].state);
                ensure!(agree, "the threads of block {:?} wait at different barriers", self.id);
                threads.iter_mut().for_each(|thread| thread.state = State::Running);
            }
        }
        Ok(())
    }
}
