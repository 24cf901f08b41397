//! Each protection stops the fault that it is for, and lets correct code through.

use std::os::unix::process::ExitStatusExt;

use crate::Folder;

const OVERFLOWS: &str = include_str!("../data/overflows.c");

/// A folder in which `./a.out` is `overflows.c`.
fn overflows(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.write("overflows.c", OVERFLOWS);
    folder.ok(&format!("wyrm cc -fverify {flags} overflows.c"));
    folder
}

#[track_caller]
fn aborts(folder: &Folder, case: &str, excess: u32, message: &str) {
    folder.ok(&format!("./a.out {case} 0"));
    let done = folder.shell(&format!("ulimit -c 0; exec ./a.out {case} {excess}"));
    assert!(String::from_utf8_lossy(&done.stderr).contains(message), "{case}: {done:?}");
}

#[test]
fn the_stack_protector_notices_a_smashed_frame() {
    for flags in ["-fstack-protector", "-O2 -fstack-protector-strong", "-Os -fstack-protector-all"]
    {
        let folder = overflows(flags);
        aborts(&folder, "smash", 24, "stack smashing detected");
        aborts(&folder, "smash_vla", 200, "stack smashing detected");
    }
}

#[test]
fn no_frame_jumps_the_guard_page() {
    for level in ["-O0", "-O2"] {
        let (plain, probed) =
            (overflows(level), overflows(&format!("{level} -fstack-clash-protection")));
        for case in ["frame", "pages", "dynamic", "aligned", "aligned_dynamic"] {
            plain.ok(&format!("./a.out {case} 0"));
            let done = probed.shell(&format!("ulimit -c 0; exec ./a.out {case} 0"));
            assert_eq!(done.status.signal(), Some(libc::SIGSEGV), "{level} {case}");
        }
    }
}

#[test]
fn fortified_functions_stop_at_the_end_of_their_object() {
    let fixed = ["local", "global", "format", "heap", "input", "either", "member"];
    let dynamic = ["sized", "own", "vla", "offset", "walk"];
    for (flags, cases) in [
        ("-O2 -D_FORTIFY_SOURCE=2", &fixed[..]),
        ("-O2 -D_FORTIFY_SOURCE=3", &[&fixed[..], &dynamic].concat()),
        ("-O1 -D_FORTIFY_SOURCE=3", &[&fixed[..], &dynamic].concat()),
    ] {
        let folder = overflows(flags);
        cases.iter().for_each(|case| aborts(&folder, case, 1, "buffer overflow detected"));
    }
}

#[test]
fn strict_flexible_arrays_give_a_last_member_its_size() {
    let folder = Folder::new();
    let source = "struct s { int n; char last[4]; } *p; int main(void) { return __builtin_object_size(p->last, 1) != 4; }";
    folder.write("last.c", source);
    folder.ok("wyrm run -fstrict-flex-arrays=3 last.c; ! wyrm run last.c");
}

#[test]
fn locals_show_nothing_of_the_old_stack() {
    let folder = Folder::new();
    folder.write("locals.c", include_str!("../data/uninitialized.c"));
    for level in ["-O0", "-O2"] {
        let run = |kind| {
            folder.ok(&format!("wyrm run {level} -fverify -ftrivial-auto-var-init={kind} locals.c"))
        };
        assert_eq!(run("zero"), "0000 ".repeat(9) + "5353 ");
        assert_eq!(run("pattern"), "aaaa ".repeat(8) + "ffff 5353 ");
    }
}

#[test]
fn indirect_branches_arrive_at_landing_pads() {
    let folder = Folder::new();
    folder.write("flow.c", include_str!("../data/flow.c"));
    folder.ok("wyrm cc -fcf-protection -fexceptions -O2 -S -emit-llvm flow.c");
    for input in ["-fcf-protection -fexceptions flow.c", "flow.ll"] {
        let assembly = folder.ok(&format!("wyrm cc -O2 -S -o - {input}"));
        let count = |function: &str, word| {
            let body = assembly.split_once(&format!("\n{function}:")).unwrap().1;
            body.split_once(".size").unwrap().0.matches(word).count()
        };
        let functions = ["direct", "taken", "dispatch", "threaded", "twice", "unwinds"];
        assert_eq!(functions.map(|it| count(it, "endbr64")), [0, 1, 1, 3, 2, 2], "{assembly}");
        assert_eq!(functions.map(|it| count(it, "notrack")), [0, 0, 1, 0, 0, 0], "{assembly}");
    }
    for (kind, features, value) in
        [("full", "IBT, SHSTK", 3), ("branch", "IBT", 1), ("return", "SHSTK", 2)]
    {
        let notes = folder.ok(&format!(
            "wyrm cc -fcf-protection={kind} -shared -nostdlib flow.c; readelf -n a.out"
        ));
        assert!(notes.contains(&format!("x86 feature: {features}\n")), "{notes}");
        let macros = folder.ok(&format!("echo __CET__ | wyrm cc -fcf-protection={kind} -E -P -"));
        assert_eq!(macros.trim(), value.to_string());
    }
    assert!(
        !folder.ok("wyrm cc -fcf-protection -fcf-protection=none -S -o - flow.c").contains("endbr")
    );
}

#[test]
fn a_call_that_should_have_been_optimized_away_is_reported() {
    let folder = Folder::new();
    folder.write(
        "calls.c",
        r#"void never(void) __attribute__((error("too large")));
void dubious(void) __attribute__((warning("odd")));
static inline void check(int n) { if (n > 9) never(); if (n & 1) dubious(); }
void f(void) { check(N); }
"#,
    );
    folder.ok("wyrm cc -O2 -c calls.c -DN=2; wyrm cc -O2 -c calls.c -DN=3 -Wno-attribute-warning");
    assert!(
        folder
            .ok("wyrm cc -O2 -c calls.c -DN=3 2>&1")
            .contains("calls.c:3:66: warning: in 'f', call to 'dubious'")
    );
    folder.refuses(
        "wyrm cc -O2 -c calls.c -o new.o -DN=10",
        "calls.c:3:46: error: in 'f', call to 'never' declared with 'error' attribute: too large",
    );
    folder.refuses("wyrm cc -O2 -S -emit-llvm calls.c -DN=10 -o - | wyrm llc", "too large");
}

#[test]
fn a_build_does_not_depend_on_its_folder_or_its_time() {
    let folder = Folder::new();
    folder.write("stamp.c", "const char *stamp = __FILE__ __DATE__ __TIME__ __TIMESTAMP__;\n");
    folder.ok(r#"export SOURCE_DATE_EPOCH=1
        for place in one other; do mkdir $place; cp stamp.c $place
          (cd $place; wyrm cc -O2 -g "-ffile-prefix-map=$PWD=/src" -shared "$PWD/stamp.c"); done
        cmp one/a.out other/a.out; grep -q '/src/stamp.cJan  1 197000:00:01' one/a.out"#);
    folder.refuses("wyrm cc -c -Werror -Wdate-time stamp.c", "[-Werror,-Wdate-time]");
}

#[test]
fn assembly_declares_its_protection_by_including_a_header() {
    let folder = Folder::new();
    folder.write("leaf.S", "#include <cet.h>\n.globl leaf\nleaf: _CET_ENDBR\nret\n");
    let shown = |flags| {
        folder.ok(&format!("wyrm cc {flags} -c leaf.S; readelf -n leaf.o; objdump -d leaf.o"))
    };
    let (protected, plain) = (shown("-fcf-protection"), shown(""));
    assert!(protected.contains("IBT, SHSTK") && protected.contains("endbr64"), "{protected}");
    assert!(!plain.contains("IBT") && !plain.contains("endbr64"), "{plain}");
}
