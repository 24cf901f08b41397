//! An image that takes over the process, as if the system had started it.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::hint::black_box;
use std::os::unix::ffi::OsStrExt;

use crate::engine::Engine;
use crate::error::{Error, shown};
use crate::image::{Arguments, ExportKind, Image, environ};
use crate::libraries::{Found, Shared};
use crate::relocatable::Object;

unsafe extern "C" {
    static mut program_invocation_name: *const c_char;
    static mut program_invocation_short_name: *const c_char;
}

type Strings = *const *const c_char;

/// `RTLD_NEXT` starts after the file that the call comes from, and an image is in none. Through these
/// it comes from the executable, as it would in a linked program. `black_box` prevents a tail call.
const SEARCHES: &[(&[u8], *const ())] = &[
    (b"dlsym", dlsym as _),
    #[cfg(target_env = "gnu")]
    (b"dlvsym", dlvsym as _),
];

unsafe extern "C" fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the program keeps to this function's contract.
    black_box(unsafe { libc::dlsym(library, name) })
}

#[cfg(target_env = "gnu")]
unsafe extern "C" fn dlvsym(
    library: *mut c_void,
    name: *const c_char,
    version: *const c_char,
) -> *mut c_void {
    // SAFETY: the program keeps to this function's contract.
    black_box(unsafe { libc::dlvsym(library, name, version) })
}

pub struct Program {
    image: Image,
    main: usize,
}

impl Program {
    /// Nothing of the program has run if this fails.
    ///
    /// # Safety
    /// The resolvers of indirect functions run.
    pub unsafe fn link(engine: &Engine, objects: &[Object]) -> Result<Self, Error> {
        let names = engine.names();
        for &(name, search) in SEARCHES {
            if !matches!(names.outside(name), Some(Found::Defined(_))) {
                names.define(name, search.expose_provenance());
            }
        }
        // SAFETY: as the caller promises.
        let image = unsafe { engine.link(objects)? };
        let main = image.symbol(b"main").ok_or(Error::NoMain)?.addr();
        // Libraries were bound before this program came, and would go on using their own.
        let is_replaced = |name: &[u8]| match (image.exports.get(name), names.outside(name)) {
            (Some(export), _) => !export.is_hidden,
            (None, Some(Found::Exported(_, address))) => {
                Shared::PROCESS.symbol(name) != Some(address)
            }
            _ => false,
        };
        let is_shared = |name: &&[u8]| {
            image.exports[*name].kind == ExportKind::Data && Shared::PROCESS.symbol(name).is_some()
                || names.is_in_added_library(name)
        };
        let allocator = [&b"malloc"[..], b"free"].into_iter().find(|name| is_replaced(name));
        if let Some(name) = allocator.or_else(|| image.public_names().find(is_shared)) {
            return Err(Error::Unsupported(format!("replacing a library's '{}'", shown(name))));
        }
        Ok(Self { image, main })
    }

    /// Makes the processor take subnormal numbers for zero, as `crtfastmath.o` does.
    ///
    /// # Safety
    /// The thread does no more arithmetic on floats in Rust.
    pub unsafe fn flush_subnormals(&self) {
        #[cfg(target_arch = "x86_64")]
        {
            /// The initial state, with "flush to zero" and "denormals are zero".
            static CONTROL: u32 = 0x1f80 | 0x8000 | 0x40;
            // SAFETY: as the caller promises.
            unsafe {
                std::arch::asm!("ldmxcsr [{}]", in(reg) &CONTROL, options(nostack, readonly))
            };
        }
    }

    /// Runs the constructors and `main`, and exits. The first argument is the program's name.
    ///
    /// # Safety
    /// The process is the program's from here on, and has no other thread at work.
    pub unsafe fn run(self, arguments: &[OsString]) -> ! {
        let to_c = |bytes: &[u8]| CString::new(bytes).unwrap_or_default().into_raw().cast_const();
        let values = arguments.iter().map(|it| to_c(it.as_bytes())).chain([std::ptr::null()]);
        let values = values.collect::<Vec<_>>().leak();
        let name = arguments.first().map_or(&[][..], |it| it.as_bytes());
        let arguments = Arguments { count: arguments.len() as i32, values: values.as_ptr() };
        let Self { image, main } = Box::leak(Box::new(self));
        // SAFETY: no other thread reads this state, and the caller vouches for the code.
        unsafe {
            program_invocation_name = to_c(name);
            program_invocation_short_name =
                to_c(name.rsplit(|&it| it == b'/').next().unwrap_or(name));
            // Rust's start-up prepared to report a stack overflow.
            for signal in [libc::SIGSEGV, libc::SIGBUS] {
                libc::signal(signal, libc::SIG_DFL);
            }
            let no_stack = libc::stack_t { ss_flags: libc::SS_DISABLE, ..std::mem::zeroed() };
            libc::sigaltstack(&no_stack, std::ptr::null_mut());
            libc::dlerror();
            *libc::__errno_location() = 0;
            image.start(arguments);
            libc::exit(call_outermost(arguments.count, arguments.values, environ, *main))
        }
    }
}

/// Calls `main` from a frame that the unwinder takes for the last. `pthread_exit` and exceptions
/// would otherwise reach Rust's start-up code, which aborts the process.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
unsafe extern "C" fn call_outermost(_: c_int, _: Strings, _: Strings, main: usize) -> c_int {
    // The push keeps the stack aligned.
    std::arch::naked_asm!(
        ".cfi_startproc; .cfi_undefined rip",
        "push rax; call rcx; pop rcx; ret",
        ".cfi_endproc",
    )
}

#[cfg(not(target_arch = "x86_64"))]
unsafe fn call_outermost(_: c_int, _: Strings, _: Strings, _: usize) -> c_int {
    unreachable!("no object is linked on this machine")
}
