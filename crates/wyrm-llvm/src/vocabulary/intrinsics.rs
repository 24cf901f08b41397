//! What a call to each `llvm.*` function becomes.

use super::aarch64::Instruction;
use wyrm_ir::debug::RecordKind;
use wyrm_ir::{FloatPredicate, Intrinsic, Opcode};

pub const PREFIX: &[u8] = b"llvm.";
pub const CONSTRAINED: &str = "experimental.constrained.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    AArch64(Instruction),
    Intrinsic(Intrinsic),
    /// An integer minimum or maximum.
    Binary(Opcode),
    Memory {
        opcode: Opcode,
        inline: bool,
    },
    /// A constrained floating-point instruction.
    StrictOpcode(Opcode),
    StrictIntrinsic(Intrinsic),
    SignalingCompare,
    /// Says where some alias scopes begin.
    DeclareScopes,
    Lanes(LaneOperation),
    SineAndCosine,
    /// x86's addition or subtraction with a carry in and out, made of two of this intrinsic.
    WithCarry(Intrinsic),
    /// An instruction that nothing needs to understand: its template and its constraints.
    Assembly(&'static str, &'static str),
    /// x86's ways to gather the sign bits of a vector, which plain instructions can say too.
    SignBits,
    /// x86's comparisons of the first lanes of two vectors, which give an `i32`.
    CompareFirstLanes(FloatPredicate),
    /// The form of a variable record before LLVM 19.
    Debug(RecordKind),
    /// A hint that returns its first argument.
    Identity,
    /// A hint whose result, if it has one, only other such hints use.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaneOperation {
    /// Also a gather.
    MaskedLoad,
    /// Also a scatter.
    MaskedStore,
    /// The number of the first lane that is not zero.
    CountZeroLanes,
    Reduce(Intrinsic),
    /// Adds the lanes of a long vector to those of a short one, in any grouping.
    PartialSum,
    /// A wide form of an x86 intrinsic, which does the same to each 128 bits.
    ByBlocks(Intrinsic),
    /// Any function of three bits, given by its truth table.
    TernaryLogic,
}

/// `None` if wyrm does not implement the intrinsic. `name` has no `llvm.`.
pub fn builtin_named(name: &[u8]) -> Option<Builtin> {
    let mut name = str::from_utf8(name).ok()?;
    if let Some(name) = name.strip_prefix("aarch64.") {
        return Instruction::named(name).map(Builtin::AArch64);
    }
    // Types may be spelt in the name, but the call says the same, so they are only stepped over.
    // A struct's name may hold dots and goes with all that follows it.
    name = name.split(".p0s_").next()?;
    loop {
        if let Some(builtin) = without_suffixes(name) {
            return Some(builtin);
        }
        let (stem, suffix) = name.rsplit_once('.')?;
        match suffix.as_bytes() {
            [b'i' | b'f' | b'p' | b'v' | b'a', b'0'..=b'9', ..] | b"bf16" => name = stem,
            _ => return None,
        }
    }
}

fn without_suffixes(name: &str) -> Option<Builtin> {
    let intrinsic = |name| Intrinsic::ALL.iter().copied().find(|known| known.name() == name);
    if let Some(operation) = name.strip_prefix(CONSTRAINED) {
        let opcode = match operation {
            "fcmp" => Some(Opcode::FCmp),
            "fcmps" => return Some(Builtin::SignalingCompare),
            "trunc" => None,
            _ => super::binary_or_cast(operation.as_bytes()),
        };
        let strict = intrinsic(operation).map(Builtin::StrictIntrinsic);
        return opcode.map(Builtin::StrictOpcode).or(strict);
    }
    let memory = |opcode, inline| Builtin::Memory { opcode, inline };
    Some(match name {
        "smin" => Builtin::Binary(Opcode::SMin),
        "smax" => Builtin::Binary(Opcode::SMax),
        "umin" => Builtin::Binary(Opcode::UMin),
        "umax" => Builtin::Binary(Opcode::UMax),
        "memcpy" => memory(Opcode::MemCopy, false),
        "memcpy.inline" => memory(Opcode::MemCopy, true),
        "memmove" => memory(Opcode::MemMove, false),
        "memset" => memory(Opcode::MemSet, false),
        "memset.inline" => memory(Opcode::MemSet, true),
        "x86.sse2.pmovmskb.128" | "x86.sse.movmsk.ps" | "x86.sse2.movmsk.pd" => Builtin::SignBits,
        "masked.load" | "masked.gather" => Builtin::Lanes(LaneOperation::MaskedLoad),
        "masked.store" | "masked.scatter" => Builtin::Lanes(LaneOperation::MaskedStore),
        "experimental.cttz.elts" => Builtin::Lanes(LaneOperation::CountZeroLanes),
        "vector.reduce.fminimum" => Builtin::Lanes(LaneOperation::Reduce(Intrinsic::Minimum)),
        "vector.reduce.fmaximum" => Builtin::Lanes(LaneOperation::Reduce(Intrinsic::Maximum)),
        "vector.partial.reduce.add" | "experimental.vector.partial.reduce.add" => {
            Builtin::Lanes(LaneOperation::PartialSum)
        }
        "sincos" => Builtin::SineAndCosine,
        "x86.addcarry.32" | "x86.addcarry.64" => Builtin::WithCarry(Intrinsic::UAddOverflow),
        "x86.subborrow.32" | "x86.subborrow.64" => Builtin::WithCarry(Intrinsic::USubOverflow),
        "x86.xgetbv" => Builtin::Assembly(
            "xgetbv; shlq $$32, %rdx; orq %rdx, %rax",
            "={rax},{ecx},~{rdx},~{flags},~{memory}",
        ),
        "x86.rdtscp" => Builtin::Assembly(
            "rdtscp; shlq $$32, %rdx; orq %rdx, %rax",
            "={rax},={ecx},~{rdx},~{flags},~{memory}",
        ),
        "x86.rdrand.16" | "x86.rdrand.32" | "x86.rdrand.64" => {
            Builtin::Assembly("rdrand $0", "=r,={@ccc},~{flags},~{memory}")
        }
        "x86.rdseed.16" | "x86.rdseed.32" | "x86.rdseed.64" => {
            Builtin::Assembly("rdseed $0", "=r,={@ccc},~{flags},~{memory}")
        }
        "x86.rdtsc" => Builtin::Intrinsic(Intrinsic::ReadCycleCounter),
        "dbg.declare" | "dbg.addr" => Builtin::Debug(RecordKind::Declare),
        "dbg.value" | "dbg.assign" => Builtin::Debug(RecordKind::Value),
        "dbg.label" => Builtin::Debug(RecordKind::Label),
        "expect.with.probability"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "annotation"
        | "ptr.annotation"
        | "ssa.copy" => Builtin::Identity,
        "experimental.noalias.scope.decl" => Builtin::DeclareScopes,
        "invariant.start" | "invariant.end" | "donothing" | "var.annotation" | "fake.use" => {
            Builtin::Nothing
        }
        _ if let Some(predicate) = first_lane_predicate(name) => {
            Builtin::CompareFirstLanes(predicate)
        }
        _ if let Some(intrinsic) = narrow_form(name) => {
            Builtin::Lanes(LaneOperation::ByBlocks(intrinsic))
        }
        _ if name.starts_with("x86.avx512.pternlog.") => {
            Builtin::Lanes(LaneOperation::TernaryLogic)
        }
        // These are what legalization makes, and only it keeps their rules.
        _ if name.starts_with("wyrm.") => return None,
        _ => Builtin::Intrinsic(intrinsic(name)?),
    })
}

/// Libraries for checksums and ciphers hold these behind a test of the processor, so that a build for
/// any processor needs them.
fn narrow_form(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    let stem = name.strip_suffix(".256").or_else(|| name.strip_suffix(".512"))?;
    Some(match stem.strip_prefix("x86.")? {
        "pclmulqdq" => X86Pclmulqdq,
        "aesni.aesenc" => X86Aesenc,
        "aesni.aesenclast" => X86Aesenclast,
        "aesni.aesdec" => X86Aesdec,
        "aesni.aesdeclast" => X86Aesdeclast,
        "avx512.pshuf.b" => X86PshufB128,
        "avx512.pmaddw.d" => X86Pmaddwd,
        "avx512.pmaddubs.w" => X86Pmaddubsw,
        "avx512.psad.bw" => X86Psadbw,
        _ => return None,
    })
}

/// The predicate in a name such as `x86.sse2.ucomilt.sd`.
fn first_lane_predicate(name: &str) -> Option<FloatPredicate> {
    let between = |start, end| name.strip_prefix(start)?.strip_suffix(end);
    let operation = between("x86.sse.", ".ss").or_else(|| between("x86.sse2.", ".sd"))?;
    Some(match operation.strip_prefix('u').unwrap_or(operation).strip_prefix("comi")? {
        "eq" => FloatPredicate::Oeq,
        "lt" => FloatPredicate::Olt,
        "le" => FloatPredicate::Ole,
        "gt" => FloatPredicate::Ogt,
        "ge" => FloatPredicate::Oge,
        "neq" => FloatPredicate::Une,
        _ => return None,
    })
}

/// Whether the constrained form of an operation has an argument for the rounding mode.
pub fn takes_rounding_mode(operation: &str) -> bool {
    const EXACT: [&str; 16] = [
        "fpext",
        "fptosi",
        "fptoui",
        "fcmp",
        "fcmps",
        "ceil",
        "floor",
        "round",
        "roundeven",
        "trunc",
        "lround",
        "llround",
        "maxnum",
        "minnum",
        "maximum",
        "minimum",
    ];
    !EXACT.contains(&operation)
}
