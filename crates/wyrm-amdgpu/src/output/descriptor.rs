//! The 64 bytes from which the hardware sets up each wave of a kernel.

use wyrm_codegen::symbols::Symbols;
use wyrm_object::{Chunk, SymbolId};

use super::{CACHE_LINE, Kernel, Version};
use crate::abi::Inputs;

/// Denormals are kept, NaNs follow IEEE 754, a work-group may use two compute units, loads finish in
/// order, and waves are scheduled fairly.
const MODES: u32 = 0xe0af_0000;
const WAVES_OF_32: u32 = 1 << 10;
const DYNAMIC_STACK: u32 = 1 << 11;

/// `own` is the descriptor's symbol.
pub(super) fn write(chunk: &mut Chunk, kernel: &Kernel, own: SymbolId, version: Version) {
    let Kernel { facts, usage, .. } = kernel;
    let has = |input| u32::from(facts.inputs.contains(input));
    chunk.align(64);
    for size in [facts.local_size.into(), usage.stack, kernel.arguments_size, 0] {
        chunk.integer(size, 4);
    }
    chunk.difference(8, Symbols::global(kernel.global), own, 0);
    chunk.zeros(20);
    let prefetched_lines = usage.code_size.div_ceil(CACHE_LINE).min(63) as u32;
    let item_ids = if has(Inputs::ITEM_Z) == 1 { 2 } else { has(Inputs::ITEM_Y) };
    let system = has(Inputs::GROUP_X)
        | has(Inputs::GROUP_Y) << 1
        | has(Inputs::GROUP_Z) << 2
        | item_ids << 4;
    let has_private_memory = u32::from(usage.stack > 0 || facts.has_dynamic_stack);
    let pointers = has(Inputs::DISPATCH) << 1
        | has(Inputs::QUEUE) << 2
        | has(Inputs::ARGUMENTS) << 3
        | has(Inputs::DISPATCH_ID) << 4;
    let words = [
        prefetched_lines << 4,
        MODES | (usage.vectors.div_ceil(8) - 1),
        has_private_memory | facts.inputs.user_registers() << 1 | system << 7,
        pointers
            | WAVES_OF_32
            | if facts.has_dynamic_stack && version.0 >= 5 { DYNAMIC_STACK } else { 0 },
        0,
    ];
    words.into_iter().for_each(|word| chunk.integer(word.into(), 4));
}
