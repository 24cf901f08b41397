//! What must hold for the vector loop to run: enough iterations, and accesses that may be reordered.
//!
//! The vector loop does an access for all its lanes before the next access. That is wrong only if
//! a later access, in an earlier iteration, touches what an earlier access touches in a later one.

use smallvec::SmallVec;
use wyrm_analysis::{Aliases, Region};
use wyrm_ir::{Function, IntPredicate, Module, Opcode, Type, Value};

use super::remarks::Obstacle;
use super::shape::{Access, Exit, Shape};
use super::widen::Widener;

const MAX_LANES: u32 = 64;
const MAX_CHECKED_PAIRS: usize = 10;

pub struct Conflicts {
    /// What the distances that are known allow.
    pub max_lanes: u32,
    /// The accesses, in program order, whose distance is known only at run time.
    unknown: SmallVec<[[Access; 2]; 4]>,
}

impl Conflicts {
    pub const NONE: Self = Self { max_lanes: MAX_LANES, unknown: SmallVec::new_const() };

    pub fn of(
        module: &Module,
        f: &Function,
        aliases: &Aliases,
        shape: &Shape,
    ) -> Result<Self, Obstacle> {
        let mut conflicts = Self::NONE;
        for (index, &later) in shape.accesses.iter().enumerate() {
            for &earlier in &shape.accesses[..index] {
                if [earlier, later].iter().all(|access| f.opcode(access.inst) == Opcode::Load) {
                    continue;
                }
                let [a, b] = [earlier, later].map(|access| Region::of(module, f, access.inst));
                if earlier.anchor == later.anchor {
                    let distance = later.offset.wrapping_sub(earlier.offset);
                    let overlap = -i64::from(later.size) + 1..earlier.size.into();
                    let meets = |&rounds: &u32| {
                        overlap.contains(&distance.wrapping_sub(i64::from(rounds) * later.stride))
                    };
                    let reach = (1..conflicts.max_lanes).find(meets);
                    conflicts.max_lanes = reach.unwrap_or(conflicts.max_lanes);
                } else if aliases.may_overlap(
                    f,
                    &Region { size: None, ..a },
                    &Region { size: None, ..b },
                ) {
                    conflicts.unknown.push([earlier, later]);
                }
            }
            if conflicts.unknown.len() > MAX_CHECKED_PAIRS {
                return Err(Obstacle::TooManyChecks);
            }
        }
        Ok(conflicts)
    }
}

impl Widener<'_> {
    fn as_integer(&mut self, value: Value) -> Value {
        if self.b.ty(value).is_ptr() {
            self.b.cast(Opcode::PtrToInt, value, Type::I64)
        } else {
            value
        }
    }

    /// A number of iterations that the loop is sure to run. It is exact unless the counter wraps.
    pub fn iteration_count(&mut self) -> Value {
        use IntPredicate::*;
        let Exit { counter, stride, predicate, bound } = self.shape.exit;
        let first = self.first(counter);
        let (first, bound) = (self.as_integer(first), self.as_integer(bound));
        let b = &mut self.b;
        let distance = if stride > 0 {
            b.binary(Opcode::Sub, bound, first)
        } else {
            b.binary(Opcode::Sub, first, bound)
        };
        let mut distance = b.resize(Opcode::ZExt, distance, Type::I64);
        if matches!(predicate, Ult | Slt | Ugt | Sgt) && stride.abs() > 1 {
            distance = b.binary_int(Opcode::Add, distance, stride.abs() - 1);
        }
        let repeats = b.binary_int(Opcode::UDiv, distance, stride.abs());
        let count = b.binary_int(
            Opcode::Add,
            repeats,
            if matches!(predicate, Ule | Sle | Uge | Sge) { 2 } else { 1 },
        );
        if predicate == Ne {
            return count;
        }
        let (repeats_at_all, once) = (b.icmp(predicate, first, bound), b.int(Type::I64, 1));
        b.select(repeats_at_all, count, once)
    }

    /// Whether the original loop would go on after `done` iterations.
    pub fn continues_after(&mut self, done: Value) -> Value {
        let Exit { counter, stride, predicate, bound } = self.shape.exit;
        let last = self.b.binary_int(Opcode::Add, done, -1);
        let counter = self.advanced(counter, stride, last);
        self.b.icmp(predicate, counter, bound)
    }

    /// Whether the vector loop may run, given the `count` of iterations.
    pub fn check(&mut self, conflicts: &Conflicts, count: Value) -> Value {
        let least = self.b.int(Type::I64, self.lanes.into());
        let mut conditions = vec![self.b.icmp(IntPredicate::Uge, count, least)];
        if !self.shape.unproven.is_empty() {
            let most = self.b.int(Type::I64, u32::MAX.into());
            conditions.push(self.b.icmp(IntPredicate::Ule, count, most));
        }
        for &extension in &self.shape.unproven {
            conditions.push(self.never_wraps(extension, count));
        }
        for &[earlier, later] in &conflicts.unknown {
            conditions.push(self.are_independent(earlier, later, count));
        }
        let all = conditions.into_iter().reduce(|a, b| self.b.binary(Opcode::And, a, b));
        all.expect("the count is always checked")
    }

    /// Whether an extended induction still fits its narrow type in the last iteration.
    fn never_wraps(&mut self, (extension, stride): (Value, i64), count: Value) -> Value {
        let last = self.b.binary_int(Opcode::Add, count, -1);
        let (opcode, wide) = (self.b.opcode(extension), self.advanced(extension, stride, last));
        let narrow = self.b.cast(Opcode::Trunc, wide, Type::I32);
        let restored = self.b.cast(opcode, narrow, Type::I64);
        self.b.icmp(IntPredicate::Eq, restored, wide)
    }

    fn are_independent(&mut self, earlier: Access, later: Access, count: Value) -> Value {
        if earlier.stride == later.stride && earlier.is_dense() && later.is_dense() {
            let mut starts = [earlier, later].map(|access| self.start(access));
            if later.stride < 0 {
                starts.reverse();
            }
            let distance = self.b.binary(Opcode::Sub, starts[1], starts[0]);
            let beyond_zero = self.b.binary_int(Opcode::Add, distance, -1);
            let least = self.b.int(Type::I64, i64::from(self.lanes * later.size) - 1);
            return self.b.icmp(IntPredicate::Uge, beyond_zero, least);
        }
        let [[a_start, a_end], [b_start, b_end]] =
            [earlier, later].map(|access| self.extent(access, count));
        let (is_below, is_above) = (
            self.b.icmp(IntPredicate::Ule, a_end, b_start),
            self.b.icmp(IntPredicate::Ule, b_end, a_start),
        );
        self.b.binary(Opcode::Or, is_below, is_above)
    }

    fn start(&mut self, access: Access) -> Value {
        let address = self.first(self.b[access.inst].arg(0));
        self.as_integer(address)
    }

    /// The lowest address that an access touches in all `count` iterations, and the one past the last.
    fn extent(&mut self, access: Access, count: Value) -> [Value; 2] {
        let (first, steps) = (self.start(access), self.b.binary_int(Opcode::Add, count, -1));
        let distance = self.b.binary_int(Opcode::Mul, steps, access.stride);
        let last = self.b.binary(Opcode::Add, first, distance);
        let [low, high] = if access.stride < 0 { [last, first] } else { [first, last] };
        [low, self.b.binary_int(Opcode::Add, high, access.size.into())]
    }
}
