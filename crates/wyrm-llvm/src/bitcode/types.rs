//! The table of types.

use wyrm_ir::{FloatKind, Module, Type};

use super::operands::{Operands, entry};
use super::stream::{Block, BlockInfo, Record};
use crate::build::{FunctionType, Ty};
use crate::error::{Fault, Result, bail};

const COUNT: u32 = 1;
const VOID: u32 = 2;
const FLOAT: u32 = 3;
const DOUBLE: u32 = 4;
const LABEL: u32 = 5;
const OPAQUE: u32 = 6;
const INTEGER: u32 = 7;
const TYPED_POINTER: u32 = 8;
const HALF: u32 = 10;
const ARRAY: u32 = 11;
const VECTOR: u32 = 12;
const X86_FP80: u32 = 13;
const FP128: u32 = 14;
const PPC_FP128: u32 = 15;
const METADATA: u32 = 16;
const X86_MMX: u32 = 17;
const LITERAL_STRUCT: u32 = 18;
const STRUCT_NAME: u32 = 19;
const NAMED_STRUCT: u32 = 20;
const FUNCTION: u32 = 21;
const TOKEN: u32 = 22;
const BFLOAT: u32 = 23;
const X86_AMX: u32 = 24;
const POINTER: u32 = 25;
const TARGET: u32 = 26;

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
