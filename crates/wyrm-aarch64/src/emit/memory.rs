//! Loads and stores at any offset, and what one of them can take over from the steps just ahead:
//! a neighbouring access, or the advance of its base.

use wyrm_codegen::code::Step;
use wyrm_codegen::mir::InstId;
use wyrm_codegen::registers::{Reg, RegSet};

use super::Writer;
use crate::abi::{SCRATCH, ZR, is_vector, number};
use crate::encoding::Form;
use crate::op::{Mode, Op, Transfer};

/// How many steps ahead an access looks.
const WINDOW: usize = 8;

#[derive(Clone, Copy)]
pub struct Access {
    pub kind: Transfer,
    pub size: u8,
    pub data: Reg,
    pub base: Reg,
    pub offset: i64,
}

/// The forms of one kind of access.
pub struct Forms {
    scaled: Form,
    unscaled: Form,
    pub indexed: Form,
    pub low: Form,
    /// These change the base before the access, or after it.
    advancing: [Form; 2],
    pair: Form,
    advancing_pair: [Form; 2],
}

macro_rules! forms {
    ($($form:ident)*) => {{
        const FORMS: Forms = {
            let [scaled, unscaled, indexed, low, before, after, pair, pair_before, pair_after] = [$(Form::$form),*];
            Forms { scaled, unscaled, indexed, low, advancing: [before, after], pair, advancing_pair: [pair_before, pair_after] }
        };
        &FORMS
    }};
}

impl Access {
    pub fn forms(self) -> &'static Forms {
        match (self.kind, is_vector(self.data)) {
            (Transfer::LoadSigned, _) => {
                forms!(Ldrs LdrsUnscaled LdrsIndexed LdrsLow LdrsBefore LdrsAfter Ldpsw LdpswBefore LdpswAfter)
            }
            (Transfer::Load, false) => {
                forms!(Ldr LdrUnscaled LdrIndexed LdrLow LdrBefore LdrAfter Ldp LdpBefore LdpAfter)
            }
            (Transfer::Load, true) => {
                forms!(LdrV LdrVUnscaled LdrVIndexed LdrVLow LdrVBefore LdrVAfter LdpV LdpVBefore LdpVAfter)
            }
            (_, false) => {
                forms!(Str StrUnscaled StrIndexed StrLow StrBefore StrAfter Stp StpBefore StpAfter)
            }
            (_, true) => {
                forms!(StrV StrVUnscaled StrVIndexed StrVLow StrVBefore StrVAfter StpV StpVBefore StpVAfter)
            }
        }
    }

    fn is_load(self) -> bool {
        matches!(self.kind, Transfer::Load | Transfer::LoadSigned)
    }

    /// Whether the offset is a multiple of the size, by a factor in this range.
    fn counts_within(self, range: std::ops::Range<i64>) -> bool {
        self.offset.trailing_zeros() >= self.size.into()
            && range.contains(&(self.offset >> self.size))
    }

    /// This access and a later one, the lower first, if one instruction does both.
    fn paired_with(self, next: Self) -> Option<[Self; 2]> {
        let [low, high] = if self.offset < next.offset { [self, next] } else { [next, self] };
        ((self.size, self.base) == (next.size, next.base)
            && high.offset - low.offset == 1 << self.size
            && self.size >= 2
            && self.forms().pair == next.forms().pair
            && !(self.is_load() && [next.data, next.base].contains(&self.data))
            && low.counts_within(-64..64))
        .then_some([low, high])
    }

    /// Whether the order of two accesses cannot matter, if the base is the same in both.
    fn commutes_with(self, other: Self) -> bool {
        self.is_load() && other.is_load()
            || self.base == other.base
                && (self.offset + (1 << self.size) <= other.offset
                    || other.offset + (1 << other.size) <= self.offset)
    }
}

/// The registers that the steps between two others use.
#[derive(Clone, Copy, Default)]
struct Passed {
    read: RegSet,
    written: RegSet,
}

impl Passed {
    fn touches(self, reg: Reg) -> bool {
        (self.read | self.written).contains(reg)
    }
}

impl Writer<'_, '_> {
    /// Writes two accesses as one instruction, if there is one.
    pub(super) fn try_pair(&mut self, first: Access, second: Access) -> bool {
        first
            .paired_with(second)
            .map(|pair| self.pair(pair[0].forms().pair, pair, pair[0].offset))
            .is_some()
    }

    fn pair(&mut self, form: Form, [low, high]: [Access; 2], offset: i64) {
        let [first, second, base] = [low.data, high.data, low.base].map(number);
        self.put(form, low.size, [first, second, base, offset as i32]);
    }

    pub(super) fn access(&mut self, access: Access) {
        let args = [number(access.data), number(access.base), access.offset as i32];
        if access.counts_within(0..4096) {
            self.put(access.forms().scaled, access.size, args);
        } else if (-256..256).contains(&access.offset) {
            self.put(access.forms().unscaled, access.size, args);
        } else {
            let rest = Access { base: SCRATCH, offset: access.offset & 0xfff, ..access };
            let rest =
                if rest.counts_within(0..4096) { rest } else { Access { offset: 0, ..rest } };
            self.add_offset(SCRATCH, access.base, access.offset - rest.offset);
            self.access(rest);
        }
    }

    /// Writes an access, together with any steps `ahead` that it can do as well.
    pub(super) fn access_with(
        &mut self,
        access: Access,
        ahead: impl Iterator<Item = Step> + Clone,
    ) {
        let pair = self.find_partner(access, ahead.clone());
        let (low, high) = pair.map_or((access, access), |[low, high]| (low, high));
        let advance = self.find_advance(access.base, ahead).filter(|&(_, distance)| {
            let reaches = match pair {
                Some(_) => Access { offset: distance, ..low }.counts_within(-64..64),
                None => (-256..256).contains(&distance),
            };
            reaches
                && [0, distance].contains(&low.offset)
                && ![low.data, high.data].contains(&low.base)
        });
        let Some((index, distance)) = advance else {
            return match pair {
                Some(pair) => self.pair(low.forms().pair, pair, low.offset),
                None => self.access(access),
            };
        };
        self.done_ahead |= 1 << index;
        let when = usize::from(low.offset == 0);
        match pair {
            Some(pair) => self.pair(low.forms().advancing_pair[when], pair, distance),
            None => {
                let args = [number(low.data), number(low.base), distance as i32];
                self.put(low.forms().advancing[when], low.size, args)
            }
        }
    }

    /// Writes `base += distance` as part of the access that is the next step, if that is at `base`.
    pub(super) fn try_advance_before(
        &mut self,
        base: Reg,
        distance: i64,
        next: Option<Step>,
    ) -> bool {
        let access = next.filter(|_| self.done_ahead & 1 == 0).and_then(|it| self.access_of(it));
        let Some((access, true)) = access else { return false };
        let fits = (access.base, access.offset) == (base, 0)
            && access.data != base
            && (-256..256).contains(&distance);
        if fits {
            self.put(
                access.forms().advancing[0],
                access.size,
                [number(access.data), number(base), distance as i32],
            );
            self.done_ahead |= 1;
        }
        fits
    }

    /// The steps ahead that are still to be written, each with its index.
    fn window<I: Iterator<Item = Step>>(
        &self,
        ahead: I,
    ) -> impl Iterator<Item = (usize, Step)> + use<I> {
        let (length, done) = (if self.context.optimize { WINDOW } else { 1 }, self.done_ahead);
        ahead.take(length).enumerate().filter(move |(index, _)| done >> index & 1 == 0)
    }

    /// Claims a later access that can be done now, in one instruction with this one.
    fn find_partner(
        &mut self,
        access: Access,
        ahead: impl Iterator<Item = Step>,
    ) -> Option<[Access; 2]> {
        let neighbours =
            [-1, 1].map(|it| Access { offset: access.offset + (it << access.size), ..access });
        let (mut passed, mut are_free) = (Passed::default(), [true; 2]);
        for (index, step) in self.window(ahead).take_while(|_| access.size >= 2) {
            if let Some((other, may_move)) = self.access_of(step) {
                let is_ready = if other.is_load() {
                    !passed.touches(other.data)
                } else {
                    !passed.written.contains(other.data)
                };
                if let Some(pair) = access.paired_with(other)
                    && may_move
                    && is_ready
                    && are_free[usize::from(other.offset > access.offset)]
                {
                    self.done_ahead |= 1 << index;
                    return Some(pair);
                }
                are_free = [0, 1]
                    .map(|it| are_free[it] && may_move && neighbours[it].commutes_with(other));
            } else if let Step::Inst(inst) = step
                && let Op::Access { kind, .. } = self.op(inst)
            {
                (access.is_load() && matches!(kind, Transfer::Load | Transfer::LoadSigned))
                    .then_some(())?;
            } else if let Step::Inst(inst) = step
                && !matches!(self.op(inst), Op::Plain { form, .. } if form.is_arithmetic())
            {
                return None;
            }
            self.pass(step, &mut passed)?;
            (!passed.written.contains(access.base) && are_free != [false; 2]).then_some(())?;
        }
        None
    }

    /// The index of a later step that adds a number to `base`, with nothing between that uses it.
    fn find_advance(&self, base: Reg, ahead: impl Iterator<Item = Step>) -> Option<(usize, i64)> {
        let mut passed = Passed::default();
        for (index, step) in
            self.window(ahead).take_while(|_| base.0 < SCRATCH.0 || (18..29).contains(&base.0))
        {
            match self.advance_of(step) {
                Some((reg, distance)) if reg == base => return Some((index, distance)),
                _ => self.pass(step, &mut passed).filter(|()| !passed.touches(base))?,
            }
        }
        None
    }

    /// The register that a step only adds a number to, and that number.
    pub(super) fn advance_of(&self, step: Step) -> Option<(Reg, i64)> {
        let Step::Inst(inst) = step else { return None };
        let Op::Plain {
            form: form @ (Form::AddImm | Form::SubImm),
            size: 3,
            args,
            operands: [Some(0), Some(1), ..],
        } = self.op(inst)
        else {
            return None;
        };
        let (reg, distance) = (self.registers(inst), i64::from(args[2]));
        (reg(0) == reg(1))
            .then(|| (reg(0), if form == Form::AddImm { distance } else { -distance }))
    }

    /// Whether a step is an ordinary one that writes none of these registers.
    pub(super) fn preserves(&self, step: Step, registers: RegSet) -> bool {
        let mut passed = Passed::default();
        self.pass(step, &mut passed).is_some() && (passed.written & registers).is_empty()
    }

    /// Notes the registers of a step, unless it is one that nothing may be moved past.
    fn pass(&self, step: Step, passed: &mut Passed) -> Option<()> {
        match step {
            Step::Move { from, to } => {
                (passed.read, passed.written) = (passed.read | from, passed.written | to)
            }
            Step::Spill { from, .. } => passed.read |= from,
            Step::Reload { to, .. } | Step::Make { to, .. } => passed.written |= to,
            Step::Inst(inst) => {
                matches!(self.op(inst), Op::Plain { .. } | Op::Access { .. }).then_some(())?;
                let reg = self.registers(inst);
                for (index, operand) in self.function.mir.operands_of(inst).iter().enumerate() {
                    *if operand.is_use() { &mut passed.read } else { &mut passed.written } |=
                        reg(index);
                }
            }
        }
        Some(())
    }

    /// The load or store that a step does at a base and an offset, and whether it may be combined.
    pub(super) fn access_of(&self, step: Step) -> Option<(Access, bool)> {
        let in_slot = |kind, data, slot| {
            let (base, offset) = self.geometry.local(self.function.frame.slots[slot]);
            let size = if is_vector(data) { self.operations.slot_size() } else { 3 };
            Some((Access { kind, size, data, base, offset }, true))
        };
        match step {
            Step::Spill { from, to } => in_slot(Transfer::Store, from, to),
            Step::Reload { from, to } => in_slot(Transfer::Load, to, from),
            Step::Inst(inst)
                if let Op::Access { kind, size, mode, offset, is_simple } = self.op(inst) =>
            {
                let (data, base) = self.data_and_base(inst, kind);
                let (base, start) = match mode {
                    Mode::Based => (base, 0),
                    Mode::InFrame(anchor) => self.locate(anchor),
                    Mode::Indexed(_) | Mode::InPage(_) => return None,
                };
                Some((
                    Access { kind, size, data, base, offset: start + i64::from(offset) },
                    is_simple,
                ))
            }
            _ => None,
        }
    }

    pub(super) fn data_and_base(&self, inst: InstId, kind: Transfer) -> (Reg, Reg) {
        let reg = self.registers(inst);
        if kind == Transfer::StoreZero { (ZR, reg(0)) } else { (reg(0), reg(1)) }
    }
}
