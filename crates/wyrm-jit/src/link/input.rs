//! One object, as the `object` crate reads it.

use object::elf::{self, FileHeader64, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, SymbolTable};
use object::{LittleEndian, SectionIndex, SymbolIndex};

use crate::error::Error;
use crate::relocatable::Object;

pub const LE: LittleEndian = LittleEndian;

type Header = FileHeader64<LittleEndian>;
pub type Section = SectionHeader64<LittleEndian>;
pub type Symbol = Sym64<LittleEndian>;

pub struct Input<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
    header: &'a Header,
    pub sections: SectionTable<'a, Header>,
    pub symbols: SymbolTable<'a, Header>,
}

impl<'a> Input<'a> {
    pub fn parse(Object { name, bytes }: Object<'a>) -> Result<Self, Error> {
        let header = Header::parse(bytes)?;
        header.endian()?;
        if header.e_type(LE) != elf::ET_REL {
            return Err(Error::Malformed(format!("'{name}' is not relocatable")));
        } else if header.e_machine(LE) != elf::EM_X86_64 || !cfg!(target_arch = "x86_64") {
            return Err(Error::Unsupported("any machine other than x86-64".into()));
        }
        let sections = header.sections(LE, bytes)?;
        Ok(Self {
            name,
            bytes,
            header,
            symbols: sections.symbols(LE, bytes, elf::SHT_SYMTAB)?,
            sections,
        })
    }

    pub fn name_of(&self, symbol: &Symbol) -> Result<&'a [u8], Error> {
        Ok(self.symbols.symbol_name(LE, symbol)?)
    }

    pub fn section_of(&self, index: SymbolIndex) -> Result<Option<SectionIndex>, Error> {
        Ok(self.symbols.symbol_section(LE, self.symbols.symbol(index)?, index)?)
    }

    /// Whether other objects may hold the same definition.
    pub fn is_weak(&self, index: SymbolIndex) -> Result<bool, Error> {
        let section = self.section_of(index)?.map(|it| self.sections.section(it)).transpose()?;
        Ok(self.symbols.symbol(index)?.st_bind() != elf::STB_GLOBAL
            || section.is_some_and(|it| has_flag(it, elf::SHF_GROUP)))
    }

    /// A copy of the object whose sections have these addresses, which is what a debugger reads.
    pub fn placed_at(&self, addresses: impl Iterator<Item = Option<usize>>) -> Vec<u8> {
        let mut copy = self.bytes.to_vec();
        let first = self.header.e_shoff(LE) as usize + std::mem::offset_of!(Section, sh_addr);
        for (index, address) in addresses.enumerate() {
            let field = &mut copy[first + index * size_of::<Section>()..][..8];
            field.copy_from_slice(&(address.unwrap_or(0) as u64).to_le_bytes());
        }
        copy
    }
}

pub fn has_flag(section: &Section, flag: elf::SectionFlags) -> bool {
    section.sh_flags(LE).0 & flag.0 != 0
}

pub fn is_hidden(symbol: &Symbol) -> bool {
    matches!(symbol.st_visibility(), elf::STV_HIDDEN | elf::STV_INTERNAL)
}
