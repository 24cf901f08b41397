//! Passes that change the edges of a function, and the tools that they share.

pub(crate) mod clean_up;
pub(crate) mod duplicate;
mod flatten;
pub(crate) mod graph;
mod share;
mod switches;
pub(crate) mod thread;
mod unwinding;
