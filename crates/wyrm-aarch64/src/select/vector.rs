//! Operations on vectors, which all have 128 bits. A size is that of a lane.

use wyrm_codegen::Error;
use wyrm_codegen::mir::VReg;
use wyrm_ir::{FloatPredicate, Intrinsic, Opcode, Value};

use super::build::args;
use super::float::direct_forms;
use super::{Selector, size_of_type};
use crate::encoding::Form;

/// Which lane of the two operands goes to a lane of the result, given that lane and their number.
type Permutation = fn(u32, u32) -> u32;

const PERMUTATIONS: [(Form, Permutation); 6] = [
    (Form::Zip1V, |to, count| to / 2 + to % 2 * count),
    (Form::Zip2V, |to, count| (count + to) / 2 + to % 2 * count),
    (Form::Uzp1V, |to, _| 2 * to),
    (Form::Uzp2V, |to, _| 2 * to + 1),
    (Form::Trn1V, |to, count| (to & !1) + to % 2 * count),
    (Form::Trn2V, |to, count| (to | 1) + to % 2 * count),
];

impl Selector<'_> {
    pub(super) fn vector(&mut self, value: Value) -> Result<(), Error> {
        use Opcode::*;
        let inst = &self.f[value];
        let first = *self.f.operands(value).first().ok_or_else(|| self.cannot_select(value))?;
        let size = size_of_type(self.f.ty(first).scalar());
        match (inst.opcode, inst.intrinsic()) {
            _ if let Some(form) = self.direct_form(value) => self.apply(value, form, size),
            (Shl | LShr | AShr, _) => self.shift_lanes(value, size),
            (ExtractElement | InsertElement, _) => self.move_lane(value, size),
            (Shuffle, _) => self.shuffle(value, size),
            (_, Some(intrinsic)) => return self.vector_intrinsic(value, intrinsic, size),
            _ => return Err(self.cannot_select(value)),
        }
        Ok(())
    }

    fn direct_form(&self, value: Value) -> Option<Form> {
        use Form::*;
        Some(match self.f.opcode(value) {
            Opcode::Add => AddV,
            Opcode::Sub => SubV,
            Opcode::Mul => MulV,
            Opcode::And => AndV,
            Opcode::Or => OrrV,
            Opcode::Xor => EorV,
            Opcode::SMin => SminV,
            Opcode::SMax => SmaxV,
            Opcode::UMin => UminV,
            Opcode::UMax => UmaxV,
            Opcode::FAdd => FaddV,
            Opcode::FSub => FsubV,
            Opcode::FMul => FmulV,
            Opcode::FDiv => FdivV,
            Opcode::FNeg => FnegV,
            Opcode::SiToFp => ScvtfV,
            Opcode::UiToFp => UcvtfV,
            Opcode::FpToSi => FcvtzsV,
            Opcode::FpToUi => FcvtzuV,
            _ => match self.f[value].intrinsic()? {
                Intrinsic::LanesEqual => CmeqV,
                Intrinsic::LanesGreater => CmgtV,
                Intrinsic::SAddSat => SqaddV,
                Intrinsic::UAddSat => UqaddV,
                Intrinsic::SSubSat => SqsubV,
                Intrinsic::USubSat => UqsubV,
                other => direct_forms(other)?[1],
            },
        })
    }

    fn vector_intrinsic(
        &mut self,
        value: Value,
        intrinsic: Intrinsic,
        size: u8,
    ) -> Result<(), Error> {
        let operands = self.f.operands(value);
        let x = self.reg(operands[0]);
        let result = match intrinsic {
            Intrinsic::Abs => self.simd(Form::AbsV, size, args![x]),
            Intrinsic::Fma | Intrinsic::FMulAdd => {
                let (y, sum, result) =
                    (self.reg(operands[1]), self.reg(operands[2]), self.vreg(value));
                self.modify([result, sum], Form::FmlaV, size, args![x, y]);
                return Ok(());
            }
            Intrinsic::LanesSExt | Intrinsic::LanesZExt => {
                let form =
                    if intrinsic == Intrinsic::LanesSExt { Form::SshllV } else { Form::UshllV };
                (size..size_of_type(self.f.ty(value).scalar()))
                    .fold(x, |x, size| self.simd(form, size, args![x, 0]))
            }
            Intrinsic::LanesCompare => {
                let (y, predicate) =
                    (self.reg(operands[1]), self.f.as_u64(operands[2]).unwrap_or(0));
                self.compare_lanes(FloatPredicate::ALL[predicate as usize], size, [x, y])
            }
            Intrinsic::SignMask => self.sign_mask(x, size),
            _ => return Err(self.cannot_select(value)),
        };
        self.finish_as(value, result);
        Ok(())
    }

    fn compare_lanes(&mut self, predicate: FloatPredicate, size: u8, [a, b]: [VReg; 2]) -> VReg {
        use FloatPredicate::*;
        match predicate {
            False => self.simd(Form::ZeroV, 0, []),
            Oeq => self.simd(Form::FcmeqV, size, args![a, b]),
            Ogt => self.simd(Form::FcmgtV, size, args![a, b]),
            Oge => self.simd(Form::FcmgeV, size, args![a, b]),
            Olt | Ole => self.compare_lanes(predicate.swapped(), size, [b, a]),
            One | Ord => {
                let sides = [Olt, if predicate == One { Ogt } else { Oge }];
                let sides = sides.map(|it| self.compare_lanes(it, size, [a, b]).into());
                self.simd(Form::OrrV, 0, sides)
            }
            _ => {
                let opposite = self.compare_lanes(predicate.negated(), size, [a, b]);
                self.simd(Form::MvnV, 0, args![opposite])
            }
        }
    }

    /// Gives each negative lane its own bit, and adds the lanes up, eight at most.
    fn sign_mask(&mut self, x: VReg, size: u8) -> VReg {
        let weights = (0..16 >> size).map(|lane| 1u128 << (lane % 8) << ((8 * lane) << size)).sum();
        let (signs, weights) =
            (self.simd(Form::CmltV, size, args![x]), self.vector_constant(weights));
        let bits = self.simd(Form::AndV, 0, args![signs, weights]);
        let sum = (size.max(1)..4).fold(bits, |it, _| self.simd(Form::AddpV, size, args![it, it]));
        self.int(Form::UmovW, 1, args![sum, 0])
    }

    fn shift_lanes(&mut self, value: Value, size: u8) {
        let ([x, amounts], opcode) = (self.f[value].args(), self.f.opcode(value));
        let (x, constant) =
            (self.reg(x), self.f.splat_source(amounts).and_then(|it| self.f.as_u64(it)));
        let [by_constant, by_lanes] = match opcode {
            Opcode::Shl => [Form::ShlV, Form::UshlV],
            Opcode::LShr => [Form::UshrV, Form::UshlV],
            _ => [Form::SshrV, Form::SshlV],
        };
        if let Some(amount) = constant.filter(|it| (1..8 << size).contains(it)) {
            return self.define(value, by_constant, size, args![x, amount as i32]);
        }
        let amounts = self.reg(amounts);
        let left = if opcode == Opcode::Shl {
            amounts
        } else {
            self.simd(Form::NegV, size, args![amounts])
        };
        self.define(value, by_lanes, size, args![x, left]);
    }

    fn move_lane(&mut self, value: Value, size: u8) {
        let operands = self.f.operands(value);
        let lane = self.f.as_u64(operands[operands.len() - 1]).unwrap_or(0) as i32;
        let (whole, result) = (self.reg(operands[0]), self.vreg(value));
        let element =
            (self.f.opcode(value) == Opcode::InsertElement).then(|| self.reg(operands[1]));
        match (element, self.f.ty(value).scalar().is_float()) {
            (Some(element), true) => {
                self.modify([result, whole], Form::InsLane, size, args![lane, element, 0])
            }
            (Some(element), false) => {
                self.modify([result, whole], Form::Ins, size, args![lane, element])
            }
            (None, true) => self.emit_to(result, Form::DupScalar, size, args![whole, lane]),
            (None, false) => self.emit_to(
                result,
                if size == 3 { Form::UmovX } else { Form::UmovW },
                size,
                args![whole, lane],
            ),
        }
    }

    fn shuffle(&mut self, value: Value, size: u8) {
        let (mask, count) = (self.f.shuffle_mask(&self.f[value]), 16u32 >> size);
        let moves = || (0..count).zip(&mask).filter_map(|(to, &from)| Some((to, from?)));
        let [first, second] = self.f[value].args();
        // With only one source, it stands for both operands.
        let only = [(first, 0), (second, 1)]
            .into_iter()
            .find(|it| moves().all(|(_, from)| from / count == it.1));
        let [a, b] = only.map_or([first, second], |it| [it.0; 2]).map(|it| self.reg(it));
        let lanes = if only.is_some() { count } else { 2 * count };
        let fits = |source: &dyn Fn(u32) -> u32| {
            moves().all(|(to, from)| source(to) % lanes == from % lanes)
        };
        let (to, from) = moves().next().unwrap_or_default();
        let start = (from + 2 * count - to) % lanes;

        if only.is_some() && fits(&|_| from) {
            self.define(value, Form::DupLane, size, args![a, (from % count) as i32]);
        } else if fits(&|to| start + to) {
            let (a, b) = if start < count { (a, b) } else { (b, a) };
            self.define(value, Form::ExtV, 0, args![a, b, ((start % count) << size) as i32]);
        } else if size < 3 && fits(&|to| to ^ (count / 2 - 1)) {
            self.define(value, Form::Rev64V, size, args![a]);
        } else if let Some(&(form, _)) = PERMUTATIONS.iter().find(|it| fits(&|to| it.1(to, count)))
        {
            self.define(value, form, size, args![a, b]);
        } else {
            // An index past a table gives zero to `tbl`, and makes `tbx` keep the byte.
            let source = |byte: usize| {
                mask[byte >> size]
                    .map_or(0, |from| ((from % lanes) << size) as u8 + byte as u8 % (1 << size))
            };
            let indices =
                |flip: u8| u128::from_le_bytes(std::array::from_fn(|byte| source(byte) ^ flip));
            let from_first = self.vector_constant(indices(0));
            let partial = self.simd(Form::TblV, 0, args![a, from_first]);
            if only.is_some() {
                return self.finish_as(value, partial);
            }
            let (from_second, result) = (self.vector_constant(indices(16)), self.vreg(value));
            self.modify([result, partial], Form::TbxV, 0, args![b, from_second]);
        }
    }
}
