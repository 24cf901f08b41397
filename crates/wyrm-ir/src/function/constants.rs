//! Making and reading constants.
//!
//! Each function interns its own, so two constants are equal exactly when they are the same
//! [`Value`]. There are no constant expressions: an address plus an offset is one constant, and
//! readers turn any other expression into instructions.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::Function;
use crate::id::{BlockLabel, GlobalId, Value};
use crate::inst::Inst;
use crate::int::Int;
use crate::opcode::Opcode;
use crate::types::Type;

/// The callee of a call to inline assembly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InlineAsm {
    pub template: Box<[u8]>,
    pub constraints: Box<str>,
    pub has_side_effects: bool,
    pub aligns_stack: bool,
    pub intel_syntax: bool,
    pub may_unwind: bool,
    pub origin: Origin,
}

/// Where a statement was written, for messages. All origins are equal, so none changes the code.
#[derive(Clone, Debug, Default, Eq)]
pub struct Origin {
    /// Empty if it is not known.
    pub file: Box<[u8]>,
    pub line: u32,
    pub column: u32,
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Making constants.
impl Function {
    /// An integer or pointer constant, or a vector of copies of one. `value` is truncated or
    /// sign-extended to the width of the type.
    #[inline]
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        let bits = ty.scalar_bits();
        if bits <= 64 && !ty.is_vector() {
            let payload = value as u64 & u64::MAX >> (64 - bits);
            return self.intern(Inst::new(Opcode::Int, ty, &[]).with_payload(payload));
        }
        let mut words: SmallVec<[u64; 4]> = smallvec![(value >> 63) as u64; word_count(ty)];
        words[0] = value as u64;
        self.words(ty, &words)
    }

    /// Like [`Self::int`], for a value of up to 128 bits, which is zero-extended.
    #[inline]
    pub fn int_value(&mut self, ty: Type, value: Int) -> Value {
        if ty.scalar_bits() <= 64 {
            return self.int(ty, value.unsigned() as i64);
        }
        self.bits(ty, value.unsigned())
    }

    #[inline]
    pub fn bool(&mut self, value: bool) -> Value {
        self.int(Type::I1, value.into())
    }

    /// The integer, pointer or float with these bits, or a vector of copies of it.
    pub fn bits(&mut self, ty: Type, bits: u128) -> Value {
        self.words(ty, &[bits as u64, (bits >> 64) as u64])
    }

    /// Like [`Self::bits`] at any width, least significant word first. Missing words are 0.
    pub fn words(&mut self, ty: Type, words: &[u64]) -> Value {
        if ty.is_vector() {
            let element = self.words(ty.scalar(), words);
            return self.splat(ty, element);
        }
        let mut words: SmallVec<[u64; 4]> = words.iter().copied().take(word_count(ty)).collect();
        words.resize(word_count(ty), 0);
        words[word_count(ty) - 1] &= u64::MAX >> (ty.bits().wrapping_neg() % 64);
        let opcode = match words.len() {
            _ if ty.is_float() => Opcode::Float,
            1 => Opcode::Int,
            _ => Opcode::WideInt,
        };
        let inst = Inst::new(opcode, ty, &[]);
        if let [word] = words[..] {
            return self.intern(inst.with_payload(word));
        }
        let hash = FxBuildHasher.hash_one(&words[..]) as u32;
        let same = |f: &Self, other: &Inst| f.pooled_words(other) == &words[..];
        self.intern_pooled(inst.with_number(hash), same, |f, inst| {
            f.word_pool.extend_from_slice(&words);
            inst.with_payload((f.word_pool.len() - words.len()) as u64)
        })
    }

    /// The all-zero constant of any type.
    pub fn zero(&mut self, ty: Type) -> Value {
        if ty.is_scalar() {
            self.bits(ty, 0)
        } else {
            self.intern(Inst::new(Opcode::Zero, ty, &[]))
        }
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(Inst::new(Opcode::Undef, ty, &[]))
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.intern(Inst::new(Opcode::Poison, ty, &[]))
    }

    /// The address `offset` bytes into `global`, as a pointer of type `ty`.
    #[inline]
    pub fn global(&mut self, ty: Type, global: GlobalId, offset: i64) -> Value {
        let inst = Inst::new(Opcode::Global, ty, &[]);
        self.intern(inst.with_number(global.0).with_payload(offset as u64))
    }

    pub fn block_address(&mut self, function: GlobalId, label: BlockLabel) -> Value {
        let inst = Inst::new(Opcode::BlockAddress, Type::PTR, &[]);
        self.intern(inst.with_number(function.0).with_payload(label.0.into()))
    }

    /// The address of the run-time library function `name`, which the module need not declare.
    pub fn library_function(&mut self, name: impl Into<Cow<'static, str>>) -> Value {
        let name = name.into();
        let index =
            self.library_names.iter().position(|known| *known == name).unwrap_or_else(|| {
                self.library_names.push(name);
                self.library_names.len() - 1
            });
        self.intern(Inst::new(Opcode::Library, Type::PTR, &[]).with_number(index as u32))
    }

    pub fn inline_asm(&mut self, asm: &InlineAsm) -> Value {
        let hash = FxBuildHasher.hash_one(&asm.template) as u32;
        let inst = Inst::new(Opcode::InlineAsm, Type::PTR, &[]).with_number(hash);
        let same = |f: &Self, other: &Inst| f.inline_asms[other.payload() as usize] == *asm;
        self.intern_pooled(inst, same, |f, inst| {
            f.inline_asms.push(asm.clone());
            inst.with_payload(f.inline_asms.len() as u64 - 1)
        })
    }

    /// A vector or aggregate of constants. If all are zero, undef or poison, so is the whole.
    pub fn composite(&mut self, ty: Type, members: &[Value]) -> Value {
        let all = |opcode| members.iter().all(|&member| self.opcode(member) == opcode);
        if members.iter().all(|&member| self.is_zero(member)) {
            return self.zero(ty);
        } else if all(Opcode::Poison) {
            return self.poison(ty);
        } else if all(Opcode::Undef) {
            return self.undef(ty);
        }
        let hash = FxBuildHasher.hash_one(members) as u32;
        let inst = Inst::new(Opcode::Composite, ty, &[]).with_number(hash);
        let same = |f: &Self, other: &Inst| f.operands_of(other) == members;
        self.intern_pooled(inst, same, |f, inst| f.listed(inst, members.iter().copied()))
    }

    /// The vector of type `ty` that has the constant `element` in every lane.
    pub fn splat(&mut self, ty: Type, element: Value) -> Value {
        let lanes: SmallVec<[Value; 16]> = smallvec![element; ty.lanes() as usize];
        self.composite(ty, &lanes)
    }

    /// Lane or member `index`, of type `ty`, of a vector or aggregate; `None` if that is not a
    /// constant.
    pub fn constant_member(&mut self, whole: Value, index: u32, ty: Type) -> Option<Value> {
        match self.opcode(whole) {
            Opcode::Composite => self.operands(whole).get(index as usize).copied(),
            Opcode::Zero => Some(self.zero(ty)),
            Opcode::Undef => Some(self.undef(ty)),
            Opcode::Poison => Some(self.poison(ty)),
            _ => None,
        }
    }

    /// This function's copy of a constant of `source`.
    pub fn import_constant(&mut self, source: &Self, constant: Value) -> Value {
        let inst = source[constant];
        match inst.opcode {
            Opcode::WideInt | Opcode::Float if word_count(inst.ty) > 1 => {
                self.words(inst.ty, source.pooled_words(&inst))
            }
            Opcode::Library => self.library_function(source.library_name(constant).to_owned()),
            Opcode::InlineAsm => self.inline_asm(&source.inline_asms[inst.payload() as usize]),
            Opcode::Composite => {
                let members: SmallVec<[Value; 16]> = (source.operands(constant).iter())
                    .map(|&member| self.import_constant(source, member))
                    .collect();
                self.composite(inst.ty, &members)
            }
            _ => self.intern(inst),
        }
    }

    /// Interns a constant that is wholly described by its instruction.
    #[inline]
    fn intern(&mut self, inst: Inst) -> Value {
        let (hash, key) = (hash_constant(&inst), inst.key());
        match self.constants.find(hash, |&known| self.values[known].key() == key) {
            Some(&known) => known,
            None => self.add_constant(inst),
        }
    }

    /// Interns a constant whose contents are in a pool, and whose number is their hash. `same`
    /// compares the contents, and `store` adds them to the pool.
    fn intern_pooled(
        &mut self,
        inst: Inst,
        same: impl Fn(&Self, &Inst) -> bool,
        store: impl FnOnce(&mut Self, Inst) -> Inst,
    ) -> Value {
        let matches = |&known: &Value| {
            let other = &self.values[known];
            (other.opcode, other.ty) == (inst.opcode, inst.ty) && same(self, other)
        };
        if let Some(&known) = self.constants.find(hash_constant(&inst), matches) {
            return known;
        }
        let inst = store(self, inst);
        self.add_constant(inst)
    }

    fn add_constant(&mut self, inst: Inst) -> Value {
        let value = self.create(inst);
        self.list_constant(value);
        value
    }

    fn list_constant(&mut self, value: Value) {
        let hash = |&known: &Value| hash_constant(&self.values[known]);
        self.constants.insert_unique(hash(&value), value, hash);
    }

    /// Lets constants be found again after their types or globals have been renumbered.
    pub(super) fn rehash_constants(&mut self) {
        std::mem::take(&mut self.constants).into_iter().for_each(|value| self.list_constant(value));
    }
}

/// Reading constants.
impl Function {
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self.opcode(value).is_constant()
    }

    /// An integer or pointer constant of at most 64 bits, zero-extended.
    #[inline]
    pub fn as_u64(&self, value: Value) -> Option<u64> {
        let inst = &self.values[value];
        (inst.opcode == Opcode::Int).then(|| inst.payload())
    }

    /// An integer or pointer constant of at most 64 bits, sign-extended.
    #[inline]
    pub fn as_i64(&self, value: Value) -> Option<i64> {
        let bits = self.as_u64(value)?;
        let unused = 64 - self.ty(value).scalar_bits();
        Some((bits << unused) as i64 >> unused)
    }

    /// A scalar integer or pointer constant of at most 128 bits.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<Int> {
        let inst = &self.values[value];
        match inst.opcode {
            Opcode::Int => Some(Int::new(inst.ty.scalar_bits(), inst.payload().into())),
            Opcode::WideInt => self.as_bits(value).map(|bits| Int::new(inst.ty.bits(), bits)),
            _ => None,
        }
    }

    /// Like [`Self::as_int`], but also the element of a vector whose lanes are all the same.
    #[inline]
    pub fn as_splat_int(&self, value: Value) -> Option<Int> {
        let inst = &self.values[value];
        match inst.opcode {
            Opcode::Zero if inst.ty.is_vector() && !inst.ty.scalar().is_float() => {
                Some(inst.ty.scalar_bits()).filter(|&bits| bits <= Int::MAX_WIDTH).map(Int::zero)
            }
            Opcode::Composite if inst.ty.is_vector() => {
                let lanes = self.operands(value);
                lanes.iter().all(|&lane| lane == lanes[0]).then(|| self.as_int(lanes[0]))?
            }
            _ => self.as_int(value),
        }
    }

    /// The bits of an integer, pointer or float constant of at most 128 bits.
    pub fn as_bits(&self, value: Value) -> Option<u128> {
        match self.as_words(value)?[..] {
            [low] => Some(low.into()),
            [low, high] => Some(u128::from(low) | u128::from(high) << 64),
            _ => None,
        }
    }

    /// The bits of an integer, pointer or float constant, least significant word first.
    pub fn as_words(&self, value: Value) -> Option<SmallVec<[u64; 2]>> {
        let inst = &self.values[value];
        matches!(inst.opcode, Opcode::Int | Opcode::WideInt | Opcode::Float).then(|| {
            match word_count(inst.ty) {
                1 => smallvec![inst.payload()],
                _ => self.pooled_words(inst).into(),
            }
        })
    }

    /// Whether `value` is a constant with no bit set.
    #[inline]
    pub fn is_zero(&self, value: Value) -> bool {
        let inst = &self.values[value];
        match inst.opcode {
            Opcode::Int => inst.payload() == 0,
            Opcode::Zero => true,
            Opcode::WideInt | Opcode::Float => {
                self.as_words(value).is_some_and(|words| words.iter().all(|&word| word == 0))
            }
            _ => false,
        }
    }

    /// Whether `value` is `undef` or `poison`.
    #[inline]
    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.opcode(value), Opcode::Undef | Opcode::Poison)
    }

    /// The name of a `Library` constant.
    pub fn library_name(&self, value: Value) -> &str {
        &self.library_names[self.values[value].number() as usize]
    }

    pub fn as_inline_asm(&self, value: Value) -> Option<&InlineAsm> {
        let inst = &self.values[value];
        (inst.opcode == Opcode::InlineAsm).then(|| &self.inline_asms[inst.payload() as usize])
    }

    /// All the inline assembly that the function may call.
    pub fn inline_asms(&self) -> &[InlineAsm] {
        &self.inline_asms
    }

    /// The lane that each result lane of a `Shuffle` comes from, or `None` if it is poison.
    pub fn shuffle_mask(&self, shuffle: &Inst) -> SmallVec<[Option<u32>; 16]> {
        let mask = shuffle.arg(2);
        match self.opcode(mask) {
            Opcode::Composite => {
                self.operands(mask).iter().map(|&lane| Some(self.as_u64(lane)? as u32)).collect()
            }
            opcode => {
                smallvec![(opcode == Opcode::Zero).then_some(0); self.ty(mask).lanes() as usize]
            }
        }
    }

    /// The globals that the function's constants name, with repeats. After [`Self::compact`],
    /// these are exactly the ones that it uses.
    pub fn referenced_globals(&self) -> impl Iterator<Item = GlobalId> {
        let named = (self.values.as_slice().iter())
            .filter(|inst| matches!(inst.opcode, Opcode::Global | Opcode::BlockAddress))
            .map(|inst| GlobalId(inst.number()));
        named.chain(self.personality)
    }

    fn pooled_words(&self, inst: &Inst) -> &[u64] {
        &self.word_pool[inst.payload() as usize..][..word_count(inst.ty)]
    }
}

fn word_count(ty: Type) -> usize {
    ty.scalar_bits().div_ceil(64) as usize
}

#[inline]
fn hash_constant(inst: &Inst) -> u64 {
    // A pooled constant's payload is a position, which a lookup does not know.
    let pooled = match inst.opcode {
        Opcode::WideInt | Opcode::InlineAsm | Opcode::Composite => true,
        Opcode::Float => word_count(inst.ty) > 1,
        _ => false,
    };
    let payload = if pooled { 0 } else { inst.payload() };
    FxBuildHasher.hash_one((payload, u64::from(inst.number()) << 32 | u64::from(inst.ty.raw())))
}
