//! Numbers and addresses, and initializers, which are turned from bytes back into typed constants.

use std::cell::Cell;
use std::fmt::{self, Display};

use wyrm_ir::{Aggregate, Data, FloatKind, Relocation, RelocationTarget, Type, TypeKind};

use super::{Printer, commas, escaped, is_string_byte};

/// An integer, a float or a pointer, given least significant word first.
pub fn scalar(ty: Type, words: &[u64]) -> impl Display {
    let word = |index| words.get(index).copied().unwrap_or(0);
    let (low, high) = (word(0), word(1));
    fmt::from_fn(move |f| match ty.kind() {
        TypeKind::Int(1) => (low != 0).fmt(f),
        TypeKind::Int(bits @ ..=128) => {
            let unused = 128 - bits;
            (((i128::from(high) << 64 | i128::from(low)) << unused) >> unused).fmt(f)
        }
        TypeKind::Int(_) => {
            f.write_str("u0x")?;
            words.iter().rev().try_for_each(|word| write!(f, "{word:016X}"))
        }
        TypeKind::Float(FloatKind::Half) => write!(f, "0xH{low:04X}"),
        TypeKind::Float(FloatKind::BFloat) => write!(f, "0xR{low:04X}"),
        TypeKind::Float(FloatKind::Single) => double(f, widen(low as u32)),
        TypeKind::Float(FloatKind::Double) => double(f, low),
        TypeKind::Float(FloatKind::X87) => write!(f, "0xK{high:04X}{low:016X}"),
        TypeKind::Float(FloatKind::Quad) => write!(f, "0xL{low:016X}{high:016X}"),
        _ if low == 0 => f.write_str("null"),
        _ if ty.bits() == 32 => write!(f, "inttoptr (i32 {} to {ty})", low as i32),
        _ => write!(f, "inttoptr (i64 {} to {ty})", low as i64),
    })
}

/// The `double` that spells a `float`. A conversion could change the bits of a NaN.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
}

fn double(f: &mut fmt::Formatter, bits: u64) -> fmt::Result {
    let decimal = format!("{:?}", f64::from_bits(bits));
    if decimal.contains('.') { f.write_str(&decimal) } else { write!(f, "0x{bits:016X}") }
}

impl Printer<'_> {
    /// `target + offset`, as a pointer of type `ty`.
    pub(super) fn address(&self, ty: Type, target: RelocationTarget, offset: i64) -> impl Display {
        let space = self.module.globals[target.global()].address_space;
        let own_type = self.module.target.arch.pointer(space);
        let base = fmt::from_fn(move |f| match target {
            RelocationTarget::Global(global) => self.global_name(global).fmt(f),
            RelocationTarget::Block(function, label) => match &self.labels {
                // This is what LLVM makes of the address of a block that it has deleted.
                Some(labels) if !labels.contains(&(function, label)) => scalar(ty, &[1]).fmt(f),
                _ => write!(f, "blockaddress({}, %label{})", self.global_name(function), label.0),
            },
        });
        let moved = fmt::from_fn(move |f| match offset {
            0 => base.fmt(f),
            _ => write!(f, "getelementptr (i8, {own_type} {base}, i64 {offset})"),
        });
        fmt::from_fn(move |f| match ty.kind() {
            _ if ty == own_type => moved.fmt(f),
            TypeKind::Ptr { .. } => write!(f, "addrspacecast ({own_type} {moved} to {ty})"),
            _ => write!(f, "ptrtoint ({own_type} {moved} to {ty})"),
        })
    }

    fn relocation(&self, f: &mut fmt::Formatter, ty: Type, field: &Relocation) -> fmt::Result {
        let Some(base) = field.relative_to else {
            return self.address(ty, field.target, field.addend).fmt(f);
        };
        let target = self.address(Type::I64, field.target, field.addend);
        let difference = format!("sub (i64 {target}, i64 {})", self.address(Type::I64, base, 0));
        match ty {
            Type::I64 => difference.fmt(f),
            _ => write!(
                f,
                "{} (i64 {difference} to {ty})",
                if ty.is_ptr() { "inttoptr" } else { "trunc" }
            ),
        }
    }

    /// The type and the value of a variable, and whether the type is still `ty`. It is not if the
    /// data does not follow `ty`, as when a pass has put an address into an array of bytes.
    pub(super) fn initializer(&self, ty: Type, data: &Data) -> (String, bool) {
        let mut typed = Initializer {
            printer: self,
            data,
            shown: Cell::new(0),
            has_wide_integer: Cell::new(false),
        };
        let text = typed.typed(ty, 0).to_string();
        let set_bits: usize = data.bytes.iter().map(|byte| byte.count_ones() as usize).sum();
        // LLVM 22 would lay out a type from an older module differently if it holds a wide integer.
        let is_old = self.module.types.max_int_align() != self.module.target.max_int_align();
        if typed.shown.get() == set_bits + data.relocations.len()
            && !(is_old && typed.has_wide_integer.get())
        {
            return (text, true);
        }
        typed.shown = Cell::new(0);
        (
            typed.typed(self.type_following(data, self.module.types.alloc_size(ty)), 0).to_string(),
            false,
        )
    }

    /// A packed struct with a field for each relocation and an array of bytes for each gap.
    fn type_following(&self, data: &Data, size: u64) -> Type {
        let types = &self.module.types;
        let bytes = |len| types.array(Type::I8, len).filter(|_| len > 0);
        let (mut fields, mut end) = (Vec::new(), 0);
        for field in &data.relocations {
            fields.extend(bytes(field.offset - end));
            fields.push(Type::int(u32::from(field.size) * 8));
            end = field.offset + u64::from(field.size);
        }
        fields.extend(bytes(size - end));
        types.structure(None, &fields, true).expect("it is as large as a type that exists")
    }
}

struct Initializer<'a> {
    printer: &'a Printer<'a>,
    data: &'a Data,
    /// How many set bits and relocations the text accounts for.
    shown: Cell<usize>,
    has_wide_integer: Cell<bool>,
}

impl Initializer<'_> {
    fn typed(&self, ty: Type, offset: u64) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{} ", self.printer.ty(ty))?;
            self.value(f, ty, offset)
        })
    }

    fn account(&self, count: u32) {
        self.shown.set(self.shown.get() + count as usize);
    }

    fn value(&self, f: &mut fmt::Formatter, ty: Type, offset: u64) -> fmt::Result {
        let types = &self.printer.module.types;
        let size = types.store_size(ty);
        let stored = self.data.bytes.get(offset as usize..).unwrap_or_default();
        let stored = &stored[..stored.len().min(size as usize)];
        let relocations = self.data.relocations_in(offset, size);
        match types.aggregate(ty) {
            _ if ty.is_scalar() => self.scalar(f, ty, offset, 0),
            _ if relocations.is_empty() && stored.iter().all(|&byte| byte == 0) => {
                f.write_str("zeroinitializer")
            }
            Some(Aggregate::Array { element: Type::I8, .. }) if relocations.is_empty() => {
                stored.iter().for_each(|byte| self.account(byte.count_ones()));
                let bytes = (offset..offset + size).map(|at| self.data.byte(at));
                write!(f, "c\"{}\"", escaped(bytes, is_string_byte))
            }
            Some(_) => {
                let members = (0..).map_while(|index| types.member(ty, index));
                self.printer.bracketed(f, ty, members.map(|(ty, at)| self.typed(ty, offset + at)))
            }
            None => {
                let lanes = (0..ty.lanes()).map(|lane| {
                    let bit = lane * ty.scalar_bits();
                    fmt::from_fn(move |f| {
                        write!(f, "{} ", ty.scalar())?;
                        self.scalar(f, ty.scalar(), offset + u64::from(bit / 8), bit % 8)
                    })
                });
                write!(f, "<{}>", commas(lanes))
            }
        }
    }

    fn scalar(&self, f: &mut fmt::Formatter, ty: Type, offset: u64, shift: u32) -> fmt::Result {
        if let [field] = self.data.relocations_in(offset, 1)
            && (field.offset, u32::from(field.size) * 8) == (offset, ty.bits())
            && !ty.is_float()
        {
            self.account(1);
            return self.printer.relocation(f, ty, field);
        }
        self.has_wide_integer.update(|seen| seen || ty.is_int() && ty.bits() > 64);
        let word = |index: u32| {
            let start = offset + 8 * u64::from(index);
            let bytes =
                u128::from_le_bytes(std::array::from_fn(|i| self.data.byte(start + i as u64)));
            (bytes >> shift) as u64 & u64::MAX >> (64 * (index + 1)).saturating_sub(ty.bits())
        };
        let words: Vec<_> = (0..ty.bits().div_ceil(64)).map(word).collect();
        words.iter().for_each(|word| self.account(word.count_ones()));
        scalar(ty, &words).fmt(f)
    }
}
