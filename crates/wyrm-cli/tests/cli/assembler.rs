//! Assembly files and inline assembly, where more than one file or a flag is involved.

use crate::Folder;

#[test]
fn flags_reach_the_assembler() {
    let folder = Folder::new();
    folder.ok("mkdir inc");
    folder.write(
        "inc/return.inc",
        ".macro give what\nmovzbl \\what(%rip), %eax\nadd $BIAS, %eax\nret\n.endm",
    );
    folder.write("inc/bytes", [9, 40, 9]);
    folder.write(
        "main.s",
        ".include \"return.inc\"\n.globl main\nmain: give data\ndata: .incbin \"bytes\", 1, 1\n",
    );
    for flags in ["-Wa,-Iinc,--defsym,BIAS=2", "-Iinc -Xassembler --defsym -Xassembler BIAS=1+1"] {
        assert_eq!(folder.ok(&format!("wyrm cc {flags} main.s; ./a.out || echo $?")), "42\n");
    }
    folder.refuses("wyrm cc -c main.s", "main.s:1:1: error: cannot find the file 'return.inc'");
    folder.refuses("wyrm cc -c -Wa,--32 main.s", "no option '--32'");

    folder.write("old.s", ".warning \"old\"\n");
    assert!(folder.ok("wyrm cc -c old.s 2>&1").starts_with("old.s:1:1: warning: old"));
    folder.ok(
        "wyrm cc -c -Wa,--no-warn,--execstack old.s; readelf -SW old.o | grep 'GNU-stack.* X '",
    );
    folder.refuses("wyrm cc -c -Wa,--fatal-warnings old.s -o new.o", "error: old");
}

#[test]
fn a_debugger_is_shown_the_lines_before_preprocessing() {
    let folder = Folder::new();
    folder.write("body.h", "\n\nnop\n");
    folder.write("f.S", "#define LEAVE ret\n/* one\ntwo */\nf: cld\n#include \"body.h\"\nLEAVE\n");
    for flag in ["-gdwarf-4", "-g"] {
        let places = folder.ok(&format!("wyrm cc {flag} -c f.S; addr2line -s -e f.o 0 1 2"));
        assert_eq!(places, "f.S:4\nbody.h:3\nf.S:6\n");
    }
}

#[test]
fn faults_are_placed_in_the_source() {
    let folder = Folder::new();
    for (name, source, message) in [
        ("a.S", "#define X bogus\n\n  X\n", "a.S:3:3: error: unsupported instruction 'bogus'"),
        ("b.c", "void f(void) {\n  __asm__(\"bogus\");\n}", "b.c:2:3: error: in assembly"),
        ("c.c", "void f(void) {\n  __asm__(\"name: bogus\");\n}", "c.c:2:8: error: unsupported"),
        ("d.c", "int x;\n__asm__(\"nop\\n bogus\");", "d.c:3:2: error: unsupported"),
        (
            "e.c",
            "void f(int x) {\n  __asm__(\"\" :: \"i\"(x));\n}",
            "e.c:2:3: error: in assembly: operand 0",
        ),
    ] {
        folder.write(name, source);
        folder.refuses(&format!("wyrm cc -c {name}"), message);
    }
}

#[test]
fn intel_syntax_is_read_and_printed() {
    let folder = Folder::new();
    folder.write(
        "main.c",
        r#"int si = 30, offset = 10;
           int main(void) {
               int sum;
               __asm__("mov %0, %1\n add %0, %2\n {addl %3, %0|add %0, %3}" : "=&r"(sum) : "m"(si), "r"(offset), "i"(2));
               return sum;
           }"#,
    );
    for build in ["wyrm cc -masm=intel main.c", "wyrm cc -masm=intel -S main.c; wyrm cc main.s"] {
        assert_eq!(folder.ok(&format!("{build}; ./a.out || echo $?")), "42\n");
    }
}

#[test]
fn warnings_and_included_files_are_reported_from_every_kind_of_source() {
    let folder = Folder::new();
    folder.write("bytes", [1]);
    folder.write("old.inc", ".warning \"old\"\n.incbin \"bytes\"\n");
    for (name, source) in [
        ("a.s", ".include \"old.inc\"\n"),
        ("a.S", ".include \"old.inc\"\n"),
        ("a.c", r#"void f(void) { __asm__(".include \"old.inc\""); }"#),
    ] {
        folder.write(name, source);
        assert_eq!(
            folder.ok(&format!("wyrm cc -MMD -c {name} 2>&1; cat a.d")),
            format!("old.inc:1:1: warning: old\na.o: {name} bytes old.inc\n")
        );
    }
    folder.refuses("wyrm cc -c a.s -Wa,--defsym", "needs a value");
}

#[test]
fn a_named_section_suits_what_is_put_in_it() {
    let folder = Folder::new();
    folder.write(
        "main.c",
        r#"[[gnu::section(".data.own")]] _Thread_local int own = 40;
           [[gnu::section(".text.counter")]] int counter = 1;
           int main(void) { return own + ++counter; }"#,
    );
    let sections = folder.ok("wyrm cc -c main.c; readelf -SW main.o");
    for (name, flags) in [(".data.own", " WAT "), (".text.counter", " WA ")] {
        assert!(sections.lines().any(|it| it.contains(name) && it.contains(flags)), "{sections}");
    }
}
