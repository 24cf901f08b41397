//! `wyrm c++`: `wyrm cc`, with the installed clang++ as the front end for C++.
//!
//! clang++ is asked for bitcode that none of LLVM's passes has seen, and from there a C++ source is
//! like any other input. wyrm reads the command line as `cc` does, and passes on to clang++ all but
//! the flags that say what to write and how to link.

mod flags;
mod front_end;

use std::ffi::OsString;

use anyhow::{Result, bail};

pub use self::flags::SYNTAX;
pub use self::front_end::FrontEnd;
use super::questions::version_as;
use crate::files;
use crate::flags::with_configuration;

pub fn main(arguments: &[OsString]) -> Result<()> {
    let line = flags::divide(&with_configuration(arguments)?);
    let mut cc = SYNTAX.parse_into(flags::initial_state(line.for_front_end), &line.for_wyrm)?;
    if cc.common.help {
        return files::print(SYNTAX.reference().help());
    } else if cc.common.version {
        return files::print(version_as(&front_end::version()?, &cc.common.options));
    } else if line.asks_front_end {
        return front_end::answer(&cc);
    } else if let Some(flag) = line.stray.filter(|_| !cc.compiles_cxx()) {
        bail!("unknown option '{}'", flag.display());
    }
    cc.settle()?;
    if cc.link.cxx.library == Some(crate::link::CxxLibrary::Llvm) {
        cc.link.library_folders.extend(front_end::library_folder());
    }
    super::run(cc)
}
