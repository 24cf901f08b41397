//! One thread: its registers and frames, control flow, and the instructions that reach memory.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::program::{Function, Instruction, LOCAL_WINDOW, Operand, SHARED_START, SHARED_WINDOW};
use super::{Block, arithmetic, convert};
use crate::launch::INSTRUCTION_LIMIT;
use crate::memory::{GARBAGE, number, put, within};

/// A thread yields after this many instructions, in case it spins on another.
const TURN: u32 = 10_000;
const FRAME_ALIGN: usize = 128;
const CALL_LIMIT: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    /// With the line of the barrier.
    AtBarrier(usize),
    Ended,
}

pub struct Thread<'a> {
    pub state: State,
    id: [u32; 3],
    local: Vec<u8>,
    frame: Frame<'a>,
    callers: Vec<Frame<'a>>,
}

struct Frame<'a> {
    function: &'a Function<'a>,
    pc: usize,
    registers: Vec<u64>,
    /// Where the frame starts in local memory, and where the caller wants the result.
    base: usize,
    result: usize,
}

impl<'a> Frame<'a> {
    fn new(function: &'a Function<'a>, base: usize, result: usize) -> Self {
        let registers = vec![u64::from_ne_bytes([GARBAGE; 8]); function.register_count];
        Self { function, pc: 0, registers, base, result }
    }

    fn place(&self, variable: &Range<usize>) -> Range<usize> {
        self.base + variable.start..self.base + variable.end
    }
}

impl<'a> Thread<'a> {
    pub fn new(id: [u32; 3], kernel: &'a Function<'a>, local: Vec<u8>) -> Self {
        Self {
            state: State::Running,
            id,
            local,
            frame: Frame::new(kernel, 0, 0),
            callers: Vec::new(),
        }
    }

    pub fn take_turn(&mut self, block: &mut Block<'a>) -> Result<()> {
        for _ in 0..TURN {
            if self.state != State::Running {
                break;
            }
            block.instructions += 1;
            ensure!(block.instructions < INSTRUCTION_LIMIT, "the kernel does not end");
            let x = self.frame.function.code.get(self.frame.pc).context("a function has no end")?;
            self.frame.pc += 1;
            self.execute(block, x).with_context(|| {
                format!(
                    "{} on line {}, in thread {:?} of block {:?}",
                    x.text, x.line, self.id, block.id
                )
            })?;
        }
        Ok(())
    }

    fn read(&self, block: &Block, operand: &Operand) -> Result<u64> {
        Ok(match operand {
            Operand::Register(register) => self.frame.registers[*register],
            Operand::Constant(value) => *value,
            Operand::Frame(offset) => (self.frame.base + offset) as u64,
            Operand::Not(predicate) => self.read(block, predicate)? & 1 ^ 1,
            Operand::Offset(base, offset) => self.read(block, base)?.wrapping_add_signed(*offset),
            Operand::Name(name) => self.special(block, name)?.into(),
            Operand::List(_) => bail!("a list is not a value"),
        })
    }

    fn special(&self, block: &Block, name: &str) -> Result<u32> {
        let (stem, axis) = name.split_once('.').unwrap_or((name, "x"));
        let ([x, y, z], [width, height, _]) = (self.id, block.launch.local);
        let values = match stem {
            "%tid" => self.id,
            "%ntid" => block.launch.local,
            "%ctaid" => block.id,
            "%nctaid" => block.launch.group_counts(),
            "%laneid" => [((z * height + y) * width + x) % 32; 3],
            "WARP_SZ" => [32; 3],
            _ => bail!("`{name}` is not declared"),
        };
        Ok(values["xyz".find(axis).context("there is no such axis")?])
    }

    fn write(&mut self, operand: &Operand, value: u64) -> Result<()> {
        match operand {
            Operand::Register(register) => self.frame.registers[*register] = value,
            Operand::Name("_") => {}
            _ => bail!("{operand:?} is not a register"),
        }
        Ok(())
    }

    fn execute(&mut self, block: &mut Block<'a>, x: &Instruction) -> Result<()> {
        if let Some(guard) = &x.guard
            && self.read(block, guard)? & 1 == 0
        {
            return Ok(());
        }
        match (x.opcode, &x.operands[..]) {
            ("ld" | "ldu", [target, address]) => self.load(block, x, lanes(target), address)?,
            ("st", [address, source]) => self.store(block, x, lanes(source), address)?,
            ("atom", [target, rest @ ..]) => {
                self.atomic(block, x, rest).and_then(|it| self.write(target, it))?
            }
            ("red", operands) => self.atomic(block, x, operands).map(drop)?,
            ("mov", [target, source]) => self.copy(block, x, lanes(target), lanes(source))?,
            ("bra", [Operand::Name(label)]) => self.jump(label)?,
            ("brx", [index, Operand::Name(table)]) => {
                let (table, index) =
                    (self.frame.function.tables.get(table), self.read(block, index)?);
                self.jump(
                    table.and_then(|it| it.get(index as u32 as usize)).context("no such target")?,
                )?;
            }
            ("call", operands) => self.call(block, operands)?,
            ("ret", []) => self.leave(),
            ("exit", []) => self.state = State::Ended,
            ("trap", []) => bail!("the kernel trapped"),
            ("bar" | "barrier", [_]) if x.has("sync") && !x.has("warp") => {
                self.state = State::AtBarrier(x.line)
            }
            ("membar" | "fence" | "prefetch", _) => {}
            (_, [target, sources @ ..]) => {
                let mut values = [0; 4];
                for (value, source) in values.iter_mut().zip(sources) {
                    *value = self.read(block, source)?;
                }
                let result = match x.opcode {
                    "cvt" => Ok(convert::number(x, values)),
                    "cvta" | "isspacep" => convert::address(x, values[0]),
                    _ => arithmetic::compute(x, values),
                };
                self.write(target, result?)?;
            }
            _ => bail!("unknown instruction"),
        }
        Ok(())
    }

    /// `mov`, which also packs and unpacks.
    fn copy(
        &mut self,
        block: &Block,
        x: &Instruction,
        to: &[Operand],
        from: &[Operand],
    ) -> Result<()> {
        let (mut value, width) = (0, x.ty.bits as usize / from.len());
        for (index, source) in from.iter().enumerate() {
            value |= (self.read(block, source)? & u64::MAX >> (64 - width)) << (index * width);
        }
        let width = x.ty.bits as usize / to.len();
        to.iter()
            .enumerate()
            .try_for_each(|(index, target)| self.write(target, value >> (index * width)))
    }

    fn jump(&mut self, label: &str) -> Result<()> {
        self.frame.pc = *self.frame.function.labels.get(label).context("there is no such label")?;
        Ok(())
    }

    fn call(&mut self, block: &Block<'a>, operands: &[Operand]) -> Result<()> {
        let (result, rest) = match operands {
            [Operand::List(results), rest @ ..] => (self.read(block, &results[0])? as usize, rest),
            _ => (0, operands),
        };
        let [Operand::Name(name), rest @ ..] = rest else { bail!("the callee is not named") };
        let callee = block
            .program
            .functions
            .get(*name)
            .with_context(|| format!("`{name}` is not defined"))?;
        ensure!(self.callers.len() < CALL_LIMIT, "calls are nested too deeply");
        let frame = Frame::new(callee, self.local.len().next_multiple_of(FRAME_ALIGN), result);
        self.local.resize(frame.base + callee.frame_size, GARBAGE);
        for (parameter, argument) in callee.parameters.iter().zip(rest.iter().flat_map(lanes)) {
            let from = self.read(block, argument)? as usize;
            self.local.copy_within(from..from + parameter.len(), frame.place(parameter).start);
        }
        self.callers.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    fn leave(&mut self) {
        let Some(caller) = self.callers.pop() else { return self.state = State::Ended };
        let callee = std::mem::replace(&mut self.frame, caller);
        self.local.copy_within(callee.place(&callee.function.result), callee.result);
        self.local.truncate(self.frame.base + self.frame.function.frame_size);
    }

    /// The `count` elements that an instruction accesses.
    fn bytes<'b>(
        &'b mut self,
        block: &'b mut Block,
        x: &Instruction,
        address: &Operand,
        count: usize,
    ) -> Result<&'b mut [u8]> {
        let (address, size) = (self.read(block, address)?, count * x.ty.size());
        ensure!(address.is_multiple_of(size as u64), "the address {address:#x} is not aligned");
        let is_generic =
            !["global", "const", "shared", "local", "param"].iter().any(|it| x.has(it));
        let (window, offset) =
            if is_generic { (address >> 48 << 48, address % (1 << 48)) } else { (0, address) };
        if x.has("shared") || window == SHARED_WINDOW {
            let offset = (offset as u32).wrapping_sub(SHARED_START as u32);
            within(&mut block.shared, offset.into(), size, "shared memory")
        } else if x.has("local") || x.has("param") || window == LOCAL_WINDOW {
            ensure!(matches!(x.opcode, "ld" | "st"), "local memory has no atomics");
            within(&mut self.local, offset, size, "local memory")
        } else {
            block.memory.access(address, size, !matches!(x.opcode, "ld" | "ldu"))
        }
    }

    fn load(
        &mut self,
        block: &mut Block,
        x: &Instruction,
        targets: &[Operand],
        address: &Operand,
    ) -> Result<()> {
        let bytes = self.bytes(block, x, address, targets.len())?;
        let values: Vec<_> = bytes.chunks(x.ty.size()).map(|it| x.ty.integer(number(it))).collect();
        targets.iter().zip(values).try_for_each(|(target, value)| self.write(target, value as u64))
    }

    fn store(
        &mut self,
        block: &mut Block,
        x: &Instruction,
        sources: &[Operand],
        address: &Operand,
    ) -> Result<()> {
        let values = sources.iter().map(|it| self.read(block, it)).collect::<Result<Vec<_>>>()?;
        let bytes = self.bytes(block, x, address, sources.len())?;
        bytes.chunks_mut(x.ty.size()).zip(values).for_each(|(bytes, value)| put(bytes, value));
        Ok(())
    }

    /// Returns the old value.
    fn atomic(&mut self, block: &mut Block, x: &Instruction, operands: &[Operand]) -> Result<u64> {
        let [address, first, ..] = operands else { bail!("an operand is missing") };
        let values = [self.read(block, first)?, self.read(block, &operands[operands.len() - 1])?];
        let bytes = self.bytes(block, x, address, 1)?;
        let old = number(bytes);
        put(bytes, arithmetic::update(x, old, values)?);
        Ok(old)
    }
}

/// The members of a list, or the operand alone.
fn lanes<'o, 'a>(operand: &'o Operand<'a>) -> &'o [Operand<'a>] {
    match operand {
        Operand::List(members) => members,
        single => std::slice::from_ref(single),
    }
}
