//! The macros of OpenCL C that depend on the target and the flags. `opencl.h` has the others.

use std::io::Write;

use wyrm_ir::target::Arch;

use crate::options::Options;

pub fn macros(options: &Options) -> Vec<u8> {
    let (arch, opencl) = (options.target.arch, &options.opencl);
    let mut text = include_bytes!("opencl.h").to_vec();
    let numbers = [
        (true, "__OPENCL_VERSION__", opencl.version),
        (true, "__OPENCL_C_VERSION__", opencl.version),
        (arch == Arch::Amdgpu, "__CODE_OBJECT_VERSION__", opencl.code_object_version),
    ];
    let switches = [
        (arch == Arch::Amdgpu, "__AMDGCN__"),
        (matches!(arch, Arch::Amdgpu | Arch::R600), "__AMDGPU__"),
        (arch == Arch::R600, "__R600__"),
        (arch == Arch::Nvptx, "__NVPTX__"),
        (arch == Arch::Spir, "__SPIR__"),
        (options.has_fp64(), "cl_khr_fp64"),
        (options.has_fp64(), "FP_FAST_FMA"),
        (options.has_generic_pointers(), "__opencl_c_generic_address_space"),
        (options.has_uniform_groups(), "__UNIFORM_WORK_GROUP_SIZE__"),
        (opencl.is_relaxed, "__FAST_RELAXED_MATH__"),
    ];
    let all = numbers.into_iter().chain(switches.map(|(holds, name)| (holds, name, 1)));
    let extensions = Options::OPENCL_EXTENSIONS.map(|name| (true, name, 1));
    for (_, name, value) in all.chain(extensions).filter(|it| it.0) {
        writeln!(text, "#define {name} {value}").expect("a vector takes any text");
    }
    text
}
