//! The tools for finding a fault: `stress`, `reduce`, `-opt-bisect-limit` and the reproducer.

use std::os::unix::fs::symlink;

use crate::{Folder, WYRM};

/// Tests and reproducers call wyrm by its name.
fn folder_with_wyrm() -> Folder {
    let folder = Folder::new();
    symlink(WYRM, folder.path("wyrm")).unwrap();
    folder
}

#[test]
fn a_random_program_depends_on_its_seed_and_not_on_the_level() {
    let folder = Folder::new();
    assert_eq!(folder.ok("wyrm stress --seed 1"), folder.ok("wyrm stress --seed=1"));
    assert_ne!(folder.ok("wyrm stress --seed 1"), folder.ok("wyrm stress --seed 2"));
    for seed in 0..4 {
        let run = |level| {
            folder.ok(&format!(
                "wyrm stress --seed {seed} -o it.ll; wyrm cc {level} -fverify it.ll; ./a.out"
            ))
        };
        assert_eq!(run("-O0"), run("-O2"));
    }
    folder.refuses("wyrm stress --seed x", "unsupported value 'x' for '--seed'");
    folder.refuses("wyrm stress --functions 0", "1 to 10000");
}

#[test]
fn reducing_keeps_only_what_the_test_looks_for() {
    let folder = Folder::new();
    folder.write("in.c", "struct point { long x, y; } origin; int puts(const char *); static int count;
        long walk(struct point *p, int n) {
          while (n--) switch (p->x & 3) { case 0: puts(\"zero\"); break; case 1: p->y ^= count++ * 12345L; default: p++; }
          return p->y;
        }
        int main(void) { return walk(&origin, 2); }");
    let log = folder.ok("wyrm cc -g -S -emit-llvm in.c; wyrm reduce in.ll --test \"grep 'mul.*%.*12345'\" -o 'it is.ll' 2>&1");
    assert!(log.contains("'it is.ll' has 1 function, 2 instructions"), "{log}");
    let reduced = folder.ok("wyrm opt -S 'it is.ll'");
    assert!(reduced.contains("mul i64 %0, 12345") && !reduced.contains('!'), "{reduced}");
}

#[test]
fn reducing_outlasts_candidates_that_never_end() {
    let folder = Folder::new();
    folder.ok("wyrm reduce twice.ll --test='f() { grep -q add \"$1\" || sleep 100; }; f' --timeout 0.2 -o out.ll 2> log");
    assert!(folder.ok("cat out.ll").contains("add"));
}

#[test]
fn reducing_refuses_what_cannot_work() {
    let folder = Folder::new();
    folder.write("bad.ll", "define");
    folder.refuses(
        "wyrm reduce twice.ll --test 'echo no; false' -o out.ll",
        "does not succeed on the input\nno",
    );
    folder.refuses("wyrm reduce twice.ll --test true -o twice.ll", "would replace");
    folder.refuses("wyrm reduce twice.ll -o out.ll", "--test");
    folder.refuses("wyrm reduce bad.ll --test true -o out.ll", "bad.ll:1:1: error");
}

#[test]
fn the_limit_of_a_bisection_decides_the_last_rewrite() {
    let folder = Folder::new();
    folder.write("in.c", "static int same(int a, int b) { return a - b + b; } int f(int a, int b) { return same(a, b); }");
    let compile = |limit: i32| {
        folder.ok(&format!(
            "wyrm cc -O2 -fverify -mllvm -opt-bisect-limit={limit} -S -emit-llvm in.c -o - 2> log"
        ))
    };
    assert_eq!(compile(-1), folder.ok("wyrm cc -O2 -S -emit-llvm in.c -o -"));
    let log = folder.ok("cat log");
    for (step, before) in [("rule add-sub on @same", " sub "), ("inlining of @same on @f", "call ")]
    {
        let line = log.lines().find(|it| it.ends_with(step)).expect(&log);
        let number: i32 = line.split(['(', ')']).nth(1).unwrap().parse().unwrap();
        assert!(
            !compile(number).contains(before) && compile(number - 1).contains(before),
            "{step}"
        );
        assert!(folder.ok("cat log").contains(&format!("NOT running ({number}) {step}")));
    }
}

#[test]
fn a_program_is_right_wherever_a_bisection_stops() {
    let folder = Folder::new();
    let expected = folder.ok("wyrm stress --functions 2 -o it.ll; wyrm cc -O2 -opt-bisect-limit=-1 it.ll 2> log; ./a.out");
    let steps = folder.ok("cat log").lines().count();
    for limit in (0..steps).step_by(steps / 8) {
        let line = format!("wyrm cc -O2 -fverify -opt-bisect-limit={limit} it.ll 2> log; ./a.out");
        assert_eq!(folder.ok(&line), expected);
    }
}

#[test]
fn an_internal_error_names_its_place_and_can_be_repeated_and_reduced() {
    let folder = folder_with_wyrm();
    let done = folder.shell("wyrm opt -S -passes=sroa,trigger-crash-function -o out.ll < twice.ll");
    let (message, place) =
        (String::from_utf8_lossy(&done.stderr), "in `trigger-crash-function` on @twice");
    assert!(done.status.code() == Some(1) && message.contains(place), "{message}");
    assert!(message.contains("a reproducer is in") && !folder.path("out.ll").exists());

    let again = folder.ok("export PATH=$PWD:$PATH; cd wyrm-reproducer-*; ! sh run.sh 2>&1
        wyrm reduce input.ll --test '! sh run.sh' -o reduced.ll 2>&1; ls -d ../wyrm-* | wc -l");
    assert!(
        again.contains(place) && again.ends_with("\n1\n") && again.contains(", 1 instruction,"),
        "{again}"
    );
}
