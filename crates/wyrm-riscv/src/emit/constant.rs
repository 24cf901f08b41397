//! Makes numbers and addresses.

use wyrm_codegen::select::Symbolic;
use wyrm_ir::TlsModel;
use wyrm_object::{RvField, SymbolId, Target};

use super::Writer;
use crate::abi::SCRATCH;
use crate::encoding::{Form, Inst, SP, TP, ZERO, is_small, load_number};
use crate::op::{Base, Constant};

impl Writer<'_, '_> {
    pub(super) fn make(&mut self, constant: Constant, to: i32) {
        match constant {
            Constant::Number(number, None) => self.make_number(to, number),
            Constant::Number(bits, Some(form)) => {
                let source = self.in_scratch(bits);
                self.put(form, [to, source]);
            }
            Constant::InFrame(anchor, offset) => {
                let (base, start) = self.locate(anchor);
                self.add_offset(to, base, start + i64::from(offset));
            }
            Constant::Symbolic(Symbolic::Near(target, offset)) => {
                self.make_address(to, target, offset)
            }
            Constant::Symbolic(Symbolic::Far(symbol, offset)) => {
                self.relative(
                    RvField::GotHigh,
                    to,
                    (symbol.into(), 0),
                    Inst::new(Form::Ld, [to, 0, to]),
                );
                self.add_offset(to, to, offset.into());
            }
            Constant::Table(block) => self.make_address(to, self.table(block).into(), 0),
            Constant::Pooled(symbol, form) => {
                self.access_at(form, to, Base::Near(symbol.into()), ZERO, 0)
            }
            Constant::Splat(number, size) => {
                // Zeros and ones look the same in lanes of any size.
                self.use_lanes(
                    Some(size).filter(|_| self.lane_size.is_none() || !matches!(number, 0 | -1)),
                );
                if (-16..16).contains(&number) {
                    return self.put(Form::VmvVI, [to, number as i32]);
                }
                let source = self.in_scratch(number);
                self.put(Form::VmvVX, [to, source]);
            }
        }
    }

    fn make_number(&mut self, to: i32, number: i64) {
        if is_small(number) {
            return self.put(Form::Addi, [to, ZERO, number as i32]);
        }
        load_number(to, number, self.features).for_each(|inst| self.write(inst));
    }

    /// A register that holds a number until the scratch register is used again.
    pub(super) fn in_scratch(&mut self, number: i64) -> i32 {
        if number == 0 {
            return ZERO;
        }
        self.make_number(SCRATCH, number);
        SCRATCH
    }

    pub(super) fn make_address(&mut self, to: i32, target: Target, offset: i32) {
        self.relative(RvField::RelativeHigh, to, (target, offset), Inst::new(Form::Addi, [to, to]));
    }

    /// An `auipc` to `base`, and an instruction that takes the rest of the address.
    pub(super) fn relative(
        &mut self,
        high: RvField,
        base: i32,
        (target, offset): (Target, i32),
        rest: Inst,
    ) {
        let start = self.chunk.new_label();
        self.chunk.bind(start);
        self.put_reference(Inst::new(Form::Auipc, [base]), high, target, offset);
        let low =
            if rest.form.is_store() { RvField::RelativeLowStore } else { RvField::RelativeLow };
        self.put_reference(rest, low, start.into(), 0);
    }

    /// `base` is not the scratch register. The stack pointer moves in one step.
    pub(super) fn add_offset(&mut self, to: i32, base: i32, offset: i64) {
        let first = if offset < 0 { -2048 } else { 2032 };
        if is_small(offset) {
            if offset != 0 || to != base {
                self.put(Form::Addi, [to, base, offset as i32]);
            }
        } else if is_small(offset - first) && to != SP {
            self.put(Form::Addi, [to, base, first as i32]);
            self.put(Form::Addi, [to, to, (offset - first) as i32]);
        } else {
            self.make_number(SCRATCH, offset);
            self.put(Form::Add, [to, base, SCRATCH]);
        }
    }

    pub(super) fn thread_local(&mut self, symbol: SymbolId, model: TlsModel, to: i32) {
        use RvField::*;
        let (target, sum) = (symbol.into(), Inst::new(Form::Add, [to, to, TP]));
        match model {
            TlsModel::LocalExec => {
                self.put_reference(Inst::new(Form::Lui, [to]), TlsLocalExecHigh, target, 0);
                self.put_reference(sum, TlsLocalExecAdd, target, 0);
                self.put_reference(Inst::new(Form::Addi, [to, to]), TlsLocalExecLow, target, 0);
            }
            TlsModel::InitialExec => {
                self.relative(
                    TlsInitialExecHigh,
                    to,
                    (target, 0),
                    Inst::new(Form::Ld, [to, 0, to]),
                );
                self.write(sum);
            }
            _ => self.relative(
                TlsGeneralDynamicHigh,
                to,
                (target, 0),
                Inst::new(Form::Addi, [to, to]),
            ),
        }
    }
}
