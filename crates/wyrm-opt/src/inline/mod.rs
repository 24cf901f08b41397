//! Replaces calls with the bodies of their callees.
//!
//! The schedule goes bottom-up, so a callee has been optimized already. [`cost`] walks it with the
//! call's constant arguments, which gives both its price and the blocks that can still run, and
//! [`copy`] brings over only those. A call in the copy is looked at again only if it has become
//! direct or has gained a constant argument or processor features, or if a cycle kept the callee from
//! going first.

mod copy;
mod cost;
mod remarks;
mod scopes;
mod summary;
mod unwind;

use std::cell::LazyCell;

use wyrm_analysis::effects::call_flags;
use wyrm_analysis::{Frequencies, Loops};
use wyrm_ir::target::Features;
use wyrm_ir::{
    Block, Cfg, Dominators, FnFlags, Function, GlobalId, IdSet, IdVec, Legality, Module, Opcode,
    ParamFlags, Program, Signature, TailKind, Value,
};

use self::copy::CopiedCall;
use self::cost::Specialization;
use self::remarks::Refusal;
pub(crate) use self::summary::Summary;
use crate::level::OptLevel;
use crate::observer::Rewrite;
use crate::unit::Unit;

/// The limits for a call that rarely runs, and for one that most calls of its function skip.
const COLD_LIMIT: u32 = 9;
const MILD_LIMIT: u32 = 16;
/// The limit for the only call of a function that then goes away.
const LAST_CALL_LIMIT: u32 = 3000;
/// A call on a GPU costs registers in every wave, and hides which values are uniform.
const GPU_LIMIT: u32 = 4000;
/// Code is copied again by each level that it is inlined through, so that limit applies only to a
/// function built from fewer levels than this. Small functions do not count.
const LAST_CALL_LEVELS: u32 = 10;
/// How often a call that came with a copied body is itself replaced, and so on.
const MAX_GENERATIONS: u32 = 8;
/// A caller stops growing at this many instructions beyond a few times its first size.
const GROWTH_LIMIT: usize = 30_000;
/// Not even `alwaysinline` makes a function larger than this.
const SIZE_LIMIT: usize = 2_000_000;
const FRAME_LIMIT: u64 = 2048;
/// Simplifying more instructions than this seldom leaves few enough to inline.
const SMALL_FUNCTION: usize = 150;
/// The same for a function that is declared inline. Layers of those shrink by more.
const SMALL_INLINE_FUNCTION: usize = 400;

/// The functions that may be copied.
pub(crate) struct Callees<'a> {
    pub bodies: &'a IdVec<GlobalId, Option<Box<Function>>>,
    pub summaries: &'a IdVec<GlobalId, Summary>,
    /// Whether each function goes away once its one call is replaced.
    pub is_called_once: &'a IdVec<GlobalId, bool>,
}

#[derive(Clone, Copy)]
struct Site {
    call: Value,
    /// How often it runs for each run of its function, by the profile or by estimate.
    frequency: f32,
    is_in_loop: bool,
    /// The call may run more than once in one run of its function.
    repeats: bool,
    generation: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Heat {
    Cold,
    Mild,
    Warm,
}

impl Heat {
    /// An interpreter's loop divides its estimated runs among hundreds of cases, so a block in a
    /// loop is given the benefit of the doubt.
    fn of(frequency: f32, is_in_loop: bool) -> Self {
        match if is_in_loop { 8.0 * frequency } else { frequency } {
            ..0.02 => Self::Cold,
            ..0.15 if !is_in_loop => Self::Mild,
            _ => Self::Warm,
        }
    }
}

/// Returns how many levels of calls the function's body now spans, if any call was replaced.
/// Only the calls that pass `is_open` are looked at.
pub(crate) fn run(
    unit: &mut Unit,
    callees: &Callees,
    is_open: impl Fn(Value) -> bool,
) -> Option<u32> {
    let mut sites = find_sites(unit, callees, is_open);
    let mut size = unit.f.inst_count();
    let size_limit = 4 * size + GROWTH_LIMIT;
    ration(unit, callees, &mut sites, size_limit - size);
    let (mut levels, mut allocas) = (None, Vec::new());
    // Taking a block's calls from the last makes splitting it at each of them linear.
    while let Some(site) = sites.pop() {
        let Some((global, callee)) = candidate(unit, callees, site.call) else { continue };
        let summary = &callees.summaries[global];
        let plan = match decide(unit, callees, site, (global, callee), [size, size_limit]) {
            Ok(plan) => plan,
            Err(refusal) => {
                refuse(unit, site.call, refusal);
                continue;
            }
        };
        let copied = copy::run(unit.module, unit.f, site.call, callee, &plan, site.repeats);
        size += copied.size;
        allocas.extend(copied.allocas);
        levels = levels.max(Some(summary.levels + u32::from(summary.size > SMALL_FUNCTION)));
        let frequencies = LazyCell::new(|| frequencies_of(unit.module, callee));
        // Here they may have processor features that they lacked in the callee.
        let strings = |f: &Function| &unit.module.signatures[f.signature].attrs.strings;
        let are_open = !summary.is_finished || strings(unit.f) != strings(callee);
        for CopiedCall { call, origin, is_improved } in copied.calls {
            if site.generation < MAX_GENERATIONS
                && (is_improved || are_open)
                && let Some((inner, _)) = candidate(unit, callees, call)
            {
                let matters = origin != Block::ENTRY && callees.summaries[inner].cost > COLD_LIMIT;
                let frequency =
                    site.frequency * if matters { frequencies.block(origin) } else { 1.0 };
                let (generation, repeats) =
                    (site.generation + 1, site.repeats || summary.has_cycle);
                sites.push(Site {
                    call,
                    frequency,
                    repeats,
                    generation,
                    is_in_loop: site.is_in_loop || summary.has_cycle,
                });
            }
        }
    }
    if levels.is_some() {
        unit.f.insert(Block::ENTRY, 0, &allocas);
        unit.edges_changed();
        unit.f.sweep();
    }
    levels
}

/// The part of the callee to copy, into a function that has reached `size`.
fn decide(
    unit: &Unit,
    callees: &Callees,
    site: Site,
    (global, callee): (GlobalId, &Function),
    [size, size_limit]: [usize; 2],
) -> Result<Specialization, Refusal> {
    let (summary, is_forced) = (&callees.summaries[global], is_forced(unit, site.call));
    check(unit, site.call, callee, summary, is_forced)?;
    let limit = match () {
        () if size > SIZE_LIMIT => return Err(Refusal::CallerTooLarge),
        () if is_forced => u32::MAX,
        () if closes_cycle(unit, callees, callee, summary) => return Err(Refusal::Recursive),
        () if size > size_limit => cost::call_cost(unit.f, site.call),
        () => limit(unit, callees, site, global),
    };
    let Some(plan) =
        Specialization::within(limit, (unit.module, unit.f), site.call, callee, summary)
    else {
        let is_cold = Heat::of(site.frequency, site.is_in_loop) != Heat::Warm;
        let too_costly = Refusal::TooCostly { cost: summary.cost, limit, is_cold };
        return Err(if size > size_limit { Refusal::CallerTooLarge } else { too_costly });
    };
    let name = &unit.module.globals[global].name;
    if !is_forced && !unit.admits(|caller| Rewrite::Inlining { callee: name, caller }) {
        return Err(Refusal::Bisected);
    }
    if let Some(remarks) = unit.remarks() {
        remarks.inlined(unit.f, site.call, plan.cost, (!is_forced).then_some(limit));
    }
    Ok(plan)
}

fn refuse(unit: &Unit, call: Value, refusal: Refusal) {
    if let Some(remarks) = unit.remarks() {
        remarks.not_inlined(unit.f, call, refusal);
    }
}

fn frequencies_of(module: &Module, f: &Function) -> Frequencies {
    let cfg = Cfg::new(f);
    Frequencies::new(module, f, &cfg, &Loops::new(&cfg, &Dominators::new(&cfg)))
}

/// If not all of the sites fit in `room` more instructions, keeps those that shrink the function,
/// and then those that save the most for what they cost.
fn ration(unit: &Unit, callees: &Callees, sites: &mut Vec<Site>, mut room: usize) {
    let f = &*unit.f;
    let summary = |site: &Site| f.direct_callee(site.call).map(|global| &callees.summaries[global]);
    if sites.iter().filter_map(summary).map(|summary| summary.size).sum::<usize>() <= room {
        return;
    }
    let appraise = |&site: &Site| {
        let (global, callee) = candidate(unit, callees, site.call)?;
        let (summary, saved) = (&callees.summaries[global], cost::call_cost(f, site.call));
        let fits =
            |limit| Specialization::within(limit, (unit.module, f), site.call, callee, summary);
        if is_forced(unit, site.call) || fits(saved).is_some() {
            return Some((f32::INFINITY, 0, site.call));
        }
        let cost = fits(limit(unit, callees, site, global))?.cost;
        let (benefit, growth) = (saved + (summary.cost - cost), cost.saturating_sub(saved).max(1));
        let size = summary.size * cost as usize / summary.cost.max(1) as usize;
        Some((site.frequency * benefit as f32 / growth as f32, size, site.call))
    };
    let mut ranked: Vec<_> = sites.iter().filter_map(appraise).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut chosen = IdSet::default();
    for (_, size, call) in ranked {
        if let Some(rest) = room.checked_sub(size) {
            room = rest;
            chosen.insert(call);
        }
    }
    for site in sites.extract_if(.., |site| !chosen.contains(site.call)) {
        refuse(unit, site.call, Refusal::CallerTooLarge);
    }
}

/// Whether the copy would make a small function call itself, and so keep it from being inlined in
/// turn. Only a callee that a cycle kept from going first can do that.
fn closes_cycle(unit: &Unit, callees: &Callees, callee: &Function, summary: &Summary) -> bool {
    !summary.is_finished
        && callees.summaries[unit.global].is_promising()
        && callee.referenced_globals().any(|global| global == unit.global)
}

fn is_forced(unit: &Unit, call: Value) -> bool {
    call_flags(unit.module, unit.f, call).contains(FnFlags::ALWAYSINLINE)
}

/// The functions that are to be inlined at any level, and those that call them.
pub(crate) fn forced_functions(program: &Program) -> IdSet<GlobalId> {
    let (module, mut forced) = (&program.module, IdSet::default());
    for (global, f) in program.functions() {
        if module.signatures[f.signature].attrs.flags.contains(FnFlags::ALWAYSINLINE) {
            forced.insert(global);
        }
        for call in f.values().filter(|&value| f.opcode(value).is_call()) {
            if call_flags(module, f, call).contains(FnFlags::ALWAYSINLINE) {
                forced.insert(global);
                if let Some(callee) = f.direct_callee(call) {
                    forced.insert(callee);
                }
            }
        }
    }
    forced
}

/// Whether the function is worth simplifying before its callers are looked at.
pub(crate) fn may_be_copied_often(unit: &Unit) -> bool {
    let limit =
        if unit.has_flag(FnFlags::INLINEHINT) { SMALL_INLINE_FUNCTION } else { SMALL_FUNCTION };
    unit.f.inst_count() <= limit || unit.has_flag(FnFlags::ALWAYSINLINE)
}

/// Whether the function has a loop and `noalias` parameters, which a copy of it may no longer show.
pub(crate) fn has_loop_to_settle(unit: &mut Unit) -> bool {
    let params = &unit.module.signatures[unit.f.signature].params;
    params.iter().any(|param| param.attrs.flags.contains(ParamFlags::NOALIAS))
        && unit.f.inst_count() <= SMALL_INLINE_FUNCTION
        && unit.flow().has_cycle()
}

/// The calls through pointers, which simplifying the function may show the callees of.
pub(crate) fn indirect_calls(f: &Function) -> Vec<Value> {
    let is_call = |&value: &Value| matches!(f.opcode(value), Opcode::Call | Opcode::Invoke);
    f.values().filter(is_call).filter(|&call| !f.is_constant(f.callee(call))).collect()
}

fn find_sites(unit: &mut Unit, callees: &Callees, is_open: impl Fn(Value) -> bool) -> Vec<Site> {
    let flow = unit.flow();
    let (module, f) = (unit.module, &*unit.f);
    let mut frequencies = None;
    let mut sites = Vec::new();
    for &block in flow.cfg.order() {
        for &call in f.insts(block) {
            if !matches!(f.opcode(call), Opcode::Call | Opcode::Invoke) || !is_open(call) {
                continue;
            }
            if unit.level == OptLevel::O0 && !is_forced(unit, call) {
                refuse(unit, call, Refusal::Unoptimized);
                continue;
            }
            let Some((global, _)) = candidate(unit, callees, call) else {
                // A body that could be copied is out of reach only in a cycle of calls.
                let refusal = f.direct_callee(call).and_then(|it| callees.summaries[it].refusal);
                refuse(unit, call, refusal.unwrap_or(Refusal::Recursive));
                continue;
            };
            let matters = block != Block::ENTRY && callees.summaries[global].cost > COLD_LIMIT;
            let frequency = if matters && unit.level != OptLevel::O0 {
                let measure = || Frequencies::new(module, f, &flow.cfg, flow.loops());
                frequencies.get_or_insert_with(measure).block(block)
            } else {
                1.0
            };
            sites.push(Site {
                call,
                frequency,
                is_in_loop: flow.loops().depth(block) > 0,
                repeats: flow.repeats(block),
                generation: 0,
            });
        }
    }
    sites
}

#[inline]
fn candidate<'a>(
    unit: &Unit,
    callees: &Callees<'a>,
    call: Value,
) -> Option<(GlobalId, &'a Function)> {
    matches!(unit.f.opcode(call), Opcode::Call | Opcode::Invoke).then_some(())?;
    let global =
        unit.f.direct_callee(call).filter(|&global| callees.summaries[global].refusal.is_none())?;
    Some((global, callees.bodies[global].as_deref()?))
}

/// Looks for what rules out inlining at any cost.
fn check(
    unit: &Unit,
    call: Value,
    callee: &Function,
    summary: &Summary,
    is_forced: bool,
) -> Result<(), Refusal> {
    let (module, f) = (unit.module, &*unit.f);
    let [site, ours, theirs] =
        [f[call].signature(), f.signature, callee.signature].map(|id| &module.signatures[id]);
    let require = |holds: bool, refusal| if holds { Ok(()) } else { Err(refusal) };
    if !is_forced {
        let protection = FnFlags::SSP | FnFlags::SSPSTRONG | FnFlags::SSPREQ;
        let fits = |bytes| bytes <= FRAME_LIMIT || module.target.arch.is_gpu();
        require(unit.level != OptLevel::O0, Refusal::Unoptimized)?;
        require(!theirs.attrs.flags.contains(FnFlags::NOINLINE), Refusal::NoInline)?;
        require(ours.attrs.flags.contains(theirs.attrs.flags & protection), Refusal::Protected)?;
        require(summary.frame.is_some_and(fits), Refusal::LargeFrame)?;
    }
    require(!site.attrs.flags.contains(FnFlags::NOINLINE), Refusal::NoInline)?;
    let passes_alike = |(a, b): (&wyrm_ir::Param, &wyrm_ir::Param)| {
        !((a.attrs.flags ^ b.attrs.flags).contains(ParamFlags::BYVAL))
    };
    let is_plain = site.same_type(theirs)
        && site.params.iter().zip(&theirs.params).all(passes_alike)
        && site.bundles.is_empty()
        && f[call].tail_kind() != TailKind::MustTail;
    require(is_plain, Refusal::OddCall)?;
    let unwinds_alike = f.personality.zip(callee.personality).is_none_or(|(a, b)| a == b);
    require(unwinds_alike && can_share_code(module, ours, callee), Refusal::OtherAttributes)
}

/// Whether some call in `f` has a vector that AVX would pass in other registers.
fn passes_wide_vectors(module: &Module, f: &Function) -> bool {
    f.values().filter(|&value| f.opcode(value).is_call()).any(|call| {
        let site = &module.signatures[f[call].signature()];
        site.params.iter().chain([&site.result]).any(|it| it.ty.bits() > Legality::VECTOR_BITS)
    })
}

/// Whether the code of `callee` may run in a function with the signature `ours`.
fn can_share_code(module: &Module, ours: &Signature, callee: &Function) -> bool {
    let (ours, theirs) = (&ours.attrs, &module.signatures[callee.signature].attrs);
    let has_features = || match (module.target.features_of(ours), module.target.features_of(theirs))
    {
        (Ok(ours), Ok(theirs)) => {
            let gains_avx = ours.contains(Features::AVX) && !theirs.contains(Features::AVX);
            ours.contains(theirs - Features::ZMM_ARGUMENTS)
                && !(gains_avx && passes_wide_vectors(module, callee))
        }
        _ => false,
    };
    let bans_builtins_too = || {
        let mut bans = theirs.strings.iter().filter(|(key, _)| key.starts_with("no-builtin"));
        bans.all(|ban| ours.strings.contains(ban))
    };
    let must_match = FnFlags::NULL_POINTER_IS_VALID | FnFlags::STRICTFP;
    ours.flags & must_match == theirs.flags & must_match
        && (ours.strings == theirs.strings
            || module.target.arch.is_gpu()
            || has_features() && bans_builtins_too())
}

/// The most that the callee may cost at this site.
fn limit(unit: &Unit, callees: &Callees, site: Site, callee: GlobalId) -> u32 {
    let summary = &callees.summaries[callee];
    let is_last_call = callees.is_called_once[callee] && site.generation == 0;
    let (f, flags) = (&*unit.f, call_flags(unit.module, unit.f, site.call));
    let (saved, heat) = (cost::call_cost(f, site.call), Heat::of(site.frequency, site.is_in_loop));
    let never_returns = f.opcode(f.terminator(f.block_of(site.call))) == Opcode::Unreachable;
    let allowance = match unit.level {
        _ if unit.module.target.arch.is_gpu() && !unit.level.prefers_size() => GPU_LIMIT,
        _ if is_last_call && heat != Heat::Cold && summary.levels < LAST_CALL_LEVELS => {
            LAST_CALL_LIMIT
        }
        _ if never_returns => 0,
        OptLevel::Oz => 1,
        _ if flags.contains(FnFlags::COLD) || heat == Heat::Cold => COLD_LIMIT,
        OptLevel::Os => 8,
        _ if heat == Heat::Mild => MILD_LIMIT,
        _ if flags.contains(FnFlags::INLINEHINT) => 65,
        OptLevel::O1 => 20,
        OptLevel::O3 => 55,
        _ => 45,
    };
    saved + allowance
}
