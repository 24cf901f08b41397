//! Rewrites a function so that it uses only the types and operations that the target has.
//!
//! `add i128` becomes two additions and a carry, `udiv x, 10` a multiplication, `fadd <8 x float>`
//! two additions of four lanes, and `frem` a call.
//!
//! One walk in reverse postorder lowers each illegal instruction by emitting simpler ones, and
//! whatever is emitted is itself lowered if need be. So each rule takes one small step: a saturating
//! `i100` addition becomes plain `i100` arithmetic, then `i128`, then `i64`. A value whose type no
//! register holds never enters a block. It is a placeholder that stands for its parts (`parts.rs`).
//!
//! Most functions need nothing, and cost one scan. Otherwise the cost is linear in the output. The
//! CFG changes only for atomic loops, very wide division and results of `invoke`.

mod access;
mod assembly;
mod atomic;
mod call;
mod check;
mod emit;
mod expand;
mod float;
mod gpu;
mod integer;
mod library;
mod lower;
mod parts;
mod varargs;
mod vector;

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use wyrm_ir::target::Features;
use wyrm_ir::*;

use self::check::Checker;
use self::parts::Parts;

/// Whether every processor of the architecture takes `function` as it is. Features only add
/// operations, and looking them up costs more than scanning most functions.
pub fn is_plainly_legal(module: &Module, function: &Function) -> bool {
    checker(module, function, Legality::least(module.target.arch)).is_legal_function(function)
}

fn checker<'a>(module: &'a Module, function: &Function, target: Legality) -> Checker<'a> {
    let flags = module.signatures[function.signature].attrs.flags;
    Checker { module, target, keeps_division: flags.contains(FnFlags::MINSIZE) }
}

/// Legalizes the body of `global`, which must be swept and stays so. Every part of a result is
/// computed, so dead code should be removed afterwards.
pub fn run(module: &Module, global: GlobalId, function: &mut Function) -> Result<(), Unsupported> {
    let features = module.target.features_of(&module.signatures[function.signature].attrs)?;
    if features.contains(Features::ZMM_ARGUMENTS) {
        call::refuse_zmm_arguments(module, global, function)?;
    }
    let target = Legality::new(module.target.arch, features);
    let has_atomics = function.values().any(|value| function.opcode(value) == Opcode::AtomicRmw);
    let mut legalizer = Legalizer {
        module,
        target,
        checker: checker(module, function, target),
        uses: has_atomics.then(|| function.use_counts()),
        function,
        block: Block::ENTRY,
        original: Inst::new(Opcode::Removed, Type::VOID, &[]),
        parts: IdVec::default(),
        total_parts: 0,
        loaded_pieces: FxHashMap::default(),
        open_phis: Vec::new(),
        stack_slots: Vec::new(),
        result_pointer: None,
        result_flags: ParamFlags::empty(),
        error: None,
    };
    let outcome = legalizer.rewrite();
    if outcome.is_err() {
        // What is left is half rewritten, and would confuse whoever looks at it next.
        *function = Function::new(module, function.signature);
        Builder::new(function, Block::ENTRY).terminate(Opcode::Unreachable, &[], &[]);
    }
    function.sweep();
    outcome
}

/// The state of the walk. It dereferences to the function.
struct Legalizer<'a> {
    module: &'a Module,
    target: Legality,
    checker: Checker<'a>,
    function: &'a mut Function,
    /// Counted before the walk, and only if atomics need them.
    uses: Option<UseCounts>,
    /// Where instructions are appended.
    block: Block,
    /// The instruction being replaced, whose location and promises new ones inherit.
    original: Inst,
    parts: IdVec<Value, Parts>,
    total_parts: usize,
    /// What each integer that was loaded in pieces was put together from.
    loaded_pieces: FxHashMap<Value, Parts>,
    /// Phis that were split: the new phis, and the old operands, which may not be lowered yet.
    open_phis: Vec<(Parts, Vec<Value>)>,
    stack_slots: Vec<Value>,
    /// The hidden parameter for a result that does not fit in registers.
    result_pointer: Option<Value>,
    /// The flags that the result had before the signature was lowered.
    result_flags: ParamFlags,
    error: Option<Unsupported>,
}

impl Legalizer<'_> {
    fn rewrite(&mut self) -> Result<(), Unsupported> {
        let cfg = Cfg::new(self);
        self.delete_unreachable(&cfg);
        let mut insts = Vec::new();
        for &block in cfg.order() {
            self.block = block;
            // What takes a parameter or a phi apart needs a location, which they lack.
            let loc = self.location_in(block);
            self.original.loc = loc;
            self.edit_phis(block, |f, phi| f[phi].loc = loc);
            self.take_insts(block, &mut insts);
            if block == Block::ENTRY {
                self.lower_signature()?;
            }
            insts.iter().try_for_each(|&value| self.visit(value))?;
        }
        self.close_phis();
        self.function.insert(Block::ENTRY, 0, &self.stack_slots);
        self.error.take().map_or(Ok(()), Err)
    }

    fn delete_unreachable(&mut self, cfg: &Cfg) {
        if cfg.order().len() == self.block_count() {
            return;
        }
        for block in self.blocks() {
            if cfg.is_reachable(block) {
                self.edit_phis(block, |f, phi| {
                    f.retain_incoming(phi, |from| cfg.is_reachable(from))
                });
            } else {
                self.delete_block(block);
            }
        }
    }

    fn visit(&mut self, value: Value) -> Result<(), Unsupported> {
        self.resolve_operands(value);
        self.function.push(self.block, value);
        let inst = self[value];
        let is_unused = || self.uses.as_ref().is_some_and(|uses| uses[value] == 0);
        if self.checker.is_legal(self, &inst)
            || self.checker.is_legal_if_unused(&inst) && is_unused()
        {
            return Ok(());
        }
        let types = self.operands(value).iter().map(|&operand| self.ty(operand));
        types.chain([inst.ty]).try_for_each(|ty| self.check_size(ty))?;

        self.original = inst;
        let replacement =
            if inst.opcode == Opcode::Phi { self.split_phi(value) } else { self.lower(inst) };
        if inst.ty == Type::VOID {
            self.remove(value);
        } else {
            self.replace(value, replacement);
        }
        self.error.take().map_or(Ok(()), Err)
    }

    fn split_phi(&mut self, phi: Value) -> Value {
        let (blocks, operands) = (self.phi_blocks(phi).to_vec(), self.operands(phi).to_vec());
        let mut phis = Parts::new();
        for ty in self.register_types(self.ty(phi)) {
            let inst = self.make_phi(ty, &blocks, &operands);
            phis.push(self.append_legal(inst));
        }
        self.open_phis.push((phis.clone(), operands));
        self.assemble(self.ty(phi), &mut phis.into_iter())
    }

    /// Gives the new phis their operands. Any code that takes goes at the end of the predecessor.
    fn close_phis(&mut self) {
        if self.open_phis.is_empty() {
            return;
        }
        let (scratch, mut emitted) = (self.add_block(), Vec::new());
        self.block = scratch;
        for (phis, operands) in std::mem::take(&mut self.open_phis) {
            let Some(&first) = phis.first() else { continue };
            for (index, operand) in operands.into_iter().enumerate() {
                let (operand, mut from) = (self.resolve(operand), self.phi_blocks(first)[index]);
                if operand == self.terminator(from) {
                    from = self.function.split_edge(from, self.function.block_of(first));
                }
                self.original = self[self.terminator(from)];
                for (&phi, register) in phis.iter().zip(self.registers(operand)) {
                    self.operands_mut(phi)[index] = register;
                }
                self.take_insts(scratch, &mut emitted);
                let end = self.insts(from).len() - 1;
                self.insert(from, end, &emitted);
            }
        }
    }

    /// Records that the function cannot be compiled, and returns a stand-in.
    fn unsupported(&mut self, what: String, ty: Type) -> Value {
        self.error.get_or_insert(Unsupported(what));
        self.poison(ty)
    }
}

impl Deref for Legalizer<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.function
    }
}

impl DerefMut for Legalizer<'_> {
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}
