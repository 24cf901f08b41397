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

#[test]
fn an_architecture_outranks_a_processor() {
    let folder = folder();
    let has_lse =
        |flags: &str| folder.ok(&format!("{AARCH64} -E -dM {flags}")).contains("_ATOMICS");
    assert!(has_lse("-mcpu=neoverse-n1") && !has_lse("-march=armv8-a -mcpu=neoverse-n1"));
}

#[test]
fn a_processor_with_avx_passes_vectors_in_its_registers() {
    let folder = Folder::new();
    folder.write("v.c", "typedef float V [[gnu::vector_size(32)]]; V f(V a, V b) { return b; }");
    assert!(folder.ok("wyrm cc -O2 -march=sandybridge -S v.c -o -").contains("ymm1"));
}

#[test]
fn a_reserved_register_takes_no_value() {
    let folder = Folder::new();
    folder.write("r.c", r#"void f(long x) { register long r asm("sp") = x; asm("" :: "r"(r)); }"#);
    for cc in ["wyrm cc", "wyrm cc --target=aarch64-linux-gnu"] {
        folder.refuses(&format!("{cc} -S r.c"), "a variable in 'sp' cannot have an initializer");
    }
}

#[test]
fn registers_that_are_turned_off_are_not_used() {
    let folder = Folder::new();
    folder.write("words.c", "struct s { long n[4]; }; void f(struct s *p) { p[0] = p[1]; }");
    folder.write("double.c", "double f(double x) { return x + 1; }");
    folder.write("long.c", "long double f(long double x) { return x + 1; }");
    assert!(!folder.ok("wyrm cc -O2 -mno-sse -mno-x87 -S words.c -o -").contains("xmm"));
    folder.refuses("wyrm cc -mno-sse -c double.c", "without SSE2");
    folder.refuses("wyrm cc -mno-x87 -c long.c", "without x87");
    for (feature, message) in [("+soft-float", "without SSE2"), ("+lvi-cfi", "`+lvi-cfi`")] {
        let body = "{\n  ret float %x\n}";
        folder.write(
            "f.ll",
            format!(r#"define float @f(float %x) "target-features"="{feature}" {body}"#),
        );
        folder.refuses("wyrm llc f.ll", message);
    }
}

#[test]
fn c_follows_the_aapcs() {
    let folder = Folder::new();
    let code = |source: &str| {
        folder.write("in.c", source);
        folder.ok(AARCH64)
    };
    assert!(code("_Atomic __int128 n; _Static_assert(__atomic_always_lock_free(16, 0)); void f(void) { n++; }").contains("ldaxp"));
    let field = "int f(volatile struct s *p) { return p->b; }";
    assert!(code(&format!("struct s {{ unsigned a : 8, b : 8; }}; {field}")).contains("ldr\tw"));
    assert!(code(&format!("struct s {{ char a; unsigned b : 8; }}; {field}")).contains("ldrb\tw"));
    // The linker joins such arrays, and the program walks over them as one.
    assert!(!code(r#"[[gnu::section("set")]] long entry[3] = {1};"#).contains(".p2align\t4"));
}

#[test]
fn the_vector_functions_of_libm_can_be_declared() {
    const DECLARATIONS: &str = "typedef __attribute__((neon_vector_type(4))) float four;
        _Static_assert(sizeof(four) == 16);
        __SVFloat32_t scalable(__SVFloat64_t, __SVBool_t);
        [[gnu::aarch64_vector_pcs]] four fixed(four);";
    let folder = Folder::new();
    folder.write("in.c", DECLARATIONS);
    folder.ok(AARCH64);
    folder.ok("echo 'four fixed(four x) { return x; }' >> in.c");
    folder.refuses(AARCH64, "'aarch64_vector_pcs' is not supported");
}

#[test]
fn vectors_that_need_the_registers_of_avx512_stay_within_a_file() {
    const CC: &str = "wyrm cc -c -march=skylake-avx512";
    const VECTOR: &str = "typedef int v __attribute__((vector_size(64)));";
    let folder = Folder::new();
    folder.write("defines.c", format!("{VECTOR} v twice(v x) {{ return x + x; }}"));
    let caller = "void f(v *p) { *p = same(*p); }";
    folder.write("calls.c", format!("{VECTOR} v same(v); {caller}"));
    folder.write("local.c", format!("{VECTOR} static v same(v x) {{ return x; }} {caller}"));
    folder.refuses(&format!("{CC} defines.c"), "AVX-512");
    folder.refuses(&format!("{CC} calls.c"), "AVX-512");
    folder.ok(&format!("{CC} local.c"));
    folder.ok("wyrm cc -c -march=haswell defines.c calls.c");
}

#[test]
fn the_mode_of_x87_is_refused_elsewhere() {
    let folder = Folder::new();
    folder.write("in.c", "typedef float extended __attribute__((mode(XF)));");
    folder.refuses(AARCH64, "machine mode 'XF'");
}

#[test]
fn assembly_cannot_take_a_frame_pointer_that_is_needed() {
    let folder = Folder::new();
    for (cc, register) in [("wyrm cc -c in.c", "rbp"), (AARCH64, "x29"), (RISCV, "s0")] {
        let statement = format!(r#"__asm__ volatile("" :: "r"(bytes) : "{register}");"#);
        folder.write("in.c", format!("void f(int n) {{ char bytes[n]; {statement} }}"));
        folder.refuses(cc, "clobbers the frame pointer");
    }
}

#[test]
fn only_a_local_function_may_have_the_cold_convention_of_x86() {
    let folder = Folder::new();
    folder.write("cold.ll", "define coldcc void @rare() { ret void }");
    folder.refuses("wyrm llc cold.ll -o -", "`coldcc`");
    folder.ok("wyrm llc cold.ll -mtriple=aarch64-linux-gnu -o -");
}
