//! Matches an intrinsic's types against its signature, in the notation of [`Intrinsic`]'s table.

use smallvec::SmallVec;

use super::require;
use super::types::is_pair;
use crate::function::Function;
use crate::id::Value;
use crate::intrinsic::Intrinsic;
use crate::opcode::Opcode;
use crate::types::{Type, Types};

/// What the capital letters stand for, in order of first use.
#[derive(Default)]
struct Bindings(SmallVec<[(u8, Type); 4]>);

impl Bindings {
    fn bind(&mut self, letter: u8, ty: Type) -> bool {
        if let Some(&(_, bound)) = self.0.iter().find(|(known, _)| *known == letter) {
            return bound == ty;
        }
        self.0.push((letter, ty));
        match letter {
            b'I' | b'J' => ty.scalar().is_int(),
            b'F' | b'G' => ty.scalar().is_float(),
            b'P' | b'Q' => ty.scalar().is_ptr(),
            _ => ty != Type::VOID,
        }
    }

    /// `subject` is the type that `e` and `m` take their shape from.
    fn accept(&mut self, types: &Types, letter: u8, ty: Type, subject: Type) -> bool {
        let member = |index| types.member(ty, index).map_or(Type::VOID, |(member, _)| member);
        match letter {
            b'I' | b'J' | b'F' | b'G' | b'P' | b'Q' | b'T' => self.bind(letter, ty),
            b'v' => ty == Type::VOID,
            b'p' => ty.is_ptr(),
            b'1' => ty == Type::I1,
            b'8' => ty == Type::I8,
            b'w' => ty == Type::I32,
            b'q' => ty == Type::I64,
            b'B' => ty == Type::vector(Type::I8, 16),
            b'W' => ty == Type::vector(Type::I16, 8),
            b'D' => ty == Type::vector(Type::I32, 4),
            b'L' => ty == Type::vector(Type::I64, 2),
            b'S' => ty == Type::vector(Type::F32, 4),
            b'E' => ty == Type::vector(Type::F64, 2),
            b'h' => ty == Type::I16,
            b'f' => ty == Type::F32,
            b'z' => is_pair(types, ty, Type::I64, Type::I64),
            b'Y' => ty == Type::vector(Type::I8, 32),
            b'H' => ty == Type::vector(Type::I16, 16),
            b'K' => ty == Type::vector(Type::I32, 8),
            b'M' => ty == Type::vector(Type::I64, 4),
            b'U' => ty == Type::vector(Type::F32, 8),
            b'V' => ty == Type::vector(Type::F64, 4),
            b'e' => subject.is_vector() && ty == subject.scalar(),
            b'm' => ty == subject.with_scalar(Type::I1),
            b'o' => {
                self.bind(b'I', subject)
                    && is_pair(types, ty, subject, subject.with_scalar(Type::I1))
            }
            b's' => self.bind(b'F', subject) && is_pair(types, ty, subject, subject),
            b'x' => {
                self.bind(b'F', subject)
                    && self.bind(b'J', member(1))
                    && is_pair(types, ty, subject, member(1))
            }
            _ => false,
        }
    }
}

/// Each operand's letter, and whether the operand must be a constant.
fn operand_letters(intrinsic: Intrinsic) -> impl Iterator<Item = (u8, bool)> {
    let signature = intrinsic.signature().as_bytes();
    let pairs = signature[1..].windows(2);
    pairs.filter(|pair| pair[1] != b'#').map(|pair| (pair[1], pair[0] == b'#'))
}

/// The types that the full name of the intrinsic `inst` spells out, or `None` if it is not an
/// intrinsic whose types fit.
pub fn intrinsic_overloads(
    types: &Types,
    function: &Function,
    inst: Value,
) -> Option<impl Iterator<Item = Type> + use<>> {
    let (intrinsic, operands) = (function[inst].intrinsic()?, function.operands(inst));
    let typed = || operand_letters(intrinsic).zip(operands).map(|(l, &a)| (l.0, function.ty(a)));
    let subject = typed().find(|(letter, _)| matches!(letter, b'I' | b'F'));
    let subject = subject.map_or(Type::VOID, |(_, ty)| ty);
    let mut bindings = Bindings::default();
    let result = (intrinsic.signature().as_bytes()[0], function.ty(inst));
    let fits = operand_letters(intrinsic).count() == operands.len()
        && (std::iter::once(result).chain(typed()))
            .all(|(letter, ty)| bindings.accept(types, letter, ty, subject));
    fits.then(|| bindings.0.into_iter().map(|(_, ty)| ty))
}

pub(super) fn fits(types: &Types, function: &Function, inst: Value) -> Result<bool, String> {
    let Some(intrinsic) = function[inst].intrinsic() else { return Ok(false) };
    let operands = function.operands(inst);
    // Unoptimized IR is full of these.
    if let (true, &[object]) = (intrinsic.is_lifetime_marker(), operands) {
        return Ok(function.ty(object).is_ptr() && function.ty(inst) == Type::VOID);
    }
    for ((_, is_immediate), &operand) in operand_letters(intrinsic).zip(operands) {
        require!(
            !is_immediate || function.opcode(operand) == Opcode::Int,
            "an operand that must be a constant is not"
        );
    }
    let (result, first) = (function.ty(inst), operands.first().map(|&a| function.ty(a)));
    let suits = match intrinsic {
        Intrinsic::ByteSwap => result.scalar_bits().is_multiple_of(16),
        Intrinsic::SCmp | Intrinsic::UCmp => {
            result.scalar_bits() > 1 && first.is_some_and(|ty| ty.lanes() == result.lanes())
        }
        Intrinsic::FpToSiSat | Intrinsic::FpToUiSat => {
            first.is_some_and(|ty| ty.lanes() == result.lanes())
        }
        _ => true,
    };
    Ok(suits && intrinsic_overloads(types, function, inst).is_some())
}
