//! The steps from a linker's command line to one whose files all hold machine code.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::job::Job;
use crate::link::archive;
use crate::link::inputs::{InputFile, Inputs, PerUnit, UnitId};
use crate::link::line::{Line, Replacement};
use crate::modules::Modules;

/// What is left to do for a link.
#[derive(Debug, Default)]
pub struct Prepared {
    /// The changes to the command line, in its order.
    pub replacements: Vec<Replacement>,
    /// What the user should know about work that was not done.
    pub notes: Vec<String>,
}

impl Job<'_> {
    /// Compiles the IR that a linker's arguments name into files under `folder`.
    pub fn prepare_link(&self, arguments: &[OsString], folder: &Path) -> Result<Prepared, Error> {
        let mut line = Line::parse(arguments);
        let inputs = Inputs::open(&mut line)?;
        let mut notes = Vec::new();
        let modules = Modules::find(self, &inputs, &mut notes);
        let objects =
            match modules.optimizes().then(|| modules.compile_together(&line)).transpose()? {
                Some(Ok(objects)) => objects,
                Some(Err(obstacle)) => {
                    notes.push(format!(
                        "nothing is inlined across files: wyrm cannot follow {obstacle}"
                    ));
                    modules.compile_separately()?
                }
                None => modules.compile_separately()?,
            };
        let mut replacements = Vec::new();
        for (index, file) in inputs.files.iter().enumerate() {
            let has_changed = file.units.iter().any(|&unit| objects[unit].is_some());
            if let Some(arguments) = file.arguments.clone().filter(|_| has_changed) {
                // Flags and scripts may know a file by its name.
                let folder = folder.join(index.to_string());
                let path = folder.join(file.path.file_name().unwrap_or_default());
                let written =
                    fs::create_dir_all(folder).and_then(|()| write(&inputs, file, &objects, &path));
                written.map_err(Error::file("write", &path))?;
                replacements.push(Replacement { arguments, path });
            }
        }
        self.workers.cache.trim();
        notes.extend(self.workers.cache.complaint());
        Ok(Prepared { replacements, notes })
    }

    /// Writes `archive` to `output` with machine code for its bitcode, for links that wyrm does not see.
    pub fn compile_archive(&self, archive: PathBuf, output: &Path) -> Result<(), Error> {
        let inputs = Inputs::open(&mut Line::of_file(archive))?;
        let objects = Modules::find(self, &inputs, &mut Vec::new()).compile_separately()?;
        self.workers.cache.trim();
        let written =
            inputs.files.iter().try_for_each(|file| write(&inputs, file, &objects, output));
        written.map_err(Error::file("write", output))
    }
}

/// Writes a copy of `file` that has `objects` in place of the units that they were made from.
fn write(
    inputs: &Inputs,
    file: &InputFile,
    objects: &PerUnit<Vec<u8>>,
    path: &Path,
) -> io::Result<()> {
    let contents = |unit: UnitId| objects[unit].as_deref().unwrap_or(inputs.bytes(unit));
    if !file.is_archive {
        return fs::write(path, contents(file.units[0]));
    }
    let member = |&unit: &UnitId| Some((inputs.units[unit].member.as_deref()?, contents(unit)));
    // What rustc keeps for itself in a library is often most of its bytes.
    let members = file.units.iter().filter_map(member).filter(|&(name, _)| name != b"lib.rmeta");
    let mut out = BufWriter::new(File::create(path)?);
    archive::write(&mut out, &members.collect::<Vec<_>>())?;
    out.flush()
}
