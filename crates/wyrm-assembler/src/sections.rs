//! Sections and their subsections, and which of them is current.

use object::elf;
use rustc_hash::FxHashMap;
use wyrm_object::{Label, Position, SectionAttributes, Shrinks, Stream};

use crate::expression::Expr;
use crate::source::Location;

/// A position in the subsection with this index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub subsection: u32,
    pub position: Position,
}

/// What makes two sections the same.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct SectionKey {
    pub name: Vec<u8>,
    pub comdat: Option<Vec<u8>>,
    pub linked_to: Option<Label>,
    pub unique: Option<i64>,
    pub is_retained: bool,
}

impl SectionKey {
    pub fn named(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }
}

pub(crate) struct Section {
    pub key: SectionKey,
    pub attributes: SectionAttributes,
    /// The number and index of each subsection, in order.
    pub subsections: Vec<(i64, u32)>,
    /// Known after layout.
    pub size: u64,
    pub shrinks: Shrinks,
}

impl Section {
    pub fn has(&self, flag: elf::SectionFlags) -> bool {
        self.attributes.flags.0 & flag.0 != 0
    }

    pub fn is_zeroed(&self) -> bool {
        self.attributes.elf_type == elf::SHT_NOBITS
    }
}

pub(crate) struct Subsection {
    pub section: usize,
    pub stream: Stream,
    pub alignment: u64,
    /// The offset in the section and the size, known after layout.
    pub start: u64,
    pub size: u64,
    /// The statements that may have left fixups, for errors that are found late.
    pub statements: Vec<(Position, Location)>,
    pub words: Words,
}

#[derive(Default)]
pub(crate) struct Sections {
    pub sections: Vec<Section>,
    pub subsections: Vec<Subsection>,
    by_key: FxHashMap<SectionKey, usize>,
    pub current: u32,
    pub previous: Option<u32>,
    /// What `.pushsection` saved of the two above.
    pub stack: Vec<(u32, Option<u32>)>,
}

impl Sections {
    /// Makes a section's first subsection current. If the section is new it gets `attributes`.
    pub fn enter(&mut self, key: SectionKey, attributes: SectionAttributes, number: i64) {
        let section = *self.by_key.entry(key).or_insert_with_key(|key| {
            let key = key.clone();
            self.sections.push(Section {
                key,
                attributes,
                subsections: Vec::new(),
                size: 0,
                shrinks: Shrinks::NONE,
            });
            self.sections.len() - 1
        });
        self.enter_subsection(section, number);
    }

    /// Enters a section whose name says all about it.
    pub fn enter_named(&mut self, name: &[u8], number: i64) {
        self.enter(SectionKey::named(name), SectionAttributes::implied_by(name), number);
    }

    pub fn enter_subsection(&mut self, section: usize, number: i64) {
        let known = &mut self.sections[section].subsections;
        let rank = known.binary_search_by_key(&number, |pair| pair.0).unwrap_or_else(|rank| {
            known.insert(rank, (number, self.subsections.len() as u32));
            let (stream, statements) = Default::default();
            self.subsections.push(Subsection {
                section,
                stream,
                alignment: 1,
                start: 0,
                size: 0,
                statements,
                words: Words::default(),
            });
            rank
        });
        self.previous = Some(std::mem::replace(&mut self.current, known[rank].1));
    }

    pub fn contains(&self, name: &[u8]) -> bool {
        self.by_key.contains_key(&SectionKey::named(name))
    }

    #[inline]
    pub fn subsection(&mut self) -> &mut Subsection {
        &mut self.subsections[self.current as usize]
    }

    pub fn section(&self) -> &Section {
        &self.sections[self.subsections[self.current as usize].section]
    }

    #[inline]
    pub fn here(&self) -> Place {
        let position = self.subsections[self.current as usize].stream.position();
        Place { subsection: self.current, position }
    }

    /// The section of a place and its offset there. Valid after layout.
    #[inline]
    pub fn address(&self, place: Place) -> (usize, u64) {
        let subsection = &self.subsections[place.subsection as usize];
        (subsection.section, subsection.start + subsection.stream.offset(place.position))
    }
}

/// What one subsection has for a machine with instructions of fixed size.
#[derive(Default)]
pub(crate) struct Words {
    /// The start and end of each run of instructions.
    pub runs: Vec<[Position; 2]>,
    /// The bytes outside gaps, once all has been read.
    pub length: u32,
    /// The literals that wait for a pool, with their sizes.
    pub literals: Vec<(Label, Expr, usize)>,
}
