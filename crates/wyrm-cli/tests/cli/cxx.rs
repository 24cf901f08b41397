//! What `wyrm c++` does without a real clang++. `cargo xtask conformance c++` checks the rest.

use crate::Folder;

#[test]
fn a_missing_front_end_is_named() {
    let folder = Folder::new();
    folder.write("main.cpp", "int main() {}");
    folder.refuses("unset WYRM_CLANG; PATH=$PWD wyrm c++ -c main.cpp", "cannot find clang++");
    let message = "cannot run the C++ front end './absent'";
    folder.refuses("export WYRM_CLANG=./absent; wyrm c++ -c main.cpp", message);
}

#[test]
fn the_front_end_gets_the_flags_of_the_language_and_its_ir_is_compiled() {
    let folder = Folder::new();
    folder.write("main.cpp", "");
    folder.write("front", "#!/bin/sh\necho \"$@\" > line; cat greet.ll");
    folder.ok("chmod +x front; export WYRM_CLANG=./front
        wyrm c++ -O2 -std=c++20 -fno-rtti -c main.cpp -o it.o; wyrm cc it.o twice.ll");
    folder.greets("./a.out");
    let line = String::from_utf8(folder.read("line")).unwrap();
    assert!(line.starts_with("-O2 -std=c++20 -fno-rtti ") && !line.contains("it.o"), "{line}");
}
