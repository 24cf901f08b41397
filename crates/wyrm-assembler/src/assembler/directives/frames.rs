//! The `.cfi` directives, which say how to unwind each function.
//!
//! A rule is encoded as soon as it is read. Only the distances between rules wait for the layout.

use object::elf;
use wyrm_object::{
    Cfi, EncodedPointer, Fixup, Label, Position, Script, SectionAttributes, SymbolId, Target,
    UnwindProperties, UnwindReader, UnwindTable, write_uleb128,
};

use crate::assembler::Assembler;
use crate::error::{Fault, show};
use crate::scanner::Scanner;
use crate::sections::{Place, SectionKey};
use crate::source::Location;

/// The pointer encoding that stands for no pointer.
const OMITTED: i64 = 0xff;

pub(crate) struct Frames {
    readers: Vec<UnwindReader>,
    open: Option<Frame>,
    /// Each with its end.
    closed: Vec<(Frame, Position)>,
}

impl Default for Frames {
    fn default() -> Self {
        Self { readers: vec![UnwindReader::Runtime], open: None, closed: Vec::new() }
    }
}

struct Frame {
    location: Location,
    label: Label,
    start: Place,
    /// Its pointers name symbol number `n` as `SymbolId(n)`.
    properties: UnwindProperties,
    encoded: Vec<u8>,
    /// Where each rule takes effect, and where its encoding ends.
    rules: Vec<(Position, usize)>,
    /// The distance from the CFA's register to the CFA, and those that have been remembered.
    cfa_offset: i64,
    remembered: Vec<i64>,
}

impl Assembler<'_> {
    /// `name` is what follows `.cfi_`.
    pub(super) fn frame_directive(
        &mut self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
    ) -> Result<(), Fault> {
        let mut frame = match (name, self.frames.open.take()) {
            (b"sections", open) => {
                self.frames.open = open;
                return self.frame_sections(scanner);
            }
            (b"startproc", Some(_)) => {
                return Err("the previous '.cfi_startproc' is still open".into());
            }
            (b"startproc", None) => self.new_frame(scanner.eat_keyword(b"simple")),
            (_, None) => return Err("this directive needs a '.cfi_startproc' before it".into()),
            (_, Some(frame)) => frame,
        };
        let here = self.sections.here();
        if here.subsection != frame.start.subsection {
            return Err("this directive is not in the section of its '.cfi_startproc'".into());
        }
        let properties = &mut frame.properties;
        match name {
            b"startproc" => {}
            b"endproc" => {
                self.frames.closed.push((frame, here.position));
                return Ok(());
            }
            b"personality" => properties.personality = self.encoded_pointer(scanner)?,
            b"lsda" => properties.language_data = self.encoded_pointer(scanner)?,
            b"signal_frame" => properties.is_signal_frame = true,
            b"return_column" => {
                let register = self.dwarf_register(scanner)?.try_into();
                properties.return_address = Some(register.map_err(|_| "the number is too large")?);
            }
            _ => {
                self.frame_rule(name, scanner, &mut frame)?;
                frame.rules.push((here.position, frame.encoded.len()));
            }
        }
        self.frames.open = Some(frame);
        Ok(())
    }

    fn frame_sections(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        self.frames.readers.clear();
        self.list(scanner, |this, scanner| {
            let reader = match scanner.word() {
                b".eh_frame" => UnwindReader::Runtime,
                b".debug_frame" => UnwindReader::Debugger,
                other => return Err(format!("unsupported unwind section {}", show(other))),
            };
            this.frames.readers.retain(|&other| other != reader);
            this.frames.readers.push(reader);
            Ok(())
        })
    }

    fn new_frame(&mut self, is_simple: bool) -> Frame {
        let on_entry = self.conventions.architecture.frame_conventions().on_entry;
        let cfa_offset = on_entry.iter().find_map(|rule| match *rule {
            Cfi::DefCfa { offset, .. } if !is_simple => Some(offset.into()),
            _ => None,
        });
        Frame {
            location: self.location,
            label: self.label_here(),
            start: self.sections.here(),
            properties: UnwindProperties {
                starts_without_rules: is_simple,
                ..UnwindProperties::default()
            },
            encoded: Vec::new(),
            rules: Vec::new(),
            cfa_offset: cfa_offset.unwrap_or(0),
            remembered: Vec::new(),
        }
    }

    fn frame_rule(
        &mut self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        frame: &mut Frame,
    ) -> Result<(), Fault> {
        let conventions = self.conventions.architecture.frame_conventions();
        let out = &mut frame.encoded;
        match name {
            b"def_cfa_register" => {
                Cfi::DefCfaRegister(self.dwarf_register(scanner)?).encode(&conventions, out)
            }
            b"def_cfa" | b"def_cfa_offset" | b"adjust_cfa_offset" => {
                let register =
                    (name == b"def_cfa").then(|| self.register_and_comma(scanner)).transpose()?;
                let base = if name == b"adjust_cfa_offset" { frame.cfa_offset } else { 0 };
                frame.cfa_offset = base.saturating_add(self.constant(scanner)?);
                match (register, u32::try_from(frame.cfa_offset)) {
                    (Some(register), Ok(offset)) => {
                        Cfi::DefCfa { register, offset }.encode(&conventions, out)
                    }
                    (None, Ok(offset)) => Cfi::DefCfaOffset(offset).encode(&conventions, out),
                    // DW_CFA_def_cfa_sf and DW_CFA_def_cfa_offset_sf.
                    (_, Err(_)) => self.factored_rule(
                        out,
                        0x13 - u8::from(register.is_some()),
                        register,
                        frame.cfa_offset,
                    )?,
                }
            }
            b"offset" | b"rel_offset" | b"val_offset" => {
                let register = self.register_and_comma(scanner)?;
                let base = if name == b"rel_offset" { frame.cfa_offset } else { 0 };
                let offset = self.constant(scanner)?.saturating_sub(base);
                let is_whole = offset % i64::from(conventions.data_alignment) == 0;
                match i32::try_from(offset) {
                    // DW_CFA_val_offset_sf and DW_CFA_offset_extended_sf.
                    _ if name == b"val_offset" => {
                        self.factored_rule(out, 0x15, Some(register), offset)?
                    }
                    Ok(offset) if is_whole => {
                        Cfi::Offset { register, offset }.encode(&conventions, out)
                    }
                    _ => self.factored_rule(out, 0x11, Some(register), offset)?,
                }
            }
            b"restore" | b"undefined" | b"same_value" => loop {
                match (name, self.dwarf_register(scanner)?) {
                    (b"restore", register) => Cfi::Restore(register).encode(&conventions, out),
                    (b"undefined", register) => register_rule(out, 0x07, &[register]),
                    (_, register) => register_rule(out, 0x08, &[register]),
                }
                if !scanner.eat(b',') {
                    break;
                }
            },
            b"register" => register_rule(
                out,
                0x09,
                &[self.register_and_comma(scanner)?, self.dwarf_register(scanner)?],
            ),
            b"remember_state" => {
                frame.remembered.push(frame.cfa_offset);
                Cfi::RememberState.encode(&conventions, out);
            }
            b"restore_state" => {
                frame.cfa_offset = frame.remembered.pop().ok_or("no state has been remembered")?;
                Cfi::RestoreState.encode(&conventions, out);
            }
            b"window_save" | b"negate_ra_state" => out.push(0x2d),
            b"escape" => {
                out.push(self.constant(scanner)? as u8);
                while let Some(byte) = self.optional(scanner)? {
                    out.push(byte as u8);
                }
            }
            _ => return Err(format!("unsupported directive {}", show(&[b".cfi_", name].concat()))),
        }
        Ok(())
    }

    /// Encodes a rule whose last operand is a signed number of stack slots.
    fn factored_rule(
        &self,
        out: &mut Vec<u8>,
        opcode: u8,
        register: Option<u16>,
        offset: i64,
    ) -> Result<(), Fault> {
        let slot = i64::from(self.conventions.architecture.frame_conventions().data_alignment);
        if offset % slot != 0 {
            return Err(format!("the offset must be a multiple of {}", slot.abs()));
        }
        register_rule(out, opcode, register.as_slice());
        wyrm_object::write_sleb128(out, offset / slot);
        Ok(())
    }

    fn dwarf_register(&mut self, scanner: &mut Scanner<'_>) -> Result<u16, Fault> {
        match scanner.attempt(|ahead| self.machine.dwarf_register(ahead, self)) {
            Some(number) => Ok(number),
            None => self
                .constant(scanner)
                .ok()
                .and_then(|it| it.try_into().ok())
                .ok_or_else(|| "expected a register".into()),
        }
    }

    fn register_and_comma(&mut self, scanner: &mut Scanner<'_>) -> Result<u16, Fault> {
        let register = self.dwarf_register(scanner)?;
        scanner.expect(b',').map(|()| register)
    }

    /// Reads `encoding, symbol`.
    fn encoded_pointer(
        &mut self,
        scanner: &mut Scanner<'_>,
    ) -> Result<Option<EncodedPointer>, Fault> {
        let encoding = self.constant(scanner)?;
        if encoding == OMITTED {
            return Ok(None);
        }
        scanner.expect(b',')?;
        let value = self.expression(scanner)?;
        let symbol = self.branch_target(value).ok_or("expected a symbol")?;
        let pointer = u8::try_from(encoding)
            .ok()
            .and_then(|it| EncodedPointer::new(it, SymbolId(symbol.0).into()));
        pointer.map(Some).ok_or_else(|| "unsupported pointer encoding".into())
    }

    pub(crate) fn check_frame_is_closed(&mut self) -> Result<(), Fault> {
        let Some(frame) = &self.frames.open else { return Ok(()) };
        self.location = frame.location;
        Err("'.cfi_startproc' without '.cfi_endproc'".into())
    }

    /// Adds the tables as sections that need no layout.
    pub(crate) fn write_unwind_tables(&mut self) {
        let Frames { readers, closed, .. } = std::mem::take(&mut self.frames);
        for reader in readers.into_iter().filter(|_| !closed.is_empty()) {
            let mut table = UnwindTable::new(self.conventions.architecture, reader);
            for (frame, end) in &closed {
                let subsection = &self.sections.subsections[frame.start.subsection as usize];
                let (stream, shrinks) =
                    (&subsection.stream, &self.sections.sections[subsection.section].shrinks);
                let start = stream.offset(frame.start.position);
                let is_open = |a, b| shrinks.separate(subsection.start + a, subsection.start + b);
                let (mut rules, mut address, mut copied) = (Script::default(), start, 0);
                rules.is_open = is_open(start, stream.offset(*end));
                for &(position, rule_end) in &frame.rules {
                    let offset = stream.offset(position);
                    rules.advance(address - start, offset - start, is_open(address, offset));
                    rules.bytes.extend_from_slice(&frame.encoded[copied..rule_end]);
                    (address, copied) = (offset, rule_end);
                }
                table.add(
                    SymbolId(frame.label.0).into(),
                    stream.offset(*end) - start,
                    &frame.properties,
                    &rules,
                );
            }
            self.add_unwind_section(reader, table);
        }
    }

    fn add_unwind_section(&mut self, reader: UnwindReader, table: UnwindTable) {
        let name: &[u8] =
            if reader == UnwindReader::Runtime { b".eh_frame" } else { b".debug_frame" };
        let mut attributes = SectionAttributes::implied_by(name);
        if reader == UnwindReader::Runtime {
            attributes.elf_type = self.conventions.architecture.elf_unwind_section_type();
            attributes.flags = elf::SHF_ALLOC;
        }
        self.sections.enter(
            SectionKey { unique: Some(i64::MIN), ..SectionKey::named(name) },
            attributes,
            0,
        );
        let start = self.label_here();
        let subsection = self.sections.subsection();
        for fixup in table.fixups {
            let target = match fixup.target {
                Target::Symbol(id) => Label(id.0).into(),
                Target::After(..) => fixup.target,
                _ => start.into(),
            };
            subsection.stream.push_fixup(Fixup { target, ..fixup });
        }
        let (section, size) = (subsection.section, table.bytes.len() as u64);
        (subsection.stream.bytes, subsection.alignment, subsection.size) = (table.bytes, 8, size);
        self.sections.sections[section].size = size;
    }
}

fn register_rule(out: &mut Vec<u8>, opcode: u8, registers: &[u16]) {
    out.push(opcode);
    registers.iter().for_each(|&register| write_uleb128(out, register.into()));
}
