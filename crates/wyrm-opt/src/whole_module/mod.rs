//! What can only be seen by looking at all functions together.

pub(crate) mod attributes;
pub(crate) mod call_graph;
pub(crate) mod constants;
pub(crate) mod dead_arguments;
pub(crate) mod dead_globals;
pub(crate) mod direct_only;
pub(crate) mod output_calls;
pub(crate) mod switch_tables;
