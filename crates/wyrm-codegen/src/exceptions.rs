//! The language-specific data that the personality routines of C, C++ and Rust read.
//!
//! It has a table of call sites, each with its landing pad and a chain of actions; a table of the
//! types that actions catch, indexed backward from 1; and lists of the types that filters allow,
//! which actions name by negative offsets.

use rustc_hash::FxHashMap;
use wyrm_ir::{Block, Flags, Function, GlobalId, Intrinsic, Module, Opcode, Type, Value};
use wyrm_object::{Chunk, FixupKind, Label, Part, SymbolId, write_sleb128, write_uleb128};

use crate::context::Error;

const OMITTED: u8 = 0xff;
const UNSIGNED_WORD: u8 = 0x03;
/// Four bytes, relative to the field, that lead to a word which holds the address.
const INDIRECT_RELATIVE: u8 = 0x9b;
/// The three words of a call-site entry, which its action follows.
const CALL_SITE_SIZE: usize = 12;

/// What a function's landing pads catch.
#[derive(Default)]
pub struct Exceptions {
    /// `None` catches everything.
    types: Vec<Option<GlobalId>>,
    filters: Vec<u8>,
    actions: Vec<u8>,
    /// For each block that ends with an `invoke`, one more than its first action's offset, or 0.
    first_actions: FxHashMap<Block, u32>,
}

/// The code of one `invoke`.
pub struct CallSite {
    pub block: Block,
    pub start: Label,
    pub end: Label,
    pub pad: Label,
}

impl Exceptions {
    /// Numbers the types that `f` names, and replaces each `eh.typeid.for` with its number.
    pub fn collect(module: &Module, f: &mut Function) -> Result<Self, Error> {
        let mut exceptions = Self::default();
        if f.personality.is_none() {
            return Ok(exceptions);
        }
        let mut pads = FxHashMap::default();
        for value in f.values() {
            if f[value].intrinsic() == Some(Intrinsic::EhTypeIdFor) {
                let number = exceptions.type_number(f, f[value].arg(0))?;
                let number = f.int(Type::I32, number.into());
                f.replace(value, number);
            } else if f.opcode(value) == Opcode::LandingPad {
                pads.insert(f.block_of(value), exceptions.add_actions(module, f, value)?);
            }
        }
        for block in f.blocks() {
            if f.insts(block).last().is_some_and(|&last| f.opcode(last) == Opcode::Invoke) {
                exceptions.first_actions.insert(block, pads[&f.successors(block)[1]]);
            }
        }
        Ok(exceptions)
    }

    pub fn is_empty(&self) -> bool {
        self.first_actions.is_empty()
    }

    fn type_number(&mut self, f: &Function, info: Value) -> Result<u32, Error> {
        let ty = match f[info].global() {
            Some((global, 0)) => Some(global),
            _ if f.is_zero(info) => None,
            _ => return Err(Error::unsupported("an exception type that is not a global")),
        };
        Ok(self.number_of(ty))
    }

    fn number_of(&mut self, ty: Option<GlobalId>) -> u32 {
        let index = self.types.iter().position(|&known| known == ty).unwrap_or_else(|| {
            self.types.push(ty);
            self.types.len() - 1
        });
        index as u32 + 1
    }

    fn add_actions(&mut self, module: &Module, f: &Function, pad: Value) -> Result<u32, Error> {
        let mut selectors = Vec::new();
        for &clause in f.operands(pad) {
            if f.ty(clause).is_ptr() {
                selectors.push(self.type_number(f, clause)? as i32);
                continue;
            }
            selectors.push(-1 - self.filters.len() as i32);
            for index in 0..module.types.member_count(f.ty(clause)) as usize {
                let number = match f.operands(clause).get(index) {
                    Some(&member) => self.type_number(f, member)?,
                    None => self.number_of(None),
                };
                write_uleb128(&mut self.filters, number.into());
            }
            self.filters.push(0);
        }
        if selectors.is_empty() {
            return Ok(0);
        }
        selectors.extend(f[pad].flags.contains(Flags::CLEANUP).then_some(0));
        let first = self.actions.len() as u32 + 1;
        for (index, &selector) in selectors.iter().enumerate() {
            write_sleb128(&mut self.actions, selector.into());
            // The distance to the next action, which follows at once.
            self.actions.push(u8::from(index + 1 < selectors.len()));
        }
        Ok(first)
    }

    /// Writes the data at `label`, for the function that lies between the labels `code`. `refer` gives
    /// the field that leads to a word with the address of a type.
    pub fn write(
        &self,
        chunk: &mut Chunk,
        label: Label,
        code: [Label; 2],
        sites: &[CallSite],
        mut refer: impl FnMut(GlobalId) -> (FixupKind, SymbolId),
    ) {
        // An exception from an address that no entry covers ends the program, so the stretches
        // between call sites get entries too.
        let mut entries = Vec::with_capacity(2 * sites.len() + 1);
        let mut covered = code[0];
        for site in sites {
            entries.push((covered, site.start, None, vec![0]));
            let mut action = Vec::new();
            write_uleb128(&mut action, self.first_actions[&site.block].into());
            entries.push((site.start, site.end, Some(site.pad), action));
            covered = site.end;
        }
        entries.push((covered, code[1], None, vec![0]));
        let table_size: usize = entries.iter().map(|entry| CALL_SITE_SIZE + entry.3.len()).sum();
        let mut table_header = vec![UNSIGNED_WORD];
        write_uleb128(&mut table_header, table_size as u64);

        let mut header = vec![OMITTED, OMITTED];
        if !self.actions.is_empty() {
            header[1] = INDIRECT_RELATIVE;
            let to_types =
                table_header.len() + table_size + self.actions.len() + 4 * self.types.len();
            write_uleb128(&mut header, to_types as u64);
        }
        chunk.switch_to(Part::ExceptionTable);
        chunk.bind(label);
        chunk.bytes(&[header, table_header].concat());
        for (start, end, pad, action) in entries {
            chunk.difference(4, start, code[0], 0);
            chunk.difference(4, end, start, 0);
            chunk.difference(4, pad.unwrap_or(code[0]), code[0], 0);
            chunk.bytes(&action);
        }
        chunk.bytes(&self.actions);
        for ty in self.types.iter().rev() {
            match *ty {
                Some(global) => {
                    let (kind, symbol) = refer(global);
                    chunk.address(kind, symbol, 0)
                }
                None => chunk.integer(0, 4),
            }
        }
        chunk.bytes(&self.filters);
    }
}
