//! Random kernels must give on the emulator, in every lane, what the interpreter gives.
//!
//! Their blocks branch anywhere, on conditions that lanes agree on and on ones that they do not, so
//! there are loops with many exits and cycles with many entries. Values of every width cross them,
//! some through private memory or a call, and at times there are more than the registers hold.

use std::fmt::Write;

use fastrand::Rng;
use wyrm::{Emit, OptLevel, Options};
use wyrm_emulator::Argument;
use wyrm_ir::interpreter::{Datum, Interpreter};
use wyrm_stress::predicate;

use super::launch;
use crate::Outcome;
use crate::optimizer::read;
use crate::programs::scale;

const PROGRAMS: u64 = 18;
/// One whole wave and part of another.
const LANES: u32 = 40;
const WIDTHS: [u32; 8] = [32, 32, 32, 64, 64, 8, 16, 1];
/// The third optimizes nothing, but makes values of the variables.
const PIPELINES: [&str; 3] = ["default<O2>", "default<O0>", "sroa,inline"];

const PRELUDE: &str = r#"target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %shared) "amdgpu-num-vgpr"="48" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i64 @body(i32 %id, i32 %shared)
  %place = getelementptr i64, ptr addrspace(1) %out, i32 %id
  store i64 %result, ptr addrspace(1) %place
  ret void
}
define internal i32 @mix(i32 %a, i32 %b) noinline {
  %more = mul i32 %a, 31
  %sum = add i32 %more, %b
  ret i32 %sum
}
"#;

pub fn check_all() -> Outcome {
    (0..PROGRAMS * scale()).try_for_each(|seed| {
        let source = Writer::program(seed);
        check(&source, seed).map_err(|error| {
            format!("{source}\nseed {seed}: {}", error.message().unwrap_or("")).into()
        })
    })
}

fn check(source: &str, seed: u64) -> Outcome {
    let (program, shared) = (read(source)?, Rng::with_seed(seed).u32(..));
    let (body, _) = program.functions().last().ok_or("no function")?;
    let interpret =
        |id| Interpreter::new(&program)?.call(body, &[id, shared].map(|it| Datum::int(32, it)));
    let expected: Vec<Datum> = (0..LANES).map(interpret).collect::<Result<_, _>>()?;
    let arguments = vec![
        Argument::Buffer(vec![0; 8 * LANES as usize]),
        Argument::Value(shared.to_le_bytes().into()),
    ];
    for (index, passes) in (0..).zip(PIPELINES) {
        let mut options = Options::default();
        (options.level, options.passes, options.verify) = (OptLevel::O2, Some(passes.into()), true);
        let object = wyrm::compile("random.ll", source.as_bytes(), &options)?;
        let buffer = launch(&object, "k", LANES, arguments.clone());
        let buffer =
            buffer.map_err(|error| format!("after {passes}: {}", error.message().unwrap_or("")))?;
        let found =
            buffer.as_chunks().0.iter().map(|&bytes| Datum::int(64, u64::from_le_bytes(bytes)));
        if let Some(lane) = found.zip(&expected).position(|(found, expected)| found != *expected) {
            return Err(format!("after {passes}, lane {lane} is wrong").into());
        } else if seed % 3 == index {
            check_text(source, options, &object)?;
        }
    }
    Ok(())
}

/// Assembling the text must give the same code and descriptors.
fn check_text(source: &str, mut options: Options, object: &[u8]) -> Outcome {
    use object::{Object, ObjectSection};
    options.emit = Emit::Assembly;
    let text = wyrm::compile("random.ll", source.as_bytes(), &options)?;
    (options.emit, options.triple) = (Emit::Object, Some("amdgcn-amd-amdhsa".into()));
    let linked = [
        wyrm::amdgpu::link(object)?,
        wyrm::amdgpu::link(&wyrm::compile("random.s", &text, &options)?)?,
    ];
    let [direct, assembled] = linked.each_ref().map(|bytes| {
        let file = object::read::elf::ElfFile64::<object::Endianness>::parse(&**bytes).ok()?;
        Some([".text", ".note"].map(|name| file.section_by_name(name)?.data().ok()))
    });
    if direct.is_some() && direct == assembled {
        Ok(())
    } else {
        Err("the assembly gives other code".into())
    }
}

#[derive(Clone, Copy)]
struct Variable {
    number: usize,
    width: u32,
    /// It is given only what lanes agree on, although they may disagree on whether it is given.
    is_shared: bool,
}

struct Writer {
    rng: Rng,
    text: String,
    names: u32,
    variables: Vec<Variable>,
}

impl Writer {
    fn program(seed: u64) -> String {
        let mut rng = Rng::with_seed(seed);
        let (count, blocks) = (if seed % 5 == 4 { 150 } else { rng.usize(4..16) }, rng.u32(2..16));
        // Those that must be spilled are of one kind or of the other.
        let shared = if count > 100 { [1, 8][seed as usize % 2] } else { rng.u32(2..9) };
        let variable = |number| Variable {
            number,
            width: WIDTHS[rng.usize(..WIDTHS.len())],
            is_shared: number == 0 || number > 1 && rng.u32(..10) < shared,
        };
        let variables = (0..count).map(variable).collect();
        let mut writer = Self { rng, text: PRELUDE.into(), names: 0, variables };
        writer.begin(if seed % 7 == 6 { "noinline" } else { "alwaysinline" });
        (0..blocks).for_each(|block| writer.block(block, blocks));
        writer.end(blocks);
        writer.text
    }

    fn line(&mut self, line: &str) {
        _ = writeln!(self.text, "  {line}");
    }

    fn value(&mut self, instruction: &str) -> String {
        self.names += 1;
        self.line(&format!("%t{} = {instruction}", self.names));
        format!("%t{}", self.names)
    }

    fn begin(&mut self, attribute: &str) {
        _ = writeln!(self.text, "define internal i64 @body(i32 %id, i32 %shared) {attribute} {{");
        self.line("%fuel = alloca i32, addrspace(5)\n  store i32 12, ptr addrspace(5) %fuel");
        self.line("%array = alloca [4 x i64], addrspace(5)\n  store [4 x i64] [i64 1, i64 2, i64 3, i64 4], ptr addrspace(5) %array");
        for Variable { number, width, is_shared } in self.variables.clone() {
            self.line(&format!("%v{number} = alloca i{width}, addrspace(5)"));
            let (source, factor) =
                (if is_shared { "%shared" } else { "%id" }, self.rng.i32(..) | 1);
            let start = self.value(&format!("mul i32 {source}, {factor}"));
            let start = self.resize(start, 32, width);
            self.line(&format!("store i{width} {start}, ptr addrspace(5) %v{number}"));
        }
        self.line("br label %b0");
    }

    fn end(&mut self, block: u32) {
        _ = writeln!(self.text, "b{block}:");
        let sum = self.variables.clone().into_iter().fold("0".to_owned(), |sum, variable| {
            let (own, more) = (self.load(variable, 64), self.value(&format!("mul i64 {sum}, 31")));
            self.value(&format!("add i64 {more}, {own}"))
        });
        self.line(&format!("ret i64 {sum}\n}}"));
    }

    fn block(&mut self, block: u32, end: u32) {
        _ = writeln!(self.text, "b{block}:");
        for _ in 0..self.rng.usize(..4 + self.variables.len() / 8) {
            let Variable { number, width, is_shared } =
                self.variables[self.rng.usize(..self.variables.len())];
            let value = self.expression(width, is_shared, 2);
            self.line(&format!("store i{width} {value}, ptr addrspace(5) %v{number}"));
        }
        let is_shared = self.rng.bool();
        let [near, far, back] = [block + 1, self.rng.u32(block + 1..=end), self.rng.u32(..=block)];
        let condition = self.expression(1, is_shared, 2);
        let line = match self.rng.u32(..12) {
            0 => format!("br label %b{far}"),
            1 => {
                let (subject, other) =
                    (self.expression(32, is_shared, 1), self.rng.u32(near..=end));
                let subject = self.value(&format!("and i32 {subject}, 7"));
                format!(
                    "switch i32 {subject}, label %b{near} [i32 0, label %b{far} i32 2, label %b{other} i32 3, label %b{end} i32 6, label %b{far}]"
                )
            }
            2 => {
                let result = self.expression(64, false, 1);
                format!(
                    "br i1 {condition}, label %r{block}, label %b{near}\nr{block}:\n  ret i64 {result}"
                )
            }
            3..7 => {
                let fuel = self.value("load i32, ptr addrspace(5) %fuel");
                let (less, is_left) = (
                    self.value(&format!("sub i32 {fuel}, 1")),
                    self.value(&format!("icmp sgt i32 {fuel}, 0")),
                );
                self.line(&format!("store i32 {less}, ptr addrspace(5) %fuel"));
                let repeats = self.value(&format!("and i1 {is_left}, {condition}"));
                format!("br i1 {repeats}, label %b{back}, label %b{near}")
            }
            7..9 => format!("br i1 {condition}, label %b{far}, label %b{near}"),
            _ => format!("br i1 {condition}, label %b{near}, label %b{far}"),
        };
        self.line(&line);
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let cast = if to < from { "trunc" } else { ["zext", "sext"][self.rng.usize(..2)] };
        if from == to { value } else { self.value(&format!("{cast} i{from} {value} to i{to}")) }
    }

    fn load(&mut self, Variable { number, width, .. }: Variable, to: u32) -> String {
        let value = self.value(&format!("load i{width}, ptr addrspace(5) %v{number}"));
        self.resize(value, width, to)
    }

    fn leaf(&mut self, width: u32, is_shared: bool) -> String {
        if self.rng.u32(..4) == 0 {
            return (self.rng.i64(..) >> self.rng.u32(64 - width..64)).to_string();
        }
        let choices: Vec<_> =
            self.variables.iter().filter(|it| it.is_shared || !is_shared).collect();
        let variable = *choices[self.rng.usize(..choices.len())];
        self.load(variable, width)
    }

    fn expression(&mut self, width: u32, is_shared: bool, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(width, is_shared) };
        let inner = if width == 1 && self.rng.u32(..4) > 0 {
            [8, 32, 64][self.rng.usize(..3)]
        } else {
            width
        };
        let ([a, b], ty) =
            ([(); 2].map(|()| self.expression(inner, is_shared, depth)), format!("i{inner}"));
        let mut pick = |names: &'static str| {
            self.rng.choice(names.split(' ').collect::<Vec<_>>()).unwrap_or_default()
        };
        let instruction = match pick("plain plain plain plain shift divide call bits choose memory")
        {
            _ if inner != width => format!("icmp {} {ty} {a}, {b}", predicate(&mut self.rng)),
            "plain" => format!("{} {ty} {a}, {b}", pick("add sub mul and or xor")),
            "choose" => {
                format!("select i1 {}, {ty} {a}, {ty} {b}", self.expression(1, is_shared, depth))
            }
            _ if width == 1 => format!("{} i1 {a}, {b}", pick("and or xor")),
            "shift" => format!(
                "{} {ty} {a}, {}",
                pick("shl lshr ashr"),
                self.value(&format!("and {ty} {b}, {}", width - 1))
            ),
            "divide" => {
                let (opcode, positive) =
                    (pick("udiv sdiv urem srem"), self.value(&format!("lshr {ty} {b}, 1")));
                format!("{opcode} {ty} {a}, {}", self.value(&format!("or {ty} {positive}, 1")))
            }
            "call" if width == 32 && !is_shared => format!("call i32 @mix(i32 {a}, i32 {b})"),
            "memory" if !is_shared => {
                let index = self.value(&format!("and {ty} {a}, 3"));
                let place = self
                    .value(&format!("getelementptr {ty}, ptr addrspace(5) %array, {ty} {index}"));
                let old = self.value(&format!("load {ty}, ptr addrspace(5) {place}"));
                self.line(&format!("store {ty} {b}, ptr addrspace(5) {place}"));
                return old;
            }
            _ => {
                let name = pick(
                    "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat ctlz cttz abs ctpop bitreverse fshl fshr",
                );
                let rest = match name {
                    "ctlz" | "cttz" | "abs" => ", i1 false".to_owned(),
                    "ctpop" | "bitreverse" => String::new(),
                    "fshl" | "fshr" => format!(", {ty} {b}, {ty} {}", self.leaf(width, is_shared)),
                    _ => format!(", {ty} {b}"),
                };
                format!("call {ty} @llvm.{name}.{ty}({ty} {a}{rest})")
            }
        };
        self.value(&instruction)
    }
}
