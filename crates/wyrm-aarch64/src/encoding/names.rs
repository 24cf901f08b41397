//! The operands that are names, each with its number.

pub type Names = &'static [(&'static str, u16)];

pub const SHIFTS: [&str; 4] = ["lsl", "lsr", "asr", "ror"];
pub const EXTENSIONS: [&str; 8] = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];
/// The suffixes of atomic instructions, by [`ordering`](super::ordering).
pub const ORDERS: [&str; 4] = ["", "a", "l", "al"];

pub const THREAD_POINTER: u16 = system(3, 3, 13, 0, 2);
pub const VIRTUAL_COUNTER: u16 = system(3, 3, 14, 0, 2);

/// The operands of `hint` that protect control flow. A processor without the feature ignores them.
pub mod hint {
    /// `xpaclri`, `paciasp` and `autiasp`
    pub const STRIP: i32 = 7;
    pub const SIGN: i32 = 25;
    pub const AUTHENTICATE: i32 = 29;
    /// `bti c` and `bti j`
    pub const CALL_TARGET: i32 = 34;
    pub const JUMP_TARGET: i32 = 36;
}

/// A system register or operation, from the five numbers by which the manual knows it.
pub const fn system(op0: u16, op1: u16, n: u16, m: u16, op2: u16) -> u16 {
    op0 << 14 | op1 << 11 | n << 7 | m << 3 | op2
}

/// Rows of a name and its five numbers.
macro_rules! system {
    ($($name:ident $op0:literal $op1:literal $n:literal $m:literal $op2:literal,)*) => {
        &[$((stringify!($name), system($op0, $op1, $n, $m, $op2)),)*]
    };
}

#[rustfmt::skip]
pub const CONDITIONS: Names = &[
    ("eq", 0), ("ne", 1), ("hs", 2), ("lo", 3), ("mi", 4), ("pl", 5), ("vs", 6), ("vc", 7), ("hi", 8),
    ("ls", 9), ("ge", 10), ("lt", 11), ("gt", 12), ("le", 13), ("al", 14), ("nv", 15), ("cs", 2), ("cc", 3),
];

#[rustfmt::skip]
pub const BARRIERS: Names = &[
    ("oshld", 1), ("oshst", 2), ("osh", 3), ("nshld", 5), ("nshst", 6), ("nsh", 7),
    ("ishld", 9), ("ishst", 10), ("ish", 11), ("ld", 13), ("st", 14), ("sy", 15),
];

pub const BRANCH_TARGETS: Names = &[("c", 1), ("j", 2), ("jc", 3)];

#[rustfmt::skip]
pub const PREFETCHES: Names = &[
    ("pldl1keep", 0), ("pldl1strm", 1), ("pldl2keep", 2), ("pldl2strm", 3), ("pldl3keep", 4), ("pldl3strm", 5),
    ("plil1keep", 8), ("plil1strm", 9), ("plil2keep", 10), ("plil2strm", 11), ("plil3keep", 12), ("plil3strm", 13),
    ("pstl1keep", 16), ("pstl1strm", 17), ("pstl2keep", 18), ("pstl2strm", 19), ("pstl3keep", 20), ("pstl3strm", 21),
];

pub const STATE_FIELDS: Names = system! {
    spsel 0 0 0 0 5, daifset 0 3 0 0 6, daifclr 0 3 0 0 7, ssbs 0 3 0 0 1, dit 0 3 0 0 2,
};

pub const DATA_CACHE: Names = system! {
    zva 0 3 7 4 1, ivac 0 0 7 6 1, isw 0 0 7 6 2, cvac 0 3 7 10 1, csw 0 0 7 10 2, cvau 0 3 7 11 1,
    cvap 0 3 7 12 1, cvadp 0 3 7 13 1, civac 0 3 7 14 1, cisw 0 0 7 14 2,
};

pub const CODE_CACHE_LINE: Names = system! { ivau 0 3 7 5 1, };
pub const CODE_CACHE: Names = system! { ialluis 0 0 7 1 0, iallu 0 0 7 5 0, };

pub const TRANSLATION: Names = system! {
    vae1is 0 0 8 3 1, aside1is 0 0 8 3 2, vaae1is 0 0 8 3 3, vale1is 0 0 8 3 5, vaale1is 0 0 8 3 7,
    vae1 0 0 8 7 1, aside1 0 0 8 7 2, vaae1 0 0 8 7 3, vale1 0 0 8 7 5, vaale1 0 0 8 7 7,
};

pub const TRANSLATIONS: Names = system! {
    vmalle1is 0 0 8 3 0, vmalle1 0 0 8 7 0, alle1is 0 4 8 3 4, alle1 0 4 8 7 4, alle2 0 4 8 7 0, alle3 0 6 8 7 0,
};

/// The registers that can be written, too.
pub const SYSTEM_REGISTERS: Names = system! {
    nzcv 3 3 4 2 0, daif 3 3 4 2 1, dit 3 3 4 2 5, ssbs 3 3 4 2 6, fpcr 3 3 4 4 0, fpsr 3 3 4 4 1,
    tpidr_el0 3 3 13 0 2, tpidrro_el0 3 3 13 0 3, tpidr2_el0 3 3 13 0 5, tpidr_el1 3 0 13 0 4,
    tpidr_el2 3 4 13 0 2, cntfrq_el0 3 3 14 0 0, cntp_tval_el0 3 3 14 2 0, cntp_ctl_el0 3 3 14 2 1,
    cntp_cval_el0 3 3 14 2 2, cntv_tval_el0 3 3 14 3 0, cntv_ctl_el0 3 3 14 3 1, cntv_cval_el0 3 3 14 3 2,
    cntkctl_el1 3 0 14 1 0, cnthctl_el2 3 4 14 1 0, cntvoff_el2 3 4 14 0 3, pmcr_el0 3 3 9 12 0,
    pmcntenset_el0 3 3 9 12 1, pmcntenclr_el0 3 3 9 12 2, pmselr_el0 3 3 9 12 5, pmccntr_el0 3 3 9 13 0,
    pmxevcntr_el0 3 3 9 13 2, pmuserenr_el0 3 3 9 14 0, csselr_el1 3 2 0 0 0, sctlr_el1 3 0 1 0 0,
    cpacr_el1 3 0 1 0 2, ttbr0_el1 3 0 2 0 0, ttbr1_el1 3 0 2 0 1, tcr_el1 3 0 2 0 2, spsr_el1 3 0 4 0 0,
    elr_el1 3 0 4 0 1, sp_el0 3 0 4 1 0, spsel 3 0 4 2 0, esr_el1 3 0 5 2 0, far_el1 3 0 6 0 0,
    par_el1 3 0 7 4 0, mair_el1 3 0 10 2 0, vbar_el1 3 0 12 0 0, contextidr_el1 3 0 13 0 1,
    mdscr_el1 2 0 0 2 2, sctlr_el2 3 4 1 0 0, hcr_el2 3 4 1 1 0, cptr_el2 3 4 1 1 2, spsr_el2 3 4 4 0 0,
    elr_el2 3 4 4 0 1, sp_el1 3 4 4 1 0, esr_el2 3 4 5 2 0, far_el2 3 4 6 0 0, vbar_el2 3 4 12 0 0,
    sctlr_el3 3 6 1 0 0, scr_el3 3 6 1 1 0, spsr_el3 3 6 4 0 0, elr_el3 3 6 4 0 1, vbar_el3 3 6 12 0 0,
};

pub const READ_ONLY_REGISTERS: Names = system! {
    ctr_el0 3 3 0 0 1, dczid_el0 3 3 0 0 7, rndr 3 3 2 4 0, rndrrs 3 3 2 4 1, cntpct_el0 3 3 14 0 1,
    cntvct_el0 3 3 14 0 2, cntpctss_el0 3 3 14 0 5, cntvctss_el0 3 3 14 0 6, currentel 3 0 4 2 2,
    midr_el1 3 0 0 0 0, mpidr_el1 3 0 0 0 5, revidr_el1 3 0 0 0 6, ccsidr_el1 3 1 0 0 0, clidr_el1 3 1 0 0 1,
    id_aa64pfr0_el1 3 0 0 4 0, id_aa64pfr1_el1 3 0 0 4 1, id_aa64zfr0_el1 3 0 0 4 4, id_aa64dfr0_el1 3 0 0 5 0,
    id_aa64isar0_el1 3 0 0 6 0, id_aa64isar1_el1 3 0 0 6 1, id_aa64isar2_el1 3 0 0 6 2,
    id_aa64mmfr0_el1 3 0 0 7 0, id_aa64mmfr1_el1 3 0 0 7 1, id_aa64mmfr2_el1 3 0 0 7 2,
};

pub fn find(names: Names, word: &[u8]) -> Option<i32> {
    names.iter().find(|it| it.0.as_bytes() == word).map(|it| it.1.into())
}

pub fn name_of(names: Names, number: i32) -> Option<&'static str> {
    names.iter().find(|it| i32::from(it.1) == number).map(|it| it.0)
}
