//! `.option`, `.attribute`, `.insn`, and offsets of thread-local variables.

use wyrm_assembler::{Fault, Scanner};
use wyrm_ir::target::{Features, riscv};
use wyrm_object::{FixupKind, write_uleb128};

use super::operands::Reader;
use super::{Parser, Settings};
use crate::attributes::{ARCH, TAGS};
use crate::encoding::{Field, shapes, write_bits};

/// The major opcodes that `.insn` takes by name.
#[rustfmt::skip]
const OPCODES: [(&str, i64); 21] = [
    ("load", 0x03), ("load_fp", 0x07), ("custom_0", 0x0b), ("misc_mem", 0x0f), ("op_imm", 0x13),
    ("auipc", 0x17), ("op_imm_32", 0x1b), ("store", 0x23), ("store_fp", 0x27), ("custom_1", 0x2b),
    ("amo", 0x2f), ("op", 0x33), ("lui", 0x37), ("op_32", 0x3b), ("madd", 0x43), ("op_fp", 0x53),
    ("op_v", 0x57), ("custom_2", 0x5b), ("jalr", 0x67), ("system", 0x73), ("custom_3", 0x7b),
];

/// The lowest bit and the width of each number that comes before the operands in `.insn`.
const OPCODE: (u32, u32) = (0, 7);
const FUNCT3: (u32, u32) = (12, 3);

impl Parser {
    pub(super) fn option(&self, scanner: &mut Scanner<'_>) -> Result<(), Fault> {
        let Settings { mut features, mut is_pic } = self.settings.get();
        match &*scanner.keyword() {
            b"push" => self.saved.borrow_mut().push(self.settings.get()),
            b"pop" => {
                let saved = self.saved.borrow_mut().pop();
                Settings { features, is_pic } =
                    saved.ok_or("'.option pop' without '.option push'")?;
            }
            name @ (b"rvc" | b"norvc") => features.set(Features::RV_C, name == b"rvc"),
            name @ (b"relax" | b"norelax") => features.set(Features::RELAX, name == b"relax"),
            name @ (b"pic" | b"nopic") => is_pic = Some(name == b"pic"),
            b"csr_check" | b"no_csr_check" => {}
            b"arch" => {
                scanner.expect(b',')?;
                let list = String::from_utf8_lossy(scanner.take_rest());
                for item in list.split(',').map(str::trim) {
                    let changed = match item.starts_with(['+', '-']) {
                        true => riscv::with_changes(features, riscv::without_version(item)),
                        false => riscv::with_isa(features, item),
                    };
                    features = changed.map_err(|error| error.to_string())?;
                }
            }
            _ => return Err("unsupported option".into()),
        }
        self.settings.set(Settings { features, is_pic });
        Ok(())
    }

    /// Reads `tag, value`.
    pub(super) fn attribute(&self, reader: &mut Reader<'_, '_, '_>) -> Result<(), Fault> {
        let Reader { scanner, assembler, settings } = reader;
        let named = scanner.attempt(|ahead| {
            let word = ahead.keyword();
            let name = word.strip_prefix(b"tag_riscv_").unwrap_or(&word);
            TAGS.iter().find(|it| it.0.as_bytes() == name).map(|it| it.1)
        });
        let tag = named.map_or_else(|| assembler.constant(scanner).map(|it| it as u64), Ok)?;
        scanner.expect(b',')?;
        let mut value = Vec::new();
        if tag % 2 == 0 {
            write_uleb128(&mut value, assembler.constant(scanner)? as u64);
        } else {
            value = [&scanner.string()?[..], b"\0"].concat();
        }
        if tag == ARCH {
            let isa = String::from_utf8_lossy(&value[..value.len() - 1]);
            let features = riscv::with_isa(settings.features, &isa).map_err(|it| it.to_string())?;
            self.settings.set(Settings { features, ..*settings });
            self.used.set((features - Features::RELAX) | (self.used.get() & Features::RELAX));
            // Linkers take only a string that has versions, and this one may lack them.
            if !isa.starts_with("rv64i2") {
                return Ok(());
            }
        }
        self.attributes.borrow_mut().insert(tag, value);
        Ok(())
    }
}

impl Reader<'_, '_, '_> {
    pub(super) fn thread_offset(&mut self, kind: FixupKind) -> Result<(), Fault> {
        let value = self.assembler.expression(&mut self.scanner)?;
        self.assembler.field(kind, value.symbol.ok_or("expected a symbol")?, value.number);
        Ok(())
    }

    /// Reads `[length,] bits`, or a format with its fixed fields and its operands.
    pub(super) fn raw_instruction(&mut self) -> Result<(), Fault> {
        let is_access = self.scanner.rest().trim_ascii_end().ends_with(b")");
        let format = self.scanner.attempt(|ahead| {
            Some::<(&[_], &[_])>(match &*ahead.keyword() {
                b"r" => (&[OPCODE, FUNCT3, (25, 7)], shapes::XXX),
                b"r4" => (
                    &[OPCODE, FUNCT3, (25, 2)],
                    &[Field::X(7), Field::X(15), Field::X(20), Field::X(27)],
                ),
                b"i" => (&[OPCODE, FUNCT3], if is_access { shapes::LOAD } else { shapes::XXI }),
                b"s" => (&[OPCODE, FUNCT3], shapes::STORE),
                b"u" => (&[OPCODE], shapes::UPPER),
                _ => return None,
            })
        });
        let bits = match format {
            Some((fixed, fields)) => self.formatted(fixed, fields)?,
            None => self.literal()?,
        };
        write_bits(self.assembler.stream(), bits);
        Ok(())
    }

    fn literal(&mut self) -> Result<u32, Fault> {
        let first = self.assembler.constant(&mut self.scanner)?;
        let has_length = self.scanner.eat(b',');
        let bits = if has_length { self.assembler.constant(&mut self.scanner)? } else { first };
        let length = if bits & 3 == 3 { 4 } else { 2 };
        let is_whole = bits >> (8 * length) == 0 && (!has_length || first == length);
        is_whole
            .then_some(bits as u32)
            .ok_or_else(|| "expected an instruction of 2 or 4 bytes".into())
    }

    fn formatted(&mut self, fixed: &[(u32, u32)], fields: &[Field]) -> Result<u32, Fault> {
        let mut bits = 0;
        for &(lowest, width) in fixed {
            let named = self.scanner.attempt(|ahead| {
                let name = ahead.keyword();
                OPCODES.iter().find(|it| it.0.as_bytes() == &*name).map(|it| it.1)
            });
            let number = named.map_or_else(|| self.assembler.constant(&mut self.scanner), Ok)?;
            if number >> width != 0 || lowest == 0 && number & 3 != 3 {
                return Err("the number does not suit its field".into());
            }
            bits |= (number as u32) << lowest;
            self.scanner.expect(b',')?;
        }
        let (mut args, mut symbol) = ([0; 4], None);
        self.operands(fields, 0..fields.len(), &mut args, &mut symbol)?;
        if symbol.is_some() {
            return Err("'.insn' cannot refer to a symbol".into());
        }
        Ok(fields.iter().zip(args).fold(bits, |bits, (field, arg)| bits | field.encode(arg as u32)))
    }
}
