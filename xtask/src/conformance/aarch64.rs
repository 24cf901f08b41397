//! What only AArch64 has: the intrinsics of `<arm_neon.h>`, and the parts of its ABI that only IR uses.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, ensure};
use wyrm_c::neon::{self, Parameter};

use super::{Check, Scratch, sample};
use crate::machine::Machine;

const FLAGS: &str = "--target=aarch64-linux-gnu -march=armv8.5-a+crypto+sha3 -w -ffp-contract=off -fno-strict-aliasing -I.";

pub fn checks() -> Vec<Check> {
    vec![Check::new("aarch64/neon".into(), neon), Check::new("aarch64/ir".into(), ir)]
}

fn ir(scratch: &Scratch) -> Result<()> {
    let (text, machine) =
        (std::fs::read_to_string(sample("aarch64.ll"))?, Machine::parse("aarch64")?);
    // On Linux, LLVM's own `va_arg` does not follow the ABI.
    let theirs = text
        .replace("va_arg ptr %list, i32", "freeze i32 300")
        .replace("va_arg ptr %list, double", "freeze double 4000.0");
    for (text, own, other) in [(text, "wyrm", "llvm"), (theirs, "llvm", "wyrm")] {
        let module = text.replace("OURS", own).replace("THEIRS", other);
        std::fs::write(scratch.folder.join(format!("{own}.ll")), module)?;
    }
    let main = "char wyrm_calls(), llvm_calls(); int main() { return !(wyrm_calls() & llvm_calls() & 1); }";
    std::fs::write(scratch.folder.join("main.c"), main)?;
    scratch.run("llc-22 -relocation-model=pic -filetype=obj llvm.ll")?;
    for level in ["-O0", "-O2"] {
        scratch
            .run(&format!("wyrm cc {} {level} -fverify main.c wyrm.ll llvm.o", machine.target()))?;
        scratch.run(&format!("{} ./a.out", machine.emulator()))?;
    }
    Ok(())
}

/// The list comes from wyrm's own table. Clang's IR for the same calls checks `llvm.aarch64.*`.
fn neon(scratch: &Scratch) -> Result<()> {
    let (source, emulator) = (sample("neon.c"), Machine::parse("aarch64")?.emulator());
    std::fs::write(scratch.folder.join("calls.h"), calls(scratch.stride)?)?;
    scratch.run_on(&format!("clang-22 {FLAGS} -c -emit-llvm -o in.bc"), &[&source])?;
    scratch.run(&format!("clang-22 {FLAGS} in.bc -o reference"))?;
    let expected = String::from_utf8(scratch.run(&format!("{emulator} ./reference"))?)?;
    let bitcode = scratch.folder.join("in.bc");
    for (level, input) in
        [("-O0", &source), ("-O2", &source), ("-O2 -flto", &source), ("-O0", &bitcode)]
    {
        scratch.run_on(&format!("wyrm cc {level} -fverify {FLAGS} -o program"), &[input])?;
        let found = String::from_utf8(scratch.run(&format!("{emulator} ./program"))?)?;
        let wrong: Vec<_> =
            expected.lines().zip(found.lines()).filter(|(a, b)| a != b).map(|it| it.0).collect();
        ensure!(
            found == expected,
            "in {} at {level}, these differ:\n{}",
            input.display(),
            wrong.join("\n")
        );
    }
    Ok(())
}

/// Each immediate is tried at both ends of its range.
fn calls(stride: usize) -> Result<String> {
    let (mut text, mut rows) = (String::new(), String::new());
    for (name, intrinsic) in
        BTreeMap::from_iter(neon::all().into_iter().rev()).into_iter().step_by(stride)
    {
        let has_immediate = intrinsic.parameters().any(|it| matches!(it, Parameter::Immediate(_)));
        for end in 0..=usize::from(has_immediate) {
            let argument = |(index, parameter)| match parameter {
                Parameter::Value(ty) => format!("INPUT({ty}, {index})"),
                Parameter::Pointer { to, .. } => format!("({to} *)inputs[{index}]"),
                Parameter::Immediate(range) => [range.start(), range.end()][end].to_string(),
            };
            let arguments: Vec<_> = intrinsic.parameters().enumerate().map(argument).collect();
            let (result, call) = (intrinsic.result(), format!("{name}({})", arguments.join(", ")));
            let statement =
                if result.is_void() { call } else { format!("RESULT({result}, {call})") };
            writeln!(text, "static void call_{name}_{end}(void) {{ {statement}; }}")?;
            writeln!(rows, "{{\"{name}\", call_{name}_{end}}},")?;
        }
    }
    Ok(format!("{text}static const struct Call calls[] = {{\n{rows}{{0}}}};\n"))
}
