//! Moving lanes: into and out of vectors, and between them. A size is that of a lane.

use smallvec::SmallVec;
use wyrm_codegen::lanes::Widening;
use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::class_of;
use wyrm_ir::{Opcode, Value};

use super::Selector;
use super::build::args;
use crate::encoding::{Form, HALF};

/// Which lane of the two operands goes to a lane of the result, given that lane and their number.
type Permutation = fn(u32, u32) -> u32;

const PERMUTATIONS: [(Form, Permutation); 6] = [
    (Form::Zip1V, |to, count| to / 2 + to % 2 * count),
    (Form::Zip2V, |to, count| (count + to) / 2 + to % 2 * count),
    (Form::Uzp1V, |to, _| 2 * to),
    (Form::Uzp2V, |to, _| 2 * to + 1),
    (Form::Trn1V, |to, count| (to & !1) + to % 2 * count),
    (Form::Trn2V, |to, count| (to | 1) + to % 2 * count),
];

impl Selector<'_> {
    /// If `value` is a lane of a vector, which its users can take themselves: which.
    pub(super) fn as_lane(&self, value: Value) -> Option<(Value, i32)> {
        let is_lane = self.f.opcode(value) == Opcode::ExtractElement;
        let [vector, lane] = is_lane.then(|| self.f[value].args())?;
        Some((vector, self.f.as_u64(lane)? as i32))
    }

    /// If only the first lane of a vector is defined, a value whose register starts with that lane.
    pub(super) fn as_first_lane(&self, vector: Value) -> Option<Value> {
        let [old, lane, index] =
            (self.f.opcode(vector) == Opcode::InsertElement).then(|| self.f[vector].args())?;
        (self.f.is_undefined(old) && self.f.is_zero(index)).then(|| self.without_bit_cast(lane))
    }

    fn without_bit_cast(&self, value: Value) -> Value {
        let is_of_float =
            self.f.opcode(value) == Opcode::BitCast && self.f.ty(self.f[value].arg(0)).is_float();
        if is_of_float { self.f[value].arg(0) } else { value }
    }

    pub(super) fn extract_lane(&mut self, value: Value, size: u8) {
        let [vector, lane] = self.f[value].args();
        let form = if self.f.ty(value).is_float() { Form::DupScalar } else { Form::Umov };
        let args = args![self.reg(vector), self.f.as_u64(lane).unwrap_or(0) as i32];
        self.define(value, form, size, args);
    }

    pub(super) fn insert_lane(&mut self, value: Value, size: u8) {
        let ([old, element, lane], result) = (self.f[value].args(), self.vreg(value));
        let (element, lane) =
            (self.without_bit_cast(element), self.f.as_u64(lane).unwrap_or(0) as i32);
        let source = self
            .as_lane(element)
            .or((class_of(self.f.ty(element)) != Class::Int).then_some((element, 0)));
        match (self.as_first_lane(value), source) {
            (Some(_), Some((vector, from))) => {
                let vector = self.reg(vector);
                self.emit_to(result, Form::DupScalar, size, args![vector, from])
            }
            (Some(_), None) if self.can_fold_load(element) => self.load_into(result, element),
            (Some(_), None) => {
                let (form, element) =
                    (if size == 3 { Form::FmovFromX } else { Form::FmovFromW }, self.reg(element));
                self.emit_to(result, form, size.max(2), args![element])
            }
            (None, Some((vector, from))) => {
                let (old, vector) = (self.reg(old), self.reg(vector));
                self.modify([result, old], Form::InsLane, size, args![lane, vector, from])
            }
            (None, None) => {
                let (old, element) = (self.reg(old), self.reg_or_zero(element));
                self.modify([result, old], Form::Ins, size, args![lane, element])
            }
        }
    }

    /// If a shuffle extends lanes of this size: their vector, whether with signs, and the size with
    /// [`HALF`] for the low half.
    pub(super) fn as_widening(&self, shuffle: Value, size: u8) -> Option<(Value, bool, u8)> {
        let Widening { source, is_signed, is_upper_half } = Widening::of(self.f, shuffle)?;
        (self.f.ty(shuffle).scalar_bits() == 8 << size).then_some((
            source,
            is_signed,
            if is_upper_half { size } else { size | HALF },
        ))
    }

    pub(super) fn shuffle(&mut self, value: Value, size: u8) {
        if let Some(scalar) = self.f.splat_source(value).filter(|&it| self.f.ty(it).is_int()) {
            let scalar = self.reg(scalar);
            return self.define(value, Form::Dup, size, args![scalar]);
        } else if let Some((source, is_signed, size)) = self.as_widening(value, size) {
            let source = self.reg(source);
            return self.define(
                value,
                if is_signed { Form::SshllV } else { Form::UshllV },
                size,
                args![source, 0],
            );
        }
        let (mask, count) = (self.f.shuffle_mask(&self.f[value]), 16u32 >> size);
        let (low, high) = mask.split_at(count as usize / 2);
        // Vectors of 64 bits have instructions of their own.
        let is_short = size < 3
            && high.iter().all(Option::is_none)
            && low.iter().flatten().all(|it| it % count < count / 2);
        let short: SmallVec<[_; 8]> =
            low.iter().map(|it| it.map(|it| it / count * count / 2 + it % count)).collect();
        let is_done = self.try_shuffle(value, size, &mask)
            || is_short && self.try_shuffle(value, size | HALF, &short);
        if !is_done {
            self.look_up(value, size, &mask);
        }
    }

    /// The registers of a shuffle's sources. If it uses only one, that stands for both.
    fn sources(&mut self, shuffle: Value, mask: &[Option<u32>]) -> ([VReg; 2], bool) {
        let (both, count) = (self.f[shuffle].args::<2>(), mask.len() as u32);
        let only = (0..2).find(|&it| mask.iter().flatten().all(|from| from / count == it));
        (only.map_or(both, |it| [both[it as usize]; 2]).map(|it| self.reg(it)), only.is_some())
    }

    /// Does a shuffle with one instruction, if there is one.
    fn try_shuffle(&mut self, value: Value, sized: u8, mask: &[Option<u32>]) -> bool {
        let (count, size, half) = (mask.len() as u32, sized & !HALF, sized & HALF);
        let moves = || (0..count).zip(mask).filter_map(|(to, &from)| Some((to, from?)));
        let ([a, b], is_alone) = self.sources(value, mask);
        let lanes = if is_alone { count } else { 2 * count };
        let fits = |source: &dyn Fn(u32) -> u32| {
            moves().all(|(to, from)| source(to) % lanes == from % lanes)
        };
        let (to, from) = moves().next().unwrap_or_default();
        let start = (from + 2 * count - to) % lanes;
        // Lanes that move in groups are as one wider lane. The operands may be the other way round.
        let permutation = |wide: u8, [a, b]: [_; 2]| {
            let (group, orders) = (1 << (wide - size), [(0, [a, b]), (count, [b, a])]);
            let mut all = PERMUTATIONS.iter().flat_map(|it| orders.map(|order| (it, order)));
            let ((form, _), (_, operands)) = all.find(|&((_, source), (flip, _))| {
                fits(&|to| (source(to / group, count / group) * group + to % group) ^ flip)
            })?;
            Some((*form, wide, operands))
        };
        let only_change = |kept: u32| {
            let mut changes = moves().filter(|&(to, from)| from % lanes != (kept + to) % lanes);
            changes.next().filter(|_| changes.next().is_none()).map(|(to, from)| (kept, to, from))
        };

        if is_alone && fits(&|_| from) {
            self.define(value, Form::DupLane, size, args![a, (from % count) as i32]);
        } else if fits(&|to| start + to) {
            let (a, b) = if start < count { (a, b) } else { (b, a) };
            self.define(value, Form::ExtV, half, args![a, b, ((start % count) << size) as i32]);
        } else if let Some(group) =
            (size + 1..4).find(|group| fits(&|to| to ^ ((1 << (group - size)) - 1)))
        {
            self.define(
                value,
                [Form::Rev16V, Form::Rev32V, Form::Rev64V][usize::from(group) - 1],
                size,
                args![a],
            );
        } else if let Some((form, wide, [a, b])) =
            (size..4 - half / HALF).find_map(|wide| permutation(wide, [a, b]))
        {
            self.define(value, form, wide | half, args![a, b]);
        } else if let Some((kept, to, from)) = [0, count].into_iter().find_map(only_change) {
            let (pick, result) = (|lane: u32| if lane < count { a } else { b }, self.vreg(value));
            self.modify(
                [result, pick(kept)],
                Form::InsLane,
                size,
                args![to as i32, pick(from), (from % count) as i32],
            );
        } else {
            return false;
        }
        true
    }

    /// An index past a table gives zero to `tbl`, and makes `tbx` keep the byte.
    fn look_up(&mut self, value: Value, size: u8, mask: &[Option<u32>]) {
        let ([a, b], is_alone) = self.sources(value, mask);
        let lanes = if is_alone { mask.len() } else { 2 * mask.len() } as u32;
        let source = |byte: usize| {
            mask[byte >> size]
                .map_or(0, |from| ((from % lanes) << size) as u8 + byte as u8 % (1 << size))
        };
        let indices =
            |flip: u8| u128::from_le_bytes(std::array::from_fn(|byte| source(byte) ^ flip));
        let from_first = self.vector_constant(indices(0));
        let partial = self.simd(Form::TblV, 0, args![a, from_first]);
        if is_alone {
            return self.finish_as(value, partial);
        }
        let (from_second, result) = (self.vector_constant(indices(16)), self.vreg(value));
        self.modify([result, partial], Form::TbxV, 0, args![b, from_second]);
    }
}
