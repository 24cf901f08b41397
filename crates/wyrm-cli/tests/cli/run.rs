//! `wyrm run`, which behaves as the linked program would.

use crate::Folder;

/// With `-v`, it says when it turns to the linker.
#[track_caller]
fn run(folder: &Folder, arguments: &str) -> (String, bool) {
    let done = folder.shell(&format!("wyrm run -v {arguments}"));
    let messages = String::from_utf8_lossy(&done.stderr);
    assert!(done.status.success(), "{arguments}: {}\n{messages}", done.status);
    (String::from_utf8_lossy(&done.stdout).into_owned(), messages.contains("--eh-frame-hdr"))
}

#[test]
fn a_program_has_the_whole_c_runtime_without_a_linker() {
    let folder = Folder::new();
    folder.write("runtime.c", include_str!("../data/runtime.c"));
    let linked = folder.ok("wyrm cc -O2 runtime.c -lm; ./a.out -x word");
    assert!(linked.ends_with("at exit 5\ndestructor\n"), "{linked}");
    for flags in
        ["", "-O0 -g", "-lm -lpthread -ldl -lc", "-fcommon -fstack-protector-all -fcf-protection"]
    {
        assert_eq!(run(&folder, &format!("{flags} runtime.c -- -x word")), (linked.clone(), false));
    }
}

#[test]
fn a_program_can_wrap_the_c_library_and_outlive_its_main_thread() {
    let folder = Folder::new();
    folder.write(
        "main.c",
        r#"#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
__asm__(".symver old_realpath, realpath@GLIBC_2.2.5");
char *old_realpath(const char *, char *);
int atoi(const char *text) { return 1 + ((int (*)(const char *))dlsym(RTLD_NEXT, "atoi"))(text); }
static pthread_t first, second;
static void *outlive(void *text) {
  pthread_join(first, &text);
  printf("%d %d", atoi(text), !old_realpath("/", 0));
  return 0;
}
int main(void) {
  first = pthread_self();
  pthread_create(&second, 0, outlive, 0);
  pthread_exit("41");
}"#,
    );
    assert_eq!(run(&folder, "main.c"), ("42 1".into(), false));
}

#[test]
fn a_program_inherits_signals_and_streams() {
    let folder = Folder::new();
    folder.write(
        "main.c",
        r#"#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
int main(void) {
  stack_t stack;
  sigaltstack(0, &stack);
  int ignores = signal(SIGPIPE, SIG_DFL) == SIG_IGN;
  printf("%d %d %d", ignores, fcntl(0, F_GETFD) < 0, stack.ss_flags != SS_DISABLE);
}"#,
    );
    for flags in ["", "-no-pie"] {
        assert_eq!(folder.ok(&format!("wyrm run {flags} main.c")), "0 0 0");
        assert_eq!(folder.ok(&format!("trap '' PIPE; wyrm run {flags} main.c <&-")), "1 1 0");
    }
}

#[test]
fn objects_archives_and_shared_libraries_are_loaded() {
    let folder = Folder::new();
    folder.write(
        "main.c",
        "int f(void); extern _Thread_local int n; int main(void) { return f() + n != 42; }",
    );
    folder.write("f.c", "int g(void); int f(void) { return g(); }");
    folder.write("g.c", "_Thread_local int n = 1; int g(void) { return 39 + ++n - 1; }");
    folder.write("libscript.so", "INPUT(f.a -lg)");
    folder.ok("cc -fPIC -O2 -c f.c g.c; ar rc libboth.a g.o f.o; ar rc f.a f.o; cc -shared g.o -o libg.so");
    for inputs in [
        "f.c g.c",
        "f.o g.o",
        "libboth.a",
        "-L. -lboth",
        "f.c libg.so",
        "f.o -L . -l g",
        "-L. -lscript",
    ] {
        assert_eq!(run(&folder, &format!("main.c {inputs}")), (String::new(), false), "{inputs}");
    }
    folder.refuses("wyrm run main.c g.c", "undefined symbol 'f', which 'main.c' uses");
    folder.refuses("wyrm run main.c f.c g.c g.o", "is defined in both 'g.c' and 'g.o'");
    folder.refuses("wyrm run main.c -lnothing", "cannot find the library 'nothing'");
    folder.refuses("wyrm run g.c", "no function 'main'");
}

#[test]
fn what_only_a_linker_can_do_goes_to_one() {
    let folder = Folder::new();
    folder.write("plain.c", "int main(void) { return 0; }");
    folder.write("local.c", "_Thread_local int n; int main(void) { return n; }");
    folder.write(
        "allocator.c",
        "#include <string.h>
        static _Alignas(16) char heap[1 << 16]; static size_t used;
        void *malloc(size_t size) { used += (size + 15) & -16; return heap + sizeof heap - used; }
        void free(void *block) {}
        int main(int argc, char **argv) { char *volatile copy = strdup(*argv); return !used; }",
    );
    folder.write("hook.c", "int hook(void) { return 1; } int call(void) { return hook(); }");
    folder.write(
        "own.c",
        "int call(void); int hook(void) { return 0; } int main(void) { return call(); }",
    );
    folder.ok("wyrm cc -c local.c; cc -shared -fPIC hook.c -o hook.so");
    for arguments in
        ["plain.c -static", "plain.c -Wl,-z,now", "local.o", "-O0 allocator.c", "own.c ./hook.so"]
    {
        assert_eq!(run(&folder, arguments), (String::new(), true), "{arguments}");
    }
}

#[test]
fn a_script_gets_the_arguments_after_its_name() {
    let folder = Folder::new();
    let body = "#include <stdio.h>\nint main(int argc, char **argv) { while (*argv) printf(\"%s%s\", *argv++, GAP); }";
    folder.write("direct.txt", format!("#!./wyrm run -O1 -DGAP=\",\"\n{body}"));
    folder.write("found.txt", format!("#!/usr/bin/env -S ./wyrm run\n#define GAP \";\"\n{body}"));
    // A file that this process has had open for writing may be busy in a child of another test.
    folder.ok(
        "ln -s \"$WYRM\" wyrm; cp direct.txt direct; cp found.txt found.c; chmod +x direct found.c",
    );
    assert_eq!(folder.ok("./direct -O2 a.c --help -- x"), "./direct,-O2,a.c,--help,--,x,");
    assert_eq!(folder.ok("./found.c 'a b'; wyrm run found.c -- c"), "./found.c;a b;found.c;c;");
    folder.ok(r"printf '#!./wyrm run\r\nint main(void) {}\r\n' > crlf; chmod +x crlf; ./crlf");
}

#[test]
fn perf_is_told_the_names_of_functions() {
    let folder = Folder::new();
    folder.write("pid.c", "#include <stdio.h>\n#include <unistd.h>\nint main(void) { printf(\"%d %lx \", getpid(), (long)main); }");
    let printed = folder.ok("wyrm run -fperf-map pid.c");
    let (process, address) = printed.split_once(' ').unwrap();
    let path = format!("/tmp/perf-{process}.map");
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    assert!(map.lines().any(|line| line.starts_with(address) && line.ends_with(" main")), "{map}");
}
