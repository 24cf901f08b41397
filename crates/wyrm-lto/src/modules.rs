//! The modules of IR in one link, and their two rounds of work: summaries, and then code.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use wyrm_ir::{IdVec, Program};
use wyrm_llvm::ReadOptions;
use wyrm_opt::OptLevel;

use crate::assembly::reads_files;
use crate::cache::Digest;
use crate::error::Error;
use crate::fat_object;
use crate::import::offers::{self, Offer, Summary};
use crate::import::plan::{Market, Offers, Plan};
use crate::job::Job;
use crate::link::inputs::{Inputs, PerUnit, Unit, UnitId};
use crate::link::line::Line;
use crate::link::resolve::Resolution;
use crate::link::symbols::{self, Symbol};
use crate::settings::Settings;
use crate::workers::{Made, Task, lock};

/// A module that has been read for its summary is kept until it is compiled, up to this much bitcode in
/// all. In memory it takes about ten times as much.
const MAX_KEPT_BYTES: usize = 96 << 20;

/// Why the outcome of a link cannot be foreseen.
pub(crate) type Obstacle = String;

struct Module<'a> {
    ir: &'a [u8],
    settings: Settings,
    /// Stands for the IR and the settings.
    digest: Digest,
    /// Its unit can be linked as it is.
    has_code: bool,
    kept: Mutex<Option<Program>>,
    summary: OnceLock<Vec<u8>>,
    offers: OnceLock<Result<Offers, String>>,
}

pub(crate) struct Modules<'a> {
    job: &'a Job<'a>,
    inputs: &'a Inputs,
    modules: PerUnit<Module<'a>>,
    kept_bytes: AtomicUsize,
}

impl<'a> Modules<'a> {
    pub fn find(job: &'a Job, inputs: &'a Inputs, notes: &mut Vec<String>) -> Self {
        let module = |(id, unit): (UnitId, &Unit)| {
            let (bytes, file) = (inputs.bytes(id), &inputs.files[unit.file]);
            // A file that a script names cannot be replaced.
            file.arguments.as_ref()?;
            let has_code = !wyrm_llvm::is_bitcode(bytes);
            let (ir, settings) = if has_code {
                let note =
                    |why| notes.push(format!("'{}' is linked as it is: {why}", inputs.name(id)));
                fat_object::extract(bytes)?.map(|it| (it.ir, it.settings)).map_err(note).ok()?
            } else {
                (bytes, job.compiler.settings_for(&file.path, unit.member.as_deref()))
            };
            let digest = Digest::of(&(Digest::of_bytes(ir), &settings));
            let (kept, summary, offers) = Default::default();
            Some(Module { ir, settings, digest, has_code, kept, summary, offers })
        };
        let modules = inputs.units.iter().map(module).collect();
        Self { job, inputs, modules, kept_bytes: AtomicUsize::new(0) }
    }

    pub fn optimizes(&self) -> bool {
        self.each().any(|(_, module)| module.settings.level != OptLevel::O0)
    }

    /// An object for each module that has none.
    pub fn compile_separately(&self) -> Result<PerUnit<Vec<u8>>, Error> {
        let bare = self.each().filter(|(_, module)| !module.has_code);
        let work = bare.map(|(unit, module)| (unit, Digest::of(&("alone", module.digest)), ()));
        self.compile(work.collect(), |_, (), _| Ok(()))
    }

    /// An object for each module that has none, or that takes or gives an offer.
    pub fn compile_together<'s>(
        &'s self,
        line: &'s Line,
    ) -> Result<Result<PerUnit<Vec<u8>>, Obstacle>, Error> {
        if let Some(obstacle) = &line.obstacle {
            return Ok(Err(obstacle.clone()));
        }
        self.summarize(|_, module| !module.has_code)?;
        let resolve = |symbols| Ok((Resolution::new(line, self.inputs, &symbols)?, symbols));
        let (resolution, symbols) = match self.symbols().and_then(resolve) {
            Ok(resolved) => resolved,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        self.summarize(|unit, module| module.has_code && resolution.loaded.contains(unit))?;
        let summaries: PerUnit<Summary> =
            self.modules.ids().map(|unit| self.summary(unit)).collect();
        let can_be_interposed = |offer: &Offer| {
            self.job.allows_interposition
                && !offer.is_bound
                && line.can_interpose(offer.is_function)
        };
        let market = Market::new(&resolution, &summaries, can_be_interposed);
        let plans: Vec<_> = (self.each().filter(|&(unit, _)| summaries[unit].is_some()))
            .map(|(unit, module)| {
                (unit, market.plan(unit, &symbols[unit], module.settings.level != OptLevel::O0))
            })
            .collect();
        self.compile_planned(plans, &summaries).map(Ok)
    }

    fn compile_planned(
        &self,
        plans: Vec<(UnitId, Plan)>,
        summaries: &PerUnit<Summary>,
    ) -> Result<PerUnit<Vec<u8>>, Error> {
        let summary = |unit| summaries[unit].as_ref().expect("a unit in a plan has a summary");
        let mut taken: IdVec<UnitId, Option<Digest>> = IdVec::filled(None, summaries.len());
        for &giver in plans.iter().flat_map(|(_, plan)| plan.imports.keys()) {
            taken[giver].get_or_insert_with(|| Digest::of_bytes(summary(giver).bodies));
        }
        let is_affected = |(unit, plan): &(UnitId, Plan)| {
            let gives = taken[*unit].is_some() && !summary(*unit).exports.is_empty();
            gives || !plan.imports.is_empty() || !self.module(*unit).has_code
        };
        let key = |unit, plan: &Plan| {
            let imports: Vec<_> =
                plan.imports.iter().map(|(&giver, names)| (taken[giver], names)).collect();
            Digest::of(&("together", self.module(unit).digest, imports, &plan.kept))
        };
        let work = plans
            .into_iter()
            .filter(is_affected)
            .map(|(unit, plan)| (unit, key(unit, &plan), plan));
        self.compile(work.collect(), |unit, plan: &Plan, program| {
            let offers = |&giver: &UnitId| {
                let read = || wyrm_llvm::read(summary(giver).bodies, &ReadOptions::default());
                let offers = self
                    .module(giver)
                    .offers
                    .get_or_init(|| read().map(Offers::new).map_err(|it| it.to_string()));
                offers.as_ref().map_err(Error::input(self.inputs.name(giver)))
            };
            offers::export(program, summary(unit));
            plan.apply(program, &plan.imports.keys().map(offers).collect::<Result<Vec<_>, _>>()?);
            Ok(())
        })
    }

    /// Compiles each unit of `work`, which has a key and what `adjust` needs to know.
    fn compile<T: Sync>(
        &self,
        work: Vec<(UnitId, Digest, T)>,
        adjust: impl Fn(UnitId, &T, &mut Program) -> Result<(), Error> + Sync,
    ) -> Result<PerUnit<Vec<u8>>, Error> {
        let tasks: Vec<_> = work
            .iter()
            .map(|&(unit, key, _)| Task { key, bytes: self.module(unit).ir.len() })
            .collect();
        let made = self.job.workers.run("Optimizing", &tasks, |index, parallel| {
            let (unit, _, ref detail) = work[index];
            let kept = lock(&self.module(unit).kept).take();
            let mut program = kept.map_or_else(|| self.read(unit, parallel), Ok)?;
            adjust(unit, detail, &mut program)?;
            let can_be_stored = !reads_files(&program);
            Ok(Made { bytes: self.object_of(unit, program, parallel)?, can_be_stored })
        })?;
        let mut objects = IdVec::filled(None, self.modules.len());
        work.iter().zip(made).for_each(|(&(unit, ..), object)| objects[unit] = Some(object));
        Ok(objects)
    }

    fn summarize(&self, is_wanted: impl Fn(UnitId, &Module) -> bool) -> Result<(), Error> {
        let wanted: Vec<_> =
            self.each().filter(|&(unit, module)| is_wanted(unit, module)).collect();
        let task = |(_, it): &(_, &Module)| Task {
            key: Digest::of(&("summary", it.digest)),
            bytes: it.ir.len(),
        };
        let tasks: Vec<_> = wanted.iter().map(task).collect();
        let summaries = self.job.workers.run("Reading", &tasks, |index, parallel| {
            let (unit, module) = wanted[index];
            let program = self.read(unit, parallel)?;
            // Only the assembler knows which symbols a module's assembly defines.
            let has_assembly = !program.module.assembly.is_empty() && !module.has_code;
            let object = has_assembly
                .then(|| self.object_of(unit, self.read(unit, parallel)?, parallel))
                .transpose()?;
            let symbols = match &object {
                Some(object) => {
                    symbols::of_elf(object).map_err(Error::input(self.inputs.name(unit)))?
                }
                None => symbols::of_module(&program.module),
            };
            let bytes = offers::summarize(&program, symbols, module.settings.level);
            let can_be_stored = !reads_files(&program);
            if self.kept_bytes.fetch_add(module.ir.len(), Ordering::Relaxed) < MAX_KEPT_BYTES {
                *lock(&module.kept) = Some(program);
            }
            Ok(Made { bytes, can_be_stored })
        })?;
        wanted.iter().zip(summaries).for_each(|((_, module), bytes)| _ = module.summary.set(bytes));
        Ok(())
    }

    /// Every unit's symbols, as the linker would see them.
    fn symbols(&self) -> Result<IdVec<UnitId, Vec<Symbol<'_>>>, Obstacle> {
        let of = |unit| match self.summary(unit) {
            Some(summary) => Ok(summary.symbols),
            None => symbols::of_elf(self.inputs.bytes(unit))
                .map_err(|_| format!("the file '{}'", self.inputs.name(unit))),
        };
        self.modules.ids().map(of).collect()
    }

    fn summary(&self, unit: UnitId) -> Option<Summary<'_>> {
        let bytes = self.modules[unit].as_ref()?.summary.get()?;
        Some(postcard::from_bytes(bytes).expect("this build of wyrm wrote the summary"))
    }

    fn read(&self, unit: UnitId, parallel: bool) -> Result<Program, Error> {
        let Module { ir, settings, .. } = self.module(unit);
        self.job.compiler.read(ir, settings, parallel).map_err(Error::input(self.inputs.name(unit)))
    }

    fn object_of(&self, unit: UnitId, program: Program, parallel: bool) -> Result<Vec<u8>, Error> {
        let compiled = self.job.compiler.compile(program, &self.module(unit).settings, parallel);
        compiled.map_err(Error::input(self.inputs.name(unit)))
    }

    fn module(&self, unit: UnitId) -> &Module<'a> {
        self.modules[unit].as_ref().expect("the unit holds IR")
    }

    fn each(&self) -> impl Iterator<Item = (UnitId, &Module<'a>)> {
        self.modules.iter().filter_map(|(unit, module)| Some((unit, module.as_ref()?)))
    }
}
