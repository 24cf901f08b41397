//! A file of OpenCL C runs on the emulators of both GPUs, at `-O0` and `-O2`. All four must agree.
//! `cargo xtask conformance` then compares them with PoCL.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// run: ...` | A launch, as [`Case`] describes. |
//! | `// with: NAME` | Turns on `CL2.0`, `exact` division or `debug`. |
//! | `// ptx: TEXT` | The PTX for `-O2` holds this. In the text, `..` matches anything. |
//! | `// ptx-not: TEXT` | It does not. |

use std::path::Path;

use wyrm::{DebugLevel, Emit, OptLevel, Options};
use wyrm_emulator::case::Case;
use wyrm_emulator::{amdgpu, ptx};

use crate::Outcome;
use crate::c::{check_patterns, directives};

pub fn run(path: &Path) -> Outcome {
    let source = std::fs::read_to_string(path)?;
    let mut options = Options::default();
    options.verify = true;
    for name in directives(&source, "// with:") {
        match name {
            "CL2.0" => options.c.language.opencl.version = 200,
            "exact" => options.c.language.opencl.has_exact_division = true,
            "debug" => options.debug.level = DebugLevel::Full,
            _ => return Err(format!("unknown setting `{name}`").into()),
        }
    }
    let mut compile = |triple: &str, emit, level| {
        (options.triple, options.emit, options.level) = (Some(triple.into()), emit, level);
        wyrm::compile(&path.to_string_lossy(), source.as_bytes(), &options)
    };

    let cases = Case::all_in(&source)?;
    let mut results = vec![Vec::new(); cases.len()];
    for level in [OptLevel::O0, OptLevel::O2] {
        let object = wyrm::amdgpu::link(&compile("amdgcn-amd-amdhsa", Emit::Object, level)?)?;
        let text = String::from_utf8(compile("nvptx64-nvidia-cuda", Emit::Assembly, level)?)?;
        for (case, first) in cases.iter().zip(&mut results) {
            let launch = &case.launch;
            for (gpu, run) in
                [("AMDGPU", amdgpu::run(&object, launch)), ("PTX", ptx::run(&text, launch))]
            {
                let checked = run.and_then(|outcome| {
                    if first.is_empty() {
                        first.clone_from(&outcome.buffers);
                    }
                    case.compare(&outcome.buffers, first)
                });
                checked.map_err(|error| format!("{gpu} at {level:?}: {error:#}"))?;
            }
        }
        if level == OptLevel::O2 {
            check_patterns(&source, "ptx", &text)?;
        }
    }
    Ok(())
}
