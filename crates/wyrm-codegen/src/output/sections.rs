//! Chooses the section and the alignment of each definition.

use std::borrow::Cow;

use wyrm_ir::target::RelocationModel;
use wyrm_ir::{Aggregate, Align, Data, Global, GlobalId, Module, Retention, UnnamedAddr, Variable};
use wyrm_object::{Section, SectionKind};

use super::symbol_name;
use crate::context::Options;

pub fn of_function<'a>(module: &'a Module, id: GlobalId, options: &Options) -> Section<'a> {
    section(module, id, SectionKind::Text, options.function_sections)
}

pub fn of_variable<'a>(
    module: &'a Module,
    id: GlobalId,
    variable: &Variable,
    data: &Data,
    options: &Options,
) -> Section<'a> {
    let global = &module.globals[id];
    let needs_loader = module.relocation_model != RelocationModel::Static
        && data.relocations.iter().any(|relocation| relocation.relative_to.is_none());
    let kind = match (global.thread_local.is_some(), variable.constant) {
        (true, _) if data.is_zero() => SectionKind::ThreadZeroed,
        (true, _) => SectionKind::ThreadData,
        (false, false) if data.is_zero() => SectionKind::Zeroed,
        (false, false) => SectionKind::Data,
        (false, true) if needs_loader => SectionKind::ReadOnlyAfterRelocation,
        (false, true) => mergeable(module, global, variable, data).unwrap_or(SectionKind::ReadOnly),
    };
    let is_mergeable = matches!(kind, SectionKind::Strings(_) | SectionKind::Constants(_));
    section(module, id, kind, options.data_sections && !is_mergeable)
}

/// The kind of section in which the linker may merge this constant with equal ones.
fn mergeable(
    module: &Module,
    global: &Global,
    variable: &Variable,
    data: &Data,
) -> Option<SectionKind> {
    let is_anonymous = global.unnamed_addr == UnnamedAddr::Global
        && global.linkage.is_local()
        && global.comdat.is_none()
        && global.retention == Retention::None;
    if !is_anonymous || !data.relocations.is_empty() {
        return None;
    }
    let (size, align) = (module.types.alloc_size(variable.ty), alignment(module, global, variable));
    let is_bytes = matches!(
        module.types.aggregate(variable.ty),
        Some(Aggregate::Array { element, .. }) if element.bits() == 8
    );
    let length = data.bytes.iter().position(|&byte| byte == 0).unwrap_or(data.bytes.len());
    match size {
        _ if is_bytes && align == Align::BYTE && length as u64 + 1 == size => {
            Some(SectionKind::Strings(1))
        }
        4 | 8 | 16 | 32 if align.bytes() <= size => Some(SectionKind::Constants(size as u8)),
        _ => None,
    }
}

fn section(module: &Module, id: GlobalId, kind: SectionKind, is_separate: bool) -> Section<'_> {
    let global = &module.globals[id];
    let retain = global.retention == Retention::Linker;
    let mut section = match &global.section {
        Some(name) => Section::named(&name[..], kind),
        None if is_separate || retain || global.comdat.is_some() => {
            Section::with_suffix(kind, &symbol_name(id, global))
        }
        None => Section::standard(kind),
    };
    (section.comdat, section.retain) = (group(module, global), retain);
    section
}

/// The group of which the linker keeps one copy.
pub fn group<'a>(module: &'a Module, global: &Global) -> Option<Cow<'a, [u8]>> {
    let comdat = &module.comdats[global.comdat?];
    comdat.deduplicate.then(|| comdat.name[..].into())
}

/// Without a stated alignment, a variable gets its type's, and 16 bytes if it is larger than that.
pub fn alignment(module: &Module, global: &Global, variable: &Variable) -> Align {
    const LARGE: Align = Align::from_log2(4);
    let natural = module.types.align(variable.ty);
    let is_large = global.section.is_none() && module.types.alloc_size(variable.ty) > LARGE.bytes();
    global.align.unwrap_or(if is_large { natural.max(LARGE) } else { natural })
}
