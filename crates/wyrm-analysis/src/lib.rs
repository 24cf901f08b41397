//! Facts about IR. Each is computed on request, in linear time or under a budget, and describes
//! the function as it stood then.

mod alias;
pub mod effects;
mod float_class;
mod frequency;
mod interval;
mod known_bits;
mod linear;
mod loops;
mod memory;
mod null;
mod pointer;
mod probability;
mod tbaa;
mod uniformity;

pub use alias::{Aliases, Region};
pub use float_class::FloatClasses;
pub use frequency::Frequencies;
pub use interval::{Interval, Overlap};
pub use known_bits::KnownBits;
pub use linear::{Linear, SimpleLoop, Stride};
pub use loops::{Loop, Loops};
pub use memory::{MemoryCursor, MemoryGraph, MemoryState};
pub use null::is_never_null;
pub use pointer::{
    Address, Base, Lifetime, is_dereferenceable, is_traceable, is_writable, known_alignment,
    object_size,
};
pub use probability::Probabilities;
pub use uniformity::Uniformity;
