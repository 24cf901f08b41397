//! Checks `wyrm c++` on what C++ asks of a back end, and in its place in a build.

use std::fs;

use anyhow::Result;

use super::toolchain::in_project;
use super::{Check, Scratch, sample};
use crate::machine::{CROSS, HOST, Machine};

/// Each is a name and a shell script, which starts in a copy of the samples.
const SCRIPTS: &[(&str, &str)] = &[
    (
        "cmake",
        "cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=RelWithDebInfo; ninja -C out
        # The shared library's objects are constructed first.
        out/main | sort > printed; sort main.txt | cmp - printed
        ninja -C out -t deps | grep -q shapes.h; ninja -C out | grep -q 'no work to do'",
    ),
    (
        "meson",
        "meson setup out --buildtype=debugoptimized; ninja -C out; out/main | cmp - main.txt
        ninja -C out | grep -q 'no work to do'",
    ),
    (
        // Either unit's copy of an inline function may be the one that the linker keeps.
        "beside-gcc",
        "ln -s wyrm bin/wyrm-c++; wyrm-c++ -std=c++20 -O2 -c main.cpp -o ours.o; g++ -std=c++20 -w -c shapes.cpp
        for linker in bfd gold lld; do
          wyrm-c++ -fuse-ld=$linker ours.o shapes.o; ./a.out | cmp - main.txt
          wyrm-c++ -fuse-ld=$linker shapes.o ours.o -Wl,--gc-sections; ./a.out | cmp - main.txt
        done",
    ),
    (
        "lto",
        "CXX=\"$CXX -std=c++20 -O2 -g -flto -fverify\"; $CXX -c main.cpp shapes.cpp; ar rc libshapes.a shapes.o
        $CXX main.o -L. -lshapes; ./a.out | cmp - main.txt; test $(objdump -d a.out | grep -c 'call.*make_shape') = 0
        $CXX coroutines.cpp; ./a.out | cmp - coroutines.txt",
    ),
    (
        "gdb",
        "$CXX -std=c++20 -g coroutines.cpp
        line=$(grep -n 'co_yield large.parts' coroutines.cpp | cut -d: -f1)
        gdb -batch -ex \"break coroutines.cpp:$line if i == 3\" -ex run -ex 'print squares' -ex 'print count' ./a.out > log
        grep -qF '= {0, 1, 4, 9, 0}' log; grep -q '= 8$' log",
    ),
    (
        // Each of these spells a coroutine in another way.
        "older-front-ends",
        "for version in 16 19; do
          WYRM_CLANG=clang++-$version $CXX -std=c++20 -O2 -fverify coroutines.cpp; ./a.out | cmp - coroutines.txt
        done",
    ),
];

pub fn checks() -> Vec<Check> {
    let scripts = SCRIPTS.iter().map(|&(name, script)| {
        Check::new(format!("c++/{name}"), move |scratch| in_project(scratch, "cxx", script))
    });
    let mut checks: Vec<_> = scripts.collect();
    let on_host = ["-O0", "-O0 -g", "-O2", "-O2 -g"].map(|flags| (&HOST, flags));
    for (machine, flags) in on_host.into_iter().chain(CROSS.iter().map(|it| (it, "-O2"))) {
        for (name, units) in [("main", "main.cpp shapes.cpp"), ("coroutines", "coroutines.cpp")] {
            let run = move |scratch: &Scratch| {
                program(scratch, machine, name, &format!("{flags} {units}"))
            };
            checks.push(Check::new(format!("c++/{name}/{}/{flags}", machine.name), run));
        }
    }
    checks
}

/// Builds a sample, which must print what the text file of its name holds.
fn program(scratch: &Scratch, machine: &Machine, name: &str, arguments: &str) -> Result<()> {
    scratch.run_on("cp -RT", &[&sample("cxx"), scratch.folder])?;
    scratch.run(&format!("wyrm c++ {} -std=c++20 -fverify {arguments}", machine.target()))?;
    let expected = fs::read(scratch.folder.join(name).with_extension("txt"))?;
    scratch.expect_output(&format!("{} ./a.out", machine.emulator()), &expected)
}
