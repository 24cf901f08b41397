//! Lowers a `switch` to compares, bit tests and jump tables.
//!
//! Sorted cases are gathered into clusters: a dense run becomes a table, and a short run with few
//! targets becomes bit tests. A search tree, balanced by probability, then picks the cluster.
//!
//! A table is left as a `Switch` whose one operand is an `i64` index into its successors.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_ir::{Block, Builder, FnAttrs, FnFlags, Function, IntPredicate, Opcode, Type, Value};

use super::{chances, set_chances};

const MIN_TABLE_CASES: usize = 4;
/// The least share of a table's entries that are cases, in percent.
const DENSITY: i128 = 10;
const DENSITY_FOR_SIZE: i128 = 40;
const MAX_TABLE_ENTRIES: i128 = 1 << 24;
/// The compares that bit tests must save, for one, two and three targets.
const BIT_TEST_THRESHOLDS: [usize; 3] = [3, 5, 6];
/// This many clusters are tested one after another.
const MAX_CHAIN: usize = 3;

/// Consecutive values, read as signed, that go to one target.
#[derive(Clone, Copy)]
struct Case {
    values: Bounds,
    target: Block,
    chance: f32,
}

/// An inclusive range.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Bounds {
    low: i128,
    high: i128,
}

impl Bounds {
    fn len(self) -> i128 {
        self.high - self.low + 1
    }

    fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Compare,
    Bits,
    Table,
}

#[derive(Clone)]
struct Cluster {
    method: Method,
    cases: Range<usize>,
    values: Bounds,
    chance: f32,
}

/// A node of the search tree that has yet to be written.
struct Search {
    block: Block,
    clusters: Range<usize>,
    /// What is known about the value here.
    possible: Bounds,
    default_chance: f32,
}

struct Lowering<'a> {
    builder: Builder<'a>,
    value: Value,
    cases: Vec<Case>,
    default: Block,
    default_is_unreachable: bool,
}

pub fn lower(f: &mut Function, block: Block, attrs: &FnAttrs) {
    let density = match attrs.string("no-jump-tables") {
        Some("true") => None,
        _ if attrs.flags.contains(FnFlags::OPTSIZE) => Some(DENSITY_FOR_SIZE),
        _ => Some(DENSITY),
    };
    let switch = f.terminator(block);
    let (original, value) = (f[switch], f.operands(switch)[0]);
    let default = f.successors(block)[0];
    let default_is_unreachable =
        matches!(*f.insts(default), [only] if f.opcode(only) == Opcode::Unreachable);
    let chances: Vec<f32> = chances(f, block).collect();
    let targets = detour_phis(f, block);
    let mut cases: Vec<Case> = (f.operands(switch).iter().zip(&targets).zip(&chances).skip(1))
        .filter_map(|((&constant, &target), &chance)| {
            let at = i128::from(f.as_i64(constant)?);
            Some(Case { values: Bounds { low: at, high: at }, target, chance })
        })
        .collect();
    cases.sort_unstable_by_key(|case| case.values.low);
    cases.dedup_by(|next, case| {
        let continues = case.target == next.target && case.values.high + 1 == next.values.low;
        if continues {
            (case.values.high, case.chance) = (next.values.high, case.chance + next.chance);
        }
        continues
    });

    f.remove(switch);
    let possible = possible_values(f, value);
    let mut clusters = cluster(&cases, density);
    let mut builder = Builder::new(f, block);
    builder.inherit(&original);
    let mut lowering =
        Lowering { builder, value, cases, default: targets[0], default_is_unreachable };
    let default_chance = chances.first().copied().unwrap_or(1.0);
    let mut pending = vec![Search { block, clusters: 0..clusters.len(), possible, default_chance }];
    while let Some(search) = pending.pop() {
        lowering.builder.block = search.block;
        if search.clusters.len() <= MAX_CHAIN {
            lowering.chain(&mut clusters[search.clusters.clone()], &search);
        } else {
            pending.extend(lowering.bisect(&clusters, &search));
        }
    }
}

/// The switch's targets, with a block put in front of each that has phis. Any number of new
/// blocks can then branch there without touching the phis.
fn detour_phis(f: &mut Function, block: Block) -> Vec<Block> {
    let mut detours = FxHashMap::default();
    let mut targets = f.successors(block).to_vec();
    for target in &mut targets {
        if f.phis(*target).next().is_some() {
            *target = *detours.entry(*target).or_insert_with(|| {
                let detour = f.add_block();
                f.append_jump(detour, *target);
                f.rename_predecessor(*target, block, detour);
                detour
            });
        }
    }
    targets
}

fn possible_values(f: &Function, value: Value) -> Bounds {
    let inst = &f[value];
    match inst.opcode {
        Opcode::ZExt => Bounds { low: 0, high: (1 << f.ty(inst.arg(0)).bits()) - 1 },
        Opcode::And if let Some(mask @ 0..) = f.as_i64(inst.arg(1)) => {
            Bounds { low: 0, high: mask.into() }
        }
        _ => Bounds { low: -1 << (inst.ty.bits() - 1), high: (1 << (inst.ty.bits() - 1)) - 1 },
    }
}

/// Without a `density` there are no tables.
fn cluster(cases: &[Case], density: Option<i128>) -> Vec<Cluster> {
    let mut clusters = Vec::new();
    let mut start = 0;
    while start < cases.len() {
        let (bits, table) = (
            bit_test_length(&cases[start..]),
            density.map_or(0, |it| table_length(&cases[start..], it)),
        );
        let (method, len) = match bits.max(table) {
            0 => (Method::Compare, 1),
            longest if longest == bits => (Method::Bits, bits),
            longest => (Method::Table, longest),
        };
        let members = &cases[start..start + len];
        clusters.push(Cluster {
            method,
            cases: start..start + len,
            values: Bounds { low: members[0].values.low, high: members[len - 1].values.high },
            chance: members.iter().map(|case| case.chance).sum(),
        });
        start += len;
    }
    clusters
}

/// How many of the first cases are worth one table, or 0.
fn table_length(cases: &[Case], density: i128) -> usize {
    // A range counts for a few cases only: one compare handles it as well as a table.
    const MOST_PER_CASE: i128 = 16;
    // Looking further ahead than this past a thin stretch would take quadratic time.
    const PATIENCE: usize = 64;
    let (mut filled, mut best) = (0, 0);
    for (index, case) in cases.iter().enumerate() {
        let span = case.values.high - cases[0].values.low + 1;
        filled += case.values.len().min(MOST_PER_CASE);
        if span > MAX_TABLE_ENTRIES || index > best + PATIENCE {
            break;
        } else if filled * 100 >= span * density {
            best = index + 1;
        }
    }
    if best >= MIN_TABLE_CASES { best } else { 0 }
}

/// How many of the first cases are worth testing as bits of one word, or 0.
fn bit_test_length(cases: &[Case]) -> usize {
    let mut targets = SmallVec::<[Block; 4]>::new();
    let (mut compares, mut best) = (0, 0);
    for (index, case) in cases.iter().enumerate() {
        if !targets.contains(&case.target) {
            targets.push(case.target);
        }
        compares += if case.values.len() == 1 { 1 } else { 2 };
        match BIT_TEST_THRESHOLDS.get(targets.len() - 1) {
            Some(&threshold) if case.values.high - cases[0].values.low < 64 => {
                best = if compares >= threshold { index + 1 } else { best };
            }
            _ => break,
        }
    }
    best
}

impl Lowering<'_> {
    /// Splits a search where its two halves are about equally likely.
    fn bisect(&mut self, clusters: &[Cluster], search: &Search) -> [Search; 2] {
        let members = &clusters[search.clusters.clone()];
        let total: f32 = members.iter().map(|cluster| cluster.chance).sum();
        // Each half gets at least an eighth of the clusters, which bounds the depth.
        let least = members.len().div_ceil(8);
        let (mut count, mut below) = (0, 0.0);
        while count < least
            || count < members.len() - least && below + members[count].chance / 2.0 < total / 2.0
        {
            below += members[count].chance;
            count += 1;
        }
        let (pivot, middle) = (members[count].values.low, search.clusters.start + count);
        let default_chance = search.default_chance / 2.0;
        let halves = [
            (search.clusters.start..middle, Bounds { high: pivot - 1, ..search.possible }),
            (middle..search.clusters.end, Bounds { low: pivot, ..search.possible }),
        ]
        .map(|(clusters, possible)| Search {
            block: self.builder.add_block(),
            clusters,
            possible,
            default_chance,
        });
        let is_below = self.compare(IntPredicate::Slt, self.value, pivot);
        let chances = [below + default_chance, total - below + default_chance];
        self.branch(is_below, [halves[0].block, halves[1].block], chances);
        halves
    }

    /// Tests a few clusters in turn, the most likely first.
    fn chain(&mut self, clusters: &mut [Cluster], search: &Search) {
        if clusters.is_empty() {
            self.builder.jump(self.default);
        }
        clusters.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        let mut remaining = search.default_chance + clusters.iter().map(|c| c.chance).sum::<f32>();
        for (index, cluster) in clusters.iter().enumerate() {
            let is_last = index + 1 == clusters.len();
            let next = if is_last { self.default } else { self.builder.add_block() };
            remaining = (remaining - cluster.chance).max(search.default_chance);
            let mut values = cluster.values;
            // Starting from zero saves a subtraction. What it adds must belong to no other case.
            let is_first = cluster.cases.start == 0;
            match cluster.method {
                Method::Bits if is_first && values.low > 0 && values.high < 64 => values.low = 0,
                Method::Table if is_first && (1..=4).contains(&values.low) => values.low = 0,
                _ => {}
            }
            let is_certain =
                is_last && (self.default_is_unreachable || values.covers(search.possible));
            let cases = &self.cases[cluster.cases.clone()];
            let inside = match cluster.method {
                Method::Compare => cases[0].target,
                _ if is_certain => self.builder.block,
                _ => self.builder.add_block(),
            };
            let offset = self.offset(values, cluster.method);
            if !is_certain {
                let test = match values.len() {
                    1 => self.compare(IntPredicate::Eq, self.value, values.low),
                    len => self.compare(IntPredicate::Ule, offset, len - 1),
                };
                self.branch(test, [inside, next], [cluster.chance, remaining]);
            } else if cluster.method == Method::Compare {
                self.builder.jump(inside);
            }
            self.builder.block = inside;
            match cluster.method {
                Method::Compare => {}
                Method::Bits => self.test_bits(cluster, values, offset, search.default_chance),
                Method::Table => self.table(cluster, values, offset, search.default_chance),
            }
            self.builder.block = next;
        }
    }

    /// The value less the start of `values`, where that is needed.
    fn offset(&mut self, values: Bounds, method: Method) -> Value {
        if values.low == 0 || method == Method::Compare && values.len() == 1 {
            return self.value;
        }
        self.builder.binary_int(Opcode::Add, self.value, (-values.low) as i64)
    }

    fn test_bits(&mut self, cluster: &Cluster, values: Bounds, offset: Value, default_chance: f32) {
        let mut masks = SmallVec::<[(Block, u64, f32); 3]>::new();
        for case in &self.cases[cluster.cases.clone()] {
            let bits = (u64::MAX >> (64 - case.values.len())) << (case.values.low - values.low);
            match masks.iter_mut().find(|mask| mask.0 == case.target) {
                Some(mask) => (mask.1, mask.2) = (mask.1 | bits, mask.2 + case.chance),
                None => masks.push((case.target, bits, case.chance)),
            }
        }
        masks.sort_by(|a, b| b.2.total_cmp(&a.2));
        let ty = if values.len() <= 32 { Type::I32 } else { Type::I64 };
        let position = self.builder.resize(Opcode::ZExt, offset, ty);
        let mut remaining = cluster.chance + default_chance;
        for (index, &(target, bits, chance)) in masks.iter().enumerate() {
            let next =
                if index + 1 == masks.len() { self.default } else { self.builder.add_block() };
            let bits = self.builder.int(ty, bits as i64);
            let shifted = self.builder.binary(Opcode::LShr, bits, position);
            let bit = self.builder.binary_int(Opcode::And, shifted, 1);
            let is_set = self.compare(IntPredicate::Ne, bit, 0);
            remaining = (remaining - chance).max(default_chance);
            self.branch(is_set, [target, next], [chance, remaining]);
            self.builder.block = next;
        }
    }

    fn table(&mut self, cluster: &Cluster, values: Bounds, offset: Value, default_chance: f32) {
        let len = values.len() as usize;
        let mut targets = vec![self.default; len];
        let mut chances = vec![default_chance / (2 * len) as f32; len];
        for case in &self.cases[cluster.cases.clone()] {
            let start = (case.values.low - values.low) as usize;
            let entries = start..start + case.values.len() as usize;
            targets[entries.clone()].fill(case.target);
            chances[entries].fill(case.chance / case.values.len() as f32);
        }
        let index = self.builder.resize(Opcode::ZExt, offset, Type::I64);
        self.builder.terminate(Opcode::Switch, &[index], &targets);
        let block = self.builder.block;
        set_chances(&mut self.builder, block, &chances);
    }

    fn compare(&mut self, predicate: IntPredicate, value: Value, constant: i128) -> Value {
        let ty = self.builder.ty(value);
        let constant = self.builder.int(ty, constant as i64);
        self.builder.icmp(predicate, value, constant)
    }

    fn branch(&mut self, condition: Value, targets: [Block; 2], chances: [f32; 2]) {
        self.builder.branch(condition, targets[0], targets[1]);
        let block = self.builder.block;
        set_chances(&mut self.builder, block, &chances);
    }
}
