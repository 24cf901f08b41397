//! The module's block: its tables, and a record for each global.

use rustc_hash::FxHashMap;
use wyrm_ir::{
    CallConv, ComdatId, FunctionDecl, Global, GlobalId, GlobalKind, KernelNote, Linkage, Scope,
    SignatureId, ValueType, Variable,
};

use super::attributes::{Attributes, SignatureKey, Signatures};
use super::block;
use super::codes::module::*;
use super::constants::ConstantReader;
use super::metadata::{MetadataReader, NodeNumbers};
use super::operands::{Operands, alignment, entry};
use super::stream::{BLOCK_INFO, Block, BlockInfo, Cursor, Entry, Record};
use super::types::TypeTable;
use crate::build::{
    Constant, ConstantId, Constants, Form, Layered, ModuleBuilder, ReadOptions, Ty,
};
use crate::error::{Fault, Result, bail, shown};
use crate::vocabulary::{named, scope_named};

/// What is known of a function's body before it is decoded.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub block: Block<'a>,
    pub signature: SignatureId,
    pub personality: Option<ConstantId>,
}

/// All of the file but the function bodies, which refer to it by number.
pub struct Reader<'a> {
    pub builder: ModuleBuilder,
    pub info: BlockInfo,
    pub types: TypeTable,
    pub attributes: Attributes,
    /// The globals and then the module's constants, which is how values are numbered.
    pub constants: Constants<'static>,
    /// How many metadata nodes belong to no function.
    pub shared_nodes: usize,
    pub bundle_tags: Vec<Box<str>>,
    /// What the file's numbers for synchronization scopes stand for.
    pub scopes: Vec<Scope>,
    /// The kinds of attached metadata that have no fixed number.
    pub kernel_notes: Vec<(u64, KernelNote)>,
    pub definitions: FxHashMap<GlobalId, Definition<'a>>,
    names: &'a [u8],
    sections: Vec<Box<[u8]>>,
    signatures: Signatures,
    initializers: Vec<(GlobalId, ConstantId)>,
    /// The functions whose bodies are still to come, with their signatures and personalities.
    awaiting_body: std::collections::VecDeque<(GlobalId, SignatureId, Option<ConstantId>)>,
}

/// A value number that is one more, so that 0 can mean none.
fn optional_value(number: u64) -> Option<ConstantId> {
    number.checked_sub(1).map(|number| ConstantId(number as u32))
}

fn linkage(code: u64) -> Result<Linkage> {
    match LINKAGES.iter().find(|row| row.0 == code) {
        Some(&(_, linkage)) => Ok(linkage),
        // LLVM's own lists are known by name.
        None if code == APPENDING => Ok(Linkage::External),
        None => bail!("linkage {code} is unknown"),
    }
}

/// The triple and the layout come after the types that need them. The main pass reports any error
/// on the way.
fn header(mut cursor: Cursor, wanted: u32) -> Vec<u8> {
    let mut record = Record::default();
    loop {
        match (cursor.next(&mut record), record.code) {
            (Ok(Entry::Record), code) if code == wanted => return record.bytes(),
            (Ok(Entry::Record), VARIABLE | FUNCTION) | (Ok(Entry::End) | Err(_), _) => {
                return Vec::new();
            }
            _ => {}
        }
    }
}

/// The next `N` operands. An older record ends early, which is the same as having zeros.
fn padded<const N: usize>(operands: &mut Operands) -> [u64; N] {
    std::array::from_fn(|_| operands.optional())
}

impl<'a> Reader<'a> {
    pub fn read(module: Block<'a>, names: &'a [u8], options: &ReadOptions) -> Result<Self> {
        let mut reader = Self {
            builder: ModuleBuilder::new(),
            info: BlockInfo::default(),
            types: TypeTable::default(),
            attributes: Attributes::default(),
            constants: Layered::new(&[]),
            shared_nodes: 0,
            bundle_tags: Vec::new(),
            scopes: Vec::new(),
            kernel_notes: Vec::new(),
            definitions: FxHashMap::default(),
            names,
            sections: Vec::new(),
            signatures: Signatures::default(),
            initializers: Vec::new(),
            awaiting_body: Default::default(),
        };
        let no_abbreviations = BlockInfo::default();
        reader.builder.set_triple(&header(module.enter(&no_abbreviations), TRIPLE), options)?;
        reader.builder.set_data_layout(&header(module.enter(&no_abbreviations), DATA_LAYOUT))?;
        let (mut cursor, mut record) = (module.enter(&no_abbreviations), Record::default());
        loop {
            let start = cursor.position();
            match cursor.next(&mut record).map_err(|fault| fault.at(start))? {
                Entry::Record => reader.record(&record, options),
                Entry::Block(block) => reader.block(block),
                Entry::End => return reader.complete().map(|()| reader),
            }
            .map_err(|fault| fault.at(start))?;
        }
    }

    fn complete(&mut self) -> Result<()> {
        if !self.awaiting_body.is_empty() {
            bail!("the body of a function is missing");
        }
        for &(global, value) in &self.initializers {
            let result = self.builder.initialize(global, &self.constants, value);
            result.map_err(|fault| fault.in_function(&self.builder.module.globals[global].name))?;
        }
        self.builder.complete()
    }

    fn block(&mut self, block: Block<'a>) -> Result<()> {
        let (info, types, module) = (&self.info, &self.types, &self.builder.module);
        match block.id {
            BLOCK_INFO => self.info = block.read_block_info()?,
            block::TYPES => self.types.read(block, info, module)?,
            block::ATTRIBUTE_GROUPS => {
                block.for_each_record(info, |r| self.attributes.add_group(r, types))?
            }
            block::ATTRIBUTE_LISTS => {
                block.for_each_record(info, |r| self.attributes.add_list(r))?
            }
            block::CONSTANTS => {
                ConstantReader { module, types, info }.read(block, &mut self.constants)?
            }
            block::METADATA => {
                let mut numbers = NodeNumbers::after(self.shared_nodes, module);
                self.read_metadata(block, &mut numbers)?;
                self.shared_nodes = self.builder.module.metadata.nodes.len();
            }
            block::BUNDLE_TAGS => block.for_each_record(info, |record| {
                self.bundle_tags.push(String::from_utf8_lossy(&record.bytes()).into());
                Ok(())
            })?,
            block::SCOPE_NAMES => block.for_each_record(info, |record| {
                self.scopes.push(scope_named(&record.bytes()));
                Ok(())
            })?,
            block::METADATA_KINDS if module.target.arch.is_gpu() => {
                block.for_each_record(info, |record| {
                    let name = record.bytes();
                    let note = name.get(1..).and_then(|name| named(&KernelNote::ALL, name));
                    self.kernel_notes.extend(record.operands.first().copied().zip(note));
                    Ok(())
                })?
            }
            block::FUNCTION => {
                let Some((global, signature, personality)) = self.awaiting_body.pop_front() else {
                    bail!("a body belongs to no function");
                };
                self.definitions.insert(global, Definition { block, signature, personality });
            }
            // Summaries, symbol tables and the like.
            _ => {}
        }
        Ok(())
    }

    pub fn read_metadata(&mut self, block: Block, numbers: &mut NodeNumbers) -> Result<()> {
        let (module, constants) = (&mut self.builder.module, &self.constants.own);
        MetadataReader { module, types: &self.types, constants, numbers, referred: 0 }
            .read(block, &self.info)
    }

    fn record(&mut self, record: &Record, options: &ReadOptions) -> Result<()> {
        let mut operands = Operands::from(record);
        match record.code {
            VERSION if operands.next()? != 2 => {
                bail!("this version of the bitcode format is unknown")
            }
            TRIPLE => self.builder.set_triple(&record.bytes(), options)?,
            ASSEMBLY => self.builder.module.assembly = record.bytes(),
            SOURCE_FILENAME => self.builder.module.source_filename = record.bytes().into(),
            SECTION_NAME => self.sections.push(record.bytes().into()),
            COMDAT => {
                let name = self.name(&mut operands)?;
                let kind = entry(&COMDAT_KINDS, operands.next()?.wrapping_sub(1), "comdat kind")?;
                self.builder.add_comdat(name, kind.as_bytes())?;
            }
            VARIABLE | FUNCTION | ALIAS | IFUNC => self.global(record.code, operands)?,
            _ => {}
        }
        Ok(())
    }

    fn name(&self, operands: &mut Operands) -> Result<&'a [u8]> {
        let [start, length] = operands.array()?.map(|number| number as usize);
        let name = self.names.get(start..).and_then(|rest| rest.get(..length));
        name.ok_or_else(|| {
            Fault::new("a name lies outside the string table; is the file truncated?")
        })
    }

    fn global(&mut self, code: u32, mut operands: Operands) -> Result<()> {
        let id = GlobalId(self.builder.module.globals.len() as u32);
        if self.constants.len() != self.builder.module.globals.len() {
            bail!("a global comes after the constants");
        }
        let mut global = Global::new(self.name(&mut operands)?, GlobalKind::Removed);
        match code {
            VARIABLE => self.variable(id, &mut global, operands)?,
            FUNCTION => self.function(id, &mut global, operands)?,
            _ => self.alias(id, &mut global, code, operands)?,
        }
        let ty = Ty::pointer(self.builder.module.target.arch, global.address_space.into())?;
        self.constants.own.push(Constant { ty, form: Form::Global(id) });
        self.builder.add_global(global).map(drop)
    }

    fn place(&self, global: &mut Global, align: u64, section: u64, comdat: u64) -> Result<()> {
        global.align = alignment(align)?;
        if let Some(index) = section.checked_sub(1) {
            global.section = Some(entry(&self.sections, index, "section")?.clone());
        }
        if let Some(index) = comdat.checked_sub(1) {
            entry(self.builder.module.comdats.as_slice(), index, "comdat")?;
            global.comdat = Some(ComdatId(index as u32));
        }
        Ok(())
    }

    fn variable(
        &mut self,
        id: GlobalId,
        global: &mut Global,
        mut operands: Operands,
    ) -> Result<()> {
        let [ty, bits, initializer, linkage, align, section] = operands.array()?;
        let [visibility, tls, unnamed_addr, external, _, comdat, _, dso_local] =
            padded(&mut operands);
        let [_, partition, _, code_model] = padded(&mut operands);
        refuse_any(global, [(partition, "partition"), (code_model, "code_model")])?;
        set_properties(global, [linkage, visibility, tls, unnamed_addr, dso_local, bits >> 2])?;
        self.initializers.extend(optional_value(initializer).map(|value| (id, value)));
        global.kind = GlobalKind::Variable(Variable {
            ty: self.types.value(ty)?,
            initializer: None,
            constant: bits & 1 != 0,
            externally_initialized: external != 0,
            debug: Vec::new(),
        });
        self.place(global, align, section, comdat)
    }

    fn function(
        &mut self,
        id: GlobalId,
        global: &mut Global,
        mut operands: Operands,
    ) -> Result<()> {
        let [ty, convention, is_declaration, linkage, attributes, align, section] =
            operands.array()?;
        let [visibility, gc, unnamed_addr, prologue, _, comdat, prefix] = padded(&mut operands);
        let [personality, dso_local, address_space, _, partition] = padded(&mut operands);
        refuse_any(
            global,
            [(gc, "gc"), (prologue, "prologue"), (prefix, "prefix"), (partition, "partition")],
        )?;
        set_properties(global, [linkage, visibility, 0, unnamed_addr, dso_local, address_space])?;
        let key = SignatureKey {
            function_type: ty,
            attributes,
            convention: CallConv(convention as u16),
            variadic_arguments: Default::default(),
            bundles: Vec::new(),
        };
        let signature =
            self.signatures.get(key, (&self.builder.module, &self.types, &self.attributes))?;
        let has_body = is_declaration == 0;
        if has_body {
            self.awaiting_body.push_back((id, signature, optional_value(personality)));
        }
        global.kind = GlobalKind::Function(FunctionDecl { signature, has_body });
        self.place(global, align, section, comdat)
    }

    fn alias(
        &mut self,
        id: GlobalId,
        global: &mut Global,
        code: u32,
        mut operands: Operands,
    ) -> Result<()> {
        let [ty, address_space, target, linkage, visibility] = operands.array()?;
        let [_, tls, unnamed_addr, dso_local] =
            if code == ALIAS { padded(&mut operands) } else { [0, 0, 0, operands.optional()] };
        set_properties(global, [linkage, visibility, tls, unnamed_addr, dso_local, address_space])?;
        self.initializers.push((id, ConstantId(target as u32)));
        global.kind = match ModuleBuilder::value_type(&self.builder.module, self.types.any(ty)?)? {
            value_type if code == ALIAS => GlobalKind::Alias { value_type, target: id, offset: 0 },
            ValueType::Function(signature) => GlobalKind::IFunc { signature, resolver: id },
            ValueType::Data(_) => bail!("an ifunc must have a function type"),
        };
        Ok(())
    }
}

fn set_properties(global: &mut Global, fields: [u64; 6]) -> Result<()> {
    let [linkage_code, visibility, tls, unnamed_addr, dso_local, address_space] = fields;
    global.linkage = linkage(linkage_code)?;
    global.visibility = *entry(&VISIBILITIES, visibility, "visibility")?;
    global.thread_local = *entry(&TLS_MODELS, tls, "TLS model")?;
    global.unnamed_addr = *entry(&UNNAMED_ADDRS, unnamed_addr, "unnamed_addr")?;
    global.dso_local = dso_local != 0;
    global.address_space = address_space.try_into().unwrap_or(u32::MAX);
    Ok(())
}

fn refuse_any<const N: usize>(global: &Global, properties: [(u64, &str); N]) -> Result<()> {
    match properties.into_iter().find(|&(value, _)| value != 0) {
        Some((_, name)) => {
            Err(Fault::unsupported(format_args!("`{name}` on @{}", shown(&global.name))))
        }
        None => Ok(()),
    }
}
