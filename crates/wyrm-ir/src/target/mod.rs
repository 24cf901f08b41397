//! What target-independent code may know about the machine it compiles for.

mod costs;
mod features;
mod legal;

pub use costs::Costs;
pub use features::Features;
pub use legal::{Legality, WideShuffle};

use crate::Unsupported;
use crate::attributes::FnAttrs;
use crate::inst::Align;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    X86_64,
}

/// How code refers to addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RelocationModel {
    /// An executable at a fixed address.
    Static,
    /// A position-independent executable.
    Pie,
    /// A shared library.
    Pic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub arch: Arch,
    pub triple: Box<str>,
    /// What a function may use unless its own attributes say otherwise.
    pub features: Features,
}

impl Default for Target {
    fn default() -> Self {
        let triple = "x86_64-unknown-linux-gnu".into();
        Self { arch: Arch::X86_64, triple, features: Features::BASELINE }
    }
}

impl Target {
    /// Accepts x86-64 Linux, or x86-64 with no operating system.
    pub fn from_triple(triple: &str) -> Result<Self, Unsupported> {
        let mut parts = triple.split('-');
        let is_x86_64 = matches!(parts.next(), Some("x86_64" | "amd64"));
        let known = ["", "unknown", "pc", "linux", "gnu", "musl", "none", "elf"];
        // Distributions put their own name in the vendor field.
        let is_elf = parts
            .enumerate()
            .all(|(index, part)| known.contains(&part) || index == 0 && triple.contains("-linux"));
        if is_x86_64 && is_elf {
            Ok(Self { triple: triple.into(), ..Self::default() })
        } else {
            Err(Unsupported(format!("the target `{triple}`")))
        }
    }

    /// The alignment of integers wider than 64 bits.
    pub fn max_int_align(&self) -> Align {
        Align::from_log2(4)
    }

    /// The features that a function with these attributes may use.
    pub fn features_of(&self, attrs: &FnAttrs) -> Result<Features, Unsupported> {
        let base = match attrs.string("target-cpu") {
            Some(cpu) => Features::of_cpu(cpu)?,
            None => self.features,
        };
        Ok(base.with_changes(attrs.string("target-features").unwrap_or_default()))
    }
}
