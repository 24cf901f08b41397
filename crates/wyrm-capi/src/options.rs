//! Options by name, so that adding one does not change the library's ABI.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use wyrm::{DebugLevel, Emit, Language, OptLevel, Options, RelocationModel};

pub fn default() -> Options {
    let mut options = Options::default();
    options.level = OptLevel::O2;
    options
}

/// `None` if the key or its value is unknown.
pub fn set(options: &mut Options, key: &[u8], value: &[u8]) -> Option<()> {
    let text = || str::from_utf8(value).ok().map(str::to_owned);
    match key {
        b"level" => {
            use OptLevel::*;
            options.level =
                choose(value, [("0", O0), ("1", O1), ("2", O2), ("3", O3), ("s", Os), ("z", Oz)])?;
        }
        b"emit" => {
            options.emit = choose(
                value,
                [
                    ("object", Emit::Object),
                    ("assembly", Emit::Assembly),
                    ("ir", Emit::Ir),
                    ("bitcode", Emit::Bitcode),
                ],
            )?
        }
        b"language" => {
            use Language::*;
            options.language = Some(choose(
                value,
                [("c", C), ("opencl", OpenCl), ("ir", Ir), ("assembly", Assembly)],
            )?);
        }
        b"debug" => {
            use DebugLevel::*;
            options.debug.level =
                choose(value, [("none", None), ("lines", Lines), ("full", Full)])?;
        }
        b"pic" => {
            options.relocation_model =
                choose(value, [("0", None), ("1", Some(RelocationModel::Pic))])?
        }
        b"target" => options.triple = Some(text()?),
        b"cpu" => options.cpu = Some(text()?),
        b"threads" => options.threads = Some(text()?.parse().ok()?),
        b"feature" => options.features.push(text()?),
        b"include" => options.c.folders.user.push(OsStr::from_bytes(value).into()),
        // A line break would start another directive, and a backslash would swallow the next.
        b"define"
            if !value.contains(&b'\n') && !value.contains(&b'\r') && !value.ends_with(b"\\") =>
        {
            let mut parts = value.splitn(2, |&it| it == b'=');
            let (name, body) = (parts.next()?, parts.next().unwrap_or(b"1"));
            options.c.directives.extend([b"#define ", name, b" ", body, b"\n"].concat());
        }
        _ => return None,
    }
    Some(())
}

fn choose<T, const N: usize>(value: &[u8], choices: [(&str, T); N]) -> Option<T> {
    choices.into_iter().find(|(name, _)| name.as_bytes() == value).map(|(_, choice)| choice)
}
