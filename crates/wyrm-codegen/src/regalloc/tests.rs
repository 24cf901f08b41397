//! Allocates random machine IR for a machine with few registers, and has the checker judge it.

use fastrand::Rng;
use wyrm_analysis::{Frequencies, Loops, Probabilities};
use wyrm_ir::{Block, Cfg, Dominators, IdVec, Loc};

use super::{Strategy, allocate, check};
use crate::code::{Place, Step};
use crate::flow::Flow;
use crate::mir::*;
use crate::registers::{Class, Reg, RegSet, RegisterFile};

const REGISTERS: RegisterFile = RegisterFile {
    allocatable: [RegSet(0x007f), RegSet(0x7f00), RegSet::EMPTY],
    callee_saved: RegSet(0x0060),
    slot_size: [8, 16, 0],
};
const CALLER_SAVED: RegSet = RegSet(0x7f1f);

/// Any graph at all, irreducible ones included, with at most one edge between two blocks.
fn random_flow(random: &mut Rng, mir: &mut Mir) -> Flow {
    let count = random.u32(2..14);
    for index in 0..count {
        let mut block = MirBlock::default();
        block.successors.extend((index + 1 < count).then_some(Block(index + 1)));
        block.successors.extend((0..random.u32(0..3)).map(|_| Block(random.u32(1..count))));
        block.successors.sort_unstable();
        block.successors.dedup();
        block.exit = [Exit::Return, Exit::Jump, Exit::Branch, Exit::Table][block.successors.len()];
        mir.blocks.push(block);
    }
    let successors = |block| &mir.blocks[block].successors[..];
    let cfg = Cfg::of_graph(mir.blocks.len(), successors);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let probabilities = Probabilities::from_weights(mir.blocks.len(), |block, weights| {
        weights.extend(successors(block).iter().map(|_| random.f32().powi(3) + 0.001));
    });
    let frequencies = Frequencies::of_graph(&cfg, successors, probabilities);
    Flow { cfg, dominators, loops, frequencies }
}

struct Generator {
    random: Rng,
    mir: Mir,
    /// The values that dominate the point being generated.
    available: Vec<VReg>,
}

impl Generator {
    fn class(&mut self) -> Class {
        if self.random.u8(0..4) == 0 { Class::Vector } else { Class::Int }
    }

    fn fresh(&mut self, class: Class) -> VReg {
        self.mir.vregs.push(VRegInfo { class, recipe: None })
    }

    fn constant(&mut self, class: Class, available_after: Block) -> VReg {
        let recipe = Some(Recipe { op: OpId(0), uses_frame: false, available_after });
        self.mir.vregs.push(VRegInfo { class, recipe })
    }

    fn pick(&mut self, class: Class) -> VReg {
        let fitting = self.available.iter().copied().filter(|&vreg| self.mir.class(vreg) == class);
        let fitting: Vec<VReg> = fitting.collect();
        match self.random.choice(fitting) {
            Some(vreg) if self.random.u8(0..8) != 0 => vreg,
            _ => self.constant(class, Block::NONE),
        }
    }

    /// Up to `most` distinct registers of a class, in random order.
    fn some_registers(&mut self, class: Class, most: usize) -> Vec<Reg> {
        let mut registers: Vec<Reg> = REGISTERS.of(class).iter().collect();
        self.random.shuffle(&mut registers);
        registers.truncate(self.random.usize(0..=most));
        registers
    }

    fn instruction(&mut self, has_results: bool) {
        let class = self.class();
        let [a, b] = [(); 2].map(|()| Operand::read(self.pick(class)));
        let result = Operand::write(self.fresh(class));
        let early = Operand { role: Role::EarlyDef, ..result };
        let in_slot = |operand: Operand| match self.mir.is_constant(operand.vreg) {
            true => operand,
            false => operand.with(Constraint::Slot),
        };
        let (mut flags, mut clobbers) = (InstFlags::empty(), RegSet::EMPTY);
        let shape = if has_results { self.random.u8(0..9) } else { 0 };
        let mut operands = match shape {
            0 => vec![a, b.with(Constraint::RegOrSlot)],
            1 => vec![result, a],
            2 | 3 => vec![result.with(Constraint::Reuse(1)), a, b.with(Constraint::RegOrSlot)],
            4 => vec![result.with(Constraint::Prefer(1)), a, b],
            5 => vec![early, a, b],
            6 => vec![early.with(Constraint::Reuse(1)), a, b],
            7 => vec![result.with(Constraint::Slot), in_slot(a)],
            _ => vec![a],
        };
        flags.set(InstFlags::COMMUTES, shape == 3 || shape == 4);
        if shape == 8 || has_results && self.random.u8(0..6) == 0 {
            let most = if shape == 8 { 3 } else { 1 };
            for reg in self.some_registers(class, most) {
                operands.push(Operand::read(self.pick(class)).fixed(reg));
            }
            for reg in self.some_registers(class, most - 1) {
                operands.push(Operand::write(self.fresh(class)).fixed(reg));
            }
            if shape == 8 && self.random.u8(0..4) == 0 {
                clobbers = RegSet::of(&self.some_registers(class, 1));
                flags |= InstFlags::CLOBBERS_EARLY;
            } else if shape == 8 {
                clobbers = CALLER_SAVED;
            }
            flags |= InstFlags::CONSTRAINED;
        }
        self.available.extend(operands.iter().filter(|it| !it.is_use()).map(|it| it.vreg));
        self.mir.insts.push(Inst {
            op: OpId(0),
            flags,
            clobbers,
            loc: Loc::NONE,
            first_operand: self.mir.operands.len() as u32,
            operand_count: operands.len() as u16,
        });
        self.mir.operands.extend(operands);
    }
}

fn random_function(seed: u64) -> (Mir, Flow) {
    let (mut random, mut mir) =
        (Rng::with_seed(seed), Mir { registers: REGISTERS, ..Mir::default() });
    let flow = random_flow(&mut random, &mut mir);
    let mut available_at_exit = IdVec::<Block, Vec<VReg>>::filled(Vec::new(), mir.blocks.len());
    let mut it = Generator { random, mir, available: Vec::new() };
    for &block in flow.cfg.order() {
        it.available = flow
            .dominators
            .parent(block)
            .map_or_else(Vec::new, |above| available_at_exit[above].clone());
        let (first_phi, first_inst) = (it.mir.phis.len() as u32, it.mir.insts.len() as u32);
        let is_join = flow.cfg.predecessors(block).len() > 1;
        for _ in 0..it.random.u8(0..10) * u8::from(is_join) {
            let class = it.class();
            let result = it.fresh(class);
            it.mir.phis.push(Phi { result, first_argument: 0 });
            it.available.push(result);
        }
        (0..it.random.u8(0..10)).for_each(|_| it.instruction(true));
        it.instruction(false);
        let class = it.class();
        let hoisted = it.constant(class, block);
        it.available.push(hoisted);
        it.mir.blocks[block].phis = first_phi..it.mir.phis.len() as u32;
        it.mir.blocks[block].insts = first_inst..it.mir.insts.len() as u32;
        available_at_exit[block] = it.available.clone();
    }
    for &block in flow.cfg.order() {
        for index in it.mir.blocks[block].phis.clone().map(|index| index as usize) {
            it.mir.phis[index].first_argument = it.mir.phi_arguments.len() as u32;
            for &from in flow.cfg.predecessors(block) {
                it.available = available_at_exit[from].clone();
                let argument = it.pick(it.mir.class(it.mir.phis[index].result));
                it.mir.phi_arguments.push(argument);
            }
        }
    }
    (it.mir, flow)
}

#[test]
fn random_functions_are_allocated_correctly() {
    for seed in 0..3000 {
        for strategy in [Strategy::Global, Strategy::Local] {
            let (mut mir, flow) = random_function(seed);
            let code =
                allocate(&mut mir, &flow, strategy, false).expect("there are enough registers");
            assert_eq!(check(&mir, &flow, &code), Ok(()), "seed {seed}, {strategy:?}");
        }
    }
}

#[test]
fn the_checker_notices_a_reload_into_the_wrong_register() {
    let mut noticed = 0;
    for seed in 0..200 {
        let (mut mir, flow) = random_function(seed);
        let mut code =
            allocate(&mut mir, &flow, Strategy::Local, false).expect("there are enough registers");
        let feeds_next = |pair: &[Step]| match *pair {
            [Step::Reload { to, .. }, Step::Inst(inst)] => {
                code.places[mir.insts[inst].operands()].contains(&Place::Reg(to))
            }
            _ => false,
        };
        if let Some(index) = code.steps.windows(2).position(feeds_next)
            && let Step::Reload { to, .. } = &mut code.steps[index]
        {
            *to = Reg(63);
            noticed += usize::from(check(&mir, &flow, &code).is_err());
        }
    }
    assert!(noticed > 150, "{noticed}");
}
