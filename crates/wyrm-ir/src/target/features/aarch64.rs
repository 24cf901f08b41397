//! The features of AArch64.

use crate::Unsupported;

/// AArch64 code keeps to Armv8.0, so only the features that forbid something matter.
pub fn check(changes: &str) -> Result<(), Unsupported> {
    const RESTRICTIONS: [&str; 8] = [
        "-fp-armv8",
        "-neon",
        "+general-regs-only",
        "+strict-align",
        "+reserve-",
        "+call-saved-",
        "+harden-sls",
        "+tpidr-el",
    ];
    match changes.split(',').find(|change| RESTRICTIONS.iter().any(|it| change.starts_with(it))) {
        Some(change) => Err(Unsupported(format!("the processor feature `{change}`"))),
        None => Ok(()),
    }
}
