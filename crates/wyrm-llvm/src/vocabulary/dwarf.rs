//! The names of the constants in debug information: DWARF's, and a few of LLVM's own.

use super::Names;

/// A family of constants, each spelt as the prefix and its name.
pub struct Constants {
    pub prefix: &'static str,
    pub names: Names<u32>,
}

impl Constants {
    pub fn value(&self, spelling: &[u8]) -> Option<u64> {
        super::named(self.names, spelling.strip_prefix(self.prefix.as_bytes())?).map(u64::from)
    }

    /// The spelling without the prefix.
    pub fn name(&self, value: u64) -> Option<&'static str> {
        super::name_of(self.names, value.try_into().ok()?)
    }
}

#[rustfmt::skip]
pub const TAGS: Constants = Constants { prefix: "DW_TAG_", names: &[
    (0x0, "null"), (0x1, "array_type"), (0x2, "class_type"), (0x3, "entry_point"),
    (0x4, "enumeration_type"), (0x5, "formal_parameter"), (0x8, "imported_declaration"),
    (0xa, "label"), (0xb, "lexical_block"), (0xd, "member"), (0xf, "pointer_type"),
    (0x10, "reference_type"), (0x11, "compile_unit"), (0x12, "string_type"),
    (0x13, "structure_type"), (0x15, "subroutine_type"), (0x16, "typedef"), (0x17, "union_type"),
    (0x18, "unspecified_parameters"), (0x19, "variant"), (0x1a, "common_block"),
    (0x1b, "common_inclusion"), (0x1c, "inheritance"), (0x1d, "inlined_subroutine"),
    (0x1e, "module"), (0x1f, "ptr_to_member_type"), (0x20, "set_type"), (0x21, "subrange_type"),
    (0x22, "with_stmt"), (0x23, "access_declaration"), (0x24, "base_type"), (0x25, "catch_block"),
    (0x26, "const_type"), (0x27, "constant"), (0x28, "enumerator"), (0x29, "file_type"),
    (0x2a, "friend"), (0x2b, "namelist"), (0x2c, "namelist_item"), (0x2d, "packed_type"),
    (0x2e, "subprogram"), (0x2f, "template_type_parameter"), (0x30, "template_value_parameter"),
    (0x31, "thrown_type"), (0x32, "try_block"), (0x33, "variant_part"), (0x34, "variable"),
    (0x35, "volatile_type"), (0x36, "dwarf_procedure"), (0x37, "restrict_type"),
    (0x38, "interface_type"), (0x39, "namespace"), (0x3a, "imported_module"),
    (0x3b, "unspecified_type"), (0x3c, "partial_unit"), (0x3d, "imported_unit"),
    (0x3f, "condition"), (0x40, "shared_type"), (0x41, "type_unit"),
    (0x42, "rvalue_reference_type"), (0x43, "template_alias"), (0x44, "coarray_type"),
    (0x45, "generic_subrange"), (0x46, "dynamic_type"), (0x47, "atomic_type"), (0x48, "call_site"),
    (0x49, "call_site_parameter"), (0x4a, "skeleton_unit"), (0x4b, "immutable_type"),
    (0x4106, "GNU_template_template_param"), (0x4107, "GNU_template_parameter_pack"),
    (0x4108, "GNU_formal_parameter_pack"), (0x4300, "LLVM_ptrauth_type"),
    (0x6000, "LLVM_annotation"),
] };

#[rustfmt::skip]
pub const ENCODINGS: Constants = Constants { prefix: "DW_ATE_", names: &[
    (0x1, "address"), (0x2, "boolean"), (0x3, "complex_float"), (0x4, "float"), (0x5, "signed"),
    (0x6, "signed_char"), (0x7, "unsigned"), (0x8, "unsigned_char"), (0x9, "imaginary_float"),
    (0xa, "packed_decimal"), (0xb, "numeric_string"), (0xc, "edited"), (0xd, "signed_fixed"),
    (0xe, "unsigned_fixed"), (0xf, "decimal_float"), (0x10, "UTF"), (0x11, "UCS"), (0x12, "ASCII"),
] };

#[rustfmt::skip]
pub const LANGUAGES: Constants = Constants { prefix: "DW_LANG_", names: &[
    (0x1, "C89"), (0x2, "C"), (0x3, "Ada83"), (0x4, "C_plus_plus"), (0x5, "Cobol74"),
    (0x6, "Cobol85"), (0x7, "Fortran77"), (0x8, "Fortran90"), (0x9, "Pascal83"), (0xa, "Modula2"),
    (0xb, "Java"), (0xc, "C99"), (0xd, "Ada95"), (0xe, "Fortran95"), (0xf, "PLI"), (0x10, "ObjC"),
    (0x11, "ObjC_plus_plus"), (0x12, "UPC"), (0x13, "D"), (0x14, "Python"), (0x15, "OpenCL"),
    (0x16, "Go"), (0x17, "Modula3"), (0x18, "Haskell"), (0x19, "C_plus_plus_03"),
    (0x1a, "C_plus_plus_11"), (0x1b, "OCaml"), (0x1c, "Rust"), (0x1d, "C11"), (0x1e, "Swift"),
    (0x1f, "Julia"), (0x20, "Dylan"), (0x21, "C_plus_plus_14"), (0x22, "Fortran03"),
    (0x23, "Fortran08"), (0x24, "RenderScript"), (0x25, "BLISS"), (0x26, "Kotlin"), (0x27, "Zig"),
    (0x28, "Crystal"), (0x2a, "C_plus_plus_17"), (0x2b, "C_plus_plus_20"), (0x2c, "C17"),
    (0x2d, "Fortran18"), (0x2e, "Ada2005"), (0x2f, "Ada2012"), (0x30, "HIP"), (0x31, "Assembly"),
    (0x32, "C_sharp"), (0x33, "Mojo"), (0x34, "GLSL"), (0x35, "GLSL_ES"), (0x36, "HLSL"),
    (0x37, "OpenCL_CPP"), (0x38, "CPP_for_OpenCL"), (0x39, "SYCL"), (0x3d, "Metal"), (0x40, "Ruby"),
    (0x41, "Move"), (0x42, "Hylo"), (0x8001, "Mips_Assembler"), (0x8e57, "GOOGLE_RenderScript"),
    (0xb000, "BORLAND_Delphi"),
] };

#[rustfmt::skip]
pub const OPERATIONS: Constants = Constants { prefix: "DW_OP_", names: &[
    (0x6, "deref"), (0x10, "constu"), (0x11, "consts"), (0x12, "dup"), (0x13, "drop"),
    (0x14, "over"), (0x16, "swap"), (0x17, "rot"), (0x18, "xderef"), (0x19, "abs"), (0x1a, "and"),
    (0x1b, "div"), (0x1c, "minus"), (0x1d, "mod"), (0x1e, "mul"), (0x1f, "neg"), (0x20, "not"),
    (0x21, "or"), (0x22, "plus"), (0x23, "plus_uconst"), (0x24, "shl"), (0x25, "shr"),
    (0x26, "shra"), (0x27, "xor"), (0x29, "eq"), (0x2a, "ge"), (0x2b, "gt"), (0x2c, "le"),
    (0x2d, "lt"), (0x2e, "ne"), (0x30, "lit0"), (0x31, "lit1"), (0x90, "regx"), (0x92, "bregx"),
    (0x94, "deref_size"), (0x95, "xderef_size"), (0x97, "push_object_address"),
    (0x9f, "stack_value"), (0x1000, "LLVM_fragment"), (0x1001, "LLVM_convert"),
    (0x1002, "LLVM_tag_offset"), (0x1003, "LLVM_entry_value"), (0x1004, "LLVM_implicit_pointer"),
    (0x1005, "LLVM_arg"), (0x1006, "LLVM_extract_bits_sext"), (0x1007, "LLVM_extract_bits_zext"),
] };

#[rustfmt::skip]
pub const CONVENTIONS: Constants = Constants { prefix: "DW_CC_", names: &[
    (0x1, "normal"), (0x2, "program"), (0x3, "nocall"), (0x4, "pass_by_reference"),
    (0x5, "pass_by_value"), (0xc0, "LLVM_vectorcall"), (0xc1, "LLVM_Win64"),
    (0xc2, "LLVM_X86_64SysV"), (0xc3, "LLVM_AAPCS"), (0xc4, "LLVM_AAPCS_VFP"),
    (0xc5, "LLVM_IntelOclBicc"), (0xc6, "LLVM_SpirFunction"), (0xc7, "LLVM_DeviceKernel"),
    (0xc8, "LLVM_Swift"), (0xc9, "LLVM_PreserveMost"), (0xca, "LLVM_PreserveAll"),
    (0xcb, "LLVM_X86RegCall"), (0xcc, "LLVM_M68kRTD"), (0xcd, "LLVM_PreserveNone"),
    (0xce, "LLVM_RISCVVectorCall"), (0xcf, "LLVM_SwiftTail"), (0xd0, "LLVM_RISCVVLSCall"),
] };

#[rustfmt::skip]
pub const VIRTUALITIES: Constants = Constants { prefix: "DW_VIRTUALITY_", names: &[
    (0x0, "none"), (0x1, "virtual"), (0x2, "pure_virtual"),
] };

#[rustfmt::skip]
pub const MACRO_KINDS: Constants = Constants { prefix: "DW_MACINFO_", names: &[
    (0x1, "define"), (0x2, "undef"), (0x3, "start_file"), (0x4, "end_file"),
] };

#[rustfmt::skip]
pub const CHECKSUMS: Constants = Constants { prefix: "CSK_", names: &[
    (0x1, "MD5"), (0x2, "SHA1"), (0x3, "SHA256"),
] };

#[rustfmt::skip]
pub const EMISSION_KINDS: Constants = Constants { prefix: "", names: &[
    (0x0, "NoDebug"), (0x1, "FullDebug"), (0x2, "LineTablesOnly"), (0x3, "DebugDirectivesOnly"),
] };

#[rustfmt::skip]
pub const NAME_TABLES: Constants = Constants { prefix: "", names: &[
    (0x0, "Default"), (0x1, "GNU"), (0x2, "None"), (0x3, "Apple"),
] };

/// A value of several bits comes after those that it overlaps.
#[rustfmt::skip]
pub const FLAGS: Constants = Constants { prefix: "DIFlag", names: &[
    (0x0, "Zero"), (0x1, "Private"), (0x2, "Protected"), (0x3, "Public"), (0x4, "FwdDecl"),
    (0x8, "AppleBlock"), (0x10, "ReservedBit4"), (0x20, "Virtual"), (0x40, "Artificial"),
    (0x80, "Explicit"), (0x100, "Prototyped"), (0x200, "ObjcClassComplete"),
    (0x400, "ObjectPointer"), (0x800, "Vector"), (0x1000, "StaticMember"),
    (0x2000, "LValueReference"), (0x4000, "RValueReference"), (0x8000, "ExportSymbols"),
    (0x10000, "SingleInheritance"), (0x20000, "MultipleInheritance"),
    (0x30000, "VirtualInheritance"), (0x40000, "IntroducedVirtual"), (0x80000, "BitField"),
    (0x100000, "NoReturn"), (0x400000, "TypePassByValue"), (0x800000, "TypePassByReference"),
    (0x1000000, "EnumClass"), (0x2000000, "Thunk"), (0x4000000, "NonTrivial"),
    (0x8000000, "BigEndian"), (0x10000000, "LittleEndian"), (0x20000000, "AllCallsDescribed"),
    (0x40000000, "NameIsSimplified"), (0x24, "IndirectVirtualBase"),
] };

#[rustfmt::skip]
pub const SUBPROGRAM_FLAGS: Constants = Constants { prefix: "DISPFlag", names: &[
    (0x0, "Zero"), (0x1, "Virtual"), (0x2, "PureVirtual"), (0x4, "LocalToUnit"),
    (0x8, "Definition"), (0x10, "Optimized"), (0x20, "Pure"), (0x40, "Elemental"),
    (0x80, "Recursive"), (0x100, "MainSubprogram"), (0x200, "Deleted"), (0x800, "ObjCDirect"),
] };
