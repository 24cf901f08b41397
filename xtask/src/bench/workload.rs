//! The programs in `bench/workloads.toml`: fetches their sources and, if asked, turns them into IR.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::machine::Machine;
use crate::tools::{UNOPTIMIZED_IR, command, output, root, target_folder};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    flags: Vec<String>,
    workload: BTreeMap<String, Workload>,
}

#[derive(Deserialize)]
pub struct Workload {
    #[serde(flatten)]
    library: Option<Library>,
    #[serde(default)]
    flags: Vec<String>,
    driver: String,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub only_on_request: bool,
}

/// C sources that a crate carries.
#[derive(Deserialize)]
struct Library {
    #[serde(rename = "crate")]
    name: String,
    version: String,
    root: PathBuf,
    sources: Vec<String>,
    /// Patterns for file names to leave out.
    #[serde(default)]
    exclude: Vec<String>,
    /// Folders with headers, besides the root.
    #[serde(default)]
    include: Vec<String>,
}

/// Where the drivers are, and where the programs run.
pub fn drivers() -> PathBuf {
    root().join("bench/drivers")
}

fn cache() -> PathBuf {
    target_folder().join("bench")
}

pub fn load() -> Result<BTreeMap<String, Workload>> {
    let text = fs::read_to_string(root().join("bench/workloads.toml"))?;
    let Manifest { flags, mut workload } = toml::from_str(&text)?;
    for entry in workload.values_mut() {
        entry.flags.extend_from_slice(&flags);
        entry.flags.extend(entry.is_cxx().then(|| "-std=c++20".into()));
    }
    Ok(workload)
}

impl Workload {
    pub fn is_cxx(&self) -> bool {
        self.driver.ends_with(".cpp")
    }

    /// The translation units as source (`c`), or as clang's unoptimized `ll` or `bc`, and the flags that
    /// they need.
    pub fn units(&self, form: &str, machine: &Machine) -> Result<(Vec<PathBuf>, Vec<String>)> {
        let (mut units, mut flags) = (Vec::new(), self.flags.clone());
        if let Some(library) = &self.library {
            let folder = library.fetch()?.join(&library.root).display().to_string();
            for pattern in &library.sources {
                let found = glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(&folder)))?;
                let found = found.collect::<Result<Vec<_>, _>>()?;
                ensure!(!found.is_empty(), "no source matches {pattern}");
                units.extend(found);
            }
            for pattern in &library.exclude {
                let pattern = glob::Pattern::new(&format!("**/{pattern}"))?;
                units.retain(|unit| !pattern.matches_path(unit));
            }
            flags.push(format!("-I{folder}"));
            flags.extend(library.include.iter().map(|inner| format!("-I{folder}/{inner}")));
        }
        units.push(drivers().join(&self.driver));
        let target = Vec::from_iter((!machine.is_host()).then(|| machine.target()));
        flags.extend_from_slice(&target);
        if form == "c" {
            return Ok((units, flags));
        }
        flags.push(if form == "ll" { "-S" } else { "-c" }.to_owned());
        let lowered = units.iter().map(|unit| lower(unit, &flags, form));
        Ok((lowered.collect::<Result<_>>()?, target))
    }
}

fn lower(unit: &Path, flags: &[String], extension: &str) -> Result<PathBuf> {
    let mut key = DefaultHasher::new();
    (unit, flags, fs::read(unit)?, fs::read(unit.with_file_name("support.h")).ok()).hash(&mut key);
    let stem = unit.file_stem().unwrap_or_default().display();
    let path = cache().join(format!("ir/{stem}-{:016x}.{extension}", key.finish()));
    if !path.exists() {
        fs::create_dir_all(cache().join("ir"))?;
        output(command!("clang-22", unit, "-o", &path).args(UNOPTIMIZED_IR).args(flags))?;
    }
    Ok(path)
}

impl Library {
    /// Has Cargo download the crate, by vendoring a package that depends on it.
    fn fetch(&self) -> Result<PathBuf> {
        let Self { name, version, .. } = self;
        let folder = cache().join(format!("{name}-{version}"));
        if folder.exists() {
            return Ok(folder);
        }
        fs::create_dir_all(cache())?;
        let package = tempfile::tempdir_in(cache())?;
        let manifest = format!(
            "[workspace]\n[package]\nname = 'fetch'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
             [dependencies]\n{name} = {{ version = '={version}', default-features = false }}\n"
        );
        fs::write(package.path().join("Cargo.toml"), manifest)?;
        fs::write(package.path().join("lib.rs"), "")?;
        output(command!(env!("CARGO"), "vendor", "--respect-source-config").current_dir(&package))?;
        fs::rename(package.path().join("vendor").join(name), &folder)
            .with_context(|| format!("Cargo did not fetch {name} {version}"))?;
        Ok(folder)
    }
}
