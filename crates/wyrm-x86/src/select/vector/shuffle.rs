//! Finds a short sequence for any shuffle of one or two vector registers.
//!
//! Every shuffle is seen as one of bytes, whatever its type, and the patterns are tried from the
//! cheapest on. The last resort works for all: it slides each source by every distance that some
//! byte must travel, and merges the results under masks. The same instructions serve an AVX
//! register whose halves are shuffled alike.

use std::array;

use wyrm_codegen::mir::VReg;
use wyrm_ir::target::Features;
use wyrm_ir::{Legality, Value};

use super::{picking, whole};
use crate::encoding::Mnemonic::{self, *};
use crate::select::build::immediate;
use crate::select::{Selector, is_wide, size_of_type};

/// The instructions that interleave the low and the high halves, by the size of the lanes.
const UNPACKS: [(u8, [Mnemonic; 2]); 4] = [
    (8, [Punpcklqdq, Punpckhqdq]),
    (4, [Punpckldq, Punpckhdq]),
    (2, [Punpcklwd, Punpckhwd]),
    (1, [Punpcklbw, Punpckhbw]),
];

/// For each byte of the result, its place among the 32 of both sources, unless any value will do.
#[derive(Clone, Copy)]
pub struct Mask([Option<u8>; 16]);

impl Mask {
    /// From lanes of `size` bytes. Lanes that are left out are undefined.
    pub fn of_lanes(size: u8, lanes: impl IntoIterator<Item = Option<u8>>) -> Self {
        let mut bytes = lanes
            .into_iter()
            .flat_map(|lane| (0..size).map(move |byte| lane.map(|lane| lane * size + byte)));
        Self(array::from_fn(|_| bytes.next().flatten()))
    }

    /// The defined bytes: where each goes, and where it comes from.
    fn moves(self) -> impl Iterator<Item = (u8, u8)> {
        (0..).zip(self.0).filter_map(|(to, from)| Some((to, from?)))
    }

    fn map(self, change: impl Fn(u8) -> Option<u8>) -> Self {
        Self(self.0.map(|from| from.and_then(&change)))
    }

    /// The same shuffle with the sources exchanged.
    fn swapped(self) -> Self {
        self.map(|from| Some(from ^ 16))
    }

    fn uses(self, source: u8) -> bool {
        self.moves().any(|(_, from)| from / 16 == source)
    }

    /// Whether each lane `n` of `size` bytes is lane `source(n)`.
    fn is(self, size: u8, source: impl Fn(u8) -> u8) -> bool {
        self.moves().all(|(to, from)| from == source(to / size) * size + to % size)
    }

    /// The shuffle as one of `N` lanes, if it moves them whole.
    fn lanes<const N: usize>(self) -> Option<[Option<u8>; N]> {
        let (size, mut lanes) = (16 / N as u8, [None; N]);
        let fits = |(to, from): (u8, u8)| {
            from % size == to % size
                && *lanes[usize::from(to / size)].get_or_insert(from / size) == from / size
        };
        self.moves().all(fits).then_some(lanes)
    }
}

/// The immediate that picks four lanes by their last two bits. An undefined lane stays in place.
fn picking_any(lanes: &[Option<u8>]) -> i64 {
    picking(array::from_fn(|index| lanes[index].unwrap_or(index as u8) % 4))
}

impl Selector<'_> {
    pub(super) fn select_shuffle(&mut self, value: Value) -> VReg {
        let inst = &self.f[value];
        let mut operands: [Value; 2] = inst.args();
        let half = is_wide(inst.ty).then(|| Legality::shuffle_of_each_half(self.f, inst));
        let lanes = half.flatten().unwrap_or_else(|| self.f.shuffle_mask(inst));
        let lanes = lanes.into_iter().map(|lane| lane.map(|lane| lane as u8));
        let mut mask = Mask::of_lanes(size_of_type(inst.ty.scalar()), lanes);
        if self.f.is_zero(operands[0]) || !mask.uses(0) {
            (operands, mask) = ([operands[1], operands[0]], mask.swapped());
        }
        if self.f.is_undefined(operands[1]) {
            mask = mask.map(|from| (from < 16).then_some(from));
        }
        let first = self.reg(operands[0]);
        if !mask.uses(1) {
            return self.permute(first, mask);
        } else if !self.f.is_zero(operands[1]) {
            let second = self.reg(operands[1]);
            return self.shuffle([first, second], mask);
        }
        let sources = [first, self.reg(operands[1])];
        self.unpack(sources, mask, true).unwrap_or_else(|| self.gather(sources, mask, true))
    }

    pub(super) fn shuffle(&mut self, [a, b]: [VReg; 2], mask: Mask) -> VReg {
        if a == b || !mask.uses(0) || !mask.uses(1) {
            return self
                .permute(if mask.uses(0) { a } else { b }, mask.map(|from| Some(from % 16)));
        }
        let orders = [([a, b], mask), ([b, a], mask.swapped())];
        (orders.into_iter().find_map(|(sources, mask)| self.in_one_step(sources, mask)))
            .or_else(|| mask.lanes().map(|lanes| self.shuffle_doublewords([a, b], lanes)))
            .or_else(|| orders.into_iter().find_map(|(sources, mask)| self.pack(sources, mask)))
            .unwrap_or_else(|| self.gather([a, b], mask, false))
    }

    /// With `is_zero`, the second source is zero, so any of its bytes does for any other.
    fn unpack(&mut self, [a, b]: [VReg; 2], mask: Mask, is_zero: bool) -> Option<VReg> {
        let mut candidates = UNPACKS.iter().flat_map(|&(size, halves)| {
            (0..).zip(halves).map(move |(half, mnemonic)| (size, half, mnemonic))
        });
        let (_, _, mnemonic) = candidates.find(|&(size, half, _)| {
            mask.moves().all(|(to, from)| {
                let (source, byte) = (to / size % 2, 8 * half + to / (2 * size) * size + to % size);
                if a == b {
                    from == byte
                } else {
                    from / 16 == source && (from % 16 == byte || is_zero && source == 1)
                }
            })
        })?;
        Some(self.combine(mnemonic, a, b))
    }

    fn in_one_step(&mut self, [a, b]: [VReg; 2], mask: Mask) -> Option<VReg> {
        if let Some(unpacked) = self.unpack([a, b], mask, false) {
            return Some(unpacked);
        } else if self.vector_size == 16 && mask.is(4, |lane| if lane == 0 { 4 } else { lane }) {
            return Some(self.combine(MovssMerge, a, b));
        } else if let Some(lanes) = mask.lanes::<4>()
            && (0..).zip(lanes).all(|(to, from)| from.is_none_or(|from| from / 4 == to / 2))
        {
            return Some(
                self.compute(Shufps, &[whole(a), whole(b), immediate(picking_any(&lanes))]),
            );
        }
        if let Some(words) = mask.lanes::<8>().filter(|_| self.has(Features::SSE4_1))
            && mask.moves().all(|(to, from)| from % 16 == to)
        {
            let seconds = (0..).zip(words).map(|(to, from)| i64::from(from > Some(7)) << to);
            return Some(self.compute(Pblendw, &[whole(a), whole(b), immediate(seconds.sum())]));
        }
        let (to, from) = mask.moves().next()?;
        let distance = from
            .checked_sub(to)
            .filter(|&distance| self.has(Features::SSSE3) && mask.is(1, |to| to + distance))?;
        Some(self.compute(Palignr, &[whole(b), whole(a), immediate(distance.into())]))
    }

    /// `shufps` takes each half of its result from one register, so mixed halves are made first.
    fn shuffle_doublewords(&mut self, sources: [VReg; 2], mut lanes: [Option<u8>; 4]) -> VReg {
        let [low, high] = [0, 2].map(|first| match lanes[first..first + 2] {
            [Some(x), Some(y)] if x / 4 != y / 4 => {
                lanes[first..first + 2].copy_from_slice(&[Some(0), Some(2)]);
                let [from_x, from_y] = [x, y].map(|lane| whole(sources[usize::from(lane / 4)]));
                self.compute(Shufps, &[from_x, from_y, immediate(picking([x % 4, 0, y % 4, 0]))])
            }
            [Some(lane), _] | [_, Some(lane)] => sources[usize::from(lane / 4)],
            _ => sources[0],
        });
        self.compute(Shufps, &[whole(low), whole(high), immediate(picking_any(&lanes))])
    }

    /// Takes every other byte or word. The packing instructions saturate, so each lane is first
    /// extended over its neighbour.
    fn pack(&mut self, [a, b]: [VReg; 2], mask: Mask) -> Option<VReg> {
        let takes = |size, first| {
            if a == b {
                mask.is(size, |lane| (2 * lane + first) % (16 / size))
            } else {
                mask.is(size, |lane| 2 * lane + first)
            }
        };
        let (size, first) = [(1, 0), (1, 1), (2, 0), (2, 1)]
            .into_iter()
            .find(|&(size, first)| takes(size, first))?;
        let mut extend = |source| match (size, first) {
            (1, 0) => self.keep_bytes(source, u128::MAX / 0x101),
            (1, _) => self.with_byte(Psrlw, source, 8),
            _ => {
                let upper = if first == 0 { self.with_byte(Pslld, source, 16) } else { source };
                self.with_byte(Psrad, upper, 16)
            }
        };
        let low = extend(a);
        let high = if a == b { low } else { extend(b) };
        Some(self.combine(if size == 1 { Packuswb } else { Packssdw }, low, high))
    }

    /// A shuffle of one register.
    fn permute(&mut self, source: VReg, mask: Mask) -> VReg {
        self.permute_cheaply(source, mask).unwrap_or_else(|| self.gather([source; 2], mask, false))
    }

    fn permute_cheaply(&mut self, source: VReg, mask: Mask) -> Option<VReg> {
        if mask.is(1, |byte| byte) {
            return Some(source);
        } else if let Some(lanes) = mask.lanes::<4>() {
            return Some(self.with_byte(Pshufd, source, picking_any(&lanes)));
        } else if let Some(unpacked) = self.unpack([source; 2], mask, false) {
            return Some(unpacked);
        } else if self.has(Features::SSSE3) || slides(mask).count() == 1 {
            return None;
        } else if let Some(words) = mask.lanes() {
            return self.permute_words(source, words).or_else(|| self.pack([source; 2], mask));
        }
        self.pack([source; 2], mask).or_else(|| self.permute_byte_pairs(source, mask))
    }

    /// Words can only move within a half, so `pshufd` first brings each half what it needs.
    fn permute_words(&mut self, mut source: VReg, mut words: [Option<u8>; 8]) -> Option<VReg> {
        if let [Some(word), ..] = words
            && words.iter().all(|other| other.is_none_or(|other| other == word))
        {
            let half = self.with_byte(
                [Pshuflw, Pshufhw][usize::from(word / 4)],
                source,
                picking([word % 4; 4]),
            );
            return Some(self.with_byte(Pshufd, half, picking([word / 4 * 2; 4])));
        }
        if (0..).zip(words).any(|(to, from)| from.is_some_and(|from| from / 4 != to / 4)) {
            let mut doublewords = [None; 4];
            for (to, word) in words.iter_mut().enumerate() {
                let Some(from) = word else { continue };
                let place = [0, 1]
                    .map(|index| to / 4 * 2 + index)
                    .into_iter()
                    .find(|&place| *doublewords[place].get_or_insert(*from / 2) == *from / 2)?;
                *from = 2 * place as u8 + *from % 2;
            }
            source = self.with_byte(Pshufd, source, picking_any(&doublewords));
        }
        for (mnemonic, half) in [Pshuflw, Pshufhw].into_iter().zip(words.chunks(4)) {
            if picking_any(half) != picking([0, 1, 2, 3]) {
                source = self.with_byte(mnemonic, source, picking_any(half));
            }
        }
        Some(source)
    }

    /// Bytes that are repeated or exchanged within each word, as in a splat or a byte swap.
    fn permute_byte_pairs(&mut self, source: VReg, mask: Mask) -> Option<VReg> {
        let half = mask.moves().next()?.1 / 8;
        let doubled = Mask(array::from_fn(|to| mask.0[to].map(|from| from % 8 * 2 + to as u8 % 2)));
        if doubled.lanes::<8>().is_some() && mask.moves().all(|(_, from)| from / 8 == half) {
            let words = self.combine([Punpcklbw, Punpckhbw][usize::from(half)], source, source);
            return Some(self.permute(words, doubled));
        }
        // Each byte first goes to its neighbour's place, which the mask may have left undefined.
        let unswapped = Mask(array::from_fn(|to| mask.0[to ^ 1]));
        unswapped.lanes::<8>()?;
        let words = self.permute(source, unswapped);
        let (up, down) = (self.with_byte(Psllw, words, 8), self.with_byte(Psrlw, words, 8));
        Some(self.combine(Por, up, down))
    }

    /// Any shuffle, as the union of vectors that are zero except for some bytes of the result.
    fn gather(&mut self, sources: [VReg; 2], mask: Mask, is_second_zero: bool) -> VReg {
        let mut result = None;
        for (index, source) in (0..).zip(sources).take(2 - usize::from(is_second_zero)) {
            let own = mask.map(|from| (from / 16 == index).then_some(from % 16));
            let pieces: Vec<VReg> = if slides(own).count() > 1 && self.has(Features::SSSE3) {
                let control =
                    self.in_each_half(u128::from_le_bytes(own.0.map(|from| from.unwrap_or(0x80))));
                vec![self.combine(Pshufb, source, control)]
            } else if slides(own).count() > 2
                && mask.uses(1)
                && let Some(placed) = self.permute_cheaply(source, own)
            {
                vec![self.keep_bytes(placed, byte_mask(own.moves().map(|(to, _)| to)))]
            } else {
                slides(own).map(|distance| self.slide(source, distance, own, mask)).collect()
            };
            result = result
                .into_iter()
                .chain(pieces)
                .reduce(|union, piece| self.combine(Por, union, piece));
        }
        result.unwrap_or(sources[1])
    }

    /// Moves `source` up by `distance` bytes, and clears those that `own` does not take from there.
    /// Bytes that the `whole` shuffle leaves undefined need not be cleared.
    fn slide(&mut self, source: VReg, distance: i8, own: Mask, whole: Mask) -> VReg {
        let moved = match distance {
            0 => source,
            1.. => self.with_byte(Pslldq, source, distance.into()),
            _ => self.with_byte(Psrldq, source, (-distance).into()),
        };
        let kept = byte_mask(
            own.moves().filter(|&(to, from)| to as i8 - from as i8 == distance).map(|(to, _)| to),
        );
        let filled = byte_mask(
            whole.moves().map(|(to, _)| to).filter(|&to| (0..16).contains(&(to as i8 - distance))),
        );
        if filled == kept { moved } else { self.keep_bytes(moved, kept) }
    }

    fn keep_bytes(&mut self, source: VReg, kept: u128) -> VReg {
        let kept = self.in_each_half(kept);
        self.combine(Pand, source, kept)
    }
}

/// The different distances that bytes travel in a shuffle of one register.
fn slides(mask: Mask) -> impl Iterator<Item = i8> {
    let distances = mask.moves().fold(0u32, |set, (to, from)| set | 1 << (15 + to - from));
    (-15..16).filter(move |distance| distances >> (15 + distance) & 1 != 0)
}

fn byte_mask(bytes: impl Iterator<Item = u8>) -> u128 {
    bytes.fold(0, |mask, byte| mask | 0xff << (8 * byte))
}
