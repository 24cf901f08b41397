//! The constant evaluator.

use wyrm_ir::Int;

use crate::ast::{Address, Data, ExprId, Initializer, Unit};
use crate::types::Type;

/// The value of a scalar expression. Its type is the expression's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    /// Also a pointer that is just a number. Past 128 bits it is extended as its type says.
    Int(Int),
    /// The bits, in the format of the type.
    Float(u128),
    /// The bits of the two parts, be they floating or integers.
    Complex(u128, u128),
    Address(Address),
}

/// The value of an expression, if it is known and evaluating it has no effect.
pub fn constant(_unit: &Unit, _expr: ExprId) -> Option<Constant> {
    None
}

/// The contents of an object of type `ty`, if its whole initializer is constant.
pub fn data(_unit: &Unit, _ty: Type, _initializer: Initializer) -> Option<Data> {
    None
}
