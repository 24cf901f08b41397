//! The runtime's part: maps a code object, lays out a kernel's arguments as its metadata says, and
//! gives each wave the registers that the kernel descriptor asks for.

use anyhow::{Context, Result, bail, ensure};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol, ObjectSymbolTable, RelocationFlags};
use object::{RelocationTarget, elf};
use rmpv::Value;

use super::Word;
use super::wave::{EXEC, Wave};
use crate::launch::{Argument, Launch};
use crate::memory::{GARBAGE, Memory, number, put, within};

type File<'a> = ElfFile64<'a, LittleEndian>;

const GFX1100: u32 = 0x41;
const NT_AMDGPU_METADATA: u32 = 32;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;
const LOCAL_LIMIT: u32 = 64 << 10;
/// What the runtime adds for each lane of a kernel whose stack has no known bound.
const DYNAMIC_STACK: u32 = 16 << 10;

/// A kernel that is ready to start.
pub struct Kernel {
    /// Where the code object's address 0 is.
    pub base: u64,
    pub buffers: Vec<u64>,
    pub local_size: u32,
    pub declared_registers: u32,
    descriptor: Descriptor,
    entry: u64,
    user_registers: Vec<u32>,
}

struct Descriptor {
    local_size: u32,
    private_size: u32,
    entry_offset: u64,
    resources1: Word,
    resources2: Word,
    properties: Word,
}

impl Descriptor {
    fn read(bytes: &[u8]) -> Self {
        let field = |at: usize, size| number(&bytes[at..at + size]);
        Self {
            local_size: field(0, 4) as u32,
            private_size: field(4, 4) as u32,
            entry_offset: field(16, 8),
            resources1: Word(field(48, 4)),
            resources2: Word(field(52, 4)),
            properties: Word(field(56, 2)),
        }
    }

    fn vector_registers(&self) -> u32 {
        (self.resources1.field(0, 6) + 1) * 8
    }

    fn user_register_count(&self) -> u32 {
        self.resources2.field(1, 5)
    }

    fn scratch_size(&self) -> u32 {
        let dynamic = if self.properties.bit(11) { DYNAMIC_STACK } else { 0 };
        if self.resources2.bit(0) { self.private_size + dynamic } else { 0 }
    }

    fn check(&self, metadata: &Value) -> Result<()> {
        ensure!(self.properties.bit(10), "the kernel is not wave32");
        ensure!(self.resources1.field(12, 4) == 0, "the kernel does not round to nearest");
        ensure!(self.resources1.field(18, 2) == 3, "the kernel flushes denormal doubles");
        let is_consistent = integer(metadata, ".group_segment_fixed_size")? == self.local_size
            && integer(metadata, ".private_segment_fixed_size")? == self.private_size
            && integer(metadata, ".vgpr_count")? <= self.vector_registers()
            && integer(metadata, ".wavefront_size")? == 32;
        ensure!(is_consistent, "the metadata and the kernel descriptor disagree");
        let system = self.resources2.field(7, 4).count_ones();
        ensure!(self.user_register_count() + system >= 16, "gfx1100 must preload 16 registers");
        Ok(())
    }
}

impl Kernel {
    pub fn load(bytes: &[u8], launch: &Launch, memory: &mut Memory) -> Result<Self> {
        let file = File::parse(bytes)?;
        let header = file.elf_header();
        ensure!(header.e_type(LittleEndian) == elf::ET_DYN, "the code object is not loadable");
        ensure!(header.e_machine(LittleEndian) == elf::EM_AMDGPU, "this is not a code object");
        ensure!(header.e_flags(LittleEndian).0 & 0xFF == GFX1100, "the code is not for gfx1100");
        let base = memory.map(image(&file, memory.next_address())?, true);

        let metadata = metadata(&file, &launch.kernel)?;
        let limit = integer(&metadata, ".max_flat_workgroup_size")?;
        ensure!(launch.local.iter().product::<u32>() <= limit, "a group has over {limit} items");
        let name = metadata[".symbol"].as_str();
        let symbol = file.dynamic_symbols().find(|symbol| symbol.name().ok() == name);
        let address = base + symbol.context("the kernel descriptor has no symbol")?.address();
        let descriptor = Descriptor::read(memory.access(address, 64, false)?);
        descriptor.check(&metadata)?;
        let entry = address.wrapping_add(descriptor.entry_offset);
        ensure!(
            address.is_multiple_of(64) && entry.is_multiple_of(256),
            "the kernel is not aligned"
        );

        let mut kernel = Self {
            base,
            buffers: Vec::new(),
            local_size: descriptor.local_size,
            declared_registers: integer(&metadata, ".vgpr_count")?,
            descriptor,
            entry,
            user_registers: Vec::new(),
        };
        let arguments = kernel.arguments(&metadata, launch, memory)?;
        ensure!(kernel.local_size <= LOCAL_LIMIT, "the kernel needs too much local memory");
        let arguments = memory.map(arguments, false);
        let packet = memory.map(kernel.dispatch_packet(launch, arguments), false);
        kernel.preload(packet, arguments)?;
        Ok(kernel)
    }

    fn arguments(
        &mut self,
        kernel: &Value,
        launch: &Launch,
        memory: &mut Memory,
    ) -> Result<Vec<u8>> {
        let size = integer(kernel, ".kernarg_segment_size")?.next_multiple_of(16);
        let mut segment = vec![GARBAGE; size as usize];
        let mut given = launch.arguments.iter();
        for parameter in kernel[".args"].as_array().into_iter().flatten() {
            let (at, size) = (integer(parameter, ".offset")?, integer(parameter, ".size")?);
            let slot = within(&mut segment, at.into(), size as usize, "the argument segment")?;
            let kind = parameter[".value_kind"].as_str().context("an argument has no kind")?;
            if let Some(name) = kind.strip_prefix("hidden_") {
                put(slot, hidden(name, launch).into());
                continue;
            }
            match (kind, given.next()) {
                ("global_buffer", Some(Argument::Buffer(bytes))) => {
                    self.buffers.push(memory.map(bytes.clone(), true));
                    put(slot, self.buffers[self.buffers.len() - 1]);
                }
                ("by_value", Some(Argument::Value(bytes))) if bytes.len() == slot.len() => {
                    slot.copy_from_slice(bytes);
                }
                ("dynamic_shared_pointer", Some(&Argument::Local(size))) => {
                    let at =
                        self.local_size.next_multiple_of(integer(parameter, ".pointee_align")?);
                    put(slot, at.into());
                    self.local_size = at + size;
                }
                _ => bail!("the argument at {at} is {size} bytes of {kind}, unlike the one given"),
            }
        }
        ensure!(given.next().is_none(), "the kernel has fewer arguments than were given");
        Ok(segment)
    }

    /// An `hsa_kernel_dispatch_packet_t`.
    fn dispatch_packet(&self, launch: &Launch, arguments: u64) -> Vec<u8> {
        let mut packet = vec![0; 64];
        put(&mut packet[2..4], launch.dimensions as u64);
        for axis in 0..3 {
            put(&mut packet[4 + 2 * axis..][..2], launch.local[axis].into());
            put(&mut packet[12 + 4 * axis..][..4], launch.global[axis].into());
        }
        put(&mut packet[24..28], self.descriptor.scratch_size().into());
        put(&mut packet[28..32], self.local_size.into());
        put(&mut packet[40..48], arguments);
        packet
    }

    /// Works out the scalar registers that are the same for all waves.
    fn preload(&mut self, packet: u64, arguments: u64) -> Result<()> {
        let wanted = self.descriptor.properties;
        ensure!(!wanted.bit(0) && !wanted.bit(5), "gfx11 sets up scratch memory by itself");
        let (queue, dispatch_id) = (0, 0);
        for (bit, value) in [(1, packet), (2, queue), (3, arguments), (4, dispatch_id)] {
            if wanted.bit(bit) {
                self.user_registers.extend([value as u32, (value >> 32) as u32]);
            }
        }
        self.user_registers.extend(wanted.bit(6).then_some(self.descriptor.private_size));
        let count = self.descriptor.user_register_count() as usize;
        ensure!(self.user_registers.len() <= count, "the descriptor has too few user registers");
        Ok(())
    }

    /// A wave of the work-group `group`, whose lanes have the local ids `items`.
    pub fn start_wave(&self, index: usize, group: [u32; 3], items: &[[u32; 3]]) -> Wave {
        let Descriptor { resources1, resources2, .. } = self.descriptor;
        let (registers, scratch) =
            (self.descriptor.vector_registers(), self.descriptor.scratch_size());
        let mut wave = Wave::new(index, self.entry, registers, scratch);
        wave.flushes = resources1.field(16, 2) != 3;
        wave.scalars[..self.user_registers.len()].copy_from_slice(&self.user_registers);
        let ids = (7..).zip(group).filter(|&(bit, _)| resources2.bit(bit));
        for (register, (_, id)) in (self.descriptor.user_register_count() as usize..).zip(ids) {
            wave.scalars[register] = id;
        }
        wave.scalars[EXEC as usize] = u32::MAX >> (32 - items.len());
        let enabled = (1 << (10 * (resources2.field(11, 2).min(2) + 1))) - 1;
        for (lane, [x, y, z]) in wave.vectors[0].iter_mut().zip(items) {
            *lane = (x | y << 10 | z << 20) & enabled;
        }
        wave
    }
}

/// The loaded segments, relocated for the address `base`.
fn image(file: &File, base: u64) -> Result<Vec<u8>> {
    let mut image = Vec::new();
    for segment in file.elf_program_headers() {
        if segment.p_type(LittleEndian) == elf::PT_LOAD {
            let start = segment.p_vaddr(LittleEndian) as usize;
            let data =
                segment.data(LittleEndian, file.data()).ok().context("a segment is cut short")?;
            image.resize(image.len().max(start + segment.p_memsz(LittleEndian) as usize), 0);
            image[start..][..data.len()].copy_from_slice(data);
        }
    }
    for (at, relocation) in file.dynamic_relocations().into_iter().flatten() {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
        let target = match (r_type.0, relocation.target(), file.dynamic_symbol_table()) {
            (R_AMDGPU_RELATIVE64, ..) => 0,
            (R_AMDGPU_ABS64, RelocationTarget::Symbol(index), Some(symbols)) => {
                let symbol = symbols.symbol_by_index(index)?;
                ensure!(!symbol.is_undefined(), "`{}` is not defined", symbol.name()?);
                symbol.address()
            }
            (other, ..) => bail!("a runtime does not apply relocation {other}"),
        };
        let value = (base + target).wrapping_add_signed(relocation.addend());
        put(within(&mut image, at, 8, "the image")?, value);
    }
    Ok(image)
}

/// The entry for the kernel `name` in the metadata note.
fn metadata(file: &File, name: &str) -> Result<Value> {
    for segment in file.elf_program_headers() {
        for note in segment.notes(LittleEndian, file.data())?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(LittleEndian).0 == NT_AMDGPU_METADATA {
                let document = rmpv::decode::read_value(&mut note.desc())?;
                let mut kernels = document["amdhsa.kernels"].as_array().into_iter().flatten();
                let kernel = kernels.find(|kernel| kernel[".name"].as_str() == Some(name));
                return kernel.cloned().with_context(|| format!("there is no kernel `{name}`"));
            }
        }
    }
    bail!("the code object has no metadata note")
}

fn integer(map: &Value, key: &str) -> Result<u32> {
    Ok(map[key].as_u64().with_context(|| format!("the metadata lacks `{key}`"))? as u32)
}

/// The value of a hidden argument. Those for services that the emulator lacks are null.
fn hidden(name: &str, launch: &Launch) -> u32 {
    let (stem, axis) = match name.rsplit_once('_') {
        Some((stem, "x")) => (stem, 0),
        Some((stem, "y")) => (stem, 1),
        Some((stem, "z")) => (stem, 2),
        _ => (name, 0),
    };
    match stem {
        "block_count" => launch.group_counts()[axis],
        "group_size" => launch.local[axis],
        "global_offset" => launch.offset[axis],
        "grid_dims" => launch.dimensions as u32,
        _ => 0,
    }
}
