use std::hint::black_box;

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        println!("dropped");
    }
}

#[inline(never)]
fn fail(index: usize) -> u8 {
    let _guard = Guard;
    black_box(&[1u8, 2][..])[index] // The line that a backtrace names.
}

#[cfg(target_arch = "x86_64")]
std::arch::global_asm!(".globl seven", "seven: mov eax, 7", "ret");

#[cfg(target_arch = "x86_64")]
fn machine(mut x: u64) -> (u64, i32) {
    use std::arch::x86_64::*;
    unsafe extern "C" {
        fn seven() -> u64;
    }
    #[target_feature(enable = "avx2")]
    fn signs(byte: i8) -> i32 {
        let shuffled = _mm256_shuffle_epi8(_mm256_set1_epi8(byte), _mm256_set1_epi16(0x0080));
        _mm256_movemask_epi8(shuffled) & 0xffff
    }
    // SAFETY: the assembly touches only its operands, and AVX2 is used only where it exists.
    unsafe {
        std::arch::asm!("lea {0}, [{0} + {1} * 4 + {n}]", inout(reg) x, in(reg) seven(), n = const 3);
        (x, if is_x86_feature_detected!("avx2") { signs(black_box(-1)) } else { 0xaaaa })
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn machine(x: u64) -> (u64, i32) {
    (x + 31, 0xaaaa)
}

fn main() {
    thread_local!(static NAME: String = env!("GREETING").to_uppercase());
    let name = std::thread::spawn(|| NAME.with(String::clone)).join().unwrap();
    let area = shapes::area(black_box(6), 7);
    println!("{name} {area} {} {:x?} {}", macros::count!(a b c), machine(black_box(1)), cfg!(loud));
    if let Some(index) = std::env::args().nth(1) {
        let caught = std::panic::catch_unwind(|| fail(index.parse().unwrap()));
        println!("{:?}", caught.ok());
    }
}
