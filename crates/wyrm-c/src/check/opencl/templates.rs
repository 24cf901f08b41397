//! Finds built-in functions in the library's source, which `opencl/prelude.h` describes.
//!
//! The text is searched for a name when the program first uses it, so there is no table to build and
//! a function that is not called costs nothing.

use memchr::memmem;

use crate::types::Type;

pub const PRELUDE: &str = include_str!("../../../opencl/prelude.h");

const FILES: [&str; 9] = [
    include_str!("../../../opencl/device.cl"),
    include_str!("../../../opencl/integer.cl"),
    include_str!("../../../opencl/memory.cl"),
    include_str!("../../../opencl/vector.cl"),
    include_str!("../../../opencl/conversion.cl"),
    include_str!("../../../opencl/exact.cl"),
    include_str!("../../../opencl/exponential.cl"),
    include_str!("../../../opencl/trigonometric.cl"),
    include_str!("../../../opencl/special.cl"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// It is written for scalars, and a vector gets a call for each lane.
    Each,
    /// `T` may itself be a vector.
    Whole,
    /// Like `Each`, but SPIR and R600 leave it to their own libraries.
    Device,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Template {
    pub mode: Mode,
    /// The names of the sets of types that `T` and `D` come from.
    classes: [&'static str; 2],
    pub result: &'static str,
    pub name: &'static str,
    parameters: &'static str,
    /// The definition, in OpenCL C.
    pub text: &'static str,
}

impl Template {
    /// All that have this name.
    pub fn named(name: &str) -> Vec<Self> {
        let pattern = format!(" {name}(");
        let finder = memmem::Finder::new(&pattern);
        let in_file = |file: &'static str| {
            let starts = finder.find_iter(file.as_bytes());
            let lines =
                starts.map(move |at| &file[file[..at].rfind('\n').map_or(0, |it| it + 1)..]);
            lines.filter_map(Self::read).filter(|template| template.name == name)
        };
        let mut found: Vec<_> = FILES.into_iter().flat_map(in_file).collect();
        found.dedup();
        found
    }

    /// The template that `text` starts with, if any.
    fn read(text: &'static str) -> Option<Self> {
        let modes = [("EACH(", Mode::Each), ("WHOLE(", Mode::Whole), ("DEVICE(", Mode::Device)];
        let (rest, mode) =
            modes.into_iter().find_map(|(word, mode)| Some((text.strip_prefix(word)?, mode)))?;
        let (classes, text) = rest.split_once(") ")?;
        let (result, rest) = text.split_once(' ')?;
        let (name, rest) = rest.split_once('(')?;
        let (parameters, _) = rest.split_once(')')?;
        let first_line = text.lines().next()?;
        let length =
            if first_line.ends_with('{') { text.find("\n}")? + 2 } else { first_line.len() };
        let classes = classes.split_once(", ").map_or([classes, ""], Into::into);
        Some(Self { mode, classes, result, name, parameters, text: &text[..length] })
    }

    /// The words for the types of the parameters.
    pub fn parameters(self) -> impl Iterator<Item = &'static str> + Clone {
        self.parameters.split(", ").filter_map(|parameter| Some(parameter.split_once(' ')?.0))
    }

    /// The compiler's builtin that it is another name for.
    pub fn alias(self) -> Option<&'static str> {
        self.text.split_once(')')?.1.strip_prefix(" = ")?.strip_suffix(';')
    }

    /// The scalars that `T` (variable 0) or `D` (variable 1) may be.
    pub fn class(self, variable: usize) -> &'static [Type] {
        use Type as T;
        const ALL: [Type; 11] = [
            T::CHAR,
            T::UCHAR,
            T::SHORT,
            T::USHORT,
            T::INT,
            T::UINT,
            T::LONG,
            T::ULONG,
            T::FLOAT,
            T::DOUBLE,
            T::FLOAT16,
        ];
        match self.classes[variable] {
            "numbers" => &ALL,
            "integers" => &ALL[..8],
            "narrow" => &ALL[..6],
            "ints" => &ALL[4..6],
            "words" => &ALL[4..8],
            "longs" => &ALL[6..8],
            "fractions" => &ALL[8..],
            "floats" => &ALL[8..10],
            "float" => &ALL[8..9],
            "double" => &ALL[9..10],
            _ => &[],
        }
    }
}
