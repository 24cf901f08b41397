//! The rules for where an attribute may stand.

use super::types::is_storable;
use super::{Subject, Verdict, VerifyError, require};
use crate::attributes::{FnFlags, Param, ParamFlags, Signature};
use crate::types::{Type, Types};

/// Flags that say what a function does with an argument.
const ARGUMENTS_ONLY: ParamFlags = (ParamFlags::BYVAL.union(ParamFlags::SRET))
    .union(ParamFlags::BYREF.union(ParamFlags::NEST).union(ParamFlags::ELEMENTTYPE))
    .union(ParamFlags::NOCAPTURE.union(ParamFlags::NO_READ).union(ParamFlags::NO_WRITE))
    .union(ParamFlags::WRITABLE.union(ParamFlags::RETURNED).union(ParamFlags::NOFREE))
    .union(ParamFlags::DEAD_ON_UNWIND.union(ParamFlags::DEAD_ON_RETURN));
const POINTERS_ONLY: ParamFlags = (ARGUMENTS_ONLY.difference(ParamFlags::RETURNED))
    .union(ParamFlags::NOALIAS.union(ParamFlags::NONNULL));
const EXTENSIONS: ParamFlags = ParamFlags::ZEROEXT.union(ParamFlags::SIGNEXT);
const IN_MEMORY: ParamFlags = ParamFlags::BYVAL.union(ParamFlags::SRET).union(ParamFlags::BYREF);

/// Checks the signature of a function or of a call site.
pub fn signature(types: &Types, signature: &Signature) -> Result<(), VerifyError> {
    Subject::Whole.blame(check(types, signature))
}

pub(super) fn check(types: &Types, signature: &Signature) -> Verdict {
    let result = &signature.result;
    let misplaced = result.attrs.flags & ARGUMENTS_ONLY;
    require!(misplaced.is_empty(), "{} does not apply to a return value", first_name(misplaced));
    check_param(types, result)?;
    for param in &signature.params {
        require!(param.ty != Type::VOID, "a parameter cannot be void");
        require!(
            !param.attrs.flags.contains(ParamFlags::RETURNED) || param.ty == result.ty,
            "a `returned` parameter must have the type of the result"
        );
        check_param(types, param)?;
    }
    require!(
        !signature.attrs.flags.contains(FnFlags::ALWAYSINLINE | FnFlags::NOINLINE),
        "`alwaysinline` and `noinline` contradict each other"
    );
    Ok(())
}

fn check_param(types: &Types, Param { ty, attrs }: &Param) -> Verdict {
    let scalar = ty.scalar();
    let mut misplaced = ParamFlags::empty();
    if !scalar.is_ptr() {
        misplaced |= attrs.flags & POINTERS_ONLY;
        require!(
            attrs.align.is_none() && attrs.dereferenceable | attrs.dereferenceable_or_null == 0,
            "`align` and `dereferenceable` do not apply to {ty}"
        );
    }
    if !scalar.is_int() {
        misplaced |= attrs.flags & EXTENSIONS;
    }
    require!(misplaced.is_empty(), "{} does not apply to {ty}", first_name(misplaced));
    require!(!attrs.flags.contains(EXTENSIONS), "`zeroext` and `signext` contradict each other");
    let in_memory = (attrs.flags & IN_MEMORY).bits().count_ones();
    require!(in_memory <= 1, "`byval`, `sret` and `byref` contradict each other");
    require!(
        in_memory == 0 || is_storable(types, attrs.pointee),
        "{} needs a type that has a size",
        first_name(attrs.flags & IN_MEMORY)
    );
    require!(
        attrs.range.as_ref().is_none_or(|range| scalar == Type::int(range.start.width())),
        "the `range` does not have the type {scalar}"
    );
    Ok(())
}

fn first_name(flags: ParamFlags) -> String {
    match flags.iter_names().next() {
        Some((_, ParamFlags::NO_READ)) => "`writeonly`".to_owned(),
        Some((_, ParamFlags::NO_WRITE)) => "`readonly`".to_owned(),
        name => format!("`{}`", name.map_or("", |(name, _)| name).to_ascii_lowercase()),
    }
}
