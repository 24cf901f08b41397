//! Constants: numbers, aggregates, addresses and expressions.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};
use wyrm_ir::{
    Aggregate, Flags, FloatKind, FloatPredicate, GlobalId, InlineAsm, IntPredicate, Opcode, Type,
    TypeKind,
};

use super::lexer::Kind;
use super::outline::undefined;
use super::parser::{Parser, unexpected};
use crate::build::{Constant, ConstantId, Expression, Form, Operation};
use crate::error::{Result, bail};
use crate::vocabulary::{FLAGS, binary_or_cast, flags_of, is_plain_number};

/// Converting decimal digits takes quadratic time. Hexadecimal has no limit.
const MAX_DIGITS: usize = 20_000;

impl Parser<'_, '_> {
    pub fn typed_constant(&mut self) -> Result<ConstantId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub fn constant(&mut self, ty: Type) -> Result<ConstantId> {
        let constant = self.nested(|parser| {
            let form = parser.form(ty)?;
            Constant::new(&parser.module.types, ty, form)
        })?;
        Ok(self.constants.push(constant))
    }

    pub fn global_name(&mut self) -> Result<GlobalId> {
        let name = self.expect_kind(Kind::Global, "a global")?;
        self.symbols.globals.get(&name.into()).copied().ok_or_else(|| undefined(name))
    }

    fn form(&mut self, ty: Type) -> Result<Form> {
        let token = self.token;
        let misfit = || unexpected(token, &format!("a value of type {ty}"));
        let members = match token.kind {
            Kind::Global => return self.global_name().map(Form::Global),
            Kind::Number => return number(self.advance().text, ty).ok_or_else(misfit),
            Kind::Word => return self.keyword_form(ty)?.ok_or_else(misfit),
            _ if self.at_struct() && ty.is_aggregate() => {
                self.struct_items(Self::typed_constant)?.0
            }
            _ if let Some(bytes) = self.attempt(|parser| parser.table(ty)) => {
                return Ok(Form::Bytes(bytes.into()));
            }
            _ if ty.is_aggregate() && self.eat(b'[') => self.list(b']', Self::typed_constant)?,
            _ if ty.is_vector() && self.eat(b'<') => self.list(b'>', Self::typed_constant)?,
            _ => return Err(misfit()),
        };
        Ok(Form::Members(members.into()))
    }

    /// An array that is all plain numbers, of which there may be millions.
    fn table(&mut self, ty: Type) -> Option<Vec<u8>> {
        let &Aggregate::Array { element, .. } = self.module.types.aggregate(ty)? else {
            return None;
        };
        (is_plain_number(element) && self.eat(b'[')).then_some(())?;
        let (name, mut bytes) = (element.to_string(), Vec::new());
        while self.eat_word(&name) {
            let bits = match number(self.eat_kind(Kind::Number)?.text, element)? {
                Form::Bits(bits) => bits,
                Form::Words(words) => *words.first()?,
                _ => return None,
            };
            bytes.extend(&bits.to_le_bytes()[..element.bits() as usize / 8]);
            if !self.eat(b',') {
                return self.eat(b']').then_some(bytes);
            }
        }
        None
    }

    /// `None` if the word starts no constant of this type.
    fn keyword_form(&mut self, ty: Type) -> Result<Option<Form>> {
        Ok(Some(match self.advance().text {
            b"true" if ty == Type::I1 => Form::Bits(1),
            b"false" if ty == Type::I1 => Form::Zero,
            b"null" if ty.is_ptr() => Form::Zero,
            b"none" if ty == Type::TOKEN => Form::Zero,
            b"zeroinitializer" => Form::Zero,
            b"undef" => Form::Undef,
            b"poison" => Form::Poison,
            b"c" => Form::Bytes(self.string()?.into()),
            b"splat" => Form::Splat(self.parenthesized(Self::typed_constant)?),
            b"asm" => Form::Asm(Box::new(self.inline_asm()?)),
            b"dso_local_equivalent" | b"no_cfi" => Form::Global(self.global_name()?),
            b"blockaddress" => self.parenthesized(Self::block_address)?,
            word => return self.expression(word, ty),
        }))
    }

    fn inline_asm(&mut self) -> Result<InlineAsm> {
        let has_side_effects = self.eat_word("sideeffect");
        let aligns_stack = self.eat_word("alignstack");
        let intel_syntax = self.eat_word("inteldialect");
        let may_unwind = self.eat_word("unwind");
        let template = self.string()?.into();
        self.expect(b',')?;
        let constraints = String::from_utf8_lossy(&self.string()?).into();
        Ok(InlineAsm {
            origin: Default::default(),
            template,
            constraints,
            has_side_effects,
            aligns_stack,
            intel_syntax,
            may_unwind,
        })
    }

    fn block_address(&mut self) -> Result<Form> {
        let function = self.global_name()?;
        self.expect(b',')?;
        let name = self.expect_kind(Kind::Local, "a label")?;
        let label = self.symbols.block_label(function, name).ok_or_else(|| undefined(name))?;
        Ok(Form::Block(function, label))
    }

    /// The words that may follow `opcode`, such as `nsw`.
    #[inline]
    pub fn flags(&mut self, opcode: Opcode) -> Result<Flags> {
        let mut flags = Flags::empty();
        loop {
            let word = self.token;
            match self.eat_named(FLAGS) {
                Some(flag) if flags_of(opcode).contains(flag) => flags |= flag,
                Some(_) => return Err(unexpected(word, "a type")),
                None if opcode == Opcode::PtrAdd && self.eat_word("nusw") => flags |= Flags::NSW,
                None => return Ok(flags),
            }
        }
    }

    /// Reads what follows the name of an operation, up to its first operand. The source type of a
    /// `getelementptr` is not yet filled in.
    #[inline]
    pub fn operation(&mut self, word: &[u8]) -> Result<Option<(Operation, Flags)>> {
        let opcode = match word {
            b"getelementptr" => Opcode::PtrAdd,
            b"icmp" => Opcode::ICmp,
            b"fcmp" => Opcode::FCmp,
            b"select" => Opcode::Select,
            b"fneg" => Opcode::FNeg,
            b"freeze" => Opcode::Freeze,
            b"extractelement" => Opcode::ExtractElement,
            b"insertelement" => Opcode::InsertElement,
            b"shufflevector" => Opcode::Shuffle,
            _ if let Some(opcode) = binary_or_cast(word) => opcode,
            _ => return Ok(None),
        };
        let flags = self.flags(opcode)?;
        let wanted = "a predicate";
        let operation = match opcode {
            Opcode::PtrAdd => Operation::Gep(Type::VOID),
            Opcode::ICmp => {
                Operation::ICmp(self.one_of(&IntPredicate::ALL, |p| p.name(), wanted)?)
            }
            Opcode::FCmp => {
                Operation::FCmp(self.one_of(&FloatPredicate::ALL, |p| p.name(), wanted)?)
            }
            _ => Operation::Plain(opcode),
        };
        Ok(Some((operation, flags)))
    }

    fn expression(&mut self, word: &[u8], ty: Type) -> Result<Option<Form>> {
        let Some((mut operation, flags)) = self.operation(word)? else { return Ok(None) };
        if self.eat_word("inrange") {
            self.expect(b'(')?;
            self.list(b')', Self::number::<i64>)?;
        }
        self.expect(b'(')?;
        if let Operation::Gep(source) = &mut operation {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        let operands = self.list(b')', |parser| {
            // Before LLVM 19, `inrange` stood on an index.
            parser.eat_word("inrange");
            let operand = parser.typed_constant()?;
            if parser.eat_word("to") && parser.ty()? != ty {
                bail!("this cast does not give {ty}");
            }
            Ok(operand)
        })?;
        let operands = operands.into();
        Ok(Some(Form::Expression(Box::new(Expression { operation, flags, operands }))))
    }

    /// An integer of up to 128 bits, signed or not.
    pub fn wide_number(&mut self) -> Result<i128> {
        match self.token.text {
            [b'-', ..] => self.number(),
            _ => self.number::<u128>().map(|number| number as i128),
        }
    }
}

fn number(text: &[u8], ty: Type) -> Option<Form> {
    let text = str::from_utf8(text).ok()?;
    match ty.kind() {
        TypeKind::Int(..=64) if let Ok(number) = text.parse::<i64>() => {
            Some(Form::Bits(number as u64))
        }
        TypeKind::Int(bits) => integer_words(text, bits).map(|words| Form::Words(words.into())),
        TypeKind::Float(kind) => {
            let bits = float_bits(text, kind)?;
            Some(Form::Words([bits as u64, (bits >> 64) as u64].into()))
        }
        _ => None,
    }
}

/// An integer modulo 2^`bits`, least significant word first.
fn integer_words(text: &str, bits: u32) -> Option<Vec<u64>> {
    let count = bits.div_ceil(64) as usize;
    if let Some(digits) = text.strip_prefix("u0x") {
        let word = |digits| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
        return digits.as_bytes().rchunks(16).map(word).collect();
    }
    let digits = text.strip_prefix('-').unwrap_or(text);
    let mut words = vec![0u64];
    for digit in Some(digits).filter(|digits| (1..=MAX_DIGITS).contains(&digits.len()))?.chars() {
        let mut carry = u64::from(digit.to_digit(10)?);
        for word in &mut words {
            (*word, carry) = word.carrying_mul(10, carry);
        }
        words.extend(Some(carry).filter(|&carry| carry != 0));
    }
    if text.starts_with('-') {
        words.resize(count, 0);
        let mut borrow = false;
        words.iter_mut().for_each(|word| (*word, borrow) = 0u64.borrowing_sub(*word, borrow));
    }
    Some(words)
}

fn float_bits(text: &str, kind: FloatKind) -> Option<u128> {
    let Some(digits) = text.strip_prefix("0x") else {
        let decimal: f64 = text.parse().ok().filter(|_| text.contains('.'))?;
        return from_double(decimal.to_bits(), kind);
    };
    let after_letter = || u128::from_str_radix(&digits[1..], 16).ok();
    match (digits.as_bytes().first()?, kind) {
        (b'H', FloatKind::Half) | (b'R', FloatKind::BFloat) | (b'K', FloatKind::X87) => {
            after_letter()
        }
        // The low word comes first.
        (b'L', FloatKind::Quad) => after_letter().map(|bits| bits.rotate_left(64)),
        _ => from_double(u64::from_str_radix(digits, 16).ok()?, kind),
    }
}

/// LLVM spells other formats as the `double` of the same value, which must be exact.
fn from_double(bits: u64, kind: FloatKind) -> Option<u128> {
    fn convert<T: Float>(double: Double) -> Option<u128>
    where
        Double: FloatConvert<T>,
    {
        let mut inexact = false;
        let converted: T = double.convert(&mut inexact).value;
        // Converting makes a NaN quiet, but the spelling keeps every bit.
        let quiet_bit = u128::from(double.is_signaling()) << (T::PRECISION - 2);
        (!inexact).then(|| converted.to_bits() & !quiet_bit)
    }
    let double = Double::from_bits(bits.into());
    match kind {
        FloatKind::Double => Some(bits.into()),
        FloatKind::Single => convert::<Single>(double),
        FloatKind::Half => convert::<Half>(double),
        FloatKind::BFloat => convert::<BFloat>(double),
        FloatKind::X87 => convert::<X87DoubleExtended>(double),
        FloatKind::Quad => convert::<Quad>(double),
    }
}
