//! The files that the driver makes for AMD's GPUs.

use crate::Folder;

const CC: &str = "wyrm cc --target=amdgcn-amd-amdhsa -mcpu=gfx1100";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("lanes.ll", include_str!("../data/lanes.ll"));
    folder
}

#[test]
fn every_route_gives_a_code_object() {
    let folder = folder();
    folder.ok(&format!("{CC} lanes.ll -o whole; {CC} -c lanes.ll; {CC} lanes.o -o linked"));
    assert_eq!(folder.read("whole"), folder.read("linked"));
    folder.ok(&format!("{CC} -S lanes.ll; {CC} lanes.s -o assembled"));
    folder.ok(&format!("{CC} -mcode-object-version=4 lanes.ll -o older"));
    // The ABI's version, and the type of the file.
    let header = |name| [8, 16].map(|index| folder.read(name)[index]);
    assert_eq!(
        ["lanes.o", "whole", "assembled", "older"].map(header),
        [[3, 1], [3, 3], [3, 3], [2, 3]]
    );
}

#[test]
fn what_is_missing_is_named() {
    let folder = folder();
    folder.refuses(&format!("{CC} -mcode-object-version=3 lanes.ll"), "unsupported value '3'");
    for (body, message) in [
        ("call void @elsewhere()", "undefined symbol `elsewhere`"),
        ("call void asm sideeffect \"s_nop 0\", \"\"()", "inline assembly"),
        ("musttail call void @elsewhere()", "`musttail`"),
    ] {
        let head = "target triple = \"amdgcn-amd-amdhsa\"\ndeclare void @elsewhere()";
        folder.write("bad.ll", format!("{head}\ndefine void @f() {{\n{body}\nret void\n}}"));
        folder.refuses(&format!("{CC} bad.ll"), message);
    }
}

#[test]
fn lines_and_inlined_calls_are_described() {
    let folder = folder();
    folder.write(
        "k.cl",
        "static int square(int x) {\n  return x * x;\n}\nkernel void k(global int *p) {\n  *p = square(*p);\n}",
    );
    folder.ok(&format!("{CC} -O2 -g k.cl -o k.hsaco"));
    folder.ok("readelf --debug-dump=decodedline k.hsaco | grep 'k.cl  *2 '");
    folder.ok("readelf --debug-dump=info k.hsaco | grep DW_TAG_inlined_subroutine");
}

#[test]
fn uniformity_is_printed() {
    let folder = folder();
    let divergent = |name: &str| {
        let text =
            folder.ok(&format!("wyrm opt '-passes=print<uniformity>' -disable-output {name} 2>&1"));
        let marked = text.lines().filter_map(|line| line.split_once("DIVERGENT:"));
        let words =
            marked.filter_map(|(_, inst)| inst.split(" = ").last()?.split_whitespace().next());
        words.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(divergent("lanes.ll"), "call icmp br phi icmp br mul add store");
    assert_eq!(divergent("twice.ll"), "");
}

#[test]
fn nothing_initializes_local_memory() {
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(global int *p) { local int n; *p = atomic_inc(&n); }");
    for (target, refusal) in [
        ("amdgcn-amd-amdhsa -mcpu=gfx1100", "an initializer for @n.0 in local memory"),
        ("nvptx64-nvidia-cuda", "in shared memory"),
    ] {
        let cc = format!("wyrm cc --target={target} -S");
        folder.ok(&format!("{cc} k.cl; {cc} -emit-llvm k.cl; {cc} k.ll"));
        folder.ok("sed 's/global i32 undef/global i32 0/' k.ll | wyrm opt -o zero.bc");
        folder.refuses(&format!("{cc} zero.bc"), refusal);
    }
}
