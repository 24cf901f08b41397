//! Checks legalization and instruction selection against LLVM, one operation and type at a time.
//!
//! Both compilers build every case into one program, `samples/lowering.c`, which compares them.

mod cases;

use std::fmt::Write;
use std::fs;

use anyhow::{Result, bail};

use super::{Check, Scratch, sample};
use crate::machine::{HOST, Machine};

/// An optimization level and the target features that wyrm is tried with.
type Build = (&'static str, &'static str);

const AVX2: &str = "+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt,+cx16";

pub fn checks() -> Vec<Check> {
    let sse = [("-O0", ""), ("-O2", ""), ("-O0", "+sse4.2,+popcnt,+cx16")];
    let avx = [("-O0", AVX2), ("-O2", AVX2), ("-O0", "+avx,+fma")];
    vec![
        Check::new("lowering/sse".into(), move |scratch| compare(scratch, &HOST, "", &sse)),
        // AVX changes how wide vectors are passed, so LLVM's side needs it too.
        Check::new("lowering/avx".into(), move |scratch| {
            compare(scratch, &HOST, "+avx,+fma", &avx)
        }),
    ]
}

/// libgcc 12 has no `half` for RISC-V, and the psABI does not say how to pass IR's vectors and its
/// widest integers.
fn suits_riscv(body: &str, input: cases::Type) -> bool {
    let is_unspecified = input.bits > 128 || input.to_string().starts_with('<');
    !(body.contains("half") || is_unspecified && body.contains("@other"))
}

pub fn compare(
    scratch: &Scratch,
    machine: &Machine,
    their_features: &str,
    builds: &[Build],
) -> Result<()> {
    let (mut cases, triple) = (cases::all(), machine.triple());
    // Elsewhere LLVM has no `x86_fp80`, and crashes on these others.
    let is_portable = |text: &str, bits| {
        !(text.contains("x86_fp80")
            || bits > 128 && text.contains("tofp")
            || text.contains("<3 x float> %v7"))
    };
    cases.retain(|case| machine.is_host() || is_portable(&case.describe(), case.input.bits));
    if machine.name == "riscv64" {
        cases.retain(|case| suits_riscv(&case.describe(), case.input));
    }
    let stride = if machine.is_host() { 1 } else { scratch.stride };
    let cases: Vec<_> = cases.into_iter().step_by(stride).collect();
    let write_module = |own: &str, other, features| {
        let mut text: String = cases
            .iter()
            .enumerate()
            .map(|(index, case)| case.definition(index, own, other))
            .collect();
        text.insert_str(0, &format!("target triple = \"{triple}\"\n"));
        text += &format!("attributes #0 = {{ nounwind \"target-features\"=\"{features}\" }}\n");
        fs::write(scratch.folder.join(format!("{own}.ll")), text)
    };
    write_module("theirs", "ours", their_features)?;
    // Only a triple on the command line is normalized, without which LLVM does not know of glibc.
    scratch.run(&format!(
        "llc-22 -O1 -mtriple={triple} -mattr={} -relocation-model=pic -filetype=obj theirs.ll",
        machine.features
    ))?;
    fs::write(scratch.folder.join("cases.h"), table(&cases)?)?;
    // Emulation is slow, so it gets fewer inputs.
    let (gcc, rounds) = (machine.tool("gcc"), if machine.is_host() { 200 } else { 25 });
    scratch.run_on(
        &format!("{gcc} -O1 -I. -DROUNDS={rounds} -c -o driver.o"),
        &[&sample("lowering.c")],
    )?;

    for &(level, features) in builds {
        write_module("ours", "theirs", features)?;
        scratch.run(&format!(
            "wyrm cc --target={triple} {level} -fverify -fPIE ours.ll theirs.o driver.o -lm -latomic"
        ))?;
        let differences =
            String::from_utf8(scratch.run(&format!("{} ./a.out", machine.emulator()))?)?;
        if let Some((number, bytes)) =
            differences.lines().next().and_then(|line| line.split_once(' '))
        {
            let (count, case) =
                (differences.lines().count(), cases[number.parse::<usize>()?].describe());
            bail!("{count} cases differ at {level} {features}, the first being\n{case}\n{bytes}");
        }
    }
    Ok(())
}

/// The C declarations of the cases.
fn table(cases: &[cases::Case]) -> Result<String> {
    let (mut declarations, mut rows) = (String::new(), String::new());
    for (index, cases::Case { input, .. }) in cases.iter().enumerate() {
        writeln!(declarations, "Operation ours{index}, theirs{index};")?;
        writeln!(
            rows,
            "{{ours{index}, theirs{index}, {index}, {}, {}}},",
            input.bits,
            u8::from(input.is_float)
        )?;
    }
    Ok(format!("{declarations}static const struct Case cases[] = {{\n{rows}}};\n"))
}
