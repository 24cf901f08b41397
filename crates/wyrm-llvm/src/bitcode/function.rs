//! A function's block: the numbering of its values, and all that is not an instruction.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_ir::debug::RecordKind;
use wyrm_ir::metadata::MetadataId;
use wyrm_ir::verify::{self, Subject, VerifyError};
use wyrm_ir::{Block, Bundle, Function, GlobalId, Id, Loc, Location, Type, Value};

use super::attributes::Signatures;
use super::block;
use super::codes::function::*;
use super::constants::ConstantReader;
use super::metadata::{Local, NodeNumbers};
use super::module::{Definition, Reader};
use super::operands::Operands;
use super::stream::{self, Entry, Record};
use crate::build::{
    Anchor, Body, Cache, Constant, ConstantId, Constants, Layered, MetadataArgument, Nodes,
};
use crate::error::{Fault, Result, bail};
use crate::vocabulary::Attachment;

/// What one thread keeps from one body to the next.
#[derive(Default)]
pub struct Worker {
    pub cache: Cache,
    signatures: Signatures,
    constants: Vec<Constant>,
    values: Vec<Value>,
    insts: Vec<Value>,
}

/// A body that is ready to be decoded on any thread.
pub struct Job<'a> {
    global: GlobalId,
    definition: Definition<'a>,
    numbers: NodeNumbers,
}

impl<'a> Job<'a> {
    /// Reads the function's own metadata, the one part of it that goes into the module.
    pub fn prepare(reader: &mut Reader<'a>, global: GlobalId) -> Result<Self> {
        let definition = reader.definitions[&global];
        let mut numbers = NodeNumbers::after(reader.shared_nodes, &reader.builder.module);
        let read = match metadata_block(definition.block, reader) {
            Ok(Some(block)) => reader.read_metadata(block, &mut numbers),
            other => other.map(drop),
        };
        read.map_err(|fault| fault.in_function(&reader.builder.module.globals[global].name))?;
        Ok(Self { global, definition, numbers })
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.definition.block.size
    }

    pub fn decode(&self, reader: &Reader, worker: &mut Worker) -> Result<Box<Function>> {
        let module = &reader.builder.module;
        let function = Decoder::new(reader, self, worker).decode(self).and_then(|function| {
            verify::function(module, &function).map_err(|error| placed(error, &function))?;
            Ok(Box::new(function))
        });
        function.map_err(|fault| fault.in_function(&module.globals[self.global].name))
    }
}

/// The metadata comes before the first instruction.
fn metadata_block<'a>(
    body: stream::Block<'a>,
    reader: &Reader,
) -> Result<Option<stream::Block<'a>>> {
    let (mut cursor, mut record) = (body.enter(&reader.info), Record::default());
    loop {
        match cursor.next(&mut record)? {
            Entry::Block(block) if block.id == block::METADATA => return Ok(Some(block)),
            Entry::Block(_) => {}
            Entry::Record if record.code == DECLARE_BLOCKS => {}
            Entry::Record | Entry::End => return Ok(None),
        }
    }
}

fn placed(error: VerifyError, function: &Function) -> Fault {
    let Subject::Inst(inst) = error.subject else { return error.into() };
    let block = function.block_of(inst);
    let position = function.insts(block).iter().position(|&other| other == inst).unwrap_or(0);
    Fault::from(error).with_note(&format!("instruction {position} of block {}", block.index()))
}

pub struct Decoder<'a> {
    pub reader: &'a Reader<'a>,
    pub body: Body<'a>,
    pub nodes: Nodes<'a>,
    pub numbers: &'a NodeNumbers,
    pub signatures: &'a mut Signatures,
    /// The bundles for the next call, and their operands.
    pub bundles: (Vec<Bundle>, Vec<Value>),
    constants: Constants<'a>,
    /// Takes the function's own constants back when it is done, for their buffer.
    spare_constants: &'a mut Vec<Constant>,
    /// The number of the first parameter. Lower numbers are the module's.
    first_local: u32,
    /// From `first_local` on. A constant is [`Value::NONE`] until it is used.
    values: &'a mut Vec<Value>,
    early_uses: FxHashMap<u32, Value>,
    /// What each of LLVM's instructions became, or [`Value::NONE`].
    insts: &'a mut Vec<Value>,
    block_count: u32,
    /// Where the last instruction began, and the last location.
    anchor: Anchor,
    loc: Loc,
}

impl<'a> Decoder<'a> {
    fn new(reader: &'a Reader, job: &'a Job, worker: &'a mut Worker) -> Self {
        /// Unoptimized code takes about this much for each instruction or constant.
        const BYTES_PER_VALUE: usize = 5;
        let Worker { cache, signatures, constants: spare_constants, values, insts } = worker;
        let mut body = Body::new(&reader.builder.module, job.definition.signature, cache);
        body.function.reserve(job.size() / BYTES_PER_VALUE);
        values.clear();
        values.extend_from_slice(body.function.params());
        insts.clear();
        let mut constants = Layered::new(&reader.constants.own);
        constants.own = std::mem::take(spare_constants);
        constants.own.clear();
        constants.own.resize_with(values.len(), Constant::absent);
        Self {
            reader,
            body,
            nodes: Layered::new(reader.builder.module.metadata.nodes.as_slice()),
            numbers: &job.numbers,
            signatures,
            bundles: Default::default(),
            constants,
            spare_constants,
            first_local: reader.constants.len() as u32,
            values,
            early_uses: FxHashMap::default(),
            insts,
            block_count: 0,
            anchor: Anchor::default(),
            loc: Loc::NONE,
        }
    }

    fn decode(mut self, job: &Job) -> Result<Function> {
        let Definition { block, personality, .. } = job.definition;
        let personality =
            personality.map(|id| self.reader.builder.personality(&self.constants, id));
        self.body.function.personality = personality.transpose()?;
        let (mut cursor, mut record) = (block.enter(&self.reader.info), Record::default());
        loop {
            let start = cursor.position();
            match cursor.next(&mut record).map_err(|fault| fault.at(start))? {
                Entry::Record => self.record(record.code, (&record).into(), block.size),
                Entry::Block(nested) => self.nested_block(nested),
                Entry::End => break,
            }
            .map_err(|fault| fault.at(start))?;
        }
        if self.body.block.0 != self.block_count {
            bail!("block {} has no terminator", self.body.block.0);
        } else if let Some(number) = self.early_uses.keys().min() {
            bail!("value {number} is used and never defined");
        }
        *self.spare_constants = self.constants.own;
        Ok(self.body.finish())
    }

    fn nested_block(&mut self, nested: stream::Block) -> Result<()> {
        let Reader { builder, types, info, .. } = self.reader;
        match nested.id {
            block::CONSTANTS if self.insts.is_empty() => {
                ConstantReader { module: &builder.module, types, info }
                    .read(nested, &mut self.constants)?;
                self.values.resize(self.constants.own.len(), Value::NONE);
                Ok(())
            }
            block::CONSTANTS => bail!("constants come after an instruction"),
            block::ATTACHMENTS => {
                nested.for_each_record(info, |record| self.attach(&record.operands))
            }
            _ => Ok(()),
        }
    }

    /// A record of odd length starts with an instruction. Any other is about the function.
    #[inline]
    fn attach(&mut self, record: &[u64]) -> Result<()> {
        // Most records give a load or a store its `!tbaa` and nothing else.
        if let &[index, kind, node] = record
            && Attachment::numbered(kind) == Some(Attachment::Tbaa)
            && let Some(&inst) = self.insts.get(index as usize).filter(|&&inst| inst != Value::NONE)
        {
            return self.body.attach_tbaa(&self.nodes, inst, self.numbers.id(node)?);
        }
        let (inst, pairs) = record.split_at(record.len() % 2);
        let attachments = self.numbers.attachments(pairs)?;
        match inst.first().map(|&index| self.insts.get(index as usize)) {
            None => {
                for &[kind, node] in pairs.as_chunks().0 {
                    if let Some(&(_, note)) =
                        self.reader.kernel_notes.iter().find(|it| it.0 == kind)
                    {
                        self.body.function.kernel_notes.push((note, self.numbers.id(node)?));
                    }
                }
                self.body.attach_to_function(&self.nodes, &attachments)
            }
            Some(None) => bail!("metadata is attached to an instruction that does not exist"),
            Some(Some(&Value::NONE)) => Ok(()),
            Some(Some(&inst)) => self.body.attach(&self.nodes, inst, &attachments),
        }
    }

    #[inline(always)]
    fn record(&mut self, code: u32, mut operands: Operands, body_size: usize) -> Result<()> {
        match code {
            DECLARE_BLOCKS => self.declare_blocks(operands.next()?, body_size),
            LOCATION => self.location(operands),
            LOCATION_AGAIN => {
                self.body.locate(self.anchor, self.loc);
                Ok(())
            }
            BUNDLE => self.bundle(operands),
            BLOCK_ADDRESS_USERS => Ok(()),
            RECORD_VALUE..=RECORD_DECLARE_VALUE => self.debug_record(code, operands),
            _ if self.body.block.0 >= self.block_count => bail!("an instruction is in no block"),
            _ => {
                self.anchor = self.body.anchor();
                let result = self.instruction(code, operands)?;
                let last = self.body.inst_since(self.anchor);
                self.insts.push(last.unwrap_or(Value::NONE));
                if last.is_some_and(|inst| self.body.function.opcode(inst).is_terminator()) {
                    self.body.block.0 += 1;
                }
                result.map_or(Ok(()), |value| self.define(value))
            }
        }
    }

    fn declare_blocks(&mut self, count: u64, body_size: usize) -> Result<()> {
        // A terminator takes at least four bits.
        if self.block_count != 0 || count == 0 || count > 2 * body_size as u64 {
            bail!("a function cannot have {count} blocks here");
        }
        self.block_count = count as u32;
        (1..count).for_each(|_| _ = self.body.function.add_block());
        Ok(())
    }

    #[inline]
    fn define(&mut self, value: Value) -> Result<()> {
        if !self.early_uses.is_empty()
            && let Some(placeholder) = self.early_uses.remove(&self.next_number())
        {
            self.body.define(placeholder, value)?;
        }
        self.values.push(value);
        Ok(())
    }

    #[inline]
    fn next_number(&self) -> u32 {
        self.first_local + self.values.len() as u32
    }

    /// Most operands count back from the value that is being defined.
    #[inline]
    pub fn absolute(&self, relative: u64) -> u32 {
        self.next_number().wrapping_sub(relative as u32)
    }

    /// The value with this number. `ty` is asked for its type only if it is not yet defined.
    #[inline(always)]
    pub fn numbered(&mut self, number: u32, ty: impl FnOnce() -> Result<Type>) -> Result<Value> {
        match self.values.get(number.wrapping_sub(self.first_local) as usize) {
            Some(&value) if value != Value::NONE => Ok(value),
            _ if number < self.next_number() => self.constant(number),
            _ => self.early_use(number, ty()?),
        }
    }

    fn constant(&mut self, number: u32) -> Result<Value> {
        let value = self.body.constant(&self.constants, ConstantId(number))?;
        if let Some(local) = number.checked_sub(self.first_local) {
            self.values[local as usize] = value;
        }
        Ok(value)
    }

    /// Whether a value is the constant 1. Asking does not add it to the function.
    #[inline]
    pub fn is_one(&self, number: u32) -> bool {
        let constant = self.constants.get(ConstantId(number));
        constant.is_some_and(|c| c.ty.is_int() && matches!(c.form, crate::build::Form::Bits(1)))
    }

    fn early_use(&mut self, number: u32, ty: Type) -> Result<Value> {
        if ty == Type::VOID {
            bail!("an operand cannot be void");
        }
        Ok(*self.early_uses.entry(number).or_insert_with(|| self.body.placeholder(ty)))
    }

    /// An operand whose type is known from elsewhere.
    #[inline(always)]
    pub fn value(&mut self, operands: &mut Operands, ty: Type) -> Result<Value> {
        self.numbered(self.absolute(operands.next()?), || Ok(ty))
    }

    /// An operand that, if it is not yet defined, is followed by its type.
    #[inline(always)]
    pub fn typed_value(&mut self, operands: &mut Operands) -> Result<Value> {
        let types = &self.reader.types;
        self.numbered(self.absolute(operands.next()?), || types.value(operands.next()?))
    }

    #[inline]
    pub fn block(&self, number: u64) -> Result<Block> {
        if number >= self.block_count.into() {
            bail!("block {number} is unknown");
        }
        Ok(Block(number as u32))
    }

    fn location(&mut self, mut operands: Operands) -> Result<()> {
        let [line, column, scope, inlined_at] = operands.array()?;
        let Some(scope) = self.numbers.optional(scope)? else { bail!("a location has no scope") };
        let site = self.numbers.optional(inlined_at)?.map(|id| self.body.location(&self.nodes, id));
        let inlined_at = site.transpose()?.unwrap_or(Loc::NONE);
        let location = Location { inlined_at, ..Location::new(line as u32, column as u32, scope) };
        self.loc = self.body.add_location(&self.nodes, location)?;
        self.body.locate(self.anchor, self.loc);
        Ok(())
    }

    /// A record follows the instruction that it stands before.
    fn debug_record(&mut self, code: u32, mut operands: Operands) -> Result<()> {
        let loc = self.body.location(&self.nodes, self.numbers.id(operands.next()?)?)?;
        let variable = MetadataArgument::Node(self.numbers.id(operands.next()?)?);
        if code == RECORD_LABEL {
            return self.body.record(&self.nodes, self.anchor, RecordKind::Label, &[variable], loc);
        }
        let expression = MetadataArgument::Node(self.numbers.id(operands.next()?)?);
        let subject = match code {
            RECORD_SIMPLE_VALUE => self.simple_subject(operands.next()?)?,
            RECORD_VALUE | RECORD_DECLARE | RECORD_ASSIGN | RECORD_DECLARE_VALUE => {
                self.metadata_argument(operands.next()?)?
            }
            _ => bail!("debug record {code} is unknown"),
        };
        let kind = if code == RECORD_DECLARE { RecordKind::Declare } else { RecordKind::Value };
        self.body.record(&self.nodes, self.anchor, kind, &[subject, variable, expression], loc)
    }

    fn simple_subject(&mut self, relative: u64) -> Result<MetadataArgument> {
        let number = self.absolute(relative);
        let value = match self.constants.get(ConstantId(number)) {
            Some(constant) if constant.ty != Type::VOID => {
                self.body.tracked_constant(&crate::build::scalar_node(constant))
            }
            _ => Some(self.numbered(number, || bail!("a debug record's value is not defined"))?),
        };
        Ok(MetadataArgument::Values(value.into_iter().collect()))
    }

    pub fn metadata_argument(&mut self, number: u64) -> Result<MetadataArgument> {
        let id = self.numbers.id(number)?;
        let members = match self.numbers.locals.get(&id) {
            None => return Ok(MetadataArgument::Node(id)),
            Some(Local::List(members)) => &members[..],
            Some(Local::Value { .. }) => &[id],
        };
        let values = members.iter().map(|&member| self.tracked_value(member));
        let values: Option<SmallVec<_>> = values.collect::<Result<_>>()?;
        Ok(MetadataArgument::Values(values.unwrap_or_default()))
    }

    fn tracked_value(&mut self, id: MetadataId) -> Result<Option<Value>> {
        match self.numbers.locals.get(&id) {
            Some(&Local::Value { ty, number }) => self.numbered(number, || Ok(ty)).map(Some),
            _ => Ok(self.body.tracked_constant(&self.nodes[id])),
        }
    }
}
