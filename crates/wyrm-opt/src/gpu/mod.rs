//! Passes that only GPUs need.

pub(crate) mod address_spaces;
pub(crate) mod offsets;
pub(crate) mod structurize;
mod switches;
