//! The metadata that is attached to a function and to its instructions, apart from locations.

use smallvec::SmallVec;
use wyrm_ir::metadata::{MetadataId, MetadataNode};
use wyrm_ir::{AliasScope, Notes, NotesId, Opcode, Type, Value};

use super::{Body, Graph};
use crate::vocabulary::Attachment;

pub type Attachments = SmallVec<[(Attachment, MetadataId); 4]>;

fn weights(graph: &mut Graph, weights: &[u32]) -> (Attachment, MetadataId) {
    let counts = weights.iter().map(|&weight| weight.into());
    (Attachment::Profile, graph.profile("branch_weights", Type::I32, counts))
}

impl Body<'_> {
    pub fn function_attachments(&self, graph: &mut Graph) -> Attachments {
        let function = self.function;
        let debug = function.debug.subprogram.map(|node| (Attachment::Debug, node));
        let notes = function.kernel_notes.iter().map(|&(kind, id)| (Attachment::Kernel(kind), id));
        let count = function.entry_count.map(|count| {
            let node = graph.profile("function_entry_count", Type::I64, [count].into_iter());
            (Attachment::Profile, node)
        });
        debug.into_iter().chain(notes).chain(count).collect()
    }

    /// A pass may leave a note on an instruction of a kind for which LLVM refuses it, so each is
    /// given only where it is allowed.
    pub fn attachments(&self, graph: &mut Graph, value: Value) -> Attachments {
        let (inst, mut all) = (&self.function[value], Attachments::new());
        if inst.opcode.is_terminator()
            && let edges = self.function.edges(self.function.block_of(value))
            && edges.weights.len() > 1
        {
            all.push(weights(graph, &edges.weights));
        }
        if inst.notes != NotesId::NONE {
            let notes = &self.module.notes[inst.notes];
            self.memory_notes(graph, inst.opcode, notes, &mut all);
            value_notes(graph, inst.opcode, inst.ty.scalar(), notes, &mut all);
        }
        all
    }

    fn memory_notes(
        &self,
        graph: &mut Graph,
        opcode: Opcode,
        notes: &Notes,
        all: &mut Attachments,
    ) {
        use Opcode::*;
        let is_access = matches!(
            opcode,
            Load | Store | AtomicRmw | CmpXchg | MemCopy | MemMove | MemSet | Call
        );
        let tag = notes.tbaa.filter(|_| is_access);
        all.extend(tag.map(|tag| (Attachment::Tbaa, graph.tbaa_tag(tag))));
        let lists =
            [(Attachment::AliasScope, &notes.scopes), (Attachment::NoAlias, &notes.noalias)];
        for (kind, scopes) in lists.into_iter().filter(|(_, scopes)| !scopes.is_empty()) {
            let scopes: Vec<_> = scopes.iter().map(|&scope| self.scope(graph, scope)).collect();
            all.push((kind, graph.tuple(&scopes)));
        }
        if notes.nontemporal {
            all.push((Attachment::NonTemporal, graph.wrapped(Type::I32, 1)));
        }
    }

    fn scope(&self, graph: &mut Graph, scope: AliasScope) -> MetadataId {
        let mut known = self.scopes.borrow_mut();
        let mut node = |number, domain: Option<MetadataId>| {
            let tuple = |own| {
                let operands = [own].into_iter().chain(domain).map(Some).collect();
                MetadataNode::Tuple { distinct: true, operands }
            };
            *known.entry(number).or_insert_with(|| graph.distinct(tuple))
        };
        let domain = node(scope.domain, None);
        node(scope.number, Some(domain))
    }
}

fn value_notes(graph: &mut Graph, opcode: Opcode, ty: Type, notes: &Notes, all: &mut Attachments) {
    let is_load = opcode == Opcode::Load;
    let loads_pointer = is_load && ty.is_ptr();
    if let Some(range) = &notes.range
        && (is_load || opcode.is_call())
        && ty == Type::int(range.start.width())
    {
        let bounds = [range.start, range.end].map(|bound| graph.scalar(ty, bound.unsigned()));
        all.push((Attachment::Range, graph.tuple(&bounds)));
    }
    for (kind, holds) in [
        (Attachment::NonNull, notes.nonnull && loads_pointer),
        (Attachment::NoUndef, notes.noundef && is_load),
        (Attachment::InvariantLoad, notes.invariant_load && is_load),
        (Attachment::Unpredictable, notes.unpredictable),
        (Attachment::OutsideFrame, notes.outside_frame && opcode == Opcode::Alloca),
    ] {
        all.extend(holds.then(|| (kind, graph.tuple(&[]))));
    }
    for (kind, bytes) in [
        (Attachment::Align, notes.align.map_or(0, |align| align.bytes())),
        (Attachment::Dereferenceable, notes.dereferenceable),
    ] {
        all.extend((loads_pointer && bytes > 0).then(|| (kind, graph.wrapped(Type::I64, bytes))));
    }
    let accuracy = notes.accuracy.filter(|_| ty.is_float());
    all.extend(accuracy.map(|bits| (Attachment::FpMath, graph.wrapped(Type::F32, bits.into()))));
    let odds = notes.select_weights.filter(|_| opcode == Opcode::Select);
    all.extend(odds.map(|odds| weights(graph, &odds)));
    all.extend(notes.loop_hints.map(|hints| (Attachment::Loop, hints)));
}
