//! Both sides of a call: moving scalars into and out of the parameter space.

use wyrm_analysis::{Address, Base};
use wyrm_ir::target::space;
use wyrm_ir::{Opcode, ParamFlags, Type, Unsupported, Value};

use super::operands::{Class, Operand};
use super::{Outcome, Writer, emit};
use crate::names::DYNAMIC_SHARED;
use crate::signature::{Interface, Slot};

/// The largest `byval` object, which is copied word by word. It is also the limit for a kernel.
const MAX_COPY: u64 = 32 << 10;

/// Each slot with the values that it is made of. A `byval` slot has one, its address.
fn distribute<'a>(
    slots: &'a [Slot],
    mut values: &'a [Value],
) -> Outcome<Vec<(&'a Slot, &'a [Value])>> {
    let take = |slot: &'a Slot| {
        Some((slot, values.split_off(..slot.pieces.len().max(usize::from(slot.size > 0)))?))
    };
    let all = slots.iter().map(take).collect::<Option<_>>();
    all.filter(|_| values.is_empty())
        .ok_or_else(|| Unsupported("a call that does not match its callee in PTX".into()))
}

impl Writer<'_> {
    /// Finds the `byval` parameters that are only loaded from, at constant offsets.
    pub(super) fn find_read_only_parameters(&mut self) {
        let f = self.f;
        let slots = distribute(&self.interface.parameters, f.params()).unwrap_or_default();
        let copied = slots.into_iter().enumerate().filter(|(_, (slot, _))| slot.pieces.is_empty());
        self.in_place =
            copied.filter_map(|(index, (_, values))| Some((*values.first()?, index))).collect();
        if self.in_place.is_empty() {
            return;
        }
        for &value in f.blocks().flat_map(|block| f.insts(block)) {
            let is_offset = f.opcode(value) == Opcode::PtrAdd
                && f.opcode(f[value].arg(0)) == Opcode::Param
                && f.as_u64(f[value].arg(1)).is_some();
            for &operand in
                f.operands(value).iter().filter(|_| !is_offset && f.opcode(value) != Opcode::Load)
            {
                if let Base::Value(base) = Address::of(f, operand).base {
                    self.in_place.remove(&base);
                }
            }
        }
    }

    pub(super) fn receive(&mut self) -> Outcome {
        let (f, interface) = (self.f, self.interface);
        for (index, (slot, values)) in
            distribute(&interface.parameters, f.params())?.into_iter().enumerate()
        {
            let name = format!("$param{index}");
            for (position, &value) in values.iter().enumerate() {
                let to = self.result(value);
                match slot.pieces.get(position) {
                    _ if !self.needed.contains(value) => continue,
                    Some(&piece) => self.read_piece(to, &name, piece),
                    None => {
                        self.stack_object(value, slot.size, slot.align);
                        self.copy_object(
                            slot,
                            (".local", &format!("$stack{}", value.0)),
                            (".param", &name),
                        )?;
                    }
                }
                if interface.is_kernel && f.ty(value) == Type::ptr(space::LOCAL) {
                    let start =
                        self.compute(Class::Wide, "mov.u64", format_args!("{DYNAMIC_SHARED}"));
                    emit!(self, "add.s64 {to}, {to}, {start}");
                    self.has_dynamic_shared = true;
                }
            }
        }
        Ok(())
    }

    fn read_piece(&mut self, to: Operand, name: &str, (offset, size): (u64, u64)) {
        let Operand::Register(Class::Predicate, _) = to else {
            return emit!(self, "ld.param.b{} {to}, [{name}+{offset}]", 8 * size);
        };
        let word = self.compute(Class::Word, "ld.param.u8", format_args!("[{name}+{offset}]"));
        let low = self.compute(Class::Word, "and.b32", format_args!("{word}, 1"));
        emit!(self, "setp.ne.b32 {to}, {low}, 0");
    }

    /// Stores scalars in a slot. `flags` say how a small integer is extended.
    fn write_pieces(
        &mut self,
        slot: &Slot,
        name: &str,
        values: &[Value],
        flags: ParamFlags,
    ) -> Outcome {
        for (&value, &(offset, size)) in values.iter().zip(&slot.pieces) {
            let from = match self.f.ty(value).is_int() {
                true => self.extended(value, flags.contains(ParamFlags::SIGNEXT))?,
                false => self.operand(value)?,
            };
            emit!(self, "st.param.b{} [{name}+{offset}], {from}", 8 * size);
        }
        Ok(())
    }

    /// Each side is a state space and an address.
    fn copy_object(
        &mut self,
        slot: &Slot,
        (to_space, to): (&str, &str),
        (from_space, from): (&str, &str),
    ) -> Outcome {
        if slot.size > MAX_COPY {
            return Err(Unsupported(format!("passing an object of over {MAX_COPY} bytes in PTX")));
        }
        let step = slot.align.at_offset(slot.size).bytes().min(8);
        let carrier = self.temporary(if step == 8 { Class::Wide } else { Class::Word });
        for offset in (0..slot.size).step_by(step as usize) {
            emit!(self, "ld{from_space}.b{} {carrier}, [{from}+{offset}]", 8 * step);
            emit!(self, "st{to_space}.b{} [{to}+{offset}], {carrier}", 8 * step);
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, ret: Value) -> Outcome {
        if let Some(slot) = &self.interface.result {
            let flags = self.module.signatures[self.f.signature].result.attrs.flags;
            self.write_pieces(slot, "$result", self.f.operands(ret), flags)?;
        }
        self.put("ret");
        Ok(())
    }

    pub(super) fn call(&mut self, call: Value) -> Outcome {
        let (module, f) = (self.module, self.f);
        let Some(callee) = f.direct_callee(call) else {
            return Err(Unsupported(match f.opcode(f.callee(call)) {
                Opcode::Library => {
                    format!("the C library's `{}` on a GPU", f.library_name(f.callee(call)))
                }
                Opcode::InlineAsm => "inline assembly in PTX".into(),
                _ => "an indirect call in PTX".into(),
            }));
        };
        let interface = Interface::of(module, callee)?;
        if interface.is_kernel {
            return Err(Unsupported("a call of a kernel".into()));
        }
        self.text += "\t{\n";
        let mut names = Vec::new();
        let declared = module.signature_of(callee).into_iter().flat_map(|it| &it.params);
        for ((slot, values), param) in
            distribute(&interface.parameters, f.arguments(call))?.into_iter().zip(declared)
        {
            let name = &*names.push_mut(format!("$argument{}", names.len()));
            self.put(&slot.declare(name));
            self.write_pieces(slot, name, values, param.attrs.flags)?;
            if let ([], &[address]) = (&slot.pieces[..], values) {
                let from = self.register(address)?.to_string();
                self.copy_object(slot, (".param", name), ("", &from))?;
            }
        }
        let (name, arguments) = (self.symbol(callee)?, names.join(", "));
        match &interface.result {
            None => emit!(self, "call {name}, ({arguments})"),
            Some(slot) => {
                self.put(&slot.declare("$returned"));
                emit!(self, "call ($returned), {name}, ({arguments})");
                self.read_result(call, slot);
            }
        }
        self.text += "\t}\n";
        Ok(())
    }

    fn read_result(&mut self, call: Value, slot: &Slot) {
        let ty = self.f.ty(call);
        for (index, &piece) in (0..).zip(&slot.pieces).filter(|_| ty != Type::VOID) {
            let member = self.module.types.member(ty, index.into()).filter(|_| ty.is_aggregate());
            let to =
                member.map_or(self.result(call), |(member, _)| self.extra(call, index, member));
            self.read_piece(to, "$returned", piece);
        }
    }
}
