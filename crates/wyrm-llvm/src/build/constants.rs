//! Constants as LLVM has them, and how they become values of a function.
//!
//! An address plus an offset becomes one constant. Any other expression becomes instructions.

use smallvec::SmallVec;
use wyrm_ir::{
    BlockLabel, Flags, GlobalId, GlobalKind, InlineAsm, Inst, Opcode, Type, Types, Value, define_id,
};

use super::Layered;
use super::body::Body;
use super::operations::Operation;
use super::types::MAX_NESTING;
use crate::error::{Fault, Result, bail, shown};

define_id! {
    /// In bitcode this is the value's number.
    pub struct ConstantId = "constant";
}

pub type Constants<'a> = Layered<'a, Constant>;

pub struct Constant {
    pub ty: Type,
    pub form: Form,
}

pub enum Form {
    /// An integer or a float, or a vector of copies of one.
    Bits(u64),
    /// Likewise at any width, least significant word first.
    Words(Box<[u64]>),
    Zero,
    Undef,
    Poison,
    Global(GlobalId),
    Block(GlobalId, BlockLabel),
    /// An array or a vector of scalars of 1 to 8 bytes, as it lies in memory.
    Bytes(Box<[u8]>),
    Members(Box<[ConstantId]>),
    Splat(ConstantId),
    Asm(Box<InlineAsm>),
    Expression(Box<Expression>),
    /// Holds the number of a bitcode value that is not a constant.
    Absent,
}

pub struct Expression {
    pub operation: Operation,
    pub flags: Flags,
    pub operands: SmallVec<[ConstantId; 3]>,
}

/// Bitcode can share operands and so spell, in a few records, an expression of any size or a cycle.
pub(super) const MAX_EXPRESSION_SIZE: u32 = 256;

pub(super) fn lookup<'a>(constants: &'a Constants, id: ConstantId) -> Result<&'a Constant> {
    match constants.get(id) {
        Some(Constant { form: Form::Absent, .. }) | None => bail!("a constant does not exist"),
        Some(constant) => Ok(constant),
    }
}

/// The number of lanes, elements or fields.
pub(super) fn member_count(types: &Types, ty: Type) -> u64 {
    if ty.is_vector() { ty.lanes().into() } else { types.member_count(ty) }
}

pub(super) fn member_type(types: &Types, ty: Type, index: usize) -> Option<Type> {
    if ty.is_vector() { Some(ty.scalar()) } else { Some(types.member(ty, index as u64)?.0) }
}

impl Constant {
    /// Checks that the form suits the type. Members are checked where they are used, since bitcode
    /// may define them later.
    #[inline]
    pub fn new(types: &Types, ty: Type, form: Form) -> Result<Self> {
        let suits = match &form {
            Form::Bits(_) | Form::Words(_) => ty.scalar().is_int() || ty.scalar().is_float(),
            Form::Global(_) | Form::Block(..) | Form::Asm(_) => ty.is_ptr(),
            Form::Bytes(bytes) => {
                let element = member_type(types, ty, 0).unwrap_or(Type::I8);
                let is_struct = matches!(types.aggregate(ty), Some(wyrm_ir::Aggregate::Struct(_)));
                !is_struct
                    && [8, 16, 32, 64].contains(&element.scalar_bits())
                    && element.is_scalar()
                    && bytes.len() as u64 == member_count(types, ty) * types.alloc_size(element)
                    && !ty.is_scalar()
            }
            Form::Members(members) => {
                !ty.is_scalar() && members.len() as u64 == member_count(types, ty)
            }
            Form::Splat(_) => ty.is_vector(),
            Form::Zero | Form::Undef | Form::Poison | Form::Expression(_) | Form::Absent => true,
        };
        if !suits || ty == Type::VOID {
            bail!("a constant does not fit its type, {ty}");
        }
        Ok(Self { ty, form })
    }

    pub fn absent() -> Self {
        Self { ty: Type::VOID, form: Form::Absent }
    }
}

/// Limits the work that one use of a constant may take.
pub(super) struct Budget {
    depth: u32,
    operations: u32,
}

impl Budget {
    pub fn new() -> Self {
        Self { depth: 0, operations: 0 }
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            bail!("constants nest more than {MAX_NESTING} deep");
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Starts the count afresh, for another member of an aggregate.
    pub fn renew(&mut self) {
        self.operations = 0;
    }

    pub fn count_operation(&mut self) -> Result<()> {
        self.operations += 1;
        if self.operations > MAX_EXPRESSION_SIZE {
            bail!("a constant expression has more than {MAX_EXPRESSION_SIZE} operations");
        }
        Ok(())
    }
}

impl Body<'_> {
    /// The value of a constant. Any instructions that it takes go at the start of the function.
    #[inline]
    pub fn constant(&mut self, constants: &Constants, id: ConstantId) -> Result<Value> {
        self.constant_within(constants, id, &mut Budget::new())
    }

    #[inline]
    fn constant_within(
        &mut self,
        constants: &Constants,
        id: ConstantId,
        budget: &mut Budget,
    ) -> Result<Value> {
        let &Constant { ty, ref form } = lookup(constants, id)?;
        let is_word = ty.bits() <= 64 && (ty.is_int() || ty.is_ptr());
        Ok(match *form {
            Form::Bits(bits) if is_word => self.function.int(ty, bits as i64),
            Form::Zero if is_word => self.function.int(ty, 0),
            Form::Global(global) => self.global(ty, global)?,
            _ => self.rare_constant(constants, id, budget)?,
        })
    }

    #[inline]
    pub fn global(&mut self, ty: Type, id: GlobalId) -> Result<Value> {
        let Some(global) = self.module.globals.get(id) else { bail!("a global does not exist") };
        if matches!(global.kind, GlobalKind::Removed) {
            bail!("@{} has no address", shown(&global.name));
        } else if ty != self.module.target.arch.pointer(global.address_space) {
            bail!("@{} does not have the type {ty}", shown(&global.name));
        }
        Ok(self.function.global(ty, id, 0))
    }

    fn rare_constant(
        &mut self,
        constants: &Constants,
        id: ConstantId,
        budget: &mut Budget,
    ) -> Result<Value> {
        let &Constant { ty, ref form } = &constants[id];
        Ok(match form {
            Form::Bits(bits) => self.function.words(ty, &[*bits]),
            Form::Words(words) => self.function.words(ty, words),
            Form::Zero => self.function.zero(ty),
            Form::Undef => self.function.undef(ty),
            Form::Poison => self.function.poison(ty),
            Form::Asm(asm) => self.function.inline_asm(asm),
            &Form::Block(function, label) => {
                self.cache.taken_addresses.push((function, label));
                self.function.block_address(function, label)
            }
            _ if let Some(&known) = self.compound_constants.get(&id) => known,
            _ => {
                let value = budget.nested(|budget| {
                    self.in_prologue(|body| body.compound_constant(constants, id, budget))
                })?;
                if self.function.ty(value) != ty {
                    bail!("a constant of type {} stands for {ty}", self.function.ty(value));
                }
                self.compound_constants.insert(id, value);
                value
            }
        })
    }

    fn compound_constant(
        &mut self,
        constants: &Constants,
        id: ConstantId,
        budget: &mut Budget,
    ) -> Result<Value> {
        let &Constant { ty, ref form } = &constants[id];
        let mut values = |ids: &[ConstantId]| -> Result<SmallVec<[Value; 16]>> {
            ids.iter().map(|&id| self.constant_within(constants, id, budget)).collect()
        };
        let members = match form {
            Form::Expression(expression) => {
                let operands = values(&expression.operands)?;
                return self.operate(expression.operation, expression.flags, ty, &operands);
            }
            Form::Members(members) => values(members)?,
            Form::Splat(element) => SmallVec::from_elem(values(&[*element])?[0], ty.lanes() as _),
            Form::Bytes(bytes) => {
                let element = member_type(&self.module.types, ty, 0).unwrap_or(Type::I8);
                let word = |bytes: &[u8]| bytes.iter().rfold(0, |w, &b| w << 8 | u64::from(b));
                let elements = bytes.chunks(element.bits() as usize / 8);
                elements.map(|bytes| self.function.words(element, &[word(bytes)])).collect()
            }
            _ => unreachable!("the other forms have no parts"),
        };
        self.assemble(ty, &members)
    }

    /// A vector or an aggregate, some of whose members may have become instructions.
    fn assemble(&mut self, ty: Type, members: &[Value]) -> Result<Value> {
        let mut constant_members = SmallVec::<[Value; 16]>::from_slice(members);
        for (index, member) in constant_members.iter_mut().enumerate() {
            let found = self.function.ty(*member);
            if Some(found) != member_type(&self.module.types, ty, index) {
                return Err(misfit_member(found));
            } else if !self.function.is_constant(*member) {
                *member = self.function.poison(found);
            }
        }
        let mut whole = self.function.composite(ty, &constant_members);
        for (index, (&member, &placed)) in (0..).zip(members.iter().zip(&constant_members)) {
            if member != placed && ty.is_vector() {
                let lane = self.function.int(Type::I32, index.into());
                whole = self.emit(Inst::new(Opcode::InsertElement, ty, &[whole, member, lane]));
            } else if member != placed {
                whole = self.emit(Inst::insert_value(ty, whole, member, index));
            }
        }
        Ok(whole)
    }
}

pub(super) fn misfit_member(found: Type) -> Fault {
    Fault::new(format_args!("a member of a constant has the wrong type, {found}"))
}
