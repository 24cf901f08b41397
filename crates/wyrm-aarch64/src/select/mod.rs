//! Instruction selection: each IR instruction goes to the rule for its kind.
//!
//! An integer narrower than its register has garbage above it, even an `i1`. So truncation is free,
//! and narrow arithmetic is done at 32 bits. Sizes are the logarithm of a number of bytes.

mod bits;
mod build;
mod call;
mod compare;
mod entry;
mod float;
mod integer;
mod intrinsic;
mod memory;
mod value;
mod vector;

use wyrm_codegen::calls::{Arguments, Convention};
use wyrm_codegen::frame::ObjectId;
use wyrm_codegen::mir::VReg;
use wyrm_codegen::select::{self, Rules, Selected, Selection};
use wyrm_codegen::{Context, Error};
use wyrm_ir::{FnFlags, Opcode, Type, Value};

use crate::abi;
use crate::op::Operations;

/// Keeps the padding of a dynamic `alloca` within an offset.
const MAX_DYNAMIC_ALIGN: u64 = 1 << 30;

/// The attributes that ask for code which this back end cannot make.
const REFUSED_ATTRIBUTES: [&str; 6] = [
    "probe-stack",
    "sign-return-address",
    "branch-target-enforcement",
    "guarded-control-stack",
    "ptrauth-returns",
    "ptrauth-calls",
];

pub fn run<'a>(context: &'a Context<'a>) -> Result<(Selected, Operations), Error> {
    check_function(context)?;
    let mut selector = Selector {
        selection: Selection::new(context, abi::STACK_ALIGN),
        operations: Operations::default(),
        parameters: abi::arguments(context.signature)?,
        register_save_area: None,
    };
    let f = context.function;
    selector.operations.ops.reserve(f.value_count());
    select::run(&mut selector)?;
    let Selector { mut selection, mut operations, .. } = selector;
    operations.realignment = selection.realignment(abi::STACK_ALIGN)?;
    operations.has_frame_pointer |=
        operations.realignment.is_some() || selection.wants_frame_pointer();
    selection.stack.is_eager |= selection.stack.is_dynamic;
    let is_full = |ty: Type| ty.is_vector() || ty == Type::F128;
    let has_full_vectors = f.values().any(|value| {
        is_full(f.ty(value))
            || f.opcode(value).is_call()
                && selection.result_types(f.ty(value)).into_iter().any(is_full)
    }) || f.params().iter().any(|&param| is_full(f.ty(param)));
    Ok((
        selection.finish(abi::register_file(has_full_vectors || operations.has_full_constants)),
        operations,
    ))
}

fn check_function(context: &Context<'_>) -> Result<(), Error> {
    let is_set = |name: &&&str| {
        context.signature.attrs.string(name).is_some_and(|it| it != "none" && it != "false")
    };
    let f = context.function;
    let what = match REFUSED_ATTRIBUTES.iter().find(is_set) {
        Some(name) => format!("the attribute `{name}`"),
        None if context.has(FnFlags::NAKED) => "a `naked` function".into(),
        None if !context.module.flow_protection.is_empty() => "-fcf-protection".into(),
        None if f.values().any(|value| f.ty(value) == Type::F80) => "`x86_fp80`".into(),
        None => return Ok(()),
    };
    Err(Error::unsupported(what + " on AArch64"))
}

struct Selector<'a> {
    selection: Selection<'a>,
    operations: Operations,
    parameters: Arguments,
    register_save_area: Option<ObjectId>,
}

wyrm_codegen::extends!(Selector<'a>, selection: Selection);

impl<'a> Rules<'a> for Selector<'a> {
    fn parameters(&mut self) -> Result<(), Error> {
        self.receive_parameters();
        Ok(())
    }

    fn phi_argument(&mut self, value: Value) -> VReg {
        self.reg_to_copy(value)
    }

    fn instruction(&mut self, value: Value) -> Result<(), Error> {
        use Opcode::*;
        let inst = &self.f[value];
        let first_type = self.f.operands(value).first().map_or(Type::VOID, |&v| self.f.ty(v));
        match inst.opcode {
            Call | Invoke | CallBr => return self.call(value),
            Ret => return self.ret(value),
            Load => self.load(value),
            Store => self.store(value),
            // It only renames a register.
            ExtractValue => {}
            Select => self.select(value),
            _ if inst.ty.is_vector() || first_type.is_vector() => return self.vector(value),

            Add | Sub => self.add_or_subtract(value),
            PtrAdd => self.pointer_add(value),
            Mul => self.multiply(value),
            UDiv | SDiv | URem | SRem => self.divide(value),
            MulHighU | MulHighS => self.multiply_high(value),
            And | Or | Xor => self.logic(value),
            Shl | LShr | AShr => self.shift(value),
            SMin | SMax | UMin | UMax => self.extremum(value),
            ZExt | SExt => self.extension(value),
            ICmp | FCmp => self.materialize_condition(value),
            FAdd | FSub | FMul | FDiv | FNeg => self.float_arithmetic(value),
            FpTrunc | FpExt | FpToSi | FpToUi | SiToFp | UiToFp | BitCast => self.convert(value),
            Alloca if inst.align().bytes() <= MAX_DYNAMIC_ALIGN => self.dynamic_alloca(value),
            AtomicRmw => return self.atomic_rmw(value),
            CmpXchg => self.compare_exchange(value),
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

/// The size of a legal type in memory.
#[inline]
fn size_of_type(ty: Type) -> u8 {
    ty.bits().div_ceil(8).ilog2() as u8
}

/// The size at which arithmetic on a scalar type is done.
#[inline]
fn wide_size(ty: Type) -> u8 {
    size_of_type(ty).max(2)
}
