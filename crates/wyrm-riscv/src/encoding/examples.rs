//! Assembly text that uses every row and alias, to compare with another assembler.

use std::fmt::Write;

use super::aliases::{self, ACCEPTED, PREFERRED};
use super::{Field, Form, Inst, names};

/// The arguments that are tried, for each field that takes them: each bit, and the ends of ranges.
const NUMBERS: [i32; 30] = [
    0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 31, 32, 63, 64, 124, 128, 248, 256, 504, 512, 1020, 2047, -1,
    -16, -32, -512, -2048, 0xf_ffe0, 0xf_ffff, 0xd9,
];

/// What the table does not describe.
const OTHERS: &str = "
    li a0, 0x12345678; li a0, 0xffffffff; li a0, -0x80000001; li a0, 1 << 40
    call outside; call t0, outside; tail outside; jump outside, t2; lla a0, outside; lga a0, outside
    la.tls.ie a0, local; la.tls.gd a0, local; lw a0, outside; sd a0, outside, t0; fld fa0, outside, t0
    lui a0, %hi(outside + 8); sw a1, %lo(outside + 8)(a0); lui a0, %hi(0x45abc); addi a0, a0, %lo(0x45abc)
    lui a0, %tprel_hi(local); add a0, a0, tp, %tprel_add(local); lw a0, %tprel_lo(local)(a0)
    vlseg3e16.v v8, (a0); vsuxseg2ei8.v v8, (a0), v16, v0.t; lr.w a0, 0(a1); csrr a0, pmpaddr7
    .insn r OP, 0, 32, a0, a1, a2; .insn i 0x0b, 1, a0, -4(a1); .insn s STORE, 2, a0, 8(a1); .insn 0x0001
    .option push; .option norvc; .option arch, -zbb; sext.b a0, a1; zext.h a0, a1; nop; .option pop
";

/// Vector instructions may not overwrite some of their sources, and groups of registers are aligned.
fn choices(field: &Field, index: usize) -> Vec<i32> {
    match field {
        Field::V(_) | Field::Group(..) => vec![8 + 8 * (index as i32 % 3)],
        _ => NUMBERS.into_iter().filter(|&it| field.takes(it)).collect(),
    }
}

/// In half of the rounds, all the registers are the same, so that instructions compress.
fn instances(form: Form) -> impl Iterator<Item = Inst> {
    let fields = form.row().fields.iter().enumerate();
    let choices: Vec<_> = fields.map(|(index, field)| choices(field, index)).collect();
    let rounds = choices.iter().map(Vec::len).max().unwrap_or(1);
    (0..2 * rounds).map(move |round| {
        let pick = |index: usize| {
            let shift = if round < rounds { 0 } else { 3 * index };
            choices.get(index).map_or(0, |all| all[(round + shift) % all.len()])
        };
        Inst { form, args: std::array::from_fn(pick) }
    })
}

/// Compressed forms with these operands are hints, which assemblers differ on.
fn is_special(inst: &Inst) -> bool {
    use Form::*;
    matches!((inst.form, inst.args), (CAddi | CSlli | CSrli | CSrai, [_, 0, ..]))
}

pub fn encoding_examples() -> String {
    let mut out = String::from(".option arch, +v, +zba, +zbb, +zbs, +zicond\n");
    let mut line = |text: String| {
        let label = if text.contains('@') { "1:" } else { "" };
        writeln!(out, "{label}\t{}", text.replace('@', "1b")).expect("a string takes any text");
    };
    for inst in Form::ALL.iter().flat_map(|&form| instances(form)).filter(|it| !is_special(it)) {
        line(inst.text(false).to_string());
    }
    for &(name, form, slots) in PREFERRED.iter().chain(ACCEPTED) {
        let (fields, mut text, mut previous) =
            (form.row().fields, format!("{name} "), None::<&Field>);
        for index in aliases::operands(slots) {
            let follows_offset = previous.is_some_and(Field::is_number) || form != Form::Jalr;
            let field = &fields[index];
            let field = if field.is_base() && !follows_offset { &Field::X(0) } else { field };
            let is_attached =
                previous.replace(field).is_none_or(|it| it.is_number() && field.is_base());
            let arg = choices(field, index).into_iter().take(4 + index).next_back().unwrap_or(0);
            let operand = std::fmt::from_fn(|f| field.print(f, arg, false));
            text += &format!("{}{operand}", if is_attached { "" } else { ", " });
        }
        line(text);
    }
    names::CSRS.iter().for_each(|(name, _)| line(format!("csrr a0, {name}")));
    out + OTHERS
}
