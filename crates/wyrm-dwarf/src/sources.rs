//! What every thread needs to know of a module's debug information.

use rustc_hash::FxHashMap;
use wyrm_ir::debug::flags;
use wyrm_ir::metadata::{DebugKind, Field, Metadata, MetadataId, MetadataNode};
use wyrm_object::{LineFile, LineFiles};

/// Scopes that are nested more deeply than this are taken to be at the top.
pub const MAX_DEPTH: usize = 4096;

#[derive(Debug)]
pub struct Sources {
    pub version: u16,
    /// The compilation units that ask for debug information. The output joins them into one.
    pub(crate) units: Vec<MetadataId>,
    /// Every `DIFile`, in order, and its number. Several may name one file.
    numbers: Vec<(MetadataId, u32)>,
    pub(crate) files: LineFiles,
}

impl Sources {
    /// `None` if the module has no debug information. `version` overrides the module's own.
    pub fn new(metadata: &Metadata, version: Option<u16>) -> Option<Self> {
        let is_wanted = |&unit: &MetadataId| metadata.nodes[unit].number(Field::EmissionKind) != 0;
        let units: Vec<_> =
            metadata.roots("llvm.dbg.cu").iter().copied().filter(is_wanted).collect();
        units.first()?;
        let flag = metadata.module_flag("Dwarf Version").and_then(MetadataNode::as_u64);
        let version = version.unwrap_or(flag.map_or(5, |flag| flag.clamp(4, 5) as u16));

        // DWARF 4 has no file 0, so there the main file comes twice.
        let main = path(metadata, metadata.nodes[units[0]].node(Field::File));
        let mut files = vec![main.clone(); if version < 5 { 2 } else { 1 }];
        let mut known = FxHashMap::from_iter([(full_name(&main), files.len() as u32 - 1)]);
        let is_file = |&id: &MetadataId| metadata.nodes[id].debug_kind() == Some(DebugKind::File);
        let number = |id| {
            let file = path(metadata, Some(id));
            let number = known.entry(full_name(&file)).or_insert_with(|| {
                files.push(file);
                files.len() as u32 - 1
            });
            (id, *number)
        };
        let numbers = metadata.nodes.ids().filter(is_file).map(number).collect();
        Some(Self { version, units, numbers, files: LineFiles { version, files } })
    }

    /// The full name of each file, in the order of their numbers.
    pub fn paths(&self) -> impl Iterator<Item = Vec<u8>> {
        self.files.files.iter().map(full_name)
    }

    /// The number in the line table of the file that a node is in.
    #[inline]
    pub fn file_of(&self, node: &MetadataNode) -> u32 {
        let find = |file| self.numbers.binary_search_by_key(&file, |&(id, _)| id).ok();
        node.node(Field::File)
            .and_then(find)
            .map_or((self.version < 5).into(), |it| self.numbers[it].1)
    }

    /// Whether a subprogram is to have any debug information, and if so, whether all of it.
    pub fn is_detailed(metadata: &Metadata, subprogram: MetadataId) -> Option<bool> {
        let unit = metadata.nodes[subprogram].node(Field::Unit)?;
        let kind = metadata.nodes[unit].number(Field::EmissionKind);
        (kind != 0).then_some(kind == flags::FULL_DEBUG)
    }
}

fn path(metadata: &Metadata, file: Option<MetadataId>) -> LineFile {
    let text = |field| metadata.nodes[metadata.nodes[file?].node(field)?].as_string();
    let md5 = text(Field::Checksum).filter(|digits| digits.len() == 32);
    let md5 = md5.and_then(|digits| u128::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
    LineFile {
        directory: text(Field::Directory).unwrap_or_default().into(),
        name: text(Field::Filename).filter(|name| !name.is_empty()).unwrap_or(b"<unknown>").into(),
        md5: md5.map(u128::to_be_bytes),
    }
}

fn full_name(file: &LineFile) -> Vec<u8> {
    let parts: &[&[u8]] =
        if file.name.starts_with(b"/") { &[&file.name] } else { &[&file.directory, &file.name] };
    parts.join(&b'/')
}
