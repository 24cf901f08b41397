//! Directives that define and describe symbols.

use wyrm_object::{Binding, Gap, Label, SectionAttributes, SymbolKind, Visibility};

use super::data::checked_alignment;
use crate::assembler::Assembler;
use crate::assembler::layout::{Filling, Pattern, checked_size};
use crate::error::{Fault, show};
use crate::expression::Expr;
use crate::scanner::Scanner;
use crate::sections::SectionKey;
use crate::source::Location;
use crate::symbols::Value;

/// What can be settled only when all symbols are defined.
#[derive(Default)]
pub(crate) struct Postponed {
    pub sizes: Vec<(Label, Expr, Location)>,
    /// The symbols that were given a value that was not known yet.
    pub assignments: Vec<(Label, Location)>,
    versions: Vec<Version>,
}

/// `.symver original, name@version`.
struct Version {
    original: Label,
    name: Vec<u8>,
    removes_original: bool,
    location: Location,
}

impl Assembler<'_> {
    pub(super) fn symbol(&mut self, scanner: &mut Scanner<'_>) -> Result<Label, Fault> {
        Ok(self.symbols.named(&scanner.name()?))
    }

    /// Reads a symbol and the comma after it.
    fn subject(&mut self, scanner: &mut Scanner<'_>) -> Result<Label, Fault> {
        let id = self.symbol(scanner)?;
        scanner.expect(b',').map(|()| id)
    }

    pub(super) fn bind(
        &mut self,
        scanner: &mut Scanner<'_>,
        binding: Binding,
    ) -> Result<(), Fault> {
        self.list(scanner, |this, scanner| {
            let id = this.symbol(scanner)?;
            // A weak symbol is already global.
            if (this.symbols[id].binding, binding) != (Some(Binding::Weak), Binding::Global) {
                this.symbols[id].binding = Some(binding);
            }
            Ok(())
        })
    }

    pub(super) fn set_visibility(
        &mut self,
        scanner: &mut Scanner<'_>,
        visibility: Visibility,
    ) -> Result<(), Fault> {
        self.list(scanner, |this, scanner| {
            let id = this.symbol(scanner)?;
            this.symbols[id].visibility = visibility;
            Ok(())
        })
    }

    pub(super) fn symbol_type(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let id = self.symbol(scanner)?;
        scanner.eat(b',');
        let _ = scanner.eat(b'@') || scanner.eat(b'%');
        self.symbols[id].kind = match &*scanner.name()? {
            b"function" | b"STT_FUNC" => SymbolKind::Function,
            b"object" | b"common" | b"STT_OBJECT" | b"STT_COMMON" => SymbolKind::Data,
            b"tls_object" | b"STT_TLS" => SymbolKind::ThreadLocal,
            b"gnu_indirect_function" | b"STT_GNU_IFUNC" => SymbolKind::IndirectFunction,
            b"notype" | b"STT_NOTYPE" => SymbolKind::Unknown,
            // One copy for the whole process, which a weak symbol in a group also gives.
            b"gnu_unique_object" => {
                self.symbols[id].binding = Some(Binding::Weak);
                SymbolKind::Data
            }
            other => return Err(format!("unsupported symbol type {}", show(other))),
        };
        Ok(())
    }

    pub(super) fn symbol_size(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let size = (self.subject(scanner)?, self.expression(scanner)?, self.location);
        self.postponed.sizes.push(size);
        Ok(())
    }

    pub(super) fn set(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let name = scanner.name()?;
        scanner.expect(b',')?;
        self.assign_to(&name, scanner)
    }

    pub(super) fn set_once(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let id = self.subject(scanner)?;
        self.symbols.define(id, Value::Undefined)?;
        self.assignment(id, scanner)
    }

    /// Reads the value in `name = value`.
    pub(crate) fn assign_to(
        &mut self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
    ) -> Result<(), Fault> {
        if name == b"." {
            let end = self.expression(scanner)?;
            self.push_filler(Gap::Zeros(0), Filling::UpTo { end, pattern: Pattern::byte(0) });
            return Ok(());
        }
        let id = self.symbols.named(name);
        self.assignment(id, scanner)
    }

    /// Undoes `name .req register`.
    pub(super) fn forget_register(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let id = self.symbols.named(&scanner.name()?);
        if let Value::Register(_) = self.symbols[id].value {
            self.symbols[id].value = Value::Undefined;
        }
        Ok(())
    }

    pub(crate) fn assignment(&mut self, id: Label, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        if let Some(code) =
            scanner.attempt(|it| self.machine.register(it)).or_else(|| self.register_alias(scanner))
        {
            self.has_register_aliases = true;
            return self.symbols.assign(id, Value::Register(code)).map(drop);
        }
        let mut value = self.expression(scanner)?;
        if value.modifier.is_some() {
            return Err("a symbol's value cannot have a modifier".into());
        }
        // Stepping a symbol along must not make a chain of its old values.
        if value.symbol == Some(id)
            && let Value::Equated(old) = self.symbols[id].value
        {
            value = self.add(old, value.number.into())?;
        }
        let id = self.symbols.assign(id, Value::Equated(value))?;
        self.postponed.assignments.extend(value.symbol.map(|_| (id, self.location)));
        Ok(())
    }

    pub(super) fn weak_reference(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let (alias, target) = (self.subject(scanner)?, self.symbol(scanner)?);
        self.postponed.assignments.push((alias, self.location));
        self.symbols.define(alias, Value::WeakReference(target))
    }

    /// Reads `name, size[, alignment]`.
    pub(super) fn common(
        &mut self,
        scanner: &mut Scanner<'_>,
        is_local: bool,
    ) -> Result<(), Fault> {
        let (id, size) = (self.subject(scanner)?, checked_size(self.constant(scanner)?)?);
        let is_local = is_local || self.symbols[id].binding == Some(Binding::Local);
        let alignment = match self.optional(scanner)? {
            None | Some(0) if is_local => 1 << size.clamp(1, 8).ilog2(),
            None | Some(0) => size.next_power_of_two().min(16),
            Some(stated) => checked_alignment(stated)?,
        };
        self.symbols[id].kind = SymbolKind::Data;
        if !is_local {
            return match &mut self.symbols[id].value {
                Value::Common { size: old_size, alignment: old_alignment } => {
                    (*old_size, *old_alignment) =
                        (size.max(*old_size), alignment.max(*old_alignment));
                    Ok(())
                }
                _ => self.symbols.define(id, Value::Common { size, alignment }),
            };
        }
        self.postponed.sizes.push((id, (size as i64).into(), self.location));
        // A subsection of its own keeps it out of whatever `.bss` is in the middle of.
        self.elsewhere(SectionKey::named(b".bss"), SectionAttributes::implied_by(b".bss"), |this| {
            this.sections.enter_named(b".bss", 1);
            this.pad(alignment, u32::MAX, None);
            let place = this.sections.here();
            this.stream().push_gap(Gap::Zeros(size));
            this.symbols.define(id, Value::Label(place))
        })
    }

    /// Reads `name, versioned@VERSION[, remove]`.
    pub(super) fn symbol_version(&mut self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let (original, name) = (self.subject(scanner)?, scanner.loose_name()?.into_owned());
        if !name.contains(&b'@') {
            return Err("expected '@' and a version in the name".into());
        }
        let removes_original = scanner.eat(b',');
        if removes_original && !scanner.eat_keyword(b"remove") {
            return Err("expected 'remove'".into());
        }
        self.postponed.versions.push(Version {
            original,
            name,
            removes_original,
            location: self.location,
        });
        Ok(())
    }

    /// A definition gains its versioned name as an alias. A reference is replaced by it.
    pub(crate) fn apply_versions(&mut self) -> Result<(), Fault> {
        for Version { original, mut name, removes_original, location } in
            std::mem::take(&mut self.postponed.versions)
        {
            self.location = location;
            let old = self.symbols[original].clone();
            let flexible = memchr::memmem::find(&name, b"@@@");
            if let Some(at) = flexible {
                name.drain(at..at + 1 + usize::from(old.is_undefined()));
            }
            let id = self.symbols.named(&name);
            let new = &mut self.symbols[id];
            (new.binding, new.visibility, new.is_used) = (old.binding, old.visibility, true);
            if old.is_undefined() {
                self.symbols[original].value = Value::Equated(id.into());
            } else if removes_original || flexible.is_some() {
                self.symbols.define(id, old.value)?;
                self.symbols[id].kind = old.kind;
                let size = self.postponed.sizes.iter_mut().filter(|size| size.0 == original);
                size.for_each(|size| size.0 = id);
                self.symbols[original].value = Value::WeakReference(id);
            } else {
                self.symbols.define(id, Value::Equated(original.into()))?;
            }
        }
        Ok(())
    }
}
