//! Draws compile time against run time for several compilers, as SVG.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::build::Build;
use super::workload::Workload;
use super::{build_and_run, geometric_mean};
use crate::machine::HOST;

/// Each compiler with its level. The first is the reference.
const COMPILERS: [(&str, &str); 6] = [
    ("clang-22", "-O2"),
    ("clang-22", "-O0"),
    ("gcc", "-O2"),
    ("tcc", ""),
    ("wyrm", "-O2"),
    ("wyrm", "-O0"),
];

/// A compiler's costs, as multiples of the reference's.
struct Point {
    label: String,
    compile: f64,
    run: f64,
}

pub fn draw(workloads: &[(String, Workload)], wyrm: &Path, runs: u32) -> Result<String> {
    let mut rows = Vec::new();
    for (name, workload) in workloads {
        let start = |(compiler, level)| match compiler {
            "wyrm" => Build::new(wyrm, &format!("cc -c {level}"), true),
            _ => Build::new(Path::new(compiler), &format!("-c {level}"), true),
        };
        let mut builds = COMPILERS.into_iter().map(start).collect::<Result<Vec<_>>>()?;
        build_and_run(workload, ("c", &HOST), &mut builds, runs)
            .with_context(|| format!("in {name}"))?;
        rows.push(builds);
    }
    let mut points = Vec::new();
    for (index, (compiler, level)) in COMPILERS.into_iter().enumerate() {
        let pairs = || rows.iter().map(|builds| (&builds[index].costs, &builds[0].costs));
        let compile =
            pairs().map(|(it, base)| Some(it.compile_cpu_seconds / base.compile_cpu_seconds));
        let run = pairs().map(|(it, base)| Some(it.run_seconds? / base.run_seconds?));
        let (compile, run) =
            geometric_mean(compile).zip(geometric_mean(run)).context("a chart needs runs")?;
        let label = format!("{compiler} {level}");
        println!(
            "{label:<14} compiles {:6.1}x faster, runs in {run:.2}x the time",
            compile.recip()
        );
        points.push(Point { label, compile, run });
    }
    let names: Vec<_> = workloads.iter().map(|(name, _)| name.as_str()).collect();
    svg(&points, &names.join(", "))
}

/// Compile time is on a logarithmic axis from 1/1000 to 3, and run time on a linear one up to 4.
fn svg(points: &[Point], workloads: &str) -> Result<String> {
    let x = |compile: f64| 70.0 + (compile.log10() + 3.0) * 155.0;
    let y = |run: f64| 300.0 - run * 65.0;
    let (left, right, top, bottom) = (x(0.001), x(3.0), y(4.0), y(0.0));
    let mut out = String::new();
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 350" font-family="sans-serif" font-size="13" text-anchor="middle">"#
    )?;
    writeln!(out, r#"<rect width="640" height="350" fill="white"/>"#)?;
    writeln!(
        out,
        r#"<text x="340" y="22">Geometric means over {workloads}. Lower left is better.</text>"#
    )?;
    for (compile, label) in [(0.001, "1/1000"), (0.01, "1/100"), (0.1, "1/10"), (1.0, "1")] {
        let x = x(compile);
        writeln!(
            out,
            r#"<path d="M{x:.0} {top:.0}V{bottom:.0}" stroke="gainsboro"/><text x="{x:.0}" y="318">{label}</text>"#
        )?;
    }
    for run in 0..=4 {
        let y = y(run.into());
        writeln!(
            out,
            r#"<path d="M{left:.0} {y:.0}H{right:.0}" stroke="gainsboro"/><text x="56" y="{y:.0}" dy="4">{run}</text>"#
        )?;
    }
    writeln!(out, r#"<text x="340" y="340">Compile time, relative to {}</text>"#, points[0].label)?;
    writeln!(
        out,
        r#"<text transform="translate(28 170) rotate(-90)">Run time, relative to {}</text>"#,
        points[0].label
    )?;
    for (index, Point { label, compile, run }) in points.iter().enumerate() {
        let (x, y) = (x(*compile), y(*run));
        let colour = if label.starts_with("wyrm") { "firebrick" } else { "dimgray" };
        // The reference has a close neighbour, so its label goes below.
        let shift = if index == 0 { 22 } else { -12 };
        writeln!(
            out,
            r#"<g fill="{colour}"><circle cx="{x:.0}" cy="{y:.0}" r="6"/><text x="{x:.0}" y="{y:.0}" dy="{shift}">{label}</text></g>"#
        )?;
    }
    Ok(out + "</svg>\n")
}
