//! What must hold of debug information for every test input.

use std::num::NonZeroUsize;

use object::{Object, ObjectSection, SectionKind};
use wyrm::{DebugLevel, Emit, OptLevel, Options};

use crate::Outcome;

/// Asking for debug information changes no code, and its bytes do not depend on threads.
pub fn check_c(name: &str, source: &[u8], options: &Options) -> Outcome {
    let mut options = options.clone();
    for level in [OptLevel::O0, OptLevel::O2, OptLevel::Os] {
        let mut compile = |debug, threads| {
            (options.level, options.debug.level) = (level, debug);
            options.threads = NonZeroUsize::new(threads);
            wyrm::compile(name, source, &options)
        };
        let (plain, full) = (compile(DebugLevel::None, 1)?, compile(DebugLevel::Full, 1)?);
        if full != compile(DebugLevel::Full, 3)? {
            return Err(format!("{level:?}: threads change the debug information").into());
        }
        for described in [compile(DebugLevel::Lines, 1)?, full] {
            if described.len() <= plain.len() || program(&described)? != program(&plain)? {
                return Err(
                    format!("{level:?}: debug information is missing or changes code").into()
                );
            }
        }
    }
    check_locations(name, source, options)
}

/// No pass leaves an instruction without a location.
pub fn check_locations(name: &str, source: &[u8], mut options: Options) -> Outcome {
    (options.level, options.checks_locations) = (OptLevel::O2, true);
    wyrm::compile(name, source, &options)?;
    Ok(())
}

/// The checking mode must notice a loss. Nothing in wyrm drops a location, so this looks at what it
/// counts, and at the lines that it makes up.
pub fn check_the_checker() -> Outcome {
    let source = b"define i32 @f(i32 %x) {\n  %y = mul i32 %x, %x\n  ret i32 %y\n}";
    let mut program = wyrm_llvm::read(source, &wyrm_llvm::ReadOptions::default())?;
    let lost =
        |program: &wyrm_ir::Program| program.functions().flat_map(|it| it.1.unlocated()).count();
    assert_eq!(lost(&program), 2);
    program.add_synthetic_locations();
    assert_eq!(lost(&program), 0);

    let mut options = Options::default();
    (options.emit, options.checks_locations) = (Emit::Assembly, true);
    let text = String::from_utf8(wyrm::compile("f.ll", source, &options)?)?;
    assert_eq!(text.matches("is_stmt 1").count(), 3, "{text}");
    Ok(())
}

/// The contents of the sections that hold code and data.
fn program(object: &[u8]) -> Outcome<Vec<&[u8]>> {
    use SectionKind::*;
    let file = object::read::elf::ElfFile64::<object::Endianness>::parse(object)?;
    let is_loaded = |kind| matches!(kind, Text | Data | ReadOnlyData | ReadOnlyString | Tls);
    let sections = file.sections().filter(|section| is_loaded(section.kind()));
    Ok(sections.map(|section| section.data()).collect::<Result<_, _>>()?)
}
