//! Matches pointer arithmetic and sums to `base + index * scale + displacement`.

use wyrm_codegen::Error;
use wyrm_codegen::mir::{Constraint, InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_codegen::symbols::Symbols;
use wyrm_ir::target::RelocationModel;
use wyrm_ir::{Flags, Inst, Opcode, Type, TypeKind, Value};

use super::Selector;
use super::build::{Memory, Source};
use crate::abi;
use crate::encoding::{Mnemonic, Modifier, Segment};
use crate::op::{Address, Anchor, Op};

/// Leaves room to add an offset in the frame, which is under 2 GiB less this.
const MAX_DISPLACEMENT: i64 = 1 << 19;
/// How many instructions deep a match goes.
const MAX_STEPS: usize = 6;

/// An address whose parts are still IR values.
#[derive(Clone, Copy)]
struct Sum {
    base: Option<Value>,
    index: Option<Value>,
    scale: u8,
    displacement: i32,
}

impl Sum {
    fn of(base: Value) -> Self {
        Self { base: Some(base), index: None, scale: 1, displacement: 0 }
    }
}

/// Adds to a displacement, if the result is still small.
fn displace(displacement: i32, amount: i64, scale: u32) -> Option<i32> {
    let sum = amount.checked_mul(scale.into())?.checked_add(displacement.into())?;
    (-MAX_DISPLACEMENT..MAX_DISPLACEMENT).contains(&sum).then_some(sum as i32)
}

impl Selector<'_> {
    /// Refuses an access through a pointer into an address space that x86-64 lacks.
    pub(super) fn checked_address(&mut self, pointer: Value) -> Result<Memory, Error> {
        if self.is_addressable(pointer) {
            Ok(self.address(pointer))
        } else {
            Err(Error::unsupported(format!("an access through `{}`", self.f.ty(pointer))))
        }
    }

    /// Spaces below 256 are all the ordinary one, as in LLVM.
    #[inline]
    pub(super) fn is_addressable(&self, pointer: Value) -> bool {
        matches!(
            self.f.ty(pointer).kind(),
            TypeKind::Ptr { address_space: ..=abi::FS_ADDRESS_SPACE }
        )
    }

    /// The memory operand for an access through `pointer`.
    pub(super) fn address(&mut self, pointer: Value) -> Memory {
        let mut sum = Sum::of(pointer);
        self.absorb_base(&mut sum);
        let segment = match self.f.ty(pointer) {
            Type::PTR => None,
            ty if ty == Type::ptr(abi::FS_ADDRESS_SPACE) => Some(Segment::Fs),
            ty => (ty == Type::ptr(abi::GS_ADDRESS_SPACE)).then_some(Segment::Gs),
        };
        Address { segment, ..self.place(sum) }
    }

    /// `displacement` plus the offset of a `PtrAdd`, if that is a small constant.
    #[inline]
    pub(super) fn constant_offset(&self, add: &Inst, displacement: i32) -> Option<i32> {
        displace(displacement, self.f.as_i64(add.arg(1))?, add.scale())
    }

    /// Folds the instructions that compute the base into the sum.
    #[inline]
    fn absorb_base(&self, sum: &mut Sum) {
        for _ in 0..MAX_STEPS {
            let Some(base) = sum.base.filter(|&base| self.f.opcode(base) == Opcode::PtrAdd) else {
                break;
            };
            let inst = &self.f[base];
            // Reaching back past the step of a loop would keep the old value alive beside the new.
            if self.feeds_phi.contains(base) {
                break;
            } else if let Some(displacement) = self.constant_offset(inst, sum.displacement) {
                sum.displacement = displacement;
            } else if sum.index.is_none()
                && matches!(inst.scale(), 1 | 2 | 4 | 8)
                && self.is_near_enough(base)
            {
                (sum.index, sum.scale) = (Some(inst.arg(1)), inst.scale() as u8);
                self.absorb_index(sum);
            } else {
                break;
            }
            sum.base = Some(inst.arg(0));
        }
    }

    /// Whether to use the two operands of `value` in its place, which keeps both alive until here.
    fn is_near_enough(&self, value: Value) -> bool {
        let (block, loops) = (self.f.block_of(value), &self.context.flow.loops);
        let in_same_loop = || loops.innermost(block) == loops.innermost(self.block);
        !self.is_wanted(value) && (block == self.block || self.uses[value] == 1 && in_same_loop())
    }

    fn absorb_index(&self, sum: &mut Sum) {
        for _ in 0..MAX_STEPS {
            let Some(index) = sum.index.filter(|&index| !self.feeds_phi.contains(index)) else {
                break;
            };
            let inst = &self.f[index];
            let Some(amount) =
                inst.opcode.is_binary().then(|| self.f.as_i64(inst.arg(1))).flatten()
            else {
                break;
            };
            match inst.opcode {
                _ if is_addition(inst)
                    && let Some(displacement) =
                        displace(sum.displacement, amount, sum.scale.into()) =>
                {
                    sum.displacement = displacement;
                }
                Opcode::Shl
                    if (1..=3).contains(&amount)
                        && sum.scale << amount <= 8
                        && !self.is_wanted(index) =>
                {
                    sum.scale <<= amount;
                }
                _ => break,
            }
            sum.index = Some(inst.arg(0));
        }
    }

    /// Gives the parts of a sum their registers.
    fn place(&mut self, sum: Sum) -> Memory {
        let mut memory = Address::at(Anchor::None, sum.displacement);
        (memory.index, memory.scale) = (sum.index.map(|index| self.reg(index)), sum.scale);
        let Some(base) = sum.base else { return memory };
        let is_static = self.context.module.relocation_model == RelocationModel::Static;
        if let Some(object) = self.object(base) {
            memory.anchor = Anchor::Object(object);
        } else if let Some((global, offset)) = self.f[base].global()
            && self.is_near(global)
            && (sum.index.is_none() || is_static)
        {
            let anchor = if sum.index.is_none() { Anchor::Symbol } else { Anchor::Absolute };
            memory.anchor = anchor(Symbols::global(global), Modifier::None);
            memory.displacement += offset as i32;
        } else if let Some(displacement) =
            self.f.as_i64(base).and_then(|at| displace(sum.displacement, at, 1))
        {
            memory.displacement = displacement;
        } else {
            memory.base = Some(self.reg(base));
        }
        memory
    }

    pub(super) fn pointer_add(&mut self, value: Value) {
        let (inst, result) = (&self.f[value], self.vreg(value));
        let [base, index] = inst.args();
        let mut sum = Sum::of(base);
        let mut scaled = None;
        if let Some(displacement) = self.constant_offset(inst, 0) {
            sum.displacement = displacement;
        } else if let Some(offset) = self.f.as_i64(index) {
            scaled = Some(self.number(offset.wrapping_mul(inst.scale().into())));
        } else {
            // The addressing mode supplies as much of the scale as it can.
            let free = match inst.scale() {
                scale if scale.is_power_of_two() && scale > 8 => 1,
                scale => 1 << scale.trailing_zeros().min(3),
            };
            sum.scale = free as u8;
            if free == inst.scale() {
                sum.index = Some(index);
                self.absorb_index(&mut sum);
            } else {
                let product = self.temporary(Class::Int);
                self.multiply_by_constant(product, index, (inst.scale() / free).into(), 8);
                scaled = Some(product);
            }
        }
        let is_offset_alone = self.f.opcode(base) == Opcode::PtrAdd && self.uses[base] == 1;
        let memory = if let Some(index) = scaled {
            Address { index: Some(index), scale: sum.scale, ..Address::based(self.reg(base), 0) }
        } else {
            if is_offset_alone {
                self.absorb_base(&mut sum);
            }
            self.place(sum)
        };
        self.add_up(result, memory, 8);
    }

    /// Selects an integer addition as `lea` if that saves an instruction. Says whether it did.
    pub(super) fn try_lea(&mut self, result: VReg, [a, b]: [Value; 2], size: u8) -> bool {
        let mut sum = Sum { index: Some(b), ..Sum::of(a) };
        let is_inner_sum = |value| {
            is_addition(&self.f[value])
                && self.can_fold(value, self.f.opcode(value))
                && self.f.operands(value).iter().all(|&operand| !self.can_fold_load(operand))
        };
        if let Some(displacement) = self.as_immediate(b) {
            sum = Sum { displacement: displacement as i32, ..Sum::of(a) };
            if is_inner_sum(a) && !self.f.is_constant(self.f[a].arg(1)) {
                (sum.base, sum.index) = (Some(self.f[a].arg(0)), Some(self.f[a].arg(1)));
            } else if self.small_shift(a).is_some() {
                (sum.base, sum.index) = (None, Some(a));
            } else {
                return false;
            }
        } else {
            for part in [&mut sum.base, &mut sum.index] {
                if let Some(inner) = part.filter(|&part| is_inner_sum(part))
                    && let Some(displacement) = self.as_immediate(self.f[inner].arg(1))
                    && sum.displacement == 0
                {
                    (*part, sum.displacement) = (Some(self.f[inner].arg(0)), displacement as i32);
                }
            }
        }
        if sum.base.is_some_and(|base| self.small_shift(base).is_some()) {
            (sum.base, sum.index) = (sum.index, sum.base);
        }
        if let Some((operand, scale)) = sum.index.and_then(|index| self.small_shift(index)) {
            (sum.index, sum.scale) = (Some(operand), scale);
        } else if sum.displacement == 0 {
            return false;
        }
        let (base, index) =
            (sum.base.map(|base| self.reg(base)), sum.index.map(|index| self.reg(index)));
        let memory = Address {
            base,
            index,
            scale: sum.scale,
            ..Address::at(Anchor::None, sum.displacement)
        };
        self.add_up(result, memory, size);
        true
    }

    /// The operand and factor of a shift by 1, 2 or 3 that folding would make vanish.
    fn small_shift(&self, value: Value) -> Option<(Value, u8)> {
        let shift = self.can_fold(value, Opcode::Shl).then(|| &self.f[value])?;
        let amount = self.f.as_u64(shift.arg(1)).filter(|amount| (1..=3).contains(amount))?;
        Some((shift.arg(0), 1 << amount))
    }

    /// Computes a sum: with `add` if it has two plain terms and the registers allow it.
    pub(super) fn add_up(&mut self, result: VReg, sum: Memory, size: u8) {
        let write = Operand::write(result).with(Constraint::Prefer(1));
        match (sum.anchor, sum.base, sum.index, sum.scale, sum.displacement) {
            (Anchor::None, Some(a), None, _, value) => {
                let operands = [write, Operand::read(a)];
                self.add(Op::AddImmediate { size, value }, &operands, InstFlags::empty());
            }
            (Anchor::None, Some(a), Some(b), 1, 0) => {
                let operands =
                    [write, Operand::read(a), Operand::read(b).with(Constraint::RegOrSlot)];
                self.add(Op::Add { size }, &operands, InstFlags::COMMUTES);
            }
            _ => self.emit(Mnemonic::Lea, &[(result.into(), size), (Source::Memory(sum), 0)]),
        }
    }
}

/// An `add`, or an `or` of values that have no bit in common.
pub(super) fn is_addition(inst: &Inst) -> bool {
    inst.opcode == Opcode::Add || inst.opcode == Opcode::Or && inst.flags.contains(Flags::DISJOINT)
}
