//! Gives each section a place in one of four segments, which differ in what may be done to them.

use std::ops::Range;

use object::read::elf::SectionHeader;
use object::{SectionIndex, elf};
use rustc_hash::FxHashMap;

use super::input::{Input, LE, Section, has_flag};
use crate::error::{Error, shown};
use crate::memory::PAGE;

/// Code reaches all of its image with 32-bit distances.
const MAX_SIZE: usize = 1 << 31;
const DEFAULT_PRIORITY: u32 = 65536;

/// In the order of their addresses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Segment {
    Code,
    Constants,
    /// The initial values of thread-local variables.
    ThreadLocal,
    Data,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub segment: Segment,
    pub offset: usize,
}

impl Place {
    pub fn plus(self, distance: usize) -> Self {
        Self { offset: self.offset.wrapping_add(distance), ..self }
    }
}

/// An array of pointers to constructors or destructors.
pub struct Structors {
    priority: u32,
    pub place: Place,
    pub count: usize,
}

#[derive(Default)]
pub struct Layout<'a> {
    sizes: [usize; 4],
    alignments: [usize; 4],
    /// For each input, where its sections are.
    pub sections: Vec<Vec<Option<Place>>>,
    /// All that is not zero, before it is relocated.
    pub contents: Vec<(Place, &'a [u8])>,
    /// The ends of the sections that have `__start_` and `__stop_` symbols.
    pub bounds: FxHashMap<&'a [u8], [Place; 2]>,
    pub frames: Vec<Place>,
    pub constructors: Vec<Structors>,
    pub destructors: Vec<Structors>,
}

impl<'a> Layout<'a> {
    pub fn new(inputs: &[Input<'a>]) -> Result<Self, Error> {
        let (mut layout, mut gathered) = (Self::default(), Vec::new());
        for (number, input) in inputs.iter().enumerate() {
            layout.sections.push(vec![None; input.sections.len()]);
            for (index, section) in input.sections.enumerate() {
                let name = input.sections.section_name(LE, section)?;
                let Some(segment) = segment_of(name, section)? else { continue };
                if name.iter().all(|&it| it.is_ascii_alphanumeric() || it == b'_') {
                    // They must lie together, whether or not all are constant.
                    let segment =
                        if segment == Segment::Constants { Segment::Data } else { segment };
                    gathered.push((name, number, index, segment));
                } else {
                    layout.add(input, number, index, name, segment)?;
                }
            }
        }
        gathered.sort_by_key(|&(name, ..)| name);
        for (name, number, index, segment) in gathered {
            let [start, end] = layout.add(&inputs[number], number, index, name, segment)?;
            layout.bounds.entry(name).or_insert([start, end])[1] = end;
        }
        layout.constructors.sort_by_key(|it| it.priority);
        layout.destructors.sort_by_key(|it| it.priority);
        Ok(layout)
    }

    fn add(
        &mut self,
        input: &Input<'a>,
        number: usize,
        index: SectionIndex,
        name: &[u8],
        segment: Segment,
    ) -> Result<[Place; 2], Error> {
        let section = input.sections.section(index)?;
        let size = section.sh_size(LE) as usize;
        let place = self.reserve(segment, size, section.sh_addralign(LE) as usize)?;
        self.sections[number][index.0] = Some(place);
        self.contents.push((place, section.data(LE, input.bytes)?));
        let structors = |priority| Structors { priority, place, count: size / 8 };
        let priority = || {
            let suffix =
                name.rsplit(|&it| it == b'.').next().and_then(|it| str::from_utf8(it).ok());
            suffix.and_then(|it| it.parse().ok()).unwrap_or(DEFAULT_PRIORITY)
        };
        match section.sh_type(LE) {
            elf::SHT_PREINIT_ARRAY => self.constructors.push(structors(0)),
            elf::SHT_INIT_ARRAY => self.constructors.push(structors(priority())),
            elf::SHT_FINI_ARRAY => self.destructors.push(structors(priority())),
            _ if name == b".eh_frame" && size > 0 => {
                self.frames.push(place);
                // An entry of length zero ends the table.
                self.reserve(segment, 4, 1)?;
            }
            _ => {}
        }
        Ok([place, place.plus(size)])
    }

    pub fn reserve(&mut self, segment: Segment, size: usize, align: usize) -> Result<Place, Error> {
        let (used, align) = (&mut self.sizes[segment as usize], align.max(1));
        if !align.is_power_of_two() {
            return Err(Error::Malformed(format!("the alignment {align} is not a power of two")));
        } else if size.saturating_add(align).saturating_add(*used) > MAX_SIZE {
            return Err(Error::Unsupported("more than 2 GiB of code or data".into()));
        }
        let offset = used.next_multiple_of(align);
        *used = offset + size;
        self.alignments[segment as usize] = align.max(self.alignments[segment as usize]);
        Ok(Place { segment, offset })
    }

    pub fn thread_local_block(&self) -> Option<std::alloc::Layout> {
        let [size, align] =
            [self.sizes, self.alignments].map(|it| it[Segment::ThreadLocal as usize]);
        std::alloc::Layout::from_size_align(size.max(1), align).ok()
    }

    /// The alignment that the image needs.
    pub fn alignment(&self) -> usize {
        self.alignments.into_iter().fold(PAGE, usize::max)
    }

    /// The pages of each segment, in an image that starts at `start`.
    pub fn pages(&self, mut start: usize) -> [Range<usize>; 4] {
        std::array::from_fn(|segment| {
            let first = start.next_multiple_of(self.alignments[segment].max(PAGE));
            start = first + self.sizes[segment].next_multiple_of(PAGE);
            first..start
        })
    }
}

/// `None` for a section that is not loaded.
fn segment_of(name: &[u8], section: &Section) -> Result<Option<Segment>, Error> {
    let [is_loaded, is_written, is_code] =
        [elf::SHF_ALLOC, elf::SHF_WRITE, elf::SHF_EXECINSTR].map(|flag| has_flag(section, flag));
    let is_legacy = name.starts_with(b".ctors")
        || name.starts_with(b".dtors")
        || name == b".init"
        || name == b".fini";
    Ok(Some(match () {
        () if is_code && (is_written || name == b".note.GNU-stack") => {
            return Err(Error::Unsupported("memory that is both writable and executable".into()));
        }
        () if is_legacy => {
            return Err(Error::Unsupported(format!("the section '{}'", shown(name))));
        }
        () if !is_loaded => return Ok(None),
        () if has_flag(section, elf::SHF_TLS) => Segment::ThreadLocal,
        () if is_code => Segment::Code,
        () if is_written && !name.starts_with(b".data.rel.ro") => Segment::Data,
        () => Segment::Constants,
    }))
}
