//! The shortest sequences that put a number in a register.

use smallvec::{SmallVec, smallvec};
use wyrm_ir::target::Features;

use super::Form::{self, *};
use super::{Inst, ZERO, is_small, low_part};

/// Each step changes the register by an immediate. The first starts from zero.
type Steps = SmallVec<[(Form, i32); 8]>;

/// How many instructions [`load_number`] gives.
pub fn cost_of_number(value: i64, features: Features) -> usize {
    best(value, features).len()
}

pub fn load_number(to: i32, value: i64, features: Features) -> impl Iterator<Item = Inst> {
    best(value, features).into_iter().enumerate().map(move |(index, (form, number))| match form {
        Lui => Inst::new(Lui, [to, number]),
        _ => Inst::new(form, [to, if index == 0 { ZERO } else { to }, number]),
    })
}

fn best(value: i64, features: Features) -> Steps {
    let mut best = plain(value);
    let mut consider = |start: i64, last: (Form, i32)| {
        if best.len() > 1 {
            let steps = if start == 0 { Steps::new() } else { plain(start) };
            if steps.len() + 1 < best.len() {
                best = steps.into_iter().chain([last]).collect();
            }
        }
    };
    let (below, above) = (value.trailing_zeros() % 64, value.leading_zeros() % 64);
    if features.contains(Features::ZBS) {
        let highest = 63 - above;
        consider(value & !(1 << highest), (Bseti, highest as i32));
    }
    if i32::try_from(value).is_err() {
        consider(value >> below, (Slli, below as i32));
        consider(value << above, (Srli, above as i32));
        consider(!(!value << above), (Srli, above as i32));
        consider(!value, (Xori, -1));
        if above == 32 && features.contains(Features::ZBA) {
            consider((value as i32).into(), (AddUw, ZERO));
        }
    }
    best
}

/// Makes the upper bits, shifts them into place and adds the low twelve.
fn plain(value: i64) -> Steps {
    let low = low_part(value);
    let high = value.wrapping_sub(low.into());
    let mut steps = if is_small(value) {
        return smallvec![(Addi, low)];
    } else if i32::try_from(value).is_ok() || i32::try_from(high).is_ok() {
        smallvec![(Lui, (high >> 12) as i32 & 0xf_ffff)]
    } else {
        // `lui` gives twelve zeros for nothing.
        let zeros = high.trailing_zeros().min(63);
        let has_room = !is_small(high >> zeros) && i32::try_from(high >> (zeros - 12)).is_ok();
        let shift = if has_room { zeros - 12 } else { zeros };
        let mut steps = plain(high >> shift);
        steps.push((Slli, shift as i32));
        steps
    };
    // Just below 2^31, `lui` gives a negative number, which only a 32-bit sum brings back.
    let wraps = high == 1 << 31 && low < 0;
    steps.extend((low != 0).then_some((if wraps { Addiw } else { Addi }, low)));
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(steps: &Steps) -> i64 {
        steps.iter().fold(0, |x, &(form, number)| match form {
            Lui => (number << 12).into(),
            Addi => x.wrapping_add(number.into()),
            Addiw => (x as i32).wrapping_add(number).into(),
            Slli => x << number,
            Srli => (x as u64 >> number) as i64,
            Xori => x ^ i64::from(number),
            Bseti => x | 1 << number,
            _ => (x as u32).into(),
        })
    }

    #[test]
    fn sequences_make_their_numbers() {
        let near_powers = (0..64).flat_map(|bit| {
            [-2049, -2048, -1, 0, 1, 2047, 2048].map(|step| (1i64 << bit).wrapping_add(step))
        });
        let scattered =
            (0..2000).map(|it: i64| it.wrapping_mul(0x1e37_79b9_7f4a_7c15) >> (it % 50));
        for value in near_powers.chain(scattered).flat_map(|it| [it, !it, it << 13]) {
            for features in [Features::empty(), Features::ZBA | Features::ZBS] {
                assert_eq!(run(&best(value, features)), value);
                assert!(load_number(10, value, features).all(|inst| inst.is_valid()));
            }
        }
        assert_eq!(
            [0xffff_ffff, -0x8000_0001].map(|it| cost_of_number(it, Features::empty())),
            [2; 2]
        );
    }
}
