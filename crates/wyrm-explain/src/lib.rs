//! Records a compilation, and writes it out as one page of HTML.
//!
//! A [`Recorder`] watches the optimizer and keeps the `history` of each function, in which `names`
//! lets an instruction be followed from pass to pass. `page` joins that with the source and the
//! `assembly`, as JSON. All drawing is done by the script in the folder `page`.

mod assembly;
mod history;
mod names;
mod page;
mod recorder;

pub use recorder::Recorder;
