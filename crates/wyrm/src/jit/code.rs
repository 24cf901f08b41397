//! The handle of loaded code.

use std::collections::HashMap;
use std::ffi::c_void;
use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

use wyrm_ir::{CallConv, Param, ParamFlags, Type};

use super::prototype::{Function, Prototype};
use crate::{Error, ErrorKind};

/// For each function that Rust can call, its result and then its parameters.
type FunctionTypes = HashMap<Box<[u8]>, Vec<Type>>;

/// A module in memory.
///
/// Dropping it runs the module's `atexit` functions and destructors and frees its memory, as soon as
/// no later module that uses it is left. It may outlive its [`Jit`](super::Jit).
pub struct Code {
    pub(super) image: Arc<wyrm_jit::Image>,
    pub(super) types: FunctionTypes,
}

impl Code {
    /// An exported function, if it has the type `F`, such as `fn(i64, *const u8) -> f64`.
    ///
    /// Signs are not checked, since IR has none. For any other type of function, and for code from
    /// [objects](super::Jit::load_objects), cast the result of [`Code::symbol`].
    pub fn function<F: Prototype>(&self, name: &str) -> Result<Function<'_, F>, Error> {
        let message = match (self.symbol(name), self.types.get(name.as_bytes())) {
            (Some(address), Some(types)) if types == F::TYPES => return Ok(Function::new(address)),
            (Some(_), Some(types)) => {
                format!("'{name}' has the type {}, and not {}", shown(types), shown(F::TYPES))
            }
            (Some(_), None) => {
                format!("'{name}' is not known to be a function of numbers and pointers")
            }
            (None, _) => format!("no function '{name}' is exported"),
        };
        Err(Error::of(ErrorKind::Symbol, message))
    }

    /// The address of an exported function or variable, which is valid while this lives. That of a
    /// thread-local variable is for the calling thread.
    pub fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        NonNull::new(self.image.symbol(name.as_bytes())?)
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Code").finish_non_exhaustive()
    }
}

pub(super) fn function_types(module: &wyrm_ir::Module) -> FunctionTypes {
    let exported =
        module.globals.iter().filter(|(_, it)| it.is_emitted() && !it.linkage.is_local());
    let types = exported.filter_map(|(id, global)| {
        let signature = module.signature_of(id)?;
        let is_special =
            |it: &Param| it.attrs.flags.intersects(ParamFlags::BYVAL | ParamFlags::NEST);
        let is_plain = matches!(signature.convention, CallConv::C | CallConv::X86_64_SYSV)
            && signature.variadic_after.is_none()
            && !signature.params.iter().any(is_special);
        let types = [&signature.result].into_iter().chain(&signature.params).map(|it| it.ty);
        is_plain.then(|| (global.name.clone(), types.collect()))
    });
    types.collect()
}

fn shown(types: &[Type]) -> String {
    let names: Vec<_> = types.iter().map(Type::to_string).collect();
    format!("fn({}) -> {}", names[1..].join(", "), names[0])
}
