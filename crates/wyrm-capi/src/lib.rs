//! libwyrm. `include/wyrm.h` documents each function, and what it asks of its caller.
//!
//! Objects cross as `Box` and as references, which have the ABI of C's pointers.
#![allow(unsafe_code)]

mod options;

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use wyrm::jit::Code;
use wyrm::{ErrorKind, Jit, Options, Severity};

struct Error {
    kind: ErrorKind,
    message: CString,
    position: (usize, usize),
}

impl Error {
    fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message: c_string(message), position: (0, 0) }
    }
}

impl From<wyrm::Error> for Error {
    fn from(error: wyrm::Error) -> Self {
        let first = error.details.iter().find(|it| it.severity == Severity::Error);
        let position = first.and_then(|it| it.position).or(error.position).unwrap_or((0, 0));
        Self { position, ..Self::new(error.kind, error.to_string()) }
    }
}

struct Output {
    /// With a NUL at the end.
    data: Vec<u8>,
    warnings: CString,
}

/// A string that the caller keeps alive for the call.
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    fn bytes(&self) -> &[u8] {
        // SAFETY: only C makes these, and the header asks it for a string.
        unsafe { CStr::from_ptr(self.0) }.to_bytes()
    }

    fn lossy(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

type ErrorSlot<'a> = Option<&'a mut MaybeUninit<Box<Error>>>;

/// Runs `work`, and leaves any failure in `slot`. A panic must not reach C.
fn attempt<T, E: Into<Error>>(slot: ErrorSlot, work: impl FnOnce() -> Result<T, E>) -> Option<T> {
    let error = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(result)) => return Some(result),
        Ok(Err(error)) => error.into(),
        Err(_) => {
            Error::new(ErrorKind::Internal, "internal error in wyrm, please report it".into())
        }
    };
    slot.map(|it| it.write(Box::new(error)));
    None
}

fn c_string(text: String) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// # Safety
/// `start` has `size` bytes, which outlive the result.
unsafe fn bytes<'a>(start: *const u8, size: usize) -> &'a [u8] {
    // SAFETY: as the caller promises. C may pass NULL for nothing.
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, size) } }
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_error_get_kind(error: &Error) -> c_int {
    match error.kind {
        ErrorKind::Unsupported => 2,
        ErrorKind::Symbol => 3,
        ErrorKind::System => 4,
        ErrorKind::Internal => 5,
        _ => 1,
    }
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_error_message(error: &Error) -> *const c_char {
    error.message.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_error_line(error: &Error) -> usize {
    error.position.0
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_error_column(error: &Error) -> usize {
    error.position.1
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_error_free(_: Option<Box<Error>>) {}

#[unsafe(no_mangle)]
extern "C" fn wyrm_options_new() -> Box<Options> {
    Box::new(options::default())
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_options_set(
    options: &mut Options,
    key: Text,
    value: Text,
    error: ErrorSlot,
) -> bool {
    let unknown = || {
        let message =
            format!("there is no option '{}' that can be '{}'", key.lossy(), value.lossy());
        Error::new(ErrorKind::Invalid, message)
    };
    attempt(error, || options::set(options, key.bytes(), value.bytes()).ok_or_else(unknown))
        .is_some()
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_options_free(_: Option<Box<Options>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn wyrm_compile(
    options: Option<&Options>,
    name: Text,
    source: *const u8,
    size: usize,
    error: ErrorSlot,
) -> Option<Box<Output>> {
    // SAFETY: the header asks for that many bytes.
    let source = unsafe { bytes(source, size) }.to_vec();
    let (path, default) = (OsStr::from_bytes(name.bytes()).as_ref(), options::default());
    let mut product = attempt(error, || {
        wyrm::compile_with(path, source, options.unwrap_or(&default), &mut |it| it)
    })?;
    product.bytes.push(0);
    Some(Box::new(Output { data: product.bytes, warnings: c_string(product.diagnostics) }))
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_output_data(output: &Output) -> *const u8 {
    output.data.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_output_size(output: &Output) -> usize {
    output.data.len() - 1
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_output_warnings(output: &Output) -> *const c_char {
    output.warnings.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_output_free(_: Option<Box<Output>>) {}

#[unsafe(no_mangle)]
extern "C" fn wyrm_jit_new(options: Option<&Options>) -> Box<Jit> {
    Box::new(options.cloned().map_or_else(Jit::new, Jit::with_options))
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_jit_define(jit: &Jit, name: Text, address: *const c_void) {
    jit.define(&name.lossy(), address);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn wyrm_jit_add_library(jit: &Jit, path: Text, error: ErrorSlot) -> bool {
    // SAFETY: the caller vouches for the library.
    attempt(error, || unsafe { jit.add_library(OsStr::from_bytes(path.bytes())) }).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn wyrm_jit_compile(
    jit: &Jit,
    name: Text,
    source: *const u8,
    size: usize,
    error: ErrorSlot,
) -> Option<Box<Code>> {
    // SAFETY: the header asks for that many bytes, and the caller vouches for the code.
    attempt(error, || unsafe { jit.compile(&name.lossy(), bytes(source, size)) }).map(Box::new)
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_jit_free(_: Option<Box<Jit>>) {}

#[unsafe(no_mangle)]
extern "C" fn wyrm_code_symbol(code: &Code, name: Text) -> Option<NonNull<c_void>> {
    code.symbol(&name.lossy())
}

#[unsafe(no_mangle)]
extern "C" fn wyrm_code_free(_: Option<Box<Code>>) {}

/// Cargo builds no shared library for tests, so the JIT links the C program with this crate.
#[test]
fn a_c_program_uses_every_function() {
    let mut options = Options::default();
    options.c.folders.user.push(concat!(env!("CARGO_MANIFEST_DIR"), "/include").into());
    let jit = Jit::with_options(options);
    macro_rules! define {
        ($($name:ident)*) => { $(jit.define(stringify!($name), $name as *const c_void);)* };
    }
    define! {
        wyrm_error_get_kind wyrm_error_message wyrm_error_line wyrm_error_column wyrm_error_free
        wyrm_options_new wyrm_options_set wyrm_options_free wyrm_compile wyrm_output_data
        wyrm_output_size wyrm_output_warnings wyrm_output_free wyrm_jit_new wyrm_jit_define
        wyrm_jit_add_library wyrm_jit_compile wyrm_jit_free wyrm_code_symbol wyrm_code_free
    }
    // SAFETY: the program keeps to the header.
    unsafe {
        let code = jit.compile("host.c", include_str!("../tests/host.c")).unwrap();
        assert_eq!(code.function::<fn() -> i32>("main").unwrap().call(), 0);
    }
}
