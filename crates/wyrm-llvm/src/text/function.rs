//! A function body: its local names, its blocks and its operands.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_ir::metadata::MetadataId;
use wyrm_ir::verify::{self, Subject};
use wyrm_ir::{Block, Function, GlobalId, Id, SignatureId, Type, Value};

use super::Reader;
use super::lexer::{Kind, Token};
use super::outline::{Name, redefined, undefined};
use super::parser::Parser;
use crate::build::{Anchor, Body, Cache, Referent};
use crate::error::{Fault, Result};
use crate::vocabulary::Attachment;

/// What a function's header leaves for its body.
pub struct Definition<'a> {
    pub global: GlobalId,
    pub signature: SignatureId,
    pub span: Range<usize>,
    pub param_names: Vec<Option<Token<'a>>>,
    pub personality: Option<GlobalId>,
    pub attachments: Vec<(Attachment, MetadataId)>,
}

struct Local<'a, T> {
    meaning: T,
    /// Set until the name is defined.
    first_use: Option<Token<'a>>,
}

type Locals<'a, T> = FxHashMap<Name<'a>, Local<'a, T>>;

pub struct BodyParser<'a, 'm> {
    pub parser: Parser<'a, 'm>,
    pub body: Body<'m>,
    pub referents: &'m [Referent],
    values: Locals<'a, Value>,
    blocks: Locals<'a, Block>,
    /// What the next unnamed value or block is called.
    next_number: u32,
    /// The blocks in the order of the text. Their ids are in the order of first mention.
    order: Vec<Block>,
    /// The first value and the offset of each instruction, to place the verifier's errors.
    places: Vec<(Value, usize)>,
}

pub(super) fn read<'a>(
    reader: &Reader<'a>,
    definition: &Definition<'a>,
    cache: &mut Cache,
) -> Result<Box<Function>> {
    /// A line of text is about this long.
    const BYTES_PER_VALUE: usize = 48;
    let expected_values = definition.span.len() / BYTES_PER_VALUE;
    let mut parser = BodyParser {
        parser: reader.parser(definition.span.clone()),
        body: Body::new(&reader.builder.module, definition.signature, cache),
        referents: &reader.builder.referents,
        values: Locals::with_capacity_and_hasher(expected_values, Default::default()),
        blocks: Locals::default(),
        next_number: 0,
        order: Vec::new(),
        places: Vec::with_capacity(expected_values),
    };
    parser.body.function.reserve(expected_values);
    let result = parser.contents(definition).and_then(|()| parser.finish());
    result.map_err(|fault| fault.at(definition.span.start - 1))
}

impl<'a> BodyParser<'a, '_> {
    fn contents(&mut self, definition: &Definition<'a>) -> Result<()> {
        self.body.function.personality = definition.personality;
        self.body.attach_to_function(&self.parser.nodes, &definition.attachments)?;
        for (index, &name) in definition.param_names.iter().enumerate() {
            self.define_value(name, self.body.function.params()[index])?;
        }
        loop {
            self.start_block()?;
            while !self.statement()? {}
            if self.parser.at(b'}') || self.parser.word().starts_with(b"uselistorder") {
                return Ok(());
            }
        }
    }

    fn finish(self) -> Result<Box<Function>> {
        let values = self.values.values().map(|local| local.first_use);
        let blocks = self.blocks.values().map(|local| local.first_use);
        if let Some(name) = values.chain(blocks).flatten().min_by_key(|name| name.offset) {
            return Err(undefined(name));
        }
        let module = self.body.module;
        let mut function = self.body.finish();
        verify::function(module, &function).map_err(|error| {
            let Subject::Inst(inst) = error.subject else { return error.into() };
            let after = self.places.partition_point(|&(first, _)| first <= inst);
            Fault::from(error).at(self.places[after - 1].1)
        })?;
        function.compact(&self.order);
        Ok(Box::new(function))
    }

    /// The name that a definition gives, or the next number if it gives none.
    fn new_name(&mut self, token: Option<Token<'a>>) -> Name<'a> {
        let name = token.map_or(Name::Number(self.next_number), Name::from);
        if let Name::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        name
    }

    fn start_block(&mut self) -> Result<()> {
        let here = self.parser.token;
        let label = self.parser.eat_kind(Kind::Label);
        let name = self.new_name(label);
        let block = match self.blocks.entry(name) {
            Entry::Occupied(mut entry) => {
                entry.get_mut().first_use.take().ok_or_else(|| redefined(here))?;
                entry.get().meaning
            }
            Entry::Vacant(entry) => {
                let is_entry = self.order.is_empty();
                let meaning = if is_entry { Block::ENTRY } else { self.body.function.add_block() };
                entry.insert(Local { meaning, first_use: None }).meaning
            }
        };
        self.body.block = block;
        self.order.push(block);
        Ok(())
    }

    fn define_value(&mut self, token: Option<Token<'a>>, value: Value) -> Result<()> {
        let name = self.new_name(token);
        match self.values.insert(name, Local { meaning: value, first_use: None }) {
            None => Ok(()),
            Some(Local { meaning, first_use: Some(_) }) => self.body.define(meaning, value),
            Some(_) => {
                Err(token.map_or_else(|| Fault::new("two values have one number"), redefined))
            }
        }
    }

    /// Reads an instruction or a debug record, and says whether it ends the block.
    fn statement(&mut self) -> Result<bool> {
        let offset = self.parser.token.offset;
        self.places.push((Value::new(self.body.function.value_count()), offset));
        let ends_block = match self.parser.token.kind {
            Kind::Hash => self.debug_record().map(|()| false),
            Kind::Label | Kind::Punct(b'}') => {
                Err(self.parser.expected("an instruction, as the block has no terminator yet"))
            }
            _ => self.named_instruction(),
        };
        ends_block.map_err(|fault| fault.at(offset))
    }

    fn named_instruction(&mut self) -> Result<bool> {
        let name = self.parser.eat_kind(Kind::Local);
        if name.is_some() {
            self.parser.expect(b'=')?;
        }
        let anchor = self.body.anchor();
        match self.instruction()?.filter(|&value| self.body.ty(value) != Type::VOID) {
            Some(value) => self.define_value(name, value)?,
            None if name.is_some() => {
                return Err(Fault::new("this instruction has no result to name"));
            }
            None => {}
        }
        self.attachments(anchor)?;
        let last = self.body.inst_since(anchor);
        Ok(last.is_some_and(|inst| self.body.function.opcode(inst).is_terminator()))
    }

    fn attachments(&mut self, anchor: Anchor) -> Result<()> {
        let mut attachments = SmallVec::<[_; 4]>::new();
        // `more_operands` may have taken the first comma.
        while self.parser.eat(b',') || self.parser.token.kind == Kind::Metadata {
            match self.parser.attachment()? {
                Some((Attachment::Debug, node)) => {
                    let loc = self.body.location(&self.parser.nodes, node)?;
                    self.body.locate(anchor, loc);
                }
                other => attachments.extend(other),
            }
        }
        let inst = self.body.inst_since(anchor);
        inst.map_or(Ok(()), |inst| self.body.attach(&self.parser.nodes, inst, &attachments))
    }

    /// Takes a comma, and says whether something other than an attachment follows it.
    #[inline]
    pub fn more_operands(&mut self) -> bool {
        self.parser.eat(b',') && self.parser.token.kind != Kind::Metadata
    }

    #[inline]
    pub fn typed_value(&mut self) -> Result<Value> {
        let ty = self.parser.ty()?;
        self.value(ty)
    }

    /// `, type value`
    #[inline]
    pub fn next_typed_value(&mut self) -> Result<Value> {
        self.parser.expect(b',')?;
        self.typed_value()
    }

    pub fn value(&mut self, ty: Type) -> Result<Value> {
        let token = self.parser.token;
        if token.kind != Kind::Local {
            let constant = self.parser.constant(ty)?;
            let value = self.body.constant(&self.parser.constants, constant);
            return value.map_err(|fault| fault.at(token.offset));
        }
        self.parser.advance();
        let early = || Local { meaning: self.body.placeholder(ty), first_use: Some(token) };
        let value = self.values.entry(token.into()).or_insert_with(early).meaning;
        match self.body.ty(value) {
            found if found == ty && ty != Type::VOID => Ok(value),
            found => {
                let message = format_args!("`{}` has type {found}, not {ty}", token.spelling());
                Err(Fault::new(message).at(token.offset))
            }
        }
    }

    /// `label %name`
    pub fn label(&mut self) -> Result<Block> {
        self.parser.expect_word("label")?;
        self.block()
    }

    pub fn block(&mut self) -> Result<Block> {
        let token = self.parser.expect_kind(Kind::Local, "a label")?;
        let early = || Local { meaning: self.body.function.add_block(), first_use: Some(token) };
        Ok(self.blocks.entry(token.into()).or_insert_with(early).meaning)
    }

    /// The items of a comma-separated list in brackets.
    pub fn list<T>(
        &mut self,
        [open, close]: [u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.parser.expect(open)?;
        let (mut items, mut first) = (Vec::new(), true);
        while self.parser.next_item(&mut first, close)? {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
