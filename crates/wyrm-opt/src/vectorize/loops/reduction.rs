//! Reductions: sums, products, bitwise combinations, minima and maxima over a loop.
//!
//! Each lane accumulates on its own, and the lanes are combined afterwards. Some sums of narrow
//! values have instructions that add neighbouring lanes as they go, which need fewer registers.

use smallvec::SmallVec;
use wyrm_ir::{Block, Builder, Flags, Function, IdVec, Inst, Int, Intrinsic, Opcode, Type, Value};

use crate::vectorize::shuffle;

pub struct Reduction {
    pub phi: Value,
    /// The value that goes round the loop.
    pub result: Value,
    pub opcode: Opcode,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The loop's own instructions, on vectors.
    Plain,
    /// Each term is the product of two values that fit `i16`.
    DotProduct([Value; 2]),
    /// Each term is the distance between two bytes, or one byte.
    ByteDistance(Value, Option<Value>),
    /// A minimum or maximum of extended values, which can be found before extending.
    Narrow(Value),
}

impl Reduction {
    pub fn of(
        f: &Function,
        block: Block,
        phi: Value,
        escaping: &IdVec<Value, bool>,
    ) -> Option<Self> {
        use Opcode::*;
        let result = f.incoming_from(phi, block)?;
        // The partial results, which nothing but further steps of the reduction may use.
        let (mut chain, mut kind) = (SmallVec::<[Value; 4]>::from_slice(&[phi]), None);
        for &value in &f.insts(block)[f.phi_count(block)..] {
            let inst = &f[value];
            let in_chain: SmallVec<[bool; 3]> =
                f.operands(value).iter().map(|it| chain.contains(it)).collect();
            let may_reorder = !inst.ty.is_float() || inst.flags.contains(Flags::REASSOC);
            let opcode = match (inst.opcode, &in_chain[..]) {
                _ if !in_chain.contains(&true) => continue,
                (Select, [false, true, true]) => None,
                (Sub, [true, false]) => Some(Add),
                (FSub, [true, false]) if may_reorder => Some(FAdd),
                (Intrinsic, [false, false, true])
                    if may_reorder && inst.intrinsic() == Some(self::Intrinsic::FMulAdd) =>
                {
                    Some(FAdd)
                }
                (opcode, [true, false] | [false, true])
                    if opcode.is_commutative() && may_reorder =>
                {
                    Some(opcode)
                }
                _ => return None,
            };
            if opcode.is_some_and(|opcode| *kind.get_or_insert(opcode) != opcode) {
                return None;
            }
            chain.push(value);
        }
        let feeds_other_phi = f
            .phis(block)
            .any(|other| other != phi && f.operands(other).iter().any(|it| chain.contains(it)));
        if feeds_other_phi
            || !chain.contains(&result)
            || chain.iter().any(|&link| link != result && escaping[link])
        {
            return None;
        }
        let form = match f.operands(result) {
            &[a, b] if chain.len() == 2 && Some(f.opcode(result)) == kind => {
                form(f, kind?, if a == phi { b } else { a })
            }
            _ => Form::Plain,
        };
        Some(Self { phi, result, opcode: kind?, form })
    }

    /// The bits of accumulator that each iteration done at once needs.
    pub fn lane_bits(&self, f: &Function) -> u32 {
        match self.form {
            Form::Plain => f.ty(self.phi).bits(),
            Form::DotProduct(_) => 16,
            Form::ByteDistance(..) => 8,
            Form::Narrow(term) => f.ty(f[term].arg(0)).bits(),
        }
    }

    /// The vector of type `ty` that changes nothing when it is combined with another.
    pub fn identity(&self, f: &mut Function, ty: Type) -> Value {
        let bits = ty.scalar_bits();
        let value = match self.opcode {
            Opcode::Mul => Int::one(bits),
            Opcode::And | Opcode::UMin => Int::all_ones(bits),
            Opcode::SMin => Int::signed_max(bits),
            Opcode::SMax | Opcode::FAdd => Int::signed_min(bits),
            Opcode::FMul if bits == 32 => Int::new(bits, 1f32.to_bits().into()),
            Opcode::FMul => Int::new(bits, 1f64.to_bits().into()),
            _ => Int::zero(bits),
        };
        f.bits(ty, value.unsigned())
    }

    /// Combines the lanes of `accumulator` with `start`, halving the vector at each step.
    pub fn finish(&self, b: &mut Builder, mut accumulator: Value, start: Value) -> Value {
        while let half @ 1.. = b.ty(accumulator).lanes() / 2 {
            let low = shuffle(b, accumulator, 0..half);
            let high = shuffle(b, accumulator, half..2 * half);
            accumulator = b.binary(self.opcode, low, high);
        }
        let (ty, first) = (b.ty(start), b.int(Type::I32, 0));
        let lane = b.emit(Inst::new(
            Opcode::ExtractElement,
            b.ty(accumulator).scalar(),
            &[accumulator, first],
        ));
        let extension =
            if let Form::Narrow(term) = self.form { b.opcode(term) } else { Opcode::ZExt };
        let total = b.resize(extension, lane, ty);
        b.binary(self.opcode, start, total)
    }
}

/// What `value` extends, if that has at most `bits` bits.
pub fn extended_from(f: &Function, value: Value, extension: Opcode, bits: u32) -> Option<Value> {
    let source = (f.opcode(value) == extension).then(|| f[value].arg(0))?;
    (f.ty(source).bits() <= bits).then_some(source)
}

/// The extension and the two operands, if `value` is the distance between two narrower values.
pub fn distance(f: &Function, value: Value) -> Option<(Opcode, [Value; 2])> {
    let difference = (f[value].intrinsic() == Some(Intrinsic::Abs)).then(|| &f[f[value].arg(0)])?;
    let [a, b] = (difference.opcode == Opcode::Sub).then(|| difference.args())?;
    let extension = Some(f.opcode(a)).filter(|it| matches!(it, Opcode::SExt | Opcode::ZExt))?;
    let sources = [f[a].arg(0), extended_from(f, b, extension, u32::MAX)?];
    (f.ty(sources[0]) == f.ty(sources[1]) && f.ty(sources[0]).bits() >= 8)
        .then_some((extension, sources))
}

fn form(f: &Function, opcode: Opcode, term: Value) -> Form {
    use Opcode::*;
    let fits_i16 = |&value: &Value| {
        extended_from(f, value, SExt, 16).or(extended_from(f, value, ZExt, 8)).is_some()
            || f.as_i64(value).is_some_and(|number| i16::try_from(number).is_ok())
    };
    match (opcode, f.opcode(term)) {
        (SMin | SMax, SExt) | (UMin | UMax, ZExt) if f.ty(f[term].arg(0)).bits() >= 8 => {
            Form::Narrow(term)
        }
        (Add, ZExt) if extended_from(f, term, ZExt, 8).is_some() => Form::ByteDistance(term, None),
        (Add, Mul) if f.ty(term) == Type::I32 && f.operands(term).iter().all(fits_i16) => {
            Form::DotProduct(f[term].args())
        }
        (Add, _) => match distance(f, term) {
            Some((ZExt, [a, b])) if f.ty(a) == Type::I8 => Form::ByteDistance(a, Some(b)),
            _ => Form::Plain,
        },
        _ => Form::Plain,
    }
}
