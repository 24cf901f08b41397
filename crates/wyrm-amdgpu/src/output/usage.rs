//! The registers and the stack that functions may use, and that they do.

use wyrm_codegen::Error;
use wyrm_ir::{Function, GlobalId, IdVec, Module};

use super::Compiled;
use crate::abi::MAX_FRAME;
use crate::encoding::Reg;
use crate::mir::Mir;
use crate::regalloc::Allocation;
use crate::survey::{Facts, Survey};

/// For a function that does not say.
pub const MAX_WORKGROUP_SIZE: u32 = 1024;
/// Each of the four SIMDs that a work-group is spread over has this many vector registers, and
/// gives them to waves in blocks.
const REGISTER_FILE: u32 = 1536;
const REGISTER_BLOCK: u32 = 24;
const MAX_WAVES: u32 = 16;
/// Calls need the registers for arguments, and some that they keep.
const MIN_BUDGET: u32 = 48;

/// How many vector registers each function may use: as many as still let a whole work-group, and
/// the waves that it asks for, be there at once. A callee keeps within what its callers may use.
pub fn budgets(
    module: &Module,
    functions: &[(GlobalId, Function)],
    survey: &Survey,
) -> IdVec<GlobalId, u32> {
    let mut budgets = IdVec::filled(0, module.globals.len());
    for (id, f) in functions {
        let attrs = &module.signatures[f.signature].attrs;
        let number = |key| {
            attrs.string(key)?.split(',').next()?.trim().parse::<u32>().ok().filter(|&it| it > 0)
        };
        let waves = f.max_workgroup_size(module).unwrap_or(MAX_WORKGROUP_SIZE).div_ceil(4 * 32);
        let waves = waves.max(number("amdgpu-waves-per-eu").unwrap_or(1)).min(MAX_WAVES);
        let share = REGISTER_FILE / waves / REGISTER_BLOCK * REGISTER_BLOCK;
        budgets[*id] =
            share.min(number("amdgpu-num-vgpr").unwrap_or(u32::MAX)).clamp(MIN_BUDGET, 256);
    }
    for &id in survey.bottom_up.iter().rev() {
        survey.facts[id]
            .callees
            .iter()
            .for_each(|&callee| budgets[callee] = budgets[callee].min(budgets[id]));
    }
    budgets
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub vectors: u32,
    pub scalars: u32,
    pub vector_spills: u32,
    pub scalar_spills: u32,
    /// The bytes of private memory that are sure to be needed.
    pub stack: u64,
    pub code_size: u64,
    budget: u32,
}

impl Usage {
    pub fn of(mir: &Mir, allocation: &Allocation, code_size: u64, budget: u32) -> Self {
        let ends = mir
            .insts()
            .flat_map(|inst| inst.read().chain(inst.written()))
            .map(|reg| reg.units().end);
        let (vectors, scalars) = ends.fold((1, 16), |(vectors, scalars), end| match end {
            _ if end > Reg::FIRST_VECTOR => (vectors.max(end - Reg::FIRST_VECTOR), scalars),
            _ if end <= Reg::VCC.first => (vectors, scalars.max(end)),
            _ => (vectors, scalars),
        });
        let Allocation { vector_spills, scalar_spills, .. } = *allocation;
        Self {
            vectors,
            scalars,
            vector_spills,
            scalar_spills,
            stack: mir.frame.size.into(),
            code_size,
            budget,
        }
    }

    /// Before version 5 the runtime cannot add to the stack, so there must be room to spare.
    pub(super) fn guess_stack(&mut self, facts: &Facts) {
        self.stack += if facts.calls_unknown || !facts.callees.is_empty() { 16384 } else { 4096 };
    }

    pub(super) fn check(&self, kernel: &[u8]) -> Result<(), Error> {
        let fault = || {
            format!("more than {MAX_FRAME} bytes of private memory, in @{},", kernel.escape_ascii())
        };
        if self.stack > MAX_FRAME { Err(Error::unsupported(fault())) } else { Ok(()) }
    }
}

/// What each function uses together with those that it calls.
pub(super) fn with_callees(
    module: &Module,
    survey: &Survey,
    functions: &[Compiled],
) -> IdVec<GlobalId, Usage> {
    let mut totals = IdVec::filled(Usage::default(), module.globals.len());
    functions.iter().for_each(|it| totals[it.global] = it.usage);
    let called = functions
        .iter()
        .filter(|it| !module.signatures[it.function.signature].convention.is_kernel());
    let most = called
        .fold((0, 0), |most, it| (it.usage.vectors.max(most.0), it.usage.scalars.max(most.1)));
    for &id in &survey.bottom_up {
        let (facts, mut total) = (&survey.facts[id], totals[id]);
        for callee in facts.callees.iter().map(|&callee| totals[callee]) {
            (total.vectors, total.scalars) =
                (total.vectors.max(callee.vectors), total.scalars.max(callee.scalars));
            total.stack = total.stack.max(totals[id].stack + callee.stack);
        }
        if facts.calls_unknown {
            (total.vectors, total.scalars) = (total.budget.max(most.0), Reg::VCC.first);
        } else if facts.has_dynamic_stack && !facts.callees.is_empty() {
            // Around a cycle of calls no order has every callee first.
            (total.vectors, total.scalars) = (total.vectors.max(most.0), total.scalars.max(most.1));
        }
        totals[id] = total;
    }
    totals
}
