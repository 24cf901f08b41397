//! A function body: its values, its blocks and the pools that they share.
//!
//! Instructions, parameters and constants live in one array, indexed by [`Value`]. A block is a
//! list of values: phis first, one terminator last.
//!
//! There are no use lists. [`Function::replace`] leaves a forwarding node and [`Function::remove`]
//! a tombstone, each still in its block. A pass reads operands through [`Function::resolve`] while
//! it works, and ends with [`Function::sweep`] or [`Function::compact`], so that the next pass sees
//! neither. An instruction leaves its block only that way (see [`Function::relocate`]) or together
//! with its neighbours, which is what keeps variable records in place.

mod blocks;
mod constants;
mod kernel;
mod operands;
mod records;
mod sweep;
mod translate;

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use hashbrown::HashTable;

use self::blocks::BlockData;
pub use self::blocks::Edges;
pub use self::constants::{InlineAsm, Origin};
pub use self::operands::UseCounts;
pub use self::translate::Translation;
use crate::attributes::SignatureId;
use crate::debug::DebugInfo;
use crate::id::{Block, GlobalId, Id, IdVec, Value};
use crate::inst::Inst;
use crate::kernel::KernelNote;
use crate::metadata::MetadataId;
use crate::module::Module;
use crate::notes::{Notes, NotesId};
use crate::opcode::Opcode;
use crate::types::Type;

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The body's own copy of its signature, which legalization rewrites.
    pub signature: SignatureId,
    pub personality: Option<GlobalId>,
    /// The `function_entry_count` of a profile.
    pub entry_count: Option<u64>,
    /// Alias scopes and domains in this function are numbered below this.
    pub scope_count: u32,
    /// Nodes of the module's metadata.
    pub kernel_notes: Vec<(KernelNote, MetadataId)>,
    pub debug: DebugInfo,
    values: IdVec<Value, Inst>,
    block_of: IdVec<Value, Block>,
    blocks: IdVec<Block, BlockData>,
    params: Vec<Value>,
    operand_pool: Vec<Value>,
    /// The predecessors that phis name.
    block_pool: Vec<Block>,
    constants: HashTable<Value>,
    /// The words of wide integer and float constants.
    word_pool: Vec<u64>,
    library_names: Vec<Cow<'static, str>>,
    inline_asms: Vec<InlineAsm>,
}

impl Function {
    /// A body with parameters and an empty entry block.
    pub fn new(module: &Module, signature: SignatureId) -> Self {
        let mut function = Self::default();
        function.set_signature(module, signature);
        function.add_block();
        function
    }

    /// Gives the function a new signature and new parameters. Returns the old parameters, which
    /// the caller must replace.
    pub fn set_signature(&mut self, module: &Module, signature: SignatureId) -> Vec<Value> {
        self.signature = signature;
        let params = (module.signatures[signature].params.iter().zip(0..))
            .map(|(param, index)| Inst::new(Opcode::Param, param.ty, &[]).with_number(index))
            .map(|param| self.create(param))
            .collect();
        std::mem::replace(&mut self.params, params)
    }

    /// Makes room for `values` more values.
    pub fn reserve(&mut self, values: usize) {
        self.values.reserve(values);
        self.block_of.reserve(values);
    }

    /// Gives back unused room. All bodies wait in memory at once, and each new page costs time.
    pub fn shrink_to_fit(&mut self) {
        self.values.shrink_to_fit();
        self.block_of.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }

    #[inline]
    pub fn params(&self) -> &[Value] {
        &self.params
    }

    /// The length of a table indexed by this function's values, dead ones included.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Every value, dead ones and unused constants included.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.values.len()).map(Value::new)
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    #[inline]
    pub fn opcode(&self, value: Value) -> Opcode {
        self.values[value].opcode
    }

    /// Makes an instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, inst: Inst) -> Value {
        self.block_of.push(Block::NONE);
        self.values.push(inst)
    }

    /// Makes `new` stand for `old` wherever that is used, and removes `old`.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert!(self.resolve(new) != old && !self.opcode(old).is_constant());
        let inst = &mut self.values[old];
        (inst.opcode, inst.arity, inst.slots[0]) = (Opcode::Forward, 0, new);
    }

    /// Removes an instruction that only removed instructions still use.
    #[inline]
    pub fn remove(&mut self, value: Value) {
        let inst = &mut self.values[value];
        self.debug.note_removal(value, inst.opcode);
        (inst.opcode, inst.arity) = (Opcode::Removed, 0);
    }

    /// Takes an instruction out of its block. The result stands for it and is in no block yet.
    pub fn relocate(&mut self, value: Value) -> Value {
        let loc = self.out_of_order(self.values[value].loc);
        let moved = self.create(self.values[value].at(loc));
        self.replace(value, moved);
        moved
    }

    /// Takes the alias scopes off every instruction.
    pub fn drop_scopes(&mut self, module: &Module) {
        for inst in self.values.as_mut_slice().iter_mut().filter(|inst| inst.notes != NotesId::NONE)
        {
            let rest = module.notes[inst.notes].clone();
            inst.notes =
                module.notes.intern(Notes { scopes: Vec::new(), noalias: Vec::new(), ..rest });
        }
        self.scope_count = 0;
    }

    /// What stands for `value` now.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while self.values[value].opcode == Opcode::Forward {
            value = self.values[value].slots[0];
        }
        value
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.values[value]
    }
}

/// Constants are shared by all their users and must not be changed.
impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.values[value]
    }
}
