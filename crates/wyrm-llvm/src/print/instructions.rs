//! Each instruction that LLVM has an opcode for.

use std::fmt::{self, Display};

use rustc_hash::FxHashMap;
use wyrm_ir::{Flags, FnFlags, Inst, Opcode, Ordering, TailKind, Type, Value};

use super::attributes::convention;
use super::function::FunctionPrinter;
use super::{commas, quoted, when};
use crate::vocabulary::{FLAGS, flags_of, scope_name};

/// The words after an opcode, each with a space before it.
pub fn flags(inst: &Inst) -> impl Display {
    let mut all = inst.flags & flags_of(inst.opcode);
    if !inst.ty.scalar().is_float() && inst.opcode != Opcode::FCmp {
        all -= Flags::FAST_MATH;
    }
    let is_address = inst.opcode == Opcode::PtrAdd;
    fmt::from_fn(move |f| {
        let mut left = all;
        for &(flag, word) in FLAGS {
            if left.contains(flag) {
                left -= flag;
                write!(f, " {}", if is_address && flag == Flags::NSW { "nusw" } else { word })?;
            }
        }
        Ok(())
    })
}

/// The attributes that spell the promises which an instruction carries.
pub fn promises(inst: &Inst) -> FnFlags {
    let mut attributes = FnFlags::empty();
    attributes.set(FnFlags::NOMERGE, inst.flags.contains(Flags::NOMERGE));
    attributes.set(FnFlags::CONVERGENT, inst.flags.contains(Flags::CONVERGENT));
    attributes.set(FnFlags::STRICTFP, inst.flags.contains(Flags::STRICT_FP));
    attributes
}

fn bytes(count: u64) -> impl Display {
    fmt::from_fn(move |f| if count == 1 { f.write_str("i8") } else { write!(f, "[{count} x i8]") })
}

impl FunctionPrinter<'_> {
    pub fn instruction(&self, f: &mut fmt::Formatter, value: Value) -> fmt::Result {
        use Opcode::*;
        let (inst, operands) = (&self.function[value], self.function.operands(value));
        if matches!(inst.opcode, MulHighU | MulHighS) {
            return self.multiply_high(f, value);
        }
        f.write_str("  ")?;
        if inst.ty != Type::VOID {
            write!(f, "%{} = ", self.number(value))?;
        }
        if inst.opcode.is_call() {
            return self.call(f, value);
        } else if let Some(call) = self.as_intrinsic_call(value) {
            return self.intrinsic_call(f, value, &call);
        }
        write!(f, "{}{}", inst.opcode.name(), flags(inst))?;
        let (ty, all) = (self.ty(value), commas(operands.iter().map(|&v| self.typed(v))));
        let pair = |a, b| format!("{}, {}", self.typed(a), self.value(b));
        match (inst.opcode, operands) {
            (opcode, &[a, b]) if opcode.is_binary() => write!(f, " {}", pair(a, b)),
            (opcode, _) if opcode.is_cast() => write!(f, " {all} to {ty}"),
            (opcode, _) if opcode.is_terminator() => self.terminator(f, value),
            (ICmp, &[a, b]) => write!(f, " {} {}", inst.int_predicate().name(), pair(a, b)),
            (FCmp, &[a, b]) => write!(f, " {} {}", inst.float_predicate().name(), pair(a, b)),
            (PtrAdd, _) => write!(f, " {}, {all}", bytes(inst.scale().into())),
            (ExtractValue | InsertValue, _) => write!(f, " {all}, {}", inst.index()),
            (VaArg, _) => write!(f, " {all}, {ty}"),
            (Phi, _) => self.phi(f, value),
            (Alloca, &[size]) => self.alloca(f, inst, size),
            (Load | Store | AtomicRmw | CmpXchg | Fence, _) => self.memory_access(f, value),
            (LandingPad, clauses) => {
                write!(f, " {ty}{}", when(inst.flags.contains(Flags::CLEANUP), " cleanup"))?;
                clauses.iter().try_for_each(|&clause| {
                    let kind = if self.function.ty(clause).is_ptr() { "catch" } else { "filter" };
                    write!(f, " {kind} {}", self.typed(clause))
                })
            }
            _ => write!(f, " {all}"),
        }
    }

    /// LLVM has only the whole product.
    fn multiply_high(&self, f: &mut fmt::Formatter, value: Value) -> fmt::Result {
        let (inst, n) = (&self.function[value], self.number(value));
        let bits = inst.ty.scalar_bits();
        let wide = inst.ty.with_scalar(Type::int(2 * bits));
        let extension = if inst.opcode == Opcode::MulHighS { "sext" } else { "zext" };
        for (name, operand) in ["left", "right"].into_iter().zip(inst.args::<2>()) {
            writeln!(f, "  %{name}{n} = {extension} {} to {wide}", self.typed(operand))?;
        }
        writeln!(f, "  %product{n} = mul {wide} %left{n}, %right{n}")?;
        let amount = match wide.is_vector() {
            true => format!("splat ({} {bits})", wide.scalar()),
            false => bits.to_string(),
        };
        writeln!(f, "  %high{n} = lshr {wide} %product{n}, {amount}")?;
        write!(f, "  %{n} = trunc {wide} %high{n} to {}", inst.ty)
    }

    fn phi(&self, f: &mut fmt::Formatter, phi: Value) -> fmt::Result {
        let incoming: FxHashMap<_, _> = self.function.incoming(phi).collect();
        let entries = self.edges[self.function.block_of(phi)].iter().map(|from| {
            let value = incoming.get(from).map_or("poison".into(), |&v| self.value(v).to_string());
            format!("[ {value}, %{} ]", self.block_name(*from))
        });
        write!(f, " {} {}", self.ty(phi), commas(entries))
    }

    fn alloca(&self, f: &mut fmt::Formatter, inst: &Inst, size: Value) -> fmt::Result {
        match self.function.as_u64(size) {
            Some(size) => write!(f, " {}", bytes(size))?,
            None => write!(f, " i8, {}", self.typed(size))?,
        }
        write!(f, ", align {}", inst.align().bytes())?;
        match inst.ty.kind() {
            wyrm_ir::TypeKind::Ptr { address_space: space @ 1.. } => {
                write!(f, ", addrspace({space})")
            }
            _ => Ok(()),
        }
    }

    fn memory_access(&self, f: &mut fmt::Formatter, value: Value) -> fmt::Result {
        let (inst, operands) = (&self.function[value], self.function.operands(value));
        let (access, has) = (inst.access(), |flag| inst.flags.contains(flag));
        let is_atomic = access.ordering != Ordering::NotAtomic;
        let says_atomic = is_atomic && matches!(inst.opcode, Opcode::Load | Opcode::Store);
        write!(f, "{}{}", when(says_atomic, " atomic"), when(has(Flags::WEAK), " weak"))?;
        f.write_str(when(has(Flags::VOLATILE), " volatile"))?;
        let all = commas(operands.iter().map(|&operand| self.typed(operand)));
        match (inst.opcode, operands) {
            (Opcode::Load, _) => write!(f, " {}, {all}", self.ty(value))?,
            (Opcode::Store, &[to, stored]) => {
                write!(f, " {}, {}", self.typed(stored), self.typed(to))?
            }
            (Opcode::AtomicRmw, _) => write!(f, " {} {all}", inst.rmw_op().name())?,
            (Opcode::CmpXchg, _) => write!(f, " {all}")?,
            _ => {}
        }
        if is_atomic {
            if let Some(scope) = scope_name(self.printer.module.target.arch, inst.scope()) {
                write!(f, " syncscope(\"{scope}\")")?;
            }
            write!(f, " {}", access.ordering.name())?;
        }
        match inst.opcode {
            Opcode::Fence => return Ok(()),
            Opcode::CmpXchg => write!(f, " {}", access.failure.name())?,
            _ => {}
        }
        write!(f, ", align {}", access.align.bytes())
    }

    fn terminator(&self, f: &mut fmt::Formatter, value: Value) -> fmt::Result {
        let operands = self.function.operands(value);
        let targets = self.function.successors(self.function.block_of(value));
        let all = commas(operands.iter().map(|&operand| self.typed(operand)));
        let labels = commas(targets.iter().map(|&target| self.label(target)));
        match self.function.opcode(value) {
            Opcode::Ret if operands.is_empty() => f.write_str(" void"),
            Opcode::Ret | Opcode::Resume => write!(f, " {all}"),
            Opcode::Jump => write!(f, " {labels}"),
            Opcode::Branch => write!(f, " {all}, {labels}"),
            Opcode::IndirectBr => write!(f, " {all}, [{labels}]"),
            Opcode::Switch => {
                writeln!(f, " {}, {} [", self.typed(operands[0]), self.label(targets[0]))?;
                for (&case, &target) in operands.iter().zip(targets).skip(1) {
                    writeln!(f, "    {}, {}", self.typed(case), self.label(target))?;
                }
                f.write_str("  ]")
            }
            _ => Ok(()),
        }
    }

    fn call(&self, f: &mut fmt::Formatter, call: Value) -> fmt::Result {
        let (printer, inst) = (self.printer, &self.function[call]);
        let site = &printer.module.signatures[inst.signature()];
        f.write_str(match inst.tail_kind() {
            TailKind::None => "",
            TailKind::Tail => "tail ",
            TailKind::MustTail => "musttail ",
            TailKind::NoTail => "notail ",
        })?;
        write!(f, "{}{}{}", inst.opcode.name(), flags(inst), convention(site.convention))?;
        printer.param_attributes(&site.result).fmt(f)?;
        match site.variadic_after {
            Some(_) => write!(f, " {}", printer.function_type(site))?,
            None => write!(f, " {}", printer.ty(site.result.ty))?,
        }
        let mut operands = self.function.arguments(call).iter();
        let arguments = (site.params.iter().zip(&mut operands))
            .map(|(param, &argument)| format!("{} {}", printer.param(param), self.value(argument)));
        let forwards_rest = inst.tail_kind() == TailKind::MustTail && site.variadic_after.is_some();
        let arguments = commas(arguments.chain(forwards_rest.then(|| "...".to_owned())));
        write!(f, " {}({arguments})", self.value(self.function.callee(call)))?;
        drop(arguments);
        printer.attribute_group(&site.attrs, promises(inst)).fmt(f)?;
        if !site.bundles.is_empty() {
            let bundles = site.bundles.iter().map(|bundle| {
                let own = (&mut operands).take(bundle.len as usize).map(|&v| self.typed(v));
                format!("{}({})", quoted(bundle.tag.as_bytes()), commas(own))
            });
            write!(f, " [ {} ]", commas(bundles))?;
        }
        match (inst.opcode, self.function.successors(self.function.block_of(call))) {
            (Opcode::Invoke, &[normal, pad]) => {
                write!(f, " to {} unwind {}", self.label(normal), self.label(pad))
            }
            (Opcode::CallBr, [normal, rest @ ..]) => {
                write!(
                    f,
                    " to {} [{}]",
                    self.label(*normal),
                    commas(rest.iter().map(|&b| self.label(b)))
                )
            }
            _ => Ok(()),
        }
    }
}
