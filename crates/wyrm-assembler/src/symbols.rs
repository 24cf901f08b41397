//! The symbol table.
//!
//! Besides named symbols it holds nameless ones: numeric labels, `.`, and each operation whose
//! value is not known yet. So any expression is a symbol plus a number, which is all that an
//! instruction encoder needs to know. In streams, symbol number `n` is `Label(n)`.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut, Range};

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wyrm_object::{Binding, Label, SymbolKind, Visibility};

use crate::error::{Fault, show};
use crate::expression::{Expr, Operator};
use crate::sections::Place;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Value {
    Undefined,
    Label(Place),
    Equated(Expr),
    /// Another name for a symbol, whose uses leave that weak unless it has others.
    WeakReference(Label),
    Operation(Operator, Expr, Expr),
    Common {
        size: u64,
        alignment: u64,
    },
    Register(u16),
}

#[derive(Debug, Clone)]
pub(crate) struct Symbol {
    name: Range<u32>,
    pub value: Value,
    /// `None` until a directive says. Such a symbol is local if it is defined.
    pub binding: Option<Binding>,
    pub visibility: Visibility,
    pub kind: SymbolKind,
    /// Kept out of the object's symbol table, unless it is made global.
    pub is_temporary: bool,
    /// An expression refers to it, rather than to its value.
    pub is_used: bool,
}

impl Symbol {
    pub fn is_undefined(&self) -> bool {
        matches!(self.value, Value::Undefined)
    }

    /// Whether only the linker or the loader knows where references to it lead.
    pub fn binds_late(&self) -> bool {
        self.binding.is_some_and(|binding| !binding.is_local())
            || self.kind == SymbolKind::IndirectFunction
    }
}

#[derive(Default)]
pub(crate) struct Symbols {
    symbols: Vec<Symbol>,
    names: Vec<u8>,
    by_name: HashTable<Label>,
    /// For each number, its last label and its next one if that has been referred to.
    numeric: FxHashMap<u128, (Option<Label>, Option<Label>)>,
}

impl Symbols {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Label> + use<> {
        (0..self.symbols.len() as u32).map(Label)
    }

    #[inline]
    pub fn name(&self, id: Label) -> &[u8] {
        let Range { start, end } = self[id].name;
        &self.names[start as usize..end as usize]
    }

    pub fn show(&self, id: Label) -> String {
        show(if self.name(id).is_empty() { b"." } else { self.name(id) })
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Label> {
        self.by_name.find(FxBuildHasher.hash_one(name), |&id| self.name(id) == name).copied()
    }

    /// The symbol with this name, which is made if it is new.
    #[inline]
    pub fn named(&mut self, name: &[u8]) -> Label {
        self.find(name).unwrap_or_else(|| {
            let id = self.push(name, Value::Undefined);
            self[id].is_temporary = name.starts_with(b".L");
            let mut by_name = std::mem::take(&mut self.by_name);
            let hash = |&id: &Label| FxBuildHasher.hash_one(self.name(id));
            by_name.insert_unique(hash(&id), id, hash);
            self.by_name = by_name;
            id
        })
    }

    pub fn nameless(&mut self, value: Value) -> Label {
        self.push(b"", value)
    }

    /// Adds a symbol that cannot be found by its name.
    pub fn push(&mut self, name: &[u8], value: Value) -> Label {
        let start = self.names.len() as u32;
        self.names.extend_from_slice(name);
        self.symbols.push(Symbol {
            name: start..self.names.len() as u32,
            value,
            binding: None,
            visibility: Visibility::Default,
            kind: SymbolKind::Unknown,
            is_temporary: true,
            is_used: false,
        });
        Label(self.symbols.len() as u32 - 1)
    }

    pub fn define(&mut self, id: Label, value: Value) -> Result<(), Fault> {
        if !self[id].is_undefined() {
            return Err(format!("symbol {} is already defined", self.show(id)));
        }
        self[id].value = value;
        Ok(())
    }

    /// Gives a name a value, even if it has been given one before. Earlier uses keep theirs, so
    /// this returns the symbol that has the name now.
    pub fn assign(&mut self, mut id: Label, value: Value) -> Result<Label, Fault> {
        if let Value::Equated(_) | Value::Register(_) = self[id].value {
            if self[id].is_used {
                id = self.succeed(id);
            }
            self[id].value = Value::Undefined;
        }
        self.define(id, value).map(|()| id)
    }

    /// Passes a symbol's name and attributes to a new one.
    fn succeed(&mut self, old: Label) -> Label {
        let new = Label(self.symbols.len() as u32);
        self.symbols.push(Symbol { is_used: false, ..self[old].clone() });
        (self[old].binding, self[old].is_temporary) = (None, true);
        let hash = FxBuildHasher.hash_one(self.name(old));
        if let Some(entry) = self.by_name.find_mut(hash, |&id| id == old) {
            *entry = new;
        }
        new
    }

    pub fn define_numeric(&mut self, number: u128, place: Place) {
        let next = self.numeric.get(&number).and_then(|labels| labels.1);
        let id = next.unwrap_or_else(|| self.nameless(Value::Undefined));
        self[id].value = Value::Label(place);
        self.numeric.insert(number, (Some(id), None));
    }

    /// The label that `word`, such as `1b` or `2f`, refers to.
    pub fn numeric(&mut self, word: &[u8]) -> Result<Label, Fault> {
        let invalid = || format!("{} is neither a 64-bit number nor a label", show(word));
        let (number, is_forward) = numeric_reference(word).ok_or_else(invalid)?;
        match self.numeric.get(&number).copied().unwrap_or_default() {
            (Some(last), _) if !is_forward => Ok(last),
            (None, _) if !is_forward => Err(format!("undefined local label {}", show(word))),
            (_, Some(next)) => Ok(next),
            (last, None) => {
                let next = self.push(word, Value::Undefined);
                self.numeric.insert(number, (last, Some(next)));
                Ok(next)
            }
        }
    }
}

/// The number of a label such as `1:`.
pub(crate) fn numeric_label(word: &[u8]) -> Option<u128> {
    word.first().filter(|first| first.is_ascii_digit())?;
    str::from_utf8(word).ok()?.parse().ok()
}

/// The number in `1b` or `1f`, and whether it is the latter.
pub(crate) fn numeric_reference(word: &[u8]) -> Option<(u128, bool)> {
    let [digits @ .., direction @ (b'b' | b'f')] = word else { return None };
    Some((numeric_label(digits)?, *direction == b'f'))
}

impl Index<Label> for Symbols {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: Label) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

impl IndexMut<Label> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: Label) -> &mut Symbol {
        &mut self.symbols[id.0 as usize]
    }
}
