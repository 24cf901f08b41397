//! A kernel's arguments. All that it reads of them at fixed places, hidden ones included, is loaded
//! at the start and in few pieces, so that it waits only once.

use rustc_hash::FxHashMap;
use wyrm_analysis::{Address, Base};
use wyrm_ir::{Intrinsic, KernelArgument, Opcode, ParamFlags, Type, Value};

use super::build::split;
use super::{Parts, Selector, width_of};
use crate::abi::Inputs;
use crate::encoding::{Format, Modifiers, Op, Operand};

/// More words than this would crowd the scalar registers, so only parameters go beyond.
const MAX_EARLY_WORDS: usize = 48;
/// The offsets below this fit in an instruction.
const REACH: u64 = 1 << 20;

impl Selector<'_> {
    pub(super) fn load_arguments(&mut self) {
        let (f, signature) = (self.f, &self.module.signatures[self.f.signature]);
        let places = signature.kernel_arguments(&self.module.types);
        let has_hidden = self.survey.facts[self.global].inputs.contains(Inputs::HIDDEN);
        let end = self.hidden_offset() as u64
            + if has_hidden { self.options.version.hidden_size() } else { 0 };
        if end >= REACH {
            self.unsupported("a megabyte of kernel arguments", Type::VOID);
        }
        let mut reads = Vec::new();
        for (&param, place) in f
            .params()
            .iter()
            .zip(&places)
            .filter(|(param, _)| self.uses[**param] > 0)
            .collect::<Vec<_>>()
        {
            match self.is_inline(param) {
                true if f.ty(param).bits() == 64 => {
                    let base = self.input(Inputs::ARGUMENTS);
                    self.parts[param] = self.moved(&base, place.offset as i64);
                }
                true => {
                    self.parts[param] =
                        self.unsupported("a kernel argument in private memory", f.ty(param))
                }
                false => reads.push((param, place.offset)),
            }
        }
        let span = |&(value, offset): &(Value, u64)| {
            offset / 4..offset / 4 + u64::from(width_of(f.ty(value)))
        };
        let mut needed: std::collections::BTreeSet<u64> = reads.iter().flat_map(span).collect();
        for read in
            f.values().filter_map(|value| Some((value, self.offset_read_by(value, &places)?)))
        {
            if span(&read).end <= end / 4 && needed.len() < MAX_EARLY_WORDS {
                needed.extend(span(&read));
                reads.push(read);
            }
        }
        let words = self.load_words(&Vec::from_iter(needed), end / 4);
        for read @ (value, offset) in reads {
            let mut parts: Parts = span(&read).map(|word| words[&word]).collect();
            parts[0] = self.operate(Opcode::LShr, parts[0], Operand::Constant(offset % 4 * 8));
            self.parts[value] = self.received(parts, f.ty(value));
        }
    }

    /// Whether a parameter is the address of an argument.
    fn is_inline(&self, param: Value) -> bool {
        let declared =
            &self.module.signatures[self.f.signature].params[self.f[param].index() as usize];
        declared.attrs.flags.intersects(ParamFlags::BYREF | ParamFlags::BYVAL)
    }

    /// Where among the arguments a load is, if it is at a fixed place and can be taken from words.
    fn offset_read_by(&self, load: Value, places: &[KernelArgument]) -> Option<u64> {
        let inst =
            Some(&self.f[load]).filter(|it| it.opcode == Opcode::Load && it.is_simple_access())?;
        let Address { base: Base::Value(base), offset } = Address::of(self.f, inst.arg(0)) else {
            return None;
        };
        let start = match self.f[base].intrinsic() {
            Some(Intrinsic::AmdKernargPtr) => 0,
            Some(Intrinsic::AmdImplicitArgPtr) => self.hidden_offset() as u64,
            _ if self.f.opcode(base) == Opcode::Param && self.is_inline(base) => {
                places[self.f[base].index() as usize].offset
            }
            _ => return None,
        };
        let offset = start.checked_add_signed(offset).filter(|&offset| offset < REACH)?;
        offset.is_multiple_of(u64::from(inst.ty.bits() / 8).min(4)).then_some(offset)
    }

    /// Each piece is at least half needed, and stays below the word `end`.
    fn load_words(&mut self, mut needed: &[u64], end: u64) -> FxHashMap<u64, Operand> {
        let mut words = FxHashMap::default();
        while let Some(&first) = needed.first() {
            let covered =
                |count: u64| needed.partition_point(|&word| word < (first & !1) + count) as u64;
            let fits = |&count: &u64| {
                (first & !1) + count <= end
                    && 2 * covered(count) >= count
                    && covered(count) > covered(count / 2)
            };
            let (start, count) = [16, 8, 4, 2]
                .into_iter()
                .find(fits)
                .map_or((first, 1), |count| (first & !1, count));
            let (base, offset) = (self.input(Inputs::ARGUMENTS), 4 * start as i32);
            let (base, op) =
                (self.join(&base), Op::mover(Format::Smem, false, 4 * count as i64, false));
            let loaded = self.emit_with(
                op,
                &[base, Operand::Off],
                Modifiers { offset, ..Modifiers::default() },
            );
            words.extend((start..).zip(split(loaded, count as u8)));
            needed = &needed[needed.partition_point(|&word| word < start + count)..];
        }
        words
    }
}
