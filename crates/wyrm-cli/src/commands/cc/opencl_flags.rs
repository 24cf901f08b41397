//! The flags that `clBuildProgram` takes.

use anyhow::{Result, bail};
use wyrm::OptLevel;
use wyrm::c::{FloatFlags, LanguageOptions, OpenClOptions};

use super::flags::{Cc, Row};
use crate::flags::Form::{Joined, Switch};
use crate::flags::{choose, set, text};

const VERSIONS: &[(&str, u16)] =
    &[("CL1.0", 100), ("CL1.1", 110), ("CL1.2", 120), ("CL2.0", 200), ("CL3.0", 300)];

impl Cc {
    fn opencl(&mut self) -> &mut OpenClOptions {
        &mut self.common.options.c.language.opencl
    }

    pub(super) fn opencl_standard(&mut self, name: &str) -> Result<()> {
        set(&mut self.opencl().version, choose(name.to_ascii_uppercase().as_ref(), VERSIONS)?)
    }

    fn extensions(&mut self, list: &str) -> Result<()> {
        for change in list.split(',') {
            match change.trim_start_matches('+') {
                "cl_khr_fp64" | "all" => self.opencl().has_fp64 = Some(true),
                "-cl_khr_fp64" | "-all" => self.opencl().has_fp64 = Some(false),
                name if name.starts_with('-')
                    || LanguageOptions::OPENCL_EXTENSIONS.contains(&name) => {}
                name => bail!("the extension '{name}' is not supported"),
            }
        }
        Ok(())
    }
}

#[rustfmt::skip]
pub const OPENCL: &[Row] = &[
    Row::new("-cl-std=", Joined, |c, v| c.opencl_standard(text(v)?))
        .help("VERSION", "CL1.2 by default. CL2.0 and CL3.0 add generic pointers and global variables"),
    Row::new("-cl-ext=", Joined, |c, v| c.extensions(text(v)?))
        .help("LIST", "Turn extensions on and off, as in -cl_khr_fp64"),
    Row::new("-cl-opt-disable", Switch, |c, _| c.optimize(OptLevel::O0))
        .help("", "-O0. Without any such flag, OpenCL is compiled at -O2"),
    Row::new("-cl-fp32-correctly-rounded-divide-sqrt", Switch, |c, _| set(&mut c.opencl().has_exact_division, true))
        .help("", "Round float division and sqrt correctly, and not to 2.5 and 3 ulp"),
    Row::new("-cl-single-precision-constant", Switch, |c, _| set(&mut c.opencl().has_single_constants, true))
        .help("", "Make floating constants without a suffix floats"),
    Row::new("-cl-fast-relaxed-math", Switch, |c, _| set(&mut c.opencl().is_relaxed, true).and(c.fast_math(true)))
        .help("", "Treat floats as real numbers"),
    Row::new("-cl-unsafe-math-optimizations", Switch, |c, _| c.unsafe_math(true)),
    Row::new("-cl-finite-math-only", Switch, |c, _| c.relax(FloatFlags::NNAN | FloatFlags::NINF, true)),
    Row::new("-cl-no-signed-zeros", Switch, |c, _| c.relax(FloatFlags::NSZ, true)),
    Row::new("-cl-uniform-work-group-size", Switch, |c, _| set(&mut c.opencl().has_uniform_groups, true))
        .help("", "Promise that all work-groups have one size, as they do before CL2.0"),
    Row::new("-cl-kernel-arg-info", Switch, |c, _| set(&mut c.opencl().has_argument_names, true))
        .help("", "Keep the names of kernels' parameters"),
    // These only permit what wyrm does anyway, or has no use for.
    Row::new("-cl-mad-enable -cl-denorms-are-zero -cl-strict-aliasing -cl-no-subgroup-ifp", Switch, |_, _| Ok(())),
];
