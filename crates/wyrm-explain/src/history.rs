//! One function after each pass. Most lines outlive many passes, so each is kept once.

use std::time::Duration;

use rustc_hash::FxHashMap;
use wyrm_dwarf::Sources;
use wyrm_ir::metadata::Field;
use wyrm_ir::{Cfg, Function, GlobalId, Loc, Module};
use wyrm_llvm::{list, without_lowered_opcodes};

use crate::names::Names;

/// The number of a file, and a line in it.
pub type Place = [u32; 2];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub name: u32,
    pub text: String,
    /// Its own, and then those of the calls that it was inlined at.
    pub places: Vec<Place>,
}

#[derive(Clone, PartialEq)]
pub struct ListedBlock {
    pub name: u32,
    pub successors: Vec<u32>,
    /// Numbers in [`History::lines`].
    pub lines: Vec<usize>,
}

#[derive(Clone, PartialEq)]
pub struct Listing {
    pub header: String,
    pub blocks: Vec<ListedBlock>,
}

pub struct Step {
    pub pass: &'static str,
    pub time: Option<Duration>,
    /// `None` if nothing changed.
    pub listing: Option<Listing>,
}

pub struct Note {
    pub step: usize,
    pub is_missed: bool,
    pub place: Option<Place>,
    pub message: String,
}

#[derive(Default)]
pub struct History {
    pub symbol: Box<[u8]>,
    /// What the source calls it.
    pub title: String,
    pub start: Option<Place>,
    pub lines: FxHashMap<Line, usize>,
    pub steps: Vec<Step>,
    pub remarks: Vec<Note>,
    pub back_end: Vec<(&'static str, Duration)>,
    /// How many passes over the whole module had run when it was last listed.
    module_passes: usize,
    names: Names,
    lasting_ids: usize,
}

/// A function as it stands.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub module: &'a Module,
    pub global: GlobalId,
    pub f: &'a Function,
    pub sources: &'a Sources,
}

impl Subject<'_> {
    pub fn places(&self, loc: Loc) -> impl Iterator<Item = Place> {
        let debug = &self.f.debug;
        std::iter::successors(debug.location(loc), |it| debug.location(it.inlined_at))
            .filter(|it| it.line > 0)
            .map(|it| [self.sources.file_of(&self.module.metadata.nodes[it.scope]), it.line])
    }
}

impl History {
    pub fn new(Subject { module, global, f, sources }: Subject) -> Self {
        let (symbol, nodes) = (module.globals[global].name.clone(), &module.metadata.nodes);
        let subprogram = f.debug.subprogram.map(|id| &nodes[id]);
        let title = subprogram.and_then(|it| nodes[it.node(Field::Name)?].as_string());
        let start = subprogram.map(|it| [sources.file_of(it), it.number(Field::Line) as u32]);
        let title = String::from_utf8_lossy(title.unwrap_or(&symbol)).into_owned();
        Self { symbol, title, start: start.filter(|it| it[1] > 0), ..Self::default() }
    }

    pub fn before_pass(&mut self, subject: Subject, module_passes: usize) {
        self.lasting_ids = 0;
        let is_stale = std::mem::replace(&mut self.module_passes, module_passes) != module_passes;
        let pass = if self.steps.is_empty() { "input" } else { "whole module" };
        if let listing @ Some(_) = self.look(subject, is_stale || self.steps.is_empty()) {
            self.steps.push(Step { pass, time: None, listing });
        }
    }

    pub fn after_pass(&mut self, subject: Subject, pass: &'static str, time: Duration) {
        let listing = self.look(subject, true);
        self.steps.push(Step { pass, time: Some(time), listing });
    }

    /// Brings the names up to date, and gives the listing if it is new.
    fn look(&mut self, subject: Subject, may_differ: bool) -> Option<Listing> {
        let f = &*without_lowered_opcodes(subject.f);
        let cfg = Cfg::new(f);
        self.names.follow(f, cfg.order(), self.lasting_ids);
        self.lasting_ids = subject.f.value_count();
        if !may_differ {
            return None;
        }
        let Names { values, blocks, .. } = &self.names;
        let (header, mut texts) = list(subject.module, subject.global, f, values, blocks);
        let list_block = |&block| {
            let lines = f.insts(block).iter().filter_map(|&inst| {
                let places = subject.places(f[inst].loc).collect();
                let line = Line { name: values[inst], text: texts[inst].take()?, places };
                let count = self.lines.len();
                Some(*self.lines.entry(line).or_insert(count))
            });
            let successors = f.successors(block).iter().map(|&it| blocks[it]).collect();
            ListedBlock { name: blocks[block], successors, lines: lines.collect() }
        };
        let listing = Listing { header, blocks: cfg.order().iter().map(list_block).collect() };
        let last = self.steps.iter().rev().find_map(|it| it.listing.as_ref());
        (last != Some(&listing)).then_some(listing)
    }
}
