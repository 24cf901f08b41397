//! What loaded code can reach, and what happens when it comes and goes.

use std::ffi::c_void;
use std::sync::Mutex;

use wyrm::jit::Code;
use wyrm::{ErrorKind, Jit};

#[track_caller]
fn load(jit: &Jit, source: &str) -> Code {
    unsafe { jit.compile("test.c", source) }.unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn call(code: &Code, name: &str) -> i32 {
    unsafe { code.function::<fn() -> i32>(name).unwrap().call() }
}

#[test]
fn symbols_come_from_the_newest_live_module() {
    let jit = Jit::new();
    let first = load(&jit, "int n = 1; int next(void) { return n++; }");
    let user = "extern int n; int next(void); int f(void) { return 10 * next() + 0 * n; }";
    let early = load(&jit, user);
    let second = load(&jit, "int n; int next(void) { return 7; }");
    assert_eq!(call(&load(&jit, user), "f"), 70);
    drop(second);
    assert_eq!(call(&load(&jit, user), "f"), 10);
    drop(first);
    assert_eq!(call(&early, "f"), 20);
    drop(early);
    let error = unsafe { jit.compile("late.c", user) }.unwrap_err();
    assert_eq!(
        (error.kind, &*error.message),
        (ErrorKind::Symbol, "undefined symbol 'next', which 'late.c' uses")
    );
}

#[test]
fn the_host_is_reached_at_any_distance() {
    static LIMIT: i32 = 40;
    extern "C" fn two() -> i32 {
        2
    }
    let jit = Jit::new();
    jit.define("limit", (&raw const LIMIT).cast());
    jit.define("two", two as *const c_void);
    let code = load(
        &jit,
        "extern int limit, absent __attribute__((weak)); int two(void); int (*pointer)(void) = two;
        int f(void) { return limit + two() + (pointer != two) + (&absent != 0); }",
    );
    assert!(code.symbol("f").unwrap().addr().get().abs_diff(two as *const () as usize) > 1 << 32);
    assert_eq!(call(&code, "f"), 42);
}

#[test]
fn helper_routines_and_the_math_library_are_there() {
    let code = load(
        &Jit::new(),
        "#include <math.h>
        volatile __int128 wide = (__int128)9 << 70; volatile __float128 quad = 1.5; volatile double eight = 8;
        int f(void) { return wide / (wide / 3) * 100 + (int)(quad * 4) * 10 + (int)round(cbrt(eight)); }",
    );
    assert_eq!(call(&code, "f"), 362);
}

#[test]
fn types_are_checked() {
    let code = load(
        &Jit::new(),
        "int n; char f(int n, double *p) { return n + *p; } static int g(void) { return 0; }",
    );
    assert_eq!(
        unsafe { code.function::<fn(i32, *const f64) -> i8>("f").unwrap().call(0x1fe, &1.0) },
        -1
    );
    let message = |name| code.function::<fn() -> i32>(name).err().unwrap().message;
    assert_eq!(message("f"), "'f' has the type fn(i32, ptr) -> i8, and not fn() -> i32");
    assert!(
        message("n").contains("not known to be a function") && message("g").contains("no function")
    );
}

#[test]
fn constructors_and_destructors_run_in_order() {
    static EVENTS: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn note(event: i32) {
        EVENTS.lock().unwrap().push(event);
    }
    let jit = Jit::new();
    jit.define("note", note as *const c_void);
    let code = load(
        &jit,
        "#include <stdlib.h>
        void note(int);
        static void last(void) { note(4); }
        __attribute__((constructor)) static void c(void) { note(3); atexit(last); }
        __attribute__((constructor(1000))) static void b(void) { note(2); }
        __attribute__((constructor(200))) static void a(void) { note(1); }
        __attribute__((destructor(200))) static void z(void) { note(6); }
        __attribute__((destructor)) static void y(void) { note(5); }",
    );
    assert_eq!(*EVENTS.lock().unwrap(), [1, 2, 3]);
    drop(code);
    assert_eq!(*EVENTS.lock().unwrap(), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn each_thread_has_its_own_variables() {
    let jit = Jit::new();
    let owner = load(
        &jit,
        "_Thread_local _Alignas(256) int n = 5; _Thread_local int zero; int bump(void) { return n++ + zero++; }",
    );
    let user = load(
        &jit,
        "extern _Thread_local int n; static _Thread_local int own = 100; int peek(void) { return own++ + n; }",
    );
    let work = || {
        assert_eq!(
            [call(&owner, "bump"), call(&owner, "bump"), call(&user, "peek"), call(&user, "peek")],
            [5, 7, 107, 108]
        );
        let n = owner.symbol("n").unwrap();
        assert_eq!((unsafe { n.cast::<i32>().read() }, n.addr().get() % 256), (7, 0));
    };
    work();
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(work)));
}

#[test]
fn a_panic_unwinds_through_compiled_frames() {
    extern "C-unwind" fn fail() {
        std::panic::resume_unwind(Box::new(17));
    }
    let mut options = Jit::new().options().clone();
    options.c.code.has_exceptions = true;
    let jit = Jit::with_options(options);
    jit.define("fail", fail as *const c_void);
    let code = load(
        &jit,
        "void fail(void); static int cleaned; static void clean(int *p) { cleaned = *p; }
        int was_cleaned(void) { return cleaned; }
        int f(void) { int n __attribute__((cleanup(clean))) = 3; fail(); return 0; }",
    );
    let caught =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| call(&code, "f"))).unwrap_err();
    assert_eq!((caught.downcast_ref(), call(&code, "was_cleaned")), (Some(&17), 3));
}

#[test]
fn no_page_is_writable_and_executable() {
    let code = load(
        &Jit::new(),
        "int n = 1; const int k = 2; int *const p = &n; int f(void) { return 0; }",
    );
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let access = |name| {
        let (address, hex) =
            (code.symbol(name).unwrap().addr().get(), |it| usize::from_str_radix(it, 16).unwrap());
        maps.lines().find_map(|line| {
            let (range, rest) = line.split_once(' ')?;
            let (start, end) = range.split_once('-')?;
            (hex(start)..hex(end)).contains(&address).then_some(&rest[..3])
        })
    };
    assert_eq!(["f", "k", "p", "n"].map(access), ["r-x", "r--", "r--", "rw-"].map(Some));
}

#[test]
fn threads_share_a_jit_and_a_long_chain_is_freed() {
    let jit = Jit::new();
    let chain = |thread| {
        let mut code = load(&jit, &format!("int f{thread}_0(void) {{ return 0; }}"));
        for link in 1..=300 {
            let earlier = format!("@f{thread}_{}()", link - 1);
            let source = format!(
                "declare i32 {earlier} define i32 @f{thread}_{link}() {{ %n = call i32 {earlier} %m = add i32 %n, 1 ret i32 %m }}"
            );
            code = unsafe { jit.compile("link.ll", source) }.unwrap();
        }
        assert_eq!(call(&code, &format!("f{thread}_300")), 300);
    };
    std::thread::scope(|scope| (0..2).for_each(|thread| _ = scope.spawn(move || chain(thread))));
    assert!(
        unsafe { jit.compile("late.c", "int f0_0(void); int f(void) { return f0_0(); }") }.is_err()
    );
}

#[test]
fn bad_objects_are_errors() {
    let jit = Jit::new();
    let compile = |source: &str, options| wyrm::compile("a.c", source.as_bytes(), options).unwrap();
    let kind = |objects: &[(&str, &[u8])]| unsafe { jit.load_objects(objects) }.unwrap_err().kind;
    let object = compile("_Thread_local int n; int f(void) { return n; }", jit.options());
    assert_eq!(kind(&[("a.o", &object), ("b.o", &object)]), ErrorKind::Symbol);
    for size in 0..object.len() {
        assert_eq!(kind(&[("a.o", &object[..size])]), ErrorKind::Invalid);
    }
    let for_executable = wyrm::Options::default();
    assert_eq!(
        kind(&[(
            "a.o",
            &compile("_Thread_local int n; int f(void) { return n; }", &for_executable)
        )]),
        ErrorKind::Unsupported
    );
}
