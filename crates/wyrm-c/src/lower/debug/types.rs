//! Describes C's types. A type gets its node when it is first mentioned, and its contents later.

use wyrm_ir::debug::flags;
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, MetadataId, MetadataNode};
use wyrm_preprocess::Name;

use super::{Describer, Node};
use crate::types::{EnumId, FunctionType, Length, Qualifiers, Rank, RecordId, Type, TypeKind};

const QUALIFIERS: [(Qualifiers, gimli::DwTag); 4] = [
    (Qualifiers::CONST, gimli::DW_TAG_const_type),
    (Qualifiers::VOLATILE, gimli::DW_TAG_volatile_type),
    (Qualifiers::RESTRICT, gimli::DW_TAG_restrict_type),
    (Qualifiers::ATOMIC, gimli::DW_TAG_atomic_type),
];

fn tagged(tag: gimli::DwTag) -> Node {
    Node::new().number(Field::Tag, tag.0)
}

impl Describer<'_> {
    /// `None` for plain `void`.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Option<MetadataId> {
        let types = &self.source.unit.types;
        let decoration = types.decoration(ty);
        // A typedef's own qualifiers are described within it.
        let ty = match decoration.typedef_name {
            Name::EMPTY if types.is_void(ty) && ty.qualifiers().is_empty() => return None,
            Name::EMPTY => ty,
            _ => ty.unqualified().with(ty.qualifiers() - decoration.aliased.qualifiers()),
        };
        Some(*self.types.entry(ty).or_insert_with(|| {
            let node = self.metadata.nodes.push(MetadataNode::Dropped);
            self.pending.push((ty, node));
            node
        }))
    }

    /// The enumerations whose constants are used, though perhaps not their types.
    pub(super) fn used_enums(&mut self) -> Vec<Option<MetadataId>> {
        let enums = self.source.unit.types.enums.as_slice().iter();
        enums.filter_map(|it| it.used_as).map(|ty| self.ty(ty)).collect()
    }

    pub(super) fn fill_types(&mut self) {
        while let Some((ty, id)) = self.pending.pop() {
            let (kind, node) = self.contents(ty, id);
            self.metadata.nodes[id] = node.finish(kind);
        }
    }

    fn contents(&mut self, ty: Type, id: MetadataId) -> (DebugKind, Node) {
        let types = &self.source.unit.types;
        let (decoration, bits) = (types.decoration(ty), 8 * types.size(ty));
        if let Some(&(first, tag)) = QUALIFIERS.iter().find(|it| ty.qualifiers().contains(it.0)) {
            let rest = self.ty(ty.unqualified().with(ty.qualifiers() - first));
            return (DebugKind::DerivedType, tagged(tag).with(Field::BaseType, rest));
        } else if decoration.typedef_name != Name::EMPTY {
            let node = self.declared_at(decoration.typedef_name, decoration.span);
            let node = node.number(Field::Tag, gimli::DW_TAG_typedef.0);
            return (
                DebugKind::DerivedType,
                node.with(Field::BaseType, self.ty(decoration.aliased)),
            );
        }
        let encoding = match types.kind(ty) {
            TypeKind::Pointer(pointee) => {
                let node =
                    tagged(gimli::DW_TAG_pointer_type).with(Field::BaseType, self.ty(pointee));
                return (DebugKind::DerivedType, node.number(Field::Size, bits));
            }
            TypeKind::Function(function) => {
                return (DebugKind::SubroutineType, self.function_type(types[function]));
            }
            TypeKind::Array(element, length) => {
                return (DebugKind::CompositeType, self.array(element, length, bits));
            }
            TypeKind::Vector(lane, count) => {
                let node = self.array(lane, Length::Fixed(count.into()), bits);
                return (DebugKind::CompositeType, node.number(Field::Flags, flags::VECTOR));
            }
            TypeKind::Record(record) => return (DebugKind::CompositeType, self.record(record, id)),
            TypeKind::Enum(inner) => return (DebugKind::CompositeType, self.enumeration(inner)),
            TypeKind::Int(int) => match (int.rank, int.is_signed) {
                (Rank::Bool, _) => gimli::DW_ATE_boolean,
                (Rank::PlainChar | Rank::Char, true) => gimli::DW_ATE_signed_char,
                (Rank::PlainChar | Rank::Char, false) => gimli::DW_ATE_unsigned_char,
                (_, true) => gimli::DW_ATE_signed,
                (_, false) => gimli::DW_ATE_unsigned,
            },
            TypeKind::Float(_) => gimli::DW_ATE_float,
            TypeKind::Complex(part) if types.is_float(part) => gimli::DW_ATE_complex_float,
            // GCC's choice for complex integers.
            TypeKind::Complex(_) => gimli::DW_ATE_lo_user,
            TypeKind::NullPointer | TypeKind::Void | TypeKind::Error => gimli::DW_ATE_unsigned,
        };
        // Debuggers know complex types by the names that GCC gives them.
        let name = types.spell(ty, self.source.names).replace("_Complex", "complex");
        let node = Node::new().with(Field::Name, self.metadata.add_string(name.as_bytes()));
        (DebugKind::BasicType, node.number(Field::Size, bits).number(Field::Encoding, encoding.0))
    }

    fn function_type(&mut self, function: FunctionType) -> Node {
        let parameters = &self.source.unit.types[function.parameters];
        let mut types = Vec::with_capacity(parameters.len() + 2);
        types.extend([&function.result].into_iter().chain(parameters).map(|&ty| self.ty(ty)));
        types.extend((function.is_variadic || !function.has_prototype).then_some(None));
        Node::new().with(Field::Types, self.metadata.add_tuple(types))
    }

    fn array(&mut self, element: Type, length: Length, bits: u64) -> Node {
        let count = match length {
            Length::Fixed(count) => count.into(),
            Length::Variable(vla) if let Some(&variable) = self.lengths.get(&vla) => {
                variable.into()
            }
            _ => u64::MAX.into(),
        };
        let range = self.add(DebugKind::Subrange, Node::new().always(Field::Count, count));
        (tagged(gimli::DW_TAG_array_type).with(Field::BaseType, self.ty(element)))
            .number(Field::Size, bits)
            .with(Field::Elements, self.metadata.add_tuple([Some(range)]))
    }

    fn record(&mut self, id: RecordId, scope: MetadataId) -> Node {
        let types = &self.source.unit.types;
        let record = &types[id];
        let tag =
            if record.is_union { gimli::DW_TAG_union_type } else { gimli::DW_TAG_structure_type };
        let node = self.declared_at(record.name, record.span).number(Field::Tag, tag.0);
        if !record.is_complete {
            return node.number(Field::Flags, flags::FORWARD_DECLARATION);
        }
        let mut members = Vec::with_capacity(record.fields().len());
        for field in record.fields().map(|id| &types[id]).filter(|field| !field.is_padding()) {
            let bits = field.bit_field.map_or(8 * types.size(field.ty), |bits| bits.width.into());
            let mut member = (self.declared_at(field.name, field.span))
                .number(Field::Tag, gimli::DW_TAG_member.0)
                .with(Field::BaseType, self.ty(field.ty))
                .number(Field::Offset, field.bit_offset())
                .number(Field::Size, bits)
                .with(Field::Scope, scope);
            if field.bit_field.is_some() {
                let storage =
                    MetadataNode::Scalar { ty: wyrm_ir::Type::I64, words: [8 * field.offset, 0] };
                member = member.number(Field::Flags, flags::BIT_FIELD);
                member = member.with(Field::ExtraData, self.metadata.nodes.push(storage));
            }
            members.push(Some(self.add(DebugKind::DerivedType, member)));
        }
        node.number(Field::Size, 8 * record.size)
            .with(Field::Elements, self.metadata.add_tuple(members))
    }

    fn enumeration(&mut self, id: EnumId) -> Node {
        let types = &self.source.unit.types;
        let node = self.declared_at(types[id].name, types[id].span);
        let node = node.number(Field::Tag, gimli::DW_TAG_enumeration_type.0);
        let Some(underlying) = types[id].underlying else {
            return node.number(Field::Flags, flags::FORWARD_DECLARATION);
        };
        let is_signed = types.is_signed(underlying);
        let describe = |&(name, value): &(Name, wyrm_ir::Int)| {
            let value = if is_signed { value.signed() } else { value.unsigned() as i128 };
            let node = Node::new().with(Field::Name, self.name(name));
            let node = node.always(Field::Value, FieldValue::Wide(value.into()));
            Some(self.add(DebugKind::Enumerator, node.number(Field::IsUnsigned, !is_signed)))
        };
        let enumerators: Vec<_> = types[id].enumerators.iter().map(describe).collect();
        (node.with(Field::BaseType, self.ty(underlying)))
            .number(Field::Size, 8 * types.size(underlying))
            .with(Field::Elements, self.metadata.add_tuple(enumerators))
    }
}
