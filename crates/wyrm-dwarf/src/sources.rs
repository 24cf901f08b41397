//! What every thread needs to know of a module's debug information.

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
    /// Every `DIFile`, in order.
    files: Vec<MetadataId>,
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
        let is_file = |&id: &MetadataId| metadata.nodes[id].debug_kind() == Some(DebugKind::File);
        Some(Self { version, units, files: metadata.nodes.ids().filter(is_file).collect() })
    }

    /// The number in the line table of the file that a node is in.
    #[inline]
    pub fn file_of(&self, node: &MetadataNode) -> u32 {
        let index = node.node(Field::File).and_then(|file| self.files.binary_search(&file).ok());
        index.map_or(1, |index| index as u32 + 2)
    }

    /// Whether a subprogram is to have any debug information, and if so, whether all of it.
    pub fn is_detailed(metadata: &Metadata, subprogram: MetadataId) -> Option<bool> {
        let unit = metadata.nodes[subprogram].node(Field::Unit)?;
        let kind = metadata.nodes[unit].number(Field::EmissionKind);
        (kind != 0).then_some(kind == flags::FULL_DEBUG)
    }

    /// The main file comes twice, since DWARF 4 has no file 0.
    pub(crate) fn line_files(&self, metadata: &Metadata) -> LineFiles {
        let main = metadata.nodes[self.units[0]].node(Field::File);
        let files = [main, main].into_iter().chain(self.files.iter().copied().map(Some));
        let describe = |file: Option<MetadataId>| {
            let text = |field| metadata.nodes[metadata.nodes[file?].node(field)?].as_string();
            let md5 = text(Field::Checksum).filter(|digits| digits.len() == 32);
            let md5 = md5.and_then(|it| u128::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
            let name = text(Field::Filename).filter(|name| !name.is_empty());
            LineFile {
                directory: text(Field::Directory).unwrap_or_default().into(),
                name: name.unwrap_or(b"<unknown>").into(),
                md5: md5.map(u128::to_be_bytes),
            }
        };
        LineFiles { version: self.version, files: files.map(describe).collect() }
    }
}
