//! Addresses, loads, stores and atomic operations.

use std::fmt::Write;

use smallvec::smallvec;
use wyrm_analysis::{Address, Base};
use wyrm_ir::target::space;
use wyrm_ir::{
    Align, Block, Flags, Inst, Opcode, Ordering, ParamFlags, RmwOp, Scope, Type, Unsupported, Value,
};

use super::operands::{Class, Operand, sign};
use super::{Outcome, Writer, emit};
use crate::names::state_space;

impl Writer<'_> {
    pub(super) fn allocate(&mut self, block: Block, value: Value) -> Outcome {
        let inst = &self.f[value];
        let size = self.f.as_u64(inst.arg(0)).filter(|_| block == Block::ENTRY);
        let size = size.ok_or_else(|| Unsupported("a dynamic `alloca` in PTX".into()))?;
        self.stack_object(value, size, inst.align());
        Ok(())
    }

    pub(super) fn cast_pointer(&mut self, value: Value) -> Outcome {
        let (inst, to) = (&self.f[value], self.result(value));
        let from = self.register(inst.arg(0))?;
        let spaces = [self.f.ty(inst.arg(0)), inst.ty].map(Type::address_space);
        match spaces {
            [space::GENERIC, other] => {
                emit!(self, "cvta.to{}.u64 {to}, {from}", state_space(other)?)
            }
            [own, space::GENERIC] => emit!(self, "cvta{}.u64 {to}, {from}", state_space(own)?),
            _ => return self.unsupported(value),
        }
        // `cvta` moves null like any other address.
        let may_be_null = matches!(Base::Value(inst.arg(0)).origin(self.f), Base::Value(_));
        if spaces.contains(&space::LOCAL) && may_be_null {
            let [old, new] = spaces.map(|it| self.module.target.arch.null(it));
            let is_null =
                self.compute(Class::Predicate, "setp.eq.b64", format_args!("{from}, {old}"));
            emit!(self, "selp.b64 {to}, {new}, {to}, {is_null}");
        }
        Ok(())
    }

    /// Gives `value` the address of new local memory.
    pub(super) fn stack_object(&mut self, value: Value, size: u64, align: Align) {
        _ = writeln!(
            self.locals,
            "\t.local .align {} .b8 $stack{}[{}];",
            align.bytes(),
            value.0,
            size.max(1)
        );
        let name =
            if self.f.ty(value).address_space() == space::GENERIC { "cvta.local" } else { "mov" };
        emit!(self, "{name}.u64 {}, $stack{}", self.result(value), value.0);
    }

    pub(super) fn offset_pointer(&mut self, value: Value) -> Outcome {
        let (inst, to) = (&self.f[value], self.result(value));
        let (base, index, scale) = (self.operand(inst.arg(0))?, inst.arg(1), inst.scale());
        let narrow = [false, true]
            .into_iter()
            .find_map(|is_signed| Some((self.narrow_source(index, is_signed)?, sign(is_signed))));
        match (self.f.as_i64(index), narrow) {
            (Some(count), _) => {
                emit!(self, "add.s64 {to}, {base}, {}", count.wrapping_mul(scale.into()))
            }
            (_, Some((word, letter))) if scale < 1 << 31 => {
                emit!(self, "mad.wide.{letter}32 {to}, {}, {scale}, {base}", self.operand(word)?)
            }
            _ if scale == 1 => emit!(self, "add.s64 {to}, {base}, {}", self.operand(index)?),
            _ => emit!(self, "mad.lo.s64 {to}, {}, {scale}, {base}", self.operand(index)?),
        }
        Ok(())
    }

    /// The state space of an access through `pointer`, and its address in brackets.
    fn address(&mut self, pointer: Value) -> Outcome<(&'static str, String)> {
        let Address { base, offset } = Address::of(self.f, pointer);
        let own = self.f.ty(pointer).address_space();
        let (place, start) = match base {
            _ if i32::try_from(offset).is_err() => {
                return Ok((state_space(own)?, format!("[{}]", self.register(pointer)?)));
            }
            Base::Value(base) if let Some(index) = self.in_place.get(&base) => {
                (".param", format!("$param{index}"))
            }
            Base::Value(base) => (state_space(own)?, self.register(base)?.to_string()),
            Base::Global(id) => (
                state_space(self.module.globals[id].address_space.max(space::GLOBAL))?,
                self.symbol(id)?,
            ),
        };
        Ok((place, if offset == 0 { format!("[{start}]") } else { format!("[{start}+{offset}]") }))
    }

    /// Whether nothing writes what a load reads while the kernel runs, so it can use the texture cache.
    fn never_changes(&self, load: &Inst) -> bool {
        let is_kept = |base| match base {
            Base::Global(id) => self.module.globals[id].constant_data().is_some(),
            Base::Value(base)
                if self.f.opcode(base) == Opcode::Param && self.interface.is_kernel =>
            {
                let flags = self.module.signatures[self.f.signature].params
                    [self.f[base].index() as usize]
                    .attrs
                    .flags;
                flags.contains(ParamFlags::NOALIAS | ParamFlags::NO_WRITE)
            }
            Base::Value(_) => false,
        };
        self.module.notes[load.notes].invariant_load
            || is_kept(Address::of(self.f, load.arg(0)).base.origin(self.f))
    }

    pub(super) fn access(&mut self, value: Value) -> Outcome {
        let members = self.runs.remove(&value).unwrap_or_else(|| smallvec![value]);
        let Some(&first) = members.first() else { return Ok(()) };
        let (f, inst) = (self.f, &self.f[first]);
        let (is_load, (place, address)) = (inst.opcode == Opcode::Load, self.address(inst.arg(0))?);
        let mut registers = Vec::new();
        for &member in &members {
            registers.push(
                if is_load { self.result(member) } else { self.register(f[member].arg(1))? }
                    .to_string(),
            );
        }
        let (length, data) = match &registers[..] {
            [only] => (String::new(), only.clone()),
            _ => (format!(".v{}", registers.len()), format!("{{{}}}", registers.join(", "))),
        };
        let is_shared = matches!(place, "" | ".global" | ".shared");
        let manner = match inst.access().ordering {
            _ if !is_shared => String::new(),
            Ordering::NotAtomic if inst.flags.contains(Flags::VOLATILE) => ".volatile".into(),
            Ordering::NotAtomic => String::new(),
            _ => self.ordering(inst),
        };
        let ty = if is_load { inst.ty } else { f.ty(inst.arg(1)) };
        let ty = format!("{}{}", if ty.is_int() { 'u' } else { 'b' }, ty.bits());
        if !is_load {
            emit!(self, "st{manner}{place}{length}.{ty} {address}, {data}");
            return Ok(());
        }
        let is_cached = place == ".global"
            && manner.is_empty()
            && members.iter().all(|&it| self.never_changes(&f[it]));
        emit!(
            self,
            "ld{manner}{place}{}{length}.{ty} {data}, {address}",
            if is_cached { ".nc" } else { "" }
        );
        Ok(())
    }

    /// The suffixes for an ordering and a scope. Sequential consistency takes a fence first.
    fn ordering(&mut self, inst: &Inst) -> String {
        let (access, scope) = (inst.access(), scope_name(inst.scope()));
        let orderings = [access.ordering, access.failure];
        let has = |wanted| {
            orderings
                .iter()
                .any(|&it| it == wanted || matches!(it, Ordering::AcqRel | Ordering::SeqCst))
        };
        if orderings.contains(&Ordering::SeqCst) {
            emit!(self, "fence.sc{scope}");
        }
        let (acquires, releases) = (
            has(Ordering::Acquire) && inst.opcode != Opcode::Store,
            has(Ordering::Release) && inst.opcode != Opcode::Load,
        );
        [".relaxed", ".acquire", ".release", ".acq_rel"]
            [usize::from(acquires) + 2 * usize::from(releases)]
        .to_owned()
            + scope
    }

    pub(super) fn atomic(&mut self, value: Value) -> Outcome {
        let inst = &self.f[value];
        if inst.opcode == Opcode::Fence {
            let strength =
                if inst.access().ordering == Ordering::SeqCst { "sc" } else { "acq_rel" };
            if inst.scope() != Scope::Thread {
                emit!(self, "fence.{strength}{}", scope_name(inst.scope()));
            }
            return Ok(());
        }
        let (ty, (place, address)) = (self.f.ty(inst.arg(1)), self.address(inst.arg(0))?);
        let (bits, mut first) = (ty.bits(), self.operand(inst.arg(1))?);
        if bits < 32 || !matches!(place, "" | ".global" | ".shared") {
            return Err(Unsupported(format!(
                "an atomic operation on `{ty}` in this memory in PTX"
            )));
        } else if inst.opcode == Opcode::CmpXchg {
            let (old, is_same) = (self.extra(value, 0, ty), self.extra(value, 1, Type::I1));
            let (new, manner) = (self.operand(inst.arg(2))?, self.ordering(inst));
            emit!(self, "atom{manner}{place}.cas.b{bits} {old}, {address}, {first}, {new}");
            emit!(self, "setp.eq.b{bits} {is_same}, {old}, {first}");
            return Ok(());
        }
        let name = match inst.rmw_op() {
            RmwOp::Xchg => "exch.b",
            RmwOp::Add | RmwOp::Sub => "add.u",
            RmwOp::And => "and.b",
            RmwOp::Or => "or.b",
            RmwOp::Xor => "xor.b",
            RmwOp::Min => "min.s",
            RmwOp::Max => "max.s",
            RmwOp::UMin => "min.u",
            RmwOp::UMax => "max.u",
            RmwOp::UIncWrap if bits == 32 => "inc.u",
            RmwOp::UDecWrap if bits == 32 => "dec.u",
            // As with LLVM, although for `float` in global memory it flushes subnormal numbers.
            RmwOp::FAdd => "add.f",
            _ => return self.unsupported(value),
        };
        if inst.rmw_op() == RmwOp::Sub {
            first = self.compute(
                Class::of(ty),
                &format!("sub.s{bits}"),
                format_args!("{}, {first}", Operand::Integer(0)),
            );
        }
        let manner = self.ordering(inst);
        emit!(self, "atom{manner}{place}.{name}{bits} {}, {address}, {first}", self.result(value));
        Ok(())
    }
}

fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::Thread | Scope::Wave | Scope::Workgroup => ".cta",
        Scope::Device => ".gpu",
        Scope::System => ".sys",
    }
}
