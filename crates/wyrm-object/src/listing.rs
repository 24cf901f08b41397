//! Assembly text with holes for names, which only the whole object knows.

use std::fmt;
use std::io::Write;

use crate::fixup::{FixupKind, Label, SymbolId, Target};
use crate::frame::{Frame, INDIRECT_POINTER, RELATIVE_POINTER};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Hole {
    Name(Target),
    /// The name of the word that points to this personality routine.
    PersonalityPointer(SymbolId),
}

#[derive(Debug, Default)]
pub(crate) struct Listing {
    pub text: Vec<u8>,
    /// Each hole follows that many bytes of the text.
    pub holes: Vec<(usize, Hole)>,
}

impl Listing {
    pub fn print(&mut self, text: fmt::Arguments<'_>) {
        print(&mut self.text, text);
    }

    pub fn name(&mut self, target: Target) {
        self.holes.push((self.text.len(), Hole::Name(target)));
    }

    pub fn reference(&mut self, kind: FixupKind, target: Target, addend: i64) {
        let operator = match kind {
            FixupKind::A64(field) if !field.operator().is_empty() => {
                self.print(format_args!(":{}:", field.operator()));
                None
            }
            FixupKind::RiscV(field) | FixupKind::Relaxable(field) => field.operator(),
            _ => None,
        };
        operator.into_iter().for_each(|name| self.print(format_args!("%{name}(")));
        self.name(target);
        self.text.extend_from_slice(kind.modifier().as_bytes());
        if addend != 0 {
            self.print(format_args!("{addend:+}"));
        }
        self.text.extend(operator.map(|_| b')'));
    }

    pub fn definition(&mut self, target: Target) {
        self.name(target);
        self.text.extend_from_slice(b":\n");
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        match bytes {
            [] => {}
            [byte] => self.integer((*byte).into(), 1),
            [string @ .., 0] => self.string(".asciz", string),
            _ => self.string(".ascii", bytes),
        }
    }

    fn string(&mut self, directive: &str, bytes: &[u8]) {
        self.print(format_args!("\t{directive}\t"));
        write_string(&mut self.text, bytes);
        self.text.push(b'\n');
    }

    pub fn integer(&mut self, value: u64, size: usize) {
        let value = value & u64::MAX >> (64 - 8 * size);
        self.print(format_args!("\t{}\t{value}\n", directive(size)));
    }

    pub fn address(&mut self, kind: FixupKind, target: Target, minus: Option<Target>, addend: i64) {
        self.print(format_args!("\t{}\t", directive(kind.size())));
        self.reference(kind, target, addend);
        if let Some(minus) = minus {
            self.text.push(b'-');
            self.name(minus);
        } else if kind.is_distance() && kind != FixupKind::Plt32 {
            self.text.extend_from_slice(b"-.");
        }
        self.text.push(b'\n');
    }

    pub fn begin_frame(&mut self, frame: Frame) {
        self.print(format_args!("\t.cfi_startproc\n"));
        if let Some(personality) = frame.personality {
            self.print(format_args!("\t.cfi_personality {INDIRECT_POINTER}, "));
            self.holes.push((self.text.len(), Hole::PersonalityPointer(personality)));
            self.text.push(b'\n');
        }
        if let Some(label) = frame.language_data {
            self.language_data(label);
        }
    }

    fn language_data(&mut self, label: Label) {
        self.print(format_args!("\t.cfi_lsda {RELATIVE_POINTER}, "));
        self.name(label.into());
        self.text.push(b'\n');
    }
}

fn directive(size: usize) -> &'static str {
    match size {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    }
}

pub(crate) fn print(out: &mut Vec<u8>, text: fmt::Arguments<'_>) {
    out.write_fmt(text).expect("writing to a vector succeeds");
}

/// Appends a string literal that stands for exactly these bytes.
pub fn write_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b' '..=b'~' => out.push(byte),
            _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        }
    }
    out.push(b'"');
}
