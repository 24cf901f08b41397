//! The checked form of a translation unit: flat tables of nodes that name each other by id.
//!
//! `unit[id]` gives the node for any kind of id, and `unit[list]` the slice for any kind of list.
//! Nothing here is shared or lazily filled, so many threads can read one unit.

mod builtin;
mod checks;
mod expr;
mod places;
mod stmt;
mod symbol;

use rustc_hash::FxHashMap;
use wyrm_ir::{IdVec, define_id};
use wyrm_preprocess::Span;

pub use self::builtin::*;
pub use self::checks::Checks;
pub use self::expr::*;
pub use self::places::Places;
pub use self::stmt::*;
pub use self::symbol::*;
use crate::list::{List, Pool, indexed_by};
use crate::types::{Type, Types};

define_id! {
    /// The code units of a string literal, little-endian and with the terminator.
    pub struct StringId = "string";
}

#[derive(Debug, Default)]
pub struct Unit {
    pub types: Types,
    /// In order of first declaration.
    pub symbols: IdVec<SymbolId, Symbol>,
    pub strings: IdVec<StringId, StringLiteral>,
    /// `asm` outside any function, in order.
    pub file_asm: Vec<(Span, List<u8>)>,
    pub(crate) kernel_attributes: FxHashMap<SymbolId, KernelAttributes>,
    pub(crate) locals: IdVec<LocalId, Local>,
    pub(crate) labels: IdVec<LabelId, Label>,
    pub(crate) guards: IdVec<GuardId, Guard>,
    pub(crate) exprs: IdVec<ExprId, Expr>,
    pub(crate) stmts: IdVec<StmtId, Stmt>,
    pub(crate) switches: IdVec<SwitchId, Switch>,
    pub(crate) asms: IdVec<AsmId, Asm>,
    pub(crate) numbers: IdVec<NumberId, u128>,
    pub(crate) expr_lists: Pool<ExprId>,
    pub(crate) stmt_lists: Pool<StmtId>,
    pub(crate) parts: Pool<Part>,
    pub(crate) references: Pool<Reference>,
    pub(crate) bytes: Pool<u8>,
}

indexed_by!(Unit {
    SymbolId => symbols: Symbol,
    StringId => strings: StringLiteral,
    LocalId => locals: Local,
    LabelId => labels: Label,
    GuardId => guards: Guard,
    ExprId => exprs: Expr,
    StmtId => stmts: Stmt,
    SwitchId => switches: Switch,
    AsmId => asms: Asm,
    NumberId => numbers: u128,
    List<ExprId> => expr_lists: [ExprId],
    List<StmtId> => stmt_lists: [StmtId],
    List<Part> => parts: [Part],
    List<Reference> => references: [Reference],
    List<u8> => bytes: [u8],
});

#[derive(Clone, Copy, Debug)]
pub struct StringLiteral {
    pub bytes: List<u8>,
    /// An array type.
    pub ty: Type,
}

impl Unit {
    pub fn has_assembly(&self) -> bool {
        !self.asms.is_empty() || !self.file_asm.is_empty()
    }

    /// Whether a call that survives optimization may have to be reported at its place.
    pub fn forbids_calls(&self) -> bool {
        let mut all = self.symbols.as_slice().iter().map(|symbol| &symbol.attributes);
        all.any(|attributes| attributes.error.or(attributes.warning).is_some())
    }

    /// A measure of how much work the rest of the compilation is.
    pub fn expression_count(&self) -> usize {
        self.exprs.len()
    }
}
