//! Compiles a file test for AMDGPU, and makes its `run:` calls on the emulator.
//!
//! Each call is made at `-O0` and at `-O2`, from a kernel whose lanes are known to agree on the
//! arguments and from one whose lanes are not. So both the scalar and the vector unit compute it.

pub mod random;

use std::fmt::Write;

use wyrm::{Emit, OptLevel};
use wyrm_emulator::{Argument, Launch};
use wyrm_ir::{Module, Signature};

use crate::file::{Output, TestFile};
use crate::{Outcome, native, optimizer};

/// The kernels' names, and the intrinsics by which they find their arguments.
const CALLERS: [(&str, &str); 2] = [("uniform", "workgroup"), ("divergent", "workitem")];

pub fn test(file: &TestFile) -> Outcome<Output> {
    let (module, mut source) = (optimizer::read(file.source)?.module, file.source.to_owned());
    let mut names: Vec<_> = file.runs.iter().map(|call| call.function).collect();
    names.sort_unstable();
    names.dedup();
    for name in names {
        add_callers(&mut source, name, signature(&module, name)?)?;
    }
    for level in [OptLevel::O0, OptLevel::O2] {
        let object = native::compile(&source, level, Emit::Object)?;
        for (call, (caller, _)) in file.runs.iter().flat_map(|call| CALLERS.map(|it| (call, it))) {
            let slots = [0].iter().chain(&call.arguments).flat_map(|it| it.to_le_bytes());
            let kernel = format!("{caller}.{}", call.function);
            let buffer = launch(&object, &kernel, 1, vec![Argument::Buffer(slots.collect())])?;
            let found = i128::from_le_bytes(buffer.as_chunks().0[0]);
            let unused = i128::BITS - signature(&module, call.function)?.result.ty.bits();
            if found << unused != call.expected << unused {
                return Err(format!("{level:?}: {kernel}{:?} gave {found}", call.arguments).into());
            }
        }
    }
    native::assembly(file)
}

fn signature<'a>(module: &'a Module, name: &str) -> Outcome<&'a Signature> {
    let global = module.globals.iter().find(|(_, global)| *global.name == *name.as_bytes());
    Ok(global.and_then(|(id, _)| module.signature_of(id)).ok_or(format!("no @{name}"))?)
}

/// A caller's buffer has 16 bytes for the result, and then as many for each argument.
fn add_callers(source: &mut String, name: &str, signature: &Signature) -> Outcome {
    for (caller, id) in CALLERS {
        writeln!(source, "define amdgpu_kernel void @{caller}.{name}(ptr addrspace(1) %all) {{")?;
        writeln!(source, "%id = call i32 @llvm.amdgcn.{id}.id.x()")?;
        let mut arguments = Vec::new();
        for (ty, slot) in signature.params.iter().map(|param| param.ty).zip(1..) {
            let address = "getelementptr [64 x i128], ptr addrspace(1) %all, i32 %id";
            writeln!(source, "%place{slot} = {address}, i32 {slot}")?;
            writeln!(source, "%value{slot} = load {ty}, ptr addrspace(1) %place{slot}")?;
            arguments.push(format!("{ty} %value{slot}"));
        }
        let ty = signature.result.ty;
        writeln!(source, "%result = call {ty} @{name}({})", arguments.join(", "))?;
        writeln!(source, "store {ty} %result, ptr addrspace(1) %all\nret void\n}}")?;
    }
    Ok(())
}

/// Runs one workgroup, and returns the first buffer.
fn launch(object: &[u8], kernel: &str, lanes: u32, arguments: Vec<Argument>) -> Outcome<Vec<u8>> {
    let (kernel, size) = (kernel.to_owned(), [lanes, 1, 1]);
    let launch =
        Launch { kernel, dimensions: 1, global: size, local: size, offset: [0; 3], arguments };
    let outcome = wyrm_emulator::amdgpu::run(&wyrm::amdgpu::link(object)?, &launch);
    Ok(outcome.map_err(|error| format!("{error:#}"))?.buffers.swap_remove(0))
}
