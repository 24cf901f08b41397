//! Facts about IR. Each is computed on request, in linear time or under a budget, and describes
//! the function as it stood then.

pub mod effects;
mod frequency;
mod loops;
mod probability;

pub use frequency::Frequencies;
pub use loops::{Loop, Loops};
pub use probability::Probabilities;
