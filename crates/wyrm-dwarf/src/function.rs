//! What the back end found out about one function's code: its scopes, variables and labels.
//!
//! All that depends on the distance between two code addresses is in this file.

use std::ops::Range;

use gimli::constants as dw;
use wyrm_ir::metadata::MetadataId;
use wyrm_ir::{IdVec, define_id};
use wyrm_object::{FixupKind, Label, SymbolId, Target};

use crate::buffer::Buffer;
use crate::location::Piece;

/// A place in a function's code.
///
/// Where the layout is final, all addresses count from one label, and are written as distances.
/// Where an assembler or a relaxing linker decides it, each has its own label and relocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub label: Label,
    pub offset: u32,
}

impl Address {
    #[inline]
    pub(crate) fn distance_from(self, start: Self) -> Option<u32> {
        (self.label == start.label).then(|| self.offset.wrapping_sub(start.offset))
    }
}

define_id! {
    pub struct ScopeId = "scope";
}

impl ScopeId {
    /// The function itself.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub(crate) struct Scope {
    pub node: MetadataId,
    pub parent: ScopeId,
    /// For a function that was inlined.
    pub call: Option<CallSite>,
    pub extent: Extent,
}

#[derive(Clone, Debug)]
pub(crate) enum Extent {
    Single(Range<Address>),
    /// An offset in the function's range lists.
    List(u32),
}

/// A variable or a label.
#[derive(Debug)]
pub(crate) struct Local {
    pub node: MetadataId,
    pub scope: ScopeId,
    pub place: Place,
}

#[derive(Debug)]
pub(crate) enum Place {
    Nowhere,
    /// These bytes and holes of the function's expressions.
    Fixed(Range<u32>, Range<u32>),
    /// An offset in the function's location lists.
    List(u32),
    Code(Address),
}

#[derive(Debug)]
pub struct Function {
    version: u16,
    pub(crate) symbol: SymbolId,
    pub(crate) code: Range<Address>,
    /// Each comes after its parent.
    pub(crate) scopes: IdVec<ScopeId, Scope>,
    pub(crate) locals: Vec<Local>,
    pub(crate) range_lists: Buffer,
    pub(crate) location_lists: Buffer,
    pub(crate) expressions: Buffer,
    /// The start of the location list that is being written.
    open_list: Option<u32>,
    scratch: Buffer,
}

/// The kinds of entry in a list of DWARF 5: a base address, two offsets from it, and two addresses.
const RANGE_ENTRIES: [u8; 3] =
    [dw::DW_RLE_base_address.0, dw::DW_RLE_offset_pair.0, dw::DW_RLE_start_end.0];
const LOCATION_ENTRIES: [u8; 3] =
    [dw::DW_LLE_base_address.0, dw::DW_LLE_offset_pair.0, dw::DW_LLE_start_end.0];

/// Writes the entries of one kind of list, for one function.
#[derive(Clone, Copy)]
struct ListWriter {
    version: u16,
    kinds: [u8; 3],
    symbol: SymbolId,
    /// What distances count from, if they are known.
    base: Option<Address>,
}

impl Buffer {
    #[inline]
    pub fn code_address(&mut self, symbol: SymbolId, address: Address) {
        let target = Target::LabelIn(symbol, address.label);
        self.hole(FixupKind::Absolute64, target, address.offset.into());
    }

    /// Ends a list of ranges or locations.
    pub fn end_list(&mut self, version: u16) {
        self.bytes.extend_from_slice(if version >= 5 { &[0] } else { &[0; 16] });
    }
}

impl ListWriter {
    fn begin(self, out: &mut Buffer) -> u32 {
        let start = out.position();
        if let Some(base) = self.base {
            out.bytes.extend_from_slice(if self.version >= 5 {
                &self.kinds[..1]
            } else {
                &[0xff; 8]
            });
            out.code_address(self.symbol, base);
        }
        start
    }

    #[inline]
    fn range(self, out: &mut Buffer, range: &Range<Address>) {
        if self.version >= 5 {
            out.byte(self.kinds[if self.base.is_some() { 1 } else { 2 }]);
        }
        for address in [range.start, range.end] {
            match self.base.and_then(|base| address.distance_from(base)) {
                Some(distance) if self.version >= 5 => out.unsigned(distance),
                Some(distance) => out.bytes.extend(u64::from(distance).to_le_bytes()),
                None => out.code_address(self.symbol, address),
            }
        }
    }
}

impl Function {
    /// `symbol` defines the chunk whose labels the addresses name.
    pub fn new(
        version: u16,
        symbol: SymbolId,
        subprogram: MetadataId,
        code: Range<Address>,
    ) -> Self {
        let extent = Extent::Single(code.clone());
        let root = Scope { node: subprogram, parent: ScopeId::ROOT, call: None, extent };
        Self {
            version,
            symbol,
            code,
            scopes: [root].into_iter().collect(),
            locals: Vec::new(),
            range_lists: Buffer::default(),
            location_lists: Buffer::default(),
            expressions: Buffer::default(),
            open_list: None,
            scratch: Buffer::default(),
        }
    }

    #[inline]
    fn writer(&self, kinds: [u8; 3]) -> ListWriter {
        let base = self.code.end.distance_from(self.code.start).map(|_| self.code.start);
        ListWriter { version: self.version, kinds, symbol: self.symbol, base }
    }

    /// Adds all of the function's code to a list of ranges.
    pub(crate) fn add_to_list(&self, out: &mut Buffer) {
        if self.code.start != self.code.end {
            ListWriter { base: None, ..self.writer(RANGE_ENTRIES) }.range(out, &self.code);
        }
    }

    /// Adds a lexical block, or a function that was inlined at `call`. No range is empty.
    pub fn add_scope(
        &mut self,
        parent: ScopeId,
        node: MetadataId,
        call: Option<CallSite>,
        ranges: &[Range<Address>],
    ) -> ScopeId {
        let extent = if let [only] = ranges {
            Extent::Single(only.clone())
        } else {
            let (writer, out) = (self.writer(RANGE_ENTRIES), &mut self.range_lists);
            let start = writer.begin(out);
            ranges.iter().for_each(|range| writer.range(out, range));
            out.end_list(self.version);
            Extent::List(start)
        };
        self.scopes.push(Scope { node, parent, call, extent })
    }

    pub fn add_label(&mut self, scope: ScopeId, node: MetadataId, address: Option<Address>) {
        self.locals.push(Local { node, scope, place: address.map_or(Place::Nowhere, Place::Code) });
    }

    /// Adds a variable that is in one place throughout its scope.
    pub fn add_fixed_variable(&mut self, scope: ScopeId, node: MetadataId, pieces: &[Piece]) {
        let out = &mut self.expressions;
        let (bytes, holes) = (out.position(), out.holes.len() as u32);
        out.location(pieces);
        let place = Place::Fixed(bytes..out.position(), holes..out.holes.len() as u32);
        self.locals.push(Local { node, scope, place });
    }

    /// Says where the next variable is in a range of code, which is not empty.
    pub fn add_location(&mut self, range: &Range<Address>, pieces: &[Piece]) {
        self.scratch.clear();
        self.scratch.location(pieces);
        let Ok(length) = u16::try_from(self.scratch.position()) else { return };
        let (writer, out) = (self.writer(LOCATION_ENTRIES), &mut self.location_lists);
        self.open_list.get_or_insert_with(|| writer.begin(out));
        writer.range(out, range);
        if self.version >= 5 {
            out.unsigned(length);
        } else {
            out.bytes.extend(length.to_le_bytes());
        }
        out.append(&self.scratch);
    }

    /// Adds a variable with the locations given since the last one. Elsewhere it is optimized out.
    pub fn add_variable(&mut self, scope: ScopeId, node: MetadataId) {
        let list = self.open_list.take().inspect(|_| self.location_lists.end_list(self.version));
        self.locals.push(Local { node, scope, place: list.map_or(Place::Nowhere, Place::List) });
    }
}
