//! Stands between rustc and the C compiler that it links with, and compiles the bitcode on the way.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wyrm::{OptLevel, Options};

use super::levels;
use crate::commands::LEVELS;
use crate::commands::cc::in_temporary_folder;
use crate::flags::{choose, expand_response_files, response_file};
use crate::link::LinkOptions;
use crate::link_time::{LinkTime, replace, variable};
use crate::{files, interrupts};

/// What [`super::rustc`] passes on: the linker that rustc would have run, and the target, unless it is
/// this machine.
pub const OWN_LINKER: &str = "WYRM_CARGO_LINKER";
pub const TARGET: &str = "WYRM_CARGO_TARGET";

/// A longer command line goes in a file. Linux allows at least this much.
const MAX_LINE_BYTES: usize = 100 << 10;

/// `level` is for bitcode whose crate has left no record of its own.
pub fn link_time(level: OptLevel) -> LinkTime<impl Fn(&Path, Option<&[u8]>) -> Options + Sync> {
    let options_for =
        move |file: &Path, member: Option<&[u8]>| levels::options_for(file, member, level);
    LinkTime { options_for, threads: None, allows_interposition: false }
}

pub fn main(arguments: &[OsString]) -> Result<()> {
    let linker = variable(OWN_LINKER).context("only `cargo wyrm` can run this")?;
    let name = Path::new(&linker).file_name().unwrap_or_default().to_string_lossy();
    let is_bare = name.split(['-', '.']).any(|word| word == "ld" || word == "lld");
    ensure!(
        !is_bare,
        "linking straight with '{name}' is not supported; name a C compiler, and give it -fuse-ld="
    );

    let (arguments, level) = split_lists(expand_response_files(arguments)?);
    let mut seen: Vec<_> = arguments.iter().map(|argument| as_the_linker_sees(argument)).collect();
    // The C compiler adds its own folders, and start files that call `main`.
    let system = LinkOptions {
        triple: variable(TARGET).and_then(|it| it.into_string().ok()),
        ..LinkOptions::default()
    };
    seen.extend(system.file_folders().into_iter().flat_map(|folder| ["-L".into(), folder.into()]));
    seen.extend((!seen.iter().any(|it| it == "-shared")).then(|| "--undefined=main".into()));
    in_temporary_folder(|folder| {
        let prepared = link_time(level).prepare(&seen, folder)?;
        let mut arguments = replace(arguments, prepared);
        if arguments.iter().map(|it| it.len()).sum::<usize>() > MAX_LINE_BYTES {
            let path = folder.join("arguments");
            files::write(&path, &response_file(&arguments))?;
            arguments = vec![OsString::from_iter(["@".as_ref(), path.as_os_str()])];
        }
        let status = interrupts::run(Command::new(&linker).args(arguments));
        let status = status.with_context(|| format!("cannot run the linker '{name}'"))?;
        ensure!(status.success(), "the linker '{name}' failed ({status})");
        Ok(())
    })
}

/// Gives each word of a `-Wl,` list an argument of its own, and takes out those that are meant for
/// LLVM's plugin, which say what the level is.
fn split_lists(arguments: Vec<OsString>) -> (Vec<OsString>, OptLevel) {
    let (mut split, mut level) = (Vec::new(), OptLevel::O0);
    for argument in arguments {
        let Some(list) = argument.as_bytes().strip_prefix(b"-Wl,") else {
            split.push(argument);
            continue;
        };
        for word in list.split(|&byte| byte == b',') {
            match word.strip_prefix(b"-plugin-opt=") {
                Some([b'O', name @ ..]) => {
                    level = choose(OsStr::from_bytes(name), LEVELS).unwrap_or(level)
                }
                Some(_) => {}
                None => split.push(OsString::from_iter(["-Wl,".as_ref(), OsStr::from_bytes(word)])),
            }
        }
    }
    (split, level)
}

/// The linker's argument for one of the C compiler's. Positions stay the same, so one that the linker
/// never sees becomes a flag that means nothing.
fn as_the_linker_sees(argument: &OsStr) -> OsString {
    let is_own = |text: &[u8]| {
        let names = [
            "-nodefaultlibs",
            "-nostartfiles",
            "-pthread",
            "-rdynamic",
            "-static-libgcc",
            "-Xlinker",
        ];
        let prefixes = ["-f", "-m", "--target=", "--ld-path="];
        names.iter().any(|it| text == it.as_bytes())
            || prefixes.iter().any(|it| text.starts_with(it.as_bytes()))
    };
    match argument.as_bytes() {
        [b'-', b'W', b'l', b',', word @ ..] => OsStr::from_bytes(word).into(),
        b"-static-pie" => "-static".into(),
        [b'-', b'B', b'/', ..] => "-g".into(),
        text if is_own(text) => "-g".into(),
        _ => argument.into(),
    }
}
