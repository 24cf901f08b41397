//! Holds back the signals that end the process, while it has files to clean up.
//!
//! Compiling touches no file, so for most of a run a signal simply ends the process. Only around a
//! temporary file are signals noted instead, and raised again once the file is gone.

#![allow(unsafe_code)]

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use libc::{SIG_DFL, SIG_IGN, c_int};

const SIGNALS: [c_int; 5] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXFSZ];

/// The signal that has been held back, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);
/// The process that [`run`] is waiting for, or 0.
static CHILD: AtomicI32 = AtomicI32::new(0);

/// Runs `work`. If a signal arrives meanwhile, the process ends by it when `work` has returned.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let earlier = SIGNALS.map(|signal| {
        // SAFETY: the handler only uses atomics and `kill`, which is safe in a handler.
        let earlier = unsafe { libc::signal(signal, note as *const () as libc::sighandler_t) };
        if earlier == SIG_IGN {
            restore(signal, earlier);
        }
        earlier
    });
    let result = work();
    SIGNALS.into_iter().zip(earlier).for_each(|(signal, earlier)| restore(signal, earlier));
    let signal = PENDING.load(SeqCst);
    // An outer call has put `note` there, and raises the signal in its turn.
    if SIGNALS.into_iter().zip(earlier).any(|it| it == (signal, SIG_DFL)) {
        // SAFETY: the call has no preconditions.
        unsafe { libc::raise(signal) };
    }
    result
}

/// Runs a program from within [`deferred`], and passes on to it any signal that is held back.
pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    let mut child = command.spawn()?;
    CHILD.store(child.id() as i32, SeqCst);
    pass_on();
    let status = child.wait();
    CHILD.store(0, SeqCst);
    status
}

/// Runs a program that leads a process group, from within [`deferred`]. The whole group is ended
/// with it, or when it has taken longer than `limit`, which gives `None`, or when a signal arrives.
pub fn run_within(
    command: &mut Command,
    limit: Option<Duration>,
) -> io::Result<Option<ExitStatus>> {
    let (mut child, start) = (command.spawn()?, Instant::now());
    let outcome = loop {
        match child.try_wait() {
            _ if PENDING.load(SeqCst) != 0 => break Err(io::ErrorKind::Interrupted.into()),
            Ok(None) if limit.is_none_or(|limit| start.elapsed() < limit) => {}
            outcome => break outcome,
        }
        std::thread::sleep(
            (start.elapsed() / 16).clamp(Duration::from_micros(200), Duration::from_millis(50)),
        );
    };
    // SAFETY: the call has no preconditions.
    unsafe { libc::kill(-(child.id() as i32), libc::SIGKILL) };
    child.wait().and(outcome)
}

fn restore(signal: c_int, handler: libc::sighandler_t) {
    // SAFETY: `handler` is what this signal had before.
    unsafe { libc::signal(signal, handler) };
}

extern "C" fn note(signal: c_int) {
    PENDING.store(signal, SeqCst);
    pass_on();
}

fn pass_on() {
    if let (child @ 1.., signal @ 1..) = (CHILD.load(SeqCst), PENDING.load(SeqCst)) {
        // SAFETY: the call has no preconditions.
        unsafe { libc::kill(child, signal) };
    }
}
