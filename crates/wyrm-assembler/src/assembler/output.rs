//! Evaluates the fixups of the laid-out sections, and hands the rest to the object writer.

use std::borrow::Cow;

use object::elf;
use wyrm_object::{
    Binding, FinishedChunk, Fixup, FixupKind, Format, Label, Object, Section, SectionAttributes,
    SectionKind, Symbol, SymbolId, SymbolKind, Target,
};

use super::Assembler;
use crate::error::{Fault, show};
use crate::evaluate::{Evaluator, Resolved, Stage, Term};
use crate::source::Location;
use crate::symbols::Value;

/// A fault, and the statement that it is blamed on if one is known.
type Blamed = (Option<Location>, Fault);

/// What is left of a subsection or a section once its gaps are filled.
#[derive(Default)]
struct Flat {
    bytes: Vec<u8>,
    fixups: Vec<Fixup>,
}

impl Assembler<'_> {
    pub(crate) fn write_object(&mut self) -> Result<Vec<u8>, Fault> {
        self.apply_versions()?;
        let mut flats = Vec::with_capacity(self.sections.subsections.len());
        for subsection in &mut self.sections.subsections {
            let flat = subsection.stream.flatten(self.conventions.architecture);
            let (bytes, fixups) = flat.map_err(|error| error.to_string())?;
            flats.push(Flat { bytes, fixups });
        }
        for filler in &self.fillers {
            self.location = filler.location;
            self.fill(filler, &mut flats[filler.place.subsection as usize].bytes)?;
        }
        for (index, flat) in flats.iter_mut().enumerate() {
            self.resolve_fixups(index, flat).map_err(|blamed| self.blame(blamed))?;
        }
        Writer::new(self).write(flats).map_err(|blamed| self.blame(blamed))
    }

    fn blame(&mut self, (location, fault): Blamed) -> Fault {
        self.location = location.unwrap_or(self.location);
        fault
    }

    /// Fills in the fields whose values are known. The other fixups are left with offsets in the
    /// section and with symbols that the linker can be told about.
    fn resolve_fixups(&mut self, index: usize, flat: &mut Flat) -> Result<(), Blamed> {
        let subsection = &self.sections.subsections[index];
        let mut evaluator = self.evaluator(Stage::Linked);
        let mut kept = Vec::new();
        for fixup in &flat.fixups {
            let blame = |fault| {
                let offset = |position| subsection.stream.offset(position);
                let passed =
                    subsection.statements.partition_point(|it| offset(it.0) <= fixup.offset);
                (subsection.statements[..passed].last().map(|it| it.1), fault)
            };
            let placed = Fixup { offset: subsection.start + fixup.offset, ..*fixup };
            if let Target::After(..) = fixup.target {
                kept.push(placed);
                continue;
            }
            let expr = crate::Expr { number: fixup.addend, ..symbol_of(fixup.target).into() };
            let value = evaluator.evaluate(expr).map_err(blame)?;
            let field = &mut flat.bytes[fixup.offset as usize..];
            kept.extend(self.resolve(placed, value, subsection.section, field).map_err(blame)?);
        }
        for fixup in kept.iter().filter(|fixup| fixup.kind.is_thread_local()) {
            self.symbols[symbol_of(fixup.target)].kind = SymbolKind::ThreadLocal;
        }
        flat.fixups = kept;
        Ok(())
    }

    fn resolve(
        &self,
        mut fixup: Fixup,
        Resolved { plus, minus, mut number }: Resolved,
        section: usize,
        field: &mut [u8],
    ) -> Result<Option<Fixup>, Fault> {
        let distance_to = |term: Term| {
            let here =
                (section as u64, self.sections.sections[section].shrinks.stretch(fixup.offset));
            let address = term.address.filter(|address| (address.area, address.stretch) == here)?;
            Some(address.offset.wrapping_sub(fixup.offset) as i64)
        };
        let is_missing = |term: &Term| {
            self.symbols[term.symbol].is_temporary && self.symbols[term.symbol].is_undefined()
        };
        if let Some(term) = plus.into_iter().chain(minus).find(is_missing) {
            return Err(format!("undefined local label {}", self.symbols.show(term.symbol)));
        }
        let size = fixup.kind.size();
        let is_absolute =
            [FixupKind::absolute(size), FixupKind::Absolute32Signed].contains(&fixup.kind);
        let mut store = |kind: FixupKind, value| {
            kind.store(value, field).map(|()| None).map_err(|it| it.to_string())
        };
        let plus = match (plus, minus.map(distance_to)) {
            (None, None)
                if is_absolute || matches!(fixup.kind, FixupKind::A64(it) if it.takes_number()) =>
            {
                return store(fixup.kind, number);
            }
            (None, _) => return Err("expected an address".into()),
            (Some(plus), None) => plus,
            (Some(plus), Some(_)) if is_absolute && self.conventions.architecture.relaxes() => {
                let (target, minus) = (plus.symbol.into(), minus.map(|it| it.symbol.into()));
                return Ok(Some(Fixup { target, minus, addend: number, ..fixup }));
            }
            // Subtracting a nearby label makes the field relative to itself.
            (Some(plus), Some(Some(distance))) if is_absolute || fixup.kind == FixupKind::Plt32 => {
                number = number.wrapping_sub(distance);
                fixup.kind = if is_absolute { FixupKind::relative(size) } else { fixup.kind };
                plus
            }
            (Some(_), Some(_)) => {
                return Err(wyrm_object::Error::DifferenceAcrossSections.to_string());
            }
        };
        match distance_to(plus) {
            Some(distance)
                if fixup.kind.is_distance() && !self.symbols[plus.symbol].binds_late() =>
            {
                store(fixup.kind, number.wrapping_add(distance))
            }
            _ => Ok(Some(Fixup { target: plus.symbol.into(), addend: number, ..fixup })),
        }
    }
}

fn symbol_of(target: Target) -> Label {
    let Target::Label(id) = target else { unreachable!("streams refer to symbols as labels") };
    id
}

struct Writer<'a> {
    assembler: &'a Assembler<'a>,
    evaluator: Evaluator<'a>,
    object: Object<'a>,
    /// A private symbol at the start of each section. The others are defined as aliases of these.
    section_symbols: Vec<SymbolId>,
    /// The object's number for each symbol that it has been told about.
    declared: Vec<Option<SymbolId>>,
    /// The value of each symbol's `.size`.
    sizes: Vec<Option<u64>>,
}

impl<'a> Writer<'a> {
    fn new(assembler: &'a Assembler<'a>) -> Self {
        let mut object =
            Object::new(assembler.conventions.architecture, Format::Elf, &assembler.source_name);
        object.identify(assembler.machine.identity());
        let private =
            |_| object.declare(Symbol::new(&b""[..], Binding::Private, SymbolKind::Unknown));
        let section_symbols = assembler.sections.sections.iter().map(private).collect();
        let (evaluator, count) =
            (assembler.evaluator(Stage::LaidOut), assembler.symbols.ids().len());
        Self {
            assembler,
            evaluator,
            object,
            section_symbols,
            declared: vec![None; count],
            sizes: vec![None; count],
        }
    }

    fn write(mut self, mut flats: Vec<Flat>) -> Result<Vec<u8>, Blamed> {
        let Assembler { symbols, postponed, .. } = self.assembler;
        for &(id, size, location) in &postponed.sizes {
            let size = self.evaluator.constant(size).map_err(|fault| (Some(location), fault))?;
            self.sizes[id.0 as usize] = Some(size as u64);
        }
        for &(id, location) in &postponed.assignments {
            self.evaluator.evaluate(id.into()).map_err(|fault| (Some(location), fault))?;
        }
        let unblamed = |fault| (None, fault);
        for id in symbols.ids().filter(|&id| !symbols[id].is_temporary || symbols[id].binds_late())
        {
            self.list(id).map_err(unblamed)?;
        }
        for (name, section, offset) in self.assembler.mapping_symbols() {
            let mark = self.object.declare(Symbol::new(name, Binding::Local, SymbolKind::Unknown));
            self.object.define_alias(mark, self.section_symbols[section], offset as i64, 0);
        }
        if let Some(files) = self.assembler.lines.table_files() {
            self.object.set_line_files(files);
        }
        for (index, rows) in self.assembler.line_rows().iter().enumerate() {
            let mut chunk = self.chunk(index, &mut flats).map_err(unblamed)?;
            chunk.set_lines(rows);
            let section = self.section(index).map_err(unblamed)?;
            self.object.define(self.section_symbols[index], section, chunk);
        }
        self.object.finish().map_err(|error| unblamed(error.to_string()))
    }

    /// Puts a named symbol in the symbol table, if it is something that the table can hold.
    fn list(&mut self, id: Label) -> Result<(), Fault> {
        let symbol = &self.assembler.symbols[id];
        let value = self.evaluator.evaluate(id.into())?;
        match symbol.value {
            Value::Undefined if symbol.binding == Some(Binding::Global) => {
                let declared = self.declare(id)?;
                self.object.require(declared);
            }
            Value::Label(_) | Value::Common { .. } => _ = self.declare(id)?,
            Value::Equated(_) if value.constant().is_some() || value.address().is_some() => {
                self.declare(id)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn declare(&mut self, id: Label) -> Result<SymbolId, Fault> {
        if let Some(declared) = self.declared[id.0 as usize] {
            return Ok(declared);
        }
        let Assembler { symbols, sections, .. } = self.assembler;
        let (symbol, value) = (&symbols[id], self.evaluator.evaluate(id.into())?);
        let (binding, name) = match (symbol.binding, symbol.value, symbols.name(id)) {
            (Some(binding @ (Binding::Global | Binding::Weak)), _, name) => (binding, name),
            // Only `.weakref` leads to a symbol that no expression has named.
            (_, Value::Undefined, name) if !symbol.is_used => (Binding::Weak, name),
            (_, Value::Undefined | Value::Common { .. }, name) => (Binding::Global, name),
            (.., name) if symbol.is_temporary => {
                (Binding::Private, name.strip_prefix(b".L").unwrap_or(name))
            }
            (.., name) => (Binding::Local, name),
        };
        let (mut kind, size) = self.kind_and_size(id);
        if value.address().is_some_and(|it| sections.sections[it.area as usize].has(elf::SHF_TLS)) {
            kind = SymbolKind::ThreadLocal;
        }
        let declared = self
            .object
            .declare(Symbol { visibility: symbol.visibility, ..Symbol::new(name, binding, kind) });
        match (symbol.value, value.constant(), value.address()) {
            (Value::Common { size, alignment }, ..) => {
                self.object.define_common(declared, size, alignment)
            }
            (_, Some(number), _) => self.object.define_absolute(declared, number as u64, size),
            (_, _, Some(address)) => {
                let section = self.section_symbols[address.area as usize];
                self.object.define_alias(declared, section, address.offset as i64, size);
            }
            _ => {}
        }
        self.declared[id.0 as usize] = Some(declared);
        Ok(declared)
    }

    /// An alias has those of its original, unless it was given its own. Evaluation has already
    /// shown that the chain ends.
    fn kind_and_size(&self, id: Label) -> (SymbolKind, u64) {
        let symbols = &self.assembler.symbols;
        let chain = || {
            std::iter::successors(Some(id), |&id| match symbols[id].value {
                Value::Equated(original) => original.symbol,
                _ => None,
            })
        };
        let kind = chain().map(|id| symbols[id].kind).find(|&kind| kind != SymbolKind::Unknown);
        (
            kind.unwrap_or(SymbolKind::Unknown),
            chain().find_map(|id| self.sizes[id.0 as usize]).unwrap_or(0),
        )
    }

    /// Joins the subsections of a section.
    fn chunk(&mut self, index: usize, flats: &mut [Flat]) -> Result<FinishedChunk, Fault> {
        let Assembler { sections, conventions, .. } = self.assembler;
        let section = &sections.sections[index];
        let (mut whole, mut alignment, mut end) = (Flat::default(), 1, 0);
        for &(_, member) in &section.subsections {
            let subsection = &sections.subsections[member as usize];
            let Flat { bytes, fixups } = std::mem::take(&mut flats[member as usize]);
            alignment = alignment.max(subsection.alignment);
            if section.is_zeroed() {
                if !fixups.is_empty() || bytes.iter().any(|&byte| byte != 0) {
                    return Err(format!("section {} can hold only zeros", show(&section.key.name)));
                }
                continue;
            } else if section.size > u32::MAX.into() {
                return Err(wyrm_object::Error::TooLarge.to_string());
            }
            whole.bytes.resize(end, 0);
            if section.has(elf::SHF_EXECINSTR) {
                conventions
                    .architecture
                    .write_nops(&mut whole.bytes, subsection.start as usize - end);
            }
            whole.bytes.resize(subsection.start as usize, 0);
            if whole.bytes.is_empty() {
                whole.bytes = bytes
            } else {
                whole.bytes.extend(bytes)
            }
            end = (subsection.start + subsection.size) as usize;
            for fixup in fixups {
                let (target, minus) =
                    (self.target(fixup.target)?, fixup.minus.map(|it| self.target(it)));
                whole.fixups.push(Fixup { target, minus: minus.transpose()?, ..fixup });
            }
        }
        let chunk = FinishedChunk::laid_out(whole.bytes, section.size, alignment, whole.fixups);
        Ok(chunk.with_shrinks(section.shrinks.clone()))
    }

    /// The object's name for a target. Unwind tables give the assembler's numbers as symbols.
    fn target(&mut self, target: Target) -> Result<Target, Fault> {
        Ok(match target {
            Target::After(SymbolId(id), offset) => Target::After(self.declare(Label(id))?, offset),
            _ => self.declare(symbol_of(target))?.into(),
        })
    }

    fn section(&mut self, index: usize) -> Result<Section<'a>, Fault> {
        let section = &self.assembler.sections.sections[index];
        let linked_to = section.key.linked_to.map(|id| self.declare(id)).transpose()?;
        let kind = SectionKind::Stated(SectionAttributes { linked_to, ..section.attributes });
        let comdat = section.key.comdat.as_deref().map(Cow::from);
        // The line table is added to the section that has its name and nothing else.
        let unique = (section.key.name != b".debug_line").then_some(index as u32);
        Ok(Section { comdat, unique, ..Section::new(&section.key.name[..], kind) })
    }
}
