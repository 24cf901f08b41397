//! The record of each instruction other than a call.

use smallvec::SmallVec;
use wyrm_ir::{Block, Flags, Inst, MemoryAccess, Opcode, Ordering, RmwOp, Type, Value};

use super::codes::function::*;
use super::constants::{binary_opcode, cast_opcode, comparison, flags};
use super::function::Decoder;
use super::operands::{Operands, alignment, entry, signed};
use crate::build::Operation;
use crate::error::{Fault, Result, bail};

#[inline]
fn flag_if(condition: u64, flag: Flags) -> Flags {
    if condition != 0 { flag } else { Flags::empty() }
}

fn ordering(code: u64) -> Result<Ordering> {
    entry(&Ordering::ALL, code, "ordering").copied()
}

impl Decoder<'_> {
    fn scope(&self, code: u64) -> Flags {
        self.reader.scopes.get(code as usize).map_or(Flags::empty(), |scope| scope.flag())
    }

    /// Returns the result, if the instruction has one.
    #[inline(always)]
    pub fn instruction(&mut self, code: u32, mut operands: Operands) -> Result<Option<Value>> {
        let operands = &mut operands;
        match code {
            LOAD | ATOMIC_LOAD => self.load(operands).map(Some),
            STORE | ATOMIC_STORE => self.store(operands).map(|()| None),
            GEP => self.gep(operands).map(Some),
            CALL => self.call(operands),
            BRANCH => self.branch(operands).map(|()| None),
            BINARY => self.binary(operands).map(Some),
            COMPARE => self.compare(operands).map(Some),
            CAST => self.cast(operands).map(Some),
            ALLOCA => self.alloca(operands).map(Some),
            PHI => self.phi(operands).map(Some),
            INVOKE => self.invoke(operands),
            CALL_BRANCH => self.call_branch(operands),
            RETURN | SWITCH | INDIRECT_BRANCH | RESUME | UNREACHABLE => {
                self.terminator(code, operands).map(|()| None)
            }
            FENCE => {
                let [order, code] = operands.array()?;
                self.body.emit(Inst::fence(ordering(order)?).with_flags(self.scope(code)));
                Ok(None)
            }
            _ => self.rare_value(code, operands).map(Some),
        }
    }

    #[inline]
    fn ty(&self, operands: &mut Operands) -> Result<Type> {
        self.reader.types.value(operands.next()?)
    }

    /// What follows the operands of a load or a store.
    #[inline(always)]
    fn access(&self, operands: &mut Operands, ty: Type) -> Result<(MemoryAccess, Flags)> {
        let [align, volatile] = operands.array()?;
        let align = alignment(align)?.unwrap_or_else(|| self.body.module.types.align(ty));
        let (mut access, mut flags) =
            (MemoryAccess::from(align), flag_if(volatile, Flags::VOLATILE));
        if !operands.is_empty() {
            let [order, code] = operands.array()?;
            access.ordering = ordering(order)?;
            flags |= self.scope(code);
        }
        Ok((access, flags))
    }

    #[inline(always)]
    fn load(&mut self, operands: &mut Operands) -> Result<Value> {
        let (address, ty) = (self.typed_value(operands)?, self.ty(operands)?);
        let (access, flags) = self.access(operands, ty)?;
        Ok(self.body.emit(Inst::load(ty, address, access).with_flags(flags)))
    }

    #[inline]
    fn store(&mut self, operands: &mut Operands) -> Result<()> {
        let (address, stored) = (self.typed_value(operands)?, self.typed_value(operands)?);
        let (access, flags) = self.access(operands, self.body.ty(stored))?;
        self.body.emit(Inst::store(address, stored, access).with_flags(flags));
        Ok(())
    }

    fn gep(&mut self, operands: &mut Operands) -> Result<Value> {
        let (flags, source) = (flags(Opcode::PtrAdd, operands.next()?), self.ty(operands)?);
        let base = self.typed_value(operands)?;
        let mut indices = SmallVec::<[Value; 4]>::new();
        while !operands.is_empty() {
            indices.push(self.typed_value(operands)?);
        }
        self.body.gep(source, base, &indices, flags)
    }

    /// Two operands of one type.
    #[inline(always)]
    fn pair(&mut self, operands: &mut Operands) -> Result<[Value; 2]> {
        let a = self.typed_value(operands)?;
        Ok([a, self.value(operands, self.body.ty(a))?])
    }

    /// Emits an operation whose flags, if it has any, are the next operand.
    #[inline(always)]
    fn plain(
        &mut self,
        opcode: Opcode,
        values: &[Value],
        operands: &mut Operands,
    ) -> Result<Value> {
        self.body.operate(
            Operation::Plain(opcode),
            flags(opcode, operands.optional()),
            Type::VOID,
            values,
        )
    }

    fn binary(&mut self, operands: &mut Operands) -> Result<Value> {
        let [a, b] = self.pair(operands)?;
        let (ty, opcode) = (self.body.ty(a), binary_opcode(operands.next()?, self.body.ty(a))?);
        Ok(self
            .body
            .emit(Inst::new(opcode, ty, &[a, b]).with_flags(flags(opcode, operands.optional()))))
    }

    fn compare(&mut self, operands: &mut Operands) -> Result<Value> {
        let (values, operation) = (self.pair(operands)?, comparison(operands.next()?)?);
        let opcode = if let Operation::ICmp(_) = operation { Opcode::ICmp } else { Opcode::FCmp };
        self.body.operate(operation, flags(opcode, operands.optional()), Type::VOID, &values)
    }

    fn cast(&mut self, operands: &mut Operands) -> Result<Value> {
        let (value, to) = (self.typed_value(operands)?, self.ty(operands)?);
        let opcode = cast_opcode(operands.next()?)?;
        self.body.operate(
            Operation::Plain(opcode),
            flags(opcode, operands.optional()),
            to,
            &[value],
        )
    }

    fn alloca(&mut self, operands: &mut Operands) -> Result<Value> {
        const INALLOCA_OR_SWIFTERROR: u64 = 1 << 5 | 1 << 7;
        let (object, count_type) = (self.ty(operands)?, self.ty(operands)?);
        let [count, bits] = operands.array()?;
        if bits & INALLOCA_OR_SWIFTERROR != 0 {
            return Err(Fault::unsupported("`inalloca` or `swifterror`"));
        }
        let count = Some(count as u32).filter(|&count| !self.is_one(count));
        let count = count.map(|count| self.numbered(count, || Ok(count_type))).transpose()?;
        let align = alignment(bits & 31 | (bits >> 8 & 7) << 5)?;
        let usual = self.body.module.target.arch.stack_pointer().address_space().into();
        self.body.alloca(object, count, align, operands.rest().first().copied().unwrap_or(usual))
    }

    fn phi(&mut self, operands: &mut Operands) -> Result<Value> {
        let ty = self.ty(operands)?;
        let mut incoming = SmallVec::<[_; 8]>::new();
        while operands.len() >= 2 {
            let [value, block] = operands.array()?;
            let value = self.numbered(self.absolute(signed(value) as u64), || Ok(ty))?;
            incoming.push((self.block(block)?, value));
        }
        let phi = self.body.phi(ty, &incoming)?;
        Ok(self.body.emit(phi.with_flags(flags(Opcode::Phi, operands.optional()))))
    }

    fn branch(&mut self, operands: &mut Operands) -> Result<()> {
        let first = self.block(operands.next()?)?;
        if operands.is_empty() {
            self.body.terminate(Opcode::Jump, &[], &[first]);
        } else {
            let (second, condition) =
                (self.block(operands.next()?)?, self.value(operands, Type::I1)?);
            self.body.terminate(Opcode::Branch, &[condition], &[first, second]);
        }
        Ok(())
    }

    fn terminator(&mut self, code: u32, operands: &mut Operands) -> Result<()> {
        let mut values = SmallVec::<[Value; 8]>::new();
        let mut targets = SmallVec::<[Block; 8]>::new();
        if let SWITCH | INDIRECT_BRANCH = code {
            let ty = self.ty(operands)?;
            values.push(self.value(operands, ty)?);
            while !operands.is_empty() {
                if code == SWITCH && !targets.is_empty() {
                    values.push(self.numbered(operands.next()? as u32, || Ok(ty))?);
                }
                targets.push(self.block(operands.next()?)?);
            }
        } else if !operands.is_empty() {
            values.push(self.typed_value(operands)?);
        }
        let opcode = match code {
            RETURN => Opcode::Ret,
            SWITCH => Opcode::Switch,
            INDIRECT_BRANCH => Opcode::IndirectBr,
            RESUME => Opcode::Resume,
            _ => Opcode::Unreachable,
        };
        self.body.terminate(opcode, &values, &targets);
        Ok(())
    }

    fn rare_value(&mut self, code: u32, operands: &mut Operands) -> Result<Value> {
        match code {
            SELECT => {
                let ([a, b], condition) = (self.pair(operands)?, self.typed_value(operands)?);
                self.plain(Opcode::Select, &[condition, a, b], operands)
            }
            NEGATE => {
                let (value, _) = (self.typed_value(operands)?, operands.next()?);
                self.plain(Opcode::FNeg, &[value], operands)
            }
            FREEZE => {
                let value = self.typed_value(operands)?;
                self.plain(Opcode::Freeze, &[value], operands)
            }
            EXTRACT_ELEMENT => {
                let values = [self.typed_value(operands)?, self.typed_value(operands)?];
                self.plain(Opcode::ExtractElement, &values, operands)
            }
            INSERT_ELEMENT => {
                let vector = self.typed_value(operands)?;
                let element = self.value(operands, self.body.ty(vector).scalar())?;
                let index = self.typed_value(operands)?;
                self.plain(Opcode::InsertElement, &[vector, element, index], operands)
            }
            SHUFFLE => {
                let ([a, b], mask) = (self.pair(operands)?, self.typed_value(operands)?);
                self.plain(Opcode::Shuffle, &[a, b, mask], operands)
            }
            EXTRACT_VALUE => {
                let whole = self.typed_value(operands)?;
                self.body.extract_value(whole, operands.rest())
            }
            INSERT_VALUE => {
                let (whole, part) = (self.typed_value(operands)?, self.typed_value(operands)?);
                self.body.insert_value(whole, part, operands.rest())
            }
            VA_ARG => {
                let list_type = self.ty(operands)?;
                let (list, ty) = (self.value(operands, list_type)?, self.ty(operands)?);
                Ok(self.body.emit(Inst::new(Opcode::VaArg, ty, &[list])))
            }
            LANDING_PAD => self.landing_pad(operands),
            ATOMIC_RMW => self.atomic_rmw(operands),
            CMPXCHG => self.cmpxchg(operands),
            _ if FUNCLETS.contains(&code) => Err(Fault::unsupported("Windows exception handling")),
            _ => bail!("instruction record {code} is unknown"),
        }
    }

    fn landing_pad(&mut self, operands: &mut Operands) -> Result<Value> {
        let (ty, [cleanup, count]) = (self.ty(operands)?, operands.array()?);
        // A clause's type tells a `catch` from a `filter`.
        let clause = |_| operands.next().and_then(|_| self.typed_value(operands));
        let clauses = (0..count).map(clause).collect::<Result<Vec<_>>>()?;
        let pad = self.body.function.make(Opcode::LandingPad, ty, &clauses);
        Ok(self.body.emit(pad.with_flags(flag_if(cleanup, Flags::CLEANUP))))
    }

    fn atomic_rmw(&mut self, operands: &mut Operands) -> Result<Value> {
        let values = [self.typed_value(operands)?, self.typed_value(operands)?];
        let [op, volatile, order, code, align] = operands.array()?;
        let Some(&op) = RmwOp::ALL.get(op as usize) else {
            return Err(Fault::unsupported(format_args!("atomic operation {op}")));
        };
        let align = alignment(align)?.unwrap_or_default();
        let access = MemoryAccess { ordering: ordering(order)?, ..align.into() };
        let inst = Inst::atomic_rmw(op, self.body.ty(values[1]), values, access);
        Ok(self.body.emit(inst.with_flags(flag_if(volatile, Flags::VOLATILE) | self.scope(code))))
    }

    fn cmpxchg(&mut self, operands: &mut Operands) -> Result<Value> {
        let (address, [expected, new]) = (self.typed_value(operands)?, self.pair(operands)?);
        let [volatile, success, code, failure, weak, align] = operands.array()?;
        let align = alignment(align)?.unwrap_or_default();
        let access =
            MemoryAccess { align, ordering: ordering(success)?, failure: ordering(failure)? };
        let flags =
            flag_if(volatile, Flags::VOLATILE) | flag_if(weak, Flags::WEAK) | self.scope(code);
        let inst = self.body.cmpxchg([address, expected, new], access)?;
        Ok(self.body.emit(inst.with_flags(flags)))
    }
}
