//! Writes an object as text for the GNU assembler.

use crate::contents::{Contents, Definition, PlacedSection};
use crate::error::{Error, lossy};
use crate::finished::Part;
use crate::fixup::{Label, SymbolId, Target};
use crate::listing::{self, Hole, Listing};
use crate::section::{SECTION_FLAG_LETTERS, SECTION_TYPE_NAMES};
use crate::symbol::{Binding, SymbolKind, Visibility};

pub(crate) fn write(contents: &Contents<'_>) -> Result<Vec<u8>, Error> {
    let mut writer = Writer {
        contents,
        out: Vec::new(),
        section: None,
        is_mentioned: vec![false; contents.symbols.len()],
    };
    contents.required.iter().for_each(|id| writer.is_mentioned[id.0 as usize] = true);
    writer.put("\t.file\t");
    listing::write_string(&mut writer.out, contents.source_name);
    writer.put("\n");
    if contents.has_only_debug_frames() {
        writer.put("\t.cfi_sections\t.debug_frame\n");
    }
    contents.line_files.iter().for_each(|files| files.write_directives(&mut writer.out));
    writer.out.extend_from_slice(&contents.text_style.preamble);
    for chunk in 0..contents.chunks.len() {
        writer.chunk(chunk)?;
    }
    for symbol in contents.symbol_ids() {
        writer.loose_symbol(symbol)?;
    }
    writer.put("\t.section\t.note.GNU-stack,\"\",@progbits\n");
    Ok(writer.out)
}

struct Writer<'a> {
    contents: &'a Contents<'a>,
    out: Vec<u8>,
    section: Option<usize>,
    is_mentioned: Vec<bool>,
}

impl Writer<'_> {
    fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// Writes a name, quoted if need be. The assembler has no way to spell a line break in one.
    fn name(&mut self, prefix: &[u8], name: &[u8]) -> Result<(), Error> {
        let bytes = || prefix.iter().chain(name).copied();
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
        let is_reserved = self
            .contents
            .text_style
            .is_reserved_word
            .is_some_and(|test| prefix.is_empty() && test(name));
        if !is_reserved
            && bytes().all(is_plain)
            && bytes().next().is_some_and(|first| !first.is_ascii_digit())
        {
            self.out.extend(bytes());
            return Ok(());
        }
        self.put("\"");
        for byte in bytes() {
            match byte {
                0 | b'\n' | b'\r' => return Err(Error::BadName(lossy(name))),
                b'"' | b'\\' => self.out.extend([b'\\', byte]),
                _ => self.out.push(byte),
            }
        }
        self.put("\"");
        Ok(())
    }

    fn symbol(&mut self, id: SymbolId) -> Result<(), Error> {
        self.is_mentioned[id.0 as usize] = true;
        let symbol = self.contents.symbol(id);
        self.name(symbol.prefix(), &symbol.name)
    }

    fn label(&mut self, chunk: usize, label: Label) -> Result<(), Error> {
        self.contents.chunks[chunk].chunk.locate(label).ok_or(Error::UnboundLabel)?;
        listing::print(&mut self.out, format_args!(".LBB{chunk}_{}", label.0));
        Ok(())
    }

    /// Writes a directive whose first operand is a symbol.
    fn directive(&mut self, directive: &str, symbol: SymbolId, rest: &str) -> Result<(), Error> {
        listing::print(&mut self.out, format_args!("\t{directive}\t"));
        self.symbol(symbol)?;
        self.put(rest);
        Ok(())
    }

    fn attributes(&mut self, id: SymbolId) -> Result<(), Error> {
        let symbol = self.contents.symbol(id);
        match symbol.binding {
            Binding::Private | Binding::Local => {}
            // Inline assembly may define it, and then it is as local as that says.
            Binding::Global if matches!(self.contents.definition(id), Definition::None) => {}
            Binding::Global => self.directive(".globl", id, "\n")?,
            Binding::Weak => self.directive(".weak", id, "\n")?,
        }
        match symbol.visibility {
            Visibility::Default => {}
            Visibility::Hidden => self.directive(".hidden", id, "\n")?,
            Visibility::Internal => self.directive(".internal", id, "\n")?,
            Visibility::Protected => self.directive(".protected", id, "\n")?,
        }
        match symbol.kind {
            _ if matches!(self.contents.definition(id), Definition::None) => Ok(()),
            SymbolKind::Unknown => Ok(()),
            SymbolKind::Function => self.directive(".type", id, ",@function\n"),
            SymbolKind::Data | SymbolKind::ThreadLocal => self.directive(".type", id, ",@object\n"),
            SymbolKind::IndirectFunction => {
                self.directive(".type", id, ",@gnu_indirect_function\n")
            }
        }
    }

    fn switch_section(&mut self, index: usize) -> Result<(), Error> {
        if self.section.replace(index) == Some(index) {
            return Ok(());
        }
        let PlacedSection { section, flags, .. } = &self.contents.sections[index];
        self.put("\t.section\t");
        self.name(b"", &section.name)?;
        self.put(",\"");
        self.out.extend(
            SECTION_FLAG_LETTERS
                .iter()
                .filter(|(flag, _)| flags.0 & flag.0 != 0)
                .map(|pair| pair.1),
        );
        self.put("\",@");
        let named = SECTION_TYPE_NAMES.iter().find(|pair| pair.0 == section.kind.elf_type());
        self.put(named.map_or("progbits", |pair| pair.1));
        if section.kind.is_mergeable() {
            self.put(&format!(",{}", section.kind.entry_size()));
        }
        if let Some(comdat) = &section.comdat {
            self.put(",");
            self.name(b"", comdat)?;
            self.put(",comdat");
        }
        if section.retain {
            self.put(&format!(",unique,{index}"));
        }
        self.put("\n");
        Ok(())
    }

    fn chunk(&mut self, index: usize) -> Result<(), Error> {
        let placed = &self.contents.chunks[index];
        self.put("\n");
        for (part, piece) in &placed.chunk.pieces {
            self.switch_section(placed.starts[*part as usize].section)?;
            if piece.alignment > 1 {
                self.put(&format!("\t.p2align\t{}\n", piece.alignment.ilog2()));
            }
            let symbol = placed.symbol.filter(|_| *part == Part::Main);
            if let Some(symbol) = symbol {
                self.attributes(symbol)?;
                self.symbol(symbol)?;
                self.put(":\n");
            }
            self.listing(index, &piece.listing)?;
            if *part == Part::Main && placed.chunk.frame.is_some() {
                self.put("\t.cfi_endproc\n");
            }
            if let Some(symbol) = symbol {
                self.directive(".size", symbol, ", .-")?;
                self.symbol(symbol)?;
                self.put("\n");
            }
        }
        Ok(())
    }

    fn listing(&mut self, chunk: usize, listing: &Listing) -> Result<(), Error> {
        let mut copied = 0;
        for &(offset, hole) in &listing.holes {
            self.out.extend_from_slice(&listing.text[copied..offset]);
            copied = offset;
            match hole {
                Hole::Name(Target::Symbol(symbol)) => self.symbol(symbol)?,
                Hole::Name(Target::After(symbol, offset)) => {
                    self.symbol(symbol)?;
                    self.put(&format!("+{offset}"));
                }
                Hole::Name(Target::Label(label)) => self.label(chunk, label)?,
                Hole::Name(Target::LabelIn(symbol, label)) => {
                    self.label(self.contents.chunk_of(symbol)?, label)?
                }
                Hole::PersonalityPointer(routine) => {
                    self.symbol(self.contents.personality_pointer(routine))?
                }
            }
        }
        self.out.extend_from_slice(&listing.text[copied..]);
        Ok(())
    }

    /// Describes a symbol that does not name a whole chunk.
    fn loose_symbol(&mut self, id: SymbolId) -> Result<(), Error> {
        match self.contents.definition(id) {
            Definition::Chunk(_) => Ok(()),
            Definition::None if !self.is_mentioned[id.0 as usize] => Ok(()),
            Definition::None | Definition::Label { .. } => self.attributes(id),
            Definition::Absolute { value, size } => {
                self.attributes(id)?;
                self.directive(".set", id, &format!(", {value}\n"))?;
                self.directive(".size", id, &format!(", {size}\n"))
            }
            Definition::Common { size, alignment } => {
                self.attributes(id)?;
                self.directive(".comm", id, &format!(",{size},{alignment}\n"))
            }
            Definition::Alias { target, offset, size } => {
                self.contents.locate_symbol(id)?;
                self.attributes(id)?;
                self.directive(".set", id, ", ")?;
                self.symbol(target)?;
                self.put(&format!("{offset:+}\n"));
                // The size of code is not known in text. Without one, an alias has its target's.
                if size == 0 {
                    return Ok(());
                }
                self.directive(".size", id, &format!(", {size}\n"))
            }
        }
    }
}
