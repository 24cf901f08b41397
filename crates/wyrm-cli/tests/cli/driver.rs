//! What build systems rely on: names, steps, roots, clean failures and the built-in reference.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::{Folder, WYRM};

fn with_main() -> Folder {
    let folder = Folder::new();
    folder.write("main.c", "#include <stddef.h>\nint main(void) { return 0; }\n");
    folder
}

#[test]
fn wyrm_cc_and_links_stand_for_commands() {
    let folder = with_main();
    symlink(env!("CARGO_BIN_EXE_wyrm-cc"), folder.path("any-name")).unwrap();
    for name in ["x86_64-linux-gnu-gcc", "clang-22", "opt", "wyrm-llc"] {
        symlink(WYRM, folder.path(name)).unwrap();
    }
    folder.ok("for cc in any-name x86_64-linux-gnu-gcc clang-22; do ./$cc main.c; ./a.out; rm a.out; done");
    assert!(folder.ok("./opt -S -O2 twice.ll | ./wyrm-llc").contains("twice:"));
    folder.refuses("./any-name -c absent.c", "cannot read 'absent.c'");
    folder.ok("cp any-name alone");
    folder.refuses("./alone main.c", "cannot run");
}

#[test]
fn steps_can_be_shown_and_saved() {
    let folder = with_main();
    let files = folder.file_count();
    let shown = folder.ok("wyrm cc -### main.c absent.o -o 'a\"$b' 2>&1");
    assert!(
        shown.contains("compile \"main.c\"") && shown.contains(r#" "-o" "a\"\$b" "#),
        "{shown}"
    );
    assert_eq!(folder.file_count(), files);

    folder.ok("wyrm cc -O2 -save-temps main.c; ./a.out; for step in i ll s o; do wyrm run main.$step; done");
    folder.ok("mkdir out; wyrm cc -save-temps=obj -c main.c -o out/x.o; test -s out/main.s -a ! -e out/main.o");
}

#[test]
fn a_sysroot_replaces_the_systems_headers_and_libraries() {
    let folder = Folder::new();
    folder.write(
        "use.c",
        "#include <rooted.h>\n#include <more.h>\nint f(void) { return twice(ROOTED + MORE); }\n",
    );
    folder.write("plain.c", "#include <stdio.h>\n");
    folder.ok("mkdir -p root/usr/include root/usr/lib root/opt
        echo 'int twice(int); enum { ROOTED };' > root/usr/include/rooted.h; echo '#define MORE 1' > root/opt/more.h
        wyrm cc -shared -nostdlib twice.ll -o root/usr/lib/librooted.so
        wyrm cc --sysroot root -I=/opt -shared -nostdlib use.c -lrooted -Wl,--no-undefined");
    folder.refuses("wyrm cc --sysroot=root -c plain.c", "'stdio.h' file not found");
    folder.refuses("wyrm cc --sysroot=root twice.ll", "cannot find Scrt1.o");
}

#[test]
fn files_can_be_read_before_the_source() {
    let folder = with_main();
    folder.write("first.h", "#define FIRST 1\nint first = FIRST;\n");
    assert_eq!(folder.ok("echo FIRST | wyrm cc -E -P -imacros first.h -").trim(), "1");
    folder.ok(
        "wyrm cc first.h; wyrm cc -c main.c -include-pch first.h.pch; nm main.o | grep -q first",
    );
    folder.ok("wyrm cc -c main.c -Xclang -include-pch -Xclang first.h.pch -Xclang -include -Xclang first.h");
    folder.ok("wyrm cc -c main.c -nostdinc -isystem $(wyrm cc -print-file-name=include)");
    folder.refuses("wyrm cc -c main.c -include-pch main.o", "wyrm did not write it");
}

#[test]
fn fast_math_programs_flush_subnormals() {
    let folder = Folder::new();
    folder.write("tiny.c", "volatile float x = 0x1p-126f; int main(void) { x /= 4; return *(volatile int *)&x != 0; }\n");
    folder.ok("wyrm run -ffast-math tiny.c; ! wyrm run tiny.c");
    folder.ok("! wyrm run -Ofast -mno-daz-ftz tiny.c");
    assert!(!folder.ok("wyrm cc -### -ffast-math -shared tiny.c 2>&1").contains("crtfastmath"));
}

#[test]
fn every_input_is_compiled_and_none_is_overwritten() {
    let folder = with_main();
    folder.write("one.c", "int x = first;\n");
    folder.write("other.c", "int y = second;\n");
    let errors = folder.ok("! wyrm cc -c one.c main.c other.c 2>&1; test -s main.o");
    assert!(errors.contains("'first'") && errors.contains("'second'"), "{errors}");
    folder.refuses("wyrm cc main.c -o ./main.c", "would replace 'main.c'");
    folder.refuses("wyrm cc main.c one.c", "one.c:1:9: error");
    folder.refuses("wyrm cc -x c++ main.c", "compiled by `wyrm c++`");
    folder.refuses("wyrm cc -x pascal main.c", "'ir', 'none', 'assembler'");
}

#[test]
fn an_interrupted_link_leaves_no_file() {
    let folder = with_main();
    folder.write("slow-ld", "#!/bin/sh\necho half > program; echo started; exec sleep 60\n");
    folder.ok("chmod +x slow-ld");
    let files = folder.file_count();
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let mut command = Command::new("env");
        command.args([
            "--default-signal",
            WYRM,
            "cc",
            "--ld-path=./slow-ld",
            "main.c",
            "-o",
            "program",
        ]);
        let command = command.env("TMPDIR", folder.0.path()).current_dir(&folder.0);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        assert!(fs::exists(folder.path("program")).unwrap());
        folder.ok(&format!("kill -{signal} {}", child.id()));
        assert_eq!((child.wait().unwrap().signal(), folder.file_count()), (Some(signal), files));
    }
}

#[test]
fn an_interrupted_write_leaves_no_file() {
    let folder = Folder::new();
    folder.write("large.c", "char bytes[100000] = {1};\n");
    let files = folder.file_count();
    assert!(!folder.shell("ulimit -c 0; ulimit -f 8; wyrm cc -c large.c").status.success());
    assert_eq!(folder.file_count(), files);
}

#[test]
fn the_reference_lists_the_flags() {
    let folder = Folder::new();
    let help = folder.ok("wyrm cc --help");
    assert!(help.contains("\nHardening:\n") && help.contains("-fno-stack-protector"));
    assert!(help.lines().all(|line| line.len() <= 100) && !help.contains("-m32"));
    assert!(folder.ok("wyrm manual").contains("\\fB\\-\\-sysroot=DIR\\fR"));

    folder.ok("wyrm completions bash > completions");
    for (line, offers) in [
        ("wyrm-cc -std=gnu1", "gnu11 gnu17"),
        ("wyrm llc -reloc", "-relocation-model=static -relocation-model=pic"),
        ("wyrm o", "opt"),
    ] {
        let script = format!(
            ". ./completions; COMP_LINE='{line}' COMP_POINT=99 COMP_WORDS=({line}) COMP_CWORD={}
            _wyrm $COMP_WORDS; echo ${{COMPREPLY[*]}}",
            line.matches(' ').count()
        );
        folder.write("try", script);
        assert_eq!(folder.ok("bash try").trim(), offers);
    }
    folder.refuses("wyrm completions csh", "unknown shell 'csh'");
}

#[test]
fn fast_math_can_be_taken_back() {
    let folder = Folder::new();
    folder.write("f.c", "float f(float a, float b, float c) { return a * b + c; }\n");
    let is_fast =
        |flags: &str| folder.ok(&format!("wyrm cc -E -dM f.c {flags}")).contains("__FAST_MATH__");
    assert!(is_fast("-O2 -Ofast") && !is_fast("-Ofast -O2"));
    assert!(is_fast("-ffast-math -Ofast -O2") && is_fast("-Ofast -ffast-math -O2"));
    let fuses = |flags: &str| {
        folder.ok(&format!("wyrm cc -O2 -mfma -S f.c -o - {flags}")).contains("fmadd")
    };
    assert!(fuses("-fno-fast-math") && !fuses("-ffp-contract=off -fno-fast-math"));
}

#[test]
fn excess_precision_can_be_turned_off() {
    let folder = Folder::new();
    folder.write("half.c", "_Float16 a = 2048; int main(void) { return a + 1 - a == 0; }\n");
    folder.ok("wyrm run half.c; ! wyrm run -fexcess-precision=16 half.c");
}

#[test]
fn a_library_can_take_the_address_of_an_export_that_is_promised_to_stay() {
    let folder = Folder::new();
    folder.write("own.ll", "define dso_local ptr @f() {\n  ret ptr @f\n}\n");
    folder.ok("wyrm cc -shared own.ll");
}
