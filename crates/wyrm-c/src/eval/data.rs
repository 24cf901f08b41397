//! Constants in memory: writing an initializer out as bytes, and reading a `const` object back.

use wyrm_ir::Int;

use super::{Constant, Evaluator, arithmetic};
use crate::ast::{
    Base, Builtin, CastKind, Data, Definition, ExprId, ExprKind, Initializer, Relocation,
};
use crate::types::{BitField, Type, TypeKind};

const MAX_VECTOR_DEPTH: u32 = 64;

/// The bytes and relocations of a readable object, and a place in it.
struct Source<'a> {
    bytes: &'a [u8],
    relocations: &'a [Relocation],
    offset: u64,
}

impl Source<'_> {
    fn byte(&self, index: u64) -> u8 {
        self.bytes.get((self.offset + index) as usize).copied().unwrap_or(0)
    }

    fn bits(&self, start: u64, size: u64) -> u128 {
        (0..size.min(16)).rfold(0, |bits, index| bits << 8 | u128::from(self.byte(start + index)))
    }

    /// Those that overlap `size` bytes.
    fn relocations(&self, size: u64) -> &[Relocation] {
        let start =
            self.relocations.partition_point(|it| it.offset + u64::from(it.size) <= self.offset);
        let rest = &self.relocations[start..];
        &rest[..rest.partition_point(|it| it.offset < self.offset + size)]
    }
}

impl Data {
    /// Clears a stretch, and gives out its first `used` bytes.
    fn overwrite(&mut self, offset: u64, size: u64, used: usize) -> &mut [u8] {
        let start = offset as usize;
        if start < self.bytes.len() {
            let end = self.bytes.len().min(start + size as usize);
            self.bytes[start..end].fill(0);
        }
        if self.relocations.last().is_some_and(|last| last.offset >= offset) {
            self.relocations.retain(|it| !(offset..offset + size).contains(&it.offset));
        }
        if used == 0 { &mut [] } else { self.bytes_at(start, used) }
    }

    fn bytes_at(&mut self, start: usize, count: usize) -> &mut [u8] {
        if self.bytes.len() < start + count {
            self.bytes.resize(start + count, 0);
        }
        &mut self.bytes[start..start + count]
    }

    fn write_number(&mut self, offset: u64, size: u64, bits: u128, is_negative: bool) {
        let bytes = self.overwrite(offset, size, if bits == 0 { 0 } else { size as usize });
        let extension = std::iter::repeat(if is_negative { 0xff } else { 0 });
        for (byte, value) in bytes.iter_mut().zip(bits.to_le_bytes().into_iter().chain(extension)) {
            *byte = value;
        }
    }

    fn write_bit_field(&mut self, offset: u64, field: BitField, value: Int) {
        let storage = self.bytes_at(offset as usize, field.storage_bytes.into());
        for index in 0..field.width {
            let (bit, at) =
                (value.unsigned() >> index.min(127) & 1, usize::from(field.shift + index));
            storage[at / 8] = storage[at / 8] & !(1 << (at % 8)) | (bit as u8) << (at % 8);
        }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn data(self, ty: Type, initializer: Initializer) -> Result<Data, ExprId> {
        let mut data = Data { size: self.unit.types.size(ty), ..Data::default() };
        self.write_initializer(&mut data, 0, initializer)?;
        data.relocations.sort_by_key(|relocation| relocation.offset);
        Ok(data)
    }

    fn write_initializer(
        self,
        data: &mut Data,
        start: u64,
        initializer: Initializer,
    ) -> Result<(), ExprId> {
        let parts = match initializer {
            Initializer::Value(value) => return self.write(data, start, value).ok_or(value),
            Initializer::Parts(parts) => &self.unit[parts],
        };
        for part in parts {
            let written = match part.bit_field.and_then(|field| self.unit.types[field].bit_field) {
                Some(field) => self.value(part.value).and_then(Constant::int).map(|value| {
                    data.write_bit_field(start + part.offset, field, value);
                }),
                None => self.write(data, start + part.offset, part.value),
            };
            written.ok_or(part.value)?;
        }
        Ok(())
    }

    fn write(self, data: &mut Data, offset: u64, value: ExprId) -> Option<()> {
        let (types, ty) = (&self.unit.types, self.unit[value].ty);
        let size = types.size(ty);
        if !types.is_scalar(ty) {
            return self.write_aggregate(data, offset, value);
        }
        match self.value(value)? {
            Constant::Int(int) if types.is_signed(ty) => {
                data.write_number(offset, size, int.signed() as u128, int.is_negative());
            }
            Constant::Complex(real, imaginary) => {
                data.write_number(offset, size / 2, real, false);
                data.write_number(offset + size / 2, size / 2, imaginary, false);
            }
            Constant::Address(address) => {
                data.overwrite(offset, size, 0);
                data.relocations.push(Relocation { offset, size: size as u8, address });
            }
            Constant::Int(int) if int.is_zero() && types.pointee(ty).is_some() => {
                data.write_number(offset, size, types.null(types.value_type(ty)) as u128, false)
            }
            number => data.write_number(offset, size, number.bits()?, false),
        }
        Some(())
    }

    fn write_aggregate(self, data: &mut Data, offset: u64, value: ExprId) -> Option<()> {
        let unit = self.unit;
        let size = unit.types.size(unit[value].ty);
        data.overwrite(offset, size, 0);
        let source = match unit[value].kind {
            ExprKind::Zero => return Some(()),
            ExprKind::String(id) => {
                Source { bytes: &unit[unit[id].bytes], relocations: &[], offset: 0 }
            }
            ExprKind::Cast(CastKind::Load, lvalue) => match unit[lvalue].kind {
                ExprKind::CompoundLiteral(local) => {
                    return self.write_initializer(data, offset, unit[local].initializer?).ok();
                }
                _ => self.source(lvalue, size)?,
            },
            ExprKind::Cast(CastKind::ToUnion | CastKind::Bits, operand)
            | ExprKind::Shared(operand) => {
                return self.write(data, offset, operand);
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                return self.write(
                    data,
                    offset,
                    if self.is_true(condition)? { then } else { otherwise },
                );
            }
            _ => return self.write_vector(data, offset, value),
        };
        let bytes = source.bytes.get(source.offset as usize..).unwrap_or_default();
        let used = bytes.len().min(size as usize);
        data.overwrite(offset, 0, used).copy_from_slice(&bytes[..used]);
        let moved = |it: &Relocation| Relocation {
            offset: (it.offset + offset).wrapping_sub(source.offset),
            ..*it
        };
        data.relocations.extend(source.relocations(size).iter().map(moved));
        Some(())
    }

    fn write_vector(self, data: &mut Data, offset: u64, value: ExprId) -> Option<()> {
        let size = self.unit.types.size(self.unit.types.scalar_of(self.unit[value].ty));
        for (index, lane) in self.lanes(value, MAX_VECTOR_DEPTH)?.into_iter().enumerate() {
            data.write_number(offset + index as u64 * size, size, lane.bits()?, false);
        }
        Some(())
    }

    /// The lanes of a vector expression that has at most `depth` operators on any path.
    fn lanes(self, vector: ExprId, depth: u32) -> Option<Vec<Constant>> {
        let (unit, depth) = (self.unit, depth.checked_sub(1)?);
        let TypeKind::Vector(lane, count) = unit.types.kind(unit[vector].ty) else { return None };
        match unit[vector].kind {
            ExprKind::Cast(CastKind::Splat, scalar) => {
                Some(vec![self.value(scalar)?; count as usize])
            }
            ExprKind::Builtin(Builtin::Vector, parts) => {
                let lanes_of = |&part: &ExprId| match unit.types.kind(unit[part].ty) {
                    TypeKind::Vector(..) => self.lanes(part, depth),
                    _ => Some(vec![self.value(part)?]),
                };
                Some(unit[parts].iter().map(lanes_of).collect::<Option<Vec<_>>>()?.concat())
            }
            ExprKind::Unary(op, operand) => {
                let lanes = self.lanes(operand, depth)?.into_iter();
                lanes.map(|it| arithmetic::unary(unit, op, it, lane)).collect()
            }
            ExprKind::Binary(op, left, right) if !op.is_comparison() => {
                let pairs = self.lanes(left, depth)?.into_iter().zip(self.lanes(right, depth)?);
                pairs.map(|(a, b)| arithmetic::binary(unit, op, (a, lane), (b, lane))).collect()
            }
            ExprKind::Cast(CastKind::Load, _) => {
                let (data, size) =
                    (self.data(lane, Initializer::Value(vector)).ok()?, unit.types.size(lane));
                let source = Source { bytes: &data.bytes, relocations: &[], offset: 0 };
                let lanes = (0..u64::from(count))
                    .map(|index| Constant::from_bits(unit, lane, source.bits(index * size, size)));
                lanes.collect::<Option<_>>().filter(|_| data.relocations.is_empty())
            }
            _ => None,
        }
    }

    /// Where `size` bytes of an lvalue can be read.
    fn source(self, lvalue: ExprId, size: u64) -> Option<Source<'a>> {
        let Constant::Address(address) = self.address(lvalue)? else { return None };
        let (unit, offset) = (self.unit, u64::try_from(address.offset).ok()?);
        let (bytes, relocations, end) = match address.base {
            Base::String(id) => (&unit[unit[id].bytes], &[][..], unit[id].bytes.len() as u64),
            Base::Symbol(id)
                if let Definition::Object(data) = &unit[id].definition
                    && self.is_readable(id) =>
            {
                (&data.bytes[..], &data.relocations[..], data.size)
            }
            _ => return None,
        };
        (offset + size <= end && !unit[lvalue].ty.is_volatile()).then_some(Source {
            bytes,
            relocations,
            offset,
        })
    }

    /// The value of a scalar that lies in a string or in a `const` object.
    pub(super) fn read(self, lvalue: ExprId) -> Option<Constant> {
        let (unit, ty) = (self.unit, self.unit[lvalue].ty);
        let size = unit.types.size(ty.unqualified());
        let source = self.source(lvalue, size)?;
        match (source.relocations(size), unit.types.kind(ty)) {
            ([], TypeKind::Complex(_)) => {
                Some(Constant::Complex(source.bits(0, size / 2), source.bits(size / 2, size / 2)))
            }
            ([], _) if size <= 16 => Constant::from_bits(unit, ty, source.bits(0, size)),
            ([only], TypeKind::Pointer(_) | TypeKind::Int(_))
                if only.offset == source.offset && u64::from(only.size) == size =>
            {
                Some(Constant::Address(only.address))
            }
            _ => None,
        }
    }
}
