//! Where AT&T's names for instructions differ from Intel's.

use crate::encoding::condition::Condition;
use crate::encoding::operand::Operand;
use crate::encoding::table::Mnemonic;

/// The names that are printed, before any suffix.
const RENAMED: [(&str, Mnemonic); 8] = [
    ("movz", Mnemonic::Movzx),
    ("movs", Mnemonic::Movsx),
    ("cbtw", Mnemonic::Cbw),
    ("cwtl", Mnemonic::Cwde),
    ("cltq", Mnemonic::Cdqe),
    ("cwtd", Mnemonic::Cwd),
    ("cltd", Mnemonic::Cdq),
    ("cqto", Mnemonic::Cqo),
];

/// Further names that are only read.
const ALIASES: [(&str, Mnemonic); 9] = [
    ("sal", Mnemonic::Shl),
    ("movsxd", Mnemonic::Movsx),
    ("movsd", Mnemonic::Movsl),
    ("movd", Mnemonic::Movq),
    ("vmovd", Mnemonic::Vmovq),
    ("fwait", Mnemonic::Wait),
    ("ud2a", Mnemonic::Ud2),
    ("fcompi", Mnemonic::Fcomip),
    ("fucompi", Mnemonic::Fucomip),
];

pub fn stem(mnemonic: Mnemonic) -> &'static str {
    RENAMED.iter().find(|pair| pair.1 == mnemonic).map_or_else(|| mnemonic.name(), |pair| pair.0)
}

/// Whether the GNU assembler rejects a size suffix on this instruction.
pub fn refuses_suffix(mnemonic: Mnemonic) -> bool {
    use Mnemonic::*;
    matches!(mnemonic, Rdrand | Rdseed | Rdfsbase | Rdgsbase | Wrfsbase | Wrgsbase)
}

/// The mnemonics that a name without a suffix can mean.
pub fn mnemonics(stem: &str) -> impl Iterator<Item = Mnemonic> {
    let conditional = |family, with: fn(Condition) -> Mnemonic| {
        Condition::from_name(stem.strip_prefix(family)?).map(with)
    };
    let others =
        RENAMED.iter().chain(&ALIASES).filter(move |pair| pair.0 == stem).map(|pair| pair.1);
    Mnemonic::named(stem)
        .chain(others)
        .chain(conditional("j", Mnemonic::jcc))
        .chain(conditional("set", Mnemonic::setcc))
        .chain(conditional("cmov", Mnemonic::cmovcc))
}

/// Translates in either direction. By an old mistake that every assembler keeps, x87 subtraction
/// and division trade names with their reverses when the destination is not the top of the stack.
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
