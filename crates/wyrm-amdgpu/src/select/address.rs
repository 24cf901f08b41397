//! Pointers: their arithmetic, their casts, and the forms in which instructions take them.

use smallvec::smallvec;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::Opcode::{Add, Alloca, And, Mul, PtrAdd, UMin};
use wyrm_ir::target::space;
use wyrm_ir::{Flags, Inst, IntPredicate, Intrinsic, Value};
use wyrm_object::{AmdField, FixupKind};

use super::integer::SHORT_FACTOR;
use super::wide::constant;
use super::{Parts, Selector, parts_of};
use crate::abi::{Inputs, MAX_FRAME, STACK_ALIGNMENT, STACK_POINTER};
use crate::encoding::{Bank, Format, Op, Operand, Reg};
use crate::survey::is_fixed;

/// An address, as the operands of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub lanes: Operand,
    pub base: Operand,
    pub offset: i32,
}

impl Selector<'_> {
    pub(super) fn offset(&mut self, value: Value) -> Parts {
        let inst = &self.f[value];
        let (base, index, scale) = (self.parts(inst.arg(0)), self.parts(inst.arg(1)), inst.scale());
        let is_short = u64::from(scale) < SHORT_FACTOR
            && !scale.is_power_of_two()
            && self.needs_vector(&index[..1]);
        if let Some(steps) = self.f.as_i64(inst.arg(1)) {
            return self.moved(&base, steps.wrapping_mul(scale.into()));
        } else if let [base] = base[..] {
            // No object that 32 bits address is so large that an index into it needs 24.
            return smallvec![match is_short && inst.flags.contains(Flags::INBOUNDS) {
                true => self.emit(Op::v_mad_i32_i24, &[index[0], scale.into(), base]),
                false => self.scale_and_add(index[0], scale.into(), base),
            }];
        }
        let factor = constant(scale.into());
        let reach =
            self.maximum(inst.arg(1)).checked_mul(scale.into()).filter(|bytes| bytes >> 32 == 0);
        if !index.iter().any(|part| part.is_vector()) {
            if let Some((start, lanes)) = self.split_of(inst.arg(0)) {
                let start = self.multiply_add(&index, &factor, &start);
                self.splits.insert(value, (start, lanes));
            }
        } else if reach.is_some() && !base.iter().any(|part| part.is_vector()) && self.is_divergent
        {
            let lanes = self.operate(Mul, index[0], scale.into());
            self.splits.insert(value, (base.clone(), lanes));
        }
        self.multiply_add(&index, &factor, &base)
    }

    fn split_of(&self, pointer: Value) -> Option<(Parts, Operand)> {
        self.splits.get(&pointer).filter(|_| !self.is_seen_late(pointer)).cloned()
    }

    /// A pointer plus a number of bytes.
    pub(super) fn moved(&mut self, parts: &[Operand], bytes: i64) -> Parts {
        match *parts {
            [only] => smallvec![self.operate(Add, only, Operand::int(bytes as i32))],
            _ => self.add(Add, parts, &constant(bytes)),
        }
    }

    /// The pointer that `pointer` is a constant distance from, and that distance.
    fn peel(&self, mut pointer: Value) -> (Value, i64) {
        // These kinds of access are checked, or sent on their way, before the offset is added.
        let must_stay_inside =
            matches!(self.f.ty(pointer).address_space(), space::GENERIC | space::PRIVATE);
        let mut offset = 0i64;
        while let inst = &self.f[pointer]
            && inst.opcode == PtrAdd
            && let Some(steps) = self.f.as_i64(inst.arg(1))
            && (!must_stay_inside
                || inst.flags.contains(Flags::INBOUNDS)
                || self.f.opcode(inst.arg(0)) == Alloca)
        {
            (pointer, offset) =
                (inst.arg(0), offset.wrapping_add(steps.wrapping_mul(inst.scale().into())));
        }
        (pointer, offset)
    }

    /// The address `distance` bytes from `pointer`, for an instruction of this format, which can
    /// add an offset of up to `room` bytes itself.
    pub(super) fn address(
        &mut self,
        format: Format,
        pointer: Value,
        distance: i64,
        room: i64,
    ) -> Address {
        let (root, offset) = self.peel(pointer);
        let mut offset = offset.wrapping_add(distance);
        let (mut parts, lanes) = match self.split_of(root).filter(|_| format == Format::Global) {
            Some(split) => split,
            None if self.is_kernel()
                && self.f[root].intrinsic() == Some(Intrinsic::AmdImplicitArgPtr) =>
            {
                offset = offset.wrapping_add(self.hidden_offset());
                (self.input(Inputs::ARGUMENTS), Operand::ZERO)
            }
            None => (self.parts(root), Operand::ZERO),
        };
        if let [Operand::Constant(start)] = parts[..] {
            (parts[0], offset) = (Operand::ZERO, offset.wrapping_add(start as i64));
        }
        let rest = match format {
            Format::Global if (-room..room).contains(&offset) => offset,
            Format::Flat | Format::Scratch if offset < 0 => 0,
            _ => offset.rem_euclid(room),
        };
        if rest != offset {
            let key = (self.join(&parts), offset - rest);
            self.is_divergent = parts.iter().any(|part| part.is_vector());
            parts = self.displaced.get(&key).cloned().unwrap_or_else(|| self.moved(&parts, key.1));
            self.displaced.insert(key, parts.clone());
        }
        let is_scalar = !parts.iter().any(|part| part.is_vector());
        let (lanes, base) = match format {
            Format::Smem => (self.join_in(Bank::Scalar, &parts), Operand::Off),
            Format::Global if is_scalar => {
                (self.place(lanes, Bank::Vector, 1), self.join_in(Bank::Scalar, &parts))
            }
            Format::Scratch if parts[0] == Operand::ZERO => (Operand::Off, Operand::Off),
            Format::Scratch if is_scalar => (Operand::Off, self.join_in(Bank::Scalar, &parts)),
            _ => (self.join_in(Bank::Vector, &parts), Operand::Off),
        };
        Address { lanes, base, offset: rest as i32 }
    }

    pub(super) fn global_address(&mut self, value: Value) -> Parts {
        let (ty, (id, offset)) = (self.f.ty(value), self.f[value].global().unwrap_or_default());
        let global = &self.module.globals[id];
        if let Some(&address) = self.survey.local_addresses.get(&id) {
            let low = Operand::int((address as i32).wrapping_add(offset as i32));
            return if ty.bits() == 32 {
                smallvec![low]
            } else {
                smallvec![low, self.aperture(Reg::LOCAL_BASE)]
            };
        } else if ty.bits() == 32 || global.thread_local.is_some() {
            return self.unsupported(
                format_args!("the kind of memory that @{} is in", global.name.escape_ascii()),
                ty,
            );
        }
        let is_direct = global.dso_local;
        let addend = i32::try_from(offset)
            .ok()
            .filter(|offset| is_direct && offset.abs() < 1 << 30)
            .unwrap_or(0);
        let kind = FixupKind::Amd(if is_direct { AmdField::Low } else { AmdField::GotLow });
        // The additions that must follow at once are put in after allocation.
        let mut inst = self.make(Op::s_getpc_b64, &[]);
        inst.operands[1] = Operand::Address { kind, target: Symbols::global(id).into(), addend };
        self.push(inst);
        let parts = match is_direct {
            true => inst.written().flat_map(parts_of).collect(),
            false => self.emit_parts(Op::s_load_b64, &[inst.operands[0], Operand::Off]),
        };
        self.moved(&parts, offset - i64::from(addend))
    }

    /// In local and private memory the address that stands for null is all ones.
    pub(super) fn cast_space(&mut self, inst: &Inst) -> Parts {
        let (source, from, to) = (inst.arg(0), self.f.ty(inst.arg(0)), inst.ty);
        let parts = self.parts(source);
        match (from.address_space(), to.address_space()) {
            _ if from.bits() == 64 && to.bits() == 64 => parts,
            (from @ (space::LOCAL | space::PRIVATE), space::GENERIC) => {
                let high = self.aperture(if from == space::LOCAL {
                    Reg::LOCAL_BASE
                } else {
                    Reg::PRIVATE_BASE
                });
                let origin = wyrm_analysis::Base::Value(source).origin(self.f);
                if !matches!(origin, wyrm_analysis::Base::Value(it) if self.f.opcode(it) != Alloca)
                {
                    return smallvec![parts[0], high];
                }
                let is_valid = self.compare_words(IntPredicate::Ne, &parts, &[Operand::ONES]);
                [parts[0], high]
                    .into_iter()
                    .map(|part| self.select_words(is_valid, part, Operand::ZERO))
                    .collect()
            }
            (space::GENERIC, space::LOCAL | space::PRIVATE) => {
                let is_valid = self.compare_words(IntPredicate::Ne, &parts, &constant(0));
                smallvec![self.select_words(is_valid, parts[0], Operand::ONES)]
            }
            _ => self.unsupported(format_args!("a cast from `{from}` to `{to}`"), to),
        }
    }

    pub(super) fn allocate(&mut self, value: Value) -> Parts {
        let inst = &self.f[value];
        let (size, align) = (self.f.as_u64(inst.arg(0)).unwrap_or(0), inst.align().bytes());
        if inst.ty.address_space() != space::PRIVATE {
            return self.unsupported("an `alloca` outside address space 5", inst.ty);
        } else if size.saturating_add(align).saturating_add(self.mir.frame.size.into()) > MAX_FRAME
        {
            return self
                .unsupported(format_args!("a frame of more than {MAX_FRAME} bytes"), inst.ty);
        }
        let (size, align, is_fixed) = (size as u32, align as u32, is_fixed(self.f, value));
        let slack =
            if self.is_kernel() && is_fixed { 0 } else { align.saturating_sub(STACK_ALIGNMENT) };
        let start = if is_fixed {
            let offset = self
                .mir
                .frame
                .reserve(size + slack, if slack > 0 { STACK_ALIGNMENT } else { align.max(4) });
            self.operate(Add, self.mir.frame.base, offset.into())
        } else {
            let (size, start) =
                (self.word(inst.arg(0)), self.copy_of(&[STACK_POINTER.into()], Bank::Scalar));
            let size = self.operate(Add, size, (slack + STACK_ALIGNMENT - 1).into());
            let size = self.largest_size(size);
            self.emit_into(STACK_POINTER, Op::s_add_i32, &[start.into(), size]);
            start.into()
        };
        let raised = self.operate(Add, start, slack.into());
        smallvec![if slack > 0 {
            self.operate(And, raised, align.wrapping_neg().into())
        } else {
            start
        }]
    }

    /// The most that any lane asks for, rounded down to the stack's alignment. Lanes share one stack
    /// pointer, so it is found a bit at a time.
    fn largest_size(&mut self, size: Operand) -> Operand {
        if !size.is_vector() {
            return self.operate(And, size, STACK_ALIGNMENT.wrapping_neg().into());
        }
        let size = self.operate(UMin, size, (MAX_FRAME as u32).into());
        (STACK_ALIGNMENT.ilog2()..=MAX_FRAME.ilog2()).rev().fold(Operand::ZERO, |found, bit| {
            let larger = self.operate(Add, found, (1 << bit).into());
            let reaches = self.emit(Op::v_cmp_ge_u32, &[size, larger]);
            self.test_mask(reaches);
            self.emit(Op::s_cselect_b32, &[larger, found])
        })
    }
}
