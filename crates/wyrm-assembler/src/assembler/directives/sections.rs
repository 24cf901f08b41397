//! Directives that choose the current section.

use object::elf;
use wyrm_object::{Position, SECTION_FLAG_LETTERS, SECTION_TYPE_NAMES, SectionAttributes};

use crate::assembler::Assembler;
use crate::error::{Fault, show};
use crate::scanner::Scanner;
use crate::sections::{Place, SectionKey};
use crate::symbols::Value;

/// As in GNU `as`, where a subsection's number is below this.
const SUBSECTIONS: i64 = 8193;

impl Assembler<'_> {
    pub(super) fn standard_section(
        &mut self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
    ) -> Result<(), Fault> {
        let number = self.subsection_number(scanner)?;
        self.sections.enter_named(name, number);
        Ok(())
    }

    pub(super) fn subsection(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let (number, section) =
            (self.subsection_number(scanner)?, self.sections.subsection().section);
        self.sections.enter_subsection(section, number);
        Ok(())
    }

    fn subsection_number(&mut self, scanner: &mut Scanner<'_>) -> Result<i64, Fault> {
        match if scanner.peek().is_some() { self.constant(scanner)? } else { 0 } {
            number @ 0..SUBSECTIONS => Ok(number),
            _ => Err(format!("a subsection's number must be from 0 to {}", SUBSECTIONS - 1)),
        }
    }

    /// Reads `name[, subsection][, "flags"[, @type[, what the flags need][, unique, number]]]`.
    pub(super) fn section(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let mut key = SectionKey::named(&scanner.loose_name()?);
        let mut attributes = SectionAttributes::implied_by(&key.name);
        let (mut number, mut has_more) = (0, scanner.eat(b','));
        if has_more && scanner.peek() != Some(b'"') {
            number = self.subsection_number(scanner)?;
            has_more = scanner.eat(b',');
        }
        if has_more {
            self.section_details(scanner, &mut key, &mut attributes)?;
        }
        self.sections.enter(key, attributes, number);
        Ok(())
    }

    fn section_details(
        &mut self,
        scanner: &mut Scanner<'_>,
        key: &mut SectionKey,
        attributes: &mut SectionAttributes,
    ) -> Result<(), Fault> {
        let letters = scanner.string()?;
        for letter in letters.iter().filter(|&&letter| letter != b'?') {
            let known = SECTION_FLAG_LETTERS.iter().find(|pair| pair.1 == *letter);
            attributes.flags |=
                known.ok_or_else(|| format!("unsupported section flag {}", show(&[*letter])))?.0;
        }
        if scanner.eat(b',') {
            attributes.elf_type = self.section_type(scanner)?;
        }
        if letters.contains(&b'M') {
            let size = self.optional(scanner)?.and_then(|size| size.try_into().ok());
            attributes.entry_size =
                size.ok_or("a mergeable section needs the size of its entries")?;
        }
        if letters.contains(&b'o') {
            scanner.expect(b',')?;
            key.linked_to = Some(self.symbol(scanner)?);
        }
        if letters.contains(&b'G') {
            scanner.expect(b',')?;
            key.comdat = Some(scanner.loose_name()?.into_owned());
            if !(scanner.eat(b',') && scanner.eat_keyword(b"comdat")) {
                return Err("only 'comdat' groups are supported".into());
            }
        } else if letters.contains(&b'?') {
            key.comdat.clone_from(&self.sections.section().key.comdat);
        }
        key.is_retained = letters.contains(&b'R');
        if scanner.attempt(|it| (it.eat(b',') && it.eat_keyword(b"unique")).then_some(())).is_some()
        {
            key.unique = self.optional(scanner)?;
        }
        Ok(())
    }

    fn section_type(&mut self, scanner: &mut Scanner<'_>) -> Result<elf::SectionType, Fault> {
        let _ = scanner.eat(b'@') || scanner.eat(b'%');
        if scanner.peek().is_some_and(|first| first.is_ascii_digit()) {
            return Ok(elf::SectionType(self.constant(scanner)? as u32));
        }
        let name = scanner.name()?;
        let known = SECTION_TYPE_NAMES.iter().find(|pair| *pair.1.as_bytes() == *name);
        known.map(|pair| pair.0).ok_or_else(|| format!("unsupported section type {}", show(&name)))
    }

    pub(super) fn push_section(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        self.sections.stack.push((self.sections.current, self.sections.previous));
        self.section(scanner)
    }

    pub(super) fn pop_section(&mut self) -> Result<(), Fault> {
        let saved = self.sections.stack.pop().ok_or("'.popsection' without '.pushsection'")?;
        (self.sections.current, self.sections.previous) = saved;
        Ok(())
    }

    pub(super) fn previous_section(&mut self) -> Result<(), Fault> {
        let previous = self.sections.previous.as_mut().ok_or("there is no previous section")?;
        std::mem::swap(previous, &mut self.sections.current);
        Ok(())
    }

    /// Runs `write` in another section, and then goes on as before.
    pub(crate) fn elsewhere<T>(
        &mut self,
        key: SectionKey,
        attributes: SectionAttributes,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let saved = (self.sections.current, self.sections.previous);
        self.sections.enter(key, attributes, 0);
        let result = write(self);
        (self.sections.current, self.sections.previous) = saved;
        result
    }

    /// Adds a string to `.comment`.
    pub(super) fn identify(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let key = SectionKey::named(b".comment");
        let flags = elf::SHF_MERGE | elf::SHF_STRINGS;
        let attributes =
            SectionAttributes { flags, entry_size: 1, ..SectionAttributes::implied_by(&key.name) };
        self.elsewhere(key, attributes, |this| {
            if this.stream().is_empty() {
                this.stream().bytes.push(0);
            }
            this.strings(scanner, 1, true)
        })
    }

    /// A name such as `.debug_line` stands for the start of that section, if it means nothing else.
    pub(crate) fn define_section_names(&mut self) {
        for section in self.sections.sections.iter().filter(|it| it.key.name.starts_with(b".")) {
            if let Some(id) = self.symbols.find(&section.key.name)
                && self.symbols[id].is_undefined()
            {
                let start =
                    Place { subsection: section.subsections[0].1, position: Position::START };
                (self.symbols[id].value, self.symbols[id].is_temporary) =
                    (Value::Label(start), true);
            }
        }
    }

    /// The stack is not executable unless the source or the options ask for that.
    pub(crate) fn note_stack(&mut self) {
        if self.options.has_executable_stack {
            self.sections.enter_named(b".note.GNU-stack", 0);
            let section = self.sections.subsection().section;
            self.sections.sections[section].attributes.flags |= elf::SHF_EXECINSTR;
        }
    }
}
