fn main() {
    println!("cargo::rustc-env=GREETING=built");
    println!("cargo::rustc-check-cfg=cfg(loud)");
}
