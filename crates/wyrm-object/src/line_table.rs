//! The DWARF line table: a header that lists the files, and then each chunk's sequence of rows.
//!
//! Assembly text has `.file` directives instead.

use gimli::constants as dw;
use rustc_hash::FxHashMap;

use crate::chunk::Chunk;
use crate::fixup::{FixupKind, SymbolId};
use crate::frame::write_uleb128;
use crate::lines::{FIRST_SPECIAL, LINE_BASE, LINE_RANGE, OPERAND_COUNTS};
use crate::listing::{print, write_string};
use crate::shrinking::Script;

/// The files that rows refer to.
#[derive(Debug, Clone)]
pub struct LineFiles {
    /// The version of DWARF: 4 or 5.
    pub version: u16,
    /// The first is the main source file, in the folder of the compilation. Version 4 does not list
    /// it, so rows count from 1.
    pub files: Vec<LineFile>,
}

#[derive(Debug, Clone, Default)]
pub struct LineFile {
    /// Empty for the folder of the compilation.
    pub directory: Vec<u8>,
    pub name: Vec<u8>,
    pub md5: Option<[u8; 16]>,
}

impl LineFiles {
    /// Appends the whole table, given each sequence with the symbol at its start.
    pub(crate) fn write_table(&self, out: &mut Chunk, sequences: &[(SymbolId, Script)]) {
        let (start, end, header) = (out.new_label(), out.new_label(), self.header());
        out.difference(4, end, start, 0);
        out.bind(start);
        out.integer(self.version.into(), 2);
        if self.version >= 5 {
            let (address_size, segment_size) = (8, 0);
            out.bytes(&[address_size, segment_size]);
        }
        out.integer(header.len() as u64, 4);
        out.bytes(&header);
        for (symbol, program) in sequences {
            out.bytes(&[0, 9, dw::DW_LNE_set_address.0]);
            out.address(FixupKind::Absolute64, *symbol, 0);
            program.fixups(0, *symbol).for_each(|fixup| out.stream().push_fixup(fixup));
            out.bytes(&program.bytes);
        }
        out.bind(end);
    }

    /// A table has checksums for all of its files or for none.
    fn has_checksums(&self) -> bool {
        self.version >= 5 && self.files.iter().all(|file| file.md5.is_some())
    }

    /// The distinct folders, that of the compilation first, and the index of each file's.
    fn folders(&self) -> (Vec<&[u8]>, Vec<u64>) {
        let first = self.files.first().map_or(&[][..], |file| &file.directory);
        let mut folders = vec![first];
        let mut known = FxHashMap::from_iter([(first, 0), (&[][..], 0)]);
        let indices = self.files.iter().map(|file| {
            *known.entry(&file.directory).or_insert_with(|| {
                folders.push(&file.directory);
                folders.len() as u64 - 1
            })
        });
        let indices = indices.collect();
        (folders, indices)
    }

    fn header(&self) -> Vec<u8> {
        let (instruction_unit, operations_in_one, starts_as_statement) = (1, 1, 1);
        let mut out = vec![instruction_unit, operations_in_one, starts_as_statement];
        out.extend([LINE_BASE as u8, LINE_RANGE as u8, FIRST_SPECIAL as u8]);
        out.extend(OPERAND_COUNTS);
        let string = |out: &mut Vec<u8>, text: &[u8]| {
            out.extend(text.iter().take_while(|&&byte| byte != 0).chain(&[0]));
        };
        let (folders, indices) = self.folders();
        if self.version < 5 {
            folders[1..].iter().for_each(|folder| string(&mut out, folder));
            out.push(0);
            for (file, folder) in self.files.iter().zip(indices).skip(1) {
                // An empty name would end the list.
                string(&mut out, if file.name.is_empty() { b"<unknown>" } else { &file.name });
                let (time, length) = (0, 0);
                [folder, time, length].iter().for_each(|&number| write_uleb128(&mut out, number));
            }
            out.push(0);
            return out;
        }
        let columns = [
            (dw::DW_LNCT_path, dw::DW_FORM_string),
            (dw::DW_LNCT_directory_index, dw::DW_FORM_udata),
            (dw::DW_LNCT_MD5, dw::DW_FORM_data16),
        ];
        let heading = |out: &mut Vec<u8>, count: u8, rows: usize| {
            out.push(count);
            out.extend(columns[..count.into()].iter().flat_map(|it| [it.0.0 as u8, it.1.0 as u8]));
            write_uleb128(out, rows as u64);
        };
        heading(&mut out, 1, folders.len());
        folders.iter().for_each(|folder| string(&mut out, folder));
        let has_checksums = self.has_checksums();
        heading(&mut out, 2 + u8::from(has_checksums), self.files.len());
        for (file, folder) in self.files.iter().zip(indices) {
            string(&mut out, &file.name);
            write_uleb128(&mut out, folder);
            out.extend(file.md5.iter().filter(|_| has_checksums).flatten());
        }
        out
    }

    /// Appends a `.file` directive for each file.
    pub(crate) fn write_directives(&self, out: &mut Vec<u8>) {
        let (has_checksums, (_, folders)) = (self.has_checksums(), self.folders());
        for (number, file) in self.files.iter().enumerate().skip((self.version < 5).into()) {
            print(out, format_args!("\t.file\t{number} "));
            if number == 0 {
                write_string(out, &file.directory);
                out.push(b' ');
            }
            if folders[number] == 0 || file.name.starts_with(b"/") {
                write_string(out, &file.name);
            } else {
                write_string(out, &[&file.directory, &b"/"[..], &file.name].concat());
            }
            if let Some(md5) = file.md5.filter(|_| has_checksums) {
                print(out, format_args!(" md5 {:#034x}", u128::from_be_bytes(md5)));
            }
            out.push(b'\n');
        }
    }
}
