//! Flags that only some targets take.

use crate::Folder;

const AARCH64: &str = "wyrm cc --target=aarch64-linux-gnu -O2 -S in.c -o -";
const RISCV: &str = "wyrm cc --target=riscv64-linux-gnu -O2 -S in.c -o -";

fn folder() -> Folder {
    let folder = Folder::new();
    folder
        .write("in.c", "struct [[gnu::packed]] s { int n; }; int f(struct s *p) { return p->n; }");
    folder
}

#[test]
fn the_last_word_on_alignment_counts() {
    let folder = folder();
    let loads_word = |flags: &str| folder.ok(&format!("{RISCV} {flags}")).contains("lw");
    assert!(!loads_word("") && loads_word("-mno-strict-align"));
    assert!(!loads_word("-mno-strict-align -mstrict-align"));
    folder.refuses(&format!("{AARCH64} -mstrict-align"), "strict-align");
}

#[test]
fn flags_of_another_target_are_refused() {
    let folder = folder();
    for cc in [AARCH64, RISCV] {
        folder.refuses(&format!("{cc} -mavx2"), "the processor feature `+avx2`");
        folder.refuses(&format!("{cc} -fcf-protection"), "-fcf-protection is not for this target");
    }
    folder.refuses(&format!("{RISCV} -mbranch-protection=bti"), "is not for this target");
    folder.refuses(&format!("{AARCH64} -mabi=lp64d"), "the ABI `lp64d`");
}
