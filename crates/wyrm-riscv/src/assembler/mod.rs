//! The target's part of the assembler: instructions, pseudo-instructions and directives.

mod directives;
mod operands;
mod pseudo;

use std::cell::{Cell, RefCell};

use wyrm_assembler::{Assembler, Conventions, Fault, Machine, Scanner};
use wyrm_ir::target::{Features, riscv};
use wyrm_object::{Architecture, FixupKind, Identity};

use self::operands::Reader;
use crate::attributes::{self, Attributes};
use crate::encoding::aliases::{ACCEPTED, PREFERRED};
use crate::encoding::{Field, Form, ORDERINGS, names, write_bits};

/// What `.option` changes.
#[derive(Clone, Copy)]
struct Settings {
    features: Features,
    /// `la` goes by way of the global offset table. Unless this says, the options do.
    is_pic: Option<bool>,
}

pub struct Parser {
    settings: Cell<Settings>,
    saved: RefCell<Vec<Settings>>,
    /// The features of the file as a whole, with compression and relaxation if they were ever on.
    used: Cell<Features>,
    attributes: RefCell<Attributes>,
}

impl Parser {
    pub fn new(features: Features, is_pic: Option<bool>) -> Self {
        Self {
            settings: Settings { features, is_pic }.into(),
            saved: RefCell::default(),
            used: (features - Features::RELAX).into(),
            attributes: RefCell::default(),
        }
    }
}

/// The form for a name, which may have a suffix for an ordering or a number of segments, and the
/// bits that this adds.
fn look_up(name: &str) -> Option<(Form, u32)> {
    let ordered = || {
        let mut stems = ORDERINGS.iter().zip(0..).skip(1);
        let (stem, bits) =
            stems.find_map(|(suffix, bits)| Some((name.strip_suffix(suffix)?, bits)))?;
        let form = Form::named(stem)?;
        matches!(form.row().fields, [.., Field::Ordering])
            .then(|| (form, Field::Ordering.encode(bits)))
    };
    let segmented = || {
        let (before, after) = name.split_once("seg")?;
        let (count, rest) = after.split_at_checked(1)?;
        let count = count.parse::<u32>().ok().filter(|it| (2..=8).contains(it))?;
        let form = Form::named(&[before, rest].concat())?;
        matches!(form.row().fields, [_, Field::Base, .., Field::Mask])
            .then_some((form, (count - 1) << 29))
    };
    Form::named(name).map(|form| (form, 0)).or_else(ordered).or_else(segmented)
}

impl Machine for Parser {
    fn conventions(&self) -> Conventions {
        Conventions {
            architecture: Architecture::RiscV64,
            has_hash_comments: true,
            word_size: 4,
            align_is_logarithm: true,
        }
    }

    fn instruction(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Result<(), Fault> {
        let (settings, name) = (self.settings.get(), String::from_utf8_lossy(name));
        let mut reader = Reader { scanner: *scanner, assembler, settings };
        self.used.set(self.used.get() | settings.features & (Features::RV_C | Features::RELAX));
        let row = look_up(&name);
        if let Some(outcome) = reader.pseudo_instruction(&name, row.map(|it| it.0)) {
            *scanner = reader.scanner;
            return outcome;
        }
        let aliases = PREFERRED.iter().chain(ACCEPTED).filter(|it| it.0 == name);
        let aliases = aliases.map(|&(_, form, slots)| (form, 0, Some(slots)));
        let (start, mut furthest) = (*scanner, None);
        for (form, bits, slots) in
            row.map(|(form, bits)| (form, bits, None)).into_iter().chain(aliases)
        {
            reader.scanner = start;
            let outcome = reader.instruction(form, slots);
            if outcome.is_ok()
                || furthest.is_none()
                || reader.scanner.rest().len() < scanner.rest().len()
            {
                *scanner = reader.scanner;
                match outcome {
                    Ok((inst, symbol)) => {
                        reader.require(&name, form)?;
                        return match bits {
                            0 => reader.write(inst, symbol),
                            _ => {
                                write_bits(reader.assembler.stream(), inst.encode() | bits);
                                Ok(())
                            }
                        };
                    }
                    Err(fault) => furthest = Some(fault),
                }
            }
        }
        Err(furthest.unwrap_or_else(|| format!("unknown instruction '{name}'")))
    }

    fn directive(
        &self,
        name: &[u8],
        scanner: &mut Scanner<'_>,
        assembler: &mut Assembler<'_>,
    ) -> Option<Result<(), Fault>> {
        let mut reader = Reader { scanner: *scanner, assembler, settings: self.settings.get() };
        let outcome = match name {
            b".option" => self.option(&mut reader.scanner),
            b".attribute" => self.attribute(&mut reader),
            b".insn" => reader.raw_instruction(),
            b".half" => reader.assembler.integers(&mut reader.scanner, 2),
            b".dword" => reader.assembler.integers(&mut reader.scanner, 8),
            b".dtprelword" => reader.thread_offset(FixupKind::TlsModuleOffset32),
            b".dtpreldword" => reader.thread_offset(FixupKind::TlsModuleOffset64),
            _ => return None,
        };
        *scanner = reader.scanner;
        Some(outcome)
    }

    fn modifier(&self, name: &[u8]) -> Option<FixupKind> {
        (name == b"plt").then_some(FixupKind::Plt32)
    }

    fn data_fixup(&self, _: FixupKind, _: usize) -> Option<FixupKind> {
        None
    }

    /// `.set` cannot name a register, so that a symbol may have a register's name.
    fn register(&self, _: &mut Scanner<'_>) -> Option<u16> {
        None
    }

    fn dwarf_register(&self, scanner: &mut Scanner<'_>, _: &Assembler<'_>) -> Option<u16> {
        names::register(str::from_utf8(&scanner.keyword()).ok()?)
    }

    fn relaxed_unit(&self) -> Option<u64> {
        let features = self.used.get() | self.settings.get().features;
        let unit = if features.contains(Features::RV_C) { 2 } else { 4 };
        features.contains(Features::RELAX).then_some(unit)
    }

    fn identity(&self) -> Identity {
        attributes::identity(self.used.get(), self.attributes.borrow().clone())
    }
}

impl Reader<'_, '_, '_> {
    fn require(&self, name: &str, form: Form) -> Result<(), Fault> {
        let missing = form.row().needs - self.settings.features;
        match riscv::EXTENSIONS.iter().find(|it| missing.intersects(it.2)) {
            Some((extension, ..)) => Err(format!("'{name}' needs the extension '{extension}'")),
            None => Ok(()),
        }
    }
}
