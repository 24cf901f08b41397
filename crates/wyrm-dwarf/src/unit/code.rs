//! The entries that have code: functions, with their blocks, inlined calls, variables and labels.
//!
//! What is declared in a function that has several copies is described once, in an abstract entry,
//! and each copy refers to that. Otherwise one entry holds both the declaration and the place.

use std::ops::Range;

use gimli::constants::{self as dw, DwTag};
use wyrm_ir::metadata::{DebugKind, Field, MetadataId};
use wyrm_ir::{IdSet, IdVec};

use super::declarations::{local_tag, rank};
use super::{Part, Unit};
use crate::entries::{EntryId, LAST, Rank};
use crate::function::{Address, Extent, Function, Local, Place, ScopeId};

impl Unit<'_> {
    pub(super) fn describe_functions(&mut self, functions: &[Function]) {
        let (mut seen, mut repeated) = (IdSet::default(), IdSet::default());
        for (id, scope) in functions.iter().flat_map(|function| function.scopes.iter()) {
            if scope.call.is_some() || id == ScopeId::ROOT && !seen.insert(scope.node) {
                repeated.insert(scope.node);
            }
        }
        // A function can be mentioned before its turn, as the scope of a type or of another one.
        let roots = functions.iter().map(|function| function.scopes[ScopeId::ROOT].node);
        let roots: Vec<_> = roots.map(|node| self.claim(node, repeated.contains(node))).collect();
        for (function, root) in functions.iter().zip(roots) {
            self.describe_function(function, root);
        }
    }

    /// A new entry for a node, and whether it is a copy. If not, it is the node's only entry.
    fn claim(&mut self, node: MetadataId, is_copy: bool) -> (EntryId, bool) {
        let (entry, is_copy) = (self.out.reserve(), is_copy || self.known[node] != 0);
        if !is_copy {
            self.known[node] = entry.0;
        }
        (entry, is_copy)
    }

    fn begin_copy(&mut self, node: MetadataId, entry: EntryId, tag: DwTag, at: (EntryId, Rank)) {
        self.out.begin(entry, tag, at.0, at.1);
        if let Some(origin) = self.entry(node) {
            self.out.reference(dw::DW_AT_abstract_origin, origin);
        }
    }

    fn describe_function(&mut self, function: &Function, root @ (entry, is_copy): (EntryId, bool)) {
        let node = function.scopes[ScopeId::ROOT].node;
        if is_copy {
            self.begin_copy(node, entry, dw::DW_TAG_subprogram, (EntryId::UNIT, LAST));
        } else {
            self.begin_subprogram(node, entry);
        }
        self.bounds(function, &function.code);
        let frame_base = self.out.attribute(dw::DW_AT_frame_base, dw::DW_FORM_exprloc);
        frame_base.bytes.extend([1, dw::DW_OP_call_frame_cfa.0]);

        let mut entries = IdVec::<ScopeId, (EntryId, bool)>::with_capacity(function.scopes.len());
        entries.push(root);
        for scope in &function.scopes.as_slice()[1..] {
            let (parent, is_copy) = entries[scope.parent];
            let (entry, is_copy) = self.claim(scope.node, is_copy || scope.call.is_some());
            entries.push((entry, is_copy));
            let tag =
                scope.call.map_or(dw::DW_TAG_lexical_block, |_| dw::DW_TAG_inlined_subroutine);
            if is_copy {
                self.begin_copy(scope.node, entry, tag, (parent, LAST));
            } else {
                self.out.begin(entry, tag, parent, LAST);
            }
            match &scope.extent {
                Extent::Single(range) => self.bounds(function, range),
                Extent::List(offset) => {
                    self.offset_in(dw::DW_AT_ranges, Part::Ranges, self.ranges.position() + offset);
                }
            }
            if let Some(call) = scope.call {
                self.out.number(dw::DW_AT_call_file, call.file);
                self.out.number(dw::DW_AT_call_line, call.line);
                self.out.nonzero(dw::DW_AT_call_column, call.column.into());
            }
        }
        for local in &function.locals {
            self.describe_local(function, local, entries[local.scope]);
        }
        self.ranges.append(&function.range_lists);
        self.locations.append(&function.location_lists);
        if !is_copy {
            self.finish_subprogram(node, entry);
            // A variable of a block that has no code is in scope nowhere.
            for id in self.list(&self.nodes[node], Field::RetainedNodes) {
                let has_entry = |scope| self.known[scope] != 0;
                let is_local = matches!(
                    self.nodes[id].debug_kind(),
                    Some(DebugKind::LocalVariable | DebugKind::Label)
                );
                if !is_local || self.nodes[id].node(Field::Scope).is_some_and(has_entry) {
                    self.entry(id);
                }
            }
        }
    }

    fn describe_local(&mut self, function: &Function, local: &Local, scope: (EntryId, bool)) {
        let (node, (entry, is_copy)) = (&self.nodes[local.node], self.claim(local.node, scope.1));
        if is_copy {
            let rank = rank(node);
            self.begin_copy(local.node, entry, local_tag(node, rank), (scope.0, rank));
        } else {
            self.begin_local(node, entry, scope.0);
        }
        match &local.place {
            Place::Nowhere => {}
            Place::Fixed(bytes, holes) => {
                let [wide_bytes, holes] =
                    [bytes, holes].map(|it| it.start as usize..it.end as usize);
                let (all, out) = (&function.expressions, &mut self.out);
                let out = out.attribute(dw::DW_AT_location, dw::DW_FORM_exprloc);
                out.unsigned(bytes.end - bytes.start);
                out.append_part(&all.bytes[wide_bytes], &all.holes[holes], bytes.start);
            }
            Place::List(offset) => {
                let offset = self.locations.position() + offset;
                self.offset_in(dw::DW_AT_location, Part::Locations, offset);
            }
            &Place::Code(address) => {
                let out = self.out.attribute(dw::DW_AT_low_pc, dw::DW_FORM_addr);
                out.code_address(function.symbol, address);
            }
        }
    }

    fn bounds(&mut self, function: &Function, range: &Range<Address>) {
        let (out, symbol) = (&mut self.out, function.symbol);
        out.attribute(dw::DW_AT_low_pc, dw::DW_FORM_addr).code_address(symbol, range.start);
        match range.end.distance_from(range.start) {
            Some(size) => {
                out.attribute(dw::DW_AT_high_pc, dw::DW_FORM_data4)
                    .bytes
                    .extend(size.to_le_bytes());
            }
            None => {
                out.attribute(dw::DW_AT_high_pc, dw::DW_FORM_addr).code_address(symbol, range.end)
            }
        }
    }
}
