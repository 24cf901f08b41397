//! Gives libFuzzer's inputs to the parser that `PARSER` names.
//!
//! Any result is fine, an error too. What parses is also compiled, since a parser must not let through
//! what the rest cannot take.
#![no_main]

#[allow(dead_code)]
#[path = "../../../crates/wyrm-cli/src/flags/response.rs"]
mod response;

use std::sync::LazyLock;

use wyrm::{Emit, OptLevel, Options};

const TRIPLES: [&str; 4] =
    ["x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu", "amdgcn-amd-amdhsa"];

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut options = Options::default();
    options.threads = 1.try_into().ok();
    options.c.folders.omits_standard = true;
    options.level = [OptLevel::O0, OptLevel::O2][input.len() % 2];
    match &PARSER[..] {
        "preprocessor" => {
            options.emit = Emit::Preprocessed;
            _ = wyrm::compile("input.c", input, &options);
        }
        "c" => _ = wyrm::compile("input.c", input, &options),
        "ir" | "bitcode" => _ = wyrm::compile("input.ll", input, &options),
        "assembler" => {
            for triple in TRIPLES {
                options.triple = Some(triple.into());
                _ = wyrm::compile("input.s", input, &options);
            }
        }
        "response" => {
            std::fs::write("input", input).expect("the folder is ours");
            _ = response::expand_response_files(&["@input".into()]);
            _ = response::with_configuration(&["--config=input".into()]);
        }
        other => panic!("there is no parser `{other}`"),
    }
});
