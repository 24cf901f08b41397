//! The target-independent half of instruction selection.
//!
//! [`run`] walks the function backward and hands each instruction to the target's [`Rules`]. A
//! rule matches a tree of IR instructions and asks for its leaves in registers. A pure instruction
//! that no rule has asked for by the time the walk reaches it was folded into its users, and is
//! skipped. Each rule emits its own instructions in forward order.

mod queries;

use std::ops::DerefMut;

use wyrm_analysis::effects::memory_access;
use wyrm_ir::{Access, Align, Block, Flags, Function, IdVec, Loc, Opcode, Type, UseCounts, Value};

pub use self::queries::{EXTENSIONS, Symbolic, sret_index};
use crate::context::{Context, Error};
use crate::frame::{ObjectId, Stack, StackObject};
use crate::mir::{
    Constraint, Exit, Inst, InstFlags, Mir, MirBlock, OpId, Operand, Operands, Phi, Recipe, VReg,
    VRegInfo,
};
use crate::registers::{Class, Reg, RegSet, RegisterFile};
use crate::symbols::Symbols;

/// A constant is lifted out of a loop if it is used in at least this share of the iterations.
const HOISTING_SHARE: f32 = 0.2;

/// A target's selection rules.
pub trait Rules<'a>: DerefMut<Target = Selection<'a>> {
    /// Defines the registers of the parameters that were asked for.
    fn parameters(&mut self) -> Result<(), Error>;

    /// Emits the code for an instruction other than a phi, a jump or a static `alloca`.
    fn instruction(&mut self, inst: Value) -> Result<(), Error>;

    /// The register from which a phi takes `value`.
    fn phi_argument(&mut self, value: Value) -> VReg;

    /// The register for a constant or an address in the frame. Its users in one loop share it, so
    /// `make` runs only for the first.
    #[inline]
    fn shared_constant(
        &mut self,
        value: Value,
        available_after: Block,
        make: impl FnOnce(&mut Self) -> VReg,
    ) -> VReg {
        self.recall(value, available_after).unwrap_or_else(|| {
            let vreg = make(self);
            // An instruction that had a register would be asked to compute it.
            if self.f.opcode(value) != Opcode::PtrAdd {
                self.remember(value, vreg);
            }
            vreg
        })
    }
}

/// What selection produces.
pub struct Selected {
    pub mir: Mir,
    pub stack: Stack,
    pub symbols: Symbols,
    pub values: Whereabouts,
}

/// What has become of each value, for a debugger. It is empty if there are no variables.
#[derive(Default)]
pub struct Whereabouts {
    pub(crate) vregs: IdVec<Value, VReg>,
    pub(crate) objects: IdVec<Value, Option<ObjectId>>,
    /// For an instruction, how many machine instructions there are from its own on.
    pub(crate) remaining: IdVec<Value, u32>,
    /// For each parameter.
    pub(crate) arrivals: Vec<(Value, Arrival)>,
}

/// How a parameter is passed. Offsets count from the canonical frame address.
#[derive(Clone, Copy, Debug)]
pub enum Arrival {
    Register(Reg),
    Stack(i64),
    /// The parameter is the address of this memory.
    Copy(i64),
}

#[derive(Clone, Copy)]
struct Selecting {
    /// The register that holds the value, or the first of a tuple's. Set once it is asked for.
    vreg: VReg,
    /// How many writes to memory precede the instruction in its block.
    epoch: u32,
    object: Option<ObjectId>,
}

/// The state of selection for one function.
pub struct Selection<'a> {
    pub context: &'a Context<'a>,
    pub f: &'a Function,
    pub stack: Stack,
    pub symbols: Symbols,
    pub uses: UseCounts,
    /// The block and the position in it of the instruction being selected.
    pub block: Block,
    pub position: usize,
    pub vector_class: Class,
    /// Writes of the registers in which variadic arguments may arrive, as far as they are needed.
    pub unnamed: Operands,
    mir: Mir,
    values: IdVec<Value, Selecting>,
    whereabouts: Whereabouts,
    epoch: u32,
    loc: Loc,
    promises: InstFlags,
}

pub fn run<'a>(rules: &mut impl Rules<'a>) -> Result<(), Error> {
    let (f, cfg) = (rules.f, &rules.context.flow.cfg);
    for &block in cfg.order() {
        add_phis(rules, block);
    }
    for &block in cfg.order().iter().rev() {
        let start = rules.mir.insts.len();
        rules.enter(block);
        while let Some(position) = rules.position.checked_sub(1) {
            rules.position = position;
            let (inst, first) = (f.insts(block)[position], rules.mir.insts.len());
            if rules.needs_code(inst) {
                rules.begin(inst);
                rules.instruction(inst)?;
                rules.mir.insts.as_mut_slice()[first..].reverse();
            }
            if rules.mir.has_variables {
                rules.note_progress(position, first);
            }
        }
        if block == Block::ENTRY {
            let first = rules.mir.insts.len();
            (rules.loc, rules.promises) = (Loc::NONE, InstFlags::empty());
            rules.parameters()?;
            rules.mir.insts.as_mut_slice()[first..].reverse();
        }
        rules.mir.blocks[block].insts = start as u32..rules.mir.insts.len() as u32;
    }
    // Everything was appended last first.
    let mir = &mut rules.mir;
    mir.insts.as_mut_slice().reverse();
    let total = mir.insts.len() as u32;
    for MirBlock { insts, .. } in mir.blocks.as_mut_slice() {
        *insts = total - insts.end..total - insts.start;
    }
    Ok(())
}

/// A phi's arguments are asked for first, since some are defined after the walk has passed it.
fn add_phis<'a>(rules: &mut impl Rules<'a>, block: Block) {
    let (f, cfg) = (rules.f, &rules.context.flow.cfg);
    let (start, predecessors) = (rules.mir.phis.len() as u32, cfg.predecessors(block));
    for phi in f.phis(block) {
        let first = rules.mir.phi_arguments.len();
        rules.mir.phi_arguments.resize(first + predecessors.len(), VReg::NONE);
        for (from, value) in f.incoming(phi).filter(|&(from, _)| cfg.is_reachable(from)) {
            let index = predecessors.partition_point(|&p| cfg.position(p) < cfg.position(from));
            rules.mir.phi_arguments[first + index] = rules.phi_argument(value);
        }
        let result = rules.vreg(phi);
        rules.mir.phis.push(Phi { result, first_argument: first as u32 });
    }
    rules.mir.blocks[block].phis = start..rules.mir.phis.len() as u32;
}

/// Integers and pointers go in integer registers, and all else in vector registers.
#[inline]
pub fn class_of(ty: Type) -> Class {
    if ty.is_int() || ty.is_ptr() { Class::Int } else { Class::Vector }
}

impl<'a> Selection<'a> {
    /// `stack_align` is what the ABI guarantees at a call.
    pub fn new(context: &'a Context<'a>, stack_align: Align) -> Self {
        let f = context.function;
        let unselected = Selecting { vreg: VReg::NONE, epoch: 0, object: None };
        let mir = Mir {
            blocks: IdVec::filled(MirBlock::default(), f.block_count()),
            vregs: IdVec::with_capacity(f.value_count()),
            insts: IdVec::with_capacity(f.value_count()),
            operands: Vec::with_capacity(2 * f.value_count()),
            has_variables: f.debug.has_records() && context.options.sources.is_some(),
            ..Mir::default()
        };
        let remaining = IdVec::filled(0, if mir.has_variables { f.value_count() } else { 0 });
        Self {
            context,
            f,
            stack: Stack::new(f, stack_align),
            symbols: Symbols::new(context.module),
            uses: f.use_counts(),
            block: Block::ENTRY,
            position: 0,
            vector_class: Class::Vector,
            mir,
            values: IdVec::filled(unselected, f.value_count()),
            whereabouts: Whereabouts { remaining, ..Whereabouts::default() },
            epoch: 0,
            loc: Loc::NONE,
            promises: InstFlags::empty(),
            unnamed: Operands::new(),
        }
    }

    /// Ends selection. Only now is it known which registers the frame needs for itself.
    pub fn finish(self, registers: RegisterFile) -> Selected {
        let Self { mir, stack, symbols, whereabouts: mut values, .. } = self;
        if mir.has_variables {
            values.vregs = self.values.as_slice().iter().map(|it| it.vreg).collect();
            values.objects = self.values.as_slice().iter().map(|it| it.object).collect();
        }
        Selected { mir: Mir { registers, ..mir }, stack, symbols, values }
    }

    /// A rule has selected the instructions down from `position`, when `before` machine instructions
    /// had been made. Its code counts as that of the first.
    fn note_progress(&mut self, position: usize, before: usize) {
        let insts = &self.f.insts(self.block)[self.position..=position];
        insts.iter().for_each(|&inst| self.whereabouts.remaining[inst] = before as u32);
        self.whereabouts.remaining[insts[0]] = self.mir.insts.len() as u32;
    }

    /// Says how the next parameter is passed, whether or not it is wanted.
    #[inline]
    pub fn note_arrival(&mut self, param: Value, arrival: Arrival) {
        if self.mir.has_variables {
            self.whereabouts.arrivals.push((param, arrival));
        }
    }

    fn enter(&mut self, block: Block) {
        let f = self.f;
        (self.block, self.position) = (block, f.insts(block).len());
        let mut epoch = 0;
        for &inst in f.insts(block) {
            self.values[inst].epoch = epoch;
            let writes = !f.opcode(inst).is_pure()
                && memory_access(self.context.module, f, inst).contains(Access::WRITE);
            epoch += u32::from(writes || f.opcode(inst).is_call());
        }
        self.mir.blocks[block].successors = f.edges(block).targets.clone();
        self.mir.blocks[block].exit = match f.opcode(f.terminator(block)) {
            Opcode::Jump => Exit::Jump,
            Opcode::Branch => Exit::Branch,
            Opcode::Switch => Exit::Table,
            Opcode::IndirectBr => Exit::Indirect,
            Opcode::Invoke => Exit::Invoke,
            Opcode::CallBr => Exit::AsmGoto,
            Opcode::Ret => Exit::Return,
            _ => Exit::Stop,
        };
    }

    #[inline]
    fn needs_code(&self, value: Value) -> bool {
        let inst = &self.f[value];
        let is_optional = match inst.opcode {
            Opcode::Phi | Opcode::Jump | Opcode::Unreachable => return false,
            Opcode::Alloca if self.stack.is_static(self.f, value) => return false,
            Opcode::Load => inst.is_simple_access(),
            Opcode::Intrinsic => inst.intrinsic().is_some_and(|it| it.is_removable()),
            opcode => opcode.is_pure(),
        };
        !is_optional || self.is_wanted(value) || inst.flags.contains(Flags::STRICT_FP)
    }

    /// Makes what is emitted next inherit the location and promises of `value`.
    #[inline]
    pub fn begin(&mut self, value: Value) {
        let inst = &self.f[value];
        (self.loc, self.epoch) = (inst.loc, self.values[value].epoch);
        self.promises = InstFlags::empty();
        self.promises.set(InstFlags::NOMERGE, inst.flags.contains(Flags::NOMERGE));
        self.promises.set(InstFlags::UNIQUE, inst.flags.contains(Flags::CONVERGENT));
    }

    /// The instruction just before the one being selected. A rule that emits it as well lowers
    /// [`Self::position`] by one.
    #[inline]
    pub fn previous(&self) -> Option<Value> {
        Some(self.f.insts(self.block)[self.position.checked_sub(1)?])
    }

    /// Whether some rule has asked for `value` in a register.
    #[inline]
    pub fn is_wanted(&self, value: Value) -> bool {
        self.values[value].vreg != VReg::NONE
    }

    /// The register that the instruction or parameter `value` defines.
    #[inline]
    pub fn vreg(&mut self, value: Value) -> VReg {
        if !self.is_wanted(value) {
            self.values[value].vreg = self.temporary(self.class_of(self.f.ty(value)));
        }
        self.values[value].vreg
    }

    /// The register for member `index` of an instruction with several results.
    pub fn member(&mut self, tuple: Value, index: u32) -> VReg {
        if !self.is_wanted(tuple) {
            let (types, ty) = (&self.context.module.types, self.f.ty(tuple));
            self.values[tuple].vreg = VReg(self.mir.vregs.len() as u32);
            for (member, _) in (0..).map_while(|index| types.member(ty, index)) {
                self.temporary(self.class_of(member));
            }
        }
        VReg(self.values[tuple].vreg.0 + index)
    }

    /// The register for a result of a call, which may have one or several.
    #[inline]
    pub fn result(&mut self, call: Value, index: u32) -> VReg {
        if self.f.ty(call).is_aggregate() { self.member(call, index) } else { self.vreg(call) }
    }

    #[inline]
    pub fn class_of(&self, ty: Type) -> Class {
        if ty.is_vector() { self.vector_class } else { class_of(ty) }
    }

    #[inline]
    pub fn temporary(&mut self, class: Class) -> VReg {
        self.mir.vregs.push(VRegInfo { class, recipe: None })
    }

    /// What `reg` held on entry, where it is not a named parameter's.
    pub fn unnamed_argument(&mut self, class: Class, reg: Reg) -> VReg {
        let is_it = |it: &&Operand| it.constraint == Constraint::Fixed(reg);
        self.unnamed.iter().find(is_it).map(|it| it.vreg).unwrap_or_else(|| {
            let vreg = self.temporary(class);
            self.unnamed.push(Operand::write(vreg).fixed(reg));
            vreg
        })
    }

    #[inline]
    pub fn class(&self, vreg: VReg) -> Class {
        self.mir.class(vreg)
    }

    /// Whether `vreg` has a recipe, and so is never in a spill slot.
    #[inline]
    pub fn is_constant(&self, vreg: VReg) -> bool {
        self.mir.is_constant(vreg)
    }

    /// A register that the allocator fills from `recipe` wherever it is needed.
    pub fn constant(&mut self, class: Class, recipe: Recipe) -> VReg {
        self.mir.vregs.push(VRegInfo { class, recipe: Some(recipe) })
    }

    /// The register that an earlier [`Self::remember`] gave the constant `value`, if it was made
    /// for the same loop.
    #[inline]
    fn recall(&self, value: Value, available_after: Block) -> Option<VReg> {
        let vreg = self.values[value].vreg;
        (self.mir.vregs.get(vreg)?.recipe?.available_after == available_after).then_some(vreg)
    }

    pub fn remember(&mut self, value: Value, vreg: VReg) {
        self.values[value].vreg = vreg;
    }

    /// The block after which a constant used here may stay in a register, or [`Block::NONE`].
    #[inline]
    pub fn hoisting_point(&self) -> Block {
        if !self.context.optimize {
            return Block::NONE;
        }
        let flow = self.context.flow;
        let header = flow.loops.innermost(self.block).map(|id| flow.loops.header(id));
        let frequency = |block| flow.frequencies.block(block);
        (header.filter(|&header| frequency(self.block) >= HOISTING_SHARE * frequency(header)))
            .and_then(|header| flow.dominators.parent(header))
            .unwrap_or(Block::NONE)
    }

    /// The stack object of `value`, if it is an `alloca` in the fixed frame.
    #[inline]
    pub fn object(&mut self, value: Value) -> Option<ObjectId> {
        let inst = &self.f[value];
        if inst.opcode != Opcode::Alloca || !self.stack.is_static(self.f, value) {
            return None;
        }
        let (size, align) = (self.f.as_u64(inst.arg(0))?, inst.align());
        let object = StackObject { size, align, alloca: Some(value) };
        Some(*self.values[value].object.get_or_insert_with(|| self.stack.objects.push(object)))
    }

    /// Whether `load` is a plain load that can be done by the instruction being selected: it has
    /// no other user, and nothing in between writes to memory.
    #[inline]
    pub fn can_fold_load(&self, load: Value) -> bool {
        let inst = &self.f[load];
        inst.opcode == Opcode::Load
            && self.uses[load] == 1
            && inst.is_simple_access()
            && self.f.block_of(load) == self.block
            && self.values[load].epoch == self.epoch
    }

    /// Whether `value` is an `opcode` instruction in this block with no other user, so that
    /// folding it into its user makes it vanish.
    #[inline]
    pub fn can_fold(&self, value: Value, opcode: Opcode) -> bool {
        self.f.opcode(value) == opcode
            && self.uses[value] == 1
            && self.f.block_of(value) == self.block
    }

    /// If the last instruction defines the temporary `from`, makes it define `to` instead.
    pub fn redirect_result(&mut self, from: VReg, to: VReg) -> bool {
        let last = self.mir.insts.as_slice().last().map_or(0..0, Inst::operands);
        let result = self.mir.operands[last].iter_mut().find(|it| it.vreg == from && !it.is_use());
        result.map(|result| result.vreg = to).is_some()
    }

    #[inline]
    pub fn push(&mut self, op: OpId, operands: &[Operand], clobbers: RegSet, mut flags: InstFlags) {
        let is_fixed = |operand: &Operand| matches!(operand.constraint, Constraint::Fixed(_));
        flags.set(InstFlags::CONSTRAINED, !clobbers.is_empty() || operands.iter().any(is_fixed));
        self.mir.insts.push(Inst {
            op,
            flags: flags | self.promises,
            clobbers,
            loc: self.loc,
            first_operand: self.mir.operands.len() as u32,
            operand_count: operands.len() as u16,
        });
        self.mir.operands.extend_from_slice(operands);
    }
}
