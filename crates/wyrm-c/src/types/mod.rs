//! C's types, their sizes and their alignments.
//!
//! A [`Type`] is an entry of the [`Types`] table together with its qualifiers. A typedef gets an
//! entry of its own with the same [`TypeKind`], which keeps its name and attributes at no cost to
//! those who match on kinds. So two ids can be one type: compare kinds, not ids.

mod display;
mod mangle;
mod record;
mod relations;
mod representation;
mod space;

use bitflags::bitflags;
use rustc_hash::FxHashMap;
use wyrm_ir::target::Arch;
use wyrm_ir::{Align, FloatKind, IdVec, Int, define_id};
use wyrm_preprocess::{Name, Span};

pub(crate) use self::mangle::Mangler;
pub use self::record::{BitField, Field, FieldId, Member, Packing, Record, RecordId};
pub use self::space::Space;
use crate::list::{List, Pool, indexed_by};

/// No object is larger, so an offset in bits always fits in 64.
pub const MAX_OBJECT_SIZE: u64 = (1 << 61) - 1;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u32 {
        const CONST = 1 << 0;
        const VOLATILE = 1 << 1;
        const RESTRICT = 1 << 2;
        /// Alone among the qualifiers, it can raise size and alignment.
        const ATOMIC = 1 << 3;
        /// Not flags, but the number of a [`Space`].
        const SPACE = 7 << 4;
    }
}

/// The qualifiers of an array are those of its elements, and are found only there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

impl Type {
    const QUALIFIER_BITS: u32 = 7;
    /// How many types a unit can have.
    pub const LIMIT: usize = 1 << (32 - Self::QUALIFIER_BITS);

    const fn at(index: usize) -> Self {
        Self((index as u32) << Self::QUALIFIER_BITS)
    }

    /// Dense, and the same for all qualified versions, so it can key a cache.
    #[inline]
    pub const fn index(self) -> usize {
        (self.0 >> Self::QUALIFIER_BITS) as usize
    }

    #[inline]
    pub const fn qualifiers(self) -> Qualifiers {
        Qualifiers::from_bits_truncate(self.0)
    }

    /// Without any qualifier, `_Atomic` included: the type of the value that an lvalue holds.
    #[inline]
    pub const fn unqualified(self) -> Self {
        Self::at(self.index())
    }

    #[inline]
    pub const fn with(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 | qualifiers.bits())
    }

    pub const fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
            || matches!(self.qualifiers().space(), Space::Constant)
    }

    pub const fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    pub const fn is_atomic(self) -> bool {
        self.qualifiers().contains(Qualifiers::ATOMIC)
    }
}

define_id! {
    pub struct EnumId = "enum";
}

define_id! {
    pub struct FunctionTypeId = "fn";
}

define_id! {
    /// The length of one variable-length array type, which `ExprKind::Measure` sets.
    pub struct VlaId = "vla";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    /// Of something that has been reported. It suits every use, so that one fault gives one error.
    Error,
    Void,
    Int(IntType),
    Enum(EnumId),
    Float(FloatKind),
    /// Of a floating or, in GNU C, an integer type.
    Complex(Type),
    Pointer(Type),
    /// `nullptr_t`, which is laid out as a pointer.
    NullPointer,
    Array(Type, Length),
    Vector(Type, u32),
    Function(FunctionTypeId),
    Record(RecordId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(u64),
    Variable(VlaId),
    /// `[]`
    Unknown,
}

/// Tells apart the integer types of one width and signedness, and orders them for conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bool,
    BitPrecise,
    PlainChar,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntType {
    /// The bits of the value: 1 for `_Bool`.
    pub bits: u16,
    pub rank: Rank,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionType {
    pub result: Type,
    /// Arrays and functions have become pointers, and `_Atomic` is the only qualifier left.
    pub parameters: List<Type>,
    pub is_variadic: bool,
    /// False for `f()` before C23.
    pub has_prototype: bool,
    pub is_noreturn: bool,
}

impl FunctionType {
    /// A prototype with fixed parameters, of a function that returns.
    pub fn plain(result: Type, parameters: List<Type>) -> Self {
        Self { result, parameters, is_variadic: false, has_prototype: true, is_noreturn: false }
    }
}

#[derive(Clone, Debug)]
pub struct Enum {
    /// Empty if it has no tag.
    pub name: Name,
    pub span: Span,
    /// `None` while it is incomplete.
    pub underlying: Option<Type>,
    pub enumerators: Vec<(Name, Int)>,
    /// Its type, once an expression has named one of its constants.
    pub used_as: Option<Type>,
}

/// What a typedef or an attribute adds to a type without making it another type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decoration {
    pub typedef_name: Name,
    /// With a name: the type that the typedef was given, and where.
    pub aliased: Type,
    pub span: Span,
    /// Replaces the natural alignment, and may be lower.
    pub align: Option<Align>,
    pub may_alias: bool,
    /// `__fp16`: it is promoted to `float`, and is never a parameter or a result.
    pub is_storage_only: bool,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: TypeKind,
    decoration: Decoration,
    /// The pointer to the unqualified type, or [`Type::ERROR`] until one is needed.
    pointer: Type,
    /// How many derived types a walk over this one visits.
    weight: u16,
    is_variably_modified: bool,
}

const fn int(bits: u16, rank: Rank, is_signed: bool) -> TypeKind {
    TypeKind::Int(IntType { bits, rank, is_signed })
}

macro_rules! basic_types {
    ($($name:ident = $index:literal: $kind:expr,)*) => {
        impl Type {
            $(pub const $name: Self = Self::at($index);)*
        }
        const BASIC_KINDS: &[TypeKind] = &[$($kind,)*];
    };
}

basic_types! {
    ERROR = 0: TypeKind::Error,
    VOID = 1: TypeKind::Void,
    BOOL = 2: int(1, Rank::Bool, false),
    CHAR = 3: int(8, Rank::PlainChar, true),
    SCHAR = 4: int(8, Rank::Char, true),
    UCHAR = 5: int(8, Rank::Char, false),
    SHORT = 6: int(16, Rank::Short, true),
    USHORT = 7: int(16, Rank::Short, false),
    INT = 8: int(32, Rank::Int, true),
    UINT = 9: int(32, Rank::Int, false),
    LONG = 10: int(64, Rank::Long, true),
    ULONG = 11: int(64, Rank::Long, false),
    LONG_LONG = 12: int(64, Rank::LongLong, true),
    ULONG_LONG = 13: int(64, Rank::LongLong, false),
    INT128 = 14: int(128, Rank::Int128, true),
    UINT128 = 15: int(128, Rank::Int128, false),
    FLOAT16 = 16: TypeKind::Float(FloatKind::Half),
    BFLOAT16 = 17: TypeKind::Float(FloatKind::BFloat),
    FLOAT = 18: TypeKind::Float(FloatKind::Single),
    DOUBLE = 19: TypeKind::Float(FloatKind::Double),
    LONG_DOUBLE = 20: TypeKind::Float(FloatKind::X87),
    FLOAT128 = 21: TypeKind::Float(FloatKind::Quad),
    NULL_POINTER = 22: TypeKind::NullPointer,
    VOID_POINTER = 23: TypeKind::Pointer(Type::VOID),
}

impl Type {
    pub const SIZE: Self = Self::ULONG;
    pub const PTRDIFF: Self = Self::LONG;
}

#[derive(Debug, Default)]
pub struct Types {
    pub arch: Arch,
    entries: Vec<Entry>,
    qualified_pointers: FxHashMap<Type, Type>,
    functions: IdVec<FunctionTypeId, FunctionType>,
    pub(crate) parameters: Pool<Type>,
    pub(crate) records: IdVec<RecordId, Record>,
    pub(crate) fields: IdVec<FieldId, Field>,
    pub(crate) enums: IdVec<EnumId, Enum>,
}

indexed_by!(Types {
    FunctionTypeId => functions: FunctionType,
    List<Type> => parameters: [Type],
    RecordId => records: Record,
    FieldId => fields: Field,
    EnumId => enums: Enum,
});

/// Making types.
impl Types {
    pub fn new(arch: Arch, char_is_signed: bool) -> Self {
        let mut types = Self { arch, ..Self::default() };
        for &kind in BASIC_KINDS {
            types.add(kind);
        }
        types.entries[Type::CHAR.index()].kind = int(8, Rank::PlainChar, char_is_signed);
        if arch != Arch::X86_64 {
            types.entries[Type::LONG_DOUBLE.index()].kind = TypeKind::Float(FloatKind::Quad);
        }
        types.entries[Type::VOID.index()].pointer = Type::VOID_POINTER;
        types
    }

    pub fn add(&mut self, kind: TypeKind) -> Type {
        let derived_from = |inner: Type| {
            let inner = &self.entries[inner.index()];
            (inner.weight.saturating_add(1), inner.is_variably_modified)
        };
        let (weight, is_variably_modified) = match kind {
            TypeKind::Array(inner, Length::Variable(_)) => (derived_from(inner).0, true),
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => derived_from(inner),
            TypeKind::Function(id) => {
                let (weight, is_variably_modified) = derived_from(self[id].result);
                let weights = self[self[id].parameters].iter().map(|&it| self.weight(it));
                (weights.fold(weight, u16::saturating_add), is_variably_modified)
            }
            _ => (0, false),
        };
        let (decoration, pointer) = (Decoration::default(), Type::ERROR);
        self.entries.push(Entry { kind, decoration, pointer, weight, is_variably_modified });
        Type::at(self.entries.len() - 1)
    }

    #[inline]
    pub fn pointer_to(&mut self, pointee: Type) -> Type {
        let known = self.entries[pointee.index()].pointer;
        if known != Type::ERROR && pointee == pointee.unqualified() {
            return known;
        }
        if let Some(&known) = self.qualified_pointers.get(&pointee) {
            return known;
        }
        if pointee.unqualified() == Type::ERROR {
            return Type::ERROR;
        }
        let pointer = self.add(TypeKind::Pointer(pointee));
        if pointee == pointee.unqualified() {
            self.entries[pointee.index()].pointer = pointer;
        } else {
            self.qualified_pointers.insert(pointee, pointer);
        }
        pointer
    }

    pub fn add_function(&mut self, function: FunctionType) -> Type {
        let id = self.functions.push(function);
        self.add(TypeKind::Function(id))
    }

    /// The same type under another decoration.
    pub fn decorate(&mut self, ty: Type, edit: impl FnOnce(&mut Decoration)) -> Type {
        if ty.unqualified() == Type::ERROR {
            return Type::ERROR;
        }
        let mut entry = Entry { pointer: Type::ERROR, ..self.entries[ty.index()] };
        edit(&mut entry.decoration);
        self.entries.push(entry);
        Type::at(self.entries.len() - 1).with(ty.qualifiers())
    }

    /// Adds qualifiers; to an array's elements, if it is one.
    #[inline]
    pub fn qualify(&mut self, ty: Type, qualifiers: Qualifiers) -> Type {
        match self.kind(ty) {
            _ if qualifiers.is_empty() => ty,
            TypeKind::Array(..) => self.with_element(ty, &|element| element.with(qualifiers)),
            TypeKind::Function(_) | TypeKind::Error => ty,
            _ => ty.with(qualifiers),
        }
    }

    /// Edits the innermost element type of an array, or any other type itself.
    pub fn with_element(&mut self, ty: Type, edit: &dyn Fn(Type) -> Type) -> Type {
        let TypeKind::Array(element, length) = self.kind(ty) else { return edit(ty) };
        let element = self.with_element(element, edit);
        let array = self.add(TypeKind::Array(element, length));
        self.entries[array.index()].decoration =
            Decoration { typedef_name: Name::EMPTY, ..self.decoration(ty) };
        array
    }
}

/// Asking about types.
impl Types {
    /// One more than the largest [`Type::index`].
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.entries[ty.index()].kind
    }

    #[inline]
    pub fn decoration(&self, ty: Type) -> Decoration {
        self.entries[ty.index()].decoration
    }

    /// What bounds the time and the depth of a walk over the type.
    pub fn weight(&self, ty: Type) -> u16 {
        self.entries[ty.index()].weight
    }

    /// For any integer type, `_Bool` and enumerations included.
    #[inline]
    pub fn int(&self, ty: Type) -> Option<IntType> {
        match self.kind(ty) {
            TypeKind::Int(int) => Some(int),
            TypeKind::Enum(id) if let TypeKind::Int(int) = self.kind(self[id].underlying?) => {
                Some(int)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn is_integer(&self, ty: Type) -> bool {
        self.int(ty).is_some()
    }

    #[inline]
    pub fn is_bool(&self, ty: Type) -> bool {
        self.int(ty).is_some_and(|int| int.rank == Rank::Bool)
    }

    /// Whether it is a signed integer type, or a vector or complex type made of one.
    #[inline]
    pub fn is_signed(&self, ty: Type) -> bool {
        self.int(self.scalar_of(ty)).is_some_and(|int| int.is_signed)
    }

    #[inline]
    pub fn is_float(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Float(_))
    }

    #[inline]
    pub fn is_void(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Void)
    }

    #[inline]
    pub fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array(..))
    }

    #[inline]
    pub fn is_arithmetic(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Float(_) | TypeKind::Complex(_)) || self.is_integer(ty)
    }

    /// Whether it can be tested against zero.
    #[inline]
    pub fn is_scalar(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_) | TypeKind::NullPointer)
            || self.is_arithmetic(ty)
    }

    #[inline]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Pointer(pointee) = self.kind(ty) { Some(pointee) } else { None }
    }

    #[inline]
    pub fn function(&self, ty: Type) -> Option<FunctionType> {
        if let TypeKind::Function(id) = self.kind(ty) { Some(self[id]) } else { None }
    }

    #[inline]
    pub fn record(&self, ty: Type) -> Option<&Record> {
        if let TypeKind::Record(id) = self.kind(ty) { Some(&self[id]) } else { None }
    }

    /// The lane of a vector, the part of a complex number, or else the type itself.
    #[inline]
    pub fn scalar_of(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Vector(scalar, _) | TypeKind::Complex(scalar) => scalar,
            _ => ty,
        }
    }

    /// What is left when all array dimensions are taken away.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    /// Whether it is derived from a variable-length array, be it through pointers.
    #[inline]
    pub fn is_variably_modified(&self, ty: Type) -> bool {
        self.entries[ty.index()].is_variably_modified
    }

    /// Whether its size is known only at run time.
    #[inline]
    pub fn is_variable_length(&self, ty: Type) -> bool {
        self.is_variably_modified(ty)
            && matches!(self.kind(ty), TypeKind::Array(element, length)
                if matches!(length, Length::Variable(_)) || self.is_variable_length(element))
    }

    pub fn may_alias(&self, ty: Type) -> bool {
        self.decoration(ty).may_alias || self.record(ty).is_some_and(|record| record.may_alias)
    }

    /// Whether it is an object type whose size is known, if only at run time.
    #[inline]
    pub fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Void | TypeKind::Function(_) | TypeKind::Array(_, Length::Unknown) => false,
            TypeKind::Record(id) => self[id].is_complete,
            TypeKind::Enum(id) => self[id].underlying.is_some(),
            _ => true,
        }
    }

    /// In bytes. It is 1 for `void` and functions, as GNU C has it, and 0 for incomplete and
    /// variable-length types.
    pub fn size(&self, ty: Type) -> u64 {
        let size = match self.kind(ty) {
            TypeKind::Error | TypeKind::Void | TypeKind::Function(_) => 1,
            TypeKind::Int(IntType { bits: bits @ ..=64, .. }) => {
                bits.div_ceil(8).next_power_of_two().into()
            }
            TypeKind::Int(IntType { bits, .. }) => u64::from(bits).div_ceil(64) * 8,
            TypeKind::Enum(id) => self[id].underlying.map_or(0, |it| self.size(it)),
            TypeKind::Float(kind) => (kind.bits() / 8).next_power_of_two().into(),
            TypeKind::Complex(part) => 2 * self.size(part),
            TypeKind::Pointer(pointee) => (self.address_type(pointee).bits() / 8).into(),
            TypeKind::NullPointer => 8,
            TypeKind::Array(element, Length::Fixed(count)) => {
                self.size(element).saturating_mul(count)
            }
            TypeKind::Array(..) => 0,
            TypeKind::Vector(lane, count) => {
                (self.size(lane) * u64::from(count)).next_power_of_two()
            }
            TypeKind::Record(id) => self[id].size,
        };
        if ty.is_atomic() && size <= MAX_ATOMIC_SIZE { size.next_power_of_two() } else { size }
    }

    pub fn align(&self, ty: Type) -> Align {
        if ty.is_atomic() && self.size(ty) <= MAX_ATOMIC_SIZE {
            return Align::at_least(self.size(ty)).max(self.align(ty.unqualified()));
        }
        self.decoration(ty).align.unwrap_or_else(|| self.natural_align(ty))
    }

    /// The alignment without what a typedef's attribute did to it, which calls go by.
    pub fn natural_align(&self, ty: Type) -> Align {
        match self.kind(ty) {
            TypeKind::Array(inner, _) | TypeKind::Complex(inner) => self.align(inner),
            TypeKind::Record(id) => self[id].align,
            TypeKind::Int(IntType { rank: Rank::BitPrecise, bits: 65.., .. }) => Align::at_least(8),
            _ => Align::at_least(self.size(ty.unqualified())),
        }
    }
}

/// An atomic type of up to this size is padded and aligned to a power of two.
const MAX_ATOMIC_SIZE: u64 = 16;
