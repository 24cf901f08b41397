//! Parsing, optimizing and emitting in steps, and what errors hold.

use wyrm::{Arch, Emit, ErrorKind, Module, OptLevel, Options, Severity};

#[test]
fn steps_give_what_one_call_gives() {
    let mut options = Options::default();
    options.level = OptLevel::O2;
    let text = "define i32 @f(i32 %n) {\n  %m = mul i32 %n, 8\n  ret i32 %m\n}";
    for (name, source) in [
        ("f.c", "static int g(int n) { return n * 8; } int f(int n) { return g(n); }"),
        ("f.ll", text),
    ] {
        let module = Module::parse(name, source, &options).unwrap();
        module.verify().unwrap();
        assert_eq!(
            module.emit(&options).unwrap().bytes,
            wyrm::compile(name, source.as_bytes(), &options).unwrap()
        );
    }
}

#[test]
fn a_module_keeps_its_target() {
    let (mut options, kernel) = (Options::default(), "kernel void k(global int *p) { *p = 1; }");
    options.triple = Some("nvptx64-nvidia-cuda".into());
    let parse = || Module::parse("k.cl", kernel, &options).unwrap();
    assert_eq!(parse().arch(), Arch::Nvptx);
    let mut other = Options::default();
    other.emit = Emit::Assembly;
    assert!(String::from_utf8_lossy(&parse().emit(&other).unwrap().bytes).contains(".entry k"));
    other.triple = Some("aarch64-linux-gnu".into());
    assert!(parse().emit(&other).unwrap_err().message.contains("the module is for `nvptx64"));
}

#[test]
fn diagnostics_come_in_parts() {
    let options = Options::default();
    let module = Module::parse("w.c", "int f(void) {\n}", &options).unwrap();
    let [warning] = module.warnings() else { panic!("{:?}", module.warnings()) };
    assert_eq!(
        (warning.severity, warning.name, warning.position),
        (Severity::Warning, Some("return-type"), Some((2, 1)))
    );

    let error = Module::parse("e.c", "int n;\nchar n;", &options).unwrap_err();
    let parts: Vec<_> =
        error.details.iter().map(|it| (it.severity, &*it.file, it.position)).collect();
    assert_eq!(
        parts,
        [(Severity::Error, "e.c", Some((2, 6))), (Severity::Note, "e.c", Some((1, 5)))]
    );
    assert_eq!(error.kind, ErrorKind::Invalid);

    let kind = |name, source| Module::parse(name, source, &options).unwrap_err().kind;
    assert_eq!(kind("e.ll", "define"), ErrorKind::Invalid);
    assert_eq!(kind("e.ll", "target triple = \"sparc-sun-solaris\""), ErrorKind::Unsupported);
    assert_eq!(kind("e.s", "ret"), ErrorKind::Unsupported);
}
