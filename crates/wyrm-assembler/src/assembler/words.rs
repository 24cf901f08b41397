//! What machines with instructions of fixed size need: pools of literals, and the mapping symbols
//! that tell a disassembler where such data interrupts the code.

use object::elf;
use wyrm_object::{Gap, Label, Position};

use super::Assembler;
use crate::error::Fault;
use crate::expression::Expr;
use crate::scanner::Scanner;
use crate::sections::Place;
use crate::symbols::Value;

fn bytes(position: Position) -> u32 {
    position.gaps_and_bytes().1
}

impl Assembler<'_> {
    /// Appends an instruction, and notes for the mapping symbols that it is one.
    pub fn append_instruction(&mut self, instruction: &[u8; 4]) {
        let subsection = self.sections.subsection();
        let start = subsection.stream.position();
        subsection.stream.bytes.extend_from_slice(instruction);
        let end = subsection.stream.position();
        match subsection.words.runs.last_mut() {
            Some(run) if bytes(run[1]) == bytes(start) => run[1] = end,
            _ => subsection.words.runs.push([start, end]),
        }
        subsection.alignment = subsection.alignment.max(4);
    }

    /// `.inst`: an instruction that is given as a number.
    pub(crate) fn raw_instruction(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let bits = u32::try_from(self.constant(scanner)?).map_err(|_| "expected 32 bits")?;
        self.note_instruction();
        self.append_instruction(&bits.to_le_bytes());
        Ok(())
    }

    /// The label of `size` bytes in the next pool that hold this value.
    pub fn literal(&mut self, value: Expr, size: usize) -> Label {
        self.remember_statement();
        let label = self.symbols.nameless(Value::Undefined);
        self.sections.subsection().words.literals.push((label, value, size));
        label
    }

    /// `.ltorg`: places the literals that the current subsection has gathered.
    pub(crate) fn write_pool(&mut self) -> Result<(), Fault> {
        for (label, value, size) in std::mem::take(&mut self.sections.subsection().words.literals) {
            let (subsection, alignment) = (self.sections.subsection(), size as u64);
            subsection.alignment = subsection.alignment.max(alignment);
            subsection.stream.push_gap(Gap::Padding {
                alignment,
                max_skip: u32::MAX,
                is_code: false,
            });
            self.symbols.define(label, Value::Label(self.sections.here()))?;
            self.datum(value, size)?;
        }
        Ok(())
    }

    /// Ends every subsection with its pool.
    pub(crate) fn write_last_pools(&mut self) -> Result<(), Fault> {
        (0..self.sections.subsections.len() as u32).try_for_each(|index| {
            self.sections.current = index;
            self.write_pool()?;
            let subsection = self.sections.subsection();
            subsection.words.length = bytes(subsection.stream.position());
            Ok(())
        })
    }

    /// The name, section and offset of each mapping symbol. Valid after layout.
    pub(crate) fn mapping_symbols(&self) -> Vec<(&'static [u8], usize, u64)> {
        let mut all = Vec::new();
        for (it, subsection) in self.sections.subsections.iter().zip(0..) {
            let mut add = |name: &'static [u8], position| {
                let (section, offset) = self.sections.address(Place { subsection, position });
                all.push((name, section, offset));
            };
            let (Some(first), true) =
                (it.words.runs.first(), self.sections.sections[it.section].has(elf::SHF_EXECINSTR))
            else {
                continue;
            };
            if bytes(first[0]) > 0 {
                add(b"$d", Position::START);
            }
            for &[start, end] in &it.words.runs {
                add(b"$x", start);
                if bytes(end) < it.words.length {
                    add(b"$d", end);
                }
            }
        }
        all
    }
}
