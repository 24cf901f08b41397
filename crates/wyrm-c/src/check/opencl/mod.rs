//! What OpenCL C adds to C: its types, address spaces, kernels and built-in functions.

mod calls;
mod conversions;
mod declarations;
mod spaces;
mod templates;
mod vectors;

use rustc_hash::FxHashMap;
use wyrm_preprocess::Span;

use self::calls::Instance;
use super::{Checker, Declarator, Identifier};
use crate::ast::SymbolId;
use crate::types::{Rank, Type, TypeKind};

/// The types that vectors are made of.
const SCALARS: [(&str, Type); 11] = [
    ("char", Type::CHAR),
    ("uchar", Type::UCHAR),
    ("short", Type::SHORT),
    ("ushort", Type::USHORT),
    ("int", Type::INT),
    ("uint", Type::UINT),
    ("long", Type::LONG),
    ("ulong", Type::ULONG),
    ("half", Type::FLOAT16),
    ("float", Type::FLOAT),
    ("double", Type::DOUBLE),
];
const LENGTHS: [u32; 5] = [2, 3, 4, 8, 16];

/// The checker's state for OpenCL.
#[derive(Default)]
pub struct OpenCl {
    /// One type for each kind of vector, so that instances can be told apart by their ids.
    vectors: FxHashMap<(Type, u32), Type>,
    /// The built-in functions that have been called, and those of them that lack a body yet.
    instances: FxHashMap<Instance, SymbolId>,
    pending: Vec<(Instance, SymbolId)>,
    /// The program has ended, and what is being read is the library.
    pub is_in_library: bool,
}

/// The lane and the number of lanes in a name such as `uint4` or `float`.
fn shape_named(name: &str) -> Option<(Type, u32)> {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let &(_, lane) = SCALARS.iter().find(|scalar| scalar.0 == stem)?;
    Some((lane, length_named(&name[stem.len()..])?))
}

fn length_named(digits: &str) -> Option<u32> {
    if digits.is_empty() { Some(1) } else { digits.parse().ok().filter(|it| LENGTHS.contains(it)) }
}

impl Checker<'_, '_> {
    pub(super) fn declare_opencl_types(&mut self) {
        let has_fp64 = self.has_fp64();
        for (stem, lane) in SCALARS.into_iter().filter(|it| has_fp64 || it.1 != Type::DOUBLE) {
            let mut name = String::from(stem);
            self.name_type(&name, lane);
            for length in LENGTHS {
                name.replace_range(stem.len().., &length.to_string());
                let vector = self.vector_of(lane, length);
                self.name_type(&name, vector);
            }
        }
        let [size, difference] = [false, true].map(|is_signed| self.unit.types.word(is_signed));
        for (name, ty) in [
            ("size_t", size),
            ("uintptr_t", size),
            ("event_t", size),
            ("ptrdiff_t", difference),
            ("intptr_t", difference),
            ("cl_mem_fence_flags", Type::UINT),
        ] {
            self.name_type(name, ty);
        }
    }

    fn name_type(&mut self, name: &str, ty: Type) {
        let identifier = Identifier { name: self.intern(name.as_bytes()), span: Span::NONE };
        self.scopes.bind_globally(
            super::Namespace::Ordinary,
            identifier.name,
            super::Binding::None,
        );
        self.declare_typedef(&Declarator { identifier, ty, ..Declarator::default() });
    }

    /// Whether `double` exists. The library spells its constants as doubles in any case.
    pub fn has_fp64(&self) -> bool {
        self.options.has_fp64() || self.opencl.is_in_library
    }

    /// Whether a floating constant without a suffix is a `float`.
    pub(super) fn has_single_constants(&self) -> bool {
        let options = self.options;
        options.is_opencl()
            && !self.opencl.is_in_library
            && (options.opencl.has_single_constants || !options.has_fp64())
    }

    /// Whether two vectors have one type, if `char` is taken for `signed char`.
    pub(super) fn are_same_vectors(&self, a: Type, b: Type) -> bool {
        self.length_of(a) == self.length_of(b) && self.plain_scalar(a) == self.plain_scalar(b)
    }

    /// The lane itself if `length` is 1.
    fn vector_of(&mut self, lane: Type, length: u32) -> Type {
        if length == 1 {
            return lane;
        }
        let lane = self.plain_scalar(lane).unwrap_or(lane.unqualified());
        let types = &mut self.unit.types;
        let new = || types.add(TypeKind::Vector(lane, length));
        *self.opencl.vectors.entry((lane, length)).or_insert_with(new)
    }

    fn length_of(&self, ty: Type) -> u32 {
        if let TypeKind::Vector(_, length) = self.kind(ty) { length } else { 1 }
    }

    /// The one of [`SCALARS`] that a number, or the lane of a vector, counts as.
    fn plain_scalar(&self, ty: Type) -> Option<Type> {
        let types = &self.unit.types;
        let lane = if self.length_of(ty) > 1 { types.scalar_of(ty) } else { ty };
        let shape = |ty| types.int(ty).map(|int| (int.bits, int.is_signed));
        let is_same = |&plain: &Type| match types.int(lane) {
            Some(int) if int.rank == Rank::Bool => plain == Type::INT,
            Some(_) => shape(plain) == shape(lane),
            None => types.kind(plain) == types.kind(lane),
        };
        SCALARS.into_iter().map(|scalar| scalar.1).find(is_same)
    }

    /// The integer type with as many lanes as `ty`, each `factor` times as large.
    fn integer_like(&mut self, ty: Type, factor: u64, is_signed: bool) -> Type {
        let size = factor * self.unit.types.size(self.unit.types.scalar_of(ty).unqualified());
        let lane = self.unit.types.integer_of_size(size, is_signed).unwrap_or(Type::INT128);
        self.vector_of(self.plain_scalar(lane).unwrap_or(lane), self.length_of(ty))
    }
}
