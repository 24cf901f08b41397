//! The numbers of bitcode's blocks and records, which the reader and the writer share.

pub mod block {
    pub const MODULE: u32 = 8;
    pub const ATTRIBUTE_LISTS: u32 = 9;
    pub const ATTRIBUTE_GROUPS: u32 = 10;
    pub const CONSTANTS: u32 = 11;
    pub const FUNCTION: u32 = 12;
    pub const IDENTIFICATION: u32 = 13;
    pub const METADATA: u32 = 15;
    pub const ATTACHMENTS: u32 = 16;
    pub const TYPES: u32 = 17;
    pub const BUNDLE_TAGS: u32 = 21;
    pub const METADATA_KINDS: u32 = 22;
    pub const STRING_TABLE: u32 = 23;
    pub const SCOPE_NAMES: u32 = 26;
}

pub mod container {
    pub const END_BLOCK: u64 = 0;
    pub const ENTER_BLOCK: u64 = 1;
    pub const DEFINE_ABBREVIATION: u64 = 2;
    pub const UNABBREVIATED: u64 = 3;
    pub const FIRST_ABBREVIATION: u64 = 4;
    pub const SET_BLOCK_ID: u32 = 1;
    /// How an abbreviation encodes an operand.
    pub const FIXED: u64 = 1;
    pub const VBR: u64 = 2;
    pub const ARRAY: u64 = 3;
    pub const CHAR: u64 = 4;
    pub const BLOB: u64 = 5;
}

pub mod module {
    use wyrm_ir::{Linkage, TlsModel, UnnamedAddr, Visibility};

    pub const VERSION: u32 = 1;
    pub const TRIPLE: u32 = 2;
    pub const DATA_LAYOUT: u32 = 3;
    pub const ASSEMBLY: u32 = 4;
    pub const SECTION_NAME: u32 = 5;
    pub const VARIABLE: u32 = 7;
    pub const FUNCTION: u32 = 8;
    pub const COMDAT: u32 = 12;
    pub const ALIAS: u32 = 14;
    pub const SOURCE_FILENAME: u32 = 16;
    pub const IFUNC: u32 = 18;

    pub const VISIBILITIES: [Visibility; 3] =
        [Visibility::Default, Visibility::Hidden, Visibility::Protected];
    pub const UNNAMED_ADDRS: [UnnamedAddr; 3] =
        [UnnamedAddr::None, UnnamedAddr::Global, UnnamedAddr::Local];
    pub const TLS_MODELS: [Option<TlsModel>; 5] = {
        use TlsModel::*;
        [None, Some(GeneralDynamic), Some(LocalDynamic), Some(InitialExec), Some(LocalExec)]
    };
    pub const COMDAT_KINDS: [&str; 5] =
        ["any", "exactmatch", "largest", "nodeduplicate", "samesize"];
    /// The linkage of LLVM's own lists.
    pub const APPENDING: u64 = 2;
    pub const LINKAGES: [(u64, Linkage); 10] = {
        use Linkage::*;
        [
            (0, External),
            (3, Internal),
            (7, ExternWeak),
            (8, Common),
            (9, Private),
            (12, AvailableExternally),
            (16, Weak),
            (17, WeakOdr),
            (18, LinkOnce),
            (19, LinkOnceOdr),
        ]
    };
}

pub mod ty {
    pub const COUNT: u32 = 1;
    pub const VOID: u32 = 2;
    pub const FLOAT: u32 = 3;
    pub const DOUBLE: u32 = 4;
    pub const LABEL: u32 = 5;
    pub const OPAQUE: u32 = 6;
    pub const INTEGER: u32 = 7;
    pub const TYPED_POINTER: u32 = 8;
    pub const HALF: u32 = 10;
    pub const ARRAY: u32 = 11;
    pub const VECTOR: u32 = 12;
    pub const X86_FP80: u32 = 13;
    pub const FP128: u32 = 14;
    pub const PPC_FP128: u32 = 15;
    pub const METADATA: u32 = 16;
    pub const X86_MMX: u32 = 17;
    pub const LITERAL_STRUCT: u32 = 18;
    pub const STRUCT_NAME: u32 = 19;
    pub const NAMED_STRUCT: u32 = 20;
    pub const FUNCTION: u32 = 21;
    pub const TOKEN: u32 = 22;
    pub const BFLOAT: u32 = 23;
    pub const X86_AMX: u32 = 24;
    pub const POINTER: u32 = 25;
    pub const TARGET: u32 = 26;
}

pub mod attribute {
    pub const PLAIN: u64 = 0;
    pub const WITH_NUMBER: u64 = 1;
    pub const STRING: u64 = 3;
    pub const STRING_WITH_VALUE: u64 = 4;
    pub const WITHOUT_TYPE: u64 = 5;
    pub const WITH_TYPE: u64 = 6;
    pub const WITH_RANGE: u64 = 7;
    pub const WITH_RANGES: u64 = 8;
    /// The codes of the two records. The numbers above are the forms within a group.
    pub const LIST: u32 = 2;
    pub const GROUP: u32 = 3;
}

pub mod constant {
    pub const SET_TYPE: u32 = 1;
    pub const NULL: u32 = 2;
    pub const UNDEF: u32 = 3;
    pub const INTEGER: u32 = 4;
    pub const WIDE_INTEGER: u32 = 5;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const C_STRING: u32 = 9;
    pub const BINARY: u32 = 10;
    pub const CAST: u32 = 11;
    pub const OLD_GEP: u32 = 12;
    pub const SELECT: u32 = 13;
    pub const EXTRACT_ELEMENT: u32 = 14;
    pub const INSERT_ELEMENT: u32 = 15;
    pub const SHUFFLE: u32 = 16;
    pub const COMPARE: u32 = 17;
    pub const RESIZING_SHUFFLE: u32 = 19;
    pub const OLD_INBOUNDS_GEP: u32 = 20;
    pub const BLOCK_ADDRESS: u32 = 21;
    pub const DATA: u32 = 22;
    pub const OLD_INRANGE_GEP: u32 = 24;
    pub const NEGATE: u32 = 25;
    pub const POISON: u32 = 26;
    pub const DSO_LOCAL_EQUIVALENT: u32 = 27;
    pub const NO_CFI: u32 = 29;
    pub const INLINE_ASM: u32 = 30;
    pub const INRANGE_GEP: u32 = 31;
    pub const GEP: u32 = 32;
}

pub mod metadata {
    pub const VALUE: u32 = 2;
    pub const TUPLE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_TUPLE: u32 = 5;
    pub const KIND: u32 = 6;
    pub const NAMED_TUPLE: u32 = 10;
    pub const EXPRESSION: u32 = 29;
    pub const STRINGS: u32 = 35;
    pub const GLOBAL_ATTACHMENTS: u32 = 36;
    pub const INDEX_OFFSET: u32 = 38;
    pub const INDEX: u32 = 39;
    pub const ARGUMENT_LIST: u32 = 46;
}

pub mod function {
    pub const DECLARE_BLOCKS: u32 = 1;
    pub const LOCATION_AGAIN: u32 = 33;
    pub const LOCATION: u32 = 35;
    pub const BUNDLE: u32 = 55;
    pub const BLOCK_ADDRESS_USERS: u32 = 60;
    pub const RECORD_VALUE: u32 = 61;
    pub const RECORD_DECLARE: u32 = 62;
    pub const RECORD_ASSIGN: u32 = 63;
    pub const RECORD_SIMPLE_VALUE: u32 = 64;
    pub const RECORD_LABEL: u32 = 65;
    pub const RECORD_DECLARE_VALUE: u32 = 66;
    pub const BINARY: u32 = 2;
    pub const CAST: u32 = 3;
    pub const EXTRACT_ELEMENT: u32 = 6;
    pub const INSERT_ELEMENT: u32 = 7;
    pub const SHUFFLE: u32 = 8;
    pub const RETURN: u32 = 10;
    pub const BRANCH: u32 = 11;
    pub const SWITCH: u32 = 12;
    pub const INVOKE: u32 = 13;
    pub const UNREACHABLE: u32 = 15;
    pub const PHI: u32 = 16;
    pub const ALLOCA: u32 = 19;
    pub const LOAD: u32 = 20;
    pub const VA_ARG: u32 = 23;
    pub const EXTRACT_VALUE: u32 = 26;
    pub const INSERT_VALUE: u32 = 27;
    pub const COMPARE: u32 = 28;
    pub const SELECT: u32 = 29;
    pub const INDIRECT_BRANCH: u32 = 31;
    pub const CALL: u32 = 34;
    pub const FENCE: u32 = 36;
    pub const RESUME: u32 = 39;
    pub const ATOMIC_LOAD: u32 = 41;
    pub const GEP: u32 = 43;
    pub const STORE: u32 = 44;
    pub const ATOMIC_STORE: u32 = 45;
    pub const CMPXCHG: u32 = 46;
    pub const LANDING_PAD: u32 = 47;
    pub const FUNCLETS: std::ops::RangeInclusive<u32> = 48..=52;
    pub const NEGATE: u32 = 56;
    pub const CALL_BRANCH: u32 = 57;
    pub const FREEZE: u32 = 58;
    pub const ATOMIC_RMW: u32 = 59;
    pub const TAIL: u64 = 1;
    pub const MUST_TAIL: u64 = 1 << 14;
    pub const NO_TAIL: u64 = 1 << 16;
    pub const HAS_FAST_MATH: u64 = 1 << 17;
    pub const CONVENTION_MASK: u64 = 0x3ff;
    pub const ATTACHMENT: u32 = 11;
    /// Marks of a record that states its function type or its object type, as all now do.
    pub const CALL_HAS_TYPE: u64 = 1 << 15;
    pub const INVOKE_HAS_TYPE: u64 = 1 << 13;
    pub const ALLOCA_HAS_TYPE: u64 = 1 << 6;
}
