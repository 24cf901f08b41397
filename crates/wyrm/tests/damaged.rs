//! Whatever the verifier lets through, the passes and the back end must take without a panic.

use wyrm::{OptLevel, Options};

const SAMPLES: [&str; 3] = [
    include_str!("../../wyrm-llvm/tests/data/module.ll"),
    include_str!("../../wyrm-llvm/tests/data/instructions.ll"),
    include_str!("../../wyrm-llvm/tests/data/debug.ll"),
];

/// Swaps a few words for others that look alike, so that the text often still parses.
fn damage(sample: &str, random: &mut fastrand::Rng) -> String {
    let class = |word: &str| word.chars().next().map(|c| if c.is_ascii_digit() { '0' } else { c });
    let words: Vec<_> = sample.split_inclusive([' ', ',', '(', ')', '\n']).collect();
    let mut damaged = words.clone();
    for _ in 0..random.u8(1..4) {
        let place = random.usize(..words.len());
        let (first, last) = (class(words[place]), words[place].chars().last());
        let alike = words.iter().filter(|word| (class(word), word.chars().last()) == (first, last));
        damaged[place] = random.choice(alike.collect::<Vec<_>>()).unwrap();
    }
    damaged.concat()
}

#[test]
fn damaged_input_is_compiled_or_refused() {
    let rounds = std::env::var("WYRM_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let mut options = Options::default();
    options.verify = true;
    let mut compiled = 0;
    for sample in SAMPLES.into_iter().cycle().take(rounds) {
        let input = damage(sample, &mut random);
        options.level = if random.bool() { OptLevel::O0 } else { OptLevel::O2 };
        let result =
            std::panic::catch_unwind(|| wyrm::compile("damaged", input.as_bytes(), &options));
        let changed = input.lines().zip(sample.lines()).filter(|(new, old)| new != old);
        let Ok(result) = result else { panic!("with {:?}", changed.collect::<Vec<_>>()) };
        compiled += usize::from(result.is_ok());
    }
    assert!((1..rounds).contains(&compiled), "{compiled} of {rounds} inputs compiled");
}
