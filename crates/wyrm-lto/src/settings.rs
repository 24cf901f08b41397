//! What a module's IR does not say about how it is to be compiled.

use serde::{Deserialize, Serialize};
use wyrm_opt::OptLevel;

/// It travels with the IR in an object, and is part of the key of all that is cached about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    #[serde(with = "Level")]
    pub level: OptLevel,
    /// Everything else, in whatever form the [`Compiler`](crate::Compiler) likes.
    pub options: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "OptLevel")]
enum Level {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}
