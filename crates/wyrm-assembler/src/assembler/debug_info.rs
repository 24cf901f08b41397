//! Describes an assembly file itself to a debugger: a row for each instruction, and a compilation
//! unit that covers the code.

use gimli::constants as dw;
use object::elf;
use rustc_hash::FxHashMap;
use wyrm_object::{FixupKind, Label, LineFile, Position, Row, RowFlags};

use super::Assembler;
use crate::DebugOptions;
use crate::sections::Place;
use crate::symbols::Value;

const UNIT_ATTRIBUTES: [(dw::DwAt, dw::DwForm); 6] = [
    (dw::DW_AT_stmt_list, dw::DW_FORM_sec_offset),
    (dw::DW_AT_ranges, dw::DW_FORM_sec_offset),
    (dw::DW_AT_name, dw::DW_FORM_string),
    (dw::DW_AT_comp_dir, dw::DW_FORM_string),
    (dw::DW_AT_producer, dw::DW_FORM_string),
    (dw::DW_AT_language, dw::DW_FORM_data2),
];
const ADDRESS_SIZE: u8 = 8;

impl DebugOptions {
    fn mapped(&self, path: &[u8]) -> Vec<u8> {
        let mut maps = self.prefix_maps.iter().rev();
        maps.find_map(|(old, new)| Some([new, path.strip_prefix(&old[..])?].concat()))
            .unwrap_or_else(|| path.to_vec())
    }
}

impl Assembler<'_> {
    /// Does nothing unless that was asked for and the source has not described something else.
    pub(crate) fn describe_source(&mut self, name: &[u8]) {
        let has_own = !self.lines.files.is_empty() || self.sections.contains(b".debug_info");
        let Some(debug) = self.options.debug.as_ref().filter(|_| !has_own) else { return };
        if self.lines.instructions.is_empty() {
            return;
        }
        let main = LineFile {
            directory: debug.mapped(&debug.directory),
            name: debug.mapped(name),
            md5: None,
        };
        self.lines.files.push((debug.version >= 5).then(|| main.clone()));
        self.add_rows(debug);

        let ranges = self.write_ranges(debug.version);
        let (lines, abbreviations) =
            (self.start_table(b".debug_line"), self.start_table(b".debug_abbrev"));
        let (abbreviation, has_children) = (1, 0);
        let out = &mut self.stream().bytes;
        out.extend([abbreviation, dw::DW_TAG_compile_unit.0 as u8, has_children]);
        out.extend(UNIT_ATTRIBUTES.iter().flat_map(|(name, form)| [name.0 as u8, form.0 as u8]));
        out.extend([0; 3]);

        self.start_table(b".debug_info");
        self.with_header(debug.version, |this| {
            this.stream()
                .bytes
                .extend([dw::DW_UT_compile.0, ADDRESS_SIZE].iter().filter(|_| debug.version >= 5));
            this.field(FixupKind::Absolute32, abbreviations, 0);
            this.stream().bytes.extend((debug.version < 5).then_some(ADDRESS_SIZE));
            this.stream().bytes.push(abbreviation);
            this.field(FixupKind::Absolute32, lines, 0);
            this.field(FixupKind::Absolute32, ranges, 0);
            let producer = concat!("wyrm ", env!("CARGO_PKG_VERSION")).as_bytes();
            for text in [&main.name, &main.directory, producer] {
                this.stream().bytes.extend(text.iter().take_while(|&&byte| byte != 0).chain(&[0]));
            }
            this.stream().bytes.extend(dw::DW_LANG_Mips_Assembler.0.to_le_bytes());
        });
    }

    fn add_rows(&mut self, debug: &DebugOptions) {
        let mut numbers = FxHashMap::default();
        for &(place, location) in &self.lines.instructions {
            let (name, line, _) = self.sources.describe(location);
            let file = *numbers.entry(name).or_insert_with(|| {
                self.lines
                    .files
                    .push(Some(LineFile { name: debug.mapped(name), ..LineFile::default() }));
                self.lines.files.len() as u32 - 1
            });
            let row = Row { file, line, flags: RowFlags::IS_STMT, ..Row::default() };
            if self
                .lines
                .rows
                .last()
                .is_none_or(|last| last.1 != row || last.0.subsection != place.subsection)
            {
                self.lines.rows.push((place, row));
            }
        }
    }

    fn start_table(&mut self, section: &[u8]) -> Label {
        self.sections.enter_named(section, 0);
        self.label_here()
    }

    /// Writes a table's length and version, and then what `body` appends, which has no gaps.
    fn with_header<T>(&mut self, version: u16, body: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.stream().bytes.len();
        self.stream().bytes.extend([0; 4].into_iter().chain(version.to_le_bytes()));
        let result = body(self);
        let bytes = &mut self.stream().bytes[start..];
        let length = bytes.len() as u32 - 4;
        bytes[..4].copy_from_slice(&length.to_le_bytes());
        result
    }

    /// Lists the extent of all code, and returns the start of the list.
    fn write_ranges(&mut self, version: u16) -> Label {
        let mut extents = Vec::new();
        for (code, subsection) in self.sections.subsections.iter().zip(0..) {
            if self.sections.sections[code.section].has(elf::SHF_EXECINSTR)
                && !code.stream.is_empty()
            {
                let label =
                    |position| self.symbols.nameless(Value::Label(Place { subsection, position }));
                extents.push([Position::START, code.stream.position()].map(label));
            }
        }
        let list = |this: &mut Self, kind: &[u8], end: &[u8]| {
            let start = this.label_here();
            for extent in &extents {
                this.stream().bytes.extend(kind);
                extent.iter().for_each(|&label| this.field(FixupKind::Absolute64, label, 0));
            }
            this.stream().bytes.extend(end);
            start
        };
        if version < 5 {
            self.start_table(b".debug_ranges");
            return list(self, &[], &[0; 16]);
        }
        self.start_table(b".debug_rnglists");
        self.with_header(version, |this| {
            // No segments, and no table of offsets.
            this.stream().bytes.extend([ADDRESS_SIZE, 0, 0, 0, 0, 0]);
            list(this, &[dw::DW_RLE_start_end.0], &[dw::DW_RLE_end_of_list.0])
        })
    }
}
