//! The programs that the user has told Cargo to run, which wyrm must run in its place.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::files;

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Tools {
    pub rustc_wrapper: Option<PathBuf>,
    pub rustdoc: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Config {
    #[serde(default)]
    build: Tools,
}

impl Tools {
    /// `configs` are the values of `--config`. They outrank Cargo's files, but not its short variables.
    pub fn configured(configs: &[OsString]) -> Result<Self> {
        let build = cargo_config2::Config::load()?.build;
        let mut tools = Self { rustc_wrapper: build.rustc_wrapper, rustdoc: build.rustdoc };
        for config in configs {
            let given = Self::of_option(config.as_ref())
                .with_context(|| format!("cannot read '--config {}'", config.display()))?;
            for (tool, given, name) in [
                (&mut tools.rustc_wrapper, given.rustc_wrapper, "RUSTC_WRAPPER"),
                (&mut tools.rustdoc, given.rustdoc, "RUSTDOC"),
            ] {
                if given.is_some() && std::env::var_os(name).is_none() {
                    *tool = given;
                }
            }
        }
        Ok(tools)
    }

    /// The value is a line of TOML, or a file whose paths start from the folder above its own.
    fn of_option(value: &Path) -> Result<Self> {
        let (text, root) = if value.is_file() {
            let file = path::absolute(value)?;
            (files::read(value)?, file.ancestors().nth(2).unwrap_or("/".as_ref()).to_owned())
        } else {
            (value.as_os_str().as_encoded_bytes().into(), std::env::current_dir()?)
        };
        let Config { build } = toml::from_slice(&text)?;
        // A bare name is looked for on the search path.
        let locate = |it: PathBuf| if it.components().count() > 1 { root.join(it) } else { it };
        Ok(Self {
            rustc_wrapper: build.rustc_wrapper.map(locate),
            rustdoc: build.rustdoc.map(locate),
        })
    }
}
