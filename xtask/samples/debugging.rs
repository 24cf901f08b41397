//! What a debugger is asked about Rust. A comment such as `@name` marks a line for it.

use std::hint::black_box;

pub enum Token {
    Number(i32),
    Pair { left: u8, right: bool },
}

#[inline(never)]
fn inspect(tokens: &(Token, Token), name: &str, maybe: &Option<&u16>) {
    black_box((tokens, name, maybe)); // @inspect
}

fn main() {
    let tokens = (Token::Number(-4), Token::Pair { left: 9, right: true });
    inspect(black_box(&tokens), black_box("word"), black_box(&None));
}
