//! What Rust adds to IR: odd integer widths, pairs as values, unwinding and enums with niches.

use std::collections::HashMap;

#[derive(Debug)]
enum Token {
    Color([u8; 3]),
    Number(i128),
    Word(String),
}

fn parse(word: &str) -> Token {
    match (word.parse(), word.as_bytes()) {
        (Ok(number), _) => Token::Number(number),
        (_, &[b'#', r, g, b]) => Token::Color([r, g, b]),
        _ => Token::Word(word.to_uppercase()),
    }
}

fn main() {
    let mut counts = HashMap::new();
    for word in "a 17 #rgb a -4".split(' ') {
        *counts.entry(format!("{:?}", parse(word))).or_insert(0u8) += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort();
    let caught = std::panic::catch_unwind(|| counts[9].1).is_err();
    println!("{counts:?} {caught} {}", (counts.len() as f32).sqrt() as u8);
}
