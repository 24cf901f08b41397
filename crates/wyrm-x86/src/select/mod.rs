//! Instruction selection: each IR instruction goes to the rule for its kind.
//!
//! An integer narrower than its register has garbage above it, so truncation is free and narrow
//! arithmetic is done at 32 bits. An `i1` is a byte that holds 0 or 1, so one that another function
//! passes or returns without `zeroext` is masked. A `long double` lives in a spill slot and visits
//! the x87 stack only for each operation.

mod address;
mod assembly;
mod bits;
mod build;
mod call;
mod compare;
mod control;
mod entry;
mod float;
mod integer;
mod intrinsic;
mod memory;
mod target;
mod value;
mod vector;
mod wide;
mod x87;

use smallvec::SmallVec;
use wyrm_codegen::frame::ObjectId;
use wyrm_codegen::mir::VReg;
use wyrm_codegen::select::{self, Rules, Selected, Selection};
use wyrm_codegen::{Context, Error};
use wyrm_ir::target::Features;
use wyrm_ir::{CallConv, IdSet, Opcode, Type, Value};

use crate::abi;
use crate::op::Operations;

pub fn run<'a>(context: &'a Context<'a>) -> Result<(Selected, Operations), Error> {
    abi::check_convention(context.signature.convention)?;
    check_features(context)?;
    // LLVM's callers expect such a function to preserve nearly all registers.
    let is_exported = !context.module.globals[context.global].linkage.is_local();
    if context.signature.convention == CallConv::COLD && is_exported {
        return Err(Error::unsupported("a `coldcc` function that other modules can call"));
    }
    let mut selector = Selector {
        selection: Selection::new(context, abi::STACK_ALIGN),
        operations: Operations::default(),
        feeds_phi: IdSet::default(),
        wants_flag: IdSet::default(),
        paired_divisions: SmallVec::new(),
        register_save_area: None,
        vector_size: 16,
        x87_scratch: None,
    };
    selector.operations.ops.reserve(context.function.value_count());
    selector.operations.probes_stack = selector.probes_stack()?;
    let f = context.function;
    selector.operations.has_wide_vectors =
        selector.has(Features::AVX) && f.values().any(|value| is_wide(f.ty(value)));
    select::run(&mut selector)?;
    selector.settle_frame()?;
    let registers = abi::register_file(
        selector.operations.has_frame_pointer,
        selector.operations.has_wide_vectors,
    );
    Ok((selector.selection.finish(registers), selector.operations))
}

/// Refuses a function whose features forbid the code that it would get.
fn check_features(context: &Context<'_>) -> Result<(), Error> {
    const RESTRICTIONS: [&str; 5] = ["+retpoline", "+lvi-", "+seses", "+harden-sls", "+reserve-"];
    let changes = context.signature.attrs.string("target-features").unwrap_or_default();
    if let Some(change) =
        changes.split(',').find(|change| RESTRICTIONS.iter().any(|it| change.starts_with(it)))
    {
        return Err(Error::unsupported(format!("the processor feature `{change}`")));
    } else if context.features.contains(Features::BASELINE) {
        return Ok(());
    }
    let types = context.function.values().map(|value| context.function.ty(value));
    for ty in types.filter(|ty| ty.is_float() || ty.is_vector()) {
        let (needed, name) =
            if ty == Type::F80 { (Features::X87, "x87") } else { (Features::SSE2, "SSE2") };
        if !context.features.contains(needed) {
            return Err(Error::unsupported(format!("the type `{ty}` without {name}")));
        }
    }
    Ok(())
}

struct Selector<'a> {
    selection: Selection<'a>,
    operations: Operations,
    feeds_phi: IdSet<Value>,
    /// The parameters, calls, overflow checks and `cmpxchg`s whose `i1` is needed as a byte.
    wants_flag: IdSet<Value>,
    /// Divisions that also compute a later remainder, or the reverse.
    paired_divisions: SmallVec<[(Value, Value); 2]>,
    register_save_area: Option<ObjectId>,
    /// What [`build::WHOLE`] stands for.
    vector_size: u8,
    x87_scratch: Option<ObjectId>,
}

wyrm_codegen::extends!(Selector<'a>, selection: Selection);

impl<'a> Rules<'a> for Selector<'a> {
    fn parameters(&mut self) -> Result<(), Error> {
        self.receive_parameters();
        Ok(())
    }

    fn phi_argument(&mut self, value: Value) -> VReg {
        self.feeds_phi.insert(value);
        self.reg_to_copy(value)
    }

    fn instruction(&mut self, value: Value) -> Result<(), Error> {
        use Opcode::*;
        let inst = &self.f[value];
        let first_type = self.f.operands(value).first().map_or(Type::VOID, |&v| self.f.ty(v));
        let involves = |test: fn(Type) -> bool| test(inst.ty) || test(first_type);
        match inst.opcode {
            Call | Invoke | CallBr => return self.call(value),
            Ret => return self.ret(value),
            Load => return self.load(value),
            Store => return self.store(value),
            // These only rename a register.
            ExtractValue => {}
            BitCast if self.alias(value).is_some() => {}
            Freeze => self.freeze(value),
            Select if first_type == Type::I1 => self.select(value),
            BitCast if !involves(|ty| ty == Type::F80) => self.bitcast(value),
            Intrinsic
                if let Some(intrinsic) = inst.intrinsic().filter(|it| it.is_target_specific()) =>
            {
                return self.target_intrinsic(value, intrinsic);
            }
            _ if involves(Type::is_vector) => return self.vector(value),
            _ if involves(|ty| ty == Type::F80) && inst.opcode != FCmp => return self.x87(value),

            Add | Sub | Mul | And | Or | Xor => self.arithmetic(value),
            UDiv | SDiv | URem | SRem => self.divide(value),
            MulHighU | MulHighS => self.multiply_high(value),
            Shl | LShr | AShr => self.shift(value),
            SMin | SMax | UMin | UMax => self.extremum(value),
            Trunc | ZExt | SExt => self.resize(value),
            PtrAdd => self.pointer_add(value),
            ICmp | FCmp => self.materialize_condition(value),
            FAdd | FSub | FMul | FDiv => self.float_arithmetic(value),
            FNeg => self.float_negate(value),
            FpTrunc | FpExt | FpToSi | SiToFp => self.float_convert(value),
            Alloca => return self.dynamic_alloca(value),
            AtomicRmw => return self.atomic_rmw(value),
            CmpXchg => return self.compare_exchange(value),
            Fence => self.fence(value),
            MemCopy | MemMove | MemSet => return self.bulk_memory(value),
            Intrinsic => return self.intrinsic(value),
            LandingPad => self.landing_pad(value),
            Branch => self.branch(value),
            Switch => self.jump_table(value),
            IndirectBr => self.indirect_branch(value),
            _ => return Err(self.cannot_select(value)),
        }
        Ok(())
    }
}

impl Selector<'_> {
    /// Decides whether the function needs a frame pointer or a realigned stack.
    fn settle_frame(&mut self) -> Result<(), Error> {
        let Self { selection, operations, .. } = self;
        operations.realignment = selection.realignment(abi::STACK_ALIGN)?;
        operations.has_frame_pointer = selection
            .has_frame_pointer(operations.has_frame_pointer || operations.realignment.is_some())?;
        selection.stack.is_eager |= operations.has_frame_pointer;
        Ok(())
    }
}

/// Whether a legal type takes a whole AVX register.
#[inline]
fn is_wide(ty: Type) -> bool {
    ty.is_vector() && ty.bits() == 256
}

/// The bytes that a value of a legal scalar type takes in memory.
#[inline]
fn size_of_type(ty: Type) -> u8 {
    ty.bits().div_ceil(8) as u8
}

/// The size at which arithmetic on an integer type is done.
#[inline]
fn wide_size(ty: Type) -> u8 {
    size_of_type(ty).max(4)
}
