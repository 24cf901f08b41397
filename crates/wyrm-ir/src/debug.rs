//! Source locations and variable records.
//!
//! Neither is an instruction or a use, so neither can change the code that is generated.

use smallvec::SmallVec;

use crate::define_id;
use crate::id::{Id, IdVec, Value};
use crate::metadata::MetadataId;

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
    pub fn map_values(&mut self, map: impl FnMut(Value) -> Option<Value>) {
        self.values =
            self.values.iter().copied().map(map).collect::<Option<_>>().unwrap_or_default();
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
}

/// One function's debug information.
#[derive(Clone, Debug, Default)]
pub struct DebugInfo {
    pub subprogram: Option<MetadataId>,
    locations: Vec<Location>,
    /// The records that take effect just before each instruction.
    pub(crate) records: IdVec<Value, Vec<Record>>,
}

impl DebugInfo {
    #[inline]
    pub fn add_location(&mut self, location: Location) -> Loc {
        self.locations.push(location);
        Loc::new(self.locations.len())
    }

    pub fn location(&self, loc: Loc) -> Option<&Location> {
        self.locations.get(loc.index().checked_sub(1)?)
    }

    /// Every location, each after the one it is inlined at.
    pub fn locations(&self) -> impl ExactSizeIterator<Item = (Loc, &Location)> {
        self.locations.iter().enumerate().map(|(index, location)| (Loc::new(index + 1), location))
    }

    /// A cheap test that lets passes skip all work on records.
    #[inline]
    pub fn has_records(&self) -> bool {
        !self.records.is_empty()
    }

    pub fn records_before(&self, inst: Value) -> &[Record] {
        self.records.get(inst).map_or(&[], Vec::as_slice)
    }

    /// The records that take effect just before `inst`, for editing.
    pub fn records_before_mut(&mut self, inst: Value) -> &mut Vec<Record> {
        self.records.entry(inst)
    }
}
