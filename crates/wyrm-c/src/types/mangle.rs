//! The names of overloaded functions in an object file, as the Itanium C++ ABI spells them.
//!
//! `f(const char *, const char *)` is `_Z1fPKcS0_`: a type that has been spelt before is replaced
//! by its number.

use wyrm_ir::FloatKind;
use wyrm_preprocess::{Name, Names};

use super::{IntType, Length, Qualifiers, Rank, Type, TypeKind, Types};

pub struct Mangler<'a> {
    types: &'a Types,
    names: &'a Names,
    pub text: String,
    /// The full spelling of each type that can be referred to.
    earlier: Vec<String>,
}

impl<'a> Mangler<'a> {
    pub fn new(types: &'a Types, names: &'a Names, function: Name) -> Self {
        let name = names.show(function);
        Self { types, names, text: format!("_Z{}{name}", name.len()), earlier: Vec::new() }
    }

    /// Appends a type, and returns its full spelling.
    pub fn add(&mut self, ty: Type) -> String {
        let start = self.text.len();
        let full = match self.types.kind(ty) {
            _ if !ty.qualifiers().is_empty() => self.qualified(ty),
            TypeKind::Void | TypeKind::Error => return self.word("v"),
            TypeKind::NullPointer => return self.word("Dn"),
            TypeKind::Int(int) if int.rank != Rank::BitPrecise => return self.word(integer(int)),
            TypeKind::Float(kind) => return self.word(float(kind)),
            TypeKind::Int(int) => {
                self.word(&format!("D{}{}_", if int.is_signed { 'B' } else { 'U' }, int.bits))
            }
            TypeKind::Enum(id) => self.tag(self.types[id].name, ty),
            TypeKind::Record(id) => self.tag(self.types[id].name, ty),
            TypeKind::Complex(part) => self.word("C") + &self.add(part),
            TypeKind::Pointer(pointee) => self.word("P") + &self.add(pointee),
            TypeKind::Vector(lane, count) => self.word(&format!("Dv{count}_")) + &self.add(lane),
            TypeKind::Array(element, Length::Fixed(count)) => {
                self.word(&format!("A{count}_")) + &self.add(element)
            }
            TypeKind::Array(element, _) => self.word("A_") + &self.add(element),
            TypeKind::Function(id) => {
                let (types, function) = (self.types, self.types[id]);
                let mut full = self.word("F") + &self.add(function.result);
                full.extend(types[function.parameters].iter().map(|&it| self.add(it)));
                full + &self.end_parameters(function.parameters.len(), function.is_variadic)
                    + &self.word("E")
            }
        };
        match self.earlier.iter().position(|it| *it == full) {
            Some(index) => self.text.replace_range(start.., &substitution(index)),
            None => self.earlier.push(full.clone()),
        }
        full
    }

    pub fn end_parameters(&mut self, count: usize, is_variadic: bool) -> String {
        self.word(match (count, is_variadic) {
            (_, true) => "z",
            (0, _) => "v",
            _ => "",
        })
    }

    fn word(&mut self, word: &str) -> String {
        self.text += word;
        word.to_owned()
    }

    fn qualified(&mut self, ty: Type) -> String {
        const LETTERS: [(Qualifiers, &str); 4] = [
            (Qualifiers::RESTRICT, "r"),
            (Qualifiers::VOLATILE, "V"),
            (Qualifiers::CONST, "K"),
            (Qualifiers::ATOMIC, "U7_Atomic"),
        ];
        let present = LETTERS.iter().filter(|it| ty.qualifiers().contains(it.0));
        let space = match ty.qualifiers().space().portable_number() {
            0 => String::new(),
            number => self.word(&format!("U3AS{number}")),
        };
        space + &present.map(|it| self.word(it.1)).collect::<String>() + &self.add(ty.unqualified())
    }

    /// A type without a tag goes by the name of its `typedef`.
    fn tag(&mut self, tag: Name, ty: Type) -> String {
        let name = if tag == Name::EMPTY { self.types.decoration(ty).typedef_name } else { tag };
        let name = self.names.show(name);
        self.word(&format!("{}{name}", name.len()))
    }
}

/// `S_`, `S0_`, `S1_` and so on, in base 36.
fn substitution(index: usize) -> String {
    let numbers = std::iter::successors(index.checked_sub(1), |&it| (it >= 36).then_some(it / 36));
    let digits: Vec<_> = numbers.filter_map(|it| char::from_digit(it as u32 % 36, 36)).collect();
    format!("S{}_", digits.iter().rev().map(char::to_ascii_uppercase).collect::<String>())
}

fn integer(int: IntType) -> &'static str {
    let [unsigned, signed] = match int.rank {
        Rank::Bool => ["b", "b"],
        Rank::PlainChar => ["c", "c"],
        Rank::Char => ["h", "a"],
        Rank::Short => ["t", "s"],
        Rank::Int => ["j", "i"],
        Rank::Long => ["m", "l"],
        Rank::LongLong => ["y", "x"],
        Rank::Int128 | Rank::BitPrecise => ["o", "n"],
    };
    if int.is_signed { signed } else { unsigned }
}

fn float(kind: FloatKind) -> &'static str {
    match kind {
        FloatKind::Half => "DF16_",
        FloatKind::BFloat => "DF16b",
        FloatKind::Single => "f",
        FloatKind::Double => "d",
        FloatKind::X87 => "e",
        FloatKind::Quad => "g",
    }
}
