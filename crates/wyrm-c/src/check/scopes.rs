//! What each name means at the current place.
//!
//! A table indexed by name holds the innermost meanings, so a look-up is one load. Declaring logs
//! what was hidden, and leaving a scope puts that back.

use wyrm_ir::define_id;
use wyrm_preprocess::Name;

use crate::ast::{LabelId, LocalId, SymbolId};
use crate::types::Type;

define_id! {
    pub struct TypedefId = "typedef";
}

define_id! {
    pub struct EnumeratorId = "enumerator";
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    None,
    Local(LocalId),
    Symbol(SymbolId),
    Typedef(TypedefId),
    Enumerator(EnumeratorId),
    Tag(Type),
    Label(LabelId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Ordinary,
    Tag,
    /// Only for those that `__label__` declares.
    Label,
    /// The symbol with linkage that has the name, be its declaration visible or not.
    Linked,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    binding: Binding,
    depth: u32,
}

#[derive(Default)]
pub struct Scopes {
    tables: [Vec<Slot>; 4],
    hidden: Vec<(Namespace, Name, Slot)>,
    /// For each open scope, where its part of `hidden` starts.
    starts: Vec<usize>,
}

impl Scopes {
    #[inline]
    pub fn enter(&mut self) {
        self.starts.push(self.hidden.len());
    }

    #[inline]
    pub fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or(0);
        while self.hidden.len() > start
            && let Some((namespace, name, slot)) = self.hidden.pop()
        {
            self.tables[namespace as usize][name.index()] = slot;
        }
    }

    pub fn is_file_scope(&self) -> bool {
        self.starts.is_empty()
    }

    #[inline]
    pub fn get(&self, namespace: Namespace, name: Name) -> Binding {
        self.tables[namespace as usize].get(name.index()).map_or(Binding::None, |slot| slot.binding)
    }

    /// What the innermost scope itself declares.
    pub fn get_here(&self, namespace: Namespace, name: Name) -> Binding {
        let slot = self.tables[namespace as usize].get(name.index());
        slot.filter(|slot| slot.depth as usize == self.starts.len())
            .map_or(Binding::None, |slot| slot.binding)
    }

    pub fn bind(&mut self, namespace: Namespace, name: Name, binding: Binding) {
        let depth = self.starts.len() as u32;
        let old = std::mem::replace(self.slot(namespace, name), Slot { binding, depth });
        if depth > 0 {
            self.hidden.push((namespace, name, old));
        }
    }

    /// Binds a name that no open scope declares, for the rest of the file.
    pub fn bind_globally(&mut self, namespace: Namespace, name: Name, binding: Binding) {
        *self.slot(namespace, name) = Slot { binding, depth: 0 };
    }

    fn slot(&mut self, namespace: Namespace, name: Name) -> &mut Slot {
        let table = &mut self.tables[namespace as usize];
        if table.len() <= name.index() {
            table.resize(name.index() + 256, Slot::default());
        }
        &mut table[name.index()]
    }

    /// All that the innermost scope declares.
    pub fn declared_here(&self) -> impl Iterator<Item = (Namespace, Name, Binding)> {
        let hidden = &self.hidden[self.starts.last().copied().unwrap_or(0)..];
        hidden.iter().map(|&(namespace, name, _)| (namespace, name, self.get(namespace, name)))
    }

    /// Every visible name, for suggestions.
    pub fn visible(&self, namespace: Namespace) -> impl Iterator<Item = (Name, Binding)> {
        let slots = (0..).map(Name).zip(&self.tables[namespace as usize]);
        slots
            .map(|(name, slot)| (name, slot.binding))
            .filter(|(_, binding)| *binding != Binding::None)
    }
}
