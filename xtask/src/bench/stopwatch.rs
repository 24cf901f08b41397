//! Measures what one process and its children cost.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub struct Sample {
    /// User plus system seconds of all threads, so that threads earn no credit.
    pub cpu: f64,
    pub wall: f64,
    pub peak_mebibytes: f64,
    pub stdout: Vec<u8>,
}

/// Runs a command that must exit with status 0.
pub fn measure(command: &mut Command) -> Result<Sample> {
    let start = Instant::now();
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run {command:?}"))?;
    let mut stdout = Vec::new();
    child.stdout.take().context("no pipe from the child")?.read_to_end(&mut stdout)?;
    let (status, usage) = wait(child.id())?;
    let wall = start.elapsed().as_secs_f64();
    ensure!(status == 0, "{command:?} failed with wait status {status:#x}");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    Ok(Sample { cpu, wall, peak_mebibytes: usage.ru_maxrss as f64 / 1024.0, stdout })
}

/// The standard library waits for a child but does not say what it used.
#[allow(unsafe_code)]
fn wait(child: u32) -> io::Result<(i32, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers refer to live locals of the types that `wait4` writes.
    match unsafe { libc::wait4(child as libc::pid_t, &mut status, 0, &mut usage) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok((status, usage)),
    }
}
