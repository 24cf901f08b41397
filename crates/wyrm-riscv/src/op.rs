//! What a selected instruction does. Sizes are the logarithm of a number of bytes.

use wyrm_codegen::calls::Linkage;
use wyrm_codegen::frame::Anchor;
use wyrm_codegen::inline_asm::Assembly;
use wyrm_codegen::mir::OpId;
use wyrm_codegen::select::Symbolic;
use wyrm_ir::{Block, IdVec, TlsModel};
use wyrm_object::{SymbolId, Target};

use crate::abi::Numbering;
use crate::encoding::{Form, Rounding};

/// Joins the size of a lane in [`Op::Lanes`], for a result of 64 bits from a source of 128.
pub const HALF: u8 = 4;

#[derive(Default)]
pub struct Operations {
    pub ops: IdVec<OpId, Op>,
    /// An operand in memory is the index of the operand that holds its address.
    pub assemblies: Vec<Assembly<u8>>,
    pub numbering: Numbering,
    pub has_frame_pointer: bool,
    pub probes_stack: bool,
    /// The alignment that the prologue gives the stack pointer, if the ABI's is not enough.
    pub realignment: Option<u64>,
    /// The bytes below the incoming arguments in which variadic ones are saved.
    pub variadic_area: u32,
}

/// An instruction whose registers are not known yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Template {
    pub form: Form,
    /// Each is a small number, [`Self::NUMBER`], or [`Self::OPERAND`] plus the operand's index.
    pub slots: [u8; 5],
    pub number: i32,
}

impl Template {
    pub const NUMBER: u8 = 0x7f;
    pub const OPERAND: u8 = 0x80;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Plain(Template),
    /// An instruction on vectors of 128 bits with lanes of this size.
    Lanes(Template, u8),
    /// The first operand is the data, unless `has_data` says that zero is stored.
    Access {
        form: Form,
        has_data: bool,
        base: Base,
        offset: i32,
    },
    Constant(Constant),
    Branch(Template),
    /// An instruction that a branch may skip.
    Unless {
        branch: Template,
        then: Template,
    },
    Linkage(Linkage),
    /// The operands are the result, the number that it starts as, a scratch float, and whether the
    /// number is small enough to have a fraction.
    Round {
        is_double: bool,
        mode: Rounding,
    },
    /// The operands are the old word, its address, the expected and new bits, and for a part of a
    /// word, its mask. The orderings are those of the reservation and of the store.
    CompareAndSwap {
        size: u8,
        orderings: [u8; 2],
    },
    /// A dynamic model gives the argument of `__tls_get_addr`.
    ThreadLocal(SymbolId, TlsModel),
    /// Lowers the stack pointer to the operand, touching each page.
    Probe,
    /// An index of [`Operations::assemblies`].
    Assembly(u32),
}

/// What the offset of an access counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// The last operand.
    Register,
    Frame(Anchor),
    Near(Target),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer, or the bits of a float, which this form moves to its register.
    Number(i64, Option<Form>),
    InFrame(Anchor, i32),
    Symbolic(Symbolic),
    Table(Block),
    /// This form loads it.
    Pooled(SymbolId, Form),
    /// A vector with this number in each lane of this size.
    Splat(i64, u8),
}

/// The loads and stores of a vector, by the size of its lanes.
pub const VECTOR_LOADS: [Form; 4] = [Form::Vle8V, Form::Vle16V, Form::Vle32V, Form::Vle64V];
pub const VECTOR_STORES: [Form; 4] = [Form::Vse8V, Form::Vse16V, Form::Vse32V, Form::Vse64V];
