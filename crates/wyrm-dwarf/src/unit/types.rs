//! The entries of types and their parts.

use gimli::constants::{self as dw, DwAt, DwTag};
use wyrm_ir::debug::expression::{CONSTU, DEREF, MINUS, PLUS};
use wyrm_ir::debug::flags;
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, MetadataId, MetadataNode};
use wyrm_object::{FixupKind, SymbolId};

use super::Unit;
use crate::entries::{EntryId, LAST};
use crate::location::can_express;
use crate::sources::MAX_DEPTH;

/// The flags that are attributes of the same name, for whatever has them.
const PLAIN_FLAGS: [(u64, DwAt); 9] = [
    (flags::FORWARD_DECLARATION, dw::DW_AT_declaration),
    (flags::ARTIFICIAL, dw::DW_AT_artificial),
    (flags::EXPLICIT, dw::DW_AT_explicit),
    (flags::VECTOR, dw::DW_AT_GNU_vector),
    (flags::LVALUE_REFERENCE, dw::DW_AT_reference),
    (flags::RVALUE_REFERENCE, dw::DW_AT_rvalue_reference),
    (flags::EXPORTS_SYMBOLS, dw::DW_AT_export_symbols),
    (flags::NO_RETURN, dw::DW_AT_noreturn),
    (flags::ENUM_CLASS, dw::DW_AT_enum_class),
];

fn tag_of(node: &MetadataNode, default: DwTag) -> DwTag {
    match node.number(Field::Tag) as u16 {
        0 => default,
        tag => DwTag(tag),
    }
}

impl Unit<'_> {
    pub(super) fn describe_type(&mut self, node: &MetadataNode, entry: EntryId, parent: EntryId) {
        let default = match node.debug_kind() {
            Some(DebugKind::DerivedType) => return self.derived(node, entry, parent),
            Some(DebugKind::CompositeType) => return self.composite(node, entry, parent),
            Some(DebugKind::SubroutineType) => return self.function_type(node, entry, parent),
            Some(DebugKind::StringType) => dw::DW_TAG_string_type,
            _ => dw::DW_TAG_base_type,
        };
        let tag = tag_of(node, default);
        self.out.begin(entry, tag, parent, LAST);
        self.string(dw::DW_AT_name, node, Field::Name);
        if tag != dw::DW_TAG_unspecified_type {
            self.out.nonzero(dw::DW_AT_encoding, node.number(Field::Encoding));
            self.out.number(dw::DW_AT_byte_size, node.number(Field::Size).div_ceil(8));
            self.out.nonzero(dw::DW_AT_bit_size, node.number(Field::DataSize));
        }
    }

    #[inline]
    pub(super) fn common_flags(&mut self, bits: u64) {
        if bits & !flags::PROTOTYPED == 0 {
            return;
        }
        PLAIN_FLAGS.iter().for_each(|&(flag, name)| self.out.flag(name, bits & flag != 0));
        // DWARF counts from public to private, and LLVM the other way.
        self.out.nonzero(dw::DW_AT_accessibility, (4 - (bits & flags::ACCESS)) % 4);
    }

    fn function_type(&mut self, node: &MetadataNode, entry: EntryId, parent: EntryId) {
        let types = self.node(node, Field::Types).map_or(&[][..], MetadataNode::operands);
        self.out.begin(entry, dw::DW_TAG_subroutine_type, parent, LAST);
        if let Some(result) = types.first().and_then(|&ty| self.entry(ty?)) {
            self.out.reference(dw::DW_AT_type, result);
        }
        self.out.flag(dw::DW_AT_prototyped, self.is_c && !matches!(types, [_, None]));
        self.common_flags(node.number(Field::Flags));
        self.parameter_types(types, entry);
    }

    pub(super) fn parameter_types(&mut self, signature: &[Option<MetadataId>], parent: EntryId) {
        for &parameter in signature.iter().skip(1) {
            let Some((id, ty)) = parameter.and_then(|id| Some((id, self.entry(id)?))) else {
                self.begin_child(parent, dw::DW_TAG_unspecified_parameters);
                continue;
            };
            self.begin_child(parent, dw::DW_TAG_formal_parameter);
            self.out.reference(dw::DW_AT_type, ty);
            self.common_flags(self.nodes[id].number(Field::Flags) & flags::ARTIFICIAL);
        }
    }

    fn derived(&mut self, node: &MetadataNode, entry: EntryId, parent: EntryId) {
        let (tag, bits) = (tag_of(node, dw::DW_TAG_typedef), node.number(Field::Flags));
        self.out.begin(entry, tag, parent, LAST);
        self.name_and_place(node);
        let base = if tag == dw::DW_TAG_friend { dw::DW_AT_friend } else { dw::DW_AT_type };
        self.link(base, node, Field::BaseType);
        match tag {
            _ if bits & flags::STATIC_MEMBER != 0 => {
                self.out.flag(dw::DW_AT_external, true);
                self.out.flag(dw::DW_AT_declaration, true);
                let (value, ty) = (node.node(Field::ExtraData), node.node(Field::BaseType));
                self.constant(dw::DW_AT_const_value, value, ty);
            }
            dw::DW_TAG_member if bits & flags::BIT_FIELD != 0 => {
                self.out.number(dw::DW_AT_bit_size, node.number(Field::Size));
                self.out.number(dw::DW_AT_data_bit_offset, node.number(Field::Offset));
            }
            // The virtual table holds the base's offset, this far before the address point.
            dw::DW_TAG_inheritance if bits & flags::VIRTUAL != 0 => {
                let words = [DEREF, CONSTU, node.number(Field::Offset), MINUS, DEREF, PLUS];
                self.out.expression(dw::DW_AT_data_member_location, |out| {
                    out.operation(dw::DW_OP_dup);
                    out.compute(&words, &[]);
                });
                self.out.number(dw::DW_AT_virtuality, dw::DW_VIRTUALITY_virtual.0);
            }
            dw::DW_TAG_member | dw::DW_TAG_inheritance => {
                self.out.number(dw::DW_AT_data_member_location, node.number(Field::Offset) / 8);
            }
            dw::DW_TAG_ptr_to_member_type => {
                self.link(dw::DW_AT_containing_type, node, Field::ExtraData);
            }
            dw::DW_TAG_typedef => {
                self.out.nonzero(dw::DW_AT_alignment, node.number(Field::Align) / 8)
            }
            _ => return,
        }
        self.common_flags(bits);
    }

    fn composite(&mut self, node: &MetadataNode, entry: EntryId, parent: EntryId) {
        let (tag, bits) = (tag_of(node, dw::DW_TAG_structure_type), node.number(Field::Flags));
        self.out.begin(entry, tag, parent, LAST);
        self.name_and_place(node);
        self.link(dw::DW_AT_type, node, Field::BaseType);
        self.link(dw::DW_AT_containing_type, node, Field::VtableHolder);
        self.common_flags(bits);
        let has_size = match tag {
            dw::DW_TAG_array_type => bits & flags::VECTOR != 0,
            dw::DW_TAG_variant_part => false,
            _ => bits & flags::FORWARD_DECLARATION == 0,
        };
        if has_size {
            self.out.number(dw::DW_AT_byte_size, node.number(Field::Size).div_ceil(8));
            self.out.nonzero(dw::DW_AT_alignment, node.number(Field::Align) / 8);
        }
        if bits & (flags::PASS_BY_VALUE | flags::PASS_BY_REFERENCE) != 0 {
            let by_value = bits & flags::PASS_BY_VALUE != 0;
            let passing =
                if by_value { dw::DW_CC_pass_by_value } else { dw::DW_CC_pass_by_reference };
            self.out.number(dw::DW_AT_calling_convention, passing.0);
        }
        if tag == dw::DW_TAG_variant_part {
            return self.variants(node, entry);
        }
        self.list(node, Field::Elements).for_each(|element| self.element(element, entry));
        self.template_parameters(node, entry);
    }

    /// Describes a part of the composite type `parent`.
    fn element(&mut self, id: MetadataId, parent: EntryId) {
        let node = &self.nodes[id];
        match node.debug_kind() {
            Some(DebugKind::DerivedType)
                if node.number(Field::Flags) & flags::STATIC_MEMBER == 0 =>
            {
                let entry = self.out.reserve();
                self.derived(node, entry, parent);
            }
            Some(DebugKind::Enumerator) => {
                self.begin_child(parent, dw::DW_TAG_enumerator);
                self.string(dw::DW_AT_name, node, Field::Name);
                let value = match node.field(Field::Value) {
                    Some(FieldValue::Wide(value)) => **value,
                    _ => 0,
                };
                self.out.integer(dw::DW_AT_const_value, value, node.number(Field::IsUnsigned) == 0);
            }
            Some(DebugKind::Subrange | DebugKind::GenericSubrange) => {
                self.begin_child(parent, dw::DW_TAG_subrange_type);
                self.bound(dw::DW_AT_lower_bound, node, Field::LowerBound);
                self.bound(dw::DW_AT_count, node, Field::Count);
                self.bound(dw::DW_AT_upper_bound, node, Field::UpperBound);
                self.bound(dw::DW_AT_byte_stride, node, Field::Stride);
            }
            _ => _ = self.entry_within(id, Some(parent)),
        }
    }

    fn bound(&mut self, name: DwAt, node: &MetadataNode, field: Field) {
        let number = match node.field(field) {
            Some(&FieldValue::Number(number)) => Some(number),
            _ => self.node(node, field).and_then(MetadataNode::as_u64),
        };
        match (number, self.expression(node, field)) {
            // That of an array of unknown length.
            (Some(u64::MAX), _) if field == Field::Count => {}
            (Some(number), _) => self.out.integer(name, (number as i64).into(), true),
            (_, Some(words)) if can_express(words, 0) => {
                self.out.expression(name, |out| out.compute(words, &[]));
            }
            _ => self.link(name, node, field),
        }
    }

    /// The alternatives of a tagged union. One without a value is chosen if no other is.
    fn variants(&mut self, node: &MetadataNode, part: EntryId) {
        let tag = self.node(node, Field::Discriminator);
        if let Some(tag) = tag {
            let entry = self.out.reserve();
            self.out.reference(dw::DW_AT_discr, entry);
            self.derived(tag, entry, part);
        }
        for member in self.list(node, Field::Elements) {
            let variant = self.begin_child(part, dw::DW_TAG_variant);
            let value = self.nodes[member].node(Field::ExtraData);
            self.constant(
                dw::DW_AT_discr_value,
                value,
                tag.and_then(|it| it.node(Field::BaseType)),
            );
            self.element(member, variant);
        }
    }

    pub(super) fn template_parameters(&mut self, node: &MetadataNode, parent: EntryId) {
        for parameter in self.list(node, Field::TemplateParams) {
            let pack = self.template_parameter(parameter, parent);
            for member in self.list(&self.nodes[parameter], Field::Value) {
                self.template_parameter(member, pack);
            }
        }
    }

    fn template_parameter(&mut self, id: MetadataId, parent: EntryId) -> EntryId {
        let node = &self.nodes[id];
        let tag = match node.debug_kind() {
            Some(DebugKind::TemplateValueParameter) => dw::DW_TAG_template_value_parameter,
            _ => dw::DW_TAG_template_type_parameter,
        };
        let entry = self.begin_child(parent, tag_of(node, tag));
        self.string(dw::DW_AT_name, node, Field::Name);
        self.link(dw::DW_AT_type, node, Field::Type);
        self.out.flag(dw::DW_AT_default_value, node.number(Field::Defaulted) != 0);
        self.string(dw::DW_AT_GNU_template_name, node, Field::Value);
        self.constant(dw::DW_AT_const_value, node.node(Field::Value), node.node(Field::Type));
        if let Some(&MetadataNode::Global(global)) = self.node(node, Field::Value)
            && self.module.globals[global].is_emitted()
        {
            self.out.expression(dw::DW_AT_location, |out| {
                out.operation(dw::DW_OP_addr);
                out.hole(FixupKind::Absolute64, SymbolId(global.0).into(), 0);
                out.operation(dw::DW_OP_stack_value);
            });
        }
        entry
    }

    /// Adds a scalar of the source type `ty`, if `value` is one.
    fn constant(&mut self, name: DwAt, value: Option<MetadataId>, ty: Option<MetadataId>) {
        let Some(&MetadataNode::Scalar { ty: machine, words }) = value.map(|id| &self.nodes[id])
        else {
            return;
        };
        let inward = |&id: &MetadataId| self.nodes[id].node(Field::BaseType);
        let base = std::iter::successors(ty, inward).take(MAX_DEPTH).last();
        let encoding = dw::DwAte(base.map_or(0, |id| self.nodes[id].number(Field::Encoding)) as u8);
        let is_signed =
            machine.is_int() && matches!(encoding, dw::DW_ATE_signed | dw::DW_ATE_signed_char);
        let bits = i128::from(words[1]) << 64 | i128::from(words[0]);
        let unused = if is_signed { 128 - machine.bits() } else { 0 };
        self.out.integer(name, bits << unused >> unused, is_signed);
    }
}
