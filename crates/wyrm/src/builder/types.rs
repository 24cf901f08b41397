//! The types of values and functions.

use wyrm_ir::{FnFlags, Param, ParamFlags};

use crate::Arch;

/// The type of a [`Value`](super::Value). Integers have no sign; operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// The result of a function that returns nothing.
    Void,
    /// What comparisons give and branches take. In memory it is a byte that holds 0 or 1.
    Bool,
    /// An 8-bit integer.
    I8,
    /// A 16-bit integer.
    I16,
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// A 128-bit integer.
    I128,
    /// C's `float`.
    F32,
    /// C's `double`.
    F64,
    /// An address.
    Ptr,
}

impl Type {
    const ALL: [Self; 10] = {
        use Type::*;
        [Void, Bool, I8, I16, I32, I64, I128, F32, F64, Ptr]
    };

    pub(super) fn lower(self) -> wyrm_ir::Type {
        use wyrm_ir::Type as T;
        [T::VOID, T::I1, T::I8, T::I16, T::I32, T::I64, T::I128, T::F32, T::F64, T::PTR]
            [self as usize]
    }

    pub(super) fn lift(ty: wyrm_ir::Type) -> Self {
        Self::ALL.into_iter().find(|it| it.lower() == ty).unwrap_or(Self::Void)
    }
}

/// The parameters and the result of a function.
///
/// `I8` and `I16` are passed as C's signed types are. For an unsigned one, extend it and declare `I32`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    parameters: Vec<Type>,
    result: Type,
    is_variadic: bool,
}

impl Signature {
    /// A function of a fixed number of arguments.
    pub fn new(parameters: impl Into<Vec<Type>>, result: Type) -> Self {
        Self { parameters: parameters.into(), result, is_variadic: false }
    }

    /// Lets calls pass more arguments, as to `printf`. The caller must promote them as C does.
    pub fn variadic(self) -> Self {
        Self { is_variadic: true, ..self }
    }

    pub(super) fn lower(&self, arch: Arch) -> wyrm_ir::Signature {
        let mut signature = wyrm_ir::Signature::new(wyrm_ir::Type::VOID, &[]);
        signature.result = parameter(self.result.lower(), arch);
        signature.params = self.parameters.iter().map(|ty| parameter(ty.lower(), arch)).collect();
        signature.variadic_after = self.is_variadic.then_some(self.parameters.len() as u32);
        // Backtraces need the tables even where nothing unwinds.
        signature.attrs.flags |= FnFlags::UWTABLE;
        signature
    }
}

/// Says how C's convention fills the rest of the register.
pub(super) fn parameter(ty: wyrm_ir::Type, arch: Arch) -> Param {
    let mut parameter = Param { ty, attrs: Default::default() };
    parameter.attrs.flags = match Type::lift(ty) {
        Type::Bool => ParamFlags::ZEROEXT,
        Type::I8 | Type::I16 => ParamFlags::SIGNEXT,
        Type::I32 if arch == Arch::RiscV64 => ParamFlags::SIGNEXT,
        _ => ParamFlags::empty(),
    };
    parameter
}
