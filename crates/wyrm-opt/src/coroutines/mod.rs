//! Splits each coroutine into the functions that start, resume and destroy it.
//!
//! This is LLVM's switched-resume lowering, for coroutines as clang writes them. A handle points to
//! a frame, whose start is what code from other compilers expects too:
//!
//! | Offset | Holds |
//! |---|---|
//! | 0 | The function that resumes it, or null once it is done |
//! | 8 | The function that destroys it |
//! | 16, or the promise's alignment | The promise |
//! | Then | The number of the point where it is suspended, and all that must outlast that |
//!
//! It runs before the other passes, so none of them knows of coroutines. [`shape`] finds the points
//! of suspension, [`frame`] decides what lives in the frame, and [`parts`] makes the functions. The
//! `llvm.coro.*` intrinsics are ordinary declarations until then, so a module that has none costs
//! one look at its names. A frame is always allocated, and its objects never share their bytes.

mod calls;
mod debug;
mod frame;
mod parts;
mod shape;

use wyrm_ir::{FnFlags, Function, GlobalId, GlobalKind, Program, Unsupported};

use self::calls::Operations;
use self::shape::Shape;
use crate::level::OptLevel;
use crate::passes;
use crate::unit::Unit;

/// The offsets of the two functions, and where they end.
const RESUME_OFFSET: i64 = 0;
const DESTROY_OFFSET: i64 = 8;
const HEADER_SIZE: u64 = 16;

/// Says whether the module had anything to do with coroutines.
pub(crate) fn run(program: &mut Program, level: OptLevel) -> Result<bool, Unsupported> {
    let Some(mut operations) = Operations::declared_in(&program.module)? else { return Ok(false) };
    let is_user = |f: &Function| f.referenced_globals().any(|it| operations.contains(it));
    let users: Vec<_> = program.functions().filter(|(_, f)| is_user(f)).map(|it| it.0).collect();
    for global in users {
        let mut f = program.bodies[global].take().expect("it has a body");
        let result = lower(program, &mut operations, global, &mut f, level);
        program.bodies[global] = Some(f);
        result.map_err(|Unsupported(what)| {
            Unsupported(format!(
                "in @{}: {what}",
                program.module.globals[global].name.escape_ascii()
            ))
        })?;
    }
    operations.declarations().for_each(|declaration| program.remove_global(declaration));
    Ok(true)
}

fn lower(
    program: &mut Program,
    operations: &mut Operations,
    global: GlobalId,
    f: &mut Function,
    level: OptLevel,
) -> Result<(), Unsupported> {
    let mut unit = Unit::new(&program.module, global, f, level, None);
    let (level, is_coroutine) = (unit.level, unit.has_flag(FnFlags::PRESPLITCOROUTINE));
    // What becomes a value is stored in the frame only if it must be.
    if is_coroutine && level != OptLevel::O0 {
        unit.run(passes::SROA);
    }
    unit.compact();
    let calls = operations.lower_uses_of_handles(program, f)?;
    if is_coroutine {
        let mut signature = program.module.signatures[f.signature].clone();
        signature.attrs.flags -= FnFlags::PRESPLITCOROUTINE;
        f.signature = program.module.signatures.intern(signature);
        if let GlobalKind::Function(declared) = &mut program.module.globals[global].kind {
            declared.signature = f.signature;
        }
        let shape = Shape::cut(f, &calls)?;
        parts::split(program, global, f, &shape, level)?;
    } else if calls.has_any_of_a_coroutine() {
        return Err(Unsupported("a coroutine without `presplitcoroutine`".into()));
    }
    Unit::new(&program.module, global, f, level, None).compact();
    Ok(())
}
