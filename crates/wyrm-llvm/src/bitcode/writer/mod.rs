//! Writes bitcode that LLVM 22 reads.
//!
//! Records refer to globals, constants and metadata by number, so a first walk over the bodies
//! finds the declarations and nodes that they need. Types and attributes are numbered as they are
//! met: the bodies are written to the side, and follow the finished tables. The bytes depend only on
//! the IR's contents and order.

mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod stream;
mod tables;

use rustc_hash::FxHashMap;
use wyrm_ir::{BlockLabel, GlobalId, GlobalKind, IdVec, Opcode, Program, Scope, Type, Value};

use self::constants::{CONSTANTS, Pool};
use self::function::{ATTACHMENTS, FUNCTION};
use self::globals::Symbols;
use self::metadata::{METADATA, Nodes};
use self::stream::{Abbreviation, BlockKind, Stream, Tail};
use self::tables::Tables;
use super::MAGIC;
use super::codes::{block, module};
use crate::express::{
    Attachments, Body, Context, Extra, Graph, IntrinsicName, without_lowered_opcodes,
};
use crate::numbering::Numbering;
use crate::vocabulary::{Attachment, scope_name};

/// The code of the one kind of record in a block that lists names, or holds a blob.
const ENTRY: u32 = 1;
const EPOCH: u32 = 2;
const STRING_TABLE: BlockKind =
    BlockKind(block::STRING_TABLE, &[Abbreviation(ENTRY, &[], Tail::Blob)]);

/// LLVM fixes the numbers of the first two.
const SCOPES: [Scope; 5] =
    [Scope::Thread, Scope::System, Scope::Wave, Scope::Workgroup, Scope::Device];

pub fn write_bitcode(program: &Program) -> Vec<u8> {
    let functions: Vec<_> =
        program.functions().map(|(id, it)| (id, without_lowered_opcodes(it))).collect();
    let bodies: Vec<_> =
        functions.iter().map(|(id, it)| (*id, Body::new(&program.module, it))).collect();
    let mut writer = Writer::new(program);
    bodies.iter().for_each(|(id, body)| writer.survey(*id, body));
    let lists: Vec<_> = writer.context.lists().collect();
    let mut pool = Pool::starting_at(writer.global_count + lists.len() as u64);
    let symbols = writer.symbols(program, &lists, &mut pool);
    writer.number_nodes(&mut pool);
    let mut blocks = Stream::for_blocks();
    bodies.iter().for_each(|(_, body)| writer.write_function(&mut blocks, body, pool.end()));
    writer.file(&symbols, &pool, blocks)
}

struct Writer<'a> {
    context: Context<'a>,
    graph: Graph<'a>,
    tables: Tables<'a>,
    nodes: Nodes,
    /// The value number of each of the module's globals.
    globals: IdVec<GlobalId, u64>,
    /// How many have been numbered, with the declarations.
    global_count: u64,
    /// The name and the type of each function that only LLVM needs to see declared.
    declarations: Vec<(String, u64)>,
    /// The value number and the function type of each.
    intrinsics: FxHashMap<IntrinsicName, [u64; 2]>,
    library_functions: FxHashMap<String, u64>,
    labelled_blocks: FxHashMap<(GlobalId, BlockLabel), u64>,
    attachment_kinds: Vec<Attachment>,
    bundle_tags: Numbering<&'a str>,
}

impl<'a> Writer<'a> {
    fn new(program: &'a Program) -> Self {
        let module = &program.module;
        let mut writer = Self {
            context: Context::of_program(program),
            graph: Graph::new(module),
            tables: Tables::new(module),
            nodes: Nodes::default(),
            globals: IdVec::default(),
            global_count: 0,
            declarations: Vec::new(),
            intrinsics: FxHashMap::default(),
            library_functions: FxHashMap::default(),
            labelled_blocks: FxHashMap::default(),
            attachment_kinds: vec![Attachment::Debug],
            bundle_tags: Numbering::default(),
        };
        for (_, global) in module.globals.iter() {
            writer.globals.push(writer.global_count);
            writer.global_count += u64::from(!matches!(global.kind, GlobalKind::Removed));
        }
        let named = module.metadata.named.iter().flat_map(|(_, roots)| roots);
        let variables = module.globals.iter().filter_map(|(_, global)| global.as_variable());
        for &root in named.chain(variables.flat_map(|variable| &variable.debug)) {
            writer.nodes.mention(&mut writer.graph, root);
        }
        writer
    }

    /// Finds what a body needs of the module.
    fn survey(&mut self, global: GlobalId, body: &Body) {
        let function = body.function;
        let attachments = body.function_attachments(&mut self.graph);
        self.mention_attachments(attachments);
        for (block, number) in body.blocks().zip(0..) {
            self.labelled_blocks.extend(function.label(block).map(|it| ((global, it), number)));
            function.insts(block).iter().for_each(|&inst| self.survey_instruction(body, inst));
        }
        for value in function.values().filter(|&it| function.opcode(it) == Opcode::Library) {
            let name = function.library_name(value);
            if !self.library_functions.contains_key(name) {
                let ty = self.tables.function_type(Type::VOID, [], true);
                let number = self.declare(name.to_owned(), ty);
                self.library_functions.insert(name.to_owned(), number);
            }
        }
    }

    fn survey_instruction(&mut self, body: &Body, inst: Value) {
        for record in body.records(&mut self.graph, inst) {
            for node in [record.variable, record.location, record.expression] {
                self.nodes.mention(&mut self.graph, node);
            }
        }
        if !body.is_written(inst) {
            return;
        } else if let Some(at) = body.location(inst) {
            for node in body.call_site(&mut self.graph, at.inlined_at).into_iter().chain([at.scope])
            {
                self.nodes.mention(&mut self.graph, node);
            }
        }
        let attachments = body.attachments(&mut self.graph, inst);
        self.mention_attachments(attachments);
        let Some(call) = body.as_intrinsic_call(inst) else { return };
        for &extra in &call.extra {
            if let Extra::Text(text) = extra {
                let node = self.graph.string(text.as_bytes());
                self.nodes.mention(&mut self.graph, node);
            }
        }
        if !self.intrinsics.contains_key(&call.name) {
            let function = body.function;
            let params = function.operands(inst).iter().map(|&it| Some(function.ty(it)));
            let extra =
                call.extra.iter().map(|it| matches!(it, Extra::Bool(_)).then_some(Type::I1));
            let ty = self.tables.function_type(function.ty(inst), params.chain(extra), false);
            let number = self.declare(call.name.spelt(&body.module.types), ty);
            self.intrinsics.insert(call.name, [number, ty]);
        }
    }

    fn mention_attachments(&mut self, attachments: Attachments) {
        for (kind, node) in attachments {
            if !self.attachment_kinds.contains(&kind) {
                self.attachment_kinds.push(kind);
            }
            self.nodes.mention(&mut self.graph, node);
        }
    }

    /// The value number of the function of this name, which is declared if the module lacks it.
    fn declare(&mut self, name: String, ty: u64) -> u64 {
        let own = self.context.module.globals.iter().find(|(_, global)| {
            *global.name == *name.as_bytes() && !matches!(global.kind, GlobalKind::Removed)
        });
        if let Some((id, _)) = own {
            return self.globals[id];
        }
        self.declarations.push((name, ty));
        self.global_count += 1;
        self.global_count - 1
    }

    fn file(&self, symbols: &Symbols, constants: &Pool, functions: Stream) -> Vec<u8> {
        let mut stream = Stream::after(MAGIC);
        stream.block(BlockKind(block::IDENTIFICATION, &[]), |stream| {
            stream.string(ENTRY, concat!("wyrm ", env!("CARGO_PKG_VERSION")).as_bytes());
            stream.record(EPOCH, &[0]);
        });
        stream.single_block(globals::MODULE, |stream| {
            let source = self.context.module;
            stream.record(module::VERSION, &[2]);
            stream.block_info(&[CONSTANTS, METADATA, FUNCTION, ATTACHMENTS]);
            self.tables.write(stream);
            stream.string(module::TRIPLE, source.target.triple.as_bytes());
            stream.string(module::DATA_LAYOUT, source.target.arch.data_layout().as_bytes());
            if !source.source_filename.is_empty() {
                stream.string(module::SOURCE_FILENAME, &source.source_filename);
            }
            stream.string(module::ASSEMBLY, &source.assembly);
            symbols.write(stream);
            constants.write(stream);
            self.write_metadata(stream);
            stream.block(BlockKind(block::BUNDLE_TAGS, &[]), |stream| {
                self.bundle_tags
                    .items()
                    .iter()
                    .for_each(|tag| stream.string(ENTRY, tag.as_bytes()));
            });
            stream.block(BlockKind(block::SCOPE_NAMES, &[]), |stream| {
                for name in SCOPES.map(|scope| scope_name(source.target.arch, scope)) {
                    stream.string(ENTRY, name.unwrap_or_default().as_bytes());
                }
            });
            stream.append(functions);
        });
        stream.single_block(STRING_TABLE, |stream| stream.blob(ENTRY, &[], &symbols.names));
        stream.finish()
    }
}
