//! Reads operands in Intel's syntax: `1`, `eax`, `dword ptr fs:[rax + 4*rcx + 8]`, `table[rip]`.
//!
//! An operand is a sum of registers, scaled registers and expressions, in which brackets only say
//! that it is memory. So is a lone symbol, unless `offset` comes first.

use wyrm_assembler::{Assembler, Expr, Fault, Keyword, Scanner};

use super::att::scale;
use super::matching::Statement;
use super::{Parser, immediate};
use crate::encoding::operand::{Mem, Operand};
use crate::encoding::register::{Reg, RegKind};

/// The words that come before `ptr`, with their sizes. The first for each size is printed.
pub(super) const SIZES: [(&str, u8); 10] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("qword", 8),
    ("tbyte", 10),
    ("xmmword", 16),
    ("ymmword", 32),
    ("mmword", 8),
    ("xword", 10),
    ("oword", 16),
];

/// The other words that this assembler or GNU's takes for something else than a symbol.
const RESERVED: &str =
    "and eq far flat fword ge gt le lt mod ne near not offset or ptr shl short shr xor zmmword";

/// Whether a symbol with this name needs quotes in Intel's syntax.
pub fn is_reserved_word(name: &[u8]) -> bool {
    if name.len() > 7 {
        return false;
    }
    let name = Keyword::new(name);
    let mut words = RESERVED.split(' ').chain(SIZES.iter().map(|pair| pair.0));
    Reg::from_bytes(&name).is_some()
        || super::names::is_avx512_register(&name)
        || words.any(|word| *word.as_bytes() == *name)
}

/// An operand that is being read.
struct Sum {
    mem: Mem,
    segment: Option<Reg>,
    number: Expr,
    /// Something other than a symbol says that it is memory.
    is_memory: bool,
    is_offset: bool,
}

impl Parser {
    pub(super) fn intel_operands(
        &self,
        statement: &mut Statement,
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        statement.read_operands(scanner, |statement, scanner| {
            self.intel_operand(statement, scanner, assembler)
        })
    }

    fn intel_operand(
        &self,
        statement: &mut Statement,
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<Operand, Fault> {
        let mut ahead = *scanner;
        if let Some(reg) = self.any_register(&mut ahead, assembler)?
            && ahead.peek() != Some(b':')
        {
            *scanner = ahead;
            return Ok(reg.into());
        }
        let mut sum = Sum {
            mem: Mem::absolute(0),
            segment: None,
            number: Expr::default(),
            is_memory: false,
            is_offset: false,
        };
        self.summands(&mut sum, scanner, assembler)?;
        let has_registers = sum.mem.base.or(sum.mem.index).is_some();
        let is_number = !sum.is_memory && !assembler.is_address(sum.number);
        if !has_registers && (sum.is_offset || is_number) {
            return Ok(immediate(sum.number));
        }
        statement.is_indirect |= sum.is_memory;
        statement.memory(sum.mem, sum.segment, sum.number)
    }

    fn summands(
        &self,
        sum: &mut Sum,
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        let mut depth = 0usize;
        loop {
            self.qualifiers(sum, scanner, assembler)?;
            if scanner.eat(b'[') {
                (depth, sum.is_memory) = (depth + 1, true);
                continue;
            }
            self.summand(sum, depth > 0, scanner, assembler)?;
            while depth > 0 && scanner.eat(b']') {
                depth -= 1;
            }
            // A minus sign is read with what follows it.
            if !scanner.eat(b'+') && !matches!(scanner.peek(), Some(b'-' | b'[')) {
                return if depth == 0 { Ok(()) } else { scanner.expect(b']') };
            }
        }
    }

    /// Reads words such as `dword ptr`, `offset` and `fs:`.
    fn qualifiers(
        &self,
        sum: &mut Sum,
        scanner: &mut Scanner<'_>,
        assembler: &Assembler<'_>,
    ) -> Result<(), Fault> {
        loop {
            let mut ahead = *scanner;
            if let Some(reg) = self.any_register(&mut ahead, assembler)? {
                if reg.kind != RegKind::Segment || !ahead.eat(b':') {
                    return Ok(());
                }
                (sum.segment, sum.is_memory) = (Some(reg), true);
            } else {
                match &*ahead.keyword() {
                    b"offset" => sum.is_offset = true,
                    b"flat" if ahead.eat(b':') => {}
                    b"short" => {}
                    b"near" if ahead.eat_keyword(b"ptr") => {}
                    b"zmmword" => {
                        return Err("'zmmword' needs AVX-512, which is not supported".into());
                    }
                    word if let Some(pair) =
                        SIZES.iter().find(|pair| pair.0.as_bytes() == word) =>
                    {
                        if !ahead.eat_keyword(b"ptr") {
                            return Err(format!("expected 'ptr' after '{}'", pair.0));
                        }
                        (sum.mem.size, sum.is_memory) = (pair.1, true);
                    }
                    _ => return Ok(()),
                }
            }
            *scanner = ahead;
        }
    }

    fn summand(
        &self,
        sum: &mut Sum,
        is_bracketed: bool,
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        if is_bracketed && let Some((reg, factor)) = self.scaled_register(scanner, assembler)? {
            return add_register(&mut sum.mem, reg, factor);
        }
        let is_negative =
            { *scanner }.eat(b'-') && sum.number != Expr::default() && scanner.eat(b'-');
        let mut ahead = *scanner;
        ahead.eat(b'-');
        if self.any_register(&mut ahead, assembler)?.is_some() {
            return Err("a register in an address must be added, and in brackets".into());
        }
        let term = assembler.term(scanner)?;
        sum.number = match term {
            _ if is_negative => assembler.subtract(sum.number, term)?,
            _ => assembler.add(sum.number, term)?,
        };
        Ok(())
    }

    /// Reads `rax`, `rax*4` or `4*rax`, if one of them comes next.
    fn scaled_register(
        &self,
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<Option<(Reg, Option<Expr>)>, Fault> {
        if let Some(reg) = self.any_register(scanner, assembler)? {
            return Ok(Some((
                reg,
                scanner.eat(b'*').then(|| assembler.term(scanner)).transpose()?,
            )));
        }
        Ok(scanner.attempt(|ahead| {
            let mut summand = ahead.rest().iter().take_while(|byte| !b",]".contains(byte));
            summand.find(|&&byte| byte == b'*')?;
            let factor = assembler.factor(ahead).ok().filter(|_| ahead.eat(b'*'))?;
            Some((self.any_register(ahead, assembler).ok()??, Some(factor)))
        }))
    }
}

fn add_register(mem: &mut Mem, reg: Reg, factor: Option<Expr>) -> Result<(), Fault> {
    let is_vector = matches!(reg.kind, RegKind::Xmm | RegKind::Ymm);
    match (mem.base, mem.index, factor) {
        (None, _, None) if !is_vector => mem.base = Some(reg),
        // The stack pointer cannot be an index, so it trades places with the base.
        (base, None, None) if reg.number == Reg::RSP.number && !is_vector => {
            (mem.base, mem.index) = (Some(reg), base)
        }
        (_, None, None) => mem.index = Some(reg),
        (_, None, Some(factor)) => {
            (mem.index, mem.scale) =
                (Some(reg), scale(factor.symbol.map_or(factor.number, |_| 0))?);
        }
        _ => return Err("an address has at most a base and an index".into()),
    }
    Ok(())
}
