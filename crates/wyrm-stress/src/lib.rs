//! Writes random programs in LLVM IR, to test a compiler with. All of them end, and none has
//! undefined behaviour.
//!
//! They look like a front end's output: variables in stack slots, a buffer that is accessed at
//! several widths, calls, counted loops, and jumps that may make irreducible cycles. Arms often
//! share code, which invites merging, and each `nomerge` site has a line of its own, by which the
//! interpreter tells which ones fired.

mod operations;

use std::fmt::Write;

use fastrand::Rng;

/// What `@main` calls `@entry` with.
pub const ARGUMENTS: [[i32; 2]; 3] = [[0, 1], [5, 3], [-1, 0x1234_5678]];

/// Calls stay within a group of so many functions, since the time to run multiplies with their depth.
const FAMILY: u32 = 4;
const VARIABLES: u32 = 4;
const SPARES: u32 = 6;

/// What every program starts with.
const PRELUDE: &str = "@shared = global [32 x i8] zeroinitializer
@hooks = global i32 0
@format = private constant [4 x i8] c\"%x\\0A\\00\"
declare i32 @printf(ptr, ...)
define void @hook(i32 %x) noinline {
  %old = load i32, ptr @hooks
  %more = mul i32 %old, 31
  %new = add i32 %more, %x
  store i32 %new, ptr @hooks
  ret void
}
define void @fill(ptr %to, i32 %x) noinline {
  store i32 %x, ptr %to, align 1
  %rest = getelementptr i8, ptr %to, i64 4
  call void @llvm.memset.p0.i64(ptr %rest, i8 9, i64 28, i1 false)
  ret void
}
define i32 @peek(ptr %from) noinline {
  %x = load i32, ptr %from, align 1
  ret i32 %x
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: \"random.c\", directory: \".\")
!2 = !{i32 2, !\"Debug Info Version\", i32 3}
";

/// Which program to write.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub seed: u64,
    /// At least one.
    pub functions: u32,
    /// Whether the program may end in `llvm.trap`.
    pub may_trap: bool,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { seed: 0, functions: 3, may_trap: false }
    }
}

impl Recipe {
    /// Its last function is `i32 @entry(i32, i32)`, which needs no library and is defined for any
    /// arguments. `@main` prints what that returns and leaves in memory for each of [`ARGUMENTS`].
    pub fn program(self) -> String {
        let mut writer = Writer {
            rng: Rng::with_seed(self.seed),
            may_trap: self.may_trap,
            text: PRELUDE.to_owned(),
            names: 0,
            function: 0,
            labels: 0,
            counters: Vec::new(),
        };
        writer.main();
        (0..self.functions).for_each(|index| writer.function(index));
        writer.entry(self.functions);
        writer.text
    }
}

/// An integer of a type of this width, more often than not one that rules care about.
pub fn constant(rng: &mut Rng, width: u32) -> String {
    let width = width.min(64);
    let value = match rng.u8(..6) {
        0 => rng.i64(-1..2),
        1 | 2 => rng.i64(..) & (i64::from(width) - 1),
        3 => (1i64 << rng.u32(..width)).wrapping_sub(rng.i64(0..2)),
        _ => rng.i64(..),
    };
    (value << (64 - width) >> (64 - width)).to_string()
}

/// A predicate of `icmp`.
pub fn predicate(rng: &mut Rng) -> &'static str {
    ["eq", "eq", "ne", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
        [rng.usize(..12)]
}

struct Writer {
    rng: Rng,
    may_trap: bool,
    text: String,
    names: u32,
    function: u32,
    /// How many blocks a `goto` can choose from.
    labels: u32,
    /// The slots of the enclosing loops' counters, which stay below 8.
    counters: Vec<u32>,
}

impl Writer {
    fn line(&mut self, line: &str) {
        _ = writeln!(self.text, "  {line}");
    }

    fn fresh(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    fn value(&mut self, instruction: &str) -> String {
        let name = format!("%t{}", self.fresh());
        self.line(&format!("{name} = {instruction}"));
        name
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    fn main(&mut self) {
        self.text += "define i32 @main() {\n";
        let calls = ARGUMENTS.map(|[a, b]| format!("call i32 @entry(i32 {a}, i32 {b}) noinline"));
        let shared = (0..8).map(|word| {
            format!("load i32, ptr getelementptr (i32, ptr @shared, i64 {word}), align 1")
        });
        for result in calls.into_iter().chain(shared).chain(["load i32, ptr @hooks".into()]) {
            let result = self.value(&result);
            self.value(&format!("call i32 (ptr, ...) @printf(ptr @format, i32 {result})"));
        }
        self.line("ret i32 0\n}");
    }

    /// Calls each of the `count` random functions.
    fn entry(&mut self, count: u32) {
        self.begin(count, "i32 @entry(i32 %a, i32 %b)");
        let mut sum = "0".to_owned();
        for index in (0..count).rev() {
            let call = self.located(&format!("i32 @f{index}(i32 %a, i32 %b, ptr @shared)"));
            let result = self.value(&call);
            sum = self.value(&format!("add i32 {sum}, {result}"));
        }
        self.line(&format!("ret i32 {sum}\n}}"));
    }

    /// The number of the current function's `DISubprogram`.
    fn scope(&self) -> u32 {
        3 + self.function
    }

    /// A call on a line of its own.
    fn located(&mut self, call: &str) -> String {
        format!("call {call}, !dbg !DILocation(line: {}, scope: !{})", self.fresh(), self.scope())
    }

    fn begin(&mut self, index: u32, header: &str) {
        self.function = index;
        let (scope, fields) = (
            self.scope(),
            "unit: !0, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition",
        );
        _ = writeln!(self.text, "!{scope} = distinct !DISubprogram({fields})");
        _ = writeln!(self.text, "define {header} !dbg !{scope} {{");
    }

    fn function(&mut self, index: u32) {
        self.labels = self.rng.u32(1..5);
        let hint = self.pick(&["", "", "alwaysinline", "noinline"]);
        self.begin(index, &format!("internal i32 @f{index}(i32 %a, i32 %b, ptr %p) {hint}"));
        self.line("%buffer = alloca [32 x i8]\n  %fuel = alloca i32\n  store i32 6, ptr %fuel");
        (0..SPARES).for_each(|spare| self.line(&format!("%spare{spare} = alloca [32 x i8]")));
        self.line("%i0 = alloca i32\n  %i1 = alloca i32\n  %i2 = alloca i32");
        self.line("call void @llvm.memset.p0.i64(ptr %buffer, i8 3, i64 32, i1 false)");
        for (variable, start) in (0..VARIABLES).zip(["%a", "%b", "0", "1"]) {
            self.line(&format!("%x{variable} = alloca i32\n  store i32 {start}, ptr %x{variable}"));
        }
        for label in 0..self.labels {
            self.line(&format!("br label %l{label}\nl{label}:"));
            self.statements(3);
        }
        self.line("br label %exit\nexit:");
        let mut result = self.expression(1);
        for variable in 0..VARIABLES {
            let part = self.value(&format!("load i32, ptr %x{variable}"));
            result = self.value(&format!("xor i32 {result}, {part}"));
        }
        self.line(&format!("ret i32 {result}\n}}"));
    }

    fn statements(&mut self, depth: u32) {
        (0..self.rng.u32(1..3)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: u32) {
        let (n, variable) = (self.fresh(), self.rng.u32(..VARIABLES));
        match self.rng.u8(..if depth == 0 { 8 } else { 16 }) {
            _ if self.rng.u8(..4) == 0 => self.effect(n, variable),
            0..4 => {
                let value = self.expression(2);
                self.line(&format!("store i32 {value}, ptr %x{variable}"));
            }
            4..7 => {
                let (value, (address, width)) = (self.expression(1), self.access());
                let value = self.convert(&value, 32, width);
                self.line(&format!("store i{width} {value}, ptr {address}, align 1"));
            }
            7 => {
                let size = self.rng.u32(1..17);
                let (to, from) = (self.address(size), self.address(size));
                self.line(&format!(
                    "call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {size}, i1 false)"
                ));
            }
            8..11 => {
                self.condition(&format!("then{n}"), &format!("else{n}"), 2);
                self.arms(n, &["then", "else"], depth);
            }
            11 => {
                let (key, first) = (self.expression(0), self.rng.i32(-1..3));
                let case = |(offset, arm)| format!("i32 {}, label %{arm}{n}", first + offset);
                let cases = [(0, "one"), (1, "one"), (3, "two")].map(case);
                let cases = cases[..self.rng.usize(2..4)].join(" ");
                self.line(&format!("switch i32 {key}, label %else{n} [{cases}]"));
                self.arms(n, &["one", "two", "else"], depth);
            }
            12 | 13 => self.counted_loop(n, depth),
            14 if !self.function.is_multiple_of(FAMILY) => {
                let (a, b, callee) = (
                    self.expression(0),
                    self.expression(0),
                    self.rng.u32(self.function - self.function % FAMILY..self.function),
                );
                let pointer = self.pick(&["%p", "%buffer", "@shared"]);
                let call =
                    self.located(&format!("i32 @f{callee}(i32 {a}, i32 {b}, ptr {pointer})"));
                let result = self.value(&call);
                self.line(&format!("store i32 {result}, ptr %x{variable}"));
            }
            _ => {
                self.condition(&format!("goto{n}"), &format!("end{n}"), 1);
                self.line(&format!(
                    "goto{n}:\n  %f{n} = load i32, ptr %fuel\n  %g{n} = sub nsw i32 %f{n}, 1"
                ));
                self.line(&format!("store i32 %g{n}, ptr %fuel\n  %c{n} = icmp sgt i32 %f{n}, 0"));
                let label = self.rng.u32(..self.labels);
                self.line(&format!("br i1 %c{n}, label %l{label}, label %exit\nend{n}:"));
            }
        }
    }

    /// A call, a trap, or a write of many bytes.
    fn effect(&mut self, n: u32, variable: u32) {
        let mark = self.pick(&["", "nomerge"]);
        let whole = self.pick(&["%p", "%buffer", "%buffer", "@shared"]);
        let copy = |to: &str, from: &str| {
            format!("call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 32, i1 false)")
        };
        let line = match self.rng.u8(..8) {
            0 | 1 => {
                let argument = if self.rng.bool() { "1".into() } else { self.expression(0) };
                self.located(&format!("void @hook(i32 {argument}) {mark}"))
            }
            2 if self.may_trap => {
                let key = self.expression(0);
                let fails = self.value(&format!("icmp eq i32 {key}, 5"));
                let trap = self.located(&format!("void @llvm.trap() {mark}"));
                format!(
                    "br i1 {fails}, label %trap{n}, label %end{n}\ntrap{n}: {trap} br label %end{n}\nend{n}:"
                )
            }
            3 => {
                let size = self.rng.u32(1..17);
                let to = self.address(size);
                format!(
                    "call void @llvm.memset.p0.i64(ptr {to}, i8 {}, i64 {size}, i1 false)",
                    n % 99
                )
            }
            4 => {
                let (temporary, value) = (self.temporary(), self.expression(0));
                let call = self.located(&format!("void @fill(ptr {temporary}, i32 {value})"));
                format!("{call}\n  {}", copy(whole, &temporary))
            }
            5 => {
                let temporary = self.temporary();
                self.line(&copy(&temporary, whole));
                self.statement(0);
                copy(self.pick(&["%p", "%buffer"]), &temporary)
            }
            _ => {
                let from = self.address(4);
                let call = self.located(&format!("i32 @peek(ptr {from})"));
                format!("store i32 {}, ptr %x{variable}", self.value(&call))
            }
        };
        self.line(&line);
    }

    /// One of the function's spare buffers.
    fn temporary(&mut self) -> String {
        format!("%spare{}", self.rng.u32(..SPARES))
    }

    /// Writes the statements that `seed` gives, whatever was written before.
    fn repeat(&mut self, seed: u64) {
        let rng = std::mem::replace(&mut self.rng, Rng::with_seed(seed));
        (0..self.rng.u32(0..3)).for_each(|_| self.statement(0));
        self.rng = rng;
    }

    fn arms(&mut self, n: u32, arms: &[&str], depth: u32) {
        let (start, end) = (self.rng.u64(..), self.rng.u64(..));
        for arm in arms {
            self.line(&format!("{arm}{n}:"));
            self.repeat(start);
            (0..self.rng.u32(0..3)).for_each(|_| self.statement(depth - 1));
            self.repeat(end);
            self.line(&format!("br label %end{n}"));
        }
        self.line(&format!("end{n}:"));
    }

    fn counted_loop(&mut self, n: u32, depth: u32) {
        let (slot, start) = (self.counters.len() as u32, self.rng.u32(0..2));
        let limit = self.expression(0);
        let limit = if self.rng.bool() {
            self.value(&format!("and i32 {limit}, 7"))
        } else {
            self.rng.u32(0..6).to_string()
        };
        let (below, wrap) = self.pick(&[("slt", "nsw"), ("ult", "")]);
        self.line(&format!("store i32 {start}, ptr %i{slot}\n  br label %test{n}\ntest{n}:"));
        self.line(&format!(
            "%n{n} = load i32, ptr %i{slot}\n  %c{n} = icmp {below} i32 %n{n}, {limit}"
        ));
        self.line(&format!("br i1 %c{n}, label %body{n}, label %end{n}\nbody{n}:"));
        self.counters.push(slot);
        if self.rng.u8(..4) == 0 {
            self.sweep(n);
        } else {
            self.statements(depth - 1);
        }
        self.counters.pop();
        self.line(&format!("%m{n} = add {wrap} i32 %n{n}, 1\n  store i32 %m{n}, ptr %i{slot}"));
        self.line(&format!("br label %test{n}\nend{n}:"));
    }

    /// The body of loop `n`, which fills or copies one element a round.
    fn sweep(&mut self, n: u32) {
        let index = self.convert(&format!("%n{n}"), 32, 64);
        let [to, from] = [(); 2].map(|()| {
            let (base, offset) = (self.pick(&["%p", "%buffer", "@shared"]), self.rng.u8(..4));
            let element = self.value(&format!("getelementptr i16, ptr {base}, i64 {index}"));
            self.value(&format!("getelementptr i8, ptr {element}, i64 {offset}"))
        });
        let value = if self.rng.bool() {
            "0".into()
        } else {
            self.value(&format!("load i16, ptr {from}, align 1"))
        };
        self.line(&format!("store i16 {value}, ptr {to}, align 1"));
    }

    fn condition(&mut self, if_true: &str, if_false: &str, depth: u32) {
        if depth > 0 && self.rng.u8(..3) == 0 {
            let next = format!("next{}", self.fresh());
            let (a, b) = if self.rng.bool() { (&next[..], if_false) } else { (if_true, &next[..]) };
            self.condition(a, b, depth - 1);
            self.line(&format!("{next}:"));
            return self.condition(if_true, if_false, depth - 1);
        }
        let test = self.comparison();
        self.line(&format!("br i1 {test}, label %{if_true}, label %{if_false}"));
    }

    fn comparison(&mut self) -> String {
        let (a, predicate) = (self.expression(0), predicate(&mut self.rng));
        let b = if self.rng.u8(..4) == 0 {
            self.expression(0)
        } else {
            self.rng.i32(-1..5).to_string()
        };
        self.value(&format!("icmp {predicate} i32 {a}, {b}"))
    }

    fn expression(&mut self, depth: u32) -> String {
        match self.rng.u8(..if depth == 0 { 9 } else { 21 }) {
            0 => constant(&mut self.rng, 32),
            1 | 2 => {
                let (address, width) = self.access();
                let value = self.value(&format!("load i{width}, ptr {address}, align 1"));
                self.convert(&value, width, 32)
            }
            3 if let Some(&slot) = self.counters.last() => {
                self.value(&format!("load i32, ptr %i{slot}"))
            }
            3..9 => {
                let variable = self.rng.u32(..VARIABLES).min(self.rng.u32(..VARIABLES));
                self.value(&format!("load i32, ptr %x{variable}"))
            }
            9 => {
                let test = self.comparison();
                self.convert(&test, 1, 32)
            }
            10 | 11 => {
                let (a, by) = (self.expression(depth - 1), self.rng.u32(1..4) * self.rng.u32(1..9));
                let name = self.pick(&["shl", "lshr", "ashr", "udiv", "srem"]);
                self.value(&format!("{name} i32 {a}, {by}"))
            }
            12..15 => {
                let (a, b) = (self.expression(depth - 1), self.expression(0));
                self.detour(&a, &b)
            }
            _ => {
                let (a, b) = (self.expression(depth - 1), self.expression(depth - 1));
                let name = self.pick(&["add", "sub", "mul", "and", "or", "xor"]);
                self.value(&format!("{name} i32 {a}, {b}"))
            }
        }
    }

    fn convert(&mut self, value: &str, from: u32, to: u32) -> String {
        let name = if to < from { "trunc" } else { self.pick(&["zext", "sext"]) };
        if from == to {
            value.to_owned()
        } else {
            self.value(&format!("{name} i{from} {value} to i{to}"))
        }
    }

    fn access(&mut self) -> (String, u32) {
        let size = self.pick(&[1, 2, 4, 4, 4, 8]);
        (self.address(size), 8 * size)
    }

    /// The address of `size` bytes in one of the three buffers.
    fn address(&mut self, size: u32) -> String {
        let base = self.pick(&["%p", "%buffer", "%buffer", "@shared"]);
        if let Some(&slot) = self.counters.last().filter(|_| self.rng.u8(..3) == 0) {
            let index = self.value(&format!("load i32, ptr %i{slot}"));
            let index = self.convert(&index, 32, 64);
            return self.value(&format!("getelementptr inbounds i16, ptr {base}, i64 {index}"));
        }
        let offset = self.rng.u32(..4) * size.min(4);
        self.value(&format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"))
    }
}
