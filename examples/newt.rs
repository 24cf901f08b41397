//! Newt, a small language of 64-bit integers, from source to a running program.
//!
//! ```text
//! cargo run --example newt examples/primes.newt          # run it in this process
//! cargo run --example newt examples/primes.newt primes   # make the executable `primes`
//! ```
//!
//! docs/tutorial.md walks through this file.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::error::Error;
use std::process::{Command, ExitCode};

use wyrm::builder::{
    Binary, Comparison, Conversion, FunctionBuilder, Signature, Symbol, Type, Value, Variable,
};
use wyrm::{Jit, Module, ModuleBuilder, OptLevel, Options};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const KEYWORDS: &[&str] = &["fn", "let", "if", "else", "while", "return", "print"];

/// The source, one word or sign at a time.
#[derive(Clone)]
struct Tokens<'s> {
    /// Empty at the end.
    next: &'s str,
    rest: &'s str,
    line: usize,
}

impl<'s> Tokens<'s> {
    fn new(source: &'s str) -> Self {
        let mut tokens = Self { next: "", rest: source, line: 1 };
        tokens.take();
        tokens
    }

    fn take(&mut self) -> &'s str {
        while let Some(first) =
            self.rest.chars().next().filter(|&it| it == '#' || it.is_whitespace())
        {
            let skipped = if first == '#' { self.rest.find('\n') } else { Some(first.len_utf8()) };
            self.rest = &self.rest[skipped.unwrap_or(self.rest.len())..];
            self.line += usize::from(first == '\n');
        }
        let ends_word = |it: char| !it.is_alphanumeric() && it != '_';
        let length = match self.rest.find(ends_word).unwrap_or(self.rest.len()) {
            0 if ["==", "!=", "<=", ">="].iter().any(|it| self.rest.starts_with(it)) => 2,
            0 => self.rest.chars().next().map_or(0, char::len_utf8),
            word => word,
        };
        let (next, rest) = self.rest.split_at(length);
        self.rest = rest;
        std::mem::replace(&mut self.next, next)
    }

    fn accept(&mut self, token: &str) -> bool {
        self.next == token && self.take() == token
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { self.fail(&format!("expected `{token}`")) }
    }

    fn name(&mut self) -> Result<&'s str> {
        let is_name = self.next.starts_with(char::is_alphabetic) && !KEYWORDS.contains(&self.next);
        if is_name { Ok(self.take()) } else { self.fail("expected a name") }
    }

    /// `fn NAME(A, B)`
    fn header(&mut self) -> Result<(&'s str, Vec<&'s str>)> {
        self.expect("fn")?;
        let (name, mut parameters) = (self.name()?, Vec::new());
        self.expect("(")?;
        while !self.accept(")") {
            parameters.push(self.name()?);
            self.accept(",");
        }
        Ok((name, parameters))
    }

    fn fail<T>(&self, message: &str) -> Result<T> {
        Err(format!("line {}: {message}", self.line).into())
    }
}

/// Each function's symbol and its number of parameters.
type Functions<'s> = HashMap<&'s str, (Symbol, usize)>;

/// Declares every function first, so that any can call any other.
fn declare<'s>(module: &mut ModuleBuilder, mut tokens: Tokens<'s>) -> Result<Functions<'s>> {
    let mut functions = Functions::new();
    while !tokens.next.is_empty() {
        if tokens.next != "fn" {
            tokens.take();
            continue;
        }
        let (name, parameters) = tokens.header()?;
        let signature = Signature::new(vec![Type::I64; parameters.len()], Type::I64);
        let symbol = module.function(&format!("newt.{name}"), signature);
        module.make_private(symbol);
        if functions.insert(name, (symbol, parameters.len())).is_some() {
            return tokens.fail(&format!("`{name}` is defined twice"));
        }
    }
    Ok(functions)
}

fn compile(name: &str, source: &str) -> Result<Module> {
    let (mut module, mut tokens) = (ModuleBuilder::new(name), Tokens::new(source));
    let functions = declare(&mut module, tokens.clone())?;
    while !tokens.next.is_empty() {
        let (name, parameters) = tokens.header()?;
        let mut f = module.define(functions[name].0);
        let mut variables = Vec::new();
        for (index, name) in parameters.into_iter().enumerate() {
            variables.push((name, f.variable(f.parameter(index))));
        }
        Body { f, tokens: &mut tokens, functions: &functions, variables }.compile()?;
    }

    // C's `main` calls Newt's.
    let Some(&(newt_main, 0)) = functions.get("main") else {
        return Err("there is no `fn main()`".into());
    };
    let main = module.function("main", Signature::new([], Type::I32));
    let mut f = module.define(main);
    let result = f.call(newt_main, &[]);
    let status = f.convert(Conversion::Signed, result, Type::I32);
    f.ret(status);
    f.finish();
    Ok(module.finish()?)
}

/// Translates one function as it parses it.
struct Body<'a, 's> {
    f: FunctionBuilder<'a>,
    tokens: &'a mut Tokens<'s>,
    functions: &'a Functions<'s>,
    /// Those in scope, the innermost last.
    variables: Vec<(&'s str, Variable)>,
}

#[derive(Clone, Copy)]
enum Operator {
    Compute(Binary),
    Compare(Comparison),
}

/// What a sign does, and how tightly it binds.
fn operator(token: &str) -> Option<(Operator, u8)> {
    Some(match token {
        "==" => (Operator::Compare(Comparison::Equal), 1),
        "!=" => (Operator::Compare(Comparison::NotEqual), 1),
        "<" => (Operator::Compare(Comparison::Less), 1),
        "<=" => (Operator::Compare(Comparison::LessOrEqual), 1),
        ">" => (Operator::Compare(Comparison::Greater), 1),
        ">=" => (Operator::Compare(Comparison::GreaterOrEqual), 1),
        "+" => (Operator::Compute(Binary::Add), 2),
        "-" => (Operator::Compute(Binary::Sub), 2),
        "*" => (Operator::Compute(Binary::Mul), 3),
        "/" => (Operator::Compute(Binary::Div), 3),
        "%" => (Operator::Compute(Binary::Rem), 3),
        _ => return None,
    })
}

impl Body<'_, '_> {
    fn compile(mut self) -> Result<()> {
        self.block()?;
        let zero = self.f.int(Type::I64, 0);
        self.f.ret(zero);
        self.f.finish();
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        let outer = self.variables.len();
        self.tokens.expect("{")?;
        while !self.tokens.accept("}") {
            self.statement()?;
        }
        self.variables.truncate(outer);
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        if self.tokens.accept("if") {
            return self.if_else();
        } else if self.tokens.accept("while") {
            return self.while_loop();
        } else if self.tokens.accept("let") {
            let name = self.tokens.name()?;
            self.tokens.expect("=")?;
            let value = self.expression(0)?;
            self.variables.push((name, self.f.variable(value)));
        } else if self.tokens.accept("return") {
            let value = self.expression(0)?;
            self.f.ret(value);
            // Any statements that follow go into a block that nothing reaches.
            let dead = self.f.block();
            self.f.switch_to(dead);
        } else if self.tokens.accept("print") {
            let value = self.expression(0)?;
            self.print(value);
        } else {
            let name = self.tokens.name()?;
            if self.tokens.accept("=") {
                let (variable, value) = (self.variable(name)?, self.expression(0)?);
                self.f.set(variable, value);
            } else {
                self.call(name)?;
            }
        }
        self.tokens.expect(";")
    }

    fn if_else(&mut self) -> Result<()> {
        let [then, otherwise, done] = [self.f.block(), self.f.block(), self.f.block()];
        let condition = self.condition()?;
        self.f.branch(condition, then, otherwise);
        self.f.switch_to(then);
        self.block()?;
        self.f.jump(done);
        self.f.switch_to(otherwise);
        if self.tokens.accept("else") {
            self.block()?;
        }
        self.f.jump(done);
        self.f.switch_to(done);
        Ok(())
    }

    fn while_loop(&mut self) -> Result<()> {
        let [test, body, done] = [self.f.block(), self.f.block(), self.f.block()];
        self.f.jump(test);
        self.f.switch_to(test);
        let condition = self.condition()?;
        self.f.branch(condition, body, done);
        self.f.switch_to(body);
        self.block()?;
        self.f.jump(test);
        self.f.switch_to(done);
        Ok(())
    }

    fn print(&mut self, value: Value) {
        let module = self.f.module();
        let printf = module.function("printf", Signature::new([Type::Ptr], Type::I32).variadic());
        let format = module.constant(b"%ld\n\0");
        let format = self.f.address(format);
        self.f.call(printf, &[format, value]);
    }

    fn condition(&mut self) -> Result<Value> {
        let (value, zero) = (self.expression(0)?, self.f.int(Type::I64, 0));
        Ok(self.f.compare(Comparison::NotEqual, value, zero))
    }

    /// Takes the operators that bind more tightly than `least`.
    fn expression(&mut self, least: u8) -> Result<Value> {
        let mut left = self.operand()?;
        while let Some((operator, binding)) = operator(self.tokens.next).filter(|it| it.1 > least) {
            self.tokens.take();
            let right = self.expression(binding)?;
            left = match operator {
                Operator::Compute(operation) => {
                    if matches!(operation, Binary::Div | Binary::Rem) {
                        self.trap_unless_positive(right);
                    }
                    self.f.binary(operation, left, right)
                }
                Operator::Compare(comparison) => {
                    let holds = self.f.compare(comparison, left, right);
                    self.f.convert(Conversion::Unsigned, holds, Type::I64)
                }
            };
        }
        Ok(left)
    }

    /// Dividing by zero is undefined behaviour in the IR, and Newt should have none.
    fn trap_unless_positive(&mut self, divisor: Value) {
        let (good, bad, zero) = (self.f.block(), self.f.block(), self.f.int(Type::I64, 0));
        let is_positive = self.f.compare(Comparison::Greater, divisor, zero);
        self.f.branch(is_positive, good, bad);
        self.f.switch_to(bad);
        self.f.trap();
        self.f.switch_to(good);
    }

    fn operand(&mut self) -> Result<Value> {
        if let Ok(number) = self.tokens.next.parse() {
            self.tokens.take();
            return Ok(self.f.int(Type::I64, number));
        } else if self.tokens.accept("(") {
            let value = self.expression(0)?;
            return self.tokens.expect(")").map(|()| value);
        }
        let name = self.tokens.name()?;
        if self.tokens.next == "(" { self.call(name) } else { Ok(self.f.get(self.variable(name)?)) }
    }

    fn call(&mut self, name: &str) -> Result<Value> {
        let mut arguments = Vec::new();
        self.tokens.expect("(")?;
        while !self.tokens.accept(")") {
            arguments.push(self.expression(0)?);
            self.tokens.accept(",");
        }
        match self.functions.get(name) {
            Some(&(function, count)) if count == arguments.len() => {
                Ok(self.f.call(function, &arguments))
            }
            _ => self
                .tokens
                .fail(&format!("no function `{name}` takes {} arguments", arguments.len())),
        }
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        match self.variables.iter().rev().find(|it| it.0 == name) {
            Some(&(_, variable)) => Ok(variable),
            None => self.tokens.fail(&format!("there is no variable `{name}`")),
        }
    }
}

fn run(module: Module) -> Result<i32> {
    // SAFETY: Newt has no pointers, and checks its divisions.
    unsafe {
        let code = Jit::new().load(module)?;
        Ok(code.function::<fn() -> i32>("main")?.call())
    }
}

fn write_executable(module: Module, path: &str) -> Result<()> {
    let mut options = Options::default();
    options.level = OptLevel::O2;
    let object = format!("{path}.o");
    std::fs::write(&object, module.emit(&options)?.bytes)?;
    let linked = Command::new("cc").args([&object, "-o", path]).status();
    std::fs::remove_file(object)?;
    if linked?.success() { Ok(()) } else { Err("linking failed".into()) }
}

fn main() -> ExitCode {
    let read = |path: &str| compile(path, &std::fs::read_to_string(path)?);
    let outcome = match &std::env::args().collect::<Vec<_>>()[..] {
        [_, source] => read(source).and_then(run),
        [_, source, output] => read(source).and_then(|it| write_executable(it, output)).map(|()| 0),
        _ => Err("usage: newt SOURCE [EXECUTABLE]".into()),
    };
    ExitCode::from(outcome.inspect_err(|error| eprintln!("newt: {error}")).unwrap_or(1) as u8)
}

#[test]
fn a_program_runs_here_and_as_an_executable() {
    let source = "fn main() { return fib(10) - (7 % 4); }
        fn fib(n) { if n < 2 { return n; } else { return fib(n - 1) + fib(n - 2); } }";
    assert_eq!(run(compile("fib", source).unwrap()).unwrap(), 52);
    let error = compile("bad", "fn main() {\n  x = 1;\n}").unwrap_err();
    assert_eq!(error.to_string(), "line 2: there is no variable `x`");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("primes").display().to_string();
    write_executable(compile("primes", include_str!("primes.newt")).unwrap(), &path).unwrap();
    let done = Command::new(path).output().unwrap();
    assert!(done.stdout.starts_with(b"2\n3\n5\n7\n11\n") && done.status.code() == Some(15));
}
