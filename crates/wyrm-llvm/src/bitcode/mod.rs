//! Reads LLVM bitcode. The [`writer`] shares the numbers of its records.
//!
//! The module's own records are read in one pass that steps over the function bodies. Bodies are
//! then decoded in waves, starting from what other modules can see: each wave is what the last one
//! referred to for the first time. A body that no wave reaches is never looked at.

mod attributes;
mod calls;
mod codes;
mod constants;
mod function;
mod instructions;
mod metadata;
mod module;
mod operands;
mod stream;
mod types;
pub mod writer;

use wyrm_ir::{ComdatId, GlobalId, GlobalKind, Grouped, IdSet, IdVec, Module, Program, verify};

use self::codes::block;
use self::function::{Job, Worker};
use self::module::Reader;
use self::stream::{Block, BlockInfo, Entry, Record};
use crate::build::{self, ReadOptions, Workers};
use crate::error::{Result, bail};

pub const MAGIC: &[u8] = b"BC\xc0\xde";

/// With less to decode than this, waking threads costs more than it saves.
const PARALLEL_BYTES: usize = 32 << 10;
/// The versions of LLVM whose IR is read.
pub const KNOWN_VERSIONS: std::ops::RangeInclusive<u32> = 15..=22;

pub fn read(data: &[u8], options: &ReadOptions) -> Result<Program> {
    let file = File::split(data)?;
    let Some(module) = file.module else { bail!("the bitcode holds no module") };
    let (first, last) = KNOWN_VERSIONS.into_inner();
    let origin = |version| {
        format!("LLVM {version} wrote this file, and wyrm reads what LLVM {first} to {last} write")
    };
    // A later version may give a record that still decodes another meaning.
    if let Some(version) = file.llvm_version.filter(|&version| version > last) {
        bail!("{}", origin(version));
    }
    let result = Reader::read(module, file.names, options).and_then(|r| read_bodies(r, options));
    result.map_err(|fault| match file.llvm_version {
        Some(version) if version < first => fault.with_note(&origin(version)),
        _ => fault,
    })
}

/// The outermost blocks.
#[derive(Default)]
struct File<'a> {
    llvm_version: Option<u32>,
    module: Option<Block<'a>>,
    /// The names of the globals, which follow the module.
    names: &'a [u8],
}

impl<'a> File<'a> {
    fn split(data: &'a [u8]) -> Result<Self> {
        let (mut file, info) = (Self::default(), BlockInfo::default());
        let mut cursor = Block::outermost(data).enter(&info);
        while !cursor.is_exhausted() {
            let start = cursor.position();
            match cursor.next(&mut Record::default()).map_err(|fault| fault.at(start))? {
                Entry::Block(block) => file.add(block, &info).map_err(|fault| fault.at(start))?,
                Entry::Record | Entry::End => break,
            }
        }
        Ok(file)
    }

    fn add(&mut self, block: Block<'a>, info: &BlockInfo) -> Result<()> {
        match block.id {
            block::MODULE if self.module.is_some() => bail!("the bitcode holds several modules"),
            block::MODULE => self.module = Some(block),
            block::STRING_TABLE => block.for_each_record(info, |record| {
                self.names = record.blob;
                Ok(())
            })?,
            block::IDENTIFICATION => block.for_each_record(info, |record| {
                let producer = String::from_utf8_lossy(&record.bytes()).into_owned();
                let version = producer.strip_prefix("LLVM").and_then(|v| v.split('.').next());
                self.llvm_version = self.llvm_version.or(version.and_then(|v| v.parse().ok()));
                Ok(())
            })?,
            _ => {}
        }
        Ok(())
    }
}

/// The globals that are needed, as far as is known.
struct Liveness {
    live: IdSet<GlobalId>,
    unvisited: Vec<GlobalId>,
    comdat_members: Grouped<ComdatId, GlobalId>,
    live_comdats: IdSet<ComdatId>,
}

impl Liveness {
    fn new(module: &Module, keep_all: bool) -> Self {
        let members: Vec<_> =
            module.globals.iter().filter_map(|(id, global)| Some((global.comdat?, id))).collect();
        let mut liveness = Self {
            live: IdSet::with_capacity(module.globals.len()),
            unvisited: Vec::new(),
            comdat_members: Grouped::new(module.comdats.len(), &members),
            live_comdats: IdSet::default(),
        };
        let roots =
            module.globals.iter().filter(|(_, global)| keep_all || !global.is_discardable());
        liveness.mark(roots.map(|(id, _)| id));
        for structor in module.constructors.iter().chain(&module.destructors) {
            liveness.mark(structor.associated.into_iter().chain([structor.function]));
        }
        liveness
    }

    fn mark(&mut self, globals: impl IntoIterator<Item = GlobalId>) {
        self.unvisited.extend(globals.into_iter().filter(|&global| self.live.insert(global)));
    }

    /// Follows references as far as the functions whose bodies must be decoded to go on.
    fn next_wave(&mut self, module: &Module) -> Vec<GlobalId> {
        let mut wave = Vec::new();
        while let Some(id) = self.unvisited.pop() {
            let global = &module.globals[id];
            match &global.kind {
                GlobalKind::Function(function) if function.has_body => wave.push(id),
                GlobalKind::Variable(variable) => {
                    self.mark(variable.initializer.iter().flat_map(|data| data.references()));
                }
                &GlobalKind::Alias { target, .. } | &GlobalKind::IFunc { resolver: target, .. } => {
                    self.mark([target]);
                }
                GlobalKind::Function(_) | GlobalKind::Removed => {}
            }
            if let Some(comdat) = global.comdat.filter(|&comdat| self.live_comdats.insert(comdat)) {
                self.mark(self.comdat_members[comdat].to_vec());
            }
        }
        wave.sort_unstable();
        wave
    }
}

fn read_bodies(mut reader: Reader, options: &ReadOptions) -> Result<Program> {
    verify::module(&reader.builder.module)?;
    let mut liveness = Liveness::new(&reader.builder.module, !options.skip_unreferenced);
    let mut bodies: IdVec<GlobalId, _> =
        reader.builder.module.globals.ids().map(|_| None).collect();
    let workers = Workers::<Worker>::new();
    while let wave = liveness.next_wave(&reader.builder.module)
        && !wave.is_empty()
    {
        let jobs =
            wave.iter().map(|&id| Job::prepare(&mut reader, id)).collect::<Result<Vec<_>>>()?;
        let parallel =
            options.parallel && jobs.iter().map(Job::size).sum::<usize>() >= PARALLEL_BYTES;
        let decoded = workers.run(&jobs, parallel, |worker, job| job.decode(&reader, worker))?;
        for (id, body) in wave.into_iter().zip(decoded) {
            liveness.mark(body.referenced_globals());
            bodies[id] = Some(body);
        }
    }
    let mut program = Program { module: reader.builder.module, bodies };
    for id in program.module.globals.ids().filter(|&id| !liveness.live.contains(id)) {
        program.remove_global(id);
    }
    build::finish(&mut program, workers.into_states().flat_map(|w| w.cache.taken_addresses))?;
    Ok(program)
}
