//! The tree of a function's lexical blocks and inlined calls.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_dwarf::{CallSite, MAX_DEPTH, Sources};
use wyrm_ir::debug::DebugInfo;
use wyrm_ir::metadata::{DebugKind, Field, Metadata, MetadataId};
use wyrm_ir::{Function, IdVec, Loc, Module, define_id};
use wyrm_object::{Row, RowFlags};

use super::Point;

define_id! {
    /// One copy of a scope. It comes after its parent.
    pub struct Instance = "instance";
}

impl Instance {
    pub const ROOT: Self = Self(0);
}

#[derive(Default)]
pub struct Scope {
    pub node: MetadataId,
    pub parent: Instance,
    pub call: Option<CallSite>,
    depth: u32,
    /// One more than the id of the last machine instruction in it or in a scope within it.
    pub end: u32,
    /// Where its code was emitted.
    pub ranges: SmallVec<[Range<Point>; 2]>,
}

/// A node, and the call that it was inlined at.
type Key = (MetadataId, Loc);

pub struct Scopes<'a> {
    pub sources: &'a Sources,
    pub metadata: &'a Metadata,
    /// If not, there are no variables, and so no need for lexical blocks.
    pub is_detailed: bool,
    pub all: IdVec<Instance, Scope>,
    debug: &'a DebugInfo,
    /// The instance of each key, and the number of its file.
    known: FxHashMap<Key, (Instance, u32)>,
    latest: (Key, (Instance, u32)),
    /// The innermost scope of the code that is being emitted.
    open: Instance,
}

impl<'a> Scopes<'a> {
    pub fn new(module: &'a Module, f: &'a Function, sources: &'a Sources) -> Option<Self> {
        let (metadata, debug) = (&module.metadata, &f.debug);
        let node = debug.subprogram?;
        let root = (Instance::ROOT, sources.file_of(&metadata.nodes[node]));
        Some(Self {
            sources,
            metadata,
            is_detailed: Sources::is_detailed(metadata, node)?,
            all: [Scope { node, ..Scope::default() }].into_iter().collect(),
            debug,
            known: FxHashMap::with_capacity_and_hasher(f.block_count(), Default::default()),
            latest: ((node, Loc::NONE), root),
            open: Instance::ROOT,
        })
    }

    /// The first row of the function's line table.
    pub fn opening_row(&self) -> Row {
        let node = &self.metadata.nodes[self.all[Instance::ROOT].node];
        let line = Some(node.number(Field::ScopeLine)).filter(|&line| line != 0);
        let line = line.unwrap_or(node.number(Field::Line)) as u32;
        Row { file: self.sources.file_of(node), line, flags: RowFlags::IS_STMT, ..Row::default() }
    }

    /// The instance of a scope, and the number of its file.
    #[inline]
    pub fn find(&mut self, node: MetadataId, inlined_at: Loc) -> (Instance, u32) {
        let key = (node, inlined_at);
        if self.latest.0 != key {
            self.latest = (key, self.known.get(&key).copied().unwrap_or_else(|| self.add(key)));
        }
        self.latest.1
    }

    fn add(&mut self, key: Key) -> (Instance, u32) {
        let (mut missing, mut next) = (SmallVec::<[Key; 8]>::new(), Some(key));
        let mut found = (Instance::ROOT, 0);
        while let Some(key @ (node, inlined_at)) = next.filter(|_| missing.len() < MAX_DEPTH) {
            if let Some(&known) = self.known.get(&key) {
                found = known;
                break;
            }
            missing.push(key);
            let node = &self.metadata.nodes[node];
            next = match node.debug_kind() {
                Some(DebugKind::Subprogram) => {
                    self.debug.location(inlined_at).map(|call| (call.scope, call.inlined_at))
                }
                _ => node.node(Field::Scope).map(|outer| (outer, inlined_at)),
            };
        }
        for key @ (node, inlined_at) in missing.into_iter().rev() {
            let (parent, file) = found;
            let call = self.debug.location(inlined_at);
            let call = call.map(|at| CallSite { file, line: at.line, column: at.column });
            let scope =
                Scope { node, parent, depth: self.all[parent].depth + 1, ..Scope::default() };
            let instance = match self.metadata.nodes[node].debug_kind() {
                Some(DebugKind::Subprogram) if call.is_some() => {
                    self.all.push(Scope { call, ..scope })
                }
                Some(DebugKind::LexicalBlock) if self.is_detailed => self.all.push(scope),
                _ => parent,
            };
            found = (instance, self.sources.file_of(&self.metadata.nodes[node]));
            self.known.insert(key, found);
        }
        found
    }

    /// Says that the code from `point` on is in this scope, and whether that is a change.
    #[inline]
    pub fn enter(&mut self, scope: Instance, point: Point) -> bool {
        let (mut old, mut new) = (std::mem::replace(&mut self.open, scope), scope);
        let is_change = old != new;
        while old != new {
            if self.all[old].depth >= self.all[new].depth {
                let left = &mut self.all[old];
                left.ranges.last_mut().into_iter().for_each(|range| range.end = point);
                old = left.parent;
            } else {
                self.all[new].ranges.push(point..point);
                new = self.all[new].parent;
            }
        }
        is_change
    }
}
