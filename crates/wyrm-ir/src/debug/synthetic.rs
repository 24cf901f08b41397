//! Made-up locations, which show whether passes keep the real ones.

use super::{DebugInfo, Loc, Location};
use crate::metadata::{DebugKind, Field, FieldValue, MetadataNode};
use crate::{Function, Opcode, Program, Value};

impl Program {
    /// Replaces each function's debug information: every instruction gets a line of its own.
    pub fn add_synthetic_locations(&mut self) {
        let metadata = &mut self.module.metadata;
        let name = metadata.add_string(b"<synthetic>");
        let file = [(Field::Filename, name.into())];
        let file = metadata.nodes.push(MetadataNode::debug(DebugKind::File, false, file));
        let (c, line_tables) = (FieldValue::Number(2), super::flags::LINE_TABLES_ONLY.into());
        let unit =
            [(Field::Language, c), (Field::File, file.into()), (Field::EmissionKind, line_tables)];
        let unit = metadata.nodes.push(MetadataNode::debug(DebugKind::CompileUnit, true, unit));
        metadata.add_unit(unit);
        let ty = metadata.nodes.push(MetadataNode::debug(DebugKind::SubroutineType, false, []));
        let mut line = 0;
        for (id, body) in self.bodies.iter_mut() {
            let Some(f) = body else { continue };
            let name = metadata.add_string(&self.module.globals[id].name);
            let fields = [
                (Field::Name, name.into()),
                (Field::File, file.into()),
                (Field::Type, ty.into()),
                (Field::Unit, unit.into()),
                (Field::SpFlags, super::flags::DEFINITION.into()),
            ];
            let scope =
                metadata.nodes.push(MetadataNode::debug(DebugKind::Subprogram, true, fields));
            f.debug = DebugInfo { subprogram: Some(scope), ..DebugInfo::default() };
            for value in f.values() {
                line += 1;
                if !f.is_constant(value) && f.opcode(value) != Opcode::Param {
                    f[value].loc = f.debug.add_location(Location::new(line, 0, scope));
                }
            }
        }
    }
}

impl Function {
    /// The instructions that make code and have no location.
    pub fn unlocated(&self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(|block| self.insts(block)).copied().filter(|&inst| {
            let opcode = self.opcode(inst);
            self[inst].loc == Loc::NONE
                && !opcode.is_dead()
                && !matches!(opcode, Opcode::Phi | Opcode::Alloca)
        })
    }
}
