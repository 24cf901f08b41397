//! Expressions, with every conversion written out.
//!
//! An operand is a value unless its description says that it is an lvalue. A *condition* has any
//! scalar type and is true if it differs from zero. Integer operators on constants are already
//! folded.

use bitflags::bitflags;
use wyrm_ir::define_id;
use wyrm_preprocess::Span;

use super::{Builtin, LabelId, LocalId, StmtId, StringId, SymbolId};
use crate::list::List;
use crate::types::{FieldId, Type, VlaId};

define_id! {
    pub struct ExprId = "e";
}

define_id! {
    /// The bits of a constant that does not fit in its node.
    pub struct NumberId = "number";
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Only lvalues have qualifiers.
    pub ty: Type,
    pub flags: ExprFlags,
    /// The operator, or the only token.
    pub span: Span,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ExprFlags: u8 {
        /// It designates an object or a function.
        const LVALUE = 1 << 0;
        /// Evaluating it may assign, call, or read something volatile.
        const HAS_EFFECTS = 1 << 1;
        /// It holds a statement expression with a label, so it cannot be dropped as unreachable.
        const HAS_LABEL = 1 << 2;
        /// On a call: the function or the pointer to it was declared `nomerge`.
        const NO_MERGE = 1 << 3;
        const PARENTHESIZED = 1 << 4;
        /// On a cast: the source asked for it.
        const EXPLICIT = 1 << 5;

        /// What an expression takes over from its operands.
        const INHERITED = Self::HAS_EFFECTS.bits() | Self::HAS_LABEL.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// Stands for what has been reported as an error.
    Error,
    /// Of an integer type of up to 64 bits, and extended to 64 as its signedness says.
    Int(u64),
    /// The bits of a floating value, or of a wider integer. Past 128 bits, an integer is extended
    /// as its signedness says.
    Number(NumberId),
    /// Every bit is zero. It can have any type.
    Zero,
    /// `&&label`
    LabelAddress(LabelId),

    // Lvalues.
    String(StringId),
    Local(LocalId),
    Symbol(SymbolId),
    /// Initializes the local, which no statement declares, and designates it.
    CompoundLiteral(LocalId),
    Dereference(ExprId),
    /// `*(pointer + index)`, with operands as for [`BinaryOp::PointerAdd`].
    Index(ExprId, ExprId),

    // These are lvalues if their first operand is, and otherwise take a value apart.
    /// An array member of a value still decays, to a pointer into a temporary.
    Member(ExprId, FieldId),
    /// A vector and an index.
    Lane(ExprId, ExprId),
    /// As many lanes of a vector as the type has.
    Lanes(ExprId, Swizzle),
    /// Of a complex number.
    Real(ExprId),
    Imaginary(ExprId),

    Cast(CastKind, ExprId),
    /// The operand has the type of the result, except for [`UnaryOp::Not`].
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    /// A condition, and two operands that have the type of the result.
    Conditional(ExprId, ExprId, ExprId),
    /// An lvalue, and a value of its unqualified type.
    Assign(ExprId, ExprId),
    /// Loads `target`, converts that to `computation`, applies `op` as a `Binary` node would,
    /// converts the result back and stores it.
    Update {
        op: BinaryOp,
        target: ExprId,
        value: ExprId,
        computation: Type,
        yields_old_value: bool,
    },
    /// A pointer to a function, and arguments that are converted or promoted. Without a prototype
    /// they need not match the definition.
    Call(ExprId, List<ExprId>),
    Builtin(Builtin, List<ExprId>),
    /// `({ ... })`: a scope with these statements, at whose end the value is computed.
    Statements(List<StmtId>, Option<ExprId>),
    /// This one node is the operand of several others. Its own operand is evaluated where it is met
    /// first, which dominates the other uses. It is never an lvalue.
    Shared(ExprId),
    /// Sets the length of a variable-length array type to a `size_t`. It has no value.
    Measure(VlaId, ExprId),
    /// The size of a variable-length array type, whose lengths have been measured.
    SizeOf(Type),
}

/// Up to sixteen lane numbers, of four bits each.
#[derive(Clone, Copy, Debug)]
pub struct Swizzle(u64);

impl Swizzle {
    pub fn new(lanes: &[u8]) -> Self {
        Self(lanes.iter().rfold(0, |bits, &lane| bits << 4 | u64::from(lane)))
    }

    pub fn lane(self, index: u32) -> u8 {
        (self.0 >> (4 * index)) as u8 & 15
    }
}

impl ExprKind {
    /// The first operand, if this is a link of a chain such as `a + b + c`. A chain has no limit
    /// of length, so it must be walked with a loop. All other nesting is limited.
    #[inline]
    pub fn chained_operand(self) -> Option<ExprId> {
        match self {
            Self::Binary(_, operand, _)
            | Self::Cast(
                CastKind::Convert | CastKind::Bits | CastKind::Splat | CastKind::Discard,
                operand,
            ) => Some(operand),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastKind {
    /// Reads an lvalue, atomically if its type says so.
    Load,
    /// The address of an lvalue: `&`, and the decay of arrays and functions.
    Address,
    /// Between any two scalar types, or lane by lane between vectors. The types may be alike.
    Convert,
    /// Keeps the bits. The two types have the same size.
    Bits,
    /// Makes a vector of a value that has the type of its lanes.
    Splat,
    /// Makes a union of a value that has the type of one of its members.
    ToUnion,
    /// Gives `void`. The operand may be an lvalue, which is then not read.
    Discard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    /// `~`, which on a complex number is the conjugate.
    Complement,
    /// `!` of a condition, giving an `int`.
    Not,
}

/// Unless a variant says otherwise, both operands have the type of the result. The exception is
/// floating complex arithmetic, where one may have the type of a part: it is not widened, so that
/// infinities and signed zeros survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    /// The amount has its own integer type; for a vector it has the type of the result.
    ShiftLeft,
    ShiftRight,
    /// The operands of a comparison are two pointers or have one type. The result is an `int`, or
    /// a vector with lanes of 0 or -1.
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// A pointer and a count of elements, which is a `ptrdiff_t` or a `size_t`.
    PointerAdd,
    PointerSubtract,
    /// The number of elements between two pointers.
    PointerDifference,
    /// Of two conditions, giving an `int`.
    LogicalAnd,
    LogicalOr,
    /// The first operand has any type, and is a value.
    Comma,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }
}

/// How an object gets its first value.
#[derive(Clone, Copy, Debug)]
pub enum Initializer {
    /// A value of the object's own unqualified type.
    Value(ExprId),
    /// Sorted by place. Everything else, padding included, is zero. Parts overlap only where a later
    /// one replaces a piece of an earlier string or aggregate.
    Parts(List<Part>),
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// In bytes. For a bit-field, where its storage starts.
    pub offset: u64,
    /// A value, whose type is that of the subobject. It can also be an [`ExprKind::String`], of
    /// whose bytes at most the size of the node's type are copied.
    pub value: ExprId,
    /// The field, if it is a bit-field.
    pub bit_field: Option<FieldId>,
}
