//! The bits of the `flags` and `spFlags` fields of debug information, as LLVM numbers them.

/// Private is 1, protected 2 and public 3.
pub const ACCESS: u64 = 0x3;
pub const FORWARD_DECLARATION: u64 = 0x4;
pub const VIRTUAL: u64 = 0x20;
pub const ARTIFICIAL: u64 = 0x40;
pub const EXPLICIT: u64 = 0x80;
pub const PROTOTYPED: u64 = 0x100;
pub const VECTOR: u64 = 0x800;
pub const STATIC_MEMBER: u64 = 0x1000;
pub const LVALUE_REFERENCE: u64 = 0x2000;
pub const RVALUE_REFERENCE: u64 = 0x4000;
pub const EXPORTS_SYMBOLS: u64 = 0x8000;
pub const BIT_FIELD: u64 = 0x8_0000;
pub const NO_RETURN: u64 = 0x10_0000;
pub const PASS_BY_VALUE: u64 = 0x40_0000;
pub const PASS_BY_REFERENCE: u64 = 0x80_0000;
pub const ENUM_CLASS: u64 = 0x100_0000;

// Those of `spFlags`.
/// Virtual is 1 and pure virtual 2, as in DWARF.
pub const VIRTUALITY: u64 = 0x3;
pub const LOCAL_TO_UNIT: u64 = 0x4;
pub const DEFINITION: u64 = 0x8;
pub const OPTIMIZED: u64 = 0x10;
pub const MAIN_SUBPROGRAM: u64 = 0x100;
pub const DELETED: u64 = 0x200;

// The values of a unit's `emissionKind`.
/// Locations are only there for remarks.
pub const NO_DEBUG: u64 = 0;
pub const FULL_DEBUG: u64 = 1;
pub const LINE_TABLES_ONLY: u64 = 2;
