//! Turns allocated operations into instructions, as bytes or as text.

mod assembly;
mod atomic;
mod branch;
mod constant;
mod frame;
mod memory;

use wyrm_codegen::Error;
use wyrm_codegen::calls::Linkage;
use wyrm_codegen::code::Step;
use wyrm_codegen::emit::{self, Emission, Encoder};
use wyrm_codegen::mir::InstId;
use wyrm_codegen::registers::{Reg, RegSet};
use wyrm_ir::Block;
use wyrm_object::{A64Field, FixupKind, Label, SymbolId, Target};

use self::frame::Geometry;
use self::memory::Access;
use crate::abi::{LR, SCRATCH, ZR, is_vector, number};
use crate::encoding::names::hint;
use crate::encoding::{Extend, Form, Inst, indexing};
use crate::op::{Mode, Op, Operations, Transfer};

pub fn run<'a>(emission: &mut Emission<'a>, operations: &'a Operations) -> Result<(), Error> {
    emission.chunk.align_code(4, u32::MAX);
    let geometry = Geometry::new(emission, operations);
    emit::run(&mut Writer {
        emission,
        operations,
        geometry,
        is_frame_described: false,
        done_ahead: 0,
        compared: None,
    })
}

struct Writer<'a, 'e> {
    emission: &'e mut Emission<'a>,
    operations: &'a Operations,
    geometry: Geometry,
    /// Whether the unwinding rules at this position say that there is a frame.
    is_frame_described: bool,
    /// A bit for each of the next steps that has been written already, as part of an earlier one.
    done_ahead: u32,
    /// The comparison that the flags hold, and the registers that it read.
    compared: Option<(Inst, RegSet)>,
}

wyrm_codegen::extends!(Writer<'a, '_>, emission: Emission);

impl<'a> Encoder<'a> for Writer<'a, '_> {
    fn prologue(&mut self) -> Result<(), Error> {
        self.write_prologue();
        Ok(())
    }

    fn epilogue(&mut self) -> Result<(), Error> {
        self.write_epilogue();
        Ok(())
    }

    fn describe_frame(&mut self, is_present: bool) {
        self.compared = None;
        self.restate_frame(is_present);
    }

    fn frame_contents(&self) -> (Option<u16>, i64) {
        self.geometry.contents_for_debugger(self.operations.realignment.is_some())
    }

    fn steps(&mut self, steps: &[Step], rest: &[Step]) -> Result<(), Error> {
        for (index, &step) in steps.iter().enumerate() {
            let is_done = self.done_ahead & 1 != 0;
            self.done_ahead >>= 1;
            if !is_done {
                self.step(step, steps[index + 1..].iter().chain(rest).copied())?;
            }
            self.compared = self
                .compared
                .filter(|&(_, read)| self.done_ahead == 0 && self.preserves(step, read));
        }
        Ok(())
    }

    fn branch(&mut self, inst: InstId, sense: bool, target: Label) -> Result<(), Error> {
        let Op::Branch(test) = self.op(inst) else {
            return Err(Error::Internal(format!("{inst:?} is not a branch")));
        };
        let tested = self.registers(inst)(0);
        self.branch_anywhere(if sense { test } else { test.negated() }, tested, target);
        Ok(())
    }

    fn jump(&mut self, target: Label) -> Result<(), Error> {
        self.put_reference(Inst::new(Form::B, 0, &[]), A64Field::Jump, target.into(), 0);
        Ok(())
    }

    fn landing_pad(&mut self) -> Result<(), Error> {
        self.put(
            Form::Hint,
            0,
            [if self.block == Block::ENTRY { hint::CALL_TARGET } else { hint::JUMP_TARGET }],
        );
        Ok(())
    }

    fn trap(&mut self) -> Result<(), Error> {
        self.put(Form::Brk, 0, [1]);
        Ok(())
    }
}

impl<'a> Writer<'a, '_> {
    fn op(&self, inst: InstId) -> Op {
        self.operations.ops[self.function.mir.insts[inst].op]
    }

    /// The register of each operand. No rule lets an operand stay in a spill slot.
    fn registers(&self, inst: InstId) -> impl Fn(usize) -> Reg + use<'a> {
        let register = self.operand_registers(inst);
        move |index| register(index).unwrap_or(ZR)
    }

    fn step(
        &mut self,
        step: Step,
        mut ahead: impl Iterator<Item = Step> + Clone,
    ) -> Result<(), Error> {
        match step {
            _ if let Some((access, is_simple)) = self.access_of(step) => {
                if is_simple {
                    self.access_with(access, ahead)
                } else {
                    self.access(access)
                }
            }
            _ if let Some((base, distance)) = self.advance_of(step)
                && self.try_advance_before(base, distance, ahead.next()) => {}
            Step::Inst(inst) => return self.operation(inst),
            Step::Move { from, to } if is_vector(to) => {
                self.put(Form::MovV, 0, [to, from].map(number))
            }
            Step::Move { from, to } => self.put(Form::Mov, 3, [to, from].map(number)),
            Step::Spill { .. } | Step::Reload { .. } => {}
            Step::Make { constant, to } => {
                match self.function.mir.vregs[constant].recipe.map(|it| self.operations.ops[it.op])
                {
                    Some(Op::Constant(constant)) => self.make(constant, to),
                    other => return Err(Error::Internal(format!("{other:?} is not a constant"))),
                }
            }
        }
        Ok(())
    }

    fn operation(&mut self, inst: InstId) -> Result<(), Error> {
        let reg = self.registers(inst);
        match self.op(inst) {
            Op::Plain { form, size, mut args, operands } => {
                for (arg, operand) in args.iter_mut().zip(operands) {
                    *arg += operand.map_or(0, |index| number(reg(index.into())));
                }
                self.plain(
                    Inst { form, size, args },
                    operands.into_iter().flatten().map(|it| reg(it.into())),
                );
            }
            Op::Access { kind, size, mode, offset, .. } => {
                let (data, base) = self.data_and_base(inst, kind);
                let forms = Access { kind, size, data, base, offset: 0 }.forms();
                let [data, base, index] =
                    [data, base, reg(1 + usize::from(kind != Transfer::StoreZero))].map(number);
                match mode {
                    Mode::Indexed(how) => {
                        self.put(forms.indexed, size, [data, base, index + i32::from(how)])
                    }
                    Mode::InPage(symbol) => {
                        let inst = Inst::new(forms.low, size, &[data, base]);
                        self.put_reference(inst, A64Field::low(size), symbol.into(), offset)
                    }
                    Mode::Based | Mode::InFrame(_) => unreachable!("`step` writes these"),
                }
            }
            Op::Constant(constant) => self.make(constant, reg(0)),
            Op::JumpThroughTable => {
                let [target, index, table] = [SCRATCH, reg(0), reg(1)].map(number);
                self.put(
                    Form::LdrsIndexed,
                    2,
                    [target, table, index + i32::from(indexing(Extend::NONE, true))],
                );
                self.put(Form::Add, 3, [target, table, target]);
                self.put(Form::Br, 3, [target]);
            }
            Op::Linkage(Linkage::Call { symbol, is_tail }) => self.call(symbol, reg(0), is_tail),
            Op::Linkage(Linkage::Return) => self.put(Form::Ret, 0, []),
            Op::Linkage(Linkage::Silent) | Op::Branch(_) => {}
            Op::Update { form, exclusive } => self.update(form, exclusive, [0, 1, 2].map(reg)),
            Op::CompareAndSwap(exclusive) => {
                self.compare_and_swap(exclusive, [0, 1, 2, 3].map(reg))
            }
            Op::ThreadLocal(symbol, model) => self.thread_local(symbol, model, reg(0)),
            Op::CompareAndSwapPair => self.compare_and_swap_pair(std::array::from_fn(reg)),
            Op::ProbeStack => self.probe_down_to(reg(0)),
            Op::StripSignature => {
                self.put(Form::Mov, 3, [LR, reg(1)].map(number));
                self.put(Form::Hint, 0, [hint::STRIP]);
                self.put(Form::Mov, 3, [reg(0), LR].map(number));
            }
            Op::Assembly(index) => {
                return self.assembly(&self.operations.assemblies[index as usize], reg);
            }
        }
        Ok(())
    }

    /// Leaves out a comparison whose result is still in the flags.
    fn plain(&mut self, inst: Inst, operands: impl Iterator<Item = Reg>) {
        use Form::*;
        match inst.form {
            Cmp | CmpImm | CmnImm | CmpExt | Tst | TstImm => {
                let read = operands.fold(RegSet::EMPTY, |all, reg| all | reg);
                if self.compared.replace((inst, read)).is_some_and(|it| it.0 == inst) {
                    return;
                }
            }
            Adds | Subs | AddsImm | SubsImm | Sbcs | Ccmp | CcmpImm | CcmnImm | Fcmp | Fcmpe
            | FcmpZero | Fccmp => self.compared = None,
            _ => {}
        }
        self.write(inst);
    }

    /// Without a symbol, the callee is in `target`.
    fn call(&mut self, symbol: Option<SymbolId>, target: Reg, is_tail: bool) {
        match (symbol, is_tail) {
            (Some(symbol), true) => {
                self.put_reference(Inst::new(Form::B, 0, &[]), A64Field::Jump, symbol.into(), 0)
            }
            (Some(symbol), false) => {
                self.put_reference(Inst::new(Form::Bl, 0, &[]), A64Field::Call, symbol.into(), 0)
            }
            // The landing pad of a function accepts a jump only through a scratch register.
            (None, true) if self.tracks_branches() => {
                self.put(Form::Mov, 3, [SCRATCH, target].map(number));
                self.put(Form::Br, 3, [number(SCRATCH)]);
            }
            (None, _) => self.put(if is_tail { Form::Br } else { Form::Blr }, 3, [number(target)]),
        }
        // `longjmp` comes back by an indirect jump.
        if self.context.returns_twice && !is_tail && self.tracks_branches() {
            self.put(Form::Hint, 0, [hint::JUMP_TARGET]);
        }
    }

    fn put<const N: usize>(&mut self, form: Form, size: u8, args: [i32; N]) {
        self.write(Inst::new(form, size, &args));
    }

    fn write(&mut self, inst: Inst) {
        if self.chunk.is_text() {
            writeln!(self.chunk, "\t{}", inst.text());
        } else {
            self.chunk.bytes(&inst.encode().to_le_bytes());
        }
    }

    /// Writes an instruction that has a field for a symbol or a label.
    fn put_reference(&mut self, inst: Inst, field: A64Field, target: Target, addend: i32) {
        let kind = FixupKind::A64(field);
        if self.chunk.is_text() {
            let text = inst.text().to_string();
            let (before, after) = text.split_once('@').expect("the form has a reference");
            write!(self.chunk, "\t{before}");
            self.chunk.write_reference(kind, target, addend.into());
            writeln!(self.chunk, "{after}");
        } else {
            self.chunk.stream().fixup_ahead(0, kind, target, addend.into());
            self.chunk.bytes(&(inst.encode() | field.implied_bits()).to_le_bytes());
        }
    }
}
