//! Checks `wyrm-cc` in its place in a build: under build systems, caches and distributors, and
//! beside linkers, shells and a recent C library.

use std::fs::{self, Permissions};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::fs::PermissionsExt;

use anyhow::{Result, ensure};

use super::{Check, Scratch, sample};
use crate::tools::{output, root, target_folder};

/// Each is a name and a shell script, which starts in a copy of the sample project.
const SCRIPTS: &[(&str, &str)] = &[
    (
        "cmake",
        "cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=RelWithDebInfo; ninja -C out
        out/main_SHARED; out/main_STATIC
        ninja -C out -t deps | grep -q shapes.h; ninja -C out | grep -q 'no work to do'",
    ),
    (
        "meson",
        "meson setup out --buildtype=debugoptimized; ninja -C out
        out/main_SHARED; out/main_STATIC; ninja -C out | grep -q 'no work to do'",
    ),
    (
        "autoconf",
        "autoreconf --install; ./configure; make
        ./main_SHARED; ./main_STATIC; grep -q shapes.h .deps/main.Po",
    ),
    (
        "linkers",
        "for linker in bfd gold lld; do
          wyrm-cc -fuse-ld=$linker -Wl,--version | grep -q 'GNU\\|LLD'
          wyrm-cc -fuse-ld=$linker -O2 -shared -fPIC shapes.c -lm -o libshapes.so
          wyrm-cc -fuse-ld=$linker -O2 main.c -L. -lshapes -Wl,-rpath,.; ./a.out
          for kind in -pie -no-pie -static -static-pie; do
            # gold cannot link a static PIE.
            test $linker$kind = gold-static-pie && continue
            wyrm-cc -fuse-ld=$linker -O2 $kind main.c shapes.c -lm; ./a.out
          done
        done",
    ),
    (
        "ccache",
        "export CCACHE_DIR=$PWD/cache CCACHE_CONFIGPATH=$PWD/ccache.conf
        # It does not trust a header that is as new as the compilation.
        touch -d yesterday *.c *.h
        compile() { rm -f main.o main.d; ccache wyrm-cc -O2 -g -MD -c main.c; cmp main.o plain.o; test -s main.d; }
        wyrm-cc -O2 -g -c main.c -o plain.o; compile; compile
        echo '// A comment.' >> prefix.h; compile
        for count in cache_miss direct_cache_hit preprocessed_cache_hit; do
          ccache --print-stats | grep -qx \"$count.1\"
        done",
    ),
    (
        "sccache",
        "touch sccache.conf; export SCCACHE_CONF=$PWD/sccache.conf SCCACHE_DIR=$PWD/cache
        export SCCACHE_SERVER_PORT=$PORT SCCACHE_IDLE_TIMEOUT=60
        sccache --start-server; trap 'sccache --stop-server' EXIT
        compile() { rm -f main.o; sccache wyrm-cc -O2 -g -c main.c -o main.o; cmp main.o plain.o; }
        wyrm-cc -O2 -g -c main.c -o plain.o; compile; compile
        sccache --show-stats | grep -q '^Cache hits  *1$'",
    ),
    (
        "distcc",
        "echo \"$PWD/bin/wyrm-cc\" > allowed; mkdir -m 777 remote state; touch log
        DISTCC_CMDLIST=$PWD/allowed TMPDIR=$PWD/remote distccd --daemon --no-detach --log-stderr \\
          --listen 127.0.0.1 --port $PORT --allow 127.0.0.1/32 --jobs 1 --log-level info 2> log &
        trap \"kill $!\" EXIT
        until grep -q 'listening on' log; do kill -0 $!; sleep 0.1; done
        export DISTCC_HOSTS=127.0.0.1:$PORT DISTCC_FALLBACK=0 DISTCC_DIR=$PWD/state
        for name in main shapes; do
          distcc wyrm-cc -O2 -Wall -Werror -c $name.c; wyrm-cc -O2 -c $name.c -o plain.o
          objcopy --strip-unneeded $name.o; objcopy --strip-unneeded plain.o; cmp $name.o plain.o
        done
        wyrm-cc main.o shapes.o -lm; ./a.out
        until test $(grep -c COMPILE_OK log) = 2; do sleep 0.1; done",
    ),
    (
        "reference",
        "wyrm manual > wyrm.1; mandoc -T lint -W error wyrm.1; mandoc wyrm.1 | col -b | grep -q -e -fstack-protector-strong
        wyrm completions fish > wyrm.fish
        fish --no-config -c 'source wyrm.fish; complete -C \"wyrm-cc -fstack-cl\"' | grep -q clash-protection
        wyrm completions zsh > _wyrm
        zsh -fc '_describe() { print -rl -- $offers }; service=wyrm words=(wyrm llc) CURRENT=3 PREFIX=-; . ./_wyrm' |
          grep -q '^-filetype=obj:'",
    ),
];

pub fn checks() -> Vec<Check> {
    let scripts = SCRIPTS.iter().map(|&(name, script)| {
        Check::new(format!("toolchain/{name}"), move |scratch| {
            in_project(scratch, "project", script)
        })
    });
    let mut checks: Vec<_> = scripts.collect();
    checks.push(Check::new("toolchain/cc-crate".into(), cc_crate));
    checks.push(Check::new("toolchain/new-glibc".into(), fortified_by_new_glibc));
    checks
}

/// Runs a script with all that `cargo install` installs on its path, and a free port on loopback in `PORT`.
pub fn in_project(scratch: &Scratch, project: &str, script: &str) -> Result<()> {
    scratch.run_on("cp -RT", &[&sample(project), scratch.folder])?;
    // They are copies in an open folder, since distccd gives up root's rights.
    let programs = scratch.folder.join("bin");
    fs::create_dir(&programs)?;
    for name in ["wyrm", "wyrm-cc", "wyrm-cxx", "wyrm-llvm-ar", "wyrm-llvm-ranlib"] {
        fs::copy(scratch.wyrm.with_file_name(name), programs.join(name))?;
    }
    fs::set_permissions(scratch.folder, Permissions::from_mode(0o755))?;

    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path =
        std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&inherited)))?;
    // No setting of the user's may send a cache or a compilation to another machine.
    let mut shell = scratch.limited();
    shell.env_clear().env("PATH", path).env("HOME", scratch.folder).env("PORT", port.to_string());
    output(shell.env("CC", "wyrm-cc").env("CXX", "wyrm-cxx").args(["sh", "-ec", script])).map(drop)
}

fn cc_crate(scratch: &Scratch) -> Result<()> {
    const TRIPLE: &str = "x86_64-unknown-linux-gnu";
    let mut build = cc::Build::new();
    build.compiler(scratch.wyrm.with_file_name("wyrm-cc")).out_dir(scratch.folder);
    build.host(TRIPLE).target(TRIPLE).opt_level(2).debug(true).cargo_metadata(false);
    ensure!(build.try_get_compiler()?.is_like_clang(), "wyrm is not taken for clang");
    for (flag, exists) in
        [("-Wshadow", true), ("-fno-plt", true), ("-Wnonsense", false), ("-fnonsense", false)]
    {
        ensure!(build.is_flag_supported(flag)? == exists, "the probe for {flag} is wrong");
    }
    build.warnings_into_errors(true).file(sample("project/shapes.c")).try_compile("shapes")?;
    scratch.run_on(
        "wyrm cc -O2",
        &[&sample("project/main.c"), "libshapes.a".as_ref(), "-lm".as_ref()],
    )?;
    scratch.run("./a.out").map(drop)
}

/// Zig ships the headers of the latest glibc, and makes them suit the library of an older one.
fn fortified_by_new_glibc(scratch: &Scratch) -> Result<()> {
    let headers = target_folder().join("ziglang/ziglang/lib/libc/include");
    ensure!(headers.is_dir(), "{} is missing; .ci/run installs it", headers.display());
    scratch.run_on("ln -sT", &[&headers, "zig".as_ref()])?;
    let overflows = root().join("crates/wyrm-cli/tests/data/overflows.c");
    scratch.run_on("cp -t .", &[&overflows, &sample("fortified.c")])?;
    let script = "ulimit -c 0; flags='-O2 -fverify -nostdlibinc -D__GLIBC_MINOR__=34'
        for folder in x86-linux-gnu generic-glibc x86-linux-any any-linux-any; do
          flags=\"$flags -isystem zig/$folder\"
        done
        cases='local global format heap input either member'
        for level in 2 3; do
          wyrm-cc $flags -D_FORTIFY_SOURCE=$level overflows.c
          for case in $cases; do ./a.out $case 0; ./a.out $case 1 2>&1 | grep -q 'buffer overflow detected'; done
          cases=\"$cases sized own vla offset walk\"

          wyrm-cc $flags -D_FORTIFY_SOURCE=$level -Wall -Werror fortified.c; ./a.out
          ./a.out 'a long name' 2>&1 | grep -q 'buffer overflow detected'
          wyrm-cc $flags -D_FORTIFY_SOURCE=$level -DWRONG -c fortified.c 2> messages && exit 1
          grep -q 'error: open with O_CREAT' messages; grep -q 'warning: read called with bigger' messages
          grep -q Wformat-security messages
        done";
    in_project(scratch, "project", script)
}
