//! The tags for type-based alias analysis, in the shape that clang gives them.
//!
//! An access that may alias anything (through a character type, a union or a `may_alias` type)
//! simply has no tag.

use rustc_hash::FxHashMap;
use wyrm_ir::{Module, Notes, NotesId, TbaaTag, TbaaType, TbaaTypeId};
use wyrm_preprocess::Names;

use crate::types::{Rank, RecordId, Type, TypeKind, Types};

/// How an lvalue was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Path {
    /// In a way that lets it overlap anything.
    Any,
    /// Only its own type is known.
    Plain,
    /// By members alone, from a structure.
    Within { record: RecordId, offset: u32 },
}

impl Path {
    /// The path to a member at `offset` in the record that this path leads to.
    pub fn to_member(self, types: &Types, record: RecordId, offset: u64) -> Self {
        let (outermost, start) = match self {
            _ if types[record].is_union || types[record].may_alias => return Self::Any,
            Self::Any => return Self::Any,
            Self::Plain => (record, 0),
            Self::Within { record, offset } => (record, offset),
        };
        u32::try_from(u64::from(start) + offset)
            .map_or(Self::Plain, |offset| Self::Within { record: outermost, offset })
    }

    /// The path to an element of the array, or a part of the number, that this path leads to.
    pub fn to_element(self) -> Self {
        if self == Self::Any { Self::Any } else { Self::Plain }
    }
}

/// One thread's memory of what it has interned.
#[derive(Default)]
pub struct Tags {
    tags: FxHashMap<(Path, Type), NotesId>,
    records: FxHashMap<RecordId, TbaaTypeId>,
    scalars: FxHashMap<&'static str, TbaaTypeId>,
}

const CHARACTER: &str = "omnipotent char";

impl Tags {
    #[inline]
    pub fn get(
        &mut self,
        module: &Module,
        types: &Types,
        names: &Names,
        path: Path,
        ty: Type,
    ) -> NotesId {
        let key = (path, ty.unqualified());
        if let Some(&known) = self.tags.get(&key) {
            return known;
        }
        let notes = match scalar_name(types, ty) {
            CHARACTER => NotesId::NONE,
            name => {
                let access = self.scalar(module, name);
                let (base, offset) = match path {
                    Path::Within { record, offset } => {
                        (self.record(module, types, names, record), offset.into())
                    }
                    _ => (access, 0),
                };
                let tag = TbaaTag { base, access, offset, immutable: false };
                module.notes.intern(Notes { tbaa: Some(tag), ..Notes::default() })
            }
        };
        self.tags.insert(key, notes);
        notes
    }

    fn scalar(&mut self, module: &Module, name: &'static str) -> TbaaTypeId {
        if let Some(&known) = self.scalars.get(name) {
            return known;
        }
        let node = |name: &str, members| {
            module.tbaa_types.intern(TbaaType { name: name.as_bytes().into(), members })
        };
        let parent = match name {
            CHARACTER => node("Simple C/C++ TBAA", Vec::new()),
            _ => self.scalar(module, CHARACTER),
        };
        *self.scalars.entry(name).or_insert(node(name, vec![(0, parent)]))
    }

    fn record(
        &mut self,
        module: &Module,
        types: &Types,
        names: &Names,
        id: RecordId,
    ) -> TbaaTypeId {
        if let Some(&known) = self.records.get(&id) {
            return known;
        }
        let members = (types[id].fields().map(|field| &types[field]))
            .filter(|field| field.bit_field.is_none() && types.size(field.ty) > 0)
            .map(|field| match types.kind(field.ty) {
                TypeKind::Record(inner) if !types[inner].is_union => {
                    (field.offset, self.record(module, types, names, inner))
                }
                _ => (field.offset, self.scalar(module, scalar_name(types, field.ty))),
            })
            .collect();
        let node = TbaaType { name: names[types[id].name].into(), members };
        *self.records.entry(id).or_insert(module.tbaa_types.intern(node))
    }
}

/// Types that may alias each other share a name.
fn scalar_name(types: &Types, ty: Type) -> &'static str {
    match types.kind(ty) {
        _ if types.may_alias(ty) => CHARACTER,
        TypeKind::Pointer(_) | TypeKind::NullPointer => "any pointer",
        TypeKind::Float(kind) => kind.name(),
        _ => match types.int(ty).map(|int| int.rank) {
            Some(Rank::Bool) => "_Bool",
            Some(Rank::Short) => "short",
            Some(Rank::Int) => "int",
            Some(Rank::Long) => "long",
            Some(Rank::LongLong) => "long long",
            Some(Rank::Int128) => "__int128",
            _ => CHARACTER,
        },
    }
}
