//! Checks kernels on the emulators against PoCL, and the math functions against the C library.

use anyhow::{Context, Result};

use super::{Check, Scratch};
use crate::kernels::{Compiler, Gpu, Subject, math, sources};
use crate::tools::root;

const GPUS: [Gpu; 2] = [Gpu::Amdgpu, Gpu::Ptx];
const SWEEP: usize = 512;

pub fn checks() -> Vec<Check> {
    let mut checks = Vec::new();
    // libclc lacks parts of the library, so clang gets only the whole kernels.
    for (folder, suits_clang) in [("kernels", true), ("kernels/library", false)] {
        for source in sources(folder) {
            let name = format!("{folder}/{}", source.file_stem().unwrap_or_default().display());
            checks.push(Check::new(name, move |s| {
                kernel(s, &Subject::new(&source, s.folder)?, suits_clang)
            }));
        }
    }
    checks.push(Check::new("kernels/example".into(), |s| {
        kernel(s, &Subject::new(&root().join("examples/cuda/kernels.cl"), s.folder)?, false)
    }));
    for (gpu, ty) in GPUS.into_iter().flat_map(|gpu| math::TYPES.map(|ty| (gpu, ty))) {
        checks.push(Check::new(format!("kernels/math/{ty}/{}", gpu.extension()), move |s| {
            math::sweep(gpu, s.wyrm, ty, SWEEP, s.folder)?
                .into_iter()
                .try_for_each(|it| it.1.map(drop))
        }));
    }
    checks
}

fn kernel(scratch: &Scratch, subject: &Subject, suits_clang: bool) -> Result<()> {
    let wyrm = |via_ir| Compiler::Wyrm { binary: scratch.wyrm, flags: "-O2 -fverify", via_ir };
    for gpu in GPUS {
        let check =
            |compiler| subject.check(gpu, compiler, 1, scratch.folder).context(gpu.extension());
        check(wyrm(false))?;
        gpu.validate(&gpu.product(wyrm(false), scratch.folder))?;
        if suits_clang {
            check(Compiler::Clang)?;
            check(wyrm(true)).context("from clang's IR")?;
        }
    }
    Ok(())
}
