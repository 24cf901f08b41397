//! The flags that ask for protections and for checks that trap.

use std::ffi::OsStr;

use anyhow::{Result, bail, ensure};
use wyrm::c::{AutoInit, Checks, FlexibleArrays, FunctionFlags};
use wyrm::{Arch, FlowProtection};

use crate::commands::cc::flags::{Cc, Row};
use crate::flags::Form::{Equals, Joined, Optional, Switch};
use crate::flags::{choose, set, text};

impl Cc {
    pub(super) fn settle_hardening(&mut self) -> Result<()> {
        let arch = self.common.options.triple.as_deref().and_then(Arch::of_triple);
        if let Some(own) = self.source.protected_arch
            && arch.unwrap_or_default() != own
        {
            let flag = if own == Arch::X86_64 { "-fcf-protection" } else { "-mbranch-protection" };
            bail!("{flag} is not for this target");
        }
        let (flags, c) = (&self.source, &mut self.common.options.c);
        ensure!(
            flags.trapping.contains(flags.sanitized),
            "wyrm has no sanitizer run-time library; add -fsanitize-trap=all to make failed checks trap"
        );
        c.code.checks |= flags.sanitized;
        Ok(())
    }

    fn protect_flow(&mut self, arch: Arch, protection: FlowProtection) -> Result<()> {
        self.source.protected_arch = (!protection.is_empty()).then_some(arch);
        set(&mut self.common.options.flow_protection, protection)
    }

    fn protect_stack(&mut self, level: FunctionFlags) -> Result<()> {
        self.source.hardens |= !level.is_empty();
        self.code().function_flags -=
            FunctionFlags::SSP | FunctionFlags::SSPSTRONG | FunctionFlags::SSPREQ;
        self.function_flag(level, true)
    }
}

/// Adds or removes the checks of a list. Only a list to trap on may name a whole group, since
/// wyrm has only part of `undefined`.
fn change_checks(
    checks: &mut Checks,
    list: &OsStr,
    is_on: bool,
    allows_groups: bool,
) -> Result<()> {
    for name in text(list)?.split(',') {
        let group = Checks::of_sanitizer(if name.is_empty() { "all" } else { name });
        match choose(name.as_ref(), Checks::NAMES) {
            Ok(named) => checks.set(named, is_on),
            Err(_) if allows_groups && !(is_on && group.is_empty()) => checks.set(group, is_on),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

const BRANCH_PROTECTIONS: &[(&str, FlowProtection)] = &[
    ("standard", FlowProtection::all()),
    ("pac-ret+bti", FlowProtection::all()),
    ("bti+pac-ret", FlowProtection::all()),
    ("bti", FlowProtection::BRANCH),
    ("pac-ret", FlowProtection::RETURN),
    ("none", FlowProtection::empty()),
];

const FLOW_PROTECTIONS: &[(&str, FlowProtection)] = &[
    ("", FlowProtection::all()),
    ("full", FlowProtection::all()),
    ("branch", FlowProtection::BRANCH),
    ("return", FlowProtection::RETURN),
    ("none", FlowProtection::empty()),
];

const AUTO_INITS: &[(&str, Option<AutoInit>)] = &[
    ("zero", Some(AutoInit::Zero)),
    ("pattern", Some(AutoInit::Pattern)),
    ("uninitialized", None),
];

const FLEXIBLE_ARRAYS: &[(&str, FlexibleArrays)] = &[
    ("0", FlexibleArrays::Any),
    ("1", FlexibleArrays::UpToOne),
    ("2", FlexibleArrays::Empty),
    ("3", FlexibleArrays::Incomplete),
];

#[rustfmt::skip]
pub const HARDENING: &[Row] = &[
    Row::new("-fstack-protector", Switch, |c, _| c.protect_stack(FunctionFlags::SSP)),
    Row::new("-fstack-protector-strong", Switch, |c, _| c.protect_stack(FunctionFlags::SSPSTRONG))
        .help("", "Guard the return address in frames that hold arrays or objects whose address is taken"),
    Row::new("-fstack-protector-all", Switch, |c, _| c.protect_stack(FunctionFlags::SSPREQ)).help("", "Likewise, in every frame"),
    Row::new("-fno-stack-protector", Switch, |c, _| c.protect_stack(FunctionFlags::empty())),
    Row::new("-fstack-clash-protection", Switch, |c, _| set(&mut c.code().probes_stack, true).and(set(&mut c.source.hardens, true)))
        .help("", "Touch each page of a large frame, so that none jumps the guard page"),
    Row::new("-fno-stack-clash-protection", Switch, |c, _| set(&mut c.code().probes_stack, false)),
    Row::new("-fcf-protection", Optional, |c, v| c.protect_flow(Arch::X86_64, choose(v, FLOW_PROTECTIONS)?))
        .help("full|branch|return|none", "Prepare for Intel CET: mark the targets of indirect branches, and allow a shadow stack"),
    Row::new("-mbranch-protection=", Joined, |c, v| c.protect_flow(Arch::AArch64, choose(v, BRANCH_PROTECTIONS)?))
        .help("standard|bti|pac-ret|none", "On AArch64: mark the targets of indirect branches, and sign return addresses"),
    Row::new("-ftrivial-auto-var-init=", Joined, |c, v| {
        c.code().auto_init = choose(v, AUTO_INITS)?;
        c.source.hardens |= c.code().auto_init.is_some();
        Ok(())
    }).help("zero|pattern|uninitialized", "Fill the locals that have no initializer"),
    Row::new("-fstrict-flex-arrays=", Joined, |c, v| set(&mut c.language().flexible_arrays, choose(v, FLEXIBLE_ARRAYS)?))
        .help("0|1|2|3", "Which arrays at the end of a structure may be longer than declared: any, [1] and [0], [0], or only []"),
    // It says how large an array must be to get a guard, and wyrm guards all.
    Row::new("--param", Equals, |_, v| choose(text(v)?.split('=').next().unwrap_or("").as_ref(), &[("ssp-buffer-size", ())])),
    Row::new("-fsanitize=", Joined, |c, v| change_checks(&mut c.source.sanitized, v, true, false))
        .help("CHECKS", "With -fsanitize-trap, trap on these kinds of undefined behaviour"),
    Row::new("-fno-sanitize=", Joined, |c, v| change_checks(&mut c.source.sanitized, v, false, true)),
    Row::new("-fsanitize-trap", Optional, |c, v| change_checks(&mut c.source.trapping, v, true, true)),
    Row::new("-fno-sanitize-trap", Optional, |c, v| change_checks(&mut c.source.trapping, v, false, true)),
    Row::new("-fsanitize-undefined-trap-on-error", Switch, |c, _| set(&mut c.source.trapping, Checks::all())),
    Row::new("-ftrapv", Switch, |c, _| set(&mut c.code().checks, Checks::SIGNED_OVERFLOW)).help("", "Trap on signed overflow"),
    Row::new("-fno-trapv", Switch, |c, _| set(&mut c.code().checks, Checks::empty())),
    Row::new("-ftrap-function=", Joined, |c, v| set(&mut c.code().trap_function, Some(text(v)?.into())))
        .help("NAME", "Call NAME instead of trapping"),
    Row::accept("-fno-sanitize-recover", Joined),
];
