//! Register allocation, for scalar registers and then for vector registers.
//!
//! Each unit gets the stretches of the code in which it is live. Units that must lie side by side,
//! or that a copy joins, form a group, and each group takes the lowest registers that are free for
//! all of it: the fewer that a kernel uses, the more waves can run at once. If that fails within
//! the budget, the groups that are used least live in memory, and allocation starts again. The
//! memory for scalars is the lanes of a vector register.

mod assign;
mod groups;
mod liveness;
mod spill;

use wyrm_codegen::Error;

use self::assign::Assigner;
use self::groups::Groups;
use self::liveness::Liveness;
use self::spill::Spiller;
use crate::abi::{self, FRAME_POINTER, RETURN_ADDRESS};
use crate::encoding::{Bank, Operand, Reg};
use crate::mir::Mir;

/// What the frame has to know of an allocation.
#[derive(Debug, Default)]
pub struct Allocation {
    /// The vector registers whose lanes hold scalars.
    pub carriers: Vec<Reg>,
    /// The caller's scalar registers that are in use, and the carrier and lane that keep each.
    pub saved_scalars: Vec<(Reg, usize, u32)>,
    pub scalar_spills: u32,
    pub vector_spills: u32,
}

/// `budget` is the number of vector registers that may be used.
pub fn run(mir: &mut Mir, budget: u32) -> Result<Allocation, Error> {
    let mut spiller = Spiller::default();
    let mut liveness = Liveness::new(mir);
    allocate(mir, &mut liveness, &mut spiller, Bank::Scalar, Reg::VCC.first)?;
    let mut saved_scalars = Vec::new();
    if !mir.frame.is_kernel {
        let linkage =
            RETURN_ADDRESS.units().chain([FRAME_POINTER.first]).filter(|_| mir.frame.has_stack);
        let written = mir.insts().flat_map(|inst| inst.written()).flat_map(Reg::units);
        let own = written.filter(|unit| {
            (FRAME_POINTER.first + 1..Reg::FIRST_VECTOR).contains(unit) && abi::is_saved(*unit)
        });
        for unit in own.chain(linkage).collect::<std::collections::BTreeSet<_>>() {
            let (carrier, lane) = spiller.new_lane(mir);
            saved_scalars.push((Reg::scalar(unit, 1), carrier, lane));
        }
    }
    let places = allocate(mir, &mut liveness, &mut spiller, Bank::Vector, budget)?;
    let carriers = spiller
        .carriers
        .iter()
        .map(|reg| Reg { first: places[reg.first as usize], ..*reg })
        .collect();
    Ok(Allocation {
        carriers,
        saved_scalars,
        scalar_spills: spiller.scalar_count,
        vector_spills: spiller.vector_count,
    })
}

/// Replaces the virtual registers of one bank, and returns the real unit for each.
fn allocate(
    mir: &mut Mir,
    liveness: &mut Liveness,
    spiller: &mut Spiller,
    bank: Bank,
    count: u32,
) -> Result<Vec<u32>, Error> {
    let places = loop {
        liveness.reserve(mir, spiller.carriers.iter().copied());
        let groups = Groups::new(mir, liveness, bank, &spiller.pinned);
        let assigner = Assigner::new(mir, liveness, &groups, bank, count);
        match assigner.run() {
            Ok(places) => break places,
            Err(losers) if losers.iter().any(|&group| groups.all[group].is_pinned) => {
                return Err(Error::unsupported(format!(
                    "an instruction that needs more than {count} registers"
                )));
            }
            Err(losers) => {
                spiller.spill(mir, bank, losers.into_iter().map(|group| &groups.all[group]))
            }
        }
        *liveness = Liveness::new(mir);
    };
    for operand in
        mir.blocks.iter_mut().flat_map(|block| &mut block.insts).flat_map(|inst| &mut inst.operands)
    {
        if let Operand::Reg(reg) = operand
            && reg.is_virtual()
            && reg.bank == bank
        {
            reg.first = places[reg.first as usize];
        }
    }
    Ok(places)
}
