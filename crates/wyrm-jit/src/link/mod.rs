//! Links objects into an image.
//!
//! [`scope`] binds names, [`layout`] places sections, and [`plan`] lists the fields to fill. Only
//! then is memory mapped. It is filled and protected here, and no constructor has run by the end.

mod input;
mod layout;
mod plan;
mod runtime;
mod scope;

use std::ops::Range;
use std::sync::Arc;

use object::elf;
use object::read::elf::Sym;

use self::input::{Input, LE, is_hidden};
use self::layout::{Place, Segment, Structors};
use self::plan::{Field, Form, Plan, Target};
use self::scope::{Import, Scope};
use crate::error::{Error, shown};
use crate::image::{Export, ExportKind, Image};
use crate::memory::{Mapping, pointer};
use crate::namespace::Namespace;
use crate::registries::{DebuggerEntry, Frames, PerfMap};
use crate::relocatable::Object;
use crate::thread_local::Template;

/// # Safety
/// The resolvers of indirect functions run, and the unwinder will read the objects' tables.
pub unsafe fn run(
    names: &Namespace,
    perf_map: Option<&PerfMap>,
    objects: &[Object],
) -> Result<Image, Error> {
    let scope = Scope::new(names, objects)?;
    let mut plan = Plan::new(&scope)?;
    let mut exported = Vec::new();
    for (name, id) in scope.definitions() {
        exported.push((name, plan.target(id)?, scope.inputs[id.input].symbols.symbol(id.index)?));
    }

    let layout = &plan.layout;
    let mut memory = Mapping::new(layout.pages(0)[Segment::Data as usize].end, layout.alignment())?;
    let pages = layout.pages(memory.start());
    let start = pages[Segment::ThreadLocal as usize].start;
    let template = layout
        .thread_local_block()
        .map(|layout| Arc::new(Template::Image { start, layout, blocks: <_>::default() }));
    let at = Addresses {
        pages,
        template: template.as_ref().map_or(0, |it| Arc::as_ptr(it).expose_provenance()),
    };
    // SAFETY: as the caller promises.
    unsafe { fill(&mut memory, &plan, &at)? };

    if let Some(map) = perf_map {
        map.add(
            scope
                .inputs
                .iter()
                .zip(&layout.sections)
                .flat_map(|(input, places)| at.functions(input, places)),
        );
    }
    let debugger_entries =
        scope.inputs.iter().zip(&layout.sections).filter(|_| cfg!(feature = "gdb"));
    let debugger_entries = debugger_entries.map(|(input, places)| {
        DebuggerEntry::register(
            input.placed_at(places.iter().map(|place| place.map(|it| at.place(it)))),
        )
    });
    let exports = exported.into_iter().filter_map(|(name, target, symbol)| {
        let (kind, value) = match target {
            Target::Inside(Place { segment: Segment::ThreadLocal, offset }) => {
                (ExportKind::ThreadLocal, offset)
            }
            Target::Foreign { .. } => return None,
            _ if matches!(symbol.st_type(), elf::STT_FUNC | elf::STT_GNU_IFUNC) => {
                (ExportKind::Code, at.target(target))
            }
            _ => (ExportKind::Data, at.target(target)),
        };
        Some((name.into(), Export { kind, value, is_hidden: is_hidden(symbol) }))
    });
    let mut used_images: Vec<_> = (scope.imports.values())
        .filter_map(
            |import| if let Import::Image(image) = import { Some(image.clone()) } else { None },
        )
        .collect();
    used_images.sort_unstable_by_key(|image| image.number);
    used_images.dedup_by_key(|image| image.number);
    Ok(Image {
        // SAFETY: the layout ends each table, and the image drops these before its memory.
        _frames: layout
            .frames
            .iter()
            .map(|&table| unsafe { Frames::register(at.place(table)) })
            .collect(),
        _debugger_entries: debugger_entries.collect(),
        exports: exports.collect(),
        constructors: at.read(&layout.constructors),
        destructors: at.read(&layout.destructors),
        handle: plan.handle.map(|it| at.place(it)),
        is_pinned: runtime::AT_THREAD_EXIT.iter().any(|name| scope.imports.contains_key(name)),
        templates: template.into_iter().chain(plan.library_variables).collect(),
        memory,
        used_images,
        peers: names.images.clone(),
        number: 0,
    })
}

/// # Safety
/// The memory is new, and the resolvers of indirect functions are safe to run.
unsafe fn fill(memory: &mut Mapping, plan: &Plan, at: &Addresses) -> Result<(), Error> {
    for &(place, bytes) in &plan.layout.contents {
        // SAFETY: nothing is protected yet.
        unsafe { memory.write(at.place(place), bytes) };
    }
    for field in &plan.fields {
        // SAFETY: nothing is protected yet.
        unsafe {
            memory
                .write(at.place(field.place), &at.value(field)?.to_le_bytes()[..field.form.size()])
        };
    }
    let [code, constants, thread_local, _] = at.pages.clone();
    memory.make_executable(code)?;
    for &(entry, resolver) in &plan.indirect_functions {
        // SAFETY: the caller vouches for the resolver, and its entry is among the constants.
        unsafe {
            let resolver = std::mem::transmute::<*mut (), extern "C" fn() -> usize>(pointer(
                at.place(resolver),
            ));
            memory.write(at.place(entry), &resolver().to_le_bytes());
        }
    }
    memory.make_constant(constants.start..thread_local.end)
}

/// Where everything has come to lie.
struct Addresses {
    pages: [Range<usize>; 4],
    template: usize,
}

impl Addresses {
    fn place(&self, place: Place) -> usize {
        self.pages[place.segment as usize].start.wrapping_add(place.offset)
    }

    fn target(&self, target: Target) -> usize {
        match target {
            Target::Inside(place) => self.place(place),
            Target::Outside(address) | Target::Foreign { template: address, .. } => address,
            Target::OwnTemplate => self.template,
        }
    }

    fn value(&self, &Field { place, form, target, addend, symbol }: &Field) -> Result<i64, Error> {
        let absolute = |target| (self.target(target) as i64).wrapping_add(addend);
        let distance = |target| absolute(target).wrapping_sub(self.place(place) as i64);
        let fits = |value| i32::try_from(value).is_ok();
        let value = match form {
            Form::Address64 | Form::Number32 => absolute(target),
            Form::Call(stub) if !fits(distance(target)) => distance(Target::Inside(stub)),
            Form::Distance32 | Form::Distance64 | Form::Call(_) => distance(target),
        };
        if form.size() == 4 && !fits(value) {
            let symbol = shown(symbol);
            return Err(Error::Unsupported(format!(
                "reaching the far symbol '{symbol}' from code made without -fPIC"
            )));
        }
        Ok(value)
    }

    fn read(&self, arrays: &[Structors]) -> Vec<usize> {
        let places =
            arrays.iter().flat_map(|it| (0..it.count).map(|index| it.place.plus(8 * index)));
        // SAFETY: the arrays lie in the mapping, all of which can be read.
        places
            .map(|place| unsafe { pointer::<usize>(self.place(place)).read_unaligned() })
            .collect()
    }

    /// The address, size and name of each function of an input whose sections are at `places`.
    fn functions<'a>(
        &self,
        input: &Input<'a>,
        places: &[Option<Place>],
    ) -> impl Iterator<Item = (usize, u64, &'a [u8])> {
        let functions =
            input.symbols.enumerate().filter(|(_, symbol)| symbol.st_type() == elf::STT_FUNC);
        functions.filter_map(move |(index, symbol)| {
            let section = (*places.get(input.section_of(index).ok()??.0)?)?;
            Some((
                self.place(section.plus(symbol.st_value(LE) as usize)),
                symbol.st_size(LE),
                input.name_of(symbol).ok()?,
            ))
        })
    }
}
