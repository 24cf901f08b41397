//! Assembles a statement of inline assembly straight into the code of its function.
//!
//! Inline assembly may switch sections, define macros or share labels, so in general the whole
//! module must be printed and assembled. Most statements are only a few instructions, though. If
//! all of a module's are, it can skip the text, and its functions stay independent of each other.

use rustc_hash::FxHashSet;
use wyrm_object::{Chunk, Target};

use super::Assembler;
use super::machine::Machine;
use crate::Options;
use crate::error::{Diagnostic, Fault};
use crate::scanner::{Scanner, number};
use crate::source::{Reader, Sources};
use crate::symbols::{Value, numeric_label, numeric_reference};

/// Whether [`assemble_into`] can take this text, judging by its tokens alone. It can if the text
/// has only instructions, plain data and alignment, and its labels are numeric and its own.
pub fn is_self_contained(text: Vec<u8>, machine: &dyn Machine) -> bool {
    let Ok((text, _)) = Sources::default().add(b"", text, machine.conventions()) else {
        return false;
    };
    let mut labels = Labels::default();
    Reader::new(&text, None).all(|statement| labels.allows(statement)) && labels.awaited.is_empty()
}

#[derive(Default)]
struct Labels {
    passed: FxHashSet<u128>,
    awaited: FxHashSet<u128>,
}

impl Labels {
    fn allows(&mut self, mut scanner: Scanner<'_>) -> bool {
        let mut name = scanner.keyword();
        while scanner.eat(b':') {
            let Some(label) = numeric_label(&name) else { return false };
            self.passed.insert(label);
            self.awaited.remove(&label);
            name = scanner.keyword();
        }
        let mut items = scanner.rest().split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
        let is_plain = |item: &[u8]| item.is_empty() || number(item).is_some();
        match &*name {
            b".inst" | b".byte" | b".short" | b".word" | b".long" | b".quad" => items.all(is_plain),
            b".align" | b".balign" | b".p2align" => {
                items.clone().all(is_plain) && items.nth(1).is_none_or(<[u8]>::is_empty)
            }
            [b'.', ..] => false,
            _ => self.allows_operands(scanner),
        }
    }

    /// Arithmetic on labels needs the layout, so this allows only what cannot be that.
    fn allows_operands(&mut self, mut scanner: Scanner<'_>) -> bool {
        while let Some(next) = scanner.peek() {
            let word = scanner.word();
            let word = word.strip_prefix(b"$").unwrap_or(word);
            let is_allowed = match (next, word) {
                (b'=' | b'"', _) | (_, b".") => false,
                (b')', _) => scanner.eat(b')') && scanner.peek() != Some(b':'),
                (b'$', b"") => !matches!(scanner.peek(), None | Some(b'+')),
                (b'-', _) => scanner.eat(b'-') && number({ scanner }.word()).is_some(),
                (b'+', _) => scanner.eat(b'+') && numeric_reference({ scanner }.word()).is_none(),
                (_, b"") => scanner.eat(next),
                _ if let Some((label, is_forward)) = numeric_reference(word) => {
                    self.awaited.extend(is_forward.then_some(label));
                    (is_forward || self.passed.contains(&label))
                        && matches!(scanner.peek(), None | Some(b',' | b'(' | b']'))
                }
                _ => true,
            };
            if !is_allowed {
                return false;
            }
        }
        true
    }
}

/// Appends text that [`is_self_contained`] to a chunk of bytes. `resolve` gives the meaning of each
/// name, and diagnostics call the text `name`.
pub fn assemble_into(
    chunk: &mut Chunk,
    (name, text): (&[u8], Vec<u8>),
    machine: &dyn Machine,
    resolve: &mut dyn FnMut(&[u8]) -> Target,
) -> Result<(), Diagnostic> {
    let options = Options::default();
    let mut assembler = Assembler::new(machine, &options);
    assembler.is_inline = true;
    let result = assembler.read_file(name, text).and_then(|_| assembler.append_to(chunk, resolve));
    result.map_err(|fault| assembler.diagnose(fault))
}

impl Assembler<'_> {
    fn append_to(
        &mut self,
        chunk: &mut Chunk,
        resolve: &mut dyn FnMut(&[u8]) -> Target,
    ) -> Result<(), Fault> {
        let meaning = |id| match self.symbols[id].value {
            Value::Label(place) => Ok(chunk.label_ahead(place.position).into()),
            Value::Undefined => Ok(resolve(self.symbols.name(id))),
            _ => Err("expected an address plus a constant"),
        };
        let targets: Vec<Target> = self.symbols.ids().map(meaning).collect::<Result<_, _>>()?;
        chunk.append(self.stream(), |target| match target {
            Target::Label(id) => targets[id.0 as usize],
            other => other,
        });
        Ok(())
    }
}
