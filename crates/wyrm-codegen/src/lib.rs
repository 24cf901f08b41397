//! The parts of the back end that all targets share.
//!
//! [`compile_function`] takes one legalized function through these stages, on any thread:
//!
//! | Stage | Result |
//! |---|---|
//! | `prepare` | IR whose control flow the machine can follow: no sparse switches, no shared edges |
//! | [`select`] | [`mir`]: target instructions over virtual registers |
//! | `regalloc` | [`code`]: the same instructions with places, and moves between them |
//! | [`frame`] | Offsets of stack objects, and the blocks that need a frame |
//! | `layout` | The order of the blocks |
//! | [`emit`] | Bytes or assembly text |
//! | `debug` | The line table, and where scopes and variables are |
//!
//! [`write_object`] then joins the functions and the module's data, serially. A [`Target`]
//! supplies the selection rules and the encodings.

pub mod calls;
pub mod code;
mod context;
mod debug;
pub mod emit;
mod exceptions;
mod finalized;
mod flow;
pub mod frame;
pub mod inline_asm;
pub mod lanes;
mod layout;
pub mod mir;
mod output;
mod pipeline;
mod prepare;
mod regalloc;
pub mod registers;
pub mod select;
mod sharing;
pub mod symbols;

pub use context::{Context, Error, FramePointer, Options};
pub use debug::Lines;
pub use finalized::Finalized;
pub use output::{ObjectWriter, symbol_name, write_object};
pub use pipeline::{CompiledFunction, Target, compile_function};
pub use wyrm_dwarf::Sources;
pub use wyrm_object::Format;

/// Lets a target's selector or encoder be used as the shared state that is one of its fields.
#[macro_export]
macro_rules! extends {
    ($outer:ty, $field:ident: $inner:ident) => {
        impl<'a> std::ops::Deref for $outer {
            type Target = $inner<'a>;

            #[inline]
            fn deref(&self) -> &$inner<'a> {
                &self.$field
            }
        }

        impl<'a> std::ops::DerefMut for $outer {
            #[inline]
            fn deref_mut(&mut self) -> &mut $inner<'a> {
                &mut self.$field
            }
        }
    };
}
