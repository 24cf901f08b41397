//! `-flto`: calls are inlined across files, and a link means what it would have meant without it.

use std::collections::BTreeSet;
use std::ffi::OsString;

use super::Folder;

const MAIN: &str = r#"#include <stdio.h>
int next(void), value(void);
int main(void) { int first = next(); printf("%d %d %d\n", first, next(), value()); }"#;
const COUNTER: &str = "static int count = 10; static _Thread_local int step = 2;
int next(void) { return count += step++; }
int value(void) { return 1; }";

impl Folder {
    /// Writes each source, and compiles it to an object that holds its IR.
    fn with_objects(flags: &str, sources: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        for (name, source) in sources {
            folder.write(&format!("{name}.c"), source);
            folder.ok(&format!("wyrm cc -O2 -flto {flags} -c {name}.c"));
        }
        folder
    }

    /// What the program prints, which must not depend on `-flto`.
    #[track_caller]
    fn links(&self, inputs: &str) -> String {
        let plain = self.ok(&format!("wyrm cc {inputs} -o plain; ./plain"));
        assert_eq!(self.ok(&format!("wyrm cc -flto {inputs} -o joined; ./joined")), plain);
        plain
    }

    fn calls(&self, file: &str, function: &str) -> bool {
        let code = self.ok(&format!("objdump -d {file}"));
        let targets = [format!("<{function}>"), format!("<{function}@plt>")];
        code.lines().any(|line| targets.iter().any(|target| line.ends_with(target)))
    }

    fn cache_entries(&self) -> BTreeSet<OsString> {
        self.path("cache").read_dir().unwrap().map(|it| it.unwrap().file_name()).collect()
    }
}

#[test]
fn a_call_is_inlined_across_files() {
    let folder = Folder::with_objects("-g", &[("main", MAIN), ("counter", COUNTER)]);
    folder.ok("ar rc libcounter.a counter.o; ar rcT libthin.a counter.o");
    for inputs in ["main.o counter.o", "main.o -L. -lcounter", "main.o libthin.a"] {
        assert_eq!(folder.links(inputs), "12 15 1\n");
        assert!(folder.calls("plain", "next") && !folder.calls("joined", "next"), "{inputs}");
    }
    assert_eq!(folder.ok("wyrm cc -O2 -flto main.c counter.c; ./a.out"), "12 15 1\n");
    assert!(!folder.calls("a.out", "next"));
}

#[test]
fn intrinsics_come_through() {
    let main = r#"int printf(const char *, ...), signs(int); int main(void) { printf("%d\n", signs(-256)); }"#;
    let signs = "#include <emmintrin.h>\nint signs(int x) { return _mm_movemask_epi8(_mm_cvtsi32_si128(x)); }";
    let folder = Folder::with_objects("", &[("main", main), ("signs", signs)]);
    assert_eq!(folder.links("main.o signs.o"), "14\n");
}

#[test]
fn two_names_of_a_variable_stay_one_variable() {
    let main = r#"int printf(const char *, ...), both(void); void set(void); extern int b;
int main(void) { b = 3; set(); int seen = b; printf("%d %d\n", seen, both()); }"#;
    let names = r#"int a; extern int b __attribute__((alias("a")));
void set(void) { a = 4; }
int both(void) { a = 1; b = 2; return a; }"#;
    let folder = Folder::with_objects("", &[("main", main), ("names", names)]);
    assert_eq!(folder.links("main.o names.o"), "4 2\n");
}

#[test]
fn a_name_keeps_the_meaning_that_assembly_gave_it() {
    let main = r#"int printf(const char *, ...), own(void), shared(void);
static __attribute__((used)) int three(void) { return 3; }
__asm__(".set second, three");
int main(void) { printf("%d %d", own(), shared()); }"#;
    let middle = r#"int first(void), second(void);
static __attribute__((used)) int four(void) { return 4; }
__asm__(".set first, four");
int own(void) { return first(); }
int shared(void) { return second(); }"#;
    let ends = "__attribute__((noinline)) int first(void) { return 1; }
__attribute__((noinline)) int second(void) { return 2; }";
    let folder = Folder::with_objects("", &[("main", main), ("middle", middle), ("ends", ends)]);
    assert_eq!(folder.links("main.o middle.o ends.o"), "4 2");
}

#[test]
fn objects_suit_any_linker_and_leave_no_ir_in_the_program() {
    let folder = Folder::with_objects("", &[("main", MAIN), ("counter", COUNTER)]);
    assert_eq!(folder.ok("cc main.o counter.o; ./a.out"), "12 15 1\n");
    assert!(!folder.ok("readelf -S a.out").contains("wyrm"));
}

#[test]
fn bitcode_is_linked_like_an_object() {
    let folder = Folder::with_objects("", &[("main", MAIN), ("counter", COUNTER)]);
    folder.ok("wyrm cc -O2 -emit-llvm -c counter.c -o bare.o; ar rc libbare.a bare.o");
    assert_eq!(folder.ok("wyrm cc -flto main.o libbare.a; ./a.out"), "12 15 1\n");
    assert!(!folder.calls("a.out", "next"));
}

#[test]
fn only_the_prevailing_definition_is_imported() {
    let folder = Folder::with_objects(
        "",
        &[
            (
                "main",
                "int value(void), printf(const char *, ...); int main(void) { printf(\"%d\", value()); }",
            ),
            ("one", "int value(void) { return 1; }"),
            ("two", "int value(void) { return 2; }"),
            ("weak", "__attribute__((weak)) int value(void) { return 3; }"),
            (
                "wrap",
                "int __real_value(void); int __wrap_value(void) { return __real_value() + 40; }",
            ),
        ],
    );
    folder.ok("ar rc one.a one.o; ar rc two.a two.o; cc -c two.c -o native.o");
    for (inputs, expected) in [
        ("main.o one.a two.a", "1"),
        ("main.o two.a one.a", "2"),
        ("main.o native.o one.a", "2"),
        ("main.o weak.o one.o", "1"),
        ("main.o weak.o one.a", "3"),
        ("main.o weak.o native.o", "2"),
        ("main.o one.o wrap.o -Wl,--wrap=value", "41"),
    ] {
        assert_eq!(folder.links(inputs), expected, "{inputs}");
    }
}

#[test]
fn a_member_is_still_loaded_when_its_last_call_is_inlined() {
    let noisy = "int puts(const char *); int value(void) { return 0; }
        __attribute__((constructor)) static void greet(void) { puts(\"loaded\"); }";
    let main = "int value(void); int main(void) { return value(); }";
    let folder = Folder::with_objects("", &[("main", main), ("noisy", noisy)]);
    folder.ok("ar rc noisy.a noisy.o");
    assert_eq!(folder.links("main.o noisy.a"), "loaded\n");
    assert!(!folder.calls("joined", "value"));
}

#[test]
fn what_the_dynamic_linker_can_replace_is_not_imported() {
    let main = "int twice(void), printf(const char *, ...); int value(void) { return 50; }
        int main(void) { printf(\"%d\", twice()); }";
    let twice = "int value(void); int twice(void) { return 2 * value(); }";
    let folder =
        Folder::with_objects("-fPIC", &[("main", main), ("twice", twice), ("counter", COUNTER)]);
    for (flags, expected) in [("", "100"), ("-Wl,-Bsymbolic", "2")] {
        folder.ok(&format!("wyrm cc -flto -shared {flags} twice.o counter.o -o libtwice.so"));
        assert_eq!(folder.links("main.o ./libtwice.so"), expected);
        assert_eq!(folder.calls("libtwice.so", "value"), flags.is_empty());
        let exported = folder.ok("nm -D --defined-only --just-symbols libtwice.so");
        assert_eq!(exported, "next\ntwice\nvalue\n");
    }
}

#[test]
fn what_cannot_be_followed_is_linked_as_it_is() {
    let folder = Folder::with_objects("", &[("main", MAIN), ("counter", COUNTER)]);
    folder.ok("ld -r main.o counter.o -o both.o");
    folder.ok("objcopy --weaken-symbol=value counter.o weakened.o");
    folder.ok("objcopy --add-section .source=counter.c counter.o noted.o");
    for (inputs, message) in [
        ("main.o counter.o -Wl,--defsym=other=next", "cannot follow the linker flag '--defsym"),
        ("main.o noted.o", "'noted.o' is linked as it is"),
        ("both.o", "'both.o' is linked as it is"),
        ("main.o weakened.o", "'weakened.o' is linked as it is"),
    ] {
        let said = folder.ok(&format!("wyrm cc -flto {inputs} 2>&1; ./a.out"));
        assert!(said.contains(message) && said.ends_with("12 15 1\n"), "{inputs}: {said}");
    }
}

/// A caller in a file of its own for each of eight functions.
fn many_files() -> Folder {
    let folder = Folder::with_objects("", &[("main", MAIN), ("counter", COUNTER)]);
    for n in 0..8 {
        folder.write(
            &format!("f{n}.c"),
            format!("int value(void); int f{n}(void) {{ return value() + {n}; }}"),
        );
    }
    folder.ok("wyrm cc -O2 -flto -c f?.c");
    folder
}

#[test]
fn a_rebuild_compiles_only_what_changed() {
    let folder = many_files();
    folder.ok("wyrm cc -flto *.o -o first");
    let before = folder.cache_entries();
    folder.ok("wyrm cc -flto *.o -o second; cmp first second");
    assert_eq!(folder.cache_entries(), before);

    folder.ok("sed -i 's/+ 3/* 9/' f3.c; wyrm cc -O2 -flto -c f3.c; wyrm cc -flto *.o");
    assert_eq!(folder.cache_entries().len(), before.len() + 2, "a summary and an object");
    folder.ok("sed -i 's/return 1/return 7/' counter.c; wyrm cc -O2 -flto -c counter.c");
    assert_eq!(folder.links("*.o"), "12 15 7\n");
}

#[test]
fn the_cache_survives_damage_and_concurrent_links() {
    let folder = many_files();
    folder.ok("for n in 1 2 3 4; do wyrm cc -flto *.o -o out$n & done; wait; cmp out1 out2; cmp out3 out4");
    for (index, name) in folder.cache_entries().iter().enumerate() {
        let name = format!("cache/{}", name.display());
        let mut bytes = folder.read(&name);
        let middle = bytes.len() / 2;
        match index % 3 {
            0 => bytes[middle] ^= 1,
            1 => bytes.truncate(middle),
            _ => bytes.clear(),
        }
        folder.write(&name, bytes);
    }
    folder.ok("wyrm cc -flto *.o -o again; cmp out1 again");
}

#[test]
fn the_cache_keeps_to_its_size_and_to_its_own_files() {
    let folder = many_files();
    folder.ok("mkdir cache; echo mine > cache/notes; export WYRM_CACHE_SIZE=4K; wyrm cc -flto *.o");
    let size = |name: &OsString| folder.path("cache").join(name).metadata().unwrap().len();
    let total: u64 = folder.cache_entries().iter().filter(|&it| it != "notes").map(size).sum();
    assert!((1..=4096).contains(&total), "{total}");
    assert_eq!(folder.read("cache/notes"), b"mine\n");
    folder.refuses(
        "export WYRM_CACHE_SIZE=lots; wyrm cc -flto *.o -o x",
        "WYRM_CACHE_SIZE is 'lots'",
    );

    let said = folder.ok("export WYRM_CACHE_DIR=main.c/x; wyrm cc -flto *.o 2>&1; ./a.out");
    assert!(said.contains("cannot keep compiled modules") && said.ends_with("12 15 1\n"), "{said}");
}
