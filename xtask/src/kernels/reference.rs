//! Runs kernels on PoCL, an OpenCL implementation for processors.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use wyrm_emulator::{Argument, Launch};

use crate::tools::{command, output, root, target_folder};

static HOST: LazyLock<Result<PathBuf>> = LazyLock::new(|| {
    let (source, host) =
        (root().join("xtask/samples/opencl/host.c"), target_folder().join("opencl-host"));
    output(command!("gcc", source, "-lOpenCL", "-o", &host)).map(|_| host)
});

/// What the buffers hold after `launch`. Arguments pass through files in `folder`.
pub fn run(source: &Path, launch: &Launch, folder: &Path) -> Result<Vec<Vec<u8>>> {
    let mut host = Command::new(HOST.as_ref().map_err(|error| anyhow!("{error:#}"))?);
    host.current_dir(folder).arg(source).arg(&launch.kernel).arg(launch.dimensions.to_string());
    host.args(
        [launch.global, launch.local, launch.offset].as_flattened().iter().map(u32::to_string),
    );
    let mut buffers = Vec::new();
    for (index, argument) in launch.arguments.iter().enumerate() {
        let file = folder.join(index.to_string());
        match argument {
            Argument::Buffer(bytes) => {
                std::fs::write(&file, bytes)?;
                buffers.push(file);
                host.arg(format!("b{index}"))
            }
            Argument::Value(bytes) => {
                std::fs::write(&file, bytes)?;
                host.arg(format!("v{index}"))
            }
            Argument::Local(size) => host.arg(format!("l{size}")),
        };
    }
    output(&mut host)?;
    Ok(buffers.iter().map(std::fs::read).collect::<Result<_, _>>()?)
}
