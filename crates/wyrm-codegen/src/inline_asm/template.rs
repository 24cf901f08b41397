//! Fills the operands into a template of inline assembly: `$0`, `${1:k}` and so on.
//!
//! A symbol or label is left as a hole. So the program's own names, whatever bytes they hold, are
//! either quoted by the object writer or never pass through the parser.

use std::fmt;
use std::io::Write;

use wyrm_assembler::Machine;
use wyrm_ir::{InlineAsm, Value};
use wyrm_object::{Chunk, FixupKind, Target};

use crate::context::Error;
use crate::emit::Emission;

const PLACEHOLDER: &str = ".Lwyrm.operand.";

/// A template with its operands. `write!` appends to it.
#[derive(Default)]
pub struct Filled {
    text: Vec<u8>,
    /// Each hole follows that many bytes of the text.
    holes: Vec<(usize, Target)>,
}

/// `unique` is the value of `${:uid}`. `operand` writes the one with this number and modifier, if
/// there is such a thing.
pub fn fill(
    asm: &InlineAsm,
    machine: &dyn Machine,
    unique: u64,
    operand: impl Fn(&mut Filled, usize, &str) -> Option<()>,
) -> Result<Filled, Error> {
    expand(asm, machine, unique, operand)
        .map_err(|part| Error::Assembly(format!("invalid operand '{part}'")).at(&asm.origin))
}

/// Whether the statement can be assembled by itself, whatever its operands turn out to be.
pub fn is_self_contained(asm: &InlineAsm, machine: &dyn Machine) -> bool {
    let unknown = |filled: &mut Filled, _, _: &str| {
        filled.text.extend(b"(operand)");
        Some(())
    };
    // A faulty template is reported when it is filled in earnest.
    asm.template.is_empty()
        || expand(asm, machine, 0, unknown)
            .map_or(true, |it| wyrm_assembler::is_self_contained(it.text, machine))
}

/// Fails with the part of the template that is not understood.
fn expand(
    asm: &InlineAsm,
    machine: &dyn Machine,
    unique: u64,
    operand: impl Fn(&mut Filled, usize, &str) -> Option<()>,
) -> Result<Filled, String> {
    let (mut filled, mut template) = (Filled::default(), &asm.template[..]);
    // Of `$(first$|second$)`, the first is for AT&T's syntax and the second for Intel's.
    let mut alternative = None;
    while !template.is_empty() {
        let token;
        (token, template) = template.split_at(token_length(template));
        match token {
            b"$(" => alternative = Some(0),
            b"$|" if let Some(index) = &mut alternative => *index += 1,
            b"$)" if alternative.is_some() => alternative = None,
            _ if alternative.is_some_and(|index| index != usize::from(asm.intel_syntax)) => {}
            b"$|" => filled.text.push(b'|'),
            b"$)" => filled.text.push(b'}'),
            b"$$" => filled.text.push(b'$'),
            b"${:uid}" => write!(filled, "{unique}"),
            b"${:comment}" if machine.conventions().has_hash_comments => filled.text.push(b'#'),
            b"${:comment}" => filled.text.extend(b"//"),
            b"${:private}" => filled.text.extend(b".L"),
            [b'$', ..] => {
                let name = str::from_utf8(token).unwrap_or_default().trim_matches(['$', '{', '}']);
                let (number, modifier) = name.split_once(':').unwrap_or((name, ""));
                let written = number.parse().ok().and_then(|it| operand(&mut filled, it, modifier));
                written.ok_or_else(|| token.escape_ascii().to_string())?;
            }
            text => filled.text.extend(text),
        }
    }
    Ok(filled)
}

fn token_length(template: &[u8]) -> usize {
    let find = |wanted| template.iter().position(|&byte| byte == wanted);
    match template {
        [b'$', b'{', ..] => find(b'}').map_or(template.len(), |end| end + 1),
        [b'$', after @ ..] => {
            1 + after.iter().take_while(|it| it.is_ascii_digit()).count().max(1).min(after.len())
        }
        _ => find(b'$').unwrap_or(template.len()),
    }
}

impl Filled {
    pub fn write_fmt(&mut self, text: fmt::Arguments<'_>) {
        self.text.write_fmt(text).expect("writing to a vector succeeds");
    }

    /// Appends an expression such as `name@PLT+4`.
    pub fn write_reference(&mut self, kind: FixupKind, target: Target, addend: i64) {
        self.holes.push((self.text.len(), target));
        self.text.extend(kind.modifier().bytes());
        if addend != 0 {
            write!(self, "{addend:+}");
        }
    }

    /// The text before each hole with the hole's target, and then the rest.
    fn pieces(&self) -> impl Iterator<Item = (&[u8], Option<Target>)> {
        let ends = self.holes.iter().map(|&(end, target)| (end, Some(target)));
        ends.chain([(self.text.len(), None)]).scan(0, |start, (end, target)| {
            Some((&self.text[std::mem::replace(start, end)..end], target))
        })
    }

    /// Appends the text to a chunk of text.
    fn print(&self, chunk: &mut Chunk) {
        for (text, target) in self.pieces() {
            chunk.write_source(text);
            target
                .into_iter()
                .for_each(|target| chunk.write_reference(FixupKind::Absolute64, target, 0));
        }
    }

    /// The text with a made-up name in each hole.
    fn with_placeholders(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.text.len());
        for (index, (text, target)) in self.pieces().enumerate() {
            out.extend(text);
            out.extend(target.map(|_| format!("{PLACEHOLDER}{index}")).unwrap_or_default().bytes());
        }
        out
    }

    /// What a made-up name stands for.
    fn target(&self, name: &[u8]) -> Option<Target> {
        let index: usize = str::from_utf8(name).ok()?.strip_prefix(PLACEHOLDER)?.parse().ok()?;
        self.holes.get(index).map(|hole| hole.1)
    }
}

impl<'a> Emission<'a> {
    /// The statement that the constant `callee` holds.
    pub fn template(&self, callee: Value) -> &'a InlineAsm {
        self.context.function.as_inline_asm(callee).expect("the callee is a template")
    }

    /// Prints a statement between two optional directives, or else assembles it.
    pub fn write_assembly(
        &mut self,
        asm: &InlineAsm,
        filled: &Filled,
        machine: &dyn Machine,
        directives: [Option<&str>; 2],
    ) -> Result<(), Error> {
        if asm.template.is_empty() {
            return Ok(());
        } else if self.chunk.is_text() {
            self.print_assembly(&asm.origin, directives, |chunk| filled.print(chunk));
            return Ok(());
        }
        let Self { chunk, symbols, .. } = self;
        let mut resolve =
            |name: &[u8]| filled.target(name).unwrap_or_else(|| symbols.named(name).into());
        let source = (&b"<inline asm>"[..], filled.with_placeholders());
        wyrm_assembler::assemble_into(chunk, source, machine, &mut resolve)
            .map_err(|error| Error::Assembly(error.to_string()).at(&asm.origin))
    }
}
