//! Scalar arithmetic and program control: the formats SOP1, SOP2, SOPC, SOPK and SOPP.

use std::cmp::Ordering;

use anyhow::{Result, bail};

use super::Word;
use super::waits::Counter;
use super::wave::{EXEC, Kind, M0, State, VCC, Wave};
use crate::memory::sign_extend;

const SOP1: u32 = 0b1_0111_1101;
const SOPC: u32 = 0b1_0111_1110;
const SOPP: u32 = 0b1_0111_1111;

/// Whether this is `s_nop`, `s_set_inst_prefetch_distance`, `s_clause` or `s_delay_alu`.
pub fn is_hint(word: Word) -> bool {
    word.field(23, 9) == SOPP && matches!(word.field(16, 7), 0 | 4 | 5 | 7)
}

pub fn execute(wave: &mut Wave, word: Word) -> Result<()> {
    match word.field(23, 9) {
        SOP1 => unary(wave, word),
        SOPC => compare(wave, word),
        SOPP => control(wave, word),
        _ if word.field(28, 4) == 0b1011 => with_constant(wave, word),
        _ => binary(wave, word),
    }
}

fn width(is_wide: bool) -> Kind {
    if is_wide { Kind::Bits64 } else { Kind::Bits32 }
}

/// Writes a result, and returns whether it is not zero.
fn write(wave: &mut Wave, word: Word, is_wide: bool, value: u64) -> Result<bool> {
    let target = word.field(16, 7);
    if is_wide {
        wave.set_pair(target, value)?
    } else {
        wave.set_word(target, value as u32)?
    }
    Ok(if is_wide { value != 0 } else { value as u32 != 0 })
}

/// The result of a search for a bit, which is -1 if there is none.
pub fn position(count: u32, width: u32) -> u32 {
    if count == width { u32::MAX } else { count }
}

fn unary(wave: &mut Wave, word: Word) -> Result<()> {
    let (opcode, source, target) = (word.field(8, 8), word.field(0, 8), word.field(16, 7));
    let writes_pair = matches!(opcode, 1 | 3 | 5 | 31 | 65 | 71 | 73);
    let a = match opcode {
        71 => 0, // s_getpc_b64 has no source.
        64 | 65 => {
            let indexed = source + wave.word(M0)?;
            wave.scalar(indexed, width(writes_pair))?
        }
        _ => wave.scalar(source, width(writes_pair || matches!(opcode, 9 | 11 | 23 | 25 | 72)))?,
    };
    let low = a as u32;
    let result = match opcode {
        2 | 3 if !wave.scc => return Ok(()),                    // s_cmov
        0..=3 | 64 | 65 => a,                                   // s_mov, s_movrels
        4 => low.reverse_bits().into(),                         // s_brev_b32
        5 => a.reverse_bits(),                                  // s_brev_b64
        8 | 9 => position(a.trailing_zeros(), 64).into(),       // s_ctz
        10 => position(low.leading_zeros(), 32).into(),         // s_clz_i32_u32
        11 => position(a.leading_zeros(), 64).into(),           // s_clz_i32_u64
        12 => leading_signs(low as i32).into(),                 // s_cls_i32
        14 => a as i8 as u64,                                   // s_sext_i32_i8
        15 => a as i16 as u64,                                  // s_sext_i32_i16
        16 => (wave.word(target)? & !(1 << (low % 32))).into(), // s_bitset0_b32
        18 => (wave.word(target)? | 1 << (low % 32)).into(),    // s_bitset1_b32
        21 => (low as i32).unsigned_abs().into(),               // s_abs_i32
        22 => low.count_zeros().into(),                         // s_bcnt0_i32_b32
        23 => a.count_zeros().into(),                           // s_bcnt0_i32_b64
        24 | 25 => a.count_ones().into(),                       // s_bcnt1
        30 | 31 => !a,                                          // s_not
        32..=55 => return change_exec(wave, word, low),
        66 => return wave.word(M0).and_then(|m0| wave.set_word(target + m0, low)), // s_movreld_b32
        71 => wave.pc,                                                             // s_getpc_b64
        72 | 73 => std::mem::replace(&mut wave.pc, a), // s_setpc_b64, s_swappc_b64
        _ => return word.unknown(),
    };
    let is_set = opcode != 72 && write(wave, word, writes_pair, result)?;
    if let 21..=31 = opcode {
        wave.scc = is_set;
    }
    Ok(())
}

pub fn leading_signs(value: i32) -> u32 {
    position((value ^ value >> 31).leading_zeros(), 32)
}

fn change_exec(wave: &mut Wave, word: Word, a: u32) -> Result<()> {
    let (opcode, old) = (word.field(8, 8), wave.exec());
    let new = match opcode {
        32 => a & old,       // s_and_saveexec_b32
        34 => a | old,       // s_or_saveexec_b32
        36 => a ^ old,       // s_xor_saveexec_b32
        44 | 52 => !a & old, // s_and_not0_saveexec_b32, s_and_not0_wrexec_b32
        46 => !a | old,      // s_or_not0_saveexec_b32
        48 | 54 => a & !old, // s_and_not1_saveexec_b32, s_and_not1_wrexec_b32
        50 => a | !old,      // s_or_not1_saveexec_b32
        _ => return word.unknown(),
    };
    wave.set_word(word.field(16, 7), if opcode < 52 { old } else { new })?;
    wave.scc = new != 0;
    wave.set_word(EXEC, new)
}

fn binary(wave: &mut Wave, word: Word) -> Result<()> {
    let opcode = word.field(23, 7);
    let is_bitwise = matches!(opcode, 22..=37 | 48 | 49);
    let is_wide = (is_bitwise || matches!(opcode, 8..=13)) && opcode % 2 == 1;
    let is_wide = is_wide || matches!(opcode, 40 | 41);
    let first = if matches!(opcode, 13 | 41) { Kind::Signed64 } else { width(is_wide) };
    let a = wave.scalar(word.field(0, 8), first)?;
    let b = wave.scalar(word.field(8, 8), width(is_wide && is_bitwise))?;
    let bits = first.bits();
    let (x, y) = (sign_extend(a, bits), sign_extend(b, 32));
    let (carry, amount) = (u64::from(wave.scc), b as u32 % bits);
    let carries = |sum: u64| (sum, Some(sum >> 32 != 0));
    let overflows = |sum: i64| (sum as u64, Some(i32::try_from(sum).is_err()));
    let pick = |takes_first| (if takes_first { a } else { b }, Some(takes_first));
    let keeps = |value: u64| (value, Some(carry == 1));
    // Where there is no flag, SCC says whether the result is not zero.
    let (result, flag) = match opcode {
        0 => carries(a + b),                                 // s_add_u32
        1 => carries(a.wrapping_sub(b)),                     // s_sub_u32
        2 => overflows(x + y),                               // s_add_i32
        3 => overflows(x - y),                               // s_sub_i32
        4 => carries(a + b + carry),                         // s_addc_u32
        5 => carries(a.wrapping_sub(b + carry)),             // s_subb_u32
        6 => (((x - y) as i32).unsigned_abs().into(), None), // s_absdiff_i32
        8 | 9 => (a << amount, None),                        // s_lshl
        10 | 11 => (a >> amount, None),                      // s_lshr
        12 | 13 => ((x >> amount) as u64, None),             // s_ashr
        14..=17 => carries((a << (opcode - 13)) + b),        // s_lshlN_add_u32
        18 => pick(x < y),                                   // s_min_i32
        19 => pick(a < b),                                   // s_min_u32
        20 => pick(x >= y),                                  // s_max_i32
        21 => pick(a >= b),                                  // s_max_u32
        22 | 23 => (a & b, None),                            // s_and
        24 | 25 => (a | b, None),                            // s_or
        26 | 27 => (a ^ b, None),                            // s_xor
        28 | 29 => (!(a & b), None),                         // s_nand
        30 | 31 => (!(a | b), None),                         // s_nor
        32 | 33 => (!(a ^ b), None),                         // s_xnor
        34 | 35 => (a & !b, None),                           // s_and_not1
        36 | 37 => (a | !b, None),                           // s_or_not1
        38..=41 => {
            let is_signed = opcode % 2 == 1; // s_bfe
            let shifted = if is_signed { (x >> amount) as u64 } else { a >> amount };
            (bit_field(shifted, (b >> 16) as u32 % 128, is_signed), None)
        }
        42 => keeps(((1 << (a % 32)) - 1) << amount), // s_bfm_b32
        44 => keeps(a * b),                           // s_mul_i32
        45 => keeps((a * b) >> 32),                   // s_mul_hi_u32
        46 => keeps(((x * y) >> 32) as u64),          // s_mul_hi_i32
        48 | 49 => pick(wave.scc),                    // s_cselect
        50 => keeps(a & 0xFFFF | b << 16),            // s_pack_ll_b32_b16
        51 => keeps(a & 0xFFFF | b >> 16 << 16),      // s_pack_lh_b32_b16
        52 => keeps(a >> 16 | b >> 16 << 16),         // s_pack_hh_b32_b16
        53 => keeps(a >> 16 | b << 16),               // s_pack_hl_b32_b16
        _ => return word.unknown(),
    };
    let is_set = write(wave, word, is_wide, result)?;
    wave.scc = flag.unwrap_or(is_set);
    Ok(())
}

/// The low `length` bits of `value`, extended.
pub fn bit_field(value: u64, length: u32, is_signed: bool) -> u64 {
    match length {
        0 => 0,
        64.. => value,
        _ if is_signed => sign_extend(value, length) as u64,
        _ => value & ((1 << length) - 1),
    }
}

/// The twelve comparisons of words: eq, lg, gt, ge, lt and le, signed and then unsigned.
fn holds(condition: u32, a: u32, b: u32) -> bool {
    use Ordering as O;
    let order = if condition < 6 { (a as i32).cmp(&(b as i32)) } else { a.cmp(&b) };
    [O::is_eq, O::is_ne, O::is_gt, O::is_ge, O::is_lt, O::is_le][condition as usize % 6](order)
}

fn compare(wave: &mut Wave, word: Word) -> Result<()> {
    let opcode = word.field(16, 7);
    let a = wave.scalar(word.field(0, 8), width(opcode >= 14))?;
    let b = wave.scalar(word.field(8, 8), width(opcode >= 16))?;
    wave.scc = match opcode {
        ..12 => holds(opcode, a as u32, b as u32),
        12 | 13 => a >> (b % 32) & 1 == u64::from(opcode % 2), // s_bitcmp_b32
        14 | 15 => a >> (b % 64) & 1 == u64::from(opcode % 2), // s_bitcmp_b64
        16 => a == b,                                          // s_cmp_eq_u64
        17 => a != b,                                          // s_cmp_lg_u64
        _ => return word.unknown(),
    };
    Ok(())
}

fn with_constant(wave: &mut Wave, word: Word) -> Result<()> {
    let (opcode, target, constant) = (word.field(23, 5), word.field(16, 7), word.field(0, 16));
    let signed = i32::from(constant as i16);
    match opcode {
        2 if !wave.scc => {}                            // s_cmovk_i32
        0 | 2 => wave.set_word(target, signed as u32)?, // s_movk_i32
        3..=8 => wave.scc = holds(opcode - 3, wave.word(target)?, signed as u32), // s_cmpk_i32
        9..=14 => wave.scc = holds(opcode - 3, wave.word(target)?, constant), // s_cmpk_u32
        15 => {
            let sum; // s_addk_i32
            (sum, wave.scc) = (wave.word(target)? as i32).overflowing_add(signed);
            wave.set_word(target, sum as u32)?;
        }
        16 => {
            let product = wave.word(target)?.wrapping_mul(signed as u32); // s_mulk_i32
            wave.set_word(target, product)?;
        }
        20 => {
            wave.set_pair(target, wave.pc)?; // s_call_b64
            branch(wave, word);
        }
        24 => wave.waits.wait(Counter::Stores, constant as usize), // s_waitcnt_vscnt
        25 => wave.waits.wait(Counter::Loads, constant as usize),  // s_waitcnt_vmcnt
        27 => wave.waits.wait(Counter::Local, constant as usize),  // s_waitcnt_lgkmcnt
        _ => return word.unknown(),
    }
    Ok(())
}

fn branch(wave: &mut Wave, word: Word) {
    wave.pc = wave.pc.wrapping_add_signed(4 * sign_extend(word.0, 16));
}

fn control(wave: &mut Wave, word: Word) -> Result<()> {
    const DEALLOCATE_REGISTERS: u32 = 3;
    let opcode = word.field(16, 7);
    match opcode {
        _ if is_hint(word) => {}
        3 | 53 => {} // s_sleep, s_setprio
        8 if word.field(12, 4) == 0 => wave.waits.drain_arithmetic(), // s_waitcnt_depctr
        8 => {}
        9 => {
            wave.waits.wait(Counter::Loads, word.field(10, 6) as usize); // s_waitcnt
            wave.waits.wait(Counter::Local, word.field(4, 6) as usize);
        }
        16 => bail!("the kernel trapped"),
        18 => wave.flushes = word.field(0, 2) != 3, // s_denorm_mode
        32 => branch(wave, word),
        33..=38 => {
            let tested = match opcode {
                33 | 34 => wave.scc.into(),
                35 | 36 => wave.word(VCC)?,
                _ => wave.exec(),
            };
            if (tested == 0) == (opcode % 2 == 1) {
                branch(wave, word);
            }
        }
        48 => wave.state = State::Ended,
        54 if word.field(0, 16) == DEALLOCATE_REGISTERS => wave.vectors.clear(), // s_sendmsg
        61 => wave.state = State::AtBarrier,
        _ => return word.unknown(),
    }
    Ok(())
}
