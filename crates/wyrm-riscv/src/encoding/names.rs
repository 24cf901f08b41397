//! The names of registers, rounding modes and control registers.

#[rustfmt::skip]
pub const INTEGERS: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
    "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
];

#[rustfmt::skip]
pub const FLOATS: [&str; 32] = [
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",
    "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10",
    "fs11", "ft8", "ft9", "ft10", "ft11",
];

/// A reserved number has a space for its name, which no word equals.
pub const ROUNDINGS: [&str; 8] = ["rne", "rtz", "rdn", "rup", "rmm", " ", " ", "dyn"];
pub const GROUPINGS: [&str; 8] = ["m1", "m2", "m4", "m8", " ", "mf8", "mf4", "mf2"];

/// The control and status registers that have a name of their own.
#[rustfmt::skip]
pub const CSRS: &[(&str, i32)] = &[
    ("fflags", 0x001), ("frm", 0x002), ("fcsr", 0x003), ("vstart", 0x008), ("vxsat", 0x009),
    ("vxrm", 0x00a), ("vcsr", 0x00f), ("cycle", 0xc00), ("time", 0xc01), ("instret", 0xc02),
    ("vl", 0xc20), ("vtype", 0xc21), ("vlenb", 0xc22),
    ("sstatus", 0x100), ("sie", 0x104), ("stvec", 0x105), ("scounteren", 0x106), ("senvcfg", 0x10a),
    ("sscratch", 0x140), ("sepc", 0x141), ("scause", 0x142), ("stval", 0x143), ("sip", 0x144),
    ("stimecmp", 0x14d), ("satp", 0x180),
    ("mstatus", 0x300), ("misa", 0x301), ("medeleg", 0x302), ("mideleg", 0x303), ("mie", 0x304),
    ("mtvec", 0x305), ("mcounteren", 0x306), ("menvcfg", 0x30a), ("mcountinhibit", 0x320),
    ("mscratch", 0x340), ("mepc", 0x341), ("mcause", 0x342), ("mtval", 0x343), ("mip", 0x344),
    ("mcycle", 0xb00), ("minstret", 0xb02), ("mvendorid", 0xf11), ("marchid", 0xf12),
    ("mimpid", 0xf13), ("mhartid", 0xf14),
];

/// The stem of each numbered family, what its number is added to, and the numbers that it has.
const CSR_FAMILIES: [(&str, i32, std::ops::Range<i32>); 5] = [
    ("hpmcounter", 0xc00, 3..32),
    ("mhpmcounter", 0xb00, 3..32),
    ("mhpmevent", 0x320, 3..32),
    ("pmpcfg", 0x3a0, 0..16),
    ("pmpaddr", 0x3b0, 0..64),
];

pub fn csr_name(number: i32) -> Option<&'static str> {
    CSRS.iter().find(|it| it.1 == number).map(|it| it.0)
}

pub fn csr_number(name: &str) -> Option<i32> {
    let numbered = CSR_FAMILIES.into_iter().filter_map(|(stem, base, numbers)| {
        Some(base + name.strip_prefix(stem)?.parse().ok().filter(|it| numbers.contains(it))?)
    });
    CSRS.iter().filter(|it| it.0 == name).map(|it| it.1).chain(numbered).next()
}

/// The number by which DWARF knows a register: the integers from 0, the floats from 32 and the
/// vectors from 96.
pub fn register(name: &str) -> Option<u16> {
    let (letter, digits) = name.split_at_checked(1)?;
    let number = digits.parse().ok().filter(|&number: &u16| number < 32);
    let position = |names: &[&str]| names.iter().position(|&it| it == name).map(|it| it as u16);
    match (letter, number) {
        ("x", Some(number)) => Some(number),
        ("f", Some(number)) => Some(32 + number),
        ("v", Some(number)) => Some(96 + number),
        _ if name == "fp" => Some(8),
        ("f", _) => Some(32 + position(&FLOATS)?),
        _ => position(&INTEGERS),
    }
}
