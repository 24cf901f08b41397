//! Decides which definition each global name stands for, and which members of archives are needed.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use object::SymbolIndex;
use object::read::elf::Sym;
use rustc_hash::{FxHashMap, FxHashSet};

use super::input::{Input, LE, is_hidden};
use super::runtime;
use crate::error::{Error, shown};
use crate::image::Image;
use crate::libraries::{Found, Shared};
use crate::namespace::Namespace;
use crate::relocatable::Object;

/// A symbol of one of the inputs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId {
    pub input: usize,
    pub index: SymbolIndex,
}

/// Of two definitions, the greater is kept.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Strength {
    Weak,
    Common { size: u64 },
    Strong,
}

/// A definition outside the inputs.
pub enum Import {
    Image(Arc<Image>),
    Host(usize),
    Library(Shared, usize),
}

#[derive(Default)]
pub struct Scope<'a> {
    pub inputs: Vec<Input<'a>>,
    definitions: FxHashMap<&'a [u8], (SymbolId, Strength)>,
    /// These override weak definitions, so that C++'s inline variables exist once.
    pub imports: FxHashMap<&'a [u8], Import>,
}

impl<'a> Scope<'a> {
    /// A name that is found nowhere is an error only if a relocation uses it.
    pub fn new(namespace: &'a Namespace, objects: &[Object<'a>]) -> Result<Self, Error> {
        let (mut scope, mut undefined) = (Self::default(), Vec::new());
        for &object in objects {
            scope.add(object, &mut undefined)?;
        }
        let mut members = FxHashSet::default();
        while let Some((name, is_weak)) = undefined.pop() {
            if scope.definitions.contains_key(name)
                || scope.imports.contains_key(name)
                || runtime::has(name)
            {
                continue;
            }
            let import =
                match namespace.images.exporter(name).ok_or_else(|| namespace.outside(name)) {
                    Ok(image) => Import::Image(image),
                    Err(Some(Found::Defined(address))) => Import::Host(address),
                    Err(Some(Found::Exported(library, address))) => {
                        Import::Library(library, address)
                    }
                    Err(Some(Found::Member(object)))
                        if !is_weak && members.insert(object.bytes.as_ptr()) =>
                    {
                        scope.add(object, &mut undefined)?;
                        continue;
                    }
                    Err(_) => continue,
                };
            scope.imports.insert(name, import);
        }
        for (&name, &(id, strength)) in &scope.definitions {
            let may_yield = strength == Strength::Weak
                && !is_hidden(scope.inputs[id.input].symbols.symbol(id.index)?);
            match may_yield.then(|| namespace.images.exporter(name)).flatten() {
                Some(image) => scope.imports.insert(name, Import::Image(image)),
                None => scope.imports.remove(name),
            };
        }
        Ok(scope)
    }

    fn add(
        &mut self,
        object: Object<'a>,
        undefined: &mut Vec<(&'a [u8], bool)>,
    ) -> Result<(), Error> {
        let input = Input::parse(object)?;
        for (index, symbol) in input.symbols.enumerate().filter(|(_, it)| !it.is_local()) {
            let name = input.name_of(symbol)?;
            let strength = match () {
                () if symbol.is_undefined(LE) => {
                    undefined.push((name, symbol.is_weak()));
                    continue;
                }
                () if symbol.is_common(LE) => Strength::Common { size: symbol.st_size(LE) },
                () if input.is_weak(index)? => Strength::Weak,
                () => Strength::Strong,
            };
            let definition = (SymbolId { input: self.inputs.len(), index }, strength);
            match self.definitions.entry(name) {
                Entry::Vacant(entry) => _ = entry.insert(definition),
                Entry::Occupied(mut entry) if entry.get().1 < strength => {
                    _ = entry.insert(definition)
                }
                Entry::Occupied(entry) if strength == Strength::Strong => {
                    let first = self.inputs.get(entry.get().0.input).unwrap_or(&input).name.into();
                    return Err(Error::Duplicate {
                        symbol: shown(name),
                        first,
                        second: input.name.into(),
                    });
                }
                Entry::Occupied(_) => {}
            }
        }
        self.inputs.push(input);
        Ok(())
    }

    pub fn definition(&self, name: &[u8]) -> Option<SymbolId> {
        self.definitions.get(name).map(|&(id, _)| id)
    }

    pub fn definitions(&self) -> impl Iterator<Item = (&'a [u8], SymbolId)> {
        self.definitions.iter().map(|(&name, &(id, _))| (name, id))
    }
}
