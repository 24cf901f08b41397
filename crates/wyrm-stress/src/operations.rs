//! Arithmetic in types other than `i32`: odd and wide integers, floats and vectors.
//!
//! Each detour converts two numbers to such a type, computes there, and comes back with an `i32`.
//! No operation is undefined or poison for any operands.

use crate::{Writer, predicate};

const WIDTHS: [u32; 10] = [1, 7, 8, 16, 24, 32, 48, 64, 64, 128];

/// An integer, or a vector of them.
#[derive(Clone, Copy)]
struct Shape {
    lanes: Option<u32>,
    width: u32,
}

impl Shape {
    fn ty(self) -> String {
        self.lanes
            .map_or(format!("i{}", self.width), |lanes| format!("<{lanes} x i{}>", self.width))
    }

    /// How the name of an intrinsic says it.
    fn suffix(self) -> String {
        self.lanes.map_or(self.ty(), |lanes| format!("v{lanes}i{}", self.width))
    }

    fn constant(self, value: u32) -> String {
        self.lanes.map_or(value.to_string(), |_| format!("splat (i{} {value})", self.width))
    }
}

impl Writer {
    pub(crate) fn detour(&mut self, a: &str, b: &str) -> String {
        match self.rng.u8(..6) {
            0 => self.in_floats(a, b),
            1 | 2 => self.in_vectors(a, b),
            _ => self.in_integers(a, b),
        }
    }

    fn in_integers(&mut self, a: &str, b: &str) -> String {
        let width = self.pick(&WIDTHS);
        let [a, b] = [a, b].map(|it| self.convert(it, 32, width));
        let mut result = self.operations(Shape { lanes: None, width }, a, b);
        if width > 32 {
            let by = self.rng.u32(..=width - 32);
            result = self.value(&format!("lshr i{width} {result}, {by}"));
        }
        self.convert(&result, width, 32)
    }

    fn in_vectors(&mut self, a: &str, b: &str) -> String {
        let (lanes, width) = (self.pick(&[2, 3, 4, 4, 8, 16]), self.pick(&[8, 16, 32, 32, 64]));
        let shape = Shape { lanes: Some(lanes), width };
        let ty = shape.ty();
        let [a, b] = [a, b].map(|it| {
            let (element, lane) = (self.convert(it, 32, width), self.rng.u32(..lanes));
            let others = self.list(lanes, |writer| {
                format!("i{width} {}", crate::constant(&mut writer.rng, width))
            });
            self.value(&format!("insertelement {ty} <{others}>, i{width} {element}, i32 {lane}"))
        });
        let mask = self.list(lanes, |writer| format!("i32 {}", writer.rng.u32(..2 * lanes)));
        let mixed =
            self.value(&format!("shufflevector {ty} {a}, {ty} {b}, <{lanes} x i32> <{mask}>"));
        let result = self.operations(shape, mixed, b);
        let name = self.pick(&["add", "add", "xor", "smax", "umin"]);
        let sum = self.value(&format!(
            "call i{width} @llvm.vector.reduce.{name}.{}({ty} {result})",
            shape.suffix()
        ));
        self.convert(&sum, width, 32)
    }

    /// The numbers stay finite, so no NaN appears, whose bits would be anyone's choice.
    fn in_floats(&mut self, a: &str, b: &str) -> String {
        let ty = self.pick(&["float", "double"]);
        let [a, b] = [a, b].map(|it| {
            let conversion = self.pick(&["sitofp", "uitofp"]);
            self.value(&format!("{conversion} i32 {it} to {ty}"))
        });
        let (operation, test) =
            (self.pick(&["fadd", "fsub", "fmul"]), self.pick(&["olt", "oge", "une", "ule"]));
        let result = self.value(&format!("{operation} {ty} {a}, {b}"));
        let divisor = self.pick(&["2.0", "3.0", "-0.75"]);
        let result = self.value(&format!("fdiv {ty} {result}, {divisor}"));
        let holds = self.value(&format!("fcmp {test} {ty} {result}, {a}"));
        let result = self.value(&format!("select i1 {holds}, {ty} {result}, {ty} {b}"));
        let result = self.value(&format!("fptosi {ty} {result} to i128"));
        self.convert(&result, 128, 32)
    }

    fn list(&mut self, count: u32, mut item: impl FnMut(&mut Self) -> String) -> String {
        (0..count).map(|_| item(self)).collect::<Vec<_>>().join(", ")
    }

    fn operations(&mut self, shape: Shape, mut a: String, mut b: String) -> String {
        for _ in 0..self.rng.u32(1..4) {
            (a, b) = (self.operation(shape, &a, &b), a);
        }
        a
    }

    fn operation(&mut self, shape: Shape, a: &str, b: &str) -> String {
        let (ty, suffix, width) = (shape.ty(), shape.suffix(), shape.width);
        let instruction = match self.rng.u8(..11) {
            0 => {
                let by = self
                    .value(&format!("and {ty} {b}, {}", shape.constant((1 << width.ilog2()) - 1)));
                format!("{} {ty} {a}, {by}", self.pick(&["shl", "lshr", "ashr"]))
            }
            1 => format!(
                "{} {ty} {a}, {}",
                self.pick(&["shl", "lshr", "ashr"]),
                shape.constant(self.rng.u32(..width))
            ),
            2 if width > 1 => {
                // It is positive, so that no quotient overflows.
                let half = self.value(&format!("lshr {ty} {b}, {}", shape.constant(1)));
                let divisor = match self.rng.bool() {
                    true => self.value(&format!("or {ty} {half}, {}", shape.constant(1))),
                    false => shape.constant(self.rng.u32(1..60)),
                };
                format!("{} {ty} {a}, {divisor}", self.pick(&["udiv", "sdiv", "urem", "srem"]))
            }
            3 => {
                let test = predicate(&mut self.rng);
                let holds = self.value(&format!("icmp {test} {ty} {a}, {b}"));
                let other = self.value(&format!("xor {ty} {a}, {b}"));
                format!(
                    "select {} {holds}, {ty} {other}, {ty} {a}",
                    Shape { width: 1, ..shape }.ty()
                )
            }
            4 | 5 => {
                let name = self.pick(&[
                    "smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat",
                ]);
                format!("call {ty} @llvm.{name}.{suffix}({ty} {a}, {ty} {b})")
            }
            6 => match self.pick(&["ctpop", "bitreverse", "ctlz", "cttz", "abs", "fshl", "fshr"]) {
                name @ ("ctpop" | "bitreverse") => {
                    format!("call {ty} @llvm.{name}.{suffix}({ty} {a})")
                }
                name @ ("fshl" | "fshr") => {
                    format!("call {ty} @llvm.{name}.{suffix}({ty} {a}, {ty} {b}, {ty} {b})")
                }
                name => format!("call {ty} @llvm.{name}.{suffix}({ty} {a}, i1 false)"),
            },
            7 if shape.lanes.is_none() => {
                let (name, pair) = (
                    self.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]),
                    format!("{{{ty}, i1}}"),
                );
                let both = self.value(&format!(
                    "call {pair} @llvm.{name}.with.overflow.{suffix}({ty} {a}, {ty} {b})"
                ));
                let [result, overflows] =
                    [0, 1].map(|it| self.value(&format!("extractvalue {pair} {both}, {it}")));
                format!("select i1 {overflows}, {ty} {b}, {ty} {result}")
            }
            _ => format!("{} {ty} {a}, {b}", self.pick(&["add", "sub", "mul", "and", "or", "xor"])),
        };
        self.value(&instruction)
    }
}
