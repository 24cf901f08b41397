//! Writes a finished function as bytes or as text.

use wyrm_codegen::{CompiledFunction, Error, Lines, Options};
use wyrm_ir::{Function, GlobalId, Module};
use wyrm_object::{Architecture, Chunk, Label};

use crate::abi::SCRATCH;
use crate::encoding::{Inst, Op, Operand, Text, check, encode, issues};
use crate::mir::{Mir, destination, opposite};

/// How far a branch can go, in bytes.
const REACH: i64 = 1 << 17;
/// The bytes of the code that takes the place of a branch that goes further.
const FAR_SIZE: i64 = 24;
const KERNEL_ALIGNMENT: u64 = 256;

fn size(issue: &[Inst]) -> i64 {
    encode(issue).size() as i64
}

/// Also returns the size of the code.
pub fn run(
    module: &Module,
    (global, f): (GlobalId, &Function),
    mir: &Mir,
    options: &Options,
) -> Result<(CompiledFunction, u64), Error> {
    if options.verify {
        mir.insts().try_for_each(check).map_err(Error::Internal)?;
    }
    let (starts, is_far) = lay_out(mir);
    let mut is_target = vec![false; mir.blocks.len()];
    mir.insts().filter_map(destination).for_each(|block| is_target[block as usize] = true);
    let mut chunk = Chunk::new(Architecture::Amdgpu, options.format);
    chunk.align_code(if mir.frame.is_kernel { KERNEL_ALIGNMENT } else { 4 }, u32::MAX);
    chunk.new_labels(mir.blocks.len());
    let mut lines =
        options.sources.and_then(|sources| Lines::begin(module, f, sources, &mut chunk));
    let mut is_far = is_far.into_iter();
    for (index, block) in mir.blocks.iter().enumerate() {
        if is_target[index] {
            chunk.bind(Label(index as u32));
        }
        let mut offset = starts[index];
        for issue in issues(&block.insts) {
            if let Some(lines) = &mut lines {
                lines.locate(&mut chunk, issue[0].loc);
            }
            match destination(&issue[0]).filter(|_| is_far.next() == Some(true)) {
                Some(to) => {
                    offset += FAR_SIZE;
                    far_branch(&mut chunk, issue[0].op, starts[to as usize] - offset);
                }
                None => {
                    offset += size(issue);
                    write(&mut chunk, issue);
                }
            }
        }
    }
    let debug = lines.map(|lines| lines.end(&mut chunk, global));
    Ok((CompiledFunction::plain(module, chunk.finish()?, debug), starts[mir.blocks.len()] as u64))
}

/// Where each block starts, and whether each branch is too far for one instruction.
fn lay_out(mir: &Mir) -> (Vec<i64>, Vec<bool>) {
    let mut is_far = vec![false; mir.insts().filter_map(destination).count()];
    loop {
        let (mut starts, mut branches, mut offset) = (Vec::new(), Vec::new(), 0);
        for block in &mir.blocks {
            starts.push(offset);
            for issue in issues(&block.insts) {
                let to = destination(&issue[0]);
                offset +=
                    if to.is_some() && is_far[branches.len()] { FAR_SIZE } else { size(issue) };
                branches.extend(to.map(|to| (offset, to as usize)));
            }
        }
        starts.push(offset);
        let mut has_grown = false;
        for (is_far, (from, to)) in is_far.iter_mut().zip(branches) {
            has_grown |=
                !(-REACH..REACH).contains(&(starts[to] - from)) && !std::mem::replace(is_far, true);
        }
        if !has_grown {
            return (starts, is_far);
        }
    }
}

/// `distance` counts from the end of this code.
fn far_branch(chunk: &mut Chunk, op: Op, distance: i64) {
    let (past, [low, high]) =
        (chunk.new_label(), [0, 1].map(|index| Operand::from(SCRATCH.part(index))));
    // The counter is read 16 bytes before the end.
    let distance = distance + 16;
    let nothing = Inst::new(Op::s_nop, &[Operand::ZERO]);
    let code = [
        opposite(op).map_or(nothing, |op| crate::mir::branch(op, past.0)),
        Inst::new(Op::s_getpc_b64, &[SCRATCH.into()]),
        Inst::new(Op::s_add_u32, &[low, low, Operand::int(distance as i32)]),
        Inst::new(Op::s_addc_u32, &[high, high, Operand::int((distance >> 32) as i32)]),
        Inst::new(Op::s_setpc_b64, &[SCRATCH.into()]),
    ];
    issues(&code).for_each(|issue| write(chunk, issue));
    chunk.bind(past);
}

fn write(chunk: &mut Chunk, issue: &[Inst]) {
    if chunk.is_text() {
        Text(chunk).issue(issue);
    } else {
        encode(issue).write(chunk.stream());
    }
}
