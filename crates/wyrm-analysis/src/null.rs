//! Whether a pointer can be null.
//!
//! Rust's `Option` of a reference is a pointer that may be, so every step of an iterator tests one.
//! The search goes back through offsets, casts, selects and phis to pointers that promise not to be.

use wyrm_ir::{
    Block, Flags, FnFlags, Function, GlobalKind, Linkage, Module, Opcode, ParamFlags, Type, Value,
};

use crate::effects::result_flags;
use crate::pointer::{Base, object_size, param_attrs};

/// How many values one question looks at.
const BUDGET: u32 = 20;

/// What the caller knows of a value at the end of a block: that it is not zero, or with `Some(false)`
/// that its definition is not to be trusted.
pub type Verdict<'a> = &'a dyn Fn(Value, Block) -> Option<bool>;

/// Whether `pointer` is never null in `block`, unless it is poison.
pub fn is_never_null(
    module: &Module,
    f: &Function,
    (pointer, block): (Value, Block),
    verdict: Verdict,
) -> bool {
    let flags = || module.signatures[f.signature].attrs.flags;
    Search { module, f, verdict, budget: BUDGET }.excludes_zero(pointer, block, Value::NONE)
        && !flags().contains(FnFlags::NULL_POINTER_IS_VALID)
}

struct Search<'a> {
    module: &'a Module,
    f: &'a Function,
    verdict: Verdict<'a>,
    budget: u32,
}

impl Search<'_> {
    /// `phi` is being looked into. By induction over a loop's rounds, it can be taken not to be zero.
    fn excludes_zero(&mut self, value: Value, block: Block, phi: Value) -> bool {
        let (module, f) = (self.module, self.f);
        let value = f.resolve(value);
        let inst = &f[value];
        if self.budget == 0 || ![Type::PTR, Type::I64].contains(&inst.ty) {
            return false;
        } else if let Some(known) =
            (value == phi).then_some(true).or_else(|| (self.verdict)(value, block))
        {
            return known;
        }
        self.budget -= 1;
        match inst.opcode {
            Opcode::Alloca | Opcode::BlockAddress => true,
            Opcode::Int => !f.is_zero(value),
            Opcode::Global => inst.global().is_some_and(|(global, offset)| {
                let size = object_size(module, f, Base::Global(global)).map_or(0, |(size, _)| size);
                let global = &module.globals[global];
                global.linkage != Linkage::ExternWeak
                    && !matches!(global.kind, GlobalKind::Alias { .. })
                    && offset as u64 <= size
            }),
            Opcode::Param => {
                let attrs = param_attrs(module, f, value);
                attrs.flags.intersects(ParamFlags::NONNULL | ParamFlags::BYVAL)
                    || attrs.dereferenceable > 0
            }
            Opcode::Load => module.notes[inst.notes].nonnull,
            Opcode::Call | Opcode::Invoke => {
                result_flags(module, f, value).contains(ParamFlags::NONNULL)
            }
            Opcode::PtrAdd if inst.flags.intersects(Flags::INBOUNDS | Flags::NUW) => {
                let moves = f.as_u64(inst.arg(1)).is_some_and(|index| index != 0);
                moves && inst.scale() != 0 || self.excludes_zero(inst.arg(0), block, phi)
            }
            Opcode::PtrToInt | Opcode::IntToPtr => self.excludes_zero(inst.arg(0), block, phi),
            Opcode::Select => {
                [1, 2].iter().all(|&arm| self.excludes_zero(inst.arg(arm), block, phi))
            }
            Opcode::Phi if !f.operands(value).is_empty() => {
                f.incoming(value).all(|(from, operand)| self.excludes_zero(operand, from, value))
            }
            _ => false,
        }
    }
}
