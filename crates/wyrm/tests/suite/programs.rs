//! Random programs must behave the same in the interpreter before and after optimization, and
//! come out as the same text on one thread and on many.

use wyrm_ir::interpreter::Datum;
use wyrm_opt::{Options, Pipeline};
use wyrm_stress::Recipe;

use crate::optimizer::{optimize, read};
use crate::{Outcome, equivalence};

const PROGRAMS: u64 = 120;

/// How many times the usual number of random cases to try: `WYRM_TEST_SCALE`, or 1.
pub fn scale() -> u64 {
    std::env::var("WYRM_TEST_SCALE").ok().and_then(|text| text.parse().ok()).unwrap_or(1)
}

pub fn check_all() -> Outcome {
    for seed in 0..PROGRAMS * scale() {
        let source = Recipe { seed, may_trap: true, ..Recipe::default() }.program();
        let passes = ["default<O2>", "default<Os>", "default<O3>,default<O2>"][seed as usize % 3];
        let blame = |error: libtest_mimic::Failed| {
            format!("{source}\nseed {seed}: {}", error.message().unwrap_or(""))
        };
        let optimized = optimize(&source, passes).map_err(blame)?;
        let (entry, _) = optimized.before.functions().last().ok_or("no function")?;
        for arguments in wyrm_stress::ARGUMENTS {
            let arguments = arguments.map(|argument| Datum::int(32, argument));
            if !equivalence::check_call(&optimized, entry, &arguments).map_err(blame)? {
                return Err(blame("the program is not defined".into()).into());
            }
        }
    }
    check_threads(&Recipe { functions: 60, ..Recipe::default() }.program())
}

fn check_threads(source: &str) -> Outcome {
    let [serial, parallel] = [false, true].map(|parallel| -> Outcome<String> {
        let (mut program, pipeline) = (read(source)?, Pipeline::parse("default<O2>")?);
        wyrm_opt::optimize(&mut program, &Options { pipeline, parallel, observer: None })?;
        Ok(wyrm_llvm::print(&program))
    });
    if serial? == parallel? { Ok(()) } else { Err("threads changed the output".into()) }
}
