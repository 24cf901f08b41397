//! A progress bar that takes the place of Cargo's while wyrm works.
//!
//! rustc keeps what a linker prints, so the bar goes straight to the terminal.

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use wyrm_lto::Progress;

/// Set for a build whose messages go to a terminal.
pub const SHOWS_PROGRESS: &str = "WYRM_CARGO_PROGRESS";
/// Work that is over sooner would only flicker.
const DELAY: Duration = Duration::from_millis(150);
const WIDTH: usize = 27;
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Bar {
    start: Instant,
    terminal: OnceLock<Option<File>>,
}

impl Bar {
    pub fn new() -> Self {
        Self { start: Instant::now(), terminal: OnceLock::new() }
    }

    pub fn show(&self, Progress { step, modules: (done, all), bytes }: Progress) {
        if self.start.elapsed() >= DELAY {
            let open = || {
                super::variable(SHOWS_PROGRESS)
                    .and_then(|_| File::options().write(true).open("/dev/tty").ok())
            };
            self.terminal.get_or_init(open);
            let arrow = "=".repeat((WIDTH - 1) * bytes.0 / bytes.1.max(1)) + ">";
            self.write(&format!("{CLEAR_LINE}{step:>12} [{arrow:<WIDTH$}] {done}/{all} modules\r"));
        }
    }

    fn write(&self, text: &str) {
        if let Some(Some(terminal)) = self.terminal.get() {
            // The build matters more than its bar.
            _ = (&*terminal).write_all(text.as_bytes());
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.write(CLEAR_LINE);
    }
}
