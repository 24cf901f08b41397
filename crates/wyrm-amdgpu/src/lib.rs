//! The back end for AMD's RDNA3 GPUs: gfx1100, in waves of 32 lanes, for the HSA runtime.
//!
//! A GPU differs from the other targets in nearly every stage, so this crate shares only
//! legalization, the writing of objects and the assembler's directives with them.
//!
//! | Stage | Result |
//! |---|---|
//! | `survey` | For the module: the inputs that each function needs, and the layout of local memory |
//! | `route` | The order of the blocks, and where lanes wait for the wave |
//! | `select`, `dead` | `mir`: instructions over virtual registers, with the execution mask kept right |
//! | `cluster` | Loads that start together |
//! | `regalloc`, `frame` | Real registers, spills, and the start and end of the function |
//! | `tidy`, `pair`, `waits` | No needless copies or branches, dual operations, and the waits that the hardware needs |
//! | `emit`, `output` | Code, kernel descriptors and metadata in a relocatable object |
//! | [`link`] | A code object that the runtime loads |

mod abi;
mod assembler;
mod cluster;
mod dead;
mod emit;
mod encoding;
mod frame;
mod link;
mod mir;
mod output;
mod pair;
mod regalloc;
mod route;
mod select;
mod survey;
mod tidy;
mod waits;

use wyrm_codegen::Error;
use wyrm_ir::{Function, GlobalId, Module};

pub use self::assembler::Gfx11;
pub use self::link::{LinkError, is_object, link};
pub use self::output::Version;
use self::output::{Compiled, Usage};
use self::survey::Survey;

/// The only processor that code is generated for.
const PROCESSOR: &str = "gfx1100";

pub struct Options<'a> {
    pub shared: &'a wyrm_codegen::Options<'a>,
    pub version: Version,
}

/// A fault, and the function that it is in if there is one.
pub type Failure = (Option<GlobalId>, Error);

/// Compiles a module to a relocatable object or to assembly. `functions` are all that it emits, in
/// module order, and each is legal, structurized and compact.
pub fn compile(
    module: &Module,
    functions: &[(GlobalId, Function)],
    options: &Options,
) -> Result<Vec<u8>, Failure> {
    let survey = Survey::new(module, functions).map_err(|error| (None, error))?;
    let budgets = output::budgets(module, functions, &survey);
    let compiled = functions.iter().map(|(id, f)| {
        compile_function(module, &survey, (*id, f), budgets[*id], options)
            .map_err(|error| (Some(*id), error))
    });
    output::write(module, &survey, compiled.collect::<Result<_, _>>()?, options)
        .map_err(|error| (None, error))
}

fn compile_function<'a>(
    module: &Module,
    survey: &Survey,
    (global, function): (GlobalId, &'a Function),
    budget: u32,
    options: &Options,
) -> Result<Compiled<'a>, Error> {
    let attrs = &module.signatures[function.signature].attrs;
    if let Some(other) = attrs.string("target-cpu").filter(|&name| name != PROCESSOR) {
        return Err(Error::unsupported(format!("the processor `{other}`")));
    } else if attrs.string("target-features").is_some_and(|list| list.contains("+wavefrontsize64"))
    {
        return Err(Error::unsupported("the feature `wavefrontsize64`"));
    }
    let mut mir = select::run(module, options, survey, global, function)?;
    dead::remove(&mut mir);
    if options.shared.optimize {
        cluster::run(&mut mir);
    }
    let allocation = regalloc::run(&mut mir, budget)?;
    frame::complete(&mut mir, &allocation.carriers, &allocation.saved_scalars);
    tidy::run(&mut mir);
    if options.shared.optimize {
        pair::run(&mut mir);
    }
    waits::insert(&mut mir);
    let (code, size) = emit::run(module, (global, function), &mir, options.shared)?;
    Ok(Compiled { global, function, code, usage: Usage::of(&mir, &allocation, size, budget) })
}
