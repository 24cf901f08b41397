//! `wyrm run`: compiles a program into this process, and hands the process over to it.
//!
//! A program that asks for what only a linker can do is linked in a temporary folder instead.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use wyrm::jit::Program;
use wyrm::{ErrorKind, Jit, Language};

use super::cc::{
    Cc, Input, Stage, TABLES, compile_for_linking, execute, in_temporary_folder, link,
};
use crate::flags::Syntax;
use crate::{files, inherited};

pub const SYNTAX: Syntax<Cc> = Syntax {
    name: "run",
    usage: "[OPTIONS] FILE... [-- ARGUMENTS]",
    summary: "Compile a program and run it",
    details:
        "The options are those of `wyrm cc`, and the default level is -O2. What follows a file that
        starts with #! goes to the program.",
    tables: TABLES,
    operand: Cc::add_input,
    optional_dash: false,
};

/// A linker always searches these. Few programs need them, so they are read only if a link fails.
const STATIC_LIBRARIES: [&str; 2] = [":libgcc.a", ":libc_nonshared.a"];

pub fn main(arguments: &[OsString]) -> Result<()> {
    let (own, passed_on) = split(arguments);
    execute(&SYNTAX, &own, |mut cc| {
        ensure!(
            cc.stage == Stage::Link && cc.common.output.is_none() && !cc.is_dry_run,
            "`wyrm run` writes no file; use `wyrm cc` for -c, -S, -o and -###"
        );
        let name = cc.inputs.iter().find_map(|input| match input {
            Input::Source(path, _) | Input::LinkerFile(path) => Some(path.clone().into_os_string()),
            Input::LinkerFlag(_) => None,
        });
        let arguments = [&[name.context("no input files")?], passed_on].concat();
        let is_for_linker = |input: &Input| matches!(input, Input::LinkerFlag(it) if !it.as_bytes().starts_with(b"-l"));
        let may_load = cc.link.is_ordinary() && !cc.inputs.iter().any(is_for_linker);
        cc.common.options.is_for_jit = may_load;
        let objects = compile_for_linking(&mut cc, "".as_ref())?;
        if may_load && let Some(program) = load(&cc, &objects)? {
            // SAFETY: the user asked for this program to run, and wyrm has nothing left to do.
            unsafe {
                inherited::restore();
                if cc.link.flushes_subnormals {
                    program.flush_subnormals();
                }
                program.run(&arguments)
            }
        }
        link_and_execute(cc, objects, &arguments)
    })
}

/// wyrm's own arguments, and the program's.
fn split(arguments: &[OsString]) -> (Vec<OsString>, &[OsString]) {
    let end = arguments.iter().position(|it| it == "--").unwrap_or(arguments.len());
    let script = arguments[..end].iter().position(|it| start_of(it.as_ref()) == Some(*b"#!"));
    let (own, rest) = arguments.split_at(script.map_or(end, |index| index + 1));
    let mut own = [&["-O2".into()], own].concat();
    if let Some(script) = script.filter(|&it| Language::of_file(arguments[it].as_ref()).is_none()) {
        own.insert(script + 1, "-xc".into());
    }
    (own, rest.strip_prefix(&["--".into()]).unwrap_or(rest))
}

/// A pipe is not looked into, since that would take the bytes.
fn start_of<const N: usize>(path: &Path) -> Option<[u8; N]> {
    let mut start = [0; N];
    path.is_file().then(|| File::open(path)?.read_exact(&mut start))?.ok().map(|()| start)
}

/// `None` if the program needs a linker.
fn load(cc: &Cc, compiled: &[Vec<u8>]) -> Result<Option<Program>> {
    let (jit, mut compiled) = (Jit::new(), compiled.iter());
    let (mut objects, mut added) = (Vec::new(), Ok(()));
    if cc.writes_perf_map {
        jit.write_perf_map().map_err(|error| anyhow!(error.message))?;
    }
    for input in &cc.inputs {
        // SAFETY: the user asked for these libraries to be run.
        unsafe {
            match input {
                Input::Source(path, _) => objects
                    .extend(compiled.next().map(|it| (path.to_string_lossy(), Cow::from(it)))),
                Input::LinkerFile(path) if is_object(path) => {
                    objects.push((path.to_string_lossy(), files::read(path)?.into()))
                }
                Input::LinkerFile(path) => added = added.and_then(|()| jit.add_library(path)),
                Input::LinkerFlag(flag) => {
                    let name = OsStr::from_bytes(&flag.as_bytes()[2..]);
                    added =
                        added.and_then(|()| jit.find_library(name, &cc.link.library_search_path()));
                }
            }
        }
    }
    let objects: Vec<_> = objects.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();
    // SAFETY: the user asked for this program to run, and the archives are the system's.
    let link = |()| unsafe {
        jit.link_program(&objects).or_else(|error| {
            if error.kind != ErrorKind::Symbol {
                return Err(error);
            }
            let folders = cc.link.library_search_path();
            STATIC_LIBRARIES.iter().for_each(|name| _ = jit.find_library(name, &folders));
            jit.link_program(&objects)
        })
    };
    match added.and_then(link) {
        Ok(program) => Ok(Some(program)),
        Err(error) if error.kind == ErrorKind::Symbol => bail!(error.message),
        Err(error) => {
            if cc.verbose {
                eprintln!("wyrm: running the linker: {}", error.message);
            }
            Ok(None)
        }
    }
}

/// Whether a file is ELF, and relocatable.
fn is_object(path: &Path) -> bool {
    matches!(start_of::<18>(path), Some([0x7f, b'E', b'L', b'F', .., 1, 0]))
}

fn link_and_execute(mut cc: Cc, objects: Vec<Vec<u8>>, arguments: &[OsString]) -> Result<()> {
    cc.inputs.push(Input::LinkerFlag("-lm".into()));
    // Running the open file after deleting it leaves nothing behind, however the program ends, and
    // gives it this process's signals and exit status.
    let program = in_temporary_folder(|folder| {
        let path = folder.join("program");
        link(&cc, objects, folder, &path)?;
        Ok(File::open(&path)?)
    })?;
    let mut command = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd()));
    // SAFETY: this runs last before `exec`, in this same process.
    unsafe {
        command.pre_exec(|| {
            inherited::restore();
            Ok(())
        })
    };
    Err(command.arg0(&arguments[0]).args(&arguments[1..]).exec())
        .context("cannot start the program")
}
