//! The two strings of an inline assembly statement: its constraints and its template.

mod constraints;
mod template;

pub use self::constraints::{Code, Constraint, Constraints, Direction};
pub use self::template::{fill, is_self_contained};
