//! Expressions without side effects, which are defined for all values of their operands.

use std::fmt;

use super::{Dialect, POINTERS, VARIABLES, Writer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

use Type::*;

#[rustfmt::skip]
pub const TYPES: [Type; 12] = [
    Signed(8), Signed(16), Signed(32), Signed(32), Signed(64),
    Unsigned(8), Unsigned(16), Unsigned(32), Unsigned(64),
    Float(32), Float(32), Float(64),
];

const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Signed(bits) => write!(f, "i{bits}"),
            Unsigned(bits) => write!(f, "u{bits}"),
            Float(bits) => write!(f, "f{bits}"),
        }
    }
}

impl Type {
    pub fn bits(self) -> u32 {
        let (Signed(bits) | Unsigned(bits) | Float(bits)) = self;
        bits
    }

    pub fn is_float(self) -> bool {
        matches!(self, Float(_))
    }

    /// The type in which its arithmetic cannot overflow.
    pub fn wrapping(self) -> Self {
        if self.is_float() { self } else { Unsigned(self.bits().max(32)) }
    }

    /// A statement that adds `value` to the program's hash.
    pub fn hashed(self, value: &str) -> String {
        format!("mix{}({value});", if self.is_float() { "_float" } else { "" })
    }

    pub fn converted(self, value: &str, to: Self) -> String {
        if self.is_float() && !to.is_float() {
            format!("({to})({value} > -9999 && {value} < 9999 ? (int){value} : 0)")
        } else if self == to {
            value.into()
        } else {
            format!("({to}){value}")
        }
    }
}

impl Writer {
    pub(super) fn condition(&mut self, depth: u32) -> String {
        let ty = self.local_type();
        let [a, b] = [depth, 0].map(|depth| self.expression(ty, depth));
        match self.rng.u32(..8) {
            0 => format!(
                "({} {} {})",
                self.condition(0),
                self.pick(&["&&", "||", "&", "^"]),
                self.condition(0)
            ),
            1 | 2 if !ty.is_float() => format!("(({a} & {}) == 0)", 1 << self.rng.u32(..7)),
            _ => format!("({a} {} {b})", self.pick(&COMPARISONS)),
        }
    }

    pub(super) fn local_type(&mut self) -> Type {
        self.pick(&[&self.pointers[..], &self.variables].concat())
    }

    pub(super) fn variable(&mut self) -> (String, Type) {
        let index = self.rng.u32(..VARIABLES as u32) as usize;
        (format!("v{index}"), self.variables[index])
    }

    pub(super) fn element(&mut self) -> (String, Type) {
        let pointer = self.rng.u32(..POINTERS as u32) as usize;
        (format!("p{pointer}[{}]", self.index()), self.pointers[pointer])
    }

    fn index(&mut self) -> String {
        let Some(i) = self.counters.last().cloned() else { return self.rng.u32(..8).to_string() };
        let (outer, offset) = (self.counters[0].clone(), self.rng.i32(-4..9));
        match self.rng.u32(..24) {
            0..3 => format!("(long){i} + {offset}"),
            3 => format!("n + 8 - (int){i}"),
            4 => format!("{} * {i} + {}", self.rng.u32(2..4), self.rng.u32(..3)),
            5 => format!("{i} * s"),
            6 => format!("{} & 63", self.expression(Unsigned(32), 0)),
            7 => offset.to_string(),
            8 => format!("{outer} + {i}"),
            _ => i,
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        match ty {
            Float(_) => format!(
                "({ty}){}",
                self.pick(&["0.", "-0.", "1.", "-1.", "2.", ".5", "3.", ".1", "-7.25"])
            ),
            _ => format!("({ty}){}ul", wyrm_stress::constant(&mut self.rng, ty.bits())),
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let (value, from) = match self.rng.u32(..10) {
            0 | 1 => return self.constant(ty),
            2 | 3 => self.variable(),
            4 => return format!("({ty}){}", self.counters.last().map_or("n", |it| it)),
            _ => self.element(),
        };
        from.converted(&value, ty)
    }

    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let other = self.rng.u32(..=depth);
        let [a, b] = [depth, other].map(|depth| self.expression(ty, depth));
        let (wrapping, simple) = (ty.wrapping(), self.leaf(ty));
        let result = match self.rng.u32(..16) {
            0..5 => format!("({wrapping}){a} {} ({wrapping}){b}", self.pick(&["+", "+", "-", "*"])),
            5 => format!("{} ? {a} : {b}", self.condition(0)),
            6 => format!("{a} {} {simple} ? {a} : {simple}", self.pick(&COMPARISONS[..4])),
            7 => format!("{simple} < 0 ? -({wrapping}){simple} : {simple}"),
            8 if ty.is_float() => format!("-{a}"),
            // A GPU may round these otherwise.
            9 if ty.is_float() && self.dialect != Dialect::OpenCl => format!("{a} / {b}"),
            10 if ty.is_float() && self.dialect != Dialect::OpenCl => {
                format!("__builtin_{}(__builtin_fabs({a}))", self.pick(&["sqrt", "floor", "trunc"]))
            }
            _ if ty.is_float() => format!("{a} {} {b}", self.pick(&["+", "-", "*"])),
            _ => self.integer_operation(ty, &a, &b),
        };
        format!("({ty})({result})")
    }

    fn integer_operation(&mut self, ty: Type, a: &str, b: &str) -> String {
        let (bits, wrapping) = (ty.bits(), ty.wrapping());
        let (by, sign) = (self.rng.u32(1..bits), self.pick(&["+", "-"]));
        match self.rng.u32(..14) {
            0 => format!("{a} >> {by}"),
            1 => format!("({wrapping}){a} << {by}"),
            2 => format!("{a} >> ({b} & {})", bits - 1),
            3 => format!("({wrapping}){a} << ({b} & {})", bits - 1),
            4 => format!(
                "{a} {} {}",
                self.pick(&["/", "%"]),
                self.pick(&[2, 3, 7, 8, 10, 255, 1000])
            ),
            5 => format!("{a} {} (({b} & 63) + 1)", self.pick(&["/", "%"])),
            6 => format!("(u{bits}){a} >> {by} | ({wrapping}){a} << {}", bits - by),
            7 => self.condition(0),
            8 if self.chance(3) => format!("popcount((u64)(u{bits}){a})"),
            // Signed arithmetic in a wider type, which the optimizer may take not to overflow.
            9 | 10 if bits <= 32 => {
                let wide = Signed(bits.max(16) * 2);
                let sum = format!("(({wide}){a} {sign} {b})");
                match self.rng.u32(..3) {
                    0 => format!("({sum} + 1) >> 1"),
                    1 => format!("{sum} < 0 ? 0 : {sum} > 255 ? 255 : {sum}"),
                    _ => format!("({wide})(i{bits}){a} * (i{bits}){b} >> {by}"),
                }
            }
            _ => format!("{a} {} {}{b}", self.pick(&["&", "|", "^"]), self.pick(&["", "", "~"])),
        }
    }
}
