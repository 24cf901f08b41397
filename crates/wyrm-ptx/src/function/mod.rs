//! Writes one function.
//!
//! The walk goes backward, so a pure instruction that every user has folded is known to be unneeded
//! when it is reached. A value lives in the register that has its number. An integer of under 32
//! bits has any upper bits, and is extended where they would matter.

mod calls;
mod float;
mod integer;
mod memory;
mod operands;
mod vectors;

use std::fmt::Write;

use rustc_hash::FxHashMap;
use wyrm_dwarf::Sources;
use wyrm_ir::debug::Loc;
use wyrm_ir::{
    Block, Function, GlobalId, IdSet, Intrinsic, KernelNote, Module, Opcode, Unsupported, Value,
};

use self::operands::{Class, Operand};
use self::vectors::Run;
use crate::signature::Interface;

type Outcome<T = ()> = Result<T, Unsupported>;

/// Writes one instruction.
macro_rules! emit {
    ($writer:expr, $($text:tt)*) => {{
        let text = format!($($text)*);
        $writer.put(&text)
    }};
}
use emit;

pub struct Compiled {
    pub(crate) text: String,
    /// The globals that the text names.
    pub(crate) references: Vec<GlobalId>,
    pub(crate) has_dynamic_shared: bool,
}

struct Writer<'a> {
    module: &'a Module,
    f: &'a Function,
    interface: &'a Interface,
    sources: Option<&'a Sources>,
    /// The text of the instruction that is being written.
    text: String,
    /// The values whose registers some instruction reads.
    needed: IdSet<Value>,
    /// Registers from the number of values up hold no value of their own.
    register_count: u32,
    /// The registers for the members of a tuple, and for what a phi is about to become.
    extras: FxHashMap<(Value, u32), Operand>,
    /// The accesses of the current block that are part of a vector.
    runs: FxHashMap<Value, Run>,
    /// The `byval` parameters that are only read, and so are not copied.
    in_place: FxHashMap<Value, usize>,
    locals: String,
    references: Vec<GlobalId>,
    has_dynamic_shared: bool,
}

/// `f` is legal, and compact in reverse postorder.
pub fn compile_function(
    module: &Module,
    global: GlobalId,
    f: &Function,
    sources: Option<&Sources>,
) -> Outcome<Compiled> {
    let interface = &Interface::of(module, global)?;
    let mut writer = Writer {
        module,
        f,
        interface,
        sources,
        text: String::new(),
        needed: IdSet::with_capacity(f.value_count()),
        register_count: f.value_count() as u32,
        extras: FxHashMap::default(),
        runs: FxHashMap::default(),
        in_place: FxHashMap::default(),
        locals: String::new(),
        references: Vec::new(),
        has_dynamic_shared: false,
    };
    writer.find_read_only_parameters();
    let mut pieces = Vec::new();
    for block in f.blocks().rev() {
        writer.block(block, &mut pieces)?;
    }
    writer.receive()?;

    let mut text = interface.heading(module, global)? + "\n" + &writer.limits() + "{\n";
    for class in Class::ALL {
        _ = writeln!(
            text,
            "\t.reg .{} {}<{}>;",
            class.name(),
            class.prefix(),
            writer.register_count
        );
    }
    text.extend([writer.locals, writer.text].into_iter().chain(pieces.into_iter().rev()));
    let Writer { references, has_dynamic_shared, .. } = writer;
    Ok(Compiled { text: text + "}\n", references, has_dynamic_shared })
}

impl Writer<'_> {
    fn put(&mut self, instruction: &str) {
        self.text.extend(["\t", instruction, ";\n"]);
    }

    fn unsupported<T>(&self, value: Value) -> Outcome<T> {
        let inst = &self.f[value];
        let ty = self.f.operands(value).first().map_or(inst.ty, |&operand| self.f.ty(operand));
        Err(Unsupported(match inst.intrinsic() {
            Some(intrinsic) => {
                format!("the intrinsic `llvm.{}` on `{ty}` in PTX", intrinsic.name())
            }
            None => format!("`{}` on `{ty}` in PTX", inst.opcode.name()),
        }))
    }

    /// The directives that bound a kernel's blocks.
    fn limits(&self) -> String {
        let attrs = &self.module.signatures[self.f.signature].attrs;
        let required = self.f.workgroup_size(self.module, KernelNote::RequiredSize);
        let required = required.map(|[x, y, z]| format!("{x}, {y}, {z}"));
        let is_numbers =
            |text: &&str| text.chars().all(|it| it.is_ascii_digit() || ", ".contains(it));
        let directive = |name: &str| {
            let own = required.as_deref().filter(|_| name == "reqntid");
            let value = own.or(attrs.string(&format!("nvvm.{name}"))).filter(is_numbers)?;
            Some(format!(".{} {value}\n", name.replace("ctasm", "nctapersm")))
        };
        let names = ["reqntid", "maxntid", "minctasm", "maxnreg"];
        names.into_iter().filter(|_| self.interface.is_kernel).filter_map(directive).collect()
    }

    /// Adds the text of each instruction, from the last.
    fn block(&mut self, block: Block, pieces: &mut Vec<String>) -> Outcome {
        let f = self.f;
        self.runs = vectors::find(self.module, f, block);
        let mut insts = f.insts(block).iter().copied().rev().peekable();
        while let Some(value) = insts.next() {
            let inst = &f[value];
            if insts.peek().is_none_or(|&earlier| f[earlier].loc != inst.loc) {
                self.locate(inst.loc);
            }
            let is_pure = inst.opcode.is_pure() || inst.intrinsic().is_some_and(Intrinsic::is_pure);
            if !is_pure || self.needed.contains(value) {
                self.instruction(block, value)?;
            }
            pieces.push(std::mem::take(&mut self.text));
        }
        pieces.extend((block != Block::ENTRY).then(|| format!("$L{}:\n", block.0)));
        Ok(())
    }

    fn locate(&mut self, loc: Loc) {
        if let (Some(sources), Some(location)) = (self.sources, self.f.debug.location(loc)) {
            let file = sources.file_of(&self.module.metadata.nodes[location.scope]) + 1;
            _ = writeln!(self.text, "\t.loc {file} {} {}", location.line, location.column);
        }
    }

    fn instruction(&mut self, block: Block, value: Value) -> Outcome {
        use Opcode::*;
        let inst = &self.f[value];
        match inst.opcode {
            Phi => {
                let incoming = self.extra(value, 0, inst.ty);
                self.copy(self.result(value), incoming)
            }
            Freeze | PtrToInt | IntToPtr => {
                let same = self.operand(inst.arg(0))?;
                self.copy(self.result(value), same)
            }
            ExtractValue => {
                let member = self.extra(inst.arg(0), inst.index(), inst.ty);
                self.copy(self.result(value), member)
            }
            FAdd | FSub | FMul | FDiv | FNeg | FCmp => self.float(value)?,
            FpTrunc | FpExt | FpToSi | FpToUi | SiToFp | UiToFp | BitCast => {
                self.conversion(value)?
            }
            Trunc | ZExt | SExt => self.resize(value)?,
            ICmp => self.compare(value)?,
            Select => self.select(value)?,
            opcode if opcode.is_binary() => self.integer(value)?,
            PtrAdd => self.offset_pointer(value)?,
            AddrSpaceCast => self.cast_pointer(value)?,
            Alloca => self.allocate(block, value)?,
            Load | Store => self.access(value)?,
            AtomicRmw | CmpXchg | Fence => self.atomic(value)?,
            Intrinsic => self.intrinsic(value)?,
            Call => self.call(value)?,
            Ret => self.leave(value)?,
            Unreachable => self.put("trap"),
            Jump | Branch | Switch => self.branch(block, value)?,
            _ => return self.unsupported(value),
        }
        Ok(())
    }

    /// A phi's next value waits in a register of its own, so every edge can set it before it is
    /// known which is taken. The driver removes the copies.
    fn branch(&mut self, block: Block, terminator: Value) -> Outcome {
        let (f, targets) = (self.f, self.f.successors(block));
        let mut distinct = targets.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        for phi in distinct.into_iter().flat_map(|target| f.phis(target)) {
            if let Some(incoming) = f.incoming_from(phi, block).filter(|&it| !f.is_undefined(it)) {
                let (to, from) = (self.extra(phi, 0, f.ty(phi)), self.operand(incoming)?);
                self.copy(to, from);
            }
        }
        let next = Block(block.0 + 1);
        let last = match (f.opcode(terminator), f.operands(terminator)) {
            (Opcode::Branch, &[condition]) => {
                let (condition, is_inverted) = (self.operand(condition)?, targets[0] == next);
                let (taken, not) =
                    (targets[usize::from(is_inverted)], if is_inverted { "!" } else { "" });
                emit!(self, "@{not}{condition} bra $L{}", taken.0);
                targets[usize::from(!is_inverted)]
            }
            (Opcode::Switch, &[tested, ref cases @ ..]) => {
                let (tested, matches) =
                    (self.extended(tested, false)?, self.temporary(Class::Predicate));
                for (&case, target) in cases.iter().zip(&targets[1..]) {
                    let (class, case) = (Class::of(f.ty(case)), self.extended(case, false)?);
                    emit!(self, "setp.eq.{} {matches}, {tested}, {case}", class.name());
                    emit!(self, "@{matches} bra $L{}", target.0);
                }
                targets[0]
            }
            _ => targets[0],
        };
        if last != next {
            emit!(self, "bra $L{}", last.0);
        }
        Ok(())
    }

    fn intrinsic(&mut self, value: Value) -> Outcome {
        use Intrinsic::*;
        let Some(which) = self.f[value].intrinsic() else { return self.unsupported(value) };
        let to = self.result(value);
        match which {
            LifetimeStart | LifetimeEnd | Prefetch => {}
            Trap | UbsanTrap => self.put("trap"),
            DebugTrap => self.put("brkpt"),
            ReadCycleCounter => emit!(self, "mov.u64 {to}, %clock64"),
            PtxBarrier0 => self.put("bar.sync 0"),
            PtxBarrier => emit!(self, "bar.sync {}", self.operand(self.f.operands(value)[0])?),
            PtxBlockFence | PtxDeviceFence | PtxSystemFence => {
                self.put(which.name().trim_start_matches("nvvm."))
            }
            PtxIsGlobal | PtxIsShared | PtxIsLocal => {
                self.apply(which.name().trim_start_matches("nvvm."), value)?
            }
            PtxWarpSize => emit!(self, "mov.u32 {to}, WARP_SZ"),
            _ if let Some(name) = which.name().strip_prefix("nvvm.read.ptx.sreg.") => {
                emit!(self, "mov.u32 {to}, %{name}")
            }
            _ if self.f.ty(value).is_float() => self.float_intrinsic(value, which)?,
            _ => self.integer_intrinsic(value, which)?,
        }
        Ok(())
    }

    /// Writes an instruction whose operands are just those of `value`.
    fn apply(&mut self, name: &str, value: Value) -> Outcome {
        let mut text = format!("{name} {}", self.result(value));
        for &operand in self.f.operands(value) {
            _ = write!(text, ", {}", self.operand(operand)?);
        }
        self.put(&text);
        Ok(())
    }
}
