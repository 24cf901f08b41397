//! Checks every form of the table against an independent decoder, and against the assembler.

use iced_x86::{Decoder, DecoderOptions, InstructionInfoFactory, OpAccess, OpKind};
use object::{Object as _, ObjectSection as _};
use wyrm_object::*;

use super::class::{self, Classes};
use super::*;

/// Operands of one class. `seed` varies the registers.
fn samples(class: Classes, seed: u8) -> Vec<Operand> {
    let numbers = [1 + seed, 5 + seed, 12 + seed];
    let sized = [1, 2, 4, 8, 10, 16, 32].into_iter().find(|&size| class::memory(size) == class);
    match class {
        class::R8 | class::R16 | class::R32 | class::R64 => {
            numbers.map(|number| Reg::gpr(number, class as u8).into()).into()
        }
        class::XMM => numbers.map(|number| Reg::xmm(number).into()).into(),
        class::YMM => numbers.map(|number| Reg::ymm(number).into()).into(),
        class::MMX => vec![Reg { kind: RegKind::Mmx, number: 1 + seed }.into()],
        class::CONTROL => vec![Reg { kind: RegKind::Control, number: 8 }.into()],
        class::DEBUG => vec![Reg { kind: RegKind::Debug, number: 7 }.into()],
        class::SEGMENT | class::FS => vec![Reg::FS.into()],
        class::GS => vec![Reg::GS.into()],
        class::BY_XMM => {
            [4, 9].map(|it| Mem::base(Reg::RBP, 0).indexed(Reg::xmm(it), 4).into()).into()
        }
        class::BY_YMM => [4, 9].map(|it| Mem::absolute(8).indexed(Reg::ymm(it), 1).into()).into(),
        class::ST => vec![Reg::st(2).into()],
        class::CL => vec![Reg::CL.into()],
        class::DX => vec![Reg::gpr(2, 2).into()],
        class::XMM0 => vec![Reg::xmm(0).into()],
        class::ST0 => vec![Reg::st(0).into()],
        _ if (class::AL..class::XMM0).contains(&class) => {
            vec![Reg::gpr(0, (class / class::AL) as u8).into()]
        }
        class::ONE => vec![Operand::Imm(1)],
        class::IMM8 => vec![Operand::Imm(7)],
        class::SIMM8 | class::SIMM8_TO_16 | class::SIMM8_TO_32 => vec![Operand::Imm(-3)],
        class::IMM16 => vec![Operand::Imm(0x1234)],
        class::IMM32 | class::SIMM32 => vec![Operand::Imm(0x1234_5678)],
        class::IMM64 => vec![Operand::Imm(0x12_3456_789a)],
        class::REL8 | class::REL32 => vec![Label(0).into()],
        _ => {
            sized.map_or_else(Vec::new, |size| addresses().map(|mem| mem.sized(size).into()).into())
        }
    }
}

fn addresses() -> [Mem; 7] {
    let (r12, r13) = (Reg::gpr(12, 8), Reg::gpr(13, 8));
    [
        Mem::base(Reg::RAX, 0),
        Mem::base(r13, 0).indexed(r12, 8),
        Mem::base(r12, -128),
        Mem::base(Reg::RBP, 128).indexed(Reg::RDX, 1),
        Mem::absolute(64).indexed(Reg::RCX, 2),
        Mem { segment: Some(Segment::Fs), ..Mem::absolute(40) },
        Mem::base(Reg::gpr(3, 4), 1),
    ]
}

/// Instructions that together use every class of every operand of every form.
fn all_instructions() -> Vec<Inst> {
    let mut all = Vec::new();
    for (&mnemonic, form) in Mnemonic::ALL
        .iter()
        .flat_map(|mnemonic| mnemonic.forms().iter().map(move |form| (mnemonic, form)))
    {
        let choices = form.classes[..form.count.into()].iter().zip(0..).map(|(classes, seed)| {
            (0..64)
                .map(|bit| classes & 1 << bit)
                .filter(|&class| class != 0)
                .flat_map(|class| samples(class, seed))
                .collect()
        });
        let choices: Vec<Vec<Operand>> = choices.collect();
        for index in 0..choices.iter().map(Vec::len).max().unwrap_or(1).min(16) {
            let operands: Vec<_> = choices
                .iter()
                .zip(0..)
                .map(|(list, shift)| list[(index + shift) % list.len()])
                .collect();
            all.push(Inst::new(mnemonic, &operands));
        }
    }
    all
}

fn chunk_of(format: Format, syntax: Syntax, inst: &Inst) -> FinishedChunk {
    let mut chunk = Chunk::new(Architecture::X86_64, format);
    let start = chunk.new_label();
    chunk.bind(start);
    encode(inst, syntax, &mut chunk).unwrap_or_else(|error| panic!("{error}: {inst:?}"));
    chunk.finish().unwrap()
}

fn bytes_of(inst: &Inst) -> Vec<u8> {
    chunk_of(Format::Elf, Syntax::Att, inst).bytes().to_vec()
}

fn text_of(syntax: Syntax, inst: &Inst) -> String {
    let mut object = Object::new(Architecture::X86_64, Format::Assembly, b"");
    object.append(Section::standard(SectionKind::Text), chunk_of(Format::Assembly, syntax, inst));
    let text = String::from_utf8(object.finish().unwrap()).unwrap();
    text.lines().filter(|line| !line.starts_with("\t.")).collect::<Vec<_>>().join("\n")
}

/// The bytes of the text section.
fn assemble(text: &str) -> Result<Vec<u8>, String> {
    let options = wyrm_assembler::Options::default();
    let assembled = wyrm_assembler::assemble(b"", text.into(), &Parser::default(), &options);
    let bytes = assembled.map_err(|fault| fault.message)?.object;
    let file = object::read::elf::ElfFile64::<object::Endianness>::parse(&*bytes).unwrap();
    Ok(file.section_by_name(".text").unwrap().data().unwrap().to_vec())
}

fn name_of(register: iced_x86::Register) -> Option<Reg> {
    let name = format!("{register:?}").to_lowercase();
    match name.strip_prefix("st") {
        Some(number) => Some(Reg::st(number.parse().unwrap())),
        None if name.starts_with('r') => Reg::from_name(&name.replace('l', "b")),
        None => Reg::from_name(&name),
    }
}

/// The decoder's name for a mnemonic.
fn decoder_name(inst: &Inst) -> String {
    use Mnemonic::*;
    let name = inst.mnemonic.name();
    match inst.mnemonic {
        Movabs => "mov".into(),
        Movsx if find_form(inst).unwrap().opcode.byte == 0x63 => "movsxd".into(),
        Movsl | Stosl | Lodsl | Cmpsl | Scasl | Insl | Outsl => {
            format!("{}d", &name[..name.len() - 1])
        }
        Pushf | Popf => format!("{name}q"),
        Fclex | Finit | Fstcw | Fstsw | Fstenv | Fsave => format!("fn{}", &name[1..]),
        _ => name.into(),
    }
}

fn check_operand(
    decoded: &iced_x86::Instruction,
    index: u32,
    operand: Operand,
    form: &Form,
) -> bool {
    match operand {
        // Where either width will do, the decoder names the narrow register.
        Operand::Reg(reg)
            if form.classes[index as usize] & (class::R32 | class::R64)
                == class::R32 | class::R64 =>
        {
            name_of(decoded.op_register(index)) == Some(Reg::gpr(reg.number, 4))
        }
        // It also names all of a register that holds a segment's selector.
        Operand::Reg(reg) if form.classes[index as usize] == class::R16 | class::M16 => {
            name_of(decoded.op_register(index))
                .is_some_and(|it| it.number == reg.number && it.size() >= Some(2))
        }
        Operand::Reg(reg) => name_of(decoded.op_register(index)) == Some(reg),
        Operand::Imm(value) => decoded.immediate(index) as i64 == value,
        Operand::Address(..) => decoded.near_branch_target() == 0,
        Operand::Mem(mem) => {
            decoded.op_kind(index) == OpKind::Memory
                && (name_of(decoded.memory_base()), name_of(decoded.memory_index()))
                    == (mem.base, mem.index)
                && (decoded.memory_index_scale(), decoded.memory_displacement32() as i32)
                    == (mem.scale.into(), mem.displacement)
                && decoded.has_segment_prefix() == mem.segment.is_some()
                && (matches!(form.memory_size(), None | Some(0))
                    || decoded.memory_size().size() == usize::from(mem.size))
        }
    }
}

#[test]
fn every_form_decodes_to_the_same_instruction() {
    let mut factory = InstructionInfoFactory::new();
    let mut faults = Vec::new();
    for inst in all_instructions() {
        let (form, mut bytes) = (find_form(&inst).unwrap(), bytes_of(&inst));
        if form.opcode.prefix == 0x9B {
            bytes.retain(|&byte| byte != 0x9B);
        }
        let decoded = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
        let mut check = |what: &str, holds: bool| {
            faults.extend((!holds).then(|| format!("{what} of {}", text_of(Syntax::Att, &inst))))
        };
        check("length", decoded.len() == bytes.len());
        check("name", format!("{:?}", decoded.mnemonic()).to_lowercase() == decoder_name(&inst));

        // The decoder spells out the top of the x87 stack, and leaves out an implied `xmm0`.
        let is_x87 = (Mnemonic::Fld..=Mnemonic::Fsave).contains(&inst.mnemonic);
        let has_implied_top =
            is_x87 && form.count == 1 && decoded.op_count() == 2 && form.opcode.byte != 0xDE;
        // It also shows the memory that `maskmovdqu` writes.
        let has_implied_memory =
            matches!(inst.mnemonic, Mnemonic::Maskmovdqu | Mnemonic::Vmaskmovdqu);
        let mut operands = inst.operands().to_vec();
        if matches!(
            (inst.mnemonic, &*operands),
            (Mnemonic::Test | Mnemonic::Xchg, [_, Operand::Mem(_)])
        ) {
            operands.reverse();
        }
        // The short exchange has one encoding for both orders.
        if inst.mnemonic == Mnemonic::Xchg && form.slots[1] == form::Slot::InOpcode {
            operands.reverse();
        }
        let operands = operands
            .iter()
            .zip(form.roles())
            .zip(u32::from(has_implied_top || has_implied_memory)..decoded.op_count());
        for ((&operand, &role), index) in operands {
            let form = if has_implied_top { &Form { classes: [0; 4], ..*form } } else { form };
            check("operand", check_operand(&decoded, index, operand, form));
            let agrees = match factory.info(&decoded).op_access(index) {
                OpAccess::Read | OpAccess::CondRead => role == Role::Read,
                OpAccess::ReadWrite | OpAccess::ReadCondWrite => role == Role::ReadWrite,
                OpAccess::Write => role == Role::Write,
                OpAccess::CondWrite => role != Role::Read,
                _ => true,
            };
            check("role", agrees || is_x87);
        }

        let status = 0b11_1111;
        if !matches!(
            inst.mnemonic,
            Mnemonic::Syscall | Mnemonic::Int | Mnemonic::Int1 | Mnemonic::Int3
        ) {
            check("flags read", (decoded.rflags_read() & status != 0) == form.reads_flags());
            check(
                "flags written",
                (decoded.rflags_modified() & status != 0) == form.writes_flags(),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn printed_instructions_assemble_to_the_same_bytes() {
    for inst in all_instructions() {
        for syntax in [Syntax::Att, Syntax::Intel] {
            let text = format!("{}\n{}", syntax.directive(), text_of(syntax, &inst));
            assert_eq!(assemble(&text), Ok(bytes_of(&inst)), "{text}");
        }
    }
}

#[test]
fn the_system_assembler_accepts_every_printed_instruction() {
    compare_with_system_assembler(Syntax::Att);
    compare_with_system_assembler(Syntax::Intel);
}

fn compare_with_system_assembler(syntax: Syntax) {
    let mut chunk = Chunk::new(Architecture::X86_64, Format::Assembly);
    writeln!(chunk, "{}", syntax.directive());
    let mut expected = Vec::new();
    let is_branch = |inst: &Inst| matches!(inst.operands(), [Operand::Address(..)]);
    for inst in all_instructions().into_iter().filter(|inst| !is_branch(inst)) {
        encode(&inst, syntax, &mut chunk).unwrap();
        expected.extend(bytes_of(&inst));
    }
    let mut object = Object::new(Architecture::X86_64, Format::Assembly, b"");
    object.append(Section::standard(SectionKind::Text), chunk.finish().unwrap());

    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("all.s"), object.finish().unwrap()).unwrap();
    let command = "cc -w -Wa,-W -c all.s && objcopy -O binary -j .text all.o all.bin";
    assert!(
        std::process::Command::new("sh")
            .args(["-c", command])
            .current_dir(&directory)
            .status()
            .unwrap()
            .success()
    );

    // Assemblers may choose different encodings, and put `wait` before or after a prefix.
    let meanings = |bytes: &[u8]| -> Vec<_> {
        let decoded = Decoder::new(64, bytes, DecoderOptions::NONE).into_iter();
        decoded
            .map(|it| {
                (
                    it.mnemonic(),
                    it.memory_size(),
                    it.op_count(),
                    it.op0_register().min(it.op1_register()),
                )
            })
            .collect()
    };
    let actual = std::fs::read(directory.path().join("all.bin")).unwrap();
    let (ours, theirs) = (meanings(&expected), meanings(&actual));
    assert_eq!(ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs), None);
    assert_eq!(ours.len(), theirs.len());
}

#[test]
fn roles_and_flags_depend_only_on_the_mnemonic() {
    for &mnemonic in Mnemonic::ALL {
        for form in mnemonic.forms() {
            assert_eq!(
                (form.reads_flags(), form.writes_flags()),
                (reads_flags(mnemonic), writes_flags(mnemonic))
            );
            for ((role, general), classes) in
                form.roles().iter().zip(roles(mnemonic, form.count.into())).zip(form.classes)
            {
                assert!(role == general || classes & !class::MEMORY == 0, "{mnemonic:?}");
            }
        }
    }
}

#[test]
fn conditions_select_their_mnemonics() {
    for condition in (0..16).map(Condition::from_code) {
        let name = format!("{condition:?}").to_lowercase();
        assert_eq!(Condition::from_name(name.as_bytes()), Some(condition));
        for (family, mnemonic) in [
            ("j", Mnemonic::jcc(condition)),
            ("set", Mnemonic::setcc(condition)),
            ("cmov", Mnemonic::cmovcc(condition)),
        ] {
            assert_eq!(
                (mnemonic.name(), mnemonic.condition()),
                (&*format!("{family}{name}"), Some(condition))
            );
        }
    }
}
