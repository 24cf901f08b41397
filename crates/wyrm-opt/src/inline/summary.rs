//! What the inliner needs to know about a function, whoever calls it.

use wyrm_analysis::effects::call_flags;
use wyrm_ir::{Block, FnFlags, Function, GlobalId, Intrinsic, Module, Opcode, TailKind, Value};

use super::cost::inst_cost;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    pub(super) can_be_copied: bool,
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

impl Summary {
    /// `f` is compact, in reverse postorder.
    pub fn new(module: &Module, global: GlobalId, f: &Function, levels: u32) -> Self {
        let signature = &module.signatures[f.signature];
        let unique = FnFlags::NAKED | FnFlags::RETURNS_TWICE | FnFlags::NODUPLICATE;
        let can_be_copied = !module.globals[global].linkage.is_interposable()
            && !signature.convention.is_kernel()
            && signature.variadic_after.is_none()
            && !signature.attrs.flags.intersects(unique);
        let mut summary =
            Self { can_be_copied, size: f.inst_count(), frame: Some(0), levels, ..Self::default() };
        for block in f.blocks() {
            summary.can_be_copied &= f.label(block).is_none();
            summary.has_cycle |= f.successors(block).iter().any(|&to| to <= block);
            for &inst in f.insts(block) {
                summary.cost += inst_cost(f, inst);
                summary.can_be_copied &= !ties_to_function(module, global, f, inst);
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
        Self { can_be_copied: self.can_be_copied && new.can_be_copied, is_finished: true, ..new }
    }

    /// Whether the function is small enough that some call to it may well be inlined.
    pub fn is_promising(&self) -> bool {
        self.can_be_copied && self.cost <= 100
    }
}

/// Whether `inst` would mean something else in another function, or calls its own.
#[inline]
fn ties_to_function(module: &Module, global: GlobalId, f: &Function, inst: Value) -> bool {
    match f.opcode(inst) {
        Opcode::IndirectBr => true,
        Opcode::Call | Opcode::Invoke => {
            f.direct_callee(inst) == Some(global)
                || f[inst].tail_kind() == TailKind::MustTail
                || call_flags(module, f, inst)
                    .intersects(FnFlags::RETURNS_TWICE | FnFlags::NODUPLICATE)
        }
        _ => f[inst].intrinsic() == Some(Intrinsic::VaStart),
    }
}
