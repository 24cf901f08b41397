//! LLVM's types, which are more than the types that a value can have, and their limits.

use std::sync::Arc;

use wyrm_ir::target::Arch;
use wyrm_ir::{Aggregate, Signature, Type, Types};

use crate::error::{Fault, Result, bail};

/// How deep types, constants and inline metadata may nest. Code that walks them may recurse.
pub const MAX_NESTING: u32 = 256;

#[derive(Clone, Debug)]
pub enum Ty {
    Value(Type),
    Function(Arc<FunctionType>),
    Label,
    Metadata,
}

#[derive(Debug)]
pub struct FunctionType {
    pub result: Type,
    /// `None` stands for `metadata`.
    pub params: Vec<Option<Type>>,
    pub variadic: bool,
}

impl FunctionType {
    /// Metadata is left out: only intrinsics take it, and they have no signature in the end.
    pub fn signature(&self) -> Signature {
        let params: Vec<_> = self.params.iter().flatten().copied().collect();
        let variadic_after = self.variadic.then_some(params.len() as u32);
        Signature { variadic_after, ..Signature::new(self.result, &params) }
    }
}

impl Ty {
    /// The type of a value, which may be `void`.
    #[inline]
    pub fn value(&self) -> Result<Type> {
        match self {
            Self::Value(ty) => Ok(*ty),
            _ => bail!("a function type, `label` or `metadata` cannot stand here"),
        }
    }

    pub fn int(bits: u64) -> Result<Type> {
        if !(1..=Type::MAX_INT_BITS.into()).contains(&bits) {
            bail!("an integer type has 1 to {} bits", Type::MAX_INT_BITS);
        }
        Ok(Type::int(bits as u32))
    }

    pub fn pointer(arch: Arch, address_space: u64) -> Result<Type> {
        if address_space > Type::MAX_ADDRESS_SPACE.into() {
            return Err(Fault::unsupported(format_args!("address space {address_space}")));
        }
        Ok(arch.pointer(address_space as u32))
    }

    pub fn vector(element: Type, lanes: u64) -> Result<Type> {
        let vector = lanes.try_into().ok().and_then(|lanes| Type::try_vector(element, lanes));
        vector.ok_or_else(|| Fault::unsupported(format_args!("the type <{lanes} x {element}>")))
    }

    pub fn array(types: &Types, element: Type, len: u64) -> Result<Type> {
        check_members(types, &[element])?;
        types.array(element, len).ok_or_else(too_large)
    }

    pub fn structure(
        types: &Types,
        name: Option<&[u8]>,
        fields: &[Type],
        packed: bool,
    ) -> Result<Type> {
        check_members(types, fields)?;
        types.structure(name, fields, packed).ok_or_else(too_large)
    }

    pub fn function(result: Type, params: &[Self], variadic: bool) -> Result<Self> {
        let param = |ty: &Self| match ty {
            Self::Metadata => Ok(None),
            _ => ty.value().map(Some),
        };
        let params = params.iter().map(param).collect::<Result<_>>()?;
        Ok(Self::Function(Arc::new(FunctionType { result, params, variadic })))
    }
}

fn too_large() -> Fault {
    Fault::new(format_args!("a type is larger than {} bytes", Types::MAX_SIZE))
}

fn check_members(types: &Types, members: &[Type]) -> Result<()> {
    for &member in members {
        if member == Type::VOID || member == Type::TOKEN {
            bail!("an array or a struct cannot hold {member}");
        } else if types.depth(member) >= MAX_NESTING {
            bail!("types nest more than {MAX_NESTING} deep");
        }
    }
    Ok(())
}

/// The distance between array elements of a type that must have a size.
#[inline]
pub fn size_of(types: &Types, ty: Type) -> Result<u64> {
    let is_opaque = matches!(types.aggregate(ty), Some(Aggregate::Opaque { .. }));
    if is_opaque || ty == Type::VOID || ty == Type::TOKEN {
        bail!("a type that has no size cannot stand here");
    }
    Ok(types.alloc_size(ty))
}

/// What one index of a `getelementptr` adds to the address.
pub enum Step {
    Offset(i64),
    /// The index times this.
    Stride(u64),
}

/// Follows the indices of a `getelementptr` through its source type.
pub struct GepWalk<'a> {
    types: &'a Types,
    ty: Type,
    started: bool,
}

impl<'a> GepWalk<'a> {
    pub fn new(types: &'a Types, source: Type) -> Self {
        Self { types, ty: source, started: false }
    }

    /// Takes the next index, given its value if that is a constant.
    #[inline]
    pub fn step(&mut self, index: Option<i64>) -> Result<Step> {
        if std::mem::replace(&mut self.started, true) {
            self.ty = match self.types.aggregate(self.ty) {
                Some(Aggregate::Struct(structure)) => {
                    let field = index.and_then(|index| usize::try_from(index).ok());
                    let Some(field) = field.filter(|&field| field < structure.fields.len()) else {
                        bail!("an index into a struct must be the number of one of its fields");
                    };
                    self.ty = structure.fields[field];
                    return Ok(Step::Offset(structure.offsets[field] as i64));
                }
                Some(&Aggregate::Array { element, .. }) => element,
                _ if self.ty.is_vector() => self.ty.scalar(),
                _ => bail!("`getelementptr` cannot index into {}", self.ty),
            };
        } else if index == Some(0) && self.ty.is_aggregate() {
            return Ok(Step::Offset(0));
        }
        let stride = size_of(self.types, self.ty)?;
        Ok(index.map_or(Step::Stride(stride), |i| Step::Offset(i.wrapping_mul(stride as i64))))
    }
}
