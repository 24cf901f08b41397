//! LLVM 22's `default<O2>` and ORC, for this processor, through the C API of its shared library.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use crate::sample::Sample;
use crate::{Compiler, Entry, Stopwatch};

type Handle = *mut c_void;
type Text = *const c_char;

const DEFAULT_LEVEL: c_int = 2;
const PIC: c_int = 2;
const SMALL_MODEL: c_int = 3;

#[link(name = "libLLVM.so.22.1", modifiers = "+verbatim")]
unsafe extern "C" {
    fn LLVMInitializeX86TargetInfo();
    fn LLVMInitializeX86Target();
    fn LLVMInitializeX86TargetMC();
    fn LLVMInitializeX86AsmPrinter();
    fn LLVMGetFirstTarget() -> Handle;
    fn LLVMGetHostCPUName() -> Text;
    fn LLVMGetHostCPUFeatures() -> Text;
    fn LLVMCreateTargetMachine(
        target: Handle,
        triple: Text,
        cpu: Text,
        features: Text,
        level: c_int,
        relocation: c_int,
        model: c_int,
    ) -> Handle;
    fn LLVMContextCreate() -> Handle;
    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(
        data: *const u8,
        size: usize,
        name: Text,
    ) -> Handle;
    fn LLVMParseIRInContext(
        context: Handle,
        buffer: Handle,
        module: &mut Handle,
        message: *mut Text,
    ) -> c_int;
    fn LLVMSetTarget(module: Handle, triple: Text);
    fn LLVMSetDataLayout(module: Handle, layout: Text);
    fn LLVMCreatePassBuilderOptions() -> Handle;
    fn LLVMPassBuilderOptionsSetSLPVectorization(options: Handle, is_on: c_int);
    fn LLVMRunPasses(module: Handle, passes: Text, machine: Handle, options: Handle) -> Handle;
    fn LLVMOrcCreateLLJIT(jit: &mut Handle, builder: Handle) -> Handle;
    fn LLVMOrcLLJITGetTripleString(jit: Handle) -> Text;
    fn LLVMOrcLLJITGetDataLayoutStr(jit: Handle) -> Text;
    fn LLVMOrcLLJITGetMainJITDylib(jit: Handle) -> Handle;
    fn LLVMOrcJITDylibClear(library: Handle) -> Handle;
    fn LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context: Handle) -> Handle;
    fn LLVMOrcCreateNewThreadSafeModule(module: Handle, context: Handle) -> Handle;
    fn LLVMOrcLLJITAddLLVMIRModule(jit: Handle, library: Handle, module: Handle) -> Handle;
    fn LLVMOrcLLJITLookup(jit: Handle, address: &mut Option<Entry>, name: Text) -> Handle;
}

/// All that can be made once is.
pub struct Llvm {
    jit: Handle,
    machine: Handle,
    options: Handle,
    context: Handle,
    shared_context: Handle,
}

fn succeeds(error: Handle) {
    assert!(error.is_null(), "LLVM failed");
}

impl Llvm {
    pub fn new() -> Self {
        // SAFETY: the declarations are those of LLVM's headers, and each result is checked.
        unsafe {
            LLVMInitializeX86TargetInfo();
            LLVMInitializeX86Target();
            LLVMInitializeX86TargetMC();
            LLVMInitializeX86AsmPrinter();
            let mut jit = null_mut();
            succeeds(LLVMOrcCreateLLJIT(&mut jit, null_mut()));
            let (triple, cpu) = (LLVMOrcLLJITGetTripleString(jit), LLVMGetHostCPUName());
            let (target, features) = (LLVMGetFirstTarget(), LLVMGetHostCPUFeatures());
            let machine = LLVMCreateTargetMachine(
                target,
                triple,
                cpu,
                features,
                DEFAULT_LEVEL,
                PIC,
                SMALL_MODEL,
            );
            let (options, context) = (LLVMCreatePassBuilderOptions(), LLVMContextCreate());
            LLVMPassBuilderOptionsSetSLPVectorization(options, 1);
            let shared_context = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
            Self { jit, machine, options, context, shared_context }
        }
    }
}

impl Compiler for Llvm {
    fn compile(&mut self, sample: &Sample, stopwatch: &mut Stopwatch) -> Entry {
        let (text, mut module, mut entry) = (sample.to_string(), null_mut(), None);
        // SAFETY: as in `new`. The buffer and then the module are given away.
        unsafe {
            let library = LLVMOrcLLJITGetMainJITDylib(self.jit);
            succeeds(LLVMOrcJITDylibClear(library));
            let buffer =
                LLVMCreateMemoryBufferWithMemoryRangeCopy(text.as_ptr(), text.len(), c"f".as_ptr());
            assert_eq!(LLVMParseIRInContext(self.context, buffer, &mut module, null_mut()), 0);
            LLVMSetTarget(module, LLVMOrcLLJITGetTripleString(self.jit));
            LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(self.jit));
            stopwatch.time(|| {
                succeeds(LLVMRunPasses(
                    module,
                    c"default<O2>".as_ptr(),
                    self.machine,
                    self.options,
                ));
                let module = LLVMOrcCreateNewThreadSafeModule(module, self.shared_context);
                succeeds(LLVMOrcLLJITAddLLVMIRModule(self.jit, library, module));
                succeeds(LLVMOrcLLJITLookup(self.jit, &mut entry, c"f".as_ptr()));
            });
        }
        entry.unwrap()
    }
}
