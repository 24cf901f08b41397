//! Lets a module inline the small functions of others.
//!
//! Each module is summed up by itself. Its [`offers`] are optimized copies of its small functions, kept
//! as a little module of their own, and a [`plan`] says which of them each other module takes. Those
//! arrive as `available_externally` bodies, which the inliner uses or drops.
//!
//! What a module offers depends on nothing else in the link. So it is compiled again only if it has
//! changed, or the offers that it takes have.

pub mod offers;
pub mod plan;
pub mod transplant;
