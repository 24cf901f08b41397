//! Links `wyrm-cc` without the C library's start-up, where it has an entry point of its own.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(bare_launcher)");
    if std::env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        println!("cargo::rustc-cfg=bare_launcher");
        println!("cargo::rustc-link-arg-bin=wyrm-cc=-nostartfiles");
        println!("cargo::rustc-link-arg-bin=wyrm-cc=-Wl,--no-dynamic-linker");
    }
}
