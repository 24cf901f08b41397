//! Flattens a constant into the bytes and relocations of an initializer.

use wyrm_ir::target::Arch;
use wyrm_ir::{Data, Opcode, Relocation, RelocationTarget, Type, Types};

use super::constants::{
    Budget, Constant, ConstantId, Constants, Expression, Form, lookup, member_type, misfit_member,
};
use super::operations::Operation;
use super::types::{GepWalk, Step};
use crate::error::{Fault, Result, bail};

/// Trailing zeros take no room. The rest must be within reach of the small code model.
const MAX_INITIALIZER_BYTES: u64 = 1 << 31;

/// A number that may be known only at link time: `plus - minus + offset`.
#[derive(Clone, Copy, Default)]
pub struct Address {
    pub plus: Option<RelocationTarget>,
    pub minus: Option<RelocationTarget>,
    pub offset: i64,
}

impl Address {
    fn number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.offset)
    }

    fn negated(self) -> Self {
        Self { plus: self.minus, minus: self.plus, offset: self.offset.wrapping_neg() }
    }

    fn add(mut self, mut other: Self) -> Option<Self> {
        for (a, b) in [(&mut self.plus, &mut other.minus), (&mut self.minus, &mut other.plus)] {
            if a == b {
                (*a, *b) = (None, None);
            }
        }
        let at_most_one = |a: Option<_>, b: Option<_>| a.and(b).is_none().then_some(a.or(b));
        Some(Self {
            plus: at_most_one(self.plus, other.plus)?,
            minus: at_most_one(self.minus, other.minus)?,
            offset: self.offset.wrapping_add(other.offset),
        })
    }
}

fn not_relocatable() -> Fault {
    Fault::unsupported("a constant expression that no relocation can express")
}

/// Works out constants that are outside any function.
pub struct Evaluator<'a> {
    pub arch: Arch,
    pub types: &'a Types,
    pub constants: &'a Constants<'a>,
}

impl Evaluator<'_> {
    pub fn data(&self, id: ConstantId) -> Result<Data> {
        let is_undefined = matches!(lookup(self.constants, id)?.form, Form::Undef | Form::Poison);
        let mut data = Data { is_undefined, ..Data::default() };
        self.write(&mut data, 0, id, &mut Budget::new())?;
        Ok(data)
    }

    pub fn address(&self, id: ConstantId) -> Result<Address> {
        self.evaluate(id, &mut Budget::new())
    }

    fn write(&self, data: &mut Data, at: u64, id: ConstantId, budget: &mut Budget) -> Result<()> {
        let &Constant { ty, ref form } = lookup(self.constants, id)?;
        match form {
            Form::Zero | Form::Undef | Form::Poison => Ok(()),
            Form::Bytes(bytes) => write_bytes(data, at, bytes),
            Form::Members(members) if ty.is_aggregate() => {
                check_size(at)?;
                (0..).zip(members).try_for_each(|(index, &member)| {
                    let found = lookup(self.constants, member)?.ty;
                    match self.types.member(ty, index) {
                        Some((ty, _)) if ty == found && self.types.alloc_size(ty) == 0 => Ok(()),
                        Some((ty, offset)) if ty == found => {
                            budget.nested(|budget| self.write(data, at + offset, member, budget))
                        }
                        _ => Err(misfit_member(found)),
                    }
                })
            }
            _ => (0..ty.lanes()).try_for_each(|lane| {
                let scalar = match form {
                    Form::Members(lanes) => {
                        *lanes.get(lane as usize).ok_or_else(not_relocatable)?
                    }
                    Form::Splat(element) => *element,
                    _ => id,
                };
                let found = lookup(self.constants, scalar)?.ty;
                if scalar != id && Some(found) != member_type(self.types, ty, 0) {
                    return Err(misfit_member(found));
                }
                budget.renew();
                let bit = u64::from(lane) * u64::from(ty.scalar_bits());
                self.write_scalar(data, (at + bit / 8, bit as u32 % 8), ty.scalar(), scalar, budget)
            }),
        }
    }

    /// `place` is a byte and a bit in it: the lanes of a vector are packed.
    fn write_scalar(
        &self,
        data: &mut Data,
        place: (u64, u32),
        ty: Type,
        id: ConstantId,
        budget: &mut Budget,
    ) -> Result<()> {
        let address = match &self.constants[id].form {
            Form::Zero | Form::Undef | Form::Poison => return Ok(()),
            Form::Bits(bits) => return write_bits(data, place, ty.bits(), &[*bits]),
            Form::Words(words) => return write_bits(data, place, ty.bits(), words),
            _ => self.evaluate(id, budget)?,
        };
        match (address.number(), address.plus, ty.bits()) {
            (Some(number), _, bits) => write_bits(data, place, bits, &[number as u64]),
            (None, Some(target), bits @ (8 | 16 | 32 | 64)) => {
                let (offset, size, addend) = (place.0, bits as u8 / 8, address.offset);
                let relative_to = address.minus;
                check_size(offset)?;
                data.relocations.push(Relocation { offset, size, target, addend, relative_to });
                Ok(())
            }
            _ => Err(not_relocatable()),
        }
    }

    /// A plain number comes out sign-extended from the width of its type.
    fn evaluate(&self, id: ConstantId, budget: &mut Budget) -> Result<Address> {
        let &Constant { ty, ref form } = lookup(self.constants, id)?;
        if !ty.is_scalar() || ty.bits() > 64 {
            return Err(not_relocatable());
        }
        let of = |target| Address { plus: Some(target), ..Address::default() };
        let mut address = match form {
            Form::Zero | Form::Undef | Form::Poison => Address::default(),
            &Form::Bits(bits) => Address { offset: bits as i64, ..Address::default() },
            &Form::Global(global) => of(RelocationTarget::Global(global)),
            &Form::Block(function, label) => of(RelocationTarget::Block(function, label)),
            Form::Expression(expression) => {
                budget.count_operation()?;
                self.expression(ty, expression, budget)?
            }
            _ => return Err(not_relocatable()),
        };
        if let Some(number) = address.number() {
            address.offset = number << (64 - ty.bits()) >> (64 - ty.bits());
        }
        Ok(address)
    }

    fn expression(&self, ty: Type, of: &Expression, budget: &mut Budget) -> Result<Address> {
        use Opcode::*;
        let mut operand = |id| self.evaluate(id, budget);
        let address = match (of.operation, &of.operands[..]) {
            (Operation::Gep(source), &[base, ref indices @ ..]) => {
                let mut address = operand(base)?;
                let mut walk = GepWalk::new(self.types, source);
                for &index in indices {
                    let Step::Offset(offset) = walk.step(operand(index)?.number())? else {
                        return Err(not_relocatable());
                    };
                    address.offset = address.offset.wrapping_add(offset);
                }
                Some(address)
            }
            (Operation::Plain(Add), &[a, b]) => operand(a)?.add(operand(b)?),
            (Operation::Plain(Sub), &[a, b]) => operand(a)?.add(operand(b)?.negated()),
            (
                Operation::Plain(Trunc | ZExt | BitCast | PtrToInt | IntToPtr | AddrSpaceCast),
                &[a],
            ) => {
                let (address, source) = (operand(a)?, self.constants[a].ty);
                let (from, null) = (source.bits(), |ty: Type| self.arch.null(ty.address_space()));
                match address.number() {
                    Some(number) if source.is_ptr() && ty.is_ptr() && number == null(source) => {
                        Some(Address { offset: null(ty), ..address })
                    }
                    _ if ty.bits() <= from => Some(address),
                    Some(number) => Some(Address {
                        offset: number & (u64::MAX >> (64 - from)) as i64,
                        ..address
                    }),
                    None => None,
                }
            }
            _ => None,
        };
        address.ok_or_else(not_relocatable)
    }
}

fn check_size(end: u64) -> Result<()> {
    if end > MAX_INITIALIZER_BYTES {
        bail!("an initializer has data past its first {MAX_INITIALIZER_BYTES} bytes");
    }
    Ok(())
}

/// Sets the bits that are set in `bytes`, which neighbouring lanes may share.
fn write_bytes(data: &mut Data, at: u64, bytes: &[u8]) -> Result<()> {
    let Some(last) = bytes.iter().rposition(|&byte| byte != 0) else { return Ok(()) };
    check_size(at + last as u64 + 1)?;
    let start = at as usize;
    data.bytes.resize(data.bytes.len().max(start + last + 1), 0);
    data.bytes[start..].iter_mut().zip(bytes).for_each(|(old, new)| *old |= new);
    Ok(())
}

fn write_bits(data: &mut Data, (at, shift): (u64, u32), width: u32, words: &[u64]) -> Result<()> {
    (0..width.div_ceil(64)).zip(words).try_for_each(|(index, &word)| {
        let word = word & u64::MAX >> (64 * (index + 1)).saturating_sub(width);
        write_bytes(data, at + 8 * u64::from(index), &(u128::from(word) << shift).to_le_bytes())
    })
}
