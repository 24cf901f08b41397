//! The convention of GPUs, which have no C library to agree with: scalars and vectors travel as they
//! are, and everything else in memory.

use wyrm_ir::{ParamFlags, Type as IrType};

use super::{Convention, Passing};
use crate::types::{Type, Types};

pub fn convention(types: &Types, result: Type, arguments: &[Type]) -> Convention {
    let passing = |&ty: &Type| match types.value_type(ty) {
        _ if types.is_void(ty) => Passing::Parts(Default::default()),
        IrType::VOID => Passing::Memory { size: types.size(ty), align: types.align(ty) },
        value => Passing::Direct(value, ParamFlags::empty()),
    };
    let arguments = arguments.iter().map(passing).collect();
    Convention { passes_addresses: true, result: passing(&result), arguments }
}
