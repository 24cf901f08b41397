//! Random programs must behave the same in the interpreter before and after optimization, and
//! come out as the same text on one thread and on many.
//!
//! They look like a front end's output: variables in stack slots, a buffer that is accessed at
//! several widths, calls, counted loops, and jumps that may make irreducible cycles. Arms often
//! share code, which invites merging, and each `nomerge` site has a line of its own, by which the
//! interpreter tells which ones fired.

use std::fmt::Write;

use fastrand::Rng;
use wyrm_ir::interpreter::Datum;
use wyrm_opt::{Options, Pipeline};

use crate::optimizer::{optimize, read};
use crate::rules::{constant, predicate};
use crate::{Outcome, equivalence};

const PROGRAMS: u64 = 120;
const FUNCTIONS: u32 = 3;
const VARIABLES: u32 = 4;
const SPARES: u32 = 6;

/// How many times the usual number of random cases to try: `WYRM_TEST_SCALE`, or 1.
pub fn scale() -> u64 {
    std::env::var("WYRM_TEST_SCALE").ok().and_then(|text| text.parse().ok()).unwrap_or(1)
}

pub fn check_all() -> Outcome {
    let mut defined = 0;
    for seed in 0..PROGRAMS * scale() {
        let source = program(seed, FUNCTIONS);
        let passes = ["default<O2>", "default<Os>", "default<O3>,default<O2>"][seed as usize % 3];
        let blame = |error: libtest_mimic::Failed| {
            format!("{source}\nseed {seed}: {}", error.message().unwrap_or(""))
        };
        let optimized = optimize(&source, passes).map_err(blame)?;
        let (main, _) = optimized.before.functions().last().ok_or("no function")?;
        for arguments in [[0, 1], [5, 3], [-1, 0x1234_5678]] {
            let arguments = arguments.map(|argument| Datum::int(32, argument));
            defined +=
                u64::from(equivalence::check_call(&optimized, main, &arguments).map_err(blame)?);
        }
    }
    if defined < 2 * PROGRAMS * scale() {
        return Err("most of the programs have undefined behaviour".into());
    }
    check_threads(&program(0, 60))
}

fn check_threads(source: &str) -> Outcome {
    let [serial, parallel] = [false, true].map(|parallel| -> Outcome<String> {
        let (mut program, pipeline) = (read(source)?, Pipeline::parse("default<O2>")?);
        wyrm_opt::optimize(&mut program, &Options { pipeline, parallel, observer: None })?;
        Ok(wyrm_llvm::print(&program))
    });
    if serial? == parallel? { Ok(()) } else { Err("threads changed the output".into()) }
}

/// What every program starts with.
const PRELUDE: &str = "@shared = global [32 x i8] zeroinitializer
@hooks = global i32 0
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

fn program(seed: u64, functions: u32) -> String {
    let text = PRELUDE.to_owned();
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        text,
        names: 0,
        function: 0,
        labels: 0,
        counters: Vec::new(),
    };
    for index in 0..functions {
        writer.function(index);
    }
    writer.begin(functions, "i32 @main(i32 %a, i32 %b)");
    let call = writer.located(&format!("i32 @f{}(i32 %a, i32 %b, ptr @shared)", functions - 1));
    writer.text + &format!("  %r = {call}\n  ret i32 %r\n}}\n")
}

struct Writer {
    rng: Rng,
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
        let (scope, fields) = (self.scope(), "unit: !0, spFlags: DISPFlagDefinition");
        _ = writeln!(self.text, "!{scope} = distinct !DISubprogram({fields})");
        _ = writeln!(self.text, "define {header} !dbg !{scope} {{");
    }

    fn function(&mut self, index: u32) {
        self.labels = self.rng.u32(1..5);
        let hint = ["", "", "alwaysinline", "noinline"][self.rng.usize(..4)];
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
            14 if self.function > 0 => {
                let (a, b, callee) =
                    (self.expression(0), self.expression(0), self.rng.u32(..self.function));
                let pointer = ["%p", "%buffer", "@shared"][self.rng.usize(..3)];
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
        let mark = ["", "nomerge"][self.rng.usize(..2)];
        let whole = ["%p", "%buffer", "%buffer", "@shared"][self.rng.usize(..4)];
        let copy = |to: &str, from: &str| {
            format!("call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 32, i1 false)")
        };
        let line = match self.rng.u8(..8) {
            0 | 1 => {
                let argument = if self.rng.bool() { "1".into() } else { self.expression(0) };
                self.located(&format!("void @hook(i32 {argument}) {mark}"))
            }
            2 => {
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
                copy(["%p", "%buffer"][self.rng.usize(..2)], &temporary)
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
        let (below, wrap) = [("slt", "nsw"), ("ult", "")][self.rng.usize(..2)];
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
            let (base, offset) =
                (["%p", "%buffer", "@shared"][self.rng.usize(..3)], self.rng.u8(..4));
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
        match self.rng.u8(..if depth == 0 { 9 } else { 18 }) {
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
                let name = ["shl", "lshr", "ashr", "udiv", "srem"][self.rng.usize(..5)];
                self.value(&format!("{name} i32 {a}, {by}"))
            }
            _ => {
                let (a, b) = (self.expression(depth - 1), self.expression(depth - 1));
                let name = ["add", "sub", "mul", "and", "or", "xor"][self.rng.usize(..6)];
                self.value(&format!("{name} i32 {a}, {b}"))
            }
        }
    }

    fn convert(&mut self, value: &str, from: u32, to: u32) -> String {
        let name = if to < from { "trunc" } else { ["zext", "sext"][self.rng.usize(..2)] };
        if from == to {
            value.to_owned()
        } else {
            self.value(&format!("{name} i{from} {value} to i{to}"))
        }
    }

    fn access(&mut self) -> (String, u32) {
        let size = [1, 2, 4, 4, 4, 8][self.rng.usize(..6)];
        (self.address(size), 8 * size)
    }

    /// The address of `size` bytes in one of the three buffers.
    fn address(&mut self, size: u32) -> String {
        let base = ["%p", "%buffer", "%buffer", "@shared"][self.rng.usize(..4)];
        if let Some(&slot) = self.counters.last().filter(|_| self.rng.u8(..3) == 0) {
            let index = self.value(&format!("load i32, ptr %i{slot}"));
            let index = self.convert(&index, 32, 64);
            return self.value(&format!("getelementptr inbounds i16, ptr {base}, i64 {index}"));
        }
        let offset = self.rng.u32(..4) * size.min(4);
        self.value(&format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"))
    }
}
