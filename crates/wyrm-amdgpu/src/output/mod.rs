//! Joins the functions, the data, and what the runtime must know of each kernel, in one object.

mod descriptor;
mod metadata;
mod usage;

use wyrm_codegen::{CompiledFunction, Error, ObjectWriter};
use wyrm_ir::{Function, GlobalId, Module, Unsupported};
use wyrm_object::{
    Architecture, Binding, Chunk, Format, Identity, Section, SectionKind, Symbol, SymbolKind,
    TextStyle, Visibility,
};

pub use self::usage::{Usage, budgets};
use crate::abi::{Inputs, hidden_offset};
use crate::encoding::NAMED_REGISTERS;
use crate::survey::{Facts, Survey};
use crate::{Options, PROCESSOR};

/// What instruction prefetch may read past the last function, in lines of `s_code_end`.
const PREFETCH_LINES: usize = 3;
const CACHE_LINE: u64 = 128;
const CODE_END: u32 = 0xbf9f_0000;

/// The version of the code object format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(u8);

impl Default for Version {
    fn default() -> Self {
        Self(5)
    }
}

impl Version {
    pub fn new(number: u64) -> Result<Self, Unsupported> {
        match number {
            4..=6 => Ok(Self(number as u8)),
            _ => Err(Unsupported(format!("code object version {number}"))),
        }
    }

    /// What the module's flags ask for.
    pub fn of(module: &Module) -> Result<Self, Unsupported> {
        let flag = module
            .metadata
            .module_flag("amdhsa_code_object_version")
            .and_then(|node| node.as_u64());
        flag.map_or(Ok(Self::default()), |hundreds| Self::new(hundreds / 100))
    }

    pub(crate) fn identity(self) -> Identity {
        const GFX1100: u32 = 0x41;
        const HSA: u8 = 64;
        Identity { flags: GFX1100, system: Some((HSA, self.0 - 2)), ..Identity::default() }
    }

    /// The bytes of a kernel's hidden arguments.
    pub(crate) fn hidden_size(self) -> u64 {
        if self.0 < 5 { 56 } else { 256 }
    }
}

pub struct Compiled<'a> {
    pub global: GlobalId,
    pub function: &'a Function,
    pub code: CompiledFunction,
    pub usage: Usage,
}

/// All that is said of one kernel.
struct Kernel<'a> {
    global: GlobalId,
    name: Vec<u8>,
    function: &'a Function,
    facts: &'a Facts,
    /// With that of the functions that it calls.
    usage: Usage,
    arguments_size: u64,
}

pub fn target_name() -> String {
    format!("amdgcn-amd-amdhsa--{PROCESSOR}")
}

pub fn write(
    module: &Module,
    survey: &Survey,
    functions: Vec<Compiled>,
    options: &Options,
) -> Result<Vec<u8>, Error> {
    let Options { shared, version, .. } = *options;
    if !module.assembly.is_empty() {
        return Err(Error::unsupported("assembly in a module for AMDGPU"));
    } else if !module.constructors.is_empty() || !module.destructors.is_empty() {
        return Err(Error::unsupported("a constructor or destructor on AMDGPU"));
    }
    let kernels = kernels(module, survey, &functions, version)?;
    let new_chunk = || Chunk::new(Architecture::Amdgpu, shared.format);
    let mut writer = ObjectWriter::new(module, shared, Architecture::Amdgpu);
    if shared.format == Format::Assembly {
        let preamble = format!(
            "\t.amdgcn_target \"{}\"\n\t.amdhsa_code_object_version {}\n",
            target_name(),
            version.0
        );
        writer.object.set_text_style(TextStyle {
            preamble: preamble.into_bytes().into(),
            is_reserved_word: Some(is_register),
        });
    } else {
        writer.object.identify(version.identity());
    }
    writer.define_all(functions.into_iter().map(|it| (it.global, it.code)))?;

    let mut padding = new_chunk();
    padding.align_code(CACHE_LINE, u32::MAX);
    match padding.is_text() {
        true => writeln!(
            padding,
            "\t.fill\t{}, 4, {CODE_END:#x}",
            PREFETCH_LINES as u64 * CACHE_LINE / 4
        ),
        false => {
            padding.bytes(&CODE_END.to_le_bytes().repeat(PREFETCH_LINES * CACHE_LINE as usize / 4))
        }
    }
    writer.object.append(Section::standard(SectionKind::Text), padding.finish()?);
    for kernel in &kernels {
        let binding = if module.globals[kernel.global].linkage.is_local() {
            Binding::Local
        } else {
            Binding::Global
        };
        let symbol = Symbol::new([&kernel.name[..], b".kd"].concat(), binding, SymbolKind::Data);
        let symbol = writer.object.declare(Symbol { visibility: Visibility::Protected, ..symbol });
        let mut chunk = new_chunk();
        descriptor::write(&mut chunk, kernel, symbol, version);
        writer.object.define(symbol, Section::standard(SectionKind::ReadOnly), chunk.finish()?);
    }
    let mut note = new_chunk();
    metadata::write(&mut note, module, &kernels, version);
    writer.object.append(Section::standard(SectionKind::Note), note.finish()?);
    Ok(writer.object.finish()?)
}

fn kernels<'a>(
    module: &Module,
    survey: &'a Survey,
    functions: &[Compiled<'a>],
    version: Version,
) -> Result<Vec<Kernel<'a>>, Error> {
    let totals = usage::with_callees(module, survey, functions);
    let is_kernel =
        |it: &&Compiled| module.signatures[it.function.signature].convention.is_kernel();
    let describe = |&Compiled { global, function, .. }: &Compiled<'a>| {
        let (facts, mut usage) = (&survey.facts[global], totals[global]);
        if facts.has_dynamic_stack && version.0 < 5 {
            usage.guess_stack(facts);
        }
        let name = wyrm_codegen::symbol_name(global, &module.globals[global]).into_owned();
        usage.check(&name)?;
        let hidden = if facts.inputs.contains(Inputs::HIDDEN) { version.hidden_size() } else { 0 };
        Ok(Kernel {
            global,
            name,
            function,
            facts,
            usage,
            arguments_size: hidden_offset(module, function) + hidden,
        })
    };
    functions.iter().filter(is_kernel).map(describe).collect()
}

fn is_register(name: &[u8]) -> bool {
    matches!(name, [b's' | b'v', digits @ ..] if digits.iter().all(u8::is_ascii_digit) && !digits.is_empty())
        || name == b"off"
        || NAMED_REGISTERS.iter().any(|named| named.1.as_bytes() == name)
}
