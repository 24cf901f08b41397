//! The names of the library functions that stand in for floating-point operations.

use wyrm_ir::{FloatPredicate, Inst, Intrinsic, Opcode, Type};

/// A name for each of `float`, `double`, `x86_fp80` and `fp128`.
type Family = [&'static str; 4];

/// The C library's names for a function.
macro_rules! libm {
    ($name:literal) => {
        [concat!($name, "f"), $name, concat!($name, "l"), concat!($name, "f128")]
    };
}

/// The run-time library's names, which have the float type's code in the middle.
macro_rules! libgcc {
    ($before:literal, $after:literal) => {
        [
            concat!($before, "sf", $after),
            concat!($before, "df", $after),
            concat!($before, "xf", $after),
            concat!($before, "tf", $after),
        ]
    };
}

fn member(family: Family, float: Type) -> Option<&'static str> {
    [Type::F32, Type::F64, Type::F80, Type::F128]
        .iter()
        .position(|&ty| ty == float)
        .map(|index| family[index])
}

/// The function that does what `inst` does to operands of type `float`.
pub fn arithmetic(inst: &Inst, float: Type) -> Option<&'static str> {
    use Intrinsic::*;
    let family = match inst.opcode {
        Opcode::FAdd => libgcc!("__add", "3"),
        Opcode::FSub => libgcc!("__sub", "3"),
        Opcode::FMul => libgcc!("__mul", "3"),
        Opcode::FDiv => libgcc!("__div", "3"),
        Opcode::FRem => libm!("fmod"),
        _ => match inst.intrinsic()? {
            Sqrt => libm!("sqrt"),
            Fma => libm!("fma"),
            Floor => libm!("floor"),
            Ceil => libm!("ceil"),
            FTrunc => libm!("trunc"),
            Rint => libm!("rint"),
            NearbyInt => libm!("nearbyint"),
            Round => libm!("round"),
            RoundEven => libm!("roundeven"),
            LRound => libm!("lround"),
            LlRound => libm!("llround"),
            LRint => libm!("lrint"),
            LlRint => libm!("llrint"),
            Sin => libm!("sin"),
            Cos => libm!("cos"),
            Tan => libm!("tan"),
            Asin => libm!("asin"),
            Acos => libm!("acos"),
            Atan => libm!("atan"),
            Atan2 => libm!("atan2"),
            Sinh => libm!("sinh"),
            Cosh => libm!("cosh"),
            Tanh => libm!("tanh"),
            Exp => libm!("exp"),
            Exp2 => libm!("exp2"),
            Exp10 => libm!("exp10"),
            Log => libm!("log"),
            Log2 => libm!("log2"),
            Log10 => libm!("log10"),
            Pow => libm!("pow"),
            PowI => libgcc!("__powi", "2"),
            LdExp => libm!("ldexp"),
            FrExp => libm!("frexp"),
            ModF => libm!("modf"),
            _ => return None,
        },
    };
    member(family, float)
}

/// The function that tests an ordered relation, or else whether there is no order.
pub fn comparison(predicate: FloatPredicate, float: Type) -> Option<&'static str> {
    let family = match predicate {
        FloatPredicate::Oeq => libgcc!("__eq", "2"),
        FloatPredicate::Ogt => libgcc!("__gt", "2"),
        FloatPredicate::Oge => libgcc!("__ge", "2"),
        FloatPredicate::Olt => libgcc!("__lt", "2"),
        FloatPredicate::Ole => libgcc!("__le", "2"),
        _ => libgcc!("__unord", "2"),
    };
    member(family, float)
}

/// The function that converts between `float` and an `i64` or `i128`.
pub fn integer_conversion(opcode: Opcode, int: Type, float: Type) -> Option<&'static str> {
    let family = match (opcode, int) {
        (Opcode::FpToSi, Type::I64) => libgcc!("__fix", "di"),
        (Opcode::FpToUi, Type::I64) => libgcc!("__fixuns", "di"),
        (Opcode::SiToFp, Type::I64) => libgcc!("__floatdi", ""),
        (Opcode::UiToFp, Type::I64) => libgcc!("__floatundi", ""),
        (Opcode::FpToSi, Type::I128) => libgcc!("__fix", "ti"),
        (Opcode::FpToUi, Type::I128) => libgcc!("__fixuns", "ti"),
        (Opcode::SiToFp, Type::I128) => libgcc!("__floatti", ""),
        (Opcode::UiToFp, Type::I128) => libgcc!("__floatunti", ""),
        _ => return None,
    };
    member(family, float)
}

/// The function that converts one float type to another.
pub fn float_conversion(from: Type, to: Type) -> Option<&'static str> {
    match (from, to) {
        (Type::HALF, Type::F32) => Some("__extendhfsf2"),
        (Type::F32, Type::F64) => Some("__extendsfdf2"),
        (Type::F64, Type::F32) => Some("__truncdfsf2"),
        (_, Type::HALF) => member(libgcc!("__trunc", "hf2"), from),
        (_, Type::F128) => member(libgcc!("__extend", "tf2"), from),
        _ if to.bits() == 16 => member(libgcc!("__trunc", "bf2"), from),
        (Type::F128, _) => member(libgcc!("__trunctf", "2"), to),
        _ => None,
    }
}
