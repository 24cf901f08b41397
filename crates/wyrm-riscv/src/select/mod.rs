//! Instruction selection: each IR instruction goes to the rule for its kind.
//!
//! An integer narrower than its register may have garbage above it. `extension` knows when it does
//! not, and arranges that where it is needed. Sizes are the logarithm of a number of bytes.

mod assembly;
mod atomic;
mod bits;
mod build;
mod call;
mod compare;
mod extension;
mod float;
mod integer;
mod intrinsic;
mod memory;
mod shuffle;
mod value;
mod vector;

use wyrm_codegen::calls::{Arguments, Convention};
use wyrm_codegen::mir::VReg;
use wyrm_codegen::registers::Class;
use wyrm_codegen::select::{self, Rules, Selected, Selection};
use wyrm_codegen::{Context, Error};
use wyrm_ir::target::Features;
use wyrm_ir::{IdVec, Opcode, Type, Value};

use self::extension::Promises;
use crate::abi;
use crate::op::Operations;

/// The attributes that ask for code which this back end cannot make.
const REFUSED_ATTRIBUTES: [&str; 3] = ["interrupt", "hw-shadow-stack", "patchable-function-entry"];

pub fn run<'a>(context: &'a Context<'a>) -> Result<(Selected, Operations), Error> {
    let f = context.function;
    let mut selector = Selector {
        selection: Selection::new(context, abi::STACK_ALIGN),
        operations: Operations::default(),
        parameters: abi::arguments(context.signature)?,
        promises: IdVec::filled(Promises::empty(), f.value_count()),
        extends_phis: false,
    };
    if !context.module.flow_protection.is_empty() {
        return Err(Error::unsupported("-fcf-protection on RISC-V"));
    }
    selector.refuse_attributes(&REFUSED_ATTRIBUTES)?;
    selector.operations.probes_stack = selector.probes_stack()?;
    selector.vector_class = Class::Lanes;
    selector.operations.ops.reserve(f.value_count());
    selector.operations.numbering.has_vectors =
        selector.has(Features::RV_V) && selector.uses_vectors();
    selector.note_extensions();
    select::run(&mut selector)?;

    let Selector { mut selection, mut operations, .. } = selector;
    operations.realignment = selection.realignment(abi::STACK_ALIGN)?;
    operations.has_frame_pointer = selection
        .has_frame_pointer(operations.has_frame_pointer || operations.realignment.is_some())?;
    selection.stack.is_eager |= selection.stack.is_dynamic;
    let registers = operations.numbering.register_file(operations.has_frame_pointer);
    Ok((selection.finish(registers), operations))
}

struct Selector<'a> {
    selection: Selection<'a>,
    operations: Operations,
    parameters: Arguments,
    promises: IdVec<Value, Promises>,
    /// Every phi of `i32` has its sign extended, and every phi of `i1` is zero or one.
    extends_phis: bool,
}

wyrm_codegen::extends!(Selector<'a>, selection: Selection);

impl<'a> Rules<'a> for Selector<'a> {
    fn parameters(&mut self) -> Result<(), Error> {
        self.receive_parameters();
        Ok(())
    }

    fn phi_argument(&mut self, value: Value) -> VReg {
        self.for_phi(value)
    }

    fn instruction(&mut self, value: Value) -> Result<(), Error> {
        let detour = self.begin_detour(value);
        self.dispatch(value)?;
        detour.into_iter().for_each(|detour| self.end_detour(detour));
        Ok(())
    }
}

impl Selector<'_> {
    fn uses_vectors(&self) -> bool {
        let f = self.f;
        let is_vector =
            |&value: &Value| self.result_types(f.ty(value)).iter().any(|ty| ty.is_vector());
        let mut insts = f.blocks().flat_map(|block| f.insts(block));
        f.params().iter().any(is_vector)
            || insts.any(|inst| {
                is_vector(inst) || f.operands(*inst).iter().any(|&it| f.ty(it).is_vector())
            })
    }

    #[inline]
    fn dispatch(&mut self, value: Value) -> Result<(), Error> {
        use Opcode::*;
        let inst = &self.f[value];
        let first_type = || self.f.operands(value).first().map_or(Type::VOID, |&it| self.f.ty(it));
        match inst.opcode {
            Call | Invoke | CallBr => return self.call(value),
            Ret => return self.ret(value),
            Load => self.load(value),
            Store => self.store(value),
            // Its users take the register of the member.
            ExtractValue => {}
            Select => self.select(value),
            _ if self.operations.numbering.has_vectors
                && (inst.ty.is_vector() || first_type().is_vector()) =>
            {
                return self.vector(value);
            }
            Add | Sub => self.add_or_subtract(value),
            PtrAdd => return self.pointer_add(value),
            Mul | MulHighU | MulHighS => return self.multiply(value),
            UDiv | SDiv | URem | SRem => return self.divide(value),
            And | Or | Xor => self.logic(value),
            Shl | LShr | AShr => self.shift(value),
            SMin | SMax | UMin | UMax => self.extremum(value),
            ZExt | SExt => self.extension(value),
            // Its detour does the work.
            Trunc | Freeze => {}
            ICmp | FCmp => self.materialize_condition(value),
            FAdd | FSub | FMul | FDiv | FNeg => self.float_arithmetic(value),
            FpTrunc | FpExt | FpToSi | FpToUi | SiToFp | UiToFp | BitCast => self.convert(value),
            Alloca => return self.dynamic_alloca(value),
            AtomicRmw | CmpXchg => return self.atomic(value),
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

    /// Refuses an instruction that takes an extension which the processor lacks.
    fn require(&self, extension: Features, name: &str, value: Value) -> Result<(), Error> {
        let what =
            || format!("`{}` without RISC-V's {name} extension", self.f.opcode(value).name());
        if self.has(extension) { Ok(()) } else { Err(Error::unsupported(what())) }
    }
}

/// The size of a legal type in memory.
#[inline]
fn size_of_type(ty: Type) -> u8 {
    ty.bits().div_ceil(8).ilog2() as u8
}

/// The first choice for a type of 64 bits, and the second for a narrower one.
#[inline]
fn by_width<T>(ty: Type, long: T, short: T) -> T {
    if ty.bits() == 64 { long } else { short }
}
