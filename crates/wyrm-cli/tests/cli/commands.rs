//! The commands, on IR and on C.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::{Folder, WYRM};

#[test]
fn run_passes_arguments_and_the_status_and_leaves_nothing() {
    let folder = Folder::new();
    folder.greets("wyrm run greet.ll twice.ll --");
    assert_eq!(folder.file_count(), 2);
}

#[test]
fn cc_links_every_kind_of_executable() {
    let folder = Folder::new();
    for flags in ["", "-O2 -no-pie", "-Os -static", "-O3 -static-pie -fverify"] {
        folder.ok(&format!("wyrm cc {flags} greet.ll twice.ll"));
        folder.greets("./a.out");
    }
}

#[test]
fn cc_links_objects_archives_and_shared_libraries() {
    let folder = Folder::new();
    folder.ok("wyrm cc -c greet.ll twice.ll; ar rc libstatic.a twice.o");
    folder.ok("wyrm cc -shared twice.ll -o libshared.so; wyrm cc -r greet.o twice.o -o both.o");
    for inputs in ["greet.o -L. -lstatic", "greet.o -L . -l shared '-Wl,-rpath,$ORIGIN'", "both.o"]
    {
        folder.ok(&format!("wyrm cc {inputs} -o program"));
        folder.greets("./program");
    }
}

#[test]
fn a_link_named_cc_is_the_compiler_and_does_not_call_itself() {
    let folder = Folder::new();
    symlink(WYRM, folder.path("cc")).unwrap();
    folder.ok("PATH=\"$PWD:$PATH\" cc greet.ll twice.ll");
    folder.greets("./a.out");
}

#[test]
fn assembly_is_accepted_by_the_system() {
    let folder = Folder::new();
    folder.ok("wyrm llc twice.ll; wyrm cc -O2 -S greet.ll; cc greet.s twice.s");
    folder.greets("./a.out");
}

#[test]
fn opt_runs_only_the_passes_that_it_is_given() {
    let folder = Folder::new();
    assert!(folder.ok("wyrm opt -S twice.ll").contains("add i32"));
    for flags in ["-O2", "--passes=instcombine", "-passes 'function(sroa,instsimplify)'"] {
        assert!(!folder.ok(&format!("wyrm opt -S {flags} < twice.ll")).contains("add i32"));
    }
    assert_eq!(folder.ok("wyrm opt -O2 -disable-output twice.ll"), "");
    assert_eq!(
        folder.ok("wyrm opt -S -O2 twice.ll"),
        folder.ok("wyrm cc -O2 -S -emit-llvm twice.ll -o -")
    );
}

#[test]
fn bitcode_is_written_unless_text_is_asked_for() {
    let folder = Folder::new();
    let text = folder.ok("wyrm opt -S -O2 twice.ll");
    assert_eq!(folder.ok("wyrm opt -O2 twice.ll | wyrm opt -S"), text);
    assert_eq!(folder.ok("wyrm cc -O2 -c -emit-llvm twice.ll && head -c2 twice.bc"), "BC");
    assert_eq!(folder.ok("wyrm opt -S twice.bc"), text);
}

#[test]
fn reports_go_to_standard_error() {
    let folder = Folder::new();
    assert!(folder.ok("wyrm cc -O2 -c twice.ll -ftime-report 2>&1").contains("regalloc"));
    let trace = folder.ok("wyrm opt -passes=sroa -print-after-all -disable-output twice.ll 2>&1");
    assert!(trace.contains("IR after sroa on @twice") && trace.contains("mul i32"));
}

#[test]
fn flags_for_c_source_change_nothing() {
    let folder = Folder::new();
    folder.ok("wyrm cc -c twice.ll -o plain.o");
    folder
        .ok("wyrm cc -c twice.ll -I x -DA=1 -std=c11 -Wall -w -g -fno-strict-aliasing -flto=thin");
    assert_eq!(folder.read("plain.o"), folder.read("twice.o"));
    assert!(folder.ok("wyrm cc -c twice.ll -fstack-protector-strong 2>&1").contains("warning"));
}

#[test]
fn odd_paths_and_response_files_work() {
    let folder = Folder::new();
    folder.write("-é $x.ll", folder.read("twice.ll"));
    folder.write("outer", "\u{feff}-O1 '@inner file'\r\n");
    folder.write("inner file", "-o \"my program\" greet.ll -- -é\\ $x.ll");
    folder.ok("wyrm cc @outer");
    folder.greets("'./my program'");
}

#[test]
fn devices_are_written_to_and_not_replaced() {
    let folder = Folder::new();
    symlink("/dev/null", folder.path("null")).unwrap();
    symlink("/dev/full", folder.path("full")).unwrap();
    folder.ok("wyrm cc -c twice.ll -o null");
    assert_eq!(fs::read_link(folder.path("null")).unwrap(), Path::new("/dev/null"));
    folder.refuses("wyrm cc -c twice.ll -o full", "cannot write 'full'");
    folder.refuses("wyrm opt -S twice.ll > full", "cannot write to standard output");
}

/// Enough functions, calling each other, that every phase has work for several threads.
fn large_module() -> String {
    let function = |n: usize| {
        let steps = (1..60).map(|i| {
            format!(
                "  %v{i} = mul i32 %v{}, {}\n  store volatile i32 %v{i}, ptr @g\n",
                i - 1,
                n + i
            )
        });
        let call = format!("  %r = call i32 @f{}(i32 %v59)\n", n / 3);
        format!(
            "define i32 @f{n}(i32 %v0) {{\n{}{call}  ret i32 %r\n}}\n",
            steps.collect::<String>()
        )
    };
    "@g = global i32 0\n".to_owned() + &(0..200).map(function).collect::<String>()
}

#[test]
fn the_number_of_threads_does_not_change_the_output() {
    let folder = Folder::new();
    folder.write("large.ll", large_module());
    let object = |threads| {
        folder.ok(&format!("wyrm cc -O2 -c large.ll -fthreads={threads}"));
        folder.read("large.o")
    };
    assert!(object(1) == object(5));
}

#[test]
fn job_slots_are_given_back() {
    let folder = Folder::new();
    folder.write("large.ll", large_module());
    let left = folder.ok("mkfifo slots; exec 9<>slots; printf abc >&9
        unset CARGO_MAKEFLAGS; export MAKEFLAGS=\"-j4 --jobserver-auth=fifo:$PWD/slots\"
        wyrm cc -c large.ll
        timeout 5 head -c 3 <&9");
    assert_eq!(left.len(), 3);
}

#[test]
fn help_and_version_are_printed() {
    let folder = Folder::new();
    assert!(folder.ok("wyrm --version").starts_with("wyrm 0."));
    assert!(folder.ok("wyrm --help").contains("llc"));
    for command in ["cc", "opt", "llc", "run"] {
        assert!(folder.ok(&format!("wyrm {command} --help")).contains("-fthreads=N"));
    }
}

#[test]
fn bad_command_lines_are_refused() {
    let folder = Folder::new();
    folder.write("loop", "@loop");
    for (line, message) in [
        ("wyrm link", "unknown command 'link'"),
        ("wyrm cc -c", "no input files"),
        ("wyrm cc -c twice.ll -o", "'-o' needs a value"),
        ("wyrm cc -c twice.ll -fverfy", "did you mean '-fverify'?"),
        ("wyrm llc twice.ll -filetyp=obj", "did you mean '-filetype=obj'?"),
        ("wyrm cc -c twice.ll -Oq", "unsupported value 'q' for '-O'"),
        ("wyrm cc -c twice.ll -fthreads=0", "unsupported value '0' for '-fthreads='"),
        ("wyrm cc -c twice.ll -fsanitize=address", "unsupported option '-fsanitize=address'"),
        (
            "wyrm cc -c twice.ll --target=aarch64-apple-darwin",
            "`aarch64-apple-darwin` is not supported",
        ),
        ("wyrm llc twice.ll -mattr=+avx512f", "the processor feature `+avx512f`"),
        ("wyrm cc -c twice.ll -march=x86-64-v4", "does not support AVX-512"),
        ("wyrm cc -c twice.ll -mpopcnt -mfrobnicate", "unknown option '-mfrobnicate'"),
        ("wyrm cc -c twice.ll -mpopcont", "did you mean '-mpopcnt'?"),
        ("wyrm cc -c twice.ll -mno-redzone", "did you mean '-mno-red-zone'?"),
        ("wyrm cc -c twice.ll -Werror -Wno-shadwo", "did you mean '-Wno-shadow'?"),
        ("wyrm opt -S twice.ll -passes=frobnicate", "the pass `frobnicate` is not supported"),
        ("wyrm cc -S -emit-llvm twice.ll", "would replace 'twice.ll'"),
        ("wyrm cc -c main.cpp", "compiled by `wyrm c++`"),
        ("wyrm cc -c absent.ll", "cannot read 'absent.ll'"),
        ("wyrm cc -c greet.ll twice.ll -o both.o", "several inputs"),
        ("wyrm cc -c twice.ll -o absent/twice.o", "cannot write 'absent/twice.o'"),
        ("wyrm cc @absent", "response file 'absent'"),
        ("wyrm cc @loop", "includes itself"),
        ("wyrm cc greet.ll", "twice"),
        ("wyrm cc twice.ll -fuse-ld=absent", "cannot find the linker 'ld.absent'"),
    ] {
        folder.refuses(line, message);
    }
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let folder = Folder::new();
    folder.write("bad.ll", "define i32 @f() {\n  ret i32 %absent\n}\n");
    folder.write("bad.bc", b"BC\xc0\xde\x35\x14\0\0\xff\xff\0\0\0\0\0\0");
    folder.refuses("wyrm cc -c bad.ll", "bad.ll:2:11: error: `%absent` is not defined");
    folder.refuses("wyrm llc < bad.ll", "<stdin>:2:11: error:");
    folder.refuses("wyrm run bad.bc", "bad.bc: error: at bit 32: the bitcode ends too early");
}

#[test]
fn c_is_compiled_with_its_flags_and_dependencies() {
    let folder = Folder::new();
    folder.write("a $#.h", "#define FROM_HEADER 1\n");
    folder.write("main.c", "#include \"a $#.h\"\n#include <stdio.h>\nint main(void) { printf(\"%d %s\", FROM_HEADER + N, __DATE__); }\n");
    folder.write("build.cfg", "# -DN=9\n-DN=1 \\\n -UN\n");
    let build = "SOURCE_DATE_EPOCH=86400 wyrm cc -DN=2 --config=build.cfg -MMD -MP main.c -o main";
    assert_eq!(folder.ok(&format!("{build} && ./main")), "3 Jan  2 1970");
    assert_eq!(folder.read("main.d"), b"main: main.c a\\ $$\\#.h\na\\ $$\\#.h:\n");
    assert_eq!(folder.ok("echo '__wyrm__ __clang_major__' | wyrm cc -E -P -").trim(), "1 22");
    assert!(folder.ok("wyrm cc --version").starts_with("wyrm clang version 22.1.0 (wyrm 0."));
}

#[test]
fn c_faults_are_reported_with_their_place() {
    let folder = Folder::new();
    folder.write("bad.c", "int f(void) {\n  return missing;\n}\n");
    folder.write("good.c", "int x;\n");
    folder.refuses("wyrm cc -c -MD bad.c", "bad.c:2:10: error:");
    folder.refuses("wyrm cc -c good.c -Werror -Wnonsense", "unknown warning option '-Wnonsense'");
    folder.refuses("wyrm cc -c good.c -fsanitize=null", "-fsanitize-trap");
    folder.ok("wyrm cc -fsyntax-only good.c -Werror -Wall -Wno-cast-align -Wframe-larger-than=99");
}

#[test]
fn c_compiles_to_the_same_bytes_on_any_number_of_threads() {
    let folder = Folder::new();
    let function = |n| {
        format!(
            "struct s{n} {{ int a; }}; int f{n}(struct s{n} *p) {{ return p->a + \"{n}\"[p->a]; }}\n"
        )
    };
    folder.write("many.c", (0..200).map(function).collect::<String>());
    for output in ["-c", "-S -emit-llvm"] {
        folder.ok(&format!(
            "for n in 1 4; do wyrm cc -O2 {output} -fthreads=$n many.c -o $n.out; done"
        ));
        assert!(folder.read("1.out") == folder.read("4.out"));
    }
}

#[test]
fn assembly_files_are_preprocessed_and_linked() {
    let folder = Folder::new();
    let source = "# It's a comment.\n#ifdef __ASSEMBLER__\n.globl main\nmain: mov $STATUS, %eax\nret\n#endif\n";
    folder.write("main.S", source);
    assert_eq!(folder.ok("wyrm cc -DSTATUS=7 -Wa,--noexecstack main.S; ./a.out || echo $?"), "7\n");
    folder.ok(
        r#"test -f "$(wyrm cc -print-libgcc-file-name)" -a -x "$(wyrm cc -print-prog-name=ld)""#,
    );
}
