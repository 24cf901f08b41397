//! Instructions that show every row of the table at every size, to check against other assemblers.

use wyrm_object::A64Slot;

use super::field::Field;
use super::names::{READ_ONLY_REGISTERS, SYSTEM_REGISTERS};
use super::*;

/// How many sets of arguments a row gets at each size, unless it has a longer list of names.
const ROUNDS: usize = 4;

/// Each instruction as a line of text, with its bits unless those depend on a symbol.
pub fn examples() -> Vec<(String, Option<u32>)> {
    let mut all = Vec::new();
    for (row, size) in ROWS.iter().flat_map(|row| row.sizes().map(move |size| (row, size))) {
        let fields = row.shape.fields;
        let rounds =
            fields.iter().map(|field| names_in(*field, row).len()).fold(ROUNDS, usize::max);
        let reference = fields.iter().find_map(|field| match field {
            Field::Low | Field::Reference(A64Slot::Sum) => Some(":lo12:symbol"),
            Field::Reference(A64Slot::Move) if row.name == "movz" => Some(":abs_g1:symbol"),
            Field::Reference(A64Slot::Keep) => Some(":abs_g0_nc:symbol"),
            Field::Reference(A64Slot::Move) => Some("#(2f - 1f)"),
            Field::Reference(A64Slot::Page) => Some("symbol"),
            Field::Reference(_) => Some(".-8"),
            _ => None,
        });
        for round in 0..rounds {
            let mut args = [0; 4];
            for (index, &field) in fields.iter().enumerate() {
                args[index] = match &names_in(field, row)[..] {
                    [] if row.name == "mov" && index == 0 && matches!(field, Field::S(_)) => 31,
                    [] => argument(field, size, index as i32, (round % ROUNDS) as i32),
                    names => names[round % names.len()],
                };
            }
            // Other assemblers allow only a number that comes later in these.
            let is_plain = matches!(row.name, "sub" | "cmp");
            let operand = reference.map_or("", |it| if is_plain { "#(2f - 1f)" } else { it });
            let text = row.text(size, args).to_string().replace('@', operand);
            all.push((text, reference.is_none().then(|| row.encode(size, args))));
        }
    }
    all.push(("1: .zero 292; 2:".into(), None));
    all
}

fn names_in(field: Field, row: &Row) -> Vec<i32> {
    let lists = match field {
        Field::Named(names, ..) => vec![names],
        Field::System if row.name == "mrs" => vec![SYSTEM_REGISTERS, READ_ONLY_REGISTERS],
        Field::System => vec![SYSTEM_REGISTERS],
        Field::Cond(_) | Field::NotCond => vec![&names::CONDITIONS[..14]],
        _ => vec![],
    };
    lists.concat().iter().map(|it| it.1.into()).collect()
}

/// The registers of one instruction differ, and the numbers include the ends of their ranges.
fn argument(field: Field, size: u8, index: i32, round: i32) -> i32 {
    use Field::*;
    let (lane, pick) = (i32::from(size & !HALF), |all: [i32; 4]| all[round as usize]);
    let (register, bits) = (pick([0, 7, 14, 21]) + 3 * index, 8 << lane);
    match field {
        _ if let Some((range, step)) = field.numbers(size) => {
            let at = |count: i32| range.start + count * step % (range.end - range.start);
            pick([range.start, range.end - step, at(5), at(42)])
        }
        Pair(_) => 8 * round + 2 * index,
        Shifted(kinds) => {
            register | (round % i32::from(kinds)) << 5 | pick([0, 1, 9, bits - 1]) << 8
        }
        Extended => register | pick([0, 2, 5, 7]) << 5 | pick([0, 1, 2, 4]) << 8,
        Index => register | pick([3, 2, 6, 7]) << 5 | (round & 1) << 8,
        Indexed => {
            (register % (8 << lane).min(32)) | lane_of((pick([0, 1, 6, 7]) % (16 >> lane)) as u32)
        }
        Quartet => register | lane_of(round as u32),
        Arithmetic => pick([1, 0xfff, 0x1000, 0xff_f000]),
        Bitmask => {
            let masks = [0x00ff_00ff_00ff_00ff, 0x5555_5555_5555_5555, 0x1_fffe, 0x7fff_8000];
            bitmask(masks[round as usize], size).unwrap_or_default()
        }
        Quarter => 16 * round % bits,
        Moved { .. } => 0x1234 | (round % (bits / 16)) << 16,
        PastVectors(_) | PastLanes(_) => pick([0, 128 + 31, 128 + 30, 128 + 1]),
        Extract | Insert => pick([
            bit_range(1, 1),
            bit_range(3, 9),
            bit_range(30, 2),
            bit_range(5, bits as u32 - 5),
        ]),
        ShortFloat | ShortFloats | ByteMask => pick([0x70, 0xff, 0x01, 0xa5]),
        ShiftedByte => 0xa6 | (8 * round % bits) << 8,
        ByteOverOnes => 0xa6 | (8 << (round & 1)) << 8,
        Order(..) => round,
        Zero | NoShift | FirstLane | Reference(_) | Low => 0,
        _ => register,
    }
}
