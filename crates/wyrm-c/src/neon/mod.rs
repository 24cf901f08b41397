//! The intrinsics of `<arm_neon.h>`, as C that is generated for each one that a program uses.
//!
//! A row of `table.txt` is `names | lane types | result and parameters = body`.
//!
//! | Where | Notation |
//! |---|---|
//! | Names | `?` is a `q` or nothing, and so is `!` for the vector that a lane comes from. `#` is a count from 2 to 4, and `$` the letter of a scalar. `%` is the suffix of the lane type, and goes last if it is not written. `~` is any other suffix, and `^f` the one of that kind and the same width. What follows `:` replaces `OP` in the body. |
//! | Lane types | Kinds, a dot and widths, such as `su.bh`; or `int`, `num` or `any` |
//! | Parameters | A word of [`Intrinsic::word`], perhaps with `*` or `^` for a pointer to it or to a constant one. `@` marks an immediate, which is `N` in the body, or `M` if it is the second. The others are `a`, `b` and so on. |
//! | Body | An expression. Text in backquotes is listed for each lane of the result, and in quotes for each of the count, with `@` as the index. `$name` is that instruction on all operands, `$+name` changes the first, and `X` in it is `s`, `u` or `f`. |

mod types;

use std::fmt::Write;
use std::ops::RangeInclusive;

pub use self::types::NeonType;
use self::types::{Lane, Shape};

const TABLE: &str = include_str!("table.txt");

/// One intrinsic: a row, and what the name has chosen.
#[derive(Clone, Copy)]
pub struct Intrinsic {
    signature: &'static str,
    body: &'static str,
    operation: &'static str,
    lane: Lane,
    other: Lane,
    is_full: bool,
    has_full_source: bool,
    count: u32,
}

pub enum Parameter {
    Value(NeonType),
    Pointer { to: NeonType, is_const: bool },
    Immediate(RangeInclusive<u32>),
}

/// Every intrinsic, with its name. Of two with one name, the first counts.
pub fn all() -> Vec<(String, Intrinsic)> {
    with_stem(|_| true).collect()
}

pub fn find(name: &str) -> Option<Intrinsic> {
    with_stem(|stem| name.starts_with(stem)).find(|it| it.0 == name).map(|it| it.1)
}

/// The intrinsics whose names start with plain text that passes a test.
fn with_stem(is_wanted: impl Fn(&str) -> bool + Copy) -> impl Iterator<Item = (String, Intrinsic)> {
    let rows = TABLE.lines().filter_map(|row| row.split_once(" | "));
    let names = rows.flat_map(|(names, rest)| names.split(' ').map(move |name| (name, rest)));
    let stem = |name: &'static str| {
        &name[..name.find(['?', '!', '#', '$', '%', '~', '^', ':']).unwrap_or(name.len())]
    };
    names.filter(move |it| is_wanted(stem(it.0))).flat_map(|(name, rest)| instances(name, rest))
}

fn instances(name: &'static str, rest: &'static str) -> Vec<(String, Intrinsic)> {
    let (pattern, operation) = name.split_once(':').unwrap_or((name, ""));
    let (lanes, rest) = rest.split_once(" | ").expect("a row has lane types");
    let (signature, body) = rest.split_once(" = ").expect("a row has a body");
    let pattern = if pattern.contains('%') || pattern.ends_with("p128") {
        pattern.to_owned()
    } else {
        format!("{pattern}_%")
    };
    let either = |mark| [false, true].into_iter().take(1 + usize::from(pattern.contains(mark)));
    let counts = if pattern.contains('#') { 2..=4 } else { 2..=2 };
    let (is_always_full, mut all) = (pattern.contains("q_"), Vec::new());
    for lane in Lane::set(lanes) {
        let others: Vec<_> = if pattern.contains('~') {
            Lane::set("any").filter(|&it| it != lane).collect()
        } else {
            vec![lane]
        };
        for (is_full, has_full_source) in either('?').flat_map(|a| either('!').map(move |b| (a, b)))
        {
            for (count, &other) in counts.clone().flat_map(|a| others.iter().map(move |b| (a, b))) {
                let is_full = is_full || is_always_full;
                let it = Intrinsic {
                    signature,
                    body,
                    operation,
                    lane,
                    other,
                    is_full,
                    has_full_source,
                    count,
                };
                all.push((it.spell(&pattern), it));
            }
        }
    }
    all
}

impl Intrinsic {
    fn spell(&self, pattern: &str) -> String {
        let (mut name, mut marks) = (String::new(), pattern.chars());
        while let Some(mark) = marks.next() {
            _ = match mark {
                '?' if self.is_full => write!(name, "q"),
                '!' if self.has_full_source => write!(name, "q"),
                '?' | '!' => Ok(()),
                '#' => write!(name, "{}", self.count),
                '$' => write!(name, "{}", self.lane.letter()),
                '%' => write!(name, "{}", self.lane),
                '~' => write!(name, "{}", self.other),
                '^' => write!(name, "{}", self.lane.of_kind(marks.next().unwrap_or(mark))),
                _ => write!(name, "{mark}"),
            };
        }
        name
    }

    /// The type that a word of the table stands for. Any other word is the name of a type.
    fn word(&self, word: &'static str) -> NeonType {
        let (lane, narrow, wide) = (
            self.lane,
            self.lane.resized(self.lane.bits / 2),
            self.lane.resized(2 * self.lane.bits),
        );
        let bits = |is_full| if is_full { 128 } else { 64 };
        let (own, source) = (bits(self.is_full), bits(self.has_full_source));
        let (lane, shape) = match word {
            "V" => (lane, Shape::Vector(own)),
            "D" => (lane, Shape::Vector(64)),
            "Q" => (lane, Shape::Vector(128)),
            "L" => (lane, Shape::Vector(source)),
            "T" => (self.other, Shape::Vector(own)),
            "U" | "S" | "F" => {
                (lane.of_kind(char::from(word.as_bytes()[0] | 32)), Shape::Vector(own))
            }
            "I" => (lane.of_kind(if lane.kind == 's' { 's' } else { 'u' }), Shape::Vector(own)),
            "W" => (wide, Shape::Vector(128)),
            "P" => (wide, Shape::Vector(own)),
            "H" | "HQ" => (narrow, Shape::Vector(bits(word == "HQ"))),
            "G" | "GQ" => (narrow.of_kind('u'), Shape::Vector(bits(word == "GQ"))),
            "X" | "XL" => (lane.resized(8), Shape::Vector(if word == "X" { own } else { source })),
            "A" => (lane, Shape::Array(own, self.count)),
            "AQ" | "AQ2" => (lane, Shape::Array(128, if word == "AQ" { self.count } else { 2 })),
            "E" => (lane, Shape::Scalar),
            "UE" | "SE" | "FE" => {
                (lane.of_kind(char::from(word.as_bytes()[0] | 32)), Shape::Scalar)
            }
            "WE" => (wide, Shape::Scalar),
            "HE" => (narrow, Shape::Scalar),
            "GE" => (narrow.of_kind('u'), Shape::Scalar),
            _ => (lane, Shape::Named(word)),
        };
        NeonType { lane, shape }
    }

    pub fn result(&self) -> NeonType {
        self.word(self.signature.split(' ').next().unwrap_or_default())
    }

    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        let bits = self.lane.bits;
        self.signature.split(' ').skip(1).map(move |word| match word.strip_prefix('@') {
            Some("left") => Parameter::Immediate(0..=bits - 1),
            Some("long") => Parameter::Immediate(0..=bits),
            Some("right") => Parameter::Immediate(1..=bits),
            Some("narrow") => Parameter::Immediate(1..=bits / 2),
            Some(vector) => Parameter::Immediate(0..=self.word(vector).lanes() - 1),
            None if let Some(to) = word.strip_suffix(['*', '^']) => {
                Parameter::Pointer { to: self.word(to), is_const: word.ends_with('^') }
            }
            None => Parameter::Value(self.word(word)),
        })
    }

    /// The C definition of a function called `name` that has these values for the immediates.
    pub fn definition(&self, name: &str, immediates: &[u32]) -> String {
        let (vector, count) = (self.word("V"), self.count);
        let words = "V D Q L T U S F I W P H HQ G GQ X XL A AQ AQ2 E UE SE FE WE HE GE".split(' ');
        let facts = [
            ("n", vector.lanes().to_string()),
            ("K", count.to_string()),
            ("BITS", self.lane.bits.to_string()),
            ("SIGN", format!("\"{}\"", self.lane.sign())),
            ("LANES", format!("\".{}\"", vector.arrangement())),
            ("PAIRS", format!("\".{}\"", self.word("P").arrangement())),
            ("LAST", format!("\"v2{}\"", count - 1)),
            // Vectors of one lane have nothing to interleave.
            ("GROUP", format!("\"{}\"", if vector.lanes() == 1 { 1 } else { count })),
        ];
        let numbers = ["N", "M"].into_iter().zip(immediates.iter().map(u32::to_string));
        let (body, mut text) = (self.expression(immediates), String::new());
        let types = words
            .filter(|word| body.contains(word))
            .map(|word| (word, self.word(word).to_string()));
        for (word, value) in types.chain(facts).chain(numbers) {
            _ = writeln!(text, "#undef {word}\n#define {word} {value}");
        }
        let declare = |(parameter, name)| match parameter {
            Parameter::Pointer { to, is_const } => {
                format!("{}{to} *{name}", if is_const { "const " } else { "" })
            }
            Parameter::Value(ty) => format!("{ty} {name}"),
            Parameter::Immediate(_) => unreachable!("immediates are left out"),
        };
        let operands = self.parameters().filter(|it| !matches!(it, Parameter::Immediate(_)));
        let (result, parameters) =
            (self.result(), Vec::from_iter(operands.zip('a'..).map(declare)).join(", "));
        let keyword = if result.is_void() { "" } else { "return " };
        text + &format!("static {result} {name}({parameters}) {{ {keyword}{body}; }}\n")
    }

    fn expression(&self, immediates: &[u32]) -> String {
        let body = self.body.replace("OP", self.operation);
        if let Some(mnemonic) = body.strip_prefix('$') {
            return self.instruction(mnemonic, immediates);
        }
        let body = (body.replace("?_", if self.is_full { "q_" } else { "_" }))
            .replace("$_", &format!("{}_", self.lane.letter()))
            .replace("_%", &format!("_{}", self.lane))
            .replace('#', &self.count.to_string());
        listed(&listed(&body, '`', self.result().lanes()), '\'', self.count)
    }

    /// A statement expression of inline assembly.
    fn instruction(&self, mnemonic: &str, immediates: &[u32]) -> String {
        let (result, changes_first) = (self.result(), mnemonic.starts_with('+'));
        let values = self
            .parameters()
            .filter_map(|it| if let Parameter::Value(ty) = it { Some(ty) } else { None });
        let (mut operands, mut inputs) = (vec![result.operand(0)], Vec::new());
        for (ty, name) in values.zip('a'..).skip(changes_first.into()) {
            operands.push(ty.operand(operands.len()));
            inputs.push(format!("\"w\"({name})"));
        }
        operands.extend(immediates.iter().map(|it| format!("#{it}")));
        let mnemonic = mnemonic.trim_start_matches('+').replace('X', self.lane.sign());
        inputs.extend(changes_first.then(|| "\"0\"(a)".to_owned()));
        let (operands, inputs) = (operands.join(", "), inputs.join(", "));
        format!("({{ {result} r; __asm__(\"{mnemonic} {operands}\" : \"=w\"(r) : {inputs}); r; }})")
    }
}

/// Replaces each text between two `quote`s with a list of `count` copies, in which `@` is the index.
fn listed(text: &str, quote: char, count: u32) -> String {
    let list = |item: &str| {
        Vec::from_iter((0..count).map(|index| item.replace('@', &index.to_string()))).join(", ")
    };
    text.split(quote)
        .enumerate()
        .map(|(index, part)| if index % 2 == 0 { part.to_owned() } else { list(part) })
        .collect()
}
