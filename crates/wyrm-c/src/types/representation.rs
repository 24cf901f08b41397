//! The IR types that stand for C's scalars and vectors.

use wyrm_ir::Type as IrType;

use super::{Type, TypeKind, Types};

impl Types {
    /// The type of a value in a register, with `i1` for `_Bool`. Aggregates and complex numbers
    /// are not one value, and get `void`.
    #[inline]
    pub fn value_type(&self, ty: Type) -> IrType {
        match self.kind(ty) {
            TypeKind::Pointer(pointee) => self.address_type(pointee),
            TypeKind::NullPointer => IrType::PTR,
            TypeKind::Float(kind) => IrType::float(kind),
            TypeKind::Vector(lane, lanes) => IrType::vector(self.value_type(lane), lanes),
            _ => self.int(ty).map_or(IrType::VOID, |int| IrType::int(int.bits.into())),
        }
    }

    /// The type of the same value in memory, where an integer fills all of its bytes.
    #[inline]
    pub fn memory_type(&self, ty: Type) -> IrType {
        match self.value_type(ty) {
            int if int.is_int() && !matches!(int, IrType::I8 | IrType::I32 | IrType::I64) => {
                IrType::int(8 * self.size(ty.unqualified()) as u32)
            }
            other => other,
        }
    }
}
