//! Builds the crates as a registry would hand them out, where no file outside a crate can be reached.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::{Check, Scratch};
use crate::tools::{command, output, root, target_folder};

pub fn checks() -> Vec<Check> {
    vec![Check::new("packages".into(), packages)]
}

fn packages(scratch: &Scratch) -> Result<()> {
    let line = "package --workspace --exclude=xtask --exclude=wyrm-emulator --no-verify
        --allow-dirty --exclude-lockfile --target-dir";
    output(
        command!(env!("CARGO"), "--quiet")
            .args(line.split_whitespace())
            .arg(scratch.folder)
            .current_dir(root()),
    )?;

    let mut manifest =
        String::from("[workspace]\nresolver = '3'\nmembers = ['wyrm-*']\n[patch.crates-io]\n");
    for archive in glob::glob(&format!("{}/package/*.crate", scratch.folder.display()))? {
        let archive = archive?;
        // Their dates are fixed, so without `-m` Cargo would take them for those of the last run.
        scratch.run_on("tar -xmf", &[&archive])?;
        let folder = archive.file_stem().unwrap_or_default().to_string_lossy();
        let (name, _) = folder.rsplit_once('-').context("a package has no version")?;
        for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
            ensure!(
                scratch.folder.join(&*folder).join(licence).is_file(),
                "{name} lacks {licence}"
            );
        }
        manifest += &format!("{name} = {{ path = '{folder}' }}\n");
    }
    fs::write(scratch.folder.join("Cargo.toml"), manifest)?;
    fs::copy(root().join("Cargo.lock"), scratch.folder.join("Cargo.lock"))?;
    let (line, built) = ("check --lib --bins --examples", target_folder().join("packages"));
    output(
        command!(env!("CARGO"), "--quiet")
            .args(line.split(' '))
            .env("CARGO_TARGET_DIR", built)
            .current_dir(scratch.folder),
    )?;
    Ok(())
}
