//! Reads LLVM text.
//!
//! Anything at the top level may be used before it is defined. So a first pass only finds where
//! each entity starts and numbers the names, stepping over function bodies. The entities are then
//! parsed in an order in which all that each one needs is known: types, attribute groups, globals,
//! metadata and, in parallel, the bodies.

mod attributes;
mod calls;
mod constants;
mod function;
mod globals;
mod instructions;
mod lexer;
mod metadata;
mod outline;
mod parser;
mod types;

use wyrm_ir::metadata::MetadataNode;
use wyrm_ir::verify::{self, Subject};
use wyrm_ir::{Id, Program};

pub use lexer::is_name_byte;

use self::function::Definition;
use self::outline::{Category, Entity, Symbols};
use self::parser::Parser;
use crate::build::{self, Cache, ModuleBuilder, ReadOptions, Workers};
use crate::error::{Fault, Result, bail};

/// With less text than this, starting threads costs more than it saves.
const PARALLEL_BYTES: usize = 256 << 10;

/// Owns what is being built. A [`Parser`] borrows it for one entity at a time.
struct Reader<'a> {
    symbols: Symbols<'a>,
    builder: ModuleBuilder,
    definitions: Vec<Definition<'a>>,
}

pub fn read(text: &[u8], options: &ReadOptions) -> Result<Program> {
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 1..=127, 0, ..] | [1..=127, 0, _, 0, ..] = text
    {
        bail!("the file seems to be UTF-16; save it as UTF-8");
    }
    let (symbols, entities) = outline::outline(text)?;
    let mut reader = Reader { symbols, builder: ModuleBuilder::new(), definitions: Vec::new() };
    reader.builder.set_triple(b"", options)?;
    let numbered_nodes = reader.symbols.nodes.len();
    reader.builder.module.metadata.nodes.resize(numbered_nodes, MetadataNode::Dropped);

    let of = |category| entities.iter().filter(move |entity| entity.category == category);
    let read = |reader: &mut Reader, category| {
        of(category).try_for_each(|e| reader.entity(e, options).map_err(|f| f.at(e.span.start)))
    };
    read(&mut reader, Category::Header)?;
    reader.define_types(of(Category::Type))?;
    for category in [Category::Attributes, Category::Global, Category::Metadata] {
        read(&mut reader, category)?;
    }
    reader.builder.complete()?;
    verify::module(&reader.builder.module).map_err(|error| match error.subject {
        Subject::Global(id) if let Some(entity) = of(Category::Global).nth(id.index()) => {
            Fault::from(error).at(entity.span.start)
        }
        _ => error.into(),
    })?;
    reader.read_bodies(options.parallel && text.len() >= PARALLEL_BYTES)
}

impl<'a> Reader<'a> {
    fn parser(&self, span: std::ops::Range<usize>) -> Parser<'a, '_> {
        Parser::new(&self.symbols, &self.builder.module, span)
    }

    fn entity(&mut self, entity: &Entity, options: &ReadOptions) -> Result<()> {
        match entity.category {
            Category::Header => self.header(entity, options),
            Category::Attributes => self.attribute_group(entity),
            Category::Global => self.global(entity),
            Category::Metadata => self.metadata(entity),
            Category::Type | Category::Ignored => Ok(()),
        }
    }

    fn read_bodies(self, parallel: bool) -> Result<Program> {
        let workers = Workers::<Cache>::new();
        let bodies = workers.run(&self.definitions, parallel, |cache, definition| {
            function::read(&self, definition, cache)
        })?;
        let mut program = Program::new(self.builder.module);
        for (definition, body) in self.definitions.iter().zip(bodies) {
            program.bodies[definition.global] = Some(body);
        }
        build::finish(&mut program, workers.into_states().flat_map(|cache| cache.taken_addresses))?;
        Ok(program)
    }
}
