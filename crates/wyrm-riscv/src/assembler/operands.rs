//! Reads the operands of an instruction, as its row describes them, and appends it.

use wyrm_assembler::{Assembler, Expr, Fault, Scanner};
use wyrm_ir::target::Features;
use wyrm_object::{Gap, RvField};

use super::Settings;
use crate::encoding::aliases::{self, Slot};
use crate::encoding::{Field, Form, Inst, Reference, low_part, names};

/// The operators, as in `%hi(symbol)`, that give a high part.
const HIGH_PARTS: [RvField; 6] = [
    RvField::High,
    RvField::RelativeHigh,
    RvField::GotHigh,
    RvField::TlsInitialExecHigh,
    RvField::TlsGeneralDynamicHigh,
    RvField::TlsLocalExecHigh,
];
const LOW_PARTS: [RvField; 3] = [RvField::Low, RvField::RelativeLow, RvField::TlsLocalExecLow];
const STORE_PARTS: [RvField; 3] =
    [RvField::LowStore, RvField::RelativeLowStore, RvField::TlsLocalExecLowStore];

/// The field of an instruction that is left to the layout or the linker, and its value.
pub type Symbol = (RvField, Expr);

/// One statement being read.
pub struct Reader<'r, 't, 'a> {
    pub scanner: Scanner<'t>,
    pub assembler: &'r mut Assembler<'a>,
    pub settings: Settings,
}

fn name_in<T>(scanner: &mut Scanner<'_>, find: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    scanner.attempt(|ahead| find(str::from_utf8(&ahead.keyword()).ok()?))
}

fn position_in(scanner: &mut Scanner<'_>, names: &[&str]) -> Option<i32> {
    name_in(scanner, |name| names.iter().position(|&it| it == name)).map(|it| it as i32)
}

/// Whether a register in brackets comes next.
pub fn is_at_base(mut scanner: Scanner<'_>) -> bool {
    scanner.eat(b'(') && name_in(&mut scanner, names::register).is_some() && scanner.eat(b')')
}

impl Reader<'_, '_, '_> {
    /// Reads all the operands of a form, or of an alias with these `slots`.
    pub fn instruction(
        &mut self,
        form: Form,
        slots: Option<&[Slot]>,
    ) -> Result<(Inst, Option<Symbol>), Fault> {
        let (fields, mut inst, mut symbol) = (form.row().fields, Inst::new(form, []), None);
        match slots {
            None => self.operands(fields, 0..fields.len(), &mut inst.args, &mut symbol)?,
            Some(slots) => {
                let plain: Vec<Field> = match slots {
                    // An alias of `jalr` has brackets only after an offset.
                    [_, offset, Slot::Op(base)]
                        if form == Form::Jalr && *offset != Slot::Op(base.wrapping_sub(1)) =>
                    {
                        vec![fields[0], fields[1], Field::X(0)]
                    }
                    _ => fields.into(),
                };
                self.operands(&plain, aliases::operands(slots), &mut inst.args, &mut symbol)?;
                for (index, &slot) in slots.iter().enumerate() {
                    let first = slots.iter().position(|&it| it == slot).unwrap_or(index);
                    inst.args[index] =
                        if let Slot::Is(number) = slot { number } else { inst.args[first] };
                }
            }
        }
        if form == Form::Add && self.scanner.eat(b',') {
            symbol = Some(self.part(&[RvField::TlsLocalExecAdd])?);
        }
        self.scanner.expect_end().map(|()| (inst, symbol))
    }

    /// Reads the fields with these indices.
    pub fn operands(
        &mut self,
        fields: &[Field],
        order: impl Iterator<Item = usize>,
        args: &mut [i32],
        symbol: &mut Option<Symbol>,
    ) -> Result<(), Fault> {
        let mut previous: Option<&Field> = None;
        for index in order {
            let field = &fields[index];
            if matches!(field, Field::Ordering)
                || field.is_omitted(0) && self.scanner.peek().is_none()
            {
                break;
            } else if previous.replace(field).is_some_and(|it| !(it.is_number() && field.is_base()))
            {
                self.scanner.expect(b',')?;
            }
            self.scanner.peek();
            let start = self.scanner;
            let arg = self.operand(field, symbol)?;
            args[index] = arg.try_into().ok().filter(|&it| field.takes(it)).ok_or_else(|| {
                self.scanner = start;
                "the instruction cannot take this operand"
            })?;
        }
        Ok(())
    }

    /// Reads a register of the kind that `field` takes.
    pub fn register(&mut self, field: &Field) -> Result<i32, Fault> {
        let (first, kind) = match field {
            Field::F(_) | Field::ShortF(_) => (32, "a floating-point"),
            Field::V(_) | Field::Group(..) | Field::V0 => (96, "a vector"),
            _ => (0, "an integer"),
        };
        let number = |name: &str| names::register(name)?.checked_sub(first).filter(|&it| it < 32);
        let number = name_in(&mut self.scanner, number).map(i32::from);
        number.ok_or_else(|| format!("expected {kind} register"))
    }

    fn operand(&mut self, field: &Field, symbol: &mut Option<Symbol>) -> Result<i64, Fault> {
        use Field::*;
        let scanner = &mut self.scanner;
        Ok(match *field {
            Base | ShortBase | StackBase => {
                // Where there is no offset, one of zero may be written.
                scanner.eat(b'0');
                scanner.expect(b'(')?;
                let base = self.register(field)?;
                self.scanner.expect(b')').map(|()| base)?
            }
            Target(field) => {
                *symbol = Some((field, self.assembler.expression(scanner)?));
                0
            }
            Csr if let Some(number) = name_in(scanner, names::csr_number) => number,
            Csr => return self.number(field, symbol),
            _ if field.is_number() => return self.number(field, symbol),
            Rounding(usual) => {
                position_in(scanner, &names::ROUNDINGS).ok_or("expected a rounding mode")?
                    ^ i32::from(usual)
            }
            Accesses(_) => {
                let bit = |letter| Some(8 >> "iorw".find(letter)?);
                let bits = |name: &str| {
                    let is_in_order = name.chars().map(bit).is_sorted_by(|a, b| a > b);
                    name.chars().map(bit).sum::<Option<i32>>().filter(|_| is_in_order)
                };
                name_in(scanner, bits).ok_or("expected some of the letters 'iorw', in order")?
            }
            VectorType => self.vector_type().ok_or("expected a type such as 'e32, m1, ta, ma'")?,
            Mask => scanner.eat_keyword(b"v0.t").then_some(1).ok_or("expected 'v0.t'")?,
            _ => self.register(field)?,
        }
        .into())
    }

    fn number(&mut self, field: &Field, symbol: &mut Option<Symbol>) -> Result<i64, Fault> {
        if is_at_base(self.scanner) {
            return Ok(0);
        } else if name_in(&mut { self.scanner }, names::register).is_some() {
            return Err("expected a number".into());
        } else if self.scanner.peek() != Some(b'%') {
            return self.assembler.constant(&mut self.scanner);
        }
        let (part, value) = self.part(match field {
            Field::High => &HIGH_PARTS,
            Field::Low(_, RvField::Low) => &LOW_PARTS,
            Field::Low(..) => &STORE_PARTS,
            _ => &[],
        })?;
        Ok(match (part, value.symbol) {
            (RvField::High, None) => value.number.wrapping_add(0x800) >> 12 & 0xf_ffff,
            (RvField::Low | RvField::LowStore, None) => low_part(value.number).into(),
            _ => {
                *symbol = Some((part, value));
                0
            }
        })
    }

    /// Reads `%operator(expression)`, for one of these fields.
    fn part(&mut self, fields: &[RvField]) -> Result<Symbol, Fault> {
        self.scanner.expect(b'%')?;
        let find = |name: &str| fields.iter().copied().find(|it| it.operator() == Some(name));
        let field = name_in(&mut self.scanner, find)
            .ok_or("this operator does not suit the instruction")?;
        self.scanner.expect(b'(')?;
        let value = self.assembler.expression(&mut self.scanner)?;
        self.scanner.expect(b')').map(|()| (field, value))
    }

    fn vector_type(&mut self) -> Option<i32> {
        let scanner = &mut self.scanner;
        let size = position_in(scanner, &["e8", "e16", "e32", "e64"])?;
        let mut next = |names: &[&str]| {
            scanner
                .attempt(|it| it.eat(b',').then(|| position_in(it, names)).flatten())
                .unwrap_or(0)
        };
        Some(
            size << 3
                | next(&names::GROUPINGS)
                | next(&["tu", "ta"]) << 6
                | next(&["mu", "ma"]) << 7,
        )
    }

    pub fn write(&mut self, inst: Inst, symbol: Option<Symbol>) -> Result<(), Fault> {
        let features = self.settings.features;
        let Some((field, mut value)) = symbol else {
            inst.write(self.assembler.stream(), features);
            return Ok(());
        };
        if let RvField::Branch
        | RvField::Jump
        | RvField::CompressedBranch
        | RvField::CompressedJump = field
        {
            // A number is a distance.
            value.symbol = value.symbol.or_else(|| Some(self.assembler.label_here()));
        }
        if let RvField::Branch | RvField::Jump = field
            && let Some(label) = self.assembler.branch_target(Expr { modifier: None, ..value })
        {
            inst.write_branch(self.assembler.stream(), features, label.into());
            return Ok(());
        }
        let reference = self.reference(field, value)?;
        inst.write_with(self.assembler.stream(), features, reference);
        self.end_stretch();
        Ok(())
    }

    pub fn reference(&self, field: RvField, value: Expr) -> Result<Reference, Fault> {
        let target = value.symbol.ok_or("expected an address")?.into();
        Ok(Reference { field, target, addend: value.number })
    }

    /// The linker may shorten what was just appended, so no distance across it is known. An empty
    /// gap says so.
    pub fn end_stretch(&mut self) {
        if self.settings.features.contains(Features::RELAX) {
            self.assembler.stream().push_gap(Gap::Zeros(0));
        }
    }
}
