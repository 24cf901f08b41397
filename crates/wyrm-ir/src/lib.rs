//! wyrm's intermediate representation.
