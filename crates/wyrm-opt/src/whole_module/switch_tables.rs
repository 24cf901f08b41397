//! Turns a switch that only chooses constants into loads from tables.
//!
//! This runs serially, because each table is a new global.

use wyrm_ir::{
    Block, Builder, Cfg, Data, Edges, FnFlags, Function, Global, GlobalId, GlobalKind, Inst, Int,
    IntPredicate, Linkage, Module, Opcode, Program, Relocation, RelocationTarget, Type,
    UnnamedAddr, Value, Variable,
};

const MIN_CASES: usize = 4;
const MAX_CASES: usize = 1024;
const MAX_PHIS: usize = 3;

/// A switch whose cases all come to `join` with constants for its phis.
struct Choice {
    block: Block,
    join: Block,
    first: Int,
    /// For each key from `first` on, the block from which it enters `join`.
    sources: Vec<Block>,
}

pub(crate) fn run(program: &mut Program) {
    for global in program.module.globals.ids() {
        let Some(mut f) = program.bodies[global].take() else { continue };
        let attrs = &program.module.signatures[f.signature].attrs;
        if !attrs.flags.contains(FnFlags::OPTNONE) && attrs.string("no-jump-tables") != Some("true")
        {
            let mut changed = false;
            for block in f.blocks() {
                if let Some(choice) = Choice::at(&program.module, &f, block) {
                    choice.apply(program, &mut f);
                    changed = true;
                }
            }
            if changed {
                f.compact(Cfg::new(&f).order());
            }
        }
        program.bodies[global] = Some(f);
    }
}

impl Choice {
    fn at(module: &Module, f: &Function, block: Block) -> Option<Self> {
        let targets =
            Some(f.successors(block)).filter(|t| (MIN_CASES + 1..=MAX_CASES).contains(&t.len()))?;
        let switch = Some(f.terminator(block)).filter(|&inst| f.opcode(inst) == Opcode::Switch)?;
        // Where an edge ends up, and the block that it arrives from.
        let follow = |target: Block| match *f.insts(target) {
            [only] if f.opcode(only) == Opcode::Jump => (f.successors(target)[0], target),
            _ => (target, block),
        };
        let join = follow(targets[1]).0;
        let is_entry = |value: Value| match f[value].global() {
            Some((global, _)) => {
                f.ty(value) == Type::PTR && module.globals[global].thread_local.is_none()
            }
            None => f.as_u64(value).is_some(),
        };
        let source_of = |target| {
            let (end, from) = follow(target);
            (end == join
                && f.phis(join).all(|phi| f.incoming_from(phi, from).is_some_and(is_entry)))
            .then_some(from)
        };
        if !(1..=MAX_PHIS).contains(&f.phis(join).count())
            || f.ty(f.operands(switch)[0]).bits() > 64
        {
            return None;
        }
        let cases = f.operands(switch).iter().zip(targets).skip(1);
        let cases: Vec<(Int, Block)> = cases
            .map(|(&case, &target)| f.as_int(case).zip(source_of(target)))
            .collect::<Option<_>>()?;
        let keys = || cases.iter().map(|&(key, _)| key);
        let first = keys().min_by_key(|key| key.signed())?;
        let span = keys().map(|key| (key - first).unsigned()).max()?;
        let len = (span < 3 * cases.len() as u128).then_some(span as usize + 1)?;
        let mut sources =
            vec![if len == cases.len() { block } else { source_of(targets[0])? }; len];
        cases.iter().for_each(|&(key, from)| sources[(key - first).unsigned() as usize] = from);
        Some(Self { block, join, first, sources })
    }

    fn apply(self, program: &mut Program, f: &mut Function) {
        let (switch, default) = (f.terminator(self.block), f.successors(self.block)[0]);
        let (key, loc, lookup) = (f.operands(switch)[0], f[switch].loc, f.add_block());
        let ty = f.ty(key);
        let (bias, last) = (f.int_value(ty, -self.first), f.int(ty, self.sources.len() as i64 - 1));
        let offset = f.create(Inst::new(Opcode::Add, ty, &[key, bias]).at(loc));
        let is_inside = f.create(Inst::icmp(IntPredicate::Ule, Type::I1, offset, last).at(loc));
        f.insert(self.block, f.insts(self.block).len() - 1, &[offset, is_inside]);

        let mut b = Builder::new(f, lookup);
        b.loc = loc;
        let index = b.cast(Opcode::ZExt, offset, Type::I64);
        for phi in b.phis(self.join).collect::<Vec<_>>() {
            let entries: Vec<_> =
                self.sources.iter().filter_map(|&from| b.incoming_from(phi, from)).collect();
            let ty = b.ty(phi);
            let (table, stored) = add_table(program, &b, ty, &entries);
            let table = b.global(Type::PTR, table, 0);
            let address = b.emit(Inst::ptr_add(Type::PTR, table, index, stored.bits() / 8));
            let entry = b.load(stored, address, program.module.types.align(stored));
            let entry = b.resize(Opcode::SExt, entry, ty);
            b.add_incoming(phi, lookup, entry);
        }
        b.jump(self.join);
        for &source in self.sources.iter().filter(|&&source| source != self.block) {
            f.skip_assignments(source, lookup);
        }
        if default != self.join {
            f.remove_predecessor(self.join, self.block);
        }
        let branch = Inst::new(Opcode::Branch, Type::VOID, &[is_inside]);
        f.set_terminator(self.block, branch, Edges::to(&[lookup, default]));
    }
}

/// A constant array of `entries`, and the narrowest element type that holds them all.
fn add_table(program: &mut Program, f: &Function, ty: Type, entries: &[Value]) -> (GlobalId, Type) {
    let fits = |narrow: &Type| {
        let unused = 64 - narrow.bits();
        entries.iter().all(|&entry| f.as_i64(entry).is_some_and(|n| n << unused >> unused == n))
    };
    let narrowest = [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().find(fits);
    let stored = narrowest.filter(|_| ty.is_int()).unwrap_or(ty);
    let mut data = Data::default();
    for &entry in entries {
        if let Some((global, addend)) = f[entry].global() {
            let (offset, target) = (data.bytes.len() as u64, RelocationTarget::Global(global));
            data.relocations.push(Relocation {
                offset,
                size: 8,
                target,
                addend,
                relative_to: None,
            });
        }
        data.bytes
            .extend(&f.as_i64(entry).unwrap_or(0).to_le_bytes()[..stored.bits() as usize / 8]);
    }
    let types = &program.module.types;
    let ty = types.array(stored, entries.len() as u64).expect("a table is small");
    let variable = Variable {
        ty,
        initializer: Some(data),
        constant: true,
        externally_initialized: false,
        debug: Vec::new(),
    };
    let table = Global {
        linkage: Linkage::Private,
        dso_local: true,
        unnamed_addr: UnnamedAddr::Global,
        align: Some(types.align(stored)),
        ..Global::new(b"", GlobalKind::Variable(variable))
    };
    (program.add_global(table), stored)
}
