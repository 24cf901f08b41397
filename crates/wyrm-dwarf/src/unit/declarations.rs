//! The entries of what a program declares: functions, variables, namespaces and imports.

use gimli::constants::{self as dw, DwTag};
use smallvec::SmallVec;
use wyrm_ir::debug::{expression, flags};
use wyrm_ir::metadata::{DebugKind, Field, MetadataId, MetadataNode};
use wyrm_ir::target::Arch;
use wyrm_object::SymbolId;

use super::{Pending, Unit};
use crate::entries::{EntryId, LAST, Rank};
use crate::location::{Operand, Piece, Source, can_express};
use crate::sources::Sources;

/// Parameters come first, in their order.
#[inline]
pub fn rank(local: &MetadataNode) -> Rank {
    match local.number(Field::Arg) {
        0 => LAST,
        number => number.min(u64::from(LAST) - 2) as Rank,
    }
}

#[inline]
pub fn local_tag(local: &MetadataNode, rank: Rank) -> DwTag {
    match local.debug_kind() {
        Some(DebugKind::Label) => dw::DW_TAG_label,
        _ if rank == LAST => dw::DW_TAG_variable,
        _ => dw::DW_TAG_formal_parameter,
    }
}

impl<'a> Unit<'a> {
    pub(super) fn describe(&mut self, Pending { node: id, entry, parent }: Pending) {
        let node = &self.nodes[id];
        let Some(kind) = node.debug_kind() else { return };
        if kind == DebugKind::Subprogram {
            return self.function_without_code(id, entry);
        }
        let is_declared_elsewhere = node.node(Field::Declaration).is_some();
        let parent = parent.or(is_declared_elsewhere.then_some(EntryId::UNIT));
        let parent = parent.unwrap_or_else(|| self.parent_of(node));
        let tag = match kind {
            DebugKind::LocalVariable | DebugKind::Label => {
                return self.begin_local(node, entry, parent);
            }
            DebugKind::GlobalVariable => return self.global(id, entry, parent),
            DebugKind::LexicalBlock => {
                return self.out.begin(entry, dw::DW_TAG_lexical_block, parent, LAST);
            }
            DebugKind::Namespace => dw::DW_TAG_namespace,
            DebugKind::Module => dw::DW_TAG_module,
            DebugKind::CommonBlock => dw::DW_TAG_common_block,
            DebugKind::ImportedEntity => DwTag(node.number(Field::Tag) as u16),
            _ => return self.describe_type(node, entry, parent),
        };
        self.out.begin(entry, tag, parent, LAST);
        self.name_and_place(node);
        self.out.flag(dw::DW_AT_export_symbols, node.number(Field::ExportSymbols) != 0);
        self.link(dw::DW_AT_import, node, Field::Entity);
    }

    pub(super) fn begin_local(&mut self, node: &MetadataNode, entry: EntryId, parent: EntryId) {
        let rank = rank(node);
        self.out.begin(entry, local_tag(node, rank), parent, rank);
        self.name_and_place(node);
        self.link(dw::DW_AT_type, node, Field::Type);
        self.out.flag(dw::DW_AT_artificial, node.number(Field::Flags) & flags::ARTIFICIAL != 0);
    }

    fn global(&mut self, id: MetadataId, entry: EntryId, parent: EntryId) {
        let node = &self.nodes[id];
        self.out.begin(entry, dw::DW_TAG_variable, parent, LAST);
        if node.node(Field::Declaration).is_some() {
            self.link(dw::DW_AT_specification, node, Field::Declaration);
        } else {
            self.name_and_place(node);
            self.out.flag(dw::DW_AT_external, node.number(Field::IsLocal) == 0);
        }
        self.link(dw::DW_AT_type, node, Field::Type);
        self.string(dw::DW_AT_linkage_name, node, Field::LinkageName);
        let is_declaration = node.field(Field::IsDefinition) == Some(&0.into());
        self.out.flag(dw::DW_AT_declaration, is_declaration);

        let parts = self.storage.remove(&id).unwrap_or_default();
        let mut pieces: SmallVec<[Piece; 1]> = (parts.into_iter())
            .filter_map(|(expression, global)| {
                // The linkers for other machines have no relocation for a thread-local offset.
                let is_thread_local =
                    global.is_some_and(|id| self.module.globals[id].thread_local.is_some());
                if is_thread_local && self.module.target.arch != Arch::X86_64 {
                    return None;
                }
                let source = global.map(|id| match self.module.globals[id].thread_local {
                    Some(_) => Source::ThreadLocalAddress(SymbolId(id.0)),
                    None => Source::Address(SymbolId(id.0), 0),
                });
                let operands = [source.map(|source| Operand { source, bits: 64 }), None];
                let is_constant = matches!(expression, [expression::CONSTU | 0x11, ..]);
                ((source.is_some() || is_constant) && can_express(expression, source.iter().len()))
                    .then_some(Piece { is_address: true, expression, operands })
            })
            .collect();
        let start =
            |piece: &Piece| expression::split_fragment(piece.expression).1.map(|it| it.start);
        pieces.sort_by_key(start);
        pieces.dedup_by_key(|piece| start(piece));
        if !pieces.is_empty() {
            self.out.expression(dw::DW_AT_location, |out| out.location(&pieces));
        }
        self.template_parameters(node, entry);
    }

    /// The result, then the parameters. A last one that is missing stands for `...`.
    fn signature(&self, subprogram: &MetadataNode) -> &'a [Option<MetadataId>] {
        let types = self.node(subprogram, Field::Type).and_then(|ty| self.node(ty, Field::Types));
        types.map_or(&[], MetadataNode::operands)
    }

    fn is_brief(&self, subprogram: MetadataId) -> bool {
        Sources::is_detailed(&self.module.metadata, subprogram) == Some(false)
    }

    /// A declaration, or what the copies of an inlined function have in common.
    fn function_without_code(&mut self, id: MetadataId, entry: EntryId) {
        let node = &self.nodes[id];
        self.begin_subprogram(id, entry);
        if node.node(Field::Unit).is_some() {
            self.out.number(dw::DW_AT_inline, dw::DW_INL_inlined.0);
            self.list(node, Field::RetainedNodes).for_each(|local| _ = self.entry(local));
            self.finish_subprogram(id, entry);
        } else {
            self.out.flag(dw::DW_AT_declaration, true);
            self.parameter_types(self.signature(node), entry);
            self.template_parameters(node, entry);
        }
    }

    pub(super) fn begin_subprogram(&mut self, id: MetadataId, entry: EntryId) {
        let (node, is_brief) = (&self.nodes[id], self.is_brief(id));
        let declaration = self.node(node, Field::Declaration).filter(|_| !is_brief);
        let parent =
            if is_brief || declaration.is_some() { EntryId::UNIT } else { self.parent_of(node) };
        self.out.begin(entry, dw::DW_TAG_subprogram, parent, LAST);
        if declaration.is_none_or(|it| it.node(Field::LinkageName).is_none()) {
            self.string(dw::DW_AT_linkage_name, node, Field::LinkageName);
        }
        let result = self.signature(node).first().filter(|_| !is_brief);
        // The definition may know a result type that the declaration left to be deduced.
        if declaration.is_none_or(|it| self.signature(it).first() != result)
            && let Some(result) = result.and_then(|&ty| self.entry(ty?))
        {
            self.out.reference(dw::DW_AT_type, result);
        }
        if declaration.is_some() {
            return self.link(dw::DW_AT_specification, node, Field::Declaration);
        }
        self.name_and_place(node);
        let (bits, own) = (node.number(Field::Flags), node.number(Field::SpFlags));
        let is_local = own & flags::LOCAL_TO_UNIT != 0 || node.number(Field::IsLocal) != 0;
        self.out.flag(dw::DW_AT_external, !is_local);
        self.out.flag(dw::DW_AT_prototyped, self.is_c && bits & flags::PROTOTYPED != 0);
        self.out.flag(dw::DW_AT_main_subprogram, own & flags::MAIN_SUBPROGRAM != 0);
        self.out.flag(dw::DW_AT_deleted, own & flags::DELETED != 0);
        self.common_flags(bits);
        if own & flags::VIRTUALITY != 0 && !is_brief {
            self.out.number(dw::DW_AT_virtuality, own & flags::VIRTUALITY);
            self.out.expression(dw::DW_AT_vtable_elem_location, |out| {
                out.operation(dw::DW_OP_constu);
                out.unsigned(node.number(Field::VirtualIndex));
            });
            self.link(dw::DW_AT_containing_type, node, Field::ContainingType);
        }
    }

    /// Adds the children of a definition that do not depend on its code.
    pub(super) fn finish_subprogram(&mut self, id: MetadataId, entry: EntryId) {
        let node = &self.nodes[id];
        if self.is_brief(id) {
            return;
        }
        if let [_, .., None] = self.signature(node) {
            let rest = self.out.reserve();
            self.out.begin(rest, dw::DW_TAG_unspecified_parameters, entry, LAST - 1);
        }
        self.template_parameters(node, entry);
    }
}
