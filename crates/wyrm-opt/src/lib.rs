//! Passes from IR to IR, and the schedule that runs them.
//!
//! Start reading at `schedule.rs`, which says what runs when, and `passes.rs`, which lists the
//! passes and their order.

mod activity;
mod cfg;
mod contraction;
mod coroutines;
mod dead_code;
mod fold;
mod gpu;
mod idioms;
mod inline;
pub mod legalize;
mod level;
mod library;
mod loops;
mod memory;
mod observer;
mod passes;
mod phi_webs;
mod reassociate;
mod recursion;
mod remarks;
mod schedule;
mod simplify;
mod sink;
mod square_roots;
mod sroa;
mod ssa;
mod tail_calls;
mod unit;
mod vectorize;
mod whole_module;

pub use activity::Activity;
pub use level::OptLevel;
pub use observer::{Observer, Remark, Rewrite};
pub use passes::{Pass, Pipeline, Step, remarking_passes};
pub use schedule::{Options, compile, optimize, prepare_for_export};
pub use whole_module::dead_globals::run as drop_dead_globals;
pub use whole_module::direct_only::mark_direct_only;
