//! Passes from IR to IR, and the schedule that runs them.

pub mod legalize;
