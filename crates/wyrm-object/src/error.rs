//! What can go wrong while writing an object.

/// Contents that the output format cannot represent.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("a label is used but never defined")]
    UnboundLabel,
    #[error("the value {value} does not fit in a {bytes}-byte field")]
    OutOfRange { value: i64, bytes: usize },
    #[error("the difference of two addresses in different sections is not representable")]
    DifferenceAcrossSections,
    #[error("the architecture has no relocation for such a {0}-byte field")]
    NoRelocation(usize),
    #[error("symbol '{0}' is defined more than once")]
    Redefined(String),
    #[error("symbol '{0}' must be defined in this module")]
    Undefined(String),
    #[error("section '{0}' can hold only zeros")]
    NonZeroInZeroSection(String),
    #[error("the name {0:?} cannot be written to this kind of file")]
    BadName(String),
    #[error("the object would exceed 4 GiB")]
    TooLarge,
}

/// The most bytes that a chunk or an object stores. Zero-filled sections do not count.
pub(crate) const MAX_SIZE: u64 = u32::MAX as u64;

/// A symbol's or section's name, for a message.
pub(crate) fn lossy(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}
