//! Reads the samples in `data/`, whole and damaged.
//!
//! `NAME.bc` is `llvm-as-22 < NAME.ll`, and `NAME.printed.ll` is what wyrm prints for either.
//! Run with `WYRM_BLESS=1` to rewrite the latter.

use std::path::PathBuf;

use wyrm_llvm::{ReadError, ReadOptions};

const SAMPLES: [&str; 3] = ["module", "instructions", "debug"];

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/data", name].iter().collect()
}

fn data(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

fn reprint(input: impl AsRef<[u8]>) -> Result<String, ReadError> {
    wyrm_llvm::read(input.as_ref(), &ReadOptions::default()).map(|p| wyrm_llvm::print(&p))
}

#[test]
fn text_prints_as_expected_and_reads_back_the_same() {
    for name in SAMPLES.into_iter().chain(["old"]) {
        let printed = reprint(data(&format!("{name}.ll"))).unwrap();
        let expected = path(&format!("{name}.printed.ll"));
        if std::env::var_os("WYRM_BLESS").is_some() {
            std::fs::write(&expected, &printed).unwrap();
        }
        assert_eq!(printed, std::fs::read_to_string(expected).unwrap(), "{name}");
        assert_eq!(reprint(&printed).unwrap(), printed, "{name}");
    }
}

#[test]
fn bitcode_gives_the_same_module_as_text() {
    for name in SAMPLES {
        assert_eq!(reprint(data(&format!("{name}.bc"))), reprint(data(&format!("{name}.ll"))));
    }
}

#[test]
fn written_bitcode_reads_back_as_the_printed_text_does() {
    let tests = path("../../../../tests");
    let folders = [
        path(""),
        tests.join("opt"),
        tests.join("x86"),
        tests.join("amdgpu"),
        tests.join("vectorize"),
    ];
    let files =
        folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|it| it.unwrap().path());
    let mut count = 0;
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "ll")) {
        let Ok(program) = wyrm_llvm::read(&std::fs::read(&file).unwrap(), &ReadOptions::default())
        else {
            continue;
        };
        let (bitcode, text) = (wyrm_llvm::write_bitcode(&program), wyrm_llvm::print(&program));
        assert_eq!(reprint(bitcode).unwrap(), reprint(text).unwrap(), "{file:?}");
        count += 1;
    }
    assert!(count > 50, "only {count} files were read");
}

#[test]
fn a_long_tail_of_zeros_is_not_spelt_out() {
    let input = "@g = global <{ i32, [999999 x i32] }> <{ i32 7, [999999 x i32] zeroinitializer }>";
    let mut program = wyrm_llvm::read(input.as_bytes(), &ReadOptions::default()).unwrap();
    let array = program.module.types.array(wyrm_ir::Type::I32, 1_000_000).unwrap();
    let wyrm_ir::GlobalKind::Variable(variable) =
        &mut program.module.globals.as_mut_slice()[0].kind
    else {
        panic!("@g is a variable");
    };
    variable.ty = array;
    let bitcode = wyrm_llvm::write_bitcode(&program);
    assert!(bitcode.len() < 1000);
    assert!(reprint(bitcode).unwrap().contains(" x i8] zeroinitializer }>, align 4"));
}

#[test]
fn line_endings_a_bom_and_latin_1_comments_change_nothing() {
    let clean = String::from_utf8(data("instructions.ll")).unwrap();
    let saved = [b"\xef\xbb\xbf; caf\xe9\r\n", clean.replace('\n', "\r\n").as_bytes()].concat();
    assert_eq!(reprint(saved).unwrap(), reprint(&clean).unwrap());
    let utf16: Vec<u8> = clean.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(reprint(utf16).unwrap_err().message.contains("UTF-16"));
}

/// Each paragraph of the file is an input, then `=>` and how its error starts.
#[test]
fn bad_text_is_refused_with_its_place_and_cause() {
    for case in String::from_utf8(data("errors.txt")).unwrap().split("\n\n") {
        let (input, expected) = case.trim_end().split_once("\n=> ").unwrap();
        let error = reprint(input).expect_err(input).to_string();
        assert!(error.starts_with(expected), "{input}\ngave: {error}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    const DEPTH: usize = 100_000;
    let chain = (1..DEPTH).map(|n| format!("%t{} = type {{ %t{n} }}\n", n - 1));
    for input in [
        format!("@g = external global {}", "[1 x ".repeat(DEPTH)),
        format!("@g = global i64 {}", "add (i64 ".repeat(DEPTH)),
        format!("!0 = {}", "!{".repeat(DEPTH)),
        format!("declare {}) @f()", "void (".repeat(DEPTH)),
        chain.collect::<String>() + &format!("%t{} = type {{}}", DEPTH - 1),
    ] {
        assert!(reprint(&input).unwrap_err().message.contains("256"), "{input:.40}");
    }
}

#[test]
fn only_referenced_bodies_are_decoded() {
    let options = ReadOptions { skip_unreferenced: true, ..ReadOptions::default() };
    let program = wyrm_llvm::read(&data("lazy.bc"), &options).unwrap();
    let names: Vec<_> =
        program.functions().map(|(id, _)| &*program.module.globals[id].name).collect();
    assert_eq!(names, ["root", "called", "in_table", "same_comdat", "used"].map(str::as_bytes));
    // The body that was skipped holds something unsupported.
    assert!(reprint(data("lazy.bc")).unwrap_err().to_string().starts_with("in @dead, at bit"));
}

#[test]
fn truncated_bitcode_is_refused() {
    let whole = data("debug.bc");
    // The file ends with padding, which nothing needs.
    for length in 4..whole.len() - 8 {
        assert!(reprint(&whole[..length]).is_err(), "{length} bytes");
    }
}

/// Whatever a reader accepts must also be sound enough to print and to write.
#[test]
fn damaged_input_never_panics() {
    let rounds = std::env::var("WYRM_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for name in SAMPLES {
        let (bitcode, text) = (data(&format!("{name}.bc")), data(&format!("{name}.ll")));
        let words: Vec<_> = text.split_inclusive(|byte| b" ,()\n".contains(byte)).collect();
        for _ in 0..rounds {
            let (mut bitcode, mut text) = (bitcode.clone(), words.clone());
            for _ in 0..random.u8(1..3) {
                let (byte, word) = (random.usize(4..bitcode.len()), random.usize(..text.len()));
                bitcode[byte] ^= 1 << random.u8(..8);
                text[word] =
                    if random.u8(..8) == 0 { b"" } else { words[random.usize(..words.len())] };
            }
            for input in [bitcode, text.concat()] {
                if let Ok(program) = wyrm_llvm::read(&input, &ReadOptions::default()) {
                    assert!(!wyrm_llvm::print(&program).is_empty());
                    assert!(wyrm_llvm::is_bitcode(&wyrm_llvm::write_bitcode(&program)));
                    accepted += 1;
                }
            }
        }
    }
    assert!((1..6 * rounds).contains(&accepted), "{accepted} damaged inputs were accepted");
}
