//! What the process inherited and Rust's start-up then changed, so that `wyrm run` can pass it on.
//!
//! Before `main`, Rust ignores `SIGPIPE` and opens `/dev/null` for each closed standard stream. Only a
//! constructor runs early enough to see how they were.
#![allow(unsafe_code)]

use std::sync::OnceLock;

struct Inherited {
    on_broken_pipe: libc::sighandler_t,
    streams: [libc::pollfd; 3],
}

static INHERITED: OnceLock<Inherited> = OnceLock::new();

// SAFETY: the C library calls the functions in this section, and this one needs nothing of Rust's start-up.
#[unsafe(link_section = ".init_array")]
#[used]
static RECORD: extern "C" fn() = record;

extern "C" fn record() {
    let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: `streams` has that many entries, and Rust is about to ignore the signal anyway.
    let on_broken_pipe = unsafe {
        libc::poll(streams.as_mut_ptr(), streams.len() as _, 0);
        libc::signal(libc::SIGPIPE, libc::SIG_IGN)
    };
    _ = INHERITED.set(Inherited { on_broken_pipe, streams });
}

/// # Safety
/// wyrm opens no more files, since one might take the number of a standard stream.
pub unsafe fn restore() {
    let Some(inherited) = INHERITED.get() else { return };
    // SAFETY: a new process inherits no handler, and nothing owns the descriptors that Rust opened.
    unsafe {
        libc::signal(libc::SIGPIPE, inherited.on_broken_pipe);
        for stream in inherited.streams.iter().filter(|it| it.revents == libc::POLLNVAL) {
            libc::close(stream.fd);
        }
    }
}
