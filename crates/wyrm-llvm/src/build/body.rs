//! One function body under construction.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_ir::debug::Record;
use wyrm_ir::metadata::MetadataId;
use wyrm_ir::{
    Block, BlockLabel, Builder, Edges, Function, GlobalId, IdVec, Inst, Loc, Module, NotesId,
    Opcode, SignatureId, TbaaTypeId, Type, Value,
};

use super::constants::ConstantId;
use crate::error::{Result, bail};

/// What one thread remembers from one body to the next.
#[derive(Default)]
pub struct Cache {
    /// The notes that hold just this `!tbaa` tag, if they have been looked up.
    pub(super) tbaa_notes: IdVec<MetadataId, NotesId>,
    pub(super) tbaa_types: FxHashMap<MetadataId, Option<TbaaTypeId>>,
    /// The blocks whose addresses the bodies took.
    pub taken_addresses: Vec<(GlobalId, BlockLabel)>,
}

pub struct Body<'a> {
    pub module: &'a Module,
    pub function: Function,
    /// Where instructions go.
    pub block: Block,
    pub(super) cache: &'a mut Cache,
    /// Gathers the instructions that constant expressions become, until they move to the entry.
    prologue: Option<Block>,
    pub(super) compound_constants: FxHashMap<ConstantId, Value>,
    pub(super) records: Vec<(Block, usize, Record)>,
    pub(super) locations: FxHashMap<MetadataId, Loc>,
    pub(super) scope_numbers: FxHashMap<MetadataId, u32>,
    /// Some alias scope may begin anew in each round of a loop, which wyrm's scopes never do.
    pub(super) scopes_may_repeat: bool,
    has_placeholders: bool,
    /// For each block, where a phi last listed it.
    phi_entries: IdVec<Block, u32>,
}

impl<'a> Body<'a> {
    pub fn new(module: &'a Module, signature: SignatureId, cache: &'a mut Cache) -> Self {
        Self {
            module,
            function: Function::new(module, signature),
            block: Block::ENTRY,
            cache,
            prologue: None,
            compound_constants: FxHashMap::default(),
            records: Vec::new(),
            locations: FxHashMap::default(),
            scope_numbers: FxHashMap::default(),
            scopes_may_repeat: false,
            has_placeholders: false,
            phi_entries: IdVec::default(),
        }
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    #[inline]
    pub fn emit(&mut self, inst: Inst) -> Value {
        self.function.append(self.block, inst)
    }

    pub(super) fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.function, self.block)
    }

    #[inline]
    pub fn terminate(&mut self, opcode: Opcode, operands: &[Value], targets: &[Block]) -> Value {
        *self.function.edges_mut(self.block) = Edges::to(targets);
        let inst = self.function.make(opcode, Type::VOID, operands);
        self.emit(inst)
    }

    pub(super) fn in_prologue<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let prologue = *self.prologue.get_or_insert_with(|| self.function.add_block());
        let block = std::mem::replace(&mut self.block, prologue);
        let result = work(self);
        self.block = block;
        result
    }

    /// Stands for a value that is used before it is defined.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.has_placeholders = true;
        self.function.create(Inst::new(Opcode::Removed, ty, &[]))
    }

    pub fn define(&mut self, placeholder: Value, value: Value) -> Result<()> {
        let (used, defined) = (self.ty(placeholder), self.ty(value));
        if used != defined {
            bail!("a value of type {defined} was used earlier as {used}");
        } else if self.function.resolve(value) == placeholder {
            bail!("a value is defined as itself");
        }
        self.function.replace(placeholder, value);
        Ok(())
    }

    /// LLVM lists a predecessor once for each of its edges, and wyrm once in all.
    pub fn phi(&mut self, ty: Type, incoming: &[(Block, Value)]) -> Result<Inst> {
        let mut blocks = SmallVec::<[Block; 8]>::new();
        let mut values = SmallVec::<[Value; 8]>::new();
        for &(block, value) in incoming {
            let entry = self.phi_entries.entry(block);
            if blocks.get(*entry as usize) != Some(&block) {
                *entry = blocks.len() as u32;
                blocks.push(block);
                values.push(value);
            } else if let first = values[*entry as usize]
                && first != value
                // Text spells a constant expression out again each time.
                && [first, value].map(|v| Some(self.function.block_of(v))) != [self.prologue; 2]
            {
                bail!("a phi has two values for one predecessor");
            }
        }
        Ok(self.function.make_phi(ty, &blocks, &values))
    }

    /// Completes the function, which is then ready to be verified. It may have an empty block.
    pub fn finish(mut self) -> Function {
        for (block, position, record) in std::mem::take(&mut self.records) {
            if let Some(&anchor) = self.function.insts(block).get(position) {
                self.function.debug.records_before_mut(anchor).push(record);
            }
        }
        if let Some(prologue) = self.prologue {
            let mut insts = Vec::new();
            self.function.take_insts(prologue, &mut insts);
            self.function.insert(Block::ENTRY, 0, &insts);
        }
        if self.has_placeholders {
            self.function.sweep();
        }
        self.function.scope_count = self.scope_numbers.len() as u32;
        if self.scopes_may_repeat {
            self.function.drop_scopes(self.module);
        }
        self.function
    }
}
