//! Appends one instruction, as bytes or as text.

use wyrm_object::{FixupKind, Label, RvField, Target};

use super::Writer;
use crate::encoding::{Form, Inst, RA, Reference, T1, names, write_call};

impl Writer<'_, '_> {
    #[inline]
    pub(super) fn put<const N: usize>(&mut self, form: Form, args: [i32; N]) {
        self.write(Inst::new(form, args));
    }

    pub(super) fn write(&mut self, inst: Inst) {
        if self.chunk.is_text() {
            writeln!(self.chunk, "\t{}", inst.text(false));
        } else {
            inst.write(self.emission.chunk.stream(), self.features);
        }
    }

    /// Prints a line with a reference in place of its `@`.
    fn print_with(&mut self, text: &str, Reference { field, target, addend }: Reference) {
        let (before, after) = text.split_once('@').expect("the form has a reference");
        write!(self.chunk, "\t{before}");
        self.chunk.write_reference(FixupKind::RiscV(field), target, addend);
        writeln!(self.chunk, "{after}");
    }

    /// Writes an instruction that has a field for a part of an address.
    pub(super) fn put_reference(
        &mut self,
        inst: Inst,
        field: RvField,
        target: Target,
        addend: i32,
    ) {
        let reference = Reference { field, target, addend: addend.into() };
        if !self.chunk.is_text() {
            return inst.write_with(self.emission.chunk.stream(), self.features, reference);
        }
        let extra = if field == RvField::TlsLocalExecAdd { ", @" } else { "" };
        self.print_with(&format!("{}{extra}", inst.text(true)), reference);
    }

    /// Assemblers lengthen a branch that does not reach, as the stream does.
    pub(super) fn put_branch(&mut self, inst: Inst, label: Label) {
        let target = label.into();
        if self.chunk.is_text() {
            self.print_with(
                &inst.text(false).to_string(),
                Reference { field: RvField::Jump, target, addend: 0 },
            );
        } else {
            inst.write_branch(self.emission.chunk.stream(), self.features, target);
        }
    }

    /// The registers are those for the return address and for the target's address.
    pub(super) fn put_call(&mut self, registers: [i32; 2], target: Target) {
        if !self.chunk.is_text() {
            return write_call(self.emission.chunk.stream(), self.features, registers, target, 0);
        }
        let text = match registers {
            [RA, _] => "call\t@".into(),
            [_, T1] => "tail\t@".into(),
            [_, scratch] => format!("jump\t@, {}", names::INTEGERS[scratch as usize]),
        };
        self.print_with(&text, Reference { field: RvField::Call, target, addend: 0 });
    }
}
