//! x86-64 as text, in AT&T's syntax and in Intel's: a printer, and the machine's part of the assembler.
//!
//! AT&T's differs from the manual in that operands are reversed, a suffix on the mnemonic gives the
//! size, and some instructions have other names. `att` and `intel` read operands into one form,
//! and `matching` finds the row of the table for either.

mod att;
mod intel;
mod matching;
mod names;
pub mod printer;

use std::cell::Cell;

use wyrm_assembler::{Assembler, Conventions, Expr, Fault, Machine, Scanner};
use wyrm_object::{Architecture, FixupKind};

use self::matching::Statement;
use super::operand::{Mem, Modifier, Operand, Reference, Segment};
use super::register::{Reg, RegKind};

pub use self::intel::is_reserved_word;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Att,
    Intel,
}

impl Syntax {
    pub fn intel_if(is_intel: bool) -> Self {
        if is_intel { Self::Intel } else { Self::Att }
    }

    /// The directive that switches to this syntax.
    pub fn directive(self) -> &'static str {
        match self {
            Self::Att => ".att_syntax",
            Self::Intel => ".intel_syntax noprefix",
        }
    }
}

/// Reads x86-64 instructions, in the syntax that the source has last asked for.
#[derive(Debug, Default)]
pub struct Parser {
    syntax: Cell<Syntax>,
}

impl Parser {
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax: syntax.into() }
    }

    /// Reads a register, or a name that stands for one.
    #[inline]
    fn any_register(
        &self,
        scanner: &mut Scanner<'_>,
        assembler: &Assembler<'_>,
    ) -> Result<Option<Reg>, Fault> {
        let spelled = register(scanner, self.syntax.get())?;
        Ok(spelled.or_else(|| assembler.register_alias(scanner).map(Reg::from_bits)))
    }
}

impl Machine for Parser {
    fn conventions(&self) -> Conventions {
        Conventions {
            architecture: Architecture::X86_64,
            has_hash_comments: true,
            word_size: 2,
            align_is_logarithm: false,
        }
    }

    fn instruction(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        let (mut name, mut next) = (name, None);
        loop {
            match names::prefix_byte(name) {
                Some(byte) => assembler.stream().bytes.push(byte),
                None if name.is_empty() => encoding_hint(scanner)?,
                None => break,
            }
            if scanner.peek().is_none() {
                return Ok(());
            }
            name = next.insert(scanner.keyword());
        }
        let mut statement = Statement::new(self.syntax.get());
        match statement.syntax {
            Syntax::Att => self.att_operands(&mut statement, scanner, assembler)?,
            Syntax::Intel => self.intel_operands(&mut statement, scanner, assembler)?,
        }
        statement.encode(name, assembler)
    }

    fn directive(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        _: &mut Assembler<'_>,
    ) -> Option<Result<(), Fault>> {
        match name {
            b".intel_syntax" => {
                let _ = scanner.eat_keyword(b"noprefix") || scanner.eat_keyword(b"prefix");
                self.syntax.set(Syntax::Intel);
            }
            b".att_syntax" => {
                scanner.eat_keyword(b"prefix");
                self.syntax.set(Syntax::Att);
            }
            // Every instruction that wyrm knows is always allowed.
            b".code64" | b".arch" => _ = scanner.take_rest(),
            b".code16" | b".code16gcc" | b".code32" => {
                return Some(Err("only 64-bit code is supported".into()));
            }
            _ => return None,
        }
        Some(Ok(()))
    }

    fn modifier(&self, name: &[u8]) -> Option<FixupKind> {
        let mut kinds =
            Modifier::SPELLED.into_iter().map(|it| it.fixup_kind(FixupKind::Absolute32));
        kinds.find(|kind| kind.modifier().as_bytes()[1..].eq_ignore_ascii_case(name))
    }

    fn data_fixup(&self, modifier: FixupKind, size: usize) -> Option<FixupKind> {
        let kind = modifier_of(Some(modifier)).fixup_kind(FixupKind::absolute(size));
        (kind.size() == size).then_some(kind)
    }

    fn register(&self, scanner: &mut Scanner<'_>) -> Option<u16> {
        scanner.attempt(|ahead| register(ahead, self.syntax.get()).ok()?).map(Reg::to_bits)
    }

    fn dwarf_register(&self, scanner: &mut Scanner<'_>, assembler: &Assembler<'_>) -> Option<u16> {
        let spelled = register(scanner, Syntax::Intel).ok()?;
        spelled.or_else(|| assembler.register_alias(scanner).map(Reg::from_bits))?.dwarf_number()
    }
}

/// Reads a word in braces before an instruction. VEX is the only choice that there is to make.
fn encoding_hint(scanner: &mut Scanner<'_>) -> Result<(), Fault> {
    if !scanner.eat(b'{') {
        return Err("expected an instruction, a directive or a label".into());
    }
    match &*scanner.keyword() {
        b"vex" | b"vex2" => scanner.expect(b'}'),
        b"evex" => Err("AVX-512 is not supported".into()),
        other => Err(format!("unsupported encoding hint '{{{}}}'", other.escape_ascii())),
    }
}

/// Reads a register if one comes next. Only Intel's syntax can leave out the `%`.
#[inline]
fn register(scanner: &mut Scanner<'_>, syntax: Syntax) -> Result<Option<Reg>, Fault> {
    let mut ahead = *scanner;
    let is_marked = ahead.eat(b'%');
    if !is_marked && syntax == Syntax::Att {
        return Ok(None);
    }
    let name = ahead.word();
    let reg = match Reg::from_bytes(name)
        .or_else(|| Reg::from_bytes(&wyrm_assembler::Keyword::new(name)))
    {
        Some(reg) if reg == Reg::st(0) && ahead.eat(b'(') => {
            let &[digit @ b'0'..=b'7'] = ahead.word() else {
                return Err("expected a number from 0 to 7".into());
            };
            ahead.expect(b')')?;
            Reg::st(digit - b'0')
        }
        Some(reg) => reg,
        None if names::is_avx512_register(name) => {
            return Err(format!(
                "the register '{}' needs AVX-512, which is not supported",
                name.escape_ascii()
            ));
        }
        None if is_marked => return Err(format!("unknown register '%{}'", name.escape_ascii())),
        None => return Ok(None),
    };
    *scanner = ahead;
    Ok(Some(reg))
}

fn modifier_of(kind: Option<FixupKind>) -> Modifier {
    let spells = |it: &Modifier| Some(it.fixup_kind(FixupKind::Absolute32)) == kind;
    kind.and_then(|_| Modifier::SPELLED.into_iter().find(spells)).unwrap_or(Modifier::None)
}

#[inline]
fn reference_of(value: Expr) -> Option<Reference> {
    value.symbol.map(|symbol| Reference::new(symbol, modifier_of(value.modifier)))
}

#[inline]
fn immediate(value: Expr) -> Operand {
    reference_of(value).map_or(Operand::Imm(value.number), |it| Operand::Address(it, value.number))
}

impl Statement {
    /// Completes a memory operand that has its registers.
    #[inline]
    fn memory(
        &mut self,
        mem: Mem,
        segment: Option<Reg>,
        displacement: Expr,
    ) -> Result<Operand, Fault> {
        let number = displacement.number;
        if i32::try_from(number).is_err() {
            u32::try_from(number).map_err(|_| matching::FAR_DISPLACEMENT)?;
            let is_narrow = mem.base.or(mem.index).is_some_and(|reg| reg.kind == RegKind::Gpr32);
            self.has_wrapped_displacement |= !is_narrow;
        }
        let segment = match segment {
            None => None,
            Some(Reg::FS) => Some(Segment::Fs),
            Some(Reg::GS) => Some(Segment::Gs),
            Some(reg) => {
                let is_on_stack = matches!(mem.base, Some(Reg { number: 4 | 5, .. }));
                let usual = if is_on_stack { Reg::SS } else { Reg::DS };
                self.idle_segment = Some(reg).filter(|&reg| reg != usual);
                None
            }
        };
        Ok(Mem {
            displacement: number as i32,
            reference: reference_of(displacement),
            segment,
            ..mem
        }
        .into())
    }
}
