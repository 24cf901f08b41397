//! Instruction selection: each IR instruction goes to the rule for its kind.
//!
//! An integer narrower than its register has garbage above it, even an `i1`. So truncation is free,
//! and narrow arithmetic is done at 32 bits. Sizes are the logarithm of a number of bytes.

mod assembly;
mod atomic;
mod bits;
mod build;
mod call;
mod compare;
mod entry;
mod float;
mod integer;
mod intrinsic;
mod memory;
mod shuffle;
mod value;
mod vector;

use rustc_hash::FxHashMap;
use wyrm_codegen::calls::{Arguments, Convention};
use wyrm_codegen::frame::ObjectId;
use wyrm_codegen::mir::VReg;
use wyrm_codegen::select::{self, Rules, Selected, Selection};
use wyrm_codegen::{Context, Error};
use wyrm_ir::target::Features;
use wyrm_ir::{Block, FlowProtection, FnFlags, IdSet, Opcode, Type, Value};

use crate::abi;
use crate::op::{Constant, Operations, Signing};

/// The attributes that ask for code which this back end cannot make.
const REFUSED_ATTRIBUTES: [&str; 4] =
    ["ptrauth-returns", "ptrauth-calls", "ptrauth-indirect-gotos", "branch-protection-pauth-lr"];

pub fn run<'a>(context: &'a Context<'a>) -> Result<(Selected, Operations), Error> {
    let mut selector = Selector {
        selection: Selection::new(context, abi::STACK_ALIGN),
        operations: Operations { signing: signing(context)?, ..Operations::default() },
        parameters: abi::arguments(&context.module.types, context.signature)?,
        register_save_area: None,
        signed_loads: IdSet::default(),
        wants_flag: IdSet::default(),
        advanced: IdSet::default(),
        feeds_phi: IdSet::default(),
        done: IdSet::default(),
        hoisted: FxHashMap::default(),
    };
    selector.refuse_attributes(&REFUSED_ATTRIBUTES)?;
    selector.operations.probes_stack = selector.probes_stack()?;
    selector.operations.ops.reserve(context.function.value_count());
    selector.survey()?;
    select::run(&mut selector)?;
    let Selector { mut selection, mut operations, .. } = selector;
    operations.realignment = selection.realignment(abi::STACK_ALIGN)?;
    operations.has_frame_pointer = selection
        .has_frame_pointer(operations.has_frame_pointer || operations.realignment.is_some())?;
    operations.saves_frame_pointer = selection.stack.loses_frame_pointer;
    selection.stack.is_eager |= selection.stack.is_dynamic || operations.signing == Signing::Always;
    if context.has(FnFlags::NAKED) {
        (operations.signing, selection.stack.has_calls) = (Signing::Never, false);
    }
    let reserved = context.features.contains(Features::RESERVED_X18).then_some(abi::PLATFORM);
    let registers = abi::register_file(
        operations.has_full_vectors && selection.stack.has_calls,
        operations.slot_size(),
        reserved.into(),
    );
    Ok((selection.finish(registers), operations))
}

/// When the function signs its return address.
fn signing(context: &Context<'_>) -> Result<Signing, Error> {
    let attribute = |name| context.signature.attrs.string(name).filter(|&it| it != "false");
    Ok(match attribute("sign-return-address") {
        Some(_) if attribute("sign-return-address-key") == Some("b_key") => {
            return Err(Error::unsupported("signing return addresses with the B key"));
        }
        Some("all") => Signing::Always,
        Some("non-leaf") => Signing::WhenSaved,
        None if context.module.flow_protection.contains(FlowProtection::RETURN) => {
            Signing::WhenSaved
        }
        _ => Signing::Never,
    })
}

struct Selector<'a> {
    selection: Selection<'a>,
    operations: Operations,
    parameters: Arguments,
    register_save_area: Option<ObjectId>,
    /// The loads that extend the sign, because some user wants that.
    signed_loads: IdSet<Value>,
    /// The overflow checks and `cmpxchg`s whose flag is needed in a register.
    wants_flag: IdSet<Value>,
    /// The pointers from which a phi's argument is a constant distance, and those arguments.
    advanced: IdSet<Value>,
    feeds_phi: IdSet<Value>,
    /// Those of the arguments that have been computed later than the IR has them.
    done: IdSet<Value>,
    /// The register of each constant that may leave a loop, by the block that it may follow.
    hoisted: FxHashMap<(Constant, Block), VReg>,
}

impl Selector<'_> {
    /// Finds out what the rules must know of the whole function.
    fn survey(&mut self) -> Result<(), Error> {
        let (f, is_full) = (self.f, |ty: Type| ty.is_vector() || ty == Type::F128);
        for value in f.values() {
            let inst = &f[value];
            let is_signed = match inst.opcode {
                _ if inst.ty == Type::F80 => {
                    return Err(Error::unsupported("`x86_fp80` on AArch64"));
                }
                Opcode::SExt => true,
                Opcode::ICmp => inst.int_predicate().is_signed() && f.ty(inst.arg(0)).bits() < 32,
                _ => false,
            };
            if is_signed
                && f.opcode(inst.arg(0)) == Opcode::Load
                && f[inst.arg(0)].is_simple_access()
            {
                self.signed_loads.insert(inst.arg(0));
            }
            self.operations.has_full_vectors |= is_full(inst.ty)
                || inst.ty.is_aggregate()
                    && inst.opcode.is_call()
                    && self.result_types(inst.ty).into_iter().any(is_full);
        }
        self.operations.has_full_vectors |= f.params().iter().any(|&param| is_full(f.ty(param)));
        Ok(())
    }
}

wyrm_codegen::extends!(Selector<'a>, selection: Selection);

impl<'a> Rules<'a> for Selector<'a> {
    fn parameters(&mut self) -> Result<(), Error> {
        self.receive_parameters();
        Ok(())
    }

    fn phi_argument(&mut self, value: Value) -> VReg {
        let inst = &self.f[value];
        if inst.opcode == Opcode::PtrAdd
            && self.context.optimize
            && self.constant_offset(inst).is_some()
        {
            self.advanced.insert(inst.arg(0));
            self.feeds_phi.insert(value);
        }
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
            Select if self.is_chain(value) => self.materialize_condition(value),
            Select => self.select(value),
            _ if inst.ty.is_vector() || first_type.is_vector() => return self.vector(value),

            Add | Sub => self.add_or_subtract(value),
            PtrAdd if self.done.contains(value) => {}
            PtrAdd => self.pointer_add(value),
            Mul => self.multiply(value),
            UDiv | SDiv | URem | SRem => self.divide(value),
            MulHighU | MulHighS => self.multiply_high(value),
            And | Or if self.is_chain(value) => self.materialize_condition(value),
            And | Or | Xor => self.logic(value),
            Shl | LShr | AShr => self.shift(value),
            SMin | SMax | UMin | UMax => self.extremum(value),
            ZExt | SExt => self.extension(value),
            ICmp | FCmp => self.materialize_condition(value),
            FAdd | FSub | FMul | FDiv | FNeg => self.float_arithmetic(value),
            FpTrunc | FpExt | FpToSi | FpToUi | SiToFp | UiToFp | BitCast => self.convert(value),
            Alloca => return self.dynamic_alloca(value),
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
