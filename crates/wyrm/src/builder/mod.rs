//! Builds a module from code, for a compiler of your own.
//!
//! Declare functions and data on a [`ModuleBuilder`], and give each function its body with a
//! [`FunctionBuilder`]. A [`Value`] is computed once. What changes goes in a [`Variable`], and wyrm
//! places the phis. No step can fail: the first mistake is kept, and [`ModuleBuilder::finish`]
//! reports it.
//!
//! ```
//! use wyrm::builder::{Binary, Comparison, ModuleBuilder, Signature, Type};
//!
//! let mut module = ModuleBuilder::new("factorial");
//! let factorial = module.function("factorial", Signature::new([Type::I64], Type::I64));
//! let mut f = module.define(factorial);
//! let one = f.int(Type::I64, 1);
//! let (n, product) = (f.variable(f.parameter(0)), f.variable(one));
//! let [test, body, done] = [f.block(), f.block(), f.block()];
//! f.jump(test);
//!
//! f.switch_to(test);
//! let (count, so_far) = (f.get(n), f.get(product));
//! let goes_on = f.compare(Comparison::Greater, count, one);
//! f.branch(goes_on, body, done);
//!
//! f.switch_to(body);
//! let (less, more) = (f.binary(Binary::Sub, count, one), f.binary(Binary::Mul, so_far, count));
//! f.set(n, less);
//! f.set(product, more);
//! f.jump(test);
//!
//! f.switch_to(done);
//! f.ret(so_far);
//! f.finish();
//!
//! // SAFETY: the function only does arithmetic.
//! unsafe {
//!     let code = wyrm::Jit::new().load(module.finish()?)?;
//!     assert_eq!(code.function::<fn(i64) -> i64>("factorial")?.call(5), 120);
//! }
//! # Ok::<(), wyrm::Error>(())
//! ```

mod function;
mod memory;
mod operations;
mod types;

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::{BuildHasher, RandomState};

use wyrm_ir::target::Target;
use wyrm_ir::{Align, FunctionDecl, Global, GlobalId, GlobalKind, Linkage, Program, UnnamedAddr};

pub use self::function::{Block, FunctionBuilder, Value, Variable};
pub use self::operations::{Binary, Checked, Comparison, Conversion, Unary};
pub use self::types::{Signature, Type};
use crate::{Error, ErrorKind, Module};

/// Enough for any [`Type`], and for vector loads.
const DATA_ALIGN: Align = Align::from_log2(4);

/// A function or a piece of data, in the module that declared it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    module: u32,
    id: GlobalId,
}

/// Collects the functions and data of a [`Module`].
pub struct ModuleBuilder {
    name: String,
    program: Program,
    /// It marks what this builder hands out, so that another's is noticed.
    tag: u32,
    names: HashMap<Box<str>, GlobalId>,
    mistake: Option<Error>,
}

impl ModuleBuilder {
    /// Starts a module for the machine that this runs on. Messages call it `name`.
    pub fn new(name: &str) -> Self {
        Self::with_target(name, Target::default())
    }

    /// Starts a module for a 64-bit processor, given by a triple such as `aarch64-linux-gnu`.
    pub fn for_target(name: &str, triple: &str) -> Result<Self, Error> {
        let target =
            Target::from_triple(triple).map_err(|error| Error::from(error).in_input(name))?;
        if target.arch.is_gpu() {
            let message = "the builder has no kernels; write OpenCL C or LLVM text for a GPU";
            return Err(Error::of(ErrorKind::Unsupported, message).in_input(name));
        }
        Ok(Self::with_target(name, target))
    }

    fn with_target(name: &str, target: Target) -> Self {
        let mut program = Program::new(wyrm_ir::Module::new(target));
        program.module.source_filename = name.as_bytes().into();
        let tag = RandomState::new().hash_one(name) as u32;
        Self { name: name.into(), program, tag, names: HashMap::new(), mistake: None }
    }

    /// Declares a function with C's calling convention. It is exported if it gets a
    /// [body](Self::define), and else imported. Declaring it again gives the same symbol.
    pub fn function(&mut self, name: &str, signature: Signature) -> Symbol {
        let module = &self.program.module;
        let signature = module.signatures.intern(signature.lower(module.target.arch));
        if let Some(&id) = self.names.get(name)
            && matches!(module.globals[id].kind, GlobalKind::Function(it) if it.signature == signature)
        {
            return Symbol { module: self.tag, id };
        }
        self.add_named(name, GlobalKind::Function(FunctionDecl { signature, has_body: false }))
    }

    /// Defines exported, writable data of `size` bytes, aligned to 16. It starts with `initial`,
    /// and the rest is zero.
    pub fn data(&mut self, name: &str, size: u32, initial: &[u8]) -> Symbol {
        let symbol = self.add_named(name, self.variable(size.into(), Some(initial), false));
        self.program.module.globals[symbol.id].align = Some(DATA_ALIGN);
        symbol
    }

    /// Declares data that another module or the host defines.
    pub fn import_data(&mut self, name: &str) -> Symbol {
        self.add_named(name, self.variable(0, None, false))
    }

    /// Defines nameless, read-only data, aligned to 16. A C string must bring its own NUL.
    pub fn constant(&mut self, bytes: &[u8]) -> Symbol {
        let id = self.program.add_global(Global {
            linkage: Linkage::Private,
            dso_local: true,
            unnamed_addr: UnnamedAddr::Global,
            align: Some(DATA_ALIGN),
            ..Global::new(b"", self.variable(bytes.len() as u64, Some(bytes), true))
        });
        Symbol { module: self.tag, id }
    }

    /// Keeps a definition from other modules. It can then be inlined away, or dropped if unused.
    pub fn make_private(&mut self, symbol: Symbol) {
        if let Some(global) = self.global(symbol) {
            (global.linkage, global.dso_local) = (Linkage::Internal, true);
        }
    }

    /// Starts the body of a function. It counts once [`FunctionBuilder::finish`] is called.
    pub fn define(&mut self, function: Symbol) -> FunctionBuilder<'_> {
        let signature = match self.global(function) {
            Some(Global { kind: GlobalKind::Function(it), .. }) if !it.has_body => {
                it.has_body = true;
                Some(it.signature)
            }
            Some(global) => {
                let name = global.name.escape_ascii().to_string();
                self.complain(format_args!("'{name}' is defined already, or is not a function"));
                None
            }
            None => None,
        };
        FunctionBuilder::new(self, signature.map(|it| (function.id, it)))
    }

    /// Verifies the module, and reports the first mistake that was made in building it.
    pub fn finish(mut self) -> Result<Module, Error> {
        let Program { module, bodies } = &self.program;
        let is_open = |id| {
            module.signature_of(id).is_some()
                && module.globals[id].is_emitted()
                && bodies[id].is_none()
        };
        if let Some(id) = module.globals.ids().find(|&id| is_open(id)) {
            let name = module.globals[id].name.escape_ascii().to_string();
            self.complain(format_args!("in @{name}: `finish` was not called"));
        }
        let module = Module::new(self.name, self.program);
        self.mistake.map_or_else(|| module.verify(), Err).map(|()| module)
    }

    fn variable(&self, size: u64, bytes: Option<&[u8]>, constant: bool) -> GlobalKind {
        GlobalKind::Variable(wyrm_ir::Variable {
            ty: self.program.module.types.array(wyrm_ir::Type::I8, size).unwrap_or_default(),
            initializer: bytes
                .map(|bytes| wyrm_ir::Data { bytes: bytes.into(), ..Default::default() }),
            constant,
            externally_initialized: false,
            debug: Vec::new(),
        })
    }

    fn add_named(&mut self, name: &str, kind: GlobalKind) -> Symbol {
        let id = self.program.add_global(Global::new(name.as_bytes(), kind));
        if self.names.insert(name.into(), id).is_some() {
            self.complain(format_args!("'{name}' is declared twice, and not as the same function"));
        } else if name.is_empty() || name.starts_with("llvm.") || name.starts_with('\x01') {
            self.complain(format_args!("{name:?} cannot be the name of a symbol"));
        }
        Symbol { module: self.tag, id }
    }

    fn global(&mut self, Symbol { module, id }: Symbol) -> Option<&mut Global> {
        if module != self.tag || self.program.module.globals.get(id).is_none() {
            self.complain("a symbol belongs to another module");
            return None;
        }
        Some(&mut self.program.module.globals[id])
    }

    #[cold]
    fn complain(&mut self, message: impl Display) {
        self.mistake.get_or_insert_with(|| Error::new(message).in_input(&self.name));
    }
}
