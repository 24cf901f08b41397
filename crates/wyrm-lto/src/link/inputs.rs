//! Opens the files of a link, and finds the objects, libraries and IR in them.

use std::ffi::OsStr;
use std::fs::File;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use object::read::archive::ArchiveFile;
use wyrm_ir::{IdVec, define_id};
use wyrm_object::script;

use super::line::{Item, Line, Mode, Name};
use crate::error::Error;

/// Scripts name scripts only by mistake.
const MAX_SCRIPT_DEPTH: usize = 8;

define_id! {
    pub struct UnitId = "unit";
}

pub type PerUnit<T> = IdVec<UnitId, Option<T>>;

/// What the linker loads or leaves as a whole: an object, a member of an archive or a shared library.
pub struct Unit {
    /// The file that holds it, as an index into [`Inputs::files`].
    pub file: usize,
    pub member: Option<Box<[u8]>>,
    map: usize,
    bytes: Range<usize>,
}

pub struct InputFile {
    pub path: PathBuf,
    /// What names it on the command line, unless a script does.
    pub arguments: Option<Range<usize>>,
    pub mode: Mode,
    pub is_archive: bool,
    pub units: Vec<UnitId>,
}

#[derive(Default)]
pub struct Inputs {
    /// In the order of the command line.
    pub files: Vec<InputFile>,
    /// The ranges of `files` that are searched repeatedly, in the order in which they end.
    pub groups: Vec<Range<usize>>,
    pub units: IdVec<UnitId, Unit>,
    maps: Vec<Mmap>,
}

impl Inputs {
    /// What cannot be found or understood becomes the line's obstacle, and is the linker's to report.
    pub fn open(line: &mut Line) -> Result<Self, Error> {
        let (mut inputs, mut starts) = (Self::default(), Vec::new());
        for item in std::mem::take(&mut line.items) {
            match item {
                Item::File { name, arguments, mode } => {
                    inputs.add(line, &name, Some(arguments), mode, 0)?
                }
                Item::StartGroup => starts.push(inputs.files.len()),
                Item::EndGroup => {
                    inputs.groups.extend(starts.pop().map(|it| it..inputs.files.len()))
                }
            }
        }
        inputs.groups.extend(starts.into_iter().map(|start| start..inputs.files.len()));
        Ok(inputs)
    }

    pub fn bytes(&self, unit: UnitId) -> &[u8] {
        let Unit { map, bytes, .. } = &self.units[unit];
        &self.maps[*map][bytes.clone()]
    }

    /// What messages call a unit.
    pub fn name(&self, unit: UnitId) -> String {
        let Unit { file, member, .. } = &self.units[unit];
        let path = self.files[*file].path.display();
        member
            .as_ref()
            .map_or(path.to_string(), |it| format!("{path}({})", String::from_utf8_lossy(it)))
    }

    fn add(
        &mut self,
        line: &mut Line,
        name: &Name,
        arguments: Option<Range<usize>>,
        mode: Mode,
        depth: usize,
    ) -> Result<(), Error> {
        let Some(path) = line.find(name, mode).filter(|path| path.is_file()) else {
            line.obstruct(|| match name {
                Name::Path(path) => format!("the linker argument '{}'", path.display()),
                Name::Library(name) => format!("the search for '-l{}'", name.display()),
            });
            return Ok(());
        };
        let (map, file) = (self.map(&path)?, self.files.len());
        let bytes = &self.maps[map][..];
        let is_archive = [object::archive::MAGIC, object::archive::THIN_MAGIC]
            .iter()
            .any(|it| bytes.starts_with(it));
        let units = if is_archive {
            self.add_members(&path, map)?
        } else if bytes.starts_with(&object::elf::ELFMAG) || wyrm_llvm::is_bitcode(bytes) {
            vec![self.units.push(Unit { file, member: None, map, bytes: 0..bytes.len() })]
        } else {
            return self.add_script(line, &path, map, mode, depth);
        };
        self.files.push(InputFile { path, arguments, mode, is_archive, units });
        Ok(())
    }

    fn add_members(&mut self, path: &Path, map: usize) -> Result<Vec<UnitId>, Error> {
        let bytes = &self.maps[map][..];
        let read = |member: object::Result<object::read::archive::ArchiveMember>| {
            let member = member?;
            let (start, length) = (member.file_range().0 as usize, member.data(bytes)?.len());
            Ok((
                Box::<[u8]>::from(member.name()),
                (!member.is_thin()).then_some(start..start + length),
            ))
        };
        let members: object::Result<Vec<_>> =
            ArchiveFile::parse(bytes).and_then(|archive| archive.members().map(read).collect());
        let mut units = Vec::new();
        for (name, range) in members.map_err(Error::input(path.display()))? {
            let (map, bytes) = match range {
                Some(range) => (map, range),
                None => {
                    let own = self.map(&path.with_file_name(OsStr::from_bytes(&name)))?;
                    (own, 0..self.maps[own].len())
                }
            };
            units.push(self.units.push(Unit {
                file: self.files.len(),
                member: Some(name),
                map,
                bytes,
            }));
        }
        Ok(units)
    }

    fn add_script(
        &mut self,
        line: &mut Line,
        path: &Path,
        map: usize,
        mode: Mode,
        depth: usize,
    ) -> Result<(), Error> {
        let inputs = str::from_utf8(&self.maps[map])
            .ok()
            .and_then(script::inputs)
            .filter(|_| depth < MAX_SCRIPT_DEPTH);
        let Some(inputs) = inputs else {
            line.obstruct(|| format!("the linker script '{}'", path.display()));
            return Ok(());
        };
        let locate = |input: &script::Input| {
            let file = Path::new(input.name);
            let name = match (input.name.strip_prefix("-l"), &line.root, file.strip_prefix("/")) {
                (Some(library), ..) => Name::Library(library.into()),
                (_, Some(root), Ok(rest)) if path.starts_with(root) => Name::Path(root.join(rest)),
                _ if path.with_file_name(file).exists() => Name::Path(path.with_file_name(file)),
                _ if file.exists() => Name::Path(file.into()),
                _ => Name::Library([OsStr::new(":"), file.as_ref()].into_iter().collect()),
            };
            (name, Mode { as_needed: mode.as_needed || input.is_optional, ..mode })
        };
        let (start, is_group) = (self.files.len(), inputs.iter().any(|input| input.is_grouped));
        for (name, mode) in inputs.iter().map(locate).collect::<Vec<_>>() {
            self.add(line, &name, None, mode, depth + 1)?;
        }
        self.groups.extend(is_group.then_some(start..self.files.len()));
        Ok(())
    }

    #[allow(unsafe_code)]
    fn map(&mut self, path: &Path) -> Result<usize, Error> {
        // SAFETY: a build does not write the inputs of a link while it runs. Linkers map them too.
        let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        self.maps.push(map.map_err(Error::file("read", path))?);
        Ok(self.maps.len() - 1)
    }
}
