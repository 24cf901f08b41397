//! The tables of types and of attributes, which grow as the rest of the module mentions them.

use rustc_hash::FxHashMap;
use wyrm_ir::{
    Aggregate, FloatKind, FnAttrs, FnFlags, MemoryKind, Module, ParamAttrs, Signature, SignatureId,
    Type, TypeKind,
};

use super::stream::Encoding::Fixed;
use super::stream::{Abbreviation, BlockKind, Stream, Tail, characters, signed};
use crate::bitcode::codes::{attribute, block, ty};
use crate::express::attributes::{Keywords, of_function, of_param};
use crate::numbering::Numbering;
use crate::vocabulary::attributes::Payload;

const TYPES: BlockKind =
    BlockKind(block::TYPES, &[Abbreviation(ty::STRUCT_NAME, &[], Tail::Array(Fixed(7)))]);

/// The place of a group that is about the function. The result's is 0, and the parameters follow.
const FUNCTION_PLACE: u64 = u32::MAX as u64;

/// The code, the operands and the name of a type.
type TypeRecord<'a> = (u32, Vec<u64>, Option<&'a [u8]>);

pub struct Tables<'a> {
    module: &'a Module,
    /// A type's members come before it.
    types: Numbering<TypeRecord<'a>>,
    value_types: FxHashMap<Type, u64>,
    /// Each starts with its place.
    groups: Numbering<Vec<u64>>,
    lists: Numbering<Vec<u64>>,
    signatures: FxHashMap<(SignatureId, FnFlags), [u64; 2]>,
}

impl<'a> Tables<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (types, value_types, groups, lists, signatures) = Default::default();
        Self { module, types, value_types, groups, lists, signatures }
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) -> u64 {
        self.value_types.get(&ty).copied().unwrap_or_else(|| self.new_type(ty))
    }

    fn new_type(&mut self, new: Type) -> u64 {
        let plain = |code| (code, Vec::new(), None);
        let record = match (new.kind(), self.module.types.aggregate(new)) {
            (_, Some(&Aggregate::Array { element, len })) => {
                (ty::ARRAY, vec![len, self.ty(element)], None)
            }
            (_, Some(Aggregate::Struct(it))) => {
                let fields = it.fields.iter().map(|&field| self.ty(field));
                let code = if it.name.is_some() { ty::NAMED_STRUCT } else { ty::LITERAL_STRUCT };
                (code, [it.packed.into()].into_iter().chain(fields).collect(), it.name.as_deref())
            }
            (_, Some(Aggregate::Opaque { name })) => (ty::OPAQUE, vec![0], Some(&**name)),
            (TypeKind::Void | TypeKind::Aggregate, _) => plain(ty::VOID),
            (TypeKind::Token, _) => plain(ty::TOKEN),
            (TypeKind::Int(bits), _) => (ty::INTEGER, vec![bits.into()], None),
            (TypeKind::Ptr { address_space }, _) => (ty::POINTER, vec![address_space.into()], None),
            (TypeKind::Vector { element, lanes }, _) => {
                (ty::VECTOR, vec![lanes.into(), self.ty(element)], None)
            }
            (TypeKind::Float(kind), _) => plain(match kind {
                FloatKind::Half => ty::HALF,
                FloatKind::BFloat => ty::BFLOAT,
                FloatKind::Single => ty::FLOAT,
                FloatKind::Double => ty::DOUBLE,
                FloatKind::X87 => ty::X86_FP80,
                FloatKind::Quad => ty::FP128,
            }),
        };
        let number = self.types.number(record) as u64;
        self.value_types.insert(new, number);
        number
    }

    /// A parameter without a type is metadata.
    pub fn function_type(
        &mut self,
        result: Type,
        params: impl IntoIterator<Item = Option<Type>>,
        is_variadic: bool,
    ) -> u64 {
        let mut operands = vec![is_variadic.into(), self.ty(result)];
        operands.extend(params.into_iter().map(|param| match param {
            Some(param) => self.ty(param),
            None => self.types.number((ty::METADATA, Vec::new(), None)) as u64,
        }));
        self.types.number((ty::FUNCTION, operands, None)) as u64
    }

    /// The function type, and the attribute list with `extra` added.
    pub fn signature(&mut self, id: SignatureId, extra: FnFlags) -> [u64; 2] {
        if let Some(&known) = self.signatures.get(&(id, extra)) {
            return known;
        }
        let signature: &Signature = &self.module.signatures[id];
        let params = signature.fixed_params().iter().map(|param| Some(param.ty));
        let ty =
            self.function_type(signature.result.ty, params, signature.variadic_after.is_some());
        let places = [&signature.result].into_iter().chain(&signature.params);
        let list = self.attributes(&signature.attrs, extra, places.map(|place| &place.attrs));
        self.signatures.insert((id, extra), [ty, list]);
        [ty, list]
    }

    /// One more than the number of a list, or 0 if it would be empty. `places` starts with the result.
    pub fn attributes<'p>(
        &mut self,
        attrs: &FnAttrs,
        extra: FnFlags,
        places: impl IntoIterator<Item = &'p ParamAttrs>,
    ) -> u64 {
        let mut own = self.group(FUNCTION_PLACE, of_function(attrs, extra));
        for (key, value) in &attrs.strings {
            own.push(if value.is_empty() {
                attribute::STRING
            } else {
                attribute::STRING_WITH_VALUE
            });
            for text in [Some(key), (!value.is_empty()).then_some(value)].into_iter().flatten() {
                own.extend(characters(text.as_bytes()).chain([0]));
            }
        }
        let mut groups = vec![own];
        groups.extend((0..).zip(places).map(|(place, attrs)| self.group(place, of_param(attrs))));
        groups.retain(|group| group.len() > 1);
        let list: Vec<_> = groups.into_iter().map(|it| self.groups.number(it) as u64 + 1).collect();
        if list.is_empty() { 0 } else { self.lists.number(list) as u64 + 1 }
    }

    fn group(&mut self, place: u64, keywords: Keywords) -> Vec<u64> {
        use attribute::*;
        let mut group = vec![place];
        for (attribute, payload) in keywords {
            let code = attribute.code;
            match payload {
                Payload::None | Payload::Range(None) => group.extend([PLAIN, code]),
                Payload::Number(number) => group.extend([WITH_NUMBER, code, number]),
                Payload::Type(ty) => group.extend([WITH_TYPE, code, self.ty(ty)]),
                Payload::Memory(effects) => {
                    // LLVM has two more kinds, which only some targets tell apart from the rest.
                    let kinds = MemoryKind::ALL.into_iter().chain([MemoryKind::Other; 2]);
                    let bits =
                        kinds.rfold(0, |all, it| all << 2 | u64::from(effects.on(it).bits()));
                    group.extend([WITH_NUMBER, code, 1 << 56 | bits]);
                }
                Payload::Range(Some(range)) => {
                    let (width, bounds) = (range.start.width(), [range.start, range.end]);
                    group.extend([WITH_RANGE, code, width.into()]);
                    if width <= 64 {
                        group.extend(bounds.map(|bound| signed(bound.signed() as i64)));
                    } else {
                        group.push(2 << 32 | 2);
                        let words = bounds.map(|it| [it.unsigned(), it.unsigned() >> 64]);
                        group.extend(words.as_flattened().iter().map(|&word| signed(word as i64)));
                    }
                }
            }
        }
        group
    }

    pub fn write(&self, stream: &mut Stream) {
        stream.single_block(TYPES, |stream| {
            stream.record(ty::COUNT, &[self.types.items().len() as u64]);
            for (code, operands, name) in self.types.items() {
                name.inspect(|name| stream.string(ty::STRUCT_NAME, name));
                stream.record(*code, operands);
            }
        });
        stream.block(BlockKind(block::ATTRIBUTE_GROUPS, &[]), |stream| {
            for (number, group) in (1..).zip(self.groups.items()) {
                stream.record(attribute::GROUP, &[&[number], &group[..]].concat());
            }
        });
        stream.block(BlockKind(block::ATTRIBUTE_LISTS, &[]), |stream| {
            self.lists.items().iter().for_each(|list| stream.record(attribute::LIST, list));
        });
    }
}
