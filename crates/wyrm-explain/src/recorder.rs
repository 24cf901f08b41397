//! The observer that keeps a history of each function that is asked for.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use wyrm_dwarf::Sources;
use wyrm_ir::{Function, GlobalId, Module, Program};
use wyrm_opt::{Observer, Remark};

use crate::history::{History, Note, Subject};
use crate::page::Page;

#[derive(Default)]
pub struct Recorder {
    sources: OnceLock<Sources>,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    histories: BTreeMap<GlobalId, History>,
    module_passes: Vec<(&'static str, Duration)>,
    /// PTX counts files from 1.
    first_file: u32,
}

impl Recorder {
    /// The assembly must be written for this, in which the main file is number 0.
    pub const DWARF_VERSION: u16 = 5;

    /// Chooses the functions to watch: all, or those with this name in the source or as a symbol. If
    /// there are none, it returns the names of all. A program without locations is given some.
    pub fn start(&self, program: &mut Program, name: Option<&str>) -> Result<(), Vec<String>> {
        let sources =
            |program: &Program| Sources::new(&program.module.metadata, Some(Self::DWARF_VERSION));
        let sources = self.sources.get_or_init(|| {
            let synthetic = |program: &mut Program| {
                program.add_synthetic_locations();
                sources(program).expect("the locations have a unit")
            };
            sources(program).unwrap_or_else(|| synthetic(program))
        });
        let (module, mut record, mut others) = (&program.module, self.record(), Vec::new());
        record.first_file = (module.target.arch == wyrm_ir::target::Arch::Nvptx).into();
        for (global, f) in program.functions() {
            let history = History::new(Subject { module, global, f, sources });
            if name.is_none_or(|it| it == history.title || *it.as_bytes() == *history.symbol) {
                record.histories.insert(global, history);
            } else {
                others.push(history.title);
            }
        }
        if record.histories.is_empty() && name.is_some() { Err(others) } else { Ok(()) }
    }

    /// Writes the page. `main_source` is the text of the main file, if it is not to be read from disk.
    pub fn page(&self, title: &str, main_source: Option<&[u8]>, assembly: &[u8]) -> String {
        let Record { histories, module_passes, first_file } = &*self.record();
        Page {
            title,
            paths: self.sources.get().into_iter().flat_map(Sources::paths).collect(),
            main_source,
            histories: histories.values().filter(|it| !it.steps.is_empty()).collect(),
            module_passes,
            assembly: &String::from_utf8_lossy(assembly),
            first_file: *first_file,
        }
        .html()
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `note` is also told how many passes over the whole module have run.
    fn with_history(
        &self,
        module: &Module,
        (global, f): (GlobalId, &Function),
        note: impl FnOnce(&mut History, Subject, usize),
    ) {
        let Record { histories, module_passes, .. } = &mut *self.record();
        if let (Some(history), Some(sources)) = (histories.get_mut(&global), self.sources.get()) {
            note(history, Subject { module, global, f, sources }, module_passes.len());
        }
    }
}

impl Observer for Recorder {
    fn before_function(&self, module: &Module, function: (GlobalId, &Function)) {
        self.with_history(module, function, History::before_pass);
    }

    fn after_pass(
        &self,
        pass: &'static str,
        time: Duration,
        module: &Module,
        function: Option<(GlobalId, &Function)>,
    ) {
        match function {
            Some(it) => self.with_history(module, it, |to, it, _| to.after_pass(it, pass, time)),
            None => self.record().module_passes.push((pass, time)),
        }
    }

    fn after_stage(&self, stage: &'static str, time: Duration, global: GlobalId) {
        if let Some(history) = self.record().histories.get_mut(&global) {
            history.back_end.push((stage, time));
        }
    }

    fn remark(&self, module: &Module, function: (GlobalId, &Function), remark: &Remark) {
        self.with_history(module, function, |history, subject, _| {
            history.remarks.push(Note {
                step: history.steps.len(),
                is_missed: remark.is_missed,
                place: subject.places(remark.loc).next(),
                message: remark.message.to_string(),
            })
        });
    }
}
