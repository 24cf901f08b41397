//! Vectors: operations on each lane.
//!
//! An operation is done a register at a time if the target has it, in terms of other vector
//! operations if there is a rule for that, and otherwise a lane at a time.

mod bits;
mod halves;
mod lanes;
mod mask;

use wyrm_ir::Opcode::{AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
use wyrm_ir::*;

use super::Legalizer;
use super::emit::integer_like;
use super::parts::{Layout, Parts, register_of};

impl Legalizer<'_> {
    pub fn lower_vector(&mut self, inst: Inst, operands: &[Value]) -> Value {
        match inst.opcode {
            Opcode::Load => self.load_vector(&inst),
            Opcode::Store => self.store_vector(&inst, operands[1]),
            Opcode::BitCast => self.bit_cast_vector(operands[0], inst.ty),
            Opcode::ExtractElement => self.lower_extract(operands[0], operands[1]),
            Opcode::InsertElement => self.lower_insert(operands[0], operands[1], operands[2]),
            Opcode::Shuffle => self.lower_shuffle(inst),
            _ if let Some(result) = self.reduce(inst, operands) => result,
            _ if inst.intrinsic().is_some_and(Intrinsic::is_gather) => {
                self.expand_gather(inst.ty, operands)
            }
            // The 256-bit form works on each half separately.
            _ if inst.intrinsic() == Some(Intrinsic::X86PshufB256) => {
                let half = self.make_intrinsic(Intrinsic::X86PshufB128, inst.ty, operands);
                self.by_register(half, operands)
            }
            _ => self.vectorized(inst, operands).unwrap_or_else(|| self.scalarize(inst, operands)),
        }
    }

    fn vectorized(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let types = || operands.iter().map(|&operand| self.ty(operand)).chain([inst.ty]);
        // Spare lanes could raise exceptions that a strict operation must not.
        if inst.flags.contains(Flags::STRICT_FP)
            || types().any(|ty| self.layout(ty) == Layout::Lanes)
        {
            return None;
        }
        let (a, from) = (operands[0], self.ty(operands[0]));
        match inst.opcode {
            Opcode::ICmp | Opcode::FCmp => self.compare_lanes(inst, a, operands[1]),
            Opcode::Select => Some(self.select_lanes(a, operands[1], operands[2])),
            Opcode::ZExt | Opcode::SExt
                if self.target.is_lane(from.scalar()) && self.target.extends_lanes(inst.ty) =>
            {
                let extension = if inst.opcode == Opcode::SExt {
                    Intrinsic::LanesSExt
                } else {
                    Intrinsic::LanesZExt
                };
                let source = self.inner(a);
                let extend = self.make_intrinsic(extension, inst.ty, &[source]);
                Some(self.emit(extend))
            }
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt => {
                Some(self.resize_vector(inst.opcode, a, inst.ty))
            }
            Opcode::PtrToInt => Some(self.inner(a)),
            Opcode::IntToPtr => Some(self.join(inst.ty, [a])),
            Opcode::PtrAdd => {
                let (base, offset) =
                    (self.inner(a), self.binary_int(Mul, operands[1], inst.scale()));
                let sum = self.binary(Add, base, offset);
                Some(self.join(inst.ty, [sum]))
            }
            And | Or | Xor if from.scalar() == Type::I1 => {
                Some(self.combine_masks(inst.opcode, a, operands[1]))
            }
            _ if !self.target.is_lane(from.scalar()) => None,
            _ if self.works_by_register(inst, from) => Some(self.by_register(inst, operands)),
            _ => self.expand_vector(inst, operands).or_else(|| self.expand(inst, operands)),
        }
    }

    fn works_by_register(&self, inst: Inst, from: Type) -> bool {
        let (Layout::Registers(register), Layout::Registers(result)) =
            (self.layout(from), self.layout(inst.ty))
        else {
            return false;
        };
        match inst.opcode {
            // Whether the amount is uniform is a question for each register.
            Shl | LShr | AShr => true,
            _ if let Some(intrinsic) = inst.intrinsic() => {
                self.target.has_intrinsic(intrinsic, register)
            }
            opcode if opcode.is_cast() => {
                register.lanes() == result.lanes() && self.target.has_cast(opcode, register, result)
            }
            opcode => self.target.has_arithmetic(opcode, register),
        }
    }

    /// The vector operands and the result have lanes of one width.
    fn by_register(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let parts: Vec<Parts> = operands.iter().map(|&operand| self.parts(operand)).collect();
        let mut results = Parts::new();
        for index in 0..parts[0].len() {
            // A scalar operand has one part, which every register uses.
            let operands: Parts = parts.iter().map(|parts| parts[index % parts.len()]).collect();
            results.push(self.emit_like(inst, register_of(inst.ty.scalar()), &operands));
        }
        self.join(inst.ty, results)
    }

    fn scalarize(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let fields = if inst.ty.is_aggregate() {
            self.part_types(inst.ty)
        } else {
            [inst.ty].into_iter().collect()
        };
        let scalars: Vec<Type> = fields.iter().map(|field| field.scalar()).collect();
        let ty =
            if inst.ty.is_aggregate() { self.module.types.tuple(&scalars) } else { scalars[0] };
        let lanes: Vec<Parts> = operands.iter().map(|&operand| self.lanes(operand)).collect();
        let mut columns = vec![Parts::new(); fields.len()];
        for index in 0..fields[0].lanes() as usize {
            let operands: Parts = lanes.iter().map(|lanes| lanes[index % lanes.len()]).collect();
            let result = self.emit_like(inst, ty, &operands);
            let results =
                if ty.is_aggregate() { self.parts(result) } else { Parts::from_slice(&[result]) };
            columns.iter_mut().zip(results).for_each(|(column, result)| column.push(result));
        }
        let vectors: Parts = fields
            .iter()
            .zip(columns)
            .map(|(&field, column)| self.vector(field, &column))
            .collect();
        if ty.is_aggregate() { self.join(inst.ty, vectors) } else { vectors[0] }
    }

    /// Rules for what vector units commonly lack.
    fn expand_vector(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        let (a, ty) = (operands[0], inst.ty);
        match (inst.opcode, inst.intrinsic()) {
            (Shl | LShr | AShr, _) => self.shift_lanes(inst.opcode, a, operands[1]),
            (Mul, _) if ty.lanes().is_multiple_of(2) && ty.scalar_bits() == 8 => {
                Some(self.multiply_bytes(a, operands[1]))
            }
            (_, Some(Intrinsic::Ctpop)) => Some(self.count_ones(a)),
            (_, Some(Intrinsic::ByteSwap)) => {
                let (count, last) = (ty.bits() / 8, ty.scalar_bits() / 8 - 1);
                let bytes = self.bit_cast(a, Type::try_vector(Type::I8, count)?);
                let reversed = self.shuffle(
                    bytes,
                    bytes,
                    &(0..count).map(|index| Some(index ^ last)).collect::<Vec<_>>(),
                );
                Some(self.bit_cast(reversed, ty))
            }
            // A narrow integer converts by way of one as wide as the float.
            (opcode @ (Opcode::SiToFp | Opcode::UiToFp), _)
                if ty.scalar() == Type::F32 && self.ty(a).scalar_bits() < 32 =>
            {
                let wide = self.cast(
                    if opcode == Opcode::SiToFp { Opcode::SExt } else { Opcode::ZExt },
                    a,
                    integer_like(ty),
                );
                Some(self.cast(Opcode::SiToFp, wide, ty))
            }
            (Opcode::FpToSi | Opcode::FpToUi, _)
                if self.ty(a).scalar() == Type::F32 && ty.scalar_bits() < 32 =>
            {
                let wide = self.cast(Opcode::FpToSi, a, ty.with_scalar(Type::I32));
                Some(self.cast(Opcode::Trunc, wide, ty))
            }
            _ => None,
        }
    }

    /// Shifts one register by a constant, where there is no instruction for its lanes.
    fn shift_lanes(&mut self, opcode: Opcode, value: Value, amount: Value) -> Option<Value> {
        let (ty, bits) = (self.ty(value), self.ty(value).scalar_bits());
        let amount = self.as_splat_int(amount)?.unsigned().min((bits - 1).into()) as u32;
        Some(match opcode {
            _ if amount == 0 => value,
            AShr if amount == bits - 1 => {
                let zero = self.zero(ty);
                self.apply(Intrinsic::LanesGreater, &[zero, value])
            }
            // Flipping the shifted sign bit and subtracting it again extends it.
            AShr => {
                let (shifted, sign) = (
                    self.binary_int(LShr, value, amount),
                    self.bit_range(ty, bits - 1 - amount..bits - amount),
                );
                let flipped = self.binary(Xor, shifted, sign);
                self.binary(Sub, flipped, sign)
            }
            // Bytes shift in pairs, and lose what came from their neighbours.
            _ => {
                let pairs = self.bit_cast(value, register_of(Type::I16));
                let shifted = self.binary_int(opcode, pairs, amount);
                let (bytes, kept) = (
                    self.bit_cast(shifted, ty),
                    self.bit_range(ty, if opcode == Shl { amount..8 } else { 0..8 - amount }),
                );
                self.binary(And, bytes, kept)
            }
        })
    }

    /// Multiplies the even and the odd bytes separately, in 16-bit lanes.
    fn multiply_bytes(&mut self, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let [a, b] =
            [a, b].map(|bytes| self.bit_cast(bytes, Type::vector(Type::I16, ty.lanes() / 2)));
        let even = self.binary(Mul, a, b);
        let (a_odd, b_odd) = (self.binary_int(LShr, a, 8), self.binary_int(And, b, 0xff00));
        let (even, odd) = (self.binary_int(And, even, 0xff), self.binary(Mul, a_odd, b_odd));
        let both = self.binary(Or, even, odd);
        self.bit_cast(both, ty)
    }

    fn reduce(&mut self, inst: Inst, operands: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        let (intrinsic, mut vector) = (inst.intrinsic()?, operands[operands.len() - 1]);
        let opcode = match intrinsic {
            ReduceAdd => Add,
            ReduceMul => Mul,
            ReduceAnd => And,
            ReduceOr => Or,
            ReduceXor => Xor,
            ReduceSMin => Opcode::SMin,
            ReduceSMax => Opcode::SMax,
            ReduceUMin => Opcode::UMin,
            ReduceUMax => Opcode::UMax,
            ReduceFAdd => Opcode::FAdd,
            ReduceFMul => Opcode::FMul,
            ReduceFMin | ReduceFMax => Opcode::Intrinsic,
            _ => return None,
        };
        if inst.ty == Type::I1 {
            return Some(self.reduce_mask(opcode, vector));
        }
        let combine = |this: &mut Self, a, b| match intrinsic {
            ReduceFMin => this.apply(MinNum, &[a, b]),
            ReduceFMax => this.apply(MaxNum, &[a, b]),
            _ => this.binary(opcode, a, b),
        };
        // The float reductions that have a starting value go in order, unless they may regroup.
        let start = operands[..operands.len() - 1].first().copied();
        while let half @ 2.. = self.ty(vector).lanes() / 2
            && self.ty(vector).lanes() == 2 * half
            && (start.is_none() || inst.flags.contains(Flags::REASSOC))
        {
            let [low, high] = [0, half].map(|first| {
                self.shuffle(vector, vector, &(first..first + half).map(Some).collect::<Vec<_>>())
            });
            vector = combine(self, low, high);
        }
        start.into_iter().chain(self.lanes(vector)).reduce(|a, b| combine(self, a, b))
    }
}
