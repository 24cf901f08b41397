//! Writes the sections that describe a whole object, as one compilation unit.
//!
//! The functions and variables that the object defines come first. Whenever they mention a node, it
//! gets an entry, and is put on a list to be described later. So only what is used is described, and
//! nothing recurses.

mod code;
mod declarations;
mod types;

use std::collections::VecDeque;

use gimli::constants::{self as dw, DwAt, DwTag};
use rustc_hash::FxHashMap;
use wyrm_ir::debug::flags;
use wyrm_ir::metadata::{DebugKind, Field, MetadataId, MetadataNode};
use wyrm_ir::{GlobalId, IdVec, Module};
use wyrm_object::{
    Binding, Chunk, FixupKind, Label, Object, Section, SectionKind, Symbol, SymbolId, SymbolKind,
    Target,
};

use crate::Error;
use crate::buffer::Buffer;
use crate::entries::{Entries, EntryId, LAST};
use crate::function::Function;
use crate::sources::{MAX_DEPTH, Sources};

/// A shorter string is stored in its entry, which takes less than a reference and its relocation.
const SHARED_STRING: usize = 8;
const ADDRESS_SIZE: u8 = 8;

#[derive(Clone, Copy)]
enum Part {
    Abbreviations,
    Info,
    Strings,
    Ranges,
    Locations,
    Lines,
}

impl Part {
    const ALL: [Self; 6] = [
        Self::Abbreviations,
        Self::Info,
        Self::Strings,
        Self::Ranges,
        Self::Locations,
        Self::Lines,
    ];

    fn name(self, version: u16) -> &'static [u8] {
        match self {
            Self::Abbreviations => b".debug_abbrev",
            Self::Info => b".debug_info",
            Self::Strings => b".debug_str",
            Self::Ranges if version >= 5 => b".debug_rnglists",
            Self::Ranges => b".debug_ranges",
            Self::Locations if version >= 5 => b".debug_loclists",
            Self::Locations => b".debug_loc",
            Self::Lines => b".debug_line",
        }
    }
}

/// A node whose entry is still to be written.
struct Pending {
    node: MetadataId,
    entry: EntryId,
    /// If it is not the entry of the node's scope.
    parent: Option<EntryId>,
}

/// An expression, and the global whose address it starts from.
type Storage<'a> = (&'a [u64], Option<GlobalId>);

struct Unit<'a> {
    module: &'a Module,
    nodes: &'a IdVec<MetadataId, MetadataNode>,
    sources: &'a Sources,
    /// Only C tells functions with a prototype from those without.
    is_c: bool,
    out: Entries,
    /// The entry of each node that has one, or one more than the label of a string.
    known: IdVec<MetadataId, u32>,
    pending: VecDeque<Pending>,
    /// The parts of each `DIGlobalVariable`.
    storage: FxHashMap<MetadataId, Vec<Storage<'a>>>,
    /// The symbol at the start of each part.
    symbols: [SymbolId; Part::ALL.len()],
    strings: Chunk,
    ranges: Buffer,
    locations: Buffer,
}

/// Adds the debug information to an object in which each global is the symbol of the same number.
pub fn write(
    module: &Module,
    sources: &Sources,
    functions: &[Function],
    object: &mut Object,
    new_chunk: &dyn Fn() -> Chunk,
) -> Result<(), Error> {
    let (version, nodes) = (sources.version, &module.metadata.nodes);
    let symbols = Part::ALL.map(|part| {
        let name = [part.name(version), b".start"].concat();
        object.declare(Symbol::new(name, Binding::Private, SymbolKind::Unknown))
    });
    let language = dw::DwLang(nodes[sources.units[0]].number(Field::Language) as u16);
    let c = [dw::DW_LANG_C89, dw::DW_LANG_C, dw::DW_LANG_C99, dw::DW_LANG_C11, dw::DW_LANG_C17];
    let placed: usize = functions.iter().map(|it| it.scopes.len() + it.locals.len()).sum();
    let mut unit = Unit {
        module,
        nodes,
        sources,
        is_c: c.contains(&language),
        out: Entries::with_capacity(placed + nodes.len() / 2),
        known: IdVec::filled(0, nodes.len()),
        pending: VecDeque::new(),
        storage: FxHashMap::default(),
        symbols,
        strings: new_chunk(),
        ranges: list_header(version),
        locations: list_header(version),
    };
    unit.describe_unit(functions);
    unit.describe_functions(functions);
    unit.add_roots();
    while let Some(pending) = unit.pending.pop_front() {
        unit.describe(pending);
    }

    let mut info = unit.header();
    let Unit { out, strings, mut ranges, mut locations, .. } = unit;
    let abbreviations = out.finish(&mut info)?;
    info.set_length();
    if version >= 5 {
        ranges.set_length();
        locations.set_length();
    }
    let section = |part: Part| Section::named(part.name(version), SectionKind::Metadata);
    // The object appends the line table to its empty start.
    let parts = [
        (Part::Abbreviations, abbreviations),
        (Part::Info, info),
        (Part::Ranges, ranges),
        (Part::Locations, locations),
        (Part::Lines, Buffer::default()),
    ];
    for (part, contents) in parts {
        let is_list = matches!(part, Part::Ranges | Part::Locations);
        if !is_list || contents.position() > list_header(version).position() {
            let mut chunk = new_chunk();
            contents.write_to(&mut chunk);
            object.define(symbols[part as usize], section(part), chunk.finish()?);
        }
    }
    object.define(symbols[Part::Strings as usize], section(Part::Strings), strings.finish()?);
    object.set_line_files(sources.files.clone());
    Ok(())
}

/// What precedes the lists of ranges or locations, with its length left open.
fn list_header(version: u16) -> Buffer {
    let mut out = Buffer::default();
    if version >= 5 {
        let (segment_size, offset_count) = (0, 0u32);
        out.bytes.extend([0; 4].into_iter().chain(version.to_le_bytes()));
        out.bytes
            .extend([ADDRESS_SIZE, segment_size].into_iter().chain(offset_count.to_le_bytes()));
    }
    out
}

impl<'a> Unit<'a> {
    fn header(&self) -> Buffer {
        let (mut out, version) = (Buffer::default(), self.sources.version);
        out.bytes.extend([0; 4].into_iter().chain(version.to_le_bytes()));
        if version >= 5 {
            out.bytes.extend([dw::DW_UT_compile.0, ADDRESS_SIZE]);
        }
        out.hole(FixupKind::Absolute32, self.symbols[Part::Abbreviations as usize].into(), 0);
        if version < 5 {
            out.byte(ADDRESS_SIZE);
        }
        out
    }

    fn describe_unit(&mut self, functions: &[Function]) {
        let (node, entry) = (&self.nodes[self.sources.units[0]], self.out.reserve());
        self.out.begin_unlinked(entry, dw::DW_TAG_compile_unit);
        self.string(dw::DW_AT_producer, node, Field::Producer);
        let language = (node.number(Field::Language) as u16).to_le_bytes();
        self.out.attribute(dw::DW_AT_language, dw::DW_FORM_data2).bytes.extend(language);
        if let Some(file) = self.node(node, Field::File) {
            self.string(dw::DW_AT_name, file, Field::Filename);
            self.string(dw::DW_AT_comp_dir, file, Field::Directory);
        }
        self.offset_in(dw::DW_AT_stmt_list, Part::Lines, 0);
        if !functions.is_empty() {
            // Lists count from this address unless they name another.
            self.out.attribute(dw::DW_AT_low_pc, dw::DW_FORM_addr).bytes.extend([0; 8]);
            self.offset_in(dw::DW_AT_ranges, Part::Ranges, self.ranges.position());
            functions.iter().for_each(|function| function.add_to_list(&mut self.ranges));
            self.ranges.end_list(self.sources.version);
        }
    }

    /// Asks for the variables, and for what the front end wants kept though nothing may mention it.
    fn add_roots(&mut self) {
        let mut homes = FxHashMap::default();
        for (id, global) in self.module.globals.iter().filter(|(_, global)| global.is_emitted()) {
            homes.extend(global.as_variable().iter().flat_map(|it| &it.debug).map(|&it| (it, id)));
        }
        for unit in self.sources.units.iter().map(|&unit| &self.nodes[unit]) {
            if unit.number(Field::EmissionKind) != flags::FULL_DEBUG {
                continue;
            }
            for id in self.list(unit, Field::Globals) {
                let Some(variable) = self.nodes[id].node(Field::Var) else { continue };
                let words = self.expression(&self.nodes[id], Field::Expr).unwrap_or_default();
                self.storage.entry(variable).or_default().push((words, homes.get(&id).copied()));
                self.entry(variable);
            }
            for field in [Field::Enums, Field::RetainedTypes, Field::Imports] {
                self.list(unit, field).for_each(|id| _ = self.entry(id));
            }
        }
    }

    /// The entry of a node, which will be written if it has not been. Not every node can have one.
    #[inline]
    fn entry(&mut self, node: MetadataId) -> Option<EntryId> {
        self.entry_within(node, None)
    }

    fn entry_within(&mut self, node: MetadataId, parent: Option<EntryId>) -> Option<EntryId> {
        use DebugKind::*;
        let kind = self.nodes[node].debug_kind()?;
        if self.known[node] == 0 {
            let is_type = matches!(kind, BasicType | DerivedType | CompositeType | SubroutineType);
            let is_scope = matches!(kind, Subprogram | LexicalBlock | Namespace | Module);
            let is_named = matches!(kind, GlobalVariable | LocalVariable | Label | ImportedEntity);
            if !(is_type || is_scope || is_named || matches!(kind, StringType | CommonBlock)) {
                return None;
            }
            let entry = self.out.reserve();
            self.known[node] = entry.0;
            self.pending.push_back(Pending { node, entry, parent });
        }
        Some(EntryId(self.known[node]))
    }

    /// The entry that a node belongs in. Only a block's own variables give it one.
    fn parent_of(&mut self, node: &MetadataNode) -> EntryId {
        use DebugKind::{Label, LexicalBlock, LexicalBlockFile, LocalVariable};
        let needs_block = matches!(node.debug_kind(), Some(LocalVariable | Label | LexicalBlock));
        let outward = |&id: &MetadataId| self.nodes[id].node(Field::Scope);
        let mut scopes = std::iter::successors(node.node(Field::Scope), outward).take(MAX_DEPTH);
        let scope = scopes.find(|&id| match self.nodes[id].debug_kind() {
            Some(LexicalBlockFile) => false,
            Some(LexicalBlock) => needs_block || self.known[id] != 0,
            _ => true,
        });
        scope.and_then(|scope| self.entry(scope)).unwrap_or(EntryId::UNIT)
    }

    /// Starts an entry that stands for no node.
    #[inline]
    fn begin_child(&mut self, parent: EntryId, tag: DwTag) -> EntryId {
        let entry = self.out.reserve();
        self.out.begin(entry, tag, parent, LAST);
        entry
    }

    #[inline]
    fn node(&self, node: &MetadataNode, field: Field) -> Option<&'a MetadataNode> {
        Some(&self.nodes[node.node(field)?])
    }

    fn list(
        &self,
        node: &MetadataNode,
        field: Field,
    ) -> impl Iterator<Item = MetadataId> + use<'a> {
        self.node(node, field).map_or(&[][..], MetadataNode::operands).iter().flatten().copied()
    }

    fn expression(&self, node: &MetadataNode, field: Field) -> Option<&'a [u64]> {
        if let MetadataNode::Expression(words) = self.node(node, field)? {
            Some(words)
        } else {
            None
        }
    }

    /// Adds a reference to what a field names, if anything.
    #[inline]
    fn link(&mut self, name: DwAt, node: &MetadataNode, field: Field) {
        if let Some(entry) = node.node(field).and_then(|target| self.entry(target)) {
            self.out.reference(name, entry);
        }
    }

    fn offset_in(&mut self, name: DwAt, part: Part, offset: u32) {
        let (out, start) =
            (self.out.attribute(name, dw::DW_FORM_sec_offset), self.symbols[part as usize]);
        out.hole(FixupKind::Absolute32, start.into(), offset.into());
    }

    fn string(&mut self, name: DwAt, node: &MetadataNode, field: Field) {
        let Some(id) = node.node(field) else { return };
        let Some(text @ [_, ..]) = self.nodes[id].as_string() else { return };
        if self.known[id] == 0 {
            let text = if text.contains(&0) { &b"?"[..] } else { text };
            if text.len() < SHARED_STRING {
                let out = self.out.attribute(name, dw::DW_FORM_string);
                out.bytes.extend_from_slice(text);
                return out.byte(0);
            }
            // The linker moves each string, so each needs a label of its own.
            let label = self.strings.new_label();
            self.strings.bind(label);
            self.strings.bytes(text);
            self.strings.integer(0, 1);
            self.known[id] = label.0 + 1;
        }
        let target =
            Target::LabelIn(self.symbols[Part::Strings as usize], Label(self.known[id] - 1));
        self.out.attribute(name, dw::DW_FORM_strp).hole(FixupKind::Absolute32, target, 0);
    }

    /// Adds a node's name, and the place of its declaration.
    fn name_and_place(&mut self, node: &MetadataNode) {
        self.string(dw::DW_AT_name, node, Field::Name);
        if let line @ 1.. = node.number(Field::Line) {
            self.out.number(dw::DW_AT_decl_file, self.sources.file_of(node));
            self.out.number(dw::DW_AT_decl_line, line);
        }
    }
}
