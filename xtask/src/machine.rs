//! The machines that programs are built for, and how each is linked and run here.

use anyhow::{Context, Result};

pub struct Machine {
    /// The first part of its triple, which also names its emulator and its samples.
    pub name: &'static str,
    /// The features of its baseline that LLVM's tools must be told of.
    pub features: &'static str,
    /// The processor that the emulator is to be, with every extension that is checked.
    pub processor: &'static str,
    /// The flag that lets code use the most extensions that can be run here.
    pub extensions: &'static str,
    /// The features and optimization levels at which each operation's lowering is checked.
    pub lowerings: &'static [(&'static str, &'static str)],
    /// The flags with which its own sample program is built.
    pub builds: &'static [&'static str],
    /// Assembly text that uses every row of its encoding table, and the features that those need.
    pub encodings: (fn() -> String, &'static str),
}

pub const HOST: Machine = Machine {
    name: "x86_64",
    features: "",
    processor: "",
    extensions: "-march=x86-64-v3",
    lowerings: &[],
    builds: &[],
    encodings: (String::new, ""),
};

/// The machines whose programs run under qemu.
pub const CROSS: &[Machine] = &[
    Machine {
        name: "aarch64",
        features: "",
        processor: "max",
        extensions: "-march=armv8.2-a",
        lowerings: &[("-O0", ""), ("-O2", "")],
        builds: &[
            "-O0 -g",
            "-O2 -fstack-protector-all",
            "-O2 -fno-pic -static",
            "-Os -fPIC",
            "-O2 -march=armv8.1-a -mbranch-protection=standard -fstack-clash-protection",
        ],
        encodings: (wyrm_aarch64::encoding_examples, "+all"),
    },
    Machine {
        name: "riscv64",
        features: "+m,+a,+f,+d,+c",
        processor: "rv64,v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
        extensions: "-march=rv64gcv_zba_zbb_zbs",
        lowerings: &[("-O0", ""), ("-O2", ""), ("-O2", "+zba,+zbb,+zbs,+v")],
        builds: &[
            "-O0 -g -DASSEMBLY_FILE",
            "-O2 -g -fstack-protector-all -fstack-clash-protection",
            "-O2 -fno-pic -static -DASSEMBLY_FILE",
            "-Os -fPIC -march=rv64g",
            "-O2 -march=rv64gcv_zba_zbb_zbs -mno-relax",
        ],
        encodings: (
            wyrm_riscv::encoding_examples,
            "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbs,+zicond,+zihintpause",
        ),
    },
];

impl Machine {
    /// Finds one by its triple.
    pub fn parse(triple: &str) -> Result<&'static Self> {
        let mut all = CROSS.iter().chain([&HOST]);
        all.find(|it| triple.split('-').next() == Some(it.name)).context("no such machine is known")
    }

    pub fn is_host(&self) -> bool {
        self.name == HOST.name
    }

    pub fn triple(&self) -> String {
        format!("{}-linux-gnu", self.name)
    }

    /// The flag that selects it in clang and in wyrm.
    pub fn target(&self) -> String {
        format!("--target={}", self.triple())
    }

    /// The name of one of its GNU tools, such as `gcc`.
    pub fn tool(&self, name: &str) -> String {
        if self.is_host() { name.into() } else { format!("{}-{name}", self.triple()) }
    }

    /// The words that come before a program's name to run it.
    pub fn emulator(&self) -> String {
        if self.is_host() {
            String::new()
        } else {
            format!("qemu-{} -cpu {} -L /usr/{}", self.name, self.processor, self.triple())
        }
    }
}
