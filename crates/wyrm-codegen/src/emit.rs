//! The target-independent half of emission: labels, branches, alignment and tables.

use std::ops::DerefMut;

use wyrm_ir::target::Arch;
use wyrm_ir::{Block, BlockLabel, FlowProtection, FnFlags, IdSet, IdVec, Origin};
use wyrm_object::{Architecture, Cfi, Chunk, FinishedChunk, FixupKind, Label, Part};

use crate::code::{FrameState, Step};
use crate::context::{Context, Error};
use crate::debug::Marks;
use crate::exceptions::CallSite;
use crate::finalized::Finalized;
use crate::mir::{Exit, InstId};
use crate::registers::Reg;
use crate::symbols::Symbols;

/// The top of a loop is aligned if jumps reach it this many times as often as falling through does.
const ALIGNED_LOOP: f32 = 4.0;

/// Takes an assembler's messages back to the file's own name and lines.
const END_MARKER: &[u8] = b"\n# 0 \"\" 2\n";

/// Makes an assembler's messages say that what follows is this line of `name`.
fn line_marker(name: &[u8], line: u32) -> Vec<u8> {
    let mut marker = format!("# {line} ").into_bytes();
    wyrm_object::write_string(&mut marker, name);
    marker.extend(b" 1\n");
    marker
}

/// A module's own assembly text, marked so that messages count its lines.
pub fn quote_module_assembly(text: &[u8]) -> Vec<u8> {
    [&line_marker(b"<module asm>", 1), text, END_MARKER].concat()
}

/// How a target writes code.
pub trait Encoder<'a>: DerefMut<Target = Emission<'a>> {
    fn prologue(&mut self) -> Result<(), Error>;

    fn epilogue(&mut self) -> Result<(), Error>;

    /// Makes the unwinding rules fit a block that starts with or without the frame, whatever the
    /// code before it left.
    fn describe_frame(&mut self, is_present: bool);

    /// Where the frame's contents start: a DWARF register, or else the canonical frame address, and
    /// an offset from it.
    fn frame_contents(&self) -> (Option<u16>, i64);

    /// Writes the steps of a block in order. `rest` is what follows them in the block.
    fn steps(&mut self, steps: &[Step], rest: &[Step]) -> Result<(), Error>;

    /// Writes a conditional branch that is taken if its condition is `sense`.
    fn branch(&mut self, inst: InstId, sense: bool, target: Label) -> Result<(), Error>;

    fn jump(&mut self, target: Label) -> Result<(), Error>;

    /// Marks a place where an indirect branch may arrive.
    fn landing_pad(&mut self) -> Result<(), Error>;

    /// Writes an instruction that stops the program.
    fn trap(&mut self) -> Result<(), Error>;
}

/// The state of emission for one function.
pub struct Emission<'a> {
    pub context: &'a Context<'a>,
    pub function: &'a Finalized<'a>,
    pub chunk: Chunk,
    pub symbols: Symbols,
    /// The block being written.
    pub block: Block,
    pub(crate) marks: Option<Marks<'a>>,
    /// The chunk's labels are the IR's block labels, then one for each block, then one for the
    /// jump table of each block.
    label_count: u32,
    call_sites: Vec<CallSite>,
    unique_count: u64,
    code_align: u64,
    /// The start and end of the code, and its exception table.
    bounds: [Label; 3],
}

impl<'a> Emission<'a> {
    pub(crate) fn new(
        context: &'a Context<'a>,
        function: &'a Finalized<'a>,
        symbols: Symbols,
        architecture: Architecture,
    ) -> Self {
        let f = context.function;
        let taken = f.values().filter_map(|value| f[value].block_address());
        let taken = taken.filter(|&(owner, _)| owner == context.global).map(|(_, label)| label);
        let defined = function.code.labels.iter().map(|&(label, _)| label);
        let label_count = taken.chain(defined).max().map_or(0, |label| label.0 + 1);

        let mut chunk = Chunk::new(architecture, context.options.format);
        chunk.reserve(5 * function.code.steps.len());
        chunk.new_labels(label_count as usize + 2 * function.code.blocks.len());
        let bounds = [(); 3].map(|()| chunk.new_label());
        let (block, call_sites) = (Block::ENTRY, Vec::new());
        Self {
            context,
            function,
            chunk,
            symbols,
            block,
            marks: None,
            label_count,
            call_sites,
            unique_count: 0,
            code_align: architecture.preferred_code_alignment(),
            bounds,
        }
    }

    #[inline]
    pub fn label(&self, block: Block) -> Label {
        Label(self.label_count + block.0)
    }

    /// The label of the current block's successor with this index.
    pub fn successor_label(&self, index: u8) -> Label {
        self.label(self.function.code.blocks[self.block].successors[usize::from(index)].block)
    }

    /// The jump table of a block that had one in the machine IR. Each entry is four bytes that
    /// hold the distance from the table to a successor.
    pub fn table(&self, block: Block) -> Label {
        Label(self.label_count + self.function.code.blocks.len() as u32 + block.0)
    }

    /// The register of each operand of `inst`, if it has one.
    #[inline]
    pub fn operand_registers(&self, inst: InstId) -> impl Fn(usize) -> Option<Reg> + use<'a> {
        let function = self.function;
        let places = &function.code.places[function.mir.insts[inst].operands()];
        move |index| places.get(index)?.reg()
    }

    /// Tells the unwinder where registers are saved, from the canonical frame address, or else that
    /// they hold their callers' values.
    pub fn describe_saves(&mut self, saves: impl Iterator<Item = (u16, i32)>, are_saved: bool) {
        for (register, offset) in saves {
            let rule =
                if are_saved { Cfi::Offset { register, offset } } else { Cfi::Restore(register) };
            self.chunk.cfi(rule);
        }
    }

    /// A number that no other call gives, in any function of the module.
    pub fn unique_number(&mut self) -> u64 {
        // Cantor's pairing keeps it small enough for a numeric label, above those that people use.
        self.unique_count += 1;
        let sum = u64::from(self.context.global.0) + self.unique_count;
        1000 + sum * (sum + 1) / 2 + self.unique_count
    }

    /// Appends a statement of inline assembly to a chunk of text, between two optional directives.
    pub(crate) fn print_assembly(
        &mut self,
        origin: &Origin,
        [before, after]: [Option<&str>; 2],
        print: impl FnOnce(&mut Chunk),
    ) {
        let function = &self.context.module.globals[self.context.global].name;
        let marker = match &*origin.file {
            [] => line_marker(&[b"<inline asm in ", &function[..], b">"].concat(), 1),
            file => line_marker(file, origin.line),
        };
        before.into_iter().for_each(|directive| writeln!(self.chunk, "\t{directive}"));
        self.chunk.write_source(&marker);
        self.chunk.write_source(b"\t");
        print(&mut self.chunk);
        self.chunk.write_source(END_MARKER);
        after.into_iter().for_each(|directive| writeln!(self.chunk, "\t{directive}"));
    }

    fn begin(&mut self) {
        let context = self.context;
        let declared =
            context.module.globals[context.global].align.map_or(1, |align| align.bytes());
        let preferred = if context.prefers_size() { 1 } else { self.code_align };
        self.chunk.align_code(declared.max(preferred), u32::MAX);
        let has_table = !self.function.exceptions.is_empty();
        let may_unwind = context.has(FnFlags::UWTABLE | FnFlags::UWTABLE_SYNC)
            || !context.has(FnFlags::NOUNWIND)
            || has_table;
        if may_unwind || self.marks.is_some() {
            self.chunk.begin_frame(wyrm_object::Frame {
                personality: context
                    .function
                    .personality
                    .filter(|_| has_table)
                    .map(Symbols::global),
                language_data: has_table.then_some(self.bounds[2]),
                is_for_debugger: !may_unwind,
            });
        }
        if has_table {
            self.chunk.bind(self.bounds[0]);
        }
    }

    /// Tells the debug information, if there is any, how far emission has got.
    #[inline]
    fn mark(&mut self, note: impl FnOnce(&mut Marks<'a>, &mut Chunk)) {
        if let Some(marks) = &mut self.marks {
            note(marks, &mut self.chunk);
        }
    }

    /// The blocks that something other than falling through leads to, and how often a backward
    /// jump reaches each.
    fn jump_targets(&self) -> IdVec<Block, Option<f32>> {
        let Finalized { code, order, .. } = self.function;
        let mut positions = IdVec::<Block, usize>::filled(0, code.blocks.len());
        order.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
        let mut targets = IdVec::<Block, Option<f32>>::filled(None, code.blocks.len());
        for (position, block) in order.iter().map(|&block| &code.blocks[block]).enumerate() {
            let is_direct = matches!(block.exit, Exit::Jump | Exit::Branch);
            for edge in &block.successors {
                let is_backward = is_direct && positions[edge.block] <= position;
                if positions[edge.block] != position + 1 || block.exit != Exit::Jump {
                    *targets[edge.block].get_or_insert(0.0) +=
                        if is_backward { block.frequency * edge.chance } else { 0.0 };
                }
            }
        }
        targets
    }

    /// Whether indirect branches must arrive at landing pads.
    pub fn tracks_branches(&self) -> bool {
        let attribute = || self.context.signature.attrs.string("branch-target-enforcement");
        self.context.module.flow_protection.contains(FlowProtection::BRANCH)
            || attribute().is_some_and(|it| it != "false")
    }

    /// The blocks that need a landing pad. On x86-64 a jump through a table is exempt.
    fn indirect_targets(&self) -> IdSet<Block> {
        let (code, mut targets) = (&self.function.code, IdSet::default());
        if self.tracks_branches() {
            let entry = (!self.context.has(FnFlags::NOCF_CHECK)).then_some(Block::ENTRY);
            let labelled = code.labels.iter().map(|&(_, block)| block);
            let invokes = code.blocks.as_slice().iter().filter(|it| it.exit == Exit::Invoke);
            let handlers = invokes.filter_map(|it| Some(it.successors.get(1)?.block));
            let is_checked = self.context.module.target.arch != Arch::X86_64;
            let tables =
                code.blocks.ids().filter(|&it| is_checked && code.blocks[it].exit == Exit::Table);
            let cases = tables.flat_map(|it| code.successors(it));
            labelled
                .chain(handlers)
                .chain(cases)
                .chain(entry)
                .for_each(|block| _ = targets.insert(block));
        }
        targets
    }

    fn should_align(&self, previous: Block, block: Block, looping: f32) -> bool {
        let previous = &self.function.code.blocks[previous];
        let falling = previous.successors.iter().filter(|edge| edge.block == block);
        let falling: f32 = falling.map(|edge| edge.chance * previous.frequency).sum();
        self.context.optimize
            && !self.context.prefers_size()
            && looping >= ALIGNED_LOOP * falling.max(0.5)
    }

    pub(crate) fn finish(mut self) -> Result<(FinishedChunk, Symbols, u32), Error> {
        let Finalized { mir, code, exceptions, .. } = self.function;
        let [start, end, data] = self.bounds;
        if !exceptions.is_empty() {
            self.chunk.bind(end);
            // Only the linkers for x86-64 let data refer to the global offset table.
            let refer = |global| match self.context.module.target.arch {
                Arch::X86_64 => (FixupKind::GotRelative32, Symbols::global(global)),
                _ => (FixupKind::Relative32, self.symbols.pointer_to(global)),
            };
            exceptions.write(&mut self.chunk, data, [start, end], &self.call_sites, refer);
        }
        for block in mir.blocks.ids().filter(|&block| mir.blocks[block].exit == Exit::Table) {
            let table = self.table(block);
            self.chunk.switch_to(Part::ReadOnly);
            self.chunk.align(4);
            self.chunk.bind(table);
            for target in code.successors(block) {
                self.chunk.difference(4, self.label(target), table, 0);
            }
        }
        Ok((self.chunk.finish()?, self.symbols, self.label_count))
    }
}

pub fn run<'a>(out: &mut impl Encoder<'a>) -> Result<(), Error> {
    let Finalized { code, order, .. } = out.function;
    out.begin();
    let contents = out.frame_contents();
    out.mark(|marks, chunk| marks.begin_function(chunk, contents));
    let (targets, indirect_targets) = (out.jump_targets(), out.indirect_targets());
    let mut labels = IdVec::<Block, Vec<BlockLabel>>::default();
    let mut is_bound = vec![false; out.label_count as usize];
    code.labels.iter().for_each(|&(label, block)| labels.entry(block).push(label));
    for label in order.iter().filter_map(|&block| labels.get(block)).flatten() {
        is_bound[label.0 as usize] = true;
    }
    // The address of a block that was removed need only be some address.
    for label in (0..out.label_count).filter(|&label| !is_bound[label as usize]) {
        out.chunk.bind(Label(label));
    }

    for (position, &block) in order.iter().enumerate() {
        out.block = block;
        if let Some(looping) = targets[block] {
            if out.should_align(order[position - 1], block, looping) {
                let alignment = out.code_align;
                out.chunk.align_code(alignment, u32::MAX);
            }
            let label = out.label(block);
            out.chunk.bind(label);
        }
        for label in labels.get(block).into_iter().flatten() {
            out.chunk.bind(Label(label.0));
        }
        let frame = code.blocks[block].frame;
        let is_entered_by_jump = targets[block].is_some();
        out.describe_frame(frame == FrameState::Present);
        out.mark(|marks, chunk| marks.begin_block(chunk, block, is_entered_by_jump));
        if indirect_targets.contains(block) {
            out.landing_pad()?;
        }
        if frame == FrameState::Entered {
            out.prologue()?;
        }
        write_block(out, block, order.get(position + 1).copied())?;
    }
    out.mark(Marks::end_function);
    Ok(())
}

fn write_block<'a>(
    out: &mut impl Encoder<'a>,
    id: Block,
    following: Option<Block>,
) -> Result<(), Error> {
    let code = &out.function.code;
    let (block, steps) = (&code.blocks[id], code.steps_of(id));
    let has_terminator = !matches!(block.exit, Exit::Jump | Exit::Stop);
    let (body, last) = steps.split_at(steps.len() - usize::from(has_terminator));
    if out.marks.is_none() {
        out.steps(body, last)?;
    } else {
        for index in 0..steps.len() {
            out.mark(|marks, chunk| marks.step(chunk, id, index));
            out.steps(body.get(index..=index).unwrap_or_default(), &steps[index + 1..])?;
        }
    }
    let onward = match (block.exit, last, &block.successors[..]) {
        (Exit::Branch, &[Step::Inst(branch)], &[if_true, if_false]) => {
            let sense = following == Some(if_false.block)
                || following != Some(if_true.block) && if_true.chance >= if_false.chance;
            let (taken, other) = if sense { (if_true, if_false) } else { (if_false, if_true) };
            let target = out.label(taken.block);
            out.branch(branch, sense, target)?;
            other.block
        }
        (Exit::Invoke, _, &[normal, unwind]) => {
            let (start, end) = (out.chunk.new_label(), out.chunk.new_label());
            out.chunk.bind(start);
            out.steps(last, &[])?;
            out.chunk.bind(end);
            let pad = out.label(unwind.block);
            out.call_sites.push(CallSite { block: id, start, end, pad });
            normal.block
        }
        (Exit::Jump | Exit::AsmGoto, _, [first, ..]) => {
            out.steps(last, &[])?;
            first.block
        }
        // An empty block must not share its address with whatever comes next.
        (Exit::Stop, ..) if steps.is_empty() => return out.trap(),
        _ => {
            if block.exit == Exit::Return && block.frame != FrameState::Absent {
                out.epilogue()?;
            }
            return out.steps(last, &[]);
        }
    };
    out.mark(|marks, chunk| marks.end_block(chunk, id, following != Some(onward)));
    if following != Some(onward) {
        let target = out.label(onward);
        out.jump(target)?;
    }
    Ok(())
}
