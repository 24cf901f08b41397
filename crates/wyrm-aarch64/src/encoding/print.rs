//! Writes an instruction as text.

use std::fmt;

use super::field::{Field, vector_bytes};
use super::immediate::{expand_bitmask, expand_byte_mask, expand_short_float};
use super::names::{self, CONDITIONS, EXTENSIONS, ORDERS, SHIFTS};
use super::register::{Register, View};
use super::{HALF, Row};

/// What a mark in a mnemonic stands for at this size, if it is one that depends on the size.
pub fn suffix(mark: u8, size: u8) -> Option<&'static str> {
    let lane = usize::from(size & !HALF);
    match mark {
        b'~' => Some(["b", "h", "", ""][lane]),
        b'^' => Some(["b", "h", "w"][lane]),
        b'&' => Some(if size & HALF == 0 { "2" } else { "" }),
        _ => None,
    }
}

impl Row {
    /// The text has an `@` where a symbol or label belongs.
    pub fn text(&self, size: u8, args: [i32; 4]) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let mut fields = self.shape.fields.iter().zip(args);
            let separator = (!self.shape.operands.is_empty()).then_some(b'\t');
            let mut marks = self.name.bytes().chain(separator).chain(self.shape.operands.bytes());
            marks.try_for_each(|mark| match mark {
                b'%' => fields.next().map_or(Ok(()), |(field, arg)| field.print(f, arg, size)),
                b'?' => Ok(()),
                _ if let Some(suffix) = suffix(mark, size) => f.write_str(suffix),
                _ => write!(f, "{}", char::from(mark)),
            })
        })
    }
}

impl Field {
    fn print(self, f: &mut fmt::Formatter<'_>, arg: i32, size: u8) -> fmt::Result {
        use Field::*;
        let (kind, amount, lane) = (arg as usize >> 5 & 7, arg >> 8, size & !HALF);
        let register = |view| Register { number: arg as u8 & 31, view };
        let general = |is_long| register(View::general(is_long));
        let own = general(lane == 3);
        match self {
            _ if let Some(view) = self.view(size) => write!(f, "{}", register(view)),
            At(size, inner) => inner.print(f, arg, size),
            Pair(_) => write!(f, "{own}, {}", Register { number: own.number + 1, ..own }),
            List(count, inner) => {
                for index in 0..i32::from(count) {
                    f.write_str(if index == 0 { "{" } else { ", " })?;
                    inner.print(f, arg + index, size)?;
                }
                f.write_str("}")
            }
            Shifted(_) if arg < 32 => write!(f, "{own}"),
            Shifted(_) => write!(f, "{own}, {} #{amount}", SHIFTS[kind]),
            Extended => {
                write!(f, "{}, {} #{amount}", general(kind & 3 == 3 && lane == 3), EXTENSIONS[kind])
            }
            Index => {
                let name = if kind == 3 { "lsl" } else { EXTENSIONS[kind] };
                let index = general(kind & 3 == 3);
                match (kind, amount) {
                    (3, 0) => write!(f, "{index}"),
                    (_, 0) => write!(f, "{index}, {name}"),
                    _ => write!(f, "{index}, {name} #{size}"),
                }
            }
            Indexed => write!(f, "{}[{kind}]", register(View::Vector { size: lane, count: 0 })),
            Quartet => write!(f, "{}[{kind}]", register(View::Vector { size: 0, count: 4 })),
            Arithmetic if arg > 0xfff => write!(f, "{}, lsl #12", arg >> 12),
            Bitmask => write!(f, "{:#x}", expand_bitmask(arg as u32, size.into())),
            Moved { is_inverted } => {
                let number = u64::from(arg as u16) << (16 * (arg >> 16));
                let ones = u64::MAX >> if size == 3 { 0 } else { 32 };
                write!(f, "{:#x}", if is_inverted { number ^ ones } else { number })
            }
            Quarter | Scaled | PastVectors(_) | PastLanes(_) if arg == 0 => Ok(()),
            NoShift | FirstLane => Ok(()),
            Quarter => write!(f, ", lsl #{arg}"),
            Scaled | Unscaled | PairOffset => write!(f, ", #{arg}"),
            PastVectors(_) | PastLanes(_) if arg & 31 < 31 => write!(f, ", {}", general(true)),
            PastVectors(count) => write!(f, ", #{}", i32::from(count) * vector_bytes(size)),
            PastLanes(count) => write!(f, ", #{}", count << lane),
            Extract | Insert => write!(f, "{}, #{amount}", arg & 63),
            ShortFloat | ShortFloats => write!(f, "{:?}", expand_short_float(arg as u8)),
            ShiftedByte if amount > 0 => write!(f, "{}, lsl #{amount}", arg & 255),
            ByteOverOnes => write!(f, "{}, msl #{amount}", arg & 255),
            ByteMask => write!(f, "{:#x}", expand_byte_mask(arg as u8)),
            Zero => f.write_str("0.0"),
            Cond(_) | NotCond => f.write_str(CONDITIONS[arg as usize].0),
            Order(..) => f.write_str(ORDERS[arg as usize]),
            Named(names, ..) if let Some(name) = names::name_of(names, arg) => f.write_str(name),
            Named(..) => write!(f, "#{arg}"),
            System => {
                let mut lists = [names::SYSTEM_REGISTERS, names::READ_ONLY_REGISTERS].into_iter();
                let [op0, op1, n, m, op2] = [(14, 3), (11, 7), (7, 15), (3, 15), (0, 7)]
                    .map(|(lowest, mask)| arg >> lowest & mask);
                match lists.find_map(|list| names::name_of(list, arg)) {
                    Some(name) => f.write_str(name),
                    None => write!(f, "s{op0}_{op1}_c{n}_c{m}_{op2}"),
                }
            }
            Reference(_) | Low => f.write_str("@"),
            _ => write!(f, "{arg}"),
        }
    }
}
