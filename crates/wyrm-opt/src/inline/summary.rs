//! What the inliner needs to know about a function, whoever calls it.

use wyrm_analysis::effects::call_flags;
use wyrm_ir::{Block, FnFlags, Function, GlobalId, Intrinsic, Module, Opcode, TailKind, Value};

use super::cost::inst_cost;
use super::remarks::Refusal;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// Why no call to it can be inlined.
    pub(super) refusal: Option<Refusal>,
    /// With nothing known about the arguments.
    pub(super) cost: u32,
    /// In instructions of the IR.
    pub(super) size: usize,
    /// The bytes of its stack objects, unless that varies.
    pub(super) frame: Option<u64>,
    /// How many levels of calls were inlined to make this body.
    pub(super) levels: u32,
    pub(super) has_cycle: bool,
    /// The inliner has looked at the function's own calls.
    pub(super) is_finished: bool,
}

/// That of a declaration.
impl Default for Summary {
    fn default() -> Self {
        let (cost, size, frame, levels, has_cycle, is_finished) = Default::default();
        Self { refusal: Some(Refusal::NoBody), cost, size, frame, levels, has_cycle, is_finished }
    }
}

impl Summary {
    /// `f` is compact, in reverse postorder.
    pub fn new(module: &Module, global: GlobalId, f: &Function, levels: u32) -> Self {
        let signature = &module.signatures[f.signature];
        let unique = FnFlags::NAKED | FnFlags::RETURNS_TWICE | FnFlags::NODUPLICATE;
        let is_unique = signature.convention.is_kernel()
            || signature.attrs.flags.intersects(unique)
            || f.blocks().any(|block| f.label(block).is_some());
        let refusal = match () {
            () if module.globals[global].linkage.is_interposable() => Some(Refusal::Interposable),
            () => is_unique.then_some(Refusal::TiedToItself),
        };
        let mut summary =
            Self { refusal, size: f.inst_count(), frame: Some(0), levels, ..Self::default() };
        for block in f.blocks() {
            summary.has_cycle |= f.successors(block).iter().any(|&to| to <= block);
            for &inst in f.insts(block) {
                summary.cost += inst_cost(f, inst);
                summary.refusal = summary.refusal.or_else(|| tie(module, global, f, inst));
                if f.opcode(inst) == Opcode::Alloca {
                    let size = f.as_u64(f[inst].arg(0)).filter(|_| block == Block::ENTRY);
                    summary.frame = summary.frame.zip(size).map(|(a, b)| a.saturating_add(b));
                }
            }
        }
        summary
    }

    /// The summary of the same function after its calls have been inlined. One that was ruled out stays so.
    pub fn updated(self, new: Self) -> Self {
        Self { refusal: self.refusal.or(new.refusal), is_finished: true, ..new }
    }

    /// Whether the function is small enough that some call to it may well be inlined.
    pub fn is_promising(&self) -> bool {
        self.refusal.is_none() && self.cost <= 100
    }
}

/// Whether `inst` would mean something else in another function, or calls its own.
#[inline]
fn tie(module: &Module, global: GlobalId, f: &Function, inst: Value) -> Option<Refusal> {
    let is_tied = match f.opcode(inst) {
        Opcode::IndirectBr => true,
        Opcode::Call | Opcode::Invoke if f.direct_callee(inst) == Some(global) => {
            return Some(Refusal::Recursive);
        }
        Opcode::Call | Opcode::Invoke => {
            f[inst].tail_kind() == TailKind::MustTail
                || call_flags(module, f, inst)
                    .intersects(FnFlags::RETURNS_TWICE | FnFlags::NODUPLICATE)
        }
        _ => return (f[inst].intrinsic() == Some(Intrinsic::VaStart)).then_some(Refusal::Variadic),
    };
    is_tied.then_some(Refusal::TiedToItself)
}
