//! How PTX spells symbols and address spaces.

use std::borrow::Cow;

use wyrm_ir::target::space;
use wyrm_ir::{GlobalId, Linkage, Module, Unsupported};

/// The memory that the host adds to a launch. A kernel's `local` pointers are offsets into it.
pub const DYNAMIC_SHARED: &str = "$dynamic_shared";

/// PTX cannot quote a name, so one that no other module sees is changed to fit.
pub fn symbol(module: &Module, id: GlobalId) -> Result<Cow<'_, str>, Unsupported> {
    let global = &module.globals[id];
    let name = String::from_utf8_lossy(&global.name);
    let is_letter = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let starts_well =
        name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_') && name != "_";
    if starts_well && name.chars().all(|it| is_letter(it) || it == '$') {
        Ok(name)
    } else if global.linkage.is_local() {
        Ok(format!("${}_{}", id.0, name.replace(|it| !is_letter(it), "_")).into())
    } else {
        Err(Unsupported(format!("the name `{}` in PTX", name.escape_debug())))
    }
}

pub fn linkage(module: &Module, id: GlobalId) -> &'static str {
    let global = &module.globals[id];
    match global.linkage {
        _ if !global.is_emitted() => ".extern ",
        Linkage::Private | Linkage::Internal => "",
        Linkage::External => ".visible ",
        _ => ".weak ",
    }
}

/// The suffix for an address space. A generic address has none.
pub fn state_space(address_space: u32) -> Result<&'static str, Unsupported> {
    Ok(match address_space {
        space::GENERIC => "",
        space::GLOBAL => ".global",
        space::LOCAL => ".shared",
        space::CONSTANT => ".const",
        space::PRIVATE => ".local",
        _ => return Err(Unsupported(format!("address space {address_space} in PTX"))),
    })
}
