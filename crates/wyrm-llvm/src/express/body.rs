//! A function's blocks, instructions and debug records.

use std::borrow::Cow;
use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wyrm_ir::debug::RecordKind;
use wyrm_ir::debug::expression::names_arguments;
use wyrm_ir::metadata::{DebugKind, Field, FieldValue, MetadataId, MetadataNode};
use wyrm_ir::{
    Block, Flags, FnFlags, Function, Grouped, Inst, Loc, Location, Module, Opcode, Type, Value,
};

use super::Graph;
use crate::vocabulary::flags_of;

/// The flags that LLVM allows on an instruction, or on the call that spells it.
pub fn flags(inst: &Inst, opcode: Opcode) -> Flags {
    let all = inst.flags & flags_of(opcode);
    if inst.ty.scalar().is_float() || opcode == Opcode::FCmp { all } else { all - Flags::FAST_MATH }
}

/// The attributes that spell the promises which an instruction carries.
pub fn promises(inst: &Inst) -> FnFlags {
    let mut attributes = FnFlags::empty();
    attributes.set(FnFlags::NOMERGE, inst.flags.contains(Flags::NOMERGE));
    attributes.set(FnFlags::CONVERGENT, inst.flags.contains(Flags::CONVERGENT));
    attributes.set(FnFlags::STRICTFP, inst.flags.contains(Flags::STRICT_FP));
    attributes
}

/// LLVM has no upper half of a product, only the whole. Values keep their ids.
pub fn without_lowered_opcodes(function: &Function) -> Cow<'_, Function> {
    let mut copy = Cow::Borrowed(function);
    for block in function.blocks() {
        for (position, &value) in function.insts(block).iter().enumerate().rev() {
            let inst = function[value];
            let extension = match inst.opcode {
                Opcode::MulHighS => Opcode::SExt,
                Opcode::MulHighU => Opcode::ZExt,
                _ => continue,
            };
            let (f, bits) = (copy.to_mut(), inst.ty.scalar_bits());
            let wide = inst.ty.with_scalar(Type::int(2 * bits));
            let amount = f.int(wide, bits.into());
            let mut step =
                |op, operands: &[_]| f.create(Inst::new(op, wide, operands).at(inst.loc));
            let [a, b] = inst.args().map(|operand| step(extension, &[operand]));
            let product = step(Opcode::Mul, &[a, b]);
            let high = step(Opcode::LShr, &[product, amount]);
            f.insert(block, position, &[a, b, product, high]);
            f[value] = Inst::new(Opcode::Trunc, inst.ty, &[high]).at(inst.loc);
        }
    }
    copy
}

/// A `#dbg_declare`, a `#dbg_value` or a `#dbg_label`.
pub struct DebugRecord {
    pub kind: RecordKind,
    pub variable: MetadataId,
    pub location: MetadataId,
    pub expression: MetadataId,
    /// If there are none, it is `poison`.
    pub values: SmallVec<[Value; 2]>,
    /// Whether the values are in a `DIArgList`.
    pub is_list: bool,
}

/// Asking for a node twice gives the same one.
pub struct Body<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    /// The source of every edge into each block.
    edges: Grouped<Block, Block>,
    /// The nodes made for inlined calls, and for alias scopes and their domains.
    call_sites: RefCell<FxHashMap<Loc, MetadataId>>,
    pub(super) scopes: RefCell<FxHashMap<u32, MetadataId>>,
}

impl<'a> Body<'a> {
    /// `function` has been through [`without_lowered_opcodes`].
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let edges = function
            .blocks()
            .flat_map(|block| function.successors(block).iter().map(move |&to| (to, block)));
        let edges = Grouped::new(function.block_count(), &edges.collect::<Vec<_>>());
        let (call_sites, scopes) = Default::default();
        Self { module, function, edges, call_sites, scopes }
    }

    /// The blocks that have not been deleted.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + use<'a> {
        let function = self.function;
        function.blocks().filter(|&block| !function.insts(block).is_empty())
    }

    /// Whether an entry of a block is an instruction of LLVM's. Its records count in any case.
    pub fn is_written(&self, inst: Value) -> bool {
        let function = self.function;
        // LLVM wants a lifetime marker to name its object directly.
        let is_stray_marker = function[inst].intrinsic().is_some_and(|i| i.is_lifetime_marker())
            && function.opcode(function.resolve(function[inst].arg(0))) != Opcode::Alloca;
        !function.opcode(inst).is_dead() && !is_stray_marker
    }

    /// LLVM's phis have an entry for each edge. One without a value is `poison`.
    pub fn incoming(&self, phi: Value) -> impl Iterator<Item = (Block, Option<Value>)> {
        let mut known: SmallVec<[_; 8]> = self.function.incoming(phi).collect();
        known.sort_unstable();
        self.edges[self.function.block_of(phi)].iter().map(move |&from| {
            let index = known.binary_search_by_key(&from, |&(block, _)| block);
            (from, index.ok().map(|index| known[index].1))
        })
    }

    /// LLVM wants a location on every call that it might inline.
    pub fn location(&self, inst: Value) -> Option<Location> {
        let (debug, inst) = (&self.function.debug, &self.function[inst]);
        let unknown = Location::new(0, 0, debug.subprogram?);
        debug.location(inst.loc).copied().or(inst.opcode.is_call().then_some(unknown))
    }

    /// The distinct node of an inlined call.
    pub fn call_site(&self, graph: &mut Graph, innermost: Loc) -> Option<MetadataId> {
        let mut known = self.call_sites.borrow_mut();
        let (mut new_sites, mut loc) = (Vec::new(), innermost);
        while let Some(site) = self.function.debug.location(loc)
            && !known.contains_key(&loc)
        {
            new_sites.push((loc, site));
            loc = site.inlined_at;
        }
        for (loc, site) in new_sites.into_iter().rev() {
            let node = location_node(site, known.get(&site.inlined_at).copied(), true);
            known.insert(loc, graph.distinct(|_| node));
        }
        known.get(&innermost).copied()
    }

    pub fn location_node(&self, graph: &mut Graph, location: &Location) -> MetadataId {
        let site = self.call_site(graph, location.inlined_at);
        graph.intern(location_node(location, site, false))
    }

    /// The records that stand before `inst`.
    pub fn records(&self, graph: &mut Graph, inst: Value) -> Vec<DebugRecord> {
        let debug = &self.function.debug;
        let records = debug.records_before(inst).iter().filter(|record| {
            debug.subprogram.is_some()
                && !matches!(record.kind, RecordKind::Lags(_) | RecordKind::CatchesUp(_))
        });
        let expressed = records.filter_map(|record| {
            let location = self.location_node(graph, debug.location(record.loc)?);
            let mut record = record.clone();
            self.function.refresh(&mut record);
            Some(DebugRecord {
                kind: record.kind,
                variable: record.variable,
                location,
                is_list: record.values.len() > 1 || names_arguments(&record.expression),
                expression: graph.intern(MetadataNode::Expression(record.expression.into())),
                values: record.values,
            })
        });
        expressed.collect()
    }
}

fn location_node(at: &Location, site: Option<MetadataId>, distinct: bool) -> MetadataNode {
    let place = [(Field::Line, at.line), (Field::Column, at.column)];
    let place = place.map(|(field, number)| (field, FieldValue::Number(number.into())));
    let site = site.map(|site| (Field::InlinedAt, site.into()));
    let fields = place.into_iter().chain([(Field::Scope, at.scope.into())]).chain(site);
    MetadataNode::debug(DebugKind::Location, distinct, fields)
}
