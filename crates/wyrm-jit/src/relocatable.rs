//! What is linked: the bytes of an ELF object, from the caller or from an archive.

/// A relocatable object. Its name is for messages.
#[derive(Clone, Copy)]
pub struct Object<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}
