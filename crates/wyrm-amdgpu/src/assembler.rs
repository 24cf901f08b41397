//! Reads instructions in LLVM's syntax. The table says what each takes, and [`check`] what it may.

use std::cell::Cell;

use rustc_apfloat::ieee::Half;
use rustc_apfloat::{Float, Round};
use wyrm_assembler::{Assembler, Conventions, Fault, Machine, Scanner};
use wyrm_object::{AmdField, Architecture, FixupKind, Identity, Target};

use crate::encoding::{
    Bank, Counts, Format, Inst, NAMED_REGISTERS, Op, Operand, Reg, Slot, check, check_dual, encode,
    inline_code,
};
use crate::output::{Version, target_name};

const DUAL: &[u8] = b"v_dual_";

/// AMDGPU's part of the assembler.
#[derive(Default)]
pub struct Gfx11(Cell<Version>);

impl Gfx11 {
    /// The version holds unless the source names another.
    pub fn new(version: Version) -> Self {
        Self(version.into())
    }
}

impl Machine for Gfx11 {
    fn conventions(&self) -> Conventions {
        Conventions {
            architecture: Architecture::Amdgpu,
            has_hash_comments: false,
            word_size: 4,
            align_is_logarithm: false,
        }
    }

    fn instruction(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        if name.starts_with(DUAL) {
            let pair = Reader { scanner, assembler }.pair(name)?;
            encode(&pair).write(assembler.stream());
            return Ok(());
        }
        let (stem, is_short) = match name {
            [stem @ .., b'_', b'e', b'3', b'2'] => (stem, Some(true)),
            [stem @ .., b'_', b'e', b'6', b'4'] => (stem, Some(false)),
            _ => (name, None),
        };
        let op = Op::named(stem).filter(|op| is_short.is_none() || op.row().format.is_vector_alu());
        let op = op.ok_or_else(|| unsupported(name))?;
        let inst = Reader { scanner, assembler }.instruction(op)?;
        check(&inst)?;
        if is_short == Some(true) && !inst.has_short_form()
            || is_short == Some(false) && op == Op::v_readfirstlane_b32
        {
            return Err("the instruction has no such form with these operands".into());
        }
        inst.encode(is_short.unwrap_or(inst.has_short_form())).write(assembler.stream());
        Ok(())
    }

    fn directive(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Option<Result<(), Fault>> {
        Some(match name {
            b".amdgcn_target" => match scanner.take_rest().trim_ascii() {
                text if text == format!("\"{}\"", target_name()).as_bytes() => Ok(()),
                text => Err(format!("unsupported target {}", String::from_utf8_lossy(text))),
            },
            b".amdhsa_code_object_version" => assembler.constant(scanner).and_then(|number| {
                Version::new(number as u64)
                    .map(|version| self.0.set(version))
                    .map_err(|error| error.to_string())
            }),
            _ => return None,
        })
    }

    fn modifier(&self, name: &[u8]) -> Option<FixupKind> {
        let fields = [AmdField::Low, AmdField::High, AmdField::GotLow, AmdField::GotHigh];
        fields
            .into_iter()
            .find(|field| field.modifier().as_bytes()[1..] == *name)
            .map(FixupKind::Amd)
    }

    fn data_fixup(&self, modifier: FixupKind, size: usize) -> Option<FixupKind> {
        (size == 4).then_some(modifier)
    }

    fn register(&self, _: &mut Scanner<'_>) -> Option<u16> {
        None
    }

    fn dwarf_register(&self, _: &mut Scanner<'_>, _: &Assembler<'_>) -> Option<u16> {
        None
    }

    fn identity(&self) -> Identity {
        self.0.get().identity()
    }
}

fn unsupported(name: &[u8]) -> Fault {
    format!("unsupported instruction '{}'", name.escape_ascii())
}

struct Reader<'r, 's, 'a> {
    scanner: &'r mut Scanner<'s>,
    assembler: &'r mut Assembler<'a>,
}

impl Reader<'_, '_, '_> {
    fn instruction(&mut self, op: Op) -> Result<Inst, Fault> {
        let row = op.row();
        let mut inst = Inst::new(op, &[Operand::Off; 5][..row.slots.len()]);
        let commas = self.scanner.rest().iter().filter(|&&byte| byte == b',').count();
        let first = usize::from(op.is_memory_atomic() && commas + 1 < row.slots.len());
        for (index, &slot) in row.slots.iter().enumerate().skip(first) {
            if index > first {
                self.scanner.expect(b',')?;
            }
            inst.operands[index] = match index.checked_sub(row.results) {
                _ if op == Op::s_waitcnt
                    && self.scanner.peek().is_some_and(|it| it.is_ascii_alphabetic()) =>
                {
                    self.counts()?
                }
                Some(source) if slot.is_float() => self.float_source(&mut inst, source, slot)?,
                _ => self.operand(slot)?,
            };
        }
        if let (Format::Smem, Operand::Constant(offset)) = (row.format, inst.operands[2]) {
            (inst.operands[2], inst.modifiers.offset) = (Operand::Off, offset as i32);
        }
        while self.scanner.peek().is_some() {
            self.modifier(&mut inst)?;
        }
        Ok(inst)
    }

    fn pair(&mut self, name: &[u8]) -> Result<[Inst; 2], Fault> {
        let x = self.half(name)?;
        self.scanner.expect(b':')?;
        self.scanner.expect(b':')?;
        let name = self.scanner.keyword();
        let y = self.half(&name)?;
        check_dual(&x, &y)?;
        Ok([x, y])
    }

    fn half(&mut self, name: &[u8]) -> Result<Inst, Fault> {
        let op = name.strip_prefix(DUAL).and_then(|rest| Op::named(&[b"v_", rest].concat()));
        let op = op.filter(|op| op.dual_opcode().is_some()).ok_or_else(|| unsupported(name))?;
        let slots = op.row().slots;
        let mut inst = Inst::new(op, &[Reg::VCC.into(); 4][..slots.len()]);
        for (index, &slot) in slots.iter().enumerate().filter(|it| *it.1 != Slot::M) {
            if index > 0 {
                self.scanner.expect(b',')?;
            }
            inst.operands[index] = self.operand(slot)?;
        }
        check(&inst).map(|()| inst)
    }

    fn number(&mut self, range: std::ops::RangeInclusive<i64>) -> Result<i64, Fault> {
        let number = self.assembler.constant(self.scanner)?;
        if range.contains(&number) {
            Ok(number)
        } else {
            Err(format!("{number} is not from {} to {}", range.start(), range.end()))
        }
    }

    fn counts(&mut self) -> Result<Operand, Fault> {
        let mut counts = Counts::ANY;
        while self.scanner.peek().is_some() {
            let count = match &*self.scanner.keyword() {
                b"vmcnt" => &mut counts.memory,
                b"expcnt" => &mut counts.exports,
                b"lgkmcnt" => &mut counts.local,
                _ => return Err("expected vmcnt, expcnt or lgkmcnt".into()),
            };
            self.scanner.expect(b'(')?;
            *count = self.number(0..=(*count).into())? as u8;
            self.scanner.expect(b')')?;
            _ = self.scanner.eat(b'&') || self.scanner.eat(b',');
        }
        Ok(counts.bits().into())
    }

    fn float_source(
        &mut self,
        inst: &mut Inst,
        source: usize,
        slot: Slot,
    ) -> Result<Operand, Fault> {
        let sign = |ahead: &mut Scanner| {
            (ahead.eat(b'-') && ahead.peek()?.is_ascii_digit().eq(&false)).then_some(())
        };
        let call = |name: &'static [u8]| {
            move |ahead: &mut Scanner| (ahead.eat_keyword(name) && ahead.eat(b'(')).then_some(())
        };
        let [has_sign, has_neg, has_abs] = [
            self.scanner.attempt(sign),
            self.scanner.attempt(call(b"neg")),
            self.scanner.attempt(call(b"abs")),
        ]
        .map(|it| it.is_some());
        let has_bars = self.scanner.eat(b'|');
        let operand = self.operand_until(slot, has_bars)?;
        for (_, closer) in
            [(has_bars, b'|'), (has_abs, b')'), (has_neg, b')')].into_iter().filter(|it| it.0)
        {
            self.scanner.expect(closer)?;
        }
        inst.modifiers.negated |= u8::from(has_sign != has_neg) << source;
        inst.modifiers.absolute |= u8::from(has_bars || has_abs) << source;
        Ok(operand)
    }

    fn operand(&mut self, slot: Slot) -> Result<Operand, Fault> {
        self.operand_until(slot, false)
    }

    /// Before a bar, which is also an operator, only one factor is read.
    fn operand_until(&mut self, slot: Slot, is_before_bar: bool) -> Result<Operand, Fault> {
        if self.scanner.eat_keyword(b"off") {
            return Ok(Operand::Off);
        } else if let Some(reg) = self.register(slot)? {
            return Ok(reg.into());
        } else if let Some(bits) = self.scanner.attempt(|ahead| float(ahead, slot)) {
            return Ok(Operand::Constant(bits));
        }
        let value = if is_before_bar {
            self.assembler.factor(self.scanner)
        } else {
            self.assembler.expression(self.scanner)
        }?;
        let too_large = || format!("{} does not fit", value.number);
        let (word, is_wide) = (
            u32::try_from(value.number).or(i32::try_from(value.number).map(|it| it as u32)),
            slot.width() == 2,
        );
        Ok(match value.symbol {
            Some(label) => {
                let kind = if slot == Slot::L {
                    FixupKind::Amd(AmdField::Branch)
                } else {
                    value.modifier.unwrap_or(FixupKind::Absolute32)
                };
                Operand::Address {
                    kind,
                    target: Target::Label(label),
                    addend: value.number.try_into().map_err(|_| too_large())?,
                }
            }
            None if is_wide && inline_code(slot, value.number as u64).is_some()
                || slot == Slot::B2 =>
            {
                Operand::Constant(value.number as u64)
            }
            // Such a word is the high half of a `double`.
            None => Operand::Constant(
                u64::from(word.map_err(|_| too_large())?) << if is_wide { 32 } else { 0 },
            ),
        })
    }

    fn register(&mut self, slot: Slot) -> Result<Option<Reg>, Fault> {
        let mut ahead = *self.scanner;
        let word = ahead.keyword();
        let name = word
            .strip_suffix(b".l")
            .filter(|_| matches!(slot, Slot::H | Slot::Vh))
            .unwrap_or(&word);
        if let Some(&(reg, _)) = NAMED_REGISTERS.iter().find(|named| named.1.as_bytes() == name) {
            *self.scanner = ahead;
            return Ok(Some(reg));
        }
        let (bank, start, last) = match name.first() {
            Some(b's') => (Bank::Scalar, 0, i64::from(Reg::VCC.first) - 1),
            Some(b'v') => (Bank::Vector, Reg::FIRST_VECTOR, 255),
            _ => return Ok(None),
        };
        let (first, end) =
            match str::from_utf8(&name[1..]).ok().and_then(|digits| digits.parse().ok()) {
                Some(number) if number > last => {
                    return Err(format!("there is no register {}", name.escape_ascii()));
                }
                Some(number) => (number, number),
                None if name.len() == 1 && ahead.eat(b'[') => {
                    *self.scanner = ahead;
                    let first = self.number(0..=last)?;
                    let end = if self.scanner.eat(b':') {
                        self.number(first..=last.min(first + 15))?
                    } else {
                        first
                    };
                    self.scanner.expect(b']')?;
                    ahead = *self.scanner;
                    (first, end)
                }
                None if name.ends_with(b".h") => {
                    return Err("the high half of a register is not supported".into());
                }
                None => return Ok(None),
            };
        *self.scanner = ahead;
        Ok(Some(Reg { first: start + first as u32, width: (end - first + 1) as u8, bank }))
    }

    fn modifier(&mut self, inst: &mut Inst) -> Result<(), Fault> {
        let (name, is_pair, m) =
            (self.scanner.keyword(), inst.op.has_two_addresses(), &mut inst.modifiers);
        match (&*name, self.scanner.eat(b':')) {
            (b"glc", false) => m.glc = true,
            (b"slc", false) => m.slc = true,
            (b"dlc", false) => m.dlc = true,
            (b"clamp", false) => m.clamp = true,
            (b"offset", true) if !is_pair => {
                m.offset = self.number(i32::MIN.into()..=i32::MAX.into())? as i32
            }
            (b"offset0", true) if is_pair => m.offset |= self.number(0..=255)? as i32,
            (b"offset1", true) if is_pair => m.offset |= (self.number(0..=255)? as i32) << 8,
            (b"op_sel_hi", true) => {
                for (index, before) in (0..).zip(*b"[,,") {
                    self.scanner.expect(before)?;
                    m.halves |= (self.number(0..=1)? as u8) << index;
                }
                self.scanner.expect(b']')?;
            }
            _ => {
                return Err(format!(
                    "unsupported modifier or extra operand '{}'",
                    name.escape_ascii()
                ));
            }
        }
        Ok(())
    }
}

/// The bits of a number with a decimal point, in the format of its slot.
fn float(scanner: &mut Scanner<'_>, slot: Slot) -> Option<u64> {
    scanner.peek().filter(|&first| first == b'-' || first.is_ascii_digit())?;
    let is_part = |byte: &u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
    let text = str::from_utf8(
        scanner.take(scanner.rest().iter().take_while(|byte| is_part(byte)).count()),
    )
    .ok()?;
    text.contains('.').then_some(())?;
    match slot {
        Slot::H => {
            Some(Half::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits() as u64)
        }
        Slot::B2 | Slot::F2 => text.parse().ok().map(f64::to_bits),
        _ => text.parse().ok().map(|single: f32| single.to_bits().into()),
    }
}
