//! Catches panics that pass through several frames, and prints each destructor as it runs.

use std::hint::black_box;
use std::panic;

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        print!("~{} ", self.0);
    }
}

#[inline(never)]
fn descend(depth: usize, index: usize) -> u8 {
    let _frame = Noisy(["zero", "one", "two"][depth]);
    let boxed: Vec<Box<Noisy>> = (0..depth).map(|_| Box::new(Noisy("boxed"))).collect();
    match depth {
        0 => [1, 2, 3][index],
        _ => descend(depth - 1, index) + boxed.len() as u8,
    }
}

fn main() {
    panic::set_hook(Box::new(|_| print!("panic ")));
    for index in [1, 9] {
        let _outer = Noisy("outer");
        println!("{:?}", panic::catch_unwind(|| descend(2, black_box(index))).ok());
    }
    let thread = std::thread::spawn(|| descend(1, black_box(5)));
    println!("{}", thread.join().is_err());
}
