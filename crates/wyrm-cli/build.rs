//! Links the programs so that they start quickly, since a build starts one for every file.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(bare_launcher)");
    let target = env::var("TARGET").unwrap_or_default();
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();

    // At a fixed address, the loader need not relocate, and so copy, a hundred pages of tables.
    // That is a tenth of the time of a small file.
    if target.ends_with("-linux-gnu") && !features.contains("crt-static") {
        println!("cargo::rustc-link-arg-bin=wyrm=-no-pie");
    }
    // `wyrm-cc` has an entry point of its own here, without the C library's start-up.
    if target == "x86_64-unknown-linux-gnu" {
        println!("cargo::rustc-cfg=bare_launcher");
        println!("cargo::rustc-link-arg-bin=wyrm-cc=-nostartfiles");
        println!("cargo::rustc-link-arg-bin=wyrm-cc=-Wl,--no-dynamic-linker");
    }
}
