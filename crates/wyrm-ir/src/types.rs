//! Types and their layout in memory.
//!
//! Scalars and vectors are encoded in the [`Type`] itself, so making or inspecting one needs no
//! table. Arrays and structs are interned in [`Types`], with their layout worked out once.

use std::fmt;

use crate::align::Align;
use crate::define_id;
use crate::interner::Interner;

/// The type of a value: a tag in the top four bits, and a payload.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Type(u32);

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
}

impl FloatKind {
    const ALL: [Self; 6] =
        [Self::Half, Self::BFloat, Self::Single, Self::Double, Self::X87, Self::Quad];

    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X87 => 80,
            Self::Quad => 128,
        }
    }

    pub const fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double", "x86_fp80", "fp128"][self as usize]
    }
}

/// A [`Type`] taken apart, for matching.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    Token,
    Int(u32),
    Float(FloatKind),
    Ptr {
        address_space: u32,
    },
    Vector {
        element: Type,
        lanes: u32,
    },
    /// An array or a struct: see [`Types::aggregate`].
    Aggregate,
}

const TAG_SHIFT: u32 = 28;
const TOKEN: u32 = 1;
const AGGREGATE: u32 = 2;
const INT: u32 = 4;
const FLOAT: u32 = 5;
const PTR: u32 = 6;
/// Added to a scalar's tag. The payload is then the lane count above the scalar's own payload.
const VECTOR: u32 = 8;
const LANES_SHIFT: u32 = 12;
/// Set in the payload of a pointer of 32 bits.
const SHORT: u32 = 1 << (LANES_SHIFT - 1);

impl Type {
    pub const VOID: Self = Self(0);
    pub const TOKEN: Self = Self::encode(TOKEN, 0);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const HALF: Self = Self::float(FloatKind::Half);
    pub const F32: Self = Self::float(FloatKind::Single);
    pub const F64: Self = Self::float(FloatKind::Double);
    pub const F80: Self = Self::float(FloatKind::X87);
    pub const F128: Self = Self::float(FloatKind::Quad);
    pub const PTR: Self = Self::ptr(0);

    /// The widest integer, as in LLVM.
    pub const MAX_INT_BITS: u32 = 1 << 23;
    pub const MAX_ADDRESS_SPACE: u32 = SHORT - 1;
    pub const MAX_LANES: u32 = (1 << (TAG_SHIFT - LANES_SHIFT)) - 1;
    /// The width of all but [short](Self::short_ptr) pointers.
    pub const POINTER_BITS: u32 = 64;

    const fn encode(tag: u32, payload: u32) -> Self {
        Self(tag << TAG_SHIFT | payload)
    }

    #[inline]
    const fn tag(self) -> u32 {
        self.0 >> TAG_SHIFT
    }

    #[inline]
    const fn payload(self) -> u32 {
        self.0 & ((1 << TAG_SHIFT) - 1)
    }

    #[inline]
    pub const fn int(bits: u32) -> Self {
        Self::encode(INT, bits)
    }

    pub const fn float(kind: FloatKind) -> Self {
        Self::encode(FLOAT, kind as u32)
    }

    pub const fn ptr(address_space: u32) -> Self {
        Self::encode(PTR, address_space)
    }

    /// A pointer of 32 bits. [`Arch::pointer`](crate::target::Arch::pointer) says where they are.
    pub const fn short_ptr(address_space: u32) -> Self {
        Self::encode(PTR, address_space | SHORT)
    }

    /// Of a pointer, or of a vector of them.
    #[inline]
    pub const fn address_space(self) -> u32 {
        self.0 & Self::MAX_ADDRESS_SPACE
    }

    /// `<lanes x element>`, if the element is a scalar of under 4096 bits and the count is in
    /// `1..=MAX_LANES`.
    pub const fn try_vector(element: Self, lanes: u32) -> Option<Self> {
        let fits = element.payload() >> LANES_SHIFT == 0 && lanes > 0 && lanes <= Self::MAX_LANES;
        if element.is_scalar() && fits {
            Some(Self(element.0 | VECTOR << TAG_SHIFT | lanes << LANES_SHIFT))
        } else {
            None
        }
    }

    pub const fn vector(element: Self, lanes: u32) -> Self {
        Self::try_vector(element, lanes).expect("a valid vector type")
    }

    #[inline]
    pub fn kind(self) -> TypeKind {
        match self.tag() {
            0 => TypeKind::Void,
            TOKEN => TypeKind::Token,
            AGGREGATE => TypeKind::Aggregate,
            INT => TypeKind::Int(self.payload()),
            FLOAT => TypeKind::Float(FloatKind::ALL[self.payload() as usize]),
            PTR => TypeKind::Ptr { address_space: self.address_space() },
            _ => TypeKind::Vector { element: self.scalar(), lanes: self.lanes() },
        }
    }

    #[inline]
    pub const fn is_int(self) -> bool {
        self.tag() == INT
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        self.tag() == FLOAT
    }

    #[inline]
    pub const fn is_ptr(self) -> bool {
        self.tag() == PTR
    }

    /// An integer, a float or a pointer.
    #[inline]
    pub const fn is_scalar(self) -> bool {
        matches!(self.tag(), INT | FLOAT | PTR)
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.tag() & VECTOR != 0
    }

    #[inline]
    pub const fn is_aggregate(self) -> bool {
        self.tag() == AGGREGATE
    }

    /// A vector's element type. Any other type is its own.
    #[inline]
    pub const fn scalar(self) -> Self {
        if self.is_vector() {
            Self::encode(self.tag() - VECTOR, self.0 & ((1 << LANES_SHIFT) - 1))
        } else {
            self
        }
    }

    /// A vector's length, and 1 for any other type.
    #[inline]
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.payload() >> LANES_SHIFT } else { 1 }
    }

    /// `scalar`, in a vector of the same length if `self` is a vector.
    #[inline]
    pub const fn with_scalar(self, scalar: Self) -> Self {
        if self.is_vector() { Self::vector(scalar, self.lanes()) } else { scalar }
    }

    /// The width of a scalar or of one lane, and 0 for other types.
    #[inline]
    pub const fn scalar_bits(self) -> u32 {
        let scalar = self.scalar();
        match scalar.tag() {
            INT => scalar.payload(),
            PTR if scalar.0 & SHORT != 0 => 32,
            PTR => Self::POINTER_BITS,
            FLOAT => FloatKind::ALL[scalar.payload() as usize].bits(),
            _ => 0,
        }
    }

    /// The width of a scalar or a whole vector, and 0 for other types.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.scalar_bits() * self.lanes()
    }

    /// The encoding, for hashing.
    #[inline]
    pub const fn raw(self) -> u32 {
        self.0
    }
}

/// LLVM's spelling, except that an aggregate, whose members are in a table, shows as such.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::Int(bits) => write!(f, "i{bits}"),
            TypeKind::Float(kind) => f.write_str(kind.name()),
            TypeKind::Ptr { address_space: 0 } => f.write_str("ptr"),
            TypeKind::Ptr { address_space } => write!(f, "ptr addrspace({address_space})"),
            TypeKind::Vector { element, lanes } => write!(f, "<{lanes} x {element}>"),
            TypeKind::Aggregate => f.write_str("aggregate"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The members of an array or struct type.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    Array {
        element: Type,
        len: u64,
    },
    Struct(StructType),
    /// A struct that is declared and has no body. Its size counts as 0.
    Opaque {
        name: Box<[u8]>,
    },
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// Named structs are distinct types even when their fields are the same.
    pub name: Option<Box<[u8]>>,
    pub fields: Box<[Type]>,
    pub offsets: Box<[u64]>,
    pub packed: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct LaidOut {
    members: Aggregate,
    size: u64,
    align: Align,
    depth: u32,
}

define_id! {
    struct AggregateId = "aggregate";
}

/// A module's aggregate types, and the size and alignment of every type.
#[derive(Debug)]
pub struct Types {
    aggregates: Interner<AggregateId, LaidOut>,
    max_int_align: Align,
}

impl Types {
    /// No object is larger, so sums of a few sizes and offsets cannot overflow.
    pub const MAX_SIZE: u64 = 1 << 61;

    /// `max_int_align` is the alignment of integers wider than 64 bits, the one part of the data
    /// layout that has differed between versions of LLVM.
    pub fn new(max_int_align: Align) -> Self {
        Self { aggregates: Interner::default(), max_int_align }
    }

    pub fn max_int_align(&self) -> Align {
        self.max_int_align
    }

    /// `[len x element]`, or `None` if it is larger than [`Self::MAX_SIZE`].
    pub fn array(&self, element: Type, len: u64) -> Option<Type> {
        let size = self.alloc_size(element).checked_mul(len).filter(|&s| s <= Self::MAX_SIZE)?;
        Some(self.intern(Aggregate::Array { element, len }, size, self.align(element)))
    }

    /// A struct, or `None` if it is larger than [`Self::MAX_SIZE`].
    pub fn structure(&self, name: Option<&[u8]>, fields: &[Type], packed: bool) -> Option<Type> {
        let (mut size, mut align) = (0, Align::BYTE);
        let mut offsets = Vec::with_capacity(fields.len());
        for &field in fields {
            let field_align = if packed { Align::BYTE } else { self.align(field) };
            align = align.max(field_align);
            let offset = field_align.round_up(size);
            offsets.push(offset);
            size = Some(offset + self.alloc_size(field)).filter(|&s| s <= Self::MAX_SIZE)?;
        }
        let (name, fields, offsets) = (name.map(Box::from), fields.into(), offsets.into());
        let members = Aggregate::Struct(StructType { name, fields, offsets, packed });
        Some(self.intern(members, align.round_up(size), align))
    }

    /// An unnamed struct of scalars or vectors, such as an instruction's several results.
    pub fn tuple(&self, fields: &[Type]) -> Type {
        self.structure(None, fields, false).expect("a tuple is small")
    }

    pub fn opaque(&self, name: &[u8]) -> Type {
        self.intern(Aggregate::Opaque { name: name.into() }, 0, Align::BYTE)
    }

    fn intern(&self, members: Aggregate, size: u64, align: Align) -> Type {
        let depth = 1 + match &members {
            Aggregate::Array { element, .. } => self.depth(*element),
            Aggregate::Struct(body) => {
                body.fields.iter().map(|&f| self.depth(f)).max().unwrap_or(0)
            }
            Aggregate::Opaque { .. } => 0,
        };
        Type::encode(AGGREGATE, self.aggregates.intern(LaidOut { members, size, align, depth }).0)
    }

    /// How many levels of arrays and structs `ty` has. Readers limit it, so a walk may recurse.
    pub fn depth(&self, ty: Type) -> u32 {
        self.laid_out(ty).map_or(0, |aggregate| aggregate.depth)
    }

    #[inline]
    fn laid_out(&self, ty: Type) -> Option<&LaidOut> {
        ty.is_aggregate().then(|| &self.aggregates[AggregateId(ty.payload())])
    }

    #[inline]
    pub fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        self.laid_out(ty).map(|aggregate| &aggregate.members)
    }

    /// How many fields or elements an aggregate has, and 0 for other types.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.aggregate(ty) {
            Some(Aggregate::Array { len, .. }) => *len,
            Some(Aggregate::Struct(structure)) => structure.fields.len() as u64,
            Some(Aggregate::Opaque { .. }) | None => 0,
        }
    }

    /// The type and byte offset of an aggregate's field or element.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        match self.aggregate(ty)? {
            &Aggregate::Array { element, len } => {
                (index < len).then(|| (element, index * self.alloc_size(element)))
            }
            Aggregate::Struct(structure) => {
                Some((*structure.fields.get(index as usize)?, structure.offsets[index as usize]))
            }
            Aggregate::Opaque { .. } => None,
        }
    }

    /// The bytes that a load or store of `ty` touches.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        self.laid_out(ty).map_or_else(|| ty.bits().div_ceil(8).into(), |aggregate| aggregate.size)
    }

    /// The distance between array elements of type `ty`.
    #[inline]
    pub fn alloc_size(&self, ty: Type) -> u64 {
        self.align(ty).round_up(self.store_size(ty))
    }

    /// The alignment that the ABI gives `ty`.
    #[inline]
    pub fn align(&self, ty: Type) -> Align {
        if let Some(aggregate) = self.laid_out(ty) {
            return aggregate.align;
        }
        let natural = Align::at_least(ty.bits().div_ceil(8).into());
        if ty.is_int() { natural.min(self.max_int_align) } else { natural }
    }
}
