//! The note that tells the runtime how to launch each kernel. It is MessagePack.

use rmpv::Value as Node;
use wyrm_ir::target::space;
use wyrm_ir::{KernelArgument, KernelNote, Module, Param, ParamFlags};
use wyrm_object::Chunk;

use super::usage::MAX_WORKGROUP_SIZE;
use super::{Kernel, Version, target_name};
use crate::abi::{Inputs, hidden_offset};

const NT_AMDGPU_METADATA: u64 = 32;

/// The offset, size and kind of the hidden arguments that the runtime is to fill in.
const HIDDEN: [(u64, u64, &str); 14] = [
    (0, 4, "hidden_block_count_x"),
    (4, 4, "hidden_block_count_y"),
    (8, 4, "hidden_block_count_z"),
    (12, 2, "hidden_group_size_x"),
    (14, 2, "hidden_group_size_y"),
    (16, 2, "hidden_group_size_z"),
    (18, 2, "hidden_remainder_x"),
    (20, 2, "hidden_remainder_y"),
    (22, 2, "hidden_remainder_z"),
    (40, 8, "hidden_global_offset_x"),
    (48, 8, "hidden_global_offset_y"),
    (56, 8, "hidden_global_offset_z"),
    (64, 2, "hidden_grid_dims"),
    (120, 4, "hidden_dynamic_lds_size"),
];
const HIDDEN_BEFORE_5: [(u64, u64, &str); 7] = [
    (0, 8, "hidden_global_offset_x"),
    (8, 8, "hidden_global_offset_y"),
    (16, 8, "hidden_global_offset_z"),
    (24, 8, "hidden_none"),
    (32, 8, "hidden_none"),
    (40, 8, "hidden_none"),
    (48, 8, "hidden_none"),
];

fn text(bytes: impl AsRef<[u8]>) -> Node {
    String::from_utf8_lossy(bytes.as_ref()).into()
}

fn number(value: impl Into<u64>) -> Node {
    value.into().into()
}

fn numbers(values: impl IntoIterator<Item = impl Into<u64>>) -> Node {
    values.into_iter().map(number).collect()
}

fn map(mut fields: Vec<(&str, Node)>) -> Node {
    fields.sort_by_key(|field| field.0);
    Node::Map(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

pub(super) fn write(chunk: &mut Chunk, module: &Module, kernels: &[Kernel], version: Version) {
    let mut bytes = Vec::new();
    let document = vec![
        (
            "amdhsa.kernels",
            Node::Array(kernels.iter().map(|kernel| describe(module, kernel, version)).collect()),
        ),
        ("amdhsa.target", text(target_name())),
        ("amdhsa.version", numbers([1u8, if version.0 < 5 { 1 } else { 2 }])),
    ];
    rmpv::encode::write_value(&mut bytes, &map(document)).expect("memory can be written");
    chunk.align(4);
    [7, bytes.len() as u64, NT_AMDGPU_METADATA].into_iter().for_each(|word| chunk.integer(word, 4));
    chunk.bytes(b"AMDGPU\0\0");
    chunk.bytes(&bytes);
    chunk.zeros(bytes.len().wrapping_neg() as u64 % 4);
}

fn describe(module: &Module, kernel: &Kernel, version: Version) -> Node {
    let Kernel { function, facts, usage, .. } = kernel;
    let signature = &module.signatures[function.signature];
    let places = signature.kernel_arguments(&module.types);
    let own = signature.params.iter().zip(&places).enumerate();
    let mut arguments: Vec<Node> =
        own.map(|(index, (param, place))| argument(module, kernel, index, param, place)).collect();
    if facts.inputs.contains(Inputs::HIDDEN) {
        let start = hidden_offset(module, function);
        arguments.extend(if version.0 < 5 { &HIDDEN_BEFORE_5[..] } else { &HIDDEN }.iter().map(
            |&(offset, size, kind)| {
                map(vec![
                    (".offset", number(start + offset)),
                    (".size", number(size)),
                    (".value_kind", text(kind)),
                ])
            },
        ));
    }
    let mut fields = vec![
        (".args", Node::Array(arguments)),
        (".group_segment_fixed_size", number(facts.local_size)),
        (
            ".kernarg_segment_align",
            number(places.iter().map(|place| place.align.bytes()).fold(8, u64::max)),
        ),
        (".kernarg_segment_size", number(kernel.arguments_size)),
        (
            ".max_flat_workgroup_size",
            number(function.max_workgroup_size(module).unwrap_or(MAX_WORKGROUP_SIZE)),
        ),
        (".name", text(&kernel.name)),
        (".private_segment_fixed_size", number(usage.stack)),
        (".sgpr_count", number(usage.scalars + 2)),
        (".sgpr_spill_count", number(usage.scalar_spills)),
        (".symbol", text([&kernel.name[..], b".kd"].concat())),
        (".vgpr_count", number(usage.vectors)),
        (".vgpr_spill_count", number(usage.vector_spills)),
        (".wavefront_size", number(32u8)),
    ];
    if version.0 >= 5 {
        fields.extend([
            (".uses_dynamic_stack", Node::Boolean(facts.has_dynamic_stack)),
            (".workgroup_processor_mode", number(1u8)),
        ]);
        let is_uniform = signature.attrs.string("uniform-work-group-size") == Some("true");
        fields.extend(is_uniform.then_some((".uniform_work_group_size", number(1u8))));
    }
    for (key, kind) in [
        (".reqd_workgroup_size", KernelNote::RequiredSize),
        (".workgroup_size_hint", KernelNote::SizeHint),
    ] {
        fields.extend(function.workgroup_size(module, kind).map(|sides| (key, numbers(sides))));
    }
    let nodes = &module.metadata.nodes;
    if let Some(&root) = module.metadata.roots("opencl.ocl.version").first() {
        let parts =
            nodes[root].operands().iter().flatten().filter_map(|&part| nodes[part].as_u64());
        fields.extend([(".language", text("OpenCL C")), (".language_version", numbers(parts))]);
    }
    map(fields)
}

fn argument(
    module: &Module,
    kernel: &Kernel,
    index: usize,
    param: &Param,
    place: &KernelArgument,
) -> Node {
    let note = |kind| kernel.function.kernel_note(module, kind, index)?.as_string();
    let is_pointer =
        param.ty.is_ptr() && !param.attrs.flags.intersects(ParamFlags::BYREF | ParamFlags::BYVAL);
    let (kind, memory) = match is_pointer.then(|| param.ty.address_space()) {
        None => ("by_value", None),
        Some(space::LOCAL) => ("dynamic_shared_pointer", Some("local")),
        Some(space::GLOBAL) => ("global_buffer", Some("global")),
        Some(space::CONSTANT) => ("global_buffer", Some("constant")),
        Some(_) => ("global_buffer", Some("generic")),
    };
    let mut fields = vec![
        (".offset", number(place.offset)),
        (".size", number(place.size)),
        (".value_kind", text(kind)),
    ];
    fields.extend(memory.map(|name| (".address_space", text(name))));
    fields.extend(
        (memory == Some("local"))
            .then(|| (".pointee_align", number(param.attrs.align.unwrap_or_default().bytes()))),
    );
    fields.extend(note(KernelNote::Names).map(|name| (".name", text(name))));
    fields.extend(note(KernelNote::Types).map(|name| (".type_name", text(name))));
    let qualifiers = note(KernelNote::TypeQualifiers).unwrap_or_default();
    for key in [".is_const", ".is_restrict", ".is_volatile"] {
        let is_present = qualifiers
            .split(|&byte| byte == b' ')
            .any(|word| key.as_bytes()[".is_".len()..] == *word);
        fields.extend(is_present.then_some((key, Node::Boolean(true))));
    }
    map(fields)
}
