//! Makes numbers and addresses. None of this changes the flags, but for a call to a TLS resolver.

use wyrm_codegen::registers::Reg;
use wyrm_ir::TlsModel;
use wyrm_object::{A64Field, FixupKind, SymbolId, Target};

use super::Writer;
use crate::abi::{SCRATCH, SECOND_SCRATCH, X1, ZR, is_vector, number};
use crate::encoding::names::THREAD_POINTER;
use crate::encoding::{Extend, Form, Inst, bitmask};
use crate::op::Constant;

/// A shorter distance is added with two immediates at most: its high and its low twelve bits.
pub const TWO_STEP_LIMIT: i64 = 1 << 24;

impl Writer<'_, '_> {
    pub(super) fn make(&mut self, constant: Constant, to: Reg) {
        use A64Field::*;
        match constant {
            Constant::Int(value) => self.make_number(to, value),
            Constant::InFrame(anchor, offset) => {
                let (base, start) = self.locate(anchor);
                self.add_offset(to, base, start + i64::from(offset));
            }
            Constant::Near(target, offset) => {
                self.through_page(Form::AddLow, [Page, Low], to, target, offset)
            }
            Constant::Table(block) => self.make(Constant::Near(self.table(block).into(), 0), to),
            Constant::Far(symbol, offset) => {
                self.through_page(Form::LdrLow, [GotPage, GotLow], to, symbol.into(), 0);
                self.add_offset(to, to, offset.into());
            }
            Constant::Page(symbol, offset) => self.put_reference(
                Inst::new(Form::Adrp, 3, &[number(to)]),
                Page,
                symbol.into(),
                offset,
            ),
            Constant::Immediate(form, size, arg) => self.put(form, size, [number(to), arg]),
            Constant::Pooled(symbol, size) => {
                let form = if is_vector(to) { Form::LdrVLow } else { Form::LdrLow };
                let load = Inst::new(form, size, &[to, SCRATCH].map(number));
                self.put_reference(
                    Inst::new(Form::Adrp, 3, &[number(SCRATCH)]),
                    Page,
                    symbol.into(),
                    0,
                );
                self.put_reference(load, A64Field::low(size), symbol.into(), 0);
            }
        }
    }

    /// `adrp`, and a `form` that takes the rest of the address.
    fn through_page(
        &mut self,
        form: Form,
        [page, low]: [A64Field; 2],
        to: Reg,
        target: Target,
        offset: i32,
    ) {
        self.put_reference(Inst::new(Form::Adrp, 3, &[number(to)]), page, target, offset);
        self.put_reference(Inst::new(form, 3, &[number(to); 2]), low, target, offset);
    }

    /// Starts from all zeros or all ones, and sets each 16 bits that differ.
    fn make_number(&mut self, to: Reg, value: u64) {
        let (size, to) = (if value >> 32 == 0 { 2 } else { 3 }, number(to));
        let quarters =
            (0..8 << size).step_by(16).map(|shift| (i32::from((value >> shift) as u16), shift));
        let unlike = |fill| quarters.clone().filter(move |&(quarter, _)| quarter != fill);
        let (form, fill) = if unlike(0xffff).count() < unlike(0).count() {
            (Form::Movn, 0xffff)
        } else {
            (Form::Movz, 0)
        };
        if unlike(fill).count() > 1
            && let Some(mask) = bitmask(value, size)
        {
            return self.put(Form::OrrImm, size, [to, number(ZR), mask]);
        }
        let (first, shift) = unlike(fill).next().unwrap_or((fill, 0));
        self.put(form, size, [to, first ^ fill, shift]);
        unlike(fill)
            .skip(1)
            .for_each(|(quarter, shift)| self.put(Form::Movk, size, [to, quarter, shift]));
    }

    /// Either register may be the stack pointer.
    pub(super) fn add_offset(&mut self, to: Reg, base: Reg, offset: i64) {
        let (to, mut base, distance) = (number(to), number(base), offset.unsigned_abs());
        if offset.abs() >= TWO_STEP_LIMIT {
            self.make_number(SECOND_SCRATCH, offset as u64);
            return self.put(
                Form::AddExt,
                3,
                [to, base, number(SECOND_SCRATCH) + Extend::NONE.by(0)],
            );
        }
        let form = if offset < 0 { Form::SubImm } else { Form::AddImm };
        let (high, low) = (distance as i32 & !0xfff, distance as i32 & 0xfff);
        if high != 0 {
            self.put(form, 3, [to, std::mem::replace(&mut base, to), high]);
        }
        if low != 0 || base != to {
            self.put(form, 3, [to, base, low]);
        }
    }

    /// The linker may rewrite these sequences, so they are exactly those of the ABI.
    pub(super) fn thread_local(&mut self, symbol: SymbolId, model: TlsModel, to: Reg) {
        use A64Field::*;
        let (target, result) = (Target::from(symbol), number(to));
        let add = |form| Inst::new(form, 3, &[result; 2]);
        match model {
            TlsModel::LocalExec => {
                self.put(Form::Mrs, 3, [result, THREAD_POINTER.into()]);
                self.put_reference(add(Form::AddLow), TlsLocalExecHigh, target, 0);
                return self.put_reference(add(Form::AddLow), TlsLocalExecLow, target, 0);
            }
            TlsModel::InitialExec => self.through_page(
                Form::LdrLow,
                [TlsInitialExecPage, TlsInitialExecLow],
                to,
                target,
                0,
            ),
            _ => {
                self.put_reference(
                    Inst::new(Form::Adrp, 3, &[result]),
                    TlsDescriptorPage,
                    target,
                    0,
                );
                self.put_reference(
                    Inst::new(Form::LdrLow, 3, &[number(X1), result]),
                    TlsDescriptorLoad,
                    target,
                    0,
                );
                self.put_reference(add(Form::AddLow), TlsDescriptorLow, target, 0);
                let call = FixupKind::A64(TlsDescriptorCall);
                if self.chunk.is_text() {
                    write!(self.chunk, "\t.tlsdesccall\t");
                    self.chunk.write_reference(call, target, 0);
                    writeln!(self.chunk);
                } else {
                    self.chunk.stream().fixup_ahead(0, call, target, 0);
                }
                self.put(Form::Blr, 3, [number(X1)]);
            }
        }
        self.put(Form::Mrs, 3, [number(SCRATCH), THREAD_POINTER.into()]);
        self.put(Form::Add, 3, [result, result, number(SCRATCH)]);
    }
}
