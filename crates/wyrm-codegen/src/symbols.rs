//! The symbols that one function's code refers to.
//!
//! A global's symbol has the global's number. Library functions and pooled constants are not in
//! the module, so the function numbers them itself, after the globals. They get their real
//! numbers when the object is written, in module order, so threads cannot affect the output.

use rustc_hash::FxHashMap;
use wyrm_ir::{GlobalId, Id, Module};
use wyrm_object::SymbolId;

/// Something with an address that is not one of the module's globals.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Extra {
    /// The module's global of this name if there is one, and else an undefined symbol.
    Named(Box<[u8]>),
    /// Read-only data of 4, 8 or 16 bytes, aligned to its size.
    Constant { bits: u128, size: u8 },
    /// A word that holds the address of this global.
    Pointer(GlobalId),
}

#[derive(Debug)]
pub struct Symbols {
    first_extra: usize,
    extras: Vec<Extra>,
    known: FxHashMap<Extra, SymbolId>,
}

impl Symbols {
    pub fn new(module: &Module) -> Self {
        Self { first_extra: module.globals.len(), extras: Vec::new(), known: FxHashMap::default() }
    }

    #[inline]
    pub fn global(global: GlobalId) -> SymbolId {
        SymbolId(global.index() as u32)
    }

    pub fn named(&mut self, name: &[u8]) -> SymbolId {
        self.extra(Extra::Named(name.into()))
    }

    pub fn constant(&mut self, bits: u128, size: u8) -> SymbolId {
        self.extra(Extra::Constant { bits, size })
    }

    pub(crate) fn pointer_to(&mut self, global: GlobalId) -> SymbolId {
        self.extra(Extra::Pointer(global))
    }

    fn extra(&mut self, extra: Extra) -> SymbolId {
        *self.known.entry(extra).or_insert_with_key(|extra| {
            self.extras.push(extra.clone());
            SymbolId((self.first_extra + self.extras.len() - 1) as u32)
        })
    }

    /// In the order of their numbers.
    pub(crate) fn into_extras(self) -> Vec<Extra> {
        self.extras
    }
}
