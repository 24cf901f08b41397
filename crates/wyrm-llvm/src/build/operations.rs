//! The instructions whose form differs between LLVM and wyrm, or whose type must be worked out.

use wyrm_ir::{
    Align, Flags, FloatPredicate, Inst, IntPredicate, MemoryAccess, Opcode, Type, Value,
};

use super::body::Body;
use super::types::{GepWalk, Step, Ty, size_of};
use crate::error::{Result, bail};

/// Something that is computed the same way as an instruction and as a constant expression.
#[derive(Clone, Copy)]
pub enum Operation {
    /// Arithmetic, a cast, `select`, `freeze` or a vector instruction.
    Plain(Opcode),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// With its source element type.
    Gep(Type),
}

impl Body<'_> {
    /// `cast_to` is the result of a cast. Other operations work out their own.
    #[inline(always)]
    pub fn operate(
        &mut self,
        operation: Operation,
        flags: Flags,
        cast_to: Type,
        operands: &[Value],
    ) -> Result<Value> {
        use Opcode::*;
        let inst = match (operation, operands) {
            (Operation::Gep(source), &[base, ref indices @ ..]) => {
                return self.gep(source, base, indices, flags);
            }
            (Operation::ICmp(predicate), &[a, b]) => {
                Inst::icmp(predicate, self.ty(a).with_scalar(Type::I1), a, b)
            }
            (Operation::FCmp(predicate), &[a, b]) => {
                Inst::fcmp(predicate, self.ty(a).with_scalar(Type::I1), a, b)
            }
            (Operation::Plain(opcode @ (PtrToInt | IntToPtr | BitCast)), &[a]) => {
                return Ok(self.reinterpret(opcode, a, cast_to));
            }
            (Operation::Plain(opcode), &[a, ..]) if operands.len() <= 3 => {
                let ty = match (opcode, operands) {
                    _ if opcode.is_cast() => cast_to,
                    (Select, &[_, b, _]) => self.ty(b),
                    (ExtractElement, _) => self.ty(a).scalar(),
                    (Shuffle, &[_, _, mask]) => {
                        Ty::vector(self.ty(a).scalar(), self.ty(mask).lanes().into())?
                    }
                    _ => self.ty(a),
                };
                Inst::new(opcode, ty, operands)
            }
            _ => bail!("an operation has the wrong number of operands"),
        };
        Ok(self.emit(inst.with_flags(flags)))
    }

    /// A cast that leaves the bits alone. In wyrm an address converts only to and from `i64`.
    fn reinterpret(&mut self, opcode: Opcode, value: Value, to: Type) -> Value {
        let from = self.ty(value);
        let word = from.with_scalar(Type::I64);
        match opcode {
            Opcode::BitCast if from == to && from.bits() > 0 => value,
            Opcode::IntToPtr => {
                let address = self.word(Opcode::ZExt, value);
                match self.function.as_u64(address) {
                    Some(address) if to.is_ptr() => self.function.int(to, address as i64),
                    _ => self.emit(Inst::new(opcode, to, &[address])),
                }
            }
            Opcode::PtrToInt => {
                let address = self.emit(Inst::new(opcode, word, &[value]));
                self.builder().resize(Opcode::ZExt, address, to)
            }
            _ => self.emit(Inst::new(opcode, to, &[value])),
        }
    }

    /// An integer, or a vector of them, brought to 64 bits.
    #[inline]
    pub(super) fn word(&mut self, extension: Opcode, value: Value) -> Value {
        let ty = self.ty(value);
        let constant = match extension {
            _ if ty == Type::I64 => return value,
            _ if !ty.is_int() => None,
            Opcode::SExt => self.function.as_i64(value),
            _ => self.function.as_u64(value).map(|bits| bits as i64),
        };
        match constant {
            Some(number) => self.function.int(Type::I64, number),
            None => self.builder().resize(extension, value, ty.with_scalar(Type::I64)),
        }
    }

    /// A chain of `PtrAdd`s. Only neighbouring constant indices are summed, because the flags
    /// speak of each partial sum in turn.
    pub fn gep(
        &mut self,
        source: Type,
        base: Value,
        indices: &[Value],
        flags: Flags,
    ) -> Result<Value> {
        let mut ty = self.ty(base);
        if !ty.scalar().is_ptr() {
            bail!("the base of a `getelementptr` must be a pointer, not {ty}");
        }
        for &index in indices {
            let index = self.ty(index);
            if !index.scalar().is_int() {
                bail!("an index of a `getelementptr` must be an integer, not {index}");
            } else if index.is_vector() && !ty.is_vector() {
                ty = index.with_scalar(ty);
            }
        }
        let mut address = self.broadcast(base, ty);
        let mut walk = GepWalk::new(&self.module.types, source);
        let mut offset = 0i64;
        for &index in indices {
            let constant = self
                .function
                .as_i64(index)
                .or_else(|| self.function.as_splat_int(index).map(|number| number.signed() as i64));
            match walk.step(constant)? {
                Step::Offset(bytes) => offset = offset.wrapping_add(bytes),
                Step::Stride(0) => {}
                Step::Stride(stride) => {
                    address = self.add_offset(address, std::mem::take(&mut offset), flags);
                    address = self.add_scaled(address, index, stride, flags);
                }
            }
        }
        Ok(self.add_offset(address, offset, flags))
    }

    #[inline]
    fn add_offset(&mut self, base: Value, offset: i64, flags: Flags) -> Value {
        let ty = self.ty(base);
        if offset == 0 {
            base
        } else if let Some((global, start)) = self.function[base].global() {
            self.function.global(ty, global, start.wrapping_add(offset))
        } else {
            let offset = self.function.int(ty.with_scalar(Type::I64), offset);
            self.emit(Inst::ptr_add(ty, base, offset, 1).with_flags(flags))
        }
    }

    fn add_scaled(&mut self, base: Value, index: Value, stride: u64, flags: Flags) -> Value {
        let ty = self.ty(base);
        let index = self.word(Opcode::SExt, index);
        let index = self.broadcast(index, ty.with_scalar(Type::I64));
        let (index, scale) = match u32::try_from(stride) {
            Ok(scale) => (index, scale),
            Err(_) => (self.builder().binary_int(Opcode::Mul, index, stride as i64), 1),
        };
        self.emit(Inst::ptr_add(ty, base, index, scale).with_flags(flags))
    }

    /// `value` in every lane of `ty`, if only the latter is a vector.
    #[inline]
    fn broadcast(&mut self, value: Value, ty: Type) -> Value {
        if !ty.is_vector() || self.ty(value).is_vector() {
            return value;
        } else if self.function.is_constant(value) {
            return self.function.splat(ty, value);
        }
        let (poison, first) = (self.function.poison(ty), self.function.int(Type::I32, 0));
        let vector = self.emit(Inst::new(Opcode::InsertElement, ty, &[poison, value, first]));
        let mask = self.function.zero(ty.with_scalar(Type::I32));
        self.emit(Inst::new(Opcode::Shuffle, ty, &[vector, poison, mask]))
    }

    /// An `alloca` of `count` objects, or of one.
    pub fn alloca(
        &mut self,
        object: Type,
        count: Option<Value>,
        align: Option<Align>,
        address_space: u64,
    ) -> Result<Value> {
        let each = size_of(&self.module.types, object)?;
        let size = match count.map(|count| (count, self.function.as_u64(count))) {
            Some((count, _)) if !self.ty(count).is_int() => {
                bail!("the count of an `alloca` must be an integer");
            }
            Some((count, None)) => match self.word(Opcode::ZExt, count) {
                count if each == 1 => count,
                count => self.builder().binary_int(Opcode::Mul, count, each as i64),
            },
            Some((_, Some(count))) => self.function.int(Type::I64, count.wrapping_mul(each) as i64),
            None => self.function.int(Type::I64, each as i64),
        };
        let mut inst = Inst::alloca(size, align.unwrap_or_else(|| self.module.types.align(object)));
        inst.ty = Ty::pointer(self.module.target.arch, address_space)?;
        Ok(self.emit(inst))
    }

    pub fn cmpxchg(&mut self, operands: [Value; 3], access: MemoryAccess) -> Result<Inst> {
        let ty = Ty::structure(&self.module.types, None, &[self.ty(operands[1]), Type::I1], false)?;
        Ok(Inst::cmpxchg(ty, operands, access))
    }

    pub fn extract_value(&mut self, mut value: Value, path: &[u64]) -> Result<Value> {
        if path.is_empty() {
            bail!("`extractvalue` needs an index");
        }
        for &index in path {
            let (ty, index) = self.member(value, index)?;
            value = self.emit(Inst::extract_value(ty, value, index));
        }
        Ok(value)
    }

    /// Recursion ends within the depth of the type, where `member` fails.
    pub fn insert_value(&mut self, whole: Value, mut part: Value, path: &[u64]) -> Result<Value> {
        let [first, rest @ ..] = path else { bail!("`insertvalue` needs an index") };
        let (_, index) = self.member(whole, *first)?;
        if !rest.is_empty() {
            let inner = self.extract_value(whole, &[*first])?;
            part = self.insert_value(inner, part, rest)?;
        }
        Ok(self.emit(Inst::insert_value(self.ty(whole), whole, part, index)))
    }

    fn member(&self, whole: Value, index: u64) -> Result<(Type, u32)> {
        match (self.module.types.member(self.ty(whole), index), index.try_into()) {
            (Some((ty, _)), Ok(index)) => Ok((ty, index)),
            _ => bail!("{} has no member {index}", self.ty(whole)),
        }
    }
}
