//! Parameters and results. Each is a variable in the parameter space, as NVIDIA's ABI has it.
//!
//! Legalization has cut vectors and aggregates into scalars. [`Slot::pieces`] says where each of
//! those lies, so that other compilers' code and the host see the original layout.

use smallvec::SmallVec;
use wyrm_ir::metadata::MetadataNode;
use wyrm_ir::target::space;
use wyrm_ir::{Align, GlobalId, Module, Param, ParamFlags, Signature, Type, Unsupported};

use crate::names;

/// The most scalars in one parameter.
const MAX_PIECES: u64 = 4096;

/// One variable of the parameter space.
pub struct Slot {
    /// What stands before the name in its declaration, and what after.
    prefix: String,
    suffix: String,
    /// The offset and size of each scalar. A `byval` object has none, since its address is passed.
    pub pieces: SmallVec<[(u64, u64); 4]>,
    pub size: u64,
    pub align: Align,
}

impl Slot {
    pub fn new(module: &Module, param: &Param, is_kernel: bool) -> Result<Self, Unsupported> {
        let is_copied = param.attrs.flags.contains(ParamFlags::BYVAL);
        let ty = if is_copied { param.attrs.pointee } else { param.ty };
        let (mut size, natural) = (module.types.alloc_size(ty), module.types.align(ty));
        let align = param.attrs.align.filter(|_| is_copied).unwrap_or(natural);
        let mut pieces = SmallVec::new();
        if !is_copied {
            add_pieces(module, ty, 0, &mut pieces)?;
        }
        if is_copied || !ty.is_scalar() || size > 8 {
            let (prefix, suffix) =
                (format!(".align {} .b8", align.bytes()), format!("[{}]", size.max(1)));
            return Ok(Self { prefix, suffix, pieces, size, align });
        }
        // Between functions, small integers travel as words.
        if ty.is_int() && !is_kernel {
            size = size.max(4);
            pieces[0].1 = size;
        }
        let prefix = match param.attrs.align {
            Some(align) if is_kernel && ty == Type::ptr(space::GLOBAL) => {
                format!(".u64 .ptr .global .align {}", align.bytes())
            }
            _ => format!(".b{}", 8 * size),
        };
        Ok(Self { prefix, suffix: String::new(), pieces, size, align })
    }

    pub fn declare(&self, name: impl std::fmt::Display) -> String {
        format!(".param {} {name}{}", self.prefix, self.suffix)
    }
}

fn add_pieces(
    module: &Module,
    ty: Type,
    at: u64,
    pieces: &mut SmallVec<[(u64, u64); 4]>,
) -> Result<(), Unsupported> {
    let types = &module.types;
    let is_packed =
        ty.is_vector() && u64::from(ty.scalar_bits()) != 8 * types.alloc_size(ty.scalar());
    if is_packed || pieces.len() as u64 + types.member_count(ty) > MAX_PIECES {
        return Err(Unsupported(format!("passing `{ty}` in PTX")));
    } else if ty.is_aggregate() {
        let mut members = (0..).map_while(|index| types.member(ty, index));
        return members
            .try_for_each(|(member, offset)| add_pieces(module, member, at + offset, pieces));
    }
    let size = types.alloc_size(ty.scalar()).min(8);
    let count = u64::from(ty.lanes().max(1)) * u64::from(ty.scalar_bits()).div_ceil(64);
    pieces.extend((0..count).map(|index| (at + index * size, size)));
    Ok(())
}

/// How a function is called.
pub struct Interface {
    pub is_kernel: bool,
    pub parameters: Vec<Slot>,
    pub result: Option<Slot>,
}

impl Interface {
    pub fn of(module: &Module, function: GlobalId) -> Result<Self, Unsupported> {
        let Some(signature @ Signature { variadic_after: None, .. }) =
            module.signature_of(function)
        else {
            return Err(Unsupported("a variadic function or an alias in PTX".into()));
        };
        let is_kernel = signature.convention.is_kernel() || is_annotated_kernel(module, function);
        let slot = |param| Slot::new(module, param, is_kernel);
        let parameters = signature.params.iter().map(slot).collect::<Result<_, _>>()?;
        let result =
            Some(&signature.result).filter(|it| it.ty != Type::VOID).map(slot).transpose()?;
        Ok(Self { is_kernel, parameters, result })
    }

    /// What starts both a declaration and a definition.
    pub fn heading(&self, module: &Module, function: GlobalId) -> Result<String, Unsupported> {
        let (linkage, name) = (names::linkage(module, function), names::symbol(module, function)?);
        let kind = if self.is_kernel { ".entry" } else { ".func" };
        let result = self
            .result
            .as_ref()
            .map_or(String::new(), |it| format!(" ({})", it.declare("$result")));
        let parameter = |(index, slot): (usize, &Slot)| {
            format!("\n\t{}", slot.declare(format_args!("$param{index}")))
        };
        let parameters: Vec<_> = self.parameters.iter().enumerate().map(parameter).collect();
        Ok(format!("{linkage}{kind}{result} {name}({})", parameters.join(",")))
    }
}

/// Before LLVM 20, metadata marked kernels.
fn is_annotated_kernel(module: &Module, function: GlobalId) -> bool {
    let nodes = &module.metadata.nodes;
    module.metadata.roots("nvvm.annotations").iter().any(|&annotation| {
        let mut operands = nodes[annotation].operands().iter().flatten().map(|&it| &nodes[it]);
        matches!(operands.next(), Some(&MetadataNode::Global(id)) if id == function)
            && operands.any(|it| matches!(it, MetadataNode::String(key) if **key == *b"kernel"))
    })
}
