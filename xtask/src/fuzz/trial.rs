//! One random program: how it is made, what it must print, and the builds that must print that.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use wyrm_ir::interpreter::{Datum, Interpreter};
use wyrm_stress::{ARGUMENTS, Recipe};

use super::generator::{self, Dialect};
use crate::kernels::{Compiler, Gpu, Subject};
use crate::machine::Machine;
use crate::scratch::Scratch;

/// Without contraction, floating-point results are the same everywhere.
pub const SOURCE_FLAGS: &str = "-w -ffp-contract=off -I/usr/include/csmith";
/// `lli` only vouches for the interpreter, and takes longer than all the rest of a trial.
const SEEDS_PER_LLI: u64 = 10;
const LEVELS: [&str; 6] = ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Csmith,
    Program,
    Module,
    Kernel,
}

pub enum Verdict {
    Passed,
    /// Csmith does not promise that a program ends. This one was only compiled.
    Endless,
    Failed(Fault),
}

pub struct Fault {
    /// `None` for a GPU.
    pub build: Option<Build>,
    pub error: anyhow::Error,
}

pub struct Build {
    pub machine: &'static Machine,
    pub flags: String,
}

pub struct Trial<'a> {
    pub kind: Kind,
    pub seed: u64,
    pub machines: &'a [&'static Machine],
    pub scratch: &'a Scratch<'a>,
}

impl Trial<'_> {
    /// An error means that a tool or the generator is at fault, and not wyrm.
    pub fn run(&self) -> Result<Verdict> {
        let source = match self.kind {
            Kind::Csmith => self.scratch.run(&format!("csmith --seed {}", self.seed))?,
            Kind::Module => Recipe { seed: self.seed, ..Recipe::default() }.program().into(),
            Kind::Program | Kind::Kernel => generator::program(self.seed, self.dialect()).into(),
        };
        fs::write(self.path(), source)?;
        self.judge(&self.builds())
    }

    /// Judges what the source file holds now.
    pub fn judge<'b>(&self, builds: impl IntoIterator<Item = &'b Build>) -> Result<Verdict> {
        if self.kind == Kind::Kernel {
            return self.judge_kernel();
        }
        let expected = self.reference()?;
        for Build { machine, flags } in builds {
            if let Err(error) = self.check(machine, flags, expected.as_deref()) {
                let error = error.context(format!("{} {flags}", machine.name));
                let build = Some(Build { machine, flags: flags.clone() });
                return Ok(Verdict::Failed(Fault { build, error }));
            }
        }
        Ok(if expected.is_some() { Verdict::Passed } else { Verdict::Endless })
    }

    fn dialect(&self) -> Dialect {
        match self.kind {
            Kind::Kernel => Dialect::OpenCl,
            Kind::Program if self.seed.is_multiple_of(4) => Dialect::Cxx,
            _ => Dialect::C,
        }
    }

    pub fn file(&self) -> &'static str {
        match self.dialect() {
            _ if self.kind == Kind::Module => "random.ll",
            Dialect::C => "random.c",
            Dialect::Cxx => "random.cpp",
            Dialect::OpenCl => "random.cl",
        }
    }

    pub fn path(&self) -> PathBuf {
        self.scratch.folder.join(self.file())
    }

    /// Every level. They take turns at the processor's extensions, debug information and `-flto`.
    fn builds(&self) -> Vec<Build> {
        let builds_for = |&machine: &&'static Machine| {
            (self.seed..).zip(LEVELS).map(move |(turn, level)| {
                let extra =
                    ["", machine.extensions, "-g", machine.extensions, "-flto"][turn as usize % 5];
                Build { machine, flags: format!("{level} -fverify {extra}") }
            })
        };
        self.machines.iter().flat_map(builds_for).collect()
    }

    fn reference(&self) -> Result<Option<Vec<u8>>> {
        let (scratch, file) = (self.scratch, self.file());
        if self.kind == Kind::Module {
            let expected = interpret(&fs::read(self.path())?)?;
            if self.seed.is_multiple_of(SEEDS_PER_LLI) {
                scratch.expect_output(&format!("lli-22 -O0 {file}"), &expected)?;
            }
            return Ok(Some(expected));
        }
        let compiler = if self.dialect() == Dialect::Cxx { "g++" } else { "gcc" };
        scratch.run(&format!("{compiler} {SOURCE_FLAGS} {file} -o reference -lm"))?;
        Ok(match self.kind {
            Kind::Csmith => scratch.run("timeout 0.5 ./reference").ok(),
            _ => Some(scratch.run("./reference")?),
        })
    }

    fn check(&self, machine: &Machine, flags: &str, expected: Option<&[u8]>) -> Result<()> {
        let arguments = format!("{} {flags} {SOURCE_FLAGS} {}", machine.target(), self.file());
        let driver = if self.dialect() == Dialect::Cxx { "c++" } else { "cc" };
        let Some(expected) = expected else {
            return self.scratch.run(&format!("wyrm {driver} -c {arguments}")).map(drop);
        };
        // The JIT saves the link, which takes longer than compiling.
        if machine.is_host() && self.kind != Kind::Program && !flags.contains("-flto") {
            return self.scratch.expect_output(&format!("wyrm run {arguments}"), expected);
        }
        self.scratch.run(&format!("wyrm {driver} {arguments} -lm"))?;
        self.scratch.expect_output(&format!("{} ./a.out", machine.emulator()), expected)
    }

    fn judge_kernel(&self) -> Result<Verdict> {
        let subject = Subject::new(&self.path(), self.scratch.folder)?;
        for (gpu, level) in [(Gpu::Amdgpu, "-O0"), (Gpu::Amdgpu, "-O3"), (Gpu::Ptx, "-O3")] {
            let flags = &format!("{level} -fverify");
            let compiler = Compiler::Wyrm { binary: self.scratch.wyrm, flags, via_ir: false };
            if let Err(error) = subject.check(gpu, compiler, 1, self.scratch.folder) {
                let error = error.context(format!("{} {flags}", gpu.extension()));
                return Ok(Verdict::Failed(Fault { build: None, error }));
            }
        }
        Ok(Verdict::Passed)
    }
}

/// What the module's `main` would print, had the interpreter a `printf`.
fn interpret(module: &[u8]) -> Result<Vec<u8>> {
    let program = wyrm_llvm::read(module, &wyrm_llvm::ReadOptions::default())?;
    let named = |name: &str| {
        let found = program.module.globals.iter().find(|(_, it)| *it.name == *name.as_bytes());
        found.map(|(id, _)| id).with_context(|| format!("there is no @{name}"))
    };
    let (mut interpreter, mut words) = (Interpreter::new(&program)?, Vec::new());
    for arguments in ARGUMENTS {
        let result = interpreter.call(named("entry")?, &arguments.map(|it| Datum::int(32, it)))?;
        let Datum::Bits(bits) = result else { anyhow::bail!("the result is {result}") };
        words.push(u32::try_from(bits)?);
    }
    for name in ["shared", "hooks"] {
        let bytes = interpreter.bytes_of(named(name)?);
        ensure!(!bytes.contains(&None), "@{name} holds poison");
        let bytes: Vec<u8> = bytes.iter().flatten().copied().collect();
        words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    }
    Ok(words.iter().flat_map(|word| format!("{word:x}\n").into_bytes()).collect())
}
