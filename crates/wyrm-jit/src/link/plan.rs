//! Turns relocations into a list of fields to fill, adding the table entries and stubs that they need.
//!
//! An image may lie anywhere, so what is outside it can be more than 2 GiB away. Data there is
//! reached through an entry that holds its address, and a far function through a stub that jumps
//! through such an entry.

use std::sync::Arc;

use object::read::elf::{Rela, SectionHeader, Sym};
use object::{SymbolIndex, elf};
use rustc_hash::FxHashMap;

use super::input::{LE, Symbol};
use super::layout::{Layout, Place, Segment};
use super::runtime::{self, Wrapper};
use super::scope::{Import, Scope, SymbolId};
use crate::error::{Error, shown};
use crate::image::ExportKind;
use crate::libraries::Shared;
use crate::thread_local::{self, Template};

/// `jmp [rip + entry]`, and traps up to eight bytes.
const JUMP: &[u8] = &[0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc];
/// `endbr64`, for a stub whose address is taken.
const LANDING_PAD: &[u8] = &[0xf3, 0x0f, 0x1e, 0xfa];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Inside(Place),
    Outside(usize),
    /// A thread-local variable of another image or a library, by the address of its template.
    Foreign {
        template: usize,
        offset: usize,
    },
    /// The template of this image's own thread-local variables.
    OwnTemplate,
}

/// How a field is worked out from its target.
#[derive(Clone, Copy)]
pub enum Form {
    Address64,
    Number32,
    Distance32,
    Distance64,
    /// A 32-bit distance to the target, or if that is too far, to this stub.
    Call(Place),
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub place: Place,
    pub form: Form,
    pub target: Target,
    pub addend: i64,
    /// For messages.
    pub symbol: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Helper {
    Entry,
    Stub,
    /// The argument of `__tls_get_addr`.
    Variable,
}

pub struct Plan<'a> {
    scope: &'a Scope<'a>,
    pub layout: Layout<'a>,
    pub fields: Vec<Field<'a>>,
    /// The entry and the resolver of each indirect function.
    pub indirect_functions: Vec<(Place, Place)>,
    pub library_variables: Vec<Arc<Template>>,
    pub handle: Option<Place>,
    /// For each input, what those of its symbols stand for that have been asked for.
    targets: Vec<Vec<Option<Target>>>,
    helpers: FxHashMap<(Helper, Target), Place>,
}

impl<'a> Plan<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Result<Self, Error> {
        let (fields, indirect_functions, library_variables, handle, helpers) = Default::default();
        let targets = scope.inputs.iter().map(|input| vec![None; input.symbols.len()]).collect();
        let layout = Layout::new(&scope.inputs)?;
        let mut plan = Self {
            scope,
            layout,
            fields,
            indirect_functions,
            library_variables,
            handle,
            targets,
            helpers,
        };
        for (number, input) in scope.inputs.iter().enumerate() {
            for table in input.sections.iter() {
                let Some((relocations, _)) = table.rela(LE, input.bytes)? else { continue };
                let size = input.sections.section(table.info_link(LE))?.sh_size(LE);
                let Some(section) = plan.layout.sections[number][table.info_link(LE).0] else {
                    continue;
                };
                for relocation in
                    relocations.iter().filter(|it| it.r_type(LE, false) != elf::R_X86_64_NONE)
                {
                    let id = SymbolId {
                        input: number,
                        index: SymbolIndex(relocation.r_sym(LE, false) as usize),
                    };
                    let (form, target, symbol) =
                        plan.relocation(relocation.r_type(LE, false), id)?;
                    let (offset, addend) = (relocation.r_offset(LE), relocation.r_addend(LE));
                    if offset.saturating_add(form.size() as u64) > size {
                        return Err(Error::Malformed("a relocation is outside its section".into()));
                    }
                    plan.fields.push(Field {
                        place: section.plus(offset as usize),
                        form,
                        target,
                        addend,
                        symbol,
                    });
                }
            }
        }
        Ok(plan)
    }

    fn relocation(
        &mut self,
        kind: elf::RelocationType,
        id: SymbolId,
    ) -> Result<(Form, Target, &'a [u8]), Error> {
        let input = &self.scope.inputs[id.input];
        let (name, target) = (input.name_of(input.symbols.symbol(id.index)?)?, self.target(id)?);
        let variable = match target {
            Target::Inside(Place { segment: Segment::ThreadLocal, offset }) => {
                Some((Target::OwnTemplate, offset))
            }
            Target::Foreign { template, offset } => Some((Target::Outside(template), offset)),
            _ => None,
        };
        let (form, target) = match (kind, variable) {
            (elf::R_X86_64_PLT32, None) if matches!(target, Target::Outside(_)) => {
                (Form::Call(self.stub(target)?), target)
            }
            (elf::R_X86_64_PLT32 | elf::R_X86_64_PC32, None) => (Form::Distance32, target),
            (elf::R_X86_64_PC64, None) => (Form::Distance64, target),
            (elf::R_X86_64_64, None) => (Form::Address64, target),
            (
                elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX,
                None,
            ) => (Form::Distance32, Target::Inside(self.entry(target)?)),
            (elf::R_X86_64_TLSGD, Some((template, offset))) => {
                (Form::Distance32, self.variable(target, template, offset)?)
            }
            (elf::R_X86_64_TLSLD, _) => {
                (Form::Distance32, self.variable(Target::OwnTemplate, Target::OwnTemplate, 0)?)
            }
            (elf::R_X86_64_DTPOFF32, Some((_, offset))) => {
                (Form::Number32, Target::Outside(offset))
            }
            (elf::R_X86_64_DTPOFF64, Some((_, offset))) => {
                (Form::Address64, Target::Outside(offset))
            }
            _ => {
                let (name, kind, object) = (shown(name), kind.0, input.name);
                return Err(Error::Unsupported(format!(
                    "relocation {kind} against '{name}' in '{object}', which code made with -fPIC would not have,"
                )));
            }
        };
        Ok((form, target, name))
    }

    pub fn target(&mut self, id: SymbolId) -> Result<Target, Error> {
        let input = &self.scope.inputs[id.input];
        let symbol = input.symbols.symbol(id.index)?;
        if let Some(known) = self.targets[id.input][id.index.0] {
            return Ok(known);
        }
        let name = input.name_of(symbol)?;
        let target = match (self.scope.imports.get(name), self.scope.definition(name)) {
            _ if symbol.is_local() => self.definition(id, symbol)?,
            (Some(import), _) => self.import(name, symbol, import),
            (None, Some(chosen)) if chosen == id => self.definition(id, symbol)?,
            (None, Some(chosen)) => self.target(chosen)?,
            (None, None) => match self.supply(name)? {
                Some(target) => target,
                None if symbol.is_weak() => Target::Outside(0),
                None => {
                    return Err(Error::Undefined {
                        symbol: shown(name),
                        object: input.name.into(),
                    });
                }
            },
        };
        self.targets[id.input][id.index.0] = Some(target);
        Ok(target)
    }

    fn definition(&mut self, id: SymbolId, symbol: &Symbol) -> Result<Target, Error> {
        let value = symbol.st_value(LE) as usize;
        if symbol.is_common(LE) {
            return self
                .layout
                .reserve(Segment::Data, symbol.st_size(LE) as usize, value)
                .map(Target::Inside);
        }
        let section = self.scope.inputs[id.input].section_of(id.index)?;
        Ok(match section.and_then(|it| *self.layout.sections[id.input].get(it.0)?) {
            Some(section) if symbol.st_type() == elf::STT_GNU_IFUNC => {
                let (entry, stub) =
                    (self.layout.reserve(Segment::Constants, 8, 8)?, self.code(LANDING_PAD, 16)?);
                self.jump_through(entry, 1)?;
                self.indirect_functions.push((entry, section.plus(value)));
                Target::Inside(stub)
            }
            Some(section) => Target::Inside(section.plus(value)),
            None => Target::Outside(value),
        })
    }

    fn import(&mut self, name: &[u8], symbol: &Symbol, import: &Import) -> Target {
        let foreign = |template: &Arc<Template>, offset| Target::Foreign {
            template: Arc::as_ptr(template).expose_provenance(),
            offset,
        };
        match *import {
            Import::Image(ref image) => match image.exports[name] {
                export if export.kind == ExportKind::ThreadLocal => {
                    foreign(&image.templates[0], export.value)
                }
                export => Target::Outside(export.value),
            },
            Import::Library(library, _) if symbol.st_type() == elf::STT_TLS => foreign(
                self.library_variables
                    .push_mut(Arc::new(Template::Library { library, name: name.into() })),
                0,
            ),
            Import::Library(_, address) | Import::Host(address) => Target::Outside(address),
        }
    }

    /// What a linker or its start files would define.
    fn supply(&mut self, name: &[u8]) -> Result<Option<Target>, Error> {
        let bound = |prefix: &[u8], end: usize| {
            Some(self.layout.bounds.get(name.strip_prefix(prefix)?)?[end])
        };
        Ok(Some(match name {
            _ if let Some(place) = bound(b"__start_", 0).or(bound(b"__stop_", 1)) => {
                Target::Inside(place)
            }
            _ if let Some(wrapper) = runtime::wrapper(name) => return self.wrapper(wrapper),
            runtime::HANDLE => self.handle()?,
            runtime::THREAD_LOCAL_RESOLVER => {
                Target::Outside((thread_local::address as *const ()).expose_provenance())
            }
            _ if runtime::LANDMARKS.split(' ').any(|it| it.as_bytes() == name) => {
                return Err(Error::Unsupported(format!("the linker's symbol '{}'", shown(name))));
            }
            _ => return Ok(None),
        }))
    }

    /// A word that holds its own address, so that code may pass either.
    fn handle(&mut self) -> Result<Target, Error> {
        let place =
            self.handle.map_or_else(|| self.layout.reserve(Segment::Constants, 8, 8), Ok)?;
        self.handle = Some(place);
        self.fill(place, Form::Address64, Target::Inside(place), 0);
        Ok(Target::Inside(place))
    }

    fn wrapper(&mut self, wrapper: &'static Wrapper) -> Result<Option<Target>, Error> {
        let Some(callee) = Shared::PROCESS.symbol(wrapper.callee) else { return Ok(None) };
        let (entry, handle) = (self.entry(Target::Outside(callee))?, self.handle()?);
        let start = self.code(LANDING_PAD, 16)?;
        self.code(&wrapper.load, 1)?;
        let distance = self.code(&[0; 4], 1)?;
        self.fill(distance, Form::Distance32, handle, -4);
        self.jump_through(entry, 1)?;
        Ok(Some(Target::Inside(start)))
    }

    fn entry(&mut self, target: Target) -> Result<Place, Error> {
        self.once(Helper::Entry, target, |plan| plan.words(&[target]))
    }

    fn stub(&mut self, target: Target) -> Result<Place, Error> {
        let entry = self.entry(target)?;
        self.once(Helper::Stub, target, |plan| plan.jump_through(entry, 8))
    }

    fn variable(
        &mut self,
        target: Target,
        template: Target,
        offset: usize,
    ) -> Result<Target, Error> {
        self.once(Helper::Variable, target, |plan| plan.words(&[template, Target::Outside(offset)]))
            .map(Target::Inside)
    }

    fn once(
        &mut self,
        helper: Helper,
        target: Target,
        make: impl FnOnce(&mut Self) -> Result<Place, Error>,
    ) -> Result<Place, Error> {
        if let Some(&known) = self.helpers.get(&(helper, target)) {
            return Ok(known);
        }
        let place = make(self)?;
        self.helpers.insert((helper, target), place);
        Ok(place)
    }

    fn words(&mut self, targets: &[Target]) -> Result<Place, Error> {
        let place = self.layout.reserve(Segment::Constants, 8 * targets.len(), 8)?;
        for (index, &target) in targets.iter().enumerate() {
            self.fill(place.plus(8 * index), Form::Address64, target, 0);
        }
        Ok(place)
    }

    fn jump_through(&mut self, entry: Place, align: usize) -> Result<Place, Error> {
        let place = self.code(JUMP, align)?;
        self.fill(place.plus(2), Form::Distance32, Target::Inside(entry), -4);
        Ok(place)
    }

    fn code(&mut self, bytes: &'static [u8], align: usize) -> Result<Place, Error> {
        let place = self.layout.reserve(Segment::Code, bytes.len(), align)?;
        self.layout.contents.push((place, bytes));
        Ok(place)
    }

    fn fill(&mut self, place: Place, form: Form, target: Target, addend: i64) {
        self.fields.push(Field { place, form, target, addend, symbol: b"" });
    }
}

impl Form {
    pub fn size(self) -> usize {
        match self {
            Self::Address64 | Self::Distance64 => 8,
            Self::Number32 | Self::Distance32 | Self::Call(_) => 4,
        }
    }
}
