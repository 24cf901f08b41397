//! The records of `call`, `invoke` and `callbr`, and of their operand bundles.

use smallvec::SmallVec;
use wyrm_ir::{Block, Bundle, CallConv, Flags, Opcode, TailKind, Value};

use super::attributes::SignatureKey;
use super::codes::function::*;
use super::constants::flags;
use super::function::Decoder;
use super::operands::{Operands, entry};
use crate::build::{Call, Callee};
use crate::error::{Result, bail};

/// What comes before the function type, where the three records differ.
struct Head<'a> {
    opcode: Opcode,
    attributes: u64,
    convention: u64,
    tail: TailKind,
    fast_math: Flags,
    targets: &'a [Block],
}

impl<'a> Head<'a> {
    fn new(opcode: Opcode, attributes: u64, convention: u64, targets: &'a [Block]) -> Self {
        Self {
            opcode,
            attributes,
            convention,
            tail: TailKind::None,
            fast_math: Flags::empty(),
            targets,
        }
    }
}

impl Decoder<'_> {
    pub fn bundle(&mut self, mut operands: Operands) -> Result<()> {
        let tag = entry(&self.reader.bundle_tags, operands.next()?, "bundle tag")?.clone();
        let mut len = 0;
        while !operands.is_empty() {
            let value = self.typed_value(&mut operands)?;
            self.bundles.1.push(value);
            len += 1;
        }
        self.bundles.0.push(Bundle { tag, len });
        Ok(())
    }

    pub fn call(&mut self, operands: &mut Operands) -> Result<Option<Value>> {
        let [attributes, bits] = operands.array()?;
        let mut head = Head::new(Opcode::Call, attributes, bits >> 1, &[]);
        if bits & HAS_FAST_MATH != 0 {
            head.fast_math = flags(Opcode::Call, operands.next()?);
        }
        head.tail = match bits {
            _ if bits & MUST_TAIL != 0 => TailKind::MustTail,
            _ if bits & NO_TAIL != 0 => TailKind::NoTail,
            _ if bits & TAIL != 0 => TailKind::Tail,
            _ => TailKind::None,
        };
        self.finish_call(&head, operands)
    }

    pub fn invoke(&mut self, operands: &mut Operands) -> Result<Option<Value>> {
        let [attributes, convention, normal, unwind] = operands.array()?;
        let targets = [self.block(normal)?, self.block(unwind)?];
        self.finish_call(&Head::new(Opcode::Invoke, attributes, convention, &targets), operands)
    }

    pub fn call_branch(&mut self, operands: &mut Operands) -> Result<Option<Value>> {
        let [attributes, bits, default, count] = operands.array()?;
        let targets = std::iter::once(&default).chain(operands.take(count)?);
        let targets = targets.map(|&block| self.block(block)).collect::<Result<Vec<_>>>()?;
        self.finish_call(&Head::new(Opcode::CallBr, attributes, bits >> 1, &targets), operands)
    }

    #[inline]
    fn callee(&mut self, operands: &mut Operands) -> Result<Callee> {
        let (number, reader) = (self.absolute(operands.next()?), self.reader);
        if let Some(referent) = reader.builder.referents.get(number as usize)
            && let name = &reader.builder.module.globals[wyrm_ir::GlobalId(number)].name
            && let Some(callee) = referent.callee(name)?
        {
            return Ok(callee);
        }
        self.numbered(number, || reader.types.value(operands.next()?)).map(Callee::Value)
    }

    fn finish_call(&mut self, head: &Head, operands: &mut Operands) -> Result<Option<Value>> {
        let (reader, function_type) = (self.reader, operands.next()?);
        let function = reader.types.function(function_type)?;
        let callee = self.callee(operands)?;
        let (mut arguments, mut metadata) = (SmallVec::<[Value; 8]>::new(), Vec::new());
        for &param in &function.params {
            match param {
                Some(ty) => arguments.push(self.value(operands, ty)?),
                None => {
                    metadata.push(self.metadata_argument(self.absolute(operands.next()?).into())?)
                }
            }
        }
        let mut variadic_arguments = SmallVec::new();
        while !operands.is_empty() {
            if !function.variadic {
                bail!("a call has more arguments than its function type");
            }
            let argument = self.typed_value(operands)?;
            variadic_arguments.push(self.body.ty(argument));
            arguments.push(argument);
        }
        let bundles = std::mem::take(&mut self.bundles.0);
        if !bundles.is_empty() {
            arguments.extend(self.bundles.1.drain(..));
        }
        let &Head { opcode, attributes, convention, tail, fast_math, targets } = head;
        let convention = CallConv((convention & CONVENTION_MASK) as u16);
        let key =
            SignatureKey { function_type, attributes, convention, variadic_arguments, bundles };
        let signature = self
            .signatures
            .get(key, (&reader.builder.module, &reader.types, &reader.attributes))?;
        let (arguments, metadata) = (&arguments[..], &metadata[..]);
        let call =
            Call { opcode, callee, signature, arguments, metadata, targets, tail, fast_math };
        self.body.call(&self.nodes, &call)
    }
}
