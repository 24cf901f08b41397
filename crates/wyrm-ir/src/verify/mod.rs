//! Checks that IR is well formed: types, control flow, dominance, attributes and globals.
//!
//! Readers verify all input, so passes may rely on these rules, and `-fverify` checks again after
//! every pass. A function must be swept first. It may be legalized, and may have deleted or
//! unreachable blocks; in the latter only types are checked. The cost is linear.

mod flow;
mod globals;
mod intrinsics;
mod signatures;
mod types;

pub use globals::module;
pub use intrinsics::intrinsic_overloads;
pub use signatures::signature;

use crate::function::Function;
use crate::id::{GlobalId, Value};
use crate::module::Module;
use crate::program::Program;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct VerifyError {
    pub subject: Subject,
    pub message: String,
}

/// What breaks a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// The function or signature that was being checked.
    Whole,
    Inst(Value),
    Global(GlobalId),
}

/// Says which rule is broken, if one is.
type Verdict = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            std::hint::cold_path();
            return Err(format!($($message)*));
        }
    };
}
use require;

impl Subject {
    fn blame(self, verdict: Verdict) -> Result<(), VerifyError> {
        verdict.map_err(|message| VerifyError { subject: self, message })
    }
}

/// Checks one body.
pub fn function(module: &Module, function: &Function) -> Result<(), VerifyError> {
    Subject::Whole.blame(flow::check_blocks(function))?;
    let mut flow = flow::Flow::new(function);
    for block in function.blocks() {
        let place = flow.enter(block);
        for (position, &inst) in function.insts(block).iter().enumerate() {
            let operands = function.operands(inst);
            let verdict = (flow.check(&place, position, inst, operands))
                .and_then(|()| types::check(module, function, inst, operands));
            if let Err(cause) = verdict {
                let message = format!("invalid `{}`: {cause}", name_of(function, inst));
                return Err(VerifyError { subject: Subject::Inst(inst), message });
            }
        }
    }
    Ok(())
}

/// Checks the module and every body. An error's message names the global that it is in.
pub fn program(program: &Program) -> Result<(), VerifyError> {
    module(&program.module)?;
    program.functions().try_for_each(|(global, body)| {
        function(&program.module, body).map_err(|error| {
            let name = String::from_utf8_lossy(&program.module.globals[global].name);
            VerifyError { message: format!("in @{name}: {error}"), ..error }
        })
    })
}

fn name_of(function: &Function, inst: Value) -> String {
    match function[inst].intrinsic() {
        Some(intrinsic) => format!("llvm.{}", intrinsic.name()),
        None => function.opcode(inst).name().to_owned(),
    }
}
