//! Numbers the optimizer's rewrites, and stops them at a limit.

use std::sync::{Mutex, PoisonError};

use wyrm_opt::Rewrite;

pub struct Bisection {
    limit: u64,
    /// How many rewrites have been asked about, and what the last was on.
    state: Mutex<(u64, String)>,
}

impl Bisection {
    pub fn new(limit: u64) -> Self {
        Self { limit, state: Mutex::default() }
    }

    /// Prints each rewrite that is made, and the first that is not.
    pub fn admits(&self, rewrite: Rewrite) -> bool {
        let (count, subject) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if *count > self.limit {
            return false;
        }
        *count += 1;
        let symbol = |name: &[u8]| format!("@{}", name.escape_ascii());
        let step = match rewrite {
            Rewrite::Pass(pass, function) => {
                *subject = function.map_or("the module".into(), symbol);
                format!("pass {pass}")
            }
            Rewrite::Rule(rule) => format!("rule {rule}"),
            Rewrite::Inlining { callee, caller } => {
                *subject = symbol(caller);
                format!("inlining of {}", symbol(callee))
            }
        };
        let is_admitted = *count <= self.limit;
        let line = format!(
            "BISECT: {}running ({count}) {step} on {subject}",
            if is_admitted { "" } else { "NOT " }
        );
        eprintln!("{line}");
        is_admitted
    }
}
