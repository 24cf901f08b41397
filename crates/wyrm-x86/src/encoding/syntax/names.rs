//! The names that assembly source has for instructions and prefixes, beyond the table's.

use crate::encoding::condition::Condition;
use crate::encoding::inst::Prefix;
use crate::encoding::operand::Operand;
use crate::encoding::table::Mnemonic;

/// The predicates of `cmpps` and its relatives. Only AVX has those after the first eight.
const PREDICATES: &str = "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true \
    eq_os lt_oq le_oq unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us";
/// The full names of the first sixteen.
const FULL_PREDICATES: &str = "eq_oq lt_os le_os unord_q neq_uq nlt_us nle_us ord_q eq_uq nge_us ngt_us \
    false_oq neq_oq ge_os gt_os true_uq";

/// The name that is printed in AT&T's syntax, before any suffix.
pub fn att_stem(mnemonic: Mnemonic) -> &'static str {
    use Mnemonic::*;
    match mnemonic {
        Movzx => "movz",
        Movsx => "movs",
        Cbw => "cbtw",
        Cwde => "cwtl",
        Cdqe => "cltq",
        Cwd => "cwtd",
        Cdq => "cltd",
        Cqo => "cqto",
        _ => mnemonic.name(),
    }
}

/// The mnemonic that a name stands for besides those that the table gives it.
#[inline]
fn alias(stem: &[u8]) -> Option<Mnemonic> {
    use Mnemonic::*;
    let conditional = |with: fn(Condition) -> Mnemonic, name| Condition::from_name(name).map(with);
    Some(match stem {
        [b'j', name @ ..] => return conditional(Mnemonic::jcc, name),
        [b's', b'e', b't', name @ ..] => return conditional(Mnemonic::setcc, name),
        [b'c', b'm', b'o', b'v', name @ ..] => return conditional(Mnemonic::cmovcc, name),
        b"movz" => Movzx,
        b"movs" | b"movsxd" => Movsx,
        b"cbtw" => Cbw,
        b"cwtl" => Cwde,
        b"cltq" => Cdqe,
        b"cwtd" => Cwd,
        b"cltd" => Cdq,
        b"cqto" => Cqo,
        b"sal" => Shl,
        b"movsd" => Movsl,
        b"cmpsd" => Cmpsl,
        b"stosd" => Stosl,
        b"lodsd" => Lodsl,
        b"scasd" => Scasl,
        b"insd" => Insl,
        b"outsd" => Outsl,
        b"xlat" => Xlatb,
        b"movd" => Movq,
        b"vmovd" => Vmovq,
        b"loopz" => Loope,
        b"loopnz" => Loopne,
        b"fwait" => Wait,
        b"ud2a" => Ud2,
        b"fcompi" => Fcomip,
        b"fucompi" => Fucomip,
        b"fcmovnae" => Fcmovb,
        b"fcmovna" => Fcmovbe,
        b"fcmovae" => Fcmovnb,
        b"fcmova" => Fcmovnbe,
        b"fxsaveq" => Fxsave64,
        b"fxrstorq" => Fxrstor64,
        b"xsaveq" => Xsave64,
        b"xrstorq" => Xrstor64,
        _ => return None,
    })
}

/// The mnemonics that a name without a suffix can mean.
#[inline]
pub fn mnemonics(stem: &[u8]) -> impl Iterator<Item = Mnemonic> {
    Mnemonic::named(stem).chain(std::iter::once(stem).filter_map(alias))
}

/// Whether the GNU assembler rejects a size suffix on this instruction.
pub fn refuses_suffix(mnemonic: Mnemonic) -> bool {
    use Mnemonic::*;
    matches!(mnemonic, Rdrand | Rdseed | Rdfsbase | Rdgsbase | Wrfsbase | Wrgsbase)
}

/// The byte of a prefix that is written as a word.
#[inline]
pub fn prefix_byte(name: &[u8]) -> Option<u8> {
    Some(match name {
        b"lock" => Prefix::Lock as u8,
        b"rep" | b"repe" | b"repz" | b"xrelease" => Prefix::Rep as u8,
        b"repne" | b"repnz" | b"xacquire" | b"bnd" => Prefix::Repne as u8,
        b"notrack" | b"ds" => Prefix::NoTrack as u8,
        b"cs" => 0x2E,
        b"fs" => 0x64,
        b"gs" => 0x65,
        b"data16" => Prefix::Data16 as u8,
        b"addr32" => 0x67,
        b"rex" => 0x40,
        b"rex64" | b"rex.w" => 0x48,
        _ => return None,
    })
}

/// Splits a name that spells out its last operand, as `cmpltps` and `pclmullqhqdq` do.
pub fn split_immediate(name: &[u8]) -> Option<(Vec<u8>, i64)> {
    let name = str::from_utf8(name).ok()?;
    let (vex, name) = name.split_at(name.starts_with('v').into());
    let position = |names: &str, wanted| names.split_whitespace().position(|name| name == wanted);
    let (name, number) = if let Some(halves) = name.strip_prefix("pclmul") {
        (
            format!("{vex}pclmulqdq"),
            [0x00, 0x01, 0x10, 0x11][position("lqlqdq hqlqdq lqhqdq hqhqdq", halves)?],
        )
    } else {
        let (predicate, lanes) =
            name.strip_prefix("cmp")?.split_at_checked(name.len().checked_sub(5)?)?;
        let number = position(PREDICATES, predicate).or(position(FULL_PREDICATES, predicate));
        (format!("{vex}cmp{lanes}"), number.filter(|&number| number < 8 || !vex.is_empty())?)
    };
    Some((name.into(), number as i64))
}

pub fn is_avx512_register(name: &[u8]) -> bool {
    matches!(
        name,
        [b'k', b'0'..=b'7']
            | [b'z', b'm', b'm', b'0'..=b'9']
            | [b'x'..=b'z', b'm', b'm', b'1'..=b'3', b'0'..=b'9']
    )
}

/// Translates in either direction. By an old mistake that every assembler keeps, x87 subtraction
/// and division trade names with their reverses when the destination is not the top of the stack.
#[inline]
pub fn swap_x87_reverse(mnemonic: Mnemonic, operands: &[Operand]) -> Mnemonic {
    use Mnemonic::*;
    let is_below_top =
        matches!(operands, [Operand::Reg(destination), _] if destination.number != 0);
    match mnemonic {
        Fsubp => Fsubrp,
        Fsubrp => Fsubp,
        Fdivp => Fdivrp,
        Fdivrp => Fdivp,
        Fsub if is_below_top => Fsubr,
        Fsubr if is_below_top => Fsub,
        Fdiv if is_below_top => Fdivr,
        Fdivr if is_below_top => Fdiv,
        other => other,
    }
}
