//! Measures the time from IR in memory to a callable function, for wyrm, LLVM and Cranelift, and then
//! wyrm's memory over many compilations. docs/jit.md has the method and the figures.

mod cranelift;
mod llvm;
mod sample;

use std::fs::read_to_string;
use std::hint::black_box;
use std::time::Duration;

use wyrm::jit::Code;
use wyrm::{Jit, Module};

use self::sample::{DATA, Sample, Shape};

/// The compilers take turns this often, so that all meet the same machine.
const TURNS: usize = 5;
const THREADS: usize = 2;
const ROUNDS: usize = 100_000;

type Entry = unsafe extern "C" fn(*mut i64, i64) -> i64;

trait Compiler {
    /// Makes the compiler's own IR, and times the rest. The result lasts until the next call.
    fn compile(&mut self, sample: &Sample, stopwatch: &mut Stopwatch) -> Entry;
}

/// All three compilers work on the calling thread, so its time is the latency on an idle machine.
fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes the structure.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[derive(Default)]
struct Stopwatch(Vec<Duration>);

impl Stopwatch {
    fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = thread_time();
        let result = work();
        self.0.push(thread_time() - start);
        result
    }

    fn median_microseconds(mut self) -> f64 {
        self.0.sort();
        self.0[self.0.len() / 2].as_secs_f64() * 1e6
    }
}

struct Wyrm<'a>(&'a Jit, Option<Code>);

impl Compiler for Wyrm<'_> {
    fn compile(&mut self, sample: &Sample, stopwatch: &mut Stopwatch) -> Entry {
        self.1 = None;
        let module = Module::parse("f.ll", sample.to_string(), self.0.options()).unwrap();
        // SAFETY: the module has no constructors, and `f` has this signature.
        stopwatch.time(|| unsafe {
            let code = self.1.insert(self.0.load(module).unwrap());
            std::mem::transmute(code.symbol("f").unwrap())
        })
    }
}

/// Calls a function many times, and returns all that it computed.
fn exercise(entry: Entry, calls: usize, stopwatch: &mut Stopwatch) -> Vec<i64> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut data: Vec<_> = (0..DATA).map(|_| random.i64(..)).collect();
    // SAFETY: samples stay inside the data.
    let call = |_| unsafe { black_box(entry)(data.as_mut_ptr(), 64) };
    let sum = stopwatch.time(|| (0..calls).map(call).fold(0, i64::wrapping_add));
    data.push(sum);
    data
}

fn compare(jit: &Jit) {
    let compilers: [&mut dyn Compiler; 3] =
        [&mut Wyrm(jit, None), &mut llvm::Llvm::new(), &mut cranelift::Cranelift::new()];
    println!(
        "{:16} {:>10} {:>19} {:>19} {:>23}",
        "", "wyrm", "LLVM", "Cranelift", "their code's run time"
    );
    for size in [20, 2000] {
        for shape in [Shape::Straight, Shape::Mixed] {
            let sample = Sample::new(shape, size);
            let [mut latencies, mut runs] = <[[Stopwatch; 3]; 2]>::default();
            let mut results = Vec::new();
            for index in (0..compilers.len()).cycle().take(TURNS * compilers.len()) {
                for _ in 0..3 + 2000 / size {
                    let entry = compilers[index].compile(&sample, &mut latencies[index]);
                    results.push(exercise(entry, 40_000 / size, &mut runs[index]));
                }
            }
            assert!(results.iter().all(|it| *it == results[0]), "the compilers disagree");
            let [wyrm, llvm, cranelift] = latencies.map(Stopwatch::median_microseconds);
            let runs = runs.map(Stopwatch::median_microseconds);
            println!(
                "{size:5} {:10} {wyrm:7.0} µs {llvm:8.0} µs {:6.1}x {cranelift:8.0} µs {:6.2}x {:10.2}x {:10.2}x",
                format!("{shape:?}"),
                llvm / wyrm,
                cranelift / wyrm,
                runs[1] / runs[0],
                runs[2] / runs[0],
            );
        }
    }
}

fn watch_memory(jit: &Jit) {
    const STEPS: usize = 5;
    let sample = Sample::new(Shape::Mixed, 20);
    let work = || {
        let mut wyrm = Wyrm(jit, None);
        for _ in 0..ROUNDS / STEPS / THREADS {
            let stopwatch = &mut Stopwatch::default();
            exercise(wyrm.compile(&sample, stopwatch), 1, stopwatch);
        }
    };
    for step in 1..=STEPS {
        std::thread::scope(|scope| (0..THREADS).for_each(|_| _ = scope.spawn(work)));
        let [status, maps] =
            ["status", "maps"].map(|it| read_to_string(format!("/proc/self/{it}")).unwrap());
        let resident = status.lines().find_map(|it| it.strip_prefix("RssAnon:")).unwrap().trim();
        let (rounds, mappings) = (step * ROUNDS / STEPS, maps.lines().count());
        println!("{rounds:7} rounds: {resident} of anonymous memory, {mappings} mappings");
    }
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        None | Some("latency") => compare(&Jit::new()),
        Some("memory") => watch_memory(&Jit::new()),
        Some(_) => eprintln!("usage: jit-bench [latency|memory]"),
    }
}
