//! The symbols that no shared library exports, because each executable and library needs its own.

/// A function of glibc's static part. It passes the caller's `__dso_handle` on to the shared part.
pub struct Wrapper {
    name: &'static [u8],
    pub callee: &'static [u8],
    /// The start of `lea REGISTER, [rip + handle]`, for the callee's last parameter.
    pub load: [u8; 3],
}

const WRAPPERS: &[Wrapper] = &[
    Wrapper { name: b"atexit", callee: b"__cxa_atexit", load: [0x48, 0x8d, 0x15] },
    Wrapper { name: b"at_quick_exit", callee: b"__cxa_at_quick_exit", load: [0x48, 0x8d, 0x35] },
    Wrapper { name: b"pthread_atfork", callee: b"__register_atfork", load: [0x48, 0x8d, 0x0d] },
];

pub const HANDLE: &[u8] = b"__dso_handle";
pub const THREAD_LOCAL_RESOLVER: &[u8] = b"__tls_get_addr";

/// What these register cannot be withdrawn.
pub const AT_THREAD_EXIT: [&[u8]; 2] = [b"__cxa_thread_atexit", b"__cxa_thread_atexit_impl"];

/// A linker defines these to describe the file that it writes.
pub const LANDMARKS: &str = "etext _etext __etext edata _edata end _end __bss_start __executable_start \
    __ehdr_start __init_array_start __init_array_end _DYNAMIC _GLOBAL_OFFSET_TABLE_ _start";

pub fn wrapper(name: &[u8]) -> Option<&'static Wrapper> {
    WRAPPERS.iter().find(|wrapper| wrapper.name == name)
}

pub fn has(name: &[u8]) -> bool {
    name == HANDLE || name == THREAD_LOCAL_RESOLVER || wrapper(name).is_some()
}
