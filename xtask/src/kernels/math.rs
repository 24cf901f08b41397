//! Sweeps OpenCL's math functions on an emulator, against the C library's `long double` ones.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use wyrm_emulator::{Argument, Launch};

use super::{Compiler, Gpu};
use crate::tools::{command, output, root};

pub const TYPES: [&str; 2] = ["float", "double"];
const GROUP: usize = 64;

/// The worst error of each function in ulps, or how it went over its limit.
pub fn sweep(
    gpu: Gpu,
    wyrm: &Path,
    ty: &str,
    count: usize,
    folder: &Path,
) -> Result<Vec<(String, Result<String>)>> {
    let samples = root().join("xtask/samples/opencl");
    let [judge, product, results] =
        ["judge", gpu.extension(), "results"].map(|name| folder.join(name));
    let definition = format!("-DT={ty}");
    output(command!("gcc", "-O1", &definition, samples.join("judge.c"), "-lm", "-o", &judge))?;
    let compiler = Compiler::Wyrm { binary: wyrm, flags: &definition, via_ir: false };
    output(&mut gpu.command(compiler, &samples.join("math.cl"), &product)?)?;

    let is_single = ty == "float";
    let items = items(is_single, count);
    let encode = |&it: &f64| {
        if is_single { (it as f32).to_le_bytes().to_vec() } else { it.to_le_bytes().to_vec() }
    };
    let mut launch = Launch {
        kernel: String::new(),
        dimensions: 1,
        global: [items.len() as u32, 1, 1],
        local: [GROUP as u32, 1, 1],
        offset: [0; 3],
        arguments: vec![Argument::Buffer(items.as_flattened().iter().flat_map(encode).collect())],
    };
    let table = std::fs::read_to_string(samples.join("math.h"))?;
    let names = table.lines().filter_map(|row| row.strip_prefix("F(")?.split(',').next());
    let mut measure = |name: &str| {
        launch.kernel = format!("sweep_{name}");
        std::fs::write(&results, &gpu.run(&product, &launch)?.buffers[0])?;
        Ok(String::from_utf8(output(command!(&judge, name, &results))?)?)
    };
    Ok(names.map(|name| (name.to_owned(), measure(name))).collect())
}

/// Every pair of the numbers at the edges, and then `count` random pairs.
fn items(is_single: bool, count: usize) -> Vec<[f64; 4]> {
    let (least, greatest) = if is_single {
        (f32::from_bits(1).into(), f32::MAX.into())
    } else {
        (f64::from_bits(1), f64::MAX)
    };
    let edges = [0.0, least, 0.5, 1.0, 2.0, 3.0, greatest, f64::INFINITY]
        .into_iter()
        .flat_map(|it| [it, -it])
        .chain([f64::NAN]);
    let mut items: Vec<_> = edges
        .clone()
        .flat_map(|x| edges.clone().map(move |y| [x, y, (y as i8).into(), 0.0]))
        .collect();
    let random = &mut Rng::with_seed(1);
    items.resize_with((items.len() + count).next_multiple_of(GROUP), || {
        let bound = random.choice([8, 300, 3000]).unwrap_or_default();
        [
            number(is_single, random),
            number(is_single, random),
            random.i32(-bound..bound).into(),
            0.0,
        ]
    });
    items
}

/// Mostly from where functions change their method or lose their precision.
fn number(is_single: bool, random: &mut Rng) -> f64 {
    let (spread, tiny) =
        (2.0 * random.f64() - 1.0, 2f64.powi(-random.i32(0..if is_single { 26 } else { 55 })));
    match random.u8(0..10) {
        0 | 1 if is_single => f32::from_bits(random.u32(..)).into(),
        0 | 1 => f64::from_bits(random.u64(..)),
        2 => spread * tiny,
        3 => spread / tiny,
        4 => f64::from(random.i32(-4..5)) / 2.0 + spread * tiny,
        5 => f64::from(random.i32(1..50_000)) * std::f64::consts::FRAC_PI_2,
        6 => spread * if is_single { 110.0 } else { 760.0 },
        7 => spread * 30.0,
        _ => spread * 2.0,
    }
}
