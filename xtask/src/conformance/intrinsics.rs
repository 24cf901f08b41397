//! Checks the intrinsics of `<immintrin.h>` against Clang's.
//!
//! The list is read from wyrm's own headers, so that none can be added without being checked. One
//! program calls each on many inputs and prints a checksum, and both compilers build it.

use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};

use super::{Check, Scratch, sample};

/// `-w`: the program passes its buffer as every kind of pointer.
const FLAGS: &str = "-w -march=x86-64-v3 -maes -mpclmul -madx -msha -ffp-contract=off -I.";

/// These have no result to compare, or one that is left open, or they change the processor's mode.
const UNCHECKED: [&str; 5] = ["_mm_malloc", "_mm_free", "_mm_setcsr", "_mm_getcsr", "_mm_prefetch"];

pub fn checks() -> Vec<Check> {
    vec![Check::new("intrinsics".into(), compare)]
}

fn compare(scratch: &Scratch) -> Result<()> {
    fs::write(scratch.folder.join("header.c"), "#include <immintrin.h>\n")?;
    let code = String::from_utf8(scratch.run("wyrm cc -E -P header.c")?)?;
    let macros = String::from_utf8(scratch.run("wyrm cc -E -dM header.c")?)?;
    let intrinsics: Vec<_> = (code.split("__nodebug__))").skip(1).filter_map(of_function))
        .chain(macros.lines().filter_map(of_macro))
        .filter(|it| !it.name.starts_with("__") && !UNCHECKED.contains(&it.name))
        .collect();
    ensure!(intrinsics.len() > 800, "only {} intrinsics were found", intrinsics.len());
    fs::write(scratch.folder.join("calls.h"), calls(&intrinsics)?)?;

    let source = sample("intrinsics.c");
    scratch.run_on(&format!("clang-22 {FLAGS} -o reference"), &[&source])?;
    let expected = String::from_utf8(scratch.run("./reference")?)?;
    // At the link, each intrinsic has been written as bitcode and read again.
    for level in ["-O0", "-O2", "-O2 -flto"] {
        scratch.run_on(&format!("wyrm cc {level} -fverify {FLAGS} -o program"), &[&source])?;
        let found = String::from_utf8(scratch.run("./program")?)?;
        let wrong: Vec<_> = expected.lines().filter(|line| !found.contains(line)).collect();
        ensure!(wrong.is_empty(), "at {level}, these differ:\n{}", wrong.join("\n"));
    }
    Ok(())
}

struct Intrinsic<'a> {
    name: &'a str,
    has_result: bool,
    parameters: Vec<Parameter<'a>>,
}

enum Parameter<'a> {
    Value(&'a str),
    Pointer,
    /// A constant of this many bits.
    Immediate(u32),
    /// A vector of small indices into the buffer.
    Indices(&'a str),
    Scale,
}

/// Reads `type name(parameters)`.
fn of_function(text: &str) -> Option<Intrinsic<'_>> {
    let (head, rest) = text.split_once('(')?;
    let (result, name) = head.trim().rsplit_once([' ', '*'])?;
    let parameters = rest.split_once(')')?.0.split(',').filter_map(|it| it.rsplit_once("__"));
    let mut parameters: Vec<_> = parameters
        .map(|(ty, _)| if ty.contains('*') { Parameter::Pointer } else { Parameter::Value(ty) })
        .collect();
    // wyrm takes any value where Clang wants a constant that names a lane or a half.
    if name.contains("permute2") {
        *parameters.last_mut()? = Parameter::Immediate(8);
    } else if name.contains("_extract") || name.contains("_insert") {
        *parameters.last_mut()? = Parameter::Immediate(1);
    }
    Some(Intrinsic { name, has_result: result != "void", parameters })
}

/// Reads a macro, which casts each parameter that is not a constant to its type.
fn of_macro<'a>(line: &'a str) -> Option<Intrinsic<'a>> {
    let (name, rest) = line.strip_prefix("#define ")?.split_once('(')?;
    let (parameters, body) = rest.split_once(')').filter(|_| name.starts_with("_mm"))?;
    let type_of =
        |parameter| Some(body.split_once(&format!(")({parameter})"))?.0.rsplit_once('(')?.1);
    let parameter = |name: &'a str| match name.strip_prefix("imm") {
        Some(bits) => bits.parse().ok().map(Parameter::Immediate),
        None if name == "scale" => Some(Parameter::Scale),
        None if name == "base" => Some(Parameter::Pointer),
        None if name == "index" => type_of(name).map(Parameter::Indices),
        None => type_of(name).map(Parameter::Value),
    };
    let parameters = parameters.split(',').map(str::trim).map(parameter).collect::<Option<_>>()?;
    Some(Intrinsic { name, has_result: true, parameters })
}

fn calls(intrinsics: &[Intrinsic<'_>]) -> Result<String> {
    let (mut text, mut rows) = (String::new(), String::new());
    for Intrinsic { name, has_result, parameters } in intrinsics {
        let has_constant =
            parameters.iter().any(|it| matches!(it, Parameter::Immediate(_) | Parameter::Scale));
        let constants: &[u32] = if has_constant { &[0, 1, 7, 18, 0x4e, 0x93, 0xf5] } else { &[0] };
        writeln!(text, "static void call{name}(void) {{")?;
        for constant in constants {
            let argument = |(index, parameter): (usize, &Parameter<'_>)| match parameter {
                Parameter::Value(ty) => format!("INPUT({ty}, {index})"),
                Parameter::Pointer => format!("POINTER({index})"),
                Parameter::Immediate(bits) => (constant % (1 << bits)).to_string(),
                Parameter::Indices(ty) => format!("INDICES({ty})"),
                Parameter::Scale => (1 << (constant % 4)).to_string(),
            };
            let arguments: Vec<_> = parameters.iter().enumerate().map(argument).collect();
            let wrapper = if *has_result { "RESULT" } else { "" };
            writeln!(text, "  {wrapper}({name}({}));", arguments.join(", "))?;
        }
        writeln!(text, "}}")?;
        writeln!(rows, "{{\"{name}\", call{name}}},")?;
    }
    Ok(format!("{text}static const struct Call calls[] = {{\n{rows}}};\n"))
}
