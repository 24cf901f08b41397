//! Describes an x86-64 object file as text that leaves out what an assembler is free to choose.
//!
//! Assemblers differ in their padding, in which jumps they shorten, and in which references they
//! leave to the linker. So a place in code is named by the number of instructions before it, and a
//! reference by the place that it leads to.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind};
use object::{
    File, Object, ObjectComdat, ObjectSection, ObjectSymbol, Relocation, RelocationFlags,
    RelocationKind, RelocationTarget, Section, SectionIndex, SectionKind, Symbol, SymbolKind,
    SymbolSection,
};

pub struct Inspector<'a> {
    file: File<'a>,
    /// The instructions of each code section, other than padding.
    code: HashMap<SectionIndex, Vec<Instruction>>,
}

impl<'a> Inspector<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let (file, mut code) = (File::parse(bytes)?, HashMap::new());
        for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
            let decoded = Decoder::new(64, section.data()?, DecoderOptions::NONE).into_iter();
            code.insert(section.index(), decoded.filter(|it| !is_padding(it)).collect());
        }
        Ok(Self { file, code })
    }

    /// Where the instructions of `.text` are.
    pub fn addresses(&self) -> Vec<u64> {
        let text = self.file.section_by_name(".text").and_then(|it| self.code.get(&it.index()));
        text.into_iter().flatten().map(Instruction::ip).collect()
    }

    /// The symbols and sections, except for unwind tables and debug information.
    pub fn describe(&self) -> Result<Vec<String>> {
        let is_listed = |symbol: &Symbol<'_, '_>| {
            symbol.kind() != SymbolKind::Section
                && symbol
                    .name()
                    .is_ok_and(|it| !it.starts_with(".L") && it != "_GLOBAL_OFFSET_TABLE_")
        };
        let mut lines: Vec<_> =
            self.file.symbols().filter(is_listed).map(|it| self.symbol(&it)).collect();
        lines.sort();

        let mut sections: Vec<_> = self.file.sections().filter(has_contents).collect();
        sections.sort_by_key(|section| {
            (section.kind() != SectionKind::Text, self.title(section.index()))
        });
        let mut mentioned = BTreeSet::new();
        for section in sections {
            lines.push(format!(
                "{} {:?} aligned {}",
                self.title(section.index()),
                section.flags(),
                section.align()
            ));
            let relocations: BTreeMap<_, _> = section.relocations().collect();
            if let Some(code) = self.code.get(&section.index()) {
                lines.extend(
                    code.iter()
                        .map(|it| self.instruction(&section, it, &relocations, &mut mentioned)),
                );
                continue;
            }
            lines.push(format!("{} bytes", section.size()));
            lines.extend(section.data()?.chunks(32).map(|bytes| format!("{bytes:02x?}")));
            for (&offset, relocation) in &relocations {
                // An entry of a jump table counts from the table, which some instruction mentions.
                let index = section.index().0;
                let table = mentioned.range((index, 0)..=(index, offset)).next_back();
                let bias = table
                    .filter(|_| is_distance(relocation))
                    .map_or(0, |it| it.1.wrapping_sub(offset));
                lines.push(format!(
                    "{offset}: {}",
                    self.reference(relocation, bias, &mut BTreeSet::new())
                ));
            }
        }
        Ok(lines)
    }

    fn title(&self, index: SectionIndex) -> String {
        let section = self.file.section_by_index(index).expect("the section exists");
        let group = self.file.comdats().find(|group| group.sections().any(|it| it == index));
        format!(
            "{}{}",
            section.name().unwrap_or("?"),
            group.and_then(|it| it.name().ok()).map_or(String::new(), |it| format!("[{it}]"))
        )
    }

    fn place(&self, section: SectionIndex, offset: u64) -> String {
        let rank =
            self.code.get(&section).map(|code| code.partition_point(|it| it.ip() < offset) as u64);
        format!("{}+{}", self.title(section), rank.unwrap_or(offset))
    }

    fn symbol(&self, symbol: &Symbol<'_, '_>) -> String {
        let (start, size) = (symbol.address(), symbol.size());
        let extent = match symbol.section() {
            SymbolSection::Section(index) => {
                format!("{} to {}", self.place(index, start), self.place(index, start + size))
            }
            other => format!("{other:?} {start} {size}"),
        };
        format!("{} {:?} {extent}", symbol.name().unwrap_or("?"), symbol.flags())
    }

    /// `bias` is the distance from the field to the address that it counts from.
    fn reference(
        &self,
        relocation: &Relocation,
        bias: u64,
        mentioned: &mut BTreeSet<(usize, u64)>,
    ) -> String {
        let RelocationTarget::Symbol(index) = relocation.target() else { return "?".into() };
        let symbol = self.file.symbol_by_index(index).expect("the symbol exists");
        let offset = bias.wrapping_add_signed(relocation.addend());
        let target = match symbol.section_index().filter(|_| !symbol.is_weak()) {
            Some(section) => {
                let offset = symbol.address().wrapping_add(offset);
                mentioned.insert((section.0, offset));
                self.place(section, offset)
            }
            None => format!("{}+{offset}", symbol.name().unwrap_or("?")),
        };
        match relocation.flags() {
            RelocationFlags::Elf { r_type } if !is_distance(relocation) => {
                format!("{target} as {r_type:?}")
            }
            _ => target,
        }
    }

    fn instruction(
        &self,
        section: &Section<'_, '_>,
        inst: &Instruction,
        relocations: &BTreeMap<u64, Relocation>,
        mentioned: &mut BTreeSet<(usize, u64)>,
    ) -> String {
        let is_relative =
            inst.is_ip_rel_memory_operand() || inst.op0_kind() == OpKind::NearBranch64;
        let mut references: Vec<_> = (relocations.range(inst.ip()..inst.next_ip()))
            .map(|(field, it)| {
                self.reference(it, if is_relative { inst.next_ip() - field } else { 0 }, mentioned)
            })
            .collect();
        if is_relative && references.is_empty() {
            references.push(self.place(section.index(), inst.memory_displacement64()));
        }
        let mut operands: Vec<_> = (0..inst.op_count()).map(|index| operand(inst, index)).collect();
        if matches!(inst.mnemonic(), Mnemonic::Xchg | Mnemonic::Test) {
            operands.sort();
        }
        let prefixes = [inst.has_lock_prefix(), inst.has_rep_prefix(), inst.has_repne_prefix()];
        format!(
            "{:?} {operands:?} {references:?} {prefixes:?} {:?}",
            inst.mnemonic(),
            inst.segment_prefix()
        )
    }
}

fn operand(inst: &Instruction, index: u32) -> String {
    match inst.op_kind(index) {
        OpKind::Register => format!("{:?}", inst.op_register(index)),
        OpKind::Memory => {
            let displacement =
                if inst.is_ip_rel_memory_operand() { 0 } else { inst.memory_displacement64() };
            let index = (inst.memory_index(), inst.memory_index_scale());
            format!("{:?} {:?} {index:?} {displacement}", inst.memory_size(), inst.memory_base())
        }
        kind => inst.try_immediate(index).map_or(format!("{kind:?}"), |number| number.to_string()),
    }
}

fn is_padding(inst: &Instruction) -> bool {
    inst.mnemonic() == Mnemonic::Nop
}

fn is_distance(relocation: &Relocation) -> bool {
    matches!(relocation.kind(), RelocationKind::Relative | RelocationKind::PltRelative)
}

fn has_contents(section: &Section<'_, '_>) -> bool {
    let name = section.name().unwrap_or("?");
    section.size() > 0
        && section.kind() != SectionKind::Metadata
        && name != ".eh_frame"
        && !name.starts_with(".debug")
}
