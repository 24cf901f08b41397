//! Instruction selection: one forward walk along the wave's [`Route`].
//!
//! A value is one or two *parts* of 32 bits, each a constant or a register, so most casts make no
//! code. Integers that are uniform are computed by the scalar unit, and all else by the vector
//! unit. The bits above a narrow integer are arbitrary. An `i1` is a mask with a bit for each lane,
//! in which the bits of inactive lanes are arbitrary.
//!
//! Every instruction is selected. A rule that folds an operand's work into its own just does not
//! ask for that operand, whose code is then removed as dead.

mod accesses;
mod address;
mod arguments;
mod atomic;
mod build;
mod call;
mod control;
mod float;
mod integer;
mod intrinsic;
mod memory;
mod wide;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use wyrm_analysis::{KnownBits, Loops, Uniformity};
use wyrm_codegen::Error;
use wyrm_ir::{
    Block, Cfg, Dominators, Function, GlobalId, IdVec, KernelNote, Loc, Module, Opcode, Type,
    UseCounts, Value,
};

use self::accesses::Planner;
use crate::Options;
use crate::abi::Inputs;
use crate::encoding::{Bank, Inst, Operand, Reg};
use crate::mir::{self, Mir};
use crate::route::Route;
use crate::survey::Survey;

type Parts = SmallVec<[Operand; 2]>;

struct Selector<'a> {
    module: &'a Module,
    options: &'a Options<'a>,
    survey: &'a Survey,
    global: GlobalId,
    f: &'a Function,
    loops: &'a Loops,
    uniformity: &'a Uniformity,
    route: &'a Route,
    known: &'a IdVec<Value, KnownBits>,
    uses: UseCounts,
    mir: Mir,
    /// The stop being filled, and the instruction being selected.
    at: u32,
    loc: Loc,
    /// Whether operations on vector registers may stay there.
    is_divergent: bool,
    parts: IdVec<Value, Parts>,
    /// What each lane saw last of a scalar value, for use after a loop that lanes leave at
    /// different times.
    last_seen: FxHashMap<Value, Parts>,
    /// What the predecessors of each phi write.
    phi_inputs: FxHashMap<Value, Reg>,
    /// The part that each of these is the sign of.
    signs: FxHashMap<Operand, Operand>,
    /// Global addresses that are a scalar base plus an unsigned offset of 32 bits.
    splits: FxHashMap<Value, (Parts, Operand)>,
    /// Narrow loads that extend the sign, since that is all that their results are used for.
    signed_loads: wyrm_ir::IdSet<Value>,
    /// Copies and displaced addresses that were made in this block.
    copies: FxHashMap<(Operand, Bank, u8), Reg>,
    displaced: FxHashMap<(Operand, i64), Parts>,
    inputs: Vec<(Inputs, Reg)>,
    error: Option<Error>,
}

/// `f` is legal, structurized and compact.
pub fn run(
    module: &Module,
    options: &Options,
    survey: &Survey,
    global: GlobalId,
    f: &Function,
) -> Result<Mir, Error> {
    let cfg = Cfg::new(f);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let uniformity = Uniformity::new(module, f, (&cfg, &dominators, &loops));
    let route = Route::new(f, (&cfg, &dominators, &loops), &uniformity);
    let known = known_bits(module, f, &cfg);
    let mut selector = Selector {
        module,
        options,
        survey,
        global,
        f,
        loops: &loops,
        uniformity: &uniformity,
        route: &route,
        known: &known,
        uses: f.use_counts(),
        mir: Mir::default(),
        at: 0,
        loc: Loc::NONE,
        is_divergent: false,
        parts: IdVec::filled(Parts::new(), f.value_count()),
        last_seen: FxHashMap::default(),
        phi_inputs: FxHashMap::default(),
        signs: FxHashMap::default(),
        splits: FxHashMap::default(),
        signed_loads: Default::default(),
        copies: FxHashMap::default(),
        displaced: FxHashMap::default(),
        inputs: Vec::new(),
        error: None,
    };
    selector.add_blocks(&cfg);
    selector.find_signed_loads();
    selector.enter();
    let planner = Planner::new(&selector, &cfg);
    (0..route.stops.len() as u32).for_each(|at| selector.select_block(at, &planner));
    selector.error.map_or(Ok(selector.mir), Err)
}

fn known_bits(module: &Module, f: &Function, cfg: &Cfg) -> IdVec<Value, KnownBits> {
    let of_constant = |value| match f.as_u64(value) {
        Some(bits) if KnownBits::tracks(f.ty(value)) => {
            KnownBits::constant(f.ty(value).bits(), bits)
        }
        _ => KnownBits::default(),
    };
    let mut known: IdVec<Value, KnownBits> = f.values().map(of_constant).collect();
    let (sides, most) =
        (f.workgroup_size(module, KernelNote::RequiredSize), f.max_workgroup_size(module));
    for &value in cfg.order().iter().flat_map(|&block| f.insts(block)) {
        known[value] = match f[value].intrinsic().and_then(intrinsic::side_of_item) {
            Some(side) => {
                let size = sides.map(|sides| sides[side]).or(most).unwrap_or(1024).clamp(1, 1024);
                KnownBits { zeros: u64::from(!(size.next_power_of_two() - 1)), ones: 0 }
            }
            // What comes round a loop is not known yet, which is right.
            None if f.opcode(value) == Opcode::Phi => f
                .operands(value)
                .iter()
                .map(|&it| known[it])
                .reduce(KnownBits::either)
                .unwrap_or_default(),
            None => KnownBits::of(module, f, &f[value], |operand| known[operand]),
        };
    }
    known
}

/// How many parts a value of a legal type has.
fn width_of(ty: Type) -> u8 {
    ty.bits().div_ceil(32) as u8
}

fn parts_of(reg: Reg) -> Parts {
    (0..reg.width.into()).map(|index| reg.part(index).into()).collect()
}

impl Selector<'_> {
    fn add_blocks(&mut self, cfg: &Cfg) {
        for stop in &self.route.stops {
            let predecessors = cfg
                .predecessors(stop.block)
                .iter()
                .map(|&from| self.route.position[from])
                .collect();
            // A wave that is about to end has no use for its lanes.
            let is_end = self.is_kernel()
                && self.f.insts(stop.block).len() == 1
                && self.f.successors(stop.block).is_empty();
            let waiting =
                stop.gather.filter(|_| !is_end).map(|_| self.mir.new_reg(Bank::Scalar, 1));
            let (waits_from, loop_depth) =
                (stop.gather.map(|it| it.from), self.loops.depth(stop.block));
            self.mir.blocks.push(mir::Block {
                insts: Vec::new(),
                predecessors,
                waits_from,
                waiting,
                loop_depth,
            });
        }
    }

    fn select_block(&mut self, at: u32, planner: &Planner) {
        self.at = at;
        self.copies.clear();
        self.displaced.clear();
        let (f, block) = (self.f, self.block());
        let mut transfers = planner.plan(self, block);
        self.gather();
        for &value in f.insts(block) {
            let inst = &f[value];
            self.loc = inst.loc;
            // Only the vector unit has floats, so the bits of one are best left where they are.
            self.is_divergent = self.uniformity.is_divergent(value) || inst.ty.is_float();
            match transfers.remove(&value) {
                Some(transfer) => transfer.iter().for_each(|transfer| self.transfer(transfer)),
                // A load of an argument has been done at the start.
                None if !self.parts[value].is_empty() => {
                    self.define(value, self.parts[value].clone())
                }
                None => {
                    let parts = self.select(value);
                    self.define(value, parts);
                }
            }
        }
    }

    fn select(&mut self, value: Value) -> Parts {
        use Opcode::*;
        let inst = &self.f[value];
        match inst.opcode {
            Phi => self.phi(value),
            Freeze | BitCast => self.parts(inst.arg(0)),
            Trunc | ZExt | SExt | PtrToInt | IntToPtr => self.resize(inst),
            FAdd | FSub | FMul | FDiv | FNeg | FCmp => self.float(inst),
            FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp => self.convert(inst),
            ICmp => smallvec![self.compare(inst)],
            Select => self.choose(inst),
            PtrAdd => self.offset(value),
            AddrSpaceCast => self.cast_space(inst),
            Alloca => self.allocate(value),
            Load | Store | AtomicRmw | CmpXchg | Fence => self.ordered_access(value),
            ExtractValue => self.member(inst),
            Intrinsic => self.intrinsic(value),
            Call => self.call(value),
            Jump | Branch | Ret | Unreachable => {
                self.leave_block(value);
                Parts::new()
            }
            opcode if opcode.is_binary() => self.arithmetic(inst),
            opcode => self.unsupported(format!("`{}`", opcode.name()), inst.ty),
        }
    }

    fn define(&mut self, value: Value, mut parts: Parts) {
        let (ty, known) = (self.f.ty(value), self.known[value]);
        if ty == Type::I64 && (known.zeros | known.ones) >> 32 == u32::MAX.into() {
            parts[1] = Operand::Constant(known.ones >> 32);
        }
        if self.uniformity.leaves_divergent_loop(self.loops, self.block(), Block::ENTRY) {
            let types = self.part_types(ty);
            let kept = parts
                .iter()
                .zip(types)
                .map(|(&part, ty)| self.keep_for_each_lane(part, ty))
                .collect();
            self.last_seen.insert(value, kept);
        }
        self.parts[value] = parts;
    }

    fn keep_for_each_lane(&mut self, part: Operand, ty: Type) -> Operand {
        if part.reg().is_none_or(|reg| reg.bank == Bank::Vector) {
            return part;
        }
        let kept = self.mir.new_reg(if ty == Type::I1 { Bank::Scalar } else { Bank::Vector }, 1);
        match ty {
            Type::I1 => self.merge_mask(kept, part),
            _ => self.push(Inst::copy(kept, part)),
        }
        kept.into()
    }

    /// The type of the scalar that each part belongs to.
    fn part_types(&self, ty: Type) -> SmallVec<[Type; 2]> {
        let types = &self.module.types;
        let fields =
            (0..types.member_count(ty)).filter_map(|index| Some(types.member(ty, index)?.0));
        fields.chain([ty]).flat_map(|ty| std::iter::repeat_n(ty, width_of(ty).into())).collect()
    }

    fn member(&mut self, inst: &wyrm_ir::Inst) -> Parts {
        let (types, whole) = (&self.module.types, self.f.ty(inst.arg(0)));
        let before = (0..inst.index().into()).filter_map(|index| types.member(whole, index));
        let start: usize = before.map(|(ty, _)| usize::from(width_of(ty))).sum();
        self.parts(inst.arg(0))[start..][..width_of(inst.ty).into()].into()
    }

    fn parts(&mut self, value: Value) -> Parts {
        let (f, ty) = (self.f, self.f.ty(value));
        match f.opcode(value) {
            _ if self.is_seen_late(value) => self.last_seen[&value].clone(),
            _ if !self.parts[value].is_empty() => self.parts[value].clone(),
            Opcode::Int | Opcode::Float => {
                let bits =
                    f.as_i64(value).map(|it| it as u64).or(f.as_bits(value).map(|it| it as u64));
                let words = [0, 32].map(|shift| Operand::from((bits.unwrap_or(0) >> shift) as u32));
                words.into_iter().take(width_of(ty).into()).collect()
            }
            Opcode::Undef | Opcode::Poison | Opcode::Zero => {
                smallvec![Operand::ZERO; self.part_types(ty).len()]
            }
            Opcode::Global => self.global_address(value),
            opcode => self.unsupported(format!("`{}`", opcode.name()), ty),
        }
    }

    /// Whether `value` comes from a loop that lanes may have left at different times.
    fn is_seen_late(&self, value: Value) -> bool {
        let home = self.f.block_of(value);
        home != Block::NONE && self.uniformity.leaves_divergent_loop(self.loops, home, self.block())
    }

    /// The low part.
    fn word(&mut self, value: Value) -> Operand {
        self.parts(value)[0]
    }

    /// All the parts as one operand.
    fn whole(&mut self, value: Value) -> Operand {
        let parts = self.parts(value);
        self.join(&parts)
    }

    /// The instruction that makes `value`, if nothing else needs it and it runs no less often.
    fn foldable(&self, value: Value) -> Option<wyrm_ir::Inst> {
        (self.uses[value] == 1 && self.f.block_of(value) == self.block()).then(|| self.f[value])
    }

    /// The largest that an integer can be.
    fn maximum(&self, value: Value) -> u64 {
        self.known[value].possible(self.f.ty(value).bits())
    }

    fn block(&self) -> Block {
        self.route.stops[self.at as usize].block
    }

    fn is_kernel(&self) -> bool {
        self.module.signatures[self.f.signature].convention.is_kernel()
    }

    /// Records that the function cannot be compiled, and returns a stand-in.
    fn unsupported(&mut self, what: impl std::fmt::Display, ty: Type) -> Parts {
        self.error.get_or_insert_with(|| Error::unsupported(format!("{what} on AMDGPU")));
        smallvec![Operand::ZERO; self.part_types(ty).len()]
    }
}
