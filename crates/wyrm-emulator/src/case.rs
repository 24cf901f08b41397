//! Test cases: launches described in the comments of a kernel's source.
//!
//! ```text
//! // run: reduce(float[1024] -1..1, float[16], local 256, int 1024) global 1024 local 64
//! // tolerance: 1e-4
//! ```
//!
//! `T[N]` is a buffer of zeros, and `T[N] LOW..HIGH` one of seeded random numbers. `T V...` is a value,
//! and `local N` is bytes of local memory. Sizes of several dimensions are written `8x8`, and an
//! `offset` may follow them. Floats must agree within the tolerance, relative to their size or to 1,
//! and integers exactly.

use anyhow::{Context, Result, bail, ensure};

use crate::float::{from_half, to_half};
use crate::launch::{Argument, Launch};
use crate::memory::number;

const DEFAULT_TOLERANCE: f64 = 1e-5;

pub struct Case {
    pub launch: Launch,
    /// What each buffer holds.
    elements: Vec<Element>,
    tolerance: f64,
}

#[derive(Clone, Copy)]
struct Element {
    size: usize,
    is_float: bool,
}

impl Element {
    fn named(name: &str) -> Result<Self> {
        let size = match name.trim_start_matches('u') {
            "char" => 1,
            "short" | "half" => 2,
            "int" | "float" => 4,
            "long" | "double" => 8,
            _ => bail!("`{name}` is not a scalar type"),
        };
        Ok(Self { size, is_float: matches!(name, "half" | "float" | "double") })
    }

    fn bytes(self, bits: u64) -> impl Iterator<Item = u8> {
        bits.to_le_bytes().into_iter().take(self.size)
    }

    fn encode(self, value: f64) -> u64 {
        match self.size {
            2 => to_half(value).into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    fn decode(self, bits: u64) -> f64 {
        match self.size {
            2 => from_half(bits as u16),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    fn parse(self, text: &str) -> Result<u64> {
        Ok(if self.is_float { self.encode(text.parse()?) } else { text.parse::<i128>()? as u64 })
    }

    fn random(self, range: &str, count: usize, random: &mut fastrand::Rng) -> Result<Vec<u8>> {
        let (low, high) = range.split_once("..").context("a range is LOW..HIGH")?;
        let (low, high): (f64, f64) = (low.parse()?, high.parse()?);
        let mut next = || match self.is_float {
            true => self.encode(low + (high - low) * random.f64()),
            false => random.i128(low as i128..high as i128) as u64,
        };
        Ok((0..count).flat_map(|_| self.bytes(next())).collect())
    }
}

impl Case {
    /// The cases in the source of a kernel.
    pub fn all_in(source: &str) -> Result<Vec<Self>> {
        let values = |key| source.lines().filter_map(move |line| line.strip_prefix(key));
        let tolerance =
            values("// tolerance: ").next().map_or(Ok(DEFAULT_TOLERANCE), str::parse)?;
        let parse = |line| Self::parse(line, tolerance).with_context(|| format!("in `{line}`"));
        values("// run: ").map(parse).collect()
    }

    fn parse(line: &str, tolerance: f64) -> Result<Self> {
        let (kernel, rest) = line.split_once('(').context("no arguments")?;
        let (arguments, sizes) = rest.split_once(')').context("no sizes")?;
        let mut case = Self { launch: shape(kernel, sizes)?, elements: Vec::new(), tolerance };
        let mut random = fastrand::Rng::with_seed(line.len() as u64);
        for text in arguments.split(',') {
            let argument = case.argument(text.trim(), &mut random)?;
            case.launch.arguments.push(argument);
        }
        Ok(case)
    }

    fn argument(&mut self, text: &str, random: &mut fastrand::Rng) -> Result<Argument> {
        let (kind, rest) = text.split_once(' ').unwrap_or((text, ""));
        if kind == "local" {
            return Ok(Argument::Local(rest.parse()?));
        }
        let Some((name, count)) = kind.trim_end_matches(']').split_once('[') else {
            let element = Element::named(kind)?;
            let values = rest.split(' ').map(|it| element.parse(it)).collect::<Result<Vec<_>>>()?;
            return Ok(Argument::Value(values.iter().flat_map(|&it| element.bytes(it)).collect()));
        };
        let (element, count) = (Element::named(name)?, count.parse()?);
        self.elements.push(element);
        Ok(Argument::Buffer(match rest {
            "" => vec![0; count * element.size],
            range => element.random(range, count, random)?,
        }))
    }

    /// Compares the buffers that two runs left.
    pub fn compare(&self, found: &[Vec<u8>], expected: &[Vec<u8>]) -> Result<()> {
        let kernel = &self.launch.kernel;
        let before = self.launch.arguments.iter().filter_map(|argument| match argument {
            Argument::Buffer(bytes) => Some(bytes),
            _ => None,
        });
        ensure!(!before.eq(expected), "{kernel} changes nothing, so it shows nothing");
        for (buffer, &element) in self.elements.iter().enumerate() {
            let [found, expected] =
                [found, expected].map(|all| all[buffer].chunks(element.size).map(number));
            for (index, (found, expected)) in found.zip(expected).enumerate() {
                let place = || format!("{kernel}: element {index} of buffer {buffer}");
                if element.is_float {
                    let (a, b) = (element.decode(found), element.decode(expected));
                    let is_near =
                        b.is_finite() && (a - b).abs() <= self.tolerance * b.abs().max(1.0);
                    let agree = a == b || is_near || a.is_nan() && b.is_nan();
                    ensure!(agree, "{} is {a}, not {b}", place());
                } else {
                    ensure!(found == expected, "{} is {found:#x}, not {expected:#x}", place());
                }
            }
        }
        Ok(())
    }
}

/// A launch with the sizes in `text`, and no arguments yet.
fn shape(kernel: &str, text: &str) -> Result<Launch> {
    let mut launch = Launch {
        kernel: kernel.into(),
        dimensions: 1,
        global: [1; 3],
        local: [1; 3],
        offset: [0; 3],
        arguments: Vec::new(),
    };
    for pair in text.split_whitespace().collect::<Vec<_>>().chunks(2) {
        let (sizes, text) = match *pair {
            ["global", text] => (&mut launch.global, text),
            ["local", text] => (&mut launch.local, text),
            ["offset", text] => (&mut launch.offset, text),
            _ => bail!("`{}` is not a size", pair.join(" ")),
        };
        launch.dimensions = text.split('x').count();
        for (size, text) in sizes.iter_mut().zip(text.split('x')) {
            *size = text.parse()?;
        }
    }
    Ok(launch)
}
