//! Makes a narrow counter that indexes memory as wide as a pointer.
//!
//! `i = phi(start, i + step)`, where the sum does not wrap, becomes the truncation of a 64-bit
//! counter, so its extensions cost nothing. An index `i + k` with an invariant `k` is widened too,
//! and `k` then moves into the base address, before the loop.

use wyrm_analysis::{Loop, Loops};
use wyrm_ir::{Block, Flags, Function, IdVec, Inst, Opcode, Type, Value};

use super::{preheader, with_preheaders};
use crate::unit::Unit;

struct Widener<'a> {
    f: &'a mut Function,
    loops: &'a Loops,
    id: Loop,
    preheader: Block,
}

pub(crate) fn run(unit: &mut Unit) -> bool {
    let Some(flow) = with_preheaders(unit) else { return false };
    let loops = flow.loops();
    // The wide twin of each counter that has one.
    let mut twins = IdVec::<Value, Option<Value>>::default();
    for id in loops.iter() {
        let Some(preheader) = preheader(unit.f, &flow.cfg, loops, id) else { continue };
        let mut widener = Widener { f: unit.f, loops, id, preheader };
        for &block in loops.own_blocks(id) {
            widener.visit(block, &mut twins);
        }
    }
    let changed = !twins.is_empty();
    if changed {
        unit.f.sweep();
    }
    changed
}

impl Widener<'_> {
    fn is_invariant(&self, value: Value) -> bool {
        !self.loops.contains(self.id, self.f.block_of(value))
    }

    /// The value that a chain of phis with one operand stands for, as rotation leaves them.
    fn plain(&self, mut value: Value) -> Value {
        while let (Opcode::Phi, &[only]) = (self.f.opcode(value), self.f.operands(value)) {
            value = only;
        }
        value
    }

    /// `(a, k)` if `value` is `a + k` or `a - k` for an invariant `k`, and does not wrap.
    fn as_step(&self, value: Value) -> Option<(Value, Value)> {
        let inst = &self.f[value];
        let is_step =
            matches!(inst.opcode, Opcode::Add | Opcode::Sub) && inst.flags.contains(Flags::NSW);
        let [a, b] =
            is_step.then(|| inst.args().map(|operand| self.plain(self.f.resolve(operand))))?;
        match (self.is_invariant(a), self.is_invariant(b)) {
            (false, true) => Some((a, b)),
            (true, false) if inst.opcode == Opcode::Add => Some((b, a)),
            _ => None,
        }
    }

    fn visit(&mut self, block: Block, twins: &mut IdVec<Value, Option<Value>>) {
        let is_indexing = |&inst: &Value| {
            self.f.opcode(inst) == Opcode::PtrAdd
                && self.f.ty(inst) == Type::PTR
                && !self.f.is_constant(self.f[inst].arg(1))
        };
        for element in self.f.insts(block).iter().copied().filter(is_indexing).collect::<Vec<_>>() {
            let index = self.f[self.f[element].arg(1)];
            if index.opcode == Opcode::SExt
                || index.opcode == Opcode::ZExt && index.flags.contains(Flags::NNEG)
            {
                self.rewrite(element, self.plain(index.arg(0)), twins);
            }
        }
    }

    fn rewrite(&mut self, element: Value, index: Value, twins: &mut IdVec<Value, Option<Value>>) {
        if let Some(wide) = self.twin(index, twins) {
            return self.f[element].set_arg(1, wide);
        }
        let (inst, opcode) = (self.f[element], self.f.opcode(index));
        let Some((counter, k)) = self.as_step(index).filter(|_| self.is_invariant(inst.arg(0)))
        else {
            return;
        };
        let Some(wide) = self.twin(counter, twins) else { return };
        let mut k = self.before_loop(Inst::new(Opcode::SExt, Type::I64, &[k]));
        if opcode == Opcode::Sub {
            let zero = self.f.zero(Type::I64);
            k = self.before_loop(Inst::new(Opcode::Sub, Type::I64, &[zero, k]));
        }
        let base = self.before_loop(Inst::ptr_add(inst.ty, inst.arg(0), k, inst.scale()));
        self.f[element] = Inst::ptr_add(inst.ty, base, wide, inst.scale()).inheriting(&inst);
    }

    fn before_loop(&mut self, inst: Inst) -> Value {
        let loc = self.f.location_in(self.preheader);
        let value = self.f.create(inst.at(loc));
        self.f.insert_before_terminator(self.preheader, value);
        value
    }

    /// The wide form of a counter of this loop or of its next value, made on first use.
    fn twin(&mut self, narrow: Value, twins: &mut IdVec<Value, Option<Value>>) -> Option<Value> {
        if twins.get(narrow).copied().flatten().is_none() {
            let phi = self.as_step(narrow).map_or(narrow, |(phi, _)| phi);
            self.widen(phi, twins);
        }
        twins.get(narrow).copied().flatten()
    }

    /// Adds a wide counter, and turns the old phi and its sum into truncations of it.
    fn widen(&mut self, phi: Value, twins: &mut IdVec<Value, Option<Value>>) -> Option<()> {
        let (header, old) = (self.loops.header(self.id), self.f[phi]);
        if old.opcode != Opcode::Phi
            || self.f.block_of(phi) != header
            || twins.get(phi).is_some_and(Option::is_some)
        {
            return None;
        }
        let start = self.f.incoming_from(phi, self.preheader)?;
        let mut others = self.f.incoming(phi).filter(|&(from, _)| from != self.preheader);
        let next = self.plain(others.next()?.1);
        let is_regular = others.all(|(_, value)| self.plain(value) == next);
        drop(others);
        let (_, step) = self.as_step(next).filter(|&(counter, _)| is_regular && counter == phi)?;

        let [start, step] = [start, step].map(|narrow| match self.f.as_i64(self.plain(narrow)) {
            Some(constant) => self.f.int(Type::I64, constant),
            None => self.before_loop(Inst::new(Opcode::SExt, Type::I64, &[narrow])),
        });
        let (wide, sum) = (self.f.create(old), self.f[next]);
        let wide_sum = Inst::new(sum.opcode, Type::I64, &[wide, step]).with_flags(Flags::NSW);
        let wide_next = self.f.create(wide_sum.inheriting(&sum));
        let blocks = self.f.phi_blocks(phi).to_vec();
        let values: Vec<_> =
            blocks.iter().map(|&b| if b == self.preheader { start } else { wide_next }).collect();
        self.f[wide] = self.f.make_phi(Type::I64, &blocks, &values).inheriting(&old);

        let truncation = |wide| Inst::new(Opcode::Trunc, old.ty, &[wide]).with_flags(Flags::NSW);
        let home = self.f.block_of(next);
        let position = self.f.insts(home).iter().rposition(|&inst| inst == next)?;
        self.f.insert(home, position, &[wide_next]);
        self.f[next] = truncation(wide_next).inheriting(&sum);
        let loc = self.f.location_in(header);
        let narrow = self.f.create(truncation(wide).at(loc));
        self.f.insert(header, 0, &[wide]);
        self.f.insert(header, self.f.phi_count(header), &[narrow]);
        self.f.replace(phi, narrow);
        for (narrow, wide) in [(phi, wide), (narrow, wide), (next, wide_next)] {
            *twins.entry(narrow) = Some(wide);
        }
        Some(())
    }
}
