//! The parser and the checker, on the files in `check/` and on generated input.
//!
//! In those files, a comment `error: TEXT` or `warning: TEXT` says that its line gets such a
//! message with that text in it. There must be no other. A first line `// flags:` gives flags.

use std::path::Path;

use wyrm_c::{CodeOptions, MAX_NESTING, Options};
use wyrm_ir::target::Target;
use wyrm_preprocess::{Dialect, Names, Preprocessor, SearchPath, Session, Severity, WarningPolicy};

/// Only a parser that is stuck gets this far.
const ERROR_LIMIT: usize = 1000;

/// The line of each diagnostic, and its severity and text.
fn diagnose(source: &str) -> Vec<(usize, String)> {
    let (mut options, mut policy) = (Options::default(), WarningPolicy::default());
    let flags = source.lines().next().and_then(|line| line.strip_prefix("// flags:"));
    for flag in flags.unwrap_or_default().split_whitespace() {
        match flag {
            "-std=c89" => (options.dialect.year, options.dialect.is_gnu) = (1989, false),
            "-std=c23" => (options.dialect.year, options.dialect.is_gnu) = (2023, false),
            "-cl-std=CL1.2" => {
                options.target = Target::from_triple("amdgcn-amd-amdhsa").unwrap();
                (options.dialect, options.is_freestanding) = (Dialect::opencl(), true);
            }
            _ => _ = policy.apply(flag.trim_start_matches(['-', 'W'])),
        }
    }
    let code = CodeOptions::default();
    let preprocessing = wyrm_preprocess::Options {
        dialect: options.dialect,
        search_paths: vec![SearchPath::BuiltIn],
        predefined: wyrm_c::predefined_macros(&options, &code),
        ..Default::default()
    };
    let session = Session::new(Names::starting_with(wyrm_c::keywords()), policy, ERROR_LIMIT);
    let mut preprocessor =
        Preprocessor::new(session, &preprocessing, &options, b"test.c", source.into());
    let unit = wyrm_c::parse(&mut preprocessor, &options);
    let session = &mut preprocessor.session;
    if !session.has_errors()
        && let Err(fault) = wyrm_c::lower(&unit, &session.names, &options, &code, None, None, false)
    {
        session.error(fault.span, fault.message);
    }
    assert!(session.diagnostics().len() < ERROR_LIMIT);
    let diagnostics = session.diagnostics().iter().map(|diagnostic| {
        let line = session.sources.place(diagnostic.span).map_or(0, |place| place.line as usize);
        let severity = if diagnostic.severity == Severity::Warning { "warning" } else { "error" };
        (line, format!("{severity}: {}", diagnostic.message))
    });
    diagnostics.collect()
}

fn files() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/check");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap()))
        .collect();
    files.sort();
    files
}

fn with_large_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(wyrm_c::STACK_BYTES)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn files_get_the_diagnostics_that_they_name() {
    let mut faults = Vec::new();
    for (name, source) in files() {
        let mut actual = diagnose(&source);
        for (line, text) in (1..).zip(source.lines()) {
            for severity in ["error: ", "warning: "] {
                let Some((_, wanted)) = text.trim_end_matches(" */").split_once(severity) else {
                    continue;
                };
                let is_match = |(at, it): &(_, String)| {
                    *at == line && it.starts_with(severity) && it.contains(wanted)
                };
                match actual.iter().position(is_match) {
                    Some(index) => _ = actual.remove(index),
                    None => faults.push(format!("{name}:{line}: missing {severity}{wanted}")),
                }
            }
        }
        faults.extend(actual.iter().map(|(line, it)| format!("{name}:{line}: unexpected {it}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn chains_have_no_limit_and_nesting_has_one() {
    with_large_stack(|| {
        let body =
            |text: String| format!("struct s {{ struct s *p; }} *s; void f(int x) {{ {text} }}");
        let long = 2 * MAX_NESTING as usize;
        let cases: String = (0..long).map(|value| format!("case {value}: ")).collect();
        for accepted in [
            format!("x = x{};", " + x".repeat(long)),
            format!("x = x{};", " && x".repeat(long)),
            format!("x++{};", ", x++".repeat(long)),
            format!("{}x++;", "if (x) x--; else ".repeat(long)),
            format!("switch (x) {cases} x++;"),
            format!("{}x++;{}", "while (x) {".repeat(10_000), "}".repeat(10_000)),
        ] {
            assert_eq!(diagnose(&body(accepted)), []);
        }
        for opener in
            ["(", "{", "!", "x = ", "x ? x : ", "f(", "({", "int g(", "struct {", "typeof("]
        {
            let diagnostics = diagnose(&body(opener.repeat(long)));
            assert!(diagnostics.last().unwrap().1.contains("nesting"), "{opener}");
        }
        assert!(diagnose(&body(format!("s{};", "->p".repeat(long))))[0].1.contains("nesting"));
    });
}

/// Lines that are wrong on purpose are mostly left out, so that many mutants get to be lowered.
#[test]
fn damaged_source_never_panics() {
    with_large_stack(|| {
        let (files, mut random) = (files(), fastrand::Rng::with_seed(1));
        let mut refused = 0;
        for _ in 0..2000 {
            let lines = random.choice(&files).unwrap().1.split_inclusive('\n');
            let source: String =
                lines.filter(|line| !line.contains("error: ") || random.u8(..8) == 0).collect();
            let mut pieces: Vec<_> =
                source.split_inclusive(|it: char| !it.is_alphanumeric() && it != '_').collect();
            for _ in 0..random.usize(1..4) {
                let (at, from) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
                match random.u8(..10) {
                    0 => pieces.truncate(at + 1),
                    1..4 => pieces[at] = " ",
                    4..7 => pieces[at] = pieces[from],
                    _ => pieces.insert(at, pieces[from]),
                }
            }
            let mutant = pieces.concat();
            let diagnostics = std::panic::catch_unwind(|| diagnose(&mutant))
                .unwrap_or_else(|_| panic!("{mutant}"));
            refused += usize::from(diagnostics.iter().any(|(_, it)| it.starts_with("error")));
        }
        assert!((500..1900).contains(&refused), "{refused} were refused");
    });
}
