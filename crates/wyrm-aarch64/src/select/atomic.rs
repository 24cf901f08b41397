//! Atomic updates and fences: single instructions with LSE, and otherwise loops.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{Constraint, InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::target::Features;
use wyrm_ir::{Flags, Ordering, RmwOp, Value};

use super::build::{Arg, Operands, args};
use super::{Selector, size_of_type};
use crate::encoding::{Extend, Form, ordering};
use crate::op::{Exclusive, Op};

/// The operands of `dmb` for the processors that share memory: all accesses, and loads.
const ALL_ACCESSES: i32 = 11;
const LOADS: i32 = 9;

pub fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

pub fn releases(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
}

impl Selector<'_> {
    /// The size of an update, and whether it acquires and releases.
    fn describe_update(&self, value: Value) -> (u8, bool, bool) {
        let (inst, access) = (&self.f[value], self.f[value].access());
        let is_acquiring = acquires(access.ordering) || acquires(access.failure);
        (size_of_type(self.f.ty(inst.arg(1))), is_acquiring, releases(access.ordering))
    }

    fn exclusive(&self, value: Value) -> Exclusive {
        let (size, acquires, releases) = self.describe_update(value);
        let load = if acquires { Form::Ldaxr } else { Form::Ldxr };
        Exclusive { size, load, store: if releases { Form::Stlxr } else { Form::Stxr } }
    }

    /// An atomic loop, which reads its operands again after it has written its `results`.
    fn repeat(&mut self, op: Op, results: &[VReg], value: Value) {
        let inputs = self.f.operands(value).iter().map(|&it| Operand::read(self.reg(it)));
        let operands: Operands =
            results.iter().map(|&it| Operand::write_early(it)).chain(inputs).collect();
        self.add(op, &operands, InstFlags::empty());
    }

    pub(super) fn atomic_rmw(&mut self, value: Value) -> Result<(), Error> {
        // The step of a loop; and the single instruction, with what is first done to its operand.
        let (step, single, first) = match self.f[value].rmw_op() {
            RmwOp::Xchg => (None, Form::Swp, None),
            RmwOp::Add => (Some(Form::Add), Form::Ldadd, None),
            RmwOp::Sub => (Some(Form::Sub), Form::Ldadd, Some(Form::Neg)),
            RmwOp::And => (Some(Form::And), Form::Ldclr, Some(Form::Mvn)),
            RmwOp::Or => (Some(Form::Orr), Form::Ldset, None),
            RmwOp::Xor => (Some(Form::Eor), Form::Ldeor, None),
            _ => return Err(self.cannot_select(value)),
        };
        let old = self.vreg(value);
        if !self.context.features.contains(Features::LSE) {
            self.repeat(Op::Update { form: step, exclusive: self.exclusive(value) }, &[old], value);
            return Ok(());
        }
        let (size, acquires, releases) = self.describe_update(value);
        let [address, operand] = self.f[value].args().map(|it| self.reg(it));
        let operand = first.map_or(operand, |form| self.int(form, 3, args![operand]));
        let op = Op::Plain {
            form: single,
            size,
            args: [ordering(acquires, releases), 0, 0, 0],
            operands: [None, Some(1), Some(0), Some(2)],
        };
        self.add(
            op,
            &[Operand::write(old), Operand::read(operand), Operand::read(address)],
            InstFlags::empty(),
        );
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, value: Value) {
        let old = self.member(value, 0);
        if self.context.features.contains(Features::LSE) {
            let (size, acquires, releases) = self.describe_update(value);
            let [address, expected, new] = self.f[value].args().map(|it| self.reg(it));
            let guess = self.int(Form::Mov, 3, args![expected]);
            let op = Op::Plain {
                form: Form::Cas,
                size,
                args: [ordering(acquires, releases), 0, 0, 0],
                operands: [None, Some(0), Some(2), Some(3)],
            };
            let inputs = [guess, new, address].map(Operand::read);
            let operands =
                [&[Operand::write(old).with(Constraint::Reuse(1))][..], &inputs].concat();
            self.add(op, &operands, InstFlags::empty());
            let expected = Arg::Read(expected, Extend { size, is_signed: false }.by(0));
            self.emit(Form::CmpExt, size.max(2), args![old, expected]);
        } else {
            self.repeat(Op::CompareAndSwap(self.exclusive(value)), &[old], value);
        }
        self.keep_flag(value);
    }

    pub(super) fn compare_exchange_pair(&mut self, value: Value) {
        let ([low, high], [first, second]) =
            ([0, 1].map(|it| self.member(value, it)), [(); 2].map(|()| self.temporary(Class::Int)));
        self.repeat(Op::CompareAndSwapPair, &[low, high, first, second], value);
    }

    pub(super) fn fence(&mut self, value: Value) {
        let inst = &self.f[value];
        if !inst.flags.contains(Flags::SINGLE_THREAD) {
            self.emit(
                Form::Dmb,
                0,
                args![if releases(inst.access().ordering) { ALL_ACCESSES } else { LOADS }],
            );
        }
    }
}
