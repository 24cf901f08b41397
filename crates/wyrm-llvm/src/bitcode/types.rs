//! The table of types.

use wyrm_ir::{FloatKind, Module, Type};

use super::codes::ty::*;
use super::operands::{Operands, entry};
use super::stream::{Block, BlockInfo, Record};
use crate::build::{FunctionType, Ty};
use crate::error::{Fault, Result, bail};

#[derive(Default)]
pub struct TypeTable(Vec<Ty>);

impl TypeTable {
    #[inline]
    pub fn any(&self, id: u64) -> Result<&Ty> {
        entry(&self.0, id, "type")
    }

    #[inline]
    pub fn value(&self, id: u64) -> Result<Type> {
        self.any(id)?.value()
    }

    #[inline]
    pub fn function(&self, id: u64) -> Result<&FunctionType> {
        match self.any(id)? {
            Ty::Function(function) => Ok(function),
            _ => bail!("type {id} is not a function type"),
        }
    }

    pub fn read(&mut self, block: Block, info: &BlockInfo, module: &Module) -> Result<()> {
        let mut name = Vec::new();
        block.for_each_record(info, |record| {
            match record.code {
                COUNT => {}
                STRUCT_NAME => name = record.bytes(),
                _ => self.0.push(self.decode(record, std::mem::take(&mut name), module)?),
            }
            Ok(())
        })
    }

    /// Only a typed pointer can refer to a later type, and what it points to is not needed.
    fn decode(&self, record: &Record, name: Vec<u8>, module: &Module) -> Result<Ty> {
        let (mut operands, types) = (Operands::from(record), &module.types);
        Ok(Ty::Value(match record.code {
            VOID => Type::VOID,
            HALF => Type::HALF,
            BFLOAT => Type::float(FloatKind::BFloat),
            FLOAT => Type::F32,
            DOUBLE => Type::F64,
            X86_FP80 => Type::F80,
            FP128 => Type::F128,
            TOKEN => Type::TOKEN,
            LABEL => return Ok(Ty::Label),
            METADATA => return Ok(Ty::Metadata),
            INTEGER => Ty::int(operands.next()?)?,
            POINTER => Ty::pointer(module.target.arch, operands.next()?)?,
            TYPED_POINTER => Ty::pointer(module.target.arch, operands.array::<2>()?[1])?,
            OPAQUE if name.is_empty() => types.opaque(self.0.len().to_string().as_bytes()),
            OPAQUE => types.opaque(&name),
            ARRAY | VECTOR => {
                let (count, element) = (operands.next()?, self.value(operands.next()?)?);
                match (record.code, operands.optional()) {
                    (ARRAY, _) => Ty::array(types, element, count)?,
                    (_, 0) => Ty::vector(element, count)?,
                    _ => return Err(Fault::unsupported("a scalable vector")),
                }
            }
            LITERAL_STRUCT | NAMED_STRUCT => {
                let packed = operands.next()? != 0;
                let fields = operands.rest().iter().map(|&id| self.value(id));
                let name = Some(&*name).filter(|name| !name.is_empty());
                Ty::structure(types, name, &fields.collect::<Result<Vec<_>>>()?, packed)?
            }
            FUNCTION => {
                let (variadic, result) = (operands.next()? != 0, self.value(operands.next()?)?);
                let params = operands.rest().iter().map(|&id| self.any(id).cloned());
                return Ty::function(result, &params.collect::<Result<Vec<_>>>()?, variadic);
            }
            PPC_FP128 => return Err(Fault::unsupported("the type `ppc_fp128`")),
            X86_MMX => return Err(Fault::unsupported("the type `x86_mmx`")),
            X86_AMX => return Err(Fault::unsupported("the type `x86_amx`")),
            TARGET => return Err(Fault::unsupported("the type `target`")),
            code => bail!("type record {code} is unknown"),
        }))
    }
}
