//! How types relate: compatibility, composites, promotions and the usual arithmetic conversions.

use super::{FunctionType, IntType, Length, Rank, Type, TypeKind, Types};

impl Types {
    /// C's compatibility, for which the qualifiers must be equal.
    pub fn are_compatible(&self, a: Type, b: Type) -> bool {
        use TypeKind::*;
        if a == b {
            return true;
        }
        match (self.kind(a), self.kind(b)) {
            (Error, _) | (_, Error) => true,
            _ if a.qualifiers() != b.qualifiers() => false,
            (Pointer(a), Pointer(b)) | (Complex(a), Complex(b)) => self.are_compatible(a, b),
            (Array(_, Length::Fixed(m)), Array(_, Length::Fixed(n))) if m != n => false,
            (Array(a, _), Array(b, _)) => self.are_compatible(a, b),
            (Vector(a, m), Vector(b, n)) => m == n && self.are_compatible(a, b),
            (Function(a), Function(b)) => self.are_compatible_functions(self[a], self[b]),
            (Enum(_), Int(_)) | (Int(_), Enum(_)) => self.int(a) == self.int(b),
            (a, b) => a == b,
        }
    }

    /// Whether they are compatible apart from qualifiers, even those of an array's elements.
    pub fn are_alike(&self, a: Type, b: Type) -> bool {
        match (self.kind(a), self.kind(b)) {
            (TypeKind::Array(_, Length::Fixed(m)), TypeKind::Array(_, Length::Fixed(n)))
                if m != n =>
            {
                false
            }
            (TypeKind::Array(a, _), TypeKind::Array(b, _)) => self.are_alike(a, b),
            _ => self.are_compatible(a.unqualified(), b.unqualified()),
        }
    }

    fn are_compatible_functions(&self, a: FunctionType, b: FunctionType) -> bool {
        let suits_old_style = |it: FunctionType| {
            let is_promoted = |&ty: &Type| self.are_alike(ty, self.promote_argument(ty));
            !it.is_variadic && self[it.parameters].iter().all(is_promoted)
        };
        let mut pairs = self[a.parameters].iter().zip(&self[b.parameters]);
        self.are_alike(a.result, b.result)
            && match (a.has_prototype, b.has_prototype) {
                (true, true) => {
                    a.is_variadic == b.is_variadic
                        && a.parameters.len() == b.parameters.len()
                        && pairs.all(|(&a, &b)| self.are_compatible_parameters(a, b))
                }
                _ => suits_old_style(a) && suits_old_style(b),
            }
    }

    fn are_compatible_parameters(&self, a: Type, b: Type) -> bool {
        let is_member = |union: Type, ty: Type| {
            let union = self.record(union).filter(|record| record.is_transparent);
            union.is_some_and(|it| it.fields().any(|field| self.are_alike(self[field].ty, ty)))
        };
        self.are_compatible(a, b) || is_member(a, b) || is_member(b, a)
    }

    /// The type that says all that two compatible types say.
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        use TypeKind::*;
        let kind = match (self.kind(a), self.kind(b)) {
            _ if a == b => return a,
            (Pointer(x), Pointer(y)) => Pointer(self.composite(x, y)),
            (Array(x, m), Array(y, n)) => {
                let prefers_second = m == Length::Unknown || matches!(n, Length::Fixed(_));
                Array(self.composite(x, y), if prefers_second { n } else { m })
            }
            (Function(x), Function(y)) => return self.composite_function(a, self[x], self[y]),
            _ => return a,
        };
        if kind == self.kind(a) { a } else { self.add(kind).with(a.qualifiers()) }
    }

    fn composite_function(&mut self, first: Type, a: FunctionType, b: FunctionType) -> Type {
        let mut function = FunctionType {
            result: self.composite(a.result, b.result),
            is_noreturn: a.is_noreturn || b.is_noreturn,
            ..if a.has_prototype { a } else { b }
        };
        if a.has_prototype && b.has_prototype && self[a.parameters] != self[b.parameters] {
            let merged: Vec<_> = (0..a.parameters.len())
                .map(|index| self.composite(self[a.parameters][index], self[b.parameters][index]))
                .collect();
            function.parameters = self.parameters.add(merged);
        }
        if function == a { first } else { self.add_function(function) }
    }

    /// The integer promotions. Other types stay as they are.
    #[inline]
    pub fn promote(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Int(int) if int.rank < Rank::Int && int.rank != Rank::BitPrecise => Type::INT,
            TypeKind::Enum(id) => self[id].underlying.map_or(ty, |it| self.promote(it)),
            TypeKind::Float(_) if self.decoration(ty).is_storage_only => Type::FLOAT,
            _ => ty,
        }
    }

    /// The promotions of an argument that has no parameter.
    pub fn promote_argument(&self, ty: Type) -> Type {
        let ty = self.promote(ty);
        if self.kind(ty) == self.kind(Type::FLOAT) { Type::DOUBLE } else { ty }
    }

    /// The usual arithmetic conversions, for two promoted real types.
    #[inline]
    pub fn common_real_type(&mut self, a: Type, b: Type) -> Type {
        match (self.kind(a), self.kind(b)) {
            (x, y) if x == y => a,
            (TypeKind::Float(x), TypeKind::Float(y)) => {
                if x.bits() >= y.bits() {
                    a
                } else {
                    b
                }
            }
            (TypeKind::Int(x), TypeKind::Int(y)) => {
                let ((high, int), low) =
                    if (x.bits, x.rank) > (y.bits, y.rank) { ((a, x), y) } else { ((b, y), x) };
                let needs_unsigned = int.is_signed && !low.is_signed && int.bits == low.bits;
                if needs_unsigned { self.with_signedness(high, false) } else { high }
            }
            (TypeKind::Float(_), _) => a,
            _ => b,
        }
    }

    /// The signed or unsigned counterpart of an integer type.
    pub fn with_signedness(&mut self, ty: Type, is_signed: bool) -> Type {
        let Some(int) = self.int(ty) else { return ty };
        let pair = match int.rank {
            Rank::Bool => return ty,
            Rank::BitPrecise => return self.add(TypeKind::Int(IntType { is_signed, ..int })),
            Rank::PlainChar | Rank::Char => [Type::UCHAR, Type::SCHAR],
            Rank::Short => [Type::USHORT, Type::SHORT],
            Rank::Int => [Type::UINT, Type::INT],
            Rank::Long => [Type::ULONG, Type::LONG],
            Rank::LongLong => [Type::ULONG_LONG, Type::LONG_LONG],
            Rank::Int128 => [Type::UINT128, Type::INT128],
        };
        pair[usize::from(is_signed)]
    }

    /// The first standard integer type of this many bytes.
    pub fn integer_of_size(&mut self, bytes: u64, is_signed: bool) -> Option<Type> {
        let signed = [Type::SCHAR, Type::SHORT, Type::INT, Type::LONG, Type::INT128];
        let ty = signed.into_iter().find(|&ty| self.size(ty) == bytes)?;
        Some(self.with_signedness(ty, is_signed))
    }
}
