//! Moves lanes within vectors, and between vectors and scalars.

use wyrm_codegen::lanes::Widening;
use wyrm_codegen::mir::{InstFlags, Operand, VReg};
use wyrm_codegen::registers::Class;
use wyrm_ir::{Opcode, Value};

use super::Selector;
use super::build::{ZERO, args, in_place, template};
use crate::encoding::Form::*;
use crate::op::{HALF, Op};

impl Selector<'_> {
    /// Makes `v0` select the lanes whose bits are set.
    fn select_lanes(&mut self, bits: u16, size: u8) {
        if bits < 16 && size > 0 {
            return self.set_mask(VmvVI, size, args![i32::from(bits), ZERO]);
        }
        let bits = self.number((bits as i16).into());
        self.set_mask(VmvSX, size.max(1), args![bits, ZERO]);
    }

    fn splat(&mut self, scalar: Value, size: u8) -> VReg {
        let (form, source) =
            (if self.f.ty(scalar).is_float() { VfmvVF } else { VmvVX }, self.reg(scalar));
        self.lanes(form, size, &args![source])
    }

    pub(super) fn extract_lane(&mut self, value: Value, size: u8) {
        let [vector, lane] = self.f[value].args();
        let (whole, lane) = (self.reg(vector), self.small(lane).unwrap_or(0));
        let first =
            if lane == 0 { whole } else { self.lanes(VslidedownVi, size, &args![whole, lane]) };
        let (form, result) =
            (if self.f.ty(value).is_float() { VfmvFS } else { VmvXS }, self.vreg(value));
        self.lanes_to(Operand::write(result), form, size, &args![first]);
    }

    pub(super) fn insert_lane(&mut self, value: Value, size: u8) -> VReg {
        let [vector, element, lane] = self.f[value].args();
        let is_blank = self.f.opcode(vector) == Opcode::Composite
            && self.f.operands(vector).iter().all(|&it| self.f.is_undefined(it));
        if is_blank || self.f.is_undefined(vector) {
            return self.splat(element, size);
        }
        let args = args![self.reg(vector), self.reg(element)];
        self.select_lanes(1 << self.small(lane).unwrap_or(0), size);
        self.lanes(if self.f.ty(element).is_float() { VfmergeVfm } else { VmergeVxm }, size, &args)
    }

    /// Each operand's lanes are brought to their places, and then the two are merged.
    pub(super) fn shuffle(&mut self, value: Value, size: u8) -> VReg {
        if let Some(scalar) = self.f.splat_source(value) {
            return self.splat(scalar, size);
        } else if let Some(widening) = Widening::of(self.f, value) {
            return self.widen(widening, size);
        }
        let (mask, count) = (self.f.shuffle_mask(&self.f[value]), 16 >> size);
        if size < 3
            && mask[1].is_some()
            && (0..).zip(&mask).all(|(to, from)| from.is_none_or(|it| it == 2 * to))
        {
            let has_upper_half = mask[count as usize / 2..].iter().any(Option::is_some);
            return self.narrow(self.f[value].args(), has_upper_half, size);
        }
        let moves_of = |side| -> Vec<(u32, u32)> {
            let moves = (0..count).zip(&mask).filter_map(|(to, &from)| Some((to, from?)));
            moves.filter(|it| it.1 / count == side).map(|(to, from)| (to, from % count)).collect()
        };
        let ([a, b], moves) = (self.f[value].args(), [0, 1].map(moves_of));
        match [(a, &moves[0]), (b, &moves[1])]
            .map(|(source, moves)| self.place_lanes(source, moves, size))
        {
            [Some(first), Some(second)] => {
                self.select_lanes(moves[1].iter().map(|&(to, _)| 1 << to).sum(), size);
                self.lanes(VmergeVvm, size, &args![first, second])
            }
            [Some(only), _] | [_, Some(only)]
                if moves.iter().flatten().any(|(to, from)| to != from) =>
            {
                only
            }
            [Some(only), _] | [_, Some(only)] => self.lanes(VmvVV, size, &args![only]),
            _ => self.lanes(VmvVI, size, &args![0]),
        }
    }

    fn widen(&mut self, Widening { source, is_signed, is_upper_half }: Widening, size: u8) -> VReg {
        let mut half = self.reg(source);
        if is_upper_half {
            half = self.lanes(VslidedownVi, size + 1, &args![half, 4 >> size]);
        }
        self.lanes_apart(if is_signed { VsextVf2 } else { VzextVf2 }, size + 1, &args![half])
    }

    /// The even lanes of two vectors, which are the truncations of lanes of twice their size.
    fn narrow(&mut self, [low, high]: [Value; 2], has_upper_half: bool, size: u8) -> VReg {
        let mut truncate = |source| {
            let wide = self.reg(source);
            self.lanes(VnsrlWi, size | HALF, &args![wide, 0])
        };
        let low = truncate(low);
        if !has_upper_half {
            return low;
        }
        let (high, result) = (truncate(high), self.temporary(Class::Lanes));
        let mut operands = in_place(result, low);
        let slide = template(VslideupVi, true, &args![high, 8 >> size], &mut operands);
        self.add(Op::Lanes(slide, size), &operands, InstFlags::empty());
        result
    }

    /// A vector in which lane `to` is lane `from` of `source`, for each pair in `moves`.
    fn place_lanes(&mut self, source: Value, moves: &[(u32, u32)], size: u8) -> Option<VReg> {
        let (&(to, from), x) = (moves.first()?, self.reg(source));
        let distance = from as i32 - to as i32;
        Some(if moves.iter().all(|it| it.1 as i32 - it.0 as i32 == distance) {
            match distance {
                0 => x,
                1.. => self.lanes(VslidedownVi, size, &args![x, distance]),
                _ => self.lanes_apart(VslideupVi, size, &args![x, -distance]),
            }
        } else if moves.iter().all(|it| it.1 == from) {
            self.lanes_apart(VrgatherVi, size, &args![x, from as i32])
        } else {
            let indices =
                moves.iter().map(|&(to, from)| u128::from(from) << (to * (8 << size))).sum();
            let indices = self.vector_constant(indices, size);
            self.lanes_apart(VrgatherVv, size, &args![x, indices])
        })
    }
}
