//! How LLVM names and numbers things: the tables that the readers and the writers share.

pub mod aarch64;
pub mod attributes;
pub mod debug;
pub mod dwarf;
pub mod intrinsics;

use wyrm_ir::target::Arch;
use wyrm_ir::{CallConv, Flags, KernelNote, Linkage, Opcode, Scope, TlsModel};

/// Pairs each value with its name.
pub type Names<T> = &'static [(T, &'static str)];

pub fn named<T: Copy>(table: Names<T>, name: &[u8]) -> Option<T> {
    table.iter().find(|row| row.1.as_bytes() == name).map(|row| row.0)
}

pub fn name_of<T: PartialEq>(table: Names<T>, value: T) -> Option<&'static str> {
    table.iter().find(|row| row.0 == value).map(|row| row.1)
}

pub const LINKAGES: Names<Linkage> = &[
    (Linkage::External, "external"),
    (Linkage::Private, "private"),
    (Linkage::Internal, "internal"),
    (Linkage::AvailableExternally, "available_externally"),
    (Linkage::LinkOnce, "linkonce"),
    (Linkage::LinkOnceOdr, "linkonce_odr"),
    (Linkage::Weak, "weak"),
    (Linkage::WeakOdr, "weak_odr"),
    (Linkage::Common, "common"),
    (Linkage::ExternWeak, "extern_weak"),
];

/// The general model has no name: it is plain `thread_local`.
pub const TLS_MODELS: Names<TlsModel> = &[
    (TlsModel::LocalDynamic, "localdynamic"),
    (TlsModel::InitialExec, "initialexec"),
    (TlsModel::LocalExec, "localexec"),
];

/// Any other is written `cc N`.
pub const CONVENTIONS: Names<CallConv> = &[
    (CallConv::C, "ccc"),
    (CallConv::FAST, "fastcc"),
    (CallConv::COLD, "coldcc"),
    (CallConv(10), "ghccc"),
    (CallConv::PRESERVE_MOST, "preserve_mostcc"),
    (CallConv(15), "preserve_allcc"),
    (CallConv(16), "swiftcc"),
    (CallConv(18), "tailcc"),
    (CallConv(20), "swifttailcc"),
    (CallConv(21), "preserve_nonecc"),
    (CallConv::PTX_KERNEL, "ptx_kernel"),
    (CallConv::PTX_DEVICE, "ptx_device"),
    (CallConv::SPIR_FUNC, "spir_func"),
    (CallConv::SPIR_KERNEL, "spir_kernel"),
    (CallConv::X86_64_SYSV, "x86_64_sysvcc"),
    (CallConv(79), "win64cc"),
    (CallConv(80), "x86_vectorcallcc"),
    (CallConv(83), "x86_intrcc"),
    (CallConv::AMDGPU_KERNEL, "amdgpu_kernel"),
    (CallConv(92), "x86_regcallcc"),
];

const SCOPES: Names<Scope> = &[
    (Scope::Thread, "singlethread"),
    (Scope::Wave, "wavefront"),
    (Scope::Workgroup, "workgroup"),
    (Scope::Device, "agent"),
];
const NVPTX_SCOPES: Names<Scope> =
    &[(Scope::Thread, "singlethread"), (Scope::Workgroup, "block"), (Scope::Device, "device")];

/// A scope that is not known is taken as the whole system's, and one that orders a single address
/// space as ordering all. Either promises more than was asked.
pub fn scope_named(name: &[u8]) -> Scope {
    let name = name.strip_suffix(b"-one-as").unwrap_or(name);
    named(SCOPES, name).or(named(NVPTX_SCOPES, name)).unwrap_or(Scope::System)
}

pub fn scope_name(arch: Arch, scope: Scope) -> Option<&'static str> {
    name_of(if arch == Arch::Nvptx { NVPTX_SCOPES } else { SCOPES }, scope)
}

/// The words that may follow an opcode. One that implies others comes before them.
pub const FLAGS: Names<Flags> = &[
    (Flags::INBOUNDS.union(Flags::NSW), "inbounds"),
    (Flags::NUW, "nuw"),
    (Flags::NSW, "nsw"),
    (Flags::EXACT, "exact"),
    (Flags::DISJOINT, "disjoint"),
    (Flags::NNEG, "nneg"),
    (Flags::SAMESIGN, "samesign"),
    (Flags::FAST_MATH, "fast"),
    (Flags::REASSOC, "reassoc"),
    (Flags::NNAN, "nnan"),
    (Flags::NINF, "ninf"),
    (Flags::NSZ, "nsz"),
    (Flags::ARCP, "arcp"),
    (Flags::CONTRACT, "contract"),
    (Flags::AFN, "afn"),
];

/// Which of [`FLAGS`] an opcode can have.
pub const fn flags_of(opcode: Opcode) -> Flags {
    use Opcode::*;
    match opcode {
        Add | Sub | Mul | Shl | Trunc => Flags::NUW.union(Flags::NSW),
        PtrAdd => Flags::NUW.union(Flags::NSW).union(Flags::INBOUNDS),
        UDiv | SDiv | LShr | AShr => Flags::EXACT,
        Or => Flags::DISJOINT,
        ZExt | UiToFp => Flags::NNEG,
        ICmp => Flags::SAMESIGN,
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FpTrunc | FpExt | Select | Phi | Call
        | Intrinsic => Flags::FAST_MATH,
        _ => Flags::empty(),
    }
}

/// The opcodes that are written `opcode type a, b` or `opcode type a to type`.
#[inline]
pub fn binary_or_cast(name: &[u8]) -> Option<Opcode> {
    use Opcode::*;
    const OPCODES: [Opcode; 31] = [
        Add,
        ZExt,
        SExt,
        And,
        Sub,
        Trunc,
        Mul,
        Shl,
        Or,
        LShr,
        AShr,
        Xor,
        PtrToInt,
        IntToPtr,
        BitCast,
        UDiv,
        SDiv,
        URem,
        SRem,
        FAdd,
        FSub,
        FMul,
        FDiv,
        FRem,
        FpTrunc,
        FpExt,
        FpToUi,
        FpToSi,
        UiToFp,
        SiToFp,
        AddrSpaceCast,
    ];
    let found = OPCODES.into_iter().find(|opcode| opcode.name().as_bytes() == name);
    // The two differ only in provenance, of which `ptrtoint` exposes more.
    found.or((name == b"ptrtoaddr").then_some(PtrToInt))
}

/// The kinds of attached metadata that wyrm uses.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Attachment {
    Debug,
    Tbaa,
    Profile,
    FpMath,
    Range,
    InvariantLoad,
    AliasScope,
    NoAlias,
    NonTemporal,
    NonNull,
    Dereferenceable,
    Unpredictable,
    Align,
    Loop,
    NoUndef,
    OutsideFrame,
    Kernel(KernelNote),
}

const ATTACHMENTS: Names<Attachment> = &[
    (Attachment::Tbaa, "tbaa"),
    (Attachment::Debug, "dbg"),
    (Attachment::Profile, "prof"),
    (Attachment::FpMath, "fpmath"),
    (Attachment::Range, "range"),
    (Attachment::InvariantLoad, "invariant.load"),
    (Attachment::AliasScope, "alias.scope"),
    (Attachment::NoAlias, "noalias"),
    (Attachment::NonTemporal, "nontemporal"),
    (Attachment::NonNull, "nonnull"),
    (Attachment::Dereferenceable, "dereferenceable"),
    (Attachment::Unpredictable, "unpredictable"),
    (Attachment::Align, "align"),
    (Attachment::Loop, "llvm.loop"),
    (Attachment::NoUndef, "noundef"),
    (Attachment::OutsideFrame, "coro.outside.frame"),
];

impl Attachment {
    pub fn named(name: &[u8]) -> Option<Self> {
        named(ATTACHMENTS, name).or_else(|| named(&KernelNote::ALL, name).map(Self::Kernel))
    }

    pub fn name(self) -> &'static str {
        let name = match self {
            Self::Kernel(note) => name_of(&KernelNote::ALL, note),
            _ => name_of(ATTACHMENTS, self),
        };
        name.expect("every kind has a name")
    }

    /// By the number that LLVM fixes for it.
    #[inline]
    pub fn numbered(number: u64) -> Option<Self> {
        Some(match number {
            0 => Self::Debug,
            1 => Self::Tbaa,
            2 => Self::Profile,
            3 => Self::FpMath,
            4 => Self::Range,
            6 => Self::InvariantLoad,
            7 => Self::AliasScope,
            8 => Self::NoAlias,
            9 => Self::NonTemporal,
            11 => Self::NonNull,
            12 => Self::Dereferenceable,
            15 => Self::Unpredictable,
            17 => Self::Align,
            18 => Self::Loop,
            29 => Self::NoUndef,
            39 => Self::OutsideFrame,
            _ => return None,
        })
    }
}

/// Whether an array of these is kept as its bytes, and not as a constant for each.
pub fn is_plain_number(ty: wyrm_ir::Type) -> bool {
    (ty.is_int() || ty.is_float()) && [8, 16, 32, 64].contains(&ty.bits())
}
