//! Writes random C, C++ and OpenCL C with what Csmith lacks: loops that can become vectors, floats,
//! pointers that overlap, switches, variable arguments, `setjmp` and exceptions.
//!
//! Every program ends and has no undefined behaviour, whichever of its statements are left out. A
//! function gets [`POINTERS`] pointers into arrays of their types, a count `n` and a stride `s`, and has
//! variables of several types. All that it computes ends in one hash.

mod calls;
mod expression;
mod statement;

use std::fmt::Write;

use fastrand::Rng;

use self::expression::{TYPES, Type};

const POINTERS: usize = 4;
const VARIABLES: usize = 6;
/// With the largest `n` and `s`, an index lies within `-MARGIN..SPAN`.
const MARGIN: u32 = 16;
const SPAN: u32 = 240;
const COUNTS: [u32; 12] = [0, 1, 2, 3, 7, 8, 15, 16, 17, 33, 64, 70];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cxx,
    OpenCl,
}

/// Whether a program stays valid and defined without this line.
pub fn is_optional(line: &str) -> bool {
    line.starts_with("  ")
}

pub fn program(seed: u64, dialect: Dialect) -> String {
    let writer = Writer {
        rng: Rng::with_seed(seed),
        dialect,
        definitions: String::new(),
        pointers: [TYPES[0]; POINTERS],
        variables: [TYPES[0]; VARIABLES],
        counters: Vec::new(),
        keeps_variables: false,
        names: 0,
    };
    if dialect == Dialect::OpenCl { writer.kernel() } else { writer.program() }
}

struct Writer {
    rng: Rng,
    dialect: Dialect,
    /// What comes before the function that is being written.
    definitions: String,
    pointers: [Type; POINTERS],
    variables: [Type; VARIABLES],
    /// Expressions in `0..=70` that the loops around change, the innermost last.
    counters: Vec<String>,
    /// After `setjmp`, an assignment would leave a variable indeterminate.
    keeps_variables: bool,
    names: u32,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    fn chance(&mut self, one_in: u32) -> bool {
        self.rng.u32(..one_in) == 0
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}_{}", self.names)
    }

    /// Most code works in one type, as code that can become vectors does.
    fn choose_types(&mut self) {
        let (usual, variety) = (self.pick(&TYPES), self.pick(&[1, 3, 8]));
        let mut choose = || if self.chance(variety) { self.pick(&TYPES) } else { usual };
        (self.pointers, self.variables) =
            (std::array::from_fn(|_| choose()), std::array::from_fn(|_| choose()));
    }

    fn body(&mut self) -> String {
        let mut text = String::new();
        for (index, ty) in self.variables.into_iter().enumerate() {
            let factor = self.rng.u32(..) >> self.rng.u32(..32);
            _ = writeln!(text, " {ty} v{index} = ({ty})(int)(seed * {factor}u);");
        }
        for _ in 0..self.rng.u32(1..5) {
            _ = writeln!(text, "  {}", self.outer_statement());
        }
        for (index, ty) in self.variables.into_iter().enumerate() {
            _ = writeln!(text, "  {}", ty.hashed(&format!("v{index}")));
        }
        text
    }

    fn program(mut self) -> String {
        let mut calls = String::new();
        for _ in 0..self.rng.u32(3..8) {
            calls += &self.function();
        }
        let (prelude, definitions) = (include_str!("prelude.h"), self.definitions);
        format!("{prelude}{definitions}int main(void) {{\n reset();\n{calls}}}\n")
    }

    /// Defines one, and returns some calls of it.
    fn function(&mut self) -> String {
        self.choose_types();
        let (name, are_apart) = (self.fresh("f"), self.chance(3));
        let qualifier = if are_apart { "__restrict " } else { "" };
        let pointers = (0..).zip(self.pointers).map(|(k, ty)| format!("{ty} *{qualifier}p{k}, "));
        let pointers: String = pointers.collect();
        let (linkage, body) = (self.pick(&["NOINLINE", "NOINLINE", "static"]), self.body());
        _ = writeln!(
            self.definitions,
            "{linkage} void {name}({pointers}int n, int s, u32 seed) {{"
        );
        _ = writeln!(self.definitions, "{body}}}");
        let call = |_| {
            let mut arguments = String::new();
            for (index, ty) in (0..).zip(self.pointers) {
                let area = if are_apart || self.rng.bool() { index } else { 0 };
                let start = area * (2 * MARGIN + SPAN) + MARGIN + self.rng.u32(..MARGIN);
                _ = write!(arguments, "all_{ty} + {start}, ");
            }
            let (n, s, seed) = (self.pick(&COUNTS), self.rng.u32(..4), self.rng.u32(..));
            format!("  RUN({name}({arguments}{n}, {s}, {seed}u));\n")
        };
        (0..5).map(call).collect()
    }

    /// Each lane has private arrays, and its own `n`, `s` and `seed` unless they are the kernel's.
    fn kernel(mut self) -> String {
        self.choose_types();
        let mut text = include_str!("prelude.cl").to_owned();
        let n = self.pick(&["lane % 5", "lane * 7 % 19", "shared % 11", "lane / 32 * 3"]);
        let seed = self.pick(&["shared", "shared + lane * 2654435761u", "shared ^ lane >> 2"]);
        _ = writeln!(text, " int n = {n}, s = {} % 4;", self.pick(&["lane", "shared"]));
        _ = writeln!(text, " u32 seed = {seed};");
        for (index, ty) in self.pointers.into_iter().enumerate() {
            let space = if self.chance(4) { "PRIVATE" } else { "GLOBAL" };
            _ = writeln!(text, " {space}({ty}, {index})");
        }
        text += &self.body();
        for (index, ty) in self.pointers.into_iter().enumerate() {
            _ = writeln!(text, "  EACH {}", ty.hashed(&format!("p{index}[k]")));
        }
        text + " out[lane] = hash;\n}\n"
    }
}
