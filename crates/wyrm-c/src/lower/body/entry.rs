//! The callee's side of a call: receiving the parameters and handing back the result.

use smallvec::SmallVec;
use wyrm_ir::{Block, Edges, FnFlags, Inst, Opcode, Type as IrType, Value};

use super::debug::Position;
use super::emit::Arrivals;
use super::place::Place;
use super::{Home, Lowerer, Operand};
use crate::abi::{self, Convention, Part, Passing};
use crate::ast::{ExprId, LocalId, StmtAttributes};
use crate::types::Type;

/// The values that go in the result registers.
type Registers = SmallVec<[Value; 2]>;

/// The state of a function's `return` statements, which all end in one block.
#[derive(Default)]
pub struct Returns {
    ty: Type,
    /// The object that the caller provides, if the result is returned in memory.
    pub object: Option<Place>,
    /// The type of each result register.
    registers: SmallVec<[Part; 2]>,
    is_direct: bool,
    /// The blocks that are left open to return, with the values that they have, and where from.
    sites: Vec<(Block, Registers, Position)>,
    /// The block that returns from within guards go to, and where the registers wait meanwhile.
    guarded: Option<(Block, SmallVec<[Place; 2]>)>,
}

impl Lowerer<'_> {
    pub(super) fn function(&mut self) {
        let function = self.types.function(self.body.ty).expect("a body has a function type");
        let parameters = &self.types[function.parameters];
        let convention =
            abi::convention(self.types, self.features, function.result, parameters, None);
        let flags = self.shared.module.signatures[self.f.signature].attrs.flags;
        if !flags.contains(FnFlags::NAKED) {
            self.receive(&convention, function.result, parameters);
        }
        if self.options.auto_init.is_some() {
            self.auto_initialize_bypassed();
        }
        self.statement(self.body.block);
        self.span = self.unit[self.body.block].span;
        if flags.intersects(FnFlags::NAKED | FnFlags::NORETURN) {
            self.unreachable();
        }
        self.return_statement(None);
        self.dispatch_computed_gotos();
        self.finish_returns();
    }

    fn receive(&mut self, convention: &Convention, result: Type, parameters: &[Type]) {
        let params: SmallVec<[Value; 8]> = self.f.params().into();
        let mut params = params.into_iter();
        let mut next = || params.next().expect("the signature follows the convention");
        self.returns.ty = result.unqualified();
        match &convention.result {
            &Passing::Direct(ty, _) => {
                self.returns.is_direct = true;
                self.returns.registers.push(Part { ty, offset: 0 });
            }
            Passing::Parts(parts) => self.returns.registers = parts.clone(),
            &Passing::Memory { align, .. } => {
                self.returns.object = Some(Place::new(next(), align, result.unqualified()));
            }
        }
        let locals = self.body.locals.clone().map(LocalId);
        for ((passing, &ty), id) in convention.arguments.iter().zip(parameters).zip(locals) {
            let (local, ty) = (&self.unit[id], ty.unqualified());
            let entity = self.announce_local(id);
            let place = match passing {
                Passing::Direct(..) if self.types.record(ty).is_some() => {
                    let union = self.temporary(ty);
                    let member = union.inner(0, abi::passed_as(self.types, ty));
                    self.store(member, Operand::Scalar(next()));
                    union
                }
                Passing::Direct(..) => {
                    let value = self.convert(Operand::Scalar(next()), ty, local.ty);
                    self.bind(id, value);
                    self.show(entity, None);
                    continue;
                }
                Passing::Parts(parts) => {
                    let registers: Registers = parts.iter().map(|_| next()).collect();
                    self.assemble(parts, &registers, ty, None)
                }
                &Passing::Memory { align, .. } => Place::new(next(), align, ty),
            };
            let is_aligned =
                place.align >= local.align.unwrap_or_else(|| self.types.align(local.ty));
            let is_private = self.f.ty(place.base) == self.types.arch.stack_pointer();
            if is_aligned && is_private && self.types.record(ty).is_some() && !local.ty.is_atomic()
            {
                *self.home(id) = Home::Memory(place.base, place.align);
            } else {
                let value = self.load(place);
                let value = self.convert(value, ty, local.ty);
                self.bind(id, value);
            }
            self.show(entity, None);
        }
        for &length in &self.unit[self.body.prologue] {
            self.discard(length);
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>) {
        let parts = self.returns.registers.clone();
        let has_value = value.is_some_and(|it| !self.types.is_void(self.unit[it].ty));
        let registers = match (value, self.returns.object) {
            (Some(call), _) if self.promises.attributes.contains(StmtAttributes::MUST_TAIL) => {
                return self.tail_call(call);
            }
            (Some(value), Some(object)) if has_value => {
                self.initialize_with(object, value);
                Registers::new()
            }
            (Some(value), _) if has_value && self.returns.is_direct => {
                Registers::from_elem(self.scalar(value), 1)
            }
            (Some(value), _) if has_value && !parts.is_empty() => {
                let value = self.value(value);
                self.take_apart(value, self.returns.ty, &parts)
            }
            _ => {
                value.into_iter().for_each(|value| self.discard(value));
                parts.iter().map(|part| self.f.undef(part.ty)).collect()
            }
        };
        if !self.is_reachable() {
            return;
        } else if self.scopes.guard.is_some() {
            return self.return_through_guards(&registers);
        }
        self.end_lifetimes_early(0);
        let site = (std::mem::replace(&mut self.block, Block::NONE), registers, self.position());
        self.returns.sites.push(site);
    }

    fn return_through_guards(&mut self, registers: &[Value]) {
        let (block, places) = self.returns.guarded.take().unwrap_or_else(|| {
            let places = registers.iter().map(|&value| {
                let (slot, align) = self.slot_for(self.f.ty(value));
                Place::new(slot, align, Type::VOID)
            });
            let places = places.collect();
            (self.f.add_block(), places)
        });
        for (&place, &value) in places.iter().zip(registers) {
            self.store_as(place, value);
        }
        let way = self.way_out(block, None);
        self.jump(way);
        self.returns.guarded = Some((block, places));
    }

    fn finish_returns(&mut self) {
        let Returns { registers: parts, mut sites, guarded, .. } =
            std::mem::take(&mut self.returns);
        let closing = self.position();
        if let Some((block, places)) = guarded {
            self.block = block;
            let load = |(&place, part): (&Place, &Part)| self.load_as(place, part.ty);
            sites.push((block, places.iter().zip(&parts).map(load).collect(), closing));
        }
        let registers = if let [(block, registers, position)] = &sites[..] {
            self.return_to(*position);
            self.block = *block;
            registers.clone()
        } else {
            let (end, mut arrivals) = (self.f.add_block(), <[Arrivals; 2]>::default());
            for (block, registers, position) in sites {
                arrivals.iter_mut().zip(registers).for_each(|(list, value)| list.add(block, value));
                self.block = block;
                self.return_to(position);
                self.jump(end);
            }
            self.return_to(closing);
            self.enter(end);
            parts.iter().zip(&arrivals).map(|(part, list)| self.phi(part.ty, list)).collect()
        };
        let result = match registers[..] {
            [] => None,
            [only] => Some(only),
            _ => {
                let ty = self.shared.module.signatures[self.f.signature].result.ty;
                let empty = self.f.poison(ty);
                Some((0..).zip(registers).fold(empty, |pair, (index, value)| {
                    self.emit(Inst::insert_value(ty, pair, value, index))
                }))
            }
        };
        self.ret(result);
    }

    pub(super) fn ret(&mut self, value: Option<Value>) {
        self.terminate(Inst::new(Opcode::Ret, IrType::VOID, value.as_slice()), Edges::default());
    }
}
