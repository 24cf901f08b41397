//! Decodes the metadata that is attached to instructions and functions.
//!
//! These are hints, so one that has an unexpected shape is dropped rather than refused.

use smallvec::SmallVec;
use wyrm_ir::metadata::{DebugKind, MetadataId, MetadataNode};
use wyrm_ir::{
    AliasScope, Align, Int, IntRange, Notes, NotesId, Opcode, TbaaTag, TbaaType, TbaaTypeId, Type,
    Value,
};

use super::Layered;
use super::body::Body;
use super::types::MAX_NESTING;
use crate::error::{Result, bail};
use crate::vocabulary::Attachment;

pub type Nodes<'a> = Layered<'a, MetadataNode>;

fn operand<'a>(nodes: &'a Nodes, id: MetadataId, index: usize) -> Option<&'a MetadataNode> {
    Some(&nodes[(*nodes[id].operands().get(index)?)?])
}

fn number(nodes: &Nodes, id: MetadataId, index: usize) -> Option<u64> {
    operand(nodes, id, index)?.as_u64()
}

/// The numbers of a `!prof` node of this kind.
fn profile(nodes: &Nodes, id: MetadataId, kind: &[u8]) -> Option<impl Iterator<Item = u64>> {
    let numbers = nodes[id].operands().iter().filter_map(|&item| nodes[item?].as_u64());
    (operand(nodes, id, 0)?.as_string()? == kind).then_some(numbers)
}

/// The ranges are in order, so one range from the first start to the last end covers them all.
fn range(nodes: &Nodes, id: MetadataId, of: Type) -> Option<IntRange> {
    let bound = |index| match *operand(nodes, id, index)? {
        MetadataNode::Scalar { ty, words: [low, high] } if ty == of && ty.is_int() => {
            Some(Int::new(ty.bits(), u128::from(high) << 64 | u128::from(low)))
        }
        _ => None,
    };
    let (start, end) = (bound(0)?, bound(nodes[id].operands().len() - 1)?);
    (start != end).then_some(IntRange { start, end })
}

/// With `-g` every loop has a node for its locations, which must make no difference.
fn has_loop_hints(nodes: &Nodes, id: MetadataId) -> bool {
    let mut hints = nodes[id].operands().iter().skip(1).flatten();
    nodes.is_shared(id) && hints.any(|&hint| nodes[hint].debug_kind() != Some(DebugKind::Location))
}

impl Body<'_> {
    pub fn attach_to_function(
        &mut self,
        nodes: &Nodes,
        attachments: &[(Attachment, MetadataId)],
    ) -> Result<()> {
        for &(kind, id) in attachments {
            if kind == Attachment::Debug {
                self.set_subprogram(nodes, id)?;
            } else if kind == Attachment::Profile {
                let count = profile(nodes, id, b"function_entry_count").and_then(|mut n| n.next());
                self.function.entry_count = count;
            } else if let Attachment::Kernel(note) = kind {
                self.function.kernel_notes.push((note, id));
            }
        }
        Ok(())
    }

    /// Takes any attachments but `!dbg`.
    #[inline]
    pub fn attach(
        &mut self,
        nodes: &Nodes,
        inst: Value,
        attachments: &[(Attachment, MetadataId)],
    ) -> Result<()> {
        match *attachments {
            [] => {}
            [(Attachment::Tbaa, tag)] if nodes.is_shared(tag) => {
                self.attach_tbaa(nodes, inst, tag)?
            }
            _ => self.function[inst].notes = self.notes(nodes, inst, attachments)?,
        }
        Ok(())
    }

    /// For an instruction whose only attachment is this tag, a node of the module.
    #[inline(always)]
    pub fn attach_tbaa(&mut self, nodes: &Nodes, inst: Value, tag: MetadataId) -> Result<()> {
        if *self.cache.tbaa_notes.entry(tag) == NotesId::NONE {
            self.cache.tbaa_notes[tag] = self.notes(nodes, inst, &[(Attachment::Tbaa, tag)])?;
        }
        self.function[inst].notes = self.cache.tbaa_notes[tag];
        Ok(())
    }

    fn notes(
        &mut self,
        nodes: &Nodes,
        inst: Value,
        attachments: &[(Attachment, MetadataId)],
    ) -> Result<NotesId> {
        let mut notes = Notes::default();
        let (ty, is_load) = (self.ty(inst), self.function.opcode(inst) == Opcode::Load);
        let loads_pointer = is_load && ty.is_ptr();
        for &(kind, id) in attachments {
            let first = || number(nodes, id, 0);
            match kind {
                Attachment::Tbaa => notes.tbaa = self.tbaa_tag(nodes, id)?,
                Attachment::AliasScope => notes.scopes = self.scopes(nodes, id),
                Attachment::NoAlias => notes.noalias = self.scopes(nodes, id),
                Attachment::Range if is_load || self.function.opcode(inst).is_call() => {
                    notes.range = range(nodes, id, ty.scalar()).map(Box::new);
                }
                Attachment::NonNull => notes.nonnull = loads_pointer,
                Attachment::NoUndef => notes.noundef = is_load,
                Attachment::Align if loads_pointer => {
                    notes.align = first().and_then(Align::from_bytes)
                }
                Attachment::Dereferenceable if loads_pointer => {
                    notes.dereferenceable = first().unwrap_or(0);
                }
                Attachment::InvariantLoad => notes.invariant_load = is_load,
                Attachment::NonTemporal => notes.nontemporal = true,
                Attachment::Unpredictable => notes.unpredictable = true,
                Attachment::OutsideFrame => notes.outside_frame = true,
                Attachment::FpMath => notes.accuracy = first().map(|bits| bits as u32),
                Attachment::Loop => notes.loop_hints = has_loop_hints(nodes, id).then_some(id),
                Attachment::Profile => self.weigh(nodes, inst, id, &mut notes),
                _ => {}
            }
        }
        Ok(if notes == Notes::default() { NotesId::NONE } else { self.module.notes.intern(notes) })
    }

    fn weigh(&mut self, nodes: &Nodes, inst: Value, id: MetadataId, notes: &mut Notes) {
        let Some(weights) = profile(nodes, id, b"branch_weights") else { return };
        let weights: SmallVec<[u32; 4]> =
            weights.map(|w| w.try_into().unwrap_or(u32::MAX)).collect();
        let (opcode, block) = (self.function.opcode(inst), self.function.block_of(inst));
        if opcode == Opcode::Select {
            notes.select_weights = weights[..].try_into().ok();
        } else if opcode.is_terminator() && weights.len() == self.function.successors(block).len() {
            self.function.edges_mut(block).weights = weights;
        }
    }

    fn scopes(&mut self, nodes: &Nodes, list: MetadataId) -> Vec<AliasScope> {
        let mut number_of = |id| {
            let next = self.scope_numbers.len() as u32;
            *self.scope_numbers.entry(id).or_insert(next)
        };
        let scopes = nodes[list].operands().iter().map(|&scope| {
            let domain = (*nodes[scope?].operands().get(1)?)?;
            Some(AliasScope { domain: number_of(domain), number: number_of(scope?) })
        });
        // Half a list of scopes would claim more than the whole.
        let mut scopes: Vec<_> = scopes.collect::<Option<_>>().unwrap_or_default();
        scopes.sort_unstable();
        scopes.dedup();
        scopes
    }

    fn tbaa_tag(&mut self, nodes: &Nodes, id: MetadataId) -> Result<Option<TbaaTag>> {
        let (base, access, offset, immutable) = match *nodes[id].operands() {
            // An old tag is just a scalar type.
            [Some(name), ..] if nodes[name].as_string().is_some() => (id, id, Some(0), None),
            [Some(base), Some(access), ..] => {
                (base, access, number(nodes, id, 2), number(nodes, id, 3))
            }
            _ => return Ok(None),
        };
        let immutable = immutable == Some(1);
        Ok(match (self.tbaa_type(nodes, base, 0)?, self.tbaa_type(nodes, access, 0)?, offset) {
            (Some(base), Some(access), Some(offset)) => {
                Some(TbaaTag { base, access, offset, immutable })
            }
            _ => None,
        })
    }

    fn tbaa_type(
        &mut self,
        nodes: &Nodes,
        id: MetadataId,
        depth: u32,
    ) -> Result<Option<TbaaTypeId>> {
        if let Some(&known) = self.cache.tbaa_types.get(&id) {
            return Ok(known);
        } else if depth > 2 * MAX_NESTING {
            bail!("the types of a `!tbaa` form a cycle or nest too deep");
        }
        let Some(name) = operand(nodes, id, 0).and_then(MetadataNode::as_string) else {
            return Ok(None);
        };
        let mut members = Vec::new();
        for pair in nodes[id].operands()[1..].chunks(2) {
            let offset = pair.get(1).map_or(Some(0), |&offset| nodes[offset?].as_u64());
            let member = pair[0].map(|member| self.tbaa_type(nodes, member, depth + 1));
            members.push(offset.zip(member.transpose()?.flatten()));
        }
        let members = members.into_iter().collect::<Option<_>>();
        let ty = members.map(|members| TbaaType { name: name.into(), members });
        let ty = ty.map(|ty| self.module.tbaa_types.intern(ty));
        if nodes.is_shared(id) {
            self.cache.tbaa_types.insert(id, ty);
        }
        Ok(ty)
    }
}
