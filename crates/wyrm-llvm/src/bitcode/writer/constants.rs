//! The constants of the module or of one function, numbered as they are added.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::{FloatKind, InlineAsm, Opcode, Type, TypeKind};

use super::Writer;
use super::stream::Encoding::{Fixed, Vbr};
use super::stream::{Abbreviation, BlockKind, Stream, Tail, characters, index_in, signed};
use crate::bitcode::codes::block;
use crate::bitcode::codes::constant::*;
use crate::bitcode::constants::{BINARY_OPCODES, CAST_OPCODES};
use crate::express::{Constant, Form, numbers};
use crate::numbering::Numbering;
use crate::vocabulary::is_plain_number;

pub const CONSTANTS: BlockKind = BlockKind(
    block::CONSTANTS,
    &[
        Abbreviation(SET_TYPE, &[Vbr(6)], Tail::None),
        Abbreviation(INTEGER, &[Vbr(8)], Tail::None),
        Abbreviation(NULL, &[], Tail::None),
        Abbreviation(STRING, &[], Tail::Array(Fixed(7))),
        Abbreviation(STRING, &[], Tail::Array(Fixed(8))),
    ],
);

type Operands = SmallVec<[u64; 2]>;

pub struct Pool {
    /// The value number of the first.
    first: u64,
    /// The type, the code and the operands of each.
    records: Numbering<(u64, u32, Operands)>,
}

impl Pool {
    pub fn starting_at(first: u64) -> Self {
        Self { first, records: Numbering::default() }
    }

    /// The number of the value that follows the constants.
    pub fn end(&self) -> u64 {
        self.first + self.records.items().len() as u64
    }

    pub fn write(&self, stream: &mut Stream) {
        if self.end() == self.first {
            return;
        }
        stream.block(CONSTANTS, |stream| {
            let mut current = None;
            for (ty, code, operands) in self.records.items() {
                if current.replace(ty) != Some(ty) {
                    stream.record(SET_TYPE, &[*ty]);
                }
                stream.record(*code, operands);
            }
        });
    }
}

impl Writer<'_> {
    fn add(&mut self, pool: &mut Pool, ty: Type, code: u32, operands: Operands) -> u64 {
        pool.first + pool.records.number((self.tables.ty(ty), code, operands)) as u64
    }

    /// The value number of a constant.
    pub fn constant(&mut self, pool: &mut Pool, constant: &Constant) -> u64 {
        let ty = constant.ty;
        let (code, operands) = match &constant.form {
            &Form::Global(global) => return self.globals[global],
            Form::Library(name) => return self.library_functions[*name],
            Form::Scalar(words) if words.iter().all(|&word| word == 0) => (NULL, smallvec![]),
            Form::Scalar(words) => scalar(ty, words),
            Form::Zero => (NULL, smallvec![]),
            Form::Undef => (UNDEF, smallvec![]),
            Form::Poison => (POISON, smallvec![]),
            &Form::Numbers(element, start) => {
                let size = self.context.module.types.store_size(ty);
                let code = if element == Type::I8 { STRING } else { DATA };
                (code, numbers(element, start, size).collect())
            }
            Form::Members(members) => match self.as_data(ty, members) {
                Some(numbers) => (DATA, numbers),
                None => (AGGREGATE, members.iter().map(|it| self.constant(pool, it)).collect()),
            },
            &Form::Block(function, label) => {
                let block = self.labelled_blocks[&(function, label)];
                (BLOCK_ADDRESS, smallvec![self.tables.ty(ty), self.globals[function], block])
            }
            Form::Offset(base, bytes) => {
                let mut operands = smallvec![self.tables.ty(Type::I8), 0];
                for term in [&**base, &Constant::scalar(Type::I64, &[*bytes as u64])] {
                    operands.extend([self.tables.ty(term.ty), self.constant(pool, term)]);
                }
                (GEP, operands)
            }
            Form::Cast(opcode, from) => {
                let code = index_in(&CAST_OPCODES, *opcode);
                (CAST, smallvec![code, self.tables.ty(from.ty), self.constant(pool, from)])
            }
            Form::Difference(terms) => {
                let [a, b] = terms.each_ref().map(|term| self.constant(pool, term));
                (BINARY, smallvec![index_in(&BINARY_OPCODES, Opcode::Sub), a, b])
            }
        };
        self.add(pool, ty, code, operands)
    }

    /// The members of an array or a vector of plain numbers, which need no constants of their own.
    fn as_data(&self, ty: Type, members: &[Constant]) -> Option<Operands> {
        let aggregate = self.context.module.types.aggregate(ty);
        let number = |member: &Constant| match &member.form {
            Form::Scalar(words) if is_plain_number(member.ty) => Some(words[0]),
            _ => None,
        };
        let is_struct = matches!(aggregate, Some(wyrm_ir::Aggregate::Struct(_)));
        if is_struct { None } else { members.iter().map(number).collect() }
    }

    pub fn inline_asm(&mut self, pool: &mut Pool, asm: &InlineAsm, function_type: u64) -> u64 {
        let flags = [asm.has_side_effects, asm.aligns_stack, asm.intel_syntax, asm.may_unwind];
        let flags = flags.into_iter().rfold(0, |all, flag| all << 1 | u64::from(flag));
        let mut operands = smallvec![function_type, flags];
        for text in [&asm.template, asm.constraints.as_bytes()] {
            operands.extend([text.len() as u64].into_iter().chain(characters(text)));
        }
        self.add(pool, Type::PTR, INLINE_ASM, operands)
    }
}

fn scalar(ty: Type, words: &[u64]) -> (u32, Operands) {
    match ty.kind() {
        TypeKind::Int(bits @ ..=64) => {
            (INTEGER, smallvec![signed((words[0] << (64 - bits)) as i64 >> (64 - bits))])
        }
        TypeKind::Float(FloatKind::X87) => {
            (FLOAT, smallvec![words[1] << 48 | words[0] >> 16, words[0] & 0xffff])
        }
        TypeKind::Float(kind) => (FLOAT, words[..kind.bits().div_ceil(64) as usize].into()),
        _ => (WIDE_INTEGER, words.iter().map(|&word| signed(word as i64)).collect()),
    }
}
