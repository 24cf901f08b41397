//! Makes sure that no edge needs code where the allocator could not put any.
//!
//! An indirect branch goes wherever a label is, and the unwinder wherever a landing pad is, so a
//! block cannot be added on such an edge later. Each gets a private block now, which takes over
//! the label or the pad. Results of `invoke` and `callbr` likewise need successors of their own.

use rustc_hash::FxHashMap;
use wyrm_ir::{Block, Builder, Cfg, Function, Inst, Module, Opcode, Type, Value};

/// With `shared_targets`, several indirect branches may go to one label. Only one block can have
/// it, so its phis go through memory instead.
pub fn isolate(module: &Module, f: &mut Function, shared_targets: bool) {
    let cfg = Cfg::new(f);
    let ends_with = |f: &Function, block, opcode| f.opcode(f.terminator(block)) == opcode;
    let mut pad_results = FxHashMap::default();
    let mut detours = FxHashMap::default();
    for &block in cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
        let predecessors = cfg.predecessors(block);
        let first = f.insts(block)[f.phi_count(block)];
        if f.opcode(first) == Opcode::LandingPad {
            pad_results.insert(first, split_pad(f, block, first, predecessors));
            continue;
        }
        for &from in predecessors {
            let is_indirect = ends_with(f, from, Opcode::IndirectBr) && !shared_targets;
            if is_indirect {
                let detour = f.add_block();
                f.append_jump(detour, block);
                f.rename_predecessor(block, from, detour);
                f.set_label(detour, f.label(block));
                f.set_label(block, None);
                detours.insert((from, block), detour);
            } else if f.opcode(f.terminator(from)).is_call() {
                f.split_edge(from, block);
            }
        }
        if shared_targets && f.label(block).is_some() {
            demote_phis(module, f, block);
        }
    }
    for &block in cfg.order() {
        for target in &mut f.edges_mut(block).targets {
            *target = detours.get(&(block, *target)).copied().unwrap_or(*target);
        }
    }
    for value in f.values() {
        if f.opcode(value) == Opcode::ExtractValue
            && let Some(results) = pad_results.get(&f[value].arg(0))
        {
            f.replace(value, results[f[value].index() as usize]);
        }
    }
}

/// Gives each `invoke` a pad of its own. Returns the phis that join the pads' two results.
fn split_pad(f: &mut Function, block: Block, pad: Value, invokes: &[Block]) -> [Value; 2] {
    let original = f[pad];
    let types = [Type::PTR, Type::I32];
    let mut private = FxHashMap::default();
    let mut results = [Vec::new(), Vec::new()];
    for &from in invokes {
        let own = f.add_block();
        f.edges_mut(from).targets[1] = own;
        private.insert(from, own);
        let mut builder = Builder::new(f, own);
        builder.inherit(&original);
        let copy = builder.emit(original);
        for index in 0..2 {
            results[index].push(builder.emit(Inst::extract_value(
                types[index],
                copy,
                index as u32,
            )));
        }
        builder.jump(block);
    }
    f.edit_phis(block, |f, phi| {
        for from in f.phi_blocks_mut(phi) {
            *from = private.get(from).copied().unwrap_or(*from);
        }
    });
    let pads: Vec<Block> = invokes.iter().map(|from| private[from]).collect();
    let phis = [0, 1].map(|index| {
        let phi = f.make_phi(types[index], &pads, &results[index]);
        f.create(phi)
    });
    f.insert(block, 0, &phis);
    f.remove(pad);
    phis
}

/// Replaces each phi of `block` with a stack object that the predecessors store to.
fn demote_phis(module: &Module, f: &mut Function, block: Block) {
    for phi in f.phis(block).collect::<Vec<_>>() {
        let ty = f.ty(phi);
        let align = module.types.align(ty);
        let size = f.int(Type::I64, module.types.alloc_size(ty) as i64);
        let object = f.create(Inst::alloca(size, align));
        f.insert(Block::ENTRY, 0, &[object]);
        for (from, value) in f.incoming(phi).collect::<Vec<_>>() {
            let store = f.create(Inst::store(object, value, align));
            f.insert_before_terminator(from, store);
        }
        f[phi] = Inst::load(ty, object, align).inheriting(&f[phi]);
    }
}
