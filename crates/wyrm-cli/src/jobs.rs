//! Keeps wyrm's threads within the job slots of `make -j` or Cargo.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use jobserver::{Acquired, Client, FromEnvErrorKind};

enum Server {
    /// No parallel build is running, so the machine is ours.
    Absent,
    Connected(Client),
    /// A parallel build is running but shares no slots with this command.
    Unreachable,
}

static SERVER: OnceLock<Server> = OnceLock::new();

/// Must be called before the process opens any file.
#[allow(unsafe_code)]
pub fn connect() {
    // SAFETY: nothing has been opened yet, so any descriptors that the environment names are
    // inherited ones that nothing else in this process owns.
    let found = unsafe { Client::from_env_ext(true) };
    SERVER.get_or_init(|| match found.client.map_err(|error| error.kind()) {
        Ok(client) => Server::Connected(client),
        Err(FromEnvErrorKind::NoEnvVar | FromEnvErrorKind::NoJobserver) => Server::Absent,
        Err(_) => Server::Unreachable,
    });
}

/// The right to run some threads. Borrowed slots go back when it is dropped.
pub struct JobSlots {
    count: NonZeroUsize,
    _borrowed: Vec<Acquired>,
}

impl JobSlots {
    /// Takes up to `wanted` slots, counting the process's own, and never waits for one.
    pub fn take(wanted: NonZeroUsize) -> Self {
        let borrowed: Vec<_> = match SERVER.get() {
            None | Some(Server::Absent) => return Self { count: wanted, _borrowed: Vec::new() },
            Some(Server::Connected(client)) => {
                (1..wanted.get()).map_while(|_| client.try_acquire().ok()?).collect()
            }
            Some(Server::Unreachable) => Vec::new(),
        };
        Self { count: NonZeroUsize::MIN.saturating_add(borrowed.len()), _borrowed: borrowed }
    }

    pub fn count(&self) -> NonZeroUsize {
        self.count
    }
}
