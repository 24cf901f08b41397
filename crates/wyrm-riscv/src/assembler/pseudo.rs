//! The pseudo-instructions that stand for several instructions.

use wyrm_assembler::{Expr, Fault};
use wyrm_ir::target::Features;
use wyrm_object::RvField;

use super::operands::{Reader, is_at_base};
use crate::encoding::{Field, Form, Inst, RA, T1, ZERO, load_number, write_call};

const INTEGER: Field = Field::X(0);

impl Reader<'_, '_, '_> {
    /// `None` if the statement is not one. `form` is that of the instruction of the same name.
    pub fn pseudo_instruction(
        &mut self,
        name: &str,
        form: Option<Form>,
    ) -> Option<Result<(), Fault>> {
        let has_extensions = self.settings.features.contains(Features::ZBB);
        Some(match name {
            "li" => self.load_immediate(),
            "la" if self.settings.is_pic.map_or(self.assembler.has_fixed_addresses(), |it| !it) => {
                self.load_address(RvField::RelativeHigh, Form::Addi)
            }
            "lla" => self.load_address(RvField::RelativeHigh, Form::Addi),
            "la" | "lga" => self.load_address(RvField::GotHigh, Form::Ld),
            "la.tls.ie" => self.load_address(RvField::TlsInitialExecHigh, Form::Ld),
            "la.tls.gd" => self.load_address(RvField::TlsGeneralDynamicHigh, Form::Addi),
            "call" | "tail" | "jump" => self.call(name),
            "sext.b" if !has_extensions => self.extend(Form::Srai, 8),
            "sext.h" if !has_extensions => self.extend(Form::Srai, 16),
            "zext.h" if !has_extensions => self.extend(Form::Srli, 16),
            "zext.w" if !self.settings.features.contains(Features::ZBA) => {
                self.extend(Form::Srli, 32)
            }
            _ => {
                let form = form.filter(|&it| it != Form::Jalr && self.names_variable(it))?;
                self.require(name, form).and_then(|()| self.access_variable(form))
            }
        })
    }

    fn first_register(&mut self, field: &Field) -> Result<i32, Fault> {
        let register = self.register(field)?;
        self.scanner.expect(b',').map(|()| register)
    }

    fn load_immediate(&mut self) -> Result<(), Fault> {
        let to = self.first_register(&INTEGER)?;
        let value = self.assembler.constant(&mut self.scanner)?;
        self.load_number(to, value)
    }

    fn load_number(&mut self, to: i32, value: i64) -> Result<(), Fault> {
        load_number(to, value, self.settings.features).try_for_each(|inst| self.write(inst, None))
    }

    fn load_address(&mut self, high: RvField, form: Form) -> Result<(), Fault> {
        let to = self.first_register(&INTEGER)?;
        let address = self.assembler.expression(&mut self.scanner)?;
        let args = if form == Form::Ld { [to, 0, to] } else { [to, to, 0] };
        match address.symbol {
            None => self.load_number(to, address.number),
            Some(_) => self.pair(to, (high, address), Inst::new(form, args), RvField::RelativeLow),
        }
    }

    /// An `auipc` to `base`, and the instruction that takes the rest of the address.
    fn pair(
        &mut self,
        base: i32,
        high: (RvField, Expr),
        inst: Inst,
        low: RvField,
    ) -> Result<(), Fault> {
        let start = self.assembler.label_here();
        self.write(Inst::new(Form::Auipc, [base]), Some(high))?;
        self.write(inst, Some((low, start.into())))
    }

    /// Whether this is a load or store with a symbol where the offset and base would be.
    fn names_variable(&self, form: Form) -> bool {
        let mut ahead = self.scanner;
        let has_base = |text: &[u8]| {
            let bracket = text.iter().rposition(|&byte| byte == b'(');
            bracket.is_some_and(|at| is_at_base(wyrm_assembler::Scanner::new(&text[at..])))
        };
        matches!(form.row().fields, [_, Field::Low(..), Field::Base])
            && !has_base(ahead.take_rest())
    }

    /// Reads `data, symbol`, and unless that loads an integer, a register for the address.
    fn access_variable(&mut self, form: Form) -> Result<(), Fault> {
        let fields = form.row().fields;
        let data = self.first_register(&fields[0])?;
        let address = self.assembler.expression(&mut self.scanner)?;
        let is_load = matches!(fields[1], Field::Low(_, RvField::Low));
        let base = match fields[0] {
            Field::X(_) if is_load => data,
            _ => self.scanner.expect(b',').and_then(|()| self.register(&INTEGER))?,
        };
        let low = if is_load { RvField::RelativeLow } else { RvField::RelativeLowStore };
        self.pair(base, (RvField::RelativeHigh, address), Inst::new(form, [data, 0, base]), low)
    }

    /// Reads `call [link,] target`, `tail target` or `jump target, scratch`.
    fn call(&mut self, name: &str) -> Result<(), Fault> {
        let has_link = name == "call" && { self.scanner }
            .attempt(|it| (!it.word().is_empty() && it.eat(b',')).then_some(()))
            .is_some();
        let link = if has_link { self.first_register(&INTEGER)? } else { RA };
        let target = self.assembler.expression(&mut self.scanner)?;
        let registers = match name {
            "call" => [link, link],
            "tail" => [ZERO, T1],
            _ => [ZERO, self.scanner.expect(b',').and_then(|()| self.register(&INTEGER))?],
        };
        let reference = self.reference(RvField::Call, target)?;
        let (out, features) = (self.assembler.stream(), self.settings.features);
        write_call(out, features, registers, reference.target, reference.addend);
        self.end_stretch();
        Ok(())
    }

    fn extend(&mut self, down: Form, bits: i32) -> Result<(), Fault> {
        let (to, from) = (self.first_register(&INTEGER)?, self.register(&INTEGER)?);
        self.write(Inst::new(Form::Slli, [to, from, 64 - bits]), None)?;
        self.write(Inst::new(down, [to, to, 64 - bits]), None)
    }
}
