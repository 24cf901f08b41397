//! Reads operands in AT&T's syntax: `$1`, `%eax`, `%fs:8(%rax,%rcx,4)`.

use wyrm_assembler::{Assembler, Expr, Fault, Scanner};

use super::matching::Statement;
use super::{Parser, immediate};
use crate::encoding::operand::{Mem, Operand};
use crate::encoding::register::{Reg, RegKind};

impl Parser {
    #[inline]
    pub(super) fn att_operands(
        &self,
        statement: &mut Statement,
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        statement.is_indirect = scanner.eat(b'*');
        statement.read_operands(scanner, |statement, scanner| {
            self.att_operand(statement, scanner, assembler)
        })?;
        statement.inst.operands_mut().reverse();
        Ok(())
    }

    #[inline]
    fn att_operand(
        &self,
        statement: &mut Statement,
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<Operand, Fault> {
        if scanner.eat(b'$') {
            return assembler.expression(scanner).map(immediate);
        }
        let segment = match self.any_register(scanner, assembler)? {
            Some(reg) if reg.kind == RegKind::Segment && scanner.eat(b':') => Some(reg),
            Some(reg) => return Ok(reg.into()),
            None => None,
        };
        let mut ahead = *scanner;
        let starts_with_registers = ahead.eat(b'(')
            && (matches!(ahead.peek(), Some(b'%' | b','))
                || assembler.register_alias(&mut ahead).is_some());
        let displacement =
            if starts_with_registers { Expr::default() } else { assembler.expression(scanner)? };
        let mut mem = Mem::absolute(0);
        if scanner.eat(b'(') {
            self.address_registers(&mut mem, scanner, assembler)?;
        }
        statement.memory(mem, segment, displacement)
    }

    /// Reads `base, index, scale)`, where each may be left out.
    #[inline]
    fn address_registers(
        &self,
        mem: &mut Mem,
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        mem.base = self.any_register(scanner, assembler)?;
        if scanner.eat(b',') {
            mem.index = self.any_register(scanner, assembler)?;
            if (scanner.eat(b',') || mem.index.is_none()) && scanner.peek() != Some(b')') {
                mem.scale = scale(assembler.constant(scanner)?)?;
            }
        }
        if mem.base.is_none() && mem.index.is_none() && mem.scale != 1
            || mem.index == Some(Reg::RIP)
        {
            return Err("expected an index register".into());
        }
        scanner.expect(b')')
    }
}

pub(super) fn scale(factor: i64) -> Result<u8, Fault> {
    match factor {
        1 | 2 | 4 | 8 => Ok(factor as u8),
        _ => Err("the scale must be 1, 2, 4 or 8".into()),
    }
}
