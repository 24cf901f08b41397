//! What every stage of the back end is told, and how it fails.

use wyrm_dwarf::Sources;
use wyrm_ir::target::Features;
use wyrm_ir::{FnFlags, Function, GlobalId, Module, Origin, Signature, Unsupported, Value};
use wyrm_object::Format;

use crate::flow::Flow;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub format: Format,
    /// For x86-64: text is in Intel's syntax rather than AT&T's.
    pub intel_syntax: bool,
    /// Off for `-O0`. A function marked `optnone` is never optimized.
    pub optimize: bool,
    /// Checks each register allocation.
    pub verify: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    /// For functions that have no `frame-pointer` attribute.
    pub frame_pointer: FramePointer,
    /// If the module has debug information.
    pub sources: Option<&'a Sources>,
}

/// Which functions keep a frame pointer even if they do not need one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    /// Only those that cannot do without.
    #[default]
    None,
    /// Those that make calls.
    NonLeaf,
    /// Every function.
    All,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error(transparent)]
    Object(#[from] wyrm_object::Error),
    #[error(transparent)]
    Debug(#[from] wyrm_dwarf::Error),
    #[error("in assembly: {0}")]
    Assembly(String),
    /// A fault in a statement of inline assembly whose place is known.
    #[error("{1}")]
    At(Origin, Box<Error>),
    /// A fault in wyrm, not in its input.
    #[error("internal error in `codegen`, please report it: {0}")]
    Internal(String),
}

impl Error {
    /// Blames a statement of inline assembly.
    pub fn at(self, origin: &Origin) -> Self {
        if origin.file.is_empty() { self } else { Self::At(origin.clone(), self.into()) }
    }

    pub fn unsupported(what: impl Into<String>) -> Self {
        Self::Unsupported(Unsupported(what.into()))
    }
}

/// The function being compiled, after `prepare`.
pub struct Context<'a> {
    pub module: &'a Module,
    pub options: &'a Options<'a>,
    pub global: GlobalId,
    pub function: &'a Function,
    pub signature: &'a Signature,
    pub flow: &'a Flow,
    pub features: Features,
    pub optimize: bool,
    /// The `alloca` that holds the stack protector's canary.
    pub canary: Option<Value>,
    /// The function calls something like `setjmp`.
    pub returns_twice: bool,
}

impl Context<'_> {
    #[inline]
    pub fn has(&self, flags: FnFlags) -> bool {
        self.signature.attrs.flags.intersects(flags)
    }

    #[inline]
    pub fn prefers_size(&self) -> bool {
        self.has(FnFlags::OPTSIZE | FnFlags::MINSIZE)
    }

    pub fn frame_pointer(&self) -> FramePointer {
        match self.signature.attrs.string("frame-pointer") {
            Some("all" | "reserved") => FramePointer::All,
            Some("non-leaf" | "non-leaf-no-reserve") => FramePointer::NonLeaf,
            Some(_) => FramePointer::None,
            None => self.options.frame_pointer,
        }
    }
}
