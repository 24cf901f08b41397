//! The module's metadata, continued by the nodes that are made up again for notes and locations.

use std::ops::Index;

use rustc_hash::FxHashMap;
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, MetadataId, MetadataNode};
use wyrm_ir::{GlobalKind, Id, Module, TbaaTag, TbaaTypeId, Type};

pub struct Graph<'a> {
    module: &'a Module,
    own: Vec<MetadataNode>,
    uniqued: FxHashMap<MetadataNode, MetadataId>,
    tbaa_types: FxHashMap<TbaaTypeId, MetadataId>,
    tbaa_tags: FxHashMap<TbaaTag, MetadataId>,
}

impl Index<MetadataId> for Graph<'_> {
    type Output = MetadataNode;

    fn index(&self, id: MetadataId) -> &MetadataNode {
        let shared = &self.module.metadata.nodes;
        shared.get(id).unwrap_or_else(|| &self.own[id.index() - shared.len()])
    }
}

impl<'a> Graph<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (own, uniqued, tbaa_types, tbaa_tags) = Default::default();
        Self { module, own, uniqued, tbaa_types, tbaa_tags }
    }

    /// `None` for a node that is written as `null`.
    pub fn present(&self, id: MetadataId) -> Option<MetadataId> {
        let is_null = match self[id] {
            MetadataNode::Global(id) => matches!(self.module.globals[id].kind, GlobalKind::Removed),
            ref node => matches!(node, MetadataNode::Dropped),
        };
        (!is_null).then_some(id)
    }

    /// The operands of a tuple. The locations in a loop's hints would name the wrong function after
    /// inlining, so they are left out.
    pub fn operands(&self, tuple: MetadataId) -> impl Iterator<Item = Option<MetadataId>> {
        let is_location = |id| self[id].debug_kind() == Some(DebugKind::Location);
        self[tuple].operands().iter().copied().filter(move |id| !id.is_some_and(is_location))
    }

    /// Adds a node that is equal to no other, and may refer to itself.
    pub fn distinct(&mut self, node: impl FnOnce(MetadataId) -> MetadataNode) -> MetadataId {
        let id = MetadataId::new(self.module.metadata.nodes.len() + self.own.len());
        self.own.push(node(id));
        id
    }

    pub fn intern(&mut self, node: MetadataNode) -> MetadataId {
        if let Some(&known) = self.uniqued.get(&node) {
            return known;
        }
        let id = self.distinct(|_| node.clone());
        self.uniqued.insert(node, id);
        id
    }

    pub fn string(&mut self, text: &[u8]) -> MetadataId {
        self.intern(MetadataNode::String(text.into()))
    }

    pub fn scalar(&mut self, ty: Type, bits: impl Into<u128>) -> MetadataId {
        let bits = bits.into();
        self.intern(MetadataNode::Scalar { ty, words: [bits as u64, (bits >> 64) as u64] })
    }

    pub fn tuple(&mut self, operands: &[MetadataId]) -> MetadataId {
        let operands = operands.iter().copied().map(Some).collect();
        self.intern(MetadataNode::Tuple { distinct: false, operands })
    }

    /// The tuple of one number.
    pub fn wrapped(&mut self, ty: Type, bits: u64) -> MetadataId {
        let number = self.scalar(ty, bits);
        self.tuple(&[number])
    }

    /// A `!prof` node.
    pub fn profile(
        &mut self,
        kind: &str,
        ty: Type,
        counts: impl Iterator<Item = u64>,
    ) -> MetadataId {
        let mut operands = vec![self.string(kind.as_bytes())];
        operands.extend(counts.map(|count| self.scalar(ty, count)));
        self.tuple(&operands)
    }

    pub fn tbaa_tag(&mut self, tag: TbaaTag) -> MetadataId {
        if let Some(&known) = self.tbaa_tags.get(&tag) {
            return known;
        }
        let mut operands = vec![self.tbaa_type(tag.base), self.tbaa_type(tag.access)];
        operands.push(self.scalar(Type::I64, tag.offset));
        operands.extend(tag.immutable.then(|| self.scalar(Type::I64, 1u8)));
        let node = self.tuple(&operands);
        self.tbaa_tags.insert(tag, node);
        node
    }

    fn tbaa_type(&mut self, root: TbaaTypeId) -> MetadataId {
        let (types, mut pending) = (&self.module.tbaa_types, vec![root]);
        while let Some(&id) = pending.last() {
            let members = types[id].members.iter().map(|&(_, member)| member);
            pending.extend(members.filter(|member| !self.tbaa_types.contains_key(member)));
            if pending.pop_if(|last| *last == id).is_some() && !self.tbaa_types.contains_key(&id) {
                let mut operands = vec![self.string(&types[id].name)];
                for &(offset, member) in &types[id].members {
                    operands.extend([self.tbaa_types[&member], self.scalar(Type::I64, offset)]);
                }
                let node = self.tuple(&operands);
                self.tbaa_types.insert(id, node);
            }
        }
        self.tbaa_types[&root]
    }
}

/// The `spFlags` of a subprogram, or what the separate fields of an older one amount to.
pub fn subprogram_flags(node: &MetadataNode) -> u64 {
    if let Some(&FieldValue::Number(flags)) = node.field(Field::SpFlags) {
        return flags;
    }
    let is_definition = node.field(Field::IsDefinition) != Some(&FieldValue::Number(0));
    node.number(Field::Virtuality)
        | node.number(Field::IsLocal) << 2
        | u64::from(is_definition) << 3
        | node.number(Field::IsOptimized) << 4
}
