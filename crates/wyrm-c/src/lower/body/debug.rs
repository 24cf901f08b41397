//! Notes where a function's instructions come from, and where its variables are.
//!
//! Bodies are lowered in parallel and cannot add to the module's metadata. So each numbers its own
//! [`Entity`]s, and they become nodes afterwards. Nothing here changes the instructions.

use smallvec::smallvec;
use wyrm_ir::debug::{Record, RecordKind, expression};
use wyrm_ir::metadata::MetadataId;
use wyrm_ir::{Block, Function, IdVec, Loc, Location, Value};
use wyrm_preprocess::{Cursor, Locator, Span};

use super::{Home, Lowerer};
use crate::ast::{Expr, ExprFlags, LocalId, SymbolFlags};
use crate::lower::debug::{DebugLevel, DebugSource, Entity, EntityKind, Outline};

/// The function is its own first entity.
const FUNCTION: MetadataId = MetadataId(0);

#[derive(Clone, Copy)]
pub struct Scope {
    /// The innermost function or block, and that or the part of it that is in the current file.
    block: MetadataId,
    entity: MetadataId,
    file: u32,
    /// The innermost braces have declared something, and so have an entity.
    has_begun: bool,
}

/// A place in the source, and its scope if there is debug information.
pub type Position = (Span, Option<Scope>);

/// A record whose instruction, and often whose value, is still to come.
struct Draft {
    block: Block,
    position: usize,
    entity: MetadataId,
    loc: Loc,
    /// If the entity is not simply where its local lives: a slot, and whether it holds the address.
    slot: Option<(Value, bool)>,
}

pub struct Notes<'a> {
    locator: &'a Locator<'a>,
    has_variables: bool,
    has_columns: bool,
    cursor: Cursor,
    scope: Scope,
    /// The span and the scope of the last location.
    latest: (Span, MetadataId, Loc),
    drafts: Vec<Draft>,
    outline: Outline,
}

impl<'a> Notes<'a> {
    pub fn new(debug: DebugSource<'a>, symbol: &crate::ast::Symbol) -> Option<Box<Self>> {
        if symbol.attributes.flags.contains(SymbolFlags::NO_DEBUG) {
            return None;
        }
        let mut cursor = Cursor::default();
        let spot = debug.locator.find(symbol.span, &mut cursor);
        let mut entities = IdVec::default();
        entities.push(Entity { kind: EntityKind::Function, scope: FUNCTION, spot });
        Some(Box::new(Self {
            locator: debug.locator,
            has_variables: debug.options.level == DebugLevel::Full,
            has_columns: !debug.options.omits_columns,
            cursor,
            scope: Scope { block: FUNCTION, entity: FUNCTION, file: spot.file, has_begun: true },
            latest: (Span::NONE, FUNCTION, Loc::NONE),
            drafts: Vec::new(),
            outline: Outline { entities, casts: Vec::new() },
        }))
    }

    #[inline]
    pub fn locate(&mut self, span: Span, f: &mut Function) -> Loc {
        if (span, self.scope.entity) != (self.latest.0, self.latest.1) {
            let loc = self.add_location(span, f);
            self.latest = (span, self.scope.entity, loc);
        }
        self.latest.2
    }

    fn add_location(&mut self, span: Span, f: &mut Function) -> Loc {
        let spot = self.locator.find(span, &mut self.cursor);
        if spot.column == 0 {
            return Loc::NONE;
        } else if spot.file != self.scope.file {
            let part = Entity { kind: EntityKind::FileChange, scope: self.scope.block, spot };
            (self.scope.entity, self.scope.file) = (self.outline.entities.push(part), spot.file);
        }
        let column = if self.has_columns { spot.column.min(u16::MAX.into()) } else { 0 };
        let location = Location::new(spot.line, column, self.scope.entity);
        // All the tokens of a macro's expansion are in one place.
        match f.debug.location(self.latest.2) {
            Some(latest) if *latest == location => self.latest.2,
            _ => f.debug.add_location(location),
        }
    }

    /// A block starts only at its first declaration. Until then a name means what it did outside.
    fn add_entity(&mut self, kind: EntityKind, span: Span) -> MetadataId {
        let (spot, entities) =
            (self.locator.find(span, &mut self.cursor), &mut self.outline.entities);
        if matches!(kind, EntityKind::Label(_)) {
            return entities.push(Entity { kind, scope: FUNCTION, spot });
        } else if !self.scope.has_begun {
            let block =
                entities.push(Entity { kind: EntityKind::Block, scope: self.scope.block, spot });
            self.scope = Scope { block, entity: block, file: spot.file, has_begun: true };
        }
        entities.push(Entity { kind, scope: self.scope.block, spot })
    }
}

impl Lowerer<'_> {
    /// Lowers something whose own instructions come from `span`.
    #[inline]
    pub(super) fn at<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = lower(self);
        self.span = outer;
        result
    }

    #[inline]
    pub(super) fn position(&self) -> Position {
        (self.span, self.notes.as_ref().map(|notes| notes.scope))
    }

    #[inline]
    pub(super) fn return_to(&mut self, (span, scope): Position) {
        self.span = span;
        self.notes.as_mut().zip(scope).into_iter().for_each(|(notes, scope)| notes.scope = scope);
    }

    /// Opens braces other than the function's own.
    pub(super) fn open_braces(&mut self) {
        self.notes.iter_mut().for_each(|notes| notes.scope.has_begun = false);
    }

    /// Declares something to the debugger, if it is told of variables.
    #[inline]
    pub(super) fn announce(&mut self, kind: EntityKind, span: Span) -> Option<MetadataId> {
        Some(self.notes.as_mut().filter(|notes| notes.has_variables)?.add_entity(kind, span))
    }

    pub(super) fn announce_local(&mut self, local: LocalId) -> Option<MetadataId> {
        self.announce(EntityKind::Local(local), self.unit[local].span)
    }

    /// Says that an entity is in its place from here on. `slot` is as for a [`Draft`].
    #[inline]
    pub(super) fn show(&mut self, entity: Option<MetadataId>, slot: Option<(Value, bool)>) {
        let (Some(entity), Some(notes)) = (entity, &mut self.notes) else { return };
        let Entity { scope, spot, .. } = notes.outline.entities[entity];
        let loc = self.f.debug.add_location(Location::new(spot.line, 0, scope));
        let (block, position) = match self.block {
            Block::NONE => (Block::ENTRY, 0),
            block => (block, self.f.insts(block).len()),
        };
        notes.drafts.push(Draft { block, position, entity, loc, slot });
    }

    /// A user of a debugger will want to make the casts that the program makes.
    #[inline]
    pub(super) fn note_cast(&mut self, cast: &Expr) {
        if cast.flags.contains(ExprFlags::EXPLICIT)
            && let Some(notes) = self.notes.as_mut().filter(|notes| notes.has_variables)
            && notes.outline.casts.last() != Some(&cast.ty)
        {
            notes.outline.casts.push(cast.ty);
        }
    }

    /// Makes the records. No instruction may have been inserted since their places were noted.
    pub(super) fn finish_notes(&mut self) -> Option<Outline> {
        let Notes { drafts, outline, .. } = *self.notes.take()?;
        self.f.debug.subprogram = Some(FUNCTION);
        for Draft { block, position, entity, loc, slot } in drafts {
            let (kind, values) = match (slot, outline.entities[entity].kind) {
                (Some((slot, _)), _) => (RecordKind::Declare, smallvec![slot]),
                (None, EntityKind::Local(local)) => match *self.home(local) {
                    Home::Unused => continue,
                    Home::Value(value) => (RecordKind::Value, smallvec![value]),
                    Home::Memory(address, _) => (RecordKind::Declare, smallvec![address]),
                },
                (None, _) => (RecordKind::Label, smallvec![]),
            };
            let expression = slot.iter().filter(|slot| slot.1).map(|_| expression::DEREF).collect();
            if let Some(&anchor) = self.f.insts(block).get(position) {
                let record = Record { kind, variable: entity, values, expression, loc };
                self.f.debug.records_before_mut(anchor).push(record);
            }
        }
        Some(outline)
    }
}
