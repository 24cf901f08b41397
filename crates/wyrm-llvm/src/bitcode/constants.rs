//! Blocks of constants, and the numbers of the operations that they share with instructions.

use wyrm_ir::{
    BlockLabel, Flags, FloatPredicate, GlobalId, InlineAsm, IntPredicate, Module, Opcode, Type,
};

use super::codes::constant::*;
use super::operands::{Operands, entry, signed};
use super::stream::{Block, BlockInfo, Record};
use super::types::TypeTable;
use crate::build::{Constant, ConstantId, Constants, Expression, Form, Operation};
use crate::error::{Fault, Result, bail};

pub const BINARY_OPCODES: [Opcode; 13] = {
    use Opcode::*;
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor]
};

/// The last is `ptrtoaddr`.
#[rustfmt::skip]
pub const CAST_OPCODES: [Opcode; 14] = {
    use Opcode::*;
    [Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr, BitCast,
     AddrSpaceCast, PtrToInt]
};

/// The predicates of floats come before it.
pub const FIRST_INTEGER_PREDICATE: u64 = 32;

#[inline]
pub fn binary_opcode(code: u64, ty: Type) -> Result<Opcode> {
    use Opcode::*;
    Ok(match (*entry(&BINARY_OPCODES, code, "binary operation")?, ty.scalar().is_float()) {
        (Add, true) => FAdd,
        (Sub, true) => FSub,
        (Mul, true) => FMul,
        (SDiv, true) => FDiv,
        (SRem, true) => FRem,
        (opcode, _) => opcode,
    })
}

#[inline]
pub fn cast_opcode(code: u64) -> Result<Opcode> {
    entry(&CAST_OPCODES, code, "cast").copied()
}

#[inline]
pub fn comparison(predicate: u64) -> Result<Operation> {
    match predicate.checked_sub(FIRST_INTEGER_PREDICATE) {
        Some(index) => entry(&IntPredicate::ALL, index, "predicate").map(|&p| Operation::ICmp(p)),
        None => entry(&FloatPredicate::ALL, predicate, "predicate").map(|&p| Operation::FCmp(p)),
    }
}

/// What each bit of a record's optional flags means for this opcode.
#[inline]
pub fn flag_meanings(opcode: Opcode) -> &'static [Flags] {
    use Opcode::*;
    const FAST_MATH: &[Flags] = &[
        Flags::FAST_MATH,
        Flags::NNAN,
        Flags::NINF,
        Flags::NSZ,
        Flags::ARCP,
        Flags::CONTRACT,
        Flags::AFN,
        Flags::REASSOC,
    ];
    match opcode {
        Add | Sub | Mul | Shl | Trunc => &[Flags::NUW, Flags::NSW],
        PtrAdd => const { &[Flags::INBOUNDS.union(Flags::NSW), Flags::NSW, Flags::NUW] },
        UDiv | SDiv | LShr | AShr => &[Flags::EXACT],
        Or => &[Flags::DISJOINT],
        ZExt | UiToFp => &[Flags::NNEG],
        ICmp => &[Flags::SAMESIGN],
        _ if crate::vocabulary::flags_of(opcode) == Flags::FAST_MATH => FAST_MATH,
        _ => &[],
    }
}

#[inline]
pub fn flags(opcode: Opcode, bits: u64) -> Flags {
    if bits == 0 {
        return Flags::empty();
    }
    let set = flag_meanings(opcode).iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
    set.fold(Flags::empty(), |all, (_, &flag)| all | flag)
}

pub struct ConstantReader<'a> {
    pub module: &'a Module,
    pub types: &'a TypeTable,
    pub info: &'a BlockInfo,
}

impl ConstantReader<'_> {
    pub fn read(&self, block: Block, constants: &mut Constants) -> Result<()> {
        let mut ty = Type::I32;
        block.for_each_record(self.info, |record| {
            if record.code == SET_TYPE {
                ty = self.types.value(Operands::from(record).next()?)?;
            } else {
                constants.own.push(Constant::new(&self.module.types, ty, self.form(record, ty)?)?);
            }
            Ok(())
        })
    }

    #[inline]
    fn form(&self, record: &Record, ty: Type) -> Result<Form> {
        let mut operands = Operands::from(record);
        Ok(match record.code {
            INTEGER => Form::Bits(signed(operands.next()?) as u64),
            NULL => Form::Zero,
            UNDEF => Form::Undef,
            POISON => Form::Poison,
            WIDE_INTEGER => {
                Form::Words(operands.rest().iter().map(|&w| signed(w) as u64).collect())
            }
            FLOAT if ty.scalar() == Type::F80 => {
                let [high, low] = operands.array()?;
                Form::Words([high << 16 | low & 0xffff, high >> 48].into())
            }
            FLOAT if ty.scalar() == Type::F128 => Form::Words(operands.array::<2>()?.into()),
            FLOAT => Form::Bits(operands.next()?),
            AGGREGATE => Form::Members(operands.rest().iter().map(|&id| value(id)).collect()),
            STRING => Form::Bytes(record.bytes().into()),
            C_STRING => Form::Bytes(operands.rest().iter().map(|&b| b as u8).chain([0]).collect()),
            DATA => {
                let element = self.module.types.member(ty, 0).map_or(ty.scalar(), |(ty, _)| ty);
                let size = element.bits().div_ceil(8) as usize;
                let bytes =
                    operands.rest().iter().flat_map(|w| w.to_le_bytes().into_iter().take(size));
                Form::Bytes(bytes.collect())
            }
            BLOCK_ADDRESS => {
                let [_, function, block] = operands.array()?;
                Form::Block(self.global(function)?, BlockLabel(block as u32))
            }
            DSO_LOCAL_EQUIVALENT | NO_CFI => Form::Global(self.global(operands.array::<2>()?[1])?),
            INLINE_ASM => Form::Asm(Box::new(inline_asm(operands)?)),
            code => Form::Expression(Box::new(self.expression(code, ty, operands)?)),
        })
    }

    fn global(&self, id: u64) -> Result<GlobalId> {
        entry(self.module.globals.as_slice(), id, "global").map(|_| GlobalId(id as u32))
    }

    fn expression(&self, code: u32, ty: Type, mut operands: Operands) -> Result<Expression> {
        let plain = Operation::Plain;
        let (operation, ids) = match (code, operands.rest()) {
            (OLD_GEP | OLD_INBOUNDS_GEP | OLD_INRANGE_GEP | INRANGE_GEP | GEP, all) => {
                return self.gep(code, Operands::new(all));
            }
            (BINARY, &[opcode, a, b, ..]) => (plain(binary_opcode(opcode, ty)?), vec![a, b]),
            (CAST, &[opcode, _, a]) => (plain(cast_opcode(opcode)?), vec![a]),
            (NEGATE, &[_, a]) => (plain(Opcode::FNeg), vec![a]),
            (COMPARE, &[_, a, b, predicate]) => (comparison(predicate)?, vec![a, b]),
            (SELECT, &[c, a, b]) => (plain(Opcode::Select), vec![c, a, b]),
            (EXTRACT_ELEMENT, &[_, a, _, i]) => (plain(Opcode::ExtractElement), vec![a, i]),
            (INSERT_ELEMENT, &[a, e, _, i]) => (plain(Opcode::InsertElement), vec![a, e, i]),
            (SHUFFLE, &[a, b, mask]) | (RESIZING_SHUFFLE, &[_, a, b, mask]) => {
                (plain(Opcode::Shuffle), vec![a, b, mask])
            }
            _ => {
                return Err(Fault::new(format_args!(
                    "constant record {code} is unknown or malformed"
                )));
            }
        };
        let operands = ids.into_iter().map(value).collect();
        Ok(Expression { operation, flags: Flags::empty(), operands })
    }

    fn gep(&self, code: u32, mut operands: Operands) -> Result<Expression> {
        let source = self.types.value(operands.next()?)?;
        let bits = match code {
            OLD_GEP => 0,
            OLD_INBOUNDS_GEP => 1,
            OLD_INRANGE_GEP => operands.next()? & 1,
            _ => operands.next()?,
        };
        if code == INRANGE_GEP {
            let width = operands.next()?;
            operands.range(width)?;
        }
        let (typed_values, []) = operands.rest().as_chunks() else {
            bail!("a constant `getelementptr` is malformed");
        };
        let operands = typed_values.iter().map(|&[_, id]| value(id)).collect();
        Ok(Expression {
            operation: Operation::Gep(source),
            flags: flags(Opcode::PtrAdd, bits),
            operands,
        })
    }
}

fn value(id: u64) -> ConstantId {
    ConstantId(id as u32)
}

fn inline_asm(mut operands: Operands) -> Result<InlineAsm> {
    let [_, flags] = operands.array()?;
    let [has_side_effects, aligns_stack, intel_syntax, may_unwind] =
        [1, 2, 4, 8].map(|bit| flags & bit != 0);
    let template = operands.counted_string()?.into();
    let constraints = String::from_utf8_lossy(&operands.counted_string()?).into();
    Ok(InlineAsm {
        origin: Default::default(),
        template,
        constraints,
        has_side_effects,
        aligns_stack,
        intel_syntax,
        may_unwind,
    })
}
