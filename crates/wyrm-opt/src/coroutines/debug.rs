//! Keeps a coroutine's variables and scopes right for a debugger.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use wyrm_ir::debug::expression::{DEREF, PLUS_UCONST, split_fragment};
use wyrm_ir::debug::{Record, RecordKind};
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, MetadataId, MetadataNode};
use wyrm_ir::{Block, Function, GlobalId, Inst, Loc, Module, Type, Value};

use super::calls::POINTER_ALIGN;
use super::frame::Availability;
use super::parts::Part;
use super::shape::{before, object_size};
use crate::level::OptLevel;

impl Part<'_> {
    /// Points the variables that live in the frame there. A declaration holds for its whole scope,
    /// so a part also gets those from code that it lacks.
    pub(super) fn move_records(&mut self, cfg: &Availability) {
        let (anchor, start) = self.frame_for_debugger();
        let mut declarations = Vec::new();
        for block in self.f.blocks().filter(|_| self.f.debug.has_records()).collect::<Vec<_>>() {
            for inst in self.f.insts(block).to_vec() {
                if self.f.debug.records_before(inst).is_empty() {
                    continue;
                }
                let mut records = std::mem::take(self.f.debug.records_before_mut(inst));
                for record in &mut records {
                    self.f.refresh(record);
                    self.follow(record, cfg, block, start);
                }
                if !cfg.cfg.is_reachable(block) {
                    let is_in_frame = |it: &mut Record| {
                        it.kind == RecordKind::Declare && it.values[..] == [start.0]
                    };
                    declarations.extend(records.extract_if(.., is_in_frame));
                }
                *self.f.debug.records_before_mut(inst) = records;
            }
        }
        if !declarations.is_empty() {
            self.f.debug.records_before_mut(anchor).extend(declarations);
        }
    }

    /// The first instruction that has the frame, and a value with the operations that lead from it
    /// to the frame. Unoptimized code keeps the address on its stack, where it is always found.
    fn frame_for_debugger(&mut self) -> (Value, (Value, &'static [u64])) {
        let (base, is_ramp, f) = (self.base, self.is_ramp(), &mut *self.f);
        let anchor =
            if is_ramp { f.insts(f.block_of(base))[1] } else { f.terminator(Block::ENTRY) };
        if self.level != OptLevel::O0 || !f.debug.has_records() {
            return (anchor, (base, &[]));
        }
        let size = f.int(Type::I64, 8);
        let holder = f.create(Inst::alloca(size, POINTER_ALIGN));
        f.insert(Block::ENTRY, 0, &[holder]);
        before(f, anchor, |b| {
            b.loc = Loc::NONE;
            b.store(holder, base, POINTER_ALIGN)
        });
        (anchor, (holder, &[DEREF]))
    }

    fn follow(
        &self,
        record: &mut Record,
        cfg: &Availability,
        block: Block,
        (start, path): (Value, &[u64]),
    ) {
        let f = &*self.f;
        let is_here = |&value: &Value| {
            f.is_constant(value)
                || self.is_ramp()
                || cfg.cfg.is_reachable(block) && cfg.reaches(f.block_of(value), block)
        };
        let is_moved =
            |&value: &Value| self.slot(value).is_some() && object_size(f, value).is_some();
        if record.values.iter().all(|it| is_here(it) && !is_moved(it)) {
            return;
        }
        let is_plain = split_fragment(&record.expression).0.is_empty();
        let (slot, load): (_, &[u64]) = match record.values[..] {
            [value] if is_moved(&value) && record.kind == RecordKind::Declare => {
                (self.slot(value), &[])
            }
            [value] if !is_moved(&value) && is_plain => (self.slot(value), &[DEREF]),
            _ => (None, &[]),
        };
        let Some(slot) = slot.filter(|it| !it.is_realigned) else { return record.forget() };
        record.values = smallvec![start];
        record.expression = [path, &[PLUS_UCONST, slot.offset], load, &record.expression].concat();
    }
}

/// Gives a part a subprogram of its own, with copies of the scopes and variables in it.
pub fn give_own_scopes(module: &mut Module, part: GlobalId, f: &mut Function) {
    let Some(original) = f.debug.subprogram else { return };
    let metadata = &mut module.metadata;
    let name = metadata.add_string(&module.globals[part].name);
    let changes = [(Field::LinkageName, Some(name)), (Field::RetainedNodes, None)];
    let subprogram = metadata.nodes.push(changed(&metadata.nodes[original], &changes));
    let mut copies = FxHashMap::from_iter([(original, subprogram)]);

    let scopes = (1..f.debug.location_count() as u32).filter_map(|it| f.debug.location(Loc(it)));
    let mut used: Vec<_> = scopes.map(|location| location.scope).collect();
    used.extend(f.debug.lists_mut().iter().flatten().map(|record| record.variable));
    for innermost in used {
        let (mut chain, mut next) = (Vec::new(), Some(innermost));
        while let Some(id) = next.filter(|id| !copies.contains_key(id)) {
            // It stands for itself, unless it turns out to lie in the coroutine.
            copies.insert(id, id);
            chain.push(id);
            let node = &metadata.nodes[id];
            next = node
                .node(Field::Scope)
                .filter(|_| node.debug_kind() != Some(DebugKind::Subprogram));
        }
        let Some(mut scope) = next.filter(|id| copies[id] != *id).map(|id| copies[&id]) else {
            continue;
        };
        for id in chain.into_iter().rev() {
            scope =
                metadata.nodes.push(changed(&metadata.nodes[id], &[(Field::Scope, Some(scope))]));
            copies.insert(id, scope);
        }
    }
    f.debug.map_nodes(|id| copies.get(&id).copied().unwrap_or(id));
}

/// A copy of a node, with some fields replaced or left out.
fn changed(node: &MetadataNode, changes: &[(Field, Option<MetadataId>)]) -> MetadataNode {
    let MetadataNode::Debug { kind, distinct, fields } = node else { return node.clone() };
    let kept = fields.iter().filter(|field| changes.iter().all(|change| change.0 != field.0));
    let new = changes.iter().filter_map(|&(field, node)| Some((field, FieldValue::Node(node?))));
    MetadataNode::debug(*kind, *distinct, kept.cloned().chain(new))
}
