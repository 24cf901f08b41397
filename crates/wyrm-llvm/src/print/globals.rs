//! Variables, aliases, comdats and the headers of functions.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use wyrm_ir::{
    Align, FnFlags, Global, GlobalId, GlobalKind, Linkage, RelocationTarget, SignatureId,
    UnnamedAddr, ValueType, Variable, Visibility,
};

use super::attributes::{convention, parameters};
use super::{Printer, name, optional, quoted, when};
use crate::express::{self, List};
use crate::vocabulary::{LINKAGES, TLS_MODELS, name_of};

/// The words from the linkage to the TLS model, each with a space before it.
fn properties(global: &Global) -> impl Display {
    fmt::from_fn(move |f| {
        let is_external_variable = global.as_variable().is_some() && global.is_declaration();
        if global.linkage != Linkage::External || is_external_variable {
            optional(" ", name_of(LINKAGES, global.linkage)).fmt(f)?;
        }
        f.write_str(match global.visibility {
            Visibility::Default => {
                when(global.dso_local && !global.linkage.is_local(), " dso_local")
            }
            Visibility::Hidden => " hidden",
            Visibility::Protected => " protected",
        })?;
        match global.thread_local.map(|model| name_of(TLS_MODELS, model)) {
            Some(Some(model)) => write!(f, " thread_local({model})"),
            Some(None) => f.write_str(" thread_local"),
            None => Ok(()),
        }
    })
}

fn address_properties(global: &Global) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str(match global.unnamed_addr {
            UnnamedAddr::None => "",
            UnnamedAddr::Local => " local_unnamed_addr",
            UnnamedAddr::Global => " unnamed_addr",
        })?;
        match global.address_space {
            0 => Ok(()),
            space => write!(f, " addrspace({space})"),
        }
    })
}

impl Printer<'_> {
    pub(super) fn comdats(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let used = self.globals.iter().filter_map(|&id| self.module.globals[id].comdat);
        let used = used.map(|id| &self.module.comdats[id]);
        let sorted: BTreeSet<_> = used.map(|comdat| (&comdat.name, comdat.deduplicate)).collect();
        sorted.into_iter().try_for_each(|(key, deduplicate)| {
            let kind = if deduplicate { "any" } else { "nodeduplicate" };
            writeln!(f, "${} = comdat {kind}", name(key))
        })
    }

    /// The lists that LLVM keeps in variables.
    pub(super) fn special_globals(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.context.lists().try_for_each(|List { name, section, value }| {
            let section = optional(", section ", section.map(|it| quoted(it.as_bytes())));
            writeln!(f, "@{name} = appending global {}{section}", self.typed_constant(&value))
        })
    }

    /// Anything but the definition of a function.
    pub(super) fn global(&self, f: &mut fmt::Formatter, id: GlobalId) -> fmt::Result {
        let global = &self.module.globals[id];
        if let GlobalKind::Function(function) = global.kind {
            return writeln!(f, "\ndeclare{}", self.function_header(id, function.signature, false));
        }
        let (name, properties) = (self.global_name(id), properties(global));
        write!(f, "{name} ={properties}{}", address_properties(global))?;
        let (keyword, value_type, target, offset) = match global.kind {
            GlobalKind::Variable(ref variable) => return self.variable(f, global, variable),
            GlobalKind::Alias { value_type, target, offset } => {
                ("alias", value_type, target, offset)
            }
            GlobalKind::IFunc { signature, resolver } => {
                ("ifunc", ValueType::Function(signature), resolver, 0)
            }
            GlobalKind::Function(_) | GlobalKind::Removed => return Ok(()),
        };
        let value_type = match value_type {
            ValueType::Function(id) => self.function_type(&self.module.signatures[id]).to_string(),
            ValueType::Data(ty) => self.ty(ty).to_string(),
        };
        let address = self.context.address(
            self.context.pointer_to(id),
            RelocationTarget::Global(target),
            offset,
        );
        write!(f, " {keyword} {value_type}, ")?;
        if let express::Form::Global(_) = address.form {
            write!(f, "{} ", address.ty)?;
        }
        self.constant(f, &address)?;
        writeln!(f)
    }

    fn variable(
        &self,
        f: &mut fmt::Formatter,
        global: &Global,
        variable: &Variable,
    ) -> fmt::Result {
        f.write_str(when(variable.externally_initialized, " externally_initialized"))?;
        f.write_str(if variable.constant { " constant " } else { " global " })?;
        let (initializer, align) = self.context.initializer(global, variable);
        match initializer {
            Some(value) => self.typed_constant(&value).fmt(f)?,
            None => self.ty(variable.ty).fmt(f)?,
        }
        self.placement(f, global, align, ", ")?;
        variable
            .debug
            .iter()
            .try_for_each(|&node| write!(f, ", !dbg {}", self.node(Some(node))))?;
        writeln!(f)
    }

    fn placement(
        &self,
        f: &mut fmt::Formatter,
        global: &Global,
        align: Option<Align>,
        separator: &str,
    ) -> fmt::Result {
        if let Some(section) = &global.section {
            write!(f, "{separator}section {}", quoted(section))?;
        }
        if let Some(comdat) = express::comdat(global) {
            write!(f, "{separator}comdat(${})", name(&self.module.comdats[comdat].name))?;
        }
        align.map_or(Ok(()), |align| write!(f, "{separator}align {}", align.bytes()))
    }

    /// What follows `declare` or `define`, up to the personality.
    pub(super) fn function_header(
        &self,
        id: GlobalId,
        signature: SignatureId,
        name_params: bool,
    ) -> impl Display {
        fmt::from_fn(move |f| {
            let (global, signature) =
                (&self.module.globals[id], &self.module.signatures[signature]);
            let params = signature.params.iter().enumerate().map(|(index, param)| {
                format!("{}{}", self.param(param), optional(" %", name_params.then_some(index)))
            });
            let result = &signature.result;
            write!(f, "{}{}", properties(global), convention(signature.convention))?;
            write!(f, "{} {}", self.param_attributes(result), self.ty(result.ty))?;
            write!(f, " {}{}", self.global_name(id), parameters(signature, params))?;
            let attributes = self.attribute_group(&signature.attrs, FnFlags::empty());
            write!(f, "{}{attributes}", address_properties(global))?;
            self.placement(f, global, global.align, " ")
        })
    }
}
