//! The syntax of each instruction.

use std::fmt::{self, Display};

use wyrm_ir::{Flags, FnAttrs, Inst, Opcode, Ordering, TailKind, Type, Value};

use super::attributes::convention;
use super::function::FunctionPrinter;
use super::{commas, optional, quoted, when};
use crate::express::{self, Extra, IntrinsicCall, promises};
use crate::vocabulary::{FLAGS, scope_name};

/// The words after an opcode, each with a space before it.
fn flags(inst: &Inst, opcode: Opcode) -> impl Display {
    let (all, is_address) = (express::flags(inst, opcode), opcode == Opcode::PtrAdd);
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

fn bytes(count: u64) -> impl Display {
    fmt::from_fn(move |f| if count == 1 { f.write_str("i8") } else { write!(f, "[{count} x i8]") })
}

impl FunctionPrinter<'_, '_> {
    pub fn instruction(&self, f: &mut fmt::Formatter, value: Value) -> fmt::Result {
        use Opcode::*;
        let (inst, operands) = (&self.function[value], self.function.operands(value));
        f.write_str("  ")?;
        if inst.ty != Type::VOID {
            write!(f, "%{} = ", self.number(value))?;
        }
        if inst.opcode.is_call() {
            return self.call(f, value);
        } else if let Some(call) = self.body.as_intrinsic_call(value) {
            return self.intrinsic_call(f, value, &call);
        }
        write!(f, "{}{}", inst.opcode.name(), flags(inst, inst.opcode))?;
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

    fn intrinsic_call(
        &self,
        f: &mut fmt::Formatter,
        value: Value,
        call: &IntrinsicCall,
    ) -> fmt::Result {
        let (inst, operands) = (&self.function[value], self.function.operands(value));
        let (name, result) = (call.name.spelt(&self.printer.module.types), self.ty(value));
        let extra = call.extra.iter().map(|extra| match extra {
            Extra::Bool(value) => ("i1", value.to_string()),
            Extra::Text(text) => ("metadata", format!("!\"{text}\"")),
        });
        let arguments = operands.iter().enumerate().map(|(index, &operand)| {
            let align = optional(" align ", call.aligns.get(index).map(|align| align.bytes()));
            format!("{}{align} {}", self.ty(operand), self.value(operand))
        });
        let arguments = commas(arguments.chain(extra.clone().map(|(ty, it)| format!("{ty} {it}"))));
        write!(f, "call{} {result} @{name}({arguments})", flags(inst, Opcode::Call))?;
        self.printer.attribute_group(&FnAttrs::default(), promises(inst)).fmt(f)?;

        let types = operands.iter().map(|&operand| self.ty(operand).to_string());
        let types = commas(types.chain(extra.map(|(ty, _)| ty.to_owned())));
        let declaration = format!("declare {result} @{name}({types})");
        self.printer.declarations.borrow_mut().insert(name, declaration);
        Ok(())
    }

    fn phi(&self, f: &mut fmt::Formatter, phi: Value) -> fmt::Result {
        let mut incoming: Vec<_> = self.body.incoming(phi).collect();
        if self.printer.is_brief {
            // Unlike the ids of blocks, these numbers last from one listing to the next.
            incoming.sort_by_key(|&(from, _)| self.blocks[from]);
        }
        let entries = incoming.into_iter().map(|(from, value)| {
            let value = value.map_or("poison".into(), |value| self.value(value).to_string());
            format!("[ {value}, %{} ]", self.block_name(from))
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
        write!(
            f,
            "{}{}{}",
            inst.opcode.name(),
            flags(inst, inst.opcode),
            convention(site.convention)
        )?;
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
