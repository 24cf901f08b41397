//! Preprocesses small inputs through the public interface, and compares the text that comes out.

use std::fs;
use std::os::unix::ffi::OsStrExt;

use wyrm_preprocess::*;

struct Compiler;

impl Environment for Compiler {
    fn built_in_header(&self, name: &[u8]) -> Option<&'static [u8]> {
        (name == b"own.h").then_some(b"own\n#include_next <own.h>\n")
    }

    fn answer(&self, query: Query, name: &[u8]) -> u32 {
        u32::from(query == Query::Attribute && name == b"gnu::packed")
    }
}

/// The output with each run of white space made one space, and the diagnostics.
fn run_with(options: &Options, name: &[u8], source: &[u8]) -> (String, String) {
    let session = Session::new(Names::starting_with([]), WarningPolicy::default(), 20);
    let mut preprocessor = Preprocessor::new(session, options, &Compiler, name, source.to_vec());
    let text = write_text(
        &mut preprocessor,
        TextOptions { omits_line_markers: true, ..Default::default() },
    );
    let words: Vec<_> =
        String::from_utf8_lossy(&text).split_whitespace().map(str::to_owned).collect();
    (words.join(" "), preprocessor.session.render_diagnostics(false))
}

fn run(source: impl AsRef<[u8]>) -> (String, String) {
    let options =
        Options { dialect: Dialect { year: 2023, ..Dialect::default() }, ..Options::default() };
    run_with(&options, b"main.c", source.as_ref())
}

#[track_caller]
fn gives(source: impl AsRef<[u8]>, expected: &str) {
    assert_eq!(run(source), (expected.to_owned(), String::new()));
}

#[track_caller]
fn reports(source: impl AsRef<[u8]>, expected: &str) {
    let (_, diagnostics) = run(source);
    assert!(diagnostics.contains(expected), "{diagnostics}");
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    gives("#define a a b\n#define b a\na b", "a a a b");
    gives("#define f(x) x*g\n#define g(x) f(x)\nf(2)(9)", "2*9*g");
    gives("#define id(x) x\n#define m id(m)\nid(m) id(id)(1)", "m id(1)");
    gives("#define f(x) [x]\nf + f\n(1)", "f + [1]");
}

#[test]
fn arguments_are_stringified_and_pasted_as_written() {
    let macros = "#define s(x) #x\n#define xs(x) s(x)\n#define cat(a,b,c) a##b##c\n#define N 4\n";
    gives(format!("{macros}s(N) xs(N) s( a  +\n'\"' \"\\n\" )"), r#""N" "4" "a + '\"' \"\\n\"""#);
    gives(format!("{macros}cat(1,2,3) cat(,N,) cat(N,,N) [cat(,,)] cat(<,<,=)"), "123 4 NN [] <<=");
    reports(format!("{macros}cat(+,-,)"), "pasting formed '+-'");
}

#[test]
fn variadic_macros_drop_what_goes_with_missing_arguments() {
    gives("#define p(f, ...) q(f, ## __VA_ARGS__)\np(a) p(a,) p(a, b, c)", "q(a) q(a) q(a, b, c)");
    gives("#define E\n#define p(...) [__VA_OPT__(x (y))]\np() p(E) p(1)", "[] [] [x (y)]");
    gives(
        "#define p(a, r...) a ## __VA_OPT__(r a) #__VA_OPT__(r)\np(x) p(x, y)",
        "x \"\" xy x \"y\"",
    );
}

#[test]
fn tokens_that_meet_by_expansion_stay_apart() {
    gives("#define m -\n#define id(x) x\n-m id(a)b id(/)* id(1)e", "- - a b / * 1 e");
}

#[test]
fn conditions_use_64_bit_arithmetic() {
    for condition in [
        "-1 > 0u",
        "-1 < 0 && -7 / 2 == -3 && -8 >> 1 == -4",
        "(1 ? -1 : 0u) > 0",
        "1 || 1 / 0",
        "'\\xff' < 0 && L'é' == 0xe9 && 1'000 == 1000 && 0b11 == 3",
        "defined __FILE__ && !defined(X) && X == 0 && true",
        "__has_attribute(gnu::packed) && !__has_builtin(nothing)",
    ] {
        gives(format!("#if {condition}\nyes\n#else\nno\n#endif"), "yes");
    }
    reports("#if 1 / 0\n#endif", "main.c:1:7: error: division by zero");
    reports("#if 1", "unterminated conditional");
}

#[test]
fn skipped_text_need_not_be_tokens() {
    gives(
        "#if 0\ndon't /*\n#if\n#bad\n#endif\n\"/*\"\n/*\n#else\n*/\n#elifndef X\na\n#else\nb\n#endif",
        "a",
    );
}

#[test]
fn files_read_the_same_however_they_are_saved() {
    let source = "#define t\\\nwo(x) \\  \n x /\\\n* c *\\\n/ +\\\n+ \"a\\\nb\" // \\\n no\ntwo(__LINE__) .\\\n..";
    let expected = "9 ++ \"ab\" ...";
    gives(source, expected);
    gives(source.replace('\n', "\r\n"), expected);
    gives(source.replace('\n', "\r"), expected);
    gives(format!("\u{feff}{source}"), expected);
    gives("#define größe 1\ngr\\u00f6\\u00dfe", "1");
    reports(b"\xff\xfei\0n\0", "UTF-16");
}

#[test]
fn line_directives_rename_what_follows() {
    gives(
        "#line 40 \"a\\\\b.y\"\n__LINE__ __FILE__\n# 7\n__LINE__ __COUNTER__ __COUNTER__",
        r#"40 "a\\b.y" 7 0 1"#,
    );
}

#[test]
fn pragmas_act_in_order() {
    gives(
        "#define X 1\n#pragma push_macro(\"X\")\n#undef X\nX\n#pragma pop_macro(\"X\")\nX",
        "X 1",
    );
    gives(
        "#define twice(x) x x\ntwice(_Pragma(\"pack(1)\") a)",
        "#pragma pack(1) a #pragma pack(1) a",
    );
    let ignoring =
        "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wmacro-redefined\"\n";
    let (_, diagnostics) = run(format!(
        "#define A 1\n{ignoring}#define A 2\n#pragma GCC diagnostic pop\n#define A 3\n"
    ));
    assert!(diagnostics.starts_with("main.c:6:9: warning: 'A' macro redefined"), "{diagnostics}");
}

#[test]
fn headers_are_found_in_order_and_skipped_when_guarded() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("system")).unwrap();
    for (name, text) in [
        ("guarded.h", "#ifndef G\n#define G\ng\n#endif\n"),
        ("half.h", "#ifndef H\n#define H\n#endif\nh\n"),
        ("once.h", "#pragma once\no\n"),
        ("system/own.h", "next\n"),
        ("bytes", "AB"),
    ] {
        fs::write(path(name), text).unwrap();
    }
    let search_paths = vec![SearchPath::BuiltIn, SearchPath::System(path("system"))];
    let options = Options { search_paths, ..Options::default() };
    let twice = |name| format!("#include \"{name}\"\n#include \"./{name}\"\n#include \"{name}\"\n");
    let source = ["guarded.h", "half.h", "once.h"].map(twice).concat()
        + "#define OWN <own.h>\n#if __has_include(OWN) && !__has_include(<once.h>)\n#include OWN\n#endif\n"
        + "#embed \"bytes\" prefix([) suffix(])\n#embed \"bytes\" limit(0) if_empty(none)\n";
    let output = run_with(&options, path("main.c").as_os_str().as_bytes(), source.as_bytes());
    assert_eq!(output, ("g h h h o own next [65,66] none".to_owned(), String::new()));
}

#[test]
fn a_diagnostic_shows_the_source_and_the_macros_on_the_way() {
    let expected = "\
main.c:3:2: error: pasting formed '+-', an invalid preprocessing token
    3 |         OUTER;
      |         ^~~~~
main.c:2:20: note: expanded from macro 'OUTER'
    2 | #define OUTER JOIN(+, -)
      |                    ^
1 error generated.
";
    assert_eq!(run("#define JOIN(a, b) a ## b\n#define OUTER JOIN(+, -)\n\tOUTER;").1, expected);
}

#[test]
fn runaway_input_meets_a_limit() {
    reports(
        format!("#define D(x) x x x x\n{}1{}", "D(".repeat(60), ")".repeat(60)),
        "expands to more than",
    );
    reports(format!("#if {}", "(".repeat(100_000)), "nested more than");
}

#[test]
fn random_text_never_panics() {
    let pieces = [
        "#",
        "##",
        "define ",
        "if ",
        "elif ",
        "else",
        "endif",
        "undef ",
        "line ",
        "pragma ",
        "A",
        "B",
        "(",
        ")",
        ",",
        "...",
        "\n",
        "\n#",
        "\n#define A(x,...) ",
        "\n#define B ",
        "x",
        " ",
        "\\",
        "\\\n",
        "\"",
        "'",
        "/*",
        "*/",
        "//",
        "1",
        "e+",
        "__VA_OPT__(",
        "__VA_ARGS__",
        "_Pragma(",
        "defined",
        "__has_include(",
        "<",
        ">",
        "%:",
        "é",
        "\\u00",
        "\r",
        "\0",
        "L",
        "?",
        ":",
        "embed ",
        "__has_embed(",
        "GCC ",
        "diagnostic ",
        "poison ",
        "push_macro",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let clean = (0..20_000).filter(|_| {
        let source: String =
            (0..random.usize(1..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        run(source).1.is_empty()
    });
    assert!(clean.count() > 1000);
}
