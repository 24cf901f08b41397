//! Makes instructions wait for results that the hardware does not wait for by itself.
//!
//! A load only starts. Two counters say how many are under way: `vmcnt` for vector memory, whose
//! loads finish in order, and `lgkmcnt` for local memory, which is in order too, and scalar memory,
//! which is not. A flat access counts in both. Stores to vector memory count in `vscnt`.
//!
//! gfx1100 has one hazard in waves of 32 besides: the result of a transcendental operation may be
//! read too soon by one of the next few vector operations.
//!
//! What is under way at the start of each block is found by following the wave's branches until
//! nothing changes. The waits that fences ask for are trimmed to what is under way, too.

use crate::encoding::{Counts, Format, Inst, Op, Reg, issues};
use crate::mir::{Mir, destination};

/// A transcendental result is safe after more than this many vector operations, or than this many
/// other transcendental ones.
const HAZARD_LENGTH: u8 = 5;
const HAZARD_DEPTH: u8 = 1;
/// For `s_waitcnt_depctr`: until no vector result is on its way.
const ALL_VECTOR_RESULTS: u32 = 0x0fff;

/// Registers that are about to be written, each with how many like operations have started since.
#[derive(Clone, Default, PartialEq)]
struct Queue(Vec<(Reg, u8)>);

impl Queue {
    fn advance(&mut self, most: u8) {
        self.0.iter_mut().for_each(|(_, age)| *age = (*age + 1).min(most));
    }

    fn start(&mut self, results: impl Iterator<Item = Reg>) {
        self.0.extend(results.map(|reg| (reg, 0)));
    }

    /// Of the latest entry that overlaps any of the registers.
    fn age(&self, registers: impl Iterator<Item = Reg>) -> Option<u8> {
        let overlapping = |reg: Reg| self.0.iter().filter(move |(own, _)| own.overlaps(reg));
        (!self.0.is_empty()).then(|| registers.flat_map(overlapping).map(|&(_, age)| age).min())?
    }

    fn keep_younger_than(&mut self, limit: u8) {
        self.0.retain(|&(_, age)| age < limit);
    }

    fn include(&mut self, other: &Self) {
        for &(reg, age) in &other.0 {
            match self.0.iter_mut().find(|own| own.0 == reg) {
                Some(own) => own.1 = own.1.min(age),
                None => self.0.push((reg, age)),
            }
        }
    }
}

bitflags::bitflags! {
    /// The kinds of access that may be under way.
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Busy: u8 {
        const LOAD = 1;
        const STORE = 2;
        const LOCAL = 4;
        /// These put `vmcnt` and `lgkmcnt` out of order.
        const FLAT_LOAD = 8;
        const UNORDERED = 16;
    }
}

#[derive(Clone, Default, PartialEq)]
struct State {
    busy: Busy,
    memory: Queue,
    local: Queue,
    /// Transcendental results, aged by all vector operations and by transcendental ones.
    recent: Queue,
    deep: Queue,
}

impl State {
    /// Says whether that changed anything.
    fn include(&mut self, other: &Self) -> bool {
        let before = self.clone();
        self.busy |= other.busy;
        self.memory.include(&other.memory);
        self.local.include(&other.local);
        self.recent.include(&other.recent);
        self.deep.include(&other.deep);
        *self != before
    }

    /// The wait that `inst` needs, or that it asks for itself.
    fn counts_for(&self, inst: &Inst) -> Counts {
        let asked = match inst.operands[0] {
            crate::encoding::Operand::Constant(bits) if inst.op == Op::s_waitcnt => {
                Counts::from_bits(bits)
            }
            _ if matches!(inst.op, Op::s_setpc_b64 | Op::s_swappc_b64) => Counts::NONE,
            _ => Counts::ANY,
        };
        let count = |queue: &Queue, asked: u8, kind, disorder, any| {
            let needed = queue
                .age(inst.read().chain(inst.written()))
                .map(|age| if self.busy.contains(disorder) { 0 } else { age });
            needed.unwrap_or(any).min(if self.busy.contains(kind) { asked } else { any })
        };
        Counts {
            memory: count(
                &self.memory,
                asked.memory,
                Busy::LOAD,
                Busy::FLAT_LOAD,
                Counts::ANY.memory,
            ),
            local: count(&self.local, asked.local, Busy::LOCAL, Busy::UNORDERED, Counts::ANY.local),
            ..Counts::ANY
        }
    }

    /// Gives what is issued at once to `emit`, after any waits.
    fn step(&mut self, issue: &[Inst], emit: &mut impl FnMut(Inst)) {
        issue.iter().for_each(|inst| self.wait_for(inst, emit));
        match issue[0].op {
            Op::s_waitcnt => return,
            Op::s_waitcnt_vscnt if !self.busy.contains(Busy::STORE) => return,
            Op::s_waitcnt_vscnt => self.busy -= Busy::STORE,
            Op::s_swappc_b64 => self.busy |= Busy::STORE,
            _ => self.start(&issue[0]),
        }
        issue.iter().copied().for_each(emit);
    }

    fn wait_for(&mut self, inst: &Inst, emit: &mut impl FnMut(Inst)) {
        let counts = self.counts_for(inst);
        if counts != Counts::ANY {
            emit(Inst { loc: inst.loc, ..counts.wait() });
            self.memory.keep_younger_than(counts.memory);
            self.local.keep_younger_than(counts.local);
            if counts.memory == 0 {
                self.busy -= Busy::LOAD | Busy::FLAT_LOAD;
            }
            if counts.local == 0 {
                self.busy -= Busy::LOCAL | Busy::UNORDERED;
            }
        }
        let is_hazard = |reg: Reg| {
            self.recent.age([reg].into_iter()).and(self.deep.age([reg].into_iter())).is_some()
        };
        let leaves = matches!(inst.op, Op::s_setpc_b64 | Op::s_swappc_b64);
        if inst.format().is_vector_alu()
            && inst
                .read()
                .chain(inst.written().filter(|_| inst.op == Op::v_fmac_f32))
                .any(is_hazard)
            || leaves && !self.recent.0.is_empty()
        {
            emit(Inst {
                loc: inst.loc,
                ..Inst::new(Op::s_waitcnt_depctr, &[ALL_VECTOR_RESULTS.into()])
            });
            (self.recent, self.deep) = Default::default();
        }
    }

    fn start(&mut self, inst: &Inst) {
        let (format, has_result) = (inst.format(), inst.written().next().is_some());
        if format.is_vector_alu() {
            self.recent.advance(u8::MAX);
            self.recent.keep_younger_than(HAZARD_LENGTH + 1);
            if inst.op.is_transcendental() {
                self.deep.advance(u8::MAX);
                self.deep.keep_younger_than(HAZARD_DEPTH + 1);
                self.recent.start(inst.written());
                self.deep.start(inst.written());
            }
        } else if format.is_vector_memory() || format == Format::Ds {
            (self.recent, self.deep) = Default::default();
        }
        if format.is_vector_memory() && has_result {
            self.memory.advance(Counts::ANY.memory - 1);
            self.memory.start(inst.written());
            self.busy |=
                if format == Format::Flat { Busy::LOAD | Busy::FLAT_LOAD } else { Busy::LOAD };
        } else if format.is_vector_memory() && format != Format::Scratch {
            self.busy |= Busy::STORE;
        }
        if matches!(format, Format::Ds | Format::Smem | Format::Flat) {
            self.local.advance(Counts::ANY.local - 1);
            self.local.start(inst.written());
            self.busy |=
                if format == Format::Ds { Busy::LOCAL } else { Busy::LOCAL | Busy::UNORDERED };
        }
    }
}

pub fn insert(mir: &mut Mir) {
    let mut entries: Vec<Option<State>> = vec![None; mir.blocks.len() + 1];
    let mut is_due = vec![false; mir.blocks.len() + 1];
    let busy = if mir.frame.is_kernel { Busy::empty() } else { Busy::STORE };
    (entries[0], is_due[0]) = (Some(State { busy, ..State::default() }), true);
    let mut rewritten = vec![Vec::new(); mir.blocks.len()];
    let mut index = 0;
    while let Some(block) = mir.blocks.get(index) {
        let mut next = index + 1;
        if let Some(mut state) =
            entries[index].clone().filter(|_| std::mem::take(&mut is_due[index]))
        {
            let mut flow_to = |to: usize, state: &State| {
                let is_new = entries[to].is_none();
                is_due[to] |= entries[to].get_or_insert_default().include(state) || is_new;
                next = if is_due[to] { next.min(to) } else { next };
            };
            rewritten[index].clear();
            for issue in issues(&block.insts) {
                state.step(issue, &mut |inst| rewritten[index].push(inst));
                destination(&issue[0]).into_iter().for_each(|to| flow_to(to as usize, &state));
            }
            if block.insts.last().is_none_or(|last| {
                !matches!(last.op, Op::s_branch | Op::s_endpgm | Op::s_setpc_b64)
            }) {
                flow_to(index + 1, &state);
            }
        }
        index = next;
    }
    mir.blocks.iter_mut().zip(rewritten).for_each(|(block, insts)| block.insts = insts);
    if !mir.frame.is_kernel {
        // Code from other compilers leaves the waiting to the callee.
        mir.blocks[0].insts.insert(0, Counts::NONE.wait());
    }
}
