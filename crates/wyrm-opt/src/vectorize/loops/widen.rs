//! Writes the vector loop.
//!
//! Loads and stores are written in their order. Everything else is written when first needed, and
//! only as wide as its user needs, so that arithmetic on bytes which C promoted to `int` goes back
//! to being narrow.

use rustc_hash::FxHashMap;
use wyrm_ir::{
    Align, Block, Builder, Costs, Function, Inst, Intrinsic, Legality, Loc, Opcode, Type, Value,
};

use super::reduction::{Form, Reduction, distance};
use super::remarks::Obstacle;
use super::shape::{Access, Shape};
use crate::loops::first_value;
use crate::vectorize::{insert, lane_operands, shuffle, shuffle_pair, splat, widened};

/// The counter, the compare and the branch.
const LOOP_OVERHEAD: u32 = 2;

/// Values of the scalar loop, each with the value that stands for it.
pub type Replacements = Vec<(Value, Value)>;

pub struct Widener<'a> {
    pub b: Builder<'a>,
    pub shape: &'a Shape,
    pub lanes: u32,
    /// How many iterations are done when the vector body starts.
    pub counter: Value,
    costs: Costs,
    pub checks: Block,
    pub setup: Block,
    pub body: Block,
    /// The vector of a value's low bits, by their number.
    vectors: FxHashMap<(Value, u32), Value>,
    firsts: FxHashMap<Value, Value>,
    /// The recurrences that have been started on. To meet one again is to have found a cycle.
    started: Vec<Value>,
}

/// The vectors that the code after the loop needs.
pub struct Results {
    accumulators: Vec<Value>,
    /// What each recurrence takes its next values from.
    sources: Vec<Value>,
    /// `None` for an output that is computed from the count.
    outputs: Vec<Option<Value>>,
}

impl<'a> Widener<'a> {
    /// Adds blocks that nothing leads to yet.
    pub fn new(f: &'a mut Function, costs: Costs, shape: &'a Shape, lanes: u32) -> Self {
        let [checks, setup, body] = [(); 3].map(|()| f.add_block());
        let mut b = Builder::new(f, body);
        b.loc = b[b.terminator(shape.block)].loc;
        let zero = b.int(Type::I64, 0);
        let counter = b.phi(Type::I64, &[setup], &[zero]);
        let (vectors, firsts, started) = Default::default();
        Self { b, shape, lanes, counter, costs, checks, setup, body, vectors, firsts, started }
    }

    pub fn discard(mut self) {
        for block in [self.checks, self.setup, self.body] {
            self.b.delete_block(block);
        }
    }

    /// Gives what is written next the place of `original`, if it has one. Returns the place before.
    pub fn locate_at(&mut self, original: Value) -> Loc {
        let own = Some(self.b[original].loc).filter(|&loc| loc != Loc::NONE).unwrap_or(self.b.loc);
        std::mem::replace(&mut self.b.loc, own)
    }

    fn at<T>(&mut self, block: Block, write: impl FnOnce(&mut Self) -> T) -> T {
        let current = std::mem::replace(&mut self.b.block, block);
        let result = write(self);
        self.b.block = current;
        result
    }

    /// The value of an induction, or of something computed from inductions, in the first iteration.
    pub fn first(&mut self, value: Value) -> Value {
        let (&Shape { block: own, preheader, .. }, checks) = (self.shape, self.checks);
        let first = || first_value(&mut self.b, value, &|block| block == own, preheader, checks);
        *self.firsts.entry(value).or_insert_with(first)
    }

    /// The value that grows by `stride`, after `iterations`.
    pub fn advanced(&mut self, value: Value, stride: i64, iterations: Value) -> Value {
        let (first, ty) = (self.first(value), self.b.ty(value));
        if ty.is_ptr() {
            let index = if stride < 0 {
                self.b.binary_int(Opcode::Mul, iterations, -1)
            } else {
                iterations
            };
            return self.b.emit(Inst::ptr_add(ty, first, index, stride.unsigned_abs() as u32));
        }
        let iterations = self.b.resize(Opcode::ZExt, iterations, ty);
        let distance = self.b.binary_int(Opcode::Mul, iterations, stride);
        self.b.binary(Opcode::Add, first, distance)
    }

    /// A value that has a stride, after `iterations`. It is worked out from the counters, since it may
    /// be poison in the first iteration and yet not in this one.
    fn in_iteration(&mut self, value: Value, iterations: Value) -> Value {
        let mut inst = self.b[value];
        if self.b.block_of(value) != self.shape.block {
            return value;
        } else if inst.opcode == Opcode::Phi {
            return self.advanced(
                value,
                self.shape.stride(&self.b, value).unwrap_or(0),
                iterations,
            );
        }
        for index in 0..self.b.operands(value).len() {
            inst.set_arg(index, self.in_iteration(inst.arg(index), iterations));
        }
        self.b.emit(inst)
    }

    /// Writes all of the body but its end, and fails unless that beats the scalar loop.
    pub fn write_if_cheaper(&mut self) -> Result<Results, Obstacle> {
        let results = self.write_body().ok_or_else(|| self.shape.obstacle(&self.b))?;
        let cost =
            |block| self.b.insts(block).iter().map(|&it| self.costs.of(&self.b, it)).sum::<u32>();
        // The checks and the remainder need a clear gain to pay for them.
        let limit = 4 * self.lanes * cost(self.shape.block);
        (5 * (cost(self.body) + LOOP_OVERHEAD) <= limit)
            .then_some(results)
            .ok_or(Obstacle::Unprofitable)
    }

    /// `None` if something has no vector form.
    fn write_body(&mut self) -> Option<Results> {
        let shape = self.shape;
        for &access in &shape.accesses {
            self.access(access)?;
        }
        let accumulators =
            shape.reductions.iter().map(|it| self.reduce(it)).collect::<Option<_>>()?;
        let sources = shape.recurrences.iter().map(|&phi| {
            self.whole(phi)?;
            self.whole(self.b.incoming_from(phi, shape.block)?)
        });
        let sources = sources.collect::<Option<_>>()?;
        let outputs = shape.outputs.iter().map(|&output| match shape.stride(&self.b, output) {
            Some(_) => Some(None),
            None => self.whole(output).map(Some),
        });
        Some(Results { accumulators, sources, outputs: outputs.collect::<Option<_>>()? })
    }

    /// After `done` iterations: what each phi other than an induction resumes with, and
    /// the last value of each output.
    pub fn finish(&mut self, results: &Results, done: Value) -> (Replacements, Replacements) {
        let shape = self.shape;
        let (mut resumed, mut finals) = (Vec::new(), Vec::new());
        for (&phi, &source) in shape.recurrences.iter().zip(&results.sources) {
            resumed.push((phi, self.lane(source, self.lanes - 1)));
        }
        for (reduction, &accumulator) in shape.reductions.iter().zip(&results.accumulators) {
            let start = self.first(reduction.phi);
            let total = reduction.finish(&mut self.b, accumulator, start);
            resumed.push((reduction.phi, total));
            finals.push((reduction.result, total));
        }
        let last = self.b.binary_int(Opcode::Add, done, -1);
        for (&output, &vector) in shape.outputs.iter().zip(&results.outputs) {
            let value = match vector {
                Some(vector) => self.lane(vector, self.lanes - 1),
                None => self.in_iteration(output, last),
            };
            finals.push((output, value));
        }
        (resumed, finals)
    }

    fn access(&mut self, access: Access) -> Option<()> {
        let inst = self.b[access.inst];
        let loc = self.locate_at(access.inst);
        if inst.opcode == Opcode::Store {
            let vector = self.whole(inst.arg(1))?;
            self.store(access, vector);
        } else {
            let vector = self.load(access, self.vector_of(inst.ty)?);
            self.vectors.insert((access.inst, inst.ty.bits()), vector);
        }
        self.b.loc = loc;
        Some(())
    }

    fn load(&mut self, access: Access, ty: Type) -> Value {
        let (inst, lanes) = (self.b[access.inst], self.lanes);
        if access.stride == 0 {
            // The checks show that no store of the loop touches it.
            let address = self.first(inst.arg(0));
            return self.at(self.setup, |this| {
                let scalar = this.b.load(inst.ty, address, inst.align());
                splat(&mut this.b, scalar, lanes)
            });
        }
        if access.is_dense() {
            let (lowest, align) = self.span(access);
            let loaded = self.b.load(ty, lowest, align);
            return self.in_order(access, loaded);
        }
        (0..lanes).fold(self.b.poison(ty), |vector, lane| {
            let address = self.address(access, lane);
            let element = self.b.load(inst.ty, address, inst.align());
            insert(&mut self.b, vector, element, lane)
        })
    }

    fn store(&mut self, access: Access, vector: Value) {
        let inst = self.b[access.inst];
        if access.is_dense() {
            let ((lowest, align), vector) = (self.span(access), self.in_order(access, vector));
            self.b.store(lowest, vector, align);
            return;
        }
        for lane in 0..self.lanes {
            let address = self.address(access, lane);
            let element = self.lane(vector, lane);
            self.b.store(address, element, inst.align());
        }
    }

    /// The address of an access in one of the iterations that the body does at once.
    pub fn address(&mut self, access: Access, lane: u32) -> Value {
        let start = self.advanced(access.anchor, access.stride, self.counter);
        self.b.offset(start, access.offset.wrapping_add(access.stride * i64::from(lane)))
    }

    /// The lowest address that a dense access touches, and its alignment.
    fn span(&mut self, access: Access) -> (Value, Align) {
        let lowest = self.address(access, if access.stride < 0 { self.lanes - 1 } else { 0 });
        (lowest, self.b[access.inst].align().at_offset(access.size.into()))
    }

    fn in_order(&mut self, access: Access, vector: Value) -> Value {
        if access.stride < 0 { shuffle(&mut self.b, vector, (0..self.lanes).rev()) } else { vector }
    }

    fn lane(&mut self, vector: Value, lane: u32) -> Value {
        let (ty, lane) = (self.b.ty(vector).scalar(), self.b.int(Type::I32, lane.into()));
        self.b.emit(Inst::new(Opcode::ExtractElement, ty, &[vector, lane]))
    }

    fn vector_of(&self, element: Type) -> Option<Type> {
        (self.costs.is_lane(element) || element == Type::I1)
            .then(|| Type::vector(element, self.lanes))
    }

    /// A phi of the vector loop that still lacks its second operand.
    pub fn open_phi(&mut self, start: Value) -> Value {
        let ty = self.b.ty(start);
        let phi = self.b.make_phi(ty, &[self.setup], &[start]);
        let phi = self.b.create(phi);
        self.b.insert(self.body, 0, &[phi]);
        phi
    }

    /// Returns the accumulator at the end of an iteration.
    fn reduce(&mut self, reduction: &Reduction) -> Option<Value> {
        let fills_registers = self.lanes * reduction.lane_bits(&self.b) >= Legality::VECTOR_BITS;
        let term = match reduction.form {
            Form::Narrow(term) => Some(self.whole(self.b[term].arg(0))?),
            Form::DotProduct([a, b])
                if fills_registers && let Some(intrinsic) = self.costs.dot_product() =>
            {
                let operands = [self.low_bits(a, 16)?, self.low_bits(b, 16)?];
                Some(self.sum_registers(intrinsic, Type::I32, operands))
            }
            Form::ByteDistance(a, b)
                if fills_registers && let Some(intrinsic) = self.costs.byte_distance() =>
            {
                let other = b.unwrap_or(self.b.int(Type::I8, 0));
                let operands = [self.low_bits(a, 8)?, self.whole(other)?];
                Some(self.sum_registers(intrinsic, Type::I64, operands))
            }
            _ => None,
        };
        let ty =
            term.map_or(self.vector_of(self.b.ty(reduction.phi)), |term| Some(self.b.ty(term)))?;
        let identity = reduction.identity(&mut self.b, ty);
        let phi = self.open_phi(identity);
        let next = match term {
            Some(term) => self.b.binary(reduction.opcode, phi, term),
            None => {
                self.vectors.insert((reduction.phi, ty.scalar_bits()), phi);
                self.whole(reduction.result)?
            }
        };
        self.b.add_incoming(phi, self.body, next);
        Some(next)
    }

    /// Applies `intrinsic` to each register's worth of the operands, and adds up the results.
    fn sum_registers(&mut self, intrinsic: Intrinsic, lane: Type, operands: [Value; 2]) -> Value {
        let width = Legality::VECTOR_BITS / self.b.ty(operands[0]).scalar_bits();
        let ty = Type::vector(lane, Legality::VECTOR_BITS / lane.bits());
        let mut sum = self.b.zero(ty);
        for start in (0..self.lanes).step_by(width as usize) {
            let parts = operands.map(|operand| shuffle(&mut self.b, operand, start..start + width));
            let part = self.b.intrinsic(intrinsic, ty, &parts);
            sum = if start == 0 { part } else { self.b.binary(Opcode::Add, sum, part) };
        }
        sum
    }

    fn whole(&mut self, value: Value) -> Option<Value> {
        self.low_bits(value, self.b.ty(value).bits())
    }

    /// The vector of `value`, truncated to `bits` if it is a wider integer.
    fn low_bits(&mut self, value: Value, bits: u32) -> Option<Value> {
        if let Some(&known) = self.vectors.get(&(value, bits)) {
            return Some(known);
        }
        let own = self.b.ty(value);
        let ty = self.vector_of(if own.is_int() { Type::int(bits) } else { own })?;
        let vector = if self.b.block_of(value) != self.shape.block {
            self.at(self.setup, |this| this.uniform(value, ty))
        } else {
            let loc = self.locate_at(value);
            let vector = self.compute(value, ty)?;
            self.b.loc = loc;
            vector
        };
        self.vectors.insert((value, bits), vector);
        Some(vector)
    }

    fn uniform(&mut self, scalar: Value, ty: Type) -> Value {
        let scalar = match self.b.as_int(scalar) {
            Some(number) => self.b.int_value(ty.scalar(), number),
            None => self.b.cast(Opcode::Trunc, scalar, ty.scalar()),
        };
        splat(&mut self.b, scalar, self.lanes)
    }

    fn compute(&mut self, value: Value, ty: Type) -> Option<Value> {
        use Opcode::*;
        let (inst, bits) = (self.b[value], ty.scalar_bits());
        let is_narrowed = bits < inst.ty.bits();
        let shift = inst
            .opcode
            .is_binary()
            .then(|| self.b.as_u64(inst.arg(1)))
            .flatten()
            .unwrap_or(u64::MAX);
        Some(match inst.opcode {
            Phi if let Some(stride) = self.shape.stride(&self.b, value) => {
                self.induction(value, stride, ty)
            }
            Phi if !is_narrowed && self.shape.recurrences.contains(&value) => {
                self.recurrence(value, ty)?
            }
            Trunc if bits >= 8 => self.low_bits(inst.arg(0), bits)?,
            ZExt | SExt => {
                let source = self.low_bits(inst.arg(0), bits.min(self.b.ty(inst.arg(0)).bits()))?;
                self.b.cast(inst.opcode, source, ty)
            }
            // The low bits of these depend only on the low bits of their operands. Without flags,
            // the lanes of a reduction are free to wrap.
            Add | Sub | Mul | And | Or | Xor | Shl if inst.opcode != Shl || shift < bits.into() => {
                let [a, b] = [self.low_bits(inst.arg(0), bits)?, self.low_bits(inst.arg(1), bits)?];
                self.b.binary(inst.opcode, a, b)
            }
            LShr | AShr if shift <= bits.into() && 2 * bits < inst.ty.bits() => {
                let [a, b] =
                    [self.low_bits(inst.arg(0), 2 * bits)?, self.low_bits(inst.arg(1), 2 * bits)?];
                let shifted = self.b.binary(LShr, a, b);
                self.b.cast(Trunc, shifted, ty)
            }
            Select => {
                let condition = self.whole(inst.arg(0))?;
                let [a, b] = [self.low_bits(inst.arg(1), bits)?, self.low_bits(inst.arg(2), bits)?];
                self.b.select(condition, a, b)
            }
            _ if let Some((extension, [a, b])) = distance(&self.b, value) => {
                let [a, b] = [self.whole(a)?, self.whole(b)?];
                let [larger, smaller] = if extension == SExt { [SMax, SMin] } else { [UMax, UMin] };
                let [larger, smaller] = [larger, smaller].map(|opcode| self.b.binary(opcode, a, b));
                let difference = self.b.binary(Sub, larger, smaller);
                self.b.resize(ZExt, difference, ty)
            }
            _ if is_narrowed => {
                let whole = self.whole(value)?;
                self.b.cast(Trunc, whole, ty)
            }
            _ => {
                let operands =
                    (0..lane_operands(&self.b, value)?).map(|index| self.whole(inst.arg(index)));
                let operands: Vec<Value> = operands.collect::<Option<_>>()?;
                widened(&mut self.b, value, ty, &operands)
            }
        })
    }

    /// The last lane of the previous vector of the phi's source, and then the current one.
    fn recurrence(&mut self, phi: Value, ty: Type) -> Option<Value> {
        if self.started.contains(&phi) || ty.scalar() == Type::I1 {
            return None;
        }
        self.started.push(phi);
        let (current, first) =
            (self.whole(self.b.incoming_from(phi, self.shape.block)?)?, self.first(phi));
        let start = self.at(self.setup, |this| splat(&mut this.b, first, this.lanes));
        let previous = self.open_phi(start);
        self.b.add_incoming(previous, self.body, current);
        Some(shuffle_pair(&mut self.b, [previous, current], self.lanes - 1..2 * self.lanes - 1))
    }

    fn induction(&mut self, value: Value, stride: i64, ty: Type) -> Value {
        let first = self.first(value);
        let start = self.at(self.setup, |this| {
            let offsets: Vec<Value> = (0..ty.lanes())
                .map(|lane| this.b.int(ty.scalar(), stride * i64::from(lane)))
                .collect();
            let (first, offsets) = (this.uniform(first, ty), this.b.composite(ty, &offsets));
            this.b.binary(Opcode::Add, first, offsets)
        });
        let phi = self.open_phi(start);
        let next = self.b.binary_int(Opcode::Add, phi, stride * i64::from(self.lanes));
        self.b.add_incoming(phi, self.body, next);
        phi
    }
}
