//! The tables of attributes, and the signatures that are made from them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_ir::{
    Access, Bundle, CallConv, FnAttrs, MemoryEffects, MemoryKind, Module, ParamAttrs, SignatureId,
    Type,
};

use super::codes::attribute::*;
use super::operands::{Operands, entry};
use super::stream::Record;
use super::types::TypeTable;
use crate::build::{ModuleBuilder, apply_to_function, apply_to_param, set_string};
use crate::error::{Result, bail};
use crate::vocabulary::attributes::{Meaning, Payload, attribute_numbered};

/// The attributes of one place in a signature.
enum Group {
    Function(FnAttrs),
    Result(ParamAttrs),
    Param(usize, ParamAttrs),
}

#[derive(Default)]
pub struct Attributes {
    groups: FxHashMap<u64, Group>,
    /// The groups of each list.
    lists: Vec<Vec<u64>>,
}

/// All that decides a signature. Few distinct ones make up most calls, so they are cached.
#[derive(PartialEq, Eq, Hash)]
pub struct SignatureKey {
    pub function_type: u64,
    /// One more than the number of an attribute list, or 0.
    pub attributes: u64,
    pub convention: CallConv,
    pub variadic_arguments: SmallVec<[Type; 4]>,
    pub bundles: Vec<Bundle>,
}

#[derive(Default)]
pub struct Signatures(FxHashMap<SignatureKey, SignatureId>);

impl Signatures {
    #[inline]
    pub fn get(
        &mut self,
        key: SignatureKey,
        (module, types, attributes): (&Module, &TypeTable, &Attributes),
    ) -> Result<SignatureId> {
        if let Some(&known) = self.0.get(&key) {
            return Ok(known);
        }
        let id = attributes.signature(&key, module, types)?;
        self.0.insert(key, id);
        Ok(id)
    }
}

impl Attributes {
    pub fn add_list(&mut self, record: &Record) -> Result<()> {
        self.lists.push(record.operands.clone());
        Ok(())
    }

    pub fn add_group(&mut self, record: &Record, types: &TypeTable) -> Result<()> {
        let mut operands = Operands::from(record);
        let [id, place] = operands.array()?;
        let mut group = match place as u32 {
            u32::MAX => Group::Function(FnAttrs::default()),
            0 => Group::Result(ParamAttrs::default()),
            place => Group::Param(place as usize - 1, ParamAttrs::default()),
        };
        while !operands.is_empty() {
            group.add(&mut operands, types)?;
        }
        self.groups.insert(id, group);
        Ok(())
    }

    fn signature(
        &self,
        key: &SignatureKey,
        module: &Module,
        types: &TypeTable,
    ) -> Result<SignatureId> {
        let mut signature = types.function(key.function_type)?.signature();
        signature.params.extend(key.variadic_arguments.iter().map(|&ty| ty.into()));
        signature.convention = key.convention;
        signature.bundles.clone_from(&key.bundles);
        let list = key.attributes.checked_sub(1).map(|id| entry(&self.lists, id, "attribute list"));
        for id in list.transpose()?.into_iter().flatten() {
            match self.groups.get(id) {
                Some(Group::Function(attrs)) => signature.attrs = attrs.clone(),
                Some(Group::Result(attrs)) => signature.result.attrs = attrs.clone(),
                Some(Group::Param(index, attrs)) => match signature.params.get_mut(*index) {
                    Some(param) => param.attrs = attrs.clone(),
                    None => bail!("there are attributes for a parameter that does not exist"),
                },
                None => bail!("attribute group {id} is unknown"),
            }
        }
        ModuleBuilder::intern_signature(module, signature)
    }
}

impl Group {
    fn add(&mut self, operands: &mut Operands, types: &TypeTable) -> Result<()> {
        let form = operands.next()?;
        if let STRING | STRING_WITH_VALUE = form {
            let key = operands.terminated_string()?;
            let value = if form == STRING { Vec::new() } else { operands.terminated_string()? };
            let Self::Function(attrs) = self else { return Ok(()) };
            return set_string(attrs, &key, &value);
        }
        let code = operands.next()?;
        let Some(attribute) = attribute_numbered(code) else {
            bail!("attribute {code} is unknown")
        };
        let payload = match form {
            PLAIN | WITHOUT_TYPE => Payload::None,
            WITH_NUMBER if attribute.meaning == Meaning::Memory => {
                Payload::Memory(memory_effects(operands.next()?))
            }
            WITH_NUMBER => Payload::Number(operands.next()?),
            WITH_TYPE => Payload::Type(types.value(operands.next()?)?),
            WITH_RANGE => {
                let width = operands.next()?;
                Payload::Range(operands.range(width)?)
            }
            WITH_RANGES => {
                let [count, width] = operands.array()?;
                (0..count).try_for_each(|_| operands.range(width).map(drop))?;
                Payload::None
            }
            _ => bail!("attribute form {form} is unknown"),
        };
        match self {
            Self::Function(attrs) => apply_to_function(attrs, attribute, payload),
            Self::Result(attrs) | Self::Param(_, attrs) => {
                apply_to_param(attrs, attribute, payload)
            }
        }
    }
}

/// Two bits for each kind of memory. The top byte is a version: in the first, `errno` was not yet
/// told apart from other memory.
fn memory_effects(encoded: u64) -> MemoryEffects {
    let positions = if encoded >> 56 == 0 { [0, 1, 2, 2] } else { [0, 1, 2, 3] };
    let kinds = MemoryKind::ALL.into_iter().zip(positions);
    kinds.fold(MemoryEffects::NONE, |effects, (kind, position)| {
        effects.with(kind, Access::from_bits_truncate((encoded >> (2 * position)) as u8))
    })
}
