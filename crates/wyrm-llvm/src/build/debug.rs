//! Debug locations and variable records.
//!
//! None of this may change the code that is generated, so a record never adds an instruction or
//! a reference to a global.

use smallvec::SmallVec;
use wyrm_ir::debug::{Record, RecordKind};
use wyrm_ir::metadata::{DebugKind, Field, MetadataId, MetadataNode};
use wyrm_ir::{Block, Loc, Location, Value};

use super::body::Body;
use super::calls::MetadataArgument;
use super::constants::{Constant, Form};
use super::notes::Nodes;
use crate::error::{Result, bail};

/// A point in the function. It notes where the lowering of one LLVM instruction began.
#[derive(Clone, Copy, Default)]
pub struct Anchor {
    block: Block,
    position: usize,
    records: usize,
}

/// A constant, as metadata holds it.
pub fn scalar_node(&Constant { ty, ref form }: &Constant) -> MetadataNode {
    let bits = match *form {
        Form::Global(global) => return MetadataNode::Global(global),
        _ if !ty.is_scalar() || ty.bits() > 128 => return MetadataNode::Dropped,
        Form::Zero => 0,
        Form::Bits(bits) => bits.into(),
        Form::Words(ref words) => {
            words.iter().take(2).rfold(0, |all, &w| all << 64 | u128::from(w))
        }
        _ => return MetadataNode::Dropped,
    };
    let bits = bits & u128::MAX >> (128 - ty.bits());
    MetadataNode::Scalar { ty, words: [bits as u64, (bits >> 64) as u64] }
}

/// Checks a node that the function will refer to after its own inline nodes are gone.
#[inline]
fn lasting(nodes: &Nodes, id: MetadataId, kinds: &[DebugKind], role: &str) -> Result<MetadataId> {
    if !nodes.is_shared(id) || !nodes[id].debug_kind().is_some_and(|kind| kinds.contains(&kind)) {
        bail!("{role} must be a numbered node of the right kind");
    }
    Ok(id)
}

impl Body<'_> {
    #[inline]
    pub fn anchor(&self) -> Anchor {
        let position = self.function.insts(self.block).len();
        Anchor { block: self.block, position, records: self.records.len() }
    }

    /// The instruction that does the work of the one that began at `anchor`, if any is left of it.
    #[inline]
    pub fn inst_since(&self, anchor: Anchor) -> Option<Value> {
        self.function.insts(anchor.block)[anchor.position..].last().copied()
    }

    /// Gives a location to all that the instruction which began at `anchor` has become.
    pub fn locate(&mut self, anchor: Anchor, loc: Loc) {
        for position in anchor.position..self.function.insts(anchor.block).len() {
            let inst = self.function.insts(anchor.block)[position];
            self.function[inst].loc = loc;
        }
        if let Some((.., record)) = self.records.get_mut(anchor.records)
            && record.loc == Loc::NONE
        {
            record.loc = loc;
        }
    }

    pub fn set_subprogram(&mut self, nodes: &Nodes, id: MetadataId) -> Result<()> {
        let id = lasting(nodes, id, &[DebugKind::Subprogram], "a function's `!dbg`")?;
        self.function.debug.subprogram = Some(id);
        Ok(())
    }

    pub fn add_location(&mut self, nodes: &Nodes, location: Location) -> Result<Loc> {
        use DebugKind::{LexicalBlock, LexicalBlockFile, Subprogram};
        let scopes = [LexicalBlock, Subprogram, LexicalBlockFile];
        lasting(nodes, location.scope, &scopes, "the scope of a location")?;
        Ok(self.function.debug.add_location(location))
    }

    /// The location that a `DILocation` node describes.
    pub fn location(&mut self, nodes: &Nodes, id: MetadataId) -> Result<Loc> {
        let mut chain = SmallVec::<[MetadataId; 8]>::new();
        let (mut next, mut loc) = (Some(id), Loc::NONE);
        while let Some(id) = next {
            if let Some(&known) = self.locations.get(&id) {
                loc = known;
                break;
            } else if nodes[id].debug_kind() != Some(DebugKind::Location) {
                bail!("a debug location must be a DILocation");
            } else if chain.len() > nodes.len() {
                bail!("a debug location is inlined at itself");
            }
            chain.push(id);
            next = nodes[id].node(Field::InlinedAt);
        }
        for &id in chain.iter().rev() {
            let node = &nodes[id];
            let Some(scope) = node.node(Field::Scope) else { bail!("a location has no scope") };
            let (line, column) =
                (node.number(Field::Line) as u32, node.number(Field::Column) as u32);
            let location = Location { inlined_at: loc, ..Location::new(line, column, scope) };
            loc = self.add_location(nodes, location)?;
            self.locations.insert(id, loc);
        }
        Ok(loc)
    }

    /// The value of a node that stands for a constant, if a record can hold it.
    pub fn tracked_constant(&mut self, node: &MetadataNode) -> Option<Value> {
        let MetadataNode::Scalar { ty, words } = node else { return None };
        Some(self.function.words(*ty, words))
    }

    /// Adds a record before the instruction at `anchor`. `operands` are those of the intrinsic.
    pub fn record(
        &mut self,
        nodes: &Nodes,
        anchor: Anchor,
        kind: RecordKind,
        operands: &[MetadataArgument],
        loc: Loc,
    ) -> Result<()> {
        use MetadataArgument::{Node, Values};
        let (variable, values, expression) = match (kind, operands) {
            (RecordKind::Label, &[Node(label)]) => (
                lasting(nodes, label, &[DebugKind::Label], "a label")?,
                SmallVec::new(),
                Vec::new(),
            ),
            (
                RecordKind::Declare | RecordKind::Value,
                [subject, Node(variable), Node(words), ..],
            ) if let MetadataNode::Expression(words) = &nodes[*words] => {
                let values = match subject {
                    Values(values) => values.clone(),
                    Node(node) => self.tracked_constant(&nodes[*node]).into_iter().collect(),
                };
                let kinds = [DebugKind::LocalVariable];
                (lasting(nodes, *variable, &kinds, "a variable")?, values, words.to_vec())
            }
            _ => bail!("a debug record has the wrong operands"),
        };
        let mut record = Record { kind, variable, values, expression, loc };
        if record.values.is_empty() {
            record.forget();
        }
        let function = &self.function;
        record.map_values(|v| {
            (!function.is_constant(v) || function.as_words(v).is_some()).then_some(v)
        });
        self.records.push((anchor.block, anchor.position, record));
        Ok(())
    }
}
