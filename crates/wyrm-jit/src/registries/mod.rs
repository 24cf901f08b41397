//! Tells the unwinder, debuggers and `perf` of code that is in no file.

mod debugger;
mod perf;
mod unwinder;

pub use self::debugger::DebuggerEntry;
pub use self::perf::PerfMap;
pub use self::unwinder::Frames;
