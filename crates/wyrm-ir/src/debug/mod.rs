//! Source locations and variable records.
//!
//! Neither is an instruction or a use, so neither can change the code that is generated.
//!
//! A record may name a value that has since been replaced or removed. That is put right only when the
//! function is compacted, so whoever reads a record before then asks [`Function::refresh`] to.
//!
//! [`Function::refresh`]: crate::Function::refresh

pub mod expression;
pub mod flags;
mod options;
mod salvage;
mod synthetic;
mod upkeep;

use smallvec::SmallVec;

pub use self::options::{DebugLevel, DebugOptions};
pub use self::salvage::MAX_VALUES;
use crate::define_id;
use crate::id::{Id, IdVec, Value};
use crate::metadata::MetadataId;
use crate::opcode::Opcode;

define_id! {
    /// A [`Location`] in one function's table, or [`Loc::NONE`].
    pub struct Loc = "loc";
}

impl Loc {
    pub const NONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: MetadataId,
    /// The call that this code was inlined at. It was added to the table earlier.
    pub inlined_at: Loc,
    /// The code has left its statement, so it is no place for a breakpoint on the line.
    pub is_moved: bool,
}

impl Location {
    /// A place in the function itself, and not in one that was inlined.
    #[inline]
    pub fn new(line: u32, column: u32, scope: MetadataId) -> Self {
        Self { line, column, scope, inlined_at: Loc::NONE, is_moved: false }
    }

    pub fn is_same_line(&self, other: &Self) -> bool {
        (self.line, self.scope, self.inlined_at) == (other.line, other.scope, other.inlined_at)
    }
}

/// Says where a source variable is, from some point in the function on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub kind: RecordKind,
    /// The `DILocalVariable` or `DILabel`.
    pub variable: MetadataId,
    /// What the expression reads. If there is nothing, the variable is optimized out.
    pub values: SmallVec<[Value; 2]>,
    /// The words of the `DIExpression`.
    pub expression: Vec<u64>,
    pub loc: Loc,
}

impl Record {
    /// Rewrites each value. If one has no counterpart, the variable becomes optimized out.
    #[inline]
    pub fn map_values(&mut self, mut map: impl FnMut(Value) -> Option<Value>) {
        if !self.values.iter_mut().all(|value| map(*value).map(|new| *value = new).is_some()) {
            self.forget();
        }
    }

    /// Makes the variable, or the part of it that this describes, optimized out.
    pub fn forget(&mut self) {
        self.values.clear();
        self.expression.drain(..expression::split_fragment(&self.expression).0.len());
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    /// The variable lives at this address throughout its scope.
    Declare,
    /// The variable has this value.
    Value,
    /// A source label is here.
    Label,
    /// The `alloca` lacks a write that the source makes here, so its variables are optimized out.
    /// Such a record has no location and no variable of its own.
    Lags(u32),
    /// The missing write with this number no longer matters.
    CatchesUp(u32),
}

define_id! {
    /// A list of records in one function's pool. The first stands for no list.
    pub(crate) struct ListId = "records";
}

/// One function's debug information.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub subprogram: Option<MetadataId>,
    locations: Vec<Location>,
    /// The records that take effect just before each instruction.
    pub(crate) list_of: IdVec<Value, ListId>,
    pub(crate) lists: IdVec<ListId, Vec<Record>>,
    /// What each removed instruction was, if a record could be salvaged from it.
    pub(crate) former_opcodes: IdVec<Value, Option<Opcode>>,
    /// The numbers of [`RecordKind::Lags`] are below this.
    pub lag_count: u32,
}

impl DebugInfo {
    #[inline]
    pub fn add_location(&mut self, location: Location) -> Loc {
        self.locations.push(location);
        Loc::new(self.locations.len())
    }

    #[inline]
    pub fn location(&self, loc: Loc) -> Option<&Location> {
        self.locations.get(loc.index().checked_sub(1)?)
    }

    /// One more than the largest [`Loc`].
    pub fn location_count(&self) -> usize {
        self.locations.len() + 1
    }

    /// The innermost frame that `a` and `b` share, on a line only if both are on it there.
    pub fn common_frame(&self, mut a: Location, mut b: Location) -> Location {
        // A call comes before all that is inlined at it, so the later of two is not the shared one.
        while a.inlined_at != b.inlined_at {
            let inner = if a.inlined_at > b.inlined_at { &mut a } else { &mut b };
            *inner = self.locations[inner.inlined_at.index() - 1];
        }
        if a.is_same_line(&b) { a } else { Location { line: 0, column: 0, ..a } }
    }

    /// A cheap test that lets passes skip all work on records.
    #[inline]
    pub fn has_records(&self) -> bool {
        !self.lists.is_empty()
    }

    #[inline]
    pub fn records_before(&self, inst: Value) -> &[Record] {
        self.list_of.get(inst).map_or(&[], |&list| &self.lists[list])
    }

    /// The records that take effect just before `inst`, for editing.
    #[inline]
    pub fn records_before_mut(&mut self, inst: Value) -> &mut Vec<Record> {
        let list = self.list_of.entry(inst);
        if *list == ListId::NONE {
            self.lists.entry(ListId::NONE);
            *list = self.lists.push(Vec::new());
        }
        &mut self.lists[*list]
    }

    pub fn record_count(&self) -> usize {
        self.lists.as_slice().iter().map(Vec::len).sum()
    }

    /// Makes room for that many more locations.
    pub fn reserve(&mut self, locations: usize) {
        self.locations.reserve(locations);
    }

    /// Every list of records, in no particular order.
    pub fn lists_mut(&mut self) -> &mut [Vec<Record>] {
        self.lists.as_mut_slice()
    }

    /// Renames the nodes that were numbered before they had a place in the module.
    pub fn map_nodes(&mut self, mut map: impl FnMut(MetadataId) -> MetadataId) {
        self.subprogram = self.subprogram.map(&mut map);
        self.locations.iter_mut().for_each(|location| location.scope = map(location.scope));
        self.lists_mut().iter_mut().flatten().for_each(|it| it.variable = map(it.variable));
    }

    #[inline]
    pub(crate) fn note_removal(&mut self, value: Value, opcode: Opcode) {
        if self.has_records() && salvage::can_salvage(opcode) {
            *self.former_opcodes.entry(value) = Some(opcode);
        }
    }

    fn former_opcode(&self, value: Value) -> Option<Opcode> {
        *self.former_opcodes.get(value)?
    }
}

impl ListId {
    pub(crate) const NONE: Self = Self(0);
}
