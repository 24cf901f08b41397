//! Memory: separate objects, each in its own 4 GiB of the address space.
//!
//! The upper half of an address therefore names the object that it came from, and an access that
//! strays from its object is caught.

use super::{Datum, Run, Stop};
use crate::{BlockLabel, GlobalId, GlobalKind, Id, Module, Opcode, RelocationTarget, Type, Types};

const OBJECT_SHIFT: u32 = 32;
const MAX_OBJECT_SIZE: u64 = 1 << 24;

/// Object 0 is where null points, and the globals come next.
pub(super) struct Memory {
    objects: Vec<Object>,
}

#[derive(Default)]
struct Object {
    /// `None` is poison.
    bytes: Vec<Option<u8>>,
    is_dead: bool,
    is_constant: bool,
}

impl Memory {
    pub fn new(module: &Module) -> Run<Self> {
        let mut memory = Self { objects: vec![Object::default()] };
        let address_of = |target| match target {
            RelocationTarget::Global(global) => Self::address_of(module, global),
            RelocationTarget::Block(function, label) => {
                Self::address_of_label(module, function, label)
            }
        };
        for global in module.globals.as_slice() {
            let variable = global.as_variable();
            let start = memory.allocate(variable.map_or(0, |v| module.types.alloc_size(v.ty)))?;
            let Some(data) = variable.and_then(|v| v.initializer.as_ref()) else { continue };
            memory.write(start, &data.bytes.iter().copied().map(Some).collect::<Vec<_>>())?;
            for field in &data.relocations {
                let target = address_of(field.target).wrapping_add_signed(field.addend);
                let bytes =
                    target.wrapping_sub(field.relative_to.map_or(0, address_of)).to_le_bytes();
                memory.write(start + field.offset, &bytes.map(Some)[..field.size.into()])?;
            }
            memory.objects[split(start).0].is_constant = variable.is_some_and(|v| v.constant);
        }
        Ok(memory)
    }

    pub fn address_of(module: &Module, global: GlobalId) -> u64 {
        match module.globals[global].kind {
            GlobalKind::Alias { target, offset, .. } => {
                Self::address_of(module, target).wrapping_add_signed(offset)
            }
            _ => u64::from(global.0 + 1) << OBJECT_SHIFT,
        }
    }

    pub fn address_of_label(module: &Module, function: GlobalId, label: BlockLabel) -> u64 {
        Self::address_of(module, function) + u64::from(label.0) + 1
    }

    pub fn label_at(address: u64) -> BlockLabel {
        BlockLabel((address as u32).wrapping_sub(1))
    }

    pub fn function_at(module: &Module, address: u64) -> Run<GlobalId> {
        match split(address) {
            (object @ 1.., 0) if object <= module.globals.len() => Ok(GlobalId::new(object - 1)),
            _ => Err(Stop::Undefined("a call to something that is not a function")),
        }
    }

    pub fn contents(&self, global: GlobalId) -> &[Option<u8>] {
        &self.objects[global.index() + 1].bytes
    }

    pub fn allocate(&mut self, size: u64) -> Run<u64> {
        if size > MAX_OBJECT_SIZE {
            return Err(Stop::Limit);
        }
        self.objects.push(Object { bytes: vec![Some(0); size as usize], ..Object::default() });
        Ok((self.objects.len() as u64 - 1) << OBJECT_SHIFT)
    }

    pub fn set_live(&mut self, address: u64, is_live: bool) {
        if let Some(object) = self.objects.get_mut(split(address).0) {
            object.is_dead = !is_live;
            object.bytes.fill(Some(0));
        }
    }

    /// Whether both addresses are in one object, or at its end.
    pub fn spans(&self, a: u64, b: u64) -> bool {
        let ((object, first), (other, second)) = (split(a), split(b));
        object == other
            && self.objects.get(object).is_some_and(|o| first.max(second) <= o.bytes.len())
    }

    pub fn bytes(&self, address: u64, size: u64) -> Run<&[Option<u8>]> {
        let (object, start) = split(address);
        let live = self.objects.get(object).filter(|object| !object.is_dead);
        let bytes = live.and_then(|object| object.bytes.get(start..)?.get(..size as usize));
        bytes.ok_or(Stop::Undefined("an access outside any live object"))
    }

    pub fn write(&mut self, address: u64, bytes: &[Option<u8>]) -> Run<()> {
        self.bytes(address, bytes.len() as u64)?;
        let (object, start) = split(address);
        if self.objects[object].is_constant {
            return Err(Stop::Undefined("a write to a constant"));
        }
        self.objects[object].bytes[start..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    pub fn load(&self, types: &Types, ty: Type, address: u64) -> Run<Datum> {
        if ty.is_aggregate() {
            let members = (0..types.member_count(ty)).filter_map(|index| types.member(ty, index));
            let members =
                members.map(|(member, offset)| self.load(types, member, address + offset));
            return Ok(Datum::List(members.collect::<Run<_>>()?));
        }
        let bits_of = |&byte: &Option<u8>| (0..8).map(move |bit| Some(byte? >> bit & 1 != 0));
        let bits: Vec<_> =
            self.bytes(address, types.store_size(ty))?.iter().flat_map(bits_of).collect();
        Ok(Datum::from_bits(ty, &bits))
    }

    pub fn store(&mut self, types: &Types, ty: Type, address: u64, datum: &Datum) -> Run<()> {
        if ty.is_aggregate() {
            let members = (0..types.member_count(ty)).filter_map(|index| types.member(ty, index));
            return members.enumerate().try_for_each(|(index, (member, offset))| {
                self.store(types, member, address + offset, &datum.member(index))
            });
        }
        let byte = |bits: &[Option<bool>]| {
            bits.iter().rev().try_fold(0, |byte: u8, &bit| Some(byte << 1 | u8::from(bit?)))
        };
        self.write(address, &datum.to_bits(ty).chunks(8).map(byte).collect::<Vec<_>>())
    }

    /// A `MemCopy`, `MemMove` or `MemSet`.
    pub fn bulk(&mut self, opcode: Opcode, to: &Datum, source: &Datum, size: u64) -> Run<()> {
        if size == 0 {
            return Ok(());
        }
        let to = to.address()?;
        let mut bytes = self.bytes(to, size)?.to_vec();
        if opcode == Opcode::MemSet {
            bytes.fill(source.address().ok().map(|byte| byte as u8));
        } else if opcode == Opcode::MemCopy && (1..size).contains(&to.abs_diff(source.address()?)) {
            return Err(Stop::Undefined("a `memcpy` whose two sides overlap in part"));
        } else {
            bytes.copy_from_slice(self.bytes(source.address()?, size)?);
        }
        self.write(to, &bytes)
    }
}

/// The object that an address is in, and the offset in that.
fn split(address: u64) -> (usize, usize) {
    ((address >> OBJECT_SHIFT) as usize, address as u32 as usize)
}
