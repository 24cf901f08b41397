//! Lines and inlined calls, without variables, for a back end that has its own machine code.

use wyrm_dwarf::{Address, ScopeId, Sources};
use wyrm_ir::{Function, GlobalId, IdVec, Loc, Module};
use wyrm_object::{Chunk, Row, RowFlags};

use super::Point;
use super::scopes::{Instance, Scopes};
use crate::symbols::Symbols;

pub struct Lines<'a> {
    f: &'a Function,
    scopes: Scopes<'a>,
    /// The places where the scope changes. A [`Point`] is an index in these.
    addresses: Vec<Address>,
    row: Row,
}

impl<'a> Lines<'a> {
    /// Comes before the function's code. `None` if it is to have no debug information.
    pub fn begin(
        module: &'a Module,
        f: &'a Function,
        sources: &'a Sources,
        chunk: &mut Chunk,
    ) -> Option<Self> {
        let mut scopes = Scopes::new(module, f, sources)?;
        scopes.is_detailed = false;
        let mut lines = Self { f, row: scopes.opening_row(), scopes, addresses: Vec::new() };
        chunk.line(lines.row);
        lines.mark(chunk);
        Some(lines)
    }

    /// Comes before each instruction.
    pub fn locate(&mut self, chunk: &mut Chunk, loc: Loc) {
        let Some(at) = self.f.debug.location(loc) else { return };
        let (scope, file) = self.scopes.find(at.scope, at.inlined_at);
        if self.scopes.enter(scope, self.addresses.len() as Point) {
            self.mark(chunk);
        }
        let mut row = Row { file, line: at.line, column: at.column, ..self.row };
        if row != self.row {
            let is_new_line = (file, at.line) != (self.row.file, self.row.line);
            row.flags.set(RowFlags::IS_STMT, is_new_line && at.line != 0 && !at.is_moved);
            self.row = row;
            chunk.line(row);
        }
    }

    fn mark(&mut self, chunk: &mut Chunk) {
        let label = chunk.new_label();
        chunk.bind(label);
        self.addresses.push(Address { label, offset: 0 });
    }

    /// Comes after the function's code.
    pub fn end(mut self, chunk: &mut Chunk, global: GlobalId) -> wyrm_dwarf::Function {
        self.scopes.enter(Instance::ROOT, self.addresses.len() as Point);
        self.mark(chunk);
        let Self { scopes, addresses, .. } = self;
        let (root, code) =
            (scopes.all[Instance::ROOT].node, addresses[0]..addresses[addresses.len() - 1]);
        let mut out =
            wyrm_dwarf::Function::new(scopes.sources.version, Symbols::global(global), root, code);
        let mut ids: IdVec<Instance, ScopeId> = [ScopeId::ROOT].into_iter().collect();
        for (_, scope) in scopes.all.iter().skip(1) {
            let ranges = scope.ranges.iter();
            let ranges: Vec<_> =
                ranges.map(|it| addresses[it.start as usize]..addresses[it.end as usize]).collect();
            ids.push(out.add_scope(ids[scope.parent], scope.node, scope.call, &ranges));
        }
        out
    }
}
