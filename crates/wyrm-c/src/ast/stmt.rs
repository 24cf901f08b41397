//! Statements, labels and the scopes that jumps must respect.

use bitflags::bitflags;
use wyrm_ir::{Int, define_id};
use wyrm_preprocess::{Name, Span};

use super::{ExprId, LocalId, SymbolId};
use crate::list::List;

define_id! {
    pub struct StmtId = "s";
}

define_id! {
    /// A named label, a `case` or a `default`.
    pub struct LabelId = "label";
}

define_id! {
    pub struct GuardId = "guard";
}

define_id! {
    pub struct SwitchId = "switch";
}

define_id! {
    pub struct AsmId = "asm";
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// Whether a jump from outside can land in it, so that it cannot be dropped as unreachable.
    pub has_label: bool,
    /// The first token; for a block, the closing brace.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    Empty,
    /// A value, to be discarded.
    Expr(ExprId),
    /// Brings a local to life until the end of the block, and initializes it.
    Declare(LocalId),
    /// A scope.
    Block(List<StmtId>),
    /// A label is a statement of its own, which stands before the one that it names.
    Label(LabelId),
    /// An `else if` chain has no limit of length, so `otherwise` must be followed with a loop.
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `while` and `for`. The first clause of a `for` stands before it, in a block around both.
    Loop {
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    Switch(SwitchId),
    Goto(LabelId),
    /// `goto *pointer`, which neither enters nor leaves a guard with a cleanup.
    ComputedGoto(ExprId),
    Break,
    Continue,
    /// The value has the function's result type, which may be `void`.
    Return(Option<ExprId>),
    Asm(AsmId),
    Attributed(StmtAttributes, StmtId),
    /// Holds until the end of the block.
    FloatPragmas(FloatPragmas),
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct StmtAttributes: u8 {
        /// These three apply to every call in the statement.
        const NO_MERGE = 1 << 0;
        const NO_INLINE = 1 << 1;
        const ALWAYS_INLINE = 1 << 2;
        /// On the `return` of a call whose type matches the function's own.
        const MUST_TAIL = 1 << 3;
        const LIKELY = 1 << 4;
        const UNLIKELY = 1 << 5;
        /// These two apply to the first loop in the statement.
        const UNROLL = 1 << 6;
        const NO_UNROLL = 1 << 7;
    }
}

/// What pragmas say about floating point. `None` leaves it to the command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatPragmas {
    pub contraction: Option<Contraction>,
    /// `FENV_ACCESS`, or strict exceptions.
    pub is_strict: Option<bool>,
    pub may_reassociate: Option<bool>,
    /// `float_control(precise)`: true turns every fast-math flag off.
    pub is_precise: Option<bool>,
}

/// Where a multiplication and an addition may be fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contraction {
    /// Nowhere.
    Off,
    /// Within one expression.
    On,
    /// Anywhere.
    Fast,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    /// Empty for `case` and `default`.
    pub name: Name,
    pub span: Span,
    pub function: SymbolId,
    /// The innermost guard around it. A jump leaves the guards that are open inside that one.
    pub guard: Option<GuardId>,
    pub is_defined: bool,
    pub is_used: bool,
    pub is_address_taken: bool,
}

/// The scope of a local with a cleanup, or of a name with a variably modified type. No jump enters
/// one, and a jump out of one has work to do.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub outer: Option<GuardId>,
    /// How many guards are open in its scope, itself included.
    pub depth: u32,
    /// `None` for a typedef or a static.
    pub local: Option<LocalId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Switch {
    /// Of a promoted integer type.
    pub value: ExprId,
    pub body: StmtId,
    /// Sorted as the value's type orders them; none is empty and no two overlap.
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
}

/// The values from `low` to `high`, both included.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub low: Int,
    pub high: Int,
    pub label: LabelId,
}

#[derive(Clone, Debug, Default)]
pub struct Asm {
    /// As written, without a terminator, except that `%[name]` has become `%N`. Labels are numbered
    /// after the inputs, and after one more hidden input for each `+` output.
    pub template: List<u8>,
    /// False if there was no colon; `%` then means nothing special.
    pub is_extended: bool,
    /// Also true if it has no outputs, or has labels.
    pub is_volatile: bool,
    /// Lvalues.
    pub outputs: Vec<AsmOperand>,
    /// Values, except for lvalues where the constraint allows nothing but memory.
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<List<u8>>,
    pub labels: Vec<LabelId>,
}

#[derive(Clone, Copy, Debug)]
pub struct AsmOperand {
    /// As written, except that `[name]` has become a number.
    pub constraint: List<u8>,
    pub value: ExprId,
}
