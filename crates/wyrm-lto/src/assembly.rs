//! What a module's assembly may do that its IR does not show.

use rustc_hash::FxHashSet;
use wyrm_ir::Program;

fn texts(program: &Program) -> impl Iterator<Item = &[u8]> {
    let statements =
        program.functions().flat_map(|(_, f)| f.inline_asms()).map(|asm| &*asm.template);
    statements.chain([&*program.module.assembly])
}

/// Whether a program's assembly may take in other files, so that its IR alone does not decide its code.
pub fn reads_files(program: &Program) -> bool {
    texts(program).any(|text| text.windows(4).any(|it| it.eq_ignore_ascii_case(b".inc")))
}

/// The words of a program's assembly. A label, `.set` or `.symver` may have given any of them a
/// meaning in this module that it has in no other.
pub(crate) fn words(program: &Program) -> FxHashSet<Box<[u8]>> {
    let separates = |it: &u8| it.is_ascii() && !it.is_ascii_alphanumeric() && !b"_.$".contains(it);
    let words = texts(program).flat_map(|text| text.split(separates));
    words.filter(|word| !word.is_empty()).map(Box::from).collect()
}
