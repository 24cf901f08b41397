//! The records of the globals, with the comdats, sections and names that they refer to.

use wyrm_ir::{
    Align, ComdatId, FnFlags, Global, GlobalId, GlobalKind, IdVec, Program, RelocationTarget,
    ValueType,
};

use super::Writer;
use super::constants::Pool;
use super::stream::Encoding::Vbr;
use super::stream::{Abbreviation, BlockKind, Stream, Tail, alignment, index_in};
use crate::bitcode::codes::block;
use crate::bitcode::codes::module::*;
use crate::express::{self, List};
use crate::numbering::Numbering;

/// Most operands of a global are 0.
pub const MODULE: BlockKind = BlockKind(
    block::MODULE,
    &[
        Abbreviation(FUNCTION, &[Vbr(8), Vbr(8), Vbr(6)], Tail::Array(Vbr(3))),
        Abbreviation(VARIABLE, &[Vbr(8), Vbr(8), Vbr(6)], Tail::Array(Vbr(3))),
    ],
);

/// In a variable's record: it states the type of the value, and not that of the address.
const HAS_VALUE_TYPE: u64 = 2;

#[derive(Default)]
pub struct Symbols<'a> {
    /// The string table.
    pub names: Vec<u8>,
    sections: Numbering<&'a [u8]>,
    comdats: Vec<[u64; 3]>,
    /// One more than the number of each comdat that has been met.
    comdat_numbers: IdVec<ComdatId, u64>,
    records: Vec<(u32, Vec<u64>)>,
}

impl<'a> Symbols<'a> {
    /// The place and the length of a name. A comdat mostly has that of the global before it.
    fn name(&mut self, name: &[u8]) -> [u64; 2] {
        if !self.names.ends_with(name) {
            self.names.extend_from_slice(name);
        }
        [self.names.len() - name.len(), name.len()].map(|number| number as u64)
    }

    fn section(&mut self, name: Option<&'a [u8]>) -> u64 {
        name.map_or(0, |name| self.sections.number(name) as u64 + 1)
    }

    fn comdat(&mut self, program: &Program, global: &Global) -> u64 {
        let Some(id) = express::comdat(global) else { return 0 };
        if *self.comdat_numbers.entry(id) == 0 {
            let comdat = &program.module.comdats[id];
            let [start, length] = self.name(&comdat.name);
            let kind = if comdat.deduplicate { "any" } else { "nodeduplicate" };
            self.comdats.push([start, length, index_in(&COMDAT_KINDS, kind) + 1]);
            self.comdat_numbers[id] = self.comdats.len() as u64;
        }
        self.comdat_numbers[id]
    }

    fn add(&mut self, code: u32, name: &[u8], operands: &[u64]) {
        let name = self.name(name);
        self.records.push((code, [&name, operands].concat()));
    }

    pub fn write(&self, stream: &mut Stream) {
        self.comdats.iter().for_each(|comdat| stream.record(COMDAT, comdat));
        self.sections.items().iter().for_each(|name| stream.string(SECTION_NAME, name));
        self.records.iter().for_each(|(code, operands)| stream.record(*code, operands));
    }
}

impl<'a> Writer<'a> {
    /// In the order of their value numbers: the module's own, the declarations, and `lists`.
    pub fn symbols(
        &mut self,
        program: &'a Program,
        lists: &[List],
        pool: &mut Pool,
    ) -> Symbols<'a> {
        let mut symbols = Symbols::default();
        program.module.globals.ids().for_each(|id| self.global(&mut symbols, program, id, pool));
        for (name, ty) in &self.declarations {
            symbols.add(FUNCTION, name.as_bytes(), &[*ty, 0, 1, 0, 0, 0, 0, 0]);
        }
        for list in lists {
            let (ty, value) = (self.tables.ty(list.value.ty), self.constant(pool, &list.value));
            let section = symbols.section(list.section.map(str::as_bytes));
            let record = [ty, HAS_VALUE_TYPE, value + 1, APPENDING, 0, section];
            symbols.add(VARIABLE, list.name.as_bytes(), &record);
        }
        symbols
    }

    #[rustfmt::skip]
    fn global(&mut self, symbols: &mut Symbols<'a>, program: &'a Program, id: GlobalId, pool: &mut Pool) {
        let global = &program.module.globals[id];
        let linkage = LINKAGES.iter().find(|row| row.1 == global.linkage).map_or(0, |row| row.0);
        let visibility = index_in(&VISIBILITIES, global.visibility);
        let tls = index_in(&TLS_MODELS, global.thread_local);
        let unnamed_addr = index_in(&UNNAMED_ADDRS, global.unnamed_addr);
        let (dso_local, space) = (global.dso_local.into(), u64::from(global.address_space));
        let mut place = |align: Option<Align>| {
            [alignment(align), symbols.section(global.section.as_deref()), symbols.comdat(program, global)]
        };
        let (code, record): (_, &[u64]) = match global.kind {
            GlobalKind::Removed => return,
            GlobalKind::Variable(ref variable) => {
                let (value, align) = self.context.initializer(global, variable);
                let ty = self.tables.ty(value.as_ref().map_or(variable.ty, |value| value.ty));
                let value = value.map_or(0, |value| self.constant(pool, &value) + 1);
                let bits = space << 2 | HAS_VALUE_TYPE | u64::from(variable.constant);
                let [align, section, comdat] = place(align);
                (VARIABLE, &[ty, bits, value, linkage, align, section, visibility, tls, unnamed_addr,
                    variable.externally_initialized.into(), 0, comdat, 0, dso_local])
            }
            GlobalKind::Function(declared) => {
                let body = program.bodies[id].as_deref();
                let signature = body.map_or(declared.signature, |body| body.signature);
                let convention = program.module.signatures[signature].convention.0.into();
                let [ty, attributes] = self.tables.signature(signature, FnFlags::empty());
                let personality = body.and_then(|it| it.personality).map_or(0, |it| self.globals[it] + 1);
                let [align, section, comdat] = place(global.align);
                (FUNCTION, &[ty, convention, body.is_none().into(), linkage, attributes, align, section,
                    visibility, 0, unnamed_addr, 0, 0, comdat, 0, personality, dso_local, space])
            }
            GlobalKind::Alias { value_type, target, offset } => {
                let [ty, target] = self.referent(id, value_type, target, offset, pool);
                (ALIAS, &[ty, space, target, linkage, visibility, 0, tls, unnamed_addr, dso_local])
            }
            GlobalKind::IFunc { signature, resolver } => {
                let [ty, resolver] = self.referent(id, ValueType::Function(signature), resolver, 0, pool);
                (IFUNC, &[ty, space, resolver, linkage, visibility, dso_local])
            }
        };
        symbols.add(code, &global.name, record);
    }

    /// The type that an alias or an ifunc states, and the value that it refers to.
    fn referent(
        &mut self,
        id: GlobalId,
        ty: ValueType,
        target: GlobalId,
        offset: i64,
        pool: &mut Pool,
    ) -> [u64; 2] {
        let ty = match ty {
            ValueType::Function(signature) => self.tables.signature(signature, FnFlags::empty())[0],
            ValueType::Data(ty) => self.tables.ty(ty),
        };
        let target = RelocationTarget::Global(target);
        let address = self.context.address(self.context.pointer_to(id), target, offset);
        [ty, self.constant(pool, &address)]
    }
}
