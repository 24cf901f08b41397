//! Checks in the interpreter that an optimized function refines the original.

use wyrm_ir::interpreter::{Datum, Interpreter, Stop};
use wyrm_ir::{GlobalId, Program, Type};

use crate::Outcome;
use crate::optimizer::Optimized;

/// Where there are more combinations of arguments, an evenly spread part of them is tried.
const MAX_RUNS: usize = 600;

/// Tries every value of a narrow parameter and the edge cases of a wide one, and poison. Inputs
/// for which the original is undefined, or which the interpreter cannot run, prove nothing.
pub fn check(optimized: &Optimized, function: GlobalId) -> Outcome {
    let Some(f) = &optimized.before.bodies[function] else { return Ok(()) };
    let choices: Vec<_> = f.params().iter().map(|&param| samples(f.ty(param))).collect();
    let count = choices.iter().fold(1usize, |count, samples| count.saturating_mul(samples.len()));
    for mut index in (0..count).step_by((count / MAX_RUNS) | 1) {
        let mut arguments = Vec::new();
        for samples in &choices {
            arguments.push(samples[index % samples.len()].clone());
            index /= samples.len();
        }
        check_call(optimized, function, &arguments)?;
    }
    Ok(())
}

/// Compares which `nomerge` sites fire and, unless there is a trap, the result and the final
/// contents of the external variables. Says whether the original was defined for these arguments.
pub fn check_call(optimized: &Optimized, function: GlobalId, arguments: &[Datum]) -> Outcome<bool> {
    let Optimized { before, after, .. } = optimized;
    let Ok(expected) = observe(before, function, arguments) else { return Ok(false) };
    let actual = observe(after, function, arguments);
    if actual.as_ref().is_ok_and(|actual| actual.refines(&expected)) {
        return Ok(true);
    }
    let print = |program: &Program| {
        let body = program.bodies[function].as_deref();
        body.map(|f| wyrm_llvm::print_function(&program.module, function, f)).unwrap_or_default()
    };
    let actual = actual.map_or_else(|stop| stop.to_string(), |datum| datum.to_string());
    let (arguments, before, after) = (Datum::List(arguments.to_vec()), print(before), print(after));
    Err(format!("for {arguments},\n{before}gives {expected}, but\n{after}gives {actual}").into())
}

fn observe(program: &Program, function: GlobalId, arguments: &[Datum]) -> Result<Datum, Stop> {
    let mut interpreter = Interpreter::new(program)?;
    let result = interpreter.call(function, arguments);
    let lines = interpreter.marked_lines().iter().map(|&line| u64::from(line).into());
    let mut seen = vec![Datum::List(lines.collect())];
    match result {
        Err(Stop::Trap) => return Ok(Datum::List(seen)),
        result => seen.push(result?),
    }
    for (global, _) in program.module.globals.iter().filter(|(_, g)| !g.is_discardable()) {
        let bytes = interpreter.bytes_of(global).iter();
        seen.extend(bytes.map(|byte| byte.map_or(Datum::Poison, |byte| u64::from(byte).into())));
    }
    Ok(Datum::List(seen))
}

fn samples(ty: Type) -> Vec<Datum> {
    let bits = ty.bits();
    let values: Vec<i128> = match ty {
        Type::F32 => [0.0, -0.0, 1.5, -7.0, f32::INFINITY].map(|x| x.to_bits().into()).into(),
        Type::F64 => [0.0, -0.0, 1.5, -7.0, f64::INFINITY].map(|x| x.to_bits().into()).into(),
        _ if !ty.is_int() => return Vec::new(),
        _ if bits <= 8 => (0..1 << bits).collect(),
        _ => {
            let least = -1 << (bits.min(128) - 1);
            vec![0, 1, 2, 3, 7, 32, 100, -1, -2, least, !least, 0x0123_4567_89ab_cdef]
        }
    };
    values.into_iter().map(|value| Datum::int(bits, value)).chain([Datum::Poison]).collect()
}
