//! Constants as LLVM's trees, and initializers, which are turned from bytes back into those.

use smallvec::SmallVec;
use wyrm_ir::target::space;
use wyrm_ir::{
    Aggregate, Align, BlockLabel, Data, Function, Global, GlobalId, GlobalKind, Opcode, Relocation,
    RelocationTarget, Retention, Structor, Type, Value, Variable,
};

use super::Context;
use crate::vocabulary::is_plain_number;

/// An initializer that ends in more zeros than this does not spell them out one by one.
const MAX_TRAILING_ZEROS: u64 = 1 << 16;

#[derive(PartialEq)]
pub struct Constant<'a> {
    pub ty: Type,
    pub form: Form<'a>,
}

#[derive(PartialEq)]
pub enum Form<'a> {
    /// An integer, a float or a null pointer, least significant word first.
    Scalar(SmallVec<[u64; 2]>),
    Zero,
    Undef,
    Poison,
    /// The start of an array of numbers of this type, whose rest is zero.
    Numbers(Type, &'a [u8]),
    Members(Vec<Constant<'a>>),
    Global(GlobalId),
    /// A function that the module need not declare.
    Library(&'a str),
    Block(GlobalId, BlockLabel),
    /// A pointer plus a number of bytes.
    Offset(Box<Constant<'a>>, i64),
    Cast(Opcode, Box<Constant<'a>>),
    Difference(Box<[Constant<'a>; 2]>),
}

/// One of the lists that LLVM keeps in an `appending` variable.
pub struct List {
    pub name: &'static str,
    pub section: Option<&'static str>,
    pub value: Constant<'static>,
}

impl Constant<'_> {
    /// An integer, a float or a pointer.
    pub fn scalar(ty: Type, words: &[u64]) -> Self {
        if ty.is_ptr() && words[0] != 0 {
            return Self::scalar(Type::int(ty.bits()), words).cast(Opcode::IntToPtr, ty);
        }
        Self { ty, form: Form::Scalar(words.into()) }
    }

    fn cast(self, opcode: Opcode, ty: Type) -> Self {
        if self.ty == ty { self } else { Self { ty, form: Form::Cast(opcode, Box::new(self)) } }
    }
}

/// The elements of a [`Form::Numbers`] that takes `size` bytes.
pub fn numbers(element: Type, start: &[u8], size: u64) -> impl Iterator<Item = u64> {
    let width = element.bits() as usize / 8;
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
    start.chunks(width).map(number).chain(std::iter::repeat(0)).take(size as usize / width)
}

impl Context<'_> {
    /// `target + offset`, as a pointer or an integer of type `ty`.
    pub fn address(&self, ty: Type, target: RelocationTarget, offset: i64) -> Constant<'static> {
        let form = match target {
            RelocationTarget::Global(global) => Form::Global(global),
            RelocationTarget::Block(function, label) => match &self.labels {
                // This is what LLVM makes of the address of a block that it has deleted.
                Some(labels) if !labels.contains(&(function, label)) => {
                    Constant::scalar(Type::PTR, &[1]).form
                }
                _ => Form::Block(function, label),
            },
        };
        let mut address = Constant { ty: self.pointer_to(target.global()), form };
        if offset != 0 {
            address = Constant { ty: address.ty, form: Form::Offset(Box::new(address), offset) };
        }
        address.cast(if ty.is_ptr() { Opcode::AddrSpaceCast } else { Opcode::PtrToInt }, ty)
    }

    pub fn global(&self, global: GlobalId) -> Constant<'static> {
        Constant { ty: self.pointer_to(global), form: Form::Global(global) }
    }

    /// What a function's constant is. Any other value is one whose block was deleted.
    pub fn constant<'f>(&self, function: &'f Function, value: Value) -> Constant<'f> {
        let inst = &function[value];
        let form = match inst.opcode {
            _ if let Some(words) = function.as_words(value) => {
                return Constant::scalar(inst.ty, &words);
            }
            _ if let Some((global, offset)) = inst.global() => {
                return self.address(inst.ty, RelocationTarget::Global(global), offset);
            }
            _ if let Some((global, label)) = inst.block_address() => {
                return self.address(inst.ty, RelocationTarget::Block(global, label), 0);
            }
            Opcode::Library => Form::Library(function.library_name(value)),
            Opcode::Zero => Form::Zero,
            Opcode::Undef => Form::Undef,
            Opcode::Composite => {
                let members = function.operands(value).iter();
                Form::Members(members.map(|&member| self.constant(function, member)).collect())
            }
            _ => Form::Poison,
        };
        Constant { ty: inst.ty, form }
    }

    fn relocation(&self, ty: Type, field: &Relocation) -> Constant<'static> {
        let Some(base) = field.relative_to else {
            return self.address(ty, field.target, field.addend);
        };
        let terms = [(field.target, field.addend), (base, 0)];
        let terms = terms.map(|(target, offset)| self.address(Type::I64, target, offset));
        let difference = Constant { ty: Type::I64, form: Form::Difference(Box::new(terms)) };
        difference.cast(if ty.is_ptr() { Opcode::IntToPtr } else { Opcode::Trunc }, ty)
    }

    /// A variable's initializer and alignment. The initializer has a type of its own if the data
    /// does not follow the variable's, as when a pass has put an address into an array of bytes.
    pub fn initializer<'v>(
        &self,
        global: &Global,
        variable: &'v Variable,
    ) -> (Option<Constant<'v>>, Option<Align>) {
        let (Some(data), types) = (&variable.initializer, &self.module.types) else {
            return (None, global.align);
        };
        let is_local_memory =
            self.module.target.arch.is_gpu() && global.address_space == space::LOCAL;
        // Nothing initializes a GPU's local memory, and LLVM refuses a claim that something does.
        if is_local_memory && data.is_undefined {
            return (Some(Constant { ty: variable.ty, form: Form::Undef }), global.align);
        }
        let mut reader = Initializer { context: self, data, shown: 0, is_unfit: false };
        let typed = reader.value(variable.ty, 0);
        let set_bits: usize = data.bytes.iter().map(|byte| byte.count_ones() as usize).sum();
        if reader.shown == set_bits + data.relocations.len() && !reader.is_unfit {
            return (Some(typed), global.align);
        }
        let ty = self.type_following(data, types.alloc_size(variable.ty));
        (Some(reader.value(ty, 0)), global.align.or(Some(types.align(variable.ty))))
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
        let stored = (data.bytes.len() as u64).clamp(end, size);
        let stored = if size - stored > MAX_TRAILING_ZEROS { stored } else { size };
        fields.extend([stored - end, size - stored].into_iter().filter_map(bytes));
        types.structure(None, &fields, true).expect("it is as large as a type that exists")
    }

    /// The lists that are not empty.
    pub fn lists(&self) -> impl Iterator<Item = List> {
        let module = self.module;
        let pointer = |id| self.address(Type::PTR, RelocationTarget::Global(id), 0);
        let structor = |entry: &Structor| Constant {
            ty: module.types.tuple(&[Type::I32, Type::PTR, Type::PTR]),
            form: Form::Members(vec![
                Constant::scalar(Type::I32, &[entry.priority.into()]),
                pointer(entry.function),
                entry.associated.map_or(Constant::scalar(Type::PTR, &[0]), pointer),
            ]),
        };
        let retained = |retention| -> Vec<_> {
            let kept = module.globals.iter().filter(|(_, global)| {
                global.retention == retention && !matches!(global.kind, GlobalKind::Removed)
            });
            kept.map(|(id, _)| pointer(id)).collect()
        };
        let lists = [
            ("llvm.global_ctors", module.constructors.iter().map(structor).collect(), None),
            ("llvm.global_dtors", module.destructors.iter().map(structor).collect(), None),
            ("llvm.used", retained(Retention::Linker), Some("llvm.metadata")),
            ("llvm.compiler.used", retained(Retention::Compiler), Some("llvm.metadata")),
        ];
        lists.into_iter().filter_map(|(name, items, section)| {
            let ty = module.types.array(items.first()?.ty, items.len() as u64)?;
            Some(List { name, section, value: Constant { ty, form: Form::Members(items) } })
        })
    }
}

/// Reads data as a value of some type.
struct Initializer<'c, 'v> {
    context: &'c Context<'c>,
    data: &'v Data,
    /// How many set bits and relocations the value accounts for.
    shown: usize,
    /// Whether the type must give way even if it accounts for all.
    is_unfit: bool,
}

impl<'v> Initializer<'_, 'v> {
    fn value(&mut self, ty: Type, offset: u64) -> Constant<'v> {
        let types = &self.context.module.types;
        let size = types.store_size(ty);
        let stored = self.data.bytes.get(offset as usize..).unwrap_or_default();
        let stored = &stored[..stored.len().min(size as usize)];
        let relocations = self.data.relocations_in(offset, size);
        let form = match types.aggregate(ty) {
            _ if ty.is_scalar() => return self.scalar(ty, offset, 0),
            _ if relocations.is_empty() && stored.iter().all(|&byte| byte == 0) => Form::Zero,
            Some(Aggregate::Array { .. })
                if relocations.is_empty() && size - stored.len() as u64 > MAX_TRAILING_ZEROS =>
            {
                self.is_unfit = true;
                Form::Zero
            }
            Some(&Aggregate::Array { element, .. })
                if relocations.is_empty() && is_plain_number(element) =>
            {
                self.shown += stored.iter().map(|byte| byte.count_ones() as usize).sum::<usize>();
                Form::Numbers(element, stored)
            }
            Some(_) => {
                let members = (0..).map_while(|index| types.member(ty, index));
                Form::Members(members.map(|(ty, at)| self.value(ty, offset + at)).collect())
            }
            None => {
                let starts = (0..ty.lanes()).map(|lane| lane * ty.scalar_bits());
                let lane = |bit| self.scalar(ty.scalar(), offset + u64::from(bit / 8), bit % 8);
                Form::Members(starts.map(lane).collect())
            }
        };
        Constant { ty, form }
    }

    fn scalar(&mut self, ty: Type, offset: u64, shift: u32) -> Constant<'v> {
        if let [field] = self.data.relocations_in(offset, 1)
            && (field.offset, u32::from(field.size) * 8) == (offset, ty.bits())
            && !ty.is_float()
        {
            self.shown += 1;
            return self.context.relocation(ty, field);
        }
        // LLVM 22 would lay out a type from an older module differently if it holds a wide integer.
        let module = self.context.module;
        self.is_unfit |= ty.is_int()
            && ty.bits() > 64
            && module.types.max_int_align() != module.target.max_int_align();
        let word = |index: u32| {
            let start = offset + 8 * u64::from(index);
            let bytes =
                u128::from_le_bytes(std::array::from_fn(|i| self.data.byte(start + i as u64)));
            (bytes >> shift) as u64 & u64::MAX >> (64 * (index + 1)).saturating_sub(ty.bits())
        };
        let words: SmallVec<[u64; 2]> = (0..ty.bits().div_ceil(64)).map(word).collect();
        self.shown += words.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        Constant::scalar(ty, &words)
    }
}
