//! What the current thread is working on, so that the report of a panic can say.
//!
//! A panic hook runs before any unwinding, and gets nothing from the frames below it. Only such a
//! hook reads this, so it never affects the output.

use std::cell::{Cell, RefCell};

thread_local! {
    static STEP: Cell<Option<&'static str>> = const { Cell::new(None) };
    /// Its name, and whether it is being worked on. The buffer is reused.
    static FUNCTION: RefCell<(Vec<u8>, bool)> = const { RefCell::new((Vec::new(), false)) };
}

/// What a thread is doing.
#[derive(Clone, Debug)]
pub struct Activity {
    /// A pass, or another step such as `parse` or `codegen`.
    pub step: Option<&'static str>,
    /// The function that it works on.
    pub function: Option<String>,
}

impl Activity {
    /// That of the calling thread.
    pub fn current() -> Self {
        let function = FUNCTION
            .with_borrow(|(name, is_open)| is_open.then(|| name.escape_ascii().to_string()));
        Self { step: STEP.get(), function }
    }

    /// Runs `work` as the step with this name.
    #[inline]
    pub fn during<T>(step: &'static str, work: impl FnOnce() -> T) -> T {
        let outer = STEP.replace(Some(step));
        let result = work();
        STEP.set(outer);
        result
    }

    pub(crate) fn on_function<T>(name: &[u8], work: impl FnOnce() -> T) -> T {
        FUNCTION.with_borrow_mut(|(buffer, is_open)| {
            name.clone_into(buffer);
            *is_open = true;
        });
        let result = work();
        FUNCTION.with_borrow_mut(|(_, is_open)| *is_open = false);
        result
    }
}
