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

#[test]
fn a_kernel_that_cannot_be_compiled_is_told_why() {
    const PTX: &str = "wyrm cc --target=nvptx64-nvidia-cuda";
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(global int *p) { *p = 1; }");
    folder.write("block.cl", "int (^twice)(int);");
    assert!(folder.ok(&format!("{PTX} -S k.cl -o -")).contains(".target sm_70"));
    folder.refuses(&format!("{PTX} -c k.cl"), "ask for assembly (-S)");
    folder.refuses(&format!("{PTX} -S -march=sm_60 k.cl"), "only sm_70 and later");
    folder.refuses(&format!("{PTX} -S block.cl"), "blocks are not supported");
    folder.refuses("wyrm cc --target=spir -S k.cl", "writes only IR");
    folder.refuses("wyrm cc -c k.cl", "OpenCL C needs --target=");
}
